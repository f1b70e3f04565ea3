"""Answers lib/reduce/editor.c, through the guest's protocol for a fork server.

Each request is a JSON object in a file, and its answer is one on standard output.
"""

from __future__ import annotations

import json
import os
import sys
import warnings
from typing import Any

from .cures import cured, suspects
from .draft import Draft, Knowledge, candidate
from .instrument import instrument
from .layout import count_tokens
from .locate import fails_on_missing_state, printing, refined, starting_points
from .lost import Missing
from .merge import read
from .passes import PASSES, candidates
from .printer import text_of
from .seeding import seeded
from .trace import Trace

GUEST = 198  # GUEST_SERVER_FD in wire.h
REQUEST = "/run/repro/request"
MOST_FILES = 20000

Json = Any


def files_beside(script: str) -> set[str]:
    """By every spelling that a script is likely to use."""
    found: set[str] = set()
    for folder, _, names in os.walk("."):
        for path in (os.path.join(folder, it) for it in names if len(found) < MOST_FILES):
            found |= {path, path[2:], os.path.basename(path)}
    return found - {os.path.basename(script)}


class Editor:
    def __init__(self) -> None:
        self.knowledge = Knowledge()
        self.evidence = ""

    def programs(self, texts: list[str]) -> list[Json]:
        return list(filter(None, (candidate(it, self.knowledge) for it in texts)))

    def open(self, request: Json) -> Json:
        self.knowledge.has_good, self.evidence = request["has_good"], request["evidence"]
        self.knowledge.is_error = request["is_error"]
        self.knowledge.missing = Missing(request["exception"], request["message"])
        self.knowledge.files = files_beside(request["script"])
        programs, modules = starting_points(request["script"], request["frames"], request["hangs"])
        candidates = self.programs(programs)
        size = sum(count_tokens(text_of(read(it))) for it in [request["script"], *modules])
        return {
            "candidates": candidates,
            "tokens": size,
            "weight": size + max((it["weight"] for it in candidates), default=0),
            "modules": [os.path.relpath(it) for it in modules],
            "passes": [
                {
                    "name": name,
                    "tier": it.tier,
                    "chunked": it.chunked,
                    "traced": it.traced,
                    "once": it.may_grow,
                    "renumbers": it.renumbers,
                }
                for name, it in PASSES.items()
            ],
        }

    def instrument(self, request: Json) -> Json:
        return {"program": instrument(request["program"], self.evidence, request["crashes"])}

    def learn(self, request: Json) -> Json:
        trace = self.knowledge.trace = Trace(request["program"], request["log"])
        self.knowledge.loaded = list(dict.fromkeys(self.knowledge.loaded + trace.loaded))
        self.knowledge.lacks_state |= fails_on_missing_state(trace)
        self.knowledge.missing.learn_nones(trace)
        return {}

    def refine(self, request: Json) -> Json:
        trace = self.knowledge.trace
        return {"candidates": self.programs(refined(trace, request["fails"]) if trace else [])}

    def cure(self, request: Json) -> Json:
        program, number = request["program"], request["number"]
        swaps = suspects(program) if number is None else [number]
        return {"cured": cured(program, swaps)}

    def settle(self, request: Json) -> Json:
        self.knowledge.cures = request["cures"]
        return {}

    def edit(self, request: Json) -> Json:
        return candidates(request, self.knowledge)

    def seed(self, request: Json) -> Json:
        drafts = (Draft(seeded(request["program"], it), self.knowledge) for it in request["seeds"])
        return {"candidates": list(filter(None, (it.as_candidate() for it in drafts)))}

    def show(self, request: Json) -> Json:
        return {"candidates": self.programs(printing(request["program"], request["line"]))}

    def answer(self, request: Json) -> Json:
        """A program that we cannot handle costs one kind of edit, and not the search."""
        try:
            return getattr(self, request["ask"])(request)
        except Exception as error:
            import traceback

            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{os.path.basename(place.filename)}:{place.lineno}"
            return {"error": f"{type(error).__name__}: {error} ({where})"}


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(5000)
    editor = Editor()
    while os.write(GUEST, b"0") and os.read(GUEST, 32):
        with open(REQUEST, encoding="utf-8") as file:
            print(json.dumps(editor.answer(json.load(file))), flush=True)
