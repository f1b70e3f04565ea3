"""Brings the script's own modules into the script."""

from __future__ import annotations

import ast
import os
from typing import Callable

from .names import alias_name, bound, free_name, is_load, is_main_guard, rename
from .printer import source
from .tree import DEFINITIONS, IMPORTS, Node, assignment, dotted, name, parse, replace, walk

MOST_BYTES = 1 << 20


class Unmergeable(Exception):
    """Why the modules must stay in their files."""


def read(path: str) -> Node:
    with open(path, "rb") as file:
        return parse(file.read())


def globals_of(tree: Node) -> set[str]:
    """But for what it imports."""
    return {
        it
        for node in tree.body
        if not isinstance(node, IMPORTS)
        for it in bound([node] if isinstance(node, DEFINITIONS) else walk(node))
        if it[0] != "."
    }


def uses_of_global(tree: Node, wanted: str) -> list[Node]:
    """All nodes, but for those of functions that have a parameter of that name."""
    functions = (it for it in walk(tree) if isinstance(it, (ast.FunctionDef, ast.Lambda)))
    hiding = [it for it in functions if wanted in bound(walk(it.args))]
    hidden = {id(node) for it in hiding for node in walk(it)[1:]}
    return [node for node in walk(tree) if id(node) not in hidden]


class Merger:
    """`on_read` sees each file's tree while it still has its line numbers."""

    def __init__(self, script: str, on_read: Callable[[str, Node], None]) -> None:
        self.script, self.on_read = script, on_read
        self.files: list[str] = []
        self.exports: dict[str, dict[str, str]] = {}  # for each module, its names here
        self.taken: set[str] = set()

    def merge(self) -> Node:
        tree = self.load("__main__", self.script)
        futures = {source(it): it for it in tree.body if "from __future__" in source(it)}
        tree.body = [*futures.values(), *(it for it in tree.body if source(it) not in futures)]
        return tree

    def path_of(self, module: str) -> str:
        """A file, or a folder that is a package without one; nothing if it is not the script's."""
        stem = os.path.join(os.path.dirname(self.script), *module.split("."))
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if module and os.path.isfile(path):
                return path
        is_package = os.path.isdir(stem) and any(it.endswith(".py") for it in os.listdir(stem))
        return stem if module and is_package else ""

    def load(self, module: str, path: str) -> Node:
        self.files.append(path)
        if sum(map(os.path.getsize, self.files[1:])) > MOST_BYTES:
            raise Unmergeable("they are over 1 MiB")
        tree = read(path)
        self.on_read(path, tree)
        if module != "__main__":
            tree.body = [it for it in tree.body if not is_main_guard(it)]
        exports = self.exports[module] = {}
        for own in sorted(globals_of(tree)):
            exports[own] = free_name(own, self.taken)
            self.taken.add(exports[own])
            rename(uses_of_global(tree, own) if exports[own] != own else [], own, exports[own])
        package = module if path.endswith("__init__.py") else module.rpartition(".")[0]
        modules: dict[str, str] = {}
        for node in [it for it in walk(tree) if isinstance(it, IMPORTS)]:
            self.resolve(node, package, exports, modules, tree)
        self.shorten_paths(tree, modules)
        return tree

    def bring(self, module: str) -> list[Node]:
        """The statements that importing it runs, which are none the second time."""
        if module in self.exports or not module:
            return []
        outer, path = self.bring(module.rpartition(".")[0]), self.path_of(module)
        if module in self.exports or not os.path.isfile(path):
            self.exports.setdefault(module, {})
            return outer
        return [*outer, *self.load(module, path).body]

    def resolve(
        self, node: Node, package: str, exports: dict[str, str], modules: dict[str, str], tree: Node
    ) -> None:
        module = getattr(node, "module", node.names[0].name) or ""
        if getattr(node, "level", 0):
            parts = package.split(".")
            module = ".".join(filter(None, [*parts[: len(parts) + 1 - node.level], module]))
        if not self.path_of(module):
            exports.update((alias_name(it), alias_name(it)) for it in node.names)
            self.taken.update(map(alias_name, node.names))
            return
        brought, aliases = self.bring(module), []
        for alias in node.names:
            local = alias_name(alias)
            if isinstance(node, ast.Import):
                modules[local] = module if alias.asname else local
            elif alias.name == "*":
                exports.update(self.exports[module])
            elif alias.name not in self.exports[module] and self.path_of(f"{module}.{alias.name}"):
                brought += self.bring(f"{module}.{alias.name}")
                modules[local] = f"{module}.{alias.name}"
            else:
                exports[local] = self.exports[module].get(alias.name, alias.name)
                if exports[local] != local and local in self.taken:
                    rename(self.own_nodes(tree), local, exports[local])
                elif exports[local] != local:
                    aliases.append(assignment(local, name(exports[local])))
        for statement in brought:
            statement.brought = True
        outermost = node
        while outermost.up is not tree:
            outermost = outermost.up
        replace(outermost, *brought, outermost)
        replace(node, *aliases)

    @staticmethod
    def own_nodes(tree: Node) -> list[Node]:
        walk(tree)
        return [node for it in tree.body if not hasattr(it, "brought") for node in walk(it)]

    def shorten_paths(self, tree: Node, modules: dict[str, str]) -> None:
        """`utils.load` becomes `load`."""
        for node in self.own_nodes(tree):
            root, _, rest = dotted(node).partition(".")
            if root not in modules or not rest:
                continue
            module, _, member = f"{modules[root]}.{rest}".rpartition(".")
            if member in self.exports.get(module, {}):
                short = name(self.exports[module][member])
                short.ctx = ast.Load() if is_load(node) else node.ctx
                replace(node, short)
