"""The sweep's scenarios for one view of the board, each turned into a reachable position."""

from collections.abc import Iterator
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
        self, view: Board, readings: Readings, seed: int, steering: Steering | None = None
    ) -> None:
        self._game = game = game_on(view, readings)
        self._rewinder = Rewinder(game, steering.test_on(view, readings) if steering else None)
        random = Random(seed)
        self.scenarios = [
            scenario
            for scenario in ScenarioMaker(game, self._rewinder.one_colour, random).scenarios()
            if self._is_possible(scenario.position(game.board))
        ]
        random.shuffle(self.scenarios)
        self._reached: list[Position | None] = []
        self._patience = _GUESSES_TO_BEGIN

    def position_for(self, index: int) -> Position | None:
        """A reachable position that has the pieces of this scenario, if one turns up.

        Later routes join earlier ones, so scenarios are always tried in the same order.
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
        """The bare scenario, and then with spare pieces added, which can use up awkward pops."""
        board, first, rewinder = self._game.board, self._game.lane_start, self._rewinder
        side, everyone = board.track // 4, set(range(board.players))
        paddings, spares = [set(), {scenario.rival}, {0}], [side + 2, 2 * side + 3]
        if rewinder.nobody_idles and not rewinder.has_prefix:
            paddings = [everyone - {0}, everyone]
            spares = [2 * side + 3, first - 2, 3 * side + 1, first - 4]
        for players, spare in product(paddings, spares):
            if not players and spare != spares[0]:
                continue
            padded = scenario.position(board, players, max(min(spare, first - 1), 0))
            ways = rewinder.after_a_prefix(padded) if rewinder.has_prefix else [padded]
            yield from (way for way in ways if not players or self._is_possible(way))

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


sweep_for = lru_cache(maxsize=32)(Sweep)
