"""Edits that put a variable, a function or a class in the place where it is used."""

from __future__ import annotations

import ast
from functools import partial

from .calls import bind, calls_of
from .dependence import changed_by
from .draft import Draft, Edits
from .layout import WIDTH
from .names import bound, free_name, imported, is_load, key_of, rename, used
from .printer import source
from .tree import (
    DEFINITIONS,
    LOOPS,
    Node,
    ancestors,
    assignment,
    block_of,
    clone,
    dotted,
    header,
    is_literal,
    kind,
    mark_of,
    name,
    replace,
    scope_of,
    statement_of,
    walk,
)

SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Assert)


def substitute(statement: Node, uses: list[Node]) -> None:
    for use in uses:
        replace(use, clone(statement.value))
    replace(statement)


def merge_update(statement: Node, update: Node) -> None:
    replace(statement)
    replace(update, assignment(update.target, ast.BinOp(statement.value, update.op, update.value)))


def uses_until_rebound(statement: Node, key: str, modules: set[str]) -> tuple[list[Node], Node]:
    """In its block. There are none if the value might be another by the time of one."""
    block, inputs = block_of(statement), used(walk(statement.value))
    uses: list[Node] = []
    disturbed = False
    for later in block[block.index(statement) + 1 :]:
        nodes = walk(later)
        here = [it for it in nodes if key_of(it) == key and is_load(it)]
        if disturbed and (here or key in bound(nodes)):
            return [], None
        uses += here
        if key in bound(nodes):
            return uses, later
        inner = [header(it) for it in nodes if isinstance(it, ast.stmt)]
        changed = bound(nodes).union(*(changed_by(it, modules) for it in inner))
        disturbed |= bool(changed & inputs) and not isinstance(later, DEFINITIONS)
    return uses, None


def variables(draft: Draft) -> Edits:
    modules = imported(draft.tree)
    for node in draft.of(ast.Assign):
        key = key_of(node.targets[0])
        if not key or len(node.targets) > 1 or mark_of(node):
            continue
        everywhere = [it for it in draft.nodes if key_of(it) == key]
        if draft.careful and {id(scope_of(it)) for it in everywhere if not is_load(it)} - {
            id(scope_of(node))
        }:
            continue
        uses, rebinder = uses_until_rebound(node, key, modules)
        is_plain = is_literal(node.value) and kind(node.value) in ("Constant", "UnaryOp", "Tuple")
        if isinstance(rebinder, ast.AugAssign):
            if not uses and not draft.careful and not mark_of(rebinder):
                yield partial(merge_update, node, rebinder)
            continue
        if sum(not is_load(it) for it in everywhere) == 1 and (is_plain or not draft.careful):
            uses = list(filter(is_load, everywhere))
        elif rebinder and not isinstance(rebinder, ast.Assign):
            continue
        if uses and (is_plain or dotted(node.value) or fits(node, uses, draft.careful)):
            yield partial(substitute, node, uses)


def fits(statement: Node, uses: list[Node], careful: bool) -> bool:
    """A name is worth its tokens if the line would be long, or the value be made many times."""
    user = statement_of(uses[0])
    repeats = any(
        isinstance(it, LOOPS) and it not in ancestors(statement) for it in ancestors(user)
    )
    if careful and (len(uses) > 1 or repeats or isinstance(user, LOOPS)):
        return False
    return len(source(user)) + len(source(statement.value)) - len(source(uses[0])) <= WIDTH


def inline_call(function: Node, call: Node, values: dict[str, Node]) -> None:
    holder, user = clone(function), statement_of(call)
    holder.body = [it for it in holder.body if not isinstance(it, ast.Global)]
    shared = {at for it in function.body if isinstance(it, ast.Global) for at in it.names}
    inside = set(map(id, walk(function)))
    outside = [it for it in walk(scope_of(call)) if id(it) not in inside]
    elsewhere = [it for it in outside if kind(it) == "Name" and scope_of(it) is scope_of(call)]
    taken, nodes, before = set(map(key_of, elsewhere)), walk(holder)[1:], []
    for local in sorted(it for it in bound(nodes) - shared if it[0] != "."):
        if local in values and dotted(values[local]) == local:
            continue
        new = free_name(local, taken | (bound(nodes) - {local}))
        rename(nodes, local, new)
        before += (
            [assignment(new, clone(values[local]))]
            if local in values and new in used(nodes)
            else []
        )
    result = holder.body.pop().value if kind((holder.body or [0])[-1]) == "Return" else None
    replace(user, *before, *holder.body, user)
    if result is None and kind(call.up) == "Expr":
        replace(user)
    else:
        replace(call, result or ast.Constant(None))


def functions(draft: Draft) -> Edits:
    for function in draft.of(ast.FunctionDef):
        inside = walk(function)
        exits = [it for it in inside if kind(it) in ("Return", "Yield", "YieldFrom")]
        if (
            function.decorator_list
            or function.name == "__init__"
            or exits not in ([], function.body[-1:])
        ):
            continue
        for call in calls_of(draft.nodes, function)[:3]:
            values = bind(function, call)
            if values is not None and call not in inside and isinstance(statement_of(call), SIMPLE):
                yield partial(inline_call, function, call, values)


def drop_parameter(function: Node, parameter: Node, passed: list[Node], value: Node) -> None:
    spec = function.args
    if parameter in spec.args:
        from_end = len(spec.args) - spec.args.index(parameter)
        if from_end <= len(spec.defaults):
            del spec.defaults[-from_end]
        replace(parameter)
    for argument in passed:
        replace(argument.up if isinstance(argument.up, ast.keyword) else argument)
    if value is not None:
        function.body.insert(0, assignment(parameter.arg, value))
        use = [it for it in walk(function) if key_of(it) == parameter.arg]
        if sum(not is_load(it) for it in use) == 1:
            substitute(function.body[0], list(filter(is_load, use)))


def parameters(draft: Draft) -> Edits:
    """One that is not used, or that always gets the same."""
    for function in draft.of(ast.FunctionDef):
        bindings = [bind(function, it) for it in calls_of(draft.nodes, function)]
        known = [it for it in bindings if it is not None]
        if not known or len(known) < len(bindings):
            continue
        for parameter in function.args.args[kind(function.up) == "ClassDef" :]:
            given = [it[parameter.arg] for it in known]
            passed = [it for it in given if it not in function.args.defaults]
            if parameter.arg not in used(walk(function)):
                yield partial(drop_parameter, function, parameter, passed, None)
            elif len(set(map(source, given))) == 1 and (is_literal(given[0]) or not draft.careful):
                yield partial(drop_parameter, function, parameter, passed, given[0])


def dissolve(tree: Node, owner: Node, creation: Node) -> None:
    """The fields of its only instance become variables, and its methods functions."""
    methods = [it for it in owner.body if isinstance(it, ast.FunctionDef)]
    fields = {it.attr for it in walk(owner) if dotted(it).startswith("self.") and not is_load(it)}
    members = fields | {at.lstrip(".") for it in owner.body for at in bound([it, *header(it)[1:2]])}
    taken = {it.id for it in walk(tree) if isinstance(it, ast.Name)} | bound(walk(tree))
    names = {it: free_name(it.strip("_"), taken) for it in sorted(members)}
    for node in walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in names and dotted(node):
            replace(node, ast.Name(names[node.attr], node.ctx))
    for method in methods:
        method.name, method.args.args = names[method.name], method.args.args[1:]
        stored = sorted(bound(walk(method)) & {names[it] for it in fields})
        method.body[:0] = [ast.Global(stored)] if stored else []
    replace(owner, *owner.body)
    creation.func = name(names.get("__init__", "object"))
    if kind(creation.up) == "Assign":
        replace(creation.up, *([ast.Expr(creation)] if "__init__" in names else []))


def inherit(owner: Node, base: Node) -> None:
    own = {getattr(it, "name", None) for it in owner.body} - {None}
    owner.body[:0] = [clone(it) for it in base.body if getattr(it, "name", None) not in own]
    owner.bases = clone(base.bases)


def classes(draft: Draft) -> Edits:
    defined = {it.name: it for it in draft.of(ast.ClassDef)}
    for owner in defined.values():
        creations = [it for it in draft.of(ast.Call) if dotted(it.func) == owner.name]
        if len(owner.bases) == 1 and dotted(owner.bases[0]) in defined:
            yield partial(inherit, owner, defined[dotted(owner.bases[0])])
        elif len(creations) == 1 and not owner.bases and not owner.decorator_list:
            yield partial(dissolve, draft.tree, owner, creations[0])
