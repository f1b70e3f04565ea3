"""From the words of uv or pip to a reason and a next step."""

from __future__ import annotations

import re

from _repro_frameworks import PROJECTS

from .index import normalise, project_of
from .releases import PYTHON, PYTHONS, Catalogue, packaging, version_key
from .report import Failure

CLAUSE = r"[<>=!~]=?[\w.*+!-]*[\w*]"
REQUIREMENT = rf"([\w.-]+(?:\[[\w,-]+\])?(?:{CLAUSE}(?:,{CLAUSE})*)?)"
ABSENT = re.compile(
    rf"(?:No matching distribution found for|no versions? of) {REQUIREMENT}"
    rf"|{REQUIREMENT} (?:was not found in the|ha(?:s|ve) no (?:usable )?wheels)"
)
SOURCE_REFUSED = re.compile("a source build was refused|distributions is disabled")
TRUST = "if you trust it, add --allow-source-builds"


class NeedsSource(Failure):
    """A build from source might have helped."""


def other_index(project: str) -> str | None:
    """The advice for a GPU build whose releases are on its makers' own index."""
    for known in PROJECTS:
        if "gpu-index" in known and project in known.get("builds", "").split():
            return f"add its makers' index for your CUDA: --extra-index-url {known['gpu-index']}"
    return None


def explain_absence(text: str, catalogue: Catalogue) -> Failure | None:
    """Why no wheel satisfies this requirement alone; None if one does."""
    requirement = packaging("requirements").Requirement(text)
    files = catalogue.matching(requirement)
    if catalogue.fitting(files, PYTHON):
        return None
    kind = Failure if all(file.is_wheel for file in files) else NeedsSource
    built = [file for file in files if "-cp3" in file.name]
    others = [other for other in PYTHONS if catalogue.fitting(built, other)]
    if others:
        return kind(
            f"{text} has no wheel for Python {PYTHON}, only for {', '.join(others[:6])}",
            "choose another image, or leave --image out to have one chosen",
        )
    if files and not any(file.is_wheel for file in files):
        return kind(
            f"{text} is published only as source, and building it would run its code", TRUST
        )
    known = sorted(
        {file.version for file in catalogue.index.files(requirement.name)}, key=version_key
    )
    when = f" as of {catalogue.date}" if catalogue.date else ""
    offer = f"it has {', '.join(known[-8:])}" if known else "it has no such project"
    return kind(
        f"the index has no {text} for Python {PYTHON}{when}; {offer}",
        other_index(normalise(requirement.name)) or "check the name and the version",
    )


def explain_conflict(said: str, held: list[str], date: str | None) -> Failure:
    """`held` are the pins of the image's frameworks."""
    parties = re.search(r"The conflict is caused by:\n((?:.+\n)+)|╰─▶ ((?:.+\n)+)", said)
    reason = " ".join((parties[1] or parties[2] if parties else said).split())
    reason = re.sub(r",? we can conclude that your requirements are unsatisfiable\.", "", reason)
    facts = [f"the image has {pin}" for pin in held if project_of(pin) in said]
    advice = "loosen one of them"
    if facts:
        advice += "; to replace the image's framework, name it with --with"
    if date:
        facts.append(f"releases after {date} are ruled out")
    kind = NeedsSource if "Wheels are required" in said else Failure
    return kind(f"they conflict: {'; '.join([*facts, reason])}", advice)


def explain_unresolved(
    said: str, asked: list[str], held: list[str], catalogue: Catalogue
) -> Failure:
    """The tool's words only point at suspects. What the index has decides."""
    if SOURCE_REFUSED.search(said):
        return NeedsSource(
            "a dependency is given as source, and building it would run its code", TRUST
        )
    named = set(map(normalise, re.findall(r"[\w.-]+", said)))
    suspects = [text for text in asked if "/" not in text and project_of(text) in named]
    suspects += [first or second for first, second in ABSENT.findall(said)]
    for text in suspects:
        if project_of(text) not in map(project_of, held):
            absence = explain_absence(text, catalogue)
            if absence:
                return absence
    return explain_conflict(said, held, catalogue.date)


def explain_trouble(said: str) -> Failure:
    """What pip said when it failed for some other reason."""
    lines = [line.strip() for line in said.splitlines()]
    errors = [line for line in lines if re.match(r"(?i)[\w.]*error\b", line)] or lines[-1:] or [""]
    if "subprocess-exited-with-error" in said:
        last = re.search(r"(.+)\n+\[end of output\]", "\n".join(lines))
        return Failure(
            f"{errors[-1]}: {last[1] if last else errors[0]}",
            "its own build fails with today's tools; try another release, or give a wheel",
        )
    return Failure("; ".join(dict.fromkeys([errors[0], errors[-1]])))


def last_complaint(said: str) -> str:
    """The cause that uv gives last, before its hints. Without URLs, which may hold a token."""
    last = re.split(r"\n\s*(?:hint|help): ", said.strip())[0].strip().split("\n")[-1]
    return re.sub(r"\w+://\S+", "...", last.strip(" ╰─▶"))
