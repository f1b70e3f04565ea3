"""Find the variable that keeps a leak's memory, and the line that puts it there.

This runs in a second trial, which only explains the first. Now and then it measures what each
variable keeps. One that has grown twice in a row, by a fair share of the process's own growth, is
then watched from line to line. The line during which it changes most often is stated as a fact.
"""

from __future__ import annotations

import _thread
import gc
import os
import sys
import time
import types
from collections import Counter

from _repro_facts import note, own_file
from _repro_holdings import (
    CONTAINERS,
    Census,
    Holding,
    attributes_of,
    is_tensor,
    named_parts,
    node_identity,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Iterator

    from _repro_imports import ImportWatcher

    Reader = Callable[[], Any]  # gives a variable's present value
    Place = tuple[str, int]

FIRST_PAUSE = 0.15  # seconds between two measurements; it grows with the run
LEAST_SHARE = 0.2  # of the process's growth
PART_SHARE = 0.6  # of a value's growth, for one of its parts to be named in its place
ENOUGH_CHANGES = 20
MOST_REFERENTS = 30
LONGEST_NAME = 120

own_files: dict[str, str] = {}


def file_of(name: str) -> str:
    if name not in own_files:
        own_files[name] = own_file(name)
    return own_files[name]


def own_frames(frame: FrameType | None) -> list[FrameType]:
    """Outermost first."""
    frames = []
    while frame:
        if file_of(frame.f_code.co_filename):
            frames.append(frame)
        frame = frame.f_back
    return frames[::-1]


def memory_in_use() -> int:
    with open("/proc/self/statm", "rb") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def entry_reader(names: Any, name: str) -> Reader:
    return lambda: names.get(name)


def local_reader(frame: FrameType, name: str) -> Reader:
    return lambda: frame.f_locals.get(name)


def part_reader(whole: Reader, wanted: str) -> Reader:
    return lambda: next((part for name, part in named_parts(whole()) if name == wanted), None)


def modules(own: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), types.ModuleType) and not name.startswith("_repro"):
            names = object.__getattribute__(module, "__dict__")
            if bool(file_of(str(names.get("__file__")))) == own:
                yield name, names


def own_variables(frame: FrameType) -> Iterator[tuple[str, Reader]]:
    """Each is "SCOPE NAME". The longest-lived come first, and so are charged for what is shared."""
    for module, names in modules(own=True):
        for name in list(names):
            if not name.startswith("__"):
                yield f"{module} {name}", entry_reader(names, name)
    for outer in own_frames(frame):
        if outer.f_locals is not outer.f_globals:
            for name in list(outer.f_locals):
                yield f"{outer.f_code.co_name}() {name}", local_reader(outer, name)


def library_containers() -> Iterator[tuple[str, Reader, int]]:
    """Those that a library keeps in a module or a class, each with its length."""
    for module, names in modules(own=False):
        scopes = [(module, names)]
        for name, value in list(names.items()):
            if issubclass(type(value), type) and vars(value).get("__module__") == module:
                scopes.append((f"{module}.{name}", vars(value)))
        for scope, members in scopes:
            for name, value in list(members.items()):
                if issubclass(type(value), CONTAINERS):
                    yield f"library {scope}.{name}", entry_reader(members, name), len(value)


def state_of(value: Any) -> tuple[list[int], list[object]]:
    """Numbers that change when a value is replaced or added to, and what keeps those ids valid."""
    if is_tensor(value):
        node = value.grad_fn
        return [id(value), node_identity(node)], [value, node]
    if issubclass(type(value), CONTAINERS):
        return [id(value), len(value)], [value]
    # Such as the table of a function's cache.
    inner = [*attributes_of(value).values(), *gc.get_referents(value)[-MOST_REFERENTS:]]
    if type(value) is types.FunctionType:
        inner += [*(value.__defaults__ or ()), *gc.get_referents(*(value.__closure__ or ()))]
    lengths = [len(it) for it in inner if issubclass(type(it), CONTAINERS)]
    return [id(value), *lengths], [value]


class Suspect:
    """A variable, or a part of one, that is watched from line to line."""

    def __init__(self, name: str, read: Reader) -> None:
        self.name, self.read = name, read
        self.state = state_of(read())
        self.changes: Counter[Place] = Counter()

    def check(self, place: Place) -> None:
        """`place` is the line that has run since the last check."""
        state = state_of(self.read())
        if state[0] != self.state[0]:
            self.changes[place] += 1
        self.state = state

    def report(self) -> None:
        """A later report replaces an earlier one, so this is not stated just once."""
        name = " ".join(self.name.split())[:LONGEST_NAME]
        for (file, line), _ in self.changes.most_common(1):
            note("facts", f"keeper\t{name}\t{file}\t{line}\n")


class Measurement:
    def __init__(self, variables: dict[str, Reader]) -> None:
        self.memory_before = memory_in_use()
        census = Census()
        self.holdings = {name: census.measure(read()) for name, read in variables.items()}
        del census
        self.memory_after = memory_in_use()
        self.grown: set[str] = set()  # since the measurement before


def narrow(name: str, read: Reader, old: Holding, new: Holding) -> Suspect:
    """Go down to the innermost part that has most of the growth, or to one that was replaced."""
    if old.identity != new.identity:
        return Suspect(name, read)
    for label, part in new.parts.items():
        before = old.parts.get(label)
        if before and part.size - before.size >= PART_SHARE * (new.size - old.size):
            return narrow(name + label, part_reader(read, label), before, part)
    return Suspect(name, read)


def find_suspect(
    variables: dict[str, Reader], old: Measurement, new: Measurement
) -> Suspect | None:
    least = LEAST_SHARE * (new.memory_before - old.memory_after)
    growths = {}
    for name in new.holdings.keys() & old.holdings.keys():
        before, after = old.holdings[name], new.holdings[name]
        growth = after.size - before.size
        if growth > 0 and (growth >= least or after.nodes > before.nodes):
            growths[name] = growth
    new.grown = set(growths)
    if not new.grown & old.grown:
        return None
    name = max(new.grown & old.grown, key=growths.__getitem__)
    return narrow(name.partition(" ")[2], variables[name], old.holdings[name], new.holdings[name])


class Search:
    def __init__(self) -> None:
        self.pause = FIRST_PAUSE
        self.due = time.monotonic() + self.pause
        self.lock = _thread.allocate_lock()
        self.places: dict[int, Place] = {}  # the line that each thread is running
        self.lengths: dict[str, int] = {}  # of the libraries' containers
        self.last: Measurement | None = None
        self.suspect: Suspect | None = None

    def list_variables(self, frame: FrameType) -> dict[str, Reader]:
        """A library has too much to walk, so only its containers that get longer are taken."""
        variables = dict(own_variables(frame))
        for name, read, length in library_containers():
            if length > self.lengths.get(name, length):
                variables[name] = read
            self.lengths[name] = length
        return variables

    def measure(self, frame: FrameType) -> None:
        began = time.monotonic()
        self.due = began + self.pause  # also if what follows fails
        variables = self.list_variables(frame)
        last, self.last = self.last, Measurement(variables)
        self.suspect = find_suspect(variables, last, self.last) if last else None
        self.pause *= 1.15
        self.due = time.monotonic() + max(self.pause, (time.monotonic() - began) / 4)

    def watch(self, suspect: Suspect, place: Place) -> None:
        before = sum(suspect.changes.values())
        suspect.check(place)
        changes = sum(suspect.changes.values())
        if changes > before:
            suspect.report()
        if changes >= ENOUGH_CHANGES:
            self.suspect = None

    def look(self, frame: FrameType, place: Place | None) -> None:
        if self.suspect and place:
            self.watch(self.suspect, place)
        if time.monotonic() >= self.due:
            self.measure(frame)

    def on_event(self, frame: FrameType, event: str, _argument: object) -> Any:
        thread = _thread.get_ident()
        if (self.suspect or time.monotonic() >= self.due) and self.lock.acquire(False):
            try:
                self.look(frame, self.places.get(thread))
            except Exception:  # our trouble must not become the script's
                self.suspect = None
            finally:
                self.lock.release()
        for running in own_frames(frame.f_back)[-1:] if event == "return" else [frame]:
            self.places[thread] = (file_of(running.f_code.co_filename), running.f_lineno)
        return self.on_event

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        return self.on_event if file_of(frame.f_code.co_filename) else None


def start(imports: ImportWatcher) -> None:
    search = Search()
    imports.when_imported("threading", lambda threading: threading.settrace(search.on_call))
    sys.settrace(search.on_call)
