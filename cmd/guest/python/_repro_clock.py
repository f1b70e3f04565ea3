"""Note when the script is not at its own work: as Python starts and ends, and in an import.

lib/verdict/timeline.c reads the lines. Nothing here runs while the script works.
"""

import _thread
import atexit
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

FOREVER = 10**17
SHORTEST_IMPORT = 100  # microseconds, like every time here
LARGE_IMPORT = 100_000


def now() -> int:
    return time.monotonic_ns() // 1000


def waited() -> int:
    """How long this thread has been ready to run with no CPU free; 0 if the kernel does not say."""
    try:
        with open("/proc/thread-self/schedstat", "rb") as file:
            return int(file.read().split()[1]) // 1000
    except (OSError, IndexError, ValueError):
        return 0


def used_by_others() -> int:
    """The CPU time of the other threads, and of the children that have ended."""
    children = sum(os.times()[2:4])
    return int((time.process_time() - time.thread_time() + children) * 1e6)


def release_free_pages() -> None:
    """A large import leaves megabytes of the heap free, in which a leak would grow unseen."""
    ctypes = sys.modules.get("ctypes")  # such a library has imported it
    if ctypes and hasattr(ctypes, "CDLL") and hasattr(ctypes.CDLL(None), "malloc_trim"):
        ctypes.CDLL(None).malloc_trim(0)


class Clock:
    def __init__(self, note: "Callable[[str], None]", own_folder: str, for_leak: bool) -> None:
        self.for_leak = for_leak
        self.note = note
        self.own_folder = own_folder
        self.importing: set[int] = set()  # threads
        self.thread = _thread.get_ident()
        self.pid = os.getpid()
        # The main thread's counters at the start, and what its imports have added to them.
        self.waited_apart = self.others_apart = 0

    def start_command(self) -> None:
        """This process is the whole run, so its start and its end are none of the work either."""
        self.waited_apart, self.others_apart = waited(), used_by_others()
        self.note(f"away 0 {now()}\n")
        atexit.register(self.end_command)

    def end_command(self) -> None:
        if os.getpid() == self.pid:
            waits, others = waited() - self.waited_apart, used_by_others() - self.others_apart
            self.note(f"away {now()} {FOREVER}\nthreads {max(waits, 0)} {max(others, 0)}\n")

    def is_importing(self) -> bool:
        return _thread.get_ident() in self.importing

    def around(self, origin: "str | None") -> "tuple[Callable[[], None], Callable[[], None]]":
        """Callbacks for a module that was just found. An extension is loaded before the first."""
        if (origin or "").startswith(self.own_folder) and "-packages/" not in (origin or ""):
            return lambda: None, lambda: None  # the script's own modules are the script
        began, waits, others = now(), waited(), used_by_others()

        def enter() -> None:
            self.importing.add(_thread.get_ident())

        def leave() -> None:
            self.importing.discard(_thread.get_ident())
            if now() - began < SHORTEST_IMPORT:
                return
            if self.for_leak and now() - began > LARGE_IMPORT:
                release_free_pages()
            if _thread.get_ident() == self.thread:
                self.waited_apart += waited() - waits
                self.others_apart += used_by_others() - others
            self.note(f"away {began} {now()}\n")

        return enter, leave
