"""Finding a game that ends in a trap, and is legal under as many combinations as can be.

The search plays one game forwards, best first, and pays for each step that other combinations
forbid. A game that is found is real; failing to find one proves nothing.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, islice
from math import inf, log2
from random import Random

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.liveness.steps import FamilyGraph
from popcheck.checks.routes.best_first import Neighbour, Search, steps_from, steps_to
from popcheck.checks.routes.playouts import wander, without_loops
from popcheck.checks.routes.search import ENTRY_WORTH, Routes, moved
from popcheck.model import YARD, Game, Position, Replay, Step

_PRICE_OF_HALVING = 5
_POSITIONS_A_PLAYER, _ATTEMPTS, _ATTEMPTS_AT_A_ROUTE = 70, 4, 2
_GAMES_TO_TRY, _POPS_A_GAME = 20, 800


class Approach:
    """`is_trap` tests a position of `game`; `trapped` gives the combinations that it traps."""

    def __init__(
        self,
        steps: FamilyGraph,
        game: Game,
        wanted: Diagram,
        is_trap: Callable[[Position], bool],
        trapped: Callable[[Position], Diagram],
    ) -> None:
        self._steps, self._game, self._wanted = steps, game, wanted
        self._is_trap, self._trapped = is_trap, trapped
        self._space, self._tick = steps.family.space, steps.family.clock.tick

    def to(self, trap: Position) -> Replay | None:
        for attempt in range(_ATTEMPTS):
            # A player who cannot wait must step away from the target, and then only a dive goes on.
            if replay := self._search(trap, Random(attempt), dives=attempt > 0):
                return replay
        targets = [trap, *filter(self._is_trap, self._with_time_to_spare(trap))]
        routes = Routes(self._game)
        for target in targets:
            self._tick()
            if replay := routes.find(target, _ATTEMPTS_AT_A_ROUTE):
                return replay
        for seed in range(_GAMES_TO_TRY):
            self._tick()
            replay = wander(self._game, Random(seed), _POPS_A_GAME, self._is_trap)
            if self._game.goes_on(replay.end) and self._is_trap(replay.end):
                return self._search(replay.end, Random(seed), dives=True) or without_loops(replay)
        return None

    def _with_time_to_spare(self, position: Position) -> Iterator[Position]:
        """A player who cannot wait may have spent the turns on bringing a piece in."""
        game, turn = self._game, position.turn
        for at in (game.end, game.lane_start):
            if YARD in (own := position.pieces[turn]) and at not in own:
                pieces = moved(position.pieces, turn, YARD, at)
                if not game.is_home(pieces[turn]):
                    yield position._replace(pieces=pieces)

    def _distance(self, own: tuple[int, ...], target: tuple[int, ...], is_mover: bool) -> float:
        """Pieces that wait in the target are spare. The mover's should be off the track, though."""
        wanted, lane_start = [to for to in target if to != YARD], self._game.lane_start

        def to_go(at: int, to: int) -> int:
            if at > to:
                return 2 * (lane_start + ENTRY_WORTH)
            return to - at + (ENTRY_WORTH if at == YARD else 0)

        def astray(at: int) -> float:
            if at >= lane_start:
                return 0.2
            return 0.9 + (lane_start - at) / 8 if is_mover and at != YARD else 0

        return min(
            sum(to_go(own[index], to) for index, to in zip(chosen, wanted, strict=True))
            + sum(astray(at) for index, at in enumerate(own) if index not in chosen)
            for chosen in combinations(range(len(own)), len(wanted))
        )

    def _search(self, target: Position, random: Random, *, dives: bool) -> Replay | None:
        game, space = self._game, self._space
        cares = [p for p, own in enumerate(target.pieces) if own[-1] != YARD or p == target.turn]
        search, seen, nearly = Search(()), set[object](), None
        # For each position visited, the combinations under which the game to it is legal.
        allowed: dict[Position, Diagram] = {}

        @cache
        def distance_of(player: int, own: tuple[int, ...]) -> float:
            return self._distance(own, target.pieces[player], player == target.turn)

        def distance(position: Position) -> float:
            return sum(distance_of(player, position.pieces[player]) for player in cares)

        def priced(
            position: Position, step: Step | None, before: Diagram, rank: float, ceiling: float
        ) -> Iterator[Neighbour]:
            """The neighbour, unless its step loses combinations: then it is ranked again."""
            likeness = (position.turn, position.memory, *(position.pieces[p] for p in cares))
            if position in allowed or (likeness in seen and not dives):
                return
            if step and (fewer := before & self._steps.allowing_step(*step, position)) != before:
                lost = log2(space.count(before) / max(space.count(fewer), 1))
                price = 1 + _PRICE_OF_HALVING * lost
                # It gives way to the other steps from here, but not to those from earlier on.
                rank = min(rank + price, inf if dives else max(rank, ceiling) + price / 20000)
                search.add(rank, priced(position, step, fewer, rank, ceiling))
            else:
                seen.add(likeness)
                allowed[position] = before
                yield position, step

        for start in game.openings():
            search.add(distance(start), priced(start, None, self._wanted, 0, 0))
        for position in islice(search, _POSITIONS_A_PLAYER * game.board.players):
            self._tick()
            if self._is_trap(position):
                replay = Replay(game, tuple(steps_to(position, search.came_from)), position)
                if (
                    dives
                    or distance(position) < 1
                    or not (allowed[position] & ~self._trapped(position)).satisfiable()
                ):
                    return replay
                nearly = nearly or replay
            # Later steps come first among equals, so that the search presses on.
            lead = len(allowed) * (1000 if dives else 0.01)
            ceiling = distance(position) - lead + 0.005
            for outcome, step in steps_from(game, position):
                if outcome not in allowed:
                    # Whoever has nowhere to go moves as little as can be.
                    gain = abs(sum(map(sum, outcome.pieces)) - sum(map(sum, position.pieces)))
                    stirs = (min(gain, 8) + 4 * random.random()) / (40 if dives else 3000)
                    rank = distance(outcome) - lead + stirs
                    search.add(rank, priced(outcome, step, allowed[position], rank, ceiling))
        return nearly
