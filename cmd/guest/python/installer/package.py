"""One wheel as the store keeps it: its modules, its other files, and bytecode for each Python."""

from __future__ import annotations

import base64
import csv
import glob
import hashlib
import importlib.util
import math
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from .listing import Entry
from .report import DiskFull, Failure

# In the folder of a wheel's files, `site` is for site-packages and `data` for the prefix.
SITE, DATA = "site/", "data/"
BYTECODE = f"{sys.implementation.cache_tag}-{importlib.util.MAGIC_NUMBER.hex()}"
CORES = min(len(os.sched_getaffinity(0)), 16)
# Starting a compiler costs as much as twenty files do.
FEWEST_FILES_FOR_A_CORE = 120
# It gives way to the unpacking of the largest wheel, which one core must do and all else waits for.
COMPILER = """
import gc, os, py_compile, sys
gc.disable()
os.nice(5)
by_time = py_compile.PycInvalidationMode.TIMESTAMP
source, target = sys.argv[1:]
for path in os.fsdecode(sys.stdin.buffer.read()).split("\\n"):
    folder, _, name = path.rpartition("/")
    cached = f"{target}/{folder}/__pycache__/{name[:-3]}.{sys.implementation.cache_tag}.pyc"
    try:
        py_compile.compile(f"{source}/{path}", cached, path, True, 0, by_time)
    except py_compile.PyCompileError:
        pass
"""
compilers = ThreadPoolExecutor(CORES)


def arrange(prefix: str, folder: str) -> None:
    """Move what a tool installed under `prefix` into `folder`, where it suits any Python."""
    os.mkdir(f"{folder}/{SITE}")
    for site in {os.path.realpath(path) for path in glob.glob(f"{prefix}/lib*/*/site-packages")}:
        for name in os.listdir(site):
            os.rename(f"{site}/{name}", f"{folder}/{SITE}{name}")
    # The first holds the URL that a package came from, which may hold a token.
    for path in glob.glob(f"{folder}/{SITE}*/direct_url.json") + glob.glob(f"{prefix}/.lock"):
        os.remove(path)
    os.rename(prefix, f"{folder}/{DATA}")


def compile_some(source: str, target: str, paths: list[str]) -> None:
    command = [sys.executable, "-I", "-S", "-Wignore", "-c", COMPILER, source, target]
    listed = os.fsencode("\n".join(paths))
    done = subprocess.run(command, input=listed, stderr=subprocess.PIPE, check=False)
    complaint = done.stderr.decode(errors="replace")
    if re.search(r"\[Errno (28|122)\]", complaint):
        raise DiskFull()
    if done.returncode:
        raise Failure(f"Python could not compile {paths[0]}: {complaint[-200:]}")


def compile_all(source: str, entries: list[Entry], target: str) -> None:
    """Write the bytecode of the modules in `source`, at the same paths in `target`."""
    paths = [entry.path for entry in entries if entry.path.startswith(SITE)]
    # A package's own tests are a third of its source, and are seldom imported.
    paths = [path for path in paths if path.endswith(".py") and "/tests/" not in path]
    groups = min(math.ceil(len(paths) / FEWEST_FILES_FOR_A_CORE), CORES)
    jobs = [compilers.submit(compile_some, source, target, paths[n::groups]) for n in range(groups)]
    for job in jobs:
        job.result()


def sha256_of(path: str) -> bytes:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.digest()


def digest_of(path: str) -> str:
    """As a RECORD file spells it."""
    return "sha256=" + base64.urlsafe_b64encode(sha256_of(path)).decode().rstrip("=")


def matches_record(folder: str) -> bool:
    """Whether the modules have the hashes that the wheel gave. This reads all of them."""
    records = glob.glob(f"{folder}/{SITE}*.dist-info/RECORD")
    if not records:
        return False
    with open(records[0], encoding="utf-8", errors="replace", newline="") as record:
        rows = [row for row in csv.reader(record) if len(row) == 3 and row[1].startswith("sha256=")]
    paths = [(f"{folder}/{SITE}{path}", digest) for path, digest, _ in rows if ".." not in path]
    return all(digest_of(path) == digest for path, digest in paths if os.path.exists(path))
