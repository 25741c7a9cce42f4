"""The argument for three and four players: it agrees with exact searches, and it can fail."""

import pytest
from broken_rules import FAULTS
from explore_support import DEAD_LANE, STALL, by_diagrams, by_graph, game_of, refuted, verdicts

from popcheck.checks.diagrams.layout import Layout
from popcheck.checks.diagrams.logic import Logic
from popcheck.checks.explore import lemmas
from popcheck.checks.explore.argument import decide_liveness
from popcheck.checks.solver.any_step import AnyStep
from popcheck.model.properties import LIVENESS
from popcheck.model.rules import movement
from popcheck.model.rules import turn as rules
from popcheck.model.rules.readings import only
from popcheck.model.rules.scene import Counters
from popcheck.model.terms.values import all_of, any_of, no

THREE, FOUR = "0,1,2", "0,1,2,3"


def holds(lemma, game, *more):
    return lemma(AnyStep(game.board, only(game.readings), turn=None), *more).holds(60)


@pytest.mark.parametrize(("ruleset", "seats"), [("fundex", THREE), ("pressman", FOUR)])
def test_the_full_board_is_proved(ruleset, seats):
    found = decide_liveness(game_of("", seats, 28, 4, ruleset=ruleset))
    assert verdicts(found) == dict.fromkeys(LIVENESS, "proved")
    assert found["can-finish"].scope.endswith(f"28+4 board, 4 pieces, seats {seats}")


def test_a_dead_lane_is_refuted_on_the_full_board():
    found = decide_liveness(game_of(DEAD_LANE, FOUR, 28, 4))
    assert refuted(found) == {"can-finish", "no-doomed-player"}
    assert all(28 in own for own in found["can-finish"].counterexample.replay.end.pieces)


@pytest.mark.parametrize("seats", [THREE, FOUR])
@pytest.mark.parametrize("readings", ["", "tries=three capture-bonus=pop"])
def test_it_agrees_with_the_graph(readings, seats):
    game = game_of(readings, seats, lane=1)
    assert verdicts(decide_liveness(game)).items() <= verdicts(by_graph(game).properties).items()


@pytest.mark.parametrize(
    "readings",
    [
        DEAD_LANE,
        STALL,
        "lane-target=first lane-move=frozen",
        "own-landing=bump overshoot=bounce",
        "own-landing=stack obligation=may-pass",
        "repop=any-blocked",
        "stack-capture=block repop=own-blocked",
        "third-face=forfeit",
    ],
)
def test_it_agrees_with_the_diagrams(readings):
    game = game_of(readings, THREE)
    assert verdicts(decide_liveness(game)).items() <= verdicts(by_diagrams(game).properties).items()


def test_without_a_proof_the_verdict_is_tested_and_names_the_premise():
    found = decide_liveness(game_of("opponent-on-start=block", THREE))
    assert verdicts(found) == dict(zip(LIVENESS, ["tested", "tested", "proved"], strict=True))
    assert "Opponents make no difference" in found["can-finish"].note
    assert "40 random games" in found["can-finish"].scope


def assert_no_false_proof(game, premise):
    """The game cannot be finished, and the argument must stop at this premise."""
    assert "can-finish" in refuted(by_graph(game).properties)
    found = decide_liveness(game)
    for name in ("can-finish", "no-doomed-player"):
        assert found[name].verdict == "refuted" or premise in found[name].note
        assert found[name].verdict in ("refuted", "unknown")


def test_it_notices_that_one_colour_cannot_finish(monkeypatch):
    sound = movement.travel_barriers

    def stuck_on_the_start(scene, others, origin, pop):
        return sound(scene, others, origin, pop) | {"stuck": origin == 0}

    monkeypatch.setattr(movement, "travel_barriers", stuck_on_the_start)
    assert_no_false_proof(game_of("", THREE, lane=1), "One colour alone")


def test_it_notices_opponents_who_stand_in_the_way(monkeypatch):
    sound = movement.travel_barriers

    def waits_for_an_empty_track(scene, others, origin, pop):
        out = (all_of(p.present, movement.on_track(scene.view, p.progress)) for p in scene.rivals)
        return sound(scene, others, origin, pop) | {"waits": all_of(origin >= 0, any_of(*out))}

    monkeypatch.setattr(movement, "travel_barriers", waits_for_an_empty_track)
    game = game_of("", THREE, lane=1)
    assert not holds(lemmas.moves_as_if_alone, game)
    assert_no_false_proof(game, "Opponents make no difference")


def test_it_notices_opponents_who_cannot_help_capturing(monkeypatch):
    def sweeps_the_track(scene, _origin, _square):
        return [all_of(p.present, movement.on_track(scene.view, p.progress)) for p in scene.rivals]

    monkeypatch.setattr(movement, "captures", sweeps_the_track)
    game = game_of("bonus=entry repop=any-unusable", THREE, lane=1)
    assert_no_false_proof(game, "without capturing")


@pytest.mark.parametrize(("pieces", "can_spare"), [(5, True), (6, False)])
def test_six_pieces_in_a_row_cannot_be_spared(pieces, can_spare):
    game = game_of("", "0,2", 12, pieces)
    assert lemmas.can_spare_each_rival(Layout(Logic(2**22, 2**16), game)) is can_spare


@pytest.mark.parametrize(
    ("fault", "lemma"),
    [
        ("entry_captures_in_a_lane", lemmas.rivals_only_lose_track_pieces),
        ("captured_piece_restarts", lemmas.rivals_only_lose_track_pieces),
        ("lands_on_its_own_colour", lemmas.well_formed),
        ("runs_off_the_board", lemmas.well_formed),
    ],
)
def test_nothing_is_proved_without_the_basic_lemmas(fault, lemma, monkeypatch):
    assert holds(lemma, game_of("", THREE))
    FAULTS[fault].install(monkeypatch)
    assert not holds(lemma, game_of("", THREE))
    monkeypatch.setattr("popcheck.checks.explore.argument._POPS_A_GAME", 100)
    assert "proved" not in verdicts(decide_liveness(game_of("", THREE))).values()


def test_where_stacks_block_two_colours_on_one_cell_are_noticed(monkeypatch):
    monkeypatch.setattr(movement, "captures", lambda scene, *_: [False] * len(scene.rivals))
    assert not holds(lemmas.well_formed, game_of("stack-capture=block", THREE))


def test_memory_that_outlives_a_turn_is_noticed(monkeypatch):
    sound = rules.conclude

    def never_forgets(*arguments):
        return [option._replace(memory=Counters(tries=1)) for option in sound(*arguments)]

    monkeypatch.setattr(rules, "conclude", never_forgets)
    assert not holds(lemmas.rivals_only_lose_track_pieces, game_of("tries=three", THREE))


def test_headway_fails_where_a_turn_can_stall(monkeypatch):
    assert holds(lemmas.turns_end, game_of(DEAD_LANE, THREE))
    assert not holds(lemmas.turns_end, game_of(STALL, THREE))

    def void_unless_a_piece_is_out(view, moves):
        return no(any_of(*(movement.on_track(view, move.origin) for move in moves)))

    monkeypatch.setattr(rules, "repops", void_unless_a_piece_is_out)
    assert refuted(decide_liveness(game_of("", THREE))) == set(LIVENESS)


@pytest.mark.parametrize(("readings", "dead"), [(DEAD_LANE, True), ("lane-move=frozen", False)])
def test_a_lane_is_called_dead_only_if_it_is(readings, dead):
    assert holds(lemmas.lanes_stay_dead, game_of(readings, THREE), [(8,)]) is dead
