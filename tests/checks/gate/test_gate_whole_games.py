"""Games with lasting variables, further ways, effects, bonus moves and places."""

import json

import pytest
from gate_support import EXAMPLES, ON_SMALL, PYTHON_ENGINE, SMALL
from house_engine import Engine, Played
from support import VERIFY

from popcheck.checks import check_engine
from popcheck.checks.gate.cases.campaign import Campaign
from popcheck.checks.gate.cases.games import Games

MODES = {"position": lambda engine: engine, "replay": Played}
QUICK_MODES = {
    "capture-to-finish": "replay",
    "miss-a-turn": "",
    "opening-tries": "position",
    "capture-backwards": "",
    "one-enters-others": "replay",
    "ten-for-a-capture": "position",
}
RULES_AND_MODES = [
    pytest.param(rule, mode, marks=() if mode == quick else pytest.mark.slow)
    for rule, quick in QUICK_MODES.items()
    for mode in MODES
]
FOR_THREE = {**SMALL, "seats": (0, 1, 3)}


def file_of(rule):
    return EXAMPLES / "house-rules" / f"{rule}.toml"


def for_seat_2(engine, _origin):
    return engine.seats[engine.me] == 2 and engine.pop != 6


@pytest.mark.parametrize(("rule", "mode"), RULES_AND_MODES)
@pytest.mark.mostly_slow
def test_a_house_rule_is_checked(rule, mode):
    right = check_engine(MODES[mode](Engine(rule)), file_of(rule), **SMALL, budget=1)
    # Under that rule, all pieces can get past each other with nobody having captured.
    assert right.verdict == ("fail" if rule == "capture-to-finish" else "pass"), right.summary
    assert not right.failures
    assert right.coverage["nap" if rule == "miss-a-turn" else rule] > 0

    wrong = check_engine(MODES[mode](Engine(rule, for_seat_2)), file_of(rule), **SMALL, budget=1)
    assert wrong.verdict == "fail"
    assert not wrong.is_inconsistent, wrong.summary
    for failure in wrong.failures:
        shown = failure.exhibit
        assert set(shown.got) != set(shown.expected)


@pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
def test_an_engine_that_lists_places_is_played_on_after_a_win(mode):
    right = check_engine(mode(Engine(can=["places"])), "trouble", **FOR_THREE, budget=4000)
    assert (right.verdict, right.warnings) == ("pass", ()), right.summary

    def gives_a_finisher_a_turn(engine, _origin):
        return engine.pop == 3 and "places" in engine.position

    engine = mode(Engine("", gives_a_finisher_a_turn, ["places"]))
    wrong = check_engine(engine, "trouble", **FOR_THREE, budget=4000)
    (failure,) = wrong.failures
    assert failure.blame.kind == "turn"
    assert failure.exhibit.got[0].turn in failure.exhibit.position.places
    assert "who has finished, pops next" in failure.blame.problem


def test_a_place_that_is_left_out_is_named():
    class ListsOnlyTheWinner(Engine):
        def outcomes(self, position, pop):
            right = super().outcomes(position, pop)
            return [{**it, "places": it.get("places", [])[:1]} for it in right]

    result = check_engine(ListsOnlyTheWinner(can=["places"]), "trouble", **FOR_THREE, budget=4000)
    (failure,) = result.failures
    given, due = failure.exhibit.got[0].places, failure.exhibit.expected[0].places
    assert failure.blame.problem == f"the places are given as {[*given]}, in place of {[*due]}"


def test_a_bonus_move_that_is_left_out_is_named():
    rule = "ten-for-a-capture"
    result = check_engine(Engine(rule, for_seat_2), file_of(rule), **SMALL, budget=1)
    blames = [it.blame for failure in result.failures for it in (failure, *failure.also)]
    assert all("bonus move" in it.problem for it in blames), result.summary
    assert rule in {it.topic for it in blames}


def test_places_cannot_be_asked_of_an_engine_that_does_not_list_them(verify):
    run = verify("engine --ruleset trouble --places --", *PYTHON_ENGINE, "trouble")
    assert run.status == 2
    assert '"can": ["places"]' in run.err


def test_one_case_after_a_win_can_be_asked(verify):
    flags = f"--ruleset trouble --places {ON_SMALL} --seats 0,1,3"
    case = "--position 0:y,3/f2,f3/y,y+places=1 --pop 2"
    run = verify(f"engine {flags} {case} --", *VERIFY, "serve", *flags.split())
    assert run.status == 0, run.out


@pytest.mark.parametrize("rule", ["capture-to-finish", "ten-for-a-capture"])
def test_vectors_hold_what_a_right_engine_answers(verify, rule):
    run = verify(f"vectors {ON_SMALL} --seats 0,1,3 --places --count 400 --ruleset", file_of(rule))
    rows, engine = [json.loads(line) for line in run.out.splitlines()], Engine(rule, can=["places"])

    def as_a_set(outcomes):
        tidied = ({**it, "pieces": [*map(sorted, it["pieces"])]} for it in outcomes)
        return {json.dumps(it, sort_keys=True) for it in tidied}

    for row in rows:
        engine.board(**row["board"])
        assert as_a_set(engine.outcomes(row["position"], row["pop"])) == as_a_set(row["outcomes"])
    assert len(rows) == 400
    assert any("places" in row["position"] for row in rows)


@pytest.mark.parametrize("mode", [lambda it: it, Played], ids=["position", "replay"])
def test_a_finish_on_an_extra_pop_face_is_always_asked(mode, monkeypatch):
    class PopsOn(Engine):
        def result(self, *move):
            after = super().result(*move)
            has_finished = self.me in after.get("places", ())
            return after | {"turn": self.me} if has_finished and self.pop == 6 else after

    # Whole games would meet it by chance.
    monkeypatch.setattr(Games, "race", lambda *_: None)
    monkeypatch.setattr(Campaign, "stages", lambda self, _: [("sittings", self._sittings)])
    size = {**SMALL, "seats": (0, 1, 2)}
    result = check_engine(mode(PopsOn(can=["places"])), "trouble", budget=1, **size)
    problems = [failure.blame.problem for failure in result.failures]
    assert problems == ["player 0 has just finished, but pops again"]
