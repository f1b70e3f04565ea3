"""Rewrites a program so that it logs its operations through _repro_trace.py.

`a.b(c, 1)` becomes `__trace__.call(SITE, NAMES, lambda x, y: x(y, 1), ..., c)`. A site is
a node's place in walk(), and its holes are the parts that are handed over as values.
"""

from __future__ import annotations

import ast

from .names import alias_name
from .printer import text_of
from .tree import (
    FUNCTIONS,
    IMPORTS,
    Node,
    arguments_of,
    assignment,
    children,
    clone,
    constant,
    dotted,
    expression,
    find_mark,
    is_literal,
    kind,
    last_name,
    name,
    operands,
    parse,
    replace,
    scope_of,
    walk,
)

HOOKS = {
    "Call": "call",
    "Attribute": "attribute",
    "Subscript": "member",
    "BinOp": "operate",
    "UnaryOp": "operate",
    "Compare": "operate",
    "JoinedStr": "operate",
}
IN_PLACE = {"Mult": "mul", "MatMult": "matmul", "Div": "truediv"}
NEED_THEIR_FRAME = {"super", "locals", "globals", "vars", "eval", "exec", "dir"}
# These decorators read their function's source or bytecode.
COMPILERS = {
    "jit",
    "njit",
    "to_static",
    "declarative",
    "script",
    "compile",
    "function",
    "ms_function",
}
UNTOUCHED = ("annotation", "returns", "decorator_list", "pattern", "type_params")


def is_compiler(decorator: Node) -> bool:
    if last_name(decorator) == "partial":
        return any(map(is_compiler, getattr(decorator, "args", [])[:1]))
    return last_name(decorator) in COMPILERS


def count_openers(body: list[Node]) -> int:
    """A docstring and imports from `__future__`, before which nothing may come."""
    has_text = bool(body) and kind(body[0]) == "Expr" and kind(body[0].value) == "Constant"
    return has_text + sum(getattr(it, "module", "") == "__future__" for it in body)


def leaves(node: Node, through: tuple[str, ...]) -> list[Node]:
    if kind(node) in through:
        return [leaf for part in children(node) for leaf in leaves(part, through)]
    return [] if is_literal(node) else [node]


def holes(node: Node) -> list[Node]:
    if isinstance(node, ast.Call):
        return [node.func, *(it for it in arguments_of(node) if not is_literal(it))]
    if isinstance(node, ast.Attribute):
        return [node.value]
    if isinstance(node, ast.Subscript):
        return [node.value, *leaves(node.slice, ("Tuple", "Slice", "Starred"))]
    if isinstance(node, ast.JoinedStr):
        return leaves(node, ("JoinedStr", "FormattedValue"))
    return [it for it in children(node) if not is_literal(it)]


def checked(statement: Node) -> list[Node]:
    """What a copy of a marked statement needs: its operands, and what its message names."""
    told = [getattr(statement, "msg", None)] if isinstance(statement, ast.Assert) else []
    told += statement.body + statement.orelse if isinstance(statement, ast.If) else []
    names = [
        node
        for part in filter(None, told)
        for node in walk(part)
        if dotted(node) and isinstance(node.ctx, ast.Load) and not dotted(node.up)
    ]
    return [it for it in operands(statement) if not is_literal(it)] + names


def variable(node: Node) -> str:
    """See Origins.find()."""
    if isinstance(node, ast.Name):
        return node.id
    return "" if kind(node) in HOOKS and not is_literal(node) else "?"


def hook(function: str, *arguments: object) -> Node:
    given: list[Node] = [
        it if isinstance(it, ast.AST) else expression(repr(it)) for it in arguments
    ]
    return ast.Call(expression(f"__trace__.{function}"), given, [])


class Instrumenter:
    def __init__(self, tree: Node) -> None:
        self.nodes = walk(tree)
        self.sites = {id(node): site for site, node in enumerate(self.nodes)}
        self.files: dict[int, list[str]] = {}
        # For each `return` of a data set's, its class and its index.
        self.samplers = {
            self.sites[id(it)]: (self.sites[id(method.up)], name(method.args.args[1].arg))
            for method in self.nodes
            if getattr(method, "name", "") == "__getitem__" and len(method.args.args) == 2
            for it in walk(method)
            if kind(it) == "Return" and scope_of(it) is method
        }
        marked = find_mark(tree)
        wanted = checked(marked) if isinstance(marked, (ast.Assert, ast.If, ast.Assign)) else []
        self.checked = set(map(id, wanted))

    def visit(self, node: Node) -> Node:
        if isinstance(node, FUNCTIONS) and any(map(is_compiler, node.decorator_list)):
            return node
        site, called = self.sites[id(node)], variable(node)
        is_checked = id(node) in self.checked
        if isinstance(node, ast.AugAssign):
            return self.update(node, site)
        if self.is_operation(node):
            node = self.operation(node, site)
        else:
            self.visit_parts(node, site)
        return hook("check", site, called, node) if is_checked else node

    @staticmethod
    def is_operation(node: Node) -> bool:
        if kind(node) not in HOOKS or kind(getattr(node, "ctx", None)) in ("Store", "Del"):
            return False
        return bool(holes(node)) and dotted(getattr(node, "func", None)) not in NEED_THEIR_FRAME

    def operation(self, node: Node, site: int) -> Node:
        parts = holes(node)
        names = [variable(it) for it in parts] + [getattr(node, "attr", "")]
        texts = [it.value for it in getattr(node, "args", []) if isinstance(it, ast.Constant)]
        if any(isinstance(it, str) for it in texts):
            self.files[site] = [it for it in texts if isinstance(it, str)]
        for place, part in enumerate(parts):
            replace(part, name(f"_{place}"))
        function = expression(f"lambda {', '.join(f'_{i}' for i in range(len(parts)))}: 0")
        function.body = node
        return hook(HOOKS[kind(node)], site, tuple(names), function, *map(self.visit, parts))

    def update(self, node: Node, site: int) -> Node:
        before = clone(node.target)
        before.ctx = ast.Load()
        self.sites.update(
            zip(map(id, walk(before)), (self.sites[id(it)] for it in walk(node.target)))
        )
        operator = "i" + IN_PLACE.get(kind(node.op), kind(node.op).lower().replace("bit", ""))
        names = variable(before), variable(node.value)
        value = hook("update", site, names, operator, self.visit(before), self.visit(node.value))
        if last_name(node.target):
            value = hook("named", last_name(node.target), "", value)
        return assignment(self.visit(node.target), value)

    def visit_parts(self, node: Node, site: int) -> None:
        called = variable(getattr(node, "value", None))
        for field in node._fields:
            value = getattr(node, field, None)
            if field in UNTOUCHED or not (isinstance(value, list) or id(value) in self.sites):
                continue
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, field, self.block(value))
            elif isinstance(value, list):
                setattr(
                    node, field, [self.visit(it) if id(it) in self.sites else it for it in value]
                )
            else:
                setattr(node, field, self.visit(value))
        if isinstance(node, (ast.For, ast.comprehension)):
            node.iter = hook("iterate", site, node.iter)
        elif isinstance(node, ast.withitem) and isinstance(getattr(node, "up", None), ast.With):
            node.context_expr = hook("within", site, node.context_expr)
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
            node.value = hook("into", site, node.value)
        elif isinstance(node, ast.Return) and node.value and site in self.samplers:
            node.value = hook("sample", *self.samplers[site], node.value)
        elif isinstance(node, ast.Assign) and last_name(node.targets[0]):
            node.value = hook("named", last_name(node.targets[0]), called, node.value)

    def block(self, body: list[Node]) -> list[Node]:
        openers = count_openers(body)
        result = [*body[:openers], ast.Expr(hook("at", self.sites[id(body[0])]))]
        for statement in body[openers:]:
            names = [it.id for it in unpacked(statement)]
            result.append(self.visit(statement))
            result += [ast.Expr(hook("named", it, "?", name(it))) for it in names]
            if isinstance(statement, IMPORTS):
                result.append(ast.Expr(self.after_import(statement)))
        return result

    def after_import(self, node: Node) -> Node:
        module = getattr(node, "module", None) or node.names[0].name
        values = "{" + ", ".join(f"{alias_name(it)!r}: {alias_name(it)}" for it in node.names) + "}"
        if node.names[0].name == "*":
            theirs = f"vars(__import__('sys').modules[{module!r}])"
            values = f"{{k: v for k, v in globals().items() if k in {theirs}}}"
        return hook("imported", self.sites[id(node)], module, expression(values))


def unpacked(statement: Node) -> list[Node]:
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    return [it for it in getattr(target, "elts", []) if isinstance(it, ast.Name)]


def instrument(program: str, evidence: str, crashes: bool) -> str:
    tree = parse(program)
    instrumenter = Instrumenter(tree)
    body = instrumenter.block(tree.body) if tree.body else []
    start = ast.Expr(
        hook("start", name("__name__"), constant(evidence), instrumenter.files, crashes)
    )
    body.insert(count_openers(body), start)
    tree.body = body
    return text_of(tree)
