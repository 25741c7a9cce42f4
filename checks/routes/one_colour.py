"""Quick estimates of what one colour can do alone, which steer the search for routes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

from popcheck.model import YARD, Game, Memory, Position
from popcheck.model.board import FACES
from popcheck.model.position import BLANK
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import only

Own = tuple[int, ...]
# Pieces that have come farther than this have time to sort out any awkward beginning.
_ROOM_TO_MANOEUVRE = 24


def alone(game: Game) -> Game:
    """The game of one colour on the same board."""
    return Game(replace(game.board, seats=(0,)), game.readings)


def with_piece_moved(own: Own, origin: int, target: int) -> Own:
    pieces = list(own)
    pieces[pieces.index(origin)] = target
    pieces.sort()
    return tuple(pieces)


class OneColour:
    def __init__(self, game: Game) -> None:
        self._game = alone(game)
        limits = viewpoint.memory_limits(only(game.readings), game.board.pieces)
        self.memories = [Memory(*values) for values in product(*(range(n + 1) for n in limits))]
        self._entry_face = int(game.readings["entry-face"])
        self._known: dict[tuple[Own, Memory, bool], bool] = {}

    def origins(self, target: int) -> list[tuple[int, int]]:
        """The (origin, pop) pairs that ordinarily bring a piece to this progress."""
        if target == 0:
            return [(YARD, self._entry_face)]
        return [(target - pop, pop) for pop in reversed(FACES) if pop <= target]

    def can_rest(self, own: Own) -> bool:
        """Whether a turn can probably end with these pieces, without help from a capture."""
        return self._can_arrive(own, BLANK, resting=True)

    def _can_arrive(self, own: Own, memory: Memory, *, resting: bool) -> bool:
        if own[-1] == YARD:
            return memory == BLANK
        if sum(own) > _ROOM_TO_MANOEUVRE:
            return True
        key = (own, memory, resting)
        if key not in self._known:
            self._known[key] = False
            after = Position(0, (own,), memory)
            self._known[key] = any(
                (ends := self._game.successors(before, pop).get(after)) is not None
                and (ends or not resting)
                and self._can_arrive(before.pieces[0], before.memory, resting=False)
                for before, pop in self._guess_steps_into(own)
            )
        return self._known[key]

    def _guess_steps_into(self, own: Own) -> Iterator[tuple[Position, int]]:
        moves = [
            (with_piece_moved(own, target, origin), pop)
            for target in dict.fromkeys(own)
            for origin, pop in self.origins(target)
        ]
        for (pieces, pop), memory in product([*moves, *product([own], FACES)], self.memories):
            yield Position(0, (pieces,), memory), pop

    def lane_of(self, own: Own) -> Own:
        return tuple(progress for progress in own if progress >= self._game.lane_start)

    def has_possible_lane(self, own: Own) -> bool:
        return own[-1] < self._game.lane_start or self.lane_of(own) in self._lane_steps

    @property
    def lanes(self) -> list[Own]:
        """The ways of filling a lane that can arise."""
        return list(self._lane_steps)

    def dead_lanes(self) -> list[Own]:
        """The ways of filling a lane that can arise and seem never to be completed."""
        steps, pieces = self._lane_steps, self._game.board.pieces
        hopeful = {lane for lane in steps if len(lane) == pieces and self._game.is_home(lane)}
        while more := {lane for lane in steps.keys() - hopeful if steps[lane] & hopeful}:
            hopeful |= more
        return [lane for lane in steps if lane not in hopeful]

    @cached_property
    def _lane_steps(self) -> dict[Own, set[Own]]:
        """The ways in which a lane can come to be filled, and what each can become next."""
        unhindered = {"entry-priority": "free", "finish-priority": "free", "repop": "never"}
        game = self._game.with_readings(unhindered)
        approaches = (YARD, *range(game.lane_start - len(FACES), game.lane_start))
        steps: dict[Own, set[Own]] = {}
        waiting: deque[Own] = deque([()])
        while waiting:
            if (lane := waiting.popleft()) not in steps:
                outside = game.board.pieces - len(lane)
                starts = {
                    (*[YARD] * (outside - 1), at, *lane) if outside else lane for at in approaches
                }
                steps[lane] = {
                    self.lane_of(outcome.pieces[0])
                    for own, pop in product(starts, FACES)
                    for outcome in game.successors(Position(0, (own,)), pop)
                    # Broken rules may let a piece run on for ever.
                    if outcome.pieces[0][-1] <= game.end
                }
                waiting += sorted(steps[lane])
        return steps
