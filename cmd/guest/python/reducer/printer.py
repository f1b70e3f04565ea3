"""From a tree to text, one statement on each line. Python has no ast.unparse() before 3.9."""

from __future__ import annotations

import ast
import re

from .tree import DEFINITIONS, IMPORTS, Node, kind, mark_of, operands

YIELD, TUPLE, TEST, OR, AND, NOT, COMPARE = range(7)
BITS, FACTOR, POWER, AWAIT, ATOM = 7, 13, 14, 15, 16
OPERATORS = {
    "Or": ("or", OR),
    "And": ("and", AND),
    "Not": ("not ", NOT),
    "BitOr": ("|", 7),
    "BitXor": ("^", 8),
    "BitAnd": ("&", 9),
    "LShift": ("<<", 10),
    "RShift": (">>", 10),
    "Add": ("+", 11),
    "Sub": ("-", 11),
    "Mult": ("*", 12),
    "MatMult": ("@", 12),
    "Div": ("/", 12),
    "FloorDiv": ("//", 12),
    "Mod": ("%", 12),
    "UAdd": ("+", FACTOR),
    "USub": ("-", FACTOR),
    "Invert": ("~", FACTOR),
    "Pow": ("**", POWER),
}
COMPARISONS = {
    "Eq": "==",
    "NotEq": "!=",
    "Lt": "<",
    "LtE": "<=",
    "Gt": ">",
    "GtE": ">=",
    "Is": "is",
    "IsNot": "is not",
    "In": "in",
    "NotIn": "not in",
}
BRACKETS = {"List": "[]", "Set": "{}", "ListComp": "[]", "SetComp": "{}", "GeneratorExp": "()"}
INDENT = "    "


def escaped(text: str, quote: str) -> str:
    plain = repr(text + "'\"")[1:-4].replace("\\'", "'")
    return plain.replace(quote[0], "\\" + quote[0])


def number(value: float) -> str:
    short = re.sub(r"e\+?(-?)0*", r"e\1", f"{value:g}")
    exact = re.sub(r"e\+?(-?)0*", r"e\1", repr(value)).replace("inf", "1e999")
    return short if "e" in short and float(short) == value else exact


class Printer:
    def __init__(self, marks: bool = False, spaced: bool = False) -> None:
        self.marks, self.spaced = marks, spaced
        self.seen_by: dict[int, str] = {}
        self.quotes = "\"'"
        self.lines: list[str] = []

    def expr(self, node: Node, least: int = TEST) -> str:
        mark = self.open_mark(node)
        text, level = self.bare(node)
        if mark:
            text, level = f"{mark}({len(operands(node))})({text})", ATOM
        if id(node) in self.seen_by:
            return f"{self.seen_by[id(node)]}.sees({text if level >= TEST else f'({text})'})"
        return text if level >= least else f"({text})"

    def open_mark(self, node: Node) -> str:
        mark = mark_of(node) if self.marks else ""
        if mark:
            self.seen_by.update((id(operand), mark) for operand in operands(node))
        return mark

    def each(self, nodes: list[Node]) -> str:
        return ", ".join(map(self.expr, nodes))

    def optional(self, before: str, node: Node, least: int = TEST) -> str:
        return "" if node is None else before + self.expr(node, least)

    def bare(self, node: Node) -> tuple[str, int]:
        if isinstance(node, ast.BinOp):
            sign, level = OPERATORS[kind(node.op)]
            left = self.expr(node.left, level + (level == POWER))
            right = self.expr(node.right, FACTOR if level == POWER else level + 1)
            return f"{left} {sign} {right}", level
        if isinstance(node, ast.UnaryOp):
            sign, level = OPERATORS[kind(node.op)]
            return sign + self.expr(node.operand, level), level
        if isinstance(node, ast.BoolOp):
            sign, level = OPERATORS[kind(node.op)]
            return f" {sign} ".join(self.expr(it, level + 1) for it in node.values), level
        if isinstance(node, ast.Compare):
            rest = zip(node.ops, node.comparators)
            text = "".join(f" {COMPARISONS[kind(op)]} {self.expr(it, BITS)}" for op, it in rest)
            return self.expr(node.left, BITS) + text, COMPARE
        if isinstance(node, ast.IfExp):
            body, test = self.expr(node.body, OR), self.expr(node.test, OR)
            return f"{body} if {test} else {self.expr(node.orelse)}", TEST
        if isinstance(node, ast.Lambda):
            return (
                f"lambda {self.parameters(node.args)}".strip() + f": {self.expr(node.body)}",
                TEST,
            )
        if isinstance(node, ast.Tuple) and node.elts:
            return self.each(node.elts) + "," * (len(node.elts) == 1), TUPLE
        if isinstance(node, (ast.Yield, ast.YieldFrom)):
            word = "yield" if isinstance(node, ast.Yield) else "yield from"
            return word + self.optional(" ", node.value), YIELD
        if isinstance(node, ast.Await):
            return "await " + self.expr(node.value, ATOM), AWAIT
        if kind(node) == "NamedExpr":
            return f"{node.target.id} := {self.expr(node.value)}", YIELD
        return self.atom(node), ATOM

    def atom(self, node: Node) -> str:
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.Constant):
            return self.constant(node.value)
        if isinstance(node, ast.Attribute):
            return re.sub(r"^\d+$", r"(\g<0>)", self.expr(node.value, ATOM)) + "." + node.attr
        if isinstance(node, ast.Call):
            return self.call(node)
        if isinstance(node, ast.Subscript):
            return f"{self.expr(node.value, ATOM)}[{self.expr(node.slice, TUPLE)}]"
        if isinstance(node, ast.Slice):
            ends = f"{self.optional('', node.lower)}:{self.optional('', node.upper)}"
            return ends + self.optional(":", node.step)
        if isinstance(node, ast.Starred):
            return "*" + self.expr(node.value, BITS)
        if isinstance(node, ast.keyword):
            return (
                f"{node.arg}={self.expr(node.value)}" if node.arg else self.pair(None, node.value)
            )
        if isinstance(node, ast.Dict):
            return "{" + ", ".join(map(self.pair, node.keys, node.values)) + "}"
        if isinstance(node, ast.DictComp):
            return "{" + self.pair(node.key, node.value) + self.clauses(node) + "}"
        if isinstance(node, ast.JoinedStr):
            return self.formatted(node)
        if kind(node) in BRACKETS:
            inside = self.each(node.elts if hasattr(node, "elts") else [node.elt])
            return (inside + self.clauses(node)).join(BRACKETS[kind(node)])
        return "()" if isinstance(node, ast.Tuple) else ast.unparse(node)

    def constant(self, value: object) -> str:
        if isinstance(value, str):
            quote = next((it for it in self.quotes if it not in value), self.quotes[0])
            return quote + escaped(value, quote) + quote
        if isinstance(value, float):
            return number(value)
        return "..." if value is ... else repr(value)

    def call(self, node: Node) -> str:
        inside = self.each(node.args + node.keywords)
        alone = [kind(it) for it in node.args + node.keywords] == ["GeneratorExp"]
        return self.expr(node.func, ATOM) + (
            inside if alone and inside[0] == "(" else f"({inside})"
        )

    def pair(self, key: Node, value: Node) -> str:
        if key is None:
            return "**" + self.expr(value, BITS)
        return f"{self.expr(key)}: {self.expr(value)}"

    def clauses(self, node: Node) -> str:
        return "".join(
            f"{' async' * it.is_async} for {self.expr(it.target, TUPLE)}"
            f" in {self.expr(it.iter, OR)}" + "".join(self.optional(" if ", t, OR) for t in it.ifs)
            for it in getattr(node, "generators", [])
        )

    def formatted(self, node: Node) -> str:
        """Before 3.12, a field can have neither the string's own quote nor a backslash."""
        outer, self.quotes = self.quotes, "'\""
        fields = "".join(self.field(it, '"') for it in node.values if kind(it) != "Constant")
        quote = next((it for it in (*outer, '"""') if it not in fields), "'''")
        text = "".join(self.field(it, quote) for it in node.values)
        self.quotes = outer
        return f"f{quote}{text}{quote}"

    def field(self, node: Node, quote: str) -> str:
        if isinstance(node, ast.Constant):
            return re.sub("[{}]", r"\g<0>\g<0>", escaped(str(node.value), quote))
        text = re.sub("^{", " {", self.expr(node.value, OR))
        if node.conversion != -1:
            text += "!" + chr(node.conversion)
        if node.format_spec:
            parts = getattr(node.format_spec, "values", [node.format_spec])
            text += ":" + "".join(self.field(it, quote) for it in parts)
        return "{" + text + "}"

    def parameter(self, node: Node, default: Node = None) -> str:
        equals = " = " if node.annotation else "="
        return str(node.arg) + self.optional(": ", node.annotation) + self.optional(equals, default)

    def parameters(self, node: Node) -> str:
        first = getattr(node, "posonlyargs", [])
        defaults = [None] * (len(first + node.args) - len(node.defaults)) + node.defaults
        parts = list(map(self.parameter, first + node.args, defaults))
        if first:
            parts.insert(len(first), "/")
        if node.vararg or node.kwonlyargs:
            parts.append("*" + (self.parameter(node.vararg) if node.vararg else ""))
        parts += map(self.parameter, node.kwonlyargs, node.kw_defaults)
        return ", ".join(parts + (["**" + self.parameter(node.kwarg)] if node.kwarg else []))

    def head(self, node: Node) -> str:
        """A simple statement, or the first line of another without its colon."""
        prefix = "async " * kind(node).startswith("Async")
        if isinstance(node, ast.Assign):
            targets = "".join(self.expr(it, TUPLE) + " = " for it in node.targets)
            return targets + self.expr(node.value, TUPLE)
        if isinstance(node, ast.AugAssign):
            sign = OPERATORS[kind(node.op)][0]
            return f"{self.expr(node.target)} {sign}= {self.expr(node.value)}"
        if isinstance(node, ast.AnnAssign):
            return self.pair(node.target, node.annotation) + self.optional(" = ", node.value)
        if isinstance(node, ast.Expr):
            return self.expr(node.value, TUPLE if kind(node.value) == "NamedExpr" else YIELD)
        if isinstance(node, ast.Return):
            starred = any(kind(it) == "Starred" for it in getattr(node.value, "elts", []))
            return "return" + self.optional(" ", node.value, TEST if starred else TUPLE)
        if isinstance(node, ast.Raise):
            return "raise" + self.optional(" ", node.exc) + self.optional(" from ", node.cause)
        if isinstance(node, ast.Assert):
            return f"assert {self.expr(node.test)}{self.optional(', ', node.msg)}"
        if isinstance(node, ast.Delete):
            return "del " + self.each(node.targets)
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            return f"{kind(node).lower()} {', '.join(node.names)}"
        if isinstance(node, IMPORTS):
            names = ", ".join(it.name + f" as {it.asname}" * bool(it.asname) for it in node.names)
            if isinstance(node, ast.Import):
                return f"import {names}"
            return f"from {'.' * (node.level or 0)}{node.module or ''} import {names}"
        if isinstance(node, (ast.If, ast.While)):
            return f"{kind(node).lower()} {self.expr(node.test)}"
        if isinstance(node, (ast.For, ast.AsyncFor)):
            return f"{prefix}for {self.expr(node.target, TUPLE)} in {self.expr(node.iter)}"
        if isinstance(node, (ast.With, ast.AsyncWith)):
            items = (
                self.expr(it.context_expr) + self.optional(" as ", it.optional_vars)
                for it in node.items
            )
            return f"{prefix}with {', '.join(items)}"
        if isinstance(node, DEFINITIONS):
            return prefix + self.definition(node)
        return self.rare_head(node)

    def definition(self, node: Node) -> str:
        generic = ", ".join(map(lambda it: ast.unparse(it), getattr(node, "type_params", [])))
        title = node.name + f"[{generic}]" * bool(generic)
        if isinstance(node, ast.ClassDef):
            bases = self.each([*node.bases, *node.keywords])
            return f"class {title}" + f"({bases})" * bool(bases)
        return f"def {title}({self.parameters(node.args)}){self.optional(' -> ', node.returns)}"

    def rare_head(self, node: Node) -> str:
        if isinstance(node, ast.ExceptHandler):
            word = "except*" if kind(getattr(node, "up", None)) == "TryStar" else "except"
            return word + self.optional(" ", node.type) + f" as {node.name}" * bool(node.name)
        if kind(node) == "Match":
            return "match " + self.expr(node.subject)
        if kind(node) == "match_case":
            return f"case {ast.unparse(node.pattern)}{self.optional(' if ', node.guard)}"
        words = {"Try": "try", "TryStar": "try", "Break": "break", "Continue": "continue"}
        return words.get(kind(node)) or ast.unparse(node)

    def statement(self, node: Node, indent: str, prefix: str = "") -> None:
        mark = self.open_mark(node)
        if mark:
            self.lines.append(f"{indent}with {mark}(0):")
            indent += INDENT
        for decorator in getattr(node, "decorator_list", []):
            self.lines.append(f"{indent}@{self.expr(decorator)}")
        body = getattr(node, "body", getattr(node, "cases", None))
        if body is None:
            self.lines.append(indent + self.head(node))
            return
        self.clause(prefix + self.head(node), body, indent)
        handlers, otherwise = getattr(node, "handlers", None), getattr(node, "orelse", [])
        for handler in handlers or []:
            self.statement(handler, indent)
        chained = [kind(it) for it in (node, *otherwise)] == ["If", "If"]
        if chained and not (self.marks and mark_of(otherwise[0])):
            self.statement(otherwise[0], indent, "el")
        elif otherwise:
            self.clause("else", otherwise, indent)
        if getattr(node, "finalbody", None) or handlers == []:
            self.clause("finally", node.finalbody, indent)

    def clause(self, head: str, body: list[Node], indent: str) -> None:
        self.lines.append(f"{indent}{head}:")
        self.block(body, indent + INDENT)
        if not body:
            self.lines.append(f"{indent}{INDENT}pass")

    def block(self, body: list[Node], indent: str) -> None:
        for before, node in zip([None, *body], body):
            if not (self.spaced and before):
                pass
            elif isinstance(before, DEFINITIONS) or isinstance(node, DEFINITIONS):
                self.lines += [""] * (1 if indent else 2)
            elif isinstance(before, IMPORTS) and not isinstance(node, IMPORTS) and not indent:
                self.lines.append("")
            self.statement(node, indent)


def text_of(tree: Node, marks: bool = False, spaced: bool = False) -> str:
    printer = Printer(marks, spaced)
    printer.block(tree.body, "")
    return "".join(line + "\n" for line in printer.lines)


def source(node: Node) -> str:
    """An expression, or the head of a statement."""
    return Printer().expr(node) if isinstance(node, ast.expr) else Printer().head(node)
