"""A program as a loop over blocks of games, in LLVM's assembly language."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache, reduce
from typing import NamedTuple

from popcheck.checks.simulation.sections import Section
from popcheck.model.terms.program import Operand, Program, Ref
from popcheck.model.terms.values import COMPARISONS

WIDTH = 32
"""The games in a block. It is the same on every machine, and so are the games that a seed gives."""
_INSTRUCTIONS = {
    **{op: op for op in ("add", "sub", "mul")},
    "div": "sdiv",
    "eq": "icmp eq",
    "lt": "icmp slt",
    "le": "icmp sle",
}
_LOOP = """
define void @run({words}* %state, {words}* %streams, i8* %needed, i64 %rounds, i64 %steps) {{
entry:
%last = mul i64 %rounds, {parts}
br label %loop
loop:
%index = phi i64 [0, %entry], [%next, %{block}]
{body}
%next = add i64 %index, 1
%goes_on = icmp slt i64 %next, %last
br i1 %goes_on, label %loop, label %done
done:
ret void
}}
"""


class Layout(NamedTuple):
    """The rows of the three arrays that the loop takes, for each block."""

    fields: Sequence[str]
    streams: Sequence[str]
    needed: Sequence[int]
    """A byte for each `needed_by` of the sections that may be skipped."""


def loop_source(
    program: Program,
    sections: Sequence[Section],
    targets: Sequence[str],
    layout: Layout,
    bits: int,
    has_avx512: bool,
) -> str:
    """The outputs are stored in the fields that `targets` names."""
    # Vectors that are wider than the registers take longer to compile, and run no faster.
    parts = 1 if has_avx512 else 2
    code = _Code(WIDTH // parts, bits, has_masks=has_avx512)
    rows, flags = _addresses(code, layout, parts)
    lines, values = program.instructions, dict[int, str]()
    used_later = {it.line for it in program.outputs if isinstance(it, Ref)}
    for section in sections:
        used = {it.line for n in section.lines for it in lines[n].operands if isinstance(it, Ref)}
        used_later |= used.difference(section.lines)

    def value(operand: Operand) -> str:
        return values[operand.line] if isinstance(operand, Ref) else code.constant(operand)

    for section in sections:
        flag = flags[section.needed_by] if section.is_worth_skipping else None
        with code.only_if(flag) if flag else nullcontext() as branch:
            for line in section.lines:
                op, operands, name = lines[line]
                known = [*map(value, operands)]
                values[line] = code.apply(op, known) if known else code.load(rows[name])
        if branch:
            for line in filter(used_later.__contains__, section.lines):
                values[line] = code.or_undefined(values[line], lines[line].is_truth, branch)
    for name, output in zip(targets, program.outputs, strict=True):
        code.store(value(output), rows[name])
    return _LOOP.format(words=code.words, parts=parts, block=code.label, body="\n".join(code.lines))


def _addresses(
    code: "_Code", layout: Layout, parts: int
) -> tuple[Mapping[str, str], Mapping[int, str]]:
    """Of each row and each flag, for the step and the part of a block that `%index` stands for."""
    words, rows = code.words, dict[str, str]()
    part = code.add(f"urem i64 {(run := code.add('udiv i64 %index, %steps'))}, {parts}")
    block = code.add(f"udiv i64 {run}, {parts}")
    earlier = code.add(f"mul i64 {block}, %steps")
    step = code.add(f"add i64 {earlier}, {code.add('urem i64 %index, %steps')}")
    for array, row, names in (("%state", block, layout.fields), ("%streams", step, layout.streams)):
        at = code.add(f"add i64 {part}, {code.add(f'mul i64 {row}, {len(names) * parts}')}")
        first = code.add(f"getelementptr {words}, {words}* {array}, i64 {at}")
        for place, name in enumerate(names):
            rows[name] = code.add(f"getelementptr {words}, {words}* {first}, i64 {place * parts}")
    at = code.add(f"mul i64 {block}, {len(layout.needed)}")
    first = code.add(f"getelementptr i8, i8* %needed, i64 {at}")
    flags = (code.add(f"getelementptr i8, i8* {first}, i64 {n}") for n in range(len(layout.needed)))
    return rows, dict(zip(layout.needed, flags, strict=True))


class _Code:
    """Instructions on vectors. Each method gives the name of its result.

    Without mask registers, single bits cost packing and unpacking. So a truth value is then a
    number of all ones or all zeros.
    """

    def __init__(self, lanes: int, bits: int, has_masks: bool) -> None:
        self._lanes, self._bits, self._has_masks = lanes, bits, has_masks
        self._truth_bits, self.lines = 1 if has_masks else bits, list[str]()
        self.words, self._truths = f"<{lanes} x i16>", f"<{lanes} x i{self._truth_bits}>"
        self._numbers = f"<{lanes} x i{bits}>"
        self.label = "loop"
        self.constant = lru_cache(maxsize=None, typed=True)(self._constant)

    def add(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    @contextmanager
    def only_if(self, flag: str) -> Iterator[tuple[str, str]]:
        """Skips what is added if the byte is 0. Gives the labels of the two ways past it."""
        before, inside = self.label, f"in{len(self.lines)}"
        test = self.add(f"icmp ne i8 {self.add(f'load volatile i8, i8* {flag}')}, 0")
        self.label = f"after{len(self.lines)}"
        self.lines += [f"br i1 {test}, label %{inside}, label %{self.label}", f"{inside}:"]
        yield inside, before
        self.lines += [f"br label %{self.label}", f"{self.label}:"]

    def or_undefined(self, value: str, is_truth: bool, labels: tuple[str, str]) -> str:
        kind = self._truths if is_truth else self._numbers
        return self.add(f"phi {kind} [{value}, %{labels[0]}], [undef, %{labels[1]}]")

    def _constant(self, value: int) -> str:
        bits, value = (self._truth_bits, -value) if isinstance(value, bool) else (self._bits, value)
        return f"<{', '.join([f'i{bits} {value}'] * self._lanes)}>"

    def load(self, row: str) -> str:
        value = self.add(f"load {self.words}, {self.words}* {row}, align 2")
        is_wider = self._bits > 16
        return self.add(f"sext {self.words} {value} to {self._numbers}") if is_wider else value

    def store(self, value: str, row: str) -> None:
        if self._bits > 16:
            value = self.add(f"trunc {self._numbers} {value} to {self.words}")
        self.lines.append(f"store {self.words} {value}, {self.words}* {row}, align 2")

    def apply(self, op: str, operands: list[str]) -> str:
        numbers, truths = self._numbers, self._truths
        if op in ("and", "or"):
            return reduce(lambda a, b: self.add(f"{op} {truths} {a}, {b}"), operands)
        if op == "not":
            return self.add(f"xor {truths} {operands[0]}, {self.constant(True)}")
        if op == "ite":
            return self._select(*operands)
        if op in ("max", "min"):
            is_less = self.apply("lt", operands)
            return self._select(is_less, *(operands if op == "min" else operands[::-1]))
        result = self.add(f"{_INSTRUCTIONS[op]} {numbers} {', '.join(operands)}")
        if op == "div":
            # Signed division rounds towards zero, and ours rounds down.
            rest = self.add(f"srem {numbers} {', '.join(operands)}")
            is_below = self.apply("lt", [rest, self.constant(0)])
            below = self._select(is_below, self.constant(1), self.constant(0))
            return self.apply("sub", [result, below])
        is_widened = op in COMPARISONS and not self._has_masks
        return self.add(f"sext <{self._lanes} x i1> {result} to {truths}") if is_widened else result

    def _select(self, test: str, then: str, otherwise: str) -> str:
        numbers = self._numbers
        if self._has_masks:
            return self.add(
                f"select {self._truths} {test}, {numbers} {then}, {numbers} {otherwise}"
            )
        is_set = self.add(f"icmp slt {numbers} {test}, zeroinitializer")
        return self.add(
            f"select <{self._lanes} x i1> {is_set}, {numbers} {then}, {numbers} {otherwise}"
        )
