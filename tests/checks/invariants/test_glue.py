"""Slips between the rules and the game that is played: each is refuted, or withdraws the proofs."""

import pytest
from broken_rules import small
from support import setup_of

from popcheck.checks.diagrams import layout
from popcheck.checks.explore.argument import decide_liveness
from popcheck.checks.invariants.glue import check_glue
from popcheck.checks.invariants.prove import Prover
from popcheck.model import Board, compiled
from popcheck.model.properties import INVARIANTS, PROPERTIES, Invariant
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.movement import Moving
from popcheck.model.rules.readings import Choices
from popcheck.model.terms import values

SIZE = "--ruleset maedn --track 12 --lane 2 --pieces 2"


@pytest.fixture(autouse=True)
def fresh_views():
    viewpoint.known_view.cache_clear()
    yield
    viewpoint.known_view.cache_clear()


def rotates_the_wrong_way(monkeypatch):
    def view_for(board, choices, turn):
        starts = viewpoint.from_turn([board.start(p) for p in range(board.players)], -turn)
        return BoardView(board, choices, board.stretch, board.lane, tuple(starts))

    monkeypatch.setattr(viewpoint, "view_for", view_for)


def skips_a_player(monkeypatch):
    monkeypatch.setattr(Board, "next_player", lambda board, player: (player + 2) % board.players)


def crowns_the_next_player(monkeypatch):
    sound = compiled._emit_option

    def emit(*arguments):
        *_, turn, following = arguments
        return [line.replace(f"{turn} if won", f"{following} if won") for line in sound(*arguments)]

    monkeypatch.setattr(compiled, "_emit_option", emit)


def seats_in_order(monkeypatch):
    """Right for every standard seating but that of two players."""
    monkeypatch.setattr(Board, "start", lambda board, p: sorted(board.seats)[p] * board.stretch)


def test_the_sound_model_is_tied_to_its_proofs():
    setup = small()
    glue = check_glue([*map(setup.game, setup.boards)], any_seats=True)
    assert (glue.refuted, glue.disagreement) == ({}, "")


@pytest.mark.parametrize(
    ("slip", "players", "broken"),
    [
        (rotates_the_wrong_way, 3, "piece-conservation"),
        (skips_a_player, 4, "turn-order"),
        (crowns_the_next_player, 2, "earned-win"),
    ],
)
def test_a_slip_is_refuted_and_no_proof_is_left(slip, players, broken, monkeypatch, verify):
    slip(monkeypatch)
    run = verify(f"explore {SIZE} --players {players} --backend argument --json")
    found = {name: it["verdict"] for name, it in run.json["properties"].items()}
    assert (run.status, found) == (1, dict.fromkeys(PROPERTIES, "unknown") | {broken: "refuted"})


def test_a_slip_at_other_seats_withdraws_the_proof_for_any_seats(monkeypatch):
    seats_in_order(monkeypatch)
    proof = Prover(small(players=2)).prove("turn-order")
    assert (proof.finding.verdict, proof.otherwise.verdict) == ("unknown", "unknown")
    assert "does not see the others where they sit" in proof.finding.note


@pytest.mark.parametrize("name", INVARIANTS)
def test_a_statement_that_says_too_little_proves_nothing(name, monkeypatch):
    monkeypatch.setitem(INVARIANTS, name, Invariant())
    finding = Prover(small(players=2)).in_force(name)
    assert finding.verdict == "unknown"
    assert f"the statement of {name} accepts a step that was forged" in finding.note


@pytest.mark.parametrize(
    "slip",
    [
        (layout, "count", lambda flags: values.count(flags) + 1),
        (values.Term, "__ne__", values.Term.__eq__),
    ],
    ids=["an entry is lost", "a capture is lost"],
)
def test_diagrams_of_another_game_give_no_verdict_and_no_count(slip, monkeypatch, verify):
    monkeypatch.setattr(*slip)
    run = verify(f"explore {SIZE} --players 2 --backend symbolic --json")
    assert {it["verdict"] for it in run.json["properties"].values()} == {"unknown"}
    assert (run.status, run.json["live_states"]) == (3, None)
    assert "the diagrams do not lead where play does" in run.json["stopped_by"]


def test_claims_that_are_judged_from_one_chair_prove_nothing(monkeypatch, verify, tmp_path):
    claim = '[claims.few]\nsays = "Few."\nposition = "count(mine) > 0"'
    (tmp_path / "few.toml").write_text(f'format = 2\nextends = "trouble"\n{claim}')
    command = "prove --ruleset few.toml --players 2 --pieces 1 --json"
    assert verify(command).status == 0
    monkeypatch.setattr(viewpoint, "from_chair", lambda state, _owner: state)
    found = verify(command).json["properties"]["few"]
    assert found["verdict"] == "unknown"
    assert "a claim that is known to be false" in found["note"]


def test_a_jump_that_only_the_compiled_rules_see_withdraws_the_proofs(monkeypatch):
    sound = Moving.jumped.func
    unknown_only = property(lambda move: [it for it in sound(move) if it[1] is not True])
    monkeypatch.setattr(Moving, "jumped", unknown_only)
    glue = check_glue([small(players=2).game().with_readings({"lane-jump": "barred"})])
    assert "does not lead where it does in the proofs" in glue.disagreement


def test_a_graph_whose_monitor_sees_nothing_proves_nothing(monkeypatch, verify):
    monkeypatch.setattr(compiled, "any_of", values.all_of)
    flags = "--track 8 --players 2 --reading own-landing=stack --backend graph --json"
    run = verify(f"explore {SIZE} {flags}")
    assert (run.status, run.json["properties"]["no-own-stacking"]["verdict"]) == (3, "unknown")


def test_assumptions_that_nothing_meets_prove_nothing(monkeypatch):
    monkeypatch.setattr(Choices, "are_kept", False)
    proof = Prover(small(players=2)).prove("no-own-stacking")
    assert (proof.finding.verdict, proof.otherwise.verdict) == ("unknown", "unknown")
    assert "leave out the game itself" in proof.finding.note


def test_unknown_readings_that_choose_the_wrong_formulas_prove_nothing(monkeypatch):
    sound = Choices.reads

    def reads(choices, *arguments):
        answer = sound(choices, *arguments)
        return answer if isinstance(answer, bool) else values.not_(answer)

    monkeypatch.setattr(Choices, "reads", reads)
    proof = Prover(setup_of("fundex", players=2, pieces=1)).prove("exact-home-entry")
    assert proof.otherwise.verdict == "unknown"
    assert "leave out the game" in proof.otherwise.note


def test_a_rule_that_depends_on_the_order_of_pieces_withdraws_the_proofs(monkeypatch):
    def capturing(move):
        return values.any_of(*(hit for at, hit in move.victims.items() if at > len(move.state.own)))

    monkeypatch.setattr(Moving, "capturing", property(capturing))
    glue = check_glue([small(players=2).game().with_readings({"capture-bonus": "pop"})])
    assert "does not lead where it does in the proofs" in glue.disagreement


def test_liveness_for_other_callers_is_withdrawn_too(monkeypatch):
    skips_a_player(monkeypatch)
    found = decide_liveness(small(players=4).game())
    assert {finding.verdict for finding in found.values()} == {"unknown"}
