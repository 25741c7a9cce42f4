"""The graph and the diagrams give the same answers, and each of their proofs can fail."""

from dataclasses import replace
from functools import partial
from random import Random

import pytest
from broken_rules import FAULTS
from explore_support import (
    DEAD_LANE,
    STALL,
    all_that_follows,
    by_diagrams,
    by_graph,
    game_of,
    refuted,
    verdicts,
)

from popcheck.checks.diagrams.logic import Logic
from popcheck.checks.explore.guesses import cut_down
from popcheck.checks.explore.symbolic import StateSpace
from popcheck.checks.limits import Clock
from popcheck.model import QUESTIONS
from popcheck.model.explanation import violations
from popcheck.model.properties import LIVENESS

EACH_READING = [f"{q}={reading}" for q, readings in QUESTIONS.items() for reading in readings[1:]]
both_back_ends = pytest.mark.parametrize("explore", [by_graph, by_diagrams])


def mixture(seed):
    random = Random(seed)
    return " ".join(f"{q}={random.choice(QUESTIONS[q])}" for q in random.sample([*QUESTIONS], 10))


def assert_agreement(game):
    graph, diagrams = by_graph(game), by_diagrams(game)
    assert graph.live_states == diagrams.live_states
    assert verdicts(graph.properties) == verdicts(diagrams.properties)
    assert set(verdicts(graph.properties).values()) <= {"proved", "refuted"}


@pytest.mark.slow
@pytest.mark.parametrize("reading", EACH_READING)
def test_under_each_reading(reading):
    stacks = "own-landing=stack " * reading.startswith("stack-capture")
    assert_agreement(game_of(stacks + reading))


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.mostly_slow
def test_under_mixed_readings(seed):
    seats, lane = [("0,1", 2), ("3,1", 2), ("0,3,2", 1), ("0,1,2", 1)][seed % 4]
    assert_agreement(game_of(mixture(seed), seats, lane=lane))


@pytest.mark.parametrize("readings", ["", "own-landing=stack", "tries=three entry-bonus=two"])
def test_on_one_colour(readings):
    assert_agreement(game_of(readings, "0", 12, 3))


@both_back_ends
@pytest.mark.parametrize(
    ("readings", "failing"),
    [(DEAD_LANE, {"can-finish", "no-doomed-player"}), (STALL, set(LIVENESS))],
)
def test_a_refutation_of_liveness_ends_in_a_real_trap(explore, readings, failing):
    game = game_of(readings)
    found = explore(game).properties
    assert refuted(found) == failing
    later = {n: all_that_follows(game, found[n].counterexample.replay.end) for n in failing}
    assert {position.winner for position in later["can-finish"]} == {None}
    assert {position.winner for position in later["no-doomed-player"]} < {None, 0, 1}
    if "turn-ends" in failing:
        assert len({position.turn for position in later["turn-ends"]}) == 1


@both_back_ends
def test_a_game_may_be_unwinnable_from_the_opening(explore):
    found = explore(game_of("lane-target=first lane-move=frozen")).properties
    assert refuted(found) == {"can-finish", "no-doomed-player"}
    assert found["can-finish"].counterexample.replay.steps == ()


def test_the_graph_gives_a_shortest_counterexample():
    finding = by_graph(game_of("own-landing=stack")).properties["no-own-stacking"]
    assert [step.pop for step in finding.counterexample.replay.steps] == [6, 6]


@both_back_ends
@pytest.mark.parametrize(
    "fault",
    [
        "captures_next_door",
        "turning_in_costs_a_step",
        "lands_on_its_own_colour",
        "entry_captures_in_a_lane",
        "a_count_is_handed_on",
        "the_winner_pops_again",
        "a_capture_wins",
        "nobody_ever_wins",
    ],
)
@pytest.mark.mostly_slow
def test_each_invariant_refutes_broken_rules(explore, fault, monkeypatch):
    FAULTS[fault].install(monkeypatch)
    game, name = game_of(), FAULTS[fault].invariant
    replay = explore(game).properties[name].counterexample.replay
    assert violations(game.board, game.readings, *replay.steps[-1])[name] == replay.end


def test_diagrams_count_and_prove_nothing_when_a_piece_leaves_the_board(monkeypatch):
    FAULTS["runs_off_the_board"].install(monkeypatch)
    found = by_diagrams(game_of())
    assert not found.complete
    assert found.properties["piece-conservation"].verdict == "refuted"
    assert "proved" not in verdicts(found.properties).values()


@pytest.mark.parametrize("rounds", [0, 100])
def test_the_guess_changes_no_answer(rounds):
    game = game_of(DEAD_LANE)
    space = StateSpace(game, Logic.sized_for(game, 200), Clock(300))
    layout, dynamics = space.layout, replace(space.dynamics, search=partial(cut_down, rounds))
    start = space.logic.any_of(map(layout.only, game.openings()))
    listed = set().union(*(all_that_follows(game, opening) for opening in game.openings()))
    exact = space.logic.any_of(map(layout.only, listed))
    for guess in (space.logic.false, layout.is_encoding, layout.is_encoding & ~exact):
        assert dynamics.reachable(start, guess) == exact
        assert dynamics.leading_to(space.won, guess, exact) == exact & ~space.unfinishable
