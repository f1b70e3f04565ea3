"""Describe the environment as `key<TAB>value...` lines, before any script runs.

A run waits for this, so it reads folder names and imports no framework.
With `--gpu` it also asks the driver, and then each framework, about the GPU.
"""

import os
import sys

from _repro_frameworks import PROJECTS

# By module, those of which the probe can ask something.
FRAMEWORKS = {it["module"]: it for it in PROJECTS if "cuda-files" in it or "has-gpu" in it}
# NO_KERNELS in obstacle.c has the same words.
NO_KERNELS = r"(?i)no.?kernel.?image|NO_BINARY_FOR_GPU|invalid device function|GPU architecture"
GPU_LIBRARY = r"libcu(?:dnn|blas|dart|fft|rand|solver|sparse)\w*\.so[.\d]*"
# Every Python process of a sandbox loads these, and compiling them is a third of its start.
STARTUP_MODULES = (
    "sitecustomize",
    "_repro_startup",
    "_repro_entropy",
    "_repro_facts",
    "_repro_frameworks",
    "_repro_imports",
    "_repro_seed",
    "_repro_tasks",
)
CHECKED_BY_HASH = b"\3\0\0\0"  # the flags of PEP 552
MOST_SOURCES = 20
NO_GPU_STATUS = 3
WRONG_VALUE_STATUS = 4
GPU_TRIAL_SECONDS = 120
LAYER = "/opt/repro/env"  # STORE_FOLDER in engine.h


def say(*words: object) -> None:
    """In the encoding of paths, whatever PYTHONIOENCODING says."""
    sys.stdout.buffer.write(os.fsencode("\t".join(map(str, words)) + "\n"))
    sys.stdout.buffer.flush()


def lines_of(path: str) -> "list[str]":
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except OSError:
        return []


def say_packages() -> None:
    """Earlier folders of the path come first, and hide later ones."""
    earlier = set()
    for folder in filter(os.path.isdir, sys.path):
        for entry in sorted(os.listdir(folder)):
            stem, kind = os.path.splitext(entry)
            parts = stem.split("-")
            if kind in (".dist-info", ".egg-info", ".egg") and len(parts) > 1:
                say("package", parts[0], parts[1])
                if folder.startswith(LAYER) and parts[0].lower() in earlier:
                    say("hidden", parts[0])
                elif not folder.startswith(LAYER):
                    earlier.add(parts[0].lower())


def say_closed_sources() -> None:
    """`pip install -e` leaves a path in a file, and Python passes over one that it cannot reach."""
    for folder in filter(os.path.isdir, sys.path):
        for entry in os.listdir(folder):
            if entry.endswith(".pth") or entry.startswith("__editable__"):
                # The paths are whole lines of a .pth file, and quoted in a finder's source.
                words = "'".join(lines_of(os.path.join(folder, entry))).split("'")
                for path in [word for word in words if word.startswith("/")][:MOST_SOURCES]:
                    try:
                        os.listdir(path)
                    except PermissionError:
                        say("closed", path)
                    except (OSError, ValueError):
                        pass


def say_bytecode() -> None:
    import importlib.util
    import marshal

    for module in STARTUP_MODULES:
        path = os.path.join(os.path.dirname(__file__), "python", f"{module}.py")
        with open(path, "rb") as file:
            source = file.read()
        header = importlib.util.MAGIC_NUMBER + CHECKED_BY_HASH + importlib.util.source_hash(source)
        code = marshal.dumps(compile(source, path, "exec", dont_inherit=True, optimize=0))
        say("bytecode", f"{module}.{sys.implementation.cache_tag}.pyc", (header + code).hex())


def installed_frameworks() -> "dict[str, str]":
    places = ((name, os.path.join(top, name)) for top in reversed(sys.path) for name in FRAMEWORKS)
    return {name: path for name, path in places if os.path.isfile(f"{path}/__init__.py")}


def built_for_cuda(name: str, folder: str) -> str:
    variable = FRAMEWORKS[name].get("cuda-variable")
    for candidate in FRAMEWORKS[name].get("cuda-files", "").split():
        for line in lines_of(os.path.join(folder, candidate)):
            left, _, right = line.partition("=")
            value = right.strip(" '\"")
            if left.split(":")[0].strip() == variable and value[:1].isdigit():
                return value
    return ""


def say_gpus() -> None:
    import ctypes

    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        say("gpu-error", error)
        return
    count, version = ctypes.c_int(), ctypes.c_int()
    status = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    if status or not count.value:
        say("gpu-error", f"the driver finds no device (CUDA error {status})")
        return
    driver.cuDriverGetVersion(ctypes.byref(version))
    say("driver-cuda", f"{version.value // 1000}.{version.value % 1000 // 10}")
    for index in range(count.value):
        device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        name = ctypes.create_string_buffer(256)
        driver.cuDeviceGet(ctypes.byref(device), index)
        driver.cuDeviceGetName(name, len(name), device)
        driver.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), device)
        say("gpu", name.value.decode(errors="replace"), f"{major.value}.{minor.value}")


def missing_gpu_libraries(loader_log: str) -> "list[str]":
    """Those that the dynamic loader looked for, and of which it loaded no version."""
    import re

    sought = re.findall(f"find library=({GPU_LIBRARY})", loader_log)
    loaded = re.findall(f"calling init: .*/({GPU_LIBRARY})", loader_log)
    found = {name.split(".")[0] for name in loaded}
    return [name for name in sought if name.split(".")[0] not in found]


def try_gpu(name: str) -> None:
    """Only a plain answer counts: a crash on import may be the very bug."""
    import re
    import subprocess

    code = (
        f"import {name}, os\n"
        f"if not ({FRAMEWORKS[name]['has-gpu']}): os._exit({NO_GPU_STATUS})\n"
        f"os._exit(0 if float({FRAMEWORKS[name]['gpu-eight']}) == 8 else {WRONG_VALUE_STATUS})"
    )
    try:
        done = subprocess.run(
            [sys.executable, "-c", code],
            env={**os.environ, "LD_DEBUG": "libs"},
            capture_output=True,
            errors="replace",
            timeout=GPU_TRIAL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return
    if done.returncode == 0:
        say("kernel-ran", name)
    elif done.returncode == NO_GPU_STATUS:
        say("gpu-unusable", name)
        for library in missing_gpu_libraries(done.stderr):
            say("missing-gpu-library", library)
    elif done.returncode == WRONG_VALUE_STATUS or re.search(NO_KERNELS, done.stderr):
        say("kernel-failed", name)


def main() -> None:
    if sys.version_info < (3, 7):  # noqa: UP036
        sys.exit("Python 3.7 or later is needed")
    say("python", sys.version.split()[0])
    say_packages()
    say_closed_sources()
    say_bytecode()
    frameworks = installed_frameworks()
    versions = [built_for_cuda(name, folder) for name, folder in frameworks.items()]
    for version in filter(None, [*versions, os.environ.get("CUDA_VERSION")]):
        say("cuda", version)
    if "--gpu" in sys.argv:
        say_gpus()
        for name in frameworks:
            if "has-gpu" in FRAMEWORKS[name]:
                try_gpu(name)


if __name__ == "__main__":
    main()
