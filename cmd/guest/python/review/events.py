"""What a traced trial logged: see _repro_lines.py."""

from __future__ import annotations

import ast
from typing import Any, NamedTuple

from .program import FUNCTIONS, Program, Statement


class Event(NamedTuple):
    """
    ran          a line
    raised       `subject` is the error's summary, and `details` the names of its classes
    obstacle     that error is explained by a fact, whose kind is the only detail
    misuse       that error is the use of a name that the library lacks
    empty        this variable held an empty list when an error passed
    kept         a pool kept this error of a task; `collected` if the script then asked for it
    no-*         the line looked for `subject`, and was told that it is not there
    child-failed the line ran a command that failed
    fatal        as `obstacle`, for the error that ended some Python
    nan-as-text  this variable held the string "nan" when the line printed
    printed-nan  `subject` was printed, and `details` are the user's lines on the stack
    """

    kind: str
    file: str
    line: int
    subject: str
    details: tuple[Any, ...]


class Events:
    def __init__(self, path: str, program: Program) -> None:
        self.program = program
        with open(path, encoding="ascii") as file:
            self.all = [Event(*ast.literal_eval(line)) for line in file]
        self.by_statement: dict[Statement, list[Event]] = {}
        for event in self.all:
            for statement in program.at(event.file, event.line):
                self.by_statement.setdefault(statement, []).append(event)
        self.ran: set[Statement] = set()
        for statement in program.statements:
            if self.has_run(statement):
                self.ran.add(statement)
        # `try:` has no line of its own in some releases of Python.
        self.ran |= {parent for it in self.ran for parent in it.ancestors()}

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.all if event.kind == kind]

    def at(self, statement: Statement, kind: str) -> list[Event]:
        return [event for event in self.by_statement.get(statement, []) if event.kind == kind]

    def has_run(self, statement: Statement) -> bool:
        """A body on the line of its `def` or `except` shares that line, and needs more than it."""
        parent = statement.parent
        if parent and statement.line in parent.lines and parent.is_a(*FUNCTIONS):
            return any(parent in self.program.named_by(it) for it in self.by_statement)
        return bool(self.at(statement, "ran"))
