"""NumPy, imported at its first use: a script may set variables that NumPy reads as it loads."""

from __future__ import annotations

from typing import Any

Array = Any  # of NumPy


class LazyNumpy:
    def __getattr__(self, name: str) -> Any:
        value = getattr(__import__("numpy"), name)
        setattr(self, name, value)
        return value


np: Any = LazyNumpy()
