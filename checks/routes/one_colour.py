"""Quick estimates of what one colour can do alone, which steer the search for routes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

from popcheck.checks.routes.memories import Memories
from popcheck.model import YARD, Game, Memory, Position
from popcheck.model.position import BLANK
from popcheck.model.rules.readings import only

Own = tuple[int, ...]
# Pieces that have come farther than this have time to sort out any awkward beginning.
_ROOM_TO_MANOEUVRE = 24
_PRIORITIES = {"first", "last", "void"}
_WITH_RIVALS = {
    *("players", "rivals", "rivals_after", "passed", "jumped", "landed_on", "standing_on"),
    *("capturing", "sent_back", "send_back", "send_to"),
}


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
        self.memories = Memories(self._game)
        self.origins = game.origins
        # A ruleset's own rules may do things that one colour alone never sees.
        own = [it.formula for it in only(game.readings).sources if it.is_own and it.formula.hooks]
        self._is_bundled = not own
        self._needs_rivals = any(_WITH_RIVALS & {*it.hooks, *game.rules.words_in(it)} for it in own)
        self._known: dict[tuple[Own, Memory, bool], bool] = {}

    def can_rest(self, own: Own) -> bool:
        """Whether a turn can probably end with these pieces, without help from a capture."""
        return self._can_arrive(own, BLANK, resting=True)

    def _can_arrive(self, own: Own, memory: Memory, *, resting: bool) -> bool:
        if memory == BLANK and own == self._game.set_up:
            return True
        if own[-1] == YARD:
            return memory == BLANK
        if sum(own) > _ROOM_TO_MANOEUVRE or self._needs_rivals:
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
        for (pieces, pop), memory in product(
            [*moves, *product([own], self._game.board.faces)], self.memories.worth_trying
        ):
            yield Position(0, (pieces,), memory), pop

    def lane_of(self, own: Own) -> Own:
        return tuple(progress for progress in own if progress >= self._game.lane_start)

    def has_possible_lane(self, own: Own) -> bool:
        is_plain = own[-1] < self._game.lane_start or not self._is_bundled
        return is_plain or self.lane_of(own) in self._lane_steps

    @property
    def lanes(self) -> list[Own]:
        """The ways of filling a lane that can arise."""
        return list(self._lane_steps)

    def dead_lanes(self) -> list[Own]:
        """The ways of filling a lane that can arise and seem never to be completed."""
        steps, pieces = self._lane_steps, self._game.board.pieces
        hopeful = {
            lane for lane in steps if self._game.is_home(((YARD,) * pieces + lane)[-pieces:])
        }
        while more := {lane for lane in steps.keys() - hopeful if steps[lane] & hopeful}:
            hopeful |= more
        return [lane for lane in steps if lane not in hopeful]

    @cached_property
    def _lane_steps(self) -> dict[Own, set[Own]]:
        """The ways in which a lane can come to be filled, and what each can become next."""
        unhindered = {
            source.topic: self._game.rules.of_play[source.topic][0]
            for source in only(self._game.readings).sources
            if source.formula.hooks and _PRIORITIES.issuperset(source.formula.hooks)
        }
        game = self._game.with_readings(unhindered)
        approaches = (YARD, *range(max(game.lane_start - game.board.die, 0), game.lane_start))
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
                    for own, pop in product(starts, game.board.faces)
                    for outcome in game.successors(Position(0, (own,)), pop)
                    # Broken rules may let a piece run on for ever.
                    if game.is_on_the_board(outcome)
                }
                waiting += sorted(steps[lane])
        return steps
