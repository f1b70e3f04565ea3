"""How values get from one name to another, by names alone. It errs towards too many ways.

A place is a variable, ".name" for what a method returns, or a string that may name a file.
A class stands for each `self` in it, and a function for what it returns.
"""

from __future__ import annotations

import ast
import builtins
from collections import Counter
from typing import Iterable, NamedTuple

from .calls import bind, calls_of
from .dependence import CHANGING, only_logs
from .names import bound, imported, is_load, key_of, targets_of
from .printer import source
from .tree import (
    DEFINITIONS,
    FUNCTIONS,
    Node,
    ancestors,
    header,
    kind,
    last_name,
    scope_of,
    statement_of,
    walk,
)

PARTS = ("Attribute", "Subscript", "Name")


class Step(NamedTuple):
    """A statement hands what is in any of `sources` to each of `sinks`."""

    statement: Node
    sources: set[str]
    sinks: set[str]

    def joins(self, starts: set[str], ends: set[str]) -> bool:
        """`net = net.half()` moves a value on, where `net.train()` leaves it in its place."""
        sources, sinks = self.sources & starts, self.sinks & ends
        if len(sources | sinks) == 1:
            sinks &= bound(header(self.statement))
        return bool(sources and sinks)


def place_of(node: Node) -> str:
    if isinstance(node, ast.Constant):
        return repr(node.value) if isinstance(node.value, str) else ""
    if key_of(node) == "self":
        return next((it.name for it in ancestors(node) if isinstance(it, ast.ClassDef)), "self")
    return key_of(node)


def places(nodes: Iterable[Node]) -> set[str]:
    """Those that the expressions read."""
    inside = (it for node in nodes for it in walk(node))
    return {place_of(it) for it in inside if is_load(it) or kind(it) == "Constant"} - {""}


def root_of(node: Node) -> Node:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node


def stored_in(statement: Node) -> set[str]:
    """The variables that it binds, and those into which it stores."""
    stores = (it for it in header(statement) if kind(getattr(it, "ctx", None)) == "Store")
    return {place_of(root_of(it)) for it in stores} - {""}


def written_by(call: Node) -> set[str]:
    """Its receiver, or else any argument that it is given whole, as in `dump(state, file)`."""
    given = [it for it in call.args if kind(it) in ("Name", "Attribute", "Subscript", "Constant")]
    computed = [it for it in call.args if kind(it) in ("BinOp", "JoinedStr") or is_opening(it)]
    receiver = [call.func] if isinstance(call.func, ast.Attribute) else []
    return {place_of(root_of(it)) for it in receiver + given} | places(computed)


def is_opening(node: Node) -> bool:
    return isinstance(node, ast.Call) and last_name(node) in ("open", "join", "Path", "str")


class Flow:
    def __init__(self, tree: Node) -> None:
        nodes = walk(tree)
        strings = Counter(place_of(it) for it in nodes if isinstance(it, ast.Constant))
        # What carries nothing to another statement: modules, built-ins, a string that occurs once.
        self.inert = imported(tree) | (set(dir(builtins)) - bound(nodes)) | {""}
        self.inert |= {it for it, count in strings.items() if count == 1}
        self.statements = [it for it in nodes if isinstance(it, ast.stmt)]
        self.steps = [step for it in self.statements for step in self.steps_of(it)]
        self.receivers: list[Step] = []  # from an object to the `self` of a method called on it
        for function in (it for it in nodes if isinstance(it, FUNCTIONS)):
            for call in calls_of(nodes, function):
                self.add_call(function, call)

    def outputs(self, statement: Node) -> set[str]:
        """The places in which a statement may leave something."""
        found, value, scope = stored_in(statement), getattr(statement, "value", None), None
        if isinstance(statement, ast.Return) or kind(value) in ("Yield", "YieldFrom"):
            scope = scope_of(statement)
            found |= bound([scope])
        elif isinstance(value, ast.Call) and not only_logs(statement):
            if isinstance(statement, ast.Expr) or CHANGING.search(source(statement)):
                found |= written_by(value)
        # A class gives its instances what is in its body, and what calling them returns.
        member = scope or statement
        if isinstance(member.up, ast.ClassDef):
            found.add(member.up.name)
        return found - self.inert

    def steps_of(self, statement: Node) -> list[Step]:
        if isinstance(statement, ast.ClassDef):
            return [Step(statement, places(statement.bases), {statement.name})]
        if isinstance(statement, DEFINITIONS):
            return []
        read = {place_of(it) for it in header(statement) if is_load(it) or kind(it) == "Constant"}
        steps = [Step(statement, read - {""}, self.outputs(statement))]
        # What is written to a file is then in the place that names the file.
        if isinstance(statement, ast.With) or is_opening(getattr(statement, "value", None)):
            names = {it for it in read - self.inert if it[0] != "."}
            steps.append(Step(statement, stored_in(statement), names))
        return steps

    def add_call(self, function: Node, call: Node) -> None:
        """A parameter is its argument, so a change to either is one to the other."""
        statement = statement_of(call)
        for parameter, argument in (bind(function, call) or {}).items():
            if parameter != "self":
                whole = {place_of(root_of(argument))} - self.inert
                self.steps.append(Step(statement, places([argument]), {parameter}))
                self.steps.append(Step(statement, {parameter}, whole))
            elif isinstance(function.up, ast.ClassDef):
                self.receivers.append(Step(statement, places([argument]), {function.up.name}))

    def wholes(self, parts: set[str]) -> list[Step]:
        """From each of those variables to what it is a part of, as in `for p in net.params()`."""
        steps = []
        for statement in self.statements:
            whole, value = getattr(statement, "iter", None), getattr(statement, "value", None)
            if targets_of(statement) and kind(value) in PARTS:
                whole = value
            if whole and stored_in(statement) & parts:
                named = {it for it in places([whole]) - self.inert if it[0] != "."}
                steps.append(Step(statement, stored_in(statement), named))
        return steps

    def between(self, starts: set[str], ends: set[str]) -> tuple[set[str], list[Node]]:
        """Those of the starts from which a way leads to an end, and the statements on the ways."""
        steps = self.steps + self.wholes(starts) + [it for it in self.receivers if it.sinks & ends]
        leading = spread(ends, [(it.sinks, it.sources) for it in steps])
        reached = spread(starts & leading, [(it.sources, it.sinks) for it in steps])
        return starts & leading, [it.statement for it in steps if it.joins(reached, leading)]


def spread(starts: set[str], links: list[tuple[set[str], set[str]]]) -> set[str]:
    found, before = set(starts), -1
    while len(found) > before:
        before = len(found)
        found = found.union(*(to for origin, to in links if origin & found))
    return found
