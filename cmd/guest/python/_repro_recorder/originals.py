"""Give the user's functions their original code back, for as long as a compiler may look."""

from __future__ import annotations

import weakref
from contextlib import contextmanager
from types import CodeType
from typing import Any, Iterator

ORIGINALS: dict[int, tuple[CodeType, CodeType]] = {}  # by the id of the rewritten code
FUNCTIONS: weakref.WeakSet[Any] = weakref.WeakSet()


def inner_codes(code: CodeType) -> list[CodeType]:
    inner = [item for item in code.co_consts if isinstance(item, CodeType)]
    return sorted(inner, key=lambda item: (item.co_firstlineno, item.co_name))


def pair(rewritten: CodeType, original: CodeType) -> None:
    """Note two forms of a module or a function, and of all that is defined in it."""
    if rewritten.co_freevars == original.co_freevars:
        ORIGINALS[id(rewritten)] = (rewritten, original)
    for ours, theirs in zip(inner_codes(rewritten), inner_codes(original)):
        if ours.co_name == theirs.co_name:
            pair(ours, theirs)


@contextmanager
def restored() -> Iterator[None]:
    changed = [(it, ORIGINALS.get(id(it.__code__))) for it in list(FUNCTIONS)]
    for function, forms in changed:
        if forms:
            function.__code__ = forms[1]
    try:
        yield
    finally:
        for function, forms in changed:
            if forms:
                function.__code__ = forms[0]
