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


class Compiling:
    """Notices whether a script asks one framework to compile."""

    def __init__(self, module: str, report: "Callable[[str], None]") -> None:
        self.module, self.report = module, report
        self.process = 0  # that has said so

    def compiles(self) -> None:
        if self.process != os.getpid():
            self.process = os.getpid()
            self.report("mode used")

    def compiler(
        self,
        function: "Callable[..., object]",
        only_if: "Callable[[dict[str, object]], bool]" = lambda named: True,
        **fixed: object,
    ) -> "Callable[..., object]":
        """As always(), for a function that compiles. The framework's own calls are left alone."""
        import functools

        @functools.wraps(function)
        def call(*args: object, **named: object) -> object:
            caller = str(sys._getframe(1).f_globals.get("__name__"))
            if caller.partition(".")[0] == self.module or not only_if(named):
                return function(*args, **named)
            self.compiles()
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

    def after_import(name: str, switch: str, statements: str, success: str = "") -> None:
        """`success` is what to report if the statements work. lib/trial/mode.c reads it."""

        def finish() -> None:
            if name not in sys.modules:
                return
            compiling = Compiling(name, report)
            given = {
                "os": os,
                "mode": mode,
                "always": always,
                "without_workers": without_workers,
                "compiler": compiling.compiler,
                "compiles": compiling.compiles,
            }
            try:
                exec(statements, {**given, name: sys.modules[name]})
            except Exception:
                report(f"unswitched {name}'s {switch}")
                return
            if success:
                report(success)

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
            after_import(name, "mode", project["set-mode"], "mode used")
        if mode in project.get("compiler-modes", "").split():
            after_import(name, "mode", project["set-compiler"], "mode ready")
        if os.environ.get("REPRO_NO_WORKERS") and "data-loader" in project:
            after_import(name, "workers", f"without_workers({name}.{project['data-loader']})")
