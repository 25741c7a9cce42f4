"""Games that each pass through many wanted positions, for an engine that cannot jump to them.

A walk from the opening to each position would spend dozens of cases on the way to one or two.
Pieces only go forwards, so a game starts at the least advanced position that is still wanted, and
goes on to the nearest one ahead for as long as there is any.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from operator import le
from typing import Any

import numpy as np

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.seatings import game_on
from popcheck.checks.routes.search import steps_to
from popcheck.model import Board, Game, Position, Readings, Step
from popcheck.model.board import FACES

Goal = tuple[Position, Sequence[int]]
"""A position, and the pops to ask there."""
Tally = Mapping[str, int]
"""Goals that were `covered`, or `missed` by the engine's own pick of a move or an opener."""

_CANDIDATES, _EXPANSIONS = 4, 40
_LONGEST_POP = FACES[-1]
_CELLS_WORTH_A_STEP = 4


def _flat(position: Position) -> tuple[int, ...]:
    return tuple(chain.from_iterable(position.pieces))


def tour(
    driver: Driver, board: Board, readings: Readings, goals: Sequence[Goal]
) -> Iterator[Iterator[Tally]]:
    """Games, to be played one at a time. Each yields at every goal that it reaches or gives up."""
    pops_at: dict[Position, list[Sequence[int]]] = defaultdict(list)
    for position, pops in goals:
        pops_at[position].append(pops)
    planner = _Planner(game_on(board, readings), list(pops_at))

    def play(position: Position) -> Iterator[Tally]:
        if not driver.walk_to(board, readings, position):
            yield {"missed": len(pops_at.pop(position))}
            return
        while True:
            driver.ask(sorted(set().union(*pops_at[position])))
            yield {"covered": len(pops_at.pop(position))}
            if not (onward := planner.onward(position)) or not driver.follow(*onward):
                return
            position = onward[1]

    return (play(position) for position in planner.starts() if position in pops_at)


class _Planner:
    def __init__(self, game: Game, wanted: Sequence[Position]) -> None:
        self._game = game
        self._wanted = sorted(wanted, key=lambda position: sum(_flat(position)))
        shape = len(wanted), game.board.players * game.board.pieces
        self._pieces = np.array([*map(_flat, self._wanted)], np.int16).reshape(shape).T.copy()
        self._turns = np.array([position.turn for position in self._wanted], np.int16)
        self._waiting = np.ones(len(wanted), bool)

    def starts(self) -> Iterator[Position]:
        """Every wanted position, the least advanced first."""
        for index, position in enumerate(self._wanted):
            self._waiting[index] = False
            yield position

    def onward(self, position: Position) -> tuple[list[Step], Position] | None:
        """The steps to a wanted position close ahead, and that position. None is offered twice."""
        for index in self._nearest(position):
            target = self._wanted[index]
            if (steps := self._way(position, target)) is not None:
                self._waiting[index] = False
                return steps, target
        return None

    def _nearest(self, position: Position) -> list[int]:
        """A guess, by the rounds that the player with the most moves to make would need."""
        board, here = self._game.board, np.array(_flat(position), np.int16)[:, None]
        ahead = np.flatnonzero(self._waiting & (self._pieces >= here).all(axis=0))
        gains = (self._pieces[:, ahead] - here).reshape(board.players, board.pieces, -1)
        moves, cells = _moves_for(gains).sum(axis=1), gains.sum(axis=1)
        part_round = (self._turns[ahead] - position.turn) % board.players
        turns_to_wait = (np.arange(board.players)[:, None] - position.turn) % board.players
        in_part_round = turns_to_wait < part_round
        rounds = np.maximum((moves - in_part_round).max(axis=0), 0)
        # A piece on the open track cannot sit out a turn, so it needs a cell for each.
        open_track = range(self._game.lane_start - _LONGEST_POP)
        restless = [any(progress in open_track for progress in own) for own in position.pieces]
        cramped = (cells < rounds + in_part_round)[restless].any(axis=0)
        steps = rounds * board.players + part_round
        ranks = np.lexsort((steps * _CELLS_WORTH_A_STEP + cells.sum(axis=0), cramped))
        nearest: list[int] = ahead[ranks[:_CANDIDATES]].tolist()
        return nearest

    def _way(self, start: Position, target: Position) -> list[Step] | None:
        goal, order = _flat(target), count()
        came_from: dict[Position, Step | None] = {start: None}
        frontier = [(0, 0, 0, start)]
        for _ in range(_EXPANSIONS):
            if not frontier:
                break
            position = heapq.heappop(frontier)[-1]
            for pop in FACES:
                for outcome in self._game.successors(position, pop):
                    if outcome in came_from or not all(map(le, _flat(outcome), goal)):
                        continue
                    came_from[outcome] = Step(position, pop)
                    if outcome == target:
                        return steps_to(target, came_from)
                    if outcome.winner is None:
                        heapq.heappush(frontier, (*_rank(outcome, target), next(order), outcome))
        return None


def _moves_for(cells: Any) -> Any:
    return -(-cells // _LONGEST_POP)


def _rank(position: Position, target: Position) -> tuple[int, int]:
    """Fewest moves to go, and then the most cells, which leave room for turns still to come."""
    gaps = [there - here for here, there in zip(_flat(position), _flat(target), strict=True)]
    return sum(map(_moves_for, gaps)), -sum(gaps)
