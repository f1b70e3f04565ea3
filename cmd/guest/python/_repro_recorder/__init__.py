"""Pass each operation of the user's code through an observer. See docs/architecture.md.

Watching, which knows nothing of comparing:

    rewrite.py, loading.py     make the user's code call hooks.py
    hooks.py, callees.py       choose what counts as an operation
    running.py                 runs one, between the two calls of an observer (operation.py)
    gradients.py               makes operations of the backward pass too
    leaves.py                  finds the tensors and numbers in a value
    adapter.py, for_*.py       all that depends on a framework
    generators.py              the states of the global random generators

Comparing:

    reference.py               the observer that writes a trace (trace.py, digests.py)
    follower.py                the observer that follows a trace, and writes a report.py
    rounding.py, chance.py     whether a difference is only rounding, or only another generator
    drift.py                   what digests can tell, past the trace's limit
    reproduction.py            one operation as a small script

The origin of a NaN:

    nan_hooks.py               starts the search, and adds Python's floats and printing to the hooks
    nan_tracer.py              the observer, which has each NaN and infinity carry its origin
    nan_origins.py             origins, and how to find those of a value
    nan_forward.py             from an operation's inputs to its results
    nan_backward.py            from those to gradients
    nan_sinks.py               which NaN mattered
"""

from __future__ import annotations

import json
import os

from . import loading
from .follower import Follower
from .hooks import Hooks
from .operation import Observer
from .reference import Reference


def start(folder: str) -> None:
    """Do what `folder`/in/plan.json says, and write to `folder`/out. lib/compare makes the plan."""
    given, out = os.path.join(folder, "in"), os.path.join(folder, "out")

    def make_observer() -> Observer | None:
        # Only the first process that runs the user's code is observed.
        try:
            os.mkdir(out)
        except FileExistsError:
            return None
        with open(os.path.join(given, "plan.json")) as file:
            plan = json.load(file)
        if plan["task"] == "record":
            return Reference(plan, out)
        has_trace = os.path.exists(os.path.join(given, "events"))
        return Follower(plan, given, out) if has_trace else None

    loading.install(make_observer, Hooks())
