"""Where the NaNs and infinities of a value come from, and how to find that again by the value."""

from __future__ import annotations

import itertools
import weakref
import zlib
from collections import OrderedDict, deque
from typing import Any, NamedTuple

from .lazy import Array, np
from .leaves import Leaf
from .operation import Operation

# The kinds of origins, from the most telling to the least.
COMPUTED = "computed"
INSIDE = "compiled"  # somewhere in a call that cannot be watched
DATA = "data"  # it was read, or the script spells it
UNSEEN = "unseen"  # it was there already when this operation got it
KINDS = (COMPUTED, INSIDE, DATA, UNSEEN)

MOST_NUMBERS = 20000  # Python's and NumPy's scalars that are remembered
MOST_PATTERNS = 4096
MOST_WRITES = 64
serials = itertools.count()


class Place(NamedTuple):
    file: str
    line: int
    operation: str
    occurrence: int
    phase: str


class Origin(NamedTuple):
    place: Place
    kind: str
    is_nan: bool  # or else an infinity
    serial: int  # earlier origins have lower ones
    became: Place | None = None  # where the infinity that `place` made turned into NaN


class Part(NamedTuple):
    """The elements of a value that have one origin."""

    origin: Origin
    mask: Array


def place_of(operation: Operation, phase: str = "forward") -> Place:
    name = operation.name.rpartition(".")[2]
    return Place(operation.site.file, operation.site.line, name, operation.occurrence, phase)


def born(place: Place, kind: str, is_nan: bool) -> Origin:
    return Origin(place, kind, is_nan, next(serials))


def rank(origin: Origin) -> tuple[bool, int, int]:
    """What explains a NaN best comes first."""
    return not origin.is_nan, KINDS.index(origin.kind), origin.serial


def best(origins: list[Origin]) -> list[Origin]:
    """The best NaN and the best infinity, as far as there are any."""
    groups = [[it for it in origins if it.is_nan == is_nan] for is_nan in (True, False)]
    return [min(group, key=rank) for group in groups if group]


def passed_on(origin: Origin, is_nan: bool, place: Place, kind: str = COMPUTED) -> Origin:
    """The origin of what the operation at `place` makes of a value that has `origin`."""
    if origin.is_nan == is_nan:
        return origin
    # An infinity that the script spells is a mask, and the fault is in its use.
    if origin.kind in (DATA, UNSEEN):
        return born(place, kind, is_nan)
    return origin._replace(is_nan=True, became=place)


def explain(origins: list[Origin], is_nan: bool, place: Place, kind: str = COMPUTED) -> Origin:
    """The origin of an operation's NaN or infinity, given those of its inputs."""
    causes = [it for it in origins if is_nan or not it.is_nan]
    if not causes:
        return born(place, kind, is_nan)
    return passed_on(min(causes, key=rank), is_nan, place, kind)


class Flaws:
    """Which elements of an array are not finite."""

    def __init__(self, array: Array, is_finite: Array) -> None:
        nans = np.asarray(np.isnan(array))
        masks = {True: nans, False: np.asarray(~(is_finite | nans))}
        self.masks = {is_nan: mask for is_nan, mask in masks.items() if mask.any()}
        self.pattern = (array.shape, *(zlib.crc32(it.tobytes()) for it in masks.values()))
        self.start = array.__array_interface__["data"][0]
        self.end = self.start + array.nbytes

    def parts(self, origins: list[Origin]) -> list[Part]:
        return [Part(it, self.masks[it.is_nan]) for it in best(origins) if it.is_nan in self.masks]


def flaws_of(leaf: Leaf) -> Flaws | None:
    if type(leaf.value) in (int, bool):
        return None
    if type(leaf.value) is float and leaf.value - leaf.value == 0:
        return None
    array = leaf.array()
    if array.dtype.kind not in "fc":
        return None
    is_finite = np.isfinite(array)
    return None if is_finite.all() else Flaws(array, is_finite)


def odd_numbers(items: Any) -> list[Any]:
    """The NaNs and infinities among nested lists of Python's numbers."""
    if isinstance(items, (list, tuple)):
        return [number for item in items for number in odd_numbers(item)]
    return [] if items - items == 0 else [items]


class Recent(OrderedDict):  # type: ignore[type-arg]
    """A dictionary that forgets its oldest entries."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def put(self, key: Any, value: Any) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > self.limit:
            self.popitem(last=False)


class ByIdentity:
    """Something for each object, for as long as the object lives."""

    def __init__(self) -> None:
        self.living: dict[int, tuple[Any, Any]] = {}
        self.numbers = Recent(MOST_NUMBERS)  # which allow no weak reference

    def put(self, owner: Any, value: Any) -> None:
        key, living = id(owner), self.living
        try:
            living[key] = (weakref.ref(owner, lambda _: living.pop(key, None)), value)
        except TypeError:
            self.numbers.put(key, (owner, value))

    def get(self, owner: Any) -> Any:
        entry = self.living.get(id(owner)) or self.numbers.get(id(owner))
        return entry and entry[1]


class Ledger:
    """The parts of each value that is not finite. It holds nothing for a finite one."""

    def __init__(self) -> None:
        self.values = ByIdentity()
        # A library may hand out the same memory as a new object, as with `weight.data`.
        self.patterns = Recent(MOST_PATTERNS)
        self.writes: deque[tuple[int, int, list[Origin]]] = deque(maxlen=MOST_WRITES)

    def put(self, leaf: Leaf, flaws: Flaws, parts: list[Part], is_write: bool = False) -> None:
        origins = best([it.origin for it in parts])
        if isinstance(leaf.value, (list, tuple)):
            for number in odd_numbers(leaf.value):
                if not self.values.get(number):
                    self.values.put(number, (None, origins, None))
            return
        is_mixed = len(parts) > len(origins)
        self.values.put(leaf.value, (flaws.pattern, origins, parts if is_mixed else None))
        if not leaf.adapter:
            return
        self.patterns.put((flaws.start, flaws.pattern), origins)
        earlier = self.patterns.get(flaws.pattern, origins)
        is_same = [it.place[:3] for it in earlier] == [it.place[:3] for it in origins]
        self.patterns.put(flaws.pattern, origins if is_same else [])
        if is_write:
            self.writes.append((flaws.start, flaws.end, origins))

    def of_object(self, leaf: Leaf, flaws: Flaws) -> list[Part]:
        """What is known of this very object, if it has not changed since."""
        if isinstance(leaf.value, (list, tuple)):
            entries = filter(None, map(self.values.get, odd_numbers(leaf.value)))
            return flaws.parts([origin for entry in entries for origin in entry[1]])
        entry = self.values.get(leaf.value)
        if not entry or entry[0] not in (flaws.pattern, None):
            return []
        return entry[2] or flaws.parts(entry[1])

    def get(self, leaf: Leaf, flaws: Flaws) -> list[Part]:
        """The same, or else what is known of its memory, or of its pattern of flaws."""
        parts = self.of_object(leaf, flaws)
        if parts or not leaf.adapter:
            return parts
        origins = self.patterns.get((flaws.start, flaws.pattern))
        for start, end, written in reversed(self.writes):
            if not origins and start < flaws.end and flaws.start < end:
                origins = written
        return flaws.parts(origins or self.patterns.get(flaws.pattern, []))
