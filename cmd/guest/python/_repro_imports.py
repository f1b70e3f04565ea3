"""Call back before and after modules are imported.

Wrapping a module's loader would put our frames into the tracebacks and warnings
of its import. Instead we watch its spec: importlib sets `_initializing` on it as
the module's code starts, and clears it as the code ends. That is private, but is
the same from Python 3.7 to 3.14, and the tests run on both.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, Callable, Sequence

    from _repro_clock import Clock
    from _repro_entropy import Streams

    Callback = Callable[[], None]


class ImportWatcher:
    """A finder for `sys.meta_path` that leaves the finding to the others."""

    def __init__(self) -> None:
        self.callbacks: dict[str, list[tuple[Callback, Callback]]] = {}
        self.streams: Streams | None = None
        self.clock: Clock | None = None
        self.finding: set[str] = set()

    def watch(self, name: str, before: "Callback", after: "Callback") -> None:
        """`after` is called even if the import fails."""
        self.callbacks.setdefault(name, []).append((before, after))

    def when_imported(self, name: str, callback: "Callable[[ModuleType], None]") -> None:
        """Call back with a module: now if it is there, or else after its import."""
        if name not in sys.modules:
            self.watch(name, lambda: None, lambda: callback(sys.modules[name]))
            return
        try:
            callback(sys.modules[name])
        except AttributeError:  # this release lacks what was to be watched
            pass

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        streams = self.streams if self.streams and self.streams.script_is_importing() else None
        clock = self.clock if self.clock and not self.clock.is_importing() else None
        # Other finders delegate as we do, and would send the question back.
        if not (streams or clock or name in self.callbacks) or name in self.finding:
            return None
        self.finding.add(name)
        try:
            spec = self.ask_others(name, path, target)
        finally:
            self.finding.discard(name)
        if spec is not None:
            own = [streams.around(name, spec.origin)] if streams else []
            timing = [clock.around(spec.origin)] if clock else []
            self.observe(spec, own + self.callbacks.get(name, []) + timing)
        return spec

    def ask_others(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None"
    ) -> "ModuleSpec | None":
        for finder in sys.meta_path:
            if hasattr(finder, "find_spec"):
                spec = finder.find_spec(name, path, target)
                if spec is not None:
                    return spec
            elif name not in self.callbacks:
                break  # only importlib knows how to ask a finder of the old kind
        return None

    @staticmethod
    def observe(spec: "ModuleSpec", callbacks: "list[tuple[Callback, Callback]]") -> None:
        plain = type(spec)

        def on_set(self: "Any", attribute: str, value: object) -> None:
            object.__setattr__(self, attribute, value)
            if attribute != "_initializing":
                return
            if not value:
                object.__setattr__(self, "__class__", plain)
            for before, after in callbacks:
                try:
                    (before if value else after)()
                except Exception:  # our trouble must not become the import's
                    continue

        try:
            spec.__class__ = type(plain.__name__, (plain,), {"__setattr__": on_set})
        except TypeError:
            return
