"""Whether two results of an operation, from the same inputs, differ only by rounding."""

from __future__ import annotations

import math
from typing import Any

from . import digests, leaves, originals
from .adapter import adapter_of_class
from .lazy import Array, np
from .leaves import Leaf
from .operation import COMPILED, Operation

EPSILONS = {"bfloat16": 2.0**-7, "float16": 2.0**-10, "float32": 2.0**-23, "complex64": 2.0**-23}
SINGLE, DOUBLE = 2.0**-23, 2.0**-52
LEAST_ALLOWED = 1e-10  # iterative methods stop well short of float64's precision
ERROR_RATIO = 3  # of one run's error to the other's, as PyTorch's own tests allow
COMPILED_ALLOWED = 1e-4  # fused code rounds in many places, and cannot be looked into


def is_inexact(dtype: str) -> bool:
    return dtype.startswith(("float", "bfloat", "complex", "longdouble"))


def epsilon_of(dtype: str) -> float:
    """0 for a type that does not round."""
    if dtype.startswith("float8"):
        return 2.0**-3
    return EPSILONS.get(dtype, DOUBLE) if is_inexact(dtype) else 0


def gaps(theirs: Array, ours: Array) -> Array:
    """For each element, the difference as a part of the element's size plus the usual size."""
    kinds = theirs.dtype.kind + ours.dtype.kind
    if any(kind not in "biufc" for kind in kinds):
        pairs = zip(theirs.reshape(-1).tolist(), ours.reshape(-1).tolist())
        return np.array([0 if repr(a) == repr(b) else math.inf for a, b in pairs])
    if "f" not in kinds and "c" not in kinds:
        return np.where(theirs == ours, 0, math.inf).reshape(-1)
    wide = "complex128" if "c" in kinds else "float64"
    one, other = theirs.astype(wide).reshape(-1), ours.astype(wide).reshape(-1)
    with np.errstate(all="ignore"):
        sizes, differences = np.maximum(abs(one), abs(other)), abs(one - other)
        odd = ~np.isfinite(sizes)
        if odd.any():
            are_alike = (one == other) | (np.isnan(one) & np.isnan(other))
            differences[odd] = np.where(are_alike[odd], 0, math.inf)
            sizes[odd] = 0
        # One run may flush what is too small for float32 to zero.
        least = 1e-31 if min(theirs.itemsize, ours.itemsize) <= 4 else 1e-292
        return differences / (sizes + (sizes / max(sizes.size, 1)).sum() + least)


def gap_between(theirs: Array, ours: Array) -> float:
    return float(gaps(theirs, ours).max()) if ours.size else 0


def largest(array: Array) -> float:
    """About the greatest finite magnitude."""
    sample = abs(digests.sample_of(array))
    return float(sample[np.isfinite(sample)].max(initial=0))


def usual_error(epsilon: float, size: int) -> float:
    """What another order of summing so many numbers can explain."""
    if epsilon > SINGLE:  # such types are summed in float32
        return 4 * epsilon
    return max(epsilon * min(max(math.sqrt(size), 32), 1000), LEAST_ALLOWED)


def is_rounded_update(theirs: Array, ours: Array, old: Array, epsilon: float) -> bool:
    """An optimizer's mistake is small beside a parameter, so weigh it against the step."""
    if gap_between(theirs, ours) == math.inf:
        return False
    with np.errstate(all="ignore"):
        allowed = 4 * epsilon * np.maximum(abs(old), abs(theirs))
        allowed = allowed + max(1e-4, 4 * epsilon) * np.nanmax(abs(theirs - old))
        return not (abs(theirs - ours) > allowed).any()


class Reruns:
    """Runs an operation again, on inputs that are wider or a little off."""

    def __init__(self, operation: Operation, is_pure: bool) -> None:
        self.operation = operation
        self.is_pure = is_pure  # it changed no argument; a layer's copy may change its own state
        self.results: dict[tuple[bool, float, float], dict[str, Array]] = {}

    def result(self, path: str, is_wide: bool, nudge: float = 0, scale: float = 0) -> Array:
        """With a `scale`, each input becomes its magnitude times that. None if it cannot be had."""
        key = (is_wide, nudge, scale)
        if key not in self.results:
            try:
                with originals.restored(), np.errstate(all="ignore"):
                    found = leaves.find(self.run(*key), "result")
                self.results[key] = {leaf.path: leaf.array() for leaf in found}
            except Exception:  # such as a kernel that has no float64
                self.results[key] = {}
        return self.results[key].get(path)

    def run(self, is_wide: bool, nudge: float, scale: float) -> Any:
        operation = self.operation

        def alter(leaf: Leaf) -> Any:
            if not leaf.adapter or leaf.is_state or leaf.array().dtype.kind not in "fc":
                return leaf.value
            array = leaf.array()
            wide = array.astype(np.promote_types(array.dtype, "float64"))
            signs = np.sign(digests.weights(array.size, 7)).astype("float64").reshape(array.shape)
            new = np.asarray(abs(wide) * scale if scale else wide * (1 + nudge * signs))
            if is_wide:
                return leaf.adapter.from_array(new, leaf.value)
            return leaf.adapter.with_values(leaf.value, new)

        function, args, named = leaves.apply_to_inputs(leaves.Walk(alter), operation)
        adapter = adapter_of_class(type(operation.subject))
        if is_wide and adapter and adapter.is_layer(operation.subject):
            if operation.is_inner or operation.subject is operation.function:
                return adapter.widened(operation.subject).forward(*args, **named)
        return function(*args, **named) if self.is_pure else None

    def explain(self, path: str, theirs: Array, ours: Array, epsilon: float) -> float | None:
        """The gap that the operation's own sensitivity explains; None if it cannot be rerun."""
        is_compiled = self.operation.nature == COMPILED
        exact = None if is_compiled or epsilon == DOUBLE else self.result(path, True)
        is_wide = exact is not None and exact.shape == ours.shape and exact.itemsize > ours.itemsize
        centre = exact if is_wide else ours
        nudged = [self.result(path, is_wide, steps * epsilon) for steps in (1, 16)]
        if any(it is None or it.shape != ours.shape for it in nudged):
            return None
        near, far = (gap_between(centre, it) for it in nudged)
        # At a jump, as of round(), a larger nudge does no more. That explains nothing.
        is_smooth = far > 3 * near or is_compiled
        noise = 8 * max(near, far / 16) if is_smooth and math.isfinite(near + far) else 0
        if not is_wide:
            return noise
        errors = sorted(gap_between(exact, it) for it in (theirs, ours))
        are_alike = errors[1] <= ERROR_RATIO * errors[0] and math.isfinite(errors[1])
        return noise + (sum(errors) * 1.01 if are_alike else 0)

    def cancels(self, path: str, theirs: Array, ours: Array, epsilon: float) -> bool:
        """A sum of terms that cancel has the error of their magnitudes' sum."""
        once, twice = (self.result(path, False, scale=scale) for scale in (1, 2))
        if once is None or twice is None or not once.shape == twice.shape == ours.shape:
            return False
        with np.errstate(all="ignore"):
            once, twice = abs(once.astype("complex128")), abs(twice.astype("complex128"))
            is_sum = (twice > 1.99 * once) & (twice < 4.01 * once)
            allowed = (8 if epsilon <= SINGLE else 1) * epsilon * np.where(is_sum, once, 0)
            is_usual = gaps(theirs, ours).reshape(ours.shape) <= usual_error(epsilon, 1)
            return bool((is_usual | (abs(theirs - ours) <= allowed)).all())
