"""Resolving, unpacking and building with pip, where uv is not to be had or cannot do it.

An offline folder of wheels has no uv. And uv refuses a self-signed certificate, a dependency
that is given by URL, and some old wheels, all of which pip takes.
"""

from __future__ import annotations

import json
import os
import re
import tempfile
from typing import Any

from .index import Index, normalise, project_of
from .releases import find_pip
from .tool import WHEEL_URL, Tool, Trouble, Unresolved, Wheel, Wish, run, write_lines

# Runs pip, which would build a dependency that is given by URL whatever --only-binary says.
WHEELS_ONLY = """
import runpy, subprocess, sys
class Popen(subprocess.Popen):
    def __init__(self, args, *more, **named):
        if args[0] in (sys.executable, "git", "hg", "svn", "bzr"):
            sys.exit("a source build was refused")
        super().__init__(args, *more, **named)
subprocess.Popen = Popen
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
UNRESOLVED = re.compile("No matching distribution|ResolutionImpossible|a source build was refused")


def read_report(item: dict[str, Any], wish: Wish) -> Wheel:
    name, origin = normalise(item["metadata"]["name"]), item["download_info"]
    url = origin["url"]
    if "vcs_info" in origin:
        url = "{vcs}+{}@{commit_id}".format(url, **origin["vcs_info"])
    # The report leaves out the login of a URL.
    given = [text for text in wish.requirements if "/" in text and project_of(text) == name]
    source = given[0] if given else f"{name} @ {url}"
    digest = origin.get("archive_info", {}).get("hash", "")
    identity = digest.split("=")[-1] or url
    if wish.may_build and (item["is_direct"] or not WHEEL_URL.search(url)):
        identity = ""
    return Wheel(name, item["metadata"]["version"], identity, source)


class Pip(Tool):
    def __init__(self, index: Index, scratch: str, python: str) -> None:
        """`python` is that of a virtual environment with only the image's packages."""
        self.index = index
        self.scratch = scratch
        self.python = python
        self.runner = find_pip(index)

    def variables(self, links: list[str]) -> dict[str, str]:
        """The image's own pip settings would point elsewhere, or install elsewhere."""
        main, *others = self.index.indexes or [""]
        settings = {
            **self.index.settings,
            "no-index": "0" if main else "1",
            "index-url": main,
            "extra-index-url": " ".join(others),
            "find-links": " ".join(self.index.links + links),
            "config-file": os.devnull,
            "cache-dir": f"{self.scratch}/pip",
            "no-input": "1",
            "disable-pip-version-check": "1",
            "progress-bar": "off",
        }
        env = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        for name, value in settings.items():
            env[f"PIP_{name.upper().replace('-', '_')}"] = value
        return {**env, "TMPDIR": self.scratch}

    def pip(self, arguments: list[str], may_build: bool, links: list[str]) -> None:
        guard = [] if may_build else ["-c", WHEELS_ONLY]
        binary = "--prefer-binary" if may_build else "--only-binary=:all:"
        run([self.python, *guard, self.runner, *arguments, binary], self.variables(links))

    @staticmethod
    def requirements(lines: list[str]) -> str:
        """In a file in the sandbox's memory, since other users can see a command line."""
        return "--requirement=" + write_lines(f"{tempfile.mkdtemp(dir='/tmp')}/wanted.txt", lines)

    def resolve(self, wish: Wish) -> list[Wheel]:
        own = tempfile.mkdtemp(dir="/tmp")
        constraints = write_lines(f"{own}/constraints.txt", wish.constraints)
        command = ["install", "--dry-run", self.requirements(wish.requirements)]
        command += [f"--constraint={constraints}", f"--report={own}/report.json"]
        if wish.no_deps:
            command.append("--no-deps")
        try:
            self.pip(command, wish.may_build, wish.links)
        except Trouble as trouble:
            if UNRESOLVED.search(str(trouble)):
                raise Unresolved(str(trouble)) from None
            raise
        with open(f"{own}/report.json", encoding="utf-8") as report:
            return [read_report(item, wish) for item in json.load(report)["install"]]

    def unpack(self, wheel: Wheel, prefix: str) -> None:
        command = ["install", "--no-deps", "--no-compile", "--ignore-installed"]
        self.pip([*command, f"--prefix={prefix}", self.requirements([wheel.source])], False, [])

    def build(self, wheel: Wheel, folder: str) -> None:
        command = ["wheel", "--no-deps", f"--wheel-dir={folder}"]
        self.pip([*command, self.requirements([wheel.source])], True, [])
