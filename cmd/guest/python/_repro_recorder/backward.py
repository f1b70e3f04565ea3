"""Whether two gradients differ only by rounding. An operation's gradient cannot be run again."""

from __future__ import annotations

import math

from . import rounding
from .lazy import Array, np
from .operation import Operation

NOISE = 64  # epsilons of the largest gradient; a gradient that should be zero can be as large
MOST_GAIN = 2000


def gain_of(operation: Operation, forward_error: float) -> float:
    """An input's gradient is multiplied by the other inputs, and so is its noise.

    If the result itself was rounded otherwise, the two kernels differ, and each computes the
    gradient from its own sums. Those are as large as the product of the inputs once more.
    """
    taking = [it for it in operation.inputs if it.adapter and it.adapter.takes_gradient(it.value)]
    sizes = sorted(max(rounding.largest(leaf.array()), 1) for leaf in taking if not leaf.is_state)
    gain = float(np.prod(sizes[1:]))
    return min(gain * gain if forward_error else math.sqrt(gain), MOST_GAIN)


class BackwardPass:
    def __init__(self, number: int = 0) -> None:
        self.number = number  # of the operation that began it
        self.largest = 0.0  # of its gradients so far

    def add(self, gradient: Array) -> None:
        # A loss is mostly a mean of terms of about 1. Near a fit they cancel; their error stays.
        least = self.largest or 1 / max(gradient.size, 1)
        self.largest = max(least, rounding.largest(gradient))

    def error(
        self, theirs: Array, ours: Array, epsilon: float, usual: float, gain: float
    ) -> float | None:
        """The size of the difference if it is rounding, and otherwise None."""
        gap = rounding.gap_between(theirs, ours)
        if gap <= (2 if epsilon > rounding.SINGLE else 4) * usual:
            return gap
        if not math.isfinite(gap) or not self.largest:
            return None
        # Such as that of a bias before a normalization, which has no size of its own to go by.
        share = float(np.nanmax(abs(theirs - ours))) / self.largest
        return share if share <= gain * min(NOISE * epsilon, 2 * usual) else None

    def is_noise(self, sketches: list[list[float]], size: int, epsilon: float) -> bool:
        """The same question for a gradient of which there are only sketches."""
        floor = NOISE * epsilon * self.largest * math.sqrt(size)
        return all(it and not it[0] and it[1] <= floor for it in sketches)
