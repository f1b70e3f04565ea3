"""An operation as source code."""

from __future__ import annotations

import re
import sys
from typing import Any, Mapping, NamedTuple

from .adapter import Adapter, adapter_of_class, holds_tensors
from .lazy import Array
from .leaves import Leaf
from .operation import Operation

SYMBOLS = dict(
    pair.split(":")
    for pair in """add:+ sub:- mul:* truediv:/ floordiv:// mod:% pow:** matmul:@ lshift:<<
    rshift:>> and:& or:| xor:^ eq:== ne:!= lt:< le:<= gt:> ge:>= neg:- invert:~""".split()
)
LARGEST_COPY = 1 << 20  # elements; a larger input is taken not to change
NAMES = "xyzuvw"
# In a template: a tensor, and an integer that may be the length of an axis.
TENSOR, INTEGER = re.compile(r"\0T(\d+)\0"), re.compile(r"\0I(\d+)\0")


class Tensor(NamedTuple):
    path: str
    array: Array
    dtype: str
    adapter: Adapter


def spell_values(array: Array) -> str:
    """A nested list, with the fewest digits that give each value back."""
    if array.ndim:
        return "[" + ", ".join(map(spell_values, array)) + "]"
    text = str(array[()]).strip("()")
    return f'float("{text}")' if text.lstrip("-") in ("nan", "inf") else text


def public_name(value: Any) -> tuple[str, str]:
    """For a function, a class or a type of tensor: its shortest dotted name, and an import."""
    name = getattr(value, "__name__", None) or str(value).rpartition(".")[2].lower()
    home = getattr(value, "__module__", None) or type(value).__module__
    if home == "builtins":
        return name, ""
    parts = home.split(".")
    homes = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
    for module in [homes[0], f"{parts[0]}.nn", f"{parts[0]}.nn.functional", *homes[1:]]:
        if getattr(sys.modules.get(module), name, None) is value and module != "__main__":
            return f"{module}.{name}", f"import {module}"
    raise ValueError(name)


class Call:
    """Raises ValueError for an operation that source code cannot say."""

    def __init__(self, operation: Operation, layers: Mapping[Any, Call]) -> None:
        self.tensors: list[Tensor] = []
        self.imports: list[str] = []
        self.setup: list[str] = []  # statements that make a layer
        self.is_statement = False
        self.template = self.spell_operation(operation, layers)

    def add_tensor(self, value: Any, path: str) -> str:
        adapter = adapter_of_class(type(value))
        leaf = Leaf(path, value, adapter, False)
        array = leaf.array()
        if not adapter or array.dtype.kind not in "biufc":
            raise ValueError(path)
        copy = array.copy() if array.size <= LARGEST_COPY else array
        self.tensors.append(Tensor(path, copy, leaf.dtype(array), adapter))
        self.imports.append(adapter.import_statement)
        return f"\0T{len(self.tensors) - 1}\0"

    def spell(self, value: Any, path: str) -> str:
        if holds_tensors(type(value)):
            return self.add_tensor(value, path)
        if type(value) is int and value > 3:
            return f"\0I{value}\0"
        if type(value) is float and repr(value).lstrip("-") in ("nan", "inf"):
            return f'float("{value}")'
        if value is None or type(value) in (bool, int, float, complex, str, slice, type(...)):
            return repr(value)
        if isinstance(value, (list, tuple)) and len(value) <= 1000:
            items = ", ".join(self.spell(it, f"{path}[{at}]") for at, it in enumerate(value))
            return (
                f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
            )
        if type(value).__module__.startswith("numpy") and hasattr(value, "kind"):
            return repr(value.name)
        return self.spell_name(value)

    def spell_name(self, value: Any) -> str:
        name, statement = public_name(value)
        self.imports.append(statement)
        return name

    def spell_operation(self, operation: Operation, layers: Mapping[Any, Call]) -> str:
        if operation.function is getattr:
            return f"{self.spell(operation.args[0], 'args[0]')}.{operation.args[1]}"
        is_operator = getattr(operation.function, "__module__", "") == "_operator"
        callee = "" if is_operator else self.spell_callee(operation, layers)
        args = [self.spell(it, f"args[{at}]") for at, it in enumerate(operation.args)]
        if is_operator:
            return self.spell_operator(operation.name, args)
        args += [
            f"{key}={self.spell(it, f'named[{key!r}]')}" for key, it in operation.named.items()
        ]
        return f"{callee}({', '.join(args)})"

    def spell_operator(self, name: str, args: list[str]) -> str:
        if name == "getitem":
            return f"{args[0]}[{args[1]}]"
        if name in SYMBOLS:
            return f"({SYMBOLS[name] * (len(args) == 1)}{f' {SYMBOLS[name]} '.join(args)})"
        self.is_statement = True
        if name == "setitem":
            return f"{args[0]}[{args[1]}] = {args[2]}"
        if name[1:] not in SYMBOLS:
            raise ValueError(name)
        return f"{args[0]} {SYMBOLS[name[1:]]}= {args[1]}"

    def spell_callee(self, operation: Operation, layers: Mapping[Any, Call]) -> str:
        site, subject = operation.site, operation.subject
        adapter = adapter_of_class(type(subject))
        if holds_tensors(type(subject)) and site.attribute:
            return f"{self.add_tensor(subject, 'self')}.{site.attribute}"
        if adapter and adapter.is_layer(subject):
            return self.spell_layer(subject, adapter, layers.get(subject))
        if site.full_name:
            self.imports.append(site.import_statement)
            return site.full_name
        return self.spell_name(operation.function)

    def spell_layer(self, layer: Any, adapter: Adapter, made: Call | None) -> str:
        if made:
            self.imports += made.imports
            text = INTEGER.sub(r"\1", made.template)
        else:  # a layer shows itself much as it is made
            text = f"{self.spell_name(type(layer))}({repr(layer).partition('(')[2]}"
        self.setup.append(f"layer = {text}")
        if getattr(layer, "training", True) is False:
            self.setup.append("layer.eval()")
        state = [
            f'"{name}": {self.add_tensor(it, name)}' for name, it in adapter.state(layer) or []
        ]
        if state:
            self.setup.append(adapter.spell_loading("layer", "{" + ", ".join(state) + "}"))
        return "layer"

    def import_lines(self) -> list[str]:
        """`import a.b` makes `import a` needless."""
        wanted = list(dict.fromkeys(filter(None, self.imports)))
        return [it for it in wanted if not any(other.startswith(it + ".") for other in wanted)]

    def script(
        self, arrays: list[Array], numbers: dict[int, int], found: dict[str, Any], path: str
    ) -> str:
        """With other values for the tensors. `path` says what to print. "" if it cannot be."""
        texts = [it.adapter.spell(spell_values(a), it.dtype) for it, a in zip(self.tensors, arrays)]
        paths = [it.path for it in self.tensors]
        is_backward = found["phase"] == "backward"
        if self.is_statement and not is_backward:
            path = "args[0]"
        lines = self.import_lines()
        is_inline = len(texts) == 1 and path not in paths and len(texts[0]) < 60
        for at in range(0 if is_inline else len(texts)):
            name = NAMES[at] if len(texts) <= len(NAMES) else f"x{at}"
            lines.append(f"{name} = {texts[at]}")
            texts[at] = name

        def fill(template: str) -> str:
            text = INTEGER.sub(lambda it: str(numbers.get(int(it[1]), it[1])), template)
            return TENSOR.sub(lambda it: texts[int(it[1])], text)

        lines += map(fill, self.setup)
        call = fill(self.template)
        adapter = self.tensors[0].adapter if self.tensors else None
        if path in paths and adapter:
            name = texts[paths.index(path)]
            steps = adapter.spell_gradient(name, call, " ** 2") if is_backward else ([call], name)
            if not steps:
                return ""
            lines, shown = lines + steps[0], steps[1]
        elif path.startswith("result") and not is_backward:
            shown = call + path[len("result") :]
        else:
            return ""
        return "\n".join([*lines, f"print({self.spell_shown(shown, found)})", ""])

    def spell_shown(self, value: str, found: dict[str, Any]) -> str:
        if found["kind"] == "exception" or found.get("is_number"):
            return value
        if "index" not in found:
            return f"{value}.{found['kind']}"
        adapter = self.tensors[0].adapter if self.tensors else None
        return adapter.spell_list(value) if adapter else f"{value}.tolist()"
