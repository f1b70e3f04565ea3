"""Whether two results differ only because a random generator gave other numbers."""

from __future__ import annotations

import math
import re

from .lazy import Array, np
from .operation import Operation

MOST_TESTED = 100000
# These draw each element by itself from one distribution, so that a sample can be tested.
INDEPENDENT = re.compile(
    r"(?i)(^|\.)(rand|randn|randint|integers|random|\w*normal|\w*uniform|exponential|poisson|gamma"
    r"|beta|binomial|laplace|gumbel)_?$"
)
SEED_NAMES = ("random_state", "seed", "generator", "rng")


def as_sample(array: Array) -> Array:
    return np.nan_to_num(array.reshape(-1)[:MOST_TESTED].real.astype("float64"))


def correlation(one: Array, other: Array) -> float:
    """1 if neither varies."""
    one, other = one - one.mean(), other - other.mean()
    with np.errstate(all="ignore"):
        spread = math.sqrt((one * one).sum() * (other * other).sum())
        return float((one * other).sum() / spread) if spread else float(one.any() == other.any())


def are_distributed_alike(one: Array, other: Array) -> bool:
    """The test of Kolmogorov and Smirnov, set to fail by luck once in a million million."""
    both = np.concatenate([one, other])
    ranks = [np.searchsorted(np.sort(it), both, side="right") for it in (one, other)]
    distance = abs(ranks[0] - ranks[1]).max() / one.size
    return bool(distance * distance * one.size < math.log(2e12))


def may_be_another_draw(operation: Operation, theirs: Array, ours: Array) -> bool:
    """For a sampler: False if it is seen to treat its random numbers in another way."""
    if ours.dtype.kind not in "biuf" or ours.size < 8:
        return True
    if np.isnan(theirs.astype("float64")).any() != np.isnan(ours.astype("float64")).any():
        return False
    one, other = as_sample(theirs), as_sample(ours)
    if "dropout" in operation.name.lower():
        return bool(((one == 0) != (other == 0)).any()) and are_distributed_alike(one, other)
    arrays = [leaf for leaf in operation.inputs if leaf.adapter and not leaf.is_state]
    fills = operation.name.endswith("_")
    if not fills and any(leaf.adapter and not leaf.adapter.is_key(leaf.value) for leaf in arrays):
        return True
    if not INDEPENDENT.search(operation.name):
        return True
    is_rescaled = ours.dtype.kind == "f" and ours.size >= 16 and correlation(one, other) > 0.9999
    return not is_rescaled and are_distributed_alike(one, other)


def takes_seed(operation: Operation) -> bool:
    """Whether it is given a generator of its own, or the seed of one."""
    if any(name in operation.named for name in SEED_NAMES):
        return True
    return any(type(it).__name__ in ("Generator", "RandomState") for it in operation.args)


def takes_key(operation: Operation) -> bool:
    """Whether it is given the state of a generator, as a tensor."""
    return any(leaf.adapter and leaf.adapter.is_key(leaf.value) for leaf in operation.inputs)


def is_filled(array: Array) -> bool:
    """Whether it has one number so often that nothing can have drawn it."""
    is_large = array.size >= (2 if array.dtype.kind == "f" else 64)
    return is_large and bool((array == array.flat[0]).all())


def are_unrelated(theirs: Array, ours: Array) -> bool:
    """Whether they look like two samples, and not like two computations of one thing."""
    if ours.dtype.kind not in "biuf" or not np.isfinite(ours.astype("float64")).all():
        return False
    if ours.size < 8:
        return bool(ours.dtype.kind != "f")
    one, other = as_sample(theirs), as_sample(ours)
    spreads = sorted([one.std(), other.std()])
    return correlation(one, other) < 0.98 and spreads[1] < 10 * spreads[0] + 1e-30
