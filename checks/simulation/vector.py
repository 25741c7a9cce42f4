"""Terms compiled by LLVM into a loop over many games at once, in SIMD lanes."""

import ctypes
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce

import numpy as np
from llvmlite import binding
from numpy.typing import NDArray

from popcheck.model.terms.program import Program, flatten
from popcheck.model.terms.values import Num

WIDTH = 32
"""The games in a block. It is the same on every machine, and so are the games that a seed gives."""
Words = NDArray[np.int16]
_INSTRUCTIONS = {
    **{op: op for op in ("add", "sub", "mul")},
    "div": "sdiv",
    "eq": "icmp eq",
    "lt": "icmp slt",
    "le": "icmp sle",
}
_LOOP = """
define void @run({words}* %state, {words}* %streams, i64 %rounds, i64 %steps) {{
entry:
%last = mul i64 %rounds, {parts}
br label %loop
loop:
%index = phi i64 [0, %entry], [%next, %loop]
{body}
%next = add i64 %index, 1
%goes_on = icmp slt i64 %next, %last
br i1 %goes_on, label %loop, label %done
done:
ret void
}}
"""


class VectorLoop:
    """Applies `updates` to a state again and again, with fresh values of `streams` each time.

    The state has a row for each of `fields` and a column for each game. It is stored in 16
    bits, and computed with `bits`.
    """

    def __init__(
        self,
        fields: Sequence[str],
        streams: Sequence[str],
        updates: Mapping[str, Num],
        bits: int = 16,
    ) -> None:
        self.fields, self._streams, self._bits = list(fields), list(streams), bits
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        features = binding.get_host_cpu_features()
        machine = binding.Target.from_default_triple().create_target_machine(
            cpu=binding.get_host_cpu_name(), features=features.flatten(), opt=1
        )
        # Vectors that are wider than the registers take longer to compile, and run no faster.
        lanes = WIDTH if features.get("avx512bw") else WIDTH // 2
        source = self._source(flatten(updates.values()), list(updates), lanes)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(source), machine)
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(
            None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64
        )
        self._run = signature(self._engine.get_function_address("run"))

    def run(self, state: Words, streams: Words) -> None:
        """Changes `state`, [block, field, WIDTH]. `streams` is [block, step, stream, WIDTH]."""
        blocks, steps = streams.shape[:2]
        shapes = (blocks, len(self.fields), WIDTH), (blocks, steps, len(self._streams), WIDTH)
        for array, shape in zip((state, streams), shapes, strict=True):
            if array.shape != shape or array.dtype != np.int16 or not array.flags.c_contiguous:
                raise ValueError(f"the compiled loop needs contiguous int16 of shape {shape}")
        if blocks and steps:
            self._run(state.ctypes.data, streams.ctypes.data, blocks * steps, steps)

    def _source(self, program: Program, targets: list[str], lanes: int) -> str:
        """The loop in LLVM's assembly language. It takes a block in parts of so many `lanes`."""
        code, parts = _Code(lanes, self._bits), WIDTH // lanes
        words = code.words
        rows: dict[str, str] = {}
        part = code.add(f"urem i64 {(run := code.add('udiv i64 %index, %steps'))}, {parts}")
        block = code.add(f"udiv i64 {run}, {parts}")
        earlier = code.add(f"mul i64 {block}, %steps")
        step = code.add(f"add i64 {earlier}, {code.add('urem i64 %index, %steps')}")
        for array, row, names in (
            ("%state", block, self.fields),
            ("%streams", step, self._streams),
        ):
            at = code.add(f"add i64 {part}, {code.add(f'mul i64 {row}, {len(names) * parts}')}")
            first = code.add(f"getelementptr {words}, {words}* {array}, i64 {at}")
            for place, name in enumerate(names):
                rows[name] = code.add(
                    f"getelementptr {words}, {words}* {first}, i64 {place * parts}"
                )
        values = program.run(lambda line: code.load(rows[line.name]), code.apply, code.constant)
        for name, value in zip(targets, values, strict=True):
            code.store(value, rows[name])
        return _LOOP.format(words=words, parts=parts, body="\n".join(code.lines))


class _Code:
    """Instructions on vectors. Each method gives the name of its result."""

    def __init__(self, lanes: int, bits: int) -> None:
        self._lanes, self._bits, self.lines = lanes, bits, list[str]()
        self.words, self._truths = f"<{lanes} x i16>", f"<{lanes} x i1>"
        self._numbers = f"<{lanes} x i{bits}>"
        self.constant = lru_cache(maxsize=None, typed=True)(self._constant)

    def add(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def _constant(self, value: int) -> str:
        kind, bits = (self._truths, 1) if isinstance(value, bool) else (self._numbers, self._bits)
        items = ", ".join([f"i{bits} {int(value)}"] * self._lanes)
        return self.add(f"bitcast {kind} <{items}> to {kind}")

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
            test, then, otherwise = operands
            return self.add(f"select {truths} {test}, {numbers} {then}, {numbers} {otherwise}")
        if op in ("max", "min"):
            is_less = self.apply("lt", operands)
            return self.apply("ite", [is_less, *(operands if op == "min" else operands[::-1])])
        result = self.add(f"{_INSTRUCTIONS[op]} {numbers} {', '.join(operands)}")
        if op == "div":
            # Signed division rounds towards zero, and ours rounds down.
            rest = self.add(f"srem {numbers} {', '.join(operands)}")
            is_below = self.apply("lt", [rest, self.constant(0)])
            return self.apply("sub", [result, self.add(f"zext {truths} {is_below} to {numbers}")])
        return result
