"""Tie the backward pass to the operations of the forward pass.

The gradient that an operation hands to each of its arguments is shown as it is computed. A layer's
parameters are no arguments, so their gradients are outputs of the call that starts the pass.
"""

from __future__ import annotations

import re
import weakref
from typing import Any, Callable

from .leaves import Leaf, find
from .operation import Operation

STARTS_BACKWARD = re.compile(r"(^|\.)(gradient|grad)$")
CHANGES_GRADIENTS = re.compile(r"(^|\.)(backward|clip_grad_\w+|unscale_)$")


def starts_backward(operation: Operation) -> bool:
    """Before the operation has run, only its name can tell."""
    if operation.forward or operation.function is getattr:
        return False
    is_named = operation.name.endswith("backward") or (
        bool(STARTS_BACKWARD.search(operation.name))
        and any(it.adapter and it.adapter.is_parameter(it.value) for it in operation.inputs)
    )
    return is_named or operation.runs_backward


def enclosed(function: Any) -> list[Leaf]:
    """The leaves that a function holds, such as the weights of value_and_grad(f, None, weights)."""
    cells = getattr(function, "__closure__", None) or ()
    try:
        return find([cell.cell_contents for cell in cells], "")
    except ValueError:  # a cell is empty
        return []


class Parameter:
    def __init__(self, leaf: Leaf, name: str, forget: Callable[[Any], object]) -> None:
        self.tensor = weakref.ref(leaf.value, forget)
        self.adapter = leaf.adapter
        self.name = name  # the same in every run
        self.user: Operation | None = None  # the latest operation that computed with it


class Gradients:
    def __init__(self, show: Callable[[Operation, str, int, Any], Any]) -> None:
        self.show = show
        self.parameters: dict[int, Parameter] = {}  # by the tensor's id

    def watcher(self, operation: Operation, path: str) -> Callable[[Any], Any]:
        passes = 0

        def on_gradient(gradient: Any) -> Any:
            nonlocal passes
            passes += 1
            return self.show(operation, path, passes, gradient)

        return on_gradient

    def before(self, operation: Operation) -> None:
        for leaf in operation.inputs:
            if leaf.adapter and not leaf.is_state and leaf.adapter.takes_gradient(leaf.value):
                leaf.adapter.watch_argument(operation, leaf, self.watcher(operation, leaf.path))

    def after(self, operation: Operation) -> None:
        tensors = [leaf for leaf in operation.outputs if leaf.adapter and not leaf.is_state]
        for leaf in operation.inputs + operation.outputs:
            if leaf.adapter and leaf.adapter.is_parameter(leaf.value):
                self.note_parameter(operation, leaf, is_used=bool(tensors))
        for adapter in {leaf.adapter for leaf in tensors if leaf.adapter}:
            adapter.watch_result(operation)

    def note_parameter(self, operation: Operation, leaf: Leaf, is_used: bool) -> None:
        key = id(leaf.value)
        if key not in self.parameters:
            name = f"gradient {operation.track} {operation.turn} {leaf.path}"
            self.parameters[key] = Parameter(leaf, name, lambda _: self.parameters.pop(key, None))
        known = self.parameters[key]
        is_outer = operation.has_children and known.user
        if is_used and not is_outer and not starts_backward(operation):
            known.user = operation

    def add_outputs(self, operation: Operation) -> None:
        """Add the gradients that the operation left, and say of each where it comes from."""
        if operation.forward:
            for leaf in operation.outputs:
                leaf.gradient_of, leaf.is_shared = operation.forward, True
            return
        is_backward = starts_backward(operation)
        if is_backward:
            self.attribute_results(operation)
        if not CHANGES_GRADIENTS.search(operation.name):
            return
        for known in reversed(list(self.parameters.values())):
            tensor = known.tensor()
            if tensor is None or not known.adapter:
                continue
            gradient = known.adapter.gradient_of(tensor)
            if gradient is not None:
                leaf = Leaf(known.name, gradient, known.adapter, is_state=True)
                leaf.gradient_of = known.user if is_backward else None
                operation.outputs.append(leaf)

    def attribute_results(self, operation: Operation) -> None:
        """A call such as tape.gradient(loss, weights) returns a gradient for each weight."""
        held = [it for it in operation.inputs + enclosed(operation.function) if not it.is_state]
        sources = [self.parameters[id(it.value)] for it in held if id(it.value) in self.parameters]
        gradients = operation.outputs[-len(sources) :] if sources else []
        shapes = [tuple(known.tensor().shape) for known in sources]  # type: ignore[union-attr]
        if shapes == [tuple(getattr(leaf.value, "shape", ())) for leaf in gradients]:
            for known, leaf in zip(sources, gradients):
                leaf.gradient_of = known.user
