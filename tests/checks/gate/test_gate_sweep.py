"""Scenarios are reached under awkward readings too, and a pass owns up to what it did not ask."""

import pytest
from gate_support import SMALL, TINY
from ludo_zoo import Ludo
from zoo import Engine, Replayed, Slip

from popcheck.checks import check_engine
from popcheck.checks.gate.cases import campaign
from popcheck.checks.gate.cases.sweep import Sweep
from popcheck.checks.gate.seatings import seen_by
from popcheck.checks.routes.rewind import route_to
from popcheck.model import QUESTIONS, Board, Replay
from popcheck.model.position import renumbered
from popcheck.spec import load_ruleset

AWKWARD = {("bonus-piece", "entered"), ("lane-target", "in-order"), ("repop", "any-unusable")}


def each_admitted_reading():
    for name in ("fundex", "pressman"):
        answers = load_ruleset(name).answers
        for setting in ((q, r) for q in QUESTIONS for r in answers[q].admits):
            if setting[1] != answers[setting[0]].default:
                marks = [] if setting in AWKWARD and name == "pressman" else [pytest.mark.slow]
                yield pytest.param(name, *setting, marks=marks)


@pytest.mark.parametrize(("name", "question", "reading"), [*each_admitted_reading()])
@pytest.mark.parametrize("seats", [(0, 2), (0, 1, 2)], ids=str)
def test_nearly_every_situation_is_reached_under_each_reading(name, question, reading, seats):
    assert_reached(load_ruleset(name).game(Board(seats=seats), {question: reading}))


def assert_reached(game):
    sweep = Sweep(game.board, game.readings, seed=0)
    reached = [position for position in map(sweep.position_for, range(400)) if position]
    assert len(reached) >= 396
    for position in reached[::20]:
        route = route_to(game, position, thorough=True)
        assert Replay(game, tuple(route), position).is_legal()


def test_situations_without_a_route_are_named_in_the_verdict(monkeypatch):
    reach = Sweep._reach
    monkeypatch.setattr("popcheck.checks.gate.cases.worker.sweep_for", Sweep)
    monkeypatch.setattr(
        Sweep, "_reach", lambda s, scenario: None if scenario.theirs else reach(s, scenario)
    )
    result = check_engine(Engine("trouble"), "trouble", budget=5000, **TINY)
    assert result.verdict == "pass"
    assert f"no game was found that reaches {result.sweep['unproved']} of" in result.reason


@pytest.mark.parametrize("wrap", [lambda it: it, Replayed], ids=["position", "replay"])
def test_an_echo_repeats_an_earlier_case_on_a_rotation_of_the_board(wrap, monkeypatch):
    runs, usual = [], campaign.Campaign._settle
    monkeypatch.setattr(campaign.Campaign, "_settle", lambda it: runs.append(it) or usual(it))
    engine = wrap(Engine("trouble", only_seats=[(0, 2), (1, 3)]))
    check_engine(engine, "trouble", track=8, lane=2, pieces=2, budget=4000)
    heard, cases = set(), runs[0]._inference.cases
    for case in cases:
        turn = case.position.turn
        answer = frozenset(renumbered(it, turn) for it in case.answer)
        key = seen_by(case.board, turn), renumbered(case.position, turn), case.pop, answer
        assert key in heard or not case.is_echo
        heard.update(() if case.is_echo else [key])
    assert sum(case.is_echo for case in cases) > 300


def test_the_default_budget_is_not_stretched_when_time_is_short(monkeypatch):
    monkeypatch.setattr("popcheck.checks.gate.cases.campaign.DEFAULT_BUDGET", 1)
    monkeypatch.setattr(
        "popcheck.checks.gate.protocol.client.Client.has_time_to_spare", lambda _: False
    )
    result = check_engine(Engine("trouble"), "trouble", **TINY)
    late = result.sweep["planned"] - result.sweep["covered"] - result.sweep["unproved"]
    assert (result.verdict, late > 0) == ("pass", True)
    assert f"but the time limit left out {late} of" in result.reason


def test_finishing_is_proved_where_opponents_can_block():
    engine = Engine("pressman", {"track-passing": "all-block"})
    result = check_engine(engine, "pressman", budget=1, **TINY)
    assert result.can_finish.verdict == "proved"


def test_a_wrong_answer_counts_although_the_sweep_that_met_it_changed_the_readings(monkeypatch):
    for stage in ("_witnesses", "_boundaries", "_pairwise", "_sittings", "_play_for_a_win"):
        monkeypatch.setattr(campaign.Campaign, stage, lambda _: None)
    monkeypatch.setattr(campaign.Campaign, "_play_while", lambda *_: None)
    monkeypatch.setattr(campaign, "_MOST_SWEEPS", 1)
    engine = Engine("trouble", {"lane-jump": "barred"}, Slip("no-capture", 2, 4, 3))
    result = check_engine(engine, "trouble", budget=5000, **SMALL)
    assert [failure.blame.kind for failure in result.failures] == ["capture"]


OWN_COUNTERS = {
    "like-entered": 'most = 1\nnext = "1 if entering else 0"\nbar = "n > 0 and origin != 0"',
    "like-owed": 'most = "pieces"\nagain_otherwise = "n > 0 or entering"\n'
    "next = \"n + (1 if entering else 0) - (1 if applied('mine') else 0)\"",
    "captures": 'most = 2\nnext = "n + (1 if capturing else 0)"\nagain = "capturing and n == 0"',
    "large": 'most = 250\nnext = "n + pop"\nend_turn = "n > 12"\n'
    '[rules.more]\nsays = "More."\ncounter = "m"\nmost = 250\nnext = "m + 1"\nforfeit = "m > 9"',
}


@pytest.mark.parametrize("rule", OWN_COUNTERS)
def test_nearly_every_situation_is_reached_under_a_rulesets_own_counters(tmp_path, rule):
    head = 'format = 2\nextends = "trouble"\n[rules.mine]\nsays = "Mine."\ncounter = "n"\n'
    (tmp_path / "mine.toml").write_text(head + OWN_COUNTERS[rule])
    assert_reached(load_ruleset(tmp_path / "mine.toml").game())


def test_a_rule_that_neither_games_nor_the_sweep_meet_is_asked_at_its_boundary(tmp_path):
    path = tmp_path / "row.toml"
    path.write_text("""format = 3
extends = "trouble"
[rules.row]
says = "A 4 cannot take a {piece} from 7 past three opponents."
bar = "origin == 7 and pop == 4 and count(piece.rival for piece in passed) == 3"
""")
    (failure,) = check_engine(Engine("trouble"), path, seats=(0, 2), budget=1).failures
    assert failure.follows == ("row", "off")


@pytest.mark.parametrize("height", [pytest.param(3, marks=pytest.mark.slow), 4])
def test_a_stack_of_every_height_is_tried_as_a_blockade(height):
    engine = Ludo(Slip(f"{height}-are-no-blockade", seat=1))
    board = {"track": 16, "marks": {"safe": [0, 2]}, "seats": (1, 3)}
    result = check_engine(engine, "ludo", **board)
    assert [failure.blame.topic for failure in result.failures] == ["blockade"]


def test_a_rule_that_would_never_end_for_one_player_is_no_obstacle(tmp_path):
    path = tmp_path / "lonely.toml"
    rule = 'says = "Alone."\nwhen = "players == 1"\nmove_to = "0"\nbonus_steps = "1"'
    path.write_text(f'format = 3\nextends = "trouble"\n[rules.lonely]\n{rule}')
    assert check_engine(Engine("trouble"), path, budget=1, **TINY).verdict == "pass"
