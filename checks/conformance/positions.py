"""Steps worth comparing with the reference: those of played games, and of dense positions.

The compiled rules play, so that whole games are cheap. They only choose where to look.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import ne
from random import Random

from popcheck.model import YARD, Game, InputError, Position, Step

_POPS_TO_PLAY, _POPS_A_GAME, _DENSE_POSITIONS = 2000, 1000, 120


def played_steps(game: Game, openings: Sequence[Position]) -> dict[Step, Collection[Position]]:
    """Each with its outcomes."""
    draw, faces = Random(0).random, game.board.faces
    first = (Step(opening, pop) for opening in openings for pop in faces)
    steps: dict[Step, Collection[Position]] = {it: game.successors(*it) for it in first}
    pops = len(steps)
    while pops < _POPS_TO_PLAY:
        position = openings[int(draw() * len(openings))]
        for _ in range(_POPS_A_GAME):
            pops, pop = pops + 1, faces[int(draw() * len(faces))]
            outcomes = [*game.successors(position, pop)]
            steps[tuple.__new__(Step, (position, pop))] = outcomes
            position = outcomes[int(draw() * len(outcomes))] if outcomes else position
            if not game.goes_on(position):
                break
    return steps


def dense_steps(game: Game, played: Iterable[Step]) -> dict[Step, Collection[Position]]:
    """Steps from well-formed positions whose pieces crowd together, which play seldom reaches."""
    random, board, positions = Random(0), game.board, []
    room, mixes = ([fact(at) for at in range(game.end + 1)] for fact in (game.room, game.may_mix))
    memories = list(dict.fromkeys(step.position.memory for step in played))
    for _ in range(_DENSE_POSITIONS):
        first, colours = random.randrange(board.track), dict[int, set[int]]()
        cells = [first + random.randrange(board.die + 1) for _ in range(random.randint(3, 7))]
        pieces: list[list[int]] = [[] for _ in board.seats]
        for player in random.sample(
            [*range(board.players)] * board.pieces, board.players * board.pieces
        ):
            at = board.progress_on(player, random.choice(cells))
            if at >= game.lane_start or random.random() < 0.15:
                at = random.randint(game.lane_start - 1, game.end)
            there = colours.setdefault(game.cell(player, at), set())
            fits = pieces[player].count(at) < room[at] and (mixes[at] or there <= {player})
            pieces[player].append(at if fits and random.random() < 0.9 else YARD)
            there |= {player} if pieces[player][-1] != YARD else set()
        turn, own = random.randrange(board.players), tuple(map(tuple, pieces))
        with suppress(InputError):
            positions.append(game.position(Position(turn, own, random.choice(memories))))
    steps = (Step(it, pop) for it in positions if it.winner is None for pop in board.faces)
    return {step: game.successors(*step) for step in steps}


def features(game: Game, step: Step, outcomes: Iterable[Position]) -> set[object]:
    """What a step has that others may lack. Rules tend to turn on these."""
    (turn, pieces, memory, _), pop = step
    found: set[object] = {("pop", pop, any(memory))}
    for following, after, remembered, winner in outcomes:
        zones, gain, came = _change(pieces[turn], after[turn], game.lane_start)
        hit = (*map(ne, pieces, after),)
        found.add(("players", turn, following, winner, hit))
        found.add(("move", following == turn, memory, remembered, sum(hit), zones, gain == pop))
        if sum(hit) > 1:
            cells = {game.cell(turn, at) for at in came}
            met = (sum(game.cell(p, at) in cells for at in it) for p, it in enumerate(pieces))
            found.add(("met", turn, *met))
    return found


@lru_cache(maxsize=8192)
def _change(
    before: tuple[int, ...], now: tuple[int, ...], lane_start: int
) -> tuple[object, int, set[int]]:
    """The zones that a colour's pieces leave and come to, their gain, and the new places."""
    left, came = {*before} - {*now}, {*now} - {*before}
    zones = [(*sorted([(at > YARD) + (at >= lane_start) for at in it]),) for it in (left, came)]
    return (*zones,), sum(came) - sum(left), came


def unusual(game: Game, steps: Mapping[Step, Collection[Position]], most: int) -> list[Step]:
    """Up to `most` steps: those with a feature that no earlier one has, and then any others."""
    seen, new, others = set[object](), list[Step](), list[Step]()
    for step, outcomes in steps.items():
        if (found := features(game, step, outcomes)) <= seen:
            others.append(step)
        else:
            new.append(step)
            seen |= found
    random = Random(0)
    return [*random.sample(new, len(new)), *random.sample(others, min(len(others), most))][:most]
