"""Another type with the same values is no divergence yet, but may cause one further on."""

from __future__ import annotations

from typing import Any

from . import rounding
from .meeting import Meeting
from .trace import Summary

MOST_ORIGINS = 10000
CONVERSIONS = ("astype", "to", "type", "cast", "array", "tensor", "Tensor", "constant")


def category(dtype: str) -> str:
    """Such as "int" for "uint8"."""
    return dtype.lstrip("u").replace("bfloat", "float").partition("_")[0].rstrip("0123456789")


def is_grave(meeting: Meeting, dtypes: tuple[str, str]) -> bool:
    """Whether they are other kinds of number, or one is coarser than every input, unasked."""
    operation = meeting.operation
    if category(dtypes[0]) != category(dtypes[1]):
        return True
    arrays = [it for it in meeting.event.inputs.values() if isinstance(it, Summary)]
    given = max((rounding.epsilon_of(it.dtype) for it in arrays), default=0)
    is_asked = "dtype" in operation.named or operation.name.endswith(CONVERSIONS)
    is_coarser = max(map(rounding.epsilon_of, dtypes)) > given > 0
    return is_coarser and not (is_asked or meeting.retyped)


class Origins:
    """For each tensor that has another type, the operation that first gave it one."""

    def __init__(self) -> None:
        self.by_mark: dict[Any, dict[str, Any]] = {}

    def add(self, mark: Any, origin: dict[str, Any]) -> None:
        if len(self.by_mark) > MOST_ORIGINS:
            self.by_mark.clear()
        self.by_mark[mark] = origin

    def blame(self, meeting: Meeting, found: dict[str, Any]) -> dict[str, Any]:
        """The origin of an input's type, if that differs; otherwise `found`."""
        origins = [self.by_mark.get(mark) for _, _, mark in meeting.retyped]
        return next(filter(None, origins), found)
