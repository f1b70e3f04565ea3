"""Leave notes for the guest to forward, and among them facts: see lib/verdict/facts.h."""

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(__file__)
NOTES = os.path.join(os.path.dirname(HERE), "notes")
WORKSPACE = "/workspace/"  # GUEST_WORKSPACE in wire.h
LONGEST_SUBJECT = 300
MOST_FACTS = 500  # of one process

stated: "set[str]" = set()

# Before Python 3.9, a script's file name is relative to this.
try:
    FIRST_FOLDER = os.getcwd()
except OSError:
    FIRST_FOLDER = "/"


def note(name: str, text: str) -> None:
    """Append to a note. Failing to must not disturb the script."""
    try:
        with open(os.path.join(NOTES, name), "ab") as file:
            file.write(text.replace("\0", " ").encode("utf-8", "replace"))
    except OSError:
        pass


def load(module: str) -> "Any":
    """Import one of our modules, or a standard one, past any file of the script's of that name."""
    ours = [] if module in sys.modules else [HERE, os.path.dirname(os.__file__)]
    sys.path[:0] = ours
    try:
        return __import__(module)
    finally:
        for folder in ours:
            sys.path.remove(folder)


def state(kind: str, subject: str = "", file: str = "", line: int = 0) -> None:
    """Note a fact, once."""
    words = subject[: LONGEST_SUBJECT + 1].split()
    if len(subject) > LONGEST_SUBJECT:
        del words[-1:]  # a part of a secret would not be known for one
    text = "\t".join([kind, " ".join(words), file, str(line)]) + "\n"
    if text not in stated and len(stated) < MOST_FACTS:
        stated.add(text)
        note("facts", text)


def own_file(name: str) -> str:
    """The path in the workspace of a file of the user's own code; "" for any other file."""
    path = os.path.normpath(os.path.join(FIRST_FOLDER, name))
    is_own = path.startswith(WORKSPACE) and "-packages/" not in path and os.path.isfile(path)
    return path[len(WORKSPACE) :] if is_own else ""


def state_missing_launcher(module: str) -> None:
    """`python -m` raises nothing for a module that is not there."""
    if getattr(sys.modules["__main__"], "__spec__", True) is None and module not in sys.modules:
        state("no-module", module)


def state_start() -> None:
    """Say that this Python runs the user's code, and which script. Helpers of libraries do not."""
    # Python 3.7 has no sys.argv this early.
    with open("/proc/self/cmdline", "rb") as file:
        arguments = [os.fsdecode(word) for word in file.read().split(b"\0")[1:]]
    options = []
    while arguments and arguments[0].startswith("-"):
        options.append(arguments.pop(0))
    if "-c" in options:
        if "_tracker import main" not in arguments[0]:
            state("python", line=os.getpid())
        return
    # The script is the first argument, or else a launcher's or a test runner's.
    names = [it for place, it in enumerate(arguments) if place == 0 or it.endswith(".py")]
    scripts = list(filter(None, map(own_file, names)))
    if scripts or "-m" in options:
        state("python", line=os.getpid())
    if scripts:
        state("script", file=scripts[0])
    if scripts and "-m" in options:
        atexit.register(state_missing_launcher, arguments[0].partition(".")[0])
