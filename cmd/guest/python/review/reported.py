"""Whether the lines that a reporter's log names were run."""

from __future__ import annotations

import ast
import re

from .course import Course
from .detours import Detour, ends_script
from .program import Statement


def code_of(line: str) -> str:
    return re.sub(r"\s+|#.*", "", line)


def find_lines(course: Course, sources: list[str]) -> list[list[Statement]]:
    """For each quoted line that the program has, the statements that it may be."""
    program = course.program
    found = []
    for source in sources:
        statements = [
            program.at(file, number)[0]
            for file, lines in program.source.items()
            for number, line in enumerate(lines, 1)
            if code_of(line) == code_of(source) and program.at(file, number)
        ]
        if statements:
            found.append(statements)
    return found


def asks_the_run(course: Course, detour: Detour) -> bool:
    """Whether a condition may differ between releases, seeds or settings, as a bug does."""
    statement = detour.statement
    lack = course.lack_behind(detour)
    if lack:
        return lack.kind == "no-variable" and not detour.leave
    if detour.raiser or not statement.is_a(ast.If) or course.is_fixed(statement):
        return False
    if course.asks_version(statement):
        return not detour.leave
    computed = [it for it in [statement, *course.setters(statement)] if not it.is_a(ast.For)]
    return any(it.calls or it.reads & course.work.values for it in computed)


def fits_a_clean_end(detour: Detour) -> bool:
    """A check that fails would have ended the run, and a plain count has its rounds."""
    if detour.statement.is_a(ast.For):
        return "range" not in detour.statement.words or "len" in detour.statement.words
    return not (detour.leave and detour.leave.is_a(ast.Assert, ast.Raise))


def was_passed_by(course: Course, statement: Statement) -> bool:
    """With no events: whether it may have been."""
    # A `raise` is the verdict of the condition or the `try` around it, which is what must run.
    if ends_script(statement) and statement.parent is not statement.function:
        guards = [it for it in statement.ancestors() if not it.is_a(ast.ExceptHandler)]
        statement = guards[0] if guards else statement
    reached_from = course.program.reached_from
    detours = [it for it in course.detours if statement in reached_from(it.skipped + it.left)]
    if not course.events:
        return statement not in course.surely_called() or any(map(fits_a_clean_end, detours))
    if statement in course.ran or any(asks_the_run(course, it) for it in detours):
        return False
    return not (
        course.is_compiled
        and statement.function
        and statement in course.program.reached_from(course.ran)
    )


def first_not_run(course: Course, lines: list[list[Statement]]) -> Statement | None:
    """`lines` are outermost first. Those within a call that was not made do not count."""
    for statements in lines:
        if all(was_passed_by(course, it) for it in statements):
            return statements[0]
        if not any(it in course.ran for it in statements):
            return None
    return None
