"""Builds with no GPU libraries, such as torch 2.6.0+cpu, which only their makers' index has."""

from __future__ import annotations

import hashlib
import os
import time

from _repro_frameworks import PROJECTS

from .index import Index, Unreachable, project_of
from .tool import Wheel

SUFFIX = "+cpu"
PATIENCE_SECONDS = 4
SILENCE_SECONDS = 24 * 3600


class CpuBuilds:
    def __init__(self, index: Index, is_preferred: bool, memory: str) -> None:
        """`memory` is a folder in which to note the indexes that did not answer."""
        self.index = index
        self.is_preferred = is_preferred
        self.memory = memory
        self.answering: dict[str, bool] = {}
        self.notes: list[str] = []

    def note_of_silence(self, page: str) -> str:
        return os.path.join(self.memory, hashlib.sha256(page.encode()).hexdigest()[:16])

    def ask(self, page: str) -> bool:
        """Behind a firewall the question takes seconds, so silence is remembered for a day."""
        note = self.note_of_silence(page)
        if os.path.exists(note) and time.time() - os.path.getmtime(note) < SILENCE_SECONDS:
            return False
        try:
            if self.index.get(page, PATIENCE_SECONDS):
                return True
        except Unreachable:
            pass
        with open(note, "w"):
            return False

    def pages(self, projects: set[str], requirements: list[str]) -> list[str]:
        """The pages with CPU builds of those projects. Nothing else is taken from that index."""
        named = {project_of(text) for text in requirements if text.endswith(SUFFIX)}
        wanted = projects if self.is_preferred else named
        found = []
        for project in [] if self.index.is_off else PROJECTS:
            for name in sorted(wanted & set(project.get("cpu-index-has", "").split())):
                if "cpu-index" not in project:
                    continue
                page = f"{project['cpu-index'].rstrip('/')}/{name}/"
                if name not in self.answering:
                    self.answering[name] = self.ask(page)
                if self.answering[name]:
                    found.append(page)
        return found

    def give_up(self) -> bool:
        """Do without that index from now on. Returns whether it was in use."""
        was_used = any(self.answering.values())
        self.answering = dict.fromkeys(self.answering, False)
        return was_used

    def at_hand(self, requirement: str) -> str:
        """A record may pin a CPU build that this machine cannot get. Then it gets the usual one."""
        name = project_of(requirement)
        if not requirement.endswith(SUFFIX) or self.answering.get(name, True):
            return requirement
        if any(file.version.endswith(SUFFIX) for file in self.index.files(name)):
            return requirement
        self.notes.append(f"the index of {requirement} did not answer, so this is the usual build")
        return requirement[: -len(SUFFIX)]

    def were_chosen(self, wheels: list[Wheel]) -> bool:
        """Whether the result would differ for a run with a GPU."""
        return self.is_preferred and any(
            self.answering.get(wheel.name) and wheel.version.endswith(SUFFIX) for wheel in wheels
        )
