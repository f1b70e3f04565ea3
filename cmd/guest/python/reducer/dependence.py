"""Which statements a value may depend on, by names alone. It errs towards too many."""

from __future__ import annotations

import ast
import builtins
import re

from .names import bound, imported, targets_of, used
from .printer import source
from .tree import (
    FUNCTIONS,
    LOOPS,
    Node,
    ancestors,
    header,
    kind,
    last_name,
    scope_of,
    statement_of,
    walk,
)

# Calls that change something, though their result is used.
CHANGING = re.compile(
    r"\w_\(|\bout=|\bnext\(|\.(pop|step|fit|train|update|reset|load|set|minimize)\w*\("
)


def variables_in(nodes: list[Node], modules: set[str]) -> set[str]:
    return {it for it in used(nodes) - modules if it[0] != "."}


def only_logs(statement: Node) -> bool:
    return bool(re.match(r"print\(|[\w.]*(?i:log)\w*\.(debug|info|warn)", source(statement)))


def changed_by(own: list[Node], modules: set[str]) -> set[str]:
    """The objects that a statement may change in place."""
    statement, text = own[0], source(own[0])
    variables = variables_in(own, modules)
    if isinstance(statement, ast.Expr):
        if only_logs(statement):
            return set()
        return {text.split(".")[0]} if last_name(statement.value) == "append" else variables
    if isinstance(statement, (ast.AugAssign, ast.Assign, ast.Delete)):
        changed = variables & used([at for it in targets_of(statement) for at in walk(it)])
        return changed | (variables if CHANGING.search(text) else set())
    return set()


def spread_effects(statements: list[Node], changes: dict[int, set[str]], modules: set[str]) -> None:
    """A call of a function that changes things changes them too, and what it is given."""
    shared = {
        at for it in statements if isinstance(it, (ast.Global, ast.Nonlocal)) for at in it.names
    }
    calls = {
        id(it): {last_name(at) for at in header(it) if kind(at) == "Call"} for it in statements
    }
    effects: dict[str, set[str]] = {}
    before, size = -1, 0
    while size > before:
        for statement in statements:
            own, scope, changed = header(statement), scope_of(statement), changes[id(statement)]
            for effect in filter(None, map(effects.get, calls[id(statement)])):
                changed |= effect | variables_in(own, modules)
            changed |= bound(own) & shared
            if isinstance(scope, FUNCTIONS):
                effects.setdefault(scope.name, set()).update(changed)
        before, size = size, sum(map(len, [*changes.values(), *effects.values()]))


def feeding(tree: Node, marked: Node) -> set[int]:
    """The ids of the statements on which the marked one's values, or its being run, may depend.

    An optimiser changes the model that it was made from, so what is made from a needed
    value may stand for it.
    """
    statements = [node for node in walk(tree) if isinstance(node, ast.stmt)]
    headers = {id(it): header(it) for it in statements}
    modules = imported(tree) | set(dir(builtins))
    uses = {key: used(own) - modules for key, own in headers.items()}
    binds = {key: bound(own) for key, own in headers.items()}
    changes = {key: changed_by(own, modules) for key, own in headers.items()}
    spread_effects(statements, changes, modules)
    found: set[int] = set()
    needed: set[str] = set()
    waiting = [statement_of(marked)]
    while waiting:
        found |= {id(at) for it in waiting for at in (it, *ancestors(it)) if id(at) in headers}
        needed = needed.union(*(used(headers[key]) for key in found))
        needed |= {it.arg for key in found for it in headers[key] if isinstance(it, ast.arg)}
        related, before = {it for it in needed - modules if it[0] != "."}, -1
        while len(related) > before:
            before = len(related)
            related = related.union(*(binds[key] for key in headers if uses[key] & related))
        waiting = [
            it
            for it in statements
            if id(it) not in found
            and (binds[id(it)] & needed or changes[id(it)] & related or id(steered_by(it)) in found)
        ]
    return found


def steered_by(statement: Node) -> Node:
    """The loop or the function whose course it decides, if any."""
    if isinstance(statement, (ast.Break, ast.Continue)):
        return next((it for it in ancestors(statement) if isinstance(it, LOOPS)), None)
    if isinstance(statement, ast.Return) or kind(getattr(statement, "value", None)) == "Yield":
        return scope_of(statement)
    return None
