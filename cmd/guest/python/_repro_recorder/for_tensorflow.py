"""TensorFlow, and Keras on it."""

from __future__ import annotations

import pickle
import sys
from typing import Any, Callable

from .adapter import Adapter, is_pure
from .lazy import Array, np
from .leaves import Leaf
from .operation import Operation

# Methods of a Keras model, which make graphs of its layers.
COMPILING_METHODS = ("fit", "evaluate", "predict", "train_on_batch", "predict_on_batch")


def derives_from(value: Any, *names: str) -> bool:
    """Keras has moved its classes between releases, and loads them late."""
    return any(base.__name__ in names for base in type(value).__mro__)


class Tensorflow(Adapter):
    import_statement = "import tensorflow"

    def is_tensor_class(self, kind: type) -> bool:
        names = ("Variable", "KerasVariable", "KerasTensor")
        is_named = any(base.__name__ in names for base in kind.__mro__)
        return is_named or issubclass(kind, self.module.Tensor)

    def is_variable(self, tensor: Any) -> bool:
        return hasattr(tensor, "assign")

    def is_symbol(self, tensor: Any) -> bool:
        if self.dtype(tensor) in ("string", "resource", "variant"):
            return True
        if self.is_variable(tensor):
            return getattr(tensor, "_value", True) is None
        return type(tensor).__name__ != "EagerTensor"

    def dtype(self, tensor: Any) -> str:
        return str(getattr(tensor.dtype, "name", tensor.dtype))

    def to_array(self, tensor: Any) -> Array:
        array = np.asarray(tensor.numpy())
        return array.astype("float32") if self.foreign_dtype(tensor) else array

    def foreign_dtype(self, tensor: Any) -> str:
        return "bfloat16" if self.dtype(tensor) == "bfloat16" else ""

    def from_array(self, array: Array, like: Any) -> Any:
        return self.module.constant(np.array(array))

    def with_values(self, tensor: Any, array: Array) -> Any:
        new = self.module.cast(self.from_array(array, tensor), tensor.dtype)
        return self.tie(new, tensor, lambda gradient: gradient)

    def put(self, tensor: Any, array: Array) -> Any:
        if not self.is_variable(tensor):
            return self.with_values(tensor, array)
        tensor.assign(self.module.cast(self.from_array(array, tensor), tensor.dtype))
        return tensor

    def tapes(self) -> Any:
        prefix = "tensorflow.python.eager."
        return sys.modules.get(prefix + "record") or sys.modules[prefix + "tape"]

    def tie(self, new: Any, old: Any, show: Callable[[Any], Any]) -> Any:
        """Tell the tapes that `new` is `old`, and that its gradient is to pass `show`."""
        self.tapes().record_operation("Identity", [new], [old], lambda gradient: [show(gradient)])
        return new

    def is_layer(self, value: Any) -> bool:
        return derives_from(value, "Layer", "Module")

    def is_optimizer(self, value: Any) -> bool:
        return derives_from(value, "BaseOptimizer", "_BaseOptimizer", "OptimizerV2")

    def state(self, value: Any) -> list[tuple[str, Any]] | None:
        if not self.is_layer(value):
            return [] if self.is_optimizer(value) else None
        try:
            held = value.weights if hasattr(type(value), "weights") else value.variables
        except (AttributeError, ValueError):  # it has yet to be built
            return []
        return [(f"weights[{at}]", it) for at, it in enumerate(held) if not self.is_symbol(it)]

    def private_state(self, value: Any) -> list[tuple[str, Any]]:
        held = value.variables() if callable(value.variables) else value.variables
        return [(f"variables[{at}]", it) for at, it in enumerate(held)]

    def prepare(self, operation: Operation) -> None:
        # An iterator would hide the weights that apply_gradients() changes.
        if operation.args and isinstance(operation.args[0], zip):
            if self.is_optimizer(operation.subject):
                operation.args = (list(operation.args[0]), *operation.args[1:])

    def is_compiled(self, callee: Any) -> bool:
        if derives_from(callee, "PolymorphicFunction", "GenericFunction", "ConcreteFunction"):
            return True
        owner = getattr(callee, "__self__", None)
        return self.is_layer(owner) and getattr(callee, "__name__", "") in COMPILING_METHODS

    def is_tracing(self) -> bool:
        return bool(self.module.inside_function())

    def generator(self) -> Any:
        """Each random operation takes its seed from this generator of Python's."""
        return getattr(sys.modules["tensorflow.python.eager.context"].context(), "_rng", None)

    def generator_state(self) -> bytes | None:
        return pickle.dumps(self.generator().getstate(), 4) if self.generator() else None

    def set_generator_state(self, state: bytes) -> None:
        if self.generator():
            self.generator().setstate(pickle.loads(state))

    def takes_gradient(self, tensor: Any) -> bool:
        if self.is_variable(tensor) or not tensor.dtype.is_floating:
            return False
        return bool(self.tapes().should_record_backprop([tensor]))

    def watch_argument(self, operation: Operation, leaf: Leaf, show: Callable[[Any], Any]) -> None:
        if is_pure(operation):
            with self.tapes().stop_recording():
                copy = self.module.identity(leaf.value)
            vars(copy).update(vars(leaf.value))  # Keras keeps masks and logits there
            leaf.value = self.tie(copy, leaf.value, show)

    def is_parameter(self, tensor: Any) -> bool:
        return self.is_variable(tensor) and bool(tensor.trainable)

    def spell(self, values: str, dtype: str) -> str:
        if dtype in ("float32", "int32", "bool"):
            return f"tensorflow.constant({values})"
        return f'tensorflow.constant({values}, "{dtype}")'

    def spell_list(self, tensor: str) -> str:
        return f"{tensor}.numpy().tolist()"

    def spell_gradient(self, name: str, call: str, weights: str) -> tuple[list[str], str] | None:
        steps = ["with tensorflow.GradientTape() as tape:", f"    tape.watch({name})"]
        return [*steps, f"    out = {call}{weights}"], f"tape.gradient(out, {name})"


ADAPTER = Tensorflow
