"""The situations of a shard as goals, and the games that take a replay engine to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from popcheck.checks.gate.cases.driver import Stop
from popcheck.checks.gate.cases.shards import Shard
from popcheck.checks.gate.cases.sweep import Sweep, sweep_for
from popcheck.checks.gate.seatings import game_on, in_order_from, renumbered, seen_by
from popcheck.model import Board, Position

Goal = tuple[Position, list[Sequence[int]]]
"""A position, and the pops of each situation that it stages."""


class Itinerary:
    """A tour of one board, made as far as it is needed."""

    def __init__(self, shard: Shard) -> None:
        self._shard, board = shard, shard.board
        movers: dict[Board, list[int]] = defaultdict(list)
        for mover in range(board.players):
            chair = in_order_from(board, mover)
            movers[chair if shard.steering.skips.name_seats else seen_by(chair, 0)].append(mover)
        self._sweeps = [
            (Sweep(chair, shard.readings, shard.seed, shard.steering), chair, among)
            for chair, among in movers.items()
        ]
        self.planned = sum(len(sweep.scenarios) for sweep, *_ in self._sweeps)
        self.goals: list[Goal] = []
        self._unreached: Counter[str] = Counter()
        self._games: list[list[Stop]] = []
        self._tour: Iterator[list[Stop]] | None = None

    def unreached(self) -> Counter[str]:
        if self._tour is None:
            # It needs numpy, for which the helper of a position engine should not wait.
            from popcheck.checks.gate.cases.tour import tour

            shard = self._shard
            avoids = shard.steering.test_on(shard.board, shard.readings)
            self._tour = tour(game_on(shard.board, shard.readings), self._reach(), avoids)
        return self._unreached

    def games(self) -> Iterator[list[Stop]]:
        yield from self._games
        for stops in self._tour or ():
            self._games.append(stops)
            yield stops

    def _reach(self) -> dict[Position, int]:
        shard, wanted = self._shard, dict[Position, int]()
        for sweep, chair, movers in self._sweeps:
            pops_at: dict[Position, list[Sequence[int]]] = defaultdict(list)
            for index, scenario in enumerate(sweep.scenarios):
                if position := sweep.position_for(index):
                    pops_at[position].append(scenario.pops)
                elif not shard.steering:
                    self._unreached["unproved"] += 1
                elif sweep_for(seen_by(chair, 0), shard.readings, shard.seed).position_for(index):
                    self._unreached["skipped" if shard.steering.skips else "missed"] += 1
                else:
                    self._unreached["unproved"] += 1
            for position, pops in pops_at.items():
                wanted |= {renumbered(position, -mover): len(self.goals) for mover in movers}
                self.goals.append((position, pops))
        return wanted


itinerary_for = lru_cache(maxsize=4)(Itinerary)
