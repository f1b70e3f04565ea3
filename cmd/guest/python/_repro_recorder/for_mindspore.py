"""MindSpore."""

from __future__ import annotations

from typing import Any, Callable

from .adapter import Adapter, is_pure
from .callees import home_of, subject_of
from .lazy import Array, np
from .leaves import Leaf
from .operation import Operation


class Mindspore(Adapter):
    import_statement = "import mindspore"

    def is_tensor_class(self, kind: type) -> bool:
        return issubclass(kind, self.module.Tensor) or kind.__name__ == "StubTensor"

    def is_symbol(self, tensor: Any) -> bool:
        return None in tensor.shape or -1 in tensor.shape or str(tensor.dtype) == "String"

    def to_array(self, tensor: Any) -> Array:
        if self.foreign_dtype(tensor):
            tensor = tensor.astype(self.module.float32)
        return tensor.asnumpy()

    def foreign_dtype(self, tensor: Any) -> str:
        return "bfloat16" if str(tensor.dtype) == "BFloat16" else ""

    def from_array(self, array: Array, like: Any) -> Any:
        return self.module.Tensor(np.array(array))

    def with_values(self, tensor: Any, array: Array) -> Any:
        new = self.module.Tensor(np.array(array), tensor.dtype)
        if not self.takes_gradient(tensor) or not np.isfinite(self.to_array(tensor)).all():
            return new
        return new + (tensor - self.module.ops.stop_gradient(tensor))

    def put(self, tensor: Any, array: Array) -> Any:
        if not isinstance(tensor, self.module.Parameter):
            return self.with_values(tensor, array)
        tensor.set_data(self.module.Tensor(np.array(array), tensor.dtype))
        return tensor

    def is_layer(self, value: Any) -> bool:
        return isinstance(value, self.module.nn.Cell)

    def is_optimizer(self, value: Any) -> bool:
        return isinstance(value, self.module.nn.Optimizer)

    def state(self, value: Any) -> list[tuple[str, Any]] | None:
        if self.is_optimizer(value):
            held = getattr(value, "parameters", ())
            return [(f"parameters[{at}]", it) for at, it in enumerate(held)]
        if not self.is_layer(value):
            return None
        return list(value.parameters_and_names()) if "_cells" in vars(value) else []

    def private_state(self, value: Any) -> list[tuple[str, Any]]:
        return list(value.parameters_and_names())

    def is_compiled(self, callee: Any) -> bool:
        if self.module.get_context("mode") == self.module.GRAPH_MODE:
            is_method = self.is_tensor_class(type(subject_of(callee)))
            return home_of(callee).startswith("mindspore") and not is_method
        if self.is_layer(callee):
            callee = callee.construct
        return getattr(getattr(callee, "__code__", None), "co_name", "") == "staging_specialize"

    def takes_gradient(self, tensor: Any) -> bool:
        is_recording = self.module.common.api._pynative_executor.grad_flag()
        return bool(is_recording) and "Float" in str(tensor.dtype)

    def watch_argument(self, operation: Operation, leaf: Leaf, show: Callable[[Any], Any]) -> None:
        # A hook sees the sum over all uses of a tensor, so each use gets a copy of its own.
        is_variable = isinstance(leaf.value, self.module.Parameter)
        if is_pure(operation) and not is_variable and hasattr(leaf.value, "register_hook"):
            leaf.value = leaf.value * 1
            try:
                leaf.value.register_hook(lambda gradient: show(gradient))
            except RuntimeError:  # no gradient reaches it
                leaf.value = leaf.original

    def is_parameter(self, tensor: Any) -> bool:
        return isinstance(tensor, self.module.Parameter) and bool(tensor.requires_grad)

    def spell(self, values: str, dtype: str) -> str:
        return f"mindspore.Tensor({values}, mindspore.{dtype.replace('bool', 'bool_')})"

    def spell_list(self, tensor: str) -> str:
        return f"{tensor}.asnumpy().tolist()"

    def spell_gradient(self, name: str, call: str, weights: str) -> tuple[list[str], str] | None:
        return [], f"mindspore.grad(lambda {name}: ({call}{weights}).sum())({name})"


ADAPTER = Mindspore
