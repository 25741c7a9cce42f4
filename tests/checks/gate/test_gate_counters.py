"""A position engine gets its own keys back, and a wrong count is a fault of the rules."""

import json
import shlex
import sys
from itertools import count
from pathlib import Path

import pytest
from gate_support import ON_TINY, QUICK, TINY, only_failure
from ludo_zoo import Ludo
from support import setup_of
from zoo import Engine

from popcheck.checks import check_engine
from popcheck.checks.gate.one_case import with_reruns_tried
from popcheck.checks.gate.protocol.link import LocalLink
from popcheck.checks.gate.results import Blame, EngineFailure, EngineResult, Exhibit
from popcheck.model import Board, Memory

FORFEIT = {"third-face": "forfeit"}
RUN = {"budget": 1, **TINY}


class KeepsItsOwnCount(Engine):
    """It has a tally of 6s in place of `streak`. Each may count for more than one."""

    def __init__(self, readings=FORFEIT, key="run", worth=1):
        super().__init__("trouble", readings)
        self.key, self.worth = key, worth

    def outcomes(self, position, pop):
        sixes = len(position.get(self.key, ()))
        listed = super().outcomes({**position, "streak": min(sixes * self.worth, 2)}, pop)
        for outcome in listed:
            if outcome.pop("streak", 0):
                outcome[self.key] = ["six"] * (sixes + 1)
        return listed


class HandsOnItsCount:
    """One 6 stays counted when the turn passes."""

    def __init__(self, engine=None):
        self._engine = engine or Engine("trouble", FORFEIT)
        self.board = self._engine.board

    def outcomes(self, position, pop):
        kept = {"streak": 1} if position.get("streak") == 1 else {}
        listed = self._engine.outcomes(position, pop)
        return [it if it["turn"] == position["turn"] else it | kept for it in listed]


@pytest.mark.parametrize("key", ["run", "streak"])
def test_a_count_that_is_kept_another_way_shows_the_right_reading(key):
    result = check_engine(KeepsItsOwnCount(key=key), "trouble", readings=FORFEIT, **RUN)
    assert (result.verdict, result.warnings) == ("pass", ()), result.summary


def test_a_bug_in_a_count_of_the_engines_own_fails():
    result = check_engine(KeepsItsOwnCount(worth=2), "trouble", **RUN)
    assert (result.verdict, result.is_inconsistent) == ("fail", False)
    assert 'sent: with {"run": ["six"]}' in result.summary
    assert "sent back" not in result.summary


@pytest.mark.parametrize("offers", ["all", "one"])
def test_harmless_keys_do_no_harm(offers):
    class Chatty(Engine):
        serial = count()

        def outcomes(self, position, pop):
            assert len(json.dumps(position)) < 25_000
            listed = super().outcomes(position, pop)
            notes = {"from": position, "text": json.dumps(position), "object": object()}
            listed = [max(listed, key=str)] * 2 if offers == "one" else listed
            return [{**it, **notes, "id": next(self.serial)} for it in listed]

    engine = Chatty("trouble", FORFEIT)
    engine.offers = offers
    result = check_engine(engine, "trouble", readings=FORFEIT, **RUN)
    assert result.verdict == "pass", result.summary


def test_a_key_that_outlasts_the_turn_makes_no_engine_inconsistent():
    class Tires(Engine):
        def outcomes(self, position, pop):
            steps = position.get("steps", 0)
            listed = super().outcomes(position, 1 if pop == 2 and steps > 12 else pop)
            return [{**it, "steps": steps + 1} for it in listed]

    result = check_engine(Tires("trouble"), "trouble", **RUN)
    assert (result.verdict, result.is_inconsistent) == ("fail", False)


@pytest.mark.parametrize("game", ["trouble", "ludo"])
def test_a_count_that_is_not_reset_is_traced_to_its_step(game):
    # Ludo leaves the reading open, so the gate has to see the rule through the miscount.
    engine = HandsOnItsCount(Ludo(three_sixes=True) if game == "ludo" else None)
    size = {"budget": 1, "seats": (0, 2)} if game == "ludo" else {**RUN, "readings": FORFEIT}
    result, failure = only_failure(engine, game, **size)
    (position, pop), *values = failure.miscount
    assert (position.memory.streak, pop != 6, values) == (1, True, ["streak", 1, 0])
    assert (failure.blame.topic, result.combination["third-face"]) == ("third-face", "forfeit")
    assert "the engine gives streak=1, in place of 0" in result.summary


@pytest.mark.parametrize(("sent", "found"), [(2, (False, "run")), (1, (True, ""))])
def test_a_fresh_engine_is_inconsistent_only_if_it_is_sent_the_same(sent, found):
    setup = setup_of("trouble").with_overrides(FORFEIT)
    game = setup.ruleset.game(Board(8, 2, 2, (0, 2)), FORFEIT)
    position, void = game.position("0:y,0/y,y+streak=1"), game.position("1:y,0/y,y")
    exhibit = Exhibit(game, position, 6, (), (void,), sent=Memory(streak=sent))
    failed = EngineResult("fail", "", failures=(EngineFailure(Blame("turn", "", ""), exhibit),))
    result = with_reruns_tried(setup, failed, lambda: LocalLink(HandsOnItsCount()), 60)
    assert (result.is_inconsistent, result.failures[0].rerun) == found


def test_the_rerun_of_a_miscount_shows_it(verify):
    program = f"""
import json, sys
sys.path[:0] = {[str(Path(__file__).parent), str(Path(__file__).parents[2])]!r}
from popcheck.checks.gate.protocol.link import respond
from test_gate_counters import HandsOnItsCount
engine = HandsOnItsCount()
for line in sys.stdin:
    print(json.dumps(respond(engine, json.loads(line))), flush=True)
"""
    Path("engine.py").write_text(program)
    flags = f"engine --ruleset trouble {ON_TINY} {QUICK} --reading third-face=forfeit --json --"
    (failure,) = verify(flags, sys.executable, "engine.py").json["failures"]
    assert (failure["sent"]["streak"], failure["miscount"]["got"]) == (2, 1)
    again = verify("engine --json", *shlex.split(failure["rerun"])[2:]).json
    assert [it["got"] for it in again["failures"]] == [failure["got"]]
