"""The sweep is staged under awkward readings too, and a pass owns up to what it did not ask."""

import pytest
from gate_support import TINY
from zoo import Engine

from popcheck.checks import check_engine
from popcheck.checks.gate.cases.sweep import Sweep
from popcheck.checks.routes.rewind import route_to
from popcheck.model import QUESTIONS, Board, Replay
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
    game = load_ruleset(name).game(Board(seats=seats), {question: reading})
    sweep = Sweep(game.board, game.readings, seed=0)
    staged = [position for position in map(sweep.staged, range(400)) if position]
    assert len(staged) >= 396
    for position in staged[::20]:
        route = route_to(game, position, thorough=True)
        assert Replay(game, tuple(route), position).is_legal()


def test_situations_without_a_route_are_named_in_the_verdict(monkeypatch):
    stage = Sweep._stage
    monkeypatch.setattr("popcheck.checks.gate.cases.shifts.sweep_for", Sweep)
    monkeypatch.setattr(
        Sweep, "_stage", lambda s, sketch: None if sketch.theirs else stage(s, sketch)
    )
    result = check_engine(Engine("trouble"), "trouble", budget=5000, **TINY)
    assert result.verdict == "pass"
    assert f"no game was found that reaches {result.sweep['unproved']} of" in result.reason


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
