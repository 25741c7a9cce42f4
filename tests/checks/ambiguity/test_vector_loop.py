"""Compiled vector code computes what the terms mean, whatever the width of the registers."""

import numpy as np
import pytest
from llvmlite import binding
from support import setup_of

from popcheck.checks.simulation.assembly import WIDTH
from popcheck.checks.simulation.policies import POLICIES
from popcheck.checks.simulation.runner import Batch, Simulator
from popcheck.checks.simulation.vector import VectorLoop
from popcheck.model.terms.values import all_of, extreme, ite, number


def update(a, b, r):
    return ite(all_of(a < b, r != 0), (a - b * r) // 3, extreme("max", a, r)), extreme("min", a, r)


@pytest.fixture(autouse=True, params=[False, True], ids=["narrow", "wide"])
def registers(request, monkeypatch):
    features = binding.get_host_cpu_features()
    features.get = lambda _: request.param
    monkeypatch.setattr(binding, "get_host_cpu_features", lambda: features)


@pytest.mark.parametrize("bits", [16, 32])
def test_each_game_of_each_block_gets_its_own_stream(bits):
    loop = VectorLoop("ab", "r", dict(zip("ab", update(*map(number, "abr")), strict=True)), bits)
    random = np.random.default_rng(0)
    state = random.integers(-9, 9, (3, 2, WIDTH), np.int16)
    streams = random.integers(-3, 4, (3, 5, 1, WIDTH), np.int16)
    expected = state.copy()
    for block, step, game in np.ndindex(3, 5, WIDTH):
        known = *expected[block, :, game].tolist(), int(streams[block, step, 0, game])
        expected[block, :, game] = update(*known)
    loop.run(state, streams, np.full((3, WIDTH), -1))
    assert (state == expected).all()


def test_skipping_the_rules_of_other_readings_changes_no_game(monkeypatch):
    setup = setup_of("fundex", players=2, track=12, lane=2, pieces=2)
    changes = [{q: r} for q, among in setup.choices.items() for r in among[1:]]
    changes += [{}, changes[0] | changes[-1]]
    games = [setup.with_overrides(it).game() for it in changes]
    batches = [Batch(game, policy, 70) for game in games for policy in POLICIES]
    simulator = Simulator(games[0].board, setup.choices, setup.readings, disputes=True)
    assert not simulator._loop._needs[0].all()

    def played():
        found = simulator.play(batches, np.random.default_rng(0))
        return [[column.tolist() for column in vars(it).values()] for it in found]

    skipping = played()
    monkeypatch.setattr(simulator, "_setting", lambda _: -1)
    assert skipping == played()
