"""The ways in which a run can pass by some of the script's statements."""

from __future__ import annotations

import ast
from typing import Iterator, NamedTuple

from .program import LOOPS, Program, Statement, flattened

EXITS = {"exit", "_exit", "quit"}
# Handlers of these see no failure of the script's work.
STOPS = {"KeyboardInterrupt", "SystemExit", "StopIteration", "GeneratorExit"}


class Detour(NamedTuple):
    """At `statement` the run enters `taken`, and so not `skipped`.

    If `taken` then leaves its loop, its function or the script, `left` is not reached either.
    """

    statement: Statement
    taken: list[Statement]
    skipped: list[Statement]
    left: list[Statement]
    leave: Statement | None = None
    raiser: Statement | None = None  # for a `try`, the statement that fails


def ends_script(statement: Statement) -> bool:
    calls = statement.calls[:1] if statement.is_a(ast.Expr) else []
    gives_usage = any(path[-1] == "error" and "pars" in path[0] for path in calls)
    return statement.is_a(ast.Raise) or gives_usage or any(path[-1] in EXITS for path in calls)


def leave_of(block: list[Statement], program: Program) -> Statement | None:
    """The statement with which a block gives up, itself or through a function such as `die()`."""
    for statement in block:
        if statement.is_a(ast.Return, ast.Break, ast.Continue) or ends_script(statement):
            return statement
        for definition in program.called_by(statement) if statement.is_a(ast.Expr) else []:
            if ends_script(definition.branch("body")[-1]):
                return definition.branch("body")[-1]
    return None


def rest_of_block(statement: Statement) -> list[Statement]:
    if statement.is_a(ast.ExceptHandler):
        return []
    return flattened(statement.block[statement.block.index(statement) + 1 :])


def following(statement: Statement, leave: Statement, program: Program) -> list[Statement]:
    """What would have come after `statement`, had `leave` not been reached there."""
    found: list[Statement] = []
    starts = [statement]
    for start in starts:
        found += rest_of_block(start)
        for ancestor in start.ancestors():
            if ancestor.is_a(*LOOPS) and leave.is_a(ast.Break, ast.Continue):
                return found
            found += rest_of_block(ancestor)
        if leave.is_a(ast.Return):
            return found
        if start.function:
            users = [it for it in program.statements if start.function in program.named_by(it)]
            starts += [it for it in users if it not in starts]
        elif start.file != program.script:
            found += flattened(program.files[program.script])
    return found


def detour(
    statement: Statement, taken: list[Statement], skipped: list[Statement], program: Program
) -> Detour:
    leave = leave_of(taken, program)
    left = following(statement, leave, program) if leave else []
    return Detour(statement, taken, skipped, left, leave)


def detours_of_try(statement: Statement, program: Program) -> Iterator[Detour]:
    """`with suppress(...)` is a `try` whose one handler is empty."""
    body = flattened(statement.branch("body"))
    for handler in statement.branch("handlers") or [statement]:
        if handler.words and handler.words <= STOPS:
            continue
        taken = handler.branch("body") if handler is not statement else []
        whole = detour(statement, taken, [], program)
        for place, raiser in enumerate(body):
            skipped = body[place:] + flattened(statement.branch("orelse"))
            yield whole._replace(skipped=skipped, raiser=raiser)


def detours_at(statement: Statement, program: Program) -> Iterator[Detour]:
    body, orelse = statement.branch("body"), statement.branch("orelse")
    if statement.is_a(ast.If):
        if "__main__" in statement.texts:
            return
        yield detour(statement, orelse, flattened(body), program)
        yield detour(statement, body, flattened(orelse), program)
    elif statement.is_a(*LOOPS):
        yield Detour(statement, [], flattened(body), [])
    elif statement.is_a(ast.Assert):
        yield Detour(statement, [], [], following(statement, statement, program), statement)
    elif statement.branch("handlers") or statement.is_a(ast.With) and "suppress" in statement.words:
        yield from detours_of_try(statement, program)


def catches_everything(found: Detour) -> bool:
    """Whether the handler names no particular error. To frameworks, RuntimeError is any."""
    handler = found.taken[0].parent if found.taken else found.statement
    assert handler
    return not handler.words or bool(handler.words & {"Exception", "BaseException", "RuntimeError"})
