"""What each reading changes in play, with intervals that tell a real difference from noise."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import hypot, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popcheck.checks.ambiguity.estimates import (
    MEASURES,
    MIN_GAMES,
    Effect,
    Estimate,
    Sample,
    Simulation,
)
from popcheck.checks.results import Progress, quietly
from popcheck.checks.simulation.runner import Batch, Played, Simulator
from popcheck.checks.simulation.turns import POLICIES
from popcheck.model import QUESTIONS
from popcheck.spec.setup import Setup

CONFIDENCE = 0.95
_BASELINE_FACTOR = 4


def _share(hits: NDArray[np.bool_], z: float) -> Estimate:
    """Wilson's interval, which stays honest at none and at all."""
    size, share = len(hits), float(hits.mean())
    centre = (share + z * z / (2 * size)) / (1 + z * z / size)
    half = z * sqrt(share * (1 - share) / size + z * z / (4 * size * size)) / (1 + z * z / size)
    return Estimate(share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half)))


def _mean(values: NDArray[Any], z: float) -> Estimate:
    mean, half = float(values.mean()), z * float(values.std(ddof=1)) / sqrt(len(values))
    return Estimate(mean, mean - half, mean + half)


def _measure(played: Played, z: float) -> dict[str, Estimate | None]:
    """All but `unfinished` are taken over the games that finished, if there are enough."""
    done = played.finished
    measured: dict[str, Estimate | None] = dict.fromkeys(MEASURES)
    if done.sum() >= MIN_GAMES:
        measured["pops"] = _mean(played.pops[done], z)
        measured["captures"] = _mean(played.captures[done], z)
        measured["first_player_wins"] = _share(played.first_player_won[done], z)
    return measured | {"unfinished": _share(~done, z)}


def _difference(new: Estimate | None, old: Estimate | None) -> Estimate | None:
    """Newcombe's way of combining two intervals."""
    if new is None or old is None:
        return None
    change = new.value - old.value
    below = hypot(new.value - new.low, old.high - old.value)
    return Estimate(
        change, change - below, change + hypot(new.high - new.value, old.value - old.low)
    )


def _variants(setup: Setup, players: int) -> Iterator[tuple[str, str, Setup]]:
    """Each other reading that can change play with this many players."""
    for question in setup.ruleset.open_questions:
        for reading in setup.admitted(question)[1:]:
            variant = setup.with_overrides({question: reading})
            if question in QUESTIONS or variant.seated(players) != setup.seated(players):
                yield question, reading, variant


def simulate(setup: Setup, games: int, seed: int, progress: Progress = quietly) -> Simulation:
    """Play `games` games for each reading and setting, and more under the readings in force."""
    track = setup.size.track
    other_track = 40 if track != 40 else 28
    ways = list(product((track, other_track), POLICIES))
    variants = {board.players: list(_variants(setup, board.players)) for board in setup.boards}
    comparisons = len(MEASURES) * len(ways) * sum(map(len, variants.values()))
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    # Bonferroni: with hundreds of comparisons, ordinary intervals would call many of them real.
    wide = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / (2 * max(comparisons, 1)))

    baselines, effects, pops = [], [], 0
    for players, others in variants.items():
        progress(f"simulating games of {players} players")
        simulator = Simulator(setup.seated(players), setup.choices, setup.readings)
        random = np.random.default_rng([seed, players])
        for cells, policy in ways:
            contestants = [(setup, games * _BASELINE_FACTOR), *((v, games) for *_, v in others)]
            batches = [
                Batch(one.game(replace(one.seated(players), track=cells)), policy, size)
                for one, size in contestants
            ]
            base, *played = simulator.play(batches, random)
            pops += sum(int(each.pops.sum()) for each in (base, *played))
            baselines.append(Sample(players, cells, policy, len(base.pops), _measure(base, z)))
            old = _measure(base, wide)
            for (question, reading, _), result in zip(others, played, strict=True):
                new = _measure(result, wide)
                changes = {name: _difference(new[name], old[name]) for name in MEASURES}
                came_up = _share(result.came_up, z) if question in QUESTIONS else None
                sample = Sample(players, cells, policy, games, changes)
                effects.append(Effect(question, reading, came_up, sample))
    return Simulation(
        seed, games, pops, track, other_track, comparisons, tuple(baselines), tuple(effects)
    )
