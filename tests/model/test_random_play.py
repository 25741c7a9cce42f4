"""The rules on integers, compiled and left symbolic all agree, under any readings."""

import random
from dataclasses import replace
from itertools import compress

import pytest
from shorthand import with_every_piece

from popcheck.model import QUESTIONS, Board, Game, Memory, Readings
from popcheck.model.compiled import compile_monitor
from popcheck.model.explanation import violations
from popcheck.model.properties import INVARIANTS
from popcheck.model.rules import turn as rules
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import catalogue, reading_number
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.state import State
from popcheck.model.rules.variables import variables_of
from popcheck.model.terms.program import Ref, flatten
from popcheck.model.terms.values import COMPARISONS, OPERATIONS, number

MEANINGS = {
    **OPERATIONS,
    **COMPARISONS,
    "and": lambda *conditions: all(conditions),
    "or": lambda *conditions: any(conditions),
    "not": lambda condition: not condition,
    "ite": lambda condition, then, otherwise: then if condition else otherwise,
}
MARKS = {"safe": [0], "again": [1], "warp": [1]}


def random_game(rng, board=None):
    if board is None:
        lane, seats = rng.randint(1, 5), rng.sample(range(4), rng.randint(1, 4))
        board = Board(
            rng.choice((8, 12, 28)), lane, rng.randint(1, min(lane, 4)), seats, marks=MARKS
        )
    # First readings are favoured, or most games would stall early.
    picks = {q: rng.choice(all_) for q, all_ in QUESTIONS.items() if rng.random() < 0.6}
    return Game(board, Readings(picks))


def random_steps(game, rng, length):
    position = rng.choice(game.openings())
    for _ in range(length):
        pop = rng.choice((1, 2, 3, 4, 5, 6, game.entry_faces[0]))
        yield position, pop
        position = rng.choice(list(game.successors(position, pop)))
        if position.winner is not None:
            position = rng.choice(game.openings())


def evaluate(program, inputs):
    values = []

    def value_of(operand):
        return values[operand.line] if isinstance(operand, Ref) else operand

    for op, operands, name in program.instructions:
        values.append(inputs[name] if name else MEANINGS[op](*map(value_of, operands)))
    return [value_of(output) for output in program.outputs]


@pytest.mark.parametrize("seed", range(30))
def test_compiled_interpreted_and_explained_steps_agree(seed):
    rng = random.Random(seed)
    game = random_game(rng)
    for position, pop in random_steps(game, rng, 100):
        state = viewpoint.state_at(game.board, only(game.readings), position)
        interpreted = {}
        for transition in rules.successors_of(state, pop).transitions:
            outcome = viewpoint.position_after(state, transition, position.turn)
            interpreted[outcome] = interpreted.get(outcome, False) or not transition.again
        assert interpreted
        assert game.successors(position, pop) == interpreted
        why = game.explain(position, pop)
        assert {play.outcome for play in why.plays} == set(interpreted)
        assert all(reason.rules for reason in (*why.plays, *why.refusals))
        assert why.rules <= set(catalogue().reasons)
        for outcome in interpreted:
            assert game.position(game.word(outcome)) == outcome


def test_rules_with_every_reading_unknown_agree_once_the_readings_are_filled_in():
    board, rng = Board(8, 3, 2, (0, 1, 3), marks=MARKS), random.Random(0)
    state = viewpoint.state_of(
        viewpoint.view_for(board, Choices(catalogue()), 0),
        viewpoint.unknown_pieces(board.players, board.pieces),
        viewpoint.view_for(board, Choices(catalogue()), 0).unknown_memory,
    )
    rows = [
        [o.guard, o.again, o.won, *o.memory, *(piece.progress for piece in o.pieces)]
        for o in rules.successors_of(state, number("pop")).transitions
    ]
    program, width, compared = flatten(value for row in rows for value in row), len(rows[0]), 0
    for _ in range(12):
        game = random_game(rng, board)
        inputs = {
            reading_number(q).args[0]: QUESTIONS[q].index(r) for q, r in game.readings.items()
        }
        for position, pop in random_steps(game, rng, 120):
            if position.turn == 0:
                inputs |= {"pop": pop, **position.memory._asdict()}
                for player, own in enumerate(position.pieces):
                    inputs |= {f"p{player}_{index}": at for index, at in enumerate(own)}
                values, outcomes = evaluate(program, inputs), set()
                for start in range(0, len(values), width):
                    guard, again, won, *rest = values[start : start + width]
                    pieces = tuple(tuple(sorted(rest[n : n + 2])) for n in (4, 6, 8))
                    if guard:
                        turn = 0 if again or won else 1
                        outcomes.add((turn, pieces, Memory(*rest[:4]), 0 if won else None))
                assert outcomes == set(game.successors(position, pop))
                compared += 1
    assert compared > 300


def reasons(successors):
    return {
        (move.played, rule): bars
        for move in successors.moves
        for rule, bars in move.barriers.items()
    }


def test_the_reasons_against_a_move_are_the_same_when_the_position_is_unknown():
    rng, names = random.Random(0), ["p0_0", "p0_1", "p1_0", "p1_1"]
    for _ in range(10):
        game = random_game(rng, Board(8, 3, 2))
        view = viewpoint.known_view(game.board, game.readings, 0)
        memory = view.unknown_memory
        unknown = viewpoint.state_of(view, viewpoint.unknown_pieces(2, 2), memory)
        terms = reasons(rules.successors_of(unknown, number("pop")))
        program = flatten(terms.values())
        for position, pop in random_steps(game, rng, 60):
            if position.turn == 0:
                inputs = dict(zip(names, sum(position.pieces, ()), strict=True))
                values = evaluate(program, inputs | {"pop": pop, **position.memory._asdict()})
                known = rules.successors_of(with_every_piece(game, position), pop)
                assert set(compress(terms, values)) == {k for k, v in reasons(known).items() if v}


def endings(state, pop):
    return [
        transition._replace(pieces=[piece for piece in transition.pieces if piece.present])
        for transition in rules.successors_of(state, pop).transitions
    ]


@pytest.mark.parametrize("seed", range(4))
def test_empty_places_change_nothing(seed):
    """Decision diagrams show the rules every cell, and say which ones hold a piece."""
    rng = random.Random(seed)
    for _ in range(12):
        game = random_game(rng, Board(8, 3, 2))
        for position, pop in random_steps(game, rng, 25):
            state = with_every_piece(game, position)
            own, rivals = (
                tuple(state.view.piece_at(owner, at, False) for at in range(-1, game.end + 1))
                for owner in (0, 1)
            )
            playable = len(state.own) + 2
            padded = State(
                state.view, state.own + own, state.rivals + rivals, state.memory, playable
            )
            assert endings(padded, pop) == endings(state, pop)


@pytest.mark.parametrize("pop", [2, 6])
def test_memory_means_nothing_under_readings_that_do_not_use_it(pop):
    """A solver that compares two readings shows both of them one memory."""
    game = Game()
    state = viewpoint.known_state(game.board, game.readings, game.position("0:y,y,y,3/y,y,y,y"))
    assert endings(replace(state, memory=(1, 1, 2, 1)), pop) == endings(state, pop)


def test_no_unknown_reading_shares_its_name_with_a_memory_field():
    unknowns = [
        *map(reading_number, QUESTIONS),
        *(it.unknown for it in variables_of(Choices(catalogue()), 4, 2)),
    ]
    assert len(flatten(unknowns).inputs) == len(QUESTIONS) + len(Memory._fields)


@pytest.mark.parametrize(
    ("readings", "breakable"),
    [
        ({"overshoot": "lap", "turn-off": "on-start", "lane-shape": "path-to-goal"}, set()),
        ({"own-landing": "stack", "overshoot": "bounce"}, {"no-own-stacking", "exact-home-entry"}),
    ],
)
def test_the_compiled_monitor_sees_what_the_interpreted_invariants_see(readings, breakable):
    game, seen = Game(Board(8, 3, 2, (1, 2)), Readings(readings)), set()
    monitor = compile_monitor(game.board, game.readings, [*INVARIANTS])
    for position, _ in random_steps(game, random.Random(1), 120):
        steps = (violations(game.board, game.readings, position, pop) for pop in range(1, 7))
        broken = set().union(*steps)
        assert set(monitor(position)) == broken
        seen |= broken
    assert seen == breakable


def test_the_largest_board_compiles_and_plays():
    game = Game(Board(200, 12, 8, (0, 1, 2, 3)), Readings({"lane-target": "deepest"}))
    idle = "y,y,y,y,y,y,y,y"
    (won,) = game.outcomes(f"3:{idle}/{idle}/{idle}/199,f6,f7,f8,f9,f10,f11,f12", 5)
    assert (won.winner, won.pieces[3]) == (3, tuple(range(204, 212)))
