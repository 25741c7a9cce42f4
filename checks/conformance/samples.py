"""Steps of real games, each with what the reference semantics makes of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from random import Random
from typing import NamedTuple

from popcheck.checks.conformance.adapter import as_position, as_state, reference_for
from popcheck.model import YARD, Board, Game, InputError, Position, Readings, Step, reference
from popcheck.model.rules.readings import Choices

_POPS_TO_PLAY, _POPS_A_GAME, _PLAYED_SAMPLES = 2000, 1000, 120
_POPS_ON_A_SMALL_BOARD, _OTHER_GAMES = 200, 2
_reference_for = lru_cache(maxsize=32)(reference_for)


class Sample(NamedTuple):
    game: Game
    step: Step
    outcomes: dict[Position, bool]
    """Each with whether the turn can end with it."""
    broken: frozenset[str]
    """The invariants and claims that some outcome breaks, but for those that are waived."""


@lru_cache(maxsize=4096)
def sample_at(game: Game, step: Step) -> Sample:
    """What the reference says of a step. Of opponents who only wait, nothing is kept."""
    plain, players, position = _reference_for(game), game.board.players, step.position
    idle = ((YARD,) * game.board.pieces,) * len(game.board.idle_seats)
    state = as_state(position._replace(pieces=position.pieces + idle))
    outcomes, broken = dict[Position, bool](), set[str]()
    for way in plain.steps(state, step.pop):
        after = as_position(way.after)
        if idle:
            after = Position(
                0, after.pieces[:players], after.memory, 0 if after.winner == 0 else None
            )
        outcomes[after] = way.ends_turn or outcomes.get(after, False)
        broken |= reference.broken_by(plain, state, step.pop, way)
    return Sample(game, step, outcomes, frozenset(broken - game.rules.waived.keys()))


def reference_openings(game: Game) -> list[Position]:
    openings = (_reference_for(game).opening(turn) for turn in range(game.board.players))
    return [Position(it.turn, it.pieces[: game.board.players]) for it in openings]


def _goes_on(game: Game, position: Position) -> bool:
    return position.winner is None and game.is_on_the_board(position)


def _features(game: Game, step: Step, outcomes: Sequence[Position]) -> Iterator[object]:
    """What a step has that others may lack. Rules tend to turn on these."""
    (turn, pieces, memory, _), pop = step
    yield turn, pop, any(memory)
    for after in outcomes:
        left, came = (
            set(a[turn]) - set(b[turn]) for a, b in ((pieces, after[1]), (after[1], pieces))
        )
        zones = [sorted((at > YARD) + (at >= game.lane_start) for at in it) for it in (left, came)]
        hit = [old != new for old, new in zip(pieces, after.pieces, strict=True)]
        yield turn, after.turn, after.winner, *hit
        yield pop, after.turn == turn, after.memory, sum(hit), str(zones), sum(came) - sum(left)
        yield len(outcomes), after.turn == turn, *left


@lru_cache(maxsize=32)
def played_samples(game: Game) -> list[Sample]:
    """Steps of random games, the most unusual first, and a share of all the others.

    The compiled rules play, so that whole games are cheap. They only choose where to look.
    """
    random, faces = Random(0), game.board.faces
    steps = [Step(opening, pop) for opening in reference_openings(game) for pop in faces]
    while len(steps) < _POPS_TO_PLAY:
        position = random.choice(steps[: len(faces) * game.board.players]).position
        for _ in range(_POPS_A_GAME):
            steps.append(Step(position, random.choice(faces)))
            position = random.choice(list(game.successors(*steps[-1])) or [position])
            if not _goes_on(game, position):
                break
    seen, novelty = set[object](), dict[Step, int]()
    for step in dict.fromkeys(steps):
        new = set(_features(game, step, list(game.successors(*step)))) - seen
        novelty[step] = len(new)
        seen |= new
    unusual = sorted(filter(novelty.get, novelty), key=lambda step: -novelty[step])
    others = random.sample(list(novelty), min(len(novelty), _PLAYED_SAMPLES // 3))
    return [sample_at(game, step) for step in dict.fromkeys(unusual[:_PLAYED_SAMPLES] + others)]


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
        if not _goes_on(game, position := random.choice([*sample_at(game, step).outcomes])):
            break
        positions.append(position)
    positions = [*dict.fromkeys(positions)][:: len(positions) * 2 // most_positions + 1]
    for position in islice(positions, most_positions):
        for pop in game.board.faces:
            found.append(sample_at(game, Step(position, pop)))
            positions += (o for o in found[-1].outcomes if o not in positions and _goes_on(game, o))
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
