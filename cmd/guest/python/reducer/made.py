"""Source for an array made in place, from a description by _repro_values.describe()."""

from __future__ import annotations

import re
from typing import Any

from .names import spell_module
from .tree import Node, expression

# For each library, with the shape or the data, and the options: ones, random values, given data.
FORMS = {
    "numpy": (
        "{m}.ones({shape}{options})",
        "{m}.random.rand({sizes})",
        "{m}.array({data}{options})",
    ),
    "torch": (
        "{m}.ones({sizes}{options})",
        "{m}.rand({sizes}{options})",
        "{m}.tensor({data}{options})",
    ),
    "paddle": (
        "{m}.ones({list}{options})",
        "{m}.rand({list}{options})",
        "{m}.to_tensor({data}{options})",
    ),
    "mindspore": ("{m}.ops.ones({shape}{options})", "", "{m}.Tensor({data}{options})"),
    "tensorflow": ("{m}.ones({list}{options})", "", "{m}.constant({data}{options})"),
    "pandas": ("", "", "{m}.DataFrame({data})"),
}
ONES, RANDOM, DATA = range(3)
NAME_DTYPES_AS_TEXT = ("numpy", "paddle")


def can_make(description: dict[str, Any], form: int) -> bool:
    forms = FORMS.get(description.get("library", ""), ("", "", ""))
    if not re.fullmatch(r"bool|(b?float|u?int|complex)\d+", description.get("dtype", "bool")):
        return False
    if form == RANDOM and ("float" not in description.get("dtype", "") or description["scalar"]):
        return False
    return bool(forms[form] and (form != DATA or description.get("data")))


def made(tree: Node, description: dict[str, Any], form: int) -> Node:
    library, dtype = description["library"], description.get("dtype", "")
    module, shape = spell_module(tree, library), description.get("shape", ())
    if description.get("scalar"):
        return expression(f"{module}.{dtype}({description['data'] if form == DATA else 1})")
    options = ""
    if dtype and dtype != ("float64" if library == "numpy" else "float32"):
        options = ", dtype=" + (
            repr(dtype) if library in NAME_DTYPES_AS_TEXT else f"{module}.{dtype}"
        )
    return expression(
        FORMS[library][form].format(
            m=module,
            shape=shape[0] if len(shape) == 1 and library == "numpy" else shape,
            sizes=", ".join(map(str, shape)) or "()" * (library == "torch"),
            list=list(shape),
            data=description.get("data"),
            options=options + ", requires_grad=True" * description.get("grad", False),
        )
    )
