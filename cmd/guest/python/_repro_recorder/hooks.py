"""What the rewritten code calls. Whatever involves no library is done at once."""

from __future__ import annotations

import operator
import types
from typing import Any, Callable, Iterator

from . import callees, leaves, originals
from .adapter import adapter_of_class, holds_tensors, notice_imports
from .operation import EMPTY, SITES, Operation
from .rewrite import OPERATORS, Rewriter
from .running import Runner

FUNCTIONS = {
    name: getattr(operator, f"__{name}__")
    for plain in (*OPERATORS.values(), "getitem", "setitem")
    for name in (plain, "i" + plain)
    if hasattr(operator, f"__{name}__")
}
PLAIN = {int, float, bool, complex, str, bytes, list, tuple, dict, set, slice, range, type(None)}
# Iterators that may hand on the items of a library's.
RELAYS = (enumerate, zip, map, types.GeneratorType)


class Key:
    def __getitem__(self, key: Any) -> Any:
        return key


class Target:
    """Stands for the object that an item is assigned to."""

    def __init__(self, hooks: Hooks, site: int, owner: Any) -> None:
        self.hooks, self.site, self.owner = hooks, site, owner

    def __setitem__(self, key: Any, value: Any) -> None:
        self.hooks.operate(self.site, "setitem", self.owner, key, value)


def is_computed(owner: Any, name: str) -> bool:
    """Whether reading an attribute may give a value that no operation has given before."""
    if name.startswith("_"):
        return False
    if isinstance(owner, types.ModuleType):
        is_number = type(vars(owner).get(name)) is float
        return is_number and not callees.is_own_path(vars(owner).get("__file__") or "")
    if name in ("shape", "dtype", "device", "ndim", "size", "data", "at", *callees.LAYOUT_NAMES):
        return False
    kind = type(owner)
    if callees.home_of_class(kind) == callees.OWN or not callees.is_of_library(kind):
        return False
    return holds_tensors(kind) or hasattr(getattr(kind, name, None), "__set__")


class Hooks:
    key = Key()
    rewriter = Rewriter  # which writes the calls of these hooks

    def __init__(self) -> None:
        self.runner = Runner()

    def made(self, function: Any) -> Any:
        originals.FUNCTIONS.add(function)
        return function

    def method(self, site: int, owner: Any, name: str) -> Any:
        callee = getattr(owner, name)
        return callee if type(owner) in PLAIN else self.call(site, callee, owner)

    def call(self, site: int, callee: Any, owner: Any = None) -> Any:
        """What to call in place of `callee`."""
        if not self.runner.is_watching() or not callable(callee):
            return callee
        notice_imports()
        nature = callees.nature_of(SITES[site], callee)
        if nature is None:
            return callee
        is_builtin = getattr(type(callee), "__module__", "") == "builtins" and (
            getattr(callee, "__module__", "") == "builtins"
        )

        def observed(*args: Any, **named: Any) -> Any:
            if is_builtin and all(type(it) in (int, float, str, bool) for it in args):
                return callee(*args, **named)
            operation = Operation(SITES[site], callee, args, named)
            operation.nature = EMPTY if callees.leaves_unfilled(callee, args, named) else nature
            operation.subject = callees.subject_of(callee, owner)
            adapter = adapter_of_class(type(callee))
            if adapter and adapter.is_layer(callee):
                operation.name = type(callee).__name__
            return self.runner.perform(operation)

        return observed

    def operate(self, site: int, name: str, *operands: Any) -> Any:
        first, last = type(operands[0]), type(operands[-1])
        if name in ("getitem", "setitem"):
            last = first
        if (
            (first in PLAIN and last in PLAIN)
            or not (callees.is_of_library(first) or callees.is_of_library(last))
            or not self.runner.is_watching()
        ):
            return FUNCTIONS[name](*operands)
        operation = Operation(SITES[site], FUNCTIONS[name], operands, {})
        operation.name = name
        return self.runner.perform(operation)

    def attribute(self, site: int, owner: Any, name: str) -> Any:
        if type(owner) in PLAIN or not self.runner.is_watching() or not is_computed(owner, name):
            return getattr(owner, name)
        return self.runner.perform(Operation(SITES[site], getattr, (owner, name), {}))

    def store(self, site: int, owner: Any) -> Any:
        return owner if type(owner) in PLAIN else Target(self, site, owner)

    def update_item(self, site: int, name: str, owner: Any, key: Any) -> Callable[[Any], None]:
        old = owner[key]

        def update(value: Any) -> None:
            new = self.operate(site, name, old, value)
            self.operate(site, "setitem", owner, key, new)

        return update

    def update_attribute(self, site: int, name: str, owner: Any, key: str) -> Callable[[Any], None]:
        old = getattr(owner, key)
        return lambda value: setattr(owner, key, self.operate(site, name, old, value))

    def each(self, site: int, items: Any) -> Any:
        if not isinstance(items, RELAYS) and not callees.is_of_library(type(items)):
            return items
        return self.steps(site, items) if self.runner.is_watching() else items

    def steps(self, site: int, items: Any) -> Iterator[Any]:
        started: list[Iterator[Any]] = []
        end = object()

        # A loader shuffles as it starts, so that belongs to the first step.
        def advance() -> Any:
            if not started:
                started.append(iter(items))
            return next(started[0], end)

        while True:
            if self.runner.is_watching():
                item = self.runner.perform(Operation(SITES[site], advance, (), {}))
            else:
                item = advance()
            if item is end:
                return
            yield item
            # A loop over Python's own values is not worth the time.
            if isinstance(items, RELAYS) and not any(it.adapter for it in leaves.find(item, "")):
                yield from started[0]
                return
