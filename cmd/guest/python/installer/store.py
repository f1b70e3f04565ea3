"""The package store, where each wheel is unpacked and compiled once for all environments.

    packages/NAME-VERSION-HASH/   files/, a folder of bytecode for each Python, and `claim`
    tools/                        uv
    index/                        what uv has learnt of the indexes; see whole_wheels()
    locks/, scratch/, silent/

An environment hard-links a package's files and its `claim`. So a claim with one link is that
of a package which no environment has. A folder comes into being whole, by a rename.
"""

from __future__ import annotations

import contextlib
import errno
import fcntl
import glob
import hashlib
import os
import shutil
import tempfile
import threading
from typing import Callable, Iterator, NamedTuple

from . import listing, package
from .report import say
from .tool import Tool, Wheel

DOWNLOADS_AT_ONCE = 6
INDEX_LOCK = "index"  # shared while uv resolves


class Part(NamedTuple):
    """A folder of the store, and the files in it."""

    folder: str
    entries: list[listing.Entry]


def remove(path: str) -> None:
    """Remove a file or a folder, if it is there."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.remove(path)


def link(source: str, target: str) -> None:
    """Never write into an existing `target`: other environments may share that file."""
    try:
        os.link(source, target, follow_symlinks=False)
    except FileExistsError:
        remove(target)
        link(source, target)
    except OSError as error:
        # The file system has no hard links, or no more for this file.
        if error.errno not in (errno.EPERM, errno.EOPNOTSUPP, errno.EXDEV, errno.EMLINK):
            raise
        remove(target)
        shutil.copy2(source, target, follow_symlinks=False)


class Store:
    def __init__(self, folder: str, user: str, distrusts: bool) -> None:
        """`user` names the environment that is being made. `distrusts` is --reinstall."""
        self.folder = folder
        self.distrusts = distrusts
        self.downloading = threading.Semaphore(DOWNLOADS_AT_ONCE)
        self.index_cache = f"{folder}/index"
        self.silent = f"{folder}/silent"
        # On disk, since wheels of several gigabytes do not fit the sandbox's memory.
        self.scratch = f"{folder}/scratch/{user}"
        for name in ("packages", "tools", "locks", "scratch", "silent"):
            os.makedirs(f"{folder}/{name}", exist_ok=True)

    @contextlib.contextmanager
    def lock(self, name: str, waits: bool = True, shares: bool = False) -> Iterator[None]:
        """Raises BlockingIOError if another installer has the lock, and this does not wait."""
        kind = fcntl.LOCK_SH if shares else fcntl.LOCK_EX
        with open(f"{self.folder}/locks/{name}", "a+") as file:
            fcntl.flock(file, kind | (0 if waits else fcntl.LOCK_NB))
            yield

    def make_part(self, folder: str, fill: Callable[[str], None]) -> Part:
        new = tempfile.mkdtemp(dir=self.scratch)
        fill(new)
        entries = list(listing.survey(new))
        listing.write(new, entries)
        remove(folder)
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        os.rename(new, folder)
        return Part(folder, entries)

    def part(self, folder: str, fill: Callable[[str], None]) -> Part:
        """That folder, which is filled afresh if it is absent or damaged."""
        entries = listing.read_if_intact(folder)
        return self.make_part(folder, fill) if entries is None else Part(folder, entries)

    def tool(self, name: str, fetch: Callable[[str], None]) -> str:
        with self.lock(name):
            return self.part(f"{self.folder}/tools/{name}", fetch).folder

    def unpack(self, wheel: Wheel, tool: Tool, folder: str) -> None:
        size = f" ({wheel.size / 1e6:.0f} MB)" if wheel.size > 1e6 else ""
        prefix = tempfile.mkdtemp(dir=self.scratch)
        with self.downloading:
            say(progress=f"downloading {wheel.name} {wheel.version}{size}")
            tool.unpack(wheel, prefix)
        package.arrange(prefix, folder)

    def files(self, home: str, wheel: Wheel, tool: Tool) -> Part:
        folder = f"{home}/files"
        entries = listing.read_if_intact(folder)
        # Without a hash, the index may have put another file under the same name.
        is_doubtful = self.distrusts and (
            "/" in wheel.identity or not package.matches_record(folder)
        )
        if entries is not None and not is_doubtful:
            return Part(folder, entries)
        remove(home)
        return self.make_part(folder, lambda new: self.unpack(wheel, tool, new))

    def take(self, wheel: Wheel, tool: Tool, claims: str) -> list[Part]:
        """The wheel's files and bytecode, which stay for as long as the folder `claims` does."""
        digest = hashlib.sha256(wheel.identity.encode()).hexdigest()
        name = f"{wheel.name}-{wheel.version}-{digest[:32]}"
        home = f"{self.folder}/packages/{name}"
        with self.lock(name):
            files = self.files(home, wheel, tool)
            bytecode = self.part(
                f"{home}/{package.BYTECODE}",
                lambda new: package.compile_all(files.folder, files.entries, new),
            )
            open(f"{home}/claim", "a").close()
            link(f"{home}/claim", f"{claims}/{name}")
        return [files, bytecode]

    def whole_wheels(self) -> list[str]:
        """Where an index gives neither hashes nor ranges, uv keeps all of a wheel to resolve it."""
        return glob.glob(f"{self.index_cache}/archive-*/*")

    def remove_unclaimed(self) -> None:
        with contextlib.suppress(BlockingIOError), self.lock(INDEX_LOCK, waits=False):
            for folder in self.whole_wheels():
                remove(folder)
        for name in os.listdir(f"{self.folder}/packages"):
            claim = f"{self.folder}/packages/{name}/claim"
            with contextlib.suppress(BlockingIOError), self.lock(name, waits=False):
                if not os.path.exists(claim) or os.stat(claim).st_nlink == 1:
                    remove(os.path.dirname(claim))

    def size(self) -> int:
        """Of the packages, the tools and uv's whole wheels, each file once."""
        parts = glob.glob(f"{self.folder}/packages/*/*/") + glob.glob(f"{self.folder}/tools/*/")
        total = sum(map(listing.total_size, parts))
        for folder in self.whole_wheels():
            with contextlib.suppress(FileNotFoundError):  # a gc is removing it
                total += sum(it.size for it in listing.survey(folder))
        return total
