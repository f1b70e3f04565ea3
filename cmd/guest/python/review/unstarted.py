"""Work that nothing skipped, since nothing ever started it."""

from __future__ import annotations

import ast
import re
from typing import Iterator

from .course import Course, Gap, asks_machine
from .detours import ends_script
from .lacks import GPU
from .program import DEFINITIONS, FUNCTIONS, Statement, flattened

# Names of a function that is meant to be started, as against a helper.
ENTRIES = re.compile(r"(?i)main|run|test\w*|\w*(?:repro|bug|trigger)\w*")
# All that a script which only prints can say for itself.
EXCUSES = re.compile(r"(?i)\bskip|usage|no module|install|跳过|用法|安装")


def is_meant_to_run(definition: Statement, expected: list[str]) -> bool:
    inside = flattened(definition.branch("body"), True)
    if any(text in said for text in expected for it in inside for said in it.texts):
        return True
    if definition.is_a(ast.ClassDef):
        return "TestCase" in definition.words
    return not definition.parameters() and bool(ENTRIES.fullmatch(definition.node.name))


def uncalled(course: Course, expected: list[str]) -> Iterator[Gap]:
    program, work = course.program, course.work
    ran = course.ran if course.events else course.surely_called()
    # A function that only a skipped branch would call is that branch's concern.
    passed_by = [it for detour in course.detours for it in detour.skipped + detour.left]
    excused = set(program.reached_from(passed_by) if course.events else [])
    named = {it for user in program.statements for it in program.named_by(user)}
    was_done = work.was_done(ran)
    for definition in flattened(program.files[program.script], True):
        if not definition.is_a(*DEFINITIONS) or definition.function:
            continue
        body = [it for it in flattened(definition.branch("body"), True) if it.function]
        if any(it in ran or it in excused for it in body) or not work.can_fail(body):
            continue
        may_run_unseen = definition in named and course.is_compiled and definition.is_a(*FUNCTIONS)
        is_entry = not definition.parent and is_meant_to_run(definition, expected)
        if not was_done or (is_entry and not may_run_unseen):
            yield Gap("not-called", definition.node.name, definition)


def skipped_tests(course: Course, reason: str) -> Iterator[Gap]:
    """A test for another system, or another release, is not the one that shows a bug here."""
    for statement in course.program.statements:
        if any(re.match(r"(importor)?skip", word) for word in statement.words):
            guards = [] if statement.is_a(*FUNCTIONS) else list(statement.ancestors())
            asking = [statement, *guards, *course.setters(statement)]
            if not any(map(asks_machine, asking)) and not course.asks_version(statement):
                yield Gap("suspect-skip", reason, statement)


def excuses(course: Course) -> Iterator[Gap]:
    """Where a script does nothing but print, its words are all that there is."""
    calling = [it for it in course.program.statements if it.calls and not ends_script(it)]
    if course.work.statements or any(it.calls[0] != ["print"] for it in calling):
        return
    for statement in calling:
        said = " ".join(statement.texts)
        if statement in course.ran and statement.words == {"print"}:
            if GPU.search(said):
                yield Gap("no-gpu", "", statement)
            elif EXCUSES.search(said):
                yield Gap("only-prints", said, statement)
