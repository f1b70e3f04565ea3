"""What the client asks of the index: which Pythons have wheels, and which releases there are."""

from __future__ import annotations

from typing import Any

from .index import File, Index, normalise, project_of
from .releases import Catalogue, packaging, version_key
from .report import Failure, say
from .vouched import vouched_names

MOST_LISTED = 6


def may_build(request: dict[str, Any], requirement: str) -> bool:
    return request["allow_source"] or project_of(requirement) in vouched_names(request)


def rank(index: Index, request: dict[str, Any]) -> None:
    """Pythons that have the newest wheels come first; ties keep the order that was asked."""
    catalogue = Catalogue(index, request)
    wheels = {
        python: [
            catalogue.newest_wheel(text, python, may_build(request, text))
            for text in request["requirements"]
        ]
        for python in request["rank"]
        if catalogue.allows(request["requires_python"] or "", python)
    }
    if not wheels:
        raise Failure(
            f"the script needs Python {request['requires_python']}", "name an image that has it"
        )
    usable = {python: found for python, found in wheels.items() if None not in found}

    def behind(python: str) -> int:
        rows = zip(usable[python], zip(*usable.values()))
        return sum(
            any(other and (not own or other > own) for other in others) for own, others in rows
        )

    say(pythons=sorted(usable, key=behind))


def release_days(index: Index, name: str) -> dict[str, str]:
    try:
        return index.days(name)
    except Failure:
        return {}


def list_releases(index: Index, request: dict[str, Any]) -> None:
    """Requirements for one project add up."""
    catalogue = Catalogue(index, request)
    projects: dict[str, dict[Any, dict[str, object]]] = {}
    notes = []
    for text in request["requirements"]:
        requirement = packaging("requirements").Requirement(text)
        name = normalise(requirement.name)
        extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
        pre = "pre" in request["list"] or bool(requirement.specifier.prereleases)
        releases: dict[Any, list[File]] = {}
        for file in catalogue.matching(requirement, pre, "yanked" in request["list"]):
            releases.setdefault(catalogue.parse(file.version), []).append(file)
        days = release_days(index, name) if "days" in request["list"] else {}
        found, unusable = projects.setdefault(name, {}), []
        for version, files in sorted(releases.items()):
            wheels = catalogue.wheels_for_any_python(files)
            if wheels or (may_build(request, text) and not all(file.is_wheel for file in files)):
                size = max(file.size for file in wheels or files)
                pin, day = f"{name}{extras}=={version}", days.get(files[0].version, "")
                found[version] = {"pin": pin, "version": str(version), "day": day, "bytes": size}
            else:
                unusable.append(str(version))
        if len(unusable) == len(releases):
            raise explain_no_release(index, text, name, bool(unusable))
        if len(unusable) > MOST_LISTED:
            unusable[1 : 2 - MOST_LISTED] = [f"{len(unusable) - MOST_LISTED + 1} others"]
        if unusable:
            notes.append(f"left out, having no wheel to run here: {name} {', '.join(unusable)}")
    say(projects=[[found[v] for v in sorted(found)] for found in projects.values()], notes=notes)


def explain_no_release(index: Index, text: str, name: str, lacks_wheels: bool) -> Failure:
    if lacks_wheels:
        return Failure(
            f"no release of {text} has a wheel for this machine and Python 3.7 or later",
            "if you trust its source, add --allow-source-builds",
        )
    known = sorted({file.version for file in index.files(name)}, key=version_key)
    offer = f"it has {known[0]} to {known[-1]}" if known else "it has no such project"
    return Failure(
        f"the index has no {text}; {offer}",
        "check the name and the versions; --pre and --yanked bring those releases in",
    )
