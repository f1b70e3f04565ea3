"""Writes a seed into a program that shows its bug only under some."""

from __future__ import annotations

import ast
import re

from _repro_frameworks import PROJECTS

from .names import spell_module
from .printer import text_of
from .tree import IMPORTS, Node, constant, last_name, parse, walk

# A module, how one can tell that it draws, and how to seed it. The frameworks come last.
SEEDS = [("random", r"(?<![\w.])random\.|from random ", "seed")] + [
    (it["module"], it.get("draws", rf"\b{it['module']}\b"), it["seed"])
    for it in sorted(PROJECTS, key=lambda project: project.get("kind") == "framework")
    if "seed" in it
]
GENERATORS = ("default_rng", "RandomState", "Random", "SeedSequence", "PCG64")


def seeded(program: str, seed: int) -> Node:
    tree = parse(program)
    text, calls = text_of(tree), []
    for module, draws, function in SEEDS:
        if any(re.search(sign, text) for sign in draws.splitlines()):
            calls += parse(f"{spell_module(tree, module)}.{function}({seed})").body
    for node in walk(tree):
        if isinstance(node, ast.Call) and last_name(node) in GENERATORS and not node.args:
            node.args, node.keywords = [constant(seed)], []
    place = max((i + 1 for i, it in enumerate(tree.body) if isinstance(it, IMPORTS)), default=0)
    tree.body[place:place] = calls
    return tree
