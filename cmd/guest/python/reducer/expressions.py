"""Edits that simplify expressions."""

from __future__ import annotations

import ast
import re
from functools import partial

from .dependence import changed_by
from .draft import Draft, Edits
from .made import DATA, ONES, RANDOM, can_make, made
from .names import holds_mark, is_load
from .printer import source
from .tree import (
    DISPLAYS,
    Node,
    ancestors,
    children,
    constant,
    dotted,
    expression,
    header,
    is_literal,
    kind,
    last_name,
    mark_of,
    operands,
    replace,
    statement_of,
    walk,
)

OPERATIONS = (ast.Call, ast.BinOp, ast.Subscript, ast.Attribute)
COMPOUND = (*OPERATIONS, *DISPLAYS, ast.Dict, ast.UnaryOp, ast.BoolOp, ast.IfExp, ast.Compare)
COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp)
MOST_SAMPLES = 32
SIZE = re.compile(r"len\(.*\)|.*\.(shape|ndim|size|numel)(\(.*\)|\[.*\])*")


def literal_items(draft: Draft) -> Edits:
    """`[a, b][0]` is `a`, and `f"step {1}"` is `"step 1"`."""
    for node in draft.of(ast.JoinedStr):
        pieces: list[Node] = [
            getattr(it, "value", None) if kind(it) == "FormattedValue" else it for it in node.values
        ]
        is_plain = all(
            not getattr(it, "format_spec", None) and getattr(it, "conversion", -1) == -1
            for it in node.values
        )
        if is_plain and is_value(node) and all(isinstance(it, ast.Constant) for it in pieces):
            yield partial(replace, node, constant("".join(str(it.value) for it in pieces)))
    for node in draft.of(ast.Subscript):
        place, items = getattr(node.slice, "value", None), getattr(node.value, "elts", [])
        if type(place) is int and place < len(items) and is_load(node):
            yield partial(replace, node, items[place])


def may_change(draft: Draft, node: Node) -> bool:
    is_free = id(statement_of(node)) not in draft.kept or id(node) in draft.spare
    return is_free and not mark_of(node)


def is_value(node: Node) -> bool:
    """As against a callee, a target, or a part of a dotted name."""
    if node in (getattr(node.up, it, None) for it in ("func", "format_spec")) or dotted(node.up):
        return False
    return is_load(node) or not hasattr(node, "ctx")


def rows_of(node: Node) -> list[Node]:
    """If it is a table."""
    rows: list[Node] = node.values if isinstance(node, ast.Dict) else getattr(node, "elts", [])
    is_table = all(isinstance(it, DISPLAYS) for it in rows) and rows
    return list(rows) if is_table and len({len(it.elts) for it in rows}) == 1 else []


def drop_pair(node: Node, value: Node) -> None:
    place = node.values.index(value)
    del node.keys[place], node.values[place]


def elements(draft: Draft) -> Edits:
    for node in draft.of(*DISPLAYS, ast.Dict, ast.JoinedStr):
        if may_change(draft, node) and not (len(rows_of(node.up)) > 1 and is_literal(node.up)):
            if isinstance(node, ast.Dict):
                yield from (partial(drop_pair, node, it) for it in node.values)
            elif is_load(node) or (not hasattr(node, "ctx") and kind(node.up) != "FormattedValue"):
                yield from (partial(replace, it) for it in children(node))


def columns(draft: Draft) -> Edits:
    for node in draft.of(*DISPLAYS, ast.Dict):
        rows = rows_of(node) if may_change(draft, node) else []
        for cells in zip(*(it.elts for it in rows)) if len(rows) > 1 else []:
            yield partial(lambda column: list(map(replace, column)), cells)


def workers(draft: Draft) -> Edits:
    """Without them, trials are faster and steadier."""
    return (partial(replace, it) for it in draft.of(ast.keyword) if it.arg == "num_workers")


def arguments(draft: Draft) -> Edits:
    for node in draft.of(ast.Call, ast.comprehension):
        if id(statement_of(node)) in draft.kept:
            continue
        if isinstance(node, ast.comprehension):
            yield from (partial(replace, it) for it in node.ifs)
            continue
        if len(node.keywords) > 1:
            yield node.keywords.clear
        yield from (partial(replace, it) for it in node.keywords)
        yield from (partial(replace, it) for it in node.args if len(node.args) > 1)
        for starred in node.args:
            if isinstance(starred, ast.Starred) and isinstance(starred.value, DISPLAYS):
                yield partial(replace, starred, *starred.value.elts)


def parts(node: Node, modules: set[str]) -> list[Node]:
    if isinstance(node, COMPREHENSIONS):
        return [node.generators[0].iter]
    if isinstance(node, ast.JoinedStr):
        return [it.value for it in node.values if isinstance(it, ast.FormattedValue)]
    if isinstance(node, ast.Subscript) and holds_mark(node.slice):
        return [node.slice]
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    found: list[Node] = node.values if isinstance(node, ast.Dict) else operands(node)
    found = found or (list(children(node)) if isinstance(node, (*DISPLAYS, ast.BoolOp)) else [])
    if isinstance(node, ast.Call) and not dotted(node.func) and kind(node.func) != "Attribute":
        found = found[1:]
    found = found + [it.elts[0] for it in found if len(getattr(it, "elts", [])) == 1]
    return [
        it
        for it in found[:8]
        if dotted(it).split(".")[0] not in modules and not isinstance(it, ast.Starred)
    ]


def bypass(draft: Draft) -> Edits:
    """An expression gives way to one of its operands."""
    modules = {it.asname or it.name.split(".")[0] for it in draft.of(ast.alias)}
    for node in draft.of(*COMPOUND, *COMPREHENSIONS, ast.JoinedStr):
        if is_value(node) and may_change(draft, node) and kind(node.up) != "Expr":
            is_call = isinstance(node, ast.Call)
            for part in parts(node, modules):
                if not (is_call and isinstance(part, ast.Constant) and len(operands(node)) > 2):
                    yield partial(replace, node, part)
        elif kind(node.up) == "Expr" and not mark_of(node) and may_change(draft, node):
            yield from (
                partial(replace, node, it)
                for it in parts(node, modules)
                if kind(it) == "Call" or holds_mark(it)
            )


def is_the_wrong_value(draft: Draft, node: Node) -> bool:
    """Whether it is arithmetic that ends as an operand of the failing operation."""
    if not isinstance(node, (ast.BinOp, ast.Call, ast.Compare)) or draft.marked is None:
        return False
    given = operands(draft.marked)
    for outer in (node, *ancestors(node)):
        if outer in given:
            return True
        if isinstance(outer, ast.Assign):
            return dotted(outer.targets[0]) in filter(None, map(dotted, given))
        if outer is not node and not isinstance(outer, ast.BinOp):
            break
    return False


def is_lookup_of_setting(draft: Draft, node: Node) -> bool:
    """In a table or in options that are set once, and never changed."""
    root = node
    while isinstance(root, (ast.Attribute, ast.Subscript)):
        root = root.value
    stores = [it for it in draft.of(ast.Name) if it.id == dotted(root) and not is_load(it)]
    value = getattr(stores[0].up, "value", None) if len(stores) == 1 and root is not node else None
    changed = (
        changed_by(header(it), set()) for it in draft.of(ast.Assign, ast.AugAssign, ast.Expr)
    )
    is_table = is_literal(value) or last_name(value) in ("dict", "parse_args")
    return is_table and (
        last_name(value) == "parse_args" or not any(dotted(root) in it for it in changed)
    )


def settings(draft: Draft) -> Edits:
    """Options, lookups and sizes become the constants that they were."""
    for node in draft.of(*OPERATIONS, ast.Compare):
        value = draft.value_of(node) if is_value(node) and not mark_of(node) else {}
        if value.get("literal", "None") in ("", "None") or source(node) == "sys.executable":
            continue
        if draft.careful:
            is_safe = is_lookup_of_setting(draft, node)
        else:
            is_plain = not value.get("computed") or bool(SIZE.fullmatch(source(node)))
            comes_to_nothing = kind(node) in ("BinOp", "Compare") and value["literal"] in (
                "0",
                "0.0",
                "False",
            )
            is_safe = is_plain and not comes_to_nothing and not is_the_wrong_value(draft, node)
        if is_safe:
            yield partial(replace, node, expression(value["literal"]))


def make(draft: Draft, node: Node, form: int) -> None:
    replace(node, made(draft.tree, draft.value_of(node), form))


def made_values(draft: Draft) -> Edits:
    """A computed value gives way to one that says nothing. It is never pasted in itself."""
    cures = draft.knowledge.cures or []
    for node in reversed(draft.of(ast.stmt)):
        inside = [it for it in draft.of(*OPERATIONS) if statement_of(it) is node]
        for part in (it for it in inside if is_value(it) and may_change(draft, it)):
            value = draft.value_of(part)
            # Where the values matter and no other cure keeps watch, any others might fail too.
            if kind(part.up) == "Expr" or (cures == ["values"] and not value.get("source")):
                continue
            # How an array came to be empty is the cause.
            if 0 in value.get("shape", ()) and not value.get("source"):
                continue
            if not dotted(part) and (value.get("shape") is not None or not value.get("computed")):
                yield partial(replace, part, constant(1))
            for form in (ONES, RANDOM):
                if can_make(value, form):
                    yield partial(make, draft, part, form)


def file_contents(draft: Draft) -> Edits:
    """The reading of a file gives way to what was read, for other edits to cut down."""
    for node in sorted(draft.of(*OPERATIONS), key=lambda it: -statement_of(it).lineno):
        value = draft.value_of(node)
        if is_value(node) and not mark_of(node) and value.get("read") and can_make(value, DATA):
            yield partial(make, draft, node, DATA)


def list_samples(draft: Draft, node: Node, samples: list[str]) -> None:
    items = expression(f"[{', '.join(samples)}]")
    for call in (it for it in walk(items) if dotted(getattr(it, "func", None)) == "__made__"):
        description = ast.literal_eval(source(call.args[0]))
        replace(
            call,
            made(draft.tree, description, ONES) if can_make(description, ONES) else constant(1),
        )
    replace(node, items)


def data_sets(draft: Draft) -> Edits:
    """One gives way to a list of samples like those that it gave."""
    known = draft.knowledge.trace.samples if draft.knowledge.trace else {}
    for node in draft.of(ast.Call):
        if dotted(node.func) in known and may_change(draft, node):
            samples = [text for _, text in sorted(known[dotted(node.func)].items())]
            yield partial(list_samples, draft, node, list(dict.fromkeys(samples))[:MOST_SAMPLES])
            yield partial(list_samples, draft, node, samples[:MOST_SAMPLES])


def set_values(nodes: list[Node], value: float) -> None:
    for node in nodes:
        node.value = value


def smaller(number: float) -> list[float]:
    if isinstance(number, float):
        return [it for it in dict.fromkeys([1, float(f"{number:.1g}")]) if it != number]
    return [it for it in dict.fromkeys([1, 2, 3, number // 10, number // 2]) if 0 < it < number]


def numbers(draft: Draft) -> Edits:
    """Equal sizes usually have to stay equal, so they shrink together first."""
    groups: dict[tuple[bool, float], list[Node]] = {}
    for node in draft.of(ast.Constant):
        if type(node.value) in (int, float) and may_change(draft, node):
            groups.setdefault((isinstance(node.value, int), node.value), []).append(node)
    for (_, number), nodes in sorted(groups.items(), key=lambda it: it[0], reverse=True):
        yield from (partial(set_values, nodes, it) for it in smaller(number))
    for (_, number), nodes in groups.items():
        for node in nodes if 1 < len(nodes) < 8 else []:
            yield from (partial(set_values, [node], it) for it in smaller(number)[:2])
