"""What the installer needs of uv, or of pip in its place."""

from __future__ import annotations

import abc
import re
import subprocess
from typing import NamedTuple

from .report import DiskFull

WHEEL_URL = re.compile(r"\.whl($|[?#\s])")


class Wish(NamedTuple):
    """What to resolve."""

    requirements: list[str]
    constraints: list[str]
    links: list[str]  # pages or folders of wheels, beside the indexes
    no_deps: bool
    may_build: bool  # a project that has no usable wheel may be taken as source
    overrides: tuple[str, ...] = ()  # in place of what any package declares; pip ignores these


class Wheel(NamedTuple):
    name: str
    version: str
    identity: str  # its hashes, or else its URL; empty if it has yet to be built
    source: str  # how the tool that chose it finds it again
    size: int = 0  # if the index says


class Unresolved(Exception):
    """No wheels satisfy the wish. The message is the tool's own."""


class Trouble(Exception):
    """The tool failed for some other reason. The message is its own."""


class Tool(abc.ABC):
    @abc.abstractmethod
    def resolve(self, wish: Wish) -> list[Wheel]:
        """The wheels to add to the image. Unless it may build, this runs no package's code."""

    @abc.abstractmethod
    def unpack(self, wheel: Wheel, prefix: str) -> None:
        """Install that wheel alone under a new prefix. This runs no package's code."""

    @abc.abstractmethod
    def build(self, wheel: Wheel, folder: str) -> None:
        """Build a wheel that has no identity yet, and put its file into `folder`."""


def run(command: list[str], env: dict[str, str]) -> None:
    """Raise Trouble, with all that the command printed, if it fails."""
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=env,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if not done.returncode:
        return
    if "No space left on device" in done.stdout or "Disk quota exceeded" in done.stdout:
        raise DiskFull()
    raise Trouble(done.stdout)


def write_lines(path: str, lines: list[str]) -> str:
    """Returns the path."""
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
