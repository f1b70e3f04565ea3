"""Where each value of a traced run came from, as source text.

Values are known by identity, so they are followed through the script's own functions,
classes and containers at no cost. In the text, `_12` is the result of operation 12.
"""

from __future__ import annotations

import _weakref
import builtins
import os
import sys

from _repro_values import MOST_ELEMENTS, SCALARS, display, is_array, items_of, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

STANDARD_FOLDER = os.path.dirname(os.__file__)
# What these return is configuration, like the standard library's.
SETTINGS = {"yaml", "toml", "tomli", "omegaconf", "easydict", "yacs", "absl", "click", "tqdm"}
CONTAINERS = (list, tuple, dict)
MOST_HELD, MOST_METHODS = 20000, 16


class Origin:
    """`computed`: a framework had a hand in it. `read`: it is straight from a file."""

    def __init__(self, text: str, computed: bool, read: bool = False) -> None:
        self.text, self.computed, self.read = text, computed, read
        self.pending: Callable[[], str] | None = None  # makes the text, if it is ever wanted
        self.is_path = False  # as `np.linalg` is
        self.depth = 0  # of plain arithmetic, which is not logged

    def spelled(self) -> str:
        if self.pending:
            self.text, self.pending = self.pending(), None
        return self.text


def path(text: str, computed: bool) -> Origin:
    origin = Origin(text, computed)
    origin.is_path = True
    return origin


def is_framework(module: str) -> bool:
    top = module.split(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or STANDARD_FOLDER
    return top not in SETTINGS and ("-packages" in file or not file.startswith(STANDARD_FOLDER))


def is_own(value: Any) -> bool:
    has_module = isinstance(value, type) or type(value).__name__ in ("function", "method")
    return getattr(value if has_module else type(value), "__module__", "") == "__main__"


def home_of(value: Any) -> str:
    """The module from which a function or a class can be imported, if any."""
    module, name = str(getattr(value, "__module__", "")), str(getattr(value, "__name__", ""))
    homes = (module.split(".")[0], module)
    return next((it for it in homes if getattr(sys.modules.get(it), name, None) is value), "")


def is_shared(value: Any) -> bool:
    """Equal ones of these are often one object, so identity says nothing of their origin."""
    return type(value) in SCALARS and type(value) is not float


class Origins:
    """`make` logs a value of no known origin, and returns its text."""

    def __init__(self, make: Callable[[Any], str]) -> None:
        self.make = make
        self.known: dict[int, tuple[Any, Origin]] = {}
        self.held: dict[int, None] = {}  # those that we keep alive, oldest first
        # For scalars: each variable's value, and the last few results ("") and arguments ("*").
        self.latest: dict[str, list[tuple[Any, Origin | None]]] = {}
        self.methods: list[int] = []
        self.layers: list[Any] = []
        self.computed = False  # whether any that was spelled was

    def learn(self, value: Any, origin: Origin) -> None:
        key, known = id(value), self.known
        try:
            known[key] = _weakref.ref(value, lambda _: known.pop(key, None)), origin
        except TypeError:
            known[key], self.held[key] = (value, origin), None
        if len(self.held) > MOST_HELD:
            oldest = next(iter(self.held))
            del self.held[oldest]
            known.pop(oldest, None)

    def learn_method(self, method: Any, origin: Origin) -> None:
        """Holding one holds its array, so only the last few are."""
        self.known[id(method)] = method, origin
        self.methods.append(id(method))
        if len(self.methods) > MOST_METHODS:
            self.known.pop(self.methods.pop(0), None)

    def remember(self, variable: str, value: Any, origin: Origin | None) -> None:
        earlier = self.latest.get(variable, [])[:3] if variable in "*" else []
        self.latest[variable] = [(value, origin), *earlier]

    def find(self, value: Any, variable: str | None = None) -> Origin | None:
        if not is_shared(value) and id(value) in self.known:
            return self.known[id(value)][1]
        if variable is not None and type(value) in SCALARS:
            for name in (variable, "*") if variable else ("",):
                for last, origin in self.latest.get(name, []):
                    if last is value:
                        return origin
        return None

    def is_followed(self, value: Any, variable: str | None = None) -> bool:
        origin = self.find(value, variable)
        return not origin.depth and not is_own(value) if origin else is_array(value)

    def spell(self, value: Any, variable: str | None = None, room: int = MOST_ELEMENTS) -> str:
        origin = self.find(value, variable)
        if origin:
            self.computed |= origin.computed
            return (
                f"__fold__({literal(value)}, {origin.text})" if origin.depth else origin.spelled()
            )
        if isinstance(value, CONTAINERS) and len(value) <= room:
            items = [self.spell(it, None, room // len(value) - 1) for it in items_of(value)]
            return display(value, items)
        if value is sys.executable:
            return "__module__('sys').executable"
        if isinstance(value, (slice, range)):
            parts = map(self.spell, (value.start, value.stop, value.step))
            return f"{type(value).__name__}({', '.join(parts)})"
        text = "..." if value is ... else literal(value) or self.by_name(value)
        if not text:
            text = self.as_parameter(value) or self.make(value)
            self.learn(value, Origin(text, is_array(value)))
            self.computed |= is_array(value)
        return text

    def by_name(self, value: Any) -> str:
        name = getattr(value, "__name__", None) if callable(value) else None
        if not isinstance(name, str):
            return ""
        if getattr(builtins, name, None) is value:
            return name
        if is_own(value):
            return f"__own__.{name}" if vars(sys.modules["__main__"]).get(name) is value else ""
        home = home_of(value)
        if home:
            self.computed |= is_framework(home)
            return f"__module__({home!r}).{name}"
        return f"({self.spell(value.__self__)}).{name}" if hasattr(value, "__self__") else ""

    def as_parameter(self, value: Any) -> str:
        """One that the script's own model gathered from a framework's layers."""
        for layer in reversed(self.layers) if is_array(value) else []:
            for name, parameter in layer.named_parameters():
                if parameter is value:
                    steps = (f"[{it}]" if it.isdigit() else f".{it}" for it in name.split("."))
                    return self.spell(layer) + "".join(steps)
        return ""
