"""A program that is being edited, and the rules that every edit must keep."""

from __future__ import annotations

import ast
import math
from typing import Any, Callable, Iterator

from .dependence import feeding
from .layout import break_lines, count_tokens
from .locate import only_tells
from .lost import Loss, Missing
from .names import Names
from .printer import source, text_of
from .trace import Trace
from .tree import (
    CHECKS,
    DEFINITIONS,
    FAILS,
    IMPORTS,
    LOOPS,
    SPOILS,
    Node,
    ancestors,
    clone,
    find_mark,
    is_literal,
    kind,
    last_name,
    mark_of,
    name,
    operands,
    parse,
    replace,
    statement_of,
    walk,
)

Edit = Callable[[], object]
Edits = Iterator[Edit]

# In tokens: worth paying to be rid of.
SCAFFOLDING, FILE = 8, 60


class Knowledge:
    """What is known of the bug, whatever the program."""

    def __init__(self) -> None:
        self.has_good = False  # every candidate must also run cleanly somewhere
        self.is_error = False  # an exception, a crash or a hang
        self.lacks_state = False  # it fails on an attribute that is None, as a `grad` can be
        self.missing = Missing()
        self.loaded: list[str] = []
        self.cures: list[str] | None = None  # once they have been sought
        self.trace: Trace | None = None
        self.files: set[str] = set()  # beside the script


def outline(marked: Node) -> str:
    """What must stay of a marked node: all but its operands."""
    if isinstance(marked, CHECKS):
        copy = clone(marked)
        walk(copy)
        for operand in operands(copy):
            replace(operand, name("_"))
        return source(copy.test) + str(all(map(is_literal, operands(marked))))
    signs = [getattr(marked, "op", None), *getattr(marked, "ops", [])]
    return " ".join([kind(marked), last_name(marked), *map(kind, signs)])


class Draft:
    def __init__(self, tree: Node, knowledge: Knowledge) -> None:
        self.tree, self.knowledge = tree, knowledge
        self.nodes = walk(tree)
        self.names = Names(tree)
        marks = {mark_of(it): it for it in self.nodes}
        self.marked = marks.get(FAILS)
        # Only a change that keeps the meaning can be trusted with a wrong result.
        tells = only_tells(self.marked) if self.marked else not knowledge.is_error
        self.tells = tells or knowledge.lacks_state
        is_wrong_result = self.tells and SPOILS not in marks and not knowledge.has_good
        self.kept = self.find_kept() if is_wrong_result else set()
        # A name that was lost is a wrong result too, but only the way that it took matters.
        self.loss = self.find_loss()
        way = set(map(id, self.loss.statements)) if self.loss else set()
        self.spare = self.find_spare(way - self.kept)
        self.kept |= way
        self.careful = is_wrong_result or bool(self.loss)
        self.outlines = self.outlines_now()

    def find_kept(self) -> set[int]:
        if self.marked:
            return feeding(self.tree, self.marked)
        return {id(it) for it in self.of(ast.stmt) if not isinstance(it, (*DEFINITIONS, *IMPORTS))}

    def find_loss(self) -> Loss | None:
        """In the tree as it now is."""
        marked = find_mark(self.tree)
        if marked is None or self.knowledge.has_good:
            return None
        loss = Loss(self.tree, marked, self.knowledge.missing, only_tells(marked))
        return loss if loss.anchors else None

    def find_spare(self, way: set[int]) -> set[int]:
        """The expressions in those statements that may change, as keeps_loss() guards enough."""
        if not way:
            return set()
        spare = [it for it in self.of(ast.Dict) if id(statement_of(it)) in way]
        if isinstance(self.marked, ast.expr) and id(statement_of(self.marked)) in way:
            spare += ancestors(self.marked)
        return set(map(id, spare))

    def keeps_loss(self) -> bool:
        """Whether the edits have left all that gave a lost name, each with a way to the lookup."""
        if not self.loss:
            return True
        now = self.find_loss()
        return now is not None and len(now.anchors) >= len(self.loss.anchors)

    def outlines_now(self) -> set[str]:
        return {mark_of(it) + outline(it) for it in walk(self.tree) if mark_of(it)}

    def of(self, *kinds: Any) -> list[Node]:
        return [it for it in self.nodes if isinstance(it, kinds)]

    def value_of(self, node: Node) -> dict[str, Any]:
        return self.knowledge.trace.values.get(source(node), {}) if self.knowledge.trace else {}

    def weight(self, text: str) -> int:
        texts = {it.value for it in walk(self.tree) if isinstance(it, ast.Constant)}
        return count_tokens(text) + FILE * len(texts & self.knowledge.files)

    def cost(self) -> tuple[float, ...]:
        """Every edit lowers this, so the search ends."""
        nodes, text = walk(self.tree), text_of(self.tree)
        scaffolding = sum(
            isinstance(it, (*DEFINITIONS, *LOOPS, ast.comprehension, ast.Yield)) for it in nodes
        )
        scaffolding += sum(kind(it) == "ClassDef" or is_unpacking(it) for it in nodes)
        numbers = [it.value for it in nodes if type(getattr(it, "value", None)) is int]
        places = [place for place, it in enumerate(nodes) if isinstance(it, IMPORTS)]
        return (
            self.weight(text) + SCAFFOLDING * scaffolding,
            sum(math.log2(abs(it) + 1) for it in numbers) + len(text) / 1000,
            sum(places),
        )

    def as_candidate(self) -> dict[str, Any] | None:
        """Nothing if it is not valid Python."""
        program, text = text_of(self.tree, marks=True), text_of(self.tree, spaced=True)
        try:
            compile(program, "", "exec", dont_inherit=True)
            tidy = break_lines(text)
            if ast.dump(ast.parse(tidy)) != ast.dump(ast.parse(text)):
                tidy = text
        except (SyntaxError, ValueError):
            return None
        return {
            "program": program,
            "text": tidy,
            "tokens": count_tokens(text),
            "weight": self.weight(text),
            "careful": self.careful,
            "imports": early_imports(self.tree, self.knowledge.loaded),
        }


def early_imports(tree: Node, loaded: list[str]) -> str:
    """Those that a fork server can make for it; it may do without those after the "#"."""
    found = ""
    for statement in tree.body:
        if {"environ", "putenv"} & set(map(last_name, walk(statement))) or "sys.path" in source(
            statement
        ):
            break
        if isinstance(statement, IMPORTS) and not mark_of(statement):
            found += source(statement) + "\n"
    later = [it for it in loaded if f" {it.split('.')[0]}" in found]
    return found + "#\n" * bool(later) + "".join(f"import {it}\n" for it in later)


def is_unpacking(node: Node) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)


def candidate(program: str, knowledge: Knowledge) -> dict[str, Any] | None:
    return Draft(parse(program), knowledge).as_candidate()
