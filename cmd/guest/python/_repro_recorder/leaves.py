"""Find the tensors and numbers in a value, and put others in their place."""

from __future__ import annotations

import copy
import inspect
import types
from typing import Any, Callable

from .adapter import ACTIVE, Adapter, adapter_of_class, holds_tensors
from .callees import OWN, home_of, is_of_library
from .lazy import Array, np
from .operation import COMPILED, Operation

NUMBERS = (bool, int, float, complex)
INERT = {str, bytes, range, slice, type, type(None), types.ModuleType, types.FunctionType}
DEEPEST = 8
MOST_ITEMS = 4096  # of one container
FEWEST_PACKED = 9  # so many numbers in a list are one leaf


class Leaf:
    """A tensor, a number, or a list of numbers."""

    def __init__(self, path: str, value: Any, adapter: Adapter | None, is_state: bool) -> None:
        self.path = path  # such as "result[0]" or "self.weight"
        self.value = self.original = value
        self.adapter = adapter  # None for Python's own numbers
        self.is_state = is_state  # it is held by an object, so it can only change in place
        self.is_shared = False  # it must not change in place
        self.gradient_of: Operation | None = None
        self.watcher: Any = None  # its adapter's own, between watch_argument() and watch_result()

    def is_number(self) -> bool:
        return type(self.value) in NUMBERS

    def is_symbol(self) -> bool:
        return bool(self.adapter and self.adapter.is_symbol(self.value))

    def array(self) -> Array:
        """Its present values. They may share memory with it."""
        return self.adapter.to_array(self.value) if self.adapter else np.asarray(self.value)

    def dtype(self, array: Array) -> str:
        """The name of its type, given its array(). NumPy has no bfloat16, for one."""
        return self.adapter and self.adapter.foreign_dtype(self.value) or dtype_name(array.dtype)

    def put(self, array: Array) -> bool:
        """Give it these values, in its own type. Returns whether that could be done."""
        if not self.adapter:
            new = array.astype(self.array().dtype).tolist()
            if isinstance(self.value, list):
                self.value[:] = new
                return True
            new = tuple(new) if isinstance(self.value, tuple) else new
        elif self.is_shared:
            new = self.adapter.with_values(self.value, array)
        else:
            new = self.adapter.put(self.value, array)
        if new is None or (self.is_state and new is not self.value):
            return False
        self.value = new
        return True


DTYPE_NAMES: dict[Any, str] = {}


def dtype_name(dtype: Any) -> str:
    """NumPy takes microseconds to name a type."""
    if dtype not in DTYPE_NAMES:
        DTYPE_NAMES[dtype] = dtype.name if dtype.kind in "biufc" else dtype.str
    return DTYPE_NAMES[dtype]


def is_packed(items: Any) -> bool:
    """Whether a list is of numbers of one type, or of equally long such lists."""
    first = items
    while type(first) in (list, tuple) and first:
        first = first[0]
    if type(first) not in NUMBERS or len(items) < FEWEST_PACKED:
        return False
    if type(items[0]) in NUMBERS:
        is_even = all(type(item) in NUMBERS for item in items)
    else:
        is_even = all(type(row) in (list, tuple) and len(row) == len(items[0]) for row in items)
    try:
        return is_even and np.asarray(items).dtype.kind in "biufc"
    except (ValueError, TypeError, RuntimeError, ImportError):
        return False


def state_of(owner: Any) -> list[tuple[str, Any]]:
    """What an object holds: a layer's parameters, or else the public tensors of a library's."""
    adapter = adapter_of_class(type(owner))
    state = adapter.state(owner) if adapter else None
    if state is not None:
        return state
    attributes = getattr(owner, "__dict__", None)
    if not is_of_library(type(owner)) or not isinstance(attributes, dict):
        return []
    public = [(name, it) for name, it in attributes.items() if not name.startswith("_")]
    return [(name, it) for name, it in public if holds_tensors(type(it))]


class Walk:
    """Calls `visit` for each leaf, and builds the value anew around any that it changes."""

    def __init__(self, visit: Callable[[Leaf], Any]) -> None:
        self.visit = visit

    def over(self, value: Any, path: str, depth: int = 0) -> Any:
        kind = type(value)
        if kind in NUMBERS:
            return self.visit(Leaf(path, value, None, False))
        if kind in INERT or depth > DEEPEST or isinstance(value, type):
            return value
        if holds_tensors(kind):
            return self.visit(Leaf(path, value, adapter_of_class(kind), False))
        if kind in (list, tuple) and is_packed(value):
            return self.visit(Leaf(path, value, None, False))
        if isinstance(value, (list, tuple)):
            return self.over_sequence(value, path, depth)
        if isinstance(value, dict):
            return self.over_dict(value, path, depth)
        for adapter in ACTIVE:
            opened = adapter.open(value)
            if opened:
                parts = self.over(opened[0], path, depth + 1)
                return value if parts is opened[0] else opened[1](parts)
        for name, held in state_of(value):
            self.visit(Leaf(f"{path}.{name}", held, adapter_of_class(type(held)), True))
        return value

    def over_sequence(self, items: Any, path: str, depth: int) -> Any:
        old = list(items)
        new = [self.over(it, f"{path}[{at}]", depth + 1) for at, it in enumerate(old[:MOST_ITEMS])]
        if all(one is other for one, other in zip(old, new)):
            return items
        new += old[MOST_ITEMS:]
        return items._make(new) if hasattr(items, "_make") else type(items)(new)

    def over_dict(self, items: Any, path: str, depth: int) -> Any:
        changed = {}
        for at, (key, old) in enumerate(list(items.items())[:MOST_ITEMS]):
            label = repr(key) if type(key) in (str, int) else at
            new = self.over(old, f"{path}[{label}]", depth + 1)
            if new is not old:
                changed[key] = new
        if not changed:
            return items
        items = copy.copy(items)
        for key, new in changed.items():
            items[key] = new
        return items


def find(value: Any, path: str) -> list[Leaf]:
    found: list[Leaf] = []

    def add(leaf: Leaf) -> Any:
        found.append(leaf)
        return leaf.value

    Walk(add).over(value, path)
    return found


def of_surroundings(callee: Any) -> list[Leaf]:
    """The state that a compiled function can reach by name, such as a model that it trains."""
    function = inspect.unwrap(getattr(callee, "dygraph_function", callee))
    if not isinstance(function, types.FunctionType) or home_of(function) != OWN:
        return []
    names = inspect.getclosurevars(function)
    return [
        leaf
        for name, value in sorted({**names.globals, **names.nonlocals}.items())
        for leaf in find(value, f"outer.{name}")
        if leaf.adapter and (leaf.is_state or leaf.adapter.is_parameter(leaf.value))
    ]


def of_inputs(operation: Operation) -> list[Leaf]:
    subject = find(operation.subject, "self")
    if operation.nature == COMPILED:
        subject += of_surroundings(operation.function)
    return subject + find(operation.args, "args") + find(operation.named, "named")


def of_result(operation: Operation) -> list[Leaf]:
    return find(operation.result, "result")


def replacing(found: list[Leaf]) -> Walk | None:
    """A walk that puts in the leaves that have become other objects; None if none has."""
    new = {leaf.path: leaf.value for leaf in found if leaf.value is not leaf.original}
    return Walk(lambda leaf: new.get(leaf.path, leaf.value)) if new else None


def apply_to_inputs(walk: Walk, operation: Operation) -> tuple[Any, Any, dict[str, Any]]:
    """The function and the arguments of the operation, as the walk changes them."""
    function, subject = operation.function, walk.over(operation.subject, "self")
    if subject is not operation.subject and function is operation.subject:
        function = subject
    elif subject is not operation.subject and operation.site.attribute:
        function = getattr(subject, operation.site.attribute, function)
    return function, walk.over(operation.args, "args"), walk.over(operation.named, "named")


def replace_inputs(operation: Operation) -> None:
    walk = replacing(operation.inputs)
    if walk:
        operation.function, operation.args, operation.named = apply_to_inputs(walk, operation)


def replace_result(operation: Operation) -> None:
    walk = replacing(operation.outputs)
    if walk:
        operation.result = walk.over(operation.result, "result")
