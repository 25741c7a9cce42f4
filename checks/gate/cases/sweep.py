"""The sweep's scenarios for one chair, each reached as a position that a game is proved to reach."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from random import Random

from popcheck.checks.gate.cases.scenarios import Scenario, ScenarioMaker
from popcheck.checks.gate.seatings import game_on
from popcheck.checks.gate.skips import Steering
from popcheck.checks.routes.rewind import Rewinder
from popcheck.model import YARD, Board, Position, Readings

_GUESSES_TO_BEGIN, _GUESSES_PER_SCENARIO, _GUESSES_IN_HASTE = 10_000, 120, 100


class Sweep:
    """The scenarios are shuffled, so that any share of them is a fair sample."""

    def __init__(
        self, chair: Board, readings: Readings, seed: int, steering: Steering | None = None
    ) -> None:
        self._game = game = game_on(chair, readings)
        self._rewinder = Rewinder(game, steering.test_on(chair, readings) if steering else None)
        random = Random(seed)
        self.scenarios = [
            scenario
            for scenario in ScenarioMaker(game, self._rewinder.one_colour, random).scenarios()
            if self._is_possible(self._position(scenario.by_player(chair.players)))
        ]
        random.shuffle(self.scenarios)
        self._reached: list[Position | None] = []
        self._patience = _GUESSES_TO_BEGIN

    def position_for(self, index: int) -> Position | None:
        """A position with the pieces of this scenario that is proved reachable, if one turns up.

        Later routes join earlier ones, so the order is fixed, whatever is asked for first.
        """
        while len(self._reached) <= index:
            self._reached.append(self._reach(self.scenarios[len(self._reached)]))
        return self._reached[index]

    def _reach(self, scenario: Scenario) -> Position | None:
        # Under some readings few scenarios can be reached, and trying hard would take minutes.
        ways, most, before = self._padded(scenario), None, self._rewinder.guesses
        if self._patience <= 0:
            ways, most = islice(ways, 1), _GUESSES_IN_HASTE
        found = next((p for p in ways if self._rewinder.reaches(p, most)), None)
        self._patience += _GUESSES_PER_SCENARIO - (self._rewinder.guesses - before)
        return found

    def _padded(self, scenario: Scenario) -> Iterator[Position]:
        """The bare scenario; then with other pieces about, which can take the pops that it cannot."""
        board, first, rewinder = self._game.board, self._game.lane_start, self._rewinder
        out, side = scenario.by_player(board.players), board.track // 4
        helpers, spares = [set(), {scenario.rival}, {0}], [side + 2, 2 * side + 3]
        if rewinder.nobody_idles and not rewinder.has_prefix:
            helpers = [set(range(1, len(out))), set(range(len(out)))]
            spares = [2 * side + 3, first - 2, 3 * side + 1, first - 4]
        for helped, spare in product(helpers, spares):
            if not helped and spare != spares[0]:
                continue
            extra = max(min(spare, first - 1), 0)
            padded = self._position(
                [
                    (*own, extra) if player in helped and len(own) < board.pieces else own
                    for player, own in enumerate(out)
                ]
            )
            ways = rewinder.after_a_prefix(padded) if rewinder.has_prefix else [padded]
            yield from (way for way in ways if not helped or self._is_possible(way))

    def _is_possible(self, position: Position) -> bool:
        """Whether the rules let these pieces stand together, and leave the game open."""
        game, holders = self._game, dict[int, int]()
        for player, own in enumerate(position.pieces):
            for progress in own[own.count(YARD) :]:
                if holders.setdefault(game.cell(player, progress), player) != player:
                    if not game.may_mix(progress):
                        return False
                elif own.count(progress) > 1 and own.count(progress) > game.room(progress):
                    return False
        return self._rewinder.is_plausible(position)

    def _position(self, out: Sequence[Sequence[int]]) -> Position:
        size = self._game.board.pieces
        return Position(0, tuple((YARD,) * (size - len(own)) + tuple(sorted(own)) for own in out))


sweep_for = lru_cache(maxsize=32)(Sweep)
