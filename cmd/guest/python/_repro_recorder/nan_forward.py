"""Which input each NaN or infinity in an operation's result comes from."""

from __future__ import annotations

import re
from typing import Any

from . import leaves
from .callees import home_of
from .lazy import Array, np
from .leaves import Leaf
from .nan_origins import (
    COMPUTED,
    DATA,
    INSIDE,
    UNSEEN,
    Flaws,
    Origin,
    Part,
    best,
    explain,
    passed_on,
    place_of,
    rank,
)
from .operation import COMPILED, Operation

MOST_PARTS = 8  # of one value
ELEMENTWISE = re.compile(
    r"(i?(add|sub|mul|truediv|floordiv|mod|pow)|neg|subtract|multiply|(true_)?divide|div|power"
    r"|abs|exp|expm1|log(2|10|1p|it)?|r?sqrt|square|reciprocal|a?(rc)?(sin|cos|tan)h?|sigmoid|relu"
    r"|clamp|clip|maximum|minimum|where|masked_fill|xlogy|lerp|astype|cast|to|half|float|double"
    r"|clone|copy|detach|numpy|asnumpy|cpu)_?$"
)
# These only move elements, so running one on labels shows where each element goes.
MOVES = set(
    """getitem cat concat concatenate stack vstack hstack column_stack reshape view flatten ravel
    squeeze unsqueeze expand_dims transpose permute swapaxes T t flip roll tile repeat split chunk
    unbind narrow gather take take_along_axis index_select masked_select boolean_mask diag diagonal
    tril triu where""".split()
)
# These bring the results of other threads and processes, which are not observed.
COURIERS = ("multiprocessing", "concurrent", "queue", "_queue", "joblib")
READERS = re.compile(
    r"load|read|from|^next$|^(as_?|to_|convert_to_)?([aA]rray|[tT]ensor)$"
    r"|^(constant|float|DataFrame|Series)$"
)


def kind_of_birth(operation: Operation) -> str:
    """What to call a NaN that no input of the operation explains."""
    if operation.nature == COMPILED:
        return INSIDE
    if home_of(operation.function).partition(".")[0] in COURIERS:
        return UNSEEN
    is_constant = operation.function is getattr and not operation.inputs
    return DATA if is_constant or READERS.search(place_of(operation).operation) else COMPUTED


def is_elementwise(operation: Operation) -> bool:
    function = operation.function
    if type(function).__name__ == "ufunc":
        return not function.signature
    return bool(ELEMENTWISE.match(place_of(operation).operation))


def spread(mask: Array, shape: Any) -> Array | None:
    try:
        return np.broadcast_to(mask, shape)
    except ValueError:
        return None


def moved(operation: Operation, given: dict[str, list[Part]]) -> dict[str, list[Part]]:
    """The parts of each result by its path, if several origins meet in one of MOVES."""
    origins = list({part.origin for parts in given.values() for part in parts})
    is_move = place_of(operation).operation in MOVES and "out" not in operation.named
    if not is_move or len(origins) == len(best(origins)):
        return {}

    def label(leaf: Leaf) -> Any:
        array = leaf.array()
        if array.dtype.kind != "f" or leaf.is_state:
            return leaf.value
        labels = np.zeros(array.shape, "float32")
        for part in given.get(leaf.path, []):
            labels[part.mask] = origins.index(part.origin) + 1
        return leaf.adapter.from_array(labels, leaf.value) if leaf.adapter else labels.tolist()

    try:
        function, args, named = leaves.apply_to_inputs(leaves.Walk(label), operation)
        results = leaves.find(function(*args, **named), "result")
    except Exception:  # it takes no float32
        return {}
    return {
        leaf.path: [Part(it, leaf.array() == at + 1) for at, it in enumerate(origins)]
        for leaf in results
        if not leaf.is_state
    }


def derive(
    operation: Operation, flaws: Flaws, aligned: list[Part], others: list[Origin]
) -> list[Part]:
    """The parts of a result. An `aligned` part explains the elements that it covers when it is
    broadcast to the result. `others` may explain any element that is left."""
    place, kind = place_of(operation), kind_of_birth(operation)
    # A scalar covers everything, so it comes after the arrays of its sort.
    aligned = sorted(aligned, key=lambda it: (not it.origin.is_nan, it.mask.size == 1, rank(it[0])))
    parts: list[Part] = []
    for is_nan, left in flaws.masks.items():
        found: list[Part] = []
        for origin, mask in aligned:
            covered = spread(mask, left.shape) if is_nan or not origin.is_nan else None
            if covered is not None and (covered & left).any():
                found.append(Part(passed_on(origin, is_nan, place, kind), covered & left))
                left = left & ~covered
        if left.any():
            found.append(Part(explain(others, is_nan, place, kind), left))
        parts += fewer(found)
    return parts


def fewer(parts: list[Part]) -> list[Part]:
    """One part for each origin. If those are too many, the earliest stands for its line."""
    is_crowded = len({it.origin for it in parts}) > MOST_PARTS
    merged: dict[Any, Part] = {}
    for part in sorted(parts, key=lambda it: rank(it.origin)):
        key = part.origin.place[:3] if is_crowded else part.origin
        first = merged.setdefault(key, part)
        merged[key] = Part(first.origin, first.mask | part.mask)
    return list(merged.values())
