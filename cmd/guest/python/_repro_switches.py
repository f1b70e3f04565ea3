"""The frameworks' own switches: those of --deterministic, of a mode, and of workers."""

import os
import sys

from _repro_frameworks import PROJECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from _repro_imports import ImportWatcher


def always(function: "Callable[..., object]", **fixed: object) -> "Callable[..., object]":
    """`function` with some named arguments that no caller can change."""

    def call(*args: object, **named: object) -> object:
        return function(*args, **{**named, **fixed})

    return call


def without_workers(loader: "Any") -> None:
    """Have every DataLoader load in its own process."""
    import inspect

    plain = loader.__init__
    signature = inspect.signature(plain)

    def init(*args: object, **named: object) -> None:
        bound = signature.bind(*args, **named)
        # Each of these is refused without workers.
        for name in (
            "num_workers",
            "prefetch_factor",
            "persistent_workers",
            "timeout",
            "multiprocessing_context",
        ):
            if name in bound.arguments:
                bound.arguments[name] = signature.parameters[name].default
        plain(*bound.args, **bound.kwargs)

    loader.__init__ = init


def watch(imports: "ImportWatcher", report: "Callable[[str], None]") -> None:
    mode = os.environ.get("REPRO_MODE")

    def after_import(name: str, switch: str, statements: str) -> None:
        def finish() -> None:
            if name not in sys.modules:
                return
            given = {"os": os, "mode": mode, "always": always, "without_workers": without_workers}
            try:
                exec(statements, {**given, name: sys.modules[name]})
            except Exception:
                report(f"unswitched {name}'s {switch}")

        imports.watch(name, lambda: None, finish)

    for project in PROJECTS:
        name = project["module"]
        if os.environ.get("REPRO_DETERMINISTIC"):
            # Read as the framework loads. The operator's own values win.
            for setting in project.get("deterministic-variables", "").split():
                variable, _, value = setting.partition("=")
                os.environ.setdefault(variable, value)
            if "deterministic" in project:
                after_import(name, "deterministic switch", project["deterministic"])
        if mode in project.get("modes", "").split():
            after_import(name, "mode", project["set-mode"])
        if os.environ.get("REPRO_NO_WORKERS") and "data-loader" in project:
            after_import(name, "workers", f"without_workers({name}.{project['data-loader']})")
