"""The sweep's scenarios for one view of the board, each turned into a reachable position."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, islice, product
from random import Random
from typing import NamedTuple

from popcheck.checks.gate.cases.phases import Phase, phases_of
from popcheck.checks.gate.cases.scenarios import Scenario, ScenarioMaker
from popcheck.checks.gate.skips import Steering
from popcheck.checks.routes.one_colour import Own
from popcheck.model import YARD, Board, Game, Memory, Position, Readings, Step
from popcheck.model.position import BLANK, all_visible
from popcheck.model.rules.readings import only

_GUESSES_TO_BEGIN, _GUESSES_PER_SCENARIO, _GUESSES_IN_HASTE = 10_000, 120, 100
_GUESSES_PER_FAILURE, _MISSES_OF_A_LANE = 25, 2
_GUESSES_PER_VARIED_CASE = 15
# A scenario with one more piece on the track is this many times less likely to be varied.
_ODDS_PER_PIECE = 4
_SPREAD = 1009


def has_dear_routes(readings: Readings) -> bool:
    """With bonus moves, each guess of a search takes several times as long."""
    return bool(only(readings).with_key("bonus_steps"))


class Variation(NamedTuple):
    """A scenario with some variables set. `lead_in` is the part of the turn that sets them."""

    lead_in: Sequence[Step]
    position: Position
    pops: Sequence[int]


class Sweep:
    """The scenarios are shuffled, so that any share of them is a fair sample."""

    def __init__(
        self, view: Board, readings: Readings, seed: int, steering: Steering | None = None
    ) -> None:
        self._seed = seed
        self._finders = [_Finder(it) for it in phases_of(view, readings, steering or Steering())]
        self._whole = [it for it in self._finders if it.board.players == view.players]
        self.scenarios = self._finders[0].scenarios(seed)
        self._reached: list[Position | None] = []

    def position_for(self, index: int) -> Position | None:
        """A reachable position that has the pieces of this scenario, if one turns up.

        Later routes join earlier ones, so scenarios are always tried in the same order.
        """
        while len(self._reached) <= index:
            self._reached.append(self._reach(self.scenarios[len(self._reached)]))
        return self._reached[index]

    def _reach(self, scenario: Scenario) -> Position | None:
        """Some rules let little happen until a variable is set, so the last good phase is kept."""
        for finder in self._whole:
            if found := finder.reach(scenario):
                self._whole.sort(key=lambda it: it is not finder)
                return finder.phase.lift(found)
        return None

    def variations(self, cases: int, offset: float) -> list[Variation]:
        """A sample of the scenarios in each phase, and with each value of the turn's counters.

        The pops on which a counter tells come first, and then the simplest scenarios. Samples
        whose offsets are spread from 0 to 1 overlap as little as they can.
        """
        # Routes of their own keep the sample the same, whatever else has been asked of this sweep.
        finders = [_Finder(it.phase) for it in self._finders]
        settings = [(it, memory) for it in finders for memory in it.memories]
        if len(settings) == 1 or not cases:
            return []
        settings = settings[len(finders) == 1 :]
        scenarios = {self._finders[0].board: self.scenarios}
        ranked = []
        for place, (finder, _) in enumerate(settings):
            if finder.board not in scenarios:
                scenarios[finder.board] = finder.scenarios(self._seed)
            for scenario in scenarios[finder.board]:
                lot = hash((self._seed, *scenario[:4])) % _SPREAD / _SPREAD
                lot = (lot + offset + place / len(settings)) % 1
                ranked.append((lot * _ODDS_PER_PIECE ** finder.size_of(scenario), place, scenario))
        ranked.sort(key=lambda it: it[:2])
        telling = ((finders[0], *it) for it in finders[0].telling(self.scenarios))
        drawn = ((*settings[place], scenario) for _, place, scenario in ranked)
        found, guesses = list[Variation](), _GUESSES_PER_VARIED_CASE * cases
        for finder, memory, scenario in chain(telling, drawn):
            if cases <= 0 or guesses <= 0:
                break
            before = finder.guesses
            if variation := finder.vary(scenario, memory):
                found.append(variation)
                cases -= len(variation.lead_in) + len(variation.pops)
            guesses -= 1 + finder.guesses - before
        return found


class _Finder:
    """Positions of one phase's inner game."""

    def __init__(self, phase: Phase) -> None:
        self.phase, self.board, self._rewinder = phase, phase.inner.board, phase.rewinder()
        self._patience = _GUESSES_TO_BEGIN
        self._cells_of = cache(partial(_cells_of, phase.game))
        self._lane_of = cache(lambda own: tuple(at for at in own if at >= phase.game.lane_start))
        self._is_dear = has_dear_routes(phase.game.readings)
        self._lanes_reached, self._lanes_missed = {Own()}, Counter[Own]()

    @property
    def guesses(self) -> int:
        return self._rewinder.guesses

    @property
    def memories(self) -> list[Memory]:
        """The values of the turn's counters, with none set first."""
        return list(dict.fromkeys((BLANK, *self._rewinder.one_colour.memories)))

    def scenarios(self, seed: int) -> list[Scenario]:
        random = Random(hash((seed, *self.board.seats)))
        drawn = ScenarioMaker(self.phase.inner, self._rewinder.one_colour, random).scenarios()
        possible = [
            it for it in drawn if self._is_possible(self.phase.absorb(it.position(self.board)))
        ]
        random.shuffle(possible)
        return possible

    def size_of(self, scenario: Scenario) -> int:
        first = self.phase.game.lane_start
        return sum(at < first for at in scenario.own) + len(scenario.theirs) + bool(scenario.third)

    def telling(self, scenarios: Sequence[Scenario]) -> Iterator[tuple[Memory, Scenario]]:
        """The pops whose answer a counter changes, once for each set of zones that pieces are in.

        An engine often has a branch of its own for, say, a player with no piece on the track.
        """
        game, by_zones = self.phase.inner, dict[frozenset[int], Scenario]()
        edges = (0, game.lane_start, game.end)
        alone = (it for it in scenarios if not it.theirs)
        for scenario in sorted(alone, key=lambda it: (self.size_of(it), len(it.own))):
            own = scenario.position(self.board).pieces[0]
            by_zones.setdefault(frozenset(bisect(edges, at) for at in own), scenario)
        for scenario, memory in product(by_zones.values(), self.memories[1:]):
            blank = scenario.position(self.board)
            pops = tuple(
                pop
                for pop in self.board.faces
                if all_visible(game.successors(blank, pop))
                != all_visible(game.successors(blank._replace(memory=memory), pop))
            )
            if pops:
                yield memory, scenario._replace(pops=pops)

    def reach(self, scenario: Scenario) -> Position | None:
        """Under some readings or skips few scenarios can be reached, and trying would take minutes.

        So each one earns some guesses for the next, and far more if it is reached. Where guesses
        are dear, few are spent on a filling of a lane that has only ever been missed.
        """
        ways, most, before = self._padded(scenario), None, self.guesses
        owns = (scenario.own, scenario.theirs) if self._is_dear else ()
        new = {*map(self._lane_of, owns)} - self._lanes_reached
        if self._patience <= 0 or any(self._lanes_missed[it] >= _MISSES_OF_A_LANE for it in new):
            is_hopeless = self._patience < -_GUESSES_TO_BEGIN
            ways, most = islice(ways, 1), _GUESSES_PER_FAILURE if is_hopeless else _GUESSES_IN_HASTE
        found = next((p for p in ways if self._rewinder.reaches(p, most)), None)
        if new and (found or most is None):
            (self._lanes_reached if found else self._lanes_missed).update(new)
        earned = _GUESSES_PER_SCENARIO if found else _GUESSES_PER_FAILURE
        self._patience += earned - (self.guesses - before)
        return found

    def vary(self, scenario: Scenario, memory: Memory) -> Variation | None:
        # The pops that set a counter have mostly moved another piece.
        paddings = [(), (0,)] if memory != BLANK else [()]
        for position in (it for players in paddings for it in self._ways(scenario, players)):
            target = position._replace(memory=memory)
            real = self.phase.lift(target)
            if (
                real
                and self._is_possible(position)
                and self._rewinder.reaches(target, _GUESSES_IN_HASTE)
            ):
                route = self._rewinder.route(target) if memory != BLANK else None
                lead_in: list[Step] = []
                while route and (not lead_in or lead_in[-1].position.memory != BLANK):
                    lead_in.append(route.pop())
                return Variation(self.phase.lifted(lead_in[::-1]), real, scenario.pops)
        return None

    def _padded(self, scenario: Scenario) -> Iterator[Position]:
        """The bare scenario, and then with spare pieces added, which can use up awkward pops."""
        board, first, rewinder = self.board, self.phase.game.lane_start, self._rewinder
        side, everyone = board.track // 4, set(range(board.players))
        paddings, spares = [set(), {scenario.rival}, {0}], [side + 2, 2 * side + 3]
        if rewinder.nobody_idles and not rewinder.has_prefix:
            paddings = [everyone - {0}, everyone]
            spares = [2 * side + 3, first - 2, 3 * side + 1, first - 4]
        for players, spare in product(paddings, spares):
            if players or spare == spares[0]:
                yield from self._ways(scenario, players, spare)

    def _ways(
        self, scenario: Scenario, players: Collection[int], spare: int | None = None
    ) -> Iterator[Position]:
        """The positions for a scenario in which these players have a spare piece."""
        phase, rewinder = self.phase, self._rewinder
        spare = self.board.track // 2 + 3 if spare is None else spare
        padded = scenario.position(
            self.board, players, max(min(spare, phase.game.lane_start - 1), 0)
        )
        padded = phase.absorb(padded)
        is_checked = not players and phase.inner is phase.game
        for way in rewinder.after_a_prefix(padded) if rewinder.has_prefix else [padded]:
            if phase.can_hold(way) and (is_checked or self._is_possible(way)):
                yield way

    def _is_possible(self, position: Position) -> bool:
        """Whether the rules let these pieces stand together, and leave the game open."""
        real, holders = self.phase.lift(position), dict[int, int]()
        if real is None:
            return False
        for player, own in enumerate(real.pieces):
            if (cells := self._cells_of(player, own)) is None:
                return False
            if self.phase.game.is_home(own) and player not in real.places:
                return False
            for cell, may_mix in cells:
                if holders.setdefault(cell, player) != player and not may_mix:
                    return False
        return self._rewinder.is_plausible(position)


def _cells_of(game: Game, player: int, own: Own) -> list[tuple[int, bool]] | None:
    """Where these pieces stand, and whether colours may mix there. None if they do not fit."""
    out = own[own.count(YARD) :]
    if any(own.count(at) > max(game.room(at), 1) for at in out):
        return None
    return [(game.cell(player, at), game.may_mix(at)) for at in out]


sweep_for = lru_cache(maxsize=32)(Sweep)
