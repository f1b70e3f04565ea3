"""Which of a script's imports a fork server can make ahead of time, with no change in meaning."""

from __future__ import annotations

import ast
import os
import re
import sys

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
ORDERED_BY_HASH = {"set", "frozenset", "hash"}


class Unforkable(Exception):
    """Why this script's trials must be cold."""


def imported_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return ["." * node.level + (node.module or "")]
    return []


def uses_variables(node: ast.AST) -> bool:
    return bool(re.search(r"'(environ|putenv)'", ast.dump(node)))


def depends_on_hashes(tree: ast.AST) -> bool:
    """A set that is only asked what it holds, as in `x in {1, 2}`, has no order to show."""
    nodes = list(ast.walk(tree))
    tested = {
        id(other) for node in nodes if isinstance(node, ast.Compare) for other in node.comparators
    }
    return any(
        (isinstance(node, (ast.Set, ast.SetComp)) and id(node) not in tested)
        or (isinstance(node, ast.Name) and node.id in ORDERED_BY_HASH)
        or (isinstance(node, ast.BinOp) and re.search(r"attr='(keys|items)'", operands(node)))
        for node in nodes
    )


def operands(node: ast.BinOp) -> str:
    return "".join(
        ast.dump(side.func) for side in (node.left, node.right) if isinstance(side, ast.Call)
    )


class Preamble:
    """The library imports that come before the script, or a module of its own, does anything."""

    def __init__(self, script: str) -> None:
        self.folder = os.path.dirname(script)
        self.trees: dict[str, ast.Module] = {}
        self.imports: list[ast.stmt] = []
        self.read(script)
        self.gather(script, set())

    def own_files(self, name: str, beside: str) -> list[str]:
        """The script's own files that importing `name` runs, or may run."""
        folder = os.path.dirname(beside) if name.startswith(".") else self.folder
        files: list[str] = []
        for part in name.lstrip(".").split("."):
            folder = os.path.join(folder, part)
            files += filter(os.path.isfile, [f"{folder}/__init__.py", f"{folder}.py"])
        return files

    def is_own(self, name: str) -> bool:
        top = name.split(".")[0]
        if top in sys.builtin_module_names:
            return False
        return not top or any(
            entry.split(".")[0] == top and entry.endswith((top, ".py", ".so"))
            for entry in os.listdir(self.folder)
        )

    def read(self, path: str) -> None:
        if path in self.trees:
            return
        with open(path, "rb") as file:
            tree = self.trees[path] = ast.parse(file.read(), path)
        if depends_on_hashes(tree):
            raise Unforkable(
                f"{os.path.basename(path)} uses sets or hashes, which follow the seed only in "
                "a new interpreter"
            )
        for node in ast.walk(tree):
            for name in imported_names(node):
                members = node.names if isinstance(node, ast.ImportFrom) else []
                for whole in [name, *(f"{name}.{member.name}" for member in members)]:
                    for own in self.own_files(whole, path):
                        self.read(own)

    def gather(self, path: str, begun: set[str]) -> bool:
        """Returns whether all of that file was preamble."""
        begun.add(path)
        body = self.trees[path].body
        for place, node in enumerate(body):
            if place == 0 and ast.get_docstring(self.trees[path]):
                continue
            if isinstance(node, DEFINITIONS) and not uses_variables(node):
                continue
            names = imported_names(node)
            if not names:
                self.refuse_variables(body[place:])
                return False
            own = [name for name in names if self.is_own(name)]
            if not own and names != ["__future__"]:
                self.imports.append(node)
            for name in own:
                files = self.own_files(name, path)
                if not files or not all(f in begun or self.gather(f, begun) for f in files):
                    return False
        return True

    @staticmethod
    def refuse_variables(rest: list[ast.stmt]) -> None:
        last = max((i for i, node in enumerate(rest) if imported_names(node)), default=0)
        if any(map(uses_variables, rest[:last])):
            raise Unforkable("the script uses environment variables before an import")
