"""Drives the reducer's editor as lib/reduce does, with this machine's Python and no sandbox."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from textwrap import dedent

GUEST_PYTHON = Path(__file__).resolve().parents[2] / "cmd/guest/python"
sys.path.insert(0, str(GUEST_PYTHON))
sys.dont_write_bytecode = True

from reducer.server import Editor  # noqa: E402

# Runs the program on standard input with the marks and the tracer that a sandbox would give it.
WITH_MARKS = """
import os, sys, _repro_marks
_repro_marks.install(os.devnull)
exec(compile(sys.stdin.read(), "bug.py", "exec"), {"__name__": "__main__"})
"""


def run(program: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-S", "-B", "-c", WITH_MARKS]
    environment = {"PYTHONPATH": str(GUEST_PYTHON)}
    return subprocess.run(command, input=program, env=environment, capture_output=True, text=True)


def tidy(text: str) -> str:
    """Without its common indentation and its empty lines."""
    return re.sub(r"\n+", "\n", dedent(text)).strip()


class EditingTest(unittest.TestCase):
    """In a script, the comment "# fails" stands for the traceback's innermost line."""

    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def ask(self, kind: str, **request):
        reply = self.editor.answer({"ask": kind, **request})
        self.assertNotIn("error", reply)
        return reply

    def opening_request(self, script: str, *, is_error=True, has_good=False, error=""):
        self.editor = Editor()
        Path("bug.py").write_text(tidy(script) + "\n")
        path = os.path.abspath("bug.py")
        lines = enumerate(tidy(script).splitlines(), 1)
        return {
            "script": path,
            "frames": [[path, number] for number, line in lines if line.endswith("# fails")],
            "hangs": False,
            "is_error": is_error,
            "has_good": has_good,
            "evidence": "",
            "exception": error.partition(": ")[0],
            "message": error.partition(": ")[2],
        }

    def open(self, script: str, **facts):
        """Start a new editor on the script, whose best first candidate becomes the program."""
        reply = self.ask("open", **self.opening_request(script, **facts))
        self.program = reply["candidates"][0]["program"]
        return reply

    def trace(self) -> None:
        instrumented = self.ask("instrument", program=self.program, crashes=False)["program"]
        self.ask("learn", program=self.program, log=run(instrumented).stdout)

    def refine(self) -> None:
        """Narrow the mark to the operation that fails."""
        self.trace()
        self.program = self.ask("refine", fails=True)["candidates"][0]["program"]

    def edit(self, name: str, *, at=0, chunk=1, wanted=100):
        request = {"pass": name, "program": self.program}
        return self.ask("edit", **request, at=at, chunk=chunk, wanted=wanted)

    def texts(self, name: str, **options) -> list[str]:
        """The candidates of a pass, as the user would be given them."""
        return [tidy(it["text"]) for it in self.edit(name, **options)["candidates"]]

    def assert_offers(self, name: str, *expected: str) -> None:
        self.assertEqual(self.texts(name), list(map(tidy, expected)))
