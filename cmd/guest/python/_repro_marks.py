"""The marks in a candidate of `repro minimize`, which tell the client how it failed.

An operation is written `__fails__(2)(f(__fails__.sees(a), __fails__.sees(b)))`, and a
statement under `with __fails__(0):`. Each process keeps one line of the note "marks" for
each: the mark, "in" or "out", and the traits of its operands. lib/verdict/fingerprint.c reads it.
"""

from __future__ import annotations

import builtins
import os

import _repro_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LINE_SIZE = 96


class Mark:
    name = "fails"

    def __init__(self, note: str) -> None:
        self.note = note
        self.process = self.offset = self.awaited = 0
        self.line = ""
        self.traits: set[str] = set()

    def say(self, state: str) -> None:
        """Only a change is written, so that the note's age is how long this has lasted."""
        line = " ".join([self.name, state, *sorted(self.traits)]).ljust(LINE_SIZE - 1) + "\n"
        is_new = self.process != os.getpid()
        if line == self.line and not is_new:
            return
        note = os.open(self.note, os.O_WRONLY | os.O_APPEND * is_new)
        if not is_new:
            os.lseek(note, self.offset, os.SEEK_SET)
        os.write(note, line.encode())
        self.offset = os.lseek(note, 0, os.SEEK_CUR) - LINE_SIZE
        self.process, self.line = os.getpid(), line
        os.close(note)

    def enter(self) -> None:
        self.say("in")

    def leave(self, result: Any) -> Any:
        self.say("out")
        return result

    def __call__(self, operands: int) -> Any:
        self.awaited, self.traits = operands, set()
        if not operands:
            self.enter()
        return Passage(self)

    def sees(self, value: Any) -> Any:
        self.traits |= _repro_values.traits(value)
        self.awaited -= 1
        if self.awaited <= 0:
            self.enter()
        return value

    def swaps(self, value: Any) -> Any:
        return self.sees(_repro_values.harmless_like(value))


class Spoiler(Mark):
    """It is "in" from the time that its operation makes a NaN out of none."""

    name = "spoils"

    def enter(self) -> None:
        pass

    def leave(self, result: Any) -> Any:
        if not self.line and "nan" in _repro_values.traits(result) - self.traits:
            self.say("in")
        return result


class Passage:
    def __init__(self, mark: Mark) -> None:
        self.mark = mark

    def __call__(self, result: Any) -> Any:
        return self.mark.leave(result)

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.mark.leave(None)


def install(note: str) -> None:
    from _repro_trace import Tracer

    vars(builtins).update(__fails__=Mark(note), __spoils__=Spoiler(note), __trace__=Tracer())
