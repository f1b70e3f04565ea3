"""One operation of the second run, beside the reference's event for it."""

from __future__ import annotations

import math
from typing import Any

from . import chance, changes, digests, generators, rounding
from .adapter import adapter_of_class
from .lazy import Array, np
from .leaves import Leaf
from .operation import CLOCK, COMPILED, SAMPLER, Operation
from .trace import Event, Reader, Summary

GREATEST_UNSEEN = 1e-5  # an input may differ by so much through rounding that no operation shows


def dtype_of(stored: Any) -> str:
    names = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}
    return stored.dtype if isinstance(stored, Summary) else names[type(stored)]


def is_same_number(one: Any, other: Any) -> bool:
    return bool(one == other or (one != one and other != other))


class Meeting:
    def __init__(self, operation: Operation, event: Event, trace: Reader) -> None:
        self.operation, self.event, self.trace = operation, event, trace
        self.marks: dict[str, Any] = {}
        self.are_inputs_unlike = False  # by more than rounding, so the outputs say nothing
        self.are_numbers_unlike = False  # among the arguments
        self.lacks_inputs = False  # one differs, and the trace does not have its values
        self.input_gap = 0.0  # that is left after carrying
        self.carried_gap = 0.0  # that carrying closed
        self.retyped: list[tuple[str, str, int]] = []  # both types of such an input, and its mark
        self.is_spoiled = False  # the layers within it have parted, so none is carried
        self.is_random = False  # so all its outputs may differ
        self.draws: dict[str, tuple[bytes, int]] = {}
        self.changed: list[Leaf] = []
        self.reruns: rounding.Reruns | None = None

    def begin(self, takes_any_input: bool) -> None:
        """Give the operation the reference's inputs and random state."""
        operation = self.operation
        has_private = any(path.startswith("private") for path in self.event.inputs)
        for leaf in operation.inputs + (changes.private_state(operation) if has_private else []):
            self.marks[leaf.path] = changes.mark_of(leaf)
            if leaf.path in self.event.inputs:
                self.meet_input(leaf, self.event.inputs[leaf.path], takes_any_input)
            elif not leaf.is_state and not operation.is_inner:
                self.are_inputs_unlike |= not leaf.is_number()
                self.are_numbers_unlike = True
        for name, (state, _) in self.event.draws.items():
            generators.restore(name, state)
        self.changes = changes.Changes(operation, self.marks)

    def meet_input(self, leaf: Leaf, stored: Any, takes_any: bool) -> None:
        mark = self.marks[leaf.path]
        if leaf.is_number() and not isinstance(stored, Summary):
            if not is_same_number(mark, stored):
                gap = abs(mark - stored) / max(abs(mark), abs(stored))
                is_close = type(mark) is float and gap < GREATEST_UNSEEN
                self.input_gap = max(self.input_gap, gap if is_close else 0)
                self.are_numbers_unlike |= not is_close
                if takes_any and type(mark) is type(stored) is float and not leaf.is_state:
                    leaf.value = stored
            return
        ours = leaf.array()
        if isinstance(stored, Summary) and (stored.mark, stored.shape) == (mark, ours.shape):
            return
        if dtype_of(stored) != leaf.dtype(ours):
            self.retyped.append((dtype_of(stored), leaf.dtype(ours), mark))
        theirs = self.trace.array(stored)
        if theirs is None:
            self.lacks_inputs = True
            return
        gap = rounding.gap_between(theirs, ours) if theirs.shape == ours.shape else math.nan
        allowed = max(GREATEST_UNSEEN, 4 * rounding.epsilon_of(leaf.dtype(ours)))
        if math.isnan(gap) or (gap > allowed and not takes_any):
            self.are_inputs_unlike = True
        elif gap and self.event.is_whole and leaf.put(theirs):
            self.marks[leaf.path] = changes.mark_of(leaf)
            self.carried_gap = max(self.carried_gap, min(gap, allowed))
        elif gap > allowed:
            self.are_inputs_unlike = self.event.is_whole
            self.lacks_inputs = True
        else:
            self.input_gap = max(self.input_gap, gap)

    def end(self) -> list[tuple[Leaf, Any]]:
        """Each output and changed input, with what the reference had there; None for nothing."""
        operation, event = self.operation, self.event
        self.draws = self.changes.draws()
        inputs = self.changes.inputs_now(operation)
        self.changed = self.changes.changed(operation, inputs)
        self.changed += [it for it in inputs if it.path in event.outputs and it not in self.changed]
        self.is_random = self.builds_otherwise()
        pairs = [(leaf, event.outputs.get(leaf.path)) for leaf in operation.outputs]
        for leaf in self.changed:
            stored = event.outputs.get(leaf.path, event.inputs.get(leaf.path))
            if stored is not None:
                pairs.append((leaf, stored))
        return pairs

    def is_equal(self, leaf: Leaf, stored: Any) -> bool:
        """Whether the bits are."""
        if leaf.is_number() or not isinstance(stored, Summary):
            return type(stored) is type(leaf.value) and is_same_number(leaf.value, stored)
        ours = leaf.array()
        mark = digests.mark_of(ours)
        if (stored.mark, stored.shape, stored.dtype) != (mark, ours.shape, leaf.dtype(ours)):
            return False
        return not stored.digest or stored.digest == digests.digest_of(ours, mark)

    def makes_layer(self) -> bool:
        result = self.operation.result
        adapter = adapter_of_class(type(result))
        is_layer = bool(adapter and adapter.is_layer(result))
        return is_layer and isinstance(self.operation.function, type)

    def builds_otherwise(self) -> bool:
        """Whether a layer's first call has given it other parameters than in the reference."""
        adapter = adapter_of_class(type(self.operation.subject))
        is_layer = adapter and adapter.is_layer(self.operation.subject)
        if not is_layer and self.operation.nature != COMPILED:
            return False
        outputs = self.event.outputs
        new = [it for it in self.changed if it.path not in self.marks and it.path in outputs]
        # Unlike a bias that begins at zero, a matrix was drawn.
        drawn = [it for it in new if it.adapter and it.array().ndim > 1]
        return any(not self.is_equal(it, outputs[it.path]) for it in drawn)

    def frozen_draw(self) -> tuple[str, int, str, int] | None:
        """The sampler that one run calls each time, and a compiled one only as it was traced."""
        if self.operation.nature == COMPILED and self.event.draws and not self.draws:
            return self.event.first_draw
        if self.event.is_compiled and self.draws and not self.event.draws:
            return self.operation.first_draw
        return None

    def draws_otherwise(self) -> bool:
        """Whether a generator, from the same state, ended in another."""
        ours = {name: after for name, (_, after) in self.draws.items()}
        theirs = {name: after for name, (_, after) in self.event.draws.items()}
        return bool(ours and theirs) and ours != theirs

    def is_chance(self, leaf: Leaf, theirs: Array, is_random_loop: bool, has_changed: bool) -> bool:
        """Whether a clock or a generator explains a difference. `has_changed`: one did before."""
        operation, ours = self.operation, leaf.array()
        if operation.nature == CLOCK or self.is_random:
            return True
        if chance.is_filled(theirs) and chance.is_filled(ours):
            return False
        if operation.nature == SAMPLER:
            return chance.may_be_another_draw(operation, theirs, ours)
        if self.makes_layer() or self.draws_otherwise():
            return True
        if chance.takes_key(operation):
            return has_changed or operation.name.endswith("init")
        if is_random_loop or chance.takes_seed(operation):
            self.is_random = chance.are_unrelated(theirs, ours)
        return self.is_random

    def precision(self, *dtypes: str) -> tuple[float, float]:
        """The coarsest epsilon among the inputs and these types, and the usual error with it."""
        arrays = [it for it in self.event.inputs.values() if isinstance(it, Summary)]
        names = [*dtypes, *(it.dtype for it in arrays), *(it[1] for it in self.retyped)]
        epsilon = max(map(rounding.epsilon_of, names))
        size = largest(arrays)
        usual = rounding.usual_error(epsilon, size)
        if self.operation.nature == COMPILED or self.event.is_compiled:
            usual = max(usual, rounding.COMPILED_ALLOWED * min(epsilon / rounding.SINGLE, 1))
        return epsilon, usual + 30 * self.input_gap

    def is_rounding(self, leaf: Leaf, theirs: Array, ours: Array, stored: Any) -> bool:
        """For a result of the forward pass."""
        operation, gap = self.operation, rounding.gap_between(theirs, ours)
        dtypes = dtype_of(stored), leaf.dtype(ours)
        if not math.isfinite(gap) or not all(map(rounding.is_inexact, dtypes)):
            return False
        epsilon, usual = self.precision(*dtypes)
        if changes.is_optimizer(operation.subject) and leaf.path in self.event.inputs:
            old = self.trace.array(self.event.inputs[leaf.path])
            if old is not None and ours.ndim and old.shape == ours.shape:
                return rounding.is_rounded_update(theirs, ours, old, epsilon)
        if gap <= usual:
            return True
        can_rerun = not self.draws and not operation.has_children
        explained = self.rerun().explain(leaf.path, theirs, ours, epsilon) if can_rerun else None
        if explained is not None:
            return gap <= usual + explained or self.rerun().cancels(
                leaf.path, theirs, ours, epsilon
            )
        widths = [rounding.is_inexact(a) and rounding.is_inexact(b) for a, b, _ in self.retyped]
        return gap <= 8 * usual or (bool(widths) and all(widths))

    def rerun(self) -> rounding.Reruns:
        if not self.reruns:
            operation = self.operation
            inputs = {id(leaf.value) for leaf in operation.inputs if leaf.adapter}
            in_place = self.changed or any(id(leaf.value) in inputs for leaf in operation.outputs)
            takes_arrays = bool(inputs) and operation.function is not next
            self.reruns = rounding.Reruns(operation, takes_arrays and not in_place)
        return self.reruns


def largest(arrays: list[Summary]) -> int:
    """The most elements that one of them has."""
    return max((int(np.prod(it.shape)) for it in arrays), default=1)
