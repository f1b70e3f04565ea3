"""The course that a run took through the script.

The rules of this package answer two questions. With the events of a traced trial: what was passed
by? Without them: could anything that matters have been, so that such a trial is worth its time?
So with no events, every detour is taken to have happened, each on its own.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from .detours import Detour, detours_at
from .events import Events
from .lacks import LISTINGS, Lack, Lacks
from .program import DEFINITIONS, LOOPS, Statement, flattened, has_yield
from .work import Work

# A condition with one of these words is the same in every run here.
MACHINE = {"platform", "machine", "uname", "__name__", "geteuid", "cpu_count", "version_info"}
NEGATIONS = (ast.Not, ast.Lt, ast.LtE, ast.Is, ast.NotIn)
# These run a function's lines in another form, or not at all.
COMPILERS = {"compile", "jit", "to_static", "function", "script", "trace", "export", "njit", "Cell"}


class Gap(NamedTuple):
    """A fact for the judge, and the statement that it is about."""

    kind: str
    subject: str
    statement: Statement


def shares_line(block: list[Statement]) -> bool:
    """Of `if found: use()`, the trace cannot say whether the body ran."""
    parent = block[0].parent if block else None
    return bool(parent and parent.is_a(ast.If) and block[0].line in parent.lines)


def is_test(statement: Statement) -> bool:
    if not statement.is_a(*DEFINITIONS):
        return False
    return "TestCase" in statement.words or statement.node.name.lower().startswith("test")


def asks_machine(statement: Statement) -> bool:
    return bool(statement.words & MACHINE) or {"os", "name"} <= statement.words


class Course:
    def __init__(self, work: Work, events: Events | None) -> None:
        self.work, self.program, self.events = work, work.program, events
        self.lacks = Lacks(work, events)
        self.top = [it for file in self.program.files.values() for it in flattened(file)]
        # A test runner finds its functions by their names.
        tests = [it for it in self.program.statements if is_test(it)]
        self.roots = self.top + flattened(tests, into_functions=True)
        self.ran = events.ran if events else set(self.program.reached_from(self.roots))
        self.is_compiled = any(it.words & COMPILERS for it in self.program.statements)
        self.detours = [
            detour
            for statement in self.program.statements
            if statement in self.ran
            for detour in detours_at(statement, self.program)
            if self.happened(detour)
        ]

    def happened(self, detour: Detour) -> bool:
        if not self.events:
            return True
        if detour.raiser:
            entered = not detour.taken or detour.taken[0] in self.ran
            return entered and bool(self.events.at(detour.raiser, "raised"))
        if detour.statement.is_a(ast.Assert):
            return bool(self.events.at(detour.statement, "raised"))
        if detour.leave and detour.taken[0] in self.ran and not shares_line(detour.taken):
            return True
        if shares_line(detour.skipped):
            return not any(isinstance(it, NEGATIONS) for it in detour.statement.nodes)
        lost = [it for it in detour.skipped or detour.left if not it.is_a(ast.Global, ast.Pass)]
        return bool(lost) and lost[0] not in self.ran

    def ran_despite(self, detour: Detour) -> set[Statement]:
        """What ran to its end; or, with no events, what would have after this detour."""
        if not self.events:
            return set(self.program.reached_from(self.roots, {*detour.skipped, *detour.left}))
        if detour.raiser or shares_line(detour.skipped):
            return self.ran - set(detour.skipped)
        return self.ran

    def surely_called(self) -> set[Statement]:
        """What runs unless a condition decides otherwise, by plain calls alone."""
        found = list(self.top)
        entered = set()
        for statement in found:
            for definition in self.program.called_by(statement):
                body = definition.inside()
                is_lazy = definition.is_a(ast.AsyncFunctionDef) or any(map(has_yield, body))
                if definition not in entered and not is_lazy:
                    entered.add(definition)
                    found += body
        return set(found)

    def setters(self, statement: Statement) -> list[Statement]:
        """The statements, other than imports, that set what this one reads."""
        found = [it for it in self.program.statements if it.binds & statement.reads]
        return [it for it in found if not it.is_a(ast.Import, ast.ImportFrom)]

    def is_fixed(self, condition: Statement) -> bool:
        """Whether it asks only about the machine, or about the script's own constants."""
        if not condition.is_a(ast.If):
            return False
        setters = self.setters(condition)
        if any(map(asks_machine, [condition, *setters])):
            return True
        are_constants = not any(it.reads or it.calls or it.parent for it in setters)
        known = {name for it in setters for name in it.binds}
        return are_constants and condition.reads <= known and not condition.calls

    def asks_version(self, condition: Statement) -> bool:
        words = [word for it in [condition, *self.setters(condition)] for word in it.words]
        return any("version" in word.lower() or word == "hasattr" for word in words)

    def lack_behind(self, detour: Detour) -> Lack | None:
        """The lack that made the run take a detour, if one did."""
        statement = detour.statement
        lack = self.lacks.behind(statement)
        if statement.is_a(*LOOPS):
            if not lack and statement.words & LISTINGS:
                return Lack("no-file", "", statement)
            # A progress bar's stand-in, or a count with a default, still has items.
            has_default = ["no-module", "no-variable"]
            if "range" in statement.words and "len" not in statement.words:
                has_default += ["no-argument", "no-file"]
            return lack if lack and lack.kind not in has_default else None
        if statement.is_a(ast.If) and detour.taken is statement.branch("body"):
            # `if args.dry_run:` and `if exists(done):` are entered for what is there.
            test = statement.node.test
            asks_itself = statement in self.lacks.by_statement and isinstance(test, ast.Call)
            if asks_itself or isinstance(test, ast.Attribute):
                return None
        if detour.raiser and self.events:
            for event in self.events.at(detour.raiser, "obstacle"):
                return Lack(event.details[0], event.subject, statement)
        return lack
