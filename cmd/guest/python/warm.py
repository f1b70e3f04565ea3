"""warm.py SCRIPT [ARGUMENTS]: import once, then fork a trial for each seed that the guest sends.

cmd/guest/server.c is the other end.
"""

from __future__ import annotations

import ast
import atexit
import gc
import itertools
import os
import sys
import time
import types

import _repro_startup
from _repro_ending import Ending
from _repro_facts import note
from _repro_preamble import Preamble, Unforkable

GUEST = 198  # GUEST_SERVER_FD in wire.h
SELF = "_repro_warm"  # in sys.modules, what follows it is a trial's
LAST_WORDS = 0.1  # seconds
GPU_DEVICES = ("/dev/nvidia", "/dev/dxg", "/dev/kfd", "/dev/davinci")


def check_forkable(preamble: Preamble) -> None:
    for descriptor in os.listdir("/proc/self/fd"):
        if os.path.realpath(f"/proc/self/fd/{descriptor}").startswith(GPU_DEVICES):
            raise Unforkable("the imports initialise the GPU")
    threading = sys.modules.get("threading")
    if threading and threading.active_count() > 1:
        raise Unforkable("the imports start a thread")
    for name in {name.split(".")[0] for name in sys.modules}:
        if os.path.exists(f"{preamble.folder}/{name}.py"):
            raise Unforkable(f"the script's {name}.py hides another module")


def prepare(script: str) -> Ending:
    preamble = Preamble(script)
    libraries: dict[str, object] = {"__name__": "__main__"}
    for node in preamble.imports:
        module = ast.parse("")
        module.body = [node]
        exec(compile(module, script, "exec", dont_inherit=True), libraries)
    ending = Ending(preamble.folder, libraries.values())
    check_forkable(preamble)
    # What the libraries made as they loaded is shared by every trial, so none may finalize it.
    if "weakref" in sys.modules:
        for finalizer in sys.modules["weakref"].finalize._registry:
            finalizer.atexit = False
    sys.modules[SELF] = sys.modules.pop(SELF)
    # Otherwise each trial's first collection would copy every page that has an object.
    gc.freeze()
    return ending


def new_main(script: str) -> types.ModuleType:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = script if sys.version_info >= (3, 9) else sys.argv[0]
    return main


def run_script(script: str) -> int:
    main = new_main(script)
    try:
        with open(script, "rb") as file:
            code = compile(file.read(), script, "exec", dont_inherit=True)
        exec(code, main.__dict__)
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return (end.code or 0) & 0xFF
        print(end.code, file=sys.stderr)
        return 1
    except BaseException as error:
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        sys.last_value = error
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def end_threads(threading: types.ModuleType, patience: float) -> None:
    """A loader's daemon thread prints its worker's error while a real interpreter unloads."""
    threading._shutdown()
    deadline = time.monotonic() + patience
    for thread in threading.enumerate()[1:]:
        if thread.daemon and type(thread).__name__ != "_DummyThread":
            thread.join(max(deadline - time.monotonic(), 0))


def trials_modules() -> list[str]:
    """The newest first. Merely looking at the others would copy a page for each."""
    names = reversed(sys.modules if sys.version_info >= (3, 8) else list(sys.modules))
    return list(itertools.takewhile(SELF.__ne__, names))


def is_own(module: object, folder: str) -> bool:
    file = str(vars(module).get("__file__")) if type(module) is types.ModuleType else ""
    return file.startswith(folder + "/")


def release_own_objects(folder: str) -> None:
    """A destructor can crash too. The libraries' own objects are frozen, and stay."""
    for name in [name for name in trials_modules() if is_own(sys.modules[name], folder)]:
        sys.modules.pop(name, None)
    sys.modules.pop("__main__", None)
    sys.last_value = None
    gc.collect()


def be_trial(script: str, seed: int, ending: Ending) -> None:
    """Ends as the interpreter would. Unloading libraries is slow, so it is done only if needed."""
    status = 1
    needs_interpreter = False
    try:
        os.close(GUEST)
        os.setsid()
        _repro_startup.start_trial(seed)
        status = run_script(script)
        if "threading" in sys.modules:
            end_threads(sys.modules["threading"], LAST_WORDS if status else 0)
        atexit._run_exitfuncs()
        release_own_objects(os.path.dirname(script))
        sys.stdout.flush()
        sys.stderr.flush()
        needs_interpreter = ending.has_leftovers()
    finally:
        if not needs_interpreter:
            ending.exit_quickly(status)
    gc.unfreeze()
    sys.exit(status)


def serve(script: str, ending: Ending) -> None:
    status = 0
    while True:
        os.write(GUEST, b"%d" % status)
        seed = int(os.read(GUEST, 32))
        trial = os.fork()
        if trial == 0:
            be_trial(script, seed, ending)
        status = os.waitpid(trial, 0)[1]


def main() -> None:
    os.set_inheritable(GUEST, False)
    del sys.argv[0]
    script = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(script)
    # Keeps this module, which is about to lose its name, alive.
    sys.modules[SELF] = sys.modules["__main__"]
    globals()["__name__"] = SELF  # the recorder knows the script by that name
    new_main(script)
    try:
        ending = prepare(script)
    except BaseException as error:
        reason = str(error) if isinstance(error, Unforkable) else "the script's imports fail"
        note("unforkable", reason)
        os._exit(1)
    serve(script, ending)


if __name__ == "__main__":
    main()
