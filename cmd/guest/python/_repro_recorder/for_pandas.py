"""The numeric columns of pandas. They are read, and never changed."""

from __future__ import annotations

from typing import Any

from .adapter import Adapter
from .lazy import Array

MOST_COLUMNS = 200


class Pandas(Adapter):
    def is_tensor_class(self, kind: type) -> bool:
        return False

    def state(self, value: Any) -> list[tuple[str, Any]] | None:
        if isinstance(value, self.module.DataFrame):
            columns = [(str(name), column) for name, column in value.items()][:MOST_COLUMNS]
        elif isinstance(value, (self.module.Series, self.module.Index)):
            columns = [("values", value)]
        else:
            return []
        return [(name, read_only(it)) for name, it in columns if it.dtype.kind in "biufc"]


def read_only(column: Any) -> Array:
    array = column.to_numpy().view()
    array.flags.writeable = False
    return array


ADAPTER = Pandas
