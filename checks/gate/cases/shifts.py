"""The sweep, cut into shifts that depend on nothing but their description.

So any copy of the engine can work any shift, and the cases are the same. A shift is planned once,
and played at every place of the table that looks the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from popcheck.checks.gate.cases.driver import Driver, Leg, Stop
from popcheck.checks.gate.cases.sweep import Sweep, sweep_for
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.seatings import from_chair, game_on, in_order_from, renumbered
from popcheck.checks.gate.skips import Steering
from popcheck.checks.routes.rewind import Rewinder
from popcheck.model import Board, Position, Readings, Step
from popcheck.model.position import visible

_SLICE = 100
_STRIKES = 3


class Place(NamedTuple):
    """A board, and its player who stands for the plan's player 0."""

    board: Board
    first: int


@dataclass(frozen=True)
class Shift:
    places: tuple[Place, ...]
    readings: Readings
    seed: int
    steering: Steering
    is_doubted: bool
    """Whether the engine has been wrong before, so that it may leave any planned game."""
    usual_cases: int = 0
    most_cases: int = 0
    """Cases beyond the usual number are asked only while the engine has time to spare."""

    @property
    def board(self) -> Board:
        return in_order_from(*self.places[0])


@dataclass
class Worked:
    cases: list[Case] = field(default_factory=list)
    misfits: list[Case] = field(default_factory=list)
    """The answers, not among `cases`, that the shift's readings don't explain."""
    tally: Counter[str] = field(default_factory=Counter)
    """Situations: planned, covered, skipped, missed, unproved, and late for the time limit."""
    skipped: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """The cases left out, by the conditions that they meet."""


def shifts_for(
    boards: Sequence[Board], like: Shift, *, jumps: bool, usual_cases: int, most_cases: int
) -> list[Shift]:
    """The longest first. The cases are shared out by length."""
    # A skip may tell seats apart, which the rules never do. Games then go round it seat by seat.
    alike = jumps or not like.steering.skips.name_seats
    groups: dict[object, list[Place]] = defaultdict(list)
    for board in boards:
        chairs = [from_chair(board, mover) for mover in range(board.players)]
        first = min(chairs, key=lambda chair: chair.seats)
        for mover, chair in enumerate(chairs):
            if jumps or (chair == first if alike else mover == 0):
                groups[chair if alike else board].append(Place(board, mover))

    def length(places: Sequence[Place]) -> int:
        board = places[0].board
        chairs = 1 if jumps else len({from_chair(board, m) for m in range(board.players)})
        movers = len(places) * chairs if alike else board.players
        return movers * (board.players + 1) * (1 if jumps else board.players)

    ordered = sorted(groups.values(), key=length, reverse=True)
    whole = sum(map(length, ordered))
    return [
        replace(
            like,
            places=tuple(places),
            usual_cases=usual_cases * length(places) // whole,
            most_cases=most_cases * length(places) // whole,
        )
        for places in ordered
    ]


def work(shift: Shift, driver: Driver, worked: Worked) -> None:
    """Fills `worked` as it goes, so that nothing is lost if the engine breaks off."""
    worker = _Worker(shift, driver, worked)
    with driver.off_the_record(worker.judge):
        if driver.can_jump:
            worker.jump_about()
        else:
            worker.go_on_tour()


Goal = tuple[Position, list[Sequence[int]]]
"""A position, and the pops of each situation that it stages."""


class _Worker:
    def __init__(self, shift: Shift, driver: Driver, worked: Worked) -> None:
        self._shift, self._driver, self._worked = shift, driver, worked
        self._referee = Referee(shift.readings, complete=driver.client.offers == "all")
        self._game = game_on(shift.board, shift.readings)
        self._rewinders: dict[int, Rewinder] = {}

    def judge(self, case: Case) -> None:
        (self._worked.cases if self._referee.fits(case) else self._worked.misfits).append(case)

    def jump_about(self) -> None:
        shift, tally = self._shift, self._worked.tally
        sweep = sweep_for(from_chair(shift.board, 0), shift.readings, shift.seed)
        tally["planned"] = len(sweep.sketches) * len(shift.places)
        costs = accumulate(len(sketch.pops) * len(shift.places) for sketch in sweep.sketches)
        affordable = sum(cost <= shift.most_cases for cost in costs)
        posted: list[Case] = []
        for at in range(0, affordable, _SLICE):
            # The engine answers one slice while the next is staged.
            places = range(at, min(at + _SLICE, affordable))
            staged = [(sweep.staged(place), sweep.sketches[place].pops) for place in places]
            earlier, posted = posted, [] if self._is_late(len(posted)) else self._post(staged)
            for case in self._driver.collect(earlier):
                self.judge(case)
            if tally["late"]:
                break
        for case in self._driver.collect(posted):
            self.judge(case)

    def _post(self, staged: Sequence[tuple[Position | None, Sequence[int]]]) -> list[Case]:
        tally, posted = self._worked.tally, []
        for board, first in self._shift.places:
            steps = []
            for position, pops in staged:
                if position is None:
                    tally["unproved"] += 1
                    continue
                position = renumbered(position, -first)
                kept = self._unskipped(board, position, pops)
                tally["covered" if kept else "skipped"] += 1
                steps += [(position, pop) for pop in kept]
            posted += self._driver.post(board, steps)
        return posted

    def go_on_tour(self) -> None:
        shift, tally = self._shift, self._worked.tally
        plan = _plan_for(replace(shift, places=shift.places[:1], usual_cases=0, most_cases=0))
        tally["planned"] = plan.planned * len(shift.places)
        if not shift.most_cases:
            return
        for cause, amount in plan.unstaged().items():
            tally[cause] += amount * len(shift.places)
        for stops in plan.games():
            for place in shift.places:
                if not self._play(place, stops, plan.goals):
                    return

    def _play(self, place: Place, stops: Sequence[Stop], goals: Sequence[Goal]) -> bool:
        """A game that the engine leaves is begun again. Returns whether there is room for more."""
        tally, at, strikes = self._worked.tally, 0, 0
        while at < len(stops):
            if self._asked >= self._shift.most_cases or self._is_late():
                return False
            route = self._open(place, stops[at].position) if strikes < _STRIKES else None
            way = [] if route is None else [stops[at]._replace(steps=route), *stops[at + 1 :]]
            legs, ends, verdicts = self._legs(place, way, goals)
            done = self._driver.lead(legs)
            reached = sum(end <= done for end in ends)
            for verdict in verdicts[:reached]:
                tally.update(verdict)
            if not reached:
                is_walled_off = route is None and strikes < _STRIKES and self._shift.steering.skips
                tally["skipped" if is_walled_off else "missed"] += len(goals[stops[at].goal][1])
            if self._shift.is_doubted or self._worked.misfits:
                strikes = 0 if reached else strikes + 1
            at += reached or 1
        return True

    def _open(self, place: Place, target: Position) -> list[Step] | None:
        """Begin a game, and find the way from the opening that the engine chose."""
        shift, driver = self._shift, self._driver
        driver.begin(place.board, 0)
        opening = renumbered(driver.position, place.first)
        if opening.turn not in self._rewinders:
            avoids = shift.steering.test_on(shift.board, shift.readings)
            self._rewinders[opening.turn] = Rewinder(self._game, avoids, opening.turn)
        if opening != self._game.opening(opening.turn):
            return None
        return self._rewinders[opening.turn].route(target)

    def _legs(
        self, place: Place, stops: Sequence[Stop], goals: Sequence[Goal]
    ) -> tuple[list[Leg], list[int], list[list[str]]]:
        """With, for each stop, the number of legs before it and what becomes of its situations."""
        legs, ends, verdicts, asks = list[Leg](), [], [], list[int]()
        trusted = not self._shift.is_doubted and not self._worked.misfits
        for steps, target, goal in stops:
            outcomes = [*(step.position for step in steps), target][1:]
            for step, outcome in zip(steps, outcomes, strict=True):
                is_forced = trusted and len(self._game.successors(*step)) == 1
                asks = asks if step.pop in asks else [*asks, step.pop]
                outcome = renumbered(visible(outcome), -place.first)
                legs.append(Leg(asks, step.pop, outcome, is_forced))
                asks = []
            here = renumbered(target, -place.first)
            wanted = [self._unskipped(place.board, here, pops) for pops in goals[goal][1]]
            asks = sorted(set().union(*wanted))
            ends.append(len(legs))
            verdicts.append(["covered" if pops else "skipped" for pops in wanted])
        return [*legs, Leg(asks)], ends, verdicts

    def _unskipped(self, board: Board, position: Position, pops: Sequence[int]) -> Sequence[int]:
        skips, kept = self._shift.steering.skips, []
        if not skips:
            return pops
        met_by = skips.met_on(board, self._shift.readings)
        for pop in pops:
            if met := met_by(position, pop):
                self._worked.skipped[tuple(met)] += 1
            else:
                kept.append(pop)
        return kept

    @property
    def _asked(self) -> int:
        return len(self._worked.cases) + len(self._worked.misfits)

    def _is_late(self, posted: int = 0) -> bool:
        """Stretching the budget must not cost a slow engine its verdict."""
        if (
            self._asked + posted < self._shift.usual_cases
            or self._driver.client.has_time_to_spare()
        ):
            return False
        tally = self._worked.tally
        tally["late"] = tally["planned"] - (tally.total() - tally["planned"])
        return True


class _Plan:
    """A tour of one board, made as far as it is needed."""

    def __init__(self, shift: Shift) -> None:
        self._shift, board = shift, shift.board
        movers: dict[Board, list[int]] = defaultdict(list)
        for mover in range(board.players):
            chair = in_order_from(board, mover)
            movers[chair if shift.steering.skips.name_seats else from_chair(chair, 0)].append(mover)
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
                elif sweep_for(from_chair(chair, 0), shift.readings, shift.seed).staged(place):
                    self._unstaged["skipped" if shift.steering.skips else "missed"] += 1
                else:
                    self._unstaged["unproved"] += 1
            for position, pops in pops_at.items():
                wanted |= {renumbered(position, -mover): len(self.goals) for mover in movers}
                self.goals.append((position, pops))
        return wanted


_plan_for = lru_cache(maxsize=4)(_Plan)
