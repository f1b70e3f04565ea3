"""Whether the lines that a reporter's log names were run."""

from __future__ import annotations

import ast
import re

from .detours import Detour, ends_script
from .gaps import Gaps
from .program import Statement

# These run a function's lines in another form, or not at all.
COMPILERS = {"compile", "jit", "to_static", "function", "script", "trace", "export", "njit", "Cell"}


def code_of(line: str) -> str:
    return re.sub(r"\s+|#.*", "", line)


def find_lines(gaps: Gaps, sources: list[str]) -> list[list[Statement]]:
    """For each quoted line that the program has, the statements that it may be."""
    program = gaps.program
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


def asks_the_run(gaps: Gaps, found: Detour) -> bool:
    """Whether a condition may differ between releases, seeds or settings, as a bug does."""
    statement = found.statement
    lack = gaps.lack_behind(found)
    if lack:
        return lack.kind == "no-variable" and not found.leave
    if found.raiser or not statement.is_a(ast.If) or gaps.is_fixed(statement):
        return False
    if gaps.asks_version(statement):
        return not found.leave
    setters = [it for it in gaps.program.statements if it.binds & statement.reads]
    computed = [it for it in [statement, *setters] if not it.is_a(ast.For)]
    return any(it.calls or it.reads & gaps.work.values for it in computed)


def was_passed_by(gaps: Gaps, statement: Statement) -> bool:
    """With no events: whether it may have been."""
    # A `raise` is the verdict of the condition or the `try` around it, which is what must run.
    if ends_script(statement) and statement.parent is not statement.function:
        guards = [it for it in statement.ancestors() if not it.is_a(ast.ExceptHandler)]
        statement = guards[0] if guards else statement
    detours = [it for it in gaps.detours if statement in it.skipped or statement in it.left]
    if not gaps.events:
        detours = [it for it in detours if not it.statement.is_a(ast.Assert)]
        return statement not in gaps.surely_called() or bool(detours)
    if statement in gaps.ran or any(asks_the_run(gaps, it) for it in detours):
        return False
    is_compiled = any(it.words & COMPILERS for it in gaps.program.statements)
    return not (
        is_compiled and statement.function and statement in gaps.program.reached_from(gaps.ran)
    )


def first_not_run(gaps: Gaps, lines: list[list[Statement]]) -> Statement | None:
    """`lines` are outermost first. Those within a call that was not made do not count."""
    for statements in lines:
        if all(was_passed_by(gaps, it) for it in statements):
            return statements[0]
        if not any(it in gaps.ran for it in statements):
            return None
    return None
