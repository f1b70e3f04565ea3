"""Past the trace's limit no values can be carried, and rounding builds up.

A fault then shows as a jump in the error. That is only a suspicion, which a rerun settles.
"""

from __future__ import annotations

JUMP = 30  # times the error so far
LEAST_JUMP = 1e-2  # a ReLU that tips the other way makes smaller ones
GREATEST = 3e-2  # beyond this the runs have too little in common


class Drift:
    def __init__(self) -> None:
        self.has_begun = False
        self.level = 0.0  # the greatest error of the forward pass
        self.earlier: dict[object, float] = {}  # for each output; some are nothing but noise

    def note(self, output: object, gap: float) -> None:
        self.earlier[output] = max(gap, self.earlier.get(output, 0))

    def is_suspect(self, output: object, gap: float, usual: float, is_smooth: bool) -> bool:
        """`usual` is the rounding of one operation. A smooth output is a float, and forward."""
        allowed = max(8 * usual, JUMP * self.earlier.get(output, 0))
        if self.has_begun:
            allowed = max(allowed, JUMP * self.level, LEAST_JUMP if is_smooth else 0.3)
        if gap > allowed:
            return True
        self.has_begun = True
        if is_smooth and self.earlier.get(output, 0) < GREATEST:
            self.level = max(self.level, gap)
        return self.level > GREATEST
