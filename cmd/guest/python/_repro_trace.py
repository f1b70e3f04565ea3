"""Logs what a script asks of libraries, for `repro minimize`.

reducer/instrument.py makes the script call this, and reducer/trace.py reads the log, which
takes over standard output. An operation is logged before it is done, so a crash is there too.
"""

from __future__ import annotations

import _operator
import builtins
import os
import sys

from _repro_origins import (
    CONTAINERS,
    Origin,
    Origins,
    home_of,
    is_framework,
    is_own,
    is_shared,
    path,
)
from _repro_values import SCALARS, describe, holds, is_array, is_array_scalar, literal, outline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator, Sequence

    Names = Sequence[Any]  # for each operand, its `variable` in Origins.find()

MOST_OPERATIONS = 50000
MOST_LOGGED = 16 << 20
DEEPEST_ARITHMETIC = 3
MOST_ITEMS = 64
MOST_COUNTED = 512
MANY_MODULES = 50
# Other built-ins only move the script's own values around.
EVALUATING = set(
    "abs all any bool complex divmod float format hash int len max min open pow print repr round "
    "str sum".split()
)
PASSIVE = {"enumerate", "zip", "isinstance", "hasattr", "range", "map", "filter", "type", "dict"}
LAYER_SWITCHES = {"eval", "train", "to", "half", "float", "double", "bfloat16", "cuda", "cpu"}


def is_lazy(items: Any) -> bool:
    return type(items).__name__ in ("generator", "map", "filter", "dict_values")


class Tracer:
    def __init__(self) -> None:
        self.log = self.output = -1
        self.room = self.count = self.heard = self.errors = 0
        self.evidence = b""
        self.origins = Origins(self.make)
        self.ran: dict[int, int] = {}
        self.imports: set[int] = set()
        self.values: dict[int, str] = {}
        self.files: dict[int, list[str]] = {}
        self.error = 0
        self.seeks_nan = False

    def start(self, module: str, evidence: str, files: dict[int, list[str]], crashes: bool) -> None:
        """`files` has the constants of each call that may be the names of files."""
        self.files = files
        self.seeks_nan = not crashes  # or reading an array might be what crashes
        if module != "__main__":
            return
        self.log, self.room, self.evidence = os.dup(1), MOST_LOGGED, evidence.encode()
        place = "/tmp/.repro-output" if evidence else os.devnull
        self.output = os.open(place, os.O_RDWR | os.O_CREAT | os.O_APPEND)
        os.dup2(self.output, 1)
        os.dup2(self.output, 2)

    def say(self, *words: object) -> None:
        if self.log >= 0:
            line = "\t".join(map(str, words)).encode(errors="replace") + b"\n"
            self.room -= os.write(self.log, line)

    def is_recording(self) -> bool:
        return self.room > 0 and self.count < MOST_OPERATIONS

    def begin(self, how: str, site: int, texts: Sequence[str]) -> int:
        self.count += 1
        number = os.getpid() * 10**6 + self.count
        self.say("begin", number, how, site, *texts)
        return number

    def make(self, value: Any) -> str:
        number = self.begin("made", -1, [])
        self.say("end", number, "computed" * is_array(value), describe(value, False))
        return f"_{number}"

    def spell(self, names: Names, operands: Sequence[Any]) -> list[str]:
        self.origins.computed = False
        return list(map(self.origins.spell, operands, names))

    def blame(self, number: int, error: BaseException) -> None:
        self.errors += id(error) != self.error
        self.error = id(error)
        if self.errors < MOST_OPERATIONS:
            self.say("fail", number, self.errors)

    def listen(self, number: int) -> None:
        size = os.fstat(self.output).st_size if self.evidence else 0
        if size > self.heard:
            start, self.heard = max(self.heard - len(self.evidence), 0), size
            if self.evidence in os.pread(self.output, size - start, start):
                self.evidence = b""
                self.say("print", number)

    def record(
        self, how: str, site: int, names: Names, do: Callable[..., Any], operands: Sequence[Any]
    ) -> Any:
        texts, origins = self.spell(names, operands), self.origins
        computed, subject = origins.computed, origins.find(operands[0])
        number, loaded = self.begin(how, site, texts), len(sys.modules)
        try:
            result = do(*operands)
        except (Exception, SystemExit) as error:
            if not isinstance(error, StopIteration):
                self.blame(number, error)
            raise
        self.listen(number)
        read = bool(subject and subject.read and how == "member") or self.reads(site, how, operands)
        receiver = getattr(operands[0], "__self__", None) if how == "call" else None
        same = type(result) not in SCALARS and any(result is it for it in (*operands, receiver))
        flags = {"computed": computed, "read": read, "same": same, "none": result is None}
        self.say(
            "end",
            number,
            " ".join(filter(flags.get, flags)),
            describe(result, read, self.seeks_nan),
        )
        self.keep(result, Origin(f"_{number}", computed, read))
        if result is None and how != "member":
            origins.remember("", None, None)
        if len(sys.modules) > loaded + MANY_MODULES:
            self.say("loaded", number, list(sys.modules)[loaded], list(sys.modules)[-1])
        return result

    def reads(self, site: int, how: str, operands: Sequence[Any]) -> bool:
        """Whether a call names a file."""
        names = [it for it in operands if isinstance(it, (str, os.PathLike))]
        names += self.files.get(site, [])
        return how == "call" and holds(lambda: any(map(os.path.isfile, names)))

    def keep(self, result: Any, origin: Origin, depth: int = 2) -> None:
        origins = self.origins
        is_data = (
            isinstance(result, (*SCALARS, *CONTAINERS)) or "Namespace" in type(result).__name__
        )
        if type(result) in SCALARS:
            # How a setting came about is of no interest, unless it came to nothing.
            is_zero = type(result) is int and result == 0
            origins.remember("", result, origin if origin.computed or is_zero else None)
        # NumPy has but one True, whichever operation yields it.
        is_known = origins.find(result) and not is_array_scalar(result)
        if is_shared(result) or is_known or (is_data and not origin.computed):
            return
        origins.learn(result, origin)
        if hasattr(type(result), "named_parameters") and not is_own(result):
            origins.layers.append(result)
        if depth and isinstance(result, CONTAINERS) and len(result) <= MOST_ITEMS:
            for key, item in result.items() if isinstance(result, dict) else enumerate(result):
                if type(item) not in SCALARS and literal(key):
                    self.keep(item, self.part_of(origin, key, item), depth - 1)

    def part_of(self, whole: Origin, key: Any, item: Any) -> Origin:
        def log() -> str:
            number = self.begin("item", -1, [whole.spelled(), literal(key)])
            self.say("end", number, "computed", description)
            return f"_{number}"

        description, part = describe(item, False, self.seeks_nan), Origin("", True)
        part.pending = log
        return part

    def pass_over(
        self, how: str, site: int, names: Names, do: Callable[..., Any], operands: Sequence[Any]
    ) -> Any:
        """Do what is the script's own affair. It is logged only if it fails."""
        try:
            result = do(*operands)
        except (Exception, SystemExit) as error:
            if id(error) != self.error and self.errors < MOST_OPERATIONS:
                self.blame(self.begin(how, site, self.spell(names, operands)), error)
            raise
        if self.values.get(site) != "" and self.is_recording():
            origin = self.origins.find(result, "")
            text = "" if origin and origin.computed else literal(result)
            if site not in self.values or self.values[site] != text:
                self.values[site] = "" if site in self.values else text
                self.say("value", site, self.values[site])
        return result

    def call(self, site: int, names: Names, do: Callable[..., Any], *operands: Any) -> Any:
        callee, origins = operands[0], self.origins
        if not self.is_recording():
            return self.pass_over("call", site, names, do, operands)
        if is_own(callee) and isinstance(callee, type):
            number = self.begin("own", site, self.spell(names, operands))
            result = self.pass_over("call", site, names, do, operands)
            self.say("end", number, "", {})
            if not origins.find(result) and not isinstance(result, CONTAINERS):
                origins.learn(result, Origin(f"_{number}", False))
            return result
        if (
            any(callee is it for it in (sum, min, max))
            and len(operands) > 1
            and is_lazy(operands[1])
        ):
            operands = (callee, list(operands[1]), *operands[2:])
        if self.is_library_call(names, operands):
            return self.record("call", site, names, do, operands)
        for value, name in zip(operands[1:], names[1:]):
            if type(value) in SCALARS:
                origins.remember("*", value, origins.find(value, name))
        if callee is zip or callee is enumerate:
            operands = (callee, *(self.iterate(site, it) for it in operands[1:]))
        result = self.pass_over("call", site, names, do, operands)
        owner = getattr(callee, "__self__", None)
        if is_own(owner) and not is_own(callee):
            return self.after_inherited(site, names, operands, result)
        return result

    def is_library_call(self, names: Names, operands: Sequence[Any]) -> bool:
        callee, follows = operands[0], self.origins.is_followed
        name = getattr(callee, "__name__", "") if not follows(callee) else ""
        if not name or is_own(callee):
            return follows(callee)
        if getattr(builtins, name, None) is callee:
            first = len(operands) > 1 and follows(operands[1])
            return name in EVALUATING or (first and name not in PASSIVE)
        owner = getattr(callee, "__self__", None)
        if isinstance(owner, str):
            return any(map(follows, operands[1:], names[1:]))
        return follows(owner) or bool(home_of(callee))

    def after_inherited(self, site: int, names: Names, operands: Sequence[Any], result: Any) -> Any:
        """The script's model stands for the framework's layers that are in it."""
        method, origins = operands[0], self.origins
        inside = getattr(method.__self__, "sublayers", getattr(method.__self__, "modules", None))
        if method.__name__ in LAYER_SWITCHES and callable(inside):
            for layer in filter(origins.is_followed, inside()):
                texts = [f"{origins.spell(layer)}.{method.__name__}"]
                number = self.begin("call", site, texts + self.spell(names[1:], operands[1:]))
                self.say("end", number, "computed same", {})
        if method.__name__ == "parameters" and not isinstance(result, list):
            items = list(result)
            result, origin = iter(items), Origin("", True)
            origin.pending = lambda: origins.spell(items)
            origins.learn(result, origin)
        return result

    def member(self, site: int, names: Names, do: Callable[..., Any], *operands: Any) -> Any:
        if self.is_recording() and self.origins.is_followed(operands[0]):
            return self.record("member", site, names, do, operands)
        result = self.pass_over("member", site, names, do, operands)
        if type(result) in SCALARS:
            self.origins.remember("", result, None)
        return result

    def attribute(self, site: int, names: Names, do: Callable[..., Any], owner: Any) -> Any:
        """`names` has the attribute's too. A path or a method is no operation, only a name."""
        origins, name = self.origins, names[1]
        origin = origins.find(owner)
        if not origins.is_followed(owner):
            result = self.pass_over("member", site, names, do, [owner])
            if type(result) in SCALARS:
                origins.remember("", result, origins.find(result, name))
            return result
        is_path = bool(origin and origin.is_path)
        if not is_path and not callable(getattr(type(owner), name, None)):
            return self.member(site, names, do, owner)
        result = self.pass_over("member", site, names, do, [owner])
        computed = not origin or origin.computed
        if is_shared(result) or (isinstance(result, CONTAINERS) and not computed):
            origins.remember("", result, None)
        elif self.is_recording() and not (is_path and origins.find(result)):
            found = path(f"{origins.spell(owner)}.{name}", computed)
            (origins.learn if is_path else origins.learn_method)(result, found)
        return result

    def operate(self, site: int, names: Names, do: Callable[..., Any], *operands: Any) -> Any:
        origins = self.origins
        if not self.is_recording():
            return self.pass_over("operate", site, names, do, operands)
        filling = [it for many in operands if type(many) is tuple for it in many[:MOST_ITEMS]]
        if any(map(origins.is_followed, operands, names)) or any(map(origins.is_followed, filling)):
            return self.record("operate", site, names, do, operands)
        is_arithmetic = all(type(it) in (int, float) for it in operands)
        origin = self.arithmetic(site, names, operands) if is_arithmetic else None
        result = self.pass_over("operate", site, names, do, operands)
        if type(result) in SCALARS:
            origins.remember("", result, origin)
        return result

    def arithmetic(self, site: int, names: Names, operands: Sequence[Any]) -> Origin:
        """Where it would nest too deeply, it starts again from its operands' values.

        A zero keeps its own arithmetic for longer, as that may be the cause of the failure.
        """
        depths = [it.depth if it else 0 for it in map(self.origins.find, operands, names)]
        if sum(depths) >= DEEPEST_ARITHMETIC:
            depths = [
                depth if value == 0 and depth < 2 * DEEPEST_ARITHMETIC else 0
                for value, depth in zip(operands, depths)
            ]
        texts = [
            self.origins.spell(value, name) if depth else literal(value)
            for value, name, depth in zip(operands, names, depths)
        ]
        origin = Origin(f"__op__({site}, {', '.join(texts)})", False)
        origin.depth = sum(depths) + 1
        return origin

    def update(self, site: int, names: Names, operator: str, target: Any, value: Any) -> Any:
        is_changed = self.is_recording() and self.origins.is_followed(target)
        if type(target) in CONTAINERS and not is_changed:
            return getattr(_operator, operator)(target, value)
        return self.operate(site, names, getattr(_operator, operator), target, value)

    def check(self, site: int, name: str, value: Any) -> Any:
        if self.is_recording():
            self.say("end", self.begin("check", site, self.spell([name], [value])), "", {})
        return value

    def named(self, name: str, variable: str, value: Any) -> Any:
        """`name = value`, which was called `variable`."""
        origin = self.origins.find(value, variable)
        if type(value) in SCALARS:
            self.origins.remember(name, value, origin)
        if origin and origin.text[1:].isdigit() and self.is_recording():
            self.say("name", origin.text[1:], name)
        return value

    def imported(self, site: int, module: str, values: dict[str, Any]) -> None:
        computed = is_framework(module)
        if site not in self.imports:
            self.imports.add(site)
            self.say("end", self.begin("import", site, list(values)), "computed" * computed, {})
        for name, value in values.items():
            if not is_shared(value) and not name.startswith("__") and not is_own(value):
                self.origins.learn(value, path(name, computed))

    def sample(self, site: int, index: Any, value: Any) -> Any:
        """What a `__getitem__` returns."""
        if self.is_recording() and type(index) is int:
            self.say("sample", site, index, outline(value))
        return value

    def at(self, site: int) -> None:
        """A block begins. A high count is logged seldom, as a bound on what it may come to."""
        count = self.ran[site] = self.ran.get(site, 0) + 1
        if count < MOST_COUNTED:
            self.say("ran", site, count)
        elif count & (count - 1) == 0:
            self.say("ran", site, count * 2)

    def iterate(self, site: int, items: Any) -> Any:
        origin = self.origins.find(items)
        is_computed = origin.computed and not origin.is_path if origin else is_array(items)
        return self.follow(site, items) if is_computed and self.is_recording() else items

    def follow(self, site: int, items: Any) -> Iterator[Any]:
        if isinstance(items, (list, tuple)) or (is_array(items) and len(items.shape)):
            for place in range(len(items)):
                step = self.record if self.is_recording() else self.pass_over
                yield step("item", site, ("", None), _operator.getitem, (items, place))
            return
        iterator = self.record("iter", site, ("",), iter, [items])
        while True:
            step = self.record if self.is_recording() else self.pass_over
            try:
                item = step("next", site, ("",), next, [iterator])
            except StopIteration:
                return
            yield item

    def within(self, site: int, manager: Any) -> Any:
        is_followed = self.is_recording() and self.origins.is_followed(manager)
        return Context(self, site, manager) if is_followed else manager

    def into(self, site: int, owner: Any) -> Any:
        is_followed = self.is_recording() and self.origins.is_followed(owner)
        return Target(self, site, owner) if is_followed else owner


class Context:
    def __init__(self, tracer: Tracer, site: int, manager: Any) -> None:
        self.tracer, self.site, self.manager = tracer, site, manager

    def __enter__(self) -> Any:
        return self.tracer.record(
            "enter", self.site, ("",), type(self.manager).__enter__, [self.manager]
        )

    def __exit__(self, *ending: Any) -> Any:
        self.tracer.say("exit", self.site)
        return self.manager.__exit__(*ending)


class Target:
    """Stands for the object in `object[index] = value` and `object.name = value`."""

    def __init__(self, tracer: Tracer, site: int, owner: Any) -> None:
        def store(how: str, do: Callable[..., Any], key: Any, value: Any) -> None:
            tracer.record(how, site, ("", None, ""), do, (owner, key, value))

        vars(self)["store"] = store

    def __setitem__(self, index: Any, value: Any) -> None:
        vars(self)["store"]("setitem", _operator.setitem, index, value)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)["store"]("setattr", setattr, name, value)
