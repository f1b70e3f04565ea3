"""Writes a seed into a program that shows its bug only under some."""

from __future__ import annotations

import ast
import re

from .names import spell_module
from .printer import text_of
from .tree import IMPORTS, Node, constant, last_name, parse, walk

# A module, how one can tell that it draws, and how to seed it.
SEEDS = (
    ("random", r"(?<![\w.])random\.|from random ", "seed"),
    ("numpy", r"\.random\.(?!default_rng|RandomState)|numpy\.random import", "random.seed"),
    ("paddle", r"\bpaddle\b", "seed"),
    ("torch", r"\btorch\b", "manual_seed"),
    ("mindspore", r"\bmindspore\b", "set_seed"),
    ("tensorflow", r"\btensorflow\b", "random.set_seed"),
)
GENERATORS = ("default_rng", "RandomState", "Random", "SeedSequence", "PCG64")


def seeded(program: str, seed: int) -> Node:
    tree = parse(program)
    text, calls = text_of(tree), []
    for module, draws, function in SEEDS:
        if re.search(draws, text):
            calls += parse(f"{spell_module(tree, module)}.{function}({seed})").body
    for node in walk(tree):
        if isinstance(node, ast.Call) and last_name(node) in GENERATORS and not node.args:
            node.args, node.keywords = [constant(seed)], []
    place = max((i + 1 for i, it in enumerate(tree.body) if isinstance(it, IMPORTS)), default=0)
    tree.body[place:place] = calls
    return tree
