"""How a forked trial ends: at once, unless a real interpreter would still run some of its work."""

from __future__ import annotations

import _thread
import _weakref
import builtins
import gc
import os
import sys
import types
from collections.abc import Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ctypes

PLAIN = (types.ModuleType, types.FunctionType, type, str, int, float, type(None))


def fence_exit_handlers() -> ctypes.PyDLL | None:
    """Make C's exit() run only the handlers that are registered from now on. Returns the library.

    They run newest first, so an _exit() among them spares a trial the libraries' destructors.
    """
    try:
        import ctypes

        # With PyDLL a handler holds the GIL, as it must if it releases a Python object.
        libc = ctypes.PyDLL(None)
        libc.on_exit(libc._exit, None)
    except (ImportError, OSError, AttributeError):
        return None
    return libc


class Ending:
    """Made in the fork server, after the imports and before its objects are frozen."""

    def __init__(self, folder: str, imported: Iterable[object]) -> None:
        self.folder = folder + "/"
        self.libc = fence_exit_handlers()
        modules = [module for module in imported if isinstance(module, types.ModuleType)]
        self.sizes = [(vars(module), len(vars(module))) for module in [*modules, builtins, sys]]

    def has_leftovers(self) -> bool:
        """Whether anything outlives the script's own modules that could crash as Python ends."""
        return bool(_thread._count()) or self.has_new_attribute() or self.has_finalizer()

    def has_new_attribute(self) -> bool:
        """The collector cannot see a native object that was stored on a library's module."""
        return any(
            not isinstance(value, PLAIN) and not name.startswith("__")
            for names, size in self.sizes
            if len(names) > size
            for name, value in list(names.items())[size:]
        )

    def has_finalizer(self) -> bool:
        """The collector lists only what is not frozen, which is what this trial made."""
        made = gc.get_objects()
        if any(hasattr(kind, "__del__") for kind in set(map(type, made))):
            return True
        callbacks = (item.__callback__ for item in made if type(item) is _weakref.ref)
        return any(
            callback.__code__.co_filename.startswith(self.folder)
            for callback in callbacks
            if isinstance(callback, types.FunctionType)
        )

    def exit_quickly(self, status: int) -> None:
        """Run the native exit handlers that this trial registered, and nothing else."""
        if self.libc:
            self.libc.fflush(None)
            self.libc.exit(status)
        os._exit(status)
