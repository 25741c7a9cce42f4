"""A bug in the compiler, the step or an encoding withdraws every verdict, with one message."""

import json
from pathlib import Path

import pytest
from broken_rules import FAULTS, small
from own_rulesets import FOUR_RULES, write

from popcheck.checks import check_engine
from popcheck.checks.checker import fixpoints
from popcheck.checks.conformance.comparison import DisagreementError, check_game
from popcheck.checks.conformance.samples import samples_of
from popcheck.checks.diagrams import layout
from popcheck.checks.explore.argument import decide_liveness
from popcheck.checks.gate.serve import ModelEngine
from popcheck.checks.invariants.prove import Prover
from popcheck.checks.simulation import assembly
from popcheck.checks.simulation.runner import Simulator
from popcheck.checks.solver import sat, smt, symbolic_step
from popcheck.model import Board, Game, compiled
from popcheck.model.language import compiler, lists
from popcheck.model.position import BLANK
from popcheck.model.properties import PROPERTIES
from popcheck.model.rules import movement, turn, viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.movement import Moving
from popcheck.model.rules.readings import Choices, only
from popcheck.model.terms import values
from popcheck.model.terms.program import infix

SIZE = "--ruleset maedn --track 12 --lane 2 --pieces 2"


def assert_withdrawn(run, source):
    found = run.json
    assert {it["verdict"] for it in found["properties"].values()} == {"unknown"}
    assert set(found["properties"]) >= set(PROPERTIES)
    assert (run.status, found["live_states"], found["complete"]) == (3, None, False)
    assert found["disagreement"]["evaluation"] == source
    assert "Every verdict is withdrawn" in run.err
    assert found["disagreement"]["command"] in run.err


def outcomes_drop_own_counters(monkeypatch):
    sound = Game.outcomes
    monkeypatch.setattr(
        Game, "outcomes", lambda *step: [it._replace(memory=BLANK) for it in sound(*step)]
    )


def a_chain_keeps_its_first_link(monkeypatch):
    def compare(self, node):
        link = self._comparison(node.left, node.ops[0], node.comparators[0])
        return compiler._Part(compiler.T, link)

    monkeypatch.setattr(compiler._Compiler, "_compare", compare)


def max_starts_at_0(monkeypatch):
    *kinds, sound = lists.SUMMARIES["max"]
    monkeypatch.setitem(lists.SUMMARIES, "max", (*kinds, lambda them: sound([(0, True), *them])))


def a_turn_skips_a_player(monkeypatch):
    sound = turn.standstill

    def standstill(state, *rest):
        return sound(state, *rest)._replace(next_player=2 % state.view.players)

    monkeypatch.setattr(turn, "standstill", standstill)


@pytest.mark.parametrize("command", ["--games 50 --jobs 1", "prove", "explore", "fuzz"])
@pytest.mark.parametrize(
    ("plant", "players", "source"),
    [
        (outcomes_drop_own_counters, 2, "Game.outcomes"),
        (a_chain_keeps_its_first_link, 2, "compiled Python"),
        (max_starts_at_0, 2, "compiled Python"),
        (a_turn_skips_a_player, 3, "compiled Python"),
    ],
)
def test_a_bug_in_the_model(plant, players, source, command, monkeypatch, verify):
    plant(monkeypatch)
    assert_withdrawn(verify(f"{command} {write(FOUR_RULES)} --players {players} --json"), source)


def test_the_sound_model_is_not_withdrawn(verify):
    run = verify(f"explore {write(FOUR_RULES)} --players 2 --backend argument --json")
    assert {it["verdict"] for it in run.json["properties"].values()} == {"proved"}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_broken_rule_differs_from_the_reference(fault, monkeypatch):
    FAULTS[fault].install(monkeypatch, with_the_reference=True)
    with pytest.raises(DisagreementError):
        check_game(small(players=2).game())


def an_entry_is_lost(monkeypatch):
    monkeypatch.setattr(layout, "count", lambda flags: values.count(flags) + 1)


def the_closure_stops_early(monkeypatch):
    monkeypatch.setattr(fixpoints, "_closure", lambda positions, *_: positions)


def the_monitor_is_blind(monkeypatch):
    monkeypatch.setattr(compiled, "any_of", values.all_of)


def z3_reads_less_as_at_most(monkeypatch):
    monkeypatch.setitem(smt._SMT, "lt", smt._SMT["le"])


def python_reads_less_as_at_most(monkeypatch):
    monkeypatch.setitem(compiled._PYTHON, "lt", infix("<="))


def the_circuit_allows_no_position(monkeypatch):
    sound = sat.Circuit.require_exactly
    monkeypatch.setattr(sat.Circuit, "require_exactly", lambda *given: sound(*given[:2], 0))


def the_circuit_loses_a_case(monkeypatch):
    sound = sat.Circuit.any_of
    monkeypatch.setattr(sat.Circuit, "any_of", lambda circuit, them: sound(circuit, [*them][:20]))


def no_state_is_live(monkeypatch):
    monkeypatch.setattr(symbolic_step.SymbolicStep, "setting", False)


def unknown_readings_are_reversed(monkeypatch):
    sound = Choices.reads

    def reads(choices, *arguments):
        answer = sound(choices, *arguments)
        return answer if isinstance(answer, bool) else values.not_(answer)

    monkeypatch.setattr(Choices, "reads", reads)


def seats_are_sorted(monkeypatch):
    """Right for every standard seating."""
    monkeypatch.setattr(Board, "start", lambda board, p: sorted(board.seats)[p] * board.stretch)


def players_rotate_the_wrong_way(monkeypatch):
    def view_for(board, choices, turn):
        starts = viewpoint.from_turn([board.start(p) for p in range(board.players)], -turn)
        return BoardView(board, choices, board.stretch, board.lane, tuple(starts))

    monkeypatch.setattr(viewpoint, "view_for", view_for)


def the_first_rival_is_overlooked(monkeypatch):
    def capturing(move):
        return values.any_of(*(hit for at, hit in move.victims.items() if at > len(move.state.own)))

    monkeypatch.setattr(Moving, "capturing", property(capturing))


DIAGRAMS, CIRCUIT = "the decision diagrams", "the SAT solver's circuit"


@pytest.mark.parametrize(
    ("plant", "command", "source"),
    [
        (an_entry_is_lost, "explore --backend symbolic", DIAGRAMS),
        (the_closure_stops_early, "explore --backend symbolic", DIAGRAMS),
        (the_monitor_is_blind, "explore --track 8 --reading own-landing=stack", "the graph"),
        (z3_reads_less_as_at_most, "prove", "z3"),
        (z3_reads_less_as_at_most, "fuzz --examples 20", "z3"),
        (python_reads_less_as_at_most, "explore --backend symbolic", "compiled Python"),
        (the_circuit_allows_no_position, "explore --backend argument", CIRCUIT),
        (the_circuit_loses_a_case, "explore --backend argument", CIRCUIT),
        (no_state_is_live, "prove", "z3"),
        (unknown_readings_are_reversed, "prove --ruleset fundex", "z3"),
        (seats_are_sorted, "prove --players 3", "compiled Python"),
        (players_rotate_the_wrong_way, "prove --players 3", "compiled Python"),
        (the_first_rival_is_overlooked, "prove --reading capture-bonus=pop", "compiled Python"),
    ],
)  # fmt: skip
def test_a_bug_in_one_encoding(plant, command, source, monkeypatch, verify):
    plant(monkeypatch)
    name, _, flags = command.partition(" ")
    assert_withdrawn(verify(f"{name} {SIZE} --players 2 {flags} --json"), source)


@pytest.mark.parametrize("plant", [an_entry_is_lost, the_circuit_allows_no_position])
def test_no_other_method_stands_in_and_no_old_report_is_left(plant, monkeypatch, verify):
    Path("out").mkdir()
    Path("out/report.md").write_text("All is proved.")
    plant(monkeypatch)
    run = verify(f"{SIZE} --players 2 --games 50 --jobs 1 --out out --json")
    assert_withdrawn(run, run.json["disagreement"]["evaluation"])
    assert json.loads(Path("out/report.json").read_text()) == run.json
    for name in ("report.md", "report.html"):
        assert "Every verdict is withdrawn" in Path("out", name).read_text()


def test_a_claim_that_is_judged_from_one_side_only(monkeypatch, verify):
    claim = '[claims.few]\nsays = "Few."\nposition = "pops == 0 or any(p.on_start for p in rivals)"'
    rule = '[rules.c]\nsays = "Count."\ncounter = "pops"\nmost = 1\nnext = 1\n'
    others = '[claims.far]\nsays = "Far."\nposition = "all(p.cell != 5 for p in rivals)"\n'
    monkeypatch.setattr(viewpoint, "seen_by", lambda state, _owner: state)
    run = verify(f"explore {write(rule + others + claim)} --players 2 --pieces 1 --json")
    assert (run.status, "break far" in run.err.replace("breaks", "break")) == (3, True)


def test_a_proof_that_the_smallest_board_contradicts(monkeypatch):
    """The claim fails only on the shortest track, and z3 is made to find nothing."""
    monkeypatch.setattr(smt.Solver, "solve", lambda *_: None)
    with pytest.raises(DisagreementError, match="no-own-stacking was proved, and is false"):
        Prover(small(players=2, readings={"own-landing": "stack"})).in_force("no-own-stacking")


def test_a_bug_in_the_simulator(monkeypatch):
    monkeypatch.setitem(assembly._INSTRUCTIONS, "lt", "icmp sle")
    game = small(players=2).game()
    with pytest.raises(DisagreementError, match="the simulator"):
        Simulator(game.board, only(game.readings), None).compare(game)


def test_liveness_for_other_callers_is_withdrawn_too(monkeypatch):
    players_rotate_the_wrong_way(monkeypatch)
    with pytest.raises(DisagreementError):
        decide_liveness(small(players=3).game())


def test_the_gate_passes_no_engine_that_shares_a_bug_with_the_model(monkeypatch):
    FAULTS["turning_in_costs_a_step"].install(monkeypatch, with_the_reference=True)
    engine = ModelEngine(small(players=2))
    result = check_engine(engine, "trouble", track=12, lane=3, pieces=2, seats=(0, 2), budget=50)
    assert (result.verdict, "reference semantics disagree" in result.reason) == ("unknown", True)


def test_a_bug_that_needs_two_colours_on_one_cell(monkeypatch, verify):
    """Play seldom comes to that, so only the dense positions show it."""
    sound = movement._goes_first
    monkeypatch.setattr(movement, "_goes_first", lambda move, a, b: sound(move, b, a))
    readings = "--reading safe-cells=shared-starts --reading stack-capture=one"
    run = verify(f"prove {SIZE} --players 3 {readings} --json")
    assert_withdrawn(run, run.json["disagreement"]["evaluation"])


def test_the_samples_have_a_capture_with_every_pop_and_by_every_player():
    captures = [it.step for it in samples_of(small(players=3).game()) if "capture" in it.features]
    assert {step.pop for step in captures} == {1, 2, 3, 4, 5, 6}
    assert {step.position.turn for step in captures} == {0, 1, 2}
