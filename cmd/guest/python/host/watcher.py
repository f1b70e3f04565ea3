"""The `sitecustomize` of a run on the host: it lists what is imported, and changes nothing.

Each name is written as it is sought, so the list outlives a crash.
"""

import os
import sys

HERE = os.path.dirname(__file__)


class Lister:
    """A finder for `sys.meta_path` that finds nothing."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        top = name.partition(".")[0]
        if top not in self.seen:
            self.seen.add(top)
            try:
                with open(os.path.join(HERE, "imported"), "ab") as file:
                    file.write(top.encode("ascii", "replace") + b"\n")
            except OSError:
                pass


def note_time(line: str) -> None:
    try:
        with open(os.path.join(HERE, "clock"), "ab") as file:
            file.write(line.encode())
    except OSError:
        pass


def start_clock(parent: str) -> None:
    """For a leak, since what an import takes is none. `parent` is the id of repro's process."""
    import _repro_clock
    import _repro_imports

    imports = _repro_imports.ImportWatcher()
    imports.clock = _repro_clock.Clock(note_time, os.getcwd() + "/", for_leak=True)
    sys.meta_path.insert(0, imports)
    if str(os.getppid()) == parent:
        imports.clock.start_command()


def start() -> None:
    lister = Lister()
    for name in list(sys.modules):
        lister.find_spec(name)
    if os.environ.get("REPRO_CLOCK") and sys.version_info >= (3, 7):
        start_clock(os.environ["REPRO_CLOCK"])
    sys.meta_path.insert(0, lister)
    sys.path[:] = [entry for entry in sys.path if entry != HERE]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if __name__ == "sitecustomize":
    start()
