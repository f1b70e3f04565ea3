"""Syntax trees that look alike from Python 3.7 on, know their parents, and carry marks.

A mark follows the place of the failure through every edit. In text it is a call or a
`with`, which _repro_marks.py gives a meaning; in a tree it is the attribute `mark`.
"""

from __future__ import annotations

import ast
from typing import Any, Iterator

# The stubs know neither our attributes nor the classes of other versions.
Node = Any

FAILS, SPOILS = "__fails__", "__spoils__"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
DISPLAYS = (ast.List, ast.Tuple, ast.Set)
CHECKS = (ast.Assert, ast.If, ast.While)
# In a check, these are a part of the question, and not of the values that it is about.
PREDICATES = {
    "all",
    "any",
    "isnan",
    "isinf",
    "isfinite",
    "allclose",
    "isclose",
    "array_equal",
    "equal",
}
TOKENS = (ast.expr_context, ast.operator, ast.unaryop, ast.cmpop, ast.boolop)
OLD_CONSTANTS = {"Num": "n", "Str": "s", "Bytes": "s", "NameConstant": "value"}


def kind(node: Node) -> str:
    return str(type(node).__name__)


def constant(value: object) -> Node:
    node: Node = ast.Constant(None)
    node.value = value
    return node


def name(text: str) -> Node:
    return ast.Name(text, ast.Load())


def assignment(target: Node, value: Node) -> Node:
    target = name(target) if isinstance(target, str) else target
    for part in walk(target) if isinstance(target, DISPLAYS) else [target]:
        if kind(part) in ("Name", "List", "Tuple") or part is target:
            part.ctx = ast.Store()
    return ast.Assign([target], value)


def mark_of(node: Node) -> str:
    return str(getattr(node, "mark", ""))


def children(node: Node) -> Iterator[Node]:
    for field in node._fields:
        value = getattr(node, field, None)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not isinstance(child, TOKENS):
                yield child


def walk(node: Node) -> list[Node]:
    """In the order of the source, near enough. It also links each node to its parent."""
    found, waiting = [], [node]
    while waiting:
        parent = waiting.pop()
        found.append(parent)
        for child in reversed(list(children(parent))):
            child.up = parent
            waiting.append(child)
    return found


def ancestors(node: Node) -> Iterator[Node]:
    while hasattr(node, "up"):
        node = node.up
        yield node


def statement_of(node: Node) -> Node:
    return next(at for at in (node, *ancestors(node)) if isinstance(at, ast.stmt))


def scope_of(node: Node) -> Node:
    return next(at for at in ancestors(node) if isinstance(at, (*DEFINITIONS, ast.Module)))


def block_of(statement: Node) -> list[Node]:
    blocks = (getattr(statement.up, field, None) for field in statement.up._fields)
    return next((it for it in blocks if isinstance(it, list) and statement in it), [])


def header(statement: Node) -> list[Node]:
    """Its nodes, without those of the statements inside it."""
    inner = (ast.stmt, ast.ExceptHandler)
    own = [it for it in children(statement) if not isinstance(it, inner)]
    return [statement, *(node for it in own for node in walk(it))]


def clone(node: Node) -> Node:
    if isinstance(node, list):
        return [clone(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    copy = type(node).__new__(type(node))
    copy.__dict__.update((key, clone(it)) for key, it in node.__dict__.items() if key != "up")
    return copy


def replace(old: Node, *new: Node) -> None:
    """Put any number of nodes in place of one in a list, and one or none elsewhere."""
    parent = old.up
    for field in parent._fields:
        value = getattr(parent, field, None)
        if value is old:
            setattr(parent, field, new[0] if new else None)
        elif isinstance(value, list) and old in value:
            place = value.index(old)
            value[place : place + 1] = new
    for node in new:
        node.up = parent


def is_literal(node: Node) -> bool:
    if isinstance(node, (ast.UnaryOp, ast.Dict, *DISPLAYS)):
        return all(map(is_literal, children(node)))
    return isinstance(node, ast.Constant)


def dotted(node: Node) -> str:
    """`a.b.c` as text, or nothing if it is not of that form."""
    if isinstance(node, ast.Attribute):
        return dotted(node.value) and f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: Node) -> str:
    """Of a name, an attribute, or what a call calls."""
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "attr", getattr(node, "id", "")))


def arguments_of(call: Node) -> list[Node]:
    given = [it.value if isinstance(it, ast.Starred) else it for it in call.args]
    return given + [it.value for it in call.keywords]


def compared(test: Node) -> list[Node]:
    if isinstance(test, (ast.BoolOp, ast.Compare)) or kind(getattr(test, "op", None)) == "Not":
        return [leaf for part in children(test) for leaf in compared(part)]
    if isinstance(test, ast.Call) and last_name(test) in PREDICATES:
        asked = test.args or [getattr(test.func, "value", test.func)]
        return [leaf for part in asked if kind(part) != "Starred" for leaf in compared(part)]
    return [test]


def operands(node: Node) -> list[Node]:
    """The values that a marked operation or statement works on."""
    if isinstance(node, CHECKS):
        return compared(node.test)
    if isinstance(node, ast.Call):
        callee = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        return ([] if isinstance(node.func, ast.Name) else [callee]) + arguments_of(node)
    if isinstance(node, (ast.Subscript, ast.Attribute)):
        return [node.value]
    if isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Compare)):
        return list(children(node))
    if isinstance(node, ast.For):
        return [node.iter]
    return [node.value] if isinstance(node, (ast.Assign, ast.AugAssign)) else []


def without_mark(node: Node) -> Node:
    if isinstance(node, ast.With) and last_name(node.items[0].context_expr) in (FAILS, SPOILS):
        inner, mark = node.body[0], last_name(node.items[0].context_expr)
    elif isinstance(node, ast.Call) and dotted(node.func) in (f"{FAILS}.sees", f"{SPOILS}.sees"):
        return node.args[0]
    elif kind(node) == kind(getattr(node, "func", None)) == "Call" and (
        last_name(node.func) in (FAILS, SPOILS)
    ):
        inner, mark = node.args[0], last_name(node.func)
    else:
        return node
    marked: Node = inner
    marked.mark = mark
    return marked


def modern(node: Node) -> Node:
    if isinstance(node, list):
        return [part for item in node for part in modern_statements(modern(item))]
    if not isinstance(node, ast.AST):
        return node
    for field in node._fields:
        setattr(node, field, modern(getattr(node, field, None)))
    old: Node = node
    if kind(old) in OLD_CONSTANTS:
        return constant(getattr(old, OLD_CONSTANTS[kind(old)]))
    if kind(old) == "Ellipsis":
        return constant(...)
    if kind(old) == "ExtSlice":
        return ast.Tuple(old.dims, ast.Load())
    return old.value if kind(old) == "Index" else without_mark(old)


def modern_statements(node: Node) -> list[Node]:
    """An empty block is printed with `pass`, and each module has an import of its own."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    return [] if isinstance(node, ast.Pass) else [node]


def parse(text: str | bytes) -> Node:
    tree = modern(ast.parse(text))
    walk(tree)
    return tree


def expression(text: str) -> Node:
    return modern(ast.parse(text, mode="eval").body)


def find_mark(tree: Node, mark: str = FAILS) -> Node:
    return next((node for node in walk(tree) if mark_of(node) == mark), None)
