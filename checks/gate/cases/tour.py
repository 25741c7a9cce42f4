"""Games that each pass through many wanted positions, for an engine that cannot jump to them.

A walk from the opening to each position would spend dozens of cases on the way to one or two.
Pieces only go forwards, so a game starts at the least advanced position that is still wanted, and
goes on to the nearest one ahead for as long as there is any.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import sub
from typing import Any

import numpy as np

from popcheck.checks.gate.cases.driver import Stop
from popcheck.checks.routes.best_first import StepTest, play_towards
from popcheck.model import Game, Position, Step

_CANDIDATES, _EXPANSIONS = 4, 40
_CELLS_WORTH_A_STEP = 4


def _flat(position: Position) -> tuple[int, ...]:
    return tuple(chain.from_iterable(position.pieces))


def tour(
    game: Game, goals: Mapping[Position, int], avoids: StepTest | None
) -> Iterator[list[Stop]]:
    """Games that together stop once for each goal, at any of the positions that stand for it."""
    planner = _Planner(game, goals, avoids)
    for first in planner.starts():
        stops = [first]
        while onward := planner.onward(stops[-1].position):
            stops.append(onward)
        yield stops


class _Planner:
    def __init__(self, game: Game, goals: Mapping[Position, int], avoids: StepTest | None) -> None:
        self._game, self._avoids = game, avoids
        self._wanted = sorted(goals, key=lambda position: sum(_flat(position)))
        shape = len(goals), game.board.players * game.board.pieces
        self._pieces = np.array([*map(_flat, self._wanted)], np.int16).reshape(shape).T.copy()
        self._turns = np.array([position.turn for position in self._wanted], np.int16)
        self._goals = np.array([goals[position] for position in self._wanted], np.int32)
        self._waiting = np.ones(len(goals), bool)

    def starts(self) -> Iterator[Stop]:
        """A position for every goal that is still wanted, the least advanced first."""
        for index in range(len(self._wanted)):
            if self._waiting[index]:
                yield self._stop(index, ())

    def onward(self, position: Position) -> Stop | None:
        """A wanted position close ahead."""
        for index in self._nearest(position):
            if (steps := self._way(position, self._wanted[index])) is not None:
                return self._stop(index, steps)
        return None

    def _stop(self, index: int, steps: Sequence[Step]) -> Stop:
        goal = self._goals[index]
        self._waiting &= self._goals != goal
        return Stop(steps, self._wanted[index], int(goal))

    def _nearest(self, position: Position) -> list[int]:
        """A guess, by the rounds that the player with the most moves to make would need."""
        board, here = self._game.board, np.array(_flat(position), np.int16)[:, None]
        ahead = np.flatnonzero(self._waiting & (self._pieces >= here).all(axis=0))
        gains = (self._pieces[:, ahead] - here).reshape(board.players, board.pieces, -1)
        moves, cells = _moves_for(gains, board.die).sum(axis=1), gains.sum(axis=1)
        part_round = (self._turns[ahead] - position.turn) % board.players
        turns_to_wait = (np.arange(board.players)[:, None] - position.turn) % board.players
        in_part_round = turns_to_wait < part_round
        rounds = np.maximum((moves - in_part_round).max(axis=0), 0)
        # A piece on the open track cannot sit out a turn, so it needs a cell for each.
        open_track = range(self._game.lane_start - board.die)
        restless = [any(progress in open_track for progress in own) for own in position.pieces]
        cramped = (cells < rounds + in_part_round)[restless].any(axis=0)
        steps = rounds * board.players + part_round
        ranks = np.lexsort((steps * _CELLS_WORTH_A_STEP + cells.sum(axis=0), cramped))
        nearest: list[int] = ahead[ranks[:_CANDIDATES]].tolist()
        return nearest

    def _way(self, start: Position, target: Position) -> list[Step] | None:
        goal, die = _flat(target), self._game.board.die

        def rank(position: Position) -> tuple[int, int] | None:
            """Fewest moves to go, and then the most cells, which leave room for later turns."""
            gaps = list(map(sub, goal, _flat(position)))
            if min(gaps) < 0:
                return None
            return sum([_moves_for(gap, die) for gap in gaps if gap]), -sum(gaps)

        way = play_towards(self._game, start, rank, target.__eq__, _EXPANSIONS, self._avoids)
        return way[0] if way else None


def _moves_for(cells: Any, die: int) -> Any:
    return -(-cells // die)
