"""The observer of the second run. It compares each operation with the reference's, and then gives
it the reference's values, so that rounding never builds up. It ends the run at a divergence.
"""

from __future__ import annotations

import math
import os
import pickle
import sys
from typing import Any, NoReturn

from . import changes, digests, order, report, retyping, rounding
from .backward import BackwardPass, gain_of
from .drift import Drift
from .gradients import starts_backward
from .lazy import Array
from .leaves import Leaf
from .meeting import Meeting, dtype_of
from .operation import CLOCK, COMPILED, EMPTY, SAMPLER, Observer, Operation
from .reference import WHOLE, error_of, is_required
from .reproduction import Reproducer
from .trace import Event, Reader, Summary

# One call that takes many steps, within which rounding grows unchecked.
TRAINING_CALLS = ("fit", "train", "fit_transform", "fit_predict")


class Kept:
    """What the gradients of an operation need to know of it."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.is_checked = False  # it had the reference's inputs and random numbers
        self.usual = 0.0  # error
        self.gain = 1.0  # of the noise in its gradients
        self.call: Any = None  # for a reproduction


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
        self.backward = BackwardPass()
        self.random_loops: set[int] = set()  # tracks
        self.origins = retyping.Origins()
        self.grave_type: dict[str, Any] | None = None  # the divergence, unless another is found

    def before(self, operation: Operation) -> None:
        event = self.trace.take(operation.track, operation.turn)
        if not event:
            return
        self.has_arrived |= event.number >= self.first
        meeting = Meeting(operation, event, self.trace)
        meeting.begin(takes_any_input=bool(self.first) or self.drift.has_begun)
        operation.note, operation.kept = meeting, Kept(event.number)
        if starts_backward(operation):
            self.backward = BackwardPass(event.number)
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
            self.leave()

    def compare(self, operation: Operation, meeting: Meeting) -> None:
        event, outer = meeting.event, operation.parent and operation.parent.note
        if operation.is_inner and outer and (outer.is_spoiled or meeting.are_inputs_unlike):
            outer.is_spoiled = True
            return
        if operation.error or event.error:
            self.compare_errors(operation, meeting)
            return
        if WHOLE in event.outputs:
            self.carry_whole(operation, pickle.loads(event.outputs[WHOLE]))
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
                self.backward.add(leaf.array())
        for leaf, stored in pairs:
            if stored is not None and not meeting.is_equal(leaf, stored):
                self.compare_leaf(meeting, leaf, stored)
        if any(leaf.adapter for leaf in operation.inputs) and operation.outputs:
            operation.kept.usual = meeting.precision("float64")[1]
            operation.kept.gain = gain_of(operation, self.error)
        if pairs and operation.nature != CLOCK:
            self.report.add_operation(self.error)
            self.report.rounded += self.error > 0
            self.report.by_digest += not event.is_whole
            self.report.largest_error = max(self.report.largest_error, min(self.error, 1))

    def carry_whole(self, operation: Operation, theirs: Any) -> None:
        if theirs != operation.result:
            self.report.add_carried(CLOCK, operation)
            operation.result, operation.outputs = theirs, []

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
        if not self.report.doubt:
            texts = [": ".join(it) if it else "" for it in (theirs, ours)]
            found = report.divergence(operation, "exception", *texts)
            self.report.difference = None  # an exception says more than an earlier type
            self.note_difference(operation, self.origins.blame(meeting, found))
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
        sketches = [
            stored.sketch if theirs is None else digests.sketch_of(theirs),
            digests.sketch_of(ours),
        ]
        gap = digests.sketch_gap(*sketches)
        is_smooth = rounding.is_inexact(leaf.dtype(ours)) and not leaf.gradient_of
        epsilon, usual = meeting.precision(dtype_of(stored), leaf.dtype(ours))
        if leaf.gradient_of and self.backward.is_noise(sketches, ours.size, epsilon):
            return
        if gap and self.drift.is_suspect((operation.track, leaf.path), gap, usual, is_smooth):
            self.ask_for_rerun(meeting, leaf)
        self.error = max(self.error, gap)
        self.report.drifted = self.drift.has_begun

    def compare_values(self, meeting: Meeting, leaf: Leaf, stored: Any, theirs: Array) -> None:
        ours = leaf.array()
        dtypes = dtype_of(stored), leaf.dtype(ours)
        gap = rounding.gap_between(theirs, ours)
        if gap and not self.is_excused(meeting, leaf, stored, theirs, gap):
            found = report.divergence(meeting.operation, "value", "", "")
            found.update(report.worst_element(theirs, ours, meeting.precision(*dtypes)[1], dtypes))
            found["is_number"] = not leaf.adapter
            if not self.suspect_or_diverge(meeting, found, leaf, gap):
                return
        if gap and not leaf.put(theirs):
            self.drift.has_begun |= not meeting.event.is_whole
        if dtypes[0] != dtypes[1] and ours.dtype.kind in "biufc":
            self.note_type(meeting, leaf, dtypes)

    def is_excused(
        self, meeting: Meeting, leaf: Leaf, stored: Any, theirs: Array, gap: float
    ) -> bool:
        """Whether rounding or chance explains a difference. If so, note it."""
        operation, ours, forward = meeting.operation, leaf.array(), leaf.gradient_of
        if forward and not (forward.kept and forward.kept.is_checked):
            return True
        if forward or operation.runs_backward:
            epsilon, usual = meeting.precision(dtype_of(stored), leaf.dtype(ours))
            usual = max(usual, forward.kept.usual if forward else 0)
            gain = forward.kept.gain if forward else 1
            error = self.backward.error(theirs, ours, epsilon, usual, gain)
        else:
            error = gap if meeting.is_rounding(leaf, theirs, ours, stored) else None
        if error is not None:
            self.error = max(self.error, error)
            self.drift.note((operation.track, leaf.path), gap)
            return True
        if not forward and order.is_other_order(operation, theirs, ours):
            self.report.add_carried(order.ORDER, operation)
            return True
        is_loop, has_changed = (
            operation.track in self.random_loops,
            self.report.has_carried(SAMPLER),
        )
        if forward or not meeting.is_chance(leaf, theirs, is_loop, has_changed):
            return False
        self.report.add_carried(CLOCK if operation.nature == CLOCK else SAMPLER, operation)
        operation.kept.is_checked = False
        return True

    def note_type(self, meeting: Meeting, leaf: Leaf, dtypes: tuple[str, str]) -> None:
        operation = meeting.operation
        found = self.origins.blame(meeting, report.divergence(operation, "dtype", *dtypes))
        self.origins.add(changes.mark_of(leaf), found)
        if meeting.are_inputs_unlike or operation.nature == CLOCK or self.report.doubt:
            return
        if retyping.is_grave(meeting, dtypes):
            self.grave_type = self.grave_type or found
        elif rounding.is_inexact(dtypes[0]):
            self.error = max(self.error, sys.float_info.epsilon)
            self.report.retyped = self.report.retyped or found
            return
        self.note_difference(operation, found)

    def note_difference(self, operation: Operation, found: dict[str, Any]) -> None:
        if not self.report.difference:
            self.report.difference = found
            self.report.set_stop(operation)
            self.report.write()
            if self.reproducer:
                self.reproducer.propose(operation.kept.call, found, None)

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
        is_unlike |= meeting.are_numbers_unlike and bool(
            is_astray or self.report.has_carried(SAMPLER)
        )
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
        operation, earlier = meeting.operation, self.report.difference
        if earlier and earlier["kind"] == "exception":
            self.report.divergence = earlier
            self.leave()
        blamed = leaf and leaf.gradient_of or operation
        found.update(report.place_of(blamed), occurrence=blamed.occurrence)
        if blamed is not operation or starts_backward(operation):
            found["phase"] = "backward"
        found["compiled"] = operation.nature == COMPILED or meeting.event.is_compiled
        found["other_arguments"] = meeting.are_numbers_unlike
        frozen = meeting.frozen_draw()
        if frozen:
            found.update(report.describe_place(*frozen[:3]), occurrence=frozen[3])
        self.report.divergence = self.origins.blame(meeting, found)
        self.report.set_stop(operation)
        self.report.add_operation(gap)
        self.report.write()
        if self.reproducer and blamed.kept:
            call = blamed.kept.call if self.report.divergence is found else None
            self.reproducer.propose(
                call, found, operation.gradient_path or (leaf and leaf.path) or None
            )
        self.leave()

    def ask_for_rerun(self, meeting: Meeting, leaf: Leaf | None) -> NoReturn:
        operation, start = meeting.operation, meeting.event.number
        forward = leaf and leaf.gradient_of
        if forward and forward.kept:
            start = forward.kept.number
        elif changes.is_optimizer(operation.subject) or "grad" in operation.name:
            start = self.backward.number or start
        self.report.rerun_from = start
        self.report.add_doubt("too-large", report.place_of(operation))
        self.leave()

    def leave(self) -> NoReturn:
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
        self.report.divergence = self.grave_type
        self.report.write()
