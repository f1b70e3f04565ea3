"""How much memory each of a program's variables keeps, as a tree of sizes.

Attributes are read through an object's type, so that no `__getattr__` of the program's runs.
"""

from __future__ import annotations

import gc
import sys
import types
from collections import deque

from _repro_facts import own_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

CONTAINERS = (list, dict, set, deque, bytearray)
NOT_DATA = (types.ModuleType, types.CodeType, types.BuiltinFunctionType)
DEEPEST_NAME = 6
MOST_NAMED_PARTS = 200
MOST_OBJECTS = 3_000_000
# Guesses at what Python cannot see.
TENSOR_BYTES = 400
GRAPH_NODE_BYTES = 1000


class Holding:
    """A value's bytes, with all that it keeps. Parts that have a name are also listed."""

    def __init__(self, value: object) -> None:
        self.identity = id(value)
        self.size = 0
        self.nodes = 0  # of autograd graphs, whose saved tensors are not in `size`
        self.parts: dict[str, Holding] = {}


def is_tensor(value: object) -> bool:
    return hasattr(type(value), "grad_fn") and hasattr(type(value), "element_size")


def node_identity(node: Any) -> int:
    """Paddle makes a new Python object each time that it is asked for a node."""
    return int(node.node_ptr()) if hasattr(node, "node_ptr") else id(node)


def is_own_class(kind: type) -> bool:
    module = sys.modules.get(str(kind.__module__))
    return bool(own_file(str(getattr(module, "__dict__", {}).get("__file__"))))


def attributes_of(value: object) -> dict[str, Any]:
    if issubclass(type(value), type):
        return dict(vars(value))
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except Exception:  # it has none
        return {}


def named_parts(value: Any) -> Iterator[tuple[str, object]]:
    """Each part with what follows the value's name in an expression for it."""
    kind = type(value)
    if issubclass(kind, dict) and dict.__len__(value) <= MOST_NAMED_PARTS:
        for key, part in list(dict.items(value)):
            if type(key) in (str, int):
                yield f"[{key!r}]", part
    elif kind in (list, tuple) and len(value) <= MOST_NAMED_PARTS:
        for index, part in enumerate(value):
            yield f"[{index}]", part
    for name, part in list(attributes_of(value).items())[:MOST_NAMED_PARTS]:
        yield f".{name}", part


class Census:
    """One walk. Each object counts once, for the first variable that leads to it."""

    def __init__(self) -> None:
        # The objects stay alive until the end, so that no id is used twice.
        self.seen: dict[int, object] = {}
        for module in list(sys.modules.values()):
            if issubclass(type(module), types.ModuleType):
                self.seen[id(object.__getattribute__(module, "__dict__"))] = module
        # A frame that has ended is data, as in a traceback. One that is running leads everywhere.
        for innermost in sys._current_frames().values():
            frame: types.FrameType | None = innermost
            while frame:
                self.seen[id(frame)] = frame
                frame = frame.f_back

    def is_new(self, value: Any) -> bool:
        if id(value) in self.seen or len(self.seen) > MOST_OBJECTS:
            return False
        self.seen[id(value)] = value
        if issubclass(type(value), type):
            return is_own_class(value)
        return not issubclass(type(value), NOT_DATA)

    def measure(self, value: object, depth: int = 0) -> Holding:
        holding = Holding(value)
        if not self.is_new(value):
            return holding
        if depth < DEEPEST_NAME:
            for name, part in named_parts(value):
                measured = holding.parts[name] = self.measure(part, depth + 1)
                holding.size += measured.size
                holding.nodes += measured.nodes
        waiting = [value]
        while waiting:
            current = waiting.pop()
            try:
                waiting += filter(self.is_new, self.count(current, holding))
            except Exception:  # as for a tensor that has no storage
                continue
        return holding

    def count(self, value: Any, holding: Holding) -> list[Any]:
        """Add one object's own bytes. Returns what it refers to."""
        referents = gc.get_referents(value)
        if is_tensor(value):
            size = value.element_size()
            for length in value.shape:
                size *= length
            holding.size += TENSOR_BYTES + size
            self.count_graph(value.grad_fn, holding)
            # A view keeps all of what it views.
            return [*referents, value._base] if hasattr(type(value), "_base") else referents
        holding.size += sys.getsizeof(value)
        if hasattr(type(value), "__array_interface__") and hasattr(type(value), "base"):
            referents.append(value.base)
        return referents

    def count_graph(self, root: Any, holding: Holding) -> None:
        waiting = [root]
        while waiting and len(self.seen) <= MOST_OBJECTS:
            node = waiting.pop()
            if node is None or node_identity(node) in self.seen:
                continue
            self.seen[node_identity(node)] = node
            holding.size += GRAPH_NODE_BYTES
            holding.nodes += 1
            waiting += [it[0] if type(it) is tuple else it for it in node.next_functions]
