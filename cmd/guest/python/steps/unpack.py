"""Steps around a trial's script, in the script's own sandbox. lib/trial/steps.c runs them.

unpack.py project ARCHIVE FOLDER NAME build|-   put a project's files in place, and build them
unpack.py downloads ARCHIVE                     put back what an earlier trial downloaded
unpack.py mark                                  note which files there are before a download
unpack.py pack                                  write the files since then to standard output
"""

from __future__ import annotations

import importlib
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from typing import Iterable

# These are in wire.h and steps.h too.
CACHES = ["/home/repro", "/workspace"]
INSTALLED = "/run/repro/project-site"
MARK = "/run/repro/files-before.json"

# Bytecode, locks, logs and logins.
NO_DOWNLOAD = re.compile(
    r"/__pycache__/|/\.locks/|/\.ipython/|/huggingface/(?:token|stored_tokens|xet/)|/\.netrc$"
)
UNFINISHED = (".incomplete", ".partial", ".part")  # what a download that was cut short leaves
CUT_SHORT = 3  # the exit status for that


def extract(archive: str, folder: str) -> None:
    """The operator's own files stay as they are. An archive can reach only the sandbox."""
    with tarfile.open(archive) as tar:
        tar.extraction_filter = lambda member, _: member
        for member in tar:
            if not os.path.lexists(os.path.join(folder, member.name)):
                tar.extract(member, folder)
    os.remove(archive)


def build_wheel(folder: str) -> None:
    with open("pyproject.toml", encoding="utf-8") as file:
        named = re.search(r"(?m)^build-backend\s*=\s*['\"]([\w.]+)", file.read())
    backend = importlib.import_module(named[1] if named else "setuptools.build_meta")
    wheels = tempfile.mkdtemp()
    with zipfile.ZipFile(os.path.join(wheels, backend.build_wheel(wheels))) as wheel:
        wheel.extractall(INSTALLED)
        built = [name for name in wheel.namelist() if ".dist-info/" not in name]
        # The folder comes first on the path, if the script is in it.
        wheel.extractall(folder, built)


def project(archive: str, folder: str, name: str, build: str) -> None:
    os.makedirs(folder, exist_ok=True)
    extract(archive, folder)
    os.chdir(folder)
    if build == "build" and not os.path.exists("setup.py"):
        build_wheel(folder)
        return
    if build == "build":
        subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], check=True)
    if name:  # Many packages ask for their own version as they are imported.
        about = f"{INSTALLED}/{re.sub(r'[^A-Za-z0-9]+', '_', name)}-0+checkout.dist-info"
        os.makedirs(about)
        with open(f"{about}/METADATA", "w", encoding="utf-8") as file:
            file.write(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0+checkout\n")


def cached_files() -> Iterable[str]:
    for top in CACHES:
        for folder, folders, files in os.walk(top):
            paths = [os.path.join(folder, name) for name in sorted(folders + files)]
            yield from (path for path in paths if os.path.islink(path) or os.path.isfile(path))


def mark() -> None:
    with open(MARK, "w") as file:
        json.dump(list(cached_files()), file)


def pack() -> None:
    with open(MARK) as file:
        before = set(json.load(file))
    new = [path for path in cached_files() if path not in before and not NO_DOWNLOAD.search(path)]
    for path in new:
        if path.endswith(UNFINISHED) and path.startswith(CACHES[0]):
            print(path, file=sys.stderr)
            sys.exit(CUT_SHORT)
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
        for path in new:
            tar.add(path, recursive=False)


def main() -> None:
    step, arguments = sys.argv[1], sys.argv[2:]
    if step == "project":
        try:
            project(*arguments)
        except subprocess.CalledProcessError:
            sys.exit(1)  # it has said why
    elif step == "downloads":
        extract(arguments[0], "/")
    elif step == "mark":
        mark()
    else:
        pack()


if __name__ == "__main__":
    main()
