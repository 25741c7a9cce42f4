"""Finding a game from the opening that reaches a given position.

The search guesses its way backwards, and keeps a guess only if the model plays it forwards. So a
route that is found is real; failing to find one proves nothing.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from random import Random

from popcheck.checks.routes.one_colour import OneColour, Own, with_piece_moved
from popcheck.model import YARD, Game, Position, Replay, Step

DEFAULT_ATTEMPTS = 12
_GUESSES_PER_STEP = 12
_ENTRY_WORTH = 4
_AWKWARD_REST = 12
Pieces = tuple[Own, ...]


def distance(position: Position) -> int:
    """Roughly how much play lies between the opening and this position."""
    return sum(p + _ENTRY_WORTH for own in position.pieces for p in own if p != YARD)


def _worth(progress: int) -> int:
    return 0 if progress == YARD else progress + _ENTRY_WORTH


def steps_to(position: Position, came_from: Mapping[Position, Step | None]) -> list[Step]:
    """The steps by which a search reached a position, from where it began."""
    steps = []
    while step := came_from[position]:
        steps.append(step)
        position = step.position
    return steps[::-1]


def _moved(pieces: Pieces, player: int, origin: int, target: int) -> Pieces:
    own = with_piece_moved(pieces[player], origin, target)
    return (*pieces[:player], own, *pieces[player + 1 :])


class Routes:
    """Routes in one game. Those found are remembered, so that later ones can join them."""

    def __init__(self, game: Game, plausible: Callable[[Position], bool] | None = None) -> None:
        self.game = game
        self._plausible = plausible
        self._came_from: dict[Position, Step | None] = dict.fromkeys(game.openings())
        self._one_colour = OneColour(game)
        route = range(game.end + 1)
        self._cells = [
            [game.cell(player, at) for at in route] for player in range(game.board.players)
        ]
        self._may_stack = [game.room(at) > 1 for at in route]
        self._may_mix = [game.may_mix(at) for at in route]
        memories = self._one_colour.memories.worth_trying
        self._memories = [(it, sum(it._asdict().values())) for it in memories]

    def find(self, target: Position, attempts: int = DEFAULT_ATTEMPTS) -> Replay | None:
        """A replay that ends in `target`, if one turns up."""
        if not self.reaches(target, attempts):
            return None
        return Replay(self.game, tuple(steps_to(target, self._came_from)), target)

    def reaches(self, target: Position, attempts: int = DEFAULT_ATTEMPTS) -> bool:
        if target in self._came_from:
            return True
        if not self.game.is_on_the_board(target):
            return False
        if not all(map(self._one_colour.has_possible_lane, target.pieces)):
            return False
        # A greedy search that has gone wrong seldom recovers, so start afresh with more noise.
        effort = 150 + distance(target) * len(target.pieces) * _GUESSES_PER_STEP // 8
        for attempt in range(attempts):
            found = self._search(target, effort * (1 + attempt // 3), attempt)
            if found is not None:
                return found
        return False

    def _search(self, target: Position, effort: int, attempt: int) -> bool | None:
        """Whether a route was found, or None if the effort ran out before the guesses did."""
        leads_to: dict[Position, Step | None] = {target: None}
        order, noise = count(), Random(attempt).random if attempt else float
        guesses = [(0.0, next(order), 0, target, 0, target)]
        for _ in range(effort):
            if not guesses:
                return False
            _, _, depth, before, pop, after = heapq.heappop(guesses)
            if depth:
                if before in leads_to or not self._is_step(before, pop, after):
                    continue
                leads_to[before] = Step(after, pop)
                if before in self._came_from:
                    self._remember(before, leads_to)
                    return True
            # The first attempt looks for a short game; the later ones dive for any.
            base = distance(before) + (-depth if attempt else depth / 4)
            for change, earlier, earlier_pop in self._guess_steps_into(before):
                rank = base + change + 5 * noise()
                heapq.heappush(
                    guesses, (rank, next(order), depth + 1, earlier, earlier_pop, before)
                )
        return None

    def _remember(self, position: Position, leads_to: dict[Position, Step | None]) -> None:
        while onward := leads_to[position]:
            self._came_from.setdefault(onward.position, Step(position, onward.pop))
            position = onward.position

    def _is_step(self, before: Position, pop: int, after: Position) -> bool:
        game, own = self.game, before.pieces[before.turn]
        return (
            after in game.successors(before, pop)
            and not game.is_home(own)
            and self._one_colour.has_possible_lane(own)
            and (self._plausible is None or self._plausible(before))
        )

    def _guess_steps_into(self, position: Position) -> Iterator[tuple[int, Position, int]]:
        """Steps that may have led here, each with how much nearer the opening it seems."""
        penalties = {position.turn: 0}
        if not any(position.memory) and position.winner is None:
            rests = self._one_colour.can_rest(position.pieces[position.turn])
            last = self.game.board.previous_player(position.turn)
            penalties.setdefault(last, 0 if rests else _AWKWARD_REST)
        for mover, penalty in penalties.items():
            for change, pieces, pop in self._undo(position.pieces, mover):
                for memory, weight in self._memories:
                    yield change + penalty + weight, Position(mover, pieces, memory), pop

    def _undo(self, pieces: Pieces, mover: int) -> Iterator[tuple[int, Pieces, int]]:
        for pop in self.game.board.faces:
            yield 0, pieces, pop
        cells, lane_start = self._cells[mover], self.game.lane_start
        taken = {
            self._cells[player][progress]
            for player, own in enumerate(pieces)
            for progress in own
            if progress != YARD
            and not (self._may_stack if player == mover else self._may_mix)[progress]
        }
        for target in dict.fromkeys(pieces[mover]):
            victims = [
                (player, self._cells[player].index(cells[target]))
                for player, own in enumerate(pieces)
                if player != mover
                and own[0] == YARD
                and YARD < target < lane_start
                # A route that turns off early leaves out a cell.
                and cells[target] in self._cells[player]
            ]
            for origin, pop in self._one_colour.origins(target):
                if origin != YARD and cells[origin] in taken:
                    continue
                change = _worth(origin) - _worth(target)
                before = _moved(pieces, mover, target, origin)
                yield change, before, pop
                for victim, progress in victims:
                    restored = _moved(before, victim, YARD, progress)
                    yield change + progress + _ENTRY_WORTH, restored, pop
