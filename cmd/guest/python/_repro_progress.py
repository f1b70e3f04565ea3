"""At the deadline: state whether the script is only slow, or is waiting for a peer.

It is slow if one of its own loops that must end is still advancing. The run is over by now, so
nothing here can disturb it.
"""

from __future__ import annotations

import _thread
import ast
import re
import sys
import time

from _repro_facts import WORKSPACE, note, own_file, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

    # Says whether a loop has advanced since this was made.
    Gauge = Callable[[], bool]

WAITS_FOR_PEER = r"accept|serve_forever|\w*rendezvous\w*|init_process_group|init_parallel_env"
ENDLESS_ITERATORS = {"count", "cycle", "repeat", "iter"}
HARMLESS_CALLS = {"len", "abs", "time", "monotonic", "perf_counter"}
ASKS_WORKER = {"is_alive", "poll", "done", "ready"}
PRINTING_CALLS = {"print", "info", "debug", "warning", "write"}
WATCHING_CALLS = PRINTING_CALLS | {"flush", "format", "int", "round"}
WATCHING_CALLS |= (
    {"sleep", "wait", "join", "is_set", "now", "strftime"} | ASKS_WORKER | HARMLESS_CALLS
)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# A longer sleep is how a script stands in for a hang.
LONGEST_SLEEP = 30
SAMPLE_SECONDS = 0.02


def stack_of(frame: FrameType | None) -> list[FrameType]:
    """Outermost first."""
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames[::-1]


def nodes_around(frame: FrameType) -> list[Any]:
    """The statements and expressions that hold a frame's line, outermost first."""
    with open(WORKSPACE + own_file(frame.f_code.co_filename), "rb") as file:
        tree = ast.parse(file.read())
    around: list[Any] = []
    for node in ast.walk(tree):
        lines = [it.lineno for it in ast.walk(node) if hasattr(it, "lineno")]
        if lines and min(lines) <= frame.f_lineno <= max(lines):
            around.append(node)
    return around


def called_names(node: ast.AST) -> set[str]:
    functions = [it.func for it in ast.walk(node) if isinstance(it, ast.Call)]
    return {getattr(it, "attr", None) or getattr(it, "id", "") for it in functions}


def evaluate(node: ast.expr, frame: FrameType) -> Any:
    return eval(compile(ast.Expression(node), "", "eval"), frame.f_globals, dict(frame.f_locals))


def gauge_of_for(loop: ast.For | ast.comprehension, frames: list[FrameType]) -> Gauge | None:
    """Its variable takes another value. A comprehension's is in a frame further in."""
    names = [it.id for it in ast.walk(loop.target) if isinstance(it, ast.Name)]
    if called_names(loop.iter) & ENDLESS_ITERATORS:
        return None
    first = [(it, name, it.f_locals.get(name)) for it in frames[:2] for name in names]
    return lambda: any(it.f_locals.get(name) is not value for it, name, value in first)


def gauge_of_while(loop: ast.While, frame: FrameType) -> Gauge | None:
    """The two sides of its comparison come closer."""
    test = loop.test
    if not isinstance(test, ast.Compare) or not called_names(test) <= HARMLESS_CALLS:
        return None

    def distance() -> float:
        return abs(float(evaluate(test.left, frame) - evaluate(test.comparators[0], frame)))

    try:
        first = distance()
    except Exception:  # they are not numbers
        return None
    return lambda: distance() < first


def is_short_sleep(node: ast.AST, frame: FrameType) -> bool:
    if not isinstance(node, ast.Call) or called_names(node) != {"sleep"}:
        return False
    try:
        return bool(evaluate(node.args[0], frame) < LONGEST_SLEEP)
    except Exception:
        return False


def gauges_of(frames: list[FrameType]) -> list[Gauge]:
    """For a thread's loops, from the outermost to the first that may be endless."""
    gauges: list[Gauge] = []
    for depth, frame in enumerate(frames):
        for node in nodes_around(frame):
            if isinstance(node, ast.While):
                if called_names(node.test) & {"exists", "isfile", "is_file"}:
                    state("no-peer", "exists")
                gauge = gauge_of_while(node, frame)
            elif isinstance(node, ast.For):
                gauge = gauge_of_for(node, [frame])
            elif isinstance(node, COMPREHENSIONS):
                gauge = gauge_of_for(node.generators[0], frames[depth:])
            elif is_short_sleep(node, frame) and not gauges:
                return [lambda: True]
            else:
                continue
            if not gauge:
                return gauges
            gauges.append(gauge)
            # Loops within a `while` go round again whether or not that comes nearer its end.
            if isinstance(node, ast.While):
                return gauges
    return gauges


def only_keeps_watch(frames: list[FrameType], has_company: bool) -> bool:
    """Whether a thread is in a loop that just prints and waits, beside the work."""
    loops = [it for frame in frames[-1:] for it in nodes_around(frame) if isinstance(it, ast.While)]
    calls = called_names(loops[-1]) if loops else set()
    return (
        bool(calls & PRINTING_CALLS)
        and calls <= WATCHING_CALLS
        and (has_company or bool(calls & ASKS_WORKER))
    )


def watch(gauge: Gauge, file: str, line: int) -> None:
    try:
        while not gauge():
            time.sleep(SAMPLE_SECONDS)
    except Exception:
        return
    state("progress", "", file, line)
    note("looping", "advanced\n")


def examine(interrupted: FrameType | None) -> None:
    """`interrupted` is the main thread's frame. A daemon thread's progress is not the script's."""
    for frame in stack_of(interrupted):
        if re.fullmatch(WAITS_FOR_PEER, frame.f_code.co_name):
            state("no-peer", frame.f_code.co_name)

    threading = sys.modules.get("threading")
    daemons = {it.ident for it in threading.enumerate() if it.daemon} if threading else set()
    threads = {**sys._current_frames(), _thread.get_ident(): interrupted}
    stacks = {
        thread: [it for it in stack_of(frame) if own_file(it.f_code.co_filename)]
        for thread, frame in threads.items()
    }
    has_company = sum(map(bool, stacks.values())) > 1
    for thread, frames in stacks.items():
        if only_keeps_watch(frames, has_company):
            state("heartbeat")
        if thread in daemons:
            continue
        for gauge in gauges_of(frames):
            note("looping", "watching\n")
            place = own_file(frames[-1].f_code.co_filename), frames[-1].f_lineno
            _thread.start_new_thread(watch, (gauge, *place))
