"""Terms compiled by LLVM into a loop over many games at once, in SIMD lanes."""

import ctypes
from collections.abc import Mapping, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numpy.typing import NDArray

from popcheck.model.terms.program import Program, flatten
from popcheck.model.terms.values import Num

WIDTH = 16
Words = NDArray[np.int16]
_WORDS = ir.VectorType(ir.IntType(16), WIDTH)
_INDEX = ir.IntType(64)
_SIGNED = {"eq": "==", "lt": "<", "le": "<="}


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
        self.fields, self._streams = list(fields), list(streams)
        self._kind = ir.VectorType(ir.IntType(bits), WIDTH)
        module = self._build(flatten(updates.values()), list(updates))
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        machine = binding.Target.from_default_triple().create_target_machine(
            cpu=binding.get_host_cpu_name(),
            features=binding.get_host_cpu_features().flatten(),
            opt=1,
        )
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(str(module)), machine)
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

    def _build(self, program: Program, targets: list[str]) -> Any:
        module, pointer = ir.Module(), _WORDS.as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, pointer, _INDEX, _INDEX])
        function = ir.Function(module, kind, "run")
        state, streams, rounds, steps = function.args
        entry, loop, done = (function.append_basic_block() for _ in range(3))
        ir.IRBuilder(entry).branch(loop)
        ir.IRBuilder(done).ret_void()

        code = ir.IRBuilder(loop)
        index = code.phi(_INDEX)
        rows: dict[str, Any] = {}
        for array, row, names in (
            (state, code.udiv(index, steps), self.fields),
            (streams, index, self._streams),
        ):
            first = code.gep(array, [code.mul(row, _INDEX(len(names)))])
            rows |= {name: code.gep(first, [_INDEX(place)]) for place, name in enumerate(names)}
        for name, value in zip(targets, _emit(code, program, rows, self._kind), strict=True):
            code.store(code.trunc(value, _WORDS), rows[name], align=2)
        following = code.add(index, _INDEX(1))
        index.add_incoming(_INDEX(0), entry)
        index.add_incoming(following, loop)
        code.cbranch(code.icmp_signed("<", following, rounds), loop, done)
        return module


def _emit(code: Any, program: Program, rows: Mapping[str, Any], kind: Any) -> list[Any]:
    """A truth value is a word of all ones or all zeros: single bits cost packing and unpacking."""
    joins = {"and": code.and_, "or": code.or_, "add": code.add, "sub": code.sub, "mul": code.mul}
    splat = cache(lambda value: ir.Constant(kind, [value] * WIDTH))

    def apply(op: str, operands: list[Any]) -> Any:
        if op in joins:
            return reduce(joins[op], operands)
        if op in _SIGNED:
            return code.sext(code.icmp_signed(_SIGNED[op], *operands), kind)
        if op in ("max", "min"):
            return code.select(code.icmp_signed(">" if op == "max" else "<", *operands), *operands)
        if op == "div":
            # Signed division rounds towards zero, and ours rounds down.
            below = code.icmp_signed("<", code.srem(*operands), splat(0))
            return code.sub(code.sdiv(*operands), code.zext(below, kind))
        if op == "not":
            return code.xor(operands[0], splat(-1))
        mask, then, otherwise = operands
        return code.xor(otherwise, code.and_(mask, code.xor(then, otherwise)))

    return program.run(
        lambda line: code.sext(code.load(rows[line.name], align=2), kind),
        apply,
        lambda value: splat(-value if isinstance(value, bool) else value),
    )
