"""Matches the script's own functions with their calls, by name."""

from __future__ import annotations

import ast

from .tree import Node, dotted, kind, last_name, name

CALLED_AS_OBJECT = ("__call__", "forward", "construct")


def callee_name(function: Node) -> str:
    return str(function.up.name if function.name == "__init__" else function.name)


def calls_of(nodes: list[Node], function: Node) -> list[Node]:
    calls: list[Node] = [it for it in nodes if isinstance(it, ast.Call)]
    if kind(function.up) != "ClassDef" or function.name not in CALLED_AS_OBJECT:
        return [it for it in calls if last_name(it) == callee_name(function)]
    made = [it for it in calls if dotted(it.func) == function.up.name]
    holders = {last_name(it.up.targets[0]) for it in made if isinstance(it.up, ast.Assign)}
    return [it for it in calls if it.func in made or (dotted(it.func) and last_name(it) in holders)]


def bind(function: Node, call: Node) -> dict[str, Node] | None:
    """The argument for each parameter, if that is plain to see."""
    spec = function.args
    names = [it.arg for it in getattr(spec, "posonlyargs", []) + spec.args]
    given = list(call.args)
    if kind(function.up) == "ClassDef":
        is_object = function.name in CALLED_AS_OBJECT
        given.insert(0, call.func if is_object else getattr(call.func, "value", name("self")))
    if spec.vararg or any(kind(it) == "Starred" for it in given) or len(given) > len(names):
        return None
    values = dict(zip(reversed(names), reversed(spec.defaults)))
    values.update((it.arg, at) for it, at in zip(spec.kwonlyargs, spec.kw_defaults) if at)
    values.update(zip(names, given))
    values.update((it.arg, it.value) for it in call.keywords)
    wanted = names + [it.arg for it in spec.kwonlyargs]
    return {it: values[it] for it in wanted} if set(wanted) <= set(values) else None
