"""The reference semantics, on cases worked out from the manual, and the generator that feeds it."""

import ast
import tomllib
from dataclasses import replace

import pytest
from fuzzing.generator import USER_KEYS, random_ruleset, random_seats

from popcheck.checks.conformance.adapter import as_position, as_state, reference_for
from popcheck.model import InputError
from popcheck.model.language.hooks import CLAIMS, HOOKS
from popcheck.model.language.lists import SUMMARIES
from popcheck.model.language.syntax import parse
from popcheck.model.language.vocabulary import ATTRIBUTES, FUNCTIONS, NAMES
from popcheck.model.reference import State, broken_at, broken_by, explore
from popcheck.model.reference.board import Piece
from popcheck.model.reference.formulas import meaning
from popcheck.spec import load_ruleset

Y = -1
VISIBLE = [hook.sees for hook in (*(HOOKS[key] for key in USER_KEYS), *CLAIMS.values())]
USER_WORDS = set(SUMMARIES) | {
    name
    for name, word in {**NAMES, **FUNCTIONS}.items()
    if any(word.needs in sees for sees in VISIBLE)
}


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "house.toml").write_text(text)
        return load_ruleset(tmp_path / "house.toml")

    return load


@pytest.fixture
def trouble(load):
    """Builds Trouble on 8+2, where player 1 starts on player 0's cell 4, with one more rule."""

    def trouble(keys="bar = false", readings=None, pieces=2, seats=(0, 2)):
        ruleset = load(f'format = 2\nextends = "trouble"\n[rules.house]\nsays = "So."\n{keys}')
        board = replace(ruleset.board, track=8, lane=2, pieces=pieces, seats=seats)
        return reference_for(ruleset.game(board, readings))

    return trouble


def outcomes(game, state, pop):
    return {step.after for step in game.steps(state, pop)}


def broken(game, state, pop):
    return set().union(*(broken_by(game, state, pop, step) for step in game.steps(state, pop)))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-7 // 2", -4),
        ("-7 % 3", 2),
        ("0 <= 3 < 3", False),
        ("max([]) + max([-3, -1]) + min(4, 2)", 1),
        ("count([0, 0])", 2),
        ("sum(starts)", 12),
        ("around(-20)", -12),
        ("2 in between(5, 1) and 9 in round_the_track(6, 11)", True),
        ("[piece.cell for piece in rivals]", [-1, 1]),
        ("count(any(other.cell < piece.cell for other in rivals) for piece in mine)", 1),
        ("count(standing_on(1)) + count(standing_on(-1)) + count(standing_on(-7))", 1),
    ],
)
def test_a_formula_has_the_value_that_the_manual_gives(trouble, formula, value):
    words = trouble().position_words(State(0, ((Y, 3), (Y, 5))))
    assert meaning(parse(formula))(words) == value


def test_a_six_enters_or_advances_and_earns_a_pop(trouble):
    steps = trouble().steps(State(0, ((Y, 1), (Y, 3))), 6)
    assert {(step.after, step.ends_turn, step.rules) for step in steps} == {
        (State(0, ((0, 1), (Y, 3))), False, frozenset({"enter", "bonus"})),
        (State(0, ((Y, 7), (Y, Y))), False, frozenset({"advance", "capture", "bonus"})),
    }


def test_a_counter_keeps_its_value_while_its_rule_does_not_apply(trouble):
    game = trouble('when = "entering"\ncounter = "entries"\nmost = 2\nnext = "entries + 5"')
    assert outcomes(game, State(0, ((Y, 1), (Y, Y)), (("entries", 1),)), 6) == {
        State(0, ((0, 1), (Y, Y)), (("entries", 2),)),
        State(0, ((Y, 7), (Y, Y)), (("entries", 1),)),
    }


def test_the_least_capture_limit_holds_and_takes_the_least_advanced_piece(trouble):
    game = trouble('send_back = "rivals"\ncapture_at_most = 2', {"stack-capture": "one"})
    assert outcomes(game, State(0, ((Y, 1), (2, 3))), 1) == {State(1, ((Y, 2), (Y, 3)))}


def test_an_opponent_who_is_pushed_into_the_lane_wins(trouble):
    game, state = trouble("send_to = 8"), State(0, ((Y, 3), (0, 9)))
    assert outcomes(game, state, 1) == {State(1, ((Y, 4), (8, 9)), winner=1)}
    assert broken(game, state, 1) == {"piece-conservation", "exact-home-entry"}


@pytest.mark.parametrize(
    ("keys", "own", "names"),
    [
        ("bar = false", (3, 8), set()),
        ('jump_to = "yard"', (Y, 8), {"home-path-exclusivity"}),
        ('jump_to = "8"', (Y, 3), {"exact-home-entry"}),
        ('jump_to = "-2"', (Y, 3), {"piece-conservation"}),
        ('share = "mine"', (2, 3), {"no-own-stacking"}),
        ('send_back = "others"', (2, 5), {"piece-conservation"}),
    ],
)
def test_a_step_breaks_only_the_invariants_that_it_should(trouble, keys, own, names):
    assert broken(trouble(keys), State(0, (own, (Y, Y))), 1) == names


def test_a_position_claim_is_judged_for_every_player(trouble):
    game = trouble(
        'bar = false\n[claims.low]\nsays = "So."\nposition = "all(p.progress < 5 for p in mine)"'
    )
    assert broken_at(game, State(0, ((Y, 4), (Y, 4)))) == set()
    assert broken_at(game, State(0, ((Y, 4), (Y, 5)))) == {"low"}


def test_a_search_finds_the_properties_that_fail(trouble):
    def failed(keys):
        return explore(trouble(keys, pieces=1), 200).failed

    assert failed("bar = false") == set()
    assert failed('bar = "origin == 3"') == {"can-finish", "no-doomed-player"}
    assert failed('void = "all(piece.progress == 3 for piece in mine)"') == {
        "can-finish",
        "no-doomed-player",
        "turn-ends",
    }


def test_a_player_alone_may_be_captured_out_of_a_jam(trouble):
    game = trouble('bar = "origin == 3"', pieces=1, seats=(0,))
    assert explore(game, 9) == (9, set(), False)
    assert explore(game, 8) is None


def test_a_search_stops_where_a_piece_leaves_the_board(trouble):
    result = explore(trouble("jump_to = -2", pieces=1), 200)
    assert result == (2, {"piece-conservation"}, True)


def test_the_reference_knows_every_key_and_word(trouble):
    game, asked = trouble(), set()

    class Spy(dict):
        def __getitem__(self, key):
            asked.add(key)
            return game_keys[key]

    # Between them, a capture that earns a pop and a lost pop come to every decision.
    game_keys, game.in_force.by_key = game.in_force.by_key, Spy()
    steps = [*game.steps(State(0, ((Y, 1), (Y, 3))), 6), *game.steps(game.opening(0), 1)]
    only_beside_another_key = {"path", "put_on"}
    unasked = set(USER_KEYS) - asked - only_beside_another_key
    assert unasked == {"lane_start", "lane_end", "finish_line"}
    assert (game.lane_start, game.lane_end, game.finish_line) == (8, 9, 8)
    for step in steps:
        assert USER_WORDS - set(step.words) == {"piece", "opponent"}  # which claims do not see
    assert set(ATTRIBUTES) <= set(Piece._fields)


def test_the_generator_uses_every_key_and_word():
    keys, nodes = set(), []
    for seed in range(400):
        ruleset = tomllib.loads(random_ruleset(seed))
        for entry in [*ruleset["rules"].values(), *ruleset["claims"].values()]:
            keys |= set(entry)
            for key in entry.keys() & {*USER_KEYS, *CLAIMS, "when"}:
                nodes += ast.walk(ast.parse(str(entry[key])))
    assert keys >= {*USER_KEYS, *CLAIMS, "when", "replaces", "counter"}
    assert {node.id for node in nodes if isinstance(node, ast.Name)} >= USER_WORDS
    assert {node.attr for node in nodes if isinstance(node, ast.Attribute)} >= set(ATTRIBUTES)


def test_most_generated_rulesets_can_be_played_and_open_alike(load):
    playable = 0
    for seed in range(30):
        try:
            ruleset = load(random_ruleset(seed))
            game = ruleset.game(replace(ruleset.board, seats=random_seats(seed, ruleset.board)))
            game.require_playable()
        except InputError:
            continue
        playable += 1
        opening = reference_for(game).opening(1)
        assert (as_state(game.opening(1)), as_position(opening)) == (opening, game.opening(1))
    assert playable >= 24
