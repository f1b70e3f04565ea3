"""Short stand-ins for an array. Each depends on where its values are, so a permutation shows."""

from __future__ import annotations

import functools
import math
import zlib
from typing import Any

from .lazy import Array, np

LARGEST_WHOLE = 32 << 10  # bytes; the mark of a larger array is of a sample
SAMPLES = 1021
WIDTH = 1024  # of the rows that a sketch projects
PROJECTIONS = 8


def bytes_of(array: Array) -> Any:
    if array.nbytes <= LARGEST_WHOLE or array.dtype.kind not in "biufc":
        return array.tobytes()
    return memoryview(np.ascontiguousarray(array).reshape(-1).view("uint8"))


def sample_of(array: Array) -> Array:
    return array.flat[:: array.size // SAMPLES | 1]


def mark_of(array: Array) -> int:
    """Quick, whatever the size. It is for inputs, which were outputs with a digest before."""
    data = (array if array.nbytes <= LARGEST_WHOLE else sample_of(array)).tobytes()
    return zlib.crc32(data) << 32 | zlib.adler32(data)


def digest_of(array: Array, mark: int) -> int:
    """Equal only for equal bits."""
    return mark if array.nbytes <= LARGEST_WHOLE else mark ^ zlib.crc32(bytes_of(array))


@functools.lru_cache(maxsize=256)
def weights(count: int, salt: int) -> Array:
    """Numbers of mean 0 and variance 1, by arithmetic that is the same in every release."""
    bits = (np.arange(count, dtype="uint64") + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return (((bits >> np.uint64(40)) / 2.0**23 - 1) * math.sqrt(3)).astype("float32")


def project(flat: Array) -> list[float]:
    """The norm, and then the projections. einsum() starts no threads, unlike a matrix product."""
    whole = flat.size // WIDTH * WIDTH if flat.size > 16 * WIDTH else 0
    rows = np.einsum("ij,j->i", flat[:whole].reshape(-1, WIDTH), weights(WIDTH, 1 << 40))
    # A row's projection has the row's norm on average, so the norm needs no second pass.
    short = np.concatenate([rows, flat[whole:]]).astype("float64")
    matrix = weights(PROJECTIONS * short.size, 1).reshape(PROJECTIONS, -1)
    norm = math.sqrt(np.einsum("i,i", short, short))
    return [norm, *np.einsum("ij,j->i", matrix, short).tolist()]


def sketch_of(array: Array) -> list[float]:
    """Close for close arrays. The first number stands for the elements that are not finite."""
    if array.dtype.kind not in "biufc" or not array.size:
        return []
    flat = np.ascontiguousarray(array).reshape(-1)
    if flat.dtype.kind == "c":
        flat = flat.view(flat.real.dtype)
    if flat.dtype != "float32":
        flat = flat.astype("float64", copy=False)
    with np.errstate(all="ignore"):
        sketch = project(flat)
        if math.isfinite(sketch[0]):
            return [0, *sketch]
        kinds = np.isnan(flat) + 2 * np.isposinf(flat).astype("uint8") + 4 * np.isneginf(flat)
        finite = np.where(kinds, 0, flat).astype("float64")
        return [zlib.crc32(kinds.astype("uint8").tobytes()) * bool(kinds.any()), *project(finite)]


def sketch_gap(one: list[float], other: list[float]) -> float:
    """About the norm of the difference of two arrays, as a part of their own norm."""
    if not one or not other or one[0] != other[0]:
        return math.inf
    squares = sum((a - b) * (a - b) for a, b in zip(one[2:], other[2:]))
    gap = math.sqrt(squares / PROJECTIONS) / max(one[1], other[1], 1e-300)
    return math.inf if math.isnan(gap) else gap
