"""Edits for a value that goes bad only after many rounds: they leave one plain loop."""

from __future__ import annotations

import ast
import re
from functools import partial

from .draft import Draft, Edits
from .layout import count_tokens
from .names import bound, free_name, used
from .printer import source
from .statements import first_items, unwrap
from .trace import block_key
from .tree import (
    DEFINITIONS,
    Node,
    ancestors,
    assignment,
    dotted,
    expression,
    find_mark,
    last_name,
    replace,
    walk,
)

NUMBER = re.compile(r"(?<![\w.])\d[\d.]*(e[-+]?\d+)?")
FEWEST_ROUNDS, LONGEST_ROUND = 3, 64  # the second is in statements
LOOP_TOKENS = 20  # fewer are not worth a loop


def repetition(block: list[Node]) -> list[list[Node]]:
    """The rounds of the longest stretch in which statements recur, but for their numbers."""
    # The failure, which ends the last round, matches no other statement.
    shapes = [None if find_mark(it) else NUMBER.sub("0", source(it)) for it in block]
    first = best_size = best_count = 0
    for size in range(1, min(LONGEST_ROUND, len(block) // FEWEST_ROUNDS) + 1):
        start = 0
        for place in range(len(block) - size):
            if shapes[place] is None or shapes[place] != shapes[place + size]:
                start = place + 1
                continue
            count = (place + 1 - start) // size + 1
            if count >= FEWEST_ROUNDS and (count - 1) * size > (best_count - 1) * best_size:
                first, best_size, best_count = start, size, count
    starts = [first + it * best_size for it in range(best_count)]
    longest = [block[it : it + best_size] for it in starts]
    saved = sum(count_tokens(source(it)) for one in longest[1:] for it in one)
    return longest if saved > LOOP_TOKENS else []


def numbers_in(statements: list[Node]) -> list[Node]:
    constants = (it for one in statements for it in walk(one) if isinstance(it, ast.Constant))
    return [it for it in constants if type(it.value) in (int, float)]


def progression(values: list[float], counter: str) -> str:
    """Source for those values in terms of the counter; nothing unless they grow evenly."""
    first, step = values[0], values[1] - values[0]
    if not step or any(value != first + step * at for at, value in enumerate(values)):
        return ""
    steps = counter if abs(step) == 1 else f"{abs(step)} * {counter}"
    return steps if first == 0 else f"{first} {'+' if step > 0 else '-'} {steps}"


def roll(tree: Node, rounds: list[list[Node]]) -> None:
    """A number that changes unevenly keeps the value that it had in the last round."""
    counter, body = free_name("i", bound(walk(tree)) | used(walk(tree))), rounds[-1]
    for column in zip(*map(numbers_in, rounds)):
        text = progression([it.value for it in column], counter)
        if text:
            replace(column[-1], expression(text))
    loop = ast.For(ast.Name(counter, ast.Store()), expression(f"range({len(rounds)})"), body, [])
    replace(rounds[0][0], loop)
    for statement in [it for one in rounds for it in one][1:]:
        replace(statement)


def roll_all(tree: Node) -> None:
    while repetition(tree.body):
        roll(tree, repetition(tree.body))


def repeats(draft: Draft) -> Edits:
    """The rounds that flattening wrote out one by one become a loop again."""
    rounds = [] if draft.careful else repetition(draft.tree.body)
    if rounds:
        yield partial(roll, draft.tree, rounds)


def loops_around(loop: Node) -> list[Node]:
    """In its own function, the innermost first."""
    found = []
    for outer in ancestors(loop):
        if isinstance(outer, DEFINITIONS):
            break
        found += [outer] if isinstance(outer, ast.For) else []
    return found


def count_rounds(loop: Node, count: int, first: Node) -> None:
    """`first` is the item that every round now gets, if it needs one."""
    outer, counter = loops_around(loop), loop.target
    if last_name(loop.iter) == "enumerate" and isinstance(counter, ast.Tuple):
        counter = counter.elts[0]
    if first is not None:
        replace(loop, assignment(loop.target, first), loop)
    is_counter = dotted(counter) and (first is None or counter is not loop.target)
    loop.target = ast.Name(dotted(counter) if is_counter else "_", ast.Store())
    loop.iter = expression(f"range({count})")
    for around in outer:
        unwrap(around, around.body)


def counted_loops(draft: Draft) -> Edits:
    """A loop over batches, with those around it, becomes one that counts as many rounds."""
    counts = draft.knowledge.trace.ran if draft.knowledge.trace else {}
    for loop in draft.of(ast.For):
        count = counts.get(block_key(loop.body[0]), 0) if loop.body else 0
        is_plain = last_name(loop.iter) == "range" and not loops_around(loop)
        if count >= FEWEST_ROUNDS and not is_plain and id(loop) not in draft.kept:
            yield partial(count_rounds, loop, count, None)
            if last_name(loop.iter) != "range":
                yield partial(count_rounds, loop, count, first_items(loop.iter)[-1])
