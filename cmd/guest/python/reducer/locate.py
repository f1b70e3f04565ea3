"""Marks where a program fails: first by the stack of its first run, then by its trace."""

from __future__ import annotations

import ast
import os
import re
from typing import Any

from .merge import Merger, Unmergeable, read
from .names import is_main_guard
from .printer import source, text_of
from .trace import Operation, Trace
from .tree import (
    CHECKS,
    DEFINITIONS,
    FAILS,
    SPOILS,
    Node,
    ancestors,
    find_mark,
    header,
    last_name,
    mark_of,
    parse,
    statement_of,
    walk,
)

TELLING = re.compile(r"(assert\w*|p?print|write|debug|info|warn\w*|error|_?exit|quit)$")


def only_tells(marked: Node) -> bool:
    """Whether the mark is where a wrong result is noticed, and not where it is made."""
    if isinstance(marked, ast.Call):
        return bool(TELLING.match(last_name(marked)))
    if isinstance(marked, ast.Expr):
        return last_name(marked.value).startswith("assert")
    return isinstance(marked, (*CHECKS, ast.Raise))


def statement_at(tree: Node, line: int) -> Node:
    before = [it for it in walk(tree) if isinstance(it, ast.stmt) and it.lineno <= line]
    exact = [it for it in before if any(getattr(at, "lineno", 0) == line for at in header(it))]
    return next(reversed(exact or before), None)


def printing(program: str, line: int) -> list[str]:
    """The program with a print of what the statement at that line computes or changes."""
    tree = parse(program)
    statement = statement_at(tree, line)
    if isinstance(statement, ast.Expr):
        statement.value = ast.Call(ast.Name("print", ast.Load()), [statement.value], [])
        return [text_of(tree)]
    owner = statement.up
    if not isinstance(statement, (ast.Assign, ast.AugAssign)):
        return []
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    for _, block in ast.iter_fields(owner):
        if isinstance(block, list) and statement in block:
            block.insert(block.index(statement) + 1, parse(f"print({source(target)})").body[0])
    return [text_of(tree)]


def marked_text(tree: Node, node: Node) -> str:
    node.mark = FAILS
    text = text_of(tree, marks=True)
    del node.mark
    return text


def starting_points(script: str, frames: list[Any], hangs: bool) -> tuple[list[str], list[str]]:
    """Marked programs, the best first, and the modules in them. `frames` are innermost first."""
    places: dict[int, Node] = {}

    def find_frames(path: str, tree: Node) -> None:
        for depth, (file, line) in enumerate(frames):
            if os.path.abspath(file) == path:
                places[depth] = statement_at(tree, line)

    def marked_versions(tree: Node) -> list[str]:
        present = set(map(id, walk(tree)))
        stack = [places[it] for it in sorted(places) if id(places[it]) in present]
        loops = [at for it in stack for at in ancestors(it) if hangs and isinstance(at, ast.While)]
        places.clear()
        return [marked_text(tree, it) for it in stack[:1] + loops] or [text_of(tree)]

    merger, programs = Merger(script, find_frames), []
    try:
        programs = marked_versions(merger.merge())
    except (Unmergeable, SyntaxError, OSError):
        places.clear()
    alone = read(script)
    find_frames(script, alone)
    programs += marked_versions(alone) + ([] if hangs else [text_of(alone)])
    return list(dict.fromkeys(programs)), merger.files[1:]


def guard_of(node: Node) -> Node:
    for outer in ancestors(node):
        if isinstance(outer, (*DEFINITIONS, ast.ExceptHandler)):
            break
        if isinstance(outer, ast.If) and not is_main_guard(outer):
            return outer
    return node


def narrowed(trace: Trace, marked: Node, fails: bool) -> tuple[Node, list[Operation]]:
    """The node to mark, and its operations."""
    if isinstance(marked, ast.Raise):
        marked = guard_of(marked)
    if marked:
        culprit = None if isinstance(marked, ast.While) else trace.failed_at(marked)
    else:
        errors = [it for it in trace.operations.values() if it.error] if fails else []
        culprit = max(errors, key=lambda it: (it.error, it.place), default=trace.printed)
    if not culprit:
        return marked, trace.at(marked)[-8:] if marked else []
    site = culprit.site
    if only_tells(site) and not trace.mentioned(culprit.texts) and guard_of(site) is not site:
        return guard_of(site), trace.at(guard_of(site))[-8:]
    is_operation = isinstance(site, ast.expr) and culprit.how in ("call", "member", "operate")
    is_operation &= not isinstance(getattr(site, "ctx", None), ast.Store)
    return site if is_operation else statement_of(site), [culprit]


def fails_on_missing_state(trace: Trace) -> bool:
    """What should have set it did nothing, and would be removed without changing the error."""
    marked = find_mark(trace.tree)
    failed = trace.failed_at(statement_of(marked)) if marked else None
    inputs = trace.mentioned(failed.texts) if failed else []
    return any(it.how == "member" and "none" in it.flags for it in inputs)


def refined(trace: Trace, fails: bool) -> list[str]:
    """The program with its mark narrowed to one operation, with and without that of a NaN."""
    best, operations = narrowed(trace, find_mark(trace.tree), fails)
    if best is None:
        return []
    tree = parse(trace.program)
    nodes, places = walk(tree), {id(node): place for place, node in enumerate(trace.sites)}
    for node in filter(mark_of, nodes):
        del node.mark
    nodes[places[id(best)]].mark = FAILS
    programs = [text_of(tree, marks=True)]
    origin = trace.nan_origin(operations)
    if origin and isinstance(origin.site, ast.expr) and origin.how in ("call", "operate"):
        nodes[places[id(origin.site)]].mark = SPOILS
        programs.insert(0, text_of(tree, marks=True))
    return programs
