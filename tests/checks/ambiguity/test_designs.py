"""The figures that set whole games side by side, against games of the plain model."""

from random import Random
from statistics import fmean, stdev

import pytest
from support import ROOT, setup_of

from popcheck.checks.ambiguity.assessment import compare_designs
from popcheck.checks.simulation.policies import sensible_outcome

SMALL = {"track": 12, "lane": 2, "pieces": 2}


def plain_game(game, random, sensible):
    """The winner, the turns, and those of them with no move."""
    position, turns, lost, has_moved = game.opening(), 0, 0, False
    while position.winner is None:
        pop, before = random.choice(game.board.faces), position
        plays = game.successors(position, pop)
        is_wise = position.turn in sensible and len(plays) > 1
        position = sensible_outcome(game, position, pop) if is_wise else random.choice([*plays])
        has_moved |= position.pieces != before.pieces
        if position.turn != before.turn or position.winner is not None:
            turns, lost, has_moved = turns + 1, lost + (not has_moved), False
    return position.winner, turns, lost


def agrees(estimate, values):
    margin = 4 * stdev(values) / len(values) ** 0.5
    return estimate.low - margin < fmean(values) < estimate.high + margin


@pytest.mark.parametrize("ruleset", ["maedn", ROOT / "examples/house-rules/ten-for-a-capture.toml"])
@pytest.mark.slow
def test_the_figures_are_those_of_plain_games(ruleset):
    setup, random = setup_of(ruleset, players=2, **SMALL), Random(0)
    (design,) = compare_designs(setup, (), "", 50, 0)
    winners, turns, lost = zip(
        *(plain_game(setup.game(), random, (0, 1)) for _ in range(250)), strict=True
    )
    duels = [plain_game(setup.game(), random, [n % 2])[0] == n % 2 for n in range(250)]
    assert agrees(design.turns, turns)
    assert agrees(design.seat_wins[1], winners)
    assert agrees(design.lost_turns, [it / fmean(turns) for it in lost])
    assert agrees(design.sensible_wins, duels)


def test_simulate_takes_several_tracks_and_a_question(verify):
    flags = "--ruleset trouble --players 2 --track 12,24 --compare tries"
    rows = verify(f"simulate {flags} --pace 30 --json").json["designs"]
    assert [(it["track"], it["readings"]["tries"]) for it in rows] == [
        (track, tries) for track in (12, 24) for tries in ("one", "three")
    ]
    assert rows[0]["turns"]["high"] < rows[2]["turns"]["low"]
    assert rows[1]["lost_turns"]["high"] < rows[0]["lost_turns"]["low"]
    assert rows[2]["sensible_wins"]["low"] > 0.55
    assert rows[0]["minutes"]["value"] == pytest.approx(rows[0]["pops"]["value"] / 2, abs=1e-3)
    assert verify("simulate --ruleset trouble --track 24,x").status == 2
