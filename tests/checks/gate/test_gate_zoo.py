"""Every kind of fault, broad and narrow, is caught at the default budget, and reported once."""

import pytest
from gate_support import in_play
from zoo import Engine, Picker, Replayed, Slip

from popcheck.checks import check_engine

# The slip, the part of the rules to blame, and the fewest pieces that show it.
BROAD = [
    (Slip("hang"), "turn", 1),
    (Slip("miss-lane"), "lane", 1),
    (Slip("lane-off-by-one"), "lane", 1),
    (Slip("entry-wrong-cell"), "capture", 1),
    (Slip("no-capture"), "capture", 2),
    (Slip("capture-beyond"), "capture", 2),
    (Slip("capture-home"), "capture", 2),
    (Slip("free-entry"), "entry", 0),
    (Slip("no-win"), "winner", 4),
    (Slip("player-0-wins"), "winner", 4),
    (Slip("keeps-turn"), "turn", 0),
    (Slip("empty-seat"), "turn", 0),
]
NARROW = [
    (Slip("hang", seat=3, origin=27, pop=5), "turn", 1),
    (Slip("cut-short", seat=1, origin=28, pop=5), "lane", 1),
    (Slip("bounce", seat=2, origin=27, pop=6), "lane", 1),
    (Slip("miss-lane", seat=3, origin=27, pop=2), "lane", 1),
    (Slip("lane-off-by-one", seat=1, origin=23, pop=5), "lane", 1),
    (Slip("entry-no-capture", seat=3, victim_seat=1), "capture", 1),
    (Slip("entry-wrong-cell", seat=1), "capture", 1),
    (Slip("no-capture", seat=1, origin=17, pop=4, victim_seat=0), "capture", 2),
    (Slip("no-capture", seat=2, victim_seat=3, victim_lane=(1, 2, 4)), "capture", 5),
    (Slip("capture-beyond", seat=3, origin=26, pop=3, victim_seat=2), "capture", 2),
    (Slip("capture-home", seat=1, pop=2, victim_seat=3, victim_lane=(1, 3)), "capture", 3),
    (Slip("free-entry", seat=3, pop=4), "entry", 0),
    (Slip("freeze", seat=1, origin=29, pop=2), "lane", 1),
    (Slip("no-win", seat=3, origin=25, pop=4), "winner", 4),
    (Slip("player-0-wins", seat=1, origin=22), "winner", 4),
    (Slip("keeps-turn", seat=3, origin=11, pop=2), "turn", 1),
    (Slip("empty-seat", seat=1, pop=3), "turn", 0),
    (Slip("stack", seat=3, origin=9, pop=5), "track", 2),
    (Slip("safe-start", seat=1, origin=10), "track", 2),
    (Slip("capture-bonus", seat=3, origin=20, pop=1), "turn", 2),
]
ACROSS_POPS = [(Slip("tries", seat=3), "turn"), (Slip("third-six", seat=1), "track")]


def only_failure(engine, game="trouble"):
    result = check_engine(engine, game)
    assert result.verdict == "fail"
    assert len(result.failures) == 1, result.summary
    return result, result.failures[0]


@pytest.mark.parametrize(("slip", "kind", "pieces"), BROAD + NARROW, ids=str)
def test_a_fault_is_caught_once_and_shrunk(slip, kind, pieces):
    result, failure = only_failure(Engine("trouble", slip=slip))
    assert (failure.blame.kind, failure.follows) == (kind, None)
    assert in_play(failure.exhibit.position) == pieces
    assert set(failure.exhibit.got) != set(failure.exhibit.expected)
    assert not any(result.readings.values())
    if slip.seat is not None:
        assert failure.exhibit.game.board.seats[failure.exhibit.position.turn] == slip.seat


@pytest.mark.parametrize(("slip", "kind", "pieces"), [NARROW[3], NARROW[7], NARROW[13]], ids=str)
def test_steered_games_find_a_narrow_fault_of_a_replay_engine(slip, kind, pieces):
    _, failure = only_failure(Replayed(Engine("trouble", slip=slip)))
    assert (failure.blame.kind, in_play(failure.exhibit.position)) == (kind, pieces)


@pytest.mark.parametrize("slip", [NARROW[10][0], Slip("no-capture", 1, 5, 6, 3)], ids=str)
def test_a_replay_engine_is_led_through_the_sweep(monkeypatch, slip):
    """The default budget is far too small here, and games alone are left out."""
    monkeypatch.setattr("popcheck.checks.gate.cases.campaign.DEFAULT_BUDGET", 1)
    monkeypatch.setattr("popcheck.checks.gate.cases.campaign._LEARNING_CASES", 0)
    result, failure = only_failure(Replayed(Engine("trouble", slip=slip, only_seats=[(1, 3)])))
    assert failure.blame.kind == "capture"
    assert result.sources["sweep"] > 0


def test_the_sweep_costs_a_replay_engine_few_cases_and_says_what_it_missed(monkeypatch):
    monkeypatch.setattr("popcheck.checks.gate.cases.campaign.DEFAULT_BUDGET", 1)
    small = {"track": 12, "lane": 3, "pieces": 3, "seats": (0, 2)}
    led = check_engine(Replayed(Engine("trouble")), "trouble", **small)
    assert (led.verdict, led.reason) == (
        "pass",
        "one combination of readings explains every answer",
    )
    assert led.sweep["covered"] + led.sweep["unproved"] == led.sweep["planned"]
    assert led.sweep["covered"] < led.sources["sweep"] < 7 * led.sweep["covered"]
    at_random = check_engine(Replayed(Picker(Engine("trouble"))), "trouble", **small)
    assert at_random.verdict == "pass"
    assert at_random.sweep["covered"] > 0.95 * led.sweep["covered"]

    class Stubborn(Picker):
        def outcomes(self, position, pop):
            return [max(self._engine.outcomes(position, pop), key=str)]

    stubborn = check_engine(Replayed(Stubborn(Engine("trouble"))), "trouble", **small)
    assert f"could not be led to {stubborn.sweep['missed']} of" in stubborn.reason
    assert stubborn.sweep["covered"] + stubborn.sweep["missed"] == led.sweep["covered"]


@pytest.mark.parametrize(("slip", "kind"), ACROSS_POPS, ids=str)
def test_one_seats_count_of_pops_is_a_fault_and_no_house_rule(slip, kind):
    result = check_engine(Replayed(Engine("trouble", slip=slip)), "trouble")
    assert result.verdict == "fail"
    assert not any(failure.follows for failure in result.failures)
    assert result.failures[0].exhibit.via


def test_an_engine_that_picks_its_move_is_caught_too():
    slip = Slip("capture-beyond", seat=3, origin=26)
    _, failure = only_failure(Picker(Engine("trouble", slip=slip)))
    assert (failure.blame.kind, in_play(failure.exhibit.position)) == ("capture", 2)


@pytest.mark.parametrize(
    ("game", "question", "reading"),
    [
        ("trouble", "tries", "three"),
        ("trouble", "third-face", "forfeit"),
        ("trouble", "safe-cells", "starts"),
        ("trouble", "capture-bonus", "pop"),
        ("trouble", "overshoot", "bounce"),
        ("trouble", "overshoot", "stop-short"),
        ("fundex", "entry-face", "6"),
    ],
)
def test_a_house_rule_is_named(game, question, reading):
    engine = Replayed(Engine(game, {question: reading}, only_seats=[(0, 2)]))
    result, failure = only_failure(engine, game)
    assert failure.follows == (question, reading)
    assert f"house rule {question}={reading}" in result.summary


def test_an_entry_that_does_not_capture_is_named_as_sharing():
    _, failure = only_failure(Engine("trouble", slip=Slip("entry-no-capture"), only_seats=[(0, 2)]))
    assert failure.follows == ("opponent-on-start", "share")


def test_a_house_rule_and_a_fault_are_both_reported():
    engine = Replayed(Engine("trouble", {"tries": "three"}, Slip("capture-home")))
    failures = check_engine(engine, "trouble").failures
    assert [f.follows or f.blame.kind for f in failures] == [("tries", "three"), "capture"]


@pytest.mark.parametrize(
    ("game", "readings", "slip", "kind"),
    [
        ("fundex", {"lane-move": "allowed", "bonus": "face-if-moved"}, Slip("free-entry"), "entry"),
        (
            "pressman",
            {"track-passing": "own-blocks", "turn-off": "on-start", "lane-target": "first"},
            Slip("free-entry", seat=2),
            "entry",
        ),
    ],
)
def test_fair_readings_are_not_blamed_beside_a_fault(game, readings, slip, kind):
    _, failure = only_failure(Engine(game, readings, slip, only_seats=[(0, 2), (1, 2, 3)]), game)
    assert (failure.blame.kind, in_play(failure.exhibit.position)) == (kind, 0)


def test_frozen_lane_pieces_that_cannot_be_jumped_leave_the_game_unfinishable():
    engine = Engine("pressman", {"lane-jump": "barred"}, Slip("freeze"), only_seats=[(0, 2)])
    result = check_engine(engine, "pressman", budget=5000)
    assert (result.verdict, result.can_finish.verdict) == ("fail", "refuted")
    assert (result.readings["lane-move"], result.readings["lane-jump"]) == (
        ("frozen",),
        ("barred",),
    )


def test_a_reading_followed_by_one_seat_only_shows_the_conflicting_cases():
    result, failure = only_failure(Engine("pressman", slip=Slip("freeze", seat=1)), "pressman")
    assert result.combination["lane-move"] == "allowed"
    assert failure.conflict[:2] == ("lane-move", "frozen")
    other = failure.conflict.exhibit
    assert other.game.board.seats[other.position.turn] != 1


def test_a_position_engine_that_secretly_counts_pops_fails():
    class Counting(Engine):
        sixes = 0

        def outcomes(self, position, pop):
            self.sixes = self.sixes + 1 if pop == 6 else 0
            if self.sixes < 3:
                return super().outcomes(position, pop)
            self.sixes = 0
            return [{**position, "turn": (position["turn"] + 1) % len(self.seats)}]

    result = check_engine(Counting("trouble"), "trouble")
    assert result.verdict == "fail"
    assert result.failures[0].exhibit.pop == 6


def test_an_empty_list_of_outcomes_is_a_fault():
    class Silent(Engine):
        def outcomes(self, position, pop):
            return [o for o in super().outcomes(position, pop) if o["pieces"] != position["pieces"]]

    _, failure = only_failure(Silent("trouble"))
    assert "no outcome" in failure.blame.problem


@pytest.mark.parametrize(("game", "clause"), [("pressman", "[P15]"), ("fundex", "[F15]")])
def test_stacking_in_the_lane_is_met_with_the_ban_where_the_text_has_one(game, clause):
    class Stacking(Engine):
        def landing(self, origin, target):
            return [] if target >= self.first else super().landing(origin, target)

    result, failure = only_failure(Stacking(game, only_seats=[(0, 2)]), game)
    assert failure.blame.rule == "own-in-lane"
    assert clause in result.summary


def test_a_slip_in_the_adapter_is_suggested_only_where_it_fits():
    class Stuck(Replayed):
        def choose(self, pop, index):
            pass

    undeclared = Picker(Engine("trouble"))
    undeclared.offers = "all"
    engines = Stuck(Engine("trouble")), undeclared, Replayed(Engine("trouble", slip=Slip("hang")))
    stuck, picking, faulty = (check_engine(e, "trouble", seats=(0, 2)) for e in engines)
    assert {stuck.verdict, picking.verdict, faulty.verdict} == {"fail"}
    assert "`choose` did not play" in stuck.summary
    assert '"offers": "one"' in picking.summary
    assert faulty.warnings == ()


def test_a_missed_win_is_not_put_down_to_the_lanes_numbering():
    _, failure = only_failure(
        Engine("pressman", slip=Slip("no-win", pop=6), only_seats=[(0, 2)]), "pressman"
    )
    assert (failure.blame.kind, failure.conflict) == ("winner", None)
