"""Whether a NaN that the script printed was computed, or is only a label or its own input."""

from __future__ import annotations

import ast
import os
import re
from typing import Any

from .events import Event, Events
from .program import LOOPS, MOST_BYTES, Statement, dotted, text_of
from .work import Work

NAN = re.compile(r"(?i)(?<![a-z_])nan(?![a-ik-z_])")
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-+ #\d.]*[a-z]")
CHECKS = re.compile(r"(?i)is_?(?:nan|na|null)|(?:has|any|contains?)_?nan")
OPPOSITE_CHECKS = {"isfinite", "notna", "notnull", "allclose"}
# Calls that hold or show what they are given, and compute nothing.
CONTAINERS = re.compile(
    r"""(?x) float\d* | complex | \w*array | \w*[tT]ensor | constant | full\w* | DataFrame | Series
    | reshape | astype | numpy | tolist | str | repr | format | print | enumerate | zip | list
    | split\w* | StringIO | loadtxt | genfromtxt | fromstring | read_csv | loads | copy"""
)
ANSWER = r"true|false|\d+"
GIVEN = re.compile(r"(?i)expect|input|期望|预期|输入")


def data_of(literal: str) -> str:
    """The start of the text file that a literal names, or else the literal itself."""
    if not literal.endswith((".csv", ".tsv", ".txt", ".json")) or not os.path.isfile(literal):
        return literal
    with open(literal, encoding="utf-8", errors="replace") as file:
        return file.read(MOST_BYTES)


def literal_nans(statement: Statement) -> int:
    """How often it spells the value: as `float("nan")`, as `np.nan`, or in the data it reads."""
    called = {path[-1] for path in statement.calls}
    reads_text = statement.is_a(ast.Assign) and called and "float" not in called
    count = sum(len(NAN.findall(data_of(it))) for it in statement.texts) if reads_text else 0
    for node in statement.nodes:
        if isinstance(node, ast.Call):
            texts = [text_of(it) or "" for it in node.args]
            count += dotted(node)[-1].startswith("float") and any(map(NAN.search, texts))
        elif isinstance(node, (ast.Attribute, ast.Name)) and isinstance(node.ctx, ast.Load):
            count += dotted(node)[-1].lower() == "nan"
    return count


def reports_some(text: str) -> bool:
    """Whether the value that goes with the word is true or above zero: "NaNs: 3", or "3 NaNs"."""
    before, _, after = text.lower().partition("nan")
    values = re.findall(ANSWER, after)[:1] or re.findall(r"(?<![.\d])(\d+) $", before)
    return any(it == "true" or it.isdigit() and int(it) > 0 for it in values)


class PrintedNan:
    """One line with a NaN, and the script's variables as they were when it was printed."""

    def __init__(self, work: Work, events: Events, event: Event) -> None:
        self.work, self.program, self.event = work, work.program, event
        earlier = [it for it in events.all[: events.all.index(event)] if it.kind == "ran"]
        self.ran = [found for it in earlier for found in self.program.at(it.file, it.line)]
        # The variables that held one of the script's own strings, as against a formatted number.
        held = {it.subject for it in events.of_kind("nan-as-text") if it.line == event.line}
        spelling = [it for it in self.ran if "nan" in map(str.lower, it.texts)]
        self.held_as_text = held & {name for it in spelling for name in it.bound_names()}
        self.inputs: dict[str, int] = {}  # variables that hold only the script's own NaNs, so many
        for statement in dict.fromkeys(self.ran):
            count = self.own_nans(statement)
            if count and self.only_holds(statement) and not self.is_chosen(statement):
                self.inputs.update(dict.fromkeys(statement.binds, count))
            elif statement in work.statements or statement.is_a(ast.Assign):
                for name in statement.binds:
                    self.inputs.pop(name, None)

    def own_nans(self, statement: Statement) -> int:
        return literal_nans(statement) + sum(self.inputs.get(it, 0) for it in statement.reads)

    @staticmethod
    def only_holds(statement: Statement) -> bool:
        return all(CONTAINERS.fullmatch(path[-1]) for path in statement.calls) and not any(
            isinstance(it, ast.BinOp) and not isinstance(it.op, ast.Mod) for it in statement.nodes
        )

    def is_chosen(self, statement: Statement) -> bool:
        """A NaN that a condition picks is that condition's result."""
        guards = [it for it in statement.ancestors() if it.is_a(ast.If, ast.ExceptHandler)]
        is_guarded = any("__main__" not in it.texts for it in guards)
        return is_guarded or any(isinstance(it, ast.IfExp) for it in statement.nodes)

    def finds_nan(self, test: Any, statement: Statement) -> bool | None:
        """Whether a condition is true when there is a NaN; None if it is about something else."""
        nodes = list(ast.walk(test))
        words = {dotted(it)[-1] for it in nodes}
        reads = {self.program.variable([word], statement.function) for word in words}
        words |= {word for it in self.program.statements if it.binds & reads for word in it.words}
        negations = sum(isinstance(it, ast.Not) for it in nodes)
        for node in nodes:
            if isinstance(node, ast.Compare):
                negations += isinstance(node.ops[0], ast.Eq)
                if ast.dump(node.left) == ast.dump(node.comparators[0]):
                    words.add("isnan")
        if any(map(CHECKS.fullmatch, words)):
            return negations % 2 == 0
        return negations % 2 == 1 if words & OPPOSITE_CHECKS else None

    def follows_a_check(self, statement: Statement, text: str) -> bool:
        """Whether it printed this because a check found a NaN."""
        for inner in [statement, *statement.ancestors()]:
            guard = inner.parent
            if guard and guard.is_a(ast.If, *LOOPS) and hasattr(guard.node, "test"):
                if self.finds_nan(guard.node.test, guard) is (inner in guard.branch("body")):
                    return True
            if guard and guard.is_a(ast.ExceptHandler):
                return True
        for choice in [it for it in statement.nodes if isinstance(it, ast.IfExp)]:
            found = self.finds_nan(choice.test, statement)
            said = map(text_of, ast.walk(choice.body if found else choice.orelse))
            if found is not None and any(it and it in text for it in said):
                return True
        return False

    def without_literals(self, text: str, statement: Statement) -> str:
        """What is left of a printed text once the program's own wording is taken out."""
        literals = [it for other in self.program.statements for it in other.texts if len(it) > 3]
        literals = [it for it in literals if NAN.search(it)]
        if not literal_nans(statement):
            literals += statement.texts
        pieces = [piece.strip() for it in literals for piece in PLACEHOLDER.split(it)]
        for piece in sorted(filter(None, pieces), key=len, reverse=True):
            text = text.replace(piece, " ", 1 if len(piece) <= 3 else -1)
        return text

    def shown_inputs(self, statement: Statement) -> int:
        """How many of the script's own NaNs it passes on as they are."""
        if self.only_holds(statement):
            return self.own_nans(statement)
        shown = [it.value for it in statement.nodes if isinstance(it, ast.FormattedValue)]
        shown += [it for call in statement.nodes[1:2] for it in getattr(call, "args", [])]
        names = [it.id for it in shown if isinstance(it, ast.Name)]
        return sum(
            self.inputs.get(self.program.variable([it], statement.function), 0) for it in names
        )

    def precedes_work(self) -> bool:
        """Whether neither a library nor a condition could yet have made a NaN."""
        chosen = any(self.is_chosen(it) for it in self.ran if literal_nans(it))
        return (
            bool(self.work.libraries) and not chosen and self.work.statements.isdisjoint(self.ran)
        )

    def is_computed(self) -> bool:
        event = self.event
        stack = [it for place in event.details for it in self.program.at(*place)[-1:]]
        if self.precedes_work():
            return False
        if not stack or any(self.follows_a_check(it, event.subject) for it in stack):
            return True
        # A helper that only shows its arguments prints what its caller gave it.
        statement = stack[0]
        if len(stack) > 1 and statement.function and self.only_holds(statement):
            parameters = set(statement.function.parameters())
            if statement.words & parameters and not statement.words - parameters - {"print"}:
                statement = stack[1]

        rest = self.without_literals(event.subject, statement)
        count = len(NAN.findall(rest)) - len(self.held_as_text & statement.words)
        if count <= 0:
            is_check = self.finds_nan(statement.node, statement) is not None
            is_check &= not any(isinstance(it, ast.IfExp) for it in statement.nodes)
            return is_check and reports_some(event.subject)
        own = self.shown_inputs(statement)
        if not own:
            return True
        if not self.work.libraries and not GIVEN.search(event.subject):
            # With no library, a NaN that nothing uses stands for a result.
            return not any(
                it.reads & statement.reads & set(self.inputs) for it in self.work.statements
            )
        others = statement.reads & self.work.values - set(self.inputs)
        return count > own and bool(others or not self.only_holds(statement))
