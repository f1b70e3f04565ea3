"""One operation and its inputs, as the shortest script that shows a divergence.

The second run proposes scripts, from tiny inputs to the real ones, and notes what each prints. The
reference then runs them too, and chooses the first that prints something else there.
"""

from __future__ import annotations

import itertools
import math
import os
import pickle
import re
import threading
import weakref
from typing import Any, Iterator

from . import rounding
from .adapter import adapter_of_class
from .lazy import Array, np
from .operation import Operation
from .spelling import Call, Tensor

MOST_ELEMENTS = 5000  # in one script
MOST_SCRIPTS = 200
PATIENCE = 20  # seconds for all of them
TOKEN = re.compile(r""""[^"]*"|'[^']*'|\d[\d.]*(?:e[-+]?\d+)?j?|\w+|\*\*|//|[=!<>]=|\S""")
LENGTHS = (1, 2, 3, 4, 8, 32)


def shrinkings(tensors: list[Tensor]) -> Iterator[dict[int, int]]:
    """New lengths for old ones. Axes of one length shrink together, so that shapes still fit."""
    sizes = list(dict.fromkeys(size for it in tensors for size in it.array.shape if size > 1))
    kept = [set(), *({size} for size in sizes[:6]), *(set(sizes) - {size} for size in sizes[:6])]
    kept += [set(it.array.shape[-2:]) for it in tensors[:1]]
    for length, whole in itertools.product(LENGTHS, kept):
        yield {size: size if size in whole else min(size, length) for size in sizes}
    yield {size: size for size in sizes}


def cut(array: Array, lengths: dict[int, int], found: dict[str, Any]) -> Array:
    """The part around the element that differs most, as far as the axes can be matched."""
    shape, index = found.get("shape", []), found.get("index", [])
    by_size = dict(reversed(list(zip(shape, index))))
    centres = index if list(array.shape) == shape else [by_size.get(it, 0) for it in array.shape]

    def window(size: int, centre: int) -> slice:
        length = lengths.get(size, size)
        start = min(centre, size - length)
        return slice(start, start + length)

    return np.asarray(array[tuple(map(window, array.shape, centres))])


def simplified(array: Array, style: str, lengths: dict[int, int]) -> Array:
    if style == "exact" or array.dtype.kind not in "iuf":
        return array
    if array.dtype.kind != "f":  # these may be indices
        return array % min(lengths.values(), default=2) if style == "counting" else array
    if style == "counting":
        return (np.arange(array.size) * 5 % 7 + 1).reshape(array.shape).astype(array.dtype)
    digits = [float(f"{it:.2g}") for it in array.reshape(-1).tolist()]
    return np.array(digits, array.dtype).reshape(array.shape)


def count_tokens(script: str) -> int:
    return len(TOKEN.findall(script))


def scripts_for(call: Call, found: dict[str, Any], path: str) -> list[str]:
    """Shortest first."""
    scripts = set()
    for lengths in {tuple(it.items()): it for it in shrinkings(call.tensors)}.values():
        arrays = [cut(it.array, lengths, found) for it in call.tensors]
        if sum(it.size for it in arrays) > MOST_ELEMENTS:
            continue
        for style in ("counting", "short", "exact"):
            values = [simplified(it, style, lengths) for it in arrays]
            # An argument may repeat the length of an axis, as a normalized shape does.
            for numbers in ({}, lengths):
                scripts.add(call.script(values, numbers, found, path))
    ordered = sorted(filter(None, scripts), key=lambda it: (count_tokens(it), len(it)))
    return ordered[: MOST_SCRIPTS - 10] + ordered[MOST_SCRIPTS - 10 :][-10:]


def outcome_of(script: str) -> tuple[str, Any]:
    printed: list[Any] = []
    try:
        with np.errstate(all="ignore"):
            exec(script, {"print": printed.append})
    except Exception as error:
        return "raised", type(error).__name__
    try:
        return "printed", np.asarray(printed[0]).astype("complex128").tolist()
    except (ValueError, TypeError):
        return "printed", str(printed[0])


def run_each(scripts: list[str], on_outcome: Any) -> None:
    """On a new thread, which has none of the modes that the script has entered."""

    def run() -> None:
        for script in scripts:
            if on_outcome(script, outcome_of(script)):
                return

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(PATIENCE)


def shows(found: dict[str, Any], theirs: tuple[str, Any], ours: tuple[str, Any]) -> bool:
    """Whether a script's two outcomes differ as the divergence does."""
    if found["kind"] == "exception":
        expected = [found[side].partition(":")[0] for side in ("reference", "other")]
        return expected == [it[1] if it[0] == "raised" else "" for it in (theirs, ours)]
    if "raised" in (theirs[0], ours[0]):
        return False
    if "index" not in found:
        return theirs != ours
    one, other = np.asarray(theirs[1]), np.asarray(ours[1])
    if one.shape != other.shape or one.dtype.kind != "c" or other.dtype.kind != "c":
        return False
    gap = rounding.gap_between(one, other)
    was_odd = re.search("nan|inf", found["reference"] + found["other"]) is not None
    least = max(found["allowed"], min(found["gap"], 0.1) / 30)
    return gap > least and math.isfinite(gap) != was_odd


class Reproducer:
    def __init__(self, given: str, folder: str) -> None:
        self.given, self.folder = given, folder
        self.layers: weakref.WeakKeyDictionary[Any, Call] = weakref.WeakKeyDictionary()

    def capture(self, operation: Operation) -> Call | None:
        """The operation as it is about to be run; None if source code cannot say it."""
        try:
            return Call(operation, self.layers)
        except (ValueError, TypeError):
            return None

    def note_constructor(self, operation: Operation) -> None:
        adapter = adapter_of_class(type(operation.result))
        if isinstance(operation.function, type) and adapter and adapter.is_layer(operation.result):
            call = self.capture(operation)
            if call and not call.tensors:
                self.layers[operation.result] = call

    def propose(self, call: Call | None, found: dict[str, Any], path: str | None) -> None:
        """Each outcome is written at once, as the next script may crash."""
        with open(os.path.join(self.folder, "proposals"), "wb", buffering=0) as file:
            file.write(pickle.dumps(found, 4))
            scripts = scripts_for(call, found, path or "result") if call else []
            run_each(scripts, lambda *pair: not file.write(pickle.dumps(pair, 4)))

    def choose(self) -> tuple[str | None, int]:
        """The script, and how many tokens it has."""
        proposals: dict[str, tuple[str, Any]] = {}
        try:
            with open(os.path.join(self.given, "proposals"), "rb") as file:
                found = pickle.load(file)
                while True:
                    proposals.update([pickle.load(file)])
        except (OSError, EOFError):
            pass
        chosen = []

        def on_outcome(script: str, outcome: tuple[str, Any]) -> bool:
            if shows(found, outcome, proposals[script]):
                chosen.append(script)
            return bool(chosen)

        run_each(list(proposals), on_outcome)
        return (chosen[0], count_tokens(chosen[0])) if chosen else (None, 0)
