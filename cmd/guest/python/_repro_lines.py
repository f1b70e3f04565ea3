"""In a traced trial, log which of the user's lines ran, and what they raised or did not find.

Each event is written when it first happens, so it outlives a crash and a fork. The package
`review` reads them: see its events.py.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading

import _repro_errors
from _repro_facts import note, own_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, TextIO

    from _repro_imports import ImportWatcher

# The standard modules that look for something on the script's behalf.
SEEKERS = {"genericpath", "posixpath", "os", "glob", "pathlib", "shutil", "collections"}
# Functions of these whose empty answer means that something is not there.
EMPTY_ANSWERS = {"glob": "no-file", "rglob": "no-file", "which": "no-command"}
EMPTY_ANSWERS["find_spec"] = "no-module"
# A pool keeps a task's error until someone asks for the result.
POOLS = ("concurrent.futures.", "multiprocessing.pool")
POOL_WORKERS = {"run", "worker", "_process_worker"}
ROUTINE_ERRORS = (StopIteration, StopAsyncIteration, GeneratorExit)
NOT_FOUND_STATUS = 127  # a shell's
MOST_EVENTS = 20000
MOST_OF_A_LINE = 8

logged: set[tuple[Any, ...]] = set()
counts: dict[tuple[str, str, int], int] = {}
lines_run: set[tuple[str, int]] = set()
own_files: dict[str, str] = {}
answered: set[int] = set()  # generators of seekers that have yielded


def log(kind: str, file: str, line: int, subject: str = "", details: tuple[Any, ...] = ()) -> None:
    event = (kind, file, line, subject, details)
    if event in logged or len(logged) > MOST_EVENTS:
        return
    counts[kind, file, line] = counts.get((kind, file, line), 0) + 1
    if counts[kind, file, line] <= MOST_OF_A_LINE:
        logged.add(event)
        note("lines", ascii(event) + "\n")


def file_of(frame: FrameType) -> str:
    """As own_file(), but remembered."""
    name = frame.f_code.co_filename
    if name not in own_files:
        own_files[name] = ""  # finding out makes calls, which may be traced
        own_files[name] = own_file(name)
    return own_files[name]


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def own_places(frame: FrameType | None) -> list[tuple[str, int]]:
    """The user's lines on the stack, innermost first."""
    places = []
    while frame:
        if file_of(frame):
            places.append((file_of(frame), frame.f_lineno))
        frame = frame.f_back
    return places


def log_lack(kind: str, subject: object, frame: FrameType | None) -> None:
    for file, line in own_places(frame)[:1]:
        log(kind, file, line, str(subject))


def log_error(error: BaseException, frame: FrameType) -> None:
    place = file_of(frame), frame.f_lineno
    steps = _repro_errors.steps(error)
    classes = tuple(it.__name__ for it in type(error).__mro__)
    log("raised", *place, _repro_errors.summary(error), classes)
    if any(module_of(step.tb_frame).startswith(POOLS) for step in steps):
        log("collected", *place, _repro_errors.summary(error))
    entered = [it for it in steps[1:] if it.tb_frame.f_code.co_name != "__getattr__"]
    if not entered and isinstance(error, (AttributeError, ImportError)):
        log("misuse", *place, _repro_errors.summary(error))
    for name, value in list(frame.f_locals.items()):
        if type(value) is list and not value:
            log("empty", *place, name)

    obstacle = _repro_errors.obstacle(error)
    if obstacle:
        log("obstacle", *place, obstacle[1], (obstacle[0],))


def with_traceback(argument: Any) -> BaseException:
    """Until a handler takes it, an exception may not have its traceback yet."""
    error: BaseException = argument[1]
    return BaseException.with_traceback(error, argument[2])


def on_own(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        place = frame.f_code.co_filename, frame.f_lineno
        if place not in lines_run:
            lines_run.add(place)
            note("lines", ascii(("ran", file_of(frame), frame.f_lineno, "", ())) + "\n")
    elif event == "exception" and not issubclass(argument[0], ROUTINE_ERRORS):
        try:
            log_error(with_traceback(argument), frame)
        except Exception:  # our trouble must not become the script's
            pass
    return on_own


def on_seeker(frame: FrameType, event: str, argument: Any) -> Any:
    code = frame.f_code
    if event == "exception" and isinstance(argument[1], FileNotFoundError):
        log_lack("no-file", argument[1].filename, frame)
    elif event == "exception" and frame.f_locals.get("self") is os.environ:
        log_lack("no-variable", frame.f_locals.get("key"), frame)
    elif event == "return" and code.co_name in EMPTY_ANSWERS:
        if argument:
            answered.add(id(frame))
        elif id(frame) not in answered or argument is not None:
            sought = [frame.f_locals.get(name) for name in code.co_varnames[:2] if name != "self"]
            log_lack(EMPTY_ANSWERS[code.co_name], sought[0], frame)
    return on_seeker


def on_pool(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "exception" and isinstance(argument[1], Exception):
        file, line = _repro_errors.own_place(with_traceback(argument))
        if file:
            log("kept", file, line, _repro_errors.summary(argument[1]))
    return on_pool


def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
    if file_of(frame):
        return on_own
    caller = frame.f_back
    if caller and caller.f_trace in (on_own, on_seeker):
        module = module_of(frame)
        if module.partition(".")[0] in SEEKERS or module == "importlib.util":
            frame.f_trace_lines = False
            return on_seeker
    if frame.f_code.co_name in POOL_WORKERS and module_of(frame).startswith(POOLS):
        frame.f_trace_lines = False
        return on_pool
    return None


def watch_subprocess(module: Any) -> None:
    def on_set(process: Any, name: str, value: object) -> None:
        object.__setattr__(process, name, value)
        if name == "returncode" and value:
            kind = "no-command" if value == NOT_FOUND_STATUS else "child-failed"
            log_lack(kind, process.args, sys._getframe())

    module.Popen.__setattr__ = on_set


def watch_system() -> None:
    theirs = os.system

    def system(command: Any) -> int:
        status = theirs(command)
        if status:
            kind = "no-command" if status >> 8 == NOT_FOUND_STATUS else "child-failed"
            log_lack(kind, command, sys._getframe())
        return status

    os.system = system


def log_fatal_obstacle() -> None:
    """For the parent of a `python -c`, which may keep its child's errors to itself."""
    error = getattr(sys, "last_value", None)
    obstacle = _repro_errors.obstacle(error) if isinstance(error, Exception) else None
    if obstacle:
        log("fatal", "", 0, obstacle[1], (obstacle[0],))


class NanFilter:
    """A stream that logs the user's own lines about NaN in place of printing them.

    So a NaN that this trial still prints comes from a library.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.begun = ""
        self.places: list[tuple[str, int]] = []
        atexit.register(self.pass_on)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def pass_on(self) -> None:
        text, self.begun = self.begun, ""
        if self.places and "nan" in text.lower():
            log("printed-nan", *self.places[0], text[:4000], tuple(self.places))
        else:
            self.stream.write(text)

    def write(self, text: str) -> int:
        if not self.begun or "nan" in text.lower():
            writer = sys._getframe().f_back or sys._getframe()
            while writer.f_back and module_of(writer).partition(".")[0] in ("logging", "pprint"):
                writer = writer.f_back
            self.places = own_places(writer) if file_of(writer) else []
            for name, value in list(writer.f_locals.items()) if self.places else []:
                if type(value) is str and value.lower() == "nan":
                    log("nan-as-text", *self.places[0], name)
        self.begun += text
        if text.endswith("\n"):
            self.pass_on()
        return len(text)


def start(imports: ImportWatcher, with_nan: bool) -> None:
    imports.when_imported("subprocess", watch_subprocess)
    watch_system()
    atexit.register(log_fatal_obstacle)
    if with_nan:
        sys.stdout, sys.stderr = NanFilter(sys.stdout), NanFilter(sys.stderr)
    threading.settrace(on_call)
    sys.settrace(on_call)
