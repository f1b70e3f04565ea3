"""slower.py REPRO OPTION...: how often `bisect --expect-slower 1.5` is right.

Each comparison is a bisection of two made-up releases. The script does the same work in both, or
twice as much in the second. The OPTIONs choose an engine and an image.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

COMPARISONS = 50
FEWEST_RIGHT = 48
# Even on a fast CPU, the work must last for more than the 50 ms that can be timed.
SCRIPT = """
import sys, numpy
for _ in range(int(sys.argv[1]) if numpy.version == "1.9" else 1):
    sum(i * i % 7 for i in range(2_000_000))
"""


def compare(command: list[str], factor: int) -> tuple[str, int]:
    """The second release's verdict, and how many pairs of runs that took."""
    done = subprocess.run([*command, "--", str(factor)], capture_output=True, check=False)
    if not done.stdout:
        sys.exit(done.stderr.decode())
    cell = json.loads(done.stdout)["cells"][-1]
    return cell["verdict"], cell.get("timing", {}).get("pairs", 0)


def measure(repro: str, options: list[str], scratch: Path) -> bool:
    (scratch / "work").mkdir()
    (scratch / "work/work.py").write_text(SCRIPT)
    command = [repro, "bisect", str(scratch / "work/work.py"), "--json", *options]
    command += ["--across=numpy==1.8", "--across=numpy==1.9", "--good=1.8", "--expect-slower=1.5"]
    verdicts: dict[int, Counter[str]] = {1: Counter(), 2: Counter()}
    pairs, load = [], []
    for _ in range(COMPARISONS):
        for factor, counts in verdicts.items():
            verdict, count = compare(command, factor)
            counts[verdict] += 1
            pairs.append(count)
            load.append(os.getloadavg()[0])
    print(f"load {sum(load) / len(load):.1f} on {os.cpu_count()} CPUs")
    print(f"pairs of runs: {sum(pairs) / len(pairs):.1f} on average, at most {max(pairs)}")
    print(f"the same work   {dict(verdicts[1])} (goal: {FEWEST_RIGHT} not, none reproduced)")
    print(f"twice the work  {dict(verdicts[2])} (goal: {FEWEST_RIGHT} reproduced)")
    right = min(verdicts[1]["not-reproduced"], verdicts[2]["reproduced"])
    return not verdicts[1]["reproduced"] and right >= FEWEST_RIGHT


def main(scratch: Path) -> bool:
    program = Path(__file__).parent.parent / "lab/index_server.py"
    port = scratch / "port"
    with subprocess.Popen([sys.executable, program, scratch]) as server:
        try:
            while server.poll() is None and not (port.exists() and port.read_text()):
                time.sleep(0.1)
            os.environ["PIP_INDEX_URL"] = f"http://127.0.0.1:{port.read_text().strip()}/simple"
            os.environ["PIP_CONFIG_FILE"] = os.devnull
            return measure(sys.argv[1], sys.argv[2:], scratch)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        sys.exit(0 if main(Path(folder)) else 1)
