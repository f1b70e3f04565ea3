"""NumPy's arrays and scalars."""

from __future__ import annotations

import pickle
from typing import Any

from .adapter import Adapter
from .lazy import Array, np


class Numpy(Adapter):
    import_statement = "import numpy"

    def is_tensor_class(self, kind: type) -> bool:
        return issubclass(kind, (np.ndarray, np.number, np.bool_))

    def is_symbol(self, tensor: Any) -> bool:
        return bool(tensor.dtype.hasobject)

    def to_array(self, tensor: Any) -> Array:
        if type(tensor) is not np.ndarray and hasattr(tensor, "filled"):
            return np.asarray(tensor.filled(0))  # what is under a mask means nothing
        return np.asarray(tensor)

    def from_array(self, array: Array, like: Any) -> Any:
        return array if isinstance(like, np.ndarray) else array[()]

    def with_values(self, tensor: Any, array: Array) -> Any:
        return self.from_array(array.astype(tensor.dtype), tensor)

    def put(self, tensor: Any, array: Array) -> Any:
        if not isinstance(tensor, np.ndarray) or not tensor.flags.writeable:
            return self.with_values(tensor, array)
        np.copyto(np.asarray(tensor), array, casting="unsafe")
        return tensor

    def generator_state(self) -> bytes | None:
        if "random" not in vars(self.module):  # NumPy 2 imports it at its first use
            return None
        name, key, *rest = self.module.random.get_state()
        return pickle.dumps((name, key.tobytes(), *rest), 4)

    def set_generator_state(self, state: bytes) -> None:
        name, key, *rest = pickle.loads(state)
        self.module.random.set_state((name, np.frombuffer(key, "uint32"), *rest))

    def spell(self, values: str, dtype: str) -> str:
        if not values.startswith("["):
            return f"numpy.{dtype.replace('bool', 'bool_')}({values})"
        if dtype in ("float64", "int64", "bool"):
            return f"numpy.array({values})"
        return f'numpy.array({values}, "{dtype}")'


ADAPTER = Numpy
