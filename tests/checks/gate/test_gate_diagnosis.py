"""Faults are told apart from each other, from house rules and from fair readings."""

import pytest
from gate_support import SMALL, TINY, in_play, only_failure
from zoo import Engine, Replayed, Slip

from popcheck.checks import check_engine
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.model import Position
from popcheck.spec import load_ruleset

slow = pytest.mark.slow


def found_in(engine, game="trouble", **options):
    result = check_engine(engine, game, **options)
    return result, [f.follows or (f.blame.kind, dict(f.shared)) for f in result.failures]


def test_one_run_lists_every_fault_behind_an_unknown_variant():
    slips = [Slip("one-too-far", pop=1), Slip("lane-off-by-one", seat=3), Slip("capture-home")]
    result, found = found_in(
        Engine("trouble", slip=slips), **{**SMALL, "seats": (1, 3)}, budget=12_000
    )
    assert sorted(found, key=str) == [("capture", {}), ("lane", {"seat": 3}), ("track", {"pop": 1})]
    assert "(only on pop 1)" in result.summary
    assert "(only for seat 3)" in result.summary
    assert result.sweep["covered"] == result.sweep["planned"]


@slow
def test_a_replay_engine_is_steered_round_a_pop_that_it_always_gets_wrong():
    slips = [Slip("one-too-far", pop=1), Slip("no-capture", 3, 17, 4)]
    _, found = found_in(Replayed(Engine("trouble", slip=slips)), seats=(1, 3))
    assert found == [("track", {"pop": 1}), ("capture", {"seat": 3, "pop": 4, "origin": 17})]


@slow
@pytest.mark.parametrize(
    ("readings", "slip", "kind"),
    [
        ({"tries": "three"}, Slip("capture-home"), "capture"),
        ({"overshoot": "bounce"}, Slip("extra-pop", pop=1), "turn"),
        ({"overshoot": "bounce"}, Slip("no-bonus"), "turn"),
        ({"tries": "three"}, Slip("lucky-cell"), "turn"),
    ],
    ids=str,
)
def test_a_house_rule_is_named_although_something_else_differs(readings, slip, kind):
    pins = {"bonus-use": "compulsory"}
    result, found = found_in(Engine("trouble", readings, slip), seats=(0, 2), readings=pins)
    assert found[0] == next(iter(readings.items()))
    assert [failure.blame.kind for failure in result.failures[1:]] == [kind]
    assert result.combination["lane-jump"] == "allowed"


@slow
@pytest.mark.parametrize(
    ("game", "readings", "slip"),
    [
        ("fundex", {"lane-move": "allowed", "bonus": "face-if-moved"}, Slip("free-entry")),
        (
            "pressman",
            {"track-passing": "own-blocks", "turn-off": "on-start", "lane-target": "first"},
            Slip("free-entry", seat=2),
        ),
    ],
)
def test_fair_readings_are_not_blamed_beside_a_fault(game, readings, slip):
    engine = Engine(game, readings, slip, only_seats=[(0, 2), (1, 2, 3)])
    _, failure = only_failure(engine, game, budget=12_000)
    assert (failure.blame.kind, in_play(failure.exhibit.position)) == ("entry", 0)


def test_a_wrong_cell_that_spares_one_piece_and_takes_another_is_one_fault():
    class Misseated(Engine):
        def cell(self, player, progress):
            return (self.seats[player] + progress) % self.track

    result, failure = only_failure(Misseated("trouble"), budget=1, **SMALL)
    problems = sorted(it.blame.problem for it in (failure, *failure.also))
    assert ["not landed on" in problems[0], "does not go to" in problems[1]] == [True, True]
    assert f"{failure.also[0].blame.problem}." in result.summary


@slow
def test_a_wrong_next_player_is_one_fault_and_no_fair_reading_is_made_to_excuse_it():
    engine = Engine("pressman", slip=Slip("skips-a-player"), only_seats=[(0, 2), (0, 1, 2)])
    result, failure = only_failure(engine, "pressman", budget=1, track=12, lane=3, pieces=2)
    assert (failure.blame.kind, failure.shared.get("seat")) == ("turn", None)
    assert "Readings other than the defaults: none" in result.summary


@slow
def test_the_only_seat_that_was_asked_a_question_is_not_singled_out():
    class Frozen(Engine):
        def target(self, origin):
            return None

    _, failure = only_failure(Frozen("trouble"), budget=1, **TINY)
    assert all("seat" not in it.shared for it in (failure, *failure.also))


def test_a_missed_win_is_reported_beside_another_fault():
    engine = Engine("pressman", slip=[Slip("no-win", seat=2), Slip("free-entry", pop=4)])
    _, found = found_in(engine, "pressman", budget=1, **TINY)
    assert sorted(kind for kind, _ in found) == ["entry", "winner"]


@pytest.mark.parametrize(
    ("before", "pop", "after", "problem"),
    [
        ("y,y,0,25", 3, "y,y,y,f1", "player 0's piece on 0 leaves its place"),
        ("y,y,y,f1", 6, "y,y,y,0", "player 0's piece on f1 is taken out of its lane"),
        ("y,y,3,5", 2, "y,y,y,5", "the piece on 3 moves to 5, which it may not"),
    ],
)
def test_a_piece_of_the_movers_that_goes_back_is_not_said_to_move(before, pop, after, problem):
    game = load_ruleset("trouble").game()
    position, given = (game.position(f"0:{own}/y,y,y,y") for own in (before, after))
    case = Case(game.board, position, pop, (given,))
    assert blame_for(Referee(game.readings, complete=False), case).problem.startswith(problem)


@pytest.mark.parametrize(
    ("before", "after", "problem"),
    [
        ("y,y,y,19", "y,y,y,0", "player 1's piece on 19 goes to 0, in place of the yard"),
        ("y,y,4,19", "y,y,4,18", "player 1's piece on 19 goes to 18, in place of the yard"),
        ("y,y,y,19", "y,y,y,19", "the piece that is landed on does not go to its yard"),
        ("y,y,y,7", "y,y,y,0", "player 1's piece on 7 is moved to 0, although it is not landed"),
        ("y,y,y,f2", "y,y,y,f1", "player 1's piece on f2 is moved to f1"),
    ],
)
def test_a_rival_that_ends_in_the_wrong_place_is_named_by_where_it_stood(before, after, problem):
    game = load_ruleset("trouble").game()
    position = game.position(f"0:y,y,y,2/{before}")
    given = Position(1, ((-1, -1, -1, 5), game.position(f"1:y,y,y,y/{after}").pieces[1]))
    case = Case(game.board, position, 3, (given,))
    assert blame_for(Referee(game.readings, complete=True), case).problem.startswith(problem)


def test_one_outcome_too_many_is_not_called_a_missing_one():
    engine, pins = Engine("trouble", slip=Slip("pass-offered", pop=1)), {"lane-jump": "allowed"}
    result, failure = only_failure(engine, budget=1, readings=pins, **SMALL)
    assert "Moving nothing is offered too, although a piece can move (only on" in result.summary
    assert (failure.blame.topic, failure.conflict[:2]) == ("obligation", ("obligation", "may-pass"))


@slow
def test_an_extra_pop_on_a_special_cell_cites_no_clause():
    result, failure = only_failure(Engine("trouble", slip=Slip("lucky-cell")), seats=(0, 2))
    assert (failure.blame.topic, failure.shared) == ("", {"cell": 10})
    assert "clause:" not in result.summary


@slow
def test_a_goal_that_holds_one_piece_is_not_put_down_to_moves_in_the_lane():
    engine = Engine("pressman", {"lane-shape": "path-to-goal"}, Slip("goal-holds-one"))
    pins = {"lane-shape": "path-to-goal"}
    _, failure = only_failure(engine, "pressman", seats=(0, 2), budget=12_000, readings=pins)
    assert "a piece of its own colour stands there" in failure.blame.problem
    assert failure.blame.topic in ("", "lane-shape")
