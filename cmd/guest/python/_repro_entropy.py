"""Tell the guest which stream of the seed's bytes to serve.

What a library draws as it is imported comes from a stream of its own. So the script's
numbers are the same whichever release of it is installed, and whether it was imported
now or by a fork server. The numbers below are those of lib/wire/control.h.
"""

import _thread
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

CONTROL_FD = -0x5EED
BEGIN, ENTER, LEAVE = 1, 2, 3
WORKSPACE = "/workspace/"


def tell(request: int, value: int = 0) -> bool:
    while True:
        try:
            os.lseek(CONTROL_FD, value, request)
        except InterruptedError:
            continue
        except OSError:
            return False
        return True


def own_seed(seed: int) -> int:
    """Workers that a Python process starts must not all draw alike."""
    is_descendant = "REPRO_SEED_TAKEN" in os.environ
    os.environ["REPRO_SEED_TAKEN"] = "1"
    if is_descendant and tell(LEAVE):  # which only shows that the guest is listening
        return int.from_bytes(os.urandom(4), "big")
    return seed


def number_of(text: str) -> int:
    """Not hash(), which differs between a fork server and a cold run."""
    return int.from_bytes(text.encode(errors="replace"), "big") % (2**61 - 1)


class Streams:
    def __init__(self) -> None:
        self.in_library: set[int] = set()  # threads
        self.counts: dict[str, int] = {}

    def script_is_importing(self) -> bool:
        return _thread.get_ident() not in self.in_library

    def around(
        self, name: str, origin: "str | None"
    ) -> "tuple[Callable[[], None], Callable[[], None]]":
        entered = False

        def enter() -> None:
            nonlocal entered
            # The script's own modules are the script.
            if not (origin or "").startswith(WORKSPACE):
                self.counts[name] = self.counts.get(name, 0) + 1
                self.in_library.add(_thread.get_ident())
                entered = tell(ENTER, number_of(f"{name} {self.counts[name]}"))

        def leave() -> None:
            self.in_library.discard(_thread.get_ident())
            if entered:
                tell(LEAVE)

        return enter, leave
