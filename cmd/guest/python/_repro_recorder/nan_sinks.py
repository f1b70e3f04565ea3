"""Decide which NaN mattered, and state its origin: see lib/trial/nan_origin.c."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

from _repro_facts import load, state

from .nan_origins import COMPUTED, INSIDE, Origin, Place, best, rank

NAN = re.compile(r"(?i)(?<![a-z])nanj?(?![a-z])")


def nans(origins: list[Origin]) -> list[Origin]:
    return [it for it in best(origins) if it.is_nan]


def state_place(fact: str, place: Place, kind: str) -> None:
    words = f"{kind} {place.phase} {place.occurrence} {place.operation}"
    state(fact, words, place.file, place.line)


class Sinks:
    """A NaN in training comes first, and then the first computed one that is printed or raised on.

    Each better answer is stated at once, as the run may not reach its end.
    """

    def __init__(self, imports: Any, awaits_training: bool) -> None:
        self.awaits_training = awaits_training  # the first trial had a NaN there
        self.scaling = load("_repro_training").Scaling(imports)
        self.in_text: list[Origin] = []  # since the last NaN was printed
        self.in_check: list[Origin] = []  # the latest
        self.is_check_fresh = False  # nothing has been printed since
        self.answer: Origin | None = None

    def shown(self, origins: list[Origin]) -> None:
        """A value was turned into text."""
        self.in_text = nans(origins + self.in_text)

    def checked(self, origins: list[Origin]) -> None:
        """The script asked whether a value has a NaN."""
        if nans(origins):
            self.in_check, self.is_check_fresh = nans(origins), True

    def wrote(self, text: str) -> bool:
        """The script printed a text. Returns False if it has a NaN that nothing explains."""
        is_explained = not NAN.search(text) or self.printed()
        self.is_check_fresh &= "\n" not in text
        return is_explained

    def printed(self) -> bool:
        origins = self.in_text or (self.in_check if self.is_check_fresh else [])
        self.in_text = []
        for origin in origins:
            if not self.answer or rank(origin)[1] < rank(self.answer)[1]:
                self.settle(origin)
            if origin.kind in (COMPUTED, INSIDE) and not self.awaits_training:
                os._exit(0)
        return bool(origins)

    def reached_gradient(self, origins: list[Origin], loss: list[Origin]) -> None:
        if nans(origins) and (nans(loss) or not self.scaling.is_on()):
            self.trained(origins)

    def trained(self, origins: list[Origin]) -> None:
        """A gradient or a parameter has these origins. The rest of the run can add nothing."""
        for origin in nans(origins):
            self.settle(origin)
            os._exit(0)

    def finish(self, in_parameters: list[Origin]) -> None:
        if self.awaits_training:
            self.trained(in_parameters)
        if hasattr(sys, "last_value"):  # an exception ended the script
            self.is_check_fresh = True
            self.printed()

    def settle(self, origin: Origin) -> None:
        self.answer = origin
        state_place("nan-origin", origin.place, origin.kind)
        if origin.became:
            state_place("nan-became", origin.became, origin.kind)
