"""Who binds a name and who uses it. Scopes are not told apart: a trial checks every guess."""

from __future__ import annotations

import ast
import builtins

from _repro_frameworks import PROJECTS

from .tree import (
    DEFINITIONS,
    FUNCTIONS,
    IMPORTS,
    Node,
    dotted,
    header,
    kind,
    last_name,
    mark_of,
    parse,
    replace,
    statement_of,
    walk,
)

# The short name of each module, from a line such as "import numpy as np".
CONVENTIONAL = {
    line.split()[1]: line.split()[3]
    for project in PROJECTS
    for line in project.get("import", "").splitlines()
    if line.startswith(f"import {project['module']} as ")
}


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


def is_special_method(node: Node) -> bool:
    """Python calls it without naming it, so it is not spare when the last `super()` call goes."""
    return isinstance(node, FUNCTIONS) and node.name.startswith("__") and node.name.endswith("__")


def remove_providers(nodes: list[Node], unused: set[str]) -> bool:
    removed = False
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            kept = [it for it in node.names if alias_name(it) not in unused]
            node.names = kept
            is_spare = not kept
        else:
            names = provides(node) if isinstance(node, ast.stmt) else set()
            is_spare = bool(names) and names <= unused and not is_special_method(node)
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
