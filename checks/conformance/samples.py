"""Steps of real games, each with what the reference semantics makes of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from random import Random
from typing import NamedTuple

from popcheck.checks.conformance.adapter import (
    among_idle_players,
    as_position,
    as_state,
    reference_for,
    without_idle_players,
)
from popcheck.checks.conformance.positions import (
    dense_steps,
    features,
    played_steps,
    unusual,
)
from popcheck.model import Board, Game, InputError, Position, Readings, Step, reference
from popcheck.model.position import awaits_a_bonus
from popcheck.model.rules.readings import Choices, only

_SAMPLES, _VARIED, _LINKS = 70, 24, 3
_POPS_ON_A_SMALL_BOARD, _OTHER_GAMES = 200, 2
_reference_for = lru_cache(maxsize=32)(reference_for)


class Sample(NamedTuple):
    game: Game
    step: Step
    outcomes: dict[Position, bool]
    """Each with whether the turn can end with it."""
    broken: frozenset[str]
    """The invariants and claims that some outcome breaks, but for those that are waived."""
    features: frozenset[object]
    """The names of the rules that take part, and what else makes it unlike other steps."""
    is_reached: bool = True
    """Whether play has reached its position. Otherwise that is only well-formed."""


@lru_cache(maxsize=4096)
def single_at(game: Game, step: Step) -> Sample:
    """What the reference says of a pop, or of one bonus move. Idle opponents are left out."""
    plain, idle = _reference_for(game), len(game.board.idle_seats)
    state = as_state(among_idle_players(step.position, idle))
    outcomes, broken, rules = dict[Position, bool](), set[str](), set[object]()
    for way in plain.steps(state, step.pop):
        missed = only(game.readings).turns_to_miss if way.ends_turn else ""
        after = without_idle_players(as_position(way.after), idle, missed)
        outcomes[after] = way.ends_turn or outcomes.get(after, False)
        broken |= reference.broken_by(plain, state, step.pop, way)
        rules |= way.rules
    rules.update(features(game, step, [it for it in outcomes if game.is_on_the_board(it)]))
    broken -= game.rules.waived.keys()
    return Sample(game, step, outcomes, frozenset(broken), frozenset(rules))


def _chain_from(first: Sample) -> list[Sample]:
    """A single step, and each bonus move that can follow it."""
    game, singles = first.game, {first.step.position: first}
    waiting = [first]
    for single in waiting:
        for after in single.outcomes:
            if awaits_a_bonus(after) and game.goes_on(after) and after not in singles:
                singles[after] = single_at(game, Step(after, first.step.pop))
                waiting.append(singles[after])
    return waiting


def sample_at(game: Game, step: Step) -> Sample:
    """What the reference says of a whole step, with its bonus moves."""
    first, *rest = singles = _chain_from(single_at(game, step))
    if not rest:
        return first
    inside, outcomes = {it.step.position for it in rest}, dict[Position, bool]()
    for after, ends in (item for it in singles for item in it.outcomes.items()):
        if after not in inside:
            outcomes[after] = ends or outcomes.get(after, False)
    broken = frozenset().union(*(it.broken for it in singles))
    return Sample(game, step, outcomes, broken, frozenset().union(*(it.features for it in singles)))


def singles_in(samples: Sequence[Sample]) -> list[Sample]:
    """The single steps of whole ones, which are what the encodings take. The order is kept."""
    return [
        single._replace(is_reached=it.is_reached)
        for it in samples
        for single in _chain_from(single_at(it.game, it.step))[:_LINKS]
    ]


def reference_openings(game: Game) -> list[Position]:
    openings = (_reference_for(game).opening(turn) for turn in range(game.board.players))
    return [Position(it.turn, it.pieces[: game.board.players]) for it in openings]


@lru_cache(maxsize=32)
def samples_of(game: Game) -> list[Sample]:
    """Steps of played games and of dense positions, in the order of `most_varied`."""
    played = played_steps(game, reference_openings(game))
    found = [sample_at(game, step) for step in unusual(game, played, _SAMPLES)]
    dense = unusual(game, dense_steps(game, played), _SAMPLES)
    return most_varied(found + [sample_at(game, it)._replace(is_reached=False) for it in dense])


def most_varied(samples: Sequence[Sample]) -> list[Sample]:
    """The samples, first those that between them have every feature, for a costly comparison."""
    # A step in which some rule takes part is the first thing to cover.
    worth = {f: 9 if isinstance(f, str) else 1 for it in samples for f in it.features}
    first, rest = list[Sample](), list(samples)
    scores = [sum(map(worth.__getitem__, it.features)) for it in rest]
    while worth and len(first) < _VARIED:
        del scores[best := scores.index(max(scores))]
        first.append(rest.pop(best))
        covered = {it: worth.pop(it) for it in first[-1].features & worth.keys()}
        gone = frozenset(covered)
        for index, sample in enumerate(rest):
            scores[index] -= sum(map(covered.__getitem__, sample.features & gone))
    return first + rest


@lru_cache(maxsize=32)
def searched_samples(game: Game, most_positions: int) -> list[Sample]:
    """Every step from the positions that a bounded search under the reference alone reaches.

    It is breadth-first, from the openings and from each position of one game, so that it sees
    endings too. On a tiny board it is complete.
    """
    random, found = Random(0), list[Sample]()
    positions = reference_openings(game)
    position = positions[0]
    for _ in range(_POPS_ON_A_SMALL_BOARD):
        step = Step(position, random.choice(game.board.faces))
        if not game.goes_on(position := random.choice([*sample_at(game, step).outcomes])):
            break
        positions.append(position)
    positions = [*dict.fromkeys(positions)][:: len(positions) * 2 // most_positions + 1]
    for position in islice(positions, most_positions):
        for pop in game.board.faces:
            found.append(sample_at(game, Step(position, pop)))
            positions += (o for o in found[-1].outcomes if o not in positions and game.goes_on(o))
    return found


def _is_playable(game: Game) -> bool:
    with suppress(InputError):
        game.require_playable()
        return True
    return False


def smallest_game(game: Game) -> Game:
    """The same rules, seats and pieces on the shortest track and lane that carry them."""
    board = game.board
    tracks = range(board.least_stretch * board.corners, board.track + 1, board.corners)
    boards = (
        replace(board, track=n, lane=lane) for n in tracks for lane in (board.pieces, board.lane)
    )
    return next(filter(_is_playable, (Game(it, game.readings) for it in boards)), game)


def games_among(board: Board, choices: Choices, base: Readings) -> list[Game]:
    """The game under `base`, and a few that between them try the other open readings."""
    others = (
        base.replace({q: among[-n % len(among)] for q, among in choices.items()})
        for n in range(1, _OTHER_GAMES + 1)
    )
    games = (Game(board, readings) for readings in dict.fromkeys([base, *others]))
    return list(filter(_is_playable, games))
