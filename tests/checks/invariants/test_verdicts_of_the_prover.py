"""When the prover says proved, refuted and unknown, and which readings it blames."""

from itertools import count

import pytest
import z3
from broken_rules import FAULTS, refuting_game, setup_for, small, without_the_reference

from popcheck.checks.invariants.prove import Prover
from popcheck.model import QUESTIONS, Board, Replay, Step
from popcheck.model.properties import INVARIANTS
from popcheck.model.rules import movement
from popcheck.model.terms.values import all_of, any_of, ite, not_
from popcheck.spec import load_ruleset

STACKING = "no-own-stacking"


def blamed(proof):
    return sorted((sorted(b.changes.items()), b.finding.verdict, b.always) for b in proof.breaches)


@pytest.mark.slow
def test_the_fundex_text_does_not_entail_the_ban_on_stacking():
    *_, proofs = Prover(setup_for("fundex")).proofs_so_far()
    assert [proof.finding.verdict for proof in proofs.values()] == ["proved"] * len(INVARIANTS)
    assert proofs[STACKING].finding.scope.startswith("2, 3, 4 players of 4 pieces, any seats")
    assert [name for name, proof in proofs.items() if not proof.under_every_reading] == [STACKING]
    (breach,) = proofs[STACKING].breaches
    assert breach.claim == "broken by every admitted combination with own-landing=stack"
    assert len(refuting_game(breach.finding, STACKING).steps) == 2
    assert proofs[STACKING].otherwise.verdict == "proved"


def test_the_pressman_text_entails_all_four(verify):
    run = verify("prove --ruleset pressman --players 3 --json")
    assert run.status == 0
    found = {n: (p["verdict"], p["under_every_reading"]) for n, p in run.json["properties"].items()}
    assert found == dict.fromkeys(INVARIANTS, ("proved", True))


def test_stacking_as_the_reading_in_force_exits_1_with_a_game_that_replays(verify):
    run = verify("prove --ruleset fundex --reading own-landing=stack --players 2 --json")
    properties = run.json["properties"]
    assert run.status == 1
    assert {n: p["verdict"] for n, p in properties.items() if p["verdict"] != "proved"} == {
        STACKING: "refuted"
    }
    example = properties[STACKING]["counterexample"]
    game = load_ruleset("fundex").game(Board(**example["board"]), example["base"])
    steps = tuple(Step(game.position(s["position"]), s["pop"]) for s in example["replay"])
    assert Replay(game, steps, game.position(example["end"])).is_legal()
    assert example["end"]["pieces"][0] == [-1, -1, 0, 0]
    assert [b["readings"] for b in properties[STACKING]["broken_by"]] == [{"own-landing": "stack"}]


@pytest.mark.slow
def test_among_all_readings_exactly_five_break_an_invariant(tmp_path):
    (tmp_path / "silent.toml").write_text(
        "format = 3\nboard.marks = { safe = 0, again = 1, warp = 2 }"
    )
    setup = setup_for(tmp_path / "silent.toml", players=2, track=12, lane=3, pieces=2)
    assert setup.choices == QUESTIONS
    *_, proofs = Prover(setup).proofs_so_far()
    assert {name: [changes for changes, _, _ in blamed(p)] for name, p in proofs.items()} == {
        "piece-conservation": [],
        "exact-home-entry": [[("overshoot", "bounce")], [("overshoot", "stop-short")]],
        STACKING: [
            [("lane-stacking", "allowed")],
            [("own-landing", "stack")],
            [("own-on-start", "exempt")],
        ],
        "home-path-exclusivity": [],
        "turn-order": [],
        "earned-win": [],
    }
    for name, proof in proofs.items():
        assert proof.otherwise.verdict == "proved"
        for breach in proof.breaches:
            readings = refuting_game(breach.finding, name).game.readings
            assert breach.changes.items() <= readings.items()


def proof_with_a_fault(monkeypatch, where):
    FAULTS["lands_on_its_own_colour"].install(monkeypatch, where)
    return Prover(small("lane-jump", "obligation", "bonus-use", players=2)).prove(STACKING)


def test_a_fault_that_needs_two_readings_is_blamed_on_the_pair(monkeypatch):
    proof = proof_with_a_fault(
        monkeypatch,
        lambda t: all_of(
            t.choices.reads("lane-jump", "barred"), t.choices.reads("bonus-use", "optional")
        ),
    )
    assert blamed(proof) == [
        ([("bonus-use", "optional"), ("lane-jump", "barred")], "refuted", True)
    ]
    assert (proof.finding.verdict, proof.otherwise.verdict) == ("proved", "proved")
    assert not proof.under_every_reading


def test_a_fault_under_a_default_is_blamed_on_that_default(monkeypatch):
    proof = proof_with_a_fault(monkeypatch, lambda view: view.choices.reads("lane-jump", "allowed"))
    assert blamed(proof) == [([("lane-jump", "allowed")], "refuted", True)]
    assert (proof.finding.verdict, proof.otherwise.verdict) == ("refuted", "proved")


def test_a_fault_under_every_reading_leaves_nothing_proved(monkeypatch):
    proof = proof_with_a_fault(monkeypatch, lambda _view: True)
    assert blamed(proof) == [([], "refuted", True)]
    assert (proof.finding.verdict, proof.otherwise.verdict) == ("refuted", "unknown")


def test_a_reading_that_another_makes_safe_is_not_said_always_to_break_it(monkeypatch):
    proof = proof_with_a_fault(
        monkeypatch,
        lambda t: all_of(
            t.choices.reads("lane-jump", "barred"), t.choices.reads("obligation", "must-move")
        ),
    )
    assert [b.claim for b in proof.breaches] == [
        "broken by at least one admitted combination with lane-jump=barred"
    ]


@pytest.mark.parametrize(("lane_move", "verdict"), [("allowed", "refuted"), ("frozen", "unknown")])
def test_a_failure_that_no_game_reaches_is_unknown(lane_move, verdict, monkeypatch):
    """The fault needs a piece on the second lane cell, which a frozen lane never lets it reach."""
    sound = movement.landing_barriers

    def faulty(move):
        deep = any_of(*(piece.progress == move.view.lane_start + 1 for piece in move.state.own))
        barriers = sound(move)
        return barriers | {"own-on-track": all_of(barriers.get("own-on-track", False), not_(deep))}

    without_the_reference(monkeypatch)
    monkeypatch.setattr(movement, "landing_barriers", faulty)
    readings = {"lane-target": "first", "lane-move": lane_move}
    finding = Prover(small(players=2, pieces=3, readings=readings)).prove(STACKING).finding
    assert finding.verdict == verdict
    assert ("no game was found" in finding.note) == (verdict == "unknown")


@pytest.mark.parametrize("lane_jump", ["allowed", "barred"])
def test_nothing_is_proved_where_a_cell_and_its_progress_part(lane_jump, monkeypatch):
    """The invariants judge cells and a position keeps progress, so a gap would hide any fault."""
    sound = movement.sent_back

    def faulty(move, index, hit):
        back, wrong = sound(move, index, hit), move.view.choices.reads("lane-jump", "barred")
        return back._replace(progress=ite(wrong, move.state.pieces[index].progress, back.progress))

    without_the_reference(monkeypatch)
    monkeypatch.setattr(movement, "sent_back", faulty)
    setup = small("lane-jump", players=2, readings={"lane-jump": lane_jump})
    *_, proofs = Prover(setup).proofs_so_far()
    for proof in proofs.values():
        assert [breach.changes for breach in proof.breaches] == [{"lane-jump": "barred"}]
        assert (proof.finding.verdict == "proved") == (lane_jump == "allowed")


def test_a_real_time_out_exits_3(verify):
    # With fewer players or pieces, z3 sometimes answers before its timer fires.
    crowded = "--corners 6 --track 30 --players 6 --pieces 8 --lane 8"
    run = verify(f"prove --ruleset trouble {crowded} --time-limit 0.001 --json")
    assert run.status == 3
    for proof in run.json["properties"].values():
        assert (proof["verdict"], proof["under_every_reading"]) == ("unknown", False)
        assert "z3 gave no answer" in proof["note"]


@pytest.mark.slow
def test_whichever_query_times_out_a_broken_invariant_is_not_proved(monkeypatch):
    setup = small("own-landing", name="fundex", players=2, readings={"own-landing": "stack"})
    check, verdicts = z3.Solver.check, set()
    for failing in count():
        asked = count()
        monkeypatch.setattr(
            z3.Solver,
            "check",
            lambda solver, a=asked, f=failing: z3.unknown if next(a) == f else check(solver),
        )
        proof = Prover(setup).prove(STACKING)
        verdicts.add(proof.finding.verdict)
        assert not proof.under_every_reading
        assert proof.breaches or proof.otherwise.verdict == "unknown"
        if next(asked) <= failing:
            break
    assert verdicts == {"unknown", "refuted"}
