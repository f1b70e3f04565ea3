"""Whether a detour lost work that matters, and why."""

from __future__ import annotations

import ast
import importlib.util
import re
from typing import Iterator

from .course import Course, Gap
from .detours import Detour, catches_everything, ends_script, rest_of_block
from .lacks import COMMANDS, GPU, Lack, is_question, spread
from .program import LOOPS, Statement, flattened
from .work import SERVANTS


def lost_work(course: Course, detour: Detour, lack: Lack | None) -> list[Statement]:
    """A `raise` under a condition is a check that passed, unless a device or a tool was lacking."""
    ran = course.ran_despite(detour)
    lost = course.work.within(it for it in detour.skipped + detour.left if it not in ran)
    raising = list(detour.left) if lack else []
    if lack and lack.kind in ("no-gpu", "no-module", "no-command"):
        if detour.taken or detour.statement is not lack.statement or is_question(lack.statement):
            raising += detour.skipped
    reached = course.program.reached_from(it for it in raising if it not in ran)
    lost += [it for it in reached if it.is_a(ast.Raise) and it is not detour.raiser]
    if not detour.raiser or not course.events:
        return lost
    return [it for it in lost if it not in ran or course.events.at(it, "raised")]


def is_empty_default(statement: Statement) -> bool:
    """As `rows = np.empty((0, 3))` is: work on that tries nothing."""
    shapes = [it for it in statement.nodes if isinstance(it, ast.Tuple) and it.elts]
    has_no_rows = any(0 in map(vars(it.elts[0]).get, ("value", "n")) for it in shapes)
    return statement.is_a(ast.Assign) and bool(statement.words & {"empty", "zeros"}) and has_no_rows


def has_fallback(course: Course, detour: Detour, lost: list[Statement]) -> bool:
    """Whether the work was done in another way, or went on without what was to be added to it."""
    work, ran = course.work, course.ran_despite(detour)
    if detour.leave and not detour.leave.is_a(ast.Return):
        return False
    instead = flattened(detour.taken)
    # After `if found: return ...`, the rest of the block is the other branch.
    if any(
        it.is_a(ast.Return, ast.Continue) and it.parent is detour.statement for it in detour.skipped
    ):
        instead += rest_of_block(detour.statement)
    if any(it in ran for it in work.within(instead)):
        return True
    if detour.statement.is_a(*LOOPS):
        return False
    own = [it for it in detour.skipped + detour.left if it in lost or work.within([it])]
    made = own[-1].binds | own[-1].changes if own else set()
    if own and detour.leave and not own[-1].is_a(ast.Return):
        return False
    if any(map(is_empty_default, (it for it in ran if it.binds & made))):
        return False
    later = {
        it
        for it in ran
        if it.line > detour.statement.line or it.function is not detour.statement.function
    }
    made = spread(made, later - work.statements, lambda it: it.binds)
    users = [it for it in later if it.reads & made - set(course.program.definitions)]
    return any(it in ran for it in work.within(users))


def is_optional(course: Course, detour: Detour, lack: Lack) -> bool:
    """An argument, a variable or a plot may be an option, whose absence is the usual thing."""
    is_servant = lack.kind == "no-module" and lack.subject.split(".")[0] in SERVANTS
    if lack.kind not in ("no-argument", "no-variable") and not is_servant:
        return False
    if detour.leave and (ends_script(detour.leave) or detour.leave.is_a(ast.Assert)):
        return False
    said = " ".join(text for it in flattened(detour.taken) for text in it.texts)
    if lack.kind == "no-variable" and not detour.leave and lack.subject not in said:
        return True
    return course.work.was_done(course.ran_despite(detour), counts_prints=True)


def checks_own_output(course: Course, detour: Detour, lack: Lack) -> bool:
    """A script that fails because a library wrote no file has found its bug."""
    if lack.kind != "no-file" or detour.raiser or not course.events:
        return False
    names = {*lack.statement.texts, *lack.statement.reads} - set(course.program.imports)
    for statement in course.ran:
        calls_library = any(path[0] in course.work.libraries for path in statement.calls)
        if statement.line < lack.statement.line and (calls_library or statement.changes):
            if names & {*statement.texts, *statement.reads}:
                return True
    return False


def gap_of_lack(course: Course, detour: Detour, lack: Lack) -> Gap | None:
    lost = lost_work(course, detour, lack)
    # `continue` and `return` skip, for the GPU, lines that have run for the CPU.
    if lack.kind == "no-gpu" and detour.leave and detour.leave.is_a(ast.Continue, ast.Return):
        lost += course.work.within(detour.left)
    if not lost or has_fallback(course, detour, lost) or is_optional(course, detour, lack):
        return None
    if checks_own_output(course, detour, lack):
        return None
    return Gap(lack.kind, lack.subject, detour.statement)


def gap_of_condition(course: Course, detour: Detour) -> Gap | None:
    """With no lack behind it, a condition counts only if it is fixed, and nothing else was done."""
    lack = course.lack_behind(detour)
    if lack:
        return gap_of_lack(course, detour, lack)
    if course.is_fixed(detour.statement) or (
        detour.leave and course.asks_version(detour.statement)
    ):
        lost = lost_work(course, detour, None)
        if lost and not course.work.was_done(course.ran_despite(detour), counts_prints=True):
            return Gap("not-reached", "", detour.statement)
    return None


def gap_of_error(course: Course, detour: Detour, raiser: Statement) -> Gap | None:
    """An error may be meant: its handler names it, or it came at the end of the work."""
    events = course.events
    if detour.leave and detour.leave.is_a(ast.Raise) and not detour.leave.node.exc:
        return None
    if not events:
        if course.work.can_fail([raiser]):
            return Gap("cut-short", "", raiser)
        return gap_of_condition(course, detour)

    lack = course.lack_behind(detour)
    if lack and lack.kind.startswith("no-"):
        return gap_of_lack(course, detour, lack)
    lost = lost_work(course, detour, None)
    is_typo = lack and catches_everything(detour) and course.work.can_fail([raiser])
    if not (lost or is_typo) or has_fallback(course, detour, lost):
        return None
    if lack:
        return Gap(lack.kind, lack.subject, raiser)
    error = events.at(raiser, "raised")[0].subject
    is_unfinished = any(it not in course.ran for it in lost) or not course.work.within([raiser])
    # After an error that a test is for, at most a check of the result is left.
    unrun = [it for it in lost if it not in course.ran and not it.is_a(ast.Assert)]
    is_raised_by_script = any(
        it.is_a(ast.Raise) and events.at(it, "raised")
        for it in course.program.reached_from([raiser])
    )
    loses_much = len(unrun) > 1 and not is_raised_by_script
    if events.at(raiser, "misuse") or loses_much or (catches_everything(detour) and is_unfinished):
        return Gap("cut-short", error, raiser)
    return Gap("hidden" if catches_everything(detour) else "swallowed", error, raiser)


def gap_of(course: Course, detour: Detour) -> Gap | None:
    if detour.raiser:
        return gap_of_error(course, detour, detour.raiser)
    return gap_of_condition(course, detour)


def only_probes_system(course: Course, gap: Gap) -> bool:
    """A script with no third-party library that catches the system's refusal has its answer."""
    if gap.kind not in ("hidden", "swallowed") or not course.events:
        return False
    modules = {path.split(".")[0] for path in course.program.imports.values()}
    # The review's own Python sees only the standard library.
    is_standard = all(map(importlib.util.find_spec, modules))
    errors = course.events.at(gap.statement, "raised")
    return is_standard and all("OSError" in error.details for error in errors)


def missing_commands(course: Course) -> Iterator[Gap]:
    """A command that lacked something says so by its status, which a script may not look at."""
    for statement, lack in course.lacks.by_statement.items():
        if lack.kind in ("no-gpu", "no-argument") or not statement.words & COMMANDS:
            continue
        if statement not in course.ran or any(map(GPU.match, statement.texts)):
            continue
        later = [it for it in course.ran if it.line > statement.line]
        goes_on = course.work.within(it for it in later if not it.reads & statement.binds)
        if not goes_on or re.search(r"\.(py|sh)\b", " ".join(statement.texts)):
            yield Gap(lack.kind, lack.subject, statement)


def skips(course: Course) -> Iterator[Gap]:
    yield from filter(None, (gap_of(course, detour) for detour in course.detours))
    yield from missing_commands(course)
