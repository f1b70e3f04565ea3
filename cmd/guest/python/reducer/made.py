"""Source for an array made in place, from a description by _repro_values.describe()."""

from __future__ import annotations

import re
from typing import Any

from _repro_frameworks import PROJECTS

from .names import spell_module
from .tree import Node, expression

LIBRARIES = {project["module"]: project for project in PROJECTS}
# The key of frameworks.conf for each form: ones, random values, given data.
FORMS = ("array-ones", "array-random", "array-data")
ONES, RANDOM, DATA = range(3)


def can_make(description: dict[str, Any], form: int) -> bool:
    library = LIBRARIES.get(description.get("library", ""), {})
    if not re.fullmatch(r"bool|(b?float|u?int|complex)\d+", description.get("dtype", "bool")):
        return False
    if form == RANDOM and ("float" not in description.get("dtype", "") or description["scalar"]):
        return False
    return bool(FORMS[form] in library and (form != DATA or description.get("data")))


def made(tree: Node, description: dict[str, Any], form: int) -> Node:
    library, dtype = LIBRARIES[description["library"]], description.get("dtype", "")
    module, shape = spell_module(tree, library["module"]), description.get("shape", ())
    if description.get("scalar"):
        return expression(f"{module}.{dtype}({description['data'] if form == DATA else 1})")
    options = ""
    if dtype and dtype != library.get("array-default-dtype", "float32"):
        spelling = library.get("array-dtype", "{m}.{dtype}")
        options = ", dtype=" + spelling.format(m=module, dtype=dtype)
    lengths = ", ".join(map(str, shape))
    return expression(
        library[FORMS[form]].format(
            m=module,
            shape=shape,
            length_or_shape=shape[0] if len(shape) == 1 else shape,
            lengths=lengths,
            sizes=lengths or "()",
            list=list(shape),
            data=description.get("data"),
            options=options + ", requires_grad=True" * description.get("grad", False),
        )
    )
