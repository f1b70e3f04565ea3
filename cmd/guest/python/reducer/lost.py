"""Finds what makes a failed lookup a bug: the script had put there what it now misses.

`b.unit` fails just the same without `a.unit = "m"`, but then it fails in every release. So each
statement that gives the missing name is kept, with all that carries it to the lookup.
"""

from __future__ import annotations

import ast
import re

from .calls import calls_of
from .flow import Flow, places, stored_in
from .names import is_load
from .printer import source
from .trace import Trace
from .tree import (
    FUNCTIONS,
    Node,
    dotted,
    find_mark,
    header,
    is_literal,
    kind,
    last_name,
    operands,
    statement_of,
    walk,
)

QUOTED = re.compile(r"""(?<!\w)['"`]([^'"`\n]+)['"`]""")
LOOKUP_ERRORS = ("AttributeError", "KeyError", "IndexError")
# Calls that look a name up, and those that give a sequence its next index.
ASKING = {"getattr", "hasattr", "get", "pop", "assertIn", "assertHasAttr"}
GROWING = {"append", "appendleft", "extend", "insert", "add", "put", "heappush"}
# The methods that do an object's work. A library calls its other special ones to copy or save it.
WORKING = re.compile(r"__(init|call|len|getitem|iter|next|enter|exit|repr|str)__|forward|construct")
STATE_HOOK = re.compile(r"__\w+__|.*(state|constructor).*")


def key_asked(node: Node) -> Node:
    """The expression that says what a subscript, an `in` or a `get()` looks for, if it is one."""
    if isinstance(node, ast.Subscript) and is_load(node):
        return node.slice
    if isinstance(node, ast.Compare) and kind(node.ops[0]) in ("In", "NotIn"):
        return node.left
    if isinstance(node, ast.Call) and last_name(node) in ASKING and node.args:
        return node.args[last_name(node).lower().endswith("attr") and len(node.args) > 1]
    return None


def constant_asked(node: Node) -> set[object]:
    key = key_asked(node)
    return {key.value} if isinstance(key, ast.Constant) else set()


class Missing:
    """What the script's first run failed to find, as far as its exception says."""

    def __init__(self, error: str = "", message: str = "") -> None:
        self.error = error
        # A TypeError quotes types and parameters, which nothing can lose.
        quoted = QUOTED.findall(message) if error != "TypeError" else []
        self.names: set[object] = {at for it in quoted for at in (it, *it.split("."))}
        if error == "KeyError" and re.fullmatch(r"-?\d+", message):
            self.names.add(int(message))
        self.lacks_index = error == "IndexError"
        self.lacks_item = error == "KeyError" or (self.lacks_index and "out of range" in message)

    def learn_nones(self, trace: Trace) -> None:
        """A lookup with a default fails later, when its None is used."""
        used = operands(find_mark(trace.tree))
        variables = set(map(dotted, used)) - {""}
        assignments = (it for it in trace.sites if isinstance(it, ast.Assign))
        for node in used + [it.value for it in assignments if dotted(it.targets[0]) in variables]:
            if trace.values.get(source(node), {}).get("literal") == "None":
                self.names |= {node.attr} if kind(node) == "Attribute" else constant_asked(node)

    def names_at(self, marked: Node, is_check: bool) -> set[object]:
        """Those that a marked check tests for; or else these, and what a lookup asks for."""
        if is_check:
            nodes = header(marked) if isinstance(marked, ast.stmt) else walk(marked)
            asked = (it for it in nodes if not isinstance(it, ast.Subscript))
            return set().union(*map(constant_asked, asked))
        return self.names | (constant_asked(marked) if self.error != "TypeError" else set())


def is_method(node: Node) -> bool:
    return kind(getattr(node, "up", None)) == "ClassDef" and isinstance(node, FUNCTIONS)


def spells(node: Node, name: object) -> bool:
    """Whether a constant is the name, or a formatted string may be."""
    if isinstance(node, ast.JoinedStr) and isinstance(name, str):
        pieces: list[Node] = node.values
        parts = [re.escape(it.value) if kind(it) == "Constant" else ".+" for it in pieces]
        return set(parts) != {".+"} and bool(re.fullmatch("".join(parts), name))
    return isinstance(node, ast.Constant) and type(node.value) is type(name) and node.value == name


def registers(node: Node, name: object) -> bool:
    """Whether it is the key in `a[key] = b`, `a.register(key, b)` or `setattr(a, key, b)`."""
    if not spells(node, name):
        return False
    if kind(node.up) == "Call" and kind(node.up.up) == "Expr" and isinstance(name, str):
        return node in node.up.args[:-1] or bool(node.up.keywords and node in node.up.args[:1])
    return not is_load(node.up) and kind(node.up) == "Subscript" and node is node.up.slice


def defines(node: Node, name: object) -> bool:
    """Whether it is an attribute that is set, a member of a class, or a key in a display."""
    if isinstance(node, ast.Attribute):
        return node.attr == name and not is_load(node)
    if isinstance(node, ast.Name):
        return node.id == name and not is_load(node) and kind(statement_of(node).up) == "ClassDef"
    if is_method(node):
        return bool(node.name == name)
    return spells(node, name) and node in getattr(node.up, "keys", [])


def mentions(node: Node, name: object) -> bool:
    """Whether it is a keyword or any other string that a library may make the name of."""
    if isinstance(node, ast.keyword):
        return node.arg == name
    return isinstance(name, str) and spells(node, name) and key_asked(node.up) is not node


def gives_any_item(node: Node) -> bool:
    """Whether it adds an item whose key only a run could tell."""
    if isinstance(node, ast.Subscript):
        return not is_load(node) and not is_literal(node.slice)
    if isinstance(node, ast.Dict):
        return not all(it is None or is_literal(it) for it in node.keys)
    return isinstance(node, ast.DictComp) or (kind(node) == "Call" and last_name(node) in GROWING)


def stores_index(node: Node, marked: Node) -> bool:
    """Whether it stores under the very index that the marked subscript has."""
    if kind(node) == kind(marked) == "Subscript" and not is_load(node):
        return source(node.slice) == source(marked.slice)
    return False


def is_state_hook(node: Node) -> bool:
    title = node.name if is_method(node) else ""
    return bool(STATE_HOOK.fullmatch(title)) and not WORKING.fullmatch(title)


def searched(marked: Node) -> list[Node]:
    """The expressions in whose values the marked node looks."""
    if isinstance(marked, ast.stmt):
        return header(marked)[1:]
    return [it for it in operands(marked) if it is not key_asked(marked)]


class Loss:
    """The statements that show a name to be lost. There are none if the script never gave it."""

    def __init__(self, tree: Node, marked: Node, missing: Missing, is_check: bool) -> None:
        self.nodes, self.marked = walk(tree), marked
        # No edit may lower the number of these: the givers, and the hooks that should save them.
        self.anchors: list[Node] = []
        self.statements: list[Node] = []
        names = missing.names_at(marked, is_check)
        # The less plainly the failure is a lookup, the more plainly the name must be given.
        if is_check or isinstance(marked, ast.Attribute) or key_asked(marked):
            ways = [registers, defines, mentions]
        else:
            ways = [registers, defines] if missing.error in LOOKUP_ERRORS else [registers]
        givers = [
            it
            for it in self.nodes
            if any(gives(it, name) for name in names for gives in ways)
            or (missing.lacks_item and gives_any_item(it))
            or (missing.lacks_index and stores_index(it, marked))
        ]
        if givers:
            self.follow(Flow(tree), givers)
        if self.anchors:
            self.add_hooks()
            self.add_callers()

    def follow(self, flow: Flow, givers: list[Node]) -> None:
        """Take each giver from which there is a way to the lookup, and the statements on it."""
        subjects = searched(self.marked)
        inside = {id(it) for subject in subjects for it in walk(subject)}
        # A module is a place only for what is stored right into it.
        starts = [flow.outputs(it) | stored_in(it) for it in map(statement_of, givers)]
        leading, way = flow.between(set().union(*starts), places(subjects))
        self.anchors = [it for it, own in zip(givers, starts) if own & leading or id(it) in inside]
        if self.anchors:
            self.statements = [*way, *map(statement_of, [*self.anchors, self.marked])]

    def add_hooks(self) -> None:
        """A class's `__reduce__` or `__array_finalize__` is its request to keep the name."""
        named = {it.id for it in self.nodes if isinstance(it, ast.Name)}
        for hook in filter(is_state_hook, self.nodes):
            if hook.up.name in named:
                inside = [it for it in walk(hook) if isinstance(it, ast.stmt)]
                self.anchors += inside
                self.statements += inside

    def add_callers(self) -> None:
        """A statement runs only while its blocks are there, and its function is called."""
        found: dict[int, Node] = {}
        while self.statements:
            node = self.statements.pop()
            if kind(node) != "Module" and id(node) not in found:
                found[id(node)] = node
                self.statements.append(node.up)
                if isinstance(node, FUNCTIONS):
                    self.statements += map(statement_of, calls_of(self.nodes, node))
        self.statements = list(found.values())
