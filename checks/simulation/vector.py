"""Terms compiled by LLVM to machine code that steps many games at once."""

import ctypes
from collections.abc import Mapping, Sequence

import numpy as np
from llvmlite import binding
from numpy.typing import NDArray

from popcheck.checks.simulation.assembly import WIDTH, Layout, loop_source
from popcheck.checks.simulation.sections import sections_of
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import Num

Words = NDArray[np.int16]


class VectorLoop:
    """Applies `updates` to a state again and again, with fresh values of `streams` each time.

    The state has a row for each of `fields` and a column for each game. It is stored in 16
    bits, and computed with `bits`. Each of the `settings` gives likely values to fields that are
    not updated. A block skips what the settings of its games do not need.
    """

    def __init__(
        self,
        fields: Sequence[str],
        streams: Sequence[str],
        updates: Mapping[str, Num],
        bits: int = 16,
        settings: Sequence[Mapping[str, int]] = (),
    ) -> None:
        self.fields, self._streams = list(fields), list(streams)
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        features = binding.get_host_cpu_features()
        machine = binding.Target.from_default_triple().create_target_machine(
            cpu=binding.get_host_cpu_name(), features=features.flatten(), opt=1
        )
        program = flatten(updates.values())
        sections = sections_of(program, settings)
        skipped = [*dict.fromkeys(it.needed_by for it in sections if it.is_worth_skipping)]
        needs = [[it >> setting & 1 for it in skipped] for setting in range(len(settings) + 1)]
        self._needs, layout = np.array(needs, np.bool_), Layout(fields, streams, skipped)
        has_avx512 = bool(features.get("avx512bw"))
        source = loop_source(program, sections, list(updates), layout, bits, has_avx512)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(source), machine)
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3, *[ctypes.c_int64] * 2)
        self._run = signature(self._engine.get_function_address("run"))

    def run(self, state: Words, streams: Words, settings: Words) -> None:
        """Changes `state`, [block, field, WIDTH]. `streams` is [block, step, stream, WIDTH].

        `settings`, [block, WIDTH], has the number of each game's setting, or -1 if it has none.
        """
        blocks, steps = streams.shape[:2]
        shapes = (blocks, len(self.fields), WIDTH), (blocks, steps, len(self._streams), WIDTH)
        for array, shape in zip((state, streams), shapes, strict=True):
            if array.shape != shape or array.dtype != np.int16 or not array.flags.c_contiguous:
                raise ValueError(f"the compiled loop needs contiguous int16 of shape {shape}")
        needed = np.ascontiguousarray(self._needs[settings.reshape(blocks, WIDTH)].any(axis=1))
        if blocks and steps:
            arrays = (it.ctypes.data for it in (state, streams, needed))
            self._run(*arrays, blocks * steps, steps)
