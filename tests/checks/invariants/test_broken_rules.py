"""The prover and the fuzzer both refute broken rules, with a game that replays."""

from unittest.mock import patch

import pytest
from broken_rules import (
    FAULTS,
    LAST_SEAT,
    LONG_TRACK,
    for_the_last_seat,
    on_a_long_track,
    refuting_game,
    small,
    with_four_players,
)

from popcheck.checks.invariants.fuzz import fuzz
from popcheck.checks.invariants.prove import Prover
from popcheck.model.properties import INVARIANTS

ONE_FOR_EACH_INVARIANT = [
    "captures_next_door",
    "turning_in_costs_a_step",
    "lands_on_its_own_colour",
    "entry_captures_in_a_lane",
    "a_count_is_handed_on",
    "a_capture_wins",
]


def by_proof(setup, name):
    return Prover(setup).in_force(name)


def by_fuzzing(setup, name):
    # Watching one invariant lets the run stop at its first refutation.
    with (
        patch("popcheck.checks.invariants.fuzz.invariants_of", lambda _: [name]),
        patch("popcheck.checks.invariants.fuzz.invariant_names", lambda _: [name]),
        patch("popcheck.checks.invariants.fuzz._SHRINKING_RUNS", 3),
    ):
        return fuzz(setup, examples=60, seed=0).properties[name]


checks = pytest.mark.parametrize("check", [by_proof, by_fuzzing])
each_invariant = pytest.mark.parametrize("fault", ONE_FOR_EACH_INVARIANT)


def test_every_invariant_has_several_faults():
    for name in INVARIANTS:
        assert sum(fault.invariant == name for fault in FAULTS.values()) >= 3
    assert [FAULTS[fault].invariant for fault in ONE_FOR_EACH_INVARIANT] == list(INVARIANTS)


@checks
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.mostly_slow
def test_a_broken_rule_is_refuted(check, fault, monkeypatch):
    FAULTS[fault].install(monkeypatch)
    name = FAULTS[fault].invariant
    assert refuting_game(check(small(players=2), name), name).game.board.track == 12


@each_invariant
def test_the_prover_finds_the_long_track_by_itself(fault, monkeypatch):
    FAULTS[fault].install(monkeypatch, on_a_long_track)
    name = FAULTS[fault].invariant
    assert refuting_game(by_proof(small(players=2), name), name).game.board.track == LONG_TRACK


@each_invariant
@pytest.mark.mostly_slow
def test_the_fuzzer_finds_the_fault_on_a_long_track(fault, monkeypatch):
    FAULTS[fault].install(monkeypatch, on_a_long_track)
    name = FAULTS[fault].invariant
    refuting_game(by_fuzzing(small(players=2, track=LONG_TRACK), name), name)


@checks
@each_invariant
@pytest.mark.mostly_slow
def test_a_rule_broken_for_one_seat(check, fault, monkeypatch):
    FAULTS[fault].install(monkeypatch, for_the_last_seat)
    name = FAULTS[fault].invariant
    replay = refuting_game(check(small(seats=(1, LAST_SEAT)), name), name)
    assert replay.game.board.seats[replay.steps[-1].position.turn] == LAST_SEAT


@checks
@each_invariant
@pytest.mark.mostly_slow
def test_a_rule_broken_only_with_four_players(check, fault, monkeypatch):
    FAULTS[fault].install(monkeypatch, with_four_players)
    name = FAULTS[fault].invariant
    assert refuting_game(check(small(), name), name).game.board.players == 4


def test_a_fault_at_an_empty_seat_still_spoils_the_proof_for_any_seats(monkeypatch):
    FAULTS["lands_on_its_own_colour"].install(monkeypatch, for_the_last_seat)
    assert by_proof(small(seats=(0, 2)), "no-own-stacking").verdict == "unknown"
