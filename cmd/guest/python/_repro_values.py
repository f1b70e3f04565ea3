"""What can be said of a value in any framework, without importing one. For `repro minimize`."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

SCALARS = (bool, int, float, complex, str, bytes, type(None))
ARRAYS = {"ndarray", "generic", "Tensor", "EagerTensor", "VarBase"}
MOST_ELEMENTS = 20000
INFINITY = float("inf")


def is_array(value: Any) -> bool:
    return any(it.__name__ in ARRAYS for it in type(value).__mro__) and hasattr(value, "shape")


def is_array_scalar(value: Any) -> bool:
    return any(it.__name__ == "generic" for it in type(value).__mro__)


def library_of(value: Any) -> str:
    base = next((it for it in type(value).__mro__ if it.__name__ in ARRAYS), type(value))
    return str(base.__module__).split(".")[0]


def holds(question: Callable[[], Any]) -> bool:
    """Not every array can be asked: it may hold text, be sparse, or be a graph's symbol."""
    try:
        return bool(question())
    except Exception:
        return False


def is_floating(value: Any) -> bool:
    return is_array(value) and "float" in str(value.dtype).lower()


def has_nan(value: Any) -> bool:
    if isinstance(value, float):
        return bool(value != value)
    return is_floating(value) and holds(lambda: (value != value).any())


def array_traits(array: Any) -> dict[str, bool]:
    if 0 in tuple(array.shape):
        return {"empty": True}
    if not is_floating(array) and "int" not in str(array.dtype).lower():
        return {}
    return {
        "zeros": holds(lambda: (array == 0).all()),
        "negative": holds(lambda: (array < 0).any()),
        "nan": has_nan(array),
        "infinite": holds(lambda: (array == INFINITY).any() or (array == -INFINITY).any())
        if is_floating(array)
        else False,
    }


def traits(value: Any, depth: int = 3) -> set[str]:
    """The ways in which a value is degenerate, each of which is a reason of its own to fail."""
    if is_array(value):
        found = array_traits(value)
    elif isinstance(value, (list, tuple, dict)):
        items = list(value.values() if isinstance(value, dict) else value)[:32] if depth else []
        inside = set().union(*(traits(it, depth - 1) for it in items)) if value else {"empty"}
        # A model's state has zeros in it until it is trained.
        return inside - {"zeros"} if isinstance(value, dict) else inside
    elif isinstance(value, (int, float)) and not isinstance(value, bool):
        found = {"zero": value == 0, "nan": value != value, "infinite": abs(value) == INFINITY}
    else:
        found = {"none": value is None, "own": type(value).__module__ == "__main__"}
    return {name for name, present in found.items() if present}


def harmless_like(value: Any) -> Any:
    """Ones, or an identity matrix, in place of an array of floats."""
    try:
        library = sys.modules[library_of(value)]
        ones, shape = library.ones_like(value), tuple(value.shape)
        if len(shape) > 1 and shape[-1] == shape[-2]:
            ones = library.tril(library.triu(ones))
        # New values would also cut it from its graph, which cures other bugs.
        in_graph = getattr(value, "requires_grad", not getattr(value, "stop_gradient", True))
        return ones if is_floating(value) and not in_graph else value
    except Exception:
        return value


def literal(value: Any, room: int = 16) -> str:
    """Source for plain data of up to `room` items; nothing for anything else."""
    if type(value) is float and not abs(value) < INFINITY:
        return f"float('{value}')"
    if type(value) in SCALARS:
        return repr(value) if sys.getsizeof(value) < 100 * room else ""
    if not isinstance(value, (list, tuple, dict)) or len(value) > room:
        return ""
    items = [literal(it, room // len(value)) for it in items_of(value)]
    return display(value, items) if all(items) else ""


def items_of(container: Any) -> Any:
    """A dict's are its keys and values in turn."""
    return (
        [at for it in container.items() for at in it] if isinstance(container, dict) else container
    )


def display(container: Any, items: list[str]) -> str:
    if isinstance(container, dict):
        return "{" + ", ".join(map("{}: {}".format, items[::2], items[1::2])) + "}"
    inside = "".join(it + ", " for it in items)
    return f"({inside})" if isinstance(container, tuple) else f"[{inside}]"


def contents(array: Any) -> str:
    count = 1
    for length in array.shape:
        count *= length
    if not 0 <= count <= MOST_ELEMENTS:
        return ""
    data = array.tolist() if hasattr(array, "tolist") else array.numpy().tolist()
    return literal(data, MOST_ELEMENTS)


def describe(value: Any, with_contents: bool, with_nan: bool = False) -> dict[str, Any]:
    """Enough to make its like; reducer/made.py reads this."""
    try:
        if is_array(value):
            return {
                "library": library_of(value),
                "shape": tuple(map(int, value.shape)),
                "dtype": str(value.dtype).split(".")[-1].split(" ")[-1].strip("'>").lower(),
                "scalar": is_array_scalar(value),
                "grad": getattr(value, "requires_grad", False) is True,
                "nan": with_nan and has_nan(value),
                "data": contents(value) if with_contents else "",
            }
        if with_contents and type(value).__name__ == "DataFrame":
            return {"library": "pandas", "data": literal(value.to_dict("list"), MOST_ELEMENTS)}
        return {"literal": literal(value), "nan": has_nan(value)}
    except Exception:
        return {}


def outline(value: Any) -> str:
    """Source for a data set's sample, with a description in place of each array."""
    if is_array(value):
        return f"__made__({describe(value, False)})"
    if not isinstance(value, (list, tuple, dict)) or len(value) > 16:
        return literal(value) or "None"
    return display(value, list(map(outline, items_of(value))))
