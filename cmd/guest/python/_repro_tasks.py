"""State which tests, threads and worker processes failed, whatever the script prints of them.

None of the wrappers here is on the stack while the script's code runs, so no traceback shows them.
"""

import sys

from _repro_facts import load, note, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from _repro_imports import ImportWatcher

MOST_COUNTED = 200
MOST_TRACEBACKS = 8
GOOD_ENDS = (0, -2, -15)  # by SIGINT and SIGTERM, it was asked to stop


class Counts:
    """Equal facts are stated once, so each test has a number in place of a line."""

    tests = 0
    failures = 0


def state_test(outcome: str, subject: object = "") -> None:
    Counts.tests += 1
    number = Counts.tests if Counts.tests <= MOST_COUNTED else 0
    state(f"test-{outcome}", str(subject), line=number)


def note_failure(error: "Any") -> None:
    """Keep a task's traceback, which a script may send anywhere. `error` is as from exc_info()."""
    if Counts.failures < MOST_TRACEBACKS:
        Counts.failures += 1
        note("failed_tasks", "".join(load("traceback").format_exception(*error)))


def call_first(owner: "Any", name: str, ours: "Callable[..., object]") -> None:
    """Have a method call `ours` with its arguments, and then go on as it did."""
    theirs = getattr(owner, name)

    def both(*args: object, **keywords: object) -> "Any":
        if not keywords:
            ours(*args)
        return theirs(*args, **keywords)

    setattr(owner, name, both)


def watch_unittest(module: "Any") -> None:
    def on_failure(_result: object, test: object, error: object) -> None:
        state_test("failed", test)
        note_failure(error)

    def on_subtest(result: object, _test: object, subtest: object, error: object) -> None:
        if error:
            on_failure(result, subtest, error)

    result = module.TestResult
    call_first(result, "startTestRun", lambda _: state("test-runner"))
    call_first(result, "addSuccess", lambda *_: state_test("passed"))
    call_first(result, "addExpectedFailure", lambda *_: state_test("passed"))
    call_first(result, "addSkip", lambda _, _test, reason: state_test("skipped", reason))
    call_first(result, "addFailure", on_failure)
    call_first(result, "addError", on_failure)
    call_first(result, "addSubTest", on_subtest)


def watch_pytest(module: "Any") -> None:
    """The session is one of pytest's plugins, so these names and arguments are pytest's hooks."""

    def pytest_report_teststatus(self: object, report: "Any") -> None:
        if report.failed:
            state_test("failed", report.nodeid)
        elif report.skipped and not hasattr(report, "wasxfail"):
            state_test("skipped", report.longrepr[-1])
        elif report.when == "call":
            state_test("passed")

    def pytest_collection_finish(self: object) -> None:
        state("test-runner")

    session = module.Session
    session.pytest_report_teststatus = pytest_report_teststatus
    session.pytest_collection_finish = pytest_collection_finish


def watch_doctest(module: "Any") -> None:
    def on_failure(_runner: object, _out: object, test: "Any", example: "Any", got: str) -> None:
        state_test("failed", test.name)
        frame = f'  File "{test.filename}", line {example.lineno + 1}, in {test.name}'
        error = f"AssertionError: expected {example.want.strip()!r}, got {got.strip()!r}"
        note("failed_tasks", f"Traceback (most recent call last):\n{frame}\n{error}\n")

    def on_error(
        _runner: object, _out: object, test: "Any", _example: object, error: object
    ) -> None:
        state_test("failed", test.name)
        note_failure(error)

    runner = module.DocTestRunner
    call_first(runner, "report_success", lambda *_: state_test("passed"))
    call_first(runner, "report_failure", on_failure)
    call_first(runner, "report_unexpected_exception", on_error)


def on_dead_thread() -> None:
    """Called while the thread's exception is being handled."""
    error = sys.exc_info()[1]
    if isinstance(error, Exception) and load("_repro_errors").own_place(error)[0]:
        load("_repro_errors").state_end(error, is_command=False)
        note_failure(sys.exc_info())


def watch_threads(module: "Any") -> None:
    """Each thread makes its own way to `threading.excepthook`. Python 3.7 has no such hook."""
    if hasattr(module, "_format_exc"):
        call_first(module, "_format_exc", on_dead_thread)
        return
    make_theirs = module._make_invoke_excepthook

    def make_ours() -> "Callable[[object], None]":
        theirs = make_theirs()

        def invoke(thread: object) -> None:
            theirs(thread)
            on_dead_thread()

        return invoke

    module._make_invoke_excepthook = make_ours


def watch_processes(module: "Any") -> None:
    """A worker that its parent stopped has not failed."""

    def on_set(process: "Any", name: str, value: object) -> None:
        object.__setattr__(process, name, value)
        if name == "returncode" and isinstance(value, int) and value not in GOOD_ENDS:
            if not hasattr(process, "was_stopped"):
                state("dead-worker", f"exit status {value}" if value > 0 else f"signal {-value}")

    module.Popen.__setattr__ = on_set
    call_first(module.Popen, "_send_signal", lambda it, _: setattr(it, "was_stopped", True))


WATCHERS = {
    "unittest.result": watch_unittest,
    "_pytest.main": watch_pytest,
    "doctest": watch_doctest,
    "threading": watch_threads,
    "multiprocessing.popen_fork": watch_processes,
}


def watch(imports: "ImportWatcher") -> None:
    for name, watcher in WATCHERS.items():
        imports.when_imported(name, watcher)
