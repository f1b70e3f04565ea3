"""Whether a run passed by the script's work, and why.

The same rules answer two questions. With the events of a traced trial: what was skipped? Without
them: could anything that matters have been skipped, so that such a trial is worth its time?
"""

from __future__ import annotations

import ast
import re
from typing import Iterator, NamedTuple

from .detours import Detour, catches_everything, detours_at, ends_script
from .events import Events
from .lacks import COMMANDS, GPU, LISTINGS, Lack, Lacks, is_question
from .program import DEFINITIONS, FUNCTIONS, LOOPS, Statement, flattened, has_yield
from .work import SERVANTS, Work

# A condition with one of these words is the same in every run here.
MACHINE = {"platform", "machine", "uname", "__name__", "geteuid", "cpu_count"}
NEGATIONS = (ast.Not, ast.Lt, ast.LtE, ast.Is, ast.NotIn)
# Names of a function that is meant to be started, as against a helper.
ENTRIES = re.compile(r"(?i)main|run|test\w*|\w*(?:repro|bug|trigger)\w*")
# All that a script which only prints can say for itself.
EXCUSES = re.compile(r"(?i)\bskip|usage|no module|install|跳过|用法|安装")


class Gap(NamedTuple):
    """A fact for the judge."""

    kind: str
    subject: str
    statement: Statement


def is_constant(statement: Statement) -> bool:
    return not statement.reads and not statement.calls


class Gaps:
    def __init__(
        self, work: Work, events: Events | None, expected: list[str], is_guided: bool
    ) -> None:
        self.work, self.program, self.events = work, work.program, events
        self.expected, self.is_guided = expected, is_guided
        self.lacks = Lacks(work, events)
        self.top = [it for file in self.program.files.values() for it in flattened(file)]
        self.ran = events.ran if events else set(self.program.reached_from(self.top))
        self.detours = [
            found
            for statement in self.program.statements
            if statement in self.ran
            for found in detours_at(statement, self.program)
            if self.happened(found)
        ]

    # ---- What ran

    def happened(self, found: Detour) -> bool:
        if not self.events:
            return True
        if found.raiser:
            entered = not found.taken or found.taken[0] in self.ran
            return entered and bool(self.events.at(found.raiser, "raised"))
        if found.statement.is_a(ast.Assert):
            return bool(self.events.at(found.statement, "raised"))
        if found.leave and found.taken[0] in self.ran and not self.shares_line(found.taken):
            return True
        if self.shares_line(found.skipped):
            return not any(isinstance(it, NEGATIONS) for it in found.statement.nodes)
        lost = [it for it in found.skipped or found.left if not it.is_a(ast.Global, ast.Pass)]
        return bool(lost) and lost[0] not in self.ran

    @staticmethod
    def shares_line(block: list[Statement]) -> bool:
        """Of `if found: use()`, the trace cannot say whether the body ran."""
        parent = block[0].parent if block else None
        return bool(parent and parent.is_a(ast.If) and block[0].line in parent.lines)

    def ran_despite(self, found: Detour) -> set[Statement]:
        """What ran; or, with no events, what would have after this detour."""
        lost = {*found.skipped, *found.left}
        if self.events:
            unsure = self.shares_line(found.skipped) or found.raiser
            return self.ran - set(found.skipped) if unsure else self.ran
        return set(self.program.reached_from(self.top, avoiding=lost))

    # ---- Why a branch was not taken

    def is_fixed(self, statement: Statement) -> bool:
        """Whether a condition asks only about the machine, or about the script's own constants."""
        if not statement.is_a(ast.If):
            return False
        setters = [it for it in self.program.statements if it.binds & statement.reads]
        setters = [it for it in setters if not it.is_a(ast.Import, ast.ImportFrom)]
        if any(it.words & MACHINE or {"os", "name"} <= it.words for it in [statement, *setters]):
            return True
        bound = {name for it in setters for name in it.binds}
        is_settled = all(is_constant(it) and not it.parent for it in setters)
        return is_settled and statement.reads <= bound and not statement.calls

    def asks_version(self, statement: Statement) -> bool:
        setters = [it for it in self.program.statements if it.binds & statement.reads]
        words = [word for it in [statement, *setters] for word in it.words]
        return any("version" in word.lower() or word == "hasattr" for word in words)

    def lack_behind(self, found: Detour) -> Lack | None:
        statement = found.statement
        if statement.is_a(*LOOPS) and statement.words & LISTINGS:
            return self.lacks.behind(statement) or Lack("no-file", "", statement)
        if statement.is_a(*LOOPS):
            lack = self.lacks.behind(statement)
            return lack if lack and lack.kind in ("no-file", "no-argument") else None
        if statement.is_a(ast.If) and found.taken is statement.branch("body"):
            # `if args.dry_run:` and `if exists(done):` are entered for what is there.
            is_direct = statement in self.lacks.by_statement and statement.calls
            test = statement.node.test
            if isinstance(test, ast.Attribute) or isinstance(test, ast.Call) and is_direct:
                return None
        if found.raiser and statement.is_a(ast.With) and self.events:
            for event in self.events.at(found.raiser, "obstacle"):
                return Lack(event.details[0], event.subject, statement)
        return self.lacks.behind(statement)

    # ---- Whether it matters

    def lost_work(self, found: Detour, ran: set[Statement], lack: Lack | None) -> list[Statement]:
        """A `raise` under a condition is a check that passed, unless a device or tool is asked."""
        lost = self.work.within([it for it in found.skipped + found.left if it not in ran])
        raising = list(found.left) if lack else []
        if lack and lack.kind in ("no-gpu", "no-module", "no-command"):
            if found.taken or found.statement is not lack.statement or is_question(lack.statement):
                raising += found.skipped
        reached = self.program.reached_from([it for it in raising if it not in ran])
        lost += [it for it in reached if it.is_a(ast.Raise) and found.raiser is not it]
        if not found.raiser or not self.events:
            return lost
        return [it for it in lost if it not in ran or self.events.at(it, "raised")]

    def has_fallback(self, found: Detour, lost: list[Statement], ran: set[Statement]) -> bool:
        """Whether the work was done in another way, or went on without what was to be added."""
        if found.leave and not found.leave.is_a(ast.Return):
            return False
        taken = flattened(found.taken)
        if any(it in ran for it in self.work.within(taken)):
            return True
        if found.leave or found.statement.is_a(*LOOPS):
            return False
        own = [it for it in found.skipped if it in lost or self.work.within([it])]
        made = own[-1].binds | own[-1].changes if own else set()
        return any(
            it.reads & made and (it in self.work.statements or self.work.within([it]))
            for it in ran
            if it.line > found.statement.line or it.function is not found.statement.function
        )

    def gave_up_for(self, lack: Lack, found: Detour, ran: set[Statement]) -> bool:
        """An argument, a variable or a plot may be an option, whose absence is the usual thing."""
        if lack.kind == "no-module" and lack.subject.split(".")[0] in SERVANTS and not found.leave:
            return not self.work.was_done(ran)
        if lack.kind not in ("no-argument", "no-variable"):
            return True
        if found.leave and (ends_script(found.leave) or found.leave.is_a(ast.Assert)):
            return True
        said = " ".join(text for it in flattened(found.taken) for text in it.texts)
        is_optional = lack.kind == "no-variable" and not found.leave and lack.subject not in said
        return not is_optional and not self.work.was_done(ran)

    def skips_gpu_each_time(self, found: Detour, lack: Lack | None) -> bool:
        """`continue` skips lines that have run for the CPU."""
        leaves_loop = found.leave and found.leave.is_a(ast.Continue, ast.Return)
        return bool(lack and lack.kind == "no-gpu" and leaves_loop and self.work.within(found.left))

    def gap_of_condition(self, found: Detour) -> Gap | None:
        lack = self.lack_behind(found)
        is_final = self.is_fixed(found.statement) or (
            found.leave and self.asks_version(found.statement)
        )
        if not lack and not is_final:
            return None
        ran = self.ran_despite(found)
        lost = self.lost_work(found, ran, lack)
        if not lack:
            never_began = lost and not self.work.was_done(ran)
            return Gap("not-reached", "", lost[0]) if never_began else None
        if not lost and not (found.leave and self.skips_gpu_each_time(found, lack)):
            return None
        if self.has_fallback(found, lost, ran) or not self.gave_up_for(lack, found, ran):
            return None
        if self.checks_own_output(found, lack, ran):
            return None
        return Gap(lack.kind, lack.subject, found.statement)

    def checks_own_output(self, found: Detour, lack: Lack, ran: set[Statement]) -> bool:
        """A script that fails because a library wrote no file has found its bug."""
        if lack.kind != "no-file" or found.raiser or not self.events:
            return False
        named = {*lack.statement.texts, *lack.statement.reads} - set(self.program.imports)
        return any(
            named & {*it.texts, *it.reads} and it.line < lack.statement.line
            for it in ran
            if any(
                path[0] in self.work.libraries or len(path) > 1 and it.changes for path in it.calls
            )
        )

    def gap_of_error(self, found: Detour) -> Gap | None:
        """An error may be meant: its handler names it, or it came at the end of the work."""
        assert found.raiser
        if found.leave and found.leave.is_a(ast.Raise) and not found.leave.node.exc:
            return None
        ran = self.ran_despite(found)
        if not self.events:
            if self.work.can_fail([found.raiser]):
                return Gap("cut-short", "", found.raiser)
            return self.gap_of_condition(found)

        lost = self.lost_work(found, ran, None)
        error = self.events.at(found.raiser, "raised")[0].subject
        obstacles = self.events.at(found.raiser, "obstacle")
        if obstacles and obstacles[0].details[0].startswith("no-"):
            return self.gap_of_condition(found)
        if not lost or self.has_fallback(found, lost, ran):
            return None
        if obstacles:
            return Gap(obstacles[0].details[0], obstacles[0].subject, found.raiser)
        begun = self.work.within([found.raiser])
        is_unfinished = any(it not in self.ran for it in lost) or not begun
        if self.events.at(found.raiser, "misuse") or (
            catches_everything(found) and (is_unfinished or not self.is_guided)
        ):
            return Gap("cut-short", error, found.raiser)
        return Gap("swallowed", error, found.raiser)

    def missing_commands(self) -> Iterator[Gap]:
        """A shell reports a missing command only by its status, which a script may not look at."""
        for statement, lack in self.lacks.by_statement.items():
            if lack.kind != "no-command" or not statement.words & COMMANDS:
                continue
            if statement not in self.ran or any(map(GPU.match, statement.texts)):
                continue
            later = {it for it in self.ran if it.line > statement.line}
            later = {it for it in later if not it.reads & statement.binds}
            if not self.work.within(later) or re.search(r"\.(py|sh)\b", " ".join(statement.texts)):
                yield Gap(lack.kind, lack.subject, statement)

    # ---- What was never started

    def surely_called(self) -> set[Statement]:
        """What runs unless a condition decides otherwise, by plain calls alone."""
        found = list(self.top)
        entered = set()
        for statement in found:
            for definition in self.program.called_by(statement):
                body = definition.inside()
                is_lazy = definition.is_a(ast.AsyncFunctionDef) or any(map(has_yield, body))
                if definition not in entered and not is_lazy:
                    entered.add(definition)
                    found += body
        return set(found)

    def is_meant_to_run(self, definition: Statement) -> bool:
        inside = flattened(definition.branch("body"), True)
        if any(text in said for text in self.expected for it in inside for said in it.texts):
            return True
        is_test_case = definition.is_a(ast.ClassDef) and "TestCase" in definition.words
        takes_nothing = definition.is_a(*FUNCTIONS) and not definition.parameters()
        return is_test_case or takes_nothing and bool(ENTRIES.fullmatch(definition.node.name))

    def uncalled(self) -> Iterator[Gap]:
        ran = self.ran if self.events else self.surely_called()
        # A function that only a skipped branch would call is that branch's concern.
        excused = self.program.reached_from(
            it for found in self.detours for it in found.skipped + found.left
        )
        named = {it for user in self.program.statements for it in self.program.named_by(user)}
        was_done = self.work.was_done(ran)
        for definition in flattened(self.program.files[self.program.script], True):
            if not definition.is_a(*DEFINITIONS) or definition.function:
                continue
            body = [it for it in flattened(definition.branch("body"), True) if it.function]
            has_begun = any(it in ran or self.events and it in excused for it in body)
            if has_begun or not self.work.can_fail(body):
                continue
            is_forgotten = definition not in named and not definition.parent
            if not was_done or is_forgotten and self.is_meant_to_run(definition):
                yield Gap("not-called", definition.node.name, definition)

    def excuses(self) -> Iterator[Gap]:
        """With no work to observe, the words are all that there is."""
        if any(it.calls and it.calls[0] != ["print"] and not ends_script(it) for it in self.ran):
            return
        for statement in self.program.statements:
            if statement in self.ran and statement.calls and statement.words == {"print"}:
                said = " ".join(statement.texts)
                if GPU.search(said):
                    yield Gap("no-gpu", "", statement)
                elif EXCUSES.search(said):
                    yield Gap("only-prints", said, statement)

    def of_detours(self) -> Iterator[Gap]:
        for found in self.detours:
            gap = self.gap_of_error(found) if found.raiser else self.gap_of_condition(found)
            if gap:
                yield gap

    def after_clean_end(self) -> Iterator[Gap]:
        yield from self.of_detours()
        yield from self.missing_commands()
        yield from self.uncalled()
        if not self.work.statements:
            yield from self.excuses()
