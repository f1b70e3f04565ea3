"""Building what vouched.py ordered, in a sandbox with no network, store or credentials."""

from __future__ import annotations

import glob
import json
import os
import shutil
import sys
import tempfile
from typing import Any

from .index import File, Index, project_of
from .package import SITE
from .releases import version_key
from .report import Failure, say
from .tool import Trouble, run
from .vouched import ORDERS, WHEELS

# Calls the hook of PEP 517, with the order's tools before the image's own.
HOOK = """
import functools, importlib, os, site, sys
source, target, backend, *folders = sys.argv[1:]
os.chdir(source)
sys.path[:1] = folders
for folder in folders:
    site.addsitedir(folder)
module, _, inner = backend.partition(":")
hooks = functools.reduce(getattr, filter(None, inner.split(".")), importlib.import_module(module))
hooks.build_wheel(target)
"""
# With one date on its files, each build gives the same wheel, which the store then holds once.
FIXED_DATE = "946684800"
ADVICE = "try another release, or add --allow-source-builds to build it with the network"


def build(folder: str, work: str, inherits: bool) -> str:
    """Build the order in `folder`, and return the wheel's path in `work`."""
    with open(f"{folder}/order.json") as file:
        order = json.load(file)
    release = f"{order['name']} {order['version']}"
    say(progress=f"building {release}")
    shutil.unpack_archive(f"{folder}/{order['archive']}", f"{work}/source")
    source = min(glob.glob(f"{work}/source/*/"), default=f"{work}/source/")
    folders = [source + path for path in order.get("backend-path", [])]
    folders += sorted(glob.glob(f"{folder}/tools/*/{SITE}"))
    command = [sys.executable, "-B", *([] if inherits else ["-S"]), "-c", HOOK]
    command += [source, work, order["build-backend"], *folders]
    try:
        run(command, {**os.environ, "SOURCE_DATE_EPOCH": FIXED_DATE})
    except Trouble as trouble:
        last = str(trouble).strip().split("\n")[-1]
        raise Failure(f"the build of {release} failed: {last}", ADVICE) from None
    for path in glob.glob(f"{work}/*-*-*-*-*.whl"):
        is_same = version_key(File(os.path.basename(path), "").version) == version_key(
            order["version"]
        )
        if is_same and project_of(path) == order["name"]:
            return path
    raise Failure(f"the build of {release} gave no wheel of that release", ADVICE)


def build_orders(_: Index, request: dict[str, Any]) -> None:
    front = request["folder"]
    for folder in sorted(glob.glob(f"{front}/{ORDERS}/*")):
        with tempfile.TemporaryDirectory() as work:
            shutil.copy(build(folder, work, request["base"] is not None), f"{front}/{WHEELS}")
