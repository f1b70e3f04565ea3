"""Python that rewriting could change. The recorder must leave each assertion true."""

import collections
import inspect
import sys

order = []


def note(value):
    order.append(value)
    return value


class Counter:
    sizes = [size * 2 for size in range(3)]

    def __init__(self):
        self.__count = 0

    def step(self):
        self.__count += 1
        return self.__count


class Twice(Counter):
    def step(self):
        return super().step() * 2


def halves(items):
    for item in items:
        yield item / 2


table = {"key": [1]}
same = table["key"]
note(table)[note("key")] += note([2])
assert order == [table, "key", [2]] and same == [1, 2]
same[:1], table["other"] = [5, 6], -same[1]
assert table == {"key": [5, 6, 2], "other": -2}
assert Twice().step() == 2 and Counter.sizes == [0, 2, 4]
assert list(halves([2, 4])) == [1, 2] and f"{same[0] + 1:>{1 + 2}}" == "  6"
assert collections.namedtuple("Pair", "a b").__module__ == __name__ == "__main__"
assert eval("same") is locals()["same"] and sys._getframe().f_lineno == 45
assert inspect.getsource(note).startswith("def note(value):\n    order.append(value)")
assert __doc__.startswith("Python") and sys.argv == ["language.py"]

import random

print(random.random())
