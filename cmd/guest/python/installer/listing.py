"""A list of a folder's files, by which damage to them is noticed.

Each line is `SIZE MTIME PATH`, and the last is `end TOTAL-SIZE`. cmd/guest/damage.c reads it too.
"""

from __future__ import annotations

import os
from typing import Iterator, NamedTuple

NAME = ".listing"


class Entry(NamedTuple):
    size: int
    mtime: int
    path: str


def entry_of(folder: str, path: str) -> Entry:
    status = os.lstat(f"{folder}/{path}")
    return Entry(status.st_size, int(status.st_mtime), path)


def survey(folder: str, below: str = "") -> Iterator[Entry]:
    """What is there now. A link counts as a file."""
    for child in os.scandir(f"{folder}/{below}"):
        if child.is_dir(follow_symlinks=False):
            yield from survey(folder, f"{below}{child.name}/")
        elif "\n" not in below + child.name:
            yield entry_of(folder, below + child.name)


def write(folder: str, entries: list[Entry]) -> None:
    lines = [f"{size} {mtime} {path}\n" for size, mtime, path in entries]
    lines.append(f"end {sum(entry.size for entry in entries)}\n")
    with open(f"{folder}/{NAME}", "xb") as file:
        file.write(os.fsencode("".join(lines)))


def total_size(folder: str) -> int:
    """As listed; 0 if the list is gone or damaged."""
    try:
        with open(f"{folder}/{NAME}", "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 30, 0))
            return int(file.read().rpartition(b"end ")[2])
    except (OSError, ValueError):
        return 0


def read_if_intact(folder: str) -> list[Entry] | None:
    """The folder's list, if it has one and each file is still as listed."""
    try:
        with open(f"{folder}/{NAME}", "rb") as file:
            *lines, last = os.fsdecode(file.read()).rstrip("\n").split("\n")
        words = (line.split(" ", 2) for line in lines)
        entries = [Entry(int(size), int(mtime), path) for size, mtime, path in words]
        is_whole = last.startswith("end ")
        if is_whole and all(entry == entry_of(folder, entry.path) for entry in entries):
            return entries
    except (OSError, ValueError):
        pass
    return None
