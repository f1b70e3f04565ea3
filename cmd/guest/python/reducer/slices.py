"""Which of a trace's operations its failure depended on."""

from __future__ import annotations

import re
from collections import Counter
from typing import Collection, Container, Iterable

from .trace import Operation, Trace
from .tree import kind

MOST_OPERATIONS = 1500
# A slice may be longer if it goes round so few places, as it can then be written as a loop.
MOST_REPEATED, FEW_SITES = 10000, 40
# The standard library's calls that change how a framework behaves.
SETTINGS = re.compile(r"os\.(environ|putenv)|random\.seed|sys\.(set|path)|warnings\.\w*filter")


class Slicer:
    """The operations in `made_up` will not be done, so they need nothing."""

    def __init__(self, trace: Trace, targets: list[Operation], made_up: set[int]) -> None:
        self.trace, self.targets, self.made_up = trace, targets, made_up
        last = max(it.place for it in targets)
        self.earlier = [it for it in trace.operations.values() if it.place < last and it.ended]
        imports = [it for it in self.earlier if it.how == "import"]
        self.frameworks = {at for it in imports if "computed" in it.flags for at in it.texts}
        self.effects = [
            it for it in self.earlier if self.has_effect(it) and it.number not in made_up
        ]
        self.changed = {it.number: self.changed_by(it) for it in self.effects}

    def inputs(self, operation: Operation) -> list[Operation]:
        return [] if operation.number in self.made_up else self.trace.mentioned(operation.texts)

    def is_frameworks(self, operation: Operation) -> bool:
        """Whether what it calls, or stores into, is a framework's."""
        subject = operation.texts[:1]
        if any("computed" in it.flags for it in self.trace.mentioned(subject)):
            return True
        return "".join(subject).split(".")[0] in self.frameworks

    @staticmethod
    def has_effect(operation: Operation) -> bool:
        if operation.how in ("setitem", "setattr"):
            return True
        if operation.how == "call" and ("none" in operation.flags or is_statement(operation)):
            return True
        return "same" in operation.flags and operation.how in ("call", "operate")

    def changed_by(self, effect: Operation) -> set[int]:
        reaches_arguments = effect.how == "call" and self.is_frameworks(effect)
        changed = self.trace.mentioned(effect.texts if reaches_arguments else effect.texts[:1])
        for part in changed:
            if part.how in ("member", "item"):
                changed += self.trace.mentioned(part.texts[:1])
        return {it.number for it in changed}

    def training(self) -> set[int]:
        """The effects that update an object again and again, with something else's values."""
        times = Counter(id(it.site) for it in self.effects)
        return {
            it.number
            for it in self.effects
            if times[id(it.site)] > 1
            and any("computed" in at.flags for at in self.trace.mentioned(it.texts[1:]))
        }

    def closure(
        self, start: Iterable[Operation], reach: bool = False, without: Container[int] = ()
    ) -> list[Operation]:
        """With their inputs, and what changed those; with `reach`, also what was made of them."""
        found: dict[int, Operation] = {}
        waiting = [*self.targets, *start]
        while waiting and is_writable(found.values()):
            while waiting:
                operation = waiting.pop()
                if operation.number not in found:
                    found[operation.number] = operation
                    waiting += self.inputs(operation)
                    waiting += filter(self.is_frameworks, operation.within)
            related = self.descendants(set(found)) if reach else set(found)
            waiting = [
                it
                for it in self.effects
                if it.number not in found
                and it.number not in without
                and self.changed[it.number] & related
            ]
        return sorted(found.values(), key=lambda it: it.place)

    def descendants(self, numbers: set[int]) -> set[int]:
        for operation in self.earlier:
            if "computed" in operation.flags and any(
                it.number in numbers for it in self.inputs(operation)
            ):
                numbers.add(operation.number)
        return numbers

    def doable(self, operations: list[Operation]) -> list[Operation]:
        return [it for it in operations if it.number not in self.made_up]

    def settings(self) -> list[Operation]:
        return [
            it
            for it in self.effects
            if not self.trace.mentioned(it.texts)
            and (self.is_frameworks(it) or SETTINGS.match(it.texts[0]))
        ]

    def slices(self, careful: bool) -> list[list[Operation]]:
        """From the least that may do to all that the frameworks were asked."""
        least = self.closure(self.settings(), reach=careful)
        # A generator, an iterator or an environment changes with each use.
        stateful = {it.number for it in least if "shape" not in it.description()}
        uses = [
            it
            for it in self.earlier
            if it.how in ("call", "next") and {at.number for at in self.inputs(it)[:1]} & stateful
        ]
        effects = list(filter(self.is_frameworks, self.effects))
        everything = [it for it in self.earlier if "computed" in it.flags and it.how == "call"]
        more = (uses, uses + effects, effects + list(filter(self.is_frameworks, everything)))
        found = [] if careful else [least]
        # Weights seldom have to be trained, and training them takes every earlier round.
        untrained = self.closure(self.settings(), without=self.training())
        if not careful and (len(untrained) * 2 < len(least) or not is_writable(least)):
            found.insert(0, untrained)
        found += [self.closure(self.settings() + self.doable(it), reach=careful) for it in more]
        return [it for it in found if is_writable(it)]


def is_writable(operations: Collection[Operation]) -> bool:
    if len(operations) <= MOST_OPERATIONS:
        return True
    return len(operations) <= MOST_REPEATED and len({id(it.site) for it in operations}) <= FEW_SITES


def is_statement(operation: Operation) -> bool:
    """A call whose result is thrown away is made for its effect."""
    site = operation.site
    return kind(site.up) == "Expr" or any(it.arg == "out" for it in getattr(site, "keywords", []))
