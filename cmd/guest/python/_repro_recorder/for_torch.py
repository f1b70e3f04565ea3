"""PyTorch."""

from __future__ import annotations

import copy
import ctypes
from typing import Any, Callable

from .adapter import Adapter
from .callees import OWN, home_of
from .lazy import Array, np
from .leaves import Leaf
from .operation import Operation

MOST_NODES = 300  # of the backward graph, for one operation
FOREIGN_TYPES = ("bfloat16", "float8", "complex32")


class Edges:
    """The ways from the nodes of one operation to one of its arguments."""

    def __init__(self, show: Callable[[Any], Any]) -> None:
        self.show = show
        self.count = self.passed = 0
        self.total: Any = None

    def add(self, node: Any, place: int) -> None:
        def on_node(gradients: Any, _incoming: Any) -> Any:
            new = self.on_gradient(gradients[place])
            if new is gradients[place]:
                return None
            return (*gradients[:place], new, *gradients[place + 1 :])

        self.count += 1
        node.register_hook(on_node)

    def on_gradient(self, gradient: Any) -> Any:
        """Releases split an operation into other nodes, so only the sum can be compared."""
        earlier, total = self.total, self.total
        if gradient is not None:
            total = gradient if earlier is None else earlier + gradient
        self.passed += 1
        if self.passed < self.count:
            self.total = total
            return gradient
        self.passed, self.total = 0, None
        new = total if total is None else self.show(total)
        if new is total or gradient is None:
            return gradient
        return new if earlier is None else new - earlier


class Torch(Adapter):
    import_statement = "import torch"

    def is_tensor_class(self, kind: type) -> bool:
        return issubclass(kind, self.module.Tensor)

    def is_symbol(self, tensor: Any) -> bool:
        if type(tensor).__name__.startswith(("Fake", "Functional", "Uninitialized")):
            return True
        functorch = getattr(self.module._C, "_functorch", None)
        if functorch and functorch.is_functorch_wrapped_tensor(tensor):
            return True
        return bool(tensor.is_meta or getattr(tensor, "is_nested", False))

    def to_array(self, tensor: Any) -> Array:
        plain = tensor.detach()
        if plain.layout != self.module.strided:
            plain = plain.to_dense()
        if plain.is_quantized:
            plain = plain.dequantize()
        if self.foreign_dtype(plain):
            plain = plain.cfloat() if plain.is_complex() else plain.float()
        try:
            return plain.numpy()
        except (RuntimeError, TypeError):
            return self.copy_out(plain.cpu())

    def copy_out(self, tensor: Any) -> Array:
        """This works even if PyTorch was built for another NumPy."""
        dense = self.module.empty(tensor.shape, dtype=tensor.dtype, device="cpu").copy_(tensor)
        data = ctypes.string_at(dense.data_ptr(), dense.numel() * dense.element_size())
        return np.frombuffer(data, str(dense.dtype)[len("torch.") :]).reshape(tuple(dense.shape))

    def foreign_dtype(self, tensor: Any) -> str:
        name = str(tensor.dtype)[len("torch.") :]
        return name if name.startswith(FOREIGN_TYPES) else ""

    def from_array(self, array: Array, like: Any) -> Any:
        dtype = getattr(self.module, array.dtype.name)
        new = self.module.empty(array.shape, dtype=dtype, device="cpu")
        ctypes.memmove(new.data_ptr(), array.tobytes(), array.nbytes)
        return new.to(like.device)

    def with_values(self, tensor: Any, array: Array) -> Any:
        if tensor.layout != self.module.strided or tensor.is_quantized:
            return None
        new = tensor.clone()
        new.data.copy_(self.from_array(array, tensor))
        return new

    def put(self, tensor: Any, array: Array) -> Any:
        if tensor.layout != self.module.strided or tensor.is_quantized:
            return None
        try:
            # Through `data`, autograd does not take it for a change.
            tensor.data.copy_(self.from_array(array, tensor))
        except RuntimeError:  # several of its elements share memory
            return self.with_values(tensor, array)
        return tensor

    def is_layer(self, value: Any) -> bool:
        return isinstance(value, self.module.nn.Module)

    def is_optimizer(self, value: Any) -> bool:
        return isinstance(value, self.module.optim.Optimizer)

    def state(self, value: Any) -> list[tuple[str, Any]] | None:
        if self.is_layer(value):
            if "_modules" not in vars(value):  # its __init__ has yet to run
                return []
            held = [*value.named_parameters(), *value.named_buffers()]
            return [(name, it) for name, it in held if not self.is_symbol(it)]
        if self.is_optimizer(value):
            return self.rates(value) + list(self.parameters(value))
        optimizer = getattr(value, "__dict__", {}).get("optimizer")
        return self.rates(optimizer) if self.is_optimizer(optimizer) else None

    def rates(self, optimizer: Any) -> list[tuple[str, Any]]:
        groups = enumerate(getattr(optimizer, "param_groups", []))
        return [(f"lr[{at}]", float(group["lr"])) for at, group in groups if group.get("lr")]

    def parameters(self, optimizer: Any) -> list[tuple[str, Any]]:
        groups = getattr(optimizer, "param_groups", [])
        tensors = [it for group in groups for it in group["params"]]
        return [(f"parameters[{at}]", it) for at, it in enumerate(tensors)]

    def private_state(self, value: Any) -> list[tuple[str, Any]]:
        return [
            (f"{name}.{key}", held)
            for name, parameter in self.parameters(value)
            for key, held in value.state.get(parameter, {}).items()
            if isinstance(held, self.module.Tensor)
        ]

    def widened(self, layer: Any) -> Any:
        return copy.deepcopy(layer).double()

    def base_to_enter(self, callee: Any) -> type | None:
        if self.is_layer(callee) and callee._modules and home_of(callee.forward) != OWN:
            return self.module.nn.Module  # type: ignore[no-any-return]
        return None

    def is_compiled(self, callee: Any) -> bool:
        if self.is_layer(callee):
            if isinstance(callee, self.module.jit.ScriptModule):
                return True
            if vars(callee).get("_compiled_call_impl"):
                return True
            callee = getattr(callee, "forward", None)
        if type(callee).__name__ in ("ScriptFunction", "ScriptMethod"):
            return True
        return "_torchdynamo_orig_callable" in getattr(callee, "__dict__", ())

    def is_tracing(self) -> bool:
        return self.module._C._get_tracing_state() is not None

    def generator_state(self) -> bytes | None:
        state = self.module.get_rng_state()
        return ctypes.string_at(state.data_ptr(), len(state))

    def set_generator_state(self, state: bytes) -> None:
        old = self.module.get_rng_state()
        if len(old) == len(state):
            self.module.set_rng_state(self.from_array(np.frombuffer(state, "uint8"), old))

    def takes_gradient(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad and self.module.is_grad_enabled())

    def watch_argument(self, operation: Operation, leaf: Leaf, show: Callable[[Any], Any]) -> None:
        # An operation in place gives the tensor another node, so note the present one.
        leaf.watcher = (leaf.value.grad_fn, leaf.value.output_nr, Edges(show))

    def watch_result(self, operation: Operation) -> None:
        watched = [leaf for leaf in operation.inputs if leaf.adapter is self and leaf.watcher]
        if not watched or (operation.has_children and not operation.name.endswith("apply")):
            return
        seen = {leaf.watcher[0] for leaf in watched} | {None}
        tensors = [it.value for it in operation.outputs if it.adapter is self and not it.is_state]
        nodes = [tensor.grad_fn for tensor in tensors]
        while nodes and len(seen) < MOST_NODES:
            node = nodes.pop()
            if node in seen:
                continue
            seen.add(node)
            for place, (following, number) in enumerate(node.next_functions):
                leaf = next((it for it in watched if leads_to(it, following, number)), None)
                if leaf:
                    leaf.watcher[2].add(node, place)
                else:
                    nodes.append(following)

    def is_parameter(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad and tensor.is_leaf)

    def gradient_of(self, parameter: Any) -> Any:
        return parameter.grad if parameter.is_leaf else None

    def spell(self, values: str, dtype: str) -> str:
        if dtype in ("float32", "int64", "bool"):
            return f"torch.tensor({values})"
        return f"torch.tensor({values}, dtype=torch.{dtype})"

    def spell_gradient(self, name: str, call: str, weights: str) -> tuple[list[str], str] | None:
        return [f"{name}.requires_grad_()", f"({call}{weights}).sum().backward()"], f"{name}.grad"

    def spell_loading(self, layer: str, state: str) -> str:
        return f"{layer}.load_state_dict({state}, strict=False)"


def leads_to(leaf: Leaf, node: Any, number: int) -> bool:
    if leaf.watcher[0] is None:
        return getattr(node, "variable", None) is leaf.value
    return node is leaf.watcher[0] and number == leaf.watcher[1]


ADAPTER = Torch
