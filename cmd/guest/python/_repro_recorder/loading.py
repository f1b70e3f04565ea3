"""Have Python run the rewritten form of the script, and of each module of the user's."""

from __future__ import annotations

import ast
import builtins
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any, Callable

from _repro_facts import own_file

from . import originals
from .hooks import Hooks
from .operation import Observer
from .rewrite import HOOKS, rewrite


def install(make_observer: Callable[[], Observer | None], hooks: Hooks) -> None:
    """`make_observer` is called once, just before any of the user's code runs."""
    plain_get_code = SourceFileLoader.get_code
    has_begun = False

    def rewritten(path: str) -> CodeType:
        nonlocal has_begun
        if not has_begun:
            has_begun = True
            hooks.runner.begin(make_observer())
        with open(path, "rb") as file:
            source = file.read()
        original = compile(source, path, "exec", dont_inherit=True)
        tree = rewrite(ast.parse(source, path), own_file(path), hooks.rewriter)
        code = compile(tree, path, "exec", dont_inherit=True)
        originals.pair(code, original)
        return code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if own_file(loader.path):
            return rewritten(loader.path)
        return plain_get_code(loader, name)

    def on_first_frame(frame: FrameType, event: str, _argument: Any) -> None:
        """Python has no hook for a script, so run ours as the original begins, and then exit."""
        if event != "call" or frame.f_globals.get("__name__") != "__main__":
            return
        sys.setprofile(None)
        path = frame.f_code.co_filename
        if own_file(path) and not frame.f_globals.get("__spec__"):
            sys.call_tracing(exec, (rewritten(path), frame.f_globals))
            raise SystemExit

    setattr(builtins, HOOKS, hooks)
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
    sys.setprofile(on_first_frame)
