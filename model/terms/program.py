"""Terms flattened into a straight-line program, with each distinct operation once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import prod
from typing import Any, NamedTuple, TypeAlias

from popcheck.model.terms.values import MEANINGS, Num, Term

INPUTS = ("number", "flag")
TRUTHS = frozenset({"flag", "eq", "lt", "le", "and", "or", "not"})
_LARGEST_INPUT = 250


class Ref:
    """The result of an earlier instruction. There is one for each line, so it is quick to hash."""

    __slots__ = ("line",)

    def __init__(self, line: int) -> None:
        self.line = line


ref_to = cache(Ref)

Operand: TypeAlias = Ref | int


class Instruction(NamedTuple):
    op: str
    operands: tuple[Operand, ...]
    name: str = ""

    @property
    def is_truth(self) -> bool:
        return self.op in TRUTHS


@dataclass(frozen=True)
class Program:
    instructions: tuple[Instruction, ...]
    outputs: tuple[Operand, ...]

    @property
    def inputs(self) -> list[Instruction]:
        return [line for line in self.instructions if line.op in INPUTS]

    def run(
        self,
        given: Callable[[Instruction], Any],
        apply: Callable[[str, list[Any]], Any] = lambda op, operands: MEANINGS[op](*operands),
        constant: Callable[[int], Any] = lambda value: value,
    ) -> list[Any]:
        """The outputs, with each input as `given`, in whatever kind of value `apply` computes."""
        values: list[Any] = []
        for line in self.instructions:
            known = [values[o.line] if type(o) is Ref else constant(o) for o in line.operands]  # type: ignore[arg-type]
            values.append(apply(line.op, known) if known else given(line))
        return [values[o.line] if isinstance(o, Ref) else constant(o) for o in self.outputs]

    def bits_needed(self) -> int:
        """16, 32 or 64: the width that holds twice any number that it computes from a position."""
        bounds = [_LARGEST_INPUT]

        def bound(op: str, operands: list[int]) -> int:
            adds, multiplies = op in ("add", "sub"), op == "mul"
            bounds.append(
                sum(operands) if adds else prod(operands) if multiplies else max(operands)
            )
            return 1 if op in TRUTHS else bounds[-1]

        self.run(lambda _: _LARGEST_INPUT, bound, abs)
        return next(bits for bits in (16, 32, 64) if max(bounds) < 2 ** (bits - 2))


def flatten(roots: Iterable[Num]) -> Program:
    """The program that computes these terms."""
    instructions: list[Instruction] = []
    lines: dict[tuple[Any, ...], Ref] = {}
    done: dict[int, Ref] = {}
    # A loop, not recursion: sums over a long track nest deeper than Python's stack.
    unfinished: list[tuple[Term, Iterator[Any], list[Any]]] = []
    # The list keeps every term alive, since a freed term's id may be used again.
    roots = list(roots)
    args, operands = iter(roots), list[Any]()
    while True:
        for arg in args:
            if type(arg) is not Term:
                operands.append(arg)
            elif ref := done.get(id(arg)):
                operands.append(ref)
            else:
                unfinished.append((arg, args, operands))
                args, operands = iter(arg.args), []
                break
        else:
            if not unfinished:
                return Program(tuple(instructions), tuple(operands))
            own = tuple(operands)
            term, args, operands = unfinished.pop()
            if not (ref := lines.get(key := (term.op, own))):
                ref = lines[key] = ref_to(len(lines))
                fields = (term.op, (), own[0]) if term.op in INPUTS else (term.op, own, "")
                instructions.append(tuple.__new__(Instruction, fields))
            done[id(term)] = ref
            operands.append(ref)


def generalised(roots: Iterable[Num], depth: int) -> list[Any]:
    """The terms, with a new unknown for each operation that lies more than `depth` below them.

    Whatever values the terms can take together, the results can take too.
    """
    program = flatten(roots)
    depths = {it.line: 0 for it in program.outputs if isinstance(it, Ref)}
    for line in reversed(range(len(program.instructions))):
        if (here := depths.get(line, depth + 1)) <= depth:
            for it in program.instructions[line].operands:
                if isinstance(it, Ref):
                    depths[it.line] = min(depths.get(it.line, here + 1), here + 1)
    terms: dict[int, Term] = {}

    def term_of(operand: Operand) -> Num:
        return terms[operand.line] if isinstance(operand, Ref) else operand

    for line in sorted(depths):
        op, operands, name = instruction = program.instructions[line]
        if operands and depths[line] > depth:
            op, operands, name = "flag" if instruction.is_truth else "number", (), f"cut!{line}"
        terms[line] = Term(op, tuple(map(term_of, operands)) or (name,))
    return [*map(term_of, program.outputs)]


Syntax: TypeAlias = Mapping[str, Callable[[Sequence[str]], str]]


def rounded_down(truncating: str) -> Callable[[Sequence[str]], str]:
    """Division for a language whose `/` rounds towards zero, given its `if` as a format."""
    shifted = truncating.format("({0} < 0)", "({0} - {1} + 1)", "{0}")
    return lambda operands: f"({shifted} / {{1}})".format(*operands)


def infix(symbol: str) -> Callable[[Sequence[str]], str]:
    return lambda operands: "(" + f" {symbol} ".join(operands) + ")"


def call(name: str) -> Callable[[Sequence[str]], str]:
    return lambda operands: f"{name}({', '.join(operands)})"


ARITHMETIC: Syntax = {
    "max": call("max"),
    "min": call("min"),
    "add": infix("+"),
    "sub": infix("-"),
    "mul": infix("*"),
    "lt": infix("<"),
    "le": infix("<="),
}
_LONGEST_INLINE = 400


class Definition(NamedTuple):
    name: str
    text: str
    is_truth: bool


def as_source(
    program: Program, syntax: Syntax, constant: Callable[[int], str]
) -> tuple[list[Definition], list[str]]:
    """Source text in some language: definitions in order, and the outputs.

    A result that is used once stays inline, so that the target language can short-circuit it.
    """
    uses = Counter(chain(program.outputs, *(line.operands for line in program.instructions)))
    texts: list[str] = []
    definitions: list[Definition] = []
    for index, (op, operands, name) in enumerate(program.instructions):
        if not operands:
            texts.append(name)
            continue
        text = syntax[op]([texts[it.line] if type(it) is Ref else constant(it) for it in operands])  # type: ignore[arg-type]
        if uses[ref_to(index)] > 1 or len(text) > _LONGEST_INLINE:
            definitions.append(Definition(f"t{len(definitions)}", text, op in TRUTHS))
            text = definitions[-1].name
        texts.append(text)
    outputs = (texts[it.line] if isinstance(it, Ref) else constant(it) for it in program.outputs)
    return definitions, [*outputs]
