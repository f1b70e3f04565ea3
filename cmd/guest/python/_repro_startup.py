"""Prepare a Python process for a trial without changing what the script sees.

Nothing here wraps the script, so `__main__`, `sys.argv` and tracebacks are the
interpreter's own. Only built-in modules are imported before the script runs: any
other would hide a file of the same name in the script's folder.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import atexit
import faulthandler
import os
import sys

import _repro_entropy
import _repro_tasks
from _repro_facts import HERE, NOTES, WORKSPACE, load, note, state_start, stated
from _repro_frameworks import PROJECTS
from _repro_imports import ImportWatcher
from _repro_seed import Seeder

LAYER = "/opt/repro/env"  # STORE_FOLDER in engine.h
RECORDING = os.path.join(os.path.dirname(HERE), "recording")  # GUEST_RECORDING in recording.h
STACK_SIGNAL = 62  # GUEST_STACK_SIGNAL in wire.h
PROGRESS_SIGNAL = 60  # GUEST_PROGRESS_SIGNAL in wire.h
STACKS_DESCRIPTOR = 199  # clear of those that a script is given or chooses
SS_DISABLE = 2
LINE_LIMIT = 4000
HALF_NOTE_LIMIT = 30000  # characters; the guest forwards 256 KiB


class Process:
    """What start() set up."""

    command = 0  # our pid, if the guest or a fork server started us
    seeder: "Seeder | None" = None


def note_uncaught_exception() -> None:
    """Keep the traceback, even if the script redirected or restyled its own."""
    error = getattr(sys, "last_value", None)
    if not isinstance(error, BaseException):
        return
    # The script's folder, first on the path, may have a token.py, which tracebacks import late.
    sys.path.insert(0, os.path.dirname(os.__file__))
    step = error.__traceback__
    try:
        # pytest leaves a test's exception here too, even one that the test expected.
        if not step or step.tb_frame.f_code.co_name in ("<module>", "_run_module_as_main"):
            load("_repro_errors").state_end(error, os.getpid() == Process.command)
        report = "".join(load("traceback").format_exception(type(error), error, step))
    except Exception:
        return
    report = "\n".join(line[:LINE_LIMIT] for line in report.split("\n"))
    if len(report) > 2 * HALF_NOTE_LIMIT:
        report = f"{report[:HALF_NOTE_LIMIT]}\n  ...{report[-HALF_NOTE_LIMIT:]}"
    note("exception" if os.getpid() == Process.command else "child_exceptions", report)


class CrashStacks:
    """Have faulthandler write to the notes on a crash and when the guest asks."""

    def __init__(self) -> None:
        opened = os.open(os.path.join(NOTES, "stacks"), os.O_WRONLY | os.O_APPEND)
        try:
            os.fstat(STACKS_DESCRIPTOR)
            self.descriptor = opened
        except OSError:
            self.descriptor = os.dup2(opened, STACKS_DESCRIPTOR, inheritable=False)
            os.close(opened)
        faulthandler.register(STACK_SIGNAL, self.descriptor)
        faulthandler.enable(self.descriptor)
        self.thread = _thread.get_ident()

    def step_aside(self) -> None:
        """Before an import that installs crash handlers of its own."""
        faulthandler.disable()

    def go_in_front(self) -> None:
        """After that import. Its handlers still run, once ours has.

        They would run on faulthandler's small signal stack. A large one overflows it, which
        turns any crash into SIGSEGV, so that stack goes; only its own thread can drop it.
        """
        if _thread.get_ident() != self.thread:
            return
        try:
            import ctypes
        except ImportError:
            return
        faulthandler.enable(self.descriptor)
        ctypes.CDLL(None).sigaltstack((ctypes.c_size_t * 3)(0, SS_DISABLE, 0), None)


def on_deadline(_number: int, frame: object) -> None:
    try:
        load("_repro_progress").examine(frame)
    except Exception:  # what cannot be examined is not known to advance
        pass
    note("looping", "answered\n")


def run_the_images_sitecustomize() -> None:
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def report(line: str) -> None:
    note("seeded", line + "\n")


def start_measuring(imports: ImportWatcher) -> None:
    """For a slowdown or a leak."""
    for_leak = os.environ["REPRO_CLOCK"] == "leak"
    imports.clock = load("_repro_clock").Clock(lambda it: note("clock", it), WORKSPACE, for_leak)
    if os.environ.get("REPRO_KEEPER"):
        load("_repro_keeper").start(imports)
    if imports.clock and Process.command:
        imports.clock.start_command()


def start_on_nan(imports: ImportWatcher) -> None:
    """Watch for a NaN in training, or else trace one that an earlier trial has shown."""
    words = os.environ["REPRO_NAN"].split()
    if "trace" in words:
        load("_repro_recorder.nan_hooks").nan_hooks.start(imports, words)
    else:
        load("_repro_training").start(imports)


def start() -> None:
    imports = ImportWatcher()
    try:
        stacks = CrashStacks()
        for project in PROJECTS:
            if project.get("crash-handler") == "yes":
                imports.watch(project["module"], stacks.step_aside, stacks.go_in_front)
    except OSError:
        pass
    atexit.register(note_uncaught_exception)
    _repro_tasks.watch(imports)
    try:
        state_start()
        _signal.signal(PROGRESS_SIGNAL, on_deadline)
    except (OSError, ValueError):  # there is no /proc, or this is not the main interpreter
        pass

    if os.getppid() == 1 and os.getsid(0) == os.getpid():
        Process.command = os.getpid()

    in_layer = os.environ.get("VIRTUAL_ENV") != LAYER or sys.prefix == LAYER
    report("started" if in_layer else "started outside")
    seed = os.environ.get("REPRO_SEED", "")
    if seed.isdigit():
        Process.seeder = Seeder(_repro_entropy.own_seed(int(seed)), report)
        Process.seeder.watch(imports)
        imports.streams = _repro_entropy.Streams()
    if any(map(os.environ.get, ("REPRO_DETERMINISTIC", "REPRO_MODE", "REPRO_NO_WORKERS"))):
        import _repro_switches

        _repro_switches.watch(imports, report)
    if os.environ.get("REPRO_MARKS"):
        import _repro_marks

        _repro_marks.install(os.path.join(NOTES, "marks"))
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    sys.meta_path.insert(0, imports)
    run_the_images_sitecustomize()
    if os.environ.get("REPRO_LINES"):
        load("_repro_lines").start(imports, with_nan=os.environ["REPRO_LINES"] == "nan")
    if os.environ.get("REPRO_RECORDING"):
        load("_repro_recorder").start(os.environ["REPRO_RECORDING"])
    if os.environ.get("REPRO_NAN"):
        start_on_nan(imports)
    if os.environ.get("REPRO_CLOCK"):
        start_measuring(imports)
    if Process.command:
        _repro_entropy.tell(_repro_entropy.BEGIN)


def record_if_wanted() -> None:
    """Start the recorder in a warm trial, if lib/trial/recording.c has asked for that."""
    try:
        os.remove(os.path.join(RECORDING, "wanted"))
    except OSError:
        return
    load("shutil").rmtree(os.path.join(RECORDING, "out"), ignore_errors=True)
    load("_repro_recorder").start(RECORDING)


def start_trial(seed: int) -> None:
    """In a fork server's child: become what a new interpreter would be after the same imports."""
    Process.command = os.getpid()
    os.environ["REPRO_SEED"] = os.environ["PYTHONHASHSEED"] = str(seed)
    report("started")
    stated.clear()
    record_if_wanted()
    if Process.seeder:
        Process.seeder.start_again(seed)
    _repro_entropy.tell(_repro_entropy.BEGIN)
