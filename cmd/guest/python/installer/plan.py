"""Which wheels an environment gets: those asked for, and what repro knows to add or to hold."""

from __future__ import annotations

import contextlib
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from _repro_frameworks import PROJECTS

from .cpu_builds import CpuBuilds
from .explain import explain_unresolved
from .index import Index, project_of
from .releases import Catalogue, find_pip, packaging
from .report import Failure, say
from .tool import Tool, Unresolved, Wheel, Wish

MOST_ROUNDS = 12


def family_of(project: dict[str, str]) -> set[str]:
    """The distributions that provide the same project."""
    return {project["package"], *project.get("builds", "").split()}


FRAMEWORKS = [family_of(project) for project in PROJECTS if project.get("kind") == "framework"]


class Plan:
    def __init__(self, index: Index, request: dict[str, Any], cpu_builds: CpuBuilds) -> None:
        self.index = index
        self.request = request
        self.cpu_builds = cpu_builds
        self.base: dict[str, str] = request["base"] or {}
        self.chosen = {project_of(text): text for text in request["chosen"]}
        self.held = [
            f"{name}=={self.base[name]}"
            for family in FRAMEWORKS
            for name in family & set(self.base)
            if not self.is_replaced(family)
        ]
        self.date_bounds: dict[str, str] = {}
        self.notes: list[str] = []

    def is_replaced(self, family: set[str]) -> bool:
        """Whether the operator asked for a release that the image does not have."""
        for name in family & set(self.chosen):
            if name not in self.base or self.chosen[name].startswith("/"):
                return True
            find_pip(self.index)
            wanted = packaging("requirements").Requirement(self.chosen[name])
            if wanted.url or not wanted.specifier.contains(self.base[name], prereleases=True):
                return True
        return False

    def applies(self, releases: str, version: str) -> bool:
        """Whether a line of frameworks.conf is for that version, which is empty if unknown."""
        if releases == "*" or not version:
            return releases == "*"
        find_pip(self.index)
        numbers = packaging("version").Version(version).base_version
        return bool(packaging("specifiers").SpecifierSet(releases).contains(numbers))

    def undeclared(self, key: str, versions: dict[str, str]) -> set[str]:
        """The "needs" or the "bounds" of these releases, but for what the user gave a version."""
        given = [text.split(";")[0] for text in self.request["requirements"]]
        versioned = {project_of(text) for text in given if re.search("[<>=/]", text)}
        found: set[str] = set()
        for project in [] if self.request["no_deps"] else PROJECTS:
            for name in family_of(project) & set(versions):
                for line in project.get(key, "").splitlines():
                    releases, requirements = line.split(": ")
                    if self.applies(releases, versions[name]):
                        found.update(requirements.split())
        return {text for text in found if project_of(text) not in versioned}

    def bound_by_date(self, projects: set[str]) -> None:
        """Rule out the later releases of those projects.

        uv's own option goes by the day of each file, and not of its release. Nor does it know
        PyPI's JSON API, which is all that some mirrors have.
        """
        new = sorted(projects - set(self.date_bounds) - set(map(project_of, self.held)))
        if not self.request["exclude_newer"] or not new:
            return
        catalogue = Catalogue(self.index, self.request)
        say(progress=f"finding the releases up to {catalogue.date}")
        with ThreadPoolExecutor(8) as pool:
            self.date_bounds.update(zip(new, pool.map(catalogue.date_bound, new)))

    def wish(self, versions: dict[str, str], may_build: bool, is_loose: bool) -> Wish:
        """What to ask for, if these releases are among the result."""
        needs, bounds = self.undeclared("needs", versions), self.undeclared("bounds", versions)
        if is_loose:
            needs, bounds = set(map(project_of, needs)), set()
        self.bound_by_date(set(versions))
        dated = [name + rule for name, rule in self.date_bounds.items() if rule]
        added = set(versions) - set(map(project_of, self.held))
        requirements = self.request["requirements"] + sorted(needs)
        links = self.cpu_builds.pages(added, requirements)
        return Wish(
            requirements=[self.cpu_builds.at_hand(text) for text in requirements],
            constraints=[*self.held, *sorted(bounds), *dated],
            links=links,
            no_deps=self.request["no_deps"],
            may_build=may_build,
        )

    def named_versions(self) -> dict[str, str]:
        """What is known before anything is resolved, which mostly saves a second round."""
        found = {}
        for text in self.request["requirements"]:
            pin = re.fullmatch(r"[^=;/]+== *([\d.]*\d)", text)
            if project_of(text) not in map(project_of, self.held) and ";" not in text:
                found[project_of(text)] = pin[1] if pin else ""
        return found

    def settle(self, tool: Tool, may_build: bool, is_loose: bool) -> list[Wheel]:
        """Resolve until the result calls for nothing more."""
        wish = self.wish(self.named_versions(), may_build, is_loose)
        seen = self.named_versions()
        for _ in range(MOST_ROUNDS):
            wheels = tool.resolve(wish)
            seen.update({wheel.name: wheel.version for wheel in wheels})
            wish, last = self.wish(seen, may_build, is_loose), wish
            if wish == last:
                return wheels
        raise Failure("the versions could not be settled", "pin more of them with --with")

    def resolve(self, tool: Tool, may_build: bool) -> list[Wheel]:
        if not self.request["requirements"]:
            return []
        with contextlib.suppress(Unresolved):
            return self.settle(tool, may_build, is_loose=False)
        # What a package declares counts for more than what frameworks.conf adds.
        try:
            wheels = self.settle(tool, may_build, is_loose=True)
        except Unresolved as unresolved:
            catalogue = Catalogue(self.index, self.request)
            asked = self.request["requirements"]
            raise explain_unresolved(str(unresolved), asked, self.held, catalogue) from None
        self.notes.append("the versions that suit the framework conflict with a requirement")
        return wheels

    def replacements(self, wheels: list[Wheel]) -> list[str]:
        """A note for each framework of the image that is replaced. Fails unless that was asked."""
        installed = {wheel.name: wheel.version for wheel in wheels}
        notes = []
        for family in FRAMEWORKS:
            for new in family & set(installed):
                for old in family & set(self.base):
                    change = f"the image's {old} {self.base[old]} with {new} {installed[new]}"
                    if not self.is_replaced(family):
                        raise Failure(
                            f"a requirement would replace {change}",
                            f"to allow that, add --with {new}",
                        )
                    notes.append(f"as asked, this replaces {change}")
        return notes
