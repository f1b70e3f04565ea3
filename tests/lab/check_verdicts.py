"""check_verdicts.py REPRO NAMES FILE... -- OPTION...: judge the cases whose names match, as TAP.

A file holds many cases. Each starts with `## NAME | RIGHT VERDICTS | OPTIONS`, and its script
follows. A line `#+ NAME` starts another file of its folder. A verdict may name its cause, as in
`inconclusive:gpu`. Each run gets the OPTIONs; one with an image of its own, only those with `=`.
A comment `# keeps: NAME` marks the line to be named for a leak; with `nothing`, none may be.
`# origin: WORDS` marks the line for a NaN, and each word is a value in its record; or `unknown`.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

JOBS = 2


class Case(NamedTuple):
    name: str
    right: list[str]
    options: list[str]
    files: dict[str, str]


def read_cases(path: str) -> list[Case]:
    cases = []
    for text in re.split(r"(?m)^## ", Path(path).read_text(encoding="utf-8"))[1:]:
        heading, _, body = text.partition("\n")
        name, right, options = heading.split("|", 2)
        parts = ["s.py", *re.split(r"(?m)^#\+ (.*)\n", body)]
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        cases.append(Case(name.strip(), right.split(), shlex.split(options), files))
    return cases


def wrong_keeper(script: str, cell: dict[str, Any]) -> str:
    """What was named for a leak, if the script's comment asks for something else."""
    mark = re.search(r"# keeps: (.*)", script)
    if not mark:
        return ""
    line = script.count("\n", 0, mark.start()) + 1
    right = None if mark[1] == "nothing" else {"name": mark[1], "file": "s.py", "line": line}
    named = cell.get("memory", {}).get("keeper")
    return "" if named == right else f"kept by {named}"


def wrong_origin(files: dict[str, str], cell: dict[str, Any]) -> str:
    """What was named for a NaN, if a comment asks for something else."""
    named = cell.get("nan_origin")
    for file, text in files.items():
        mark = re.search(r"# origin: (.*)", text)
        if mark and mark[1] == "unknown":
            is_said = any("origin is not known" in note for note in cell["notes"])
            return "" if is_said and not named else f"from {named}"
        if mark:
            place = named and (named["file"], named["line"])
            is_there = place == (file, text.count("\n", 0, mark.start()) + 1)
            is_right = is_there and set(mark[1].split()) <= set(
                map(str, dict(named or {}).values())
            )
            return "" if is_right else f"from {named}"
    return ""


def check(case: Case, repro: str, usual: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in case.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text, encoding="utf-8")
        script = "run.sh" if "run.sh" in case.files else "s.py"
        general = [option for option in usual if re.match(r"--\w+=", option)]
        options = (general if "--image" in case.options else usual) + case.options
        command = [repro, "run", script, "--json", *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not done.stdout:
        return f"not ok - {case.name}: {done.stderr.strip()[-300:]}"
    cell = json.loads(done.stdout)["cells"][0]
    cause = cell["cause"] or {"id": "", "text": ""}
    answers = {cell["verdict"], f"{cell['verdict']}:{cause['id']}"}
    is_reviewed = not any("reviewed" in note for note in cell["notes"])
    keeper = wrong_keeper(case.files["s.py"], cell) or wrong_origin(case.files, cell)
    if answers & set(case.right) and is_reviewed and not keeper:
        return f"ok - {case.name} ({cell['verdict']}; trials: {cell['trials']})"
    failure = (cell["failure"] or {}).get("summary", "")
    said = [cell["verdict"], cause["id"], cause["text"], failure, keeper, *cell["notes"]]
    return f"not ok - {case.name}: " + " | ".join(filter(None, said))


def main() -> int:
    end = sys.argv.index("--")
    repro, names, *paths = sys.argv[1:end]
    cases = [case for path in paths for case in read_cases(path) if re.match(names, case.name)]
    failed = not cases
    with ThreadPoolExecutor(JOBS) as pool:
        for line in pool.map(lambda case: check(case, repro, sys.argv[end + 1 :]), cases):
            print(line, flush=True)
            failed |= line.startswith("not")
    return failed


if __name__ == "__main__":
    sys.exit(main())
