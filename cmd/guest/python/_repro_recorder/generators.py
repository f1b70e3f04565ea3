"""The states of the global random generators, which show whether an operation drew from one."""

from __future__ import annotations

import marshal
import sys
import types

from .adapter import LOADED, holds_tensors
from .operation import COMPILED, ORDINARY, SAMPLER, Operation


def may_draw(operation: Operation) -> bool:
    """Reading the states takes longer than a small operation, so most are spared it."""
    if operation.forward:
        return False
    if operation.nature == SAMPLER:
        return any(leaf.adapter for leaf in operation.inputs)
    if operation.nature != ORDINARY:
        return operation.nature == COMPILED
    if isinstance(operation.function, types.BuiltinFunctionType):
        return operation.function is next or "attention" in operation.name
    is_ufunc = type(operation.function).__name__ in ("ufunc", "_ArrayFunctionDispatcher")
    return not is_ufunc and not holds_tensors(type(operation.subject))


def read() -> dict[str, bytes]:
    states = {name: adapter.generator_state() for name, adapter in LOADED.items()}
    if hasattr(sys.modules.get("random"), "getstate"):
        states["random"] = marshal.dumps(sys.modules["random"].getstate(), 2)
    return {name: state for name, state in states.items() if state}


def restore(name: str, state: bytes) -> None:
    if name in LOADED:
        LOADED[name].set_generator_state(state)
    elif name == "random" and name in sys.modules:
        sys.modules[name].setstate(marshal.loads(state))
