"""Steps worth comparing with the reference: those of played games, and of dense positions.

The compiled rules play, so that whole games are cheap. They only choose where to look.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from random import Random

from popcheck.model import YARD, Game, InputError, Position, Step

_POPS_TO_PLAY, _POPS_A_GAME, _DENSE_POSITIONS = 2000, 1000, 120


def played_steps(game: Game, openings: Sequence[Position]) -> list[Step]:
    random, faces = Random(0), game.board.faces
    steps = [Step(opening, pop) for opening in openings for pop in faces]
    while len(steps) < _POPS_TO_PLAY:
        position = random.choice(openings)
        for _ in range(_POPS_A_GAME):
            steps.append(Step(position, random.choice(faces)))
            position = random.choice(list(game.successors(*steps[-1])) or [position])
            if not game.goes_on(position):
                break
    return list(dict.fromkeys(steps))


def dense_steps(game: Game, played: Sequence[Step]) -> list[Step]:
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
    return [
        Step(it, pop) for it in dict.fromkeys(positions) if it.winner is None for pop in board.faces
    ]


def features(game: Game, step: Step, outcomes: Sequence[Position]) -> Iterator[object]:
    """What a step has that others may lack. Rules tend to turn on these."""
    (turn, pieces, memory, _), pop = step
    yield "pop", pop, any(memory)
    for after in outcomes:
        before, now = set(pieces[turn]), set(after.pieces[turn])
        left, came = before - now, now - before
        zones = str(
            [sorted((at > YARD) + (at >= game.lane_start) for at in it) for it in (left, came)]
        )
        hit = [old != new for old, new in zip(pieces, after.pieces, strict=True)]
        yield "players", turn, after.turn, after.winner, *hit
        yield (
            "move",
            after.turn == turn,
            memory,
            after.memory,
            sum(hit),
            zones,
            sum(came) - sum(left) == pop,
        )
        if sum(hit) > 1:
            cells = {game.cell(turn, at) for at in came}
            yield (
                "met",
                turn,
                *(sum(game.cell(p, at) in cells for at in it) for p, it in enumerate(pieces)),
            )


def unusual(game: Game, steps: Iterable[Step], most: int) -> list[Step]:
    """Up to `most` steps: those with a feature that no earlier one has, and then any others."""
    seen, new, others = set[object](), list[Step](), list[Step]()
    for step in steps:
        found = set(features(game, step, list(game.successors(*step))))
        (others if found <= seen else new).append(step)
        seen |= found
    random = Random(0)
    return [*random.sample(new, len(new)), *random.sample(others, len(others))][:most]
