"""Which releases and wheels fit a requirement, by pip's own rules on versions and tags."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import io
import os
import re
import sys
import zipfile
from typing import Any
from urllib.parse import unquote

from .index import File, Index
from .report import Failure

PYTHON = "{}.{}".format(*sys.version_info)
PYTHONS = [f"3.{minor}" for minor in range(7, 20)]


def version_key(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def fetch_pip(index: Index) -> str:
    """Unpack the newest pip that runs on this Python, and return its folder."""

    def runs_here(file: File) -> bool:
        least = re.search(r">= *([\d.]+)", file.requires_python)
        return not least or version_key(least.group(1)) <= list(sys.version_info[:3])

    wheels = [file for file in index.files("pip") if re.fullmatch(r"pip-[\d.]+-.*whl", file.name)]
    wheels = [file for file in wheels if runs_here(file) and not file.yanked]
    found = (
        index.get(max(wheels, key=lambda file: version_key(file.version)).url) if wheels else None
    )
    if not found:
        raise Failure("this Python has no pip 22.2 or later, and the index has none to offer")
    zipfile.ZipFile(io.BytesIO(found[0])).extractall("/tmp/pip")
    return "/tmp/pip"


@functools.lru_cache(maxsize=None)
def find_pip(index: Index) -> str:
    """The script that runs pip under any interpreter. It came in 22.2, with --report."""
    spec = importlib.util.find_spec("pip")
    runner = (
        os.path.join(os.path.dirname(spec.origin), "__pip-runner__.py")
        if spec and spec.origin
        else ""
    )
    if not os.path.exists(runner):
        sys.path.insert(0, fetch_pip(index))
        runner = os.path.join(sys.path[0], "pip", "__pip-runner__.py")
    return runner


def packaging(module: str) -> Any:
    """A module of pip's copy of that library. Call find_pip() first."""
    return importlib.import_module(f"pip._vendor.packaging.{module}")


class Catalogue:
    def __init__(self, index: Index, request: dict[str, Any]) -> None:
        find_pip(index)
        self.index = index
        self.date: str | None = request["exclude_newer"]
        self.tags = functools.lru_cache(maxsize=None)(self.list_tags)
        self.platforms = sorted({tag.platform for tag in packaging("tags").sys_tags()})

    @staticmethod
    def allows(specifiers: str, python: str) -> bool:
        try:
            allowed = packaging("specifiers").SpecifierSet(specifiers)
        except ValueError:
            return True
        return any(allowed.contains(f"{python}.{patch}") for patch in (0, 99))

    def list_tags(self, python: str) -> set[str]:
        version, digits = tuple(version_key(python)), python.replace(".", "")
        abi = f"cp{digits}m" if version < (3, 8) else f"cp{digits}"
        own = packaging("tags").cpython_tags(version, [abi], self.platforms)
        shared = packaging("tags").compatible_tags(version, f"cp{digits}", self.platforms)
        return {str(tag) for tag in (*own, *shared)}

    def fitting(self, files: list[File], python: str) -> list[File]:
        tags = self.tags(python)

        def fits(file: File) -> bool:
            own = packaging("tags").parse_tag("-".join(file.name[:-4].split("-")[-3:]))
            return any(str(tag) in tags for tag in own) and self.allows(
                file.requires_python, python
            )

        return [file for file in files if file.is_wheel and fits(file)]

    def wheels_for_any_python(self, files: list[File]) -> list[File]:
        return next(filter(None, (self.fitting(files, python) for python in PYTHONS)), [])

    def too_new(self, project: str) -> list[str]:
        days = self.index.days(project) if self.date else {}
        return [
            version
            for version, day in days.items()
            if day > (self.date or "") and self.parse(version)
        ]

    def date_bound(self, project: str) -> str:
        """Version clauses that rule out its later releases; empty if it has none."""
        later = {self.parse(version) for version in self.too_new(project)}
        if not later:
            return ""
        earlier = {self.parse(version) for version in self.index.days(project)} - later - {None}
        if not earlier:
            return "<0"
        newest = self.parse(max(earlier).public)
        return ",".join(
            [f"<={newest}", *(f"!={other}" for other in sorted(later) if other < newest)]
        )

    @staticmethod
    def parse(version: str) -> Any:
        try:
            return packaging("version").Version(version)
        except ValueError:
            return None

    def matching(
        self, requirement: Any, pre: bool | None = None, yanked: bool = False
    ) -> list[File]:
        files = [file for file in self.index.files(requirement.name) if self.parse(file.version)]
        versions = {file.version for file in files} - set(self.too_new(requirement.name))
        wanted = set(requirement.specifier.filter(versions, pre))
        exact = yanked or re.search(r"==[^*,]+(?:,|$)", str(requirement.specifier))
        return [file for file in files if file.version in wanted and (exact or not file.yanked)]

    def newest_wheel(self, text: str, python: str, allow_source: bool) -> Any:
        """Its version; 0 if the choice of Python does not matter to it; None if it has none."""
        if text.endswith(".whl"):
            return 0 if self.fitting([File(unquote(os.path.basename(text)), "")], python) else None
        requirement = packaging("requirements").Requirement(text)
        marks = {"python_version": python, "python_full_version": f"{python}.99"}
        if requirement.url or (requirement.marker and not requirement.marker.evaluate(marks)):
            return 0
        files = self.matching(requirement)
        if allow_source and files and not any(file.is_wheel for file in files):
            return 0
        fitting = self.fitting(files, python)
        if allow_source and not fitting and not all(file.is_wheel for file in files):
            return 0
        return max((self.parse(file.version) for file in fitting), default=None)
