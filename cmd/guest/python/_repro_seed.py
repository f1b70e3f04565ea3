"""Seed each library as it is imported, as if the script had done so straight after."""

import os
import sys

from _repro_frameworks import PROJECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from _repro_imports import ImportWatcher


def seed_functions() -> "dict[str, str]":
    """Each module to wait for, and the function in it to call. The frameworks come last."""
    functions = {"random": "seed"}
    for project in sorted(PROJECTS, key=lambda project: project.get("kind") == "framework"):
        if "seed" in project:
            module = project.get("seed-module", project["module"])
            functions[module] = f"{project['module']}.{project['seed']}"[len(module) + 1 :]
    return functions


SEED_FUNCTIONS = seed_functions()

# Generators that frameworks draw from or reseed as they load: how to get and set the state.
SHARED_STATES = {
    "random": ("getstate", "setstate"),
    "numpy.random": ("get_state", "set_state"),
}


def call(module: str, function: str, *args: object) -> "Any":
    target: Any = sys.modules[module]
    for part in function.split("."):
        target = getattr(target, part)
    return target(*args)


def comparable(state: "Any") -> "list[object]":
    return [part.tobytes() if hasattr(part, "tobytes") else part for part in state]


class Seeder:
    def __init__(self, seed: int, report: "Callable[[str], None]") -> None:
        self.seed = seed
        self.report = report
        self.fresh: dict[str, list[object]] = {}  # each shared state, just after seeding
        self.in_use: set[str] = set()  # those that the script had used before this import
        self.depth = 0
        self.lineage = [0]  # the birth order of each ancestor, then the forks so far

    def watch(self, imports: "ImportWatcher") -> None:
        for name in SEED_FUNCTIONS:
            if name in sys.modules:
                self.seed_module(name)
            else:
                imports.watch(name, self.before_import, self.after_import(name))

    def start_again(self, seed: int) -> None:
        self.seed, self.lineage = seed, [0]
        for name in SEED_FUNCTIONS:
            if name in sys.modules:
                self.seed_module(name)

    def state(self, name: str) -> "Any":
        return call(name, SHARED_STATES[name][0])

    def shared_generators(self) -> "list[str]":
        return [name for name in self.fresh if name in sys.modules]

    def before_import(self) -> None:
        self.depth += 1
        if self.depth == 1:
            self.in_use = {
                name
                for name in self.shared_generators()
                if comparable(self.state(name)) != self.fresh[name]
            }

    def after_import(self, name: str) -> "Callable[[], None]":
        def finish() -> None:
            self.depth -= 1
            if name in sys.modules:
                self.seed_module(name)
            # Undo the import's own draws, unless the script had begun to draw.
            if self.depth == 0:
                for shared in set(self.shared_generators()) - self.in_use:
                    call(shared, SEED_FUNCTIONS[shared], self.seed)

        return finish

    def before_fork(self) -> None:
        self.lineage[-1] += 1

    def after_fork(self) -> None:
        """`random` reseeds itself from the kernel in a child, so that siblings differ."""
        self.lineage.append(0)
        call("random", "seed", f"{self.seed} {self.lineage}")

    def seed_module(self, name: str) -> None:
        # Seeding one library must not reseed another: a framework's function may do that to NumPy.
        others = {other: self.state(other) for other in self.shared_generators() if other != name}
        try:
            call(name, SEED_FUNCTIONS[name], self.seed)
            if name == "random" and name not in self.fresh:
                os.register_at_fork(before=self.before_fork, after_in_child=self.after_fork)
            if name in SHARED_STATES:
                self.fresh[name] = comparable(self.state(name))
        except Exception:
            self.report(f"failed {name}")
        else:
            self.report(name)
        for other, state in others.items():
            call(other, SHARED_STATES[other][1], state)
