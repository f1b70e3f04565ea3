"""What the second run found. lib/compare/report.c reads it."""

from __future__ import annotations

import json
import math
import os
from typing import Any

from . import rounding
from .lazy import Array, np
from .operation import Operation

MOST_POINTS = 256  # of the curve
MOST_CARRIED = 16
GREATEST_ERROR = 1.0  # which stands for any that is not a number


def describe_place(file: str, line: int, name: str) -> dict[str, Any]:
    return {"file": file, "line": line, "operation": name[:200]}


def place_of(operation: Operation) -> dict[str, Any]:
    return describe_place(operation.site.file, operation.site.line, operation.name)


def key_of(operation: Operation) -> dict[str, int]:
    return {"track": operation.track, "turn": operation.turn}


def divergence(operation: Operation, kind: str, theirs: object, ours: object) -> dict[str, Any]:
    found = {"occurrence": operation.occurrence, "phase": "forward", "kind": kind}
    return {**place_of(operation), **found, "reference": str(theirs), "other": str(ours)}


def worst_element(
    theirs: Array, ours: Array, allowed: float, dtypes: tuple[str, str]
) -> dict[str, Any]:
    """The members of a divergence that say where two arrays differ most."""
    gaps = rounding.gaps(theirs, ours)
    index = tuple(map(int, np.unravel_index(gaps.argmax(), ours.shape))) if ours.ndim else ()
    is_retyped = dtypes[0] != dtypes[1]
    return {
        "kind": "dtype" if is_retyped else "value",
        "reference": f"{theirs[index]!s}" + f" ({dtypes[0]})" * is_retyped,
        "other": f"{ours[index]!s}" + f" ({dtypes[1]})" * is_retyped,
        "gap": min(float(gaps.max()), GREATEST_ERROR),
        "shape": list(ours.shape),
        "index": list(index),
        "allowed": allowed,
        "differing": int((gaps > allowed).sum()),
        "elements": int(ours.size),
    }


class Report:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "report.json")
        self.operations = 0  # whose outputs were compared
        self.rounded = 0
        self.by_digest = 0  # of the operations; their values were not in the trace
        self.drifted = False
        self.largest_error = 0.0
        self.curve: list[float] = []  # the greatest error of each `curve_step` operations
        self.curve_step = 1
        self.carried: list[dict[str, Any]] = []
        # The first operation that gave another float type, with values that agree.
        self.retyped: dict[str, Any] | None = None
        self.divergence: dict[str, Any] | None = None
        # A divergence that counts only if the script's output or its end shows it.
        self.difference: dict[str, Any] | None = None
        self.doubt: dict[str, Any] | None = None
        self.rerun_from = -1  # the number of the operation at which a suspicion arose
        self.stop: dict[str, int] | None = None  # the key of the divergence or the difference
        self.divergence_at = 0
        self.reproduction: str | None = None
        self.tokens = 0

    def set_stop(self, operation: Operation) -> None:
        self.stop, self.divergence_at = key_of(operation), self.operations + 1

    def add_operation(self, error: float) -> None:
        if self.operations == MOST_POINTS * self.curve_step:
            self.curve = list(map(max, self.curve[::2], self.curve[1::2]))
            self.curve_step *= 2
        if self.operations % self.curve_step == 0:
            self.curve.append(0.0)
        self.operations += 1
        self.curve[-1] = max(self.curve[-1], error if math.isfinite(error) else GREATEST_ERROR)

    def add_carried(self, kind: str, operation: Operation) -> None:
        """Note the first operation of each kind whose values were taken from the reference."""
        if len(self.carried) < MOST_CARRIED and not self.has_carried(kind):
            self.carried.append({"id": kind, **place_of(operation)})

    def has_carried(self, kind: str) -> bool:
        return any(it["id"] == kind for it in self.carried)

    def add_doubt(self, kind: str, place: dict[str, Any], detail: str = "") -> None:
        self.doubt = self.doubt or {"id": kind, **place, "detail": detail[:300]}

    def write(self) -> None:
        with open(self.path + ".new", "w", encoding="utf-8", errors="replace") as file:
            # Those members that are of the course lie among the others here.
            json.dump({**vars(self), "course": vars(self)}, file, ensure_ascii=False)
        os.replace(self.path + ".new", self.path)
