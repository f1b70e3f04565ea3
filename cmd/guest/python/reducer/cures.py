"""Small changes that make whole families of bugs go away.

One that cures the original must cure every candidate too. That is what keeps the cause in
sight: a matrix of zeros has no Cholesky factor either, but float64 does not help it.
"""

from __future__ import annotations

import ast
from typing import Callable

from .dependence import feeding
from .printer import source, text_of
from .tree import (
    Node,
    assignment,
    clone,
    dotted,
    find_mark,
    last_name,
    mark_of,
    operands,
    parse,
    replace,
    statement_of,
    walk,
)

WIDER = {
    **dict.fromkeys(["float16", "bfloat16", "float32"], "float64"),
    **dict.fromkeys(["int8", "uint8", "int16", "int32"], "int64"),
    "half": "double",
}
TINY = 1e-4
DEGENERATE = ("0", "0.0", "None", "[]", "()", "{}")
MOST_SUSPECTS = 8


def precision(node: Node) -> None:
    if isinstance(node, ast.Attribute):
        node.attr = WIDER.get(node.attr, node.attr)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        node.value = WIDER.get(node.value, node.value)


def epsilon(node: Node) -> None:
    if isinstance(node, ast.Constant) and isinstance(node.value, float) and 0 < node.value < TINY:
        node.value = 0.1


def in_place(node: Node) -> None:
    if isinstance(node, ast.AugAssign) and dotted(node.target) and not mark_of(node):
        replace(node, assignment(node.target, ast.BinOp(clone(node.target), node.op, node.value)))


def workers(node: Node) -> None:
    if isinstance(node, ast.keyword) and node.arg == "num_workers":
        node.value = ast.Constant(0)


# lib/report/cures.c has the words for each.
CURES: dict[str, Callable[[Node], None]] = {
    "precision": precision,
    "epsilon": epsilon,
    "in-place": in_place,
    "workers": workers,
}


def counts_rounds(node: Node) -> bool:
    return last_name(node.up) == "range" and isinstance(node.up.up, ast.For)


def swap(tree: Node, old: int, new: int) -> None:
    """A loop's count stays if the number is elsewhere too: the loop may use up that many items."""
    constants = (it for it in walk(tree) if isinstance(it, ast.Constant))
    equal = [it for it in constants if type(it.value) is int and it.value == old]
    for node in [it for it in equal if not counts_rounds(it)] or equal:
        node.value = new


def suspects(program: str) -> list[str]:
    """Changes to the numbers that may have left an operand zero or empty, the nearest first."""
    tree = parse(program)
    marked = find_mark(tree)
    if marked is None or any(source(it) in DEGENERATE for it in operands(marked)):
        return []
    kept = feeding(tree, marked)
    constants = [it for it in reversed(walk(tree)) if type(getattr(it, "value", None)) is int]
    sizes = dict.fromkeys(
        it.value for it in constants if id(statement_of(it)) in kept and it.value > 1
    )
    return [f"{it} to {new}" for it in list(sizes)[:MOST_SUSPECTS] for new in (1, it * 16)]


def cured(program: str, swaps: list[str]) -> dict[str, str]:
    """The program under each cure that changes it."""
    variants = {}
    for title, cure in CURES.items():
        tree = parse(program)
        for node in walk(tree):
            cure(node)
        variants[title] = text_of(tree, marks=True)
    for title in (it for it in swaps if " to " in it):
        tree = parse(program)
        swap(tree, *map(int, title.split(" to ")))
        variants[title] = text_of(tree, marks=True)
    variants["values"] = program.replace("__fails__.sees(", "__fails__.swaps(")
    return {title: text for title, text in variants.items() if text != program}
