"""made_history.py COUNT: a history of that many commits, for `git fast-import`.

Every 50 commits a branch of 15 is merged. The bug comes in on one of those, in "Count faster".
Some rows of commits cannot be imported, and the requirements change once.
"""

from __future__ import annotations

import sys

PERIOD, BRANCH = 50, 15


def write_commit(number: int, parents: list[int], subject: str, files: dict[str, str]) -> None:
    print(f"commit refs/heads/main\nmark :{number}")
    print(f"committer test <test@example.invalid> {1_700_000_000 + number} +0000")
    print(f"data <<END\n{subject}\nEND")
    for word, parent in zip(["from", "merge"], parents, strict=False):
        print(f"{word} :{parent}")
    for path, text in files.items():
        print(f"M 644 inline {path}\ndata <<END\n{text}\nEND")


def parents_of(number: int) -> list[int]:
    """In each period the branch comes first, and then the main line from the same commit."""
    place = number % PERIOD
    if number == 1:
        return []
    if place == 0:
        return [number - 1, number - PERIOD + BRANCH]
    if place == BRANCH + 1 and number > PERIOD:
        return [number - place]
    return [number - 1]


def main() -> None:
    count = int(sys.argv[1])
    culprit = count * 2 // 3 // PERIOD * PERIOD + BRANCH // 2
    has_bug: dict[int, bool] = {}
    for number in range(1, count + 1):
        parents = parents_of(number)
        has_bug[number] = number == culprit or any(has_bug[parent] for parent in parents)
        is_broken = (number + 10) % 250 < 16
        code = f"def total():\n    return {4 if has_bug[number] else 3}  # {number}"
        files = {
            "kit.py": code + ("\nimport not_yet" if is_broken and 5 < number < count - 10 else ""),
            "requirements.txt": "leaf==1.0" if number < count // 4 else "leaf==2.0",
        }
        subject = "Count faster" if number == culprit else f"Change {number}"
        write_commit(number, parents, subject, files)
    print("reset refs/tags/start\nfrom :1")


if __name__ == "__main__":
    main()
