"""Where the script asks for something that a sandbox may lack, and where the answer goes."""

from __future__ import annotations

import ast
import os
import re
from typing import Callable, Collection, NamedTuple

from .events import Events
from .program import FUNCTIONS, Program, Statement, flattened, imported_modules
from .work import Work

LISTINGS = {"glob", "iglob", "rglob", "listdir", "scandir", "iterdir", "walk"}
COMMANDS = {"system", "popen", "Popen", "subprocess", "check_output", "getoutput"}
# For each kind of fact, the words with which a statement asks.
QUESTIONS = {
    "no-file": {"exists", "lexists", "isfile", "isdir", "is_file", "is_dir"} | LISTINGS,
    "no-command": {"which"} | COMMANDS,
    "no-module": {"find_spec"},
    "no-variable": {"environ", "getenv"},
}
ARGUMENTS = {"argv", "parse_args", "parse_known_args", "stdin"}
GPU = re.compile(r"(?i)cuda|nvidia|(?<![a-z])(?:gpu|npu|xpu|mlu|tpu|mps|rocm|ascend)s?(?![a-z])")
TIDYING = {"remove", "unlink", "rmtree", "rename", "chdir", "TemporaryDirectory"}
FILE_NAME = re.compile(r"[^\s*{%]+\.[A-Za-z]\w{1,7}")


class Lack(NamedTuple):
    kind: str
    subject: str
    statement: Statement


def guarded_imports(statement: Statement) -> list[Statement]:
    return [it for it in flattened(statement.branch("body")) if imported_modules(it)]


def is_question(statement: Statement) -> bool:
    """As `is_available()` and `device_count()` are; `x.cuda()` is a demand."""
    return any(re.match(r"is_|has_|\w*device(s|_count)$", path[-1]) for path in statement.calls)


def asks_for_gpu(statement: Statement) -> bool:
    names_gpu = any(map(GPU.search, [*statement.words, *statement.texts]))
    return names_gpu and (statement.is_a(ast.If, ast.Assert) or is_question(statement))


def unread_file(statement: Statement, program: Program) -> str:
    """A file that is not there, and that it gives to a library's reader, which may not object."""
    names = {path[-1] for path in statement.calls} - set(program.definitions)
    if not any(re.search("read|load|Capture", name) for name in names):
        return ""
    constants = [it for it in program.statements if it.binds & statement.reads and not it.calls]
    texts = [text for it in [statement, *constants] for text in it.texts]
    absent = [it for it in texts if FILE_NAME.fullmatch(it) and not os.path.exists(it)]
    # This looks after the run, by when the script may have removed or left a file of its own.
    if not absent or any(it.words & TIDYING for it in program.statements):
        return ""
    return absent[0]


def lack_at(statement: Statement, program: Program, events: Events | None) -> Lack | None:
    """With no events, what it may lack."""
    if asks_for_gpu(statement):
        return Lack("no-gpu", "", statement)
    for kind, words in QUESTIONS.items():
        if statement.words & words:
            for event in events.at(statement, kind) if events else []:
                is_gpu = GPU.search(event.subject) and kind != "no-variable"
                return Lack("no-gpu" if is_gpu else kind, event.subject, statement)
            if not events:
                return Lack(kind, "", statement)
    if events and events.at(statement, "child-failed"):
        for event in events.of_kind("fatal"):
            return Lack(event.details[0], event.subject, statement)
    if statement.words & ARGUMENTS:
        return Lack("no-argument", "", statement)
    file = unread_file(statement, program)
    if file and not (events and events.at(statement, "raised")) and not is_joined(statement):
        return Lack("no-file", file, statement)
    return None


def is_joined(statement: Statement) -> bool:
    """Whether a name in it may be only the end of a path."""
    return "join" in statement.words or any(
        isinstance(it, (ast.BinOp, ast.JoinedStr)) for it in statement.nodes
    )


def lack_in_try(statement: Statement, events: Events | None) -> Lack | None:
    """What a `try` with handlers met; with no events, any `try` may meet something."""
    if not statement.branch("handlers"):
        return None
    if not events:
        return Lack("no-module" if guarded_imports(statement) else "no-file", "", statement)
    for inner in flattened(statement.branch("body")):
        for event in events.at(inner, "obstacle"):
            if event.details[0].startswith("no-"):
                return Lack(event.details[0], event.subject, statement)
    return None


def uses(statement: Statement) -> set[str]:
    """The variables that it reads, and the members and functions, of whatever object."""
    members = {it.attr for it in statement.nodes if isinstance(it, ast.Attribute)}
    return statement.reads | members | {f".{name}" for name in members}


def spread(
    names: set[str], passers: Collection[Statement], set_by: Callable[[Statement], set[str]]
) -> set[str]:
    """Add to `names` whatever is set by one of the `passers` that uses one of them."""
    waiting = set(passers)
    while True:
        users = {it for it in waiting if uses(it) & names}
        if not users:
            return names
        waiting -= users
        names = names.union(*map(set_by, users))


class Lacks:
    """`carriers` are the variables that hold a lack's answer, or something that it decided."""

    def __init__(self, work: Work, events: Events | None) -> None:
        self.work, self.program, self.events = work, work.program, events
        self.by_statement: dict[Statement, Lack] = {}
        for statement in self.program.statements:
            lack = lack_in_try(statement, events) or lack_at(statement, self.program, events)
            if lack and (not events or statement in events.ran):
                self.by_statement[statement] = lack
        self.carriers: dict[str, Lack] = {}
        for lack in self.by_statement.values():
            for name in self.answers(lack):
                self.carriers.setdefault(name, lack)

    def answers(self, lack: Lack) -> set[str]:
        """The variables that tell of a lack: flags, and what is set in its place."""

        def set_by(statement: Statement) -> set[str]:
            inner = [] if statement.is_a(*FUNCTIONS) else statement.inside()
            setters = [statement, *(it for it in inner if it not in self.work.statements)]
            names = {name for it in setters for name in it.binds | it.changes}
            lone = [it for it in self.parameters_fed_by(statement) if len(it) == 1]
            return names.union(*lone)

        passers = [it for it in self.program.statements if it not in self.work.statements]
        return spread(set_by(lack.statement), passers, set_by)

    def dependents(self, lack: Lack, ran: Collection[Statement]) -> set[str]:
        """The variables whose values were made from a lack's empty answer."""

        def set_by(statement: Statement) -> set[str]:
            # A loop over nothing leaves empty what it was to fill.
            inner = statement.inside() if statement.is_a(ast.For, ast.Try) else []
            names = {name for it in [statement, *inner] for name in it.binds | it.changes}
            owners = [it.parent for it in [statement.function] if it and it.parent]
            names |= {it.node.name for it in owners if it.is_a(ast.ClassDef) and names}
            return names.union(*self.parameters_fed_by(statement))

        return spread(set_by(lack.statement), ran, set_by)

    def parameters_fed_by(self, statement: Statement) -> list[set[str]]:
        """For each of the user's functions that it calls, the variables of its parameters."""
        functions = []
        for definition in self.program.called_by(statement):
            is_class = definition.is_a(ast.ClassDef)
            functions += definition.branch("body") if is_class else [definition]
        return [{self.program.variable([name], it) for name in it.parameters()} for it in functions]

    def behind(self, statement: Statement) -> Lack | None:
        """The lack that a condition, or a loop's items, rest on."""
        if statement in self.by_statement:
            return self.by_statement[statement]
        if statement in self.work.statements and statement.is_a(ast.If, ast.Assert):
            return None
        found = [self.carriers.get(name) for name in sorted(uses(statement))]
        return next(filter(None, found), None)
