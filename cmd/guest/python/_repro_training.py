"""State that a NaN has reached a gradient or a parameter, which a script may never print.

This runs in the trial that gives the verdict, so it only reads: gradients when a backward pass
has ended, and parameters at exit. A parameter that is NaN stays so.
"""

from __future__ import annotations

import atexit
import functools
import gc
import sys

from _repro_facts import own_file, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, Iterator

    from _repro_imports import ImportWatcher

SCALERS = ("GradScaler", "AmpScaler", "LossScale", "DynamicScale")  # in the names of their classes
SMALLEST_OWN_SCALE = 128
TRAINING_FRAMEWORKS = ("torch", "paddle", "tensorflow", "jax", "mindspore")


def has_nan(tensor: Any) -> bool:
    try:
        if hasattr(tensor, "asnumpy"):
            tensor = tensor.asnumpy()
        elif hasattr(tensor, "isnan"):
            return bool(tensor.detach().isnan().any())
        elif hasattr(tensor, "numpy"):
            tensor = tensor.numpy()
        array = sys.modules["numpy"].asarray(tensor)
        return bool((array != array).any())
    except Exception:  # it is a symbol, or of a kind that cannot be read
        return False


def flatten(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in flatten(item)]
    return [] if value is None else [value]


def own_frame() -> FrameType | None:
    """The innermost frame of the user's code."""
    frame: FrameType | None = sys._getframe()
    while frame and not own_file(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def instances(is_wanted: Callable[[type], bool]) -> list[Any]:
    everything = gc.get_objects()
    kinds = set(filter(is_wanted, set(map(type, everything))))
    return [it for it in everything if type(it) in kinds]


def is_scaler_class(kind: type) -> bool:
    return any(part in base.__name__ for base in kind.__mro__ for part in SCALERS)


class Scaling:
    """A loss scaler lets gradients overflow on purpose, and skips those steps."""

    def __init__(self, imports: ImportWatcher) -> None:
        self.scalers: list[Any] = []
        self.unused: dict[int, Any] = {}  # by id
        for module in TRAINING_FRAMEWORKS:
            imports.when_imported(module, self.note_unused)

    def note_unused(self, framework: Any) -> None:
        """A framework may make a scaler of its own as it is imported, as MindSpore does."""
        for scaler in instances(is_scaler_class):
            if type(scaler).__module__.partition(".")[0] == framework.__name__:
                self.unused[id(scaler)] = scaler

    def is_on(self) -> bool:
        if not self.scalers:
            self.scalers = [it for it in instances(is_scaler_class) if id(it) not in self.unused]
        return any(map(self.has_room, self.scalers)) or self.is_by_hand()

    def has_room(self, scaler: Any) -> bool:
        """Once its scale is down to 1, or if it is turned off, it explains nothing."""
        if hasattr(scaler, "get_scale"):
            return bool(scaler.get_scale() > 1)
        return bool(getattr(scaler, "_enable", True))

    def is_by_hand(self) -> bool:
        frame = own_frame()
        if not frame:
            return False
        values = {**frame.f_globals, **frame.f_locals}
        names = (*frame.f_code.co_names, *frame.f_locals)
        scales = [values.get(name) for name in names if "scale" in name.lower()]
        return any(isinstance(it, (int, float)) and it >= SMALLEST_OWN_SCALE for it in scales)


class Watcher:
    def __init__(self, imports: ImportWatcher) -> None:
        self.has_found = False
        self.scaling = Scaling(imports)
        # What the latest backward pass was for, by id; None for a tensor that began as NaN.
        self.parameters: dict[int, Any] = {}
        self.look = self.look_safely

    def found(self, what: str) -> None:
        self.has_found = True
        frame = own_frame()
        place = (own_file(frame.f_code.co_filename), frame.f_lineno) if frame else ()
        state("nan-in-training", what, *place)

    def look_safely(self, check: Callable[..., None], *given: Any) -> None:
        try:
            if not self.has_found:
                check(*given)
        except Exception:  # our trouble must not become the script's
            pass

    def follow(self, plain: Any, check: Callable[[Any, Any], None]) -> Any:
        """A function like `plain`, which then gives its arguments and its result to `check`."""

        @functools.wraps(plain)
        def followed(*args: Any, **named: Any) -> Any:
            result = plain(*args, **named)
            self.look(check, [*args, *named.values()], result)
            return result

        vars(followed)["autograph_info__"] = None  # TensorFlow is not to translate it
        return followed

    def check_gradients(self, gradients: Any, loss: Any = None) -> None:
        if any(map(has_nan, flatten(gradients))):
            if any(map(has_nan, flatten(loss))) or not self.scaling.is_on():
                self.found("gradient")

    def hold(self, parameters: list[Any]) -> None:
        known, self.parameters = self.parameters, {}
        for tensor in parameters:
            if id(tensor) in known:
                self.parameters[id(tensor)] = known[id(tensor)]
            else:
                self.parameters[id(tensor)] = None if has_nan(tensor) else tensor

    def check_at_exit(self, find: Callable[[], list[Any]]) -> None:
        """Call it after the framework's import, so that it runs before the framework shuts down."""

        def check() -> None:
            if any(has_nan(it) for it in find() if it is not None):
                self.found("parameter")

        atexit.register(self.look_safely, check)

    def held(self) -> list[Any]:
        return list(self.parameters.values())

    def watch_torch(self, torch: Any) -> None:
        def after_backward(args: Any, _result: Any) -> None:
            if not is_capturing(torch):
                leaves = list(leaves_of_graph(flatten(args[0])))
                self.hold(leaves)
                self.check_gradients([it.grad for it in leaves], args[0])

        def after_grad(args: Any, result: Any) -> None:
            if not is_capturing(torch):
                self.check_gradients(result, args[0])

        torch.autograd.backward = self.follow(torch.autograd.backward, after_backward)
        torch.autograd.grad = self.follow(torch.autograd.grad, after_grad)
        self.check_at_exit(self.held)

    def hide_from_dynamo(self, dynamo: Any) -> None:
        self.look = dynamo.disable(self.look_safely)

    def watch_paddle(self, paddle: Any) -> None:
        import weakref

        made: Any = weakref.WeakValueDictionary()

        def after_init(args: Any, _result: Any) -> None:
            made[id(args[0])] = args[0]

        def after_backward(args: Any, _result: Any) -> None:
            # Paddle does not show its graph, so look at parameters and at the caller's variables.
            caller = sys._getframe(3)
            tensors = [*made.values(), *caller.f_locals.values(), *caller.f_globals.values()]
            tensors = [it for it in tensors if issubclass(type(it), paddle.Tensor)]
            leaves = [it for it in tensors if it.is_leaf and it._grad_ivar() is not None]
            self.hold(leaves)
            self.check_gradients([it._grad_ivar() for it in leaves], args[0])

        for kind in paddle.Tensor.__subclasses__():
            kind.__init__ = self.follow(kind.__init__, after_init)
        paddle.Tensor.backward = self.follow(paddle.Tensor.backward, after_backward)
        paddle.autograd.backward = self.follow(paddle.autograd.backward, after_backward)
        paddle.grad = self.follow(paddle.grad, lambda _, result: self.check_gradients(result))
        self.check_at_exit(self.held)

    def watch_tensorflow(self, tensorflow: Any) -> None:
        def after_gradient(args: Any, result: Any) -> None:
            self.hold([it for it in flatten(args[2]) if hasattr(it, "trainable")])
            if tensorflow.executing_eagerly():
                self.check_gradients(result, args[1])

        tape = tensorflow.GradientTape
        tape.gradient = self.follow(tape.gradient, after_gradient)
        self.check_at_exit(self.held)

    def watch_jax(self, jax: Any) -> None:
        def following(transform: Any, has_value: bool) -> Any:
            @functools.wraps(transform)
            def make(*args: Any, **named: Any) -> Any:
                def check(_args: Any, result: Any) -> None:
                    if has_value or named.get("has_aux"):
                        result = result[1 if has_value else 0]
                    self.check_gradients(jax.tree_util.tree_leaves(result))

                return self.follow(transform(*args, **named), check)

            return make

        jax.grad = following(jax.grad, has_value=False)
        jax.value_and_grad = following(jax.value_and_grad, has_value=True)

    def watch_mindspore(self, mindspore: Any) -> None:
        def parameters() -> list[Any]:
            optimizers = instances(lambda kind: issubclass(kind, mindspore.nn.Optimizer))
            return [it for each in optimizers for it in each.parameters if not it.has_init]

        def after_grad(_args: Any, result: Any) -> None:
            self.check_gradients(result)

        # Graph mode reads the source of what a script calls, and never reaches this.
        executor = type(mindspore.common.api._pynative_executor)
        executor.grad = self.follow(executor.grad, after_grad)
        if hasattr(executor, "grad_aux"):  # later releases take it for `has_aux=True`
            executor.grad_aux = self.follow(executor.grad_aux, after_grad)
        self.check_at_exit(parameters)


def is_capturing(torch: Any) -> bool:
    """Whether PyTorch is building a graph, which our reading would join or break."""
    if getattr(torch._C, "_len_torch_dispatch_stack", int)() or torch._C._get_tracing_state():
        return True
    is_recording = getattr(torch.cuda, "is_current_stream_capturing", bool)
    return bool(torch.cuda.is_initialized() and is_recording())


def leaves_of_graph(outputs: list[Any]) -> Iterator[Any]:
    """The tensors on which PyTorch stores the gradients of these."""
    nodes, seen = [it.grad_fn for it in outputs], {None}
    while nodes:
        node = nodes.pop()
        if node not in seen:
            seen.add(node)
            nodes += [following for following, _ in node.next_functions]
            if hasattr(node, "variable"):
                yield node.variable


def start(imports: ImportWatcher) -> None:
    watcher = Watcher(imports)
    imports.when_imported("torch", watcher.watch_torch)
    imports.when_imported("torch._dynamo", watcher.hide_from_dynamo)
    imports.when_imported("paddle", watcher.watch_paddle)
    imports.when_imported("tensorflow", watcher.watch_tensorflow)
    imports.when_imported("jax", watcher.watch_jax)
    imports.when_imported("mindspore", watcher.watch_mindspore)
