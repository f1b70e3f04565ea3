"""Where the values of each statement come from, by the script's source alone.

It follows names in the order of the source, so it can err. That mostly makes a value count for more
libraries and calls than it has.
"""

from __future__ import annotations

import ast
import bisect
from typing import FrozenSet, Iterable, NamedTuple, Tuple

# Pairs of a kind and a name: a "module" that was imported, a "call", or a "variable".
Lineage = FrozenSet[Tuple[str, str]]

NOTHING: Lineage = frozenset()
PARAMETER = ("parameter", "")  # so the caller's statement counts too
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BRANCHES = (ast.If, ast.Try)


class Statement(NamedTuple):
    line: int
    lineage: Lineage
    is_conditional: bool  # whether it runs depends on a test or on an error
    is_import: bool


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "id='__name__'" in ast.dump(node.test)


def own_parts(node: ast.AST) -> Iterable[ast.AST]:
    """All that is within a statement, but for the statements within it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.stmt, ast.ExceptHandler)):
            yield from ast.walk(child)


def inner_statements(node: ast.AST) -> Iterable[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler):
            yield from child.body


def operation_of(part: ast.AST) -> str:
    """The name of the function that is called, a word for an operator, or else ""."""
    if isinstance(part, ast.Call):
        return str(getattr(part.func, "attr", None) or getattr(part.func, "id", ""))
    if isinstance(part, ast.BinOp):
        return "-" if isinstance(part.op, ast.Sub) else "operator"
    if isinstance(part, ast.Compare) and isinstance(part.ops[0], ast.Eq):
        return "=="
    return "operator" if isinstance(part, (ast.Subscript, ast.Compare)) else ""


class Lineages:
    """The lineage of every statement of a script."""

    def __init__(self, tree: ast.Module) -> None:
        self.names: dict[str, Lineage] = {}
        self.statements: dict[int, Statement] = {}
        for node in tree.body:
            self.read(node, is_conditional=False)
        self.lines = sorted(self.statements)

    def at(self, line: int) -> Statement:
        """The innermost statement that has that line."""
        return self.statements[self.lines[max(bisect.bisect(self.lines, line) - 1, 0)]]

    def used_by(self, node: ast.stmt) -> Lineage:
        found = {("call", "operator")} if isinstance(node, ast.AugAssign) else set()
        for part in own_parts(node):
            if isinstance(part, ast.Name) and (
                isinstance(part.ctx, ast.Load) or isinstance(node, ast.AugAssign)
            ):
                found |= self.names.get(part.id, NOTHING)
            elif operation_of(part):
                found.add(("call", operation_of(part)))
        return frozenset(found)

    def read_import(self, node: ast.Import | ast.ImportFrom) -> Lineage:
        found = NOTHING
        for alias in node.names:
            path = node.module if isinstance(node, ast.ImportFrom) else alias.name
            module = frozenset({("module", str(path).partition(".")[0])})
            self.names[alias.asname or alias.name.partition(".")[0]] = module
            found |= module
        return found

    def bind(self, node: ast.stmt, lineage: Lineage) -> None:
        """Note what a statement sets, and what it may change in place."""
        parts = list(own_parts(node))
        for part in parts:
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                self.names[part.id] = lineage | {("variable", part.id)}
        changes = isinstance(node, ast.Expr) and operation_of(node.value) not in ("print", "")
        stores = any(
            isinstance(it, (ast.Subscript, ast.Attribute)) and isinstance(it.ctx, ast.Store)
            for it in parts
        )
        # By convention, a method such as add_() works in place.
        changes |= any(operation_of(it).endswith("_") for it in parts)
        calls = {it for it in lineage if it[0] == "call"}
        for kind, name in lineage if changes or stores else ():
            # As backward() does. The libraries stay, since an input may be shared among several.
            if kind == "variable" and name in self.names:
                self.names[name] |= calls

    def read(self, node: ast.stmt, is_conditional: bool) -> Lineage:
        """Returns the lineage of the statement and of all that is in it."""
        is_import = isinstance(node, (ast.Import, ast.ImportFrom))
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            lineage = self.read_import(node)
        else:
            lineage = self.used_by(node)
            self.bind(node, lineage)
        outer_names = dict(self.names) if isinstance(node, FUNCTIONS) else self.names
        if isinstance(node, FUNCTIONS):
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    self.names[argument.arg] = frozenset({PARAMETER})
        self.statements[node.lineno] = Statement(node.lineno, lineage, is_conditional, is_import)

        branches = isinstance(node, BRANCHES) and not is_main_guard(node)
        for inner in inner_statements(node):
            lineage |= self.read(inner, is_conditional or branches)
        self.names = outer_names
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            self.names[node.name] = frozenset(it for it in lineage if it[0] in ("module", "call"))
        return lineage
