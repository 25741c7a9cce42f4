"""What a turn can remember, as far as a search for routes needs to know."""

from collections import deque
from itertools import product
from math import prod
from operator import le

from popcheck.model import YARD, Game, Memory, Position
from popcheck.model.position import BLANK

# A ruleset's own counters can have billions of values between them.
_MOST_MEMORIES, _MOST_OF_MANY = 200, 24
_Signs = tuple[int, bool]


def _signs(own: tuple[int, ...]) -> _Signs:
    """How many pieces are out, and whether one is on the start."""
    return len(own) - own.count(YARD), 0 in own


class Memories:
    """Learnt from turns of one colour alone, which begin with each number of pieces out."""

    def __init__(self, alone: Game) -> None:
        self._least_signs = _least_signs(alone)
        ranges = [range(most + 1) for most in alone.memory_limits.values()]
        self.worth_trying = []
        if prod(map(len, ranges)) > _MOST_MEMORIES:
            # Those of short turns; and small counts, which may come of meeting another colour.
            self.worth_trying = [BLANK, *self._least_signs][:_MOST_OF_MANY]
            ranges = [values[:2] for values in ranges]
        counted = map(alone.rules.memory_of, product(*ranges))
        self.worth_trying += [memory for memory in counted if memory not in self.worth_trying]

    def suit(self, memory: Memory, own: tuple[int, ...]) -> bool:
        """Whether a turn that has left these pieces can probably have come to remember this."""
        least = self._least_signs.get(memory)
        return least is None or all(map(le, least, _signs(own)))


def _least_signs(alone: Game) -> dict[Memory, _Signs]:
    """For each memory that was met, in that order, what all positions with it had."""
    pieces, seen = alone.board.pieces, set[tuple[Memory, _Signs]]()
    least: dict[Memory, _Signs] = {}
    starts = (
        Position(0, ((*[YARD] * (pieces - out), *range(1, out + 1)),))
        for out in range(min(pieces + 1, alone.lane_start))
    )
    waiting = deque(starts if any(alone.memory_limits.values()) else ())
    while waiting and len(least) < _MOST_MEMORIES:
        position = waiting.popleft()
        for after in (o for pop in alone.board.faces for o in alone.successors(position, pop)):
            memory, (out, on_start) = after.memory, _signs(after.pieces[0])
            if memory != BLANK and (memory, (out, on_start)) not in seen:
                seen.add((memory, (out, on_start)))
                fewest, always = least.get(memory, (out, on_start))
                least[memory] = min(fewest, out), always and on_start
                waiting.append(after)
    return least
