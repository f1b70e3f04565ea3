"""What an operation did besides return a result. Both runs must see that in the same way."""

from __future__ import annotations

import zlib
from typing import Any

from . import digests, generators, leaves
from .adapter import adapter_of_class, holds_tensors
from .leaves import Leaf
from .operation import COMPILED, Operation

LARGEST_REREAD = 1 << 20  # bytes of an array that an item was assigned to


def mark_of(leaf: Leaf) -> Any:
    return leaf.value if leaf.is_number() else digests.mark_of(leaf.array())


def is_optimizer(value: Any) -> bool:
    adapter = adapter_of_class(type(value))
    return bool(adapter and adapter.is_optimizer(value))


def private_state(operation: Operation) -> list[Leaf]:
    """What an optimizer keeps to itself. A rerun that begins late has to carry that too."""
    adapter = adapter_of_class(type(operation.subject))
    if not adapter or not adapter.is_optimizer(operation.subject):
        return []
    held = adapter.private_state(operation.subject)
    return [Leaf(f"private.{name}", it, adapter, True) for name, it in held]


class Changes:
    """Made just before an operation runs."""

    def __init__(self, operation: Operation, marks: dict[str, Any]) -> None:
        self.marks = marks  # of the inputs, by path
        self.states = generators.read() if generators.may_draw(operation) else {}

    def draws(self) -> dict[str, tuple[bytes, int]]:
        """As Event.draws."""
        now = generators.read() if self.states else {}
        moved = [name for name, state in self.states.items() if now.get(name, state) != state]
        return {name: (self.states[name], zlib.crc32(now[name])) for name in moved}

    def inputs_now(self, operation: Operation) -> list[Leaf]:
        """The inputs that could have been changed, and whatever the subject has gained."""
        if operation.subject is None or holds_tensors(type(operation.subject)):
            found = operation.inputs
        else:
            found = [leaf for leaf in operation.inputs if not leaf.path.startswith("self")]
            found += leaves.find(operation.subject, "self")
        if operation.nature == COMPILED:
            found = [leaf for leaf in found if not leaf.path.startswith("outer")]
            found += leaves.of_surroundings(operation.function)
        mutable = [leaf for leaf in found if leaf.is_state or not leaf.is_number()]
        return [leaf for leaf in mutable if not leaf.is_symbol()]

    def changed(self, operation: Operation, inputs: list[Leaf]) -> list[Leaf]:
        """Those of inputs_now() that it changed, and does not return."""
        returned = {id(leaf.value) for leaf in operation.outputs if not leaf.is_number()}
        return [
            leaf
            for leaf in inputs
            if id(leaf.value) not in returned
            and (
                self.may_hide_change(operation, leaf) or mark_of(leaf) != self.marks.get(leaf.path)
            )
        ]

    def may_hide_change(self, operation: Operation, leaf: Leaf) -> bool:
        """A mark misses a change to a few elements of a large array."""
        if operation.result is not None or leaf.is_state or leaf.path not in ("self", "args[0]"):
            return False
        size = leaf.array().nbytes
        return size > digests.LARGEST_WHOLE and (
            operation.name != "setitem" or size <= LARGEST_REREAD
        )
