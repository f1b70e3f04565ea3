"""The user's script and the modules beside it, as statements that read and bind names."""

from __future__ import annotations

import ast
import os
from typing import Any, Collection, Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
# A larger program is a library, and is not reviewed.
MOST_BYTES = 300_000
MOST_STATEMENTS = 2000


class TooLarge(Exception):
    """The program is past one of those limits."""


def is_block_member(node: object) -> bool:
    return isinstance(node, (ast.stmt, ast.excepthandler)) or type(node).__name__ == "match_case"


def text_of(node: ast.AST) -> str | None:
    """A string literal's text. Python 3.7 has a class of node for each type of literal."""
    value = vars(node).get("s" if type(node).__name__ == "Str" else "value")
    return value if isinstance(value, str) else None


def dotted(node: ast.AST) -> list[str]:
    """`a.b(1)[0].c` is [a, b, c]. The first is "" if that is not a name."""
    if isinstance(node, ast.Attribute):
        return [*dotted(node.value), node.attr]
    if isinstance(node, ast.Call):
        return dotted(node.func)
    if isinstance(node, (ast.Subscript, ast.Starred)):
        return dotted(node.value)
    return [node.id if isinstance(node, ast.Name) else ""]


class Statement:
    """A simple statement, or the header of a compound one."""

    def __init__(self, node: Any, file: str, parent: Statement | None, block: list[Statement]):
        self.node, self.file, self.parent, self.block = node, file, parent, block
        self.function: Statement | None = None
        if parent:
            self.function = parent if isinstance(parent.node, FUNCTIONS) else parent.function
        self.nodes: list[Any] = [node]
        for child in ast.iter_child_nodes(node):
            if not is_block_member(child):
                self.nodes += ast.walk(child)
        lines = [it.lineno for it in self.nodes if hasattr(it, "lineno")]
        self.line: int = getattr(node, "lineno", min(lines))
        self.lines = range(min(lines), max(lines) + 1)
        self.calls = [dotted(it.func) for it in self.nodes if isinstance(it, ast.Call)]
        self.texts = [text for text in map(text_of, self.nodes) if text]
        # Every name and attribute that it spells.
        self.words = {it.id for it in self.nodes if isinstance(it, ast.Name)}
        self.words |= {it.attr for it in self.nodes if isinstance(it, ast.Attribute)}
        # Variables, spelled as by Program.variable(). It changes those whose methods it calls.
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        self.changes: set[str] = set()
        self.blocks: dict[str, list[Statement]] = {}
        for field, value in ast.iter_fields(node):
            if isinstance(value, list) and value and is_block_member(value[0]):
                self.blocks[field] = read_block(value, file, self)

    def is_a(self, *kinds: Any) -> bool:
        return isinstance(self.node, kinds)

    def branch(self, field: str) -> list[Statement]:
        return self.blocks.get(field, [])

    def ancestors(self) -> Iterator[Statement]:
        """Within its function, innermost first."""
        if self.parent and self.parent is not self.function:
            yield self.parent
            yield from self.parent.ancestors()

    def inside(self) -> list[Statement]:
        """The statements that may run as a part of this one, or of a call to it."""
        return [it for block in self.blocks.values() for it in flattened(block)]

    def bound_names(self) -> set[str]:
        names = {
            it.id for it in self.nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)
        }
        aliases = [it for it in self.nodes if isinstance(it, ast.alias)]
        return names | {(it.asname or it.name).split(".")[0] for it in aliases}

    def parameters(self) -> list[str]:
        return [it.arg for it in self.nodes if isinstance(it, ast.arg)]


def read_block(nodes: list[Any], file: str, parent: Statement | None) -> list[Statement]:
    block: list[Statement] = []
    block.extend([Statement(node, file, parent, block) for node in nodes])
    return block


def flattened(block: Iterable[Statement], into_functions: bool = False) -> list[Statement]:
    """The statements of a block and those nested in them, in the order of the source."""
    found = []
    for statement in block:
        found.append(statement)
        if into_functions or not statement.is_a(*FUNCTIONS):
            for inner in statement.blocks.values():
                found += flattened(inner, into_functions)
    return found


def imported_modules(statement: Statement) -> dict[str, str]:
    """For each name that an import binds, the dotted path of what it names."""
    node = statement.node
    if isinstance(node, ast.Import):
        return {(it.asname or it.name).split(".")[0]: it.name for it in node.names}
    if isinstance(node, ast.ImportFrom):
        return {it.asname or it.name: f"{node.module}.{it.name}" for it in node.names}
    return {}


class Program:
    """All files share one set of global variables. A folder beside the script is a library."""

    def __init__(self, script: str) -> None:
        self.script = script
        self.files: dict[str, list[Statement]] = {}
        self.source: dict[str, list[str]] = {}
        self.imports: dict[str, str] = {}  # of libraries
        self.size = 0
        self.read(script)
        self.statements = [it for file in self.files.values() for it in flattened(file, True)]
        if len(self.statements) > MOST_STATEMENTS:
            raise TooLarge
        self.definitions: dict[str, list[Statement]] = {}
        self.locals: dict[Statement, set[str]] = {}
        self.by_line: dict[tuple[str, int], list[Statement]] = {}
        for statement in self.statements:
            if statement.is_a(*DEFINITIONS):
                self.definitions.setdefault(statement.node.name, []).append(statement)
            for line in statement.lines:
                self.by_line.setdefault((statement.file, line), []).append(statement)
            self.resolve_names(statement)

    def read(self, file: str) -> None:
        with open(file, "rb") as opened:
            source = opened.read(MOST_BYTES + 1)
        self.size += len(source)
        if self.size > MOST_BYTES:
            raise TooLarge
        self.source[file] = source.decode("utf-8", "replace").split("\n")
        self.files[file] = read_block(ast.parse(source).body, file, None)
        for statement in flattened(self.files[file], True):
            for name, path in imported_modules(statement).items():
                beside = os.path.join(os.path.dirname(self.script), path.split(".")[0] + ".py")
                if not os.path.isfile(beside):
                    self.imports[name] = path
                elif beside not in self.files:
                    self.read(beside)

    def local_names(self, function: Statement) -> set[str]:
        if function not in self.locals:
            names = set(function.parameters())
            for statement in function.inside():
                if not statement.is_a(ast.Import, ast.ImportFrom):
                    names |= statement.bound_names()
            for statement in function.inside():
                if statement.is_a(ast.Global, ast.Nonlocal):
                    names -= set(statement.node.names)
            self.locals[function] = names
        return self.locals[function]

    def variable(self, path: list[str], function: Statement | None) -> str:
        """A local variable has its function's place after its name, and `self.x` is `.x`."""
        if path[0] == "self" and len(path) > 1:
            return f".{path[1]}"
        while function and path[0] not in self.local_names(function):
            function = function.function
        return f"{path[0]} {function.file}:{function.line}" if function else path[0]

    def resolve_names(self, statement: Statement) -> None:
        function = statement.function
        statement.binds = {self.variable([name], function) for name in statement.bound_names()}
        for node in statement.nodes:
            if not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
                continue
            path = dotted(node)
            if path[0] in ("", "self") and len(path) == 1 or not path[0]:
                continue
            if isinstance(node.ctx, ast.Load) or statement.is_a(ast.AugAssign):
                statement.reads.add(self.variable(path, function))
            elif path[0] not in self.imports:
                statement.binds.add(self.variable(path, function))
        if statement.is_a(ast.Expr):
            receivers = [path for path in statement.calls[:1] if len(path) > 1 and path[0]]
            statement.changes = {
                self.variable(path, function) for path in receivers if path[0] not in self.imports
            }
        if function and statement.is_a(ast.Return) or function and has_yield(statement):
            statement.binds.add(function.node.name)

    def at(self, file: str, line: int) -> list[Statement]:
        return self.by_line.get((file, line), [])

    def named_by(self, statement: Statement) -> list[Statement]:
        """The user's own definitions that a statement mentions."""
        return [it for word in statement.words for it in self.definitions.get(word, [])]

    def called_by(self, statement: Statement) -> list[Statement]:
        own = [path[-1] for path in statement.calls if path[0] not in self.imports]
        return [it for name in own for it in self.definitions.get(name, [])]

    def reached_from(
        self, statements: Iterable[Statement], avoiding: Collection[Statement] = ()
    ) -> list[Statement]:
        """Those statements, and the bodies of all that they may lead to, in that order."""
        found = [it for it in statements if it not in avoiding]
        entered = set()
        for statement in found:
            for definition in self.named_by(statement):
                if definition not in entered:
                    entered.add(definition)
                    body = flattened(definition.branch("body"), definition.is_a(ast.ClassDef))
                    found += [it for it in body if it not in avoiding]
        return list(dict.fromkeys(found))


def has_yield(statement: Statement) -> bool:
    return any(isinstance(it, (ast.Yield, ast.YieldFrom)) for it in statement.nodes)
