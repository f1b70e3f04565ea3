"""Counting the tokens of printed code, and breaking its long lines."""

from __future__ import annotations

import re

WIDTH = 88
TOKEN = re.compile(
    r"""[a-z]?("{3}|'{3}|"|')(?:\\.|(?!\1).)*\1|\d[\w.]*(?:(?<=e)-\d+)?|\w+"""
    r"|\.{3}|->|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=?|\S"
)
FIELD = re.compile(r"{([^{}]*)}")


def count_tokens(text: str) -> int:
    """A string is one, and the code in an f-string counts too."""
    return sum(
        1 + sum(map(count_tokens, FIELD.findall(it.group())))
        if it.group(1) and it.group()[0] == "f"
        else 1
        for it in TOKEN.finditer(text)
    )


def widest_brackets(line: str) -> list[int]:
    """Where the widest outermost pair opens, where each of its items ends, and where it closes."""
    widest, current, depth = [0], [0], 0
    for token in TOKEN.finditer(line):
        if token.group() in "([{":
            depth += 1
            current = [token.end()] if depth == 1 else current
        elif token.group() == "," and depth == 1:
            current.append(token.end())
        elif token.group() in ")]}":
            depth -= 1
            if not depth and token.start() - current[0] > widest[-1] - widest[0]:
                widest = [*current, token.start()]
    return widest


def break_line(line: str) -> list[str]:
    cuts = widest_brackets(line) if len(line) > WIDTH else []
    if len(cuts) < 2:
        return [line]
    indent = line[: len(line) - len(line.lstrip())]
    inner: list[str] = []
    for start, end in zip(cuts, cuts[1:]):
        item = line[start:end].strip()
        if inner and len(inner[-1]) + len(item) < WIDTH:
            inner[-1] = f"{inner[-1]} {item}".rstrip()
        else:
            inner.append(f"{indent}    {item}")
    broken = [part for it in inner for part in break_line(it)]
    return [line[: cuts[0]], *broken, indent + line[cuts[-1] :]]


def break_lines(text: str) -> str:
    return "\n".join(part for line in text.split("\n") for part in break_line(line))
