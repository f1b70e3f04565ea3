"""JAX. Under a plain jax.grad() values can still be read; under other transformations not."""

from __future__ import annotations

from typing import Any, Callable

from .adapter import Adapter, is_pure
from .lazy import Array, np
from .leaves import Leaf
from .operation import Operation

REVERSE_MODE = ("grad_f", "grad_f_aux", "value_and_grad_f")


def is_gradient_function(function: Any) -> bool:
    """JAX wraps it once, to tidy its tracebacks."""
    wrapped = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    codes = (getattr(it, "__code__", None) for it in (function, *wrapped))
    return any(code and code.co_name in REVERSE_MODE for code in codes)


def is_in_reverse_mode(operation: Operation) -> bool:
    """Whether jax.grad() runs the operation. A custom gradient would break the forward mode."""
    outer = operation.parent
    while outer and not is_gradient_function(outer.function):
        outer = outer.parent
    return outer is not None


class Jax(Adapter):
    import_statement = "import jax.numpy"

    def is_tensor_class(self, kind: type) -> bool:
        names = ("ArrayImpl", "DeviceArray", "Tracer", "PRNGKeyArray", "PRNGKeyArrayImpl")
        return any(base.__name__ in names for base in kind.__mro__)

    def is_tracer(self, tensor: Any) -> bool:
        return isinstance(tensor, self.module.core.Tracer)

    def primal(self, tensor: Any) -> Any:
        is_open = type(tensor).__name__ in ("JVPTracer", "LinearizeTracer")
        return tensor.primal if is_open else tensor

    def is_symbol(self, tensor: Any) -> bool:
        value = self.primal(tensor)
        if self.is_tracer(value) or str(getattr(value, "dtype", "")).startswith("[('float0"):
            return True
        return hasattr(value, "is_deleted") and bool(value.is_deleted())

    def is_typed_key(self, tensor: Any) -> bool:
        return type(tensor).__name__.startswith("PRNGKeyArray")

    def is_key(self, tensor: Any) -> bool:
        return self.is_typed_key(tensor) or (tensor.shape == (2,) and tensor.dtype == "uint32")

    def to_array(self, tensor: Any) -> Array:
        if self.is_typed_key(tensor):
            tensor = self.module.random.key_data(tensor)
        array = np.asarray(self.primal(tensor))
        return array.astype("float32") if self.foreign_dtype(tensor) else array

    def foreign_dtype(self, tensor: Any) -> str:
        name = str(tensor.dtype)
        return name if name.startswith(("bfloat16", "float8")) else ""

    def from_array(self, array: Array, like: Any) -> Any:
        return self.module.numpy.asarray(array)

    def with_values(self, tensor: Any, array: Array) -> Any:
        if self.is_typed_key(tensor):
            kind = self.module.random.key_impl(tensor)
            return self.module.random.wrap_key_data(np.array(array), impl=kind)
        new = self.module.numpy.asarray(np.array(array), dtype=tensor.dtype)
        if getattr(tensor, "weak_type", False) and not array.ndim:
            new = self.module.numpy.asarray(array.item())
        if not self.is_tracer(tensor):
            return new
        replace = self.module.custom_jvp(lambda _: new)
        replace.defjvp(lambda _, tangents: (new, tangents[0]))
        return replace(tensor)

    def open(self, value: Any) -> tuple[list[Any], Callable[[list[Any]], Any]] | None:
        parts, shape = self.module.tree_util.tree_flatten(value)
        if not parts or parts[0] is value:
            return None
        return parts, shape.unflatten

    def is_compiled(self, callee: Any) -> bool:
        # jax.numpy's own functions are compiled too, but they run none of the user's code.
        if type(callee).__name__ not in ("PjitFunction", "CompiledFunction", "PmapFunction"):
            return False
        return not str(getattr(callee, "__module__", "")).startswith("jax.")

    def takes_gradient(self, tensor: Any) -> bool:
        return self.is_tracer(tensor)

    def watch_argument(self, operation: Operation, leaf: Leaf, show: Callable[[Any], Any]) -> None:
        if is_pure(operation) and is_in_reverse_mode(operation):
            tap = self.module.custom_vjp(lambda value: value)
            tap.defvjp(lambda value: (value, None), lambda _, gradient: (show(gradient),))
            leaf.value = tap(leaf.value)

    def spell(self, values: str, dtype: str) -> str:
        if dtype in ("float32", "int32", "bool"):
            return f"jax.numpy.array({values})"
        return f'jax.numpy.array({values}, "{dtype}")'

    def spell_gradient(self, name: str, call: str, weights: str) -> tuple[list[str], str] | None:
        return [], f"jax.grad(lambda {name}: ({call}{weights}).sum())({name})"


ADAPTER = Jax
