"""What an observer is shown."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .leaves import Leaf

# The natures of operations.
ORDINARY = "ordinary"
SAMPLER = "generator"  # its purpose is to draw random numbers
CLOCK = "clock"  # it reads the time, or something else that no two runs share
EMPTY = "empty"  # it returns memory that nothing has written
COMPILED = "compiled"  # what it runs cannot be watched


class Site:
    """A call, an operator or a loop in the user's code."""

    def __init__(self, number: int, file: str, line: int, name: str) -> None:
        self.number = number
        self.file = file
        self.line = line
        self.name = name  # as it is written: "F.relu", "sum" or "add"
        self.attribute = ""  # the method or attribute, if it is one
        self.full_name = ""  # if an import gives it: "torch.nn.functional.relu"
        self.import_statement = ""  # which makes the full name valid
        self.count = 0  # of its operations so far


SITES: dict[int, Site] = {}


class Operation:
    """One call into a library, or one gradient that the backward pass computes for such a call."""

    def __init__(self, site: Site, function: Any, args: Any, named: dict[str, Any]) -> None:
        self.site = site
        self.name = site.name
        self.nature = ORDINARY
        self.function = function
        self.subject: Any = None  # the object whose method it is, or that is called
        self.args = args
        self.named = named

        # `track` stands for the site and for those of the operations around it, and `turn` counts
        # along the track. Together they find the same operation in another run.
        self.track = 0
        self.turn = 0
        self.occurrence = 0  # at its site, from 1
        self.parent: Operation | None = None
        self.has_children = False
        self.first_draw: tuple[str, int, str, int] | None = None  # a sampler within it, and when
        self.runs_backward = False  # a gradient was shown while it ran
        self.is_inner = False  # a layer that a library's layer called; the site is the outer one's
        self.forward: Operation | None = None  # for a gradient, the operation that it is of
        self.gradient_path = ""  # and the input of that operation that it is for

        self.inputs: list[Leaf] = []
        # The result's leaves, and the gradients that it left on parameters. An input that it
        # changed in place is not among them.
        self.outputs: list[Leaf] = []
        self.result: Any = None
        self.error: BaseException | None = None
        self.note: Any = None  # the observer's own, from before() to after()
        self.kept: Any = None  # the observer's own, for as long as a gradient may come

    def run(self) -> Any:
        return self.function(*self.args, **self.named)

    def release(self) -> None:
        """Hold no tensor, as the graph of the backward pass may now hold the operation."""
        self.function = self.subject = self.args = self.result = self.error = self.note = None
        self.named, self.inputs, self.outputs = {}, [], []


class Observer:
    """It may put other values into leaves. What it calls is not observed."""

    def before(self, operation: Operation) -> None:
        """The operation has its inputs."""

    def after(self, operation: Operation) -> None:
        """It has its outputs too, or else its error."""

    def trouble(self, operation: Operation, error: Exception) -> None:
        """Our own code failed, so the operation was not fully observed."""

    def finish(self) -> None:
        """Python is exiting."""
