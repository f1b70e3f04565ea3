"""The observer that follows NaNs and infinities from where they are made to where they matter.

Each value that is not finite carries its origins along. That gives the answer of a search backwards
from the NaN that mattered, and needs no log of the run.
"""

from __future__ import annotations

import re
from collections import deque
from typing import Any

from . import leaves
from .adapter import adapter_of_class, is_pure
from .gradients import CHANGES_GRADIENTS
from .leaves import Leaf
from .nan_backward import Graph, Pass, is_parameter
from .nan_forward import derive, is_elementwise, kind_of_birth, moved
from .nan_origins import (
    UNSEEN,
    Flaws,
    Ledger,
    Origin,
    Part,
    best,
    born,
    explain,
    flaws_of,
    place_of,
)
from .nan_sinks import NAN, Sinks
from .operation import Observer, Operation

CHECKS = re.compile(r"(?i)is_?(nan|na|null|finite|close)|allclose|check_numerics|^(ne|eq)$")


class Visit:
    """What is known of an operation while it runs."""

    def __init__(self) -> None:
        self.parts: dict[str, list[Part]] = {}  # of each input that is not finite, by its path
        self.patterns: dict[str, Any] = {}  # and its pattern of flaws
        self.origins: list[Origin] = []  # in all of its inputs
        self.inner: list[Origin] = []  # in the results of the operations that it ran
        self.latest: list[Origin] = []  # in the result of the last of those
        self.backward: Pass | None = None
        self.has_printed = False  # a NaN that nothing explained


def flawed(found: list[Leaf]) -> list[tuple[Leaf, Flaws]]:
    pairs = [(leaf, flaws_of(leaf)) for leaf in found if not leaf.is_symbol()]
    return [(leaf, flaws) for leaf, flaws in pairs if flaws]


def beyond_the_walk(args: Any) -> list[Leaf]:
    """The leaves of those arguments that leaves.find() does not enter, or not to their end."""
    rest: list[Any] = []
    for value in args:
        if isinstance(value, (deque, set, type({}.values()))):
            rest += value
        elif isinstance(value, (list, tuple)):
            rest += value[leaves.MOST_ITEMS :]
    return [leaf for item in rest for leaf in leaves.find(item, "rest")]


class Tracer(Observer):
    def __init__(self, sinks: Sinks) -> None:
        self.sinks = sinks
        self.ledger = Ledger()
        self.graph = Graph()
        self.in_gradients: list[Origin] = []  # that the latest backward pass left
        self.in_datasets: list[Origin] = []  # last given to something that hides it, to loop over
        self.parameters: dict[int, Any] = {}  # those of the runner

    def origins_in(self, value: Any) -> list[Origin]:
        """The known origins in any value."""
        found = flawed(leaves.find(value, "") + beyond_the_walk([value]))
        return best([part.origin for pair in found for part in self.ledger.get(*pair)])

    def note_dataset(self, origins: list[Origin]) -> None:
        self.in_datasets = best(origins) or self.in_datasets

    def before(self, operation: Operation) -> None:
        if operation.forward:
            return
        visit = operation.note = Visit()
        for leaf, flaws in flawed(operation.inputs + beyond_the_walk(operation.args)):
            parts = self.ledger.get(leaf, flaws)
            known = {part.origin.is_nan for part in parts}
            unknown = [born(place_of(operation), UNSEEN, it) for it in set(flaws.masks) - known]
            visit.parts[leaf.path] = parts + flaws.parts(unknown)
            visit.patterns[leaf.path] = flaws.pattern
            visit.origins = best(visit.origins + [it.origin for it in visit.parts[leaf.path]])
        self.graph.before(operation)

    def after(self, operation: Operation) -> None:
        if operation.forward:
            self.after_gradient(operation, operation.forward)
            return
        visit: Visit = operation.note
        is_backward = visit.backward or any(leaf.gradient_of for leaf in operation.outputs)
        if is_backward and operation.function is not getattr:
            given = self.after_backward(operation, visit)
        else:
            given = self.after_forward(operation, visit)
        self.graph.after(operation, visit.origins + given)
        changed = self.note_changes(operation, visit)
        outer = operation.parent.note if operation.parent else None
        if outer:
            outer.inner, outer.latest = best(outer.inner + given + changed), given
        self.tell_sinks(operation, visit, given + changed)

    def unaligned_causes(self, operation: Operation, visit: Visit) -> list[Origin]:
        """What may explain any element of a result, among it what is in no argument."""
        causes = visit.inner + ([] if is_elementwise(operation) else visit.origins)
        name = place_of(operation).operation
        adapter = adapter_of_class(type(operation.subject))
        is_step = name in ("step", "minimize") or (
            adapter and adapter.is_optimizer(operation.subject)
        )
        if is_step or name in ("grad", "gradient") or CHANGES_GRADIENTS.search(name):
            return causes + self.in_gradients
        if name == "next":
            return visit.latest or causes + self.in_datasets
        return causes

    def after_forward(self, operation: Operation, visit: Visit) -> list[Origin]:
        """Note the parts of the results, and return their origins."""
        results = flawed(operation.outputs)
        if not operation.outputs and not isinstance(operation.result, (str, type(None))):
            self.note_dataset(visit.origins)
        if not results:
            return []
        placed = moved(operation, visit.parts)
        aligned = [part for parts in visit.parts.values() for part in parts]
        aligned = aligned if is_elementwise(operation) else []
        causes = self.unaligned_causes(operation, visit)
        # These hand on what exists already. A module's constant is new at each mention.
        is_relay = operation.has_children or operation.name == "next"
        origins: list[Origin] = []
        for leaf, flaws in results:
            parts = self.ledger.of_object(leaf, flaws) if is_relay else []
            parts = parts or derive(operation, flaws, placed.get(leaf.path, aligned), causes)
            self.ledger.put(leaf, flaws, parts)
            origins += [part.origin for part in parts]
        return best(origins)

    def note_changes(self, operation: Operation, visit: Visit) -> list[Origin]:
        """Note the parts of the inputs that were changed in place, and return their origins."""
        may_write = not is_pure(operation) or operation.result is None or "out" in operation.named
        results = {id(leaf.value) for leaf in operation.outputs}
        origins: list[Origin] = []
        for leaf, flaws in flawed([it for it in operation.inputs if may_write or it.is_state]):
            if flaws.pattern == visit.patterns.get(leaf.path):
                continue
            parts = self.ledger.of_object(leaf, flaws)
            if not parts or not (operation.has_children or id(leaf.value) in results):
                causes = self.unaligned_causes(operation, visit)
                others = [
                    it for path, its in visit.parts.items() if path != leaf.path for it in its
                ]
                causes = [part.origin for part in others if not leaf.is_state] or causes
                parts = derive(operation, flaws, visit.parts.get(leaf.path, []), causes)
            self.ledger.put(leaf, flaws, parts, is_write=True)
            origins += [part.origin for part in parts]
            if is_parameter(leaf):
                self.sinks.trained(origins)
        return best(origins)

    def pass_of(self, visit: Visit) -> Pass:
        # The loss is an argument, or else the result of a function that is differentiated.
        visit.backward = visit.backward or Pass(visit.latest or visit.origins)
        return visit.backward

    def after_gradient(self, gradient: Operation, forward: Operation) -> None:
        outer = gradient.parent
        if not outer or not outer.note:
            return
        now = self.pass_of(outer.note)
        for _leaf, flaws in flawed(gradient.outputs) if forward.kept else []:
            origins = [now.explain(forward.kept, is_nan) for is_nan in flaws.masks]
            self.graph.hand_on(gradient, origins, now)

    def after_backward(self, operation: Operation, visit: Visit) -> list[Origin]:
        """The same as after_forward(), for the call that ran a backward pass."""
        now = self.pass_of(visit)
        place = place_of(operation, "backward")
        earlier, self.in_gradients = self.in_gradients, []
        for leaf, flaws in flawed(operation.outputs):
            node = leaf.gradient_of.kept if leaf.gradient_of else None
            origins = []
            for is_nan in flaws.masks:
                causes = [it for it in now.loss if it.is_nan and is_nan]
                causes = causes or [it for it in now.arrived if is_nan or not it.is_nan]
                if not causes and not (node and node.origins):
                    causes = earlier  # gradients add up over passes
                if node and not causes:
                    origins.append(now.explain(node, is_nan))
                else:
                    origins.append(explain(causes, is_nan, place))
            self.ledger.put(leaf, flaws, flaws.parts(origins))
            self.in_gradients = best(self.in_gradients + origins)
        self.sinks.reached_gradient(self.in_gradients, now.loss)
        return self.in_gradients

    def tell_sinks(self, operation: Operation, visit: Visit, made: list[Origin]) -> None:
        if CHECKS.search(place_of(operation).operation):
            self.sinks.checked(visit.origins)
        if isinstance(operation.result, str):
            self.sinks.shown(visit.origins)
        is_raised = operation.error and NAN.search(str(operation.error))
        if not is_raised and not visit.has_printed:
            return
        origins = [it for it in made + visit.origins + visit.inner if it.is_nan]
        if not origins and (visit.has_printed or operation.inputs) and not visit.backward:
            place, kind = place_of(operation), kind_of_birth(operation)
            origins = [explain(visit.origins, True, place, kind)]
        self.sinks.shown(origins)
        if visit.has_printed:
            self.sinks.printed()

    def trouble(self, operation: Operation, error: Exception) -> None:
        """What this operation made will count as UNSEEN where it is next met."""

    def finish(self) -> None:
        tensors = [known.tensor() for known in list(self.parameters.values())]
        self.sinks.finish(self.origins_in(tensors))
