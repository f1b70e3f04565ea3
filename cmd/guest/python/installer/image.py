"""The image's own packages, which an environment inherits."""

from __future__ import annotations

import glob
import os
import re
import sys
import sysconfig
import zipfile
from urllib.parse import quote

from .index import normalise
from .package import sha256_of
from .tool import write_lines

VERSION = re.compile(
    r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d]+([._][a-z\d]+)*)?"
)


def package_folders() -> list[str]:
    folders = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    return folders or [sysconfig.get_path("purelib")]


def declared_dependencies() -> dict[str, list[str]]:
    """The lines of each package's metadata that a resolver needs."""
    found: dict[str, list[str]] = {}
    for folder in filter(os.path.isdir, sys.path):
        for entry in os.listdir(folder):
            path = os.path.join(folder, entry, "METADATA")
            if entry.endswith(".dist-info") and os.access(path, os.R_OK):
                with open(path, encoding="utf-8", errors="replace") as file:
                    headers = file.read().split("\n\n")[0]
                lines = re.findall(r"(?m)^(?:Requires-Dist|Provides-Extra): .*", headers)
                found.setdefault(normalise(entry.split("-")[0]), lines)
    return found


def write_stand_in(folder: str, name: str, version: str, headers: list[str]) -> None:
    """Write a wheel that has only metadata."""
    stem = f"{name.replace('-', '_')}-{version}"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers]
    with zipfile.ZipFile(f"{folder}/{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines) + "\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\n")


def write_page(folder: str) -> str:
    """List the folder's wheels with their hashes, and return the page's path.

    To learn a hash, uv unpacks the wheel into its cache, and so fails on a stand-in.
    """
    rows = [
        f'<a href="{quote(os.path.basename(path))}#sha256={sha256_of(path).hex()}"></a>'
        for path in glob.glob(f"{folder}/*.whl")
    ]
    return write_lines(f"{folder}/index.html", ["<!DOCTYPE html>", *rows])


def write_stand_ins(versions: dict[str, str], folder: str) -> dict[str, str]:
    """Write a wheel with only metadata for each package. Returns the versions that were written.

    uv does not see what a virtual environment inherits (astral-sh/uv#7358), and no index may have
    the image's builds. With these wheels it can choose them, and knows what they depend on.
    """
    os.makedirs(folder, exist_ok=True)
    dependencies = declared_dependencies() if versions else {}
    valid = {name: version for name, version in versions.items() if VERSION.fullmatch(version)}
    for name, version in valid.items():
        write_stand_in(folder, name, version, dependencies.get(name, []))
    return valid
