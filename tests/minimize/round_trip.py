"""round_trip.py EVERY: each EVERYth module of this Python's library must print as it parsed."""

import ast
import os
import sys
import warnings

from reducer.instrument import instrument
from reducer.layout import break_lines
from reducer.printer import text_of
from reducer.tree import parse, walk


def shape(tree):
    """ast.dump() does not know the trees of 3.7 once they are modernised."""
    plain = ("id", "attr", "arg", "name", "asname", "module", "level", "conversion", "is_async")
    return [
        (
            type(it).__name__,
            [value for value in map(vars(it).get, plain) if not isinstance(value, ast.AST)],
            repr(it.value) if isinstance(it, ast.Constant) else None,
            [type(op).__name__ for op in [getattr(it, "op", None), *getattr(it, "ops", [])]],
            [
                len(part)
                for part in map(vars(it).get, it._fields)
                if isinstance(part, list) and part
            ],
        )
        for it in walk(tree)
    ]


warnings.simplefilter("ignore")
sys.setrecursionlimit(5000)
folder = os.path.dirname(os.__file__)
paths = sorted(
    os.path.join(folder, part, name)
    for part in ("", "asyncio")
    for name in os.listdir(os.path.join(folder, part))
    if name.endswith(".py")
)[:: int(sys.argv[1])]
for path in paths:
    with open(path, "rb") as file:
        tree = parse(file.read())
    text = text_of(tree, spaced=True)
    assert shape(parse(break_lines(text))) == shape(tree), path
    compile(instrument(text, "", False), path, "exec", dont_inherit=True)
print(len(paths), "modules")
