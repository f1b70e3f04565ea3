"""Start the search for a NaN's origin. It needs more than a comparison does: the arithmetic of
Python's own floats, and what is turned into text and printed."""

from __future__ import annotations

import ast
import os
import sys
from typing import Any, Callable, Iterator, TextIO

from . import callees, loading
from .hooks import FUNCTIONS, Hooks
from .nan_origins import Origin
from .nan_sinks import Sinks
from .nan_tracer import Tracer
from .operation import COMPILED, ORDINARY, SITES, Operation
from .rewrite import Rewriter, hook
from .running import Runner

NUMBERS = (int, float, bool)
SHOWING_NAMES = {"print", "str", "repr", "ascii", "format", "format_map", "dumps", "write"}
SHOWING_MODULES = {"logging", "pprint", "loguru", "rich", "absl", "tqdm", "tabulate"}
COMPUTING_MODULES = {"math", "cmath", "statistics", "json"}
COMPUTING_BUILTINS = (abs, complex, divmod, float, max, min, pow, round, sum)
# What they take out of an array is not observed.
UNPACKING_BUILTINS = (enumerate, iter, list, map, reversed, sorted, tuple, zip)


def is_among(callee: Any, functions: tuple[Any, ...]) -> bool:
    return any(callee is it for it in functions)


class TextRewriter(Rewriter):
    def visit_FormattedValue(self, node: ast.FormattedValue) -> Any:
        self.generic_visit(node)
        node.value = hook("formatted", node.value, node.value)
        return node


class EagerRewriter(TextRewriter):
    """For a run in which nothing compiles."""

    def is_compiled(self, decorator: ast.expr) -> bool:
        name = ast.dump(decorator)
        return super().is_compiled(decorator) and ("njit" in name or "numba" in name)


class EagerRunner(Runner):
    def prepare(self, operation: Operation) -> bool:
        if operation.nature == COMPILED and "numba" not in callees.home_of(operation.function):
            operation.nature = ORDINARY
        return super().prepare(operation)


class Output:
    """A stream that tells the hooks what is printed."""

    def __init__(self, stream: TextIO, tell: Callable[[str], None]) -> None:
        self.stream, self.tell = stream, tell

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        count = self.stream.write(text)
        self.tell(text)
        return count


class NanHooks(Hooks):
    def __init__(self, tracer: Tracer, is_eager: bool) -> None:
        super().__init__()
        self.tracer = tracer
        self.rewriter = EagerRewriter if is_eager else TextRewriter
        if is_eager:
            self.runner = EagerRunner()
        tracer.parameters = self.runner.gradients.parameters

    def origins_in(self, value: Any) -> list[Origin]:
        if not self.runner.is_watching() or type(value) in (str, int):
            return []
        step: Any = self.tracer.origins_in
        return self.runner.quietly(step, value) or []

    def on_output(self, text: str) -> None:
        if self.runner.is_watching() and not self.tracer.sinks.wrote(text):
            current = self.runner.current
            if current and current.note and not current.has_children:
                current.note.has_printed = True

    def formatted(self, value: Any) -> Any:
        """The value is about to be turned into text."""
        is_own = callees.home_of_class(type(value)) == callees.OWN
        self.tracer.sinks.shown(self.origins_in(getattr(value, "__dict__", 0) if is_own else value))
        return value

    def method(self, site: int, owner: Any, name: str) -> Any:
        if type(owner) is str and name in SHOWING_NAMES:
            return self.showing(getattr(owner, name))
        return super().method(site, owner, name)

    def call(self, site: int, callee: Any, owner: Any = None) -> Any:
        usual = super().call(site, callee, owner)
        if not self.runner.is_watching() or not callable(callee):
            return usual
        home = callees.home_of(callee).partition(".")[0]
        is_error = isinstance(callee, type) and issubclass(callee, BaseException)
        is_showing = SITES[site].name.rpartition(".")[2] in SHOWING_NAMES and home != callees.OWN
        if is_error or is_showing or home in SHOWING_MODULES:
            return self.showing(usual)
        if is_among(callee, COMPUTING_BUILTINS) or home in COMPUTING_MODULES:
            return self.computing(site, callee)
        return self.unpacking(callee) if is_among(callee, UNPACKING_BUILTINS) else usual

    def showing(self, function: Any) -> Any:
        def show(*args: Any, **named: Any) -> Any:
            for value in (*args, *named.values()):
                self.formatted(value)
            return function(*args, **named)

        return show

    def unpacking(self, function: Any) -> Any:
        def unpack(*args: Any, **named: Any) -> Any:
            self.tracer.note_dataset(self.origins_in(args))
            return function(*args, **named)

        return unpack

    def computing(self, site: int, function: Any) -> Any:
        def compute(*args: Any, **named: Any) -> Any:
            if not named and all(type(it) in NUMBERS and it - it == 0 for it in args):
                result = function(*args)
                if type(result) in NUMBERS and result - result == 0:
                    SITES[site].count += 1
                    return result
            # An iterator hides its items, and each of these functions would use it up.
            if args and isinstance(args[0], Iterator) and not hasattr(args[0], "read"):
                args = (list(args[0]), *args[1:])
            return self.runner.perform(Operation(SITES[site], function, args, named))

        return compute

    def operate(self, site: int, name: str, *operands: Any) -> Any:
        if name == "mod" and type(operands[0]) is str:
            self.formatted(operands[1])
        if type(operands[0]) not in NUMBERS or type(operands[-1]) not in NUMBERS:
            return super().operate(site, name, *operands)
        result = FUNCTIONS[name](*operands)
        first, last = operands[0], operands[-1]
        if result - result == first - first == last - last == 0:
            SITES[site].count += 1
            return result
        return self.runner.perform(Operation(SITES[site], FUNCTIONS[name], operands, {}))

    def each(self, site: int, items: Any) -> Any:
        if type(items) not in (list, tuple, dict, range):
            self.tracer.note_dataset(self.origins_in(items))
        return super().each(site, items)


def turn_compilers_off(imports: Any) -> None:
    os.environ.update(TORCHDYNAMO_DISABLE="1", PYTORCH_JIT="0", JAX_DISABLE_JIT="1", MS_JIT="0")
    imports.when_imported("tensorflow", lambda it: it.config.run_functions_eagerly(True))
    imports.when_imported("paddle", lambda it: it.jit.enable_to_static(False))

    def stay_pynative(mindspore: Any) -> None:
        plain = mindspore.set_context

        def set_context(**settings: Any) -> Any:
            return plain(**{**settings, "mode": mindspore.PYNATIVE_MODE})

        mindspore.set_context = mindspore.context.set_context = set_context

    imports.when_imported("mindspore", stay_pynative)


def turn_checks_off(imports: Any) -> None:
    """These checks would stop the run before the NaN is seen, or at a harmless one."""

    def in_torch(torch: Any) -> None:
        torch.set_anomaly_enabled = lambda *_args, **_named: None

    imports.when_imported("torch", in_torch)


def start(imports: Any, words: list[str]) -> None:
    """`words` may have "training" and "eager": see lib/trial/nan_origin.c."""
    tracer = Tracer(Sinks(imports, awaits_training="training" in words))
    hooks = NanHooks(tracer, is_eager="eager" in words)
    turn_checks_off(imports)
    if "eager" in words:
        turn_compilers_off(imports)
    sys.stdout = Output(sys.stdout, hooks.on_output)
    sys.stderr = Output(sys.stderr, hooks.on_output)
    loading.install(lambda: tracer, hooks)
