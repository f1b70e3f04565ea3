"""_repro_witness.py SCRIPT: run a script as a session would, and give an account of it.

A statement that fails is passed over, and the next one runs. The account has what the script
printed, the values of its bare expressions and variables, and its errors. Each event is a line of
JSON on standard output, which lib/recognise/account.c reads.

Only statements outside functions are changed, so a compiler gets the reporter's own code.
"""

from __future__ import annotations

import ast
import json
import os
import re
import sys
import types
import warnings
from collections import Counter
from typing import Any, Iterable, TextIO

from _repro_facts import load
from _repro_lineage import FUNCTIONS, PARAMETER, Lineages, inner_statements, is_main_guard

MARK = "@witness "  # EVENT_MARK in account.c
HOOK = "__repro_witness__"
LONGEST_TEXT = 4000
# The bytes after which no more of a kind are told. What was printed matters most.
ROOM = {"printed": 600_000, "expression": 400_000, "assigned": 200_000, "caught": 700_000}
MOST_OF_A_LINE = {"printed": 40, "expression": 4, "assigned": 3, "caught": 10}
LONGEST_SEQUENCE = 64
LONGEST_CHAIN = 20
MOST_MENDS = 3
STATEMENT_START = re.compile(rb"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
ERRORS = load("_repro_errors")


def is_data(value: object) -> bool:
    """Whether it is a number, a tensor, or a short list of such."""
    items = value if isinstance(value, (list, tuple)) else [value]
    return 0 < len(items) <= LONGEST_SEQUENCE and all(
        isinstance(it, (int, float, complex, list)) or is_tensor(it) for it in items
    )


def is_tensor(value: object) -> bool:
    return hasattr(type(value), "shape") and hasattr(type(value), "dtype")


def root_cause(error: BaseException) -> BaseException:
    """The error that a compiler or a worker passes on."""
    for _ in range(LONGEST_CHAIN):
        inner = ERRORS.wrapped_errors(error)
        if not inner:
            break
        error = inner[0]
    return error


class Witness:
    def __init__(self, script: str, tree: ast.Module) -> None:
        self.script = script
        self.lineages = Lineages(tree)
        self.output = os.dup(1)
        self.statement = 0  # the line of the outermost one that is running
        self.counts: Counter[tuple[str, int]] = Counter()
        self.bytes_written = 0
        self.handled: BaseException | None = None
        self.has_failed = False
        self.failure: BaseException | None = None

    def tell(self, event: str, **fields: object) -> None:
        line = f"\n{MARK}{json.dumps(dict(fields, event=event, statement=self.statement))}\n"
        self.bytes_written += os.write(self.output, line.encode())

    def own_lines(self) -> list[int]:
        """The script's lines on the stack, innermost first."""
        lines = []
        frame: types.FrameType | None = sys._getframe()
        while frame:
            if frame.f_code.co_filename == self.script:
                lines.append(frame.f_lineno or self.statement)
            frame = frame.f_back
        return lines

    def describe(self, lines: list[int]) -> dict[str, object]:
        """The fields that say where a value comes from. `lines` is a stack, innermost first."""
        statements = [self.lineages.at(line) for line in lines or [self.statement]]
        lineage: set[tuple[str, str]] = set()
        for statement in statements:
            lineage |= statement.lineage
            if PARAMETER not in statement.lineage:
                break
        return {
            "line": statements[0].line,
            "modules": sorted(name for kind, name in lineage if kind == "module"),
            "calls": sorted(name for kind, name in lineage if kind == "call"),
            "conditional": statements[0].is_conditional,
            "import": any(statement.is_import for statement in statements),
        }

    def has_room(self, kind: str, line: int) -> bool:
        self.counts[kind, line] += 1
        return self.counts[kind, line] <= MOST_OF_A_LINE[kind] and self.bytes_written < ROOM[kind]

    def printed(self, text: str) -> None:
        lines = self.own_lines()
        if lines and text.strip() and self.has_room("printed", lines[0]):
            self.tell("printed", text=text[:LONGEST_TEXT], **self.describe(lines))

    def show(self, kind: str, line: int, value: object, name: str = "", part: str = "") -> None:
        """Tell of a value, or of one of its attributes."""
        try:
            text = repr(getattr(value, part) if part else value)
        except Exception:  # the script never asked for it
            return
        code = f"{name}.{part}" if part else name
        self.tell(kind, text=text[:LONGEST_TEXT], code=code, **self.describe([line]))

    def expression(self, line: int, value: object) -> None:
        is_dtype = "dtype" in type(value).__name__.lower()
        if (is_data(value) or is_dtype) and self.has_room("expression", line):
            self.show("expression", line, value)

    def assigned(self, line: int, values: dict[str, object]) -> None:
        for name, value in values.items() if self.has_room("assigned", line) else ():
            if is_data(value):
                self.show("assigned", line, value, name)
            if is_tensor(value):
                self.show("assigned", line, value, name, "shape")
                self.show("assigned", line, value, name, "dtype")

    def tell_error(self, fate: str, error: BaseException) -> None:
        steps = ERRORS.steps(error)
        lines = [it.tb_lineno for it in reversed(steps) if ERRORS.file_of(it) == self.script]
        last_file = ERRORS.file_of(steps[-1]) if steps else ""
        is_check = last_file == self.script or "/testing/" in last_file or "unittest" in last_file
        cause = root_cause(error)
        self.tell(
            fate,
            type=type(error).__name__,
            text=ERRORS.message_of(error)[:LONGEST_TEXT],
            cause_type=type(cause).__name__,
            cause=ERRORS.message_of(cause)[:LONGEST_TEXT],
            check=isinstance(error, AssertionError) and is_check,
            **self.describe([line for line in lines if line]),
        )

    def note_handled_error(self) -> None:
        """The script is printing. If it does so in a handler, that tells of a caught error."""
        error = sys.exc_info()[1]
        steps = ERRORS.steps(error) if error else []
        if error and error is not self.handled and steps:
            self.handled = error
            if ERRORS.file_of(steps[0]) == self.script and self.has_room("caught", self.statement):
                self.tell_error("caught", error)

    def warned(self, message: object, category: type, *_: object) -> None:
        if self.has_room("caught", -self.statement):
            fields = self.describe(self.own_lines())
            self.tell("warned", type=category.__name__, text=str(message)[:LONGEST_TEXT], **fields)

    def failed(self, error: Exception) -> None:
        obstacle = ERRORS.obstacle(error)
        if self.has_failed and isinstance(error, NameError):
            self.tell_error("followed", error)
        elif obstacle and obstacle[0] == "no-module":
            self.tell_error("lacked", error)
        else:
            self.tell_error("raised", error)
            self.failure = self.failure or error
        self.has_failed = True


class Stream:
    """Stands in for standard output or standard error. Standard error has no results."""

    def __init__(self, stream: TextIO, witness: Witness, has_results: bool) -> None:
        self.stream, self.witness, self.has_results = stream, witness, has_results
        self.begun = ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        self.witness.note_handled_error()
        if not self.has_results:
            return self.stream.write(text)
        self.begun += text
        if text.endswith("\n") or len(self.begun) > LONGEST_TEXT:
            self.witness.printed(self.begun)
            self.begun = ""
        return len(text)


def hook_call(source: str, node: ast.stmt) -> Any:
    """The statement `HOOK.source`, at the place of `node`."""
    call = ast.parse(f"{HOOK}.{source}").body[0]
    for part in ast.walk(call):
        ast.copy_location(part, node)
    return call


def watched(node: ast.stmt) -> list[ast.stmt]:
    """The statements that do what `node` does, and show its values."""
    if isinstance(node, ast.Expr):
        call = hook_call(f"expression({node.lineno}, 0)", node)
        call.value.args[1] = node.value
        return [call]
    if isinstance(node, (ast.Assign, ast.AugAssign)):
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        parts = target.elts if isinstance(target, ast.Tuple) else [target]
        values = ", ".join(f"{it.id!r}: {it.id}" for it in parts if isinstance(it, ast.Name))
        return [node, hook_call(f"assigned({node.lineno}, {{{values}}})", node)]
    if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        for field in ("body", "orelse"):
            inner = getattr(node, field, [])
            inner[:] = [it for statement in inner for it in watched(statement)]
    return [node]


def outermost_statements(tree: ast.Module) -> Iterable[ast.stmt]:
    for node in tree.body:
        is_guard = is_main_guard(node) and not getattr(node, "orelse", None)
        yield from inner_statements(node) if is_guard else [node]


def module_of(statements: list[ast.stmt]) -> ast.Module:
    module = ast.parse("")
    module.body = statements
    return module


def is_valid(lines: list[bytes]) -> bool:
    try:
        ast.parse(b"".join(lines))
    except SyntaxError:
        return False
    return True


def parse(lines: list[bytes], script: str, mends: int = MOST_MENDS) -> ast.Module:
    """An outermost statement that is not valid Python becomes one that raises its error."""
    try:
        return ast.parse(b"".join(lines), script)
    except SyntaxError as error:
        if not mends:
            raise
        starts = [n for n, line in enumerate(lines) if STATEMENT_START.match(line)]
        bad = (error.lineno or 1) - 1
        first = next((n for n in reversed(starts) if n <= bad and is_valid(lines[:n])), 0)
        end = next((n for n in starts if n > bad), len(lines))
        raising = f"raise SyntaxError({error.msg!a})".encode() + b"\n" * (end - first)
        mended = [*lines[:first], *raising.splitlines(keepends=True), *lines[end:]]
        return parse(mended, script, mends - 1)


def main() -> None:
    del sys.argv[0]
    script = os.path.abspath(sys.argv[0])
    with open(script, "rb") as file:
        tree = parse(file.readlines(), script)
    witness = Witness(script, tree)
    futures = [it for it in tree.body if getattr(it, "module", "") == "__future__"]

    # Keeps this module, which is about to lose its name, alive.
    sys.modules["_repro_witness"] = sys.modules["__main__"]
    main_module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main_module).update({"__file__": script, HOOK: witness})
    sys.stdout = Stream(sys.stdout, witness, has_results=True)
    sys.stderr = Stream(sys.stderr, witness, has_results=False)
    warnings.showwarning = witness.warned  # type: ignore[assignment]

    for node in outermost_statements(tree):
        # A definition starts at its first decorator.
        witness.statement = min(it.lineno for it in [node, *getattr(node, "decorator_list", [])])
        witness.tell("began", **witness.describe([]))
        module = module_of(futures + ([] if node in futures else watched(node)))
        try:
            exec(compile(module, script, "exec", dont_inherit=True), vars(main_module))
        except Exception as error:
            witness.failed(error)
        except SystemExit as end:
            if end.code:
                raise
            break
    witness.tell("ended")
    # So that the trial is judged as a plain run would be.
    if witness.failure:
        raise witness.failure


if __name__ == "__main__":
    main()
