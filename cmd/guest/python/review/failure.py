"""Whether a script that failed did so for want of something that it had asked for."""

from __future__ import annotations

import ast
import re
from typing import Iterator

from .course import Course, Gap
from .detours import ends_script
from .lacks import LISTINGS, Lack, unread_file, uses
from .program import Statement
from .skips import gap_of

# How an error shows that it was given nothing.
NOTHING = re.compile(r"None|empty|not defined")
POOLS = {"Pool", "ProcessPoolExecutor", "submit"}
PARSERS = {"click", "typer", "fire", "absl", "argparse", "optparse", "docopt"}


def gave_up(course: Course, error: str, stack: list[Statement]) -> Iterator[Gap]:
    """The script chose to fail, after a detour."""
    # A worker's `raise` is not on the stack of the process that passes its error on.
    name = error.partition(":")[0].rpartition(".")[2]
    stack = stack + [
        it
        for it in course.program.statements
        if stack and it.is_a(ast.Raise) and name in it.words and it in course.ran
        if not course.events or course.events.at(it, "raised")
    ]
    is_own_choice = not stack or stack[-1].is_a(ast.Assert, ast.Raise)
    for detour in course.detours if is_own_choice else []:
        # With no traceback, any way out may have led to the status.
        led_there = detour.leave and (detour.leave in stack or not stack)
        if led_there and detour.raiser and course.events:
            handled = course.events.at(detour.raiser, "raised")[0].subject
            yield from used_nothing(course, handled, [detour.raiser])
        gap = gap_of(course, detour)
        if not gap or gap.kind == "not-reached" and not led_there:
            continue
        # To catch an error and exit is a way to report it, unless its words show a lack.
        if gap.kind in ("cut-short", "hidden"):
            gap = gap._replace(kind="swallowed")
        is_own_fault = gap.kind == "undefined-name" or detour.raiser and not course.events
        if led_there or is_own_fault or not course.work.was_done(course.ran_despite(detour)):
            yield gap


def refused_by_parser(course: Course) -> Iterator[Gap]:
    """A library for arguments ended the script, before any work."""
    program, events = course.program, course.events
    if not any(path.split(".")[0] in PARSERS for path in program.imports.values()):
        return
    if not events:
        yield Gap("no-argument", "", program.statements[0])
        return
    raised = [it for event in events.of_kind("raised") for it in program.at(event.file, event.line)]
    if raised and not any(map(ends_script, raised)):
        if not course.work.was_done(course.ran - set(raised)):
            yield Gap("no-argument", "", raised[-1])


def lists_nothing(course: Course, statement: Statement) -> bool:
    """Whether a listing had no item: none at all, or none that the script wanted."""
    if not statement.words & LISTINGS:
        return False
    if not course.events or course.events.at(statement, "no-file"):
        return True
    empty = {event.subject for event in course.events.of_kind("empty")}
    return statement in course.ran and bool(empty & statement.bound_names())


def has_default(course: Course, lack: Lack) -> bool:
    """Whether the script has a value of its own for what it lacked."""
    statement = lack.statement
    if lack.kind == "no-variable":
        calls = [it for it in statement.nodes if isinstance(it, ast.Call)]
        return any(len(it.args) > 1 for it in calls) or not calls
    if lack.kind == "no-argument":
        options = [it for it in course.program.statements if "add_argument" in it.words]
        return bool(options) and all(map(is_settled_option, options))
    handlers = [it for handler in statement.branch("handlers") for it in handler.inside()]
    return any(
        it.binds and (it.calls or it.reads or not it.is_a(ast.Assign, ast.Return))
        for it in handlers
    )


def is_settled_option(option: Statement) -> bool:
    keywords = {it.arg for it in option.nodes if isinstance(it, ast.keyword)}
    return bool(keywords & {"default", "action", "required"})


def empty_answers(course: Course, error: str) -> Iterator[Lack]:
    """The lacks whose empty answer the script may have gone on to use."""
    for statement in course.program.statements:
        lack = course.lacks.by_statement.get(statement)
        if lists_nothing(course, statement):
            yield lack or Lack("no-file", "", statement)
        elif lack and unread_file(statement, course.program):
            yield lack
        elif lack and lack.kind != "no-gpu" and NOTHING.search(error):
            if not has_default(course, lack):
                yield lack


def used_nothing(course: Course, error: str, stack: list[Statement]) -> Iterator[Gap]:
    """The failing statement was given a lack's empty answer. A check of finished work was not."""
    is_check = stack[-1].is_a(ast.Assert, ast.Raise)
    if is_check and course.events and course.work.was_done(course.ran - {stack[-1]}):
        return
    for lack in empty_answers(course, error):
        names = course.lacks.dependents(lack, course.ran)
        if any(it is lack.statement or uses(it) & names for it in stack):
            yield Gap(lack.kind, lack.subject, lack.statement)


def stopped_in_pool(course: Course) -> Iterator[Gap]:
    """A pool passes a task's error on without the frames that would explain it."""
    program, events = course.program, course.events
    if not events:
        users = [it for it in program.statements if it.words & POOLS]
        yield from (Gap("dead-worker", "", it) for it in users)
        return
    for kept in events.of_kind("kept"):
        for statement in program.at(kept.file, kept.line):
            for event in events.at(statement, "obstacle"):
                yield Gap(event.details[0], event.subject, statement)


def after_failure(course: Course, error: str, stack: list[Statement]) -> Iterator[Gap]:
    """`stack` has the user's statements that the error passed through, outermost first."""
    yield from gave_up(course, error, stack)
    yield from stopped_in_pool(course)
    yield from used_nothing(course, error, stack) if stack else refused_by_parser(course)
