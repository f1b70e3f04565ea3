"""Rewrite a module so that its calls, operators and loops pass through hooks.py.

    f(x)        _repro_.call(SITE, f)(x)
    a + b       _repro_.operate(SITE, "add", a, b)
    a[i] = v    _repro_.store(SITE, a)[i] = v

Each part is still evaluated once, in the same order and on the same line. The file is untouched,
so a compiler that reads a function's source gets the original.
"""

from __future__ import annotations

import ast
import re
import sys
import zlib
from typing import Any

from .operation import SITES, Site

HOOKS = "_repro_"  # in builtins
OPERATORS = dict(
    pair.split(":")
    for pair in """Add:add Sub:sub Mult:mul Div:truediv FloorDiv:floordiv Mod:mod Pow:pow
    MatMult:matmul LShift:lshift RShift:rshift BitAnd:and BitOr:or BitXor:xor USub:neg
    Invert:invert Eq:eq NotEq:ne Lt:lt LtE:le Gt:gt GtE:ge""".split()
)
# Some of these compile as they decorate, before any call could show it.
COMPILING_DECORATOR = re.compile(r"(^|\.)(n?jit|script|compile|to_static|(gu)?vectorize)$")
# Parts of a statement that are not run, or not as expressions.
UNTOUCHED = ("annotation", "returns", "pattern", "decorator_list", "type_params")


def dotted_name(node: ast.AST) -> str:
    """Such as "np.linalg.norm"; "" for any other kind of expression."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        owner = dotted_name(node.value)
        return owner and f"{owner}.{node.attr}"
    return ""


def find_imports(tree: ast.AST) -> dict[str, tuple[str, str]]:
    """For each name that an import binds: its full name, and a statement that makes that valid."""
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                full = alias.name if alias.asname else root
                found[alias.asname or root] = (full, f"import {alias.name}")
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            for alias in node.names:
                statement = f"from {node.module} import {alias.name}"
                found[alias.asname or alias.name] = (alias.name, statement)
    return found


def constant(value: object) -> ast.expr:
    return ast.Constant(value=value, kind=None)  # type: ignore[arg-type,unused-ignore]


def hook_named(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())


def hook(name: str, at: ast.AST, *args: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(hook_named(name), list(args), []), at)


def key_of(target: ast.Subscript) -> ast.expr:
    """What is between the brackets, as a value."""
    return ast.Subscript(hook_named("key"), target.slice, ast.Load())


class Rewriter(ast.NodeTransformer):
    def __init__(self, file: str, tree: ast.AST) -> None:
        self.file = file
        self.imports = find_imports(tree)
        # The numbers of sites must be the same in every run, and on every release of Python.
        self.last_site = zlib.crc32(file.encode(errors="replace")) << 24
        self.class_name = ""

    def site(self, node: Any, name: str, named: ast.AST | None = None) -> ast.expr:
        """Register a place in the code. `named` is the expression that names a function."""
        self.last_site += 1
        site = SITES[self.last_site] = Site(self.last_site, self.file, node.lineno, name)
        if isinstance(named, ast.Attribute):
            site.line = getattr(named, "end_lineno", site.line)
            site.attribute = self.mangled(named.attr)
        written = dotted_name(named) if named else ""
        root, dot, rest = written.partition(".")
        if root in self.imports:
            full, site.import_statement = self.imports[root]
            site.name, site.full_name = written, full + dot + rest
        return constant(site.number)

    def mangled(self, name: str) -> str:
        owner = self.class_name.lstrip("_")
        if owner and name.startswith("__") and not name.endswith("__"):
            return f"_{owner}{name}"
        return name

    def generic_visit(self, node: ast.AST) -> Any:
        kept = {name: getattr(node, name) for name in UNTOUCHED if hasattr(node, name)}
        for name in kept:
            setattr(node, name, None)
        super().generic_visit(node)
        for name, value in kept.items():
            setattr(node, name, value)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        outer, self.class_name = self.class_name, node.name
        self.generic_visit(node)
        self.class_name = outer
        return node

    def is_compiled(self, decorator: ast.expr) -> bool:
        return bool(COMPILING_DECORATOR.search(dotted_name(getattr(decorator, "func", decorator))))

    def visit_FunctionDef(self, node: Any) -> Any:
        if any(map(self.is_compiled, node.decorator_list)):
            return node
        self.generic_visit(node)
        node.decorator_list.append(ast.copy_location(hook_named("made"), node))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        return hook("made", node, self.generic_visit(node))

    def visit_Call(self, node: ast.Call) -> Any:
        function = node.func
        maker = function.func if isinstance(function, ast.Call) else function  # of grad(f)(x)
        name = getattr(maker, "attr", None) or getattr(maker, "id", "call")
        site = self.site(node, name, function)
        if isinstance(function, ast.Attribute):
            method = constant(self.mangled(function.attr))
            node.func = hook("method", node, site, self.visit(function.value), method)
        else:
            node.func = hook("call", node, site, self.visit(function))
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        return node

    def operate(self, node: ast.expr, operator: ast.AST, *operands: ast.expr) -> Any:
        name = OPERATORS.get(type(operator).__name__)
        if not name:
            return self.generic_visit(node)
        site = self.site(node, name)
        return hook("operate", node, site, constant(name), *map(self.visit, operands))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self.operate(node, node.op, node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self.operate(node, node.op, node.operand)

    def visit_Compare(self, node: ast.Compare) -> Any:
        if len(node.ops) > 1:
            return self.generic_visit(node)
        return self.operate(node, node.ops[0], node.left, node.comparators[0])

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        site, name = self.site(node, node.attr, node), constant(self.mangled(node.attr))
        return hook("attribute", node, site, self.visit(node.value), name)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            site = self.site(node, "getitem")
            return hook("operate", node, site, constant("getitem"), node.value, key_of(node))
        if isinstance(node.ctx, ast.Store):
            node.value = hook("store", node, self.site(node, "setitem"), node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        name = "i" + OPERATORS[type(node.op).__name__]
        site, target, value = self.site(node, name), node.target, self.visit(node.value)
        if isinstance(target, ast.Name):
            old = ast.Name(target.id, ast.Load())
            new = hook("operate", node, site, constant(name), old, value)
            return ast.copy_location(ast.Assign([target], new), node)
        self.generic_visit(target)
        if isinstance(target, ast.Attribute):
            key = constant(self.mangled(target.attr))
            update = hook("update_attribute", node, site, constant(name), target.value, key)
        else:
            update = hook("update_item", node, site, constant(name), target.value, key_of(target))
        return ast.copy_location(ast.Expr(ast.Call(update, [value], [])), node)

    def visit_For(self, node: Any) -> Any:
        site = self.site(node.iter, "next")
        self.generic_visit(node)
        if not getattr(node, "is_async", False):
            node.iter = hook("each", node.iter, site, node.iter)
        return node

    visit_comprehension = visit_For


def rewrite(tree: ast.Module, file: str, rewriter: type[Rewriter]) -> ast.Module:
    """`file` is the module's path in the workspace."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit * 10)  # a long sum is a deep tree
    try:
        return ast.fix_missing_locations(rewriter(file, tree).visit(tree))  # type: ignore[no-any-return]
    finally:
        sys.setrecursionlimit(limit)
