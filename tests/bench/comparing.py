"""comparing.py REPRO OPTIONS...: what `repro compare` costs, beside its own two plain runs.

The options name two cells that have PyTorch. Reading a sandbox's memory needs root.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from bench import show

PROGRAMS = Path(__file__).with_name("training")
STEPS = 20


class Cost(NamedTuple):
    seconds: float
    plain_seconds: float
    memory: int  # the most that one sandbox under the recorder held
    plain_memory: int
    finding: str


def note_memory(peaks: dict[bool, int], script: str) -> None:
    """A trace lies in the sandbox's memory, so it counts."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cmdline").read_text().split("\0")[1:2] != [script]:
                continue
            is_recorded = b"REPRO_RECORDING=" in (process / "environ").read_bytes()
            resident = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
            files = os.statvfs(process / "root/run/repro")
        except (OSError, UnicodeDecodeError):
            continue
        held = resident + (files.f_blocks - files.f_bfree) * files.f_frsize
        peaks[is_recorded] = max(peaks[is_recorded], held)


def measure(repro: str, options: list[str], script: str, steps: int) -> Cost:
    command = [repro, "compare", str(PROGRAMS / script), *options, "--jobs=1", "--json", "--quiet"]
    peaks = {False: 0, True: 0}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen([*command, "--", str(steps)], stdout=output) as run:
            while run.poll() is None:
                note_memory(peaks, script)
                time.sleep(0.25)
        seconds = time.perf_counter() - start
        output.seek(0)
        record = json.load(output)
    if run.returncode or not all(peaks.values()):
        sys.exit(f"{script}: {record['finding']['text']}; memory seen: {peaks}")
    plain = sum(cell["duration_ms"] for cell in record["cells"]) / 1000
    return Cost(seconds, plain, peaks[True], peaks[False], record["finding"]["id"])


def measure_program(repro: str, options: list[str], script: str) -> bool:
    cost = measure(repro, options, script, STEPS)
    times = f"{cost.seconds:.0f} s, {cost.finding}; the plain runs {cost.plain_seconds:.0f} s"
    memory = f"{cost.memory / 1e6:.0f} MB; a plain run {cost.plain_memory / 1e6:.0f} MB"
    met = [
        show(f"compare {script[:-3]}", times, cost.seconds / cost.plain_seconds, 3),
        show("  memory", memory, cost.memory / cost.plain_memory, 2),
    ]
    long = measure(repro, options, script, 10 * STEPS)
    figures = f"{long.seconds:.0f} s, {long.memory / 1e6:.0f} MB, {long.finding}"
    return show("  ten times the steps", figures, long.seconds / cost.seconds, 10) and all(met)


if __name__ == "__main__":
    program, *cells = sys.argv[1:]
    # Fetching the environments is no part of the cost.
    subprocess.run([program, "matrix", *cells, "--", "true"], capture_output=True, check=False)
    results = [measure_program(program, cells, name) for name in ("transformer.py", "resnet.py")]
    sys.exit(0 if all(results) else 1)
