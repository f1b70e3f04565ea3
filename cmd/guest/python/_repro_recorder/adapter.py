"""What the recorder asks of a framework. Each answers in a module for_NAME.py."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import TYPE_CHECKING, Any, Callable, TypeVar, cast

from .lazy import Array

if TYPE_CHECKING:
    from .leaves import Leaf
    from .operation import Operation

# The adapter for the classes of each package.
PACKAGES = {
    "numpy": "numpy",
    "pandas": "pandas",
    "torch": "torch",
    "paddle": "paddle",
    "mindspore": "mindspore",
    "jax": "jax",
    "jaxlib": "jax",
    "tensorflow": "tensorflow",
    "keras": "tensorflow",
    "tf_keras": "tensorflow",
}


class Adapter:
    """The defaults suit a library that has only tensors."""

    def __init__(self, module: Any) -> None:
        self.module = module

    # Tensors.

    def is_tensor_class(self, kind: type) -> bool:
        raise NotImplementedError

    def is_symbol(self, tensor: Any) -> bool:
        """Whether it has no values that can be read."""
        return False

    def to_array(self, tensor: Any) -> Array:
        raise NotImplementedError

    def foreign_dtype(self, tensor: Any) -> str:
        """The name of its type, if to_array() has to widen it; otherwise ""."""
        return ""

    def from_array(self, array: Array, like: Any) -> Any:
        """A new tensor of the array's type, on the device of `like`."""
        raise NotImplementedError

    def with_values(self, tensor: Any, array: Array) -> Any:
        """A new tensor that differs only in its values, and has the same gradient; or None."""
        return None

    def put(self, tensor: Any, array: Array) -> Any:
        """The same, but change the tensor itself if that is possible, and return it."""
        return self.with_values(tensor, array)

    # Objects.

    def is_layer(self, value: Any) -> bool:
        return False

    def is_optimizer(self, value: Any) -> bool:
        return False

    def state(self, value: Any) -> list[tuple[str, Any]] | None:
        """The named tensors and numbers of a layer or an optimizer; None for another object."""
        return None

    def private_state(self, value: Any) -> list[tuple[str, Any]]:
        """An optimizer's own tensors, whose meaning may change between releases."""
        return []

    def open(self, value: Any) -> tuple[list[Any], Callable[[list[Any]], Any]] | None:
        """For a container of the framework's own: its parts, and how to make it from parts."""
        return None

    def widened(self, layer: Any) -> Any:
        """A copy of a layer in float64, or None."""
        return None

    def base_to_enter(self, callee: Any) -> type | None:
        """If it is a library's layer made of layers: the class whose __call__ they all use."""
        return None

    # Calls.

    def prepare(self, operation: Operation) -> None:
        """Adjust an operation before its inputs are looked for."""

    def is_compiled(self, callee: Any) -> bool:
        return False

    def is_tracing(self) -> bool:
        """Whether the running code only builds a graph."""
        return False

    def generator_state(self) -> bytes | None:
        """The state of the global random generator, if that can be read."""
        return None

    def set_generator_state(self, state: bytes) -> None:
        """Restore what generator_state() gave, perhaps in another release."""

    def is_key(self, tensor: Any) -> bool:
        """Whether it may be the state of a random generator."""
        return False

    # The backward pass.

    def takes_gradient(self, tensor: Any) -> bool:
        return False

    def watch_argument(self, operation: Operation, leaf: Leaf, show: Callable[[Any], Any]) -> None:
        """Before an operation, arrange for the gradient that it hands to a leaf to pass `show`."""

    def watch_result(self, operation: Operation) -> None:
        """After the operation, finish that."""

    def is_parameter(self, tensor: Any) -> bool:
        return False

    def gradient_of(self, parameter: Any) -> Any:
        """The gradient that is stored on it, or None."""
        return None

    # Source code, for a reproduction.

    import_statement = ""

    def spell(self, values: str, dtype: str) -> str:
        """An expression for a tensor, from the text of a list."""
        raise NotImplementedError

    def spell_list(self, tensor: str) -> str:
        return f"{tensor}.tolist()"

    def spell_gradient(self, name: str, call: str, weights: str) -> tuple[list[str], str] | None:
        """Statements, and then an expression for the gradient of (call * weights).sum()."""
        return None

    def spell_loading(self, layer: str, state: str) -> str:
        """A statement that gives a layer its parameters from a dictionary; "" if there is none."""
        return ""


ACTIVE: list[Adapter] = []  # of the frameworks that are imported
LOADED: dict[str, Adapter] = {}
CACHES: list[Any] = []
module_count = 0
Answer = TypeVar("Answer")


def by_class(question: Callable[[type], Answer]) -> Callable[[type], Answer]:
    """Remember the answer for each class, until another framework is imported."""
    CACHES.append(functools.lru_cache(maxsize=4096)(question))
    return cast("Callable[[type], Answer]", CACHES[-1])


def adapter_named(name: str) -> Adapter | None:
    """None until the framework's import is over."""
    if name not in LOADED:
        module = sys.modules.get(name)
        if not module or getattr(module.__spec__, "_initializing", False):
            return None
        LOADED[name] = importlib.import_module(f".for_{name}", __package__).ADAPTER(module)
        ACTIVE.append(LOADED[name])
        for cache in CACHES:
            cache.cache_clear()
    return LOADED[name]


def notice_imports() -> None:
    global module_count
    if len(sys.modules) != module_count:
        for name in PACKAGES.values():
            adapter_named(name)
        module_count = len(sys.modules)


@by_class
def adapter_of_class(kind: type) -> Adapter | None:
    for base in kind.__mro__:
        name = PACKAGES.get(str(base.__module__).partition(".")[0])
        if name and adapter_named(name):
            return LOADED[name]
    return None


@by_class
def holds_tensors(kind: type) -> bool:
    """Whether the objects of a class are tensors."""
    adapter = adapter_of_class(kind)
    return bool(adapter and adapter.is_tensor_class(kind))


def is_pure(operation: Operation) -> bool:
    """Whether an operation may be given a copy of a tensor in place of the tensor itself."""
    name = operation.name.rpartition(".")[2]
    if name.endswith("_") or operation.named.get("inplace") or operation.function is getattr:
        return False
    if getattr(operation.function, "__module__", "") == "_operator":
        return name == "invert" or not name.startswith(("i", "set"))
    words = ("grad", "backward", "hook", "watch", "set_", "assign", "append", "item", "jacobian")
    return not isinstance(operation.function, type) and not any(word in name for word in words)
