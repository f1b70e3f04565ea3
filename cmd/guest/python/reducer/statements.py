"""Edits that remove statements, or take blocks apart."""

from __future__ import annotations

import ast
from functools import partial

from .draft import Draft, Edits, is_unpacking
from .names import alias_name, is_main_guard, provides
from .printer import source
from .trace import block_key
from .tree import (
    DEFINITIONS,
    DISPLAYS,
    FUNCTIONS,
    IMPORTS,
    Node,
    assignment,
    constant,
    dotted,
    expression,
    kind,
    mark_of,
    replace,
    statement_of,
    walk,
)


def unrun(draft: Draft) -> Edits:
    never = draft.knowledge.trace.unrun if draft.knowledge.trace else set()

    def is_unrun(block: list[Node]) -> bool:
        return bool(block) and block_key(block[0]) in never

    for node in draft.of(ast.stmt):
        if isinstance(node, FUNCTIONS) and is_unrun(node.body):
            yield node.body.clear
        elif id(node) in draft.kept or mark_of(node):
            continue
        elif isinstance(node, (ast.If, ast.For, ast.While)) and is_unrun(node.body):
            yield partial(unwrap, node, node.orelse)
        elif isinstance(node, ast.If) and is_unrun(node.orelse):
            yield partial(unwrap, node, node.body)


def unwrap(node: Node, *blocks: list[Node]) -> None:
    replace(node, *(statement for block in blocks for statement in block))


def unused(draft: Draft) -> Edits:
    """Definitions and imports that nothing names, and documentation."""
    for node in draft.of(ast.stmt):
        names = provides(node)
        if isinstance(node, ast.ImportFrom):
            spare = [it for it in node.names if alias_name(it) not in draft.names.used]
            yield from (partial(drop_alias, node, it) for it in spare)
        elif kind(node) == "Expr" and isinstance(node.value, ast.Constant):
            yield partial(replace, node)
        elif "".join(names).startswith(".") and kind(node).endswith("FunctionDef"):
            # A framework may call a method that nothing names.
            yield from [partial(replace, node)] if not node.body else []
        elif names and not names & draft.names.used and id(node) not in draft.kept:
            if not (isinstance(node, FUNCTIONS) and node.decorator_list):
                yield partial(replace, node)


def drop_alias(node: Node, alias: Node) -> None:
    replace(alias if len(node.names) > 1 else node)


def statements(draft: Draft) -> Edits:
    """The last first, as they use the earlier ones."""
    holders = {id(draft.marked)}
    for node in reversed(draft.nodes):
        if id(node) in holders or mark_of(node):
            holders.add(id(getattr(node, "up", None)))
        elif isinstance(node, (ast.stmt, ast.ExceptHandler)) and id(node) not in draft.kept:
            yield partial(replace, node)


def is_unused_store(draft: Draft, node: Node) -> bool:
    if not isinstance(node, ast.Assign) or not provides(node) or provides(node) & draft.names.used:
        return False
    # A library may read an attribute that the script never does.
    return id(node) not in draft.kept or not "".join(provides(node)).startswith(".")


def blocks(draft: Draft) -> Edits:
    for node in draft.of(ast.stmt):
        if is_main_guard(node):
            yield partial(unwrap, node, node.body)
        elif is_unpacking(node):
            yield from unpackings(draft, node)
        elif is_unused_store(draft, node):
            yield partial(replace, node, ast.Expr(node.value))
        elif id(node) not in draft.kept:
            yield from unwrappings(node)


def first_round(node: Node, first: Node) -> None:
    statement = statement_of(node)
    replace(statement, assignment(node.generators[0].target, first), statement)
    replace(node, ast.List([node.elt], ast.Load()))


def iterations(draft: Draft) -> Edits:
    """A comprehension becomes its first round, and a generator of one item a list."""
    for node in draft.of(ast.ListComp, ast.GeneratorExp, ast.Yield):
        statement = statement_of(node)
        if id(statement) in draft.kept or hasattr(statement, "body"):
            continue
        if isinstance(node, ast.Yield):
            if node.value and statement is getattr(statement.up, "body", [None])[-1]:
                yield partial(replace, statement, ast.Return(ast.List([node.value], ast.Load())))
        elif len(node.generators) == 1:
            yield from (
                partial(first_round, node, it) for it in first_items(node.generators[0].iter)
            )


def unwrappings(node: Node) -> Edits:
    if isinstance(node, (ast.If, ast.While, ast.With)):
        yield partial(unwrap, node, node.body)
    for case in getattr(node, "cases", []):
        yield partial(unwrap, node, case.body)
    if isinstance(node, ast.Try):
        yield partial(unwrap, node, node.body, node.orelse, node.finalbody)
        yield from (partial(unwrap, node, it.body) for it in node.handlers)
    if isinstance(node, ast.If) and node.orelse:
        yield partial(unwrap, node, node.orelse)
    if isinstance(node, ast.For):
        yield partial(unwrap, node, node.body)
        for first in first_items(node.iter):
            yield partial(lambda it: unwrap(node, [assignment(node.target, it)], node.body), first)


def first_items(items: Node) -> list[Node]:
    if isinstance(items, DISPLAYS):
        return list(items.elts[:1] + items.elts[-1:])
    if isinstance(items, ast.Call) and dotted(items.func) == "range":
        return [items.args[0] if len(items.args) > 1 else constant(0), constant(1)]
    if isinstance(items, ast.Call) and dotted(items.func) == "enumerate" and items.args:
        return [ast.Tuple([constant(0), it], ast.Load()) for it in first_items(items.args[0])]
    taken = expression("next(iter(0))")
    taken.args[0].args = [items]
    return [ast.Subscript(items, constant(0), ast.Load()), taken]


def unpackings(draft: Draft, node: Node) -> Edits:
    targets, value = node.targets[0].elts, node.value
    if isinstance(value, DISPLAYS) and len(value.elts) == len(targets):
        yield lambda: replace(node, *map(assignment, targets, value.elts))
    wanted = [it for it in targets if kind(it) != "Name" or it.id in draft.names.used]
    if len(wanted) == 1:
        item = ast.Subscript(value, constant(targets.index(wanted[0])), ast.Load())
        yield lambda: replace(node, assignment(wanted[0], item))
    elif not wanted:
        yield partial(replace, node, ast.Expr(value))


def trimmings(draft: Draft) -> Edits:
    """Annotations, decorators and bases."""
    for node in draft.nodes:
        if kind(node) == "AnnAssign" and node.value and kind(node.up) != "ClassDef":
            yield partial(replace, node, assignment(node.target, node.value))
        elif isinstance(node, ast.arg) and node.annotation:
            yield partial(replace, node.annotation)
        elif isinstance(node, FUNCTIONS) and node.returns:
            yield partial(replace, node.returns)
        if isinstance(node, DEFINITIONS) and id(node) not in draft.kept:
            extras = node.decorator_list + getattr(node, "bases", [])
            yield from (partial(replace, it) for it in extras)


def imports(draft: Draft) -> Edits:
    """Each once, at the top."""
    yield partial(gather_imports, draft.tree, draft.of(*IMPORTS))
    modules = {it.names[0].name: alias_name(it.names[0]) for it in draft.of(ast.Import)}
    for node in draft.of(ast.ImportFrom):
        top, dot, rest = (node.module or "").partition(".")
        if top in modules and node.names[0].name != "*":
            for alias in node.names:
                yield partial(spell_out, draft, alias, f"{modules[top]}{dot}{rest}.{alias.name}")


def gather_imports(tree: Node, found: list[Node]) -> None:
    for node in found:
        replace(node)
    tree.body[:0] = {source(it): it for it in found}.values()


def spell_out(draft: Draft, alias: Node, path: str) -> None:
    for node in walk(draft.tree):
        if isinstance(node, ast.Name) and node.id == alias_name(alias):
            replace(node, expression(path))
