"""Whether two results differ only in an order that the operation does not promise."""

from __future__ import annotations

import re

from .lazy import Array, np
from .operation import Operation

ORDER = "order"  # the id of what is carried for that reason
SORTS = re.compile(r"(^|\.)(argsort|sort|topk|top_k|kthvalue|argpartition|partition)$")


def is_stable(operation: Operation) -> bool:
    words = [it for it in (*operation.args, *operation.named.values()) if isinstance(it, str)]
    return bool(operation.named.get("stable")) or bool({"stable", "mergesort"} & set(words))


def pivot_of(operation: Operation) -> int | None:
    """The place at which a partition is made; None for any other operation."""
    numbers = [it for it in (operation.named.get("kth"), *operation.args) if type(it) is int]
    return numbers[0] if numbers and operation.name.endswith("partition") else None


def settled(values: Array, pivot: int | None, axis: int) -> Array:
    """The values, with each side of the pivot in order."""
    if pivot is None:
        return values
    place = pivot % values.shape[axis]
    sides = np.split(values, [place, place + 1], axis)
    return np.concatenate([np.sort(side, axis) for side in sides], axis)


def picks_alike(source: Array, both: list[Array], pivot: int | None, axis: int) -> bool:
    """Whether two arrays of indexes pick equal values, and neither picks an element twice."""
    if any((np.diff(np.sort(it, axis), axis=axis) == 0).any() for it in both):
        return False
    try:
        picked = [np.take_along_axis(source, it.astype("int64"), axis) for it in both]
    except (IndexError, ValueError):  # they are not indexes along that axis
        return False
    return bool(np.array_equal(*(settled(it, pivot, axis) for it in picked)))


def is_other_order(operation: Operation, theirs: Array, ours: Array) -> bool:
    """Equal values may come in any order, and so may those on one side of a partition."""
    arrays = [leaf.array() for leaf in operation.inputs if leaf.adapter and not leaf.is_state]
    if not SORTS.search(operation.name) or not arrays or is_stable(operation):
        return False
    pivot, axes = pivot_of(operation), range(ours.ndim)
    if re.search(r"(^|\.)partition$", operation.name):
        return any(
            np.array_equal(*(settled(it, pivot, ax) for it in (theirs, ours))) for ax in axes
        )
    return ours.dtype.kind in "iu" and any(
        picks_alike(arrays[0], [theirs, ours], pivot, axis) for axis in axes
    )
