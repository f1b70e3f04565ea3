"""The two files of a trace: an event for each operation, and each distinct array once."""

from __future__ import annotations

import array as arrays
import os
import pickle
import struct
from typing import Any, NamedTuple

from . import digests
from .lazy import Array, np

HEADER = struct.Struct("<IQQ?")  # an event's length, track and turn, and whether it is required
PROTOCOL = 4
LARGEST_INLINE = 128  # bytes; the values of such an array are in its event
# The parts of the limit. Values that no rerun could compute again have a reserve.
FOR_VALUES, FOR_RESERVE, FOR_EVENTS = 0.6, 0.15, 0.25


class Summary(NamedTuple):
    """What a trace has of one leaf. A number of Python's stands for itself."""

    dtype: str
    layout: str  # NumPy's code for the type in which it is stored
    shape: tuple[int, ...]
    mark: int
    digest: int  # 0 for an input
    place: Any  # its bytes, or where they are in the file of values; None if they are not kept
    sketch: list[float] | None  # for an output whose values are not kept


class Event(NamedTuple):
    number: int  # the operations that began before it
    place: tuple[str, int, str]  # the file, the line and the operation's name
    inputs: dict[str, Any]  # by the leaf's path
    outputs: dict[str, Any]
    error: tuple[str, str] | None  # the exception's class and message
    # For each generator that it drew from: the state before, and a digest of the state after.
    draws: dict[str, tuple[bytes, int]]
    first_draw: tuple[str, int, str, int] | None  # the place and occurrence of a sampler within it
    is_compiled: bool
    is_whole: bool  # all its values are kept


class Writer:
    def __init__(self, folder: str, limit: int) -> None:
        self.folder = folder
        space = os.statvfs(folder)
        limit = min(limit, space.f_bavail * space.f_frsize * 3 // 4)
        self.room, self.reserve = limit * FOR_VALUES, limit * FOR_RESERVE
        self.room_for_events = limit * FOR_EVENTS
        # Unbuffered, so that a crash loses nothing.
        self.events = open(os.path.join(folder, "events"), "wb", buffering=0)
        self.values = open(os.path.join(folder, "values"), "wb", buffering=0)
        self.size = 0
        self.places: dict[Any, int] = {}  # by the layout, the shape, and a digest or a mark

    def has_room(self) -> bool:
        return self.room > 0

    def store(self, array: Array, is_wanted: bool, is_precious: bool) -> int | None:
        if is_wanted and self.room > 0:
            self.room -= array.nbytes
        if not is_wanted or self.room <= 0:
            if not is_precious or array.nbytes > self.reserve:
                return None
            self.reserve -= array.nbytes
        place, data = self.size, memoryview(digests.bytes_of(array))
        self.size += len(data)
        while data:
            data = data[self.values.write(data) :]
        return place

    def summarize(
        self, array: Array, dtype: str, mark: int, digest: int, keep: tuple[bool, bool]
    ) -> tuple[Any, ...]:
        """A Summary as a plain tuple. `keep` has the last arguments of store()."""
        kind = (array.dtype.str, array.shape)
        if array.nbytes <= LARGEST_INLINE:
            return (dtype, *kind, mark, digest, array.tobytes(), None)
        place = self.places.get((kind, digest or mark))
        if place is None:
            place = self.store(array, *keep)
        if place is not None:
            self.places[kind, mark] = self.places[kind, digest or mark] = place
        sketch = digests.sketch_of(array) if digest and place is None else None
        return (dtype, *kind, mark, digest, place, sketch)

    def add(self, track: int, turn: int, is_required: bool, event: Event) -> bool:
        """Returns False if the trace is full."""
        data = pickle.dumps(tuple(event), PROTOCOL)
        self.room_for_events -= HEADER.size + len(data)
        if self.room_for_events > 0:
            self.events.write(HEADER.pack(len(data), track, turn, is_required) + data)
        return self.room_for_events > 0


def as_summaries(stored: dict[str, Any]) -> dict[str, Any]:
    return {path: Summary(*it) if type(it) is tuple else it for path, it in stored.items()}


class Reader:
    def __init__(self, folder: str) -> None:
        self.events = open(os.path.join(folder, "events"), "rb")
        self.values = open(os.path.join(folder, "values"), "rb")
        self.offsets: dict[int, Any] = {}  # for each track, by turn; -1 for no event
        self.required = 0  # events that are, and have not been found
        self.index()

    def index(self) -> None:
        offset = 0
        while True:
            header = self.events.read(HEADER.size)
            if len(header) < HEADER.size:
                return
            length, track, turn, is_required = HEADER.unpack(header)
            offsets = self.offsets.setdefault(track, arrays.array("q"))
            offsets.extend([-1] * (turn + 1 - len(offsets)))
            offsets[turn] = offset
            self.required += is_required
            offset = self.events.seek(length, os.SEEK_CUR)

    def read(self, offset: int) -> tuple[Event, bool]:
        file = self.events.fileno()
        length, _, _, is_required = HEADER.unpack(os.pread(file, HEADER.size, offset))
        number, place, inputs, outputs, *rest = pickle.loads(
            os.pread(file, length, offset + HEADER.size)
        )
        return Event(number, place, as_summaries(inputs), as_summaries(outputs), *rest), is_required

    def take(self, track: int, turn: int) -> Event | None:
        offsets = self.offsets.get(track, ())
        if turn >= len(offsets) or offsets[turn] < 0:
            return None
        event, is_required = self.read(offsets[turn])
        offsets[turn] = -1
        self.required -= is_required
        return event

    def first_left(self) -> Event | None:
        """The first required event that was never taken."""
        if not self.required:
            return None
        left = sorted(it for offsets in self.offsets.values() for it in offsets if it >= 0)
        return next(event for event, is_required in map(self.read, left) if is_required)

    def array(self, summary: Any) -> Array:
        """The values of a Summary or a number; None if they were not kept."""
        if not isinstance(summary, Summary):
            return np.asarray(summary)
        data = summary.place
        if data is None:
            return None
        if not isinstance(data, bytes):
            self.values.seek(data)
            count = int(np.prod(summary.shape, dtype="int64"))
            data = self.values.read(count * np.dtype(summary.layout).itemsize)
        if not data:
            return np.empty(summary.shape, summary.layout)
        return np.frombuffer(data, summary.layout).reshape(summary.shape)
