"""PaddlePaddle."""

from __future__ import annotations

import copy
import pickle
from typing import Any, Callable

from .adapter import Adapter, is_pure
from .callees import OWN, home_of
from .lazy import Array, np
from .leaves import Leaf
from .operation import Operation


class Paddle(Adapter):
    import_statement = "import paddle"

    def is_tensor_class(self, kind: type) -> bool:
        return issubclass(kind, self.module.Tensor) or kind.__name__ in ("Variable", "Value")

    def is_symbol(self, tensor: Any) -> bool:
        return not issubclass(type(tensor), self.module.Tensor) or not tensor._is_initialized()

    def to_array(self, tensor: Any) -> Array:
        if tensor.is_sparse():
            tensor = tensor.to_dense()
        array = tensor.numpy()
        if self.foreign_dtype(tensor):  # it comes as the upper halves of float32
            return (array.astype("uint32") << 16).view("float32").reshape(array.shape)
        return array

    def foreign_dtype(self, tensor: Any) -> str:
        return "bfloat16" if tensor.dtype == self.module.bfloat16 else ""

    def from_array(self, array: Array, like: Any) -> Any:
        return self.module.to_tensor(np.array(array), place=like.place)

    def with_values(self, tensor: Any, array: Array) -> Any:
        return None if tensor.is_sparse() else self.put(tensor.clone(), array)

    def put(self, tensor: Any, array: Array) -> Any:
        if not tensor.is_dense():
            return None
        if hasattr(tensor, "is_contiguous") and not tensor.is_contiguous():
            return self.put(tensor.contiguous(), array)
        # Below the tensor, autograd does not take it for a change.
        new = self.from_array(array, tensor).astype(tensor.dtype)
        tensor.get_tensor()._copy_from(new.get_tensor(), tensor.place)
        return tensor

    def is_layer(self, value: Any) -> bool:
        return isinstance(value, self.module.nn.Layer)

    def is_optimizer(self, value: Any) -> bool:
        return isinstance(value, self.module.optimizer.Optimizer)

    def state(self, value: Any) -> list[tuple[str, Any]] | None:
        if self.is_layer(value):
            if "_sub_layers" not in vars(value):  # its __init__ has yet to run
                return []
            held = [*value.named_parameters(), *value.named_buffers()]
        elif self.is_optimizer(value):
            held = self.parameters(value)
        elif isinstance(value, self.module.optimizer.lr.LRScheduler):
            return [("last_lr", float(getattr(value, "last_lr", 0)))]
        else:
            return None
        return [(name, it) for name, it in held if not self.is_symbol(it)]

    def parameters(self, optimizer: Any) -> list[tuple[str, Any]]:
        tensors: list[Any] = []
        for item in getattr(optimizer, "_parameter_list", None) or []:
            tensors += item["params"] if isinstance(item, dict) else [item]
        return [(f"parameters[{at}]", it) for at, it in enumerate(tensors)]

    def private_state(self, value: Any) -> list[tuple[str, Any]]:
        return [
            (f"{name}.{key}", held[parameter.name])
            for name, parameter in self.parameters(value)
            for key, held in value._accumulators.items()
            if parameter.name in held
        ]

    def widened(self, layer: Any) -> Any:
        wide = copy.deepcopy(layer)
        wide.to(dtype="float64")
        return wide

    def base_to_enter(self, callee: Any) -> type | None:
        if self.is_layer(callee) and callee._sub_layers and home_of(callee.forward) != OWN:
            return self.module.nn.Layer  # type: ignore[no-any-return]
        return None

    def is_compiled(self, callee: Any) -> bool:
        if self.is_layer(callee):
            callee = callee.forward
        return type(callee).__name__.endswith("StaticFunction")

    def generator(self) -> Any:
        return self.module.framework.core.default_cpu_generator()

    def generator_state(self) -> bytes | None:
        try:
            return pickle.dumps(self.generator().get_state().__getstate__(), 4)
        except (AttributeError, TypeError):  # an old release
            return None

    def set_generator_state(self, state: bytes) -> None:
        old = self.generator().get_state()
        parts = pickle.loads(state)
        if list(map(type, parts)) == list(map(type, old.__getstate__())):
            new = old.__class__.__new__(old.__class__)
            new.__setstate__(parts)
            self.generator().set_state(new)

    def takes_gradient(self, tensor: Any) -> bool:
        return not tensor.stop_gradient and self.module.is_grad_enabled() and tensor.is_dense()

    def watch_argument(self, operation: Operation, leaf: Leaf, show: Callable[[Any], Any]) -> None:
        # A hook sees the sum over all uses of a tensor, so each use gets a copy of its own.
        subject = operation.subject
        if self.is_layer(subject):
            only_reads = subject is operation.function or operation.is_inner
            only_reads = only_reads and home_of(subject.forward) != OWN
        else:  # an initializer, for one, writes to its argument
            only_reads = subject is None or isinstance(subject, self.module.Tensor)
        if only_reads and is_pure(operation) and not operation.name.endswith(SHARING):
            leaf.value = leaf.value.clone()
            leaf.value.register_hook(show)

    def is_parameter(self, tensor: Any) -> bool:
        return not tensor.stop_gradient and bool(tensor.is_leaf)

    def gradient_of(self, parameter: Any) -> Any:
        gradient = parameter._grad_ivar()
        return gradient if gradient is not None and gradient.is_dense() else None

    def spell(self, values: str, dtype: str) -> str:
        if dtype in ("float32", "int64", "bool"):
            return f"paddle.to_tensor({values})"
        return f'paddle.to_tensor({values}, "{dtype}")'

    def spell_gradient(self, name: str, call: str, weights: str) -> tuple[list[str], str] | None:
        steps = [f"{name}.stop_gradient = False", f"({call}{weights}).sum().backward()"]
        return steps, f"{name}.grad"

    def spell_loading(self, layer: str, state: str) -> str:
        return f"{layer}.set_state_dict({state})"


# Their results share memory with their argument, and a script may write through them.
SHARING = ("detach", "getitem", "view", "view_as", "as_strided", "value", "get_tensor")
ADAPTER = Paddle
