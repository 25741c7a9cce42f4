"""The fuzzer is seeded, shrinks, says what it exercised, and ties the evaluations together."""

from random import Random

import pytest
from broken_rules import refuting_game, settled, setup_for, small

from popcheck.checks.invariants import fuzz as fuzzer
from popcheck.checks.invariants.agreement import SolverRules
from popcheck.checks.invariants.fuzz import fuzz
from popcheck.checks.routes.playouts import wander
from popcheck.checks.solver import smt
from popcheck.model import QUESTIONS, Board, Game, Readings, compiled
from popcheck.model.properties import INVARIANTS
from popcheck.model.rules import movement
from popcheck.model.rules.catalogue import catalogue
from popcheck.model.rules.readings import Choices
from popcheck.model.terms.program import infix
from popcheck.model.terms.values import Term

STACKING = "no-own-stacking"


def test_a_seed_repeats_a_run_and_another_seed_does_not():
    first, again, other = (fuzz(small("lane-jump"), 8, seed) for seed in (1, 1, 2))
    assert first == again
    assert first.rules != other.rules


def test_a_run_on_the_full_board_says_what_it_did(verify, tmp_path):
    run = verify("fuzz --ruleset pressman --examples 24 --seed 3 --json")
    found = run.json
    assert run.status == 0
    assert {p["verdict"] for p in found["properties"].values()} == {"tested"}
    assert (
        "28+4 board, 4 pieces, 2, 3, 4 players (seed 3)" in found["properties"][STACKING]["scope"]
    )
    assert set(found["phases"]) == {"opening", "midgame", "endgame"}
    assert {"enter", "advance", "capture", "turn-in", "overshoots"} <= set(found["rules"])
    assert {"bump", "bounce"} <= set(found["rules_not_exercised"])
    assert sorted([*found["rules"], *found["rules_not_exercised"]]) == sorted(catalogue().reasons)
    assert found["combinations"] > 1
    assert (found["z3_comparisons"] > 0, found["disagreement"]) == (True, None)
    assert not list(tmp_path.iterdir())


def test_a_refutation_is_shrunk_to_the_two_pops_that_it_needs(monkeypatch):
    seen, shortest = [], fuzzer._shortest
    monkeypatch.setattr(fuzzer, "_shortest", lambda g, name: seen.append(g) or shortest(g, name))
    monkeypatch.setattr(fuzzer, "invariants_of", lambda _: [STACKING])
    monkeypatch.setattr(fuzzer, "invariant_names", lambda _: [STACKING])
    setup = settled(setup_for("fundex", players=2, readings={"own-landing": "stack"}))
    for seed in range(4):
        finding = fuzz(setup, 60, seed).properties[STACKING]
        assert len(refuting_game(finding, STACKING).steps) == 2
    # Hypothesis has done its part, before the route to the failure was shortened.
    assert any(min(len(game.steps) for game in games) < len(games[0].steps) for games in seen)


def test_a_fault_under_another_reading_does_not_refute_those_in_force():
    found = fuzz(small("own-landing", name="fundex", players=2), 200, seed=0)
    assert found.properties[STACKING].verdict == "tested"
    assert list(found.under_other_readings) == [STACKING]
    assert found.under_other_readings[STACKING].replay.game.readings["own-landing"] == "stack"


def misprint_for_z3(monkeypatch):
    monkeypatch.setitem(smt._SMT, "lt", smt._SMT["le"])


def misprint_for_python(monkeypatch):
    monkeypatch.setitem(compiled._PYTHON, "lt", infix("<="))


def differ_on_an_unknown_track(monkeypatch):
    """The proofs would then be of a rule that no game plays."""
    sound = movement.target_of
    monkeypatch.setattr(
        movement,
        "target_of",
        lambda move: sound(move) + int(isinstance(move.view.stretch, Term)),
    )


@pytest.mark.parametrize(
    ("spoil", "evaluation"),
    [
        (misprint_for_z3, "z3"),
        (differ_on_an_unknown_track, "z3"),
        (misprint_for_python, "compiled Python"),
    ],
)
def test_evaluations_that_disagree_leave_no_verdict(spoil, evaluation, monkeypatch, verify):
    spoil(monkeypatch)
    run = verify("fuzz --ruleset trouble --players 2 --track 12 --examples 20 --json")
    assert run.status == 3
    assert run.json["disagreement"]["evaluation"] == evaluation
    assert [p["verdict"] for p in run.json["properties"].values()] == ["unknown"] * len(INVARIANTS)


def test_the_bare_command_withdraws_its_proofs_when_evaluations_disagree(monkeypatch, verify):
    monkeypatch.setattr(SolverRules, "outcomes", lambda *_: set())
    size = "--players 2 --track 8 --lane 2 --pieces 2"
    run = verify(f"--ruleset maedn {size} --games 50 --jobs 1 --json")
    assert run.status == 3
    assert {found["verdict"] for found in run.json["properties"].values()} == {"unknown"}


def test_the_proved_formula_plays_like_the_model_under_any_readings_size_and_seats():
    random, rules = Random(0), SolverRules(Board(pieces=2).with_players(3), Choices(catalogue()))
    for _ in range(12):
        seats = tuple(random.sample(range(4), 3))
        board = Board(random.choice((8, 12, 28)), random.randint(2, 5), 2, seats)
        game = Game(board, Readings({q: random.choice(among) for q, among in QUESTIONS.items()}))
        for step in random.sample(wander(game, random, 200).steps, 4):
            assert rules.outcomes(game, step) == set(game.successors(*step))
