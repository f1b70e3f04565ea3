"""Whether two gradients differ only by rounding. An operation's gradient cannot be run again."""

from __future__ import annotations

import math

from . import rounding
from .lazy import Array, np

NOISE = 64  # epsilons of the largest gradient; a gradient that should be zero can be as large


class BackwardPass:
    def __init__(self, number: int = 0) -> None:
        self.number = number  # of the operation that began it
        self.largest = 0.0  # of its gradients so far

    def add(self, gradient: Array) -> None:
        # A loss is mostly a mean of terms of about 1. Near a fit they cancel; their error stays.
        least = self.largest or 1 / max(gradient.size, 1)
        self.largest = max(least, rounding.largest(gradient))

    def error(self, theirs: Array, ours: Array, epsilon: float, usual: float) -> float | None:
        """The size of the difference if it is rounding, and otherwise None."""
        gap = rounding.gap_between(theirs, ours)
        if gap <= (2 if epsilon > rounding.SINGLE else 4) * usual:
            return gap
        if not math.isfinite(gap) or not self.largest:
            return None
        # Such as that of a bias before a normalization, which has no size of its own to go by.
        share = float(np.nanmax(abs(theirs - ours))) / self.largest
        return share if share <= min(NOISE * epsilon, 2 * usual) else None

    def is_noise(self, sketches: list[list[float]], size: int, epsilon: float) -> bool:
        """The same question for a gradient of which there are only sketches."""
        floor = NOISE * epsilon * self.largest * math.sqrt(size)
        return all(it and not it[0] and it[1] <= floor for it in sketches)
