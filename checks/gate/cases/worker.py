"""Working one shift of the sweep: by jumping to each situation, or by touring them in games."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from popcheck.checks.gate.cases.driver import Driver, Leg, Stop
from popcheck.checks.gate.cases.itinerary import Goal, itinerary_for
from popcheck.checks.gate.cases.shifts import Place, Shift, Worked
from popcheck.checks.gate.cases.sweep import sweep_for
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.seatings import game_on, renumbered, seen_by
from popcheck.checks.routes.rewind import Rewinder
from popcheck.model import Board, Position, Step
from popcheck.model.position import visible

_SLICE = 100
_STRIKES = 3


def work(shift: Shift, driver: Driver, worked: Worked) -> None:
    """Fills `worked` as it goes, so that nothing is lost if the engine breaks off."""
    worker = _Worker(shift, driver, worked)
    with driver.off_the_record(worker.judge):
        if driver.can_jump:
            worker.jump_about()
        else:
            worker.go_on_tour()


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
        sweep = sweep_for(seen_by(shift.board, 0), shift.readings, shift.seed)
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
        plan = itinerary_for(replace(shift, places=shift.places[:1], usual_cases=0, most_cases=0))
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
