"""`save`: whatever a load loses, or leaves behind, is found and called a fault of saving."""

from dataclasses import replace

import pytest
from gate_support import TINY
from sitting_zoo import Clicked, Forgetful, Shelved, examined, setup_on, without
from support import ROOT, setup_of

from popcheck.checks import check_engine
from popcheck.checks.gate.judge.inference import Inference, allowed_readings
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import LocalLink
from popcheck.checks.gate.serve import ReplayedModel
from popcheck.checks.gate.sitting.games import Games
from popcheck.checks.gate.sitting.table import Table
from popcheck.checks.gate.skips import Skips

THREE = (0, 1, 2)


def house_rule(name):
    return setup_on(ROOT / "examples" / "house-rules" / f"{name}.toml")


def sixes():
    return setup_of("trouble").with_overrides({"third-face": "forfeit"})


def for_places(setup):
    return replace(setup, size=replace(setup.size, places=True))


def problems(make, setup=None, **options):
    result = examined(make, setup, **options)
    assert result.verdict == "fail"
    assert {failure.kind for failure in result.sitting.failures} == {"save"}
    return [failure.problem for failure in result.sitting.failures]


@pytest.mark.parametrize(
    ("setup", "variable"),
    [
        (sixes, "streak"),
        (lambda: house_rule("capture-to-finish"), "captured"),
        (lambda: house_rule("miss-a-turn"), "asleep"),
        (lambda: house_rule("opening-tries"), "begun"),
        (lambda: house_rule("opening-tries"), "tries"),
    ],
)
@pytest.mark.mostly_slow
def test_each_variable_is_saved_and_its_loss_is_seen(setup, variable):
    setup, size = setup(), (28, 2, 2)
    right = examined(lambda: Forgetful(setup), setup, size=size)
    assert (right.verdict, right.warnings) == ("pass", ())
    assert min(right.sitting.counts["save"].values()) > 0
    assert right.sitting.counts["save"][f"with-{variable}"] > 0
    assert problems(lambda: Forgetful(setup, without(variable)), setup, size=size) == [
        "a saved game goes on differently once it is loaded"
    ]


def test_the_failure_has_the_game_the_save_and_what_follows():
    setup = sixes()
    (failure,) = examined(lambda: Forgetful(setup, without("streak")), setup).sitting.failures
    assert [step.pop for step in (*failure.replay, *failure.after_load)] == [6, 6, 6]
    assert '"streak"' in failure.saved
    assert [it.turn for it in (*failure.expected, *failure.got[:1])] == [1, 0]


@pytest.mark.parametrize(
    "when",
    [
        lambda it: it.get("streak") == 2 and it["turn"] == 1 and it["pieces"][1][-1] >= 12,
        lambda it: it.get("streak") == 1 and it["turn"] == 2 and "places" in it,
    ],
)
def test_a_loss_that_needs_three_conditions_is_seen(when):
    setup = for_places(sixes())
    spoil = without("streak", when)
    assert problems(
        lambda: Forgetful(setup, spoil, ("save", "places")), setup, seats=THREE, steps=None
    )


def test_a_variable_that_is_left_over_from_the_game_before_is_seen():
    setup = sixes()
    result = examined(lambda: Forgetful(setup, lambda saved, now: {**now, **saved}), setup)
    (failure,) = result.sitting.failures
    assert (failure.kind, "streak" in failure.saved) == ("save", False)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda saved: {**saved, "turn": 0},
        lambda saved: (
            {**saved, "winner": saved["winner"] and 0, "places": sorted(saved.get("places", []))}
            if 0 in saved.get("places", [])
            else saved
        ),
        lambda saved: {**saved, "winner": None, "places": []},
    ],
)
def test_a_load_must_give_the_position_that_was_saved(spoil):
    class Spoilt(Clicked):
        def load(self, saved):
            return super().load(spoil(saved))

    found = problems(lambda: Spoilt(can=("save", "places")), seats=THREE)
    assert found == ["a saved game is loaded as another position"]


class Reopened(Clicked):
    """It forgets that the game is over, and its loaded positions never name a winner."""

    def load(self, saved):
        super().load({**saved, "winner": None})
        return {key: saved[key] for key in ("turn", "pieces")}


def test_a_won_game_must_stay_over():
    (problem,) = problems(lambda: Reopened(can=("save", "try")))
    assert problem.endswith("loaded: the engine accepts a pop when the game is over")
    (warning,) = examined(lambda: Reopened(can=("save",))).warnings
    assert 'no key "winner"' in warning


def test_a_save_that_only_its_own_process_can_read_fails():
    result = examined(lambda: Shelved(can=("save",)))
    (failure,) = result.sitting.failures
    assert failure.problem == "a saved game cannot be loaded in a new process"
    assert (result.verdict, "shelf" in result.breakdown.stderr) == ("fail", True)


def test_a_variable_that_is_kept_beside_the_save_fails_in_a_new_process():
    class Aside(Forgetful):
        def save(self):
            saved = super().save()
            self.aside = [*getattr(self, "aside", []), saved.pop("streak", 0)]
            return {**saved, "number": len(self.aside) - 1}

        def load(self, saved):
            streak = self.aside[saved["number"]] if hasattr(self, "aside") else 0
            return ReplayedModel.load(self, {**saved, "streak": streak})

    setup = sixes()
    assert problems(lambda: Aside(setup), setup) == [
        "a saved game goes on differently once it is loaded in a new process"
    ]


def test_saving_must_leave_the_game_alone():
    class Tidy(Forgetful):
        def save(self):
            saved = super().save()
            ReplayedModel.load(self, {**saved, "streak": 0})
            return saved

    setup = sixes()
    assert problems(lambda: Tidy(setup), setup) == ["saving changes the game that is being played"]


def test_a_wrong_move_is_not_blamed_on_the_load_before_it():
    class Wrong(Clicked):
        def outcomes(self, pop):
            listed = super().outcomes(pop)
            return listed[:1] if pop == 3 else listed

    result = examined(lambda: Wrong(can=("save",)))
    assert (result.verdict, result.sitting.failures) == ("fail", ())


def test_a_sitting_with_no_win_is_a_warning():
    (warning,) = examined(lambda: Clicked(can=["save"]), skips=["pop == 6"]).warnings
    assert warning.startswith("No game was saved after a win")


def test_a_variable_that_games_seldom_set_is_taken_from_the_gates_own_cases(monkeypatch):
    """Here the sitting's own games stop at once, so only those cases can show the loss."""
    monkeypatch.setattr(Games, "spots", lambda *_: iter(()))
    monkeypatch.setattr(Games, "one_game", lambda *_: iter(()))
    setup, readings = sixes(), {"third-face": "forfeit"}
    engine = Forgetful(setup, without("streak"))
    result = check_engine(engine, "trouble", readings=readings, budget=1, **TINY)
    assert [failure.kind for failure in result.sitting.failures] == ["save"]


def test_an_engine_cannot_follow_one_reading_here_and_another_there():
    setup = setup_of("trouble")
    engine, board = Clicked(), replace(setup.size, track=12, lane=3, pieces=2)
    inference = Inference(allowed_readings(setup), complete=True)
    table = Table(Client(LocalLink(engine), 600, ()), inference, Skips())
    spot = table.open(board)
    assert table.ask(spot, [6])
    usual = engine.rules.outcomes
    engine.rules.outcomes = lambda at, pop: [*usual(at, pop), *(pop == 6) * [{**at, "turn": 0}]]
    assert not table.ask(spot, [6])
    table.first_not_in_plain_play(table.take_surprises())
    assert inference.has_failed
