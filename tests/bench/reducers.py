"""reducers.py REPRO IMAGE SCRIPT...: sizes, trials and times beside two other reducers.

Those get the same NumPy, already imported, and a fork for each trial, with no sandbox.
"""

import importlib
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import tokenize
from collections.abc import Callable
from pathlib import Path

MOST_TOKENS, MOST_TRIALS, MOST_SECONDS = 75, 1500, 60
PATIENCE = 3
COUNTED = (tokenize.NAME, tokenize.OP, tokenize.NUMBER, tokenize.STRING)

Check = Callable[[str], bool]


def count_tokens(text: str) -> int:
    return sum(it.type in COUNTED for it in tokenize.generate_tokens(io.StringIO(text).readline))


def error_of(text: str) -> str:
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            signal.alarm(PATIENCE)
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            sys.argv = ["train.py"]
            exec(compile(text, "train.py", "exec"), {"__name__": "__main__"})
        except BaseException as error:
            os.write(writer, f"{type(error).__name__}: {error}".encode()[:4000])
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as file:
        said = file.read()
    os.waitpid(child, 0)
    return said.decode(errors="replace")


def by_picire(text: str, check: Check) -> str:
    picire, lines = importlib.import_module("picire"), text.splitlines(keepends=True)

    def test(chosen: list[int], _: object) -> object:
        shows = check("".join(lines[it] for it in chosen))
        return picire.Outcome.FAIL if shows else picire.Outcome.PASS

    return "".join(lines[it] for it in picire.DD(test)(list(range(len(lines)))))


def by_pysource(text: str, check: Check) -> str:
    return str(importlib.import_module("pysource_minimize").minimize(text, check))


def show(name: str, tokens: int, trials: int, seconds: float) -> None:
    print(f"  {name:<20}{tokens:>6} tokens{trials:>7} trials{seconds:>7.1f} s", flush=True)


def measure_other(name: str, reducer: Callable[[str, Check], str], text: str) -> None:
    wanted, tried, start = error_of(text), [], time.perf_counter()

    def check(candidate: str) -> bool:
        tried.append(1)
        return error_of(candidate) == wanted

    tokens = count_tokens(reducer(text, check))
    show(name, tokens, len(tried), time.perf_counter() - start)


def measure(repro: str, image: str, script: Path) -> bool:
    text = script.read_text()
    print(f"{script.parent.name}, {count_tokens(text)} tokens")
    command = [repro, "minimize", str(script), "--image", image, "--json", "--quiet"]
    subprocess.run([repro, "run", *command[2:]], capture_output=True, check=False)
    start = time.perf_counter()
    record = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    seconds, tokens = time.perf_counter() - start, count_tokens(record["minimized"]["script"])
    show("repro", tokens, record["trials"], seconds)
    measure_other("picire", by_picire, text)
    measure_other("pysource-minimize", by_pysource, text)
    return bool(
        tokens <= MOST_TOKENS and record["trials"] <= MOST_TRIALS and seconds < MOST_SECONDS
    )


if __name__ == "__main__":
    for module in ("numpy", "numpy.random", "argparse", "logging"):
        importlib.import_module(module)
    program, scripts = os.path.abspath(sys.argv[1]), [Path(it).resolve() for it in sys.argv[3:]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(0 if all([measure(program, sys.argv[2], it) for it in scripts]) else 1)
