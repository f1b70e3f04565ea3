"""environments.py REPRO IMAGE UV-WHEEL: making environments, beside uv in the same run.

Each contender starts from an empty cache, and makes Paddle beside three releases of NumPy.
A time runs until a script has imported Paddle, since uv leaves the compiling to that import.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench import HOST_PYTHON, Command, compare, seconds, show

FRAMEWORK = "paddlepaddle==3.0.0"
NEED = "setuptools<80"  # which repro adds by itself
NUMPYS = ("numpy==1.26.4", "numpy==2.0.2", "numpy==2.2.6")
ROUNDS = 3
IMPORT = (
    "import time\nstart = time.perf_counter()\nimport paddle\nprint(time.perf_counter() - start)\n"
)


class Result(NamedTuple):
    first: float
    later: float
    megabytes: float
    importing: float


def output(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def disk(*folders: str) -> float:
    """du counts a file with several links once."""
    root = [] if os.getuid() == 0 else ["sudo"]
    return int(output([*root, "du", "-skc", *folders]).split()[-2]) * 1024 / 1e6


def import_time(run: Callable[[], str]) -> float:
    return statistics.median(float(run()) for _ in range(3))


def with_uv(uv: str, scratch: Path) -> Result:
    times, options = [], ["--quiet", f"--cache-dir={scratch}/cache", "--system-certs"]
    for number, numpy in enumerate(NUMPYS):
        python = f"{scratch}/{number}/bin/python"
        steps = [
            [uv, "venv", f"{scratch}/{number}", f"--python={sys.executable}", *options],
            [uv, "pip", "install", f"--python={python}", *options, FRAMEWORK, numpy, NEED],
            [python, "-c", IMPORT],
        ]
        times.append(sum(map(seconds, steps)))
    importing = import_time(lambda: output([python, "-c", IMPORT]))
    return Result(times[0], statistics.mean(times[1:]), disk(str(scratch)), importing)


def with_repro(repro: str, engine: str, image: str, scratch: Path) -> Result:
    os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
    work = scratch / "work"
    work.mkdir()
    (work / "empty.py").write_text("pass\n")
    (work / "timed.py").write_text(IMPORT)
    where = [f"--engine={engine}", f"--image={image}"]
    seconds([repro, "run", f"{work}/empty.py", *where])  # pulls the image
    wishes = [[*where, f"--with={FRAMEWORK}", f"--with={numpy}"] for numpy in NUMPYS]
    times = [seconds([repro, "run", f"{work}/timed.py", *wish]) for wish in wishes]
    timed = [repro, "run", f"{work}/timed.py", "--json", *wishes[-1]]
    importing = import_time(lambda: json.loads(output(timed))["cells"][0]["stdout"])

    folders = [f"{scratch}/cache"]
    if engine == "docker":
        rows = json.loads(output([repro, "gc", "--engine=docker", "--dry-run", "--json"]))
        names = [row["name"] for row in rows if row["kind"] in ("environment", "packages")]
        inspect = ["docker", "volume", "inspect", "--format={{.Mountpoint}}"]
        folders += output([*inspect, *names]).split()
    result = Result(times[0], statistics.mean(times[1:]), disk(*folders), importing)
    output([repro, "gc", f"--engine={engine}"])
    return result


def report(engine: str, mine: Result, theirs: Result) -> bool:
    sizes = f"{mine.megabytes:.0f} MB; uv {theirs.megabytes:.0f} MB"
    met = [
        compare(f"{engine}: first", mine.first, "uv", theirs.first, 1.5),
        compare(f"{engine}: later", mine.later, "uv", theirs.later, 2),
        show(f"{engine}: disk", sizes, mine.megabytes / theirs.megabytes, 1.3),
        compare(f"{engine}: import", mine.importing, "in uv's", theirs.importing, 1.1),
    ]
    return all(met)


def main(repro: str, image: str, uv_wheel: str) -> bool:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as tools, zipfile.ZipFile(uv_wheel) as wheel:
        uv = wheel.extract(next(n for n in wheel.namelist() if n.endswith("scripts/uv")), tools)
        os.chmod(uv, 0o755)
        contenders: dict[str, Callable[[Path], Result]] = {
            "uv": lambda scratch: with_uv(uv, scratch),
            "docker": lambda scratch: with_repro(repro, "docker", image, scratch),
            "bwrap": lambda scratch: with_repro(repro, "bwrap", HOST_PYTHON, scratch),
        }
        rounds: dict[str, list[Result]] = {name: [] for name in contenders}
        # They take turns, so that a change in load falls on all alike.
        for name in [*contenders] * int(os.environ.get("BENCH_ROUNDS", ROUNDS)):
            with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
                os.chmod(scratch, 0o755)
                rounds[name].append(contenders[name](Path(scratch)))
    medians = {
        name: Result(*map(statistics.median, zip(*results, strict=True)))
        for name, results in rounds.items()
    }
    return all([report(engine, medians[engine], medians["uv"]) for engine in ("docker", "bwrap")])


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
