"""Whether a script that failed did so for want of something that it had asked for."""

from __future__ import annotations

import ast
import re
from typing import Iterator

from .detours import ends_script
from .gaps import Gap, Gaps
from .lacks import LISTINGS, Lack, uses
from .program import Statement

# How an error shows that it was given nothing.
NOTHING = re.compile(r"None|empty|not defined")
PARSERS = {"click", "typer", "fire", "absl", "argparse", "optparse", "docopt"}


def lacked_listing(gaps: Gaps, statement: Statement) -> bool:
    """Whether a listing had no item: none at all, or none that the script wanted."""
    if not statement.words & LISTINGS:
        return False
    if not gaps.events or gaps.events.at(statement, "no-file"):
        return True
    empty = {event.subject for event in gaps.events.of_kind("empty")}
    return statement in gaps.ran and bool(empty & statement.bound_names())


def passed_on(gaps: Gaps, error: str) -> Iterator[Lack]:
    """The lacks whose empty answer the script may have gone on to use."""
    for statement in gaps.program.statements:
        lack = gaps.lacks.by_statement.get(statement)
        if lacked_listing(gaps, statement):
            yield lack or Lack("no-file", "", statement)
        elif lack and lack.kind != "no-gpu" and NOTHING.search(error):
            if not has_default(gaps, lack):
                yield lack


def has_default(gaps: Gaps, lack: Lack) -> bool:
    """Whether the script has a value of its own for what it lacked."""
    statement = lack.statement
    if lack.kind == "no-variable":
        calls = [it for it in statement.nodes if isinstance(it, ast.Call)]
        return any(len(it.args) > 1 for it in calls) or not calls
    if lack.kind == "no-argument":
        options = [it for it in gaps.program.statements if "add_argument" in it.words]
        keywords = [
            {it.arg for it in option.nodes if isinstance(it, ast.keyword)} for option in options
        ]
        return bool(options) and all(it & {"default", "action", "required"} for it in keywords)
    handlers = [it for handler in statement.branch("handlers") for it in handler.inside()]
    return any(it.binds and (it.calls or it.reads or not it.is_a(ast.Assign)) for it in handlers)


def after_failure(gaps: Gaps, error: str, stack: list[Statement]) -> Iterator[Gap]:
    """`stack` has the user's statements that the error passed through, outermost first."""
    for found in gaps.detours:
        # With no traceback, any way out may have led to the status.
        if found.leave and (found.leave in stack or not stack):
            gap = gaps.gap_of_error(found) if found.raiser else gaps.gap_of_condition(found)
            # To catch an error and exit is a way to report it, unless its words show a lack.
            if gap:
                yield gap._replace(kind="swallowed") if gap.kind == "cut-short" else gap

    if not stack:
        uses_parser = any(path.split(".")[0] in PARSERS for path in gaps.program.imports.values())
        raised = gaps.events.of_kind("raised") if gaps.events else []
        exited = [it for event in raised for it in gaps.program.at(event.file, event.line)]
        if uses_parser and not any(map(ends_script, exited)):
            if not gaps.events or raised and not gaps.work.was_done(gaps.ran - set(exited)):
                yield Gap("no-argument", "", (exited or gaps.program.statements)[-1])
        return
    if (
        stack[-1].is_a(ast.Assert, ast.Raise)
        and gaps.events
        and gaps.work.was_done(gaps.ran - {stack[-1]})
    ):
        return
    for lack in passed_on(gaps, error):
        names = gaps.lacks.dependents(lack, gaps.ran)
        if any(it is lack.statement or uses(it) & names for it in stack):
            yield Gap(lack.kind, lack.subject, lack.statement)
