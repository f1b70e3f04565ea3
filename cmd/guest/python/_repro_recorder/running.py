"""Run an operation between the two calls of the observer."""

from __future__ import annotations

import atexit
import os
import threading
import zlib
from typing import Any, Callable

from . import callees, leaves, originals
from .adapter import ACTIVE, adapter_of_class, notice_imports
from .gradients import Gradients
from .lazy import np
from .operation import COMPILED, EMPTY, SAMPLER, Observer, Operation


def track_after(track: int, step: object) -> int:
    text = f"{track} {step}".encode(errors="replace")
    return zlib.crc32(text) << 31 ^ zlib.crc32(text[::-1])


class Runner:
    def __init__(self) -> None:
        self.observer = Observer()
        self.thread = 0  # the only one that is observed; 0 for none
        self.is_paused = False
        self.current: Operation | None = None
        self.turns: dict[int, int] = {}  # for each track
        self.gradients = Gradients(self.show_gradient)
        self.enters_layers = False

    def begin(self, observer: Observer | None) -> None:
        if observer:
            self.observer, self.thread = observer, threading.get_ident()
            atexit.register(self.finish)
            os.register_at_fork(after_in_child=self.stop)

    def stop(self) -> None:
        self.thread = 0

    def finish(self) -> None:
        if self.thread:
            self.stop()
            self.observer.finish()

    def is_watching(self) -> bool:
        return not self.is_paused and self.thread == threading.get_ident()

    def quietly(self, step: Callable[[Operation], Any], operation: Operation) -> Any:
        """Do a step of our own, whose failure must not become the script's. None if it fails."""
        self.is_paused = True
        try:
            return step(operation)
        except Exception as error:
            self.observer.trouble(operation, error)
            return None
        finally:
            self.is_paused = False

    def perform(self, operation: Operation) -> Any:
        if not self.is_watching() or not self.quietly(self.prepare, operation):
            return operation.run()
        self.current = operation
        try:
            operation.result = self.run(operation)
        except Exception as error:
            operation.error = error
            raise
        finally:
            self.current = operation.parent
            if self.thread:
                self.quietly(self.conclude, operation)
            result = operation.result
            operation.release()
        return result

    def prepare(self, operation: Operation) -> bool:
        """Returns False for an operation on symbols, which have no values."""
        notice_imports()
        if any(adapter.is_tracing() for adapter in ACTIVE):
            return False
        for adapter in ACTIVE:
            adapter.prepare(operation)
        operation.inputs = leaves.of_inputs(operation)
        if any(leaf.is_symbol() for leaf in operation.inputs):
            return False
        self.place(operation)
        self.observer.before(operation)
        self.gradients.before(operation)
        leaves.replace_inputs(operation)
        return True

    def place(self, operation: Operation) -> None:
        parent = operation.parent = self.current
        if parent:
            parent.has_children = True
        if parent and operation.is_inner:
            operation.occurrence = parent.occurrence
        else:
            # `a[i] += b` is two operations at one site.
            operation.site.count += operation.name != "setitem" or operation.site.name == "setitem"
            operation.occurrence = operation.site.count
        step = operation.name if operation.is_inner else operation.site.number
        operation.track = track_after(parent.track if parent else 0, step)
        if operation.nature == SAMPLER:
            self.note_draw(operation)
        operation.turn = self.turns.get(operation.track, 0)
        self.turns[operation.track] = operation.turn + 1

    def note_draw(self, sampler: Operation) -> None:
        outer = sampler.parent
        while outer and not outer.first_draw:
            outer.first_draw = (
                sampler.site.file,
                sampler.site.line,
                sampler.name,
                sampler.occurrence,
            )
            outer = outer.parent

    def run(self, operation: Operation) -> Any:
        if operation.nature == COMPILED:
            self.is_paused = True
            try:
                with originals.restored():
                    return operation.run()
            finally:
                self.is_paused = False
        adapter = adapter_of_class(type(operation.function))
        base = adapter and not self.enters_layers and adapter.base_to_enter(operation.function)
        return self.run_entering(operation, base) if base else operation.run()

    def run_entering(self, operation: Operation, base: Any) -> Any:
        """Run a layer, and make an operation of each layer that a library calls meanwhile."""
        plain = base.__call__

        def call(layer: Any, *args: Any, **named: Any) -> Any:
            outer = self.current
            if not outer or outer.subject is layer or not self.is_watching():
                return plain(layer, *args, **named)
            inner = Operation(outer.site, plain.__get__(layer), args, named)
            inner.subject, inner.name, inner.is_inner = layer, type(layer).__name__, True
            inner.nature = callees.nature_in_library(layer, "", inner.name)
            if inner.nature != COMPILED:
                return self.perform(inner)
            base.__call__ = plain
            try:
                return self.perform(inner)
            finally:
                base.__call__ = call

        base.__call__, self.enters_layers = call, True
        try:
            return operation.run()
        finally:
            base.__call__, self.enters_layers = plain, False

    def conclude(self, operation: Operation) -> None:
        if not operation.error:
            found = leaves.of_result(operation)
            operation.outputs = [leaf for leaf in found if not leaf.is_symbol()]
            self.gradients.add_outputs(operation)
        if operation.nature == EMPTY:
            for leaf in operation.outputs:
                leaf.put(np.zeros_like(leaf.array()))
        self.observer.after(operation)
        leaves.replace_result(operation)
        self.gradients.after(operation)

    def show_gradient(self, forward: Operation, path: str, turn: int, gradient: Any) -> Any:
        """Show the gradient that `forward` hands to one input. Returns the one to go on with."""
        if not self.thread or self.is_paused:
            return gradient
        operation = Operation(forward.site, None, (), {})
        operation.name, operation.forward, operation.result = forward.name, forward, gradient
        operation.track = track_after(forward.track, f"{path} {turn}")
        operation.turn, operation.gradient_path = forward.turn, path
        operation.occurrence, operation.parent = forward.occurrence, self.current
        if self.current:
            self.current.runs_backward = True
        self.quietly(self.observer.before, operation)
        self.quietly(self.conclude, operation)
        return operation.result
