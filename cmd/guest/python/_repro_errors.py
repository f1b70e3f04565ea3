"""What an exception says about the script's own preparations, by its class and its frames."""

from __future__ import annotations

import os
import sys

from _repro_facts import WORKSPACE, load, own_file, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType

LONGEST_CHAIN = 20


def steps(error: BaseException) -> list[TracebackType]:
    """The entries of an exception's traceback, outermost first."""
    found = []
    step = error.__traceback__
    while step:
        found.append(step)
        step = step.tb_next
    return found


def file_of(step: TracebackType) -> str:
    return step.tb_frame.f_code.co_filename


def own_place(error: BaseException) -> tuple[str, int]:
    """The innermost file and line of the user's own code; the file is "" if there is none."""
    if isinstance(error, SyntaxError) and own_file(error.filename or ""):
        return own_file(error.filename or ""), error.lineno or 0
    for step in reversed(steps(error)):
        if own_file(file_of(step)):
            return own_file(file_of(step)), step.tb_lineno
    return "", 0


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def summary(error: BaseException) -> str:
    message = message_of(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def source_lines(step: TracebackType) -> list[str]:
    """The lines of a step's file, if that is the user's own."""
    if not own_file(file_of(step)):
        return []
    with open(WORKSPACE + own_file(file_of(step)), encoding="utf-8", errors="replace") as file:
        return file.read().split("\n")


def own_source(step: TracebackType) -> str:
    return "".join(source_lines(step)[step.tb_lineno - 1 : step.tb_lineno])


def wrapped_errors(error: BaseException) -> list[BaseException]:
    """Those that it passes on. An error in a fallback does not pass on the one that led there."""
    held = [error.__cause__, *error.args, *vars(error).values()]
    handled, own_steps = error.__context__, steps(error)
    if handled and handled.__traceback__ and own_steps:
        last = own_steps[-1]
        if last.tb_frame is handled.__traceback__.tb_frame and is_raise(last):
            held.append(handled)
    return [item for item in held if isinstance(item, BaseException)]


def is_raise(step: TracebackType) -> bool:
    name: str = load("opcode").opname[step.tb_frame.f_code.co_code[step.tb_lasti]]
    return name == "RAISE_VARARGS"


def undefined_name(error: BaseException) -> str:
    """A name that the user's own line uses. After `import *`, a library may have dropped it."""
    if type(error) is not NameError or not steps(error):
        return ""
    last = steps(error)[-1]
    name = message_of(error).partition("'")[2].partition("'")[0]
    imports_all = any("import *" in line for line in source_lines(last))
    return name if name in own_source(last) and not imports_all else ""


def missing_module(error: BaseException) -> str:
    """A worker's error arrives as text within another."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return error.name
    return message_of(error).partition("No module named '")[2].partition("'")[0]


def missing_variable(error: BaseException) -> str:
    """One that a library says that it needs, as those for several processes do of RANK."""
    names = load("re").findall(
        r"environment variable \W?([A-Z][A-Z\d_]+)\W? (?:expected|is not|not|must)",
        message_of(error),
    )
    return next((str(name) for name in names if name not in os.environ), "")


def own_obstacle(error: BaseException) -> tuple[str, str] | None:
    last = steps(error)[-1] if steps(error) else None
    function = last.tb_frame.f_code.co_name if last else ""

    if missing_module(error):
        return "no-module", missing_module(error)
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, (str, os.PathLike)):
        return "no-command" if function == "_execute_child" else "no-file", str(error.filename)
    if isinstance(error, ConnectionRefusedError):
        return "no-server", ""
    if isinstance(error, SyntaxError) and own_file(error.filename or ""):
        return "bad-syntax", error.msg
    if undefined_name(error):
        return "undefined-name", undefined_name(error)
    if isinstance(error, KeyError) and last and last.tb_frame.f_locals.get("self") is os.environ:
        return "no-variable", str(error.args[0])
    if missing_variable(error):
        return "no-variable", missing_variable(error)
    if isinstance(error, (IndexError, ValueError)) and last and lacks_argument(error, last):
        return "no-argument", ""
    return None


def lacks_argument(error: BaseException, last: TracebackType) -> bool:
    """`sys.argv[1]` or `a, b = sys.argv[1:]`, with too few arguments."""
    source = own_source(last)
    if isinstance(error, ValueError):
        return "argv" in source and message_of(error).startswith("not enough values")
    return any(
        int(index) >= len(sys.argv) for index in load("re").findall(r"argv\[(\d+)\]", source)
    )


def obstacle(error: BaseException) -> tuple[str, str] | None:
    """The kind and subject of the fact that explains an error, or one that it passes on."""
    pending = [error]
    for candidate in pending:
        found = own_obstacle(candidate)
        if found or len(pending) > LONGEST_CHAIN:
            return found
        pending += wrapped_errors(candidate)
    return None


def state_end(error: BaseException, is_command: bool) -> None:
    """State why a process or a thread ended, unless it ran only a library's code."""
    file, line = own_place(error)
    found = obstacle(error)
    if found and (file or is_command):
        state(*found, file, line)
    elif file and not is_command:
        state("dead-worker", summary(error), file, line)
