"""Random games, played with the plain model."""

from collections.abc import Callable
from random import Random

from popcheck.model import Game, Position, Replay, Step


def wander(
    game: Game, random: Random, most_pops: int, until: Callable[[Position], bool] = lambda _: False
) -> Replay:
    """A random game, cut short at a position that satisfies `until`, or after `most_pops`."""
    position, steps = random.choice(game.openings()), list[Step]()
    choice, faces = random.choice, tuple(game.board.faces)
    for _ in range(most_pops):
        if not game.goes_on(position) or until(position):
            break
        steps.append(tuple.__new__(Step, (position, pop := choice(faces))))
        position = choice([*game.successors(position, pop)])
    return Replay(game, tuple(steps), position)


def without_loops(replay: Replay) -> Replay:
    """The same game as far as it first reaches its end, less every detour back to a position."""
    positions = [*(step.position for step in replay.steps), replay.end]
    last_visit = {at: index for index, at in enumerate(positions[: positions.index(replay.end)])}
    steps, index = [], 0
    while positions[index] != replay.end:
        index = last_visit[positions[index]]
        steps.append(replay.steps[index])
        index += 1
    return Replay(replay.game, tuple(steps), replay.end)
