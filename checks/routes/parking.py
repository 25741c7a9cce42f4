"""A way to clear the board, for games that open with a piece out.

There a player must move in every turn, which ties all colours' progress together. Once one piece
has sent the others back and come to rest at its lane's end, everyone can lose turns at will.
"""

import heapq
from collections.abc import Callable
from functools import lru_cache
from itertools import count

from popcheck.checks.routes.search import steps_to
from popcheck.model import YARD, Game, Position, Step

StepTest = Callable[[Position, int], bool]
_EXPANSIONS = 1500


@lru_cache(maxsize=256)
def parked_alone(
    game: Game, keeper: int, opening: Position, avoids: StepTest | None
) -> tuple[tuple[Step, Position], ...]:
    """Each step, with its outcome, until only one piece of the keeper's is out. Or nothing."""
    board, order = game.board, count()
    came_from: dict[Position, Step | None] = {opening: None}

    def rank(position: Position) -> tuple[int, int]:
        """Fewest pieces too many, and then the least way to go to the next of them."""
        hunter = position.pieces[keeper][-1]
        others = [(p, at) for p, own in enumerate(position.pieces) for at in own if at != YARD]
        if hunter != YARD:
            others.remove((keeper, hunter))
        gaps = [board.progress_on(keeper, board.cell(p, at)) - hunter for p, at in others]
        is_lost = hunter == YARD or any(gap <= 0 for gap in gaps)
        return len(others) + board.players * is_lost, sum(gaps) if gaps else game.end - hunter

    frontier = [(rank(opening), next(order), opening)]
    while frontier and len(came_from) < _EXPANSIONS * board.die:
        best, _, position = heapq.heappop(frontier)
        if best == (0, 0):
            steps = steps_to(position, came_from)
            return tuple(
                zip(steps, [*(step.position for step in steps[1:]), position], strict=True)
            )
        for pop in board.faces:
            for outcome in (
                () if avoids and avoids(position, pop) else game.successors(position, pop)
            ):
                if outcome not in came_from and outcome.winner is None:
                    came_from[outcome] = Step(position, pop)
                    heapq.heappush(frontier, (rank(outcome), next(order), outcome))
    return ()
