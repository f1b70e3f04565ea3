"""Which calls are operations, and of what nature."""

from __future__ import annotations

import functools
import os
import re
import sys
import types
from typing import Any

from _repro_facts import own_file

from .adapter import ACTIVE, by_class
from .operation import CLOCK, COMPILED, EMPTY, ORDINARY, SAMPLER, Site

OWN = "<own>"  # in place of the name of a module
STANDARD_FOLDER = os.path.dirname(os.__file__) + "/"
FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType, types.MethodType)

# The rest of the standard library computes nothing, and parts of it look at their caller's frame.
COMPUTING_BUILTINS = set("abs bool complex divmod float int max min next pow round sum".split())
COMPUTING_MODULES = set(
    "_operator _pickle _functools _queue concurrent copy functools multiprocessing queue".split()
)
CLOCK_MODULES = set("time datetime timeit resource tracemalloc psutil uuid secrets".split())
CLOCK_NAMES = re.compile(
    r"(getpid|getppid|urandom|times|timestamp|elapsed_time|(max_)?memory_(allocated|reserved))$"
)
DISPLAY_MODULES = set("matplotlib seaborn loguru rich IPython absl _pytest pytest".split())
# How a tensor is laid out, or what the machine is like.
LAYOUT_NAMES = set(
    """data_ptr stride strides get_strides is_contiguous storage_offset storage untyped_storage
    get_rng_state get_state seed initial_seed manual_seed __sizeof__""".split()
)
EMPTY_NAMES = re.compile(r"(new_)?empty(_like|_strided|_permuted)?$")
UNFILLED_CLASSES = re.compile(r"ndarray$|(Float|Double|Half|Long|Int|Byte|Bool)?Tensor$")
SAMPLER_MODULES = re.compile(r"(^|\.)_?(random|rng|init|initializers?)(_ops)?(\.|$)")
SAMPLER_NAMES = re.compile(
    r"^(rand(n|int|perm)?|random\w*|(log_|standard_|truncated_)?normal|uniform|bernoulli|poisson"
    r"|multinomial|shuffle|r?sample|rvs|gumbel_softmax|rrelu)(_like|_)?$"
    r"|^(exponential|geometric|cauchy)_$|[dD]ropout"
)
COMPILER_NAMES = set(
    "compile jit njit script trace_module symbolic_trace make_fx export to_static".split()
)


@functools.lru_cache(maxsize=None)
def is_own_path(path: str) -> bool:
    return bool(own_file(path))


@functools.lru_cache(maxsize=None)
def is_standard(module: str) -> bool:
    root = module.partition(".")[0]
    path = getattr(sys.modules.get(root), "__file__", None) or ""
    if root in sys.builtin_module_names:
        return True
    return path.startswith(STANDARD_FOLDER) and "-packages/" not in path


@by_class
def home_of_class(kind: type) -> str:
    module = str(getattr(kind, "__module__", ""))
    path = getattr(sys.modules.get(module), "__file__", None)
    return OWN if path and is_own_path(path) else module


@by_class
def is_of_library(kind: type) -> bool:
    """Whether a class, or one that it derives from, is neither the user's nor Python's."""
    homes = map(home_of_class, kind.__mro__)
    return any(home != OWN and not is_standard(home) for home in homes)


def subject_of(callee: Any, owner: Any = None) -> Any:
    """The object that a call may read or change besides its arguments; None for a function."""
    if isinstance(callee, FUNCTIONS):
        # A scheduler puts a plain function in place of its optimizer's method.
        owner = getattr(callee, "__self__", owner)
        return None if isinstance(owner, (types.ModuleType, type)) else owner
    return None if isinstance(callee, type) else callee


def home_of(callee: Any) -> str:
    """The module whose code a call runs first, or OWN."""
    function = callee.__func__ if isinstance(callee, types.MethodType) else callee
    if isinstance(function, types.FunctionType):
        # A wrapper takes the name of what it wraps, so ask its code.
        if is_own_path(function.__code__.co_filename):
            return OWN
        return str(function.__globals__.get("__name__"))
    if isinstance(callee, type):
        return home_of_class(callee)
    if isinstance(callee, types.BuiltinFunctionType) and callee.__module__:
        return callee.__module__
    owner = getattr(callee, "__self__", callee) if isinstance(callee, FUNCTIONS) else callee
    kind = owner if isinstance(owner, type) else type(owner)
    homes = (home for home in map(home_of_class, kind.__mro__) if home != OWN)
    return next(homes)


def nature_of(site: Site, callee: Any) -> str | None:
    """None if the call is to be left alone."""
    home = home_of(callee)
    if home == OWN:
        return None
    root, name = home.partition(".")[0], site.name.rpartition(".")[2]
    if root in CLOCK_MODULES or CLOCK_NAMES.match(name):
        return CLOCK
    if home == "builtins" and not site.full_name:
        return ORDINARY if name in COMPUTING_BUILTINS and not site.attribute else None
    if root in DISPLAY_MODULES or name in LAYOUT_NAMES:
        return None
    if root in ("random", "_random"):
        return SAMPLER
    if is_standard(home) and home != "builtins":
        return ORDINARY if root in COMPUTING_MODULES else None
    if root == "numba" or name in COMPILER_NAMES or site.full_name.endswith(".jit.trace"):
        return COMPILED
    return nature_in_library(callee, f"{home}.{site.full_name}", name)


def nature_in_library(callee: Any, place: str, name: str) -> str:
    if any(adapter.is_compiled(callee) for adapter in ACTIVE):
        return COMPILED
    if subject_of(callee) is callee and not hasattr(callee, "__name__"):
        name = type(callee).__name__
    return nature_by_name(place, name)


@functools.lru_cache(maxsize=4096)
def nature_by_name(place: str, name: str) -> str:
    if EMPTY_NAMES.match(name):
        return EMPTY
    if SAMPLER_MODULES.search(place) or SAMPLER_NAMES.search(name):
        return SAMPLER
    return ORDINARY


def leaves_unfilled(callee: Any, args: Any, named: dict[str, Any]) -> bool:
    """Whether it is a call such as torch.Tensor(2, 3), which takes sizes and no values."""
    if not isinstance(callee, type) or not UNFILLED_CLASSES.match(callee.__name__):
        return False
    if callee.__name__ == "ndarray":
        return len(args) < 3 and "buffer" not in named
    takes_sizes = callee.__module__.startswith("torch")
    return takes_sizes and all(type(it) is int or type(it).__name__ == "Size" for it in args)
