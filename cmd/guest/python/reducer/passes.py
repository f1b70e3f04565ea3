"""The kinds of edit, in the order in which the search should try them."""

from __future__ import annotations

import ast
from functools import partial
from typing import Any, Callable, NamedTuple

from . import expressions, inline, loops, statements
from .draft import Draft, Edits, Knowledge
from .flatten import Plan, plans
from .layout import count_tokens
from .names import Names
from .printer import source, text_of
from .tree import DEFINITIONS, DISPLAYS, LOOPS, Node, is_literal, parse, walk

# Unrolled loops may make a straight line this long, or this much longer; it then shrinks fast.
# Not so under a check, which ties all the steps of a loop together.
LONGEST_FLAT, MOST_GROWTH = 1500, 1.5


class Unusable(Exception):
    """An edit turned out to have no result."""


class Pass(NamedTuple):
    edits: Callable[[Draft], Edits]
    tier: int  # one is begun only when the lower ones have nothing left to do
    chunked: bool = False  # many of its edits can be made at once
    traced: bool = False  # it needs a trace of the program as it is
    sweeps: bool = True  # what it leaves unused goes too
    may_grow: bool = False
    renumbers: bool = False  # it counts rounds anew, so another number may be the one that cures


def code_size(tree: Node) -> int:
    """Without its data."""
    tables: list[Node] = [it for it in walk(tree) if isinstance(it, DISPLAYS) and is_literal(it)]
    data = sum(count_tokens(source(it)) for it in tables if not is_literal(it.up))
    return count_tokens(text_of(tree)) - data


def straight_line(plan: Plan, room: float, may_roll: bool) -> Node:
    """Nothing if it does not fit."""
    tree = plan.write()
    if tree and may_roll and code_size(tree) > room:
        loops.roll_all(tree)
    return tree if tree and code_size(tree) <= room else None


def adopt(draft: Draft, plan: Plan, room: float) -> None:
    tree = straight_line(plan, room, not draft.careful)
    if tree is None:
        raise Unusable
    draft.tree.body = tree.body
    names = Names(draft.tree)
    names.used |= draft.names.used  # so that the imports which it no longer needs go
    draft.names, draft.outlines = names, draft.outlines_now()


def flatten(draft: Draft) -> Edits:
    knowledge = draft.knowledge
    # A trace does not follow what is stored in the script's own objects, or in a file.
    if not knowledge.trace or draft.loss or not draft.of(*DEFINITIONS, *LOOPS, ast.If):
        return
    size = code_size(draft.tree)
    is_first = knowledge.cures is None and not draft.tells
    room = max(LONGEST_FLAT, size * MOST_GROWTH) if is_first else size - 1
    may_make_up = knowledge.cures not in (None, ["values"]) and not draft.careful
    for plan in plans(knowledge.trace, draft.careful):
        if may_make_up or not plan.made_up:
            yield partial(adopt, draft, plan, room)


PASSES = {
    "flatten": Pass(flatten, 0, traced=True, may_grow=True, renumbers=True),
    "repeats": Pass(loops.repeats, 0, renumbers=True),
    "workers": Pass(expressions.workers, 0),
    "data sets": Pass(expressions.data_sets, 0, traced=True, may_grow=True),
    "unrun": Pass(statements.unrun, 0, chunked=True, traced=True),
    "unused": Pass(statements.unused, 0, chunked=True),
    "statements": Pass(statements.statements, 0, chunked=True),
    "elements": Pass(expressions.elements, 1, chunked=True),
    "rounds": Pass(loops.counted_loops, 1, traced=True, renumbers=True),
    "settings": Pass(expressions.settings, 1, chunked=True, traced=True),
    "made values": Pass(expressions.made_values, 1, traced=True),
    "trimmings": Pass(statements.trimmings, 1, chunked=True),
    "blocks": Pass(statements.blocks, 1),
    "iterations": Pass(statements.iterations, 1),
    "functions": Pass(inline.functions, 1),
    "classes": Pass(inline.classes, 1),
    "file contents": Pass(expressions.file_contents, 2, traced=True, may_grow=True),
    "columns": Pass(expressions.columns, 2, chunked=True),
    "literal items": Pass(expressions.literal_items, 2),
    "bypass": Pass(expressions.bypass, 2),
    "parameters": Pass(inline.parameters, 2),
    "variables": Pass(inline.variables, 2),
    "arguments": Pass(expressions.arguments, 3),
    "numbers": Pass(expressions.numbers, 3),
    "lone statements": Pass(statements.statements, 3, sweeps=False),
    "imports": Pass(statements.imports, 3),
}


def edited(draft: Draft, chosen: Pass, edits: list[Any], cost: Any) -> dict[str, Any] | None:
    for edit in edits:
        edit()
    if draft.kept & set(map(id, draft.names.remove_orphans())):
        return None
    if chosen.sweeps:
        draft.names.remove_unused()
    if draft.outlines_now() != draft.outlines or not (chosen.may_grow or draft.cost() < cost):
        return None
    return draft.as_candidate() if draft.keeps_loss() else None


def candidates(request: dict[str, Any], knowledge: Knowledge) -> dict[str, Any]:
    """Up to `wanted` of them, each by `chunk` edits, from edit `at` on."""
    chosen, at, chunk = PASSES[request["pass"]], request["at"], request["chunk"]
    found: list[dict[str, Any]] = []
    cost = None
    while True:
        draft = Draft(parse(request["program"]), knowledge)
        edits, cost = list(chosen.edits(draft)), cost or draft.cost()
        if at >= len(edits) or len(found) == request["wanted"]:
            return {"candidates": found, "next": at, "count": len(edits)}
        try:
            result = edited(draft, chosen, edits[at : at + chunk], cost)
        except Unusable:
            result = None
        except (AttributeError, IndexError, TypeError, ValueError, StopIteration):
            result = None  # edits that were made together left no tree
        found += [{**result, "at": at}] if result else []
        at += chunk
