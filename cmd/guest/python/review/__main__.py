"""python -m review: read what is known of a run, and print what follows from the user's source.

Both are facts, in the form of lib/verdict/facts.h. These are given, by lib/verdict/questions.c:

    script     a file that a Python was started with
    guided     something is expected; `expected` is each text of that
    name       an exception that is expected by its name, and that the output names
    nan        a NaN is expected, and the output has one
    clean      the run ended cleanly; `tested` if a test runner took part
    skipped    why a test was skipped
    reported   a line of source that the log quotes, outermost first
    failed     how the run failed; then a `frame` for each of the user's lines in that
    traced     this trial logged its lines

If the trial was not traced, the only answer is `needs-trace`, or none.
"""

from __future__ import annotations

import os
import sys
from typing import Iterator, NamedTuple

from . import failure, reported, unstarted
from .course import Course, Gap
from .events import Events
from .nan import NAN, PrintedNan, literal_nans
from .program import Program, TooLarge, flattened
from .skips import only_probes_system, skips
from .work import Work

LINES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "notes", "lines")
COLLECTED_LATER = {"submit", "apply_async", "map_async", "starmap_async", "imap"}
LONGEST_FIELD = 300
SHOWS_ERROR = {"print_exc", "format_exc", "exception", "exc_info"}


class Fact(NamedTuple):
    kind: str
    subject: str = ""
    file: str = ""
    line: int = 0


def fact_of(gap: Gap) -> Fact:
    kind = "no-data" if gap.kind == "no-file" and not gap.subject else gap.kind
    return Fact(kind, gap.subject, gap.statement.file, gap.statement.line)


class Review:
    def __init__(self, script: str, given: list[Fact]) -> None:
        self.given = given
        self.program = Program(script)
        self.work = Work(self.program)
        self.events = Events(LINES, self.program) if self.subjects("traced") else None
        self.course = Course(self.work, self.events)

    def subjects(self, kind: str) -> list[str]:
        return [fact.subject for fact in self.given if fact.kind == kind]

    def nans(self) -> Iterator[Fact]:
        if not self.events:
            statements = self.program.statements
            texts = [text for it in statements for text in it.texts]
            if any(map(NAN.search, texts)) or any(map(literal_nans, statements)):
                yield Fact("computed-nan")
            return
        for event in self.events.of_kind("printed-nan"):
            is_computed = PrintedNan(self.work, self.events, event).is_computed()
            yield Fact(
                "computed-nan" if is_computed else "label", event.subject, event.file, event.line
            )

    def raised(self, name: str) -> Iterator[Fact]:
        if not self.events:
            yield Fact("raised")
            return
        if any(name in text for it in self.program.statements for text in it.texts):
            yield Fact("label", name)
        for event in self.events.of_kind("raised"):
            if name.rstrip(":").split(".")[-1] in event.details:
                yield Fact("raised", name, event.file, event.line)

    def caught(self) -> Iterator[Fact]:
        """Errors of the script's work that it caught, and whether it then showed them."""
        for found in self.course.detours if self.events else []:
            if self.events and found.raiser and self.work.can_fail([found.raiser]):
                handler = found.taken[0].parent if found.taken else None
                showing = SHOWS_ERROR | {handler.node.name if handler else ""}
                is_shown = any(it.words & showing for it in flattened(found.taken))
                for event in self.events.at(found.raiser, "raised"):
                    yield Fact(
                        "shown" if is_shown else "caught", event.subject, event.file, event.line
                    )

    def dead_tasks(self) -> Iterator[Fact]:
        """Errors that a pool kept, and that the script never asked for."""
        if not self.events:
            words = {word for it in self.program.statements for word in it.words}
            if words & COLLECTED_LATER and not words & {"result", "get"}:
                yield Fact("dead-worker")
            return
        collected = {event.subject for event in self.events.of_kind("collected")}
        for event in self.events.of_kind("kept"):
            if event.subject not in collected:
                yield Fact("dead-worker", event.subject, event.file, event.line)

    def gaps(self) -> Iterator[Gap]:
        for gap in skips(self.course):
            if not self.subjects("guided") and only_probes_system(self.course, gap):
                continue
            # With nothing expected, an error that any handler would have taken may be the bug.
            if gap.kind == "hidden":
                gap = gap._replace(kind="swallowed" if self.subjects("guided") else "cut-short")
            yield gap
        for reason in self.subjects("skipped"):
            yield from unstarted.skipped_tests(self.course, reason)
        if not self.subjects("tested"):
            yield from unstarted.uncalled(self.course, self.subjects("expected"))
        yield from unstarted.excuses(self.course)

    def has_no_code(self) -> bool:
        """A header alone asks whether its packages can be installed."""
        has_header = any("# /// script" in it for it in self.program.source[self.program.script])
        return all(it.texts and not it.words for it in self.program.statements) and not has_header

    def clean_end(self) -> Iterator[Fact]:
        if self.has_no_code():
            yield Fact("no-code")
        yield from self.caught()
        yield from self.dead_tasks()

        lines = reported.find_lines(self.course, self.subjects("reported"))
        missed = reported.first_not_run(self.course, lines)
        has_run = lines and any(it in self.course.ran for it in lines[-1]) and not missed
        for gap in self.gaps():
            # Once the reported line has run, only what happened on such a line matters.
            if not has_run or any(gap.statement in statements for statements in lines):
                yield fact_of(gap)
        if missed:
            yield fact_of(Gap("reported-not-run", "", missed))

    def failed_end(self, error: str) -> Iterator[Fact]:
        frames = [fact for fact in self.given if fact.kind == "frame"]
        stack = [it for fact in frames for it in self.program.at(fact.file, fact.line)[-1:]]
        return map(fact_of, failure.after_failure(self.course, error, stack))

    def facts(self) -> Iterator[Fact]:
        if self.subjects("nan"):
            yield from self.nans()
        for name in self.subjects("name"):
            yield from self.raised(name)
        if self.subjects("clean"):
            yield from self.clean_end()
        for error in self.subjects("failed"):
            yield from self.failed_end(error)


def read_fact(line: str) -> Fact:
    kind, subject, file, number = line.rstrip("\n").split("\t")
    return Fact(kind, subject, file, int(number))


def shortened(text: str) -> str:
    """On one line, and in whole words: a part of a secret would not be known for one."""
    words = text[: LONGEST_FIELD + 1].split()
    return " ".join(words[:-1] if len(text) > LONGEST_FIELD else words)


def say(fact: Fact) -> None:
    words = [shortened(str(field)) for field in fact]
    sys.stdout.buffer.write(("\t".join(words) + "\n").encode("utf-8", "replace"))


def main() -> None:
    lines = sys.stdin.buffer.read().decode("utf-8", "replace").split("\n")
    given = [read_fact(line) for line in lines if line]
    is_traced = any(fact.kind == "traced" for fact in given)
    for script in dict.fromkeys(fact.file for fact in given if fact.kind == "script"):
        try:
            review = Review(script, given)
        except (SyntaxError, ValueError, OSError):  # then it did not run either
            continue
        except (TooLarge, RecursionError):
            sys.exit("it is too large")
        for fact in review.facts():
            say(fact if is_traced else Fact("needs-trace"))
            if not is_traced:
                return


main()
