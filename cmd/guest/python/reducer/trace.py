"""The log of _repro_trace.py, beside the program that wrote it."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from typing import Any

from .printer import source
from .tree import DEFINITIONS, Node, ancestors, header, parse, walk

REFERENCE = re.compile(r"(?<![\w'])_(\d{7,})\b")


@lru_cache(maxsize=1024)
def evaluated(text: str) -> Any:
    """The rounds of a loop describe their values alike."""
    return ast.literal_eval(text)


class Operation:
    def __init__(self, number: int, how: str, site: Node, texts: list[str]) -> None:
        self.number, self.how, self.site, self.texts = number, how, site, texts
        self.place = 0  # in the log
        self.ended = False
        self.error = 0  # which of the run's exceptions came through it
        self.flags: list[str] = []
        self.described = "{}"
        self.name = ""
        self.within: tuple[Operation, ...] = ()

    def description(self) -> dict[str, Any]:
        return dict(evaluated(self.described))


def block_key(statement: Node) -> str:
    """Finds a block again, by its first statement, after edits elsewhere."""
    around = [it for it in ancestors(statement) if isinstance(it, (*DEFINITIONS, ast.If, ast.For))]
    return "\n".join(map(source, [statement, *around]))


class Trace:
    def __init__(self, program: str, log: str) -> None:
        self.program, self.tree = program, parse(program)
        self.sites = walk(self.tree)
        self.operations: dict[int, Operation] = {}
        self.printed: Operation | None = None
        self.ran: dict[str, int] = {}  # how often, or a little more, by block_key()
        self.counts: dict[int, int] = {}  # the same, by site
        self.values: dict[str, dict[str, Any]] = {}  # by an expression's source
        self.samples: dict[str, dict[int, str]] = {}  # by a data set's class, and index
        self.loaded: list[str] = []  # heavy modules that libraries imported on first use
        self.contexts: tuple[Operation, ...] = ()
        for line in log.split("\n"):
            try:
                self.read(*line.split("\t"))
            except (ValueError, LookupError, TypeError, AttributeError):
                continue  # two processes wrote at once, or one was cut short
        firsts = (getattr(it, at, None) for it in self.sites for at in ("body", "orelse"))
        blocks = {block_key(it[0]) for it in firsts if isinstance(it, list) and it}
        self.ran.update((block_key(self.sites[site]), count) for site, count in self.counts.items())
        self.unrun = blocks - set(self.ran) if self.ran else set()
        self.learn_results()

    def read(self, event: str, subject: str, *words: str) -> None:
        number = int(subject)
        if event == "begin":
            site = self.sites[int(words[1])] if int(words[1]) >= 0 else None
            operation = self.operations[number] = Operation(number, words[0], site, list(words[2:]))
            operation.place, operation.within = len(self.operations), self.contexts
        elif event == "end":
            operation = self.operations[number]
            operation.ended, operation.flags, operation.described = True, words[0].split(), words[1]
            self.contexts += (operation,) * (operation.how == "enter")
        elif event == "exit":
            self.contexts = tuple(it for it in self.contexts if it.site is not self.sites[number])
        elif event == "fail":
            self.operations[number].error = int(words[0])
        elif event == "name":
            self.operations[number].name = self.operations[number].name or words[0]
        elif event == "print":
            self.printed = self.operations[number]
        elif event == "sample":
            self.samples.setdefault(self.sites[number].name, {})[int(words[0])] = words[1]
        elif event == "loaded":
            self.loaded += words
        elif event == "ran" and self.sites[number]:
            self.counts[number] = max(int(words[0]), self.counts.get(number, 0))
        elif event == "value" and isinstance(self.sites[number], ast.expr):
            self.values[source(self.sites[number])] = {"literal": words[0]}

    def learn_results(self) -> None:
        """Of the last time that each expression was evaluated."""
        kinds = ("call", "member", "operate")
        last = {id(it.site): it for it in self.operations.values() if it.ended and it.how in kinds}
        for operation in last.values():
            if isinstance(operation.site, ast.expr):
                is_source = not any(
                    "computed" in it.flags for it in self.mentioned(operation.texts)
                )
                flags = dict.fromkeys(operation.flags + ["source"] * is_source, True)
                self.values[source(operation.site)] = {**operation.description(), **flags}

    def mentioned(self, texts: list[str]) -> list[Operation]:
        numbers = map(int, REFERENCE.findall(" ".join(texts)))
        return [self.operations[it] for it in numbers if it in self.operations]

    def at(self, statement: Node) -> list[Operation]:
        own = set(map(id, header(statement)))
        return [it for it in self.operations.values() if id(it.site) in own]

    def failed_at(self, statement: Node) -> Operation | None:
        """What raised last there; or else what never came back."""
        there = [it for it in self.at(statement) if it.how != "check"]
        last = max((it.error for it in there), default=0)
        if last:
            return [it for it in there if it.error == last][-1]
        unended = [it for it in there if not it.ended and it.how != "next"]
        return next((it for it in unended[-1:] + there[-1:] if not it.ended), None)

    def nan_origin(self, operations: list[Operation]) -> Operation | None:
        """What made the NaN that reached those, out of none."""
        for _ in range(4):
            operations = [it for one in operations for it in self.mentioned(one.texts)]
            spoilt = [it for it in operations if it.description().get("nan")]
            while spoilt:
                origin = spoilt[0]
                spoilt = [it for it in self.mentioned(origin.texts) if it.description().get("nan")]
                if not spoilt:
                    return origin
        return None
