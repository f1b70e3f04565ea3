"""The observer of the second run. It compares each operation with the reference's, and then gives
it the reference's values, so that rounding never builds up. It ends the run at a divergence.
"""

from __future__ import annotations

import math
import os
import sys
from typing import Any, NoReturn

from . import changes, digests, report, rounding
from .drift import Drift
from .gradients import starts_backward
from .lazy import Array, np
from .leaves import Leaf
from .meeting import Meeting, dtype_of
from .operation import CLOCK, COMPILED, EMPTY, SAMPLER, Observer, Operation
from .reference import error_of, is_required
from .reproduction import Reproducer
from .trace import Event, Reader, Summary

MOST_RETYPED = 10000
# One call that takes many steps, within which rounding grows unchecked.
TRAINING_CALLS = ("fit", "train", "fit_transform", "fit_predict")


class Kept:
    """What the gradients of an operation need to know of it."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.is_checked = False  # it had the reference's inputs and random numbers
        self.usual = 0.0  # error
        self.call: Any = None  # for a reproduction


def category(dtype: str) -> str:
    return dtype.lstrip("u").replace("bfloat", "float").partition("_")[0].rstrip("0123456789")


def is_judged_outside(operation: Operation) -> bool:
    """Whether a call around it has outputs. A library may call back as often as it likes."""
    outer = operation.parent
    while outer and not (outer.note and outer.note.event.outputs):
        outer = outer.parent
    return outer is not None


def is_incidental(leaf: Leaf, operation: Operation) -> bool:
    """Whether an output is no computed value: a count of threads, or of a solver's steps."""
    if type(leaf.value) not in (int, bool) or operation.nature in (SAMPLER, CLOCK):
        return False
    return not operation.inputs or "['" in leaf.path


class Follower(Observer):
    def __init__(self, plan: dict[str, Any], given: str, folder: str) -> None:
        self.trace = Reader(given)
        self.report = report.Report(folder)
        self.first = plan["first"]  # the earlier operations have been compared already
        self.has_arrived = not self.first
        self.stop = plan["stop"]  # the track and turn after which nothing matters
        self.reproducer = Reproducer(given, folder) if plan["reproduces"] else None
        self.drift = Drift()
        self.error = 0.0  # of the present operation
        self.last_backward = 0  # its number
        self.largest_gradient = 0.0  # of the present backward pass
        self.random_loops: set[int] = set()  # tracks
        self.retyped: dict[int, dict[str, Any]] = {}  # by a tensor's mark, where its type arose
        self.changed_category: dict[str, Any] | None = None

    def before(self, operation: Operation) -> None:
        event = self.trace.take(operation.track, operation.turn)
        if not event:
            return
        self.has_arrived |= event.number >= self.first
        meeting = Meeting(operation, event, self.trace)
        meeting.begin(takes_any_input=bool(self.first) or self.drift.has_begun)
        operation.note, operation.kept = meeting, Kept(event.number)
        if starts_backward(operation):
            self.last_backward, self.largest_gradient = event.number, 0
        if self.reproducer and not operation.forward:
            operation.kept.call = self.reproducer.capture(operation)

    def after(self, operation: Operation) -> None:
        meeting: Meeting | None = operation.note
        if self.reproducer:
            self.reproducer.note_constructor(operation)
        if operation.nature == EMPTY and operation.outputs:
            self.report.add_carried(EMPTY, operation)
        if meeting:
            self.compare(operation, meeting)
        elif self.has_arrived and is_required(operation) and not is_judged_outside(operation):
            self.report.add_doubt("only-other", report.place_of(operation))
        if self.stop and report.key_of(operation) == self.stop:
            self.report.stop = self.stop
            self.report.write()
            if self.reproducer:
                self.report.reproduction, self.report.tokens = self.reproducer.choose()
            self.leave(operation)

    def compare(self, operation: Operation, meeting: Meeting) -> None:
        event, outer = meeting.event, operation.parent and operation.parent.note
        if operation.is_inner and outer and (outer.is_spoiled or meeting.are_inputs_unlike):
            outer.is_spoiled = True
            return
        if operation.error or event.error:
            self.compare_errors(operation, meeting)
            return
        if event.draws and operation.name == "next":
            self.random_loops.add(operation.track)
        pairs = [pair for pair in meeting.end() if not is_incidental(pair[0], operation)]
        if event.number < self.first:
            self.carry_chance(operation, meeting, pairs)
            return
        self.error = meeting.carried_gap
        operation.kept.is_checked = not (meeting.are_inputs_unlike or meeting.lacks_inputs)
        self.compare_structure(operation, meeting)
        for leaf in operation.outputs:
            if leaf.gradient_of:
                self.largest_gradient = max(self.largest_gradient, rounding.largest(leaf.array()))
        for leaf, stored in pairs:
            if stored is not None and not meeting.is_equal(leaf, stored):
                self.compare_leaf(meeting, leaf, stored)
        if any(leaf.adapter for leaf in operation.inputs) and operation.outputs:
            operation.kept.usual = meeting.precision("float64")[1]
        if pairs and operation.nature != CLOCK:
            self.report.add_operation(self.error)
            self.report.rounded += self.error > 0
            self.report.by_digest += not event.is_whole
            self.report.largest_error = max(self.report.largest_error, min(self.error, 1))

    def carry_chance(self, operation: Operation, meeting: Meeting, pairs: list[Any]) -> None:
        """Before the operations that a rerun is for, only keep the run on the same course."""
        for leaf, stored in pairs:
            if stored is not None and not meeting.is_equal(leaf, stored):
                theirs = self.trace.array(stored)
                if theirs is not None and theirs.shape == leaf.array().shape:
                    leaf.put(theirs)

    def compare_errors(self, operation: Operation, meeting: Meeting) -> None:
        theirs, ours = meeting.event.error, error_of(operation)
        if bool(theirs) == bool(ours) or meeting.are_inputs_unlike or operation.is_inner:
            return
        if not self.report.difference and not self.report.doubt:
            texts = [": ".join(it) if it else "" for it in (theirs, ours)]
            found = report.divergence(operation, "exception", *texts)
            self.report.difference = self.blame_type(meeting, found)
            self.report.set_stop(operation)
            self.report.write()
            if self.reproducer:
                self.reproducer.propose(operation.kept.call, found, None)
        self.report.add_doubt("raised", report.place_of(operation))

    def compare_structure(self, operation: Operation, meeting: Meeting) -> None:
        """The same number of tensors must come back. Keys and attributes may come and go."""
        ours = {leaf.path for leaf in operation.outputs if not leaf.is_number()}
        theirs = {path for path, it in meeting.event.outputs.items() if isinstance(it, Summary)}
        every = {leaf.path for leaf in operation.outputs} & set(meeting.event.outputs)
        odd = [it for it in (ours ^ theirs) - every if it.startswith("result")]
        if operation.is_inner or operation.function is getattr and operation.result is not None:
            return
        if any("." not in path and "'" not in path for path in odd):
            counts = [sum(it.startswith("result") for it in paths) for paths in (theirs, ours)]
            texts = [f"{count} x tensor" for count in counts]
            self.suspect_or_diverge(meeting, report.divergence(operation, "shape", *texts), None)

    def compare_leaf(self, meeting: Meeting, leaf: Leaf, stored: Any) -> None:
        operation = meeting.operation
        if operation.nature == CLOCK and leaf.is_number():
            self.report.add_carried(CLOCK, operation)
            leaf.value = stored
            return
        theirs, ours = self.trace.array(stored), leaf.array()
        shape = theirs.shape if theirs is not None else stored.shape
        if shape != ours.shape:
            found = report.divergence(operation, "shape", list(shape), list(ours.shape))
            self.suspect_or_diverge(meeting, found, leaf)
        elif theirs is None or (self.drift.has_begun and not meeting.event.is_whole):
            self.compare_roughly(meeting, leaf, stored, theirs)
        else:
            self.compare_values(meeting, leaf, stored, theirs)

    def compare_roughly(self, meeting: Meeting, leaf: Leaf, stored: Any, theirs: Array) -> None:
        """Judge an output whose inputs could not be carried, or of which there is only a sketch."""
        operation, ours = meeting.operation, leaf.array()
        if theirs is not None and operation.nature in (SAMPLER, CLOCK) and not operation.inputs:
            self.compare_values(meeting, leaf, stored, theirs)
            return
        sketch = digests.sketch_of(theirs) if theirs is not None else stored.sketch
        gap = digests.sketch_gap(sketch, digests.sketch_of(ours))
        is_smooth = rounding.is_inexact(leaf.dtype(ours)) and not leaf.gradient_of
        usual = meeting.precision(dtype_of(stored), leaf.dtype(ours))[1]
        if leaf.gradient_of and self.is_noise(stored.sketch if theirs is None else sketch, leaf):
            return
        if gap and self.drift.is_suspect((operation.track, leaf.path), gap, usual, is_smooth):
            self.ask_for_rerun(meeting, leaf)
        self.error = max(self.error, gap)
        self.report.drifted = self.drift.has_begun

    def is_noise(self, sketch: list[float], leaf: Leaf) -> bool:
        """Whether a gradient is zero but for rounding in both runs, as of a bias before a norm."""
        ours = leaf.array()
        floor = 64 * rounding.epsilon_of(leaf.dtype(ours)) * self.largest_gradient
        norms = [it[1] for it in (sketch, digests.sketch_of(ours)) if it and not it[0]]
        return len(norms) == 2 and max(norms) <= floor * math.sqrt(ours.size)

    def compare_values(self, meeting: Meeting, leaf: Leaf, stored: Any, theirs: Array) -> None:
        operation, ours = meeting.operation, leaf.array()
        dtypes = dtype_of(stored), leaf.dtype(ours)
        gap = rounding.gap_between(theirs, ours)
        forward = leaf.gradient_of
        is_loop = operation.track in self.random_loops
        if not gap or (forward and not (forward.kept and forward.kept.is_checked)):
            pass
        elif self.is_rounding(meeting, leaf, stored, theirs):
            # A gradient that is zero but for rounding has no size to measure by.
            is_noise = forward and gap > 1e-3 and self.largest_gradient
            error = np.nanmax(abs(theirs - ours)) / self.largest_gradient if is_noise else gap
            self.error = max(self.error, min(float(error), gap))
            self.drift.note((operation.track, leaf.path), gap)
        elif not forward and self.is_chance(meeting, leaf, theirs, is_loop):
            self.report.add_carried(CLOCK if operation.nature == CLOCK else SAMPLER, operation)
            operation.kept.is_checked = False
        else:
            kind = "value" if dtypes[0] == dtypes[1] else "dtype"
            found = report.divergence(operation, kind, "", "")
            found.update(report.worst_element(theirs, ours, meeting.precision(*dtypes)[1]))
            found.update(gap=min(gap, 1), shape=list(ours.shape), is_number=not leaf.adapter)
            if kind == "dtype":
                found["reference"] += f" ({dtypes[0]})"
                found["other"] += f" ({dtypes[1]})"
            if not self.suspect_or_diverge(meeting, found, leaf, gap):
                return
        if gap and not leaf.put(theirs):
            self.drift.has_begun |= not meeting.event.is_whole
        if dtypes[0] != dtypes[1] and ours.dtype.kind in "biufc":
            self.note_type(meeting, leaf, dtypes)

    def is_chance(self, meeting: Meeting, leaf: Leaf, theirs: Array, is_loop: bool) -> bool:
        operation = meeting.operation
        has_key = any(it.adapter and it.adapter.is_key(it.value) for it in operation.inputs)
        if has_key and (self.report.has_carried(SAMPLER) or operation.name.endswith("init")):
            if operation.nature != SAMPLER:
                return True
        return meeting.is_chance(leaf, theirs, leaf.array(), is_loop)

    def is_rounding(self, meeting: Meeting, leaf: Leaf, stored: Any, theirs: Array) -> bool:
        ours = leaf.array()
        if not leaf.gradient_of and not meeting.operation.runs_backward:
            return meeting.is_rounding(leaf, theirs, ours, stored)
        gap = rounding.gap_between(theirs, ours)
        epsilon, usual = meeting.precision(dtype_of(stored), leaf.dtype(ours))
        usual = max(usual, leaf.gradient_of.kept.usual if leaf.gradient_of else 0)
        if gap <= (2 if epsilon > rounding.SINGLE else 4) * usual:
            return True
        floor = min(64 * epsilon, usual * 2) * self.largest_gradient
        return math.isfinite(gap) and float(np.nanmax(abs(theirs - ours))) <= floor

    def note_type(self, meeting: Meeting, leaf: Leaf, dtypes: tuple[str, str]) -> None:
        """Another type with the same values is no divergence yet, but may cause one."""
        found = self.blame_type(meeting, report.divergence(meeting.operation, "dtype", *dtypes))
        if len(self.retyped) > MOST_RETYPED:
            self.retyped.clear()
        self.retyped[changes.mark_of(leaf)] = found
        if meeting.are_inputs_unlike or meeting.operation.nature == CLOCK or self.report.doubt:
            return
        is_other_kind = category(dtypes[0]) != category(dtypes[1])
        if is_other_kind or meeting.loses_precision(dtypes):
            self.changed_category = self.changed_category or found
        elif rounding.is_inexact(dtypes[0]):
            self.error = max(self.error, sys.float_info.min)
            return
        if not self.report.difference:
            self.report.difference = found
            self.report.set_stop(meeting.operation)
            if self.reproducer:
                self.reproducer.propose(meeting.operation.kept.call, found, None)

    def blame_type(self, meeting: Meeting, found: dict[str, Any]) -> dict[str, Any]:
        """If an input had another type, the operation that gave it that type is the cause."""
        origins = [self.retyped.get(mark) for _, _, mark in meeting.retyped]
        return next(filter(None, origins), found)

    def suspect_or_diverge(
        self, meeting: Meeting, found: dict[str, Any], leaf: Leaf | None, gap: float = math.inf
    ) -> bool:
        """Outputs differ. Returns, if the inputs explain that: True to carry the output across."""
        operation, event = meeting.operation, meeting.event
        if (meeting.lacks_inputs or self.drift.has_begun) and not event.is_whole:
            self.ask_for_rerun(meeting, leaf)
        is_astray = self.report.doubt or is_judged_outside(operation)
        has_arrays = operation.forward or any(it.adapter for it in operation.inputs)
        is_unlike = meeting.are_inputs_unlike or meeting.lacks_inputs
        is_unlike |= meeting.are_numbers_unlike and bool(is_astray or self.report.carried)
        if is_unlike or (self.report.doubt and not has_arrays):
            if is_judged_outside(operation):
                return False
            self.report.add_doubt("unexplained", report.place_of(operation))
            return True
        if operation.name in TRAINING_CALLS and operation.nature == COMPILED:
            self.report.add_doubt("many-steps", report.place_of(operation))
            return True
        if operation.nature == SAMPLER and found["kind"] == "shape" and not leaf:
            return False
        self.diverge(meeting, found, leaf, gap)

    def diverge(
        self, meeting: Meeting, found: dict[str, Any], leaf: Leaf | None, gap: float
    ) -> NoReturn:
        operation, event = meeting.operation, meeting.event
        blamed = leaf and leaf.gradient_of or operation
        if blamed is not operation:
            found.update(report.place_of(blamed), occurrence=blamed.occurrence, phase="backward")
        elif starts_backward(operation):
            found["phase"] = "backward"
        if event.first_draw and event.draws and not meeting.draws and operation.nature == COMPILED:
            # The compiled function drew once, as it was traced, and has kept that value.
            found.update(
                report.describe_place(*event.first_draw[:3]), occurrence=event.first_draw[3]
            )
        found["compiled"] = operation.nature == COMPILED or event.is_compiled
        found["other_arguments"] = meeting.are_numbers_unlike
        earlier = self.report.difference
        raised_earlier = earlier and earlier["kind"] == "exception"
        self.report.divergence = earlier if raised_earlier else self.blame_type(meeting, found)
        if raised_earlier:
            self.report.write()
            os._exit(0)
        self.report.set_stop(operation)
        self.report.add_operation(gap)
        self.report.write()
        if self.reproducer and self.report.divergence is found and blamed.kept:
            self.reproducer.propose(
                blamed.kept.call, found, self.argument_of(meeting, leaf) if leaf else None
            )
        os._exit(0)

    def argument_of(self, meeting: Meeting, leaf: Leaf) -> str:
        """The path of the output, or for a gradient of the argument that it is for."""
        return meeting.operation.gradient_path or leaf.path

    def ask_for_rerun(self, meeting: Meeting, leaf: Leaf | None) -> NoReturn:
        operation, start = meeting.operation, meeting.event.number
        forward = leaf and leaf.gradient_of
        if forward and forward.kept:
            start = forward.kept.number
        elif changes.is_optimizer(operation.subject) or "grad" in operation.name:
            start = self.last_backward or start
        self.report.rerun_from = start
        self.report.add_doubt("too-large", report.place_of(operation))
        self.leave(operation)

    def leave(self, operation: Operation) -> NoReturn:
        self.report.write()
        os._exit(0)

    def trouble(self, operation: Operation, error: Exception) -> None:
        kind = "no-numpy" if getattr(error, "name", "") == "numpy" else "unobserved"
        detail = f"{type(error).__name__}: {error}"
        self.report.add_doubt(kind, report.place_of(operation), detail)

    def finish(self) -> None:
        left: Event | None = self.trace.first_left()
        if left:
            self.report.add_doubt("only-reference", report.describe_place(*left.place))
        self.report.divergence = self.changed_category
        self.report.write()
