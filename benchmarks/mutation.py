"""Every small slip that can be made mechanically in model/ and in the catalogue's expressions."""

import ast
import re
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
_EXPRESSION = re.compile(r'^(\w+) = ("""[\s\S]*?"""|".*")$', re.MULTILINE)


class Mutant(NamedTuple):
    path: str
    line: int
    before: str
    after: str
    start: int
    end: int
    """The bytes of the file that `text` replaces."""
    text: str

    def applied_to(self, source):
        return source[: self.start] + self.text.encode() + source[self.end :]

    def __str__(self):
        return f"{self.path}:{self.line}: `{self.before[:70]}` -> `{self.after[:70]}`"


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
        case ast.UnaryOp(operand=operand) | ast.Call(func=ast.Name(id="no"), args=[operand]):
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


def _expressions(node):
    """Annotations and the wording of messages decide nothing, so they are left alone."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_code = field not in ("annotation", "returns")
            if (
                is_code
                and isinstance(child, ast.AST)
                and not isinstance(child, ast.Raise | ast.JoinedStr)
            ):
                yield child
                yield from _expressions(child)


def _edits(source):
    """For each slip in this Python text: its line, the bytes it replaces, and both expressions."""
    offsets = [0]
    for line in source.splitlines(keepends=True):
        offsets.append(offsets[-1] + len(line))
    for node in _expressions(ast.parse(source)):
        for slip in _slips(node):
            start = offsets[node.lineno - 1] + node.col_offset
            end = offsets[node.end_lineno - 1] + node.end_col_offset
            yield node.lineno, start, end, ast.unparse(node), ast.unparse(slip)


def mutants_in(root):
    for file in sorted(root.glob("model/**/*.py")):
        for line, start, end, before, after in _edits(file.read_bytes()):
            path = file.relative_to(root).as_posix()
            yield Mutant(path, line, before, after, start, end, f"({after})")
    for file in sorted(root.glob("spec/questions/[0-9]*.toml")):
        text, path = file.read_text(), file.relative_to(root).as_posix()
        for found in _EXPRESSION.finditer(text):
            if found[1] not in _PROSE:
                formula = " ".join(found[2].strip('"').replace("\\\n", " ").split()).encode()
                line = text.count("\n", 0, found.start()) + 1
                span = (len(text[:at].encode()) for at in found.span(2))
                whole = tuple(span)
                for _, start, end, before, after in _edits(formula):
                    new = f"{formula[:start].decode()}({after}){formula[end:].decode()}"
                    new = new.replace(f"({after})(", f"{after}(")
                    yield Mutant(path, line, before, after, *whole, f'"""{new} """')
