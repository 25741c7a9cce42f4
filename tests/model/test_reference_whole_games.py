"""The reference's lasting counters, further ways, effects, bonus moves and places.

The track has 8 cells and the lane 2. With two players, player 1 starts on player 0's cell 4.
"""

import pytest

from popcheck.model.language.syntax import parse
from popcheck.model.reference import Game, Rule, State, broken_at, broken_by, explore
from popcheck.model.reference.formulas import meaning

Y = -1
WAITING = (Y, Y)
PLAIN = {
    "board": {"lane_start": "track", "lane_end": "goal - 1", "finish_line": "lane_start"},
    "faces": {"entry_face": "pop == 6", "bonus_face": "entry_face"},
    "count": {"move_to": "0 if entering else origin + pop"},
    "bars": {"bar": "entering and not entry_face or target > lane_end"},
    "own": {"bar_landing": "any(piece.mine for piece in landed_on)"},
    "capture": {"send_back": "[piece for piece in landed_on if piece.rival]"},
    "win": {"win": "all(piece.finished for piece in mine)"},
    "bonus": {"again": "bonus_face"},
}
NAP = {"counter": "nap", "most": "3", "scope": "player", "skips_turns": "true"}


def game(*house, bends=(), seats=(0, 2), pieces=2, claims=None, places=False):
    """Adds rules named a, b and c to plain Trouble. The first one bends what is listed."""
    named = PLAIN | dict(zip("abc", house, strict=False))
    rules = [Rule(n, None, True, n, keys, (), bends * (n == "a")) for n, keys in named.items()]
    return Game(8, 2, pieces, seats, 4, 6, {}, rules, {}, claims or {}, places)


def outcomes(game, state, pop):
    return {step.after for step in game.steps(state, pop)}


def broken(game, state, pop):
    return set().union(*(broken_by(game, state, pop, step) for step in game.steps(state, pop)))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("[next_in(starts, 2), next_in(starts, 6)]", [4, 6]),
        ("[piece.progress for piece in rearmost(rivals)]", [Y, 2]),
        ("[piece.progress for piece in foremost(rivals)]", [4, 2]),
        ("[piece.start_cell for piece in foremost(rivals)]", [4, 6]),
        ("[piece.player for piece in both(foremost(rivals), mine)]", [1, 2, 0, 0]),
        ("count(both(mine, mine))", 4),
        ("[number] + [piece.number for piece in foremost(rivals)]", [5, 7, 3]),
    ],
)
def test_a_word_has_the_value_that_the_manual_gives(formula, value):
    three = game({"counter": "number", "most": "9", "scope": "player"}, seats=(0, 1, 3))
    state = State(1, ((2, 2), WAITING, (Y, 4)), (("number", (3, 5, 7)),))
    assert meaning(parse(formula))(three.position_words(state)) == value


@pytest.mark.parametrize("name", ["bonus_move", "opponent", "rearmost", "next_in", "both"])
def test_a_counter_hides_a_word_of_the_same_name(name):
    keys = {"next": f"{name} + 1", "next_of_opponent": f"{name} + 2"}
    hiding = game({"counter": name, "most": "9", "scope": "player"} | keys)
    (after,) = outcomes(hiding, State(0, ((Y, 1), WAITING), ((name, (3, 5)),)), 1)
    assert after.counters == ((name, (4, 7)),)


def test_a_forfeit_sets_the_lasting_counters_and_a_void_sets_none():
    shared = {"counter": "g", "most": "2", "scope": "game", "next": "g + 9"}
    own = {"counter": "t", "most": "2", "next": "1", "forfeit": "pop == 1", "void": "pop == 2"}
    both, state = game(shared, own), State(0, ((Y, 1), WAITING))
    assert outcomes(both, state, 1) == {State(1, state.pieces, (("g", 2),))}
    assert outcomes(both, state, 2) == {state}


@pytest.mark.parametrize(
    ("naps", "turn", "left"),
    [((0, 2, 0), 2, (0, 1, 0)), ((0, 1, 2), 0, (0, 0, 1)), ((3, 2, 1), 2, (2, 0, 0))],
)
def test_players_are_passed_over_round_and_round(naps, turn, left):
    three, state = game(NAP, seats=(0, 1, 2)), State(0, (WAITING,) * 3, (("nap", naps),))
    (step,) = three.steps(state, 1)
    assert step.after == State(turn, state.pieces, (("nap", left),))
    assert broken_by(three, state, 1, step) == set()
    wrong = step._replace(after=step.after._replace(turn=1))
    assert broken_by(three, state, 1, wrong) == {"turn-order"}


def test_each_count_has_its_usual_jump_and_each_further_one():
    ways = game(
        {"may_move_to": "origin - pop"}, {"jump_to": "reach + 2"}, {"may_jump_to": "reach - 1"}
    )
    steps = ways.steps(State(0, ((Y, 3), WAITING)), 1)
    assert {step.after.pieces[0][1]: step.rules - {"advance"} for step in steps} == {
        6: {"count", "b"},
        3: {"count", "c"},
        4: {"a", "b"},
        1: {"a", "c"},
    }


def test_a_player_may_pass_if_only_optional_moves_are_left():
    state, optional = State(0, ((1, 3), WAITING)), {"optional": "origin == 3"}
    passed = state._replace(turn=1)
    assert passed not in outcomes(game(optional), state, 1)
    assert passed in outcomes(game(optional | {"first": "origin == 3"}), state, 1)


def test_an_effect_sees_the_piece_after_the_move_and_the_last_rule_holds():
    first = {"put": "[p for p in mine if p.on_track]", "put_on": "piece.progress + 1"}
    last = {"put": "[p for p in mine_after if p.progress == 3]", "put_on": "piece.progress - 2"}
    assert outcomes(game(first, last), State(0, ((1, 3), (Y, 1))), 3) == {
        State(1, ((1, 5), (Y, 1))),  # 1 -> 4 and is put on 5, beside an opponent who stays
        State(1, ((2, 7), (Y, 1))),
    }


def test_of_pieces_that_tie_the_one_that_does_not_move_is_taken():
    tied = game({"put": "foremost(mine)", "put_on": "yard"})
    assert outcomes(tied, State(0, ((3, 3), WAITING)), 1) == {State(1, ((Y, 4), WAITING))}


def test_an_effect_follows_a_forfeit_and_may_win_for_an_opponent():
    gift = game({"forfeit": "true", "put": "rearmost(rivals)", "put_on": "8"})
    state = State(0, ((Y, 1), (Y, 9)))
    assert outcomes(gift, state, 1) == {State(1, ((Y, 1), (8, 9)), winner=1)}
    assert broken(gift, state, 1) == {"exact-home-entry"}


def test_a_bonus_move_comes_before_the_extra_pop_and_leaves_the_turns_counters():
    bonus = game(
        {"when": "capturing", "bonus_steps": "2", "may_decline": "true"},
        {"counter": "steps", "most": "5", "next": "steps + 1", "forfeit": "pop == 2"},
    )
    (step,) = [s for s in bonus.steps(State(0, ((Y, 1), (Y, 3))), 6) if "a" in s.rules]
    counters = (("steps", 1),)
    assert step.after == State(0, ((Y, 7), WAITING), counters, bonus=2, pop_due=True)
    assert (step.ends_turn, step.rules) == (False, {"count", "advance", "capture", "bonus", "a"})
    assert outcomes(bonus, step.after, 5) == {State(0, ((Y, 9), WAITING), counters)}
    assert broken(bonus, step.after, 5) == set()


def test_a_bonus_of_six_enters_nothing_and_is_lost():
    (step,) = game({"retry": "true"}).steps(State(0, (WAITING, WAITING), bonus=6), 6)
    assert (step.after, step.rules) == (State(1, (WAITING, WAITING)), {"lost-pop"})


def test_a_finisher_takes_a_place_and_is_passed_over():
    three = game(NAP | {"again": "true"}, seats=(0, 1, 2), pieces=1, places=True)
    first = State(1, ((7,), (7,), (Y,)), (("nap", (0, 2, 0)),))
    assert outcomes(three, first, 1) == {State(2, ((7,), (8,), (Y,)), first.counters, None, (1,))}
    second = State(0, ((7,), (8,), (Y,)), first.counters, None, (1,))
    assert outcomes(three, second, 1) == {State(1, ((8,), (8,), (Y,)), (), 1, (1, 0))}
    assert broken(three, first, 1) == broken(three, second, 1) == set()
    plain = game(NAP, seats=(0, 1, 2), pieces=1, places=True)
    assert outcomes(plain, second, 5) == {second._replace(turn=2)}


def test_a_bent_invariant_is_judged_only_where_the_rule_is_not_applied():
    leap = {"when": "origin == 1", "jump_to": "8"}
    stray = {"when": "origin == 2", "jump_to": "8"}
    bent = game(leap, stray, bends=("exact-home-entry",))
    assert broken(bent, State(0, ((Y, 1), WAITING)), 1) == set()
    assert broken(bent, State(0, ((Y, 2), WAITING)), 1) == {"exact-home-entry"}


def test_bent_stacking_blames_only_a_step_that_makes_a_stack():
    shares = [{"when": f"pop == {pop}", "share": "others"} for pop in (1, 2)]
    bent = game(*shares, bends=("no-own-stacking",))
    assert broken_at(bent, State(0, ((3, 3), WAITING))) == set()
    assert broken(bent, State(0, ((2, 3), (1, 1))), 1) == set()
    assert broken(bent, State(0, ((1, 3), WAITING)), 2) == {"no-own-stacking"}


def test_a_search_counts_no_bonus_move_and_finds_what_never_happens():
    claims = {
        "happens": {"sometimes": "bonus_move"},
        "never": {"when": "bonus_move", "sometimes": "entering"},
    }
    solo = game({"when": "entering", "bonus_steps": "3"}, seats=(0,), pieces=1, claims=claims)
    assert explore(solo, 99) == (6, {"never"}, False)  # the yard, and 3 to 7


def test_a_game_that_jams_after_the_first_win_fails_only_for_places():
    jam = {"bar": "origin >= 0 and any(piece.finished for piece in rivals)"}
    quick = {"when": "entering", "jump_to": "7"}
    results = [
        explore(game(jam, quick, seats=(0, 1, 2), pieces=1, places=places), 999).failed
        for places in (False, True)
    ]
    assert results == [set(), {"all-places-decided"}]


def test_a_player_alone_begins_without_counters_and_keeps_those_earned():
    def failed(earned_by):
        key = {
            "counter": "key",
            "most": "1",
            "scope": "player",
            "next": f"1 if {earned_by} else key",
        }
        return explore(game(key | {"bar": "in_lane(target) and key == 0"}, pieces=1), 999).failed

    assert failed("entering") == set()
    assert "no-doomed-player" in failed("capturing")
