"""Where the NaNs and infinities of gradients come from."""

from __future__ import annotations

from .adapter import is_pure
from .leaves import Leaf
from .nan_origins import COMPUTED, ByIdentity, Origin, Place, best, explain, place_of
from .operation import Operation


class Inbox:
    """The origins in the gradients of one operation's results."""

    def __init__(self, has_parameters: bool) -> None:
        self.has_parameters = has_parameters  # whose gradients are not shown one by one
        self.origins: list[Origin] = []
        self.of_pass: Pass | None = None


class Node:
    """What a forward operation leaves for the backward pass. It holds no other node."""

    def __init__(self, operation: Operation) -> None:
        self.place = place_of(operation)
        self.inbox = Inbox(any(leaf.is_state for leaf in operation.inputs))
        self.makers: dict[str, Inbox] = {}  # of its arguments, by their paths
        self.origins: list[Origin] = []  # in the values that it took and gave


class Pass:
    """One backward pass."""

    def __init__(self, loss: list[Origin]) -> None:
        self.loss = loss
        self.arrived: list[Origin] = []  # at parameters, or at what no known operation made
        self.lost: list[Origin] = []  # the latter only

    def explain(self, node: Node, is_nan: bool) -> Origin:
        """The origin of a NaN or an infinity in a gradient that the node computed."""
        place = node.place._replace(phase="backward")
        incoming = node.inbox.origins if node.inbox.of_pass is self else self.lost
        is_explained = any(it.is_nan == is_nan for it in incoming)
        origin = explain(incoming if is_explained else incoming + node.origins, is_nan, place)
        return self.unmasked(origin, node, place)

    def unmasked(self, origin: Origin, node: Node, place: Place) -> Origin:
        """What the node made in the forward pass was masked away, if the loss is finite."""
        if origin.place == node.place and origin.kind == COMPUTED and not self.loss:
            return origin._replace(place=place, became=None)
        return origin


class Graph:
    def __init__(self) -> None:
        self.makers = ByIdentity()  # for each tensor that takes a gradient, an Inbox

    def before(self, operation: Operation) -> None:
        tracked = [it for it in operation.inputs if takes_gradient(it) or it.is_state]
        if tracked or any(is_parameter(it) for it in operation.inputs):
            node = operation.kept = Node(operation)
            for leaf in tracked:
                maker = Inbox(True) if is_parameter(leaf) else self.makers.get(leaf.value)
                if maker and not leaf.is_state:
                    node.makers[leaf.path] = maker

    def after(self, operation: Operation, origins: list[Origin]) -> None:
        node = operation.kept
        if not node:
            return
        node.origins = best(origins)
        is_write = operation.name == "setitem"
        is_change = not operation.has_children and not is_pure(operation)
        for leaf in operation.inputs[:1] if is_write else operation.outputs:
            is_new = is_change or not self.makers.get(leaf.value)
            if is_new and not leaf.is_state and takes_gradient(leaf):
                self.makers.put(leaf.value, node.inbox)

    def hand_on(self, gradient: Operation, origins: list[Origin], now: Pass) -> None:
        """Give the origins in a gradient to the operation that made that argument."""
        node = gradient.forward.kept if gradient.forward else None
        inbox = node.makers.get(gradient.gradient_path) if node else None
        if not inbox or inbox.has_parameters:
            now.arrived = best(now.arrived + origins)
        if not inbox:
            now.lost = best(now.lost + origins)
            return
        earlier = inbox.origins if inbox.of_pass is now else []
        inbox.origins, inbox.of_pass = best(earlier + origins), now


def takes_gradient(leaf: Leaf) -> bool:
    return bool(leaf.adapter and not leaf.is_state and leaf.adapter.takes_gradient(leaf.value))


def is_parameter(leaf: Leaf) -> bool:
    return bool(leaf.adapter and leaf.adapter.is_parameter(leaf.value))
