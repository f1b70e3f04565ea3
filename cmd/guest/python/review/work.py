"""Which statements do the script's work: those that could show a library's bug."""

from __future__ import annotations

import ast
import builtins
import re
from typing import Collection, Iterable

from .program import DEFINITIONS, FUNCTIONS, Program, Statement, dotted

# Modules that serve a script, and are seldom what a report is about.
SERVANTS = set(
    """
    __future__ abc argparse atexit collections configparser contextlib csv dataclasses datetime enum
    faulthandler functools gc getpass glob importlib inspect io itertools json logging operator os
    pathlib pkg_resources pkgutil platform pprint random re shutil signal string sys tempfile
    textwrap time timeit tomllib traceback tracemalloc types typing warnings resource
    absl click colorama comet_ml dotenv fire IPython loguru matplotlib mlflow packaging plotly
    prettytable psutil pylab pynvml GPUtil rich seaborn setproctitle swanlab tabulate tensorboard
    tensorboardX termcolor toml tomli torchinfo torchsummary tqdm typer visualdl wandb yaml
    """.split()
)
# Calls that ask about the machine, change a setting or keep a result, in whatever library.
CHORES = re.compile(
    r"""(?x) \w*seed\w* | (set|enable|disable|use|reset)_(?!state|value)\w+
    | get_\w*(device|threads)\w*
    | is_(compiled|built|available|initialized|bf16)\w* | \w*_available | \w*device(s|_count)?
    | \w*memory_(allocated|reserved) | synchronize | empty_cache | show_config | \w*version
    | save\w* | dump | to_csv | tofile | write\w* | imwrite | close | flush | SummaryWriter
    | add_(scalar|image|histogram)s? | errstate | seterr | no_grad | \w+Place | mark | skip\w*"""
)
# Methods of Python's own types, and of loggers and parsers, whatever they are called on.
PLAIN_METHODS = {name for kind in (str, list, dict) for name in dir(kind)} - {"sort", "copy"}
PLAIN_METHODS |= {"debug", "info", "warning", "error", "add_argument", "exists", "read", "mkdir"}
MAKERS = re.compile(
    r"""(?x) rand\w* | default_rng | normal | uniform | ones | zeros | empty | eye | a?range
    | linspace | \w*array | \w*tensor | astype | reshape"""
)
ASKS_MACHINE = re.compile(r"(nvidia-smi|nvcc|git|uname|lscpu|pip|free|gcc --version)\b")
OPERATIONS = (ast.BinOp, ast.Subscript, ast.AugAssign)
# What a script with no library does besides its work.
PLAIN_CHORES = re.compile(
    r"""(?x) print\w* | exit | _exit | quit | len | range | str | open | sleep | time | getenv | get
    | is\w+ | exists | which | \w*glob | find_spec | parse_args | Argument\w+ | \w+Error | system"""
)


class Work:
    """`values` are the variables that may hold what a library made."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.libraries = {
            name for name, path in program.imports.items() if path.split(".")[0] not in SERVANTS
        }
        self.values = {
            program.variable([name], statement)
            for statement in program.statements
            if statement.is_a(*FUNCTIONS)
            for name in statement.parameters()
        }
        self.statements: set[Statement] = set()
        size = -1
        while size != len(self.values):
            size = len(self.values)
            for statement in program.statements:
                if self.operations(statement):
                    self.statements.add(statement)
                if statement in self.statements or statement.reads & self.values:
                    self.values |= statement.binds

    def is_working_call(self, path: list[str], statement: Statement) -> bool:
        program = self.program
        spelled = program.imports.get(path[0], "").split(".")[-1] if len(path) == 1 else ""
        if CHORES.fullmatch(spelled or path[-1]):
            return False
        if program.imports.get(path[0], "").startswith("subprocess"):
            return not any(map(ASKS_MACHINE.match, statement.texts))
        if path[0] in program.imports and self.libraries:
            return path[0] in self.libraries
        if path[-1] in program.definitions:
            # A library's decorator may compile it, and then no line of it is seen to run.
            definitions = program.definitions[path[-1]]
            marks = [mark for it in definitions for mark in it.node.decorator_list]
            return any(dotted(mark)[0] in self.libraries for mark in marks)
        if len(path) > 1 and path[-1] in PLAIN_METHODS:
            return False
        if not self.libraries:
            return not PLAIN_CHORES.fullmatch(path[-1])
        if program.variable(path, statement.function) in self.values or path[0] == "self":
            return True
        return "*" in self.libraries and not hasattr(builtins, path[0])

    def is_working_operation(self, node: ast.AST, statement: Statement) -> bool:
        if not isinstance(node, OPERATIONS) or statement.words & {"argv", "environ"}:
            return False
        names = [dotted(it) for it in ast.walk(node) if isinstance(it, (ast.Name, ast.Attribute))]
        return not self.libraries or any(
            self.program.variable(path, statement.function) in self.values for path in names
        )

    def operations(self, statement: Statement) -> int:
        """How many of its calls and operators are work."""
        if statement.is_a(*DEFINITIONS):
            return 0
        count = sum(self.is_working_call(path, statement) for path in statement.calls)
        count += sum(self.is_working_operation(node, statement) for node in statement.nodes)
        checks_a_value = not self.libraries or statement.reads & self.values
        return count + bool(statement.is_a(ast.Assert) and checks_a_value)

    def within(self, statements: Iterable[Statement]) -> list[Statement]:
        """The work among those statements, and in what they call."""
        return [it for it in self.program.reached_from(statements) if it in self.statements]

    def can_fail(self, statements: Iterable[Statement]) -> bool:
        """Whether they, or what they call, do work or raise an error on purpose."""
        reached = self.program.reached_from(statements)
        return any(it in self.statements or it.is_a(ast.Raise) for it in reached)

    def shows_a_result(self, statement: Statement, ran: Collection[Statement]) -> bool:
        """Whether it prints what was computed from something that a library made."""
        if not statement.is_a(ast.Expr) or statement.words & {"shape", "dtype"}:
            return False
        return any(
            it.binds & statement.reads and (it.reads & self.values or self.operations(it) > 1)
            for it in self.statements
            if it in ran
        )

    def only_makes_data(self, statement: Statement) -> bool:
        """As `x = np.ones(3)` does."""
        makes = statement.calls and all(MAKERS.fullmatch(path[-1]) for path in statement.calls)
        return statement.is_a(ast.Assign) and bool(makes) and not statement.reads & self.values

    def only_hands_over(self, statement: Statement, ran: Collection[Statement]) -> bool:
        """As `thread = Thread(target=work)` does, if `work` never ran."""
        named = [it for it in self.program.named_by(statement) if it.is_a(*FUNCTIONS)]
        given = set(named) - set(self.program.called_by(statement))
        unstarted = [it for it in given if not any(inner in ran for inner in it.inside())]
        return statement.is_a(ast.Assign) and bool(unstarted)

    def was_done(self, ran: Collection[Statement], counts_prints: bool = False) -> bool:
        """Whether any work ran that did more than prepare for statements that did not run.

        With `counts_prints`, a result that was printed is more, even if those use it too.
        """
        wanted = {name for it in self.program.statements if it not in ran for name in it.reads}
        preparing: set[Statement] = set()
        for _ in range(2):  # a function's statements may stand before those that call it
            for statement in reversed(self.program.statements):
                if statement in ran and (statement.binds | statement.changes) & wanted:
                    preparing.add(statement)
                    wanted |= statement.reads
        preparing |= {it for it in ran if self.only_makes_data(it) or self.only_hands_over(it, ran)}
        done = [it for it in ran if it not in preparing]
        return any(it in self.statements for it in done) or (
            counts_prints and any(self.shows_a_result(it, ran) for it in done)
        )
