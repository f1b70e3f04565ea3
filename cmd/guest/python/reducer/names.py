"""Who binds a name and who uses it. Scopes are not told apart: a trial checks every guess."""

from __future__ import annotations

import ast
import builtins
import re

from .printer import source
from .tree import (
    DEFINITIONS,
    FUNCTIONS,
    IMPORTS,
    LOOPS,
    Node,
    ancestors,
    dotted,
    header,
    kind,
    last_name,
    mark_of,
    parse,
    replace,
    scope_of,
    statement_of,
    walk,
)

CONVENTIONAL = {"numpy": "np", "pandas": "pd", "tensorflow": "tf", "mindspore": "ms"}
# Calls that change something, though their result is used.
CHANGING = re.compile(
    r"\w_\(|\bout=|\bnext\(|\.(pop|step|fit|train|update|reset|load|set|minimize)\w*\("
)


def is_load(node: Node) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)


def key_of(node: Node) -> str:
    """A variable's name, or ".name" for an attribute of anything."""
    if isinstance(node, ast.Attribute):
        return "." + node.attr
    return node.id if isinstance(node, ast.Name) else ""


def used(nodes: list[Node]) -> set[str]:
    return {key_of(node) for node in nodes if is_load(node)} - {""}


def alias_name(alias: Node) -> str:
    return str(alias.asname or alias.name.split(".")[0])


def bound(nodes: list[Node]) -> set[str]:
    names = set()
    for node in nodes:
        if isinstance(node, ast.alias):
            names.add(alias_name(node))
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, (*DEFINITIONS, ast.ExceptHandler)) and node.name:
            names.add("." * (kind(getattr(node, "up", None)) == "ClassDef") + node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            names.add(key_of(node))
            if kind(getattr(getattr(node, "up", None), "up", None)) == "ClassDef":
                names.add("." + last_name(node))
    return names - {""}


def started(nodes: list[Node]) -> set[str]:
    """Those that are bound other than from themselves."""
    names = set()
    for statement in (node for node in nodes if isinstance(node, (ast.stmt, ast.ExceptHandler))):
        own = header(statement)
        if isinstance(statement, ast.Assign) and not any(kind(it) == "comprehension" for it in own):
            names |= bound(own) - {it for it in used(own) if it[0] != "."}
        elif not isinstance(statement, ast.AugAssign):
            names |= bound(own)
    return names


def targets_of(statement: Node) -> list[Node]:
    return [statement.target] if hasattr(statement, "target") else getattr(statement, "targets", [])


def provides(statement: Node) -> set[str]:
    """The names for whose sake alone the statement is there, as far as one can see."""
    if isinstance(statement, DEFINITIONS):
        return bound([statement])
    if isinstance(statement, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Import)):
        own = header(statement)
        if not any(kind(it) == "Subscript" for it in targets_of(statement)):
            inner = [it.target for it in own if isinstance(it, ast.comprehension)]
            return bound(own) - bound([node for it in inner for node in walk(it)])
    return set()


def holds_mark(node: Node) -> bool:
    return any(map(mark_of, walk(node)))


def remove_providers(nodes: list[Node], unused: set[str]) -> bool:
    removed = False
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            kept = [it for it in node.names if alias_name(it) not in unused]
            node.names = kept
            is_spare = not kept
        else:
            names = provides(node) if isinstance(node, ast.stmt) else set()
            is_spare = bool(names) and names <= unused
            is_spare = is_spare and (isinstance(node, FUNCTIONS) or not holds_mark(node))
        if is_spare:
            replace(node)
            removed = True
    return removed


class Names:
    """What a tree had before an edit, to clear up after it."""

    def __init__(self, tree: Node) -> None:
        self.tree = tree
        nodes = walk(tree)
        self.used, self.started = used(nodes), started(nodes)

    def remove_orphans(self) -> list[Node]:
        """Statements that use a variable which is now gone."""
        removed: list[Node] = []
        while True:
            nodes = walk(self.tree)
            gone = self.started - started(nodes) - set(dir(builtins))
            orphans = [it for it in nodes if isinstance(it, ast.Name) and it.id in gone]
            if not orphans:
                return removed
            for statement in map(statement_of, orphans):
                replace(statement)
                removed.append(statement)

    def remove_unused(self) -> None:
        """What the edit left without a use. What had none before may be there for its effect."""
        while True:
            nodes = walk(self.tree)
            unused = self.used - used(nodes)
            if not unused or not remove_providers(nodes, unused):
                return


def imported(tree: Node) -> set[str]:
    return bound([node for node in walk(tree) if isinstance(node, ast.alias)])


def changed_by(own: list[Node], modules: set[str]) -> set[str]:
    """The objects that a statement may change in place."""
    statement, text = own[0], source(own[0])
    variables = {it for it in used(own) - modules if it[0] != "."}
    if isinstance(statement, ast.Expr):
        if re.match(r"print\(|[\w.]*(?i:log)\w*\.(debug|info|warn)", text):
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
    size = -1
    while size < sum(map(len, changes.values())):
        size = sum(map(len, changes.values()))
        for statement in statements:
            own, scope = header(statement), scope_of(statement)
            for effect in filter(None, map(effects.get, calls[id(statement)])):
                changes[id(statement)] |= effect | {
                    it for it in used(own) - modules if it[0] != "."
                }
            changes[id(statement)] |= bound(own) & shared
            if isinstance(scope, FUNCTIONS):
                effects.setdefault(scope.name, set()).update(changes[id(statement)])
        size -= any(effects.get(at, set()) - changes[key] for key in calls for at in calls[key])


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


def spell_module(tree: Node, module: str) -> str:
    """What the program calls a module, which is imported if it was not."""
    for node in tree.body:
        if isinstance(node, ast.Import) and node.names[0].name == module:
            return str(node.names[0].asname or module)
    short = CONVENTIONAL.get(module, module)
    short = module if short in bound(walk(tree)) else short
    add_import(tree, f"import {module}" + f" as {short}" * (short != module))
    return short


def add_import(tree: Node, text: str) -> None:
    place = next((i for i, it in enumerate(tree.body) if not isinstance(it, IMPORTS)), 0)
    tree.body.insert(place, parse(text).body[0])
    tree.body[place].up = tree


def rename(nodes: list[Node], old: str, new: str) -> None:
    for node in nodes:
        if isinstance(node, ast.Name) and node.id == old:
            node.id = new
        elif isinstance(node, DEFINITIONS) and bound([node]) == {old}:
            node.name = new
        elif isinstance(node, ast.Global):
            node.names = [new if it == old else it for it in node.names]
        elif isinstance(node, ast.alias) and alias_name(node) == old:
            node.asname = new


def free_name(wanted: str, taken: set[str]) -> str:
    spellings = (wanted, *(f"{wanted}{i}" for i in range(2, len(taken) + 3)))
    return next(it for it in spellings if it not in taken)


def is_main_guard(node: Node) -> bool:
    return isinstance(node, ast.If) and dotted(getattr(node.test, "left", None)) == "__name__"
