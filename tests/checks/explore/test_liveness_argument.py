"""The liveness argument: it agrees with exact searches, and each of its premises can fail."""

from collections import Counter

import pytest
from broken_rules import FAULTS, for_the_last_seat, without_the_reference
from explore_support import DEAD_LANE, STALL, by_diagrams, game_of, refuted, verdicts
from mixes import HOUSE_RULES, compare, ruleset_with

from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.explore import argument
from popcheck.checks.explore.argument import by_argument_alone, decide_can_finish, decide_liveness
from popcheck.checks.limits import Clock
from popcheck.checks.liveness.results import LivenessResults
from popcheck.checks.liveness.search import searches_for
from popcheck.checks.routes.search import Routes
from popcheck.model import Board, Game
from popcheck.model.properties import LIVENESS
from popcheck.model.rules import turn as rules
from popcheck.model.rules.readings import only
from popcheck.model.terms.values import all_of
from popcheck.spec import load_ruleset

THREE, FOUR = "0,1,2", "0,1,2,3"
ALL_PROVED = dict.fromkeys(LIVENESS, "proved")


def argued(game):
    return by_argument_alone(game, Clock(60))


def house_game(folder, rule, readings="", seats=(0, 1, 2), pieces=1):
    changes = dict(reading.split("=") for reading in readings.split())
    defaults = ruleset_with(folder, {"house": rule}).defaults
    return Game(Board(8, pieces, pieces, seats), defaults.replace(changes))


def assert_no_false_proof(game, premise, name="can-finish"):
    """The property fails, and the argument must refute it or stop at this premise."""
    assert by_diagrams(game).properties[name].verdict == "refuted"
    found = argued(game)[name]
    assert found.verdict == "refuted" or (found.verdict == "unknown" and premise in found.note)


@pytest.mark.parametrize(
    ("ruleset", "seats"),
    [
        ("maedn", (0, 2)),
        pytest.param("maedn", (0, 1, 2, 3), marks=pytest.mark.slow),
        pytest.param("maedn-schmidt", (0, 1, 2), marks=pytest.mark.slow),
        pytest.param("ludo", (0, 1, 2, 3), marks=pytest.mark.slow),
    ],
)
def test_the_full_board_is_proved(ruleset, seats):
    found = load_ruleset(ruleset)
    findings = argued(Game(found.board.resized(seats=seats), found.defaults))
    assert verdicts(findings) == ALL_PROVED
    assert findings["can-finish"].scope.endswith(f"seats {','.join(map(str, seats))}")


@pytest.mark.slow
def test_six_players_are_proved():
    board = Board(18, 2, 2, tuple(range(6)), corners=6)
    readings = load_ruleset("trouble").defaults.replace({"track-passing": "all-block"})
    assert verdicts(argued(Game(board, readings))) == ALL_PROVED


def test_a_dead_lane_is_refuted_on_the_full_board():
    found = argued(game_of(DEAD_LANE, FOUR, 28, 4))
    assert refuted(found) == {"can-finish", "no-doomed-player"}
    assert all(28 in own for own in found["can-finish"].counterexample.replay.end.pieces)


@pytest.mark.parametrize(
    ("readings", "plan"),
    [
        ("opponent-on-start=block track-passing=all-block", "draining the track"),
        ("repop=any-unusable", "sparing one colour"),
        (
            "opponent-on-start=block track-passing=all-block entry-priority=forced "
            "lane-target=first",
            "advancing without a capture",
        ),
    ],
)
def test_each_ranking_proves_what_the_earlier_ones_cannot(readings, plan):
    game = game_of(readings, "0,1", 8, 3, ruleset="fundex").with_readings({"lane-move": "allowed"})
    space = ReadingSpace(only(game.readings), game.readings)
    results = LivenessResults(space, game.board, Clock(60))
    (search,) = searches_for(results, space.every)
    search.argue(space.every, 10**6)
    search.argue_harder(10**6)
    assert [name for name, where in results.rankings.items() if where.satisfiable()] == [plan]
    assert not refuted(by_diagrams(game).properties)


@pytest.mark.parametrize("readings", [STALL, "lane-target=first lane-move=frozen"])
def test_it_refutes_what_the_diagrams_refute(readings):
    game = game_of(readings, THREE)
    assert verdicts(argued(game)).items() <= verdicts(by_diagrams(game).properties).items()


@pytest.mark.parametrize(
    "seeds", [[1], *(pytest.param(range(n, n + 4), marks=pytest.mark.slow) for n in (2, 6, 10))]
)
def test_random_mixes_agree_with_exact_search(seeds, tmp_path):
    ruleset = ruleset_with(tmp_path, HOUSE_RULES)
    pairs = sum((compare(ruleset, seed) for seed in seeds), Counter())
    assert pairs.total() == 12 * len(seeds)
    assert (pairs["proved", "fails"], pairs["refuted", "holds"]) == (0, 0)
    assert pairs["proved", "holds"] + pairs["refuted", "fails"] >= pairs.total() * 2 / 3


def test_where_the_argument_fails_a_cheap_exact_answer_is_used():
    readings = "own-landing=bump lane-target=first repop=any-blocked"
    assert decide_can_finish(game_of(readings, THREE, ruleset="pressman")).verdict == "refuted"
    game = game_of("track-passing=all-block repop=any-unusable")
    assert argued(game)["can-finish"].verdict == "unknown"
    assert decide_can_finish(game).method == "decision diagrams"


def test_what_is_only_tested_says_on_what_it_rests(monkeypatch):
    monkeypatch.setattr(argument, "suits_diagrams", lambda _: False)
    found = decide_liveness(game_of("track-passing=all-block repop=any-unusable", "0,2", 12))
    assert verdicts(found) == dict(zip(LIVENESS, ["tested", "tested", "proved"], strict=True))
    assert "every mover can wait or gain" in found["can-finish"].note
    assert "10,000 simulated games on the 12+2 board" in found["can-finish"].scope
    assert "every reachable position of the 8+2 board" in found["can-finish"].scope


def test_a_waived_property_is_not_decided(tmp_path):
    path = tmp_path / "waiving.toml"
    path.write_text('format = 2\nextends = "trouble"\n[waive]\nno-doomed-player = "It is cruel."')
    game = Game(Board(8, 2, 2), load_ruleset(path).defaults)
    assert verdicts(decide_liveness(game)) == ALL_PROVED | {"no-doomed-player": "waived"}


@pytest.mark.parametrize(
    "fault", ["lands_on_its_own_colour", "runs_off_the_board", "last_piece_vanishes"]
)
def test_nothing_is_proved_if_positions_do_not_stay_well_formed(fault, monkeypatch):
    FAULTS[fault].install(monkeypatch)
    for finding in argued(game_of("", THREE)).values():
        assert (finding.verdict, finding.note[-21:]) == ("unknown", "well-formed position.")


def test_memory_that_outlives_a_turn_is_noticed(monkeypatch):
    sound = rules.conclude

    def never_forgets(*arguments):
        return [option._replace(memory=(0, 0, 0, 1)) for option in sound(*arguments)]

    monkeypatch.setattr(rules, "conclude", never_forgets)
    assert "proved" not in verdicts(argued(game_of("tries=three", THREE))).values()


@pytest.mark.parametrize(
    "rule",
    [
        'void = "not any(p.on_track for p in mine)"',
        'counter = "spins"\nmost = 1\nnext = "1 - spins"\nagain = "true"\nbar = "true"',
    ],
)
def test_a_turn_without_headway_is_refuted(rule, tmp_path):
    assert refuted(argued(house_game(tmp_path, rule))) == set(LIVENESS)


def test_opponents_who_can_neither_wait_nor_spare_the_runner(tmp_path):
    rule = 'send_back = "[p for p in rivals if p.on_track]"'
    game = house_game(tmp_path, rule, "bonus=entry repop=any-unusable")
    assert_no_false_proof(game, "every mover can wait or gain")


def test_players_who_all_wait_for_each_other(tmp_path):
    game = house_game(tmp_path, 'bar = "origin >= 0 and any(p.on_track for p in rivals)"')
    assert refuted(argued(game)) == {"can-finish", "no-doomed-player"}
    assert_no_false_proof(game, "somebody can gain")


def test_a_loser_who_could_not_finish_alone(tmp_path):
    rule = 'bar = "in_lane(target) and all(p.waiting for p in rivals)"'
    found = argued(house_game(tmp_path, rule, seats=(0, 2)))
    assert verdicts(found) == ALL_PROVED | {"no-doomed-player": "unknown"}
    assert "One colour alone" in found["no-doomed-player"].note


def test_a_dead_lane_that_arises_only_in_company(tmp_path):
    rule = (
        'bar = "on_track(origin) and target == lane_start and not any(p.in_lane for p in mine) '
        'and not any(p.on_track for p in rivals)"'
    )
    game = house_game(tmp_path, rule, DEAD_LANE, seats=(0, 2), pieces=2)
    assert_no_false_proof(game, "", "no-doomed-player")


def test_a_loser_whose_lane_could_only_be_spoiled_in_company(tmp_path):
    """Only one player at a time can take the first cell too soon, so the other can still win."""
    rule = (
        'bar = "on_track(origin) and target == lane_start and not any(p.in_lane for p in mine) '
        'and not any(p.on_track for p in rivals)"'
    )
    game = house_game(tmp_path, rule, DEAD_LANE, seats=(0, 2), pieces=2)
    assert refuted(by_diagrams(game).properties) >= {"no-doomed-player"}
    assert argued(game)["no-doomed-player"].verdict != "proved"


def test_a_lane_that_closes_once_a_rival_is_in_its_own(tmp_path):
    game = house_game(tmp_path, HOUSE_RULES["lane-closes"], seats=(0, 2), pieces=2)
    found = argued(game)
    exact = verdicts(by_diagrams(game).properties)
    assert all(finding.verdict in (exact[name], "unknown") for name, finding in found.items())


def test_one_mover_speaks_for_all_only_if_they_are_alike(monkeypatch):
    sound = rules.voiding

    def stalls_in_the_last_seat(popped):
        return sound(popped) | {"repop": all_of(for_the_last_seat(popped.view))}

    without_the_reference(monkeypatch)
    monkeypatch.setattr(rules, "voiding", stalls_in_the_last_seat)
    found = argued(game_of("", FOUR, lane=1))
    assert refuted(found) == set(LIVENESS)
    assert found["turn-ends"].counterexample.replay.end.turn == 3


def test_a_fault_in_the_diagrams_without_a_replay_is_never_tested(monkeypatch):
    monkeypatch.setattr(argument, "searches_for", lambda *_: [])
    monkeypatch.setattr(Routes, "find", lambda *_: None)
    found = decide_can_finish(game_of(DEAD_LANE))
    assert (found.verdict, "hold a fault" in found.note) == ("unknown", True)
