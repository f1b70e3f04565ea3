"""Which wheels an environment gets: those asked for, and what repro knows to add or to hold."""

from __future__ import annotations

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
from .vouched import Vouched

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
        self.vouched = Vouched(index, request)
        self.overrides: list[str] = []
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

    def listed(self, key: str, versions: dict[str, str]) -> set[str]:
        """The requirements that frameworks.conf has under that key for these releases."""
        found: set[str] = set()
        for project in [] if self.request["no_deps"] else PROJECTS:
            for name in family_of(project) & set(versions):
                for line in project.get(key, "").splitlines():
                    releases, requirements = line.split(": ")
                    if self.applies(releases, versions[name]):
                        found.update(requirements.split())
        return found

    def versioned(self) -> dict[str, str]:
        """The requirements in which the user gave a version, by project."""
        given = self.request["requirements"]
        return {project_of(text): text for text in given if re.search("[<>=/]", text.split(";")[0])}

    def undeclared(self, key: str, versions: dict[str, str]) -> set[str]:
        """The "needs" or the "bounds" of these releases, but for what the user gave a version."""
        versioned = self.versioned()
        return {text for text in self.listed(key, versions) if project_of(text) not in versioned}

    def known_overrides(self) -> list[str]:
        """What may stand in for the pins of the named projects. The user's own version wins."""
        listed = self.listed("overrides", self.named_versions())
        return sorted({self.versioned().get(project_of(text), text) for text in listed})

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
        self.vouched.offer_for(set(versions))
        return Wish(
            requirements=[self.cpu_builds.at_hand(text) for text in requirements],
            constraints=[*self.held, *sorted(bounds), *dated],
            links=links + self.vouched.links(),
            no_deps=self.request["no_deps"],
            may_build=may_build,
            overrides=tuple(self.overrides),
        )

    def named_versions(self) -> dict[str, str]:
        """What is known before anything is resolved, which mostly saves a second round."""
        found = {self.request["project"]: ""} if self.request["project"] else {}
        for text in self.request["requirements"]:
            pin = re.fullmatch(r"[^=;/]+== *([\d.]*\d)(?:\.?(?:a|b|rc|dev|post)\d+)*", text)
            if project_of(text) not in map(project_of, self.held) and ";" not in text:
                found[project_of(text)] = pin[1] if pin else ""
        return found

    def settle(self, tool: Tool, may_build: bool, is_loose: bool) -> list[Wheel]:
        """Resolve until the result calls for nothing more."""
        wish = self.wish(self.named_versions(), may_build, is_loose)
        seen = self.named_versions()
        for _ in range(MOST_ROUNDS):
            try:
                wheels = tool.resolve(wish)
            except Unresolved as unresolved:
                if not self.vouched.offer_missed(unresolved):
                    raise
                wish = self.wish(seen, may_build, is_loose)
                continue
            seen.update({wheel.name: wheel.version for wheel in wheels})
            wish, last = self.wish(seen, may_build, is_loose), wish
            if wish == last:
                return wheels
        raise Failure("the versions could not be settled", "pin more of them with --with")

    def resolve(self, tool: Tool, may_build: bool) -> list[Wheel]:
        if not self.request["requirements"]:
            return []
        known = self.known_overrides()
        said = ""
        # What a package declares counts for more than what frameworks.conf adds, so the latter
        # is loosened if need be. Overrides are only for pins that cannot be met as they are.
        for is_loose in (False, True):
            for overrides in [[], known] if known else [[]]:
                self.overrides = overrides
                try:
                    wheels = self.settle(tool, may_build, is_loose)
                except Unresolved as unresolved:
                    said = str(unresolved)
                    continue
                self.note_concessions(wheels, is_loose)
                return wheels
        # What may be built is not to be blamed for having no wheel.
        self.index.add_links(self.vouched.links())
        catalogue = Catalogue(self.index, self.request)
        raise explain_unresolved(said, self.request["requirements"], self.held, catalogue)

    def note_concessions(self, wheels: list[Wheel], is_loose: bool) -> None:
        if is_loose:
            self.notes.append("the versions that suit the framework conflict with a requirement")
        if self.overrides:
            have = {**self.base, **{wheel.name: wheel.version for wheel in wheels}}
            names = sorted(set(map(project_of, self.overrides)) & set(have))
            taken = ", ".join(f"{name} {have[name]}" for name in names)
            self.notes.append(f"the packages' own pins cannot all be met, so this has {taken}")
        self.notes += self.vouched.notes(wheels)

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
