"""The observer of the first run, which writes the trace."""

from __future__ import annotations

import json
import os
import pickle
from typing import Any

from . import changes, digests
from .leaves import Leaf
from .operation import CLOCK, COMPILED, SAMPLER, Observer, Operation
from .trace import PROTOCOL, Event, Writer

# What a clock may give that is no number. The trace has it pickled, as the output WHOLE.
MOMENTS = ("datetime", "date", "struct_time", "str", "bytes", "UUID")
WHOLE = "whole"


def place_of(operation: Operation) -> tuple[str, int, str]:
    return operation.site.file, operation.site.line, operation.name


def error_of(operation: Operation) -> tuple[str, str] | None:
    error = operation.error
    if not error or operation.function is getattr or isinstance(error, StopIteration):
        return None
    return type(error).__name__, str(error).strip().partition("\n")[0][:300]


def is_required(operation: Operation) -> bool:
    """Whether a run that lacks this operation has taken another way through the script."""
    if operation.is_inner or operation.forward or operation.function is getattr:
        return False
    computes = any(leaf.adapter and not leaf.is_state for leaf in operation.outputs)
    return computes and operation.nature != CLOCK


class Recording:
    """One operation, from before() to after()."""

    def __init__(self, number: int, inputs: dict[str, Any], seen: changes.Changes) -> None:
        self.number = number
        self.inputs = inputs
        self.changes = seen


class Reference(Observer):
    def __init__(self, plan: dict[str, Any], folder: str) -> None:
        self.folder = folder
        self.trace = Writer(folder, plan["limit"])
        self.first = plan["first"]  # the earlier operations have been compared already
        self.count = 0
        self.resumed: set[int] = set()  # optimizers whose private state is in the trace
        self.doubt: dict[str, Any] | None = None

    def summary(self, leaf: Leaf, is_output: bool, keep: tuple[bool, bool]) -> Any:
        if leaf.is_number():
            return leaf.value
        array = leaf.array()
        mark = digests.mark_of(array)
        digest = digests.digest_of(array, mark) if is_output else 0
        return self.trace.summarize(array, leaf.dtype(array), mark, digest, keep)

    def before(self, operation: Operation) -> None:
        if self.trace.room_for_events <= 0:
            return
        number, self.count = self.count, self.count + 1
        found = operation.inputs if number >= self.first else []
        if self.first and found and id(operation.subject) not in self.resumed:
            private = changes.private_state(operation)
            found = found + private
            self.resumed.update([id(operation.subject)] if private else [])
        inputs = {leaf.path: self.summary(leaf, False, (True, False)) for leaf in found}
        marks = {path: it[3] if type(it) is tuple else it for path, it in inputs.items()}
        operation.note = Recording(number, inputs, changes.Changes(operation, marks))

    def after(self, operation: Operation) -> None:
        recording: Recording | None = operation.note
        if not recording:
            return
        draws = recording.changes.draws()
        is_wanted = recording.number >= self.first
        is_chance = operation.nature in (SAMPLER, CLOCK) or bool(draws)
        if not is_wanted and not is_chance:
            return
        # With the generator's state, a dropout can be computed again.
        is_precious = is_chance and not (draws and any(it.adapter for it in operation.inputs))
        found = operation.outputs if is_wanted or is_precious else []
        if is_wanted:
            inputs = recording.changes.inputs_now(operation)
            found = found + recording.changes.changed(operation, inputs)
        outputs = {leaf.path: self.summary(leaf, True, (is_wanted, is_precious)) for leaf in found}
        if operation.nature == CLOCK and type(operation.result).__name__ in MOMENTS:
            outputs = {WHOLE: pickle.dumps(operation.result, PROTOCOL)}
        if not (outputs or recording.inputs or draws or operation.error):
            return
        event = Event(
            recording.number,
            place_of(operation),
            recording.inputs,
            outputs,
            error_of(operation),
            draws,
            operation.first_draw,
            operation.nature == COMPILED,
            self.trace.has_room(),
        )
        required = is_wanted and not operation.parent and is_required(operation)
        if not self.trace.add(operation.track, operation.turn, required, event):
            self.note_doubt("too-long", operation, "")

    def trouble(self, operation: Operation, error: Exception) -> None:
        kind = "no-numpy" if getattr(error, "name", "") == "numpy" else "unobserved"
        self.note_doubt(kind, operation, f"{type(error).__name__}: {error}")

    def note_doubt(self, kind: str, operation: Operation, detail: str) -> None:
        if self.doubt:
            return
        file, line, name = place_of(operation)
        self.doubt = dict(id=kind, file=file, line=line, operation=name, detail=detail[:300])
        with open(os.path.join(self.folder, "report.json"), "w") as report:
            json.dump({"doubt": self.doubt}, report)
