"""Compiled vector code computes what the terms mean, whatever the width of the registers."""

import numpy as np
import pytest
from llvmlite import binding

from popcheck.checks.simulation.vector import WIDTH, VectorLoop
from popcheck.model.terms.values import all_of, extreme, ite, number


def update(a, b, r):
    return ite(all_of(a < b, r != 0), (a - b * r) // 3, extreme("max", a, r)), extreme("min", a, r)


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("has_wide_registers", [False, True])
def test_each_game_of_each_block_gets_its_own_stream(has_wide_registers, bits, monkeypatch):
    features = binding.get_host_cpu_features()
    features.get = lambda _: has_wide_registers
    monkeypatch.setattr(binding, "get_host_cpu_features", lambda: features)
    loop = VectorLoop("ab", "r", dict(zip("ab", update(*map(number, "abr")), strict=True)), bits)
    random = np.random.default_rng(0)
    state = random.integers(-9, 9, (3, 2, WIDTH), np.int16)
    streams = random.integers(-3, 4, (3, 5, 1, WIDTH), np.int16)
    expected = state.copy()
    for block, step, game in np.ndindex(3, 5, WIDTH):
        known = *expected[block, :, game].tolist(), int(streams[block, step, 0, game])
        expected[block, :, game] = update(*known)
    loop.run(state, streams)
    assert (state == expected).all()
