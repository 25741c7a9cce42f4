"""Every small slip that can be made mechanically in model/ and in the catalogue's expressions."""

import ast
import re
from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple

_OPERATORS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Mod: ast.FloorDiv,
    ast.FloorDiv: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_TWINS = [("all_of", "any_of"), ("all", "any"), ("min", "max"), ("true", "false")]
_TWINS += [("mine", "rivals"), ("origin", "target"), ("on_track", "in_lane")]
_NAMES = dict(_TWINS) | {second: first for first, second in _TWINS}
_PROSE = {"says", "ask", "sentence", "section", "name", "counter", "topic"}
_TABLE = re.compile(r"^\[(.*)\]$", re.MULTILINE)
_EXPRESSION = re.compile(r'^(\w+) = ("""[\s\S]*?"""|".*")$', re.MULTILINE)


class Mutant(NamedTuple):
    path: str
    line: int
    column: int
    before: str
    after: str
    start: int
    end: int
    """The bytes of the file that `text` replaces."""
    text: str
    statement: range = range(0)
    """The lines of the Python statement that it is in."""
    reading: Mapping[str, str] = {}
    """The reading whose formula it is in."""

    def applied_to(self, source):
        return source[: self.start] + self.text.encode() + source[self.end :]

    def __str__(self):
        return f"{self.path}:{self.line}:{self.column}: `{self.before}` -> `{self.after}`"


def _slips(node):
    """What this one expression might have been instead."""

    def changed(**fields):
        other = deepcopy(node)
        vars(other).update(fields)
        return other

    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                yield changed(ops=[*ops[:index], _OPERATORS[type(op)](), *ops[index + 1 :]])
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in _OPERATORS:
            yield changed(op=_OPERATORS[type(op)]())
        case ast.UnaryOp(operand=operand) | ast.Call(func=ast.Name(id="not_"), args=[operand]):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
        case ast.Name(id="turn", ctx=ast.Load()):
            yield ast.UnaryOp(ast.USub(), node)
        case ast.Name(id=name, ctx=ast.Load()) if name in _NAMES:
            yield ast.Name(_NAMES[name])
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _NAMES:
            yield changed(attr=_NAMES[name])
        case ast.IfExp(body=body, orelse=otherwise):
            yield changed(body=otherwise, orelse=body)


def _expressions(node, statement=None):
    """Each with its statement. Annotations and the wording of messages decide nothing."""
    statement = node if isinstance(node, ast.stmt) else statement
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_code = field not in ("annotation", "returns")
            if (
                is_code
                and isinstance(child, ast.AST)
                and not isinstance(child, ast.Raise | ast.JoinedStr)
            ):
                yield child, statement
                yield from _expressions(child, statement)


def _mutants_of(path, source):
    offsets = [0]
    for line in source.splitlines(keepends=True):
        offsets.append(offsets[-1] + len(line))
    for node, statement in _expressions(ast.parse(source)):
        for slip in _slips(node):
            start = offsets[node.lineno - 1] + node.col_offset
            end = offsets[node.end_lineno - 1] + node.end_col_offset
            before, after = ast.unparse(node), ast.unparse(slip)
            lines = range(min(statement.lineno, node.lineno), statement.end_lineno + 1)
            place = (path, node.lineno, node.col_offset)
            yield Mutant(*place, before, after, start, end, f"({after})", lines)


def _mutants_of_formulas(path, text):
    for found in _EXPRESSION.finditer(text):
        if found[1] in _PROSE:
            continue
        formula = " ".join(found[2].strip('"').replace("\\\n", " ").split()).encode()
        start, end = (len(text[:at].encode()) for at in found.span(2))
        _, question, *rest = _TABLE.findall(text, 0, found.start())[-1].split(".")
        for mutant in _mutants_of(path, formula):
            changed = mutant.applied_to(formula).decode()
            changed = changed.replace(f"{mutant.text}(", f"{mutant.after}(")
            yield mutant._replace(
                line=text.count("\n", 0, found.start()) + 1,
                start=start,
                end=end,
                text=f'"""{changed} """',
                reading={question: rest[-1]} if rest else {},
            )


def mutants_in(root):
    for file in sorted(root.glob("model/**/*.py")):
        yield from _mutants_of(file.relative_to(root).as_posix(), file.read_bytes())
    for file in sorted(root.glob("spec/questions/[0-9]*.toml")):
        yield from _mutants_of_formulas(file.relative_to(root).as_posix(), file.read_text())
