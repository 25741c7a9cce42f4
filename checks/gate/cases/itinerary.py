"""The situations of a shift as goals, and the games that take a replay engine to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from popcheck.checks.gate.cases.driver import Stop
from popcheck.checks.gate.cases.shifts import Shift
from popcheck.checks.gate.cases.sweep import Sweep, sweep_for
from popcheck.checks.gate.seatings import game_on, in_order_from, renumbered, seen_by
from popcheck.model import Board, Position

Goal = tuple[Position, list[Sequence[int]]]
"""A position, and the pops of each situation that it stages."""


class Itinerary:
    """A tour of one board, made as far as it is needed."""

    def __init__(self, shift: Shift) -> None:
        self._shift, board = shift, shift.board
        movers: dict[Board, list[int]] = defaultdict(list)
        for mover in range(board.players):
            chair = in_order_from(board, mover)
            movers[chair if shift.steering.skips.name_seats else seen_by(chair, 0)].append(mover)
        self._sweeps = [
            (Sweep(chair, shift.readings, shift.seed, shift.steering), chair, among)
            for chair, among in movers.items()
        ]
        self.planned = sum(len(sweep.sketches) for sweep, *_ in self._sweeps)
        self.goals: list[Goal] = []
        self._unstaged: Counter[str] = Counter()
        self._games: list[list[Stop]] = []
        self._tour: Iterator[list[Stop]] | None = None

    def unstaged(self) -> Counter[str]:
        if self._tour is None:
            # It needs numpy, for which the helper of a position engine should not wait.
            from popcheck.checks.gate.cases.tour import tour

            shift = self._shift
            avoids = shift.steering.test_on(shift.board, shift.readings)
            self._tour = tour(game_on(shift.board, shift.readings), self._stage(), avoids)
        return self._unstaged

    def games(self) -> Iterator[list[Stop]]:
        yield from self._games
        for stops in self._tour or ():
            self._games.append(stops)
            yield stops

    def _stage(self) -> dict[Position, int]:
        shift, wanted = self._shift, dict[Position, int]()
        for sweep, chair, movers in self._sweeps:
            pops_at: dict[Position, list[Sequence[int]]] = defaultdict(list)
            for place, sketch in enumerate(sweep.sketches):
                if position := sweep.staged(place):
                    pops_at[position].append(sketch.pops)
                elif not shift.steering:
                    self._unstaged["unproved"] += 1
                elif sweep_for(seen_by(chair, 0), shift.readings, shift.seed).staged(place):
                    self._unstaged["skipped" if shift.steering.skips else "missed"] += 1
                else:
                    self._unstaged["unproved"] += 1
            for position, pops in pops_at.items():
                wanted |= {renumbered(position, -mover): len(self.goals) for mover in movers}
                self.goals.append((position, pops))
        return wanted


itinerary_for = lru_cache(maxsize=4)(Itinerary)
