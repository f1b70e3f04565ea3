"""Writes a slice of a trace as a straight line of library calls, with the script's own names.

No function, class, loop, decorator or lookup is left, unless a library was handed it.
"""

from __future__ import annotations

import ast
import builtins
import keyword
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from .instrument import checked, holes
from .made import ONES, can_make, made
from .names import bound, free_name, provides, spell_module, used
from .printer import source
from .slices import Slicer
from .trace import REFERENCE, Operation, Trace
from .tree import (
    FAILS,
    IMPORTS,
    Node,
    assignment,
    clone,
    dotted,
    expression,
    find_mark,
    kind,
    last_name,
    mark_of,
    name,
    operands,
    parse,
    replace,
    statement_of,
    walk,
)

FORMS = {"item": "a[b]", "iter": "iter(a)", "next": "next(a)", "setitem": "a[b] = c"}
LONGEST_INLINED = 160
ZEROS = ("0", "0.0")


class Unwritable(Exception):
    """The slice needs a value that has no spelling."""


def unwritable(trace: Trace, with_own: bool) -> set[int]:
    """The operations that need a lambda, say; `with_own`, also any object of the script's.

    One whose result is an array passes that on to no other, since it can be made up.
    """
    found: set[int] = set()
    spreading: set[int] = set()
    for operation in trace.operations.values():
        inputs = {it.number for it in trace.mentioned(operation.texts)}
        if operation.how == "made" or (with_own and operation.how == "own") or inputs & spreading:
            found.add(operation.number)
            if not can_make(operation.description(), ONES):
                spreading.add(operation.number)
    return found


class Writer:
    def __init__(self, trace: Trace, operations: list[Operation], targets: list[Operation]) -> None:
        self.trace, self.operations, self.targets = trace, operations, targets
        self.tree = parse("")
        self.own: set[str] = set()
        self.hints: dict[str, str] = {}

    def operand(self, text: str, unfold: bool = False) -> Node:
        """With `unfold`, a number is the arithmetic that made it. A zero always is."""
        holder = ast.Expr(expression(text))
        for node in reversed(walk(holder)):
            called = dotted(node.func) if isinstance(node, ast.Call) else ""
            if called == "__fold__":
                replace(node, node.args[unfold or source(node.args[0]) in ZEROS])
            elif called == "__op__":
                site = self.trace.sites[node.args[0].value]
                replace(node, self.fill(site, node.args[1:]))
            elif called == "__module__":
                replace(node, expression(spell_module(self.tree, node.args[0].value)))
            elif dotted(node).startswith("__own__.") and dotted(node.value) == "__own__":
                self.own.add(node.attr)
                replace(node, name(node.attr))
        return holder.value

    def fill(self, site: Node, values: list[Node]) -> Node:
        if isinstance(site, ast.AugAssign):
            return ast.BinOp(values[0], site.op, values[1])
        copy = clone(site)
        walk(copy)
        for hole, value in zip(holes(copy), values):
            self.hints.setdefault(dotted(value), last_name(hole) if dotted(hole) else "")
            replace(hole, value)
        return copy

    def statement(self, operation: Operation, is_made: bool) -> Node:
        """An assignment to the operation's number, if it has a result."""
        how, site, result = operation.how, operation.site, f"_{operation.number}"
        if is_made:
            if not can_make(operation.description(), ONES):
                raise Unwritable
            return assignment(result, made(self.tree, operation.description(), ONES))
        unfold = operation in self.targets or operation.description().get("literal") in ZEROS
        values = [self.operand(it, unfold) for it in operation.texts]
        if how == "enter":
            return ast.With([ast.withitem(values[0], name(result))], [])
        if how == "setattr":
            return assignment(ast.Attribute(values[0], values[1].value, ast.Load()), values[2])
        if how in FORMS:
            form = parse(FORMS[how]).body[0]
            for node in walk(form):
                if dotted(node) in ("a", "b", "c"):
                    replace(node, as_index(values["abc".index(node.id)], node.id == "b"))
            return form if how == "setitem" else assignment(result, form.value)
        if isinstance(site, ast.AugAssign) and ("same" in operation.flags or not operation.ended):
            if kind(values[0]) in ("Name", "Attribute"):
                return ast.AugAssign(values[0], site.op, values[1])
        value = self.fill(site, values)
        if mark_of(value) == FAILS and operation not in self.targets:
            del value.mark
        return assignment(result, value)

    def copy_of_check(self, marked: Node) -> Node:
        """The marked statement, on the values that it had."""
        copy, texts = clone(marked), {id(it.site): it.texts[0] for it in self.targets}
        walk(copy)
        for original, part in zip(checked(marked), checked(copy)):
            if id(original) in texts:
                replace(part, self.operand(texts[id(original)], unfold=True))
            elif isinstance(part.up, ast.BoolOp):
                replace(part)
        return copy

    def write(self, marked: Node, made_up: frozenset[int]) -> Node:
        imports = [it for it in self.trace.operations.values() if it.how == "import"]
        self.tree.body = list({source(it.site): clone(it.site) for it in imports}.values())
        blocks, statements = {0: self.tree.body}, []
        for operation in self.operations:
            if operation.how != "check":
                statements.append(
                    (operation, self.statement(operation, operation.number in made_up))
                )
        if self.targets[0].how == "check":
            statements.append((self.targets[0], self.copy_of_check(marked)))
        else:
            statements[-1] = self.targets[0], with_mark(statements[-1][1], self.targets[0], marked)
        self.tree.body += definitions(self.trace.tree, self.own)
        for operation, statement in statements:
            inside = [it.number for it in operation.within if it.number in blocks]
            blocks[inside[-1] if inside else 0].append(statement)
            if operation.how == "enter" and operation.ended:
                blocks[operation.number] = statement.body
        move_settings_up(self.tree, statements, max(it.place for it in imports) if imports else 0)
        Namer(self.tree, self.trace, self.hints).name_all()
        return self.tree


def move_settings_up(tree: Node, statements: list[tuple[Operation, Node]], imported: int) -> None:
    """Variables that were set before the last import."""
    for operation, statement in reversed(statements):
        is_early = operation.place < imported and statement in tree.body
        if is_early and operation.texts[:1] and operation.texts[0].startswith(("os.", "sys.")):
            module = parse(f"import {operation.texts[0].split('.')[0]}").body[0]
            tree.body.remove(statement)
            tree.body[:] = [
                module,
                statement,
                *(it for it in tree.body if source(it) != source(module)),
            ]


def as_index(value: Node, is_index: bool) -> Node:
    if is_index and isinstance(value, ast.Tuple):
        value.elts = [as_index(it, True) for it in value.elts]
    elif is_index and isinstance(value, ast.Call) and dotted(value.func) == "slice":
        parts: list[Node] = [None if source(it) == "None" else it for it in value.args]
        return ast.Slice(*parts)
    return value


def with_mark(statement: Node, operation: Operation, marked: Node) -> Node:
    if isinstance(marked, ast.For) and operation.how in ("iter", "next"):
        statement = ast.For(clone(marked.target), statement.value.args[0], [], [])
    if isinstance(marked, ast.stmt):
        if dotted(getattr(statement, "targets", [None])[0]):
            statement = ast.Expr(statement.value)
        statement.mark = FAILS
    return statement


def definitions(tree: Node, wanted: set[str]) -> list[Node]:
    """The script's own functions and classes of those names, and what they need."""
    candidates = [it for it in tree.body if not isinstance(it, IMPORTS)]
    found: list[Node] = []
    while True:
        more = [it for it in candidates if it not in found and provides(it) & wanted]
        if not more:
            return [clone(it) for it in candidates if it in found]
        found += more
        wanted = wanted | used([node for it in more for node in walk(it)])


class Namer:
    """Gives each result the name that the script gave it, or puts it where it is used."""

    def __init__(self, tree: Node, trace: Trace, hints: dict[str, str]) -> None:
        self.tree, self.trace, self.hints = tree, trace, hints

    def results(self) -> list[Node]:
        return [it for it in walk(self.tree) if REFERENCE.fullmatch(getattr(it, "id", ""))]

    def name_all(self) -> None:
        self.inline_unnamed()
        results = self.results()
        taken = bound(walk(self.tree)) | used(walk(self.tree)) | {*dir(builtins), *keyword.kwlist}
        order = {id(it): place for place, it in enumerate(walk(self.tree))}
        last_use = {it.id: order[id(statement_of(it))] for it in results}
        holders: dict[str, str] = {}
        names: dict[str, str] = {}
        for node in results:
            if node.id not in names:
                now = order[id(statement_of(node))]
                live = {it for it, holder in holders.items() if last_use[holder] > now}
                names[node.id] = free_name(self.wanted_name(node.id), taken | live)
                holders[names[node.id]] = node.id
            node.id = names[node.id]

    def wanted_name(self, result: str) -> str:
        operation = self.trace.operations[int(result[1:])]
        fallback = {"iter": "iterator", "next": "item"}.get(operation.how, "value")
        return operation.name or self.hints.get(result) or fallback

    def inline_unnamed(self) -> None:
        results = self.results()
        counts, latest = Counter(it.id for it in results), {it.id: it for it in results}
        first = {it.id: it for it in reversed(results)}
        for result, target in sorted(first.items(), key=lambda it: self.place_of(it[0])):
            statement, use = statement_of(target), latest[result]
            if counts[result] == 1 and isinstance(statement, ast.With):
                replace(target)
            elif counts[result] == 1 and kind(statement) == "Assign":
                bare = ast.Expr(statement.value)
                replace(statement, bare)
                walk(bare)
            elif counts[result] == 2 and self.may_inline(statement, use):
                replace(use, statement.value)
                replace(statement)

    def place_of(self, result: str) -> int:
        return self.trace.operations[int(result[1:])].place

    def may_inline(self, statement: Node, use: Node) -> bool:
        user = statement_of(use)
        if kind(statement) != "Assign" or user.up is not statement.up:
            return False
        body, operation = user.up.body, self.trace.operations[int(use.id[1:])]
        between = body[body.index(statement) + 1 : body.index(user)]
        return (
            not operation.name
            and not (isinstance(user, ast.AugAssign) and user.target is use)
            and all(isinstance(it, ast.Assign) and dotted(it.targets[0]) for it in between)
            and len(REFERENCE.sub("value", source(statement))) < LONGEST_INLINED
        )


def find_targets(trace: Trace, marked: Node) -> list[Operation]:
    if isinstance(marked, ast.expr):
        there = [it for it in trace.operations.values() if it.site is marked]
        failed = trace.failed_at(statement_of(marked))
        chosen = [it for it in (trace.printed, failed) if it and it in there]
        return chosen[:1]
    failed = trace.failed_at(marked)
    if failed and failed.how == "next":
        return trace.mentioned(failed.texts)
    if failed:
        return [failed]
    sites = set(map(id, checked(marked)))
    checks = [it for it in trace.operations.values() if it.how == "check" and id(it.site) in sites]
    first = {id(it) for it in operands(marked) if id(it) in sites}
    starts = [i for i, it in enumerate(checks) if id(it.site) == id(checks[0].site) in first]
    return checks[starts[-1] :] if starts else []


class Plan(NamedTuple):
    """One straight line, which is slow to write and so is not written until it is wanted."""

    trace: Trace
    operations: tuple[Operation, ...]
    targets: tuple[Operation, ...]
    made_up: frozenset[int]  # the numbers of those operations that give way to made-up values

    def write(self) -> Node:
        """Nothing if it cannot be written."""
        writer = Writer(self.trace, list(self.operations), list(self.targets))
        try:
            tree = writer.write(find_mark(self.trace.tree), self.made_up)
        except Unwritable:
            return None
        return tree if find_mark(tree) else None


@lru_cache(maxsize=1)
def plans(trace: Trace, careful: bool) -> list[Plan]:
    """In the order in which to try them."""
    marked = find_mark(trace.tree)
    targets = find_targets(trace, marked) if marked else []

    # A failure in plain Python lies in the script's logic, which a straight line would lose.
    words = {at.split(".")[0] for it in targets for at in it.texts}
    libraries = {at for it in trace.operations.values() if it.how == "import" for at in it.texts}
    computed = [at for it in targets for at in trace.mentioned(it.texts) if "computed" in at.flags]
    if not computed and (careful or not words & libraries):
        return []
    found = []
    for with_own in (True, False):
        made_up = unwritable(trace, with_own) - {it.number for it in targets}
        for operations in Slicer(trace, targets, made_up).slices(careful):
            numbers = frozenset(it.number for it in operations)
            found.append(Plan(trace, tuple(operations), tuple(targets), numbers & made_up))
    return list(dict.fromkeys(found))
