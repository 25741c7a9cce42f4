"""The order in which cases are put to an engine, and how the budget is shared among them.

The readings are learnt first, and only from positions that the engine's own answers led to: what
a number means, and what can be reached, depend on them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, cycle, zip_longest
from random import Random
from typing import NamedTuple

from popcheck.checks.gate.cases.boundaries import boundaries, witness
from popcheck.checks.gate.cases.crowds import crowds
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.games import Games
from popcheck.checks.gate.cases.rewind import route_to
from popcheck.checks.gate.cases.sweep import ALL_POPS, Sketch, Sweep, sweep_for
from popcheck.checks.gate.cases.tour import Goal, Tally, tour
from popcheck.checks.gate.judge.best_fit import refit
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import shows_a_win
from popcheck.checks.gate.limits import DEFAULT_BUDGET, MOST_CASES_TO_FINISH_THE_SWEEP
from popcheck.checks.gate.seatings import from_chair, one_order_each, renumbered
from popcheck.checks.results import Progress
from popcheck.model import Board, Game, Step
from popcheck.model.position import BLANK

_LEARNING_CASES = 1500
_CASES_PER_SEATING = 60
_CASES_TO_CONFIRM_A_HOUSE_RULE = 8000
_CASES_TO_SEE_A_WIN = 12_000
_CASES_TO_PLACE_BLAME = 1500
_ROUNDS_TO_PLACE_BLAME = 5
_WITNESSES_PER_READING = 3
_SWEEP_SLICE = 64
_CASES_PER_CROWD = 600
# The share of the budget that may be spent by the end of a stage.
_UNTIL_CROWDS, _UNTIL_REPLAY_GAMES, _UNTIL_SWEEP, _UNTIL_REPLAY_SWEEP = 0.1, 0.35, 0.85, 0.95
_STAGE_NAMES = {
    "runs": "runs of the same pop",
    "games": "whole games",
    "witnesses": "cases that tell readings apart",
    "boundaries": "the boundary of each rule",
    "hypothesis": "crowded positions",
    "sweep": "every seat, cell and pop",
}


class Chair(NamedTuple):
    board: Board
    mover: int
    sweep: Sweep


class Campaign:
    def __init__(
        self,
        driver: Driver,
        inference: Inference,
        boards: Sequence[Board],
        budget: int | None,
        seed: int,
    ) -> None:
        self._driver, self._inference, self._seed = driver, inference, seed
        self._budget = budget or DEFAULT_BUDGET
        share = _UNTIL_SWEEP if driver.can_jump else _UNTIL_REPLAY_SWEEP
        self._until_sweep = share if budget else MOST_CASES_TO_FINISH_THE_SWEEP / self._budget
        # Readings are learnt on the first board, and routes are easiest to find with few players.
        first = min(boards, key=lambda board: board.players)
        self._boards = list(dict.fromkeys((first, *boards)))
        self._chief = one_order_each(self._boards)
        self._random = Random(seed)
        self._games = Games(driver, inference, self._random)
        self.sources: Counter[str] = Counter()
        """How many cases each kind of search contributed."""
        self.sweep: Counter[str] = Counter()
        """How many sketches were planned, covered, missed, and never staged (`unproved`)."""

    def run(self, progress: Progress) -> None:
        jumps = self._driver.can_jump
        stages: list[tuple[str, Callable[[], None]]] = [
            ("runs", self._runs),
            ("games", self._learn),
            ("witnesses", self._witnesses),
            ("boundaries", self._boundaries),
            ("games", self._visit_every_seating),
            ("hypothesis", self._crowds),
            ("games", lambda: self._play(self._chief, 0 if jumps else _UNTIL_REPLAY_GAMES)),
            ("sweep", self._sweep),
            ("games", lambda: self._play(self._boards, 1)),
            ("games", self._play_for_a_win),
            ("witnesses", self._witnesses),
        ]
        for source, stage in stages:
            if self._goes_on():
                if source not in self.sources:
                    progress(f"Asking the engine: {_STAGE_NAMES[source]}")
                self._count(source, stage)
        if self._inference.misfits:
            progress("Finding the readings that fit best")
            self._count("games", self._place_blame)

    def _count(self, source: str, stage: Callable[[], None]) -> None:
        before = len(self._inference.cases)
        try:
            stage()
        finally:
            self.sources[source] += len(self._inference.cases) - before

    def _goes_on(self, share: float | None = None) -> bool:
        inference = self._inference
        asked, failed_at = len(inference.cases), inference.failed_at
        if inference.misfits or (failed_at and asked > failed_at + _CASES_TO_CONFIRM_A_HOUSE_RULE):
            return False
        return share is None or asked < share * self._budget

    def _for_cases(self, amount: int) -> Callable[[], bool]:
        last = len(self._inference.cases) + amount
        return lambda: len(self._inference.cases) < last

    def _play_for(self, board: Board, amount: int) -> None:
        has_room = self._for_cases(amount)
        while has_room() and self._goes_on():
            self._games.play(board, lambda: has_room() and self._goes_on())

    def _runs(self) -> None:
        face = int(self._inference.defaults["entry-face"])
        for pop in sorted(ALL_POPS, key=lambda pop: pop != face):
            self._games.repeat(self._boards[0], pop)

    def _learn(self) -> None:
        self._play_for(self._boards[0], _LEARNING_CASES)

    def _visit_every_seating(self) -> None:
        for board in self._boards:
            self._play_for(board, _CASES_PER_SEATING)

    def _play(self, boards: Sequence[Board], share: float) -> None:
        order = cycle(self._random.sample(boards, len(boards)))
        while self._goes_on(share):
            self._games.play(next(order), lambda: self._goes_on(share))

    def _play_for_a_win(self) -> None:
        """No engine passes without one, and a small budget must not be the reason."""
        board, has_room = self._boards[0], self._for_cases(_CASES_TO_SEE_A_WIN)
        while has_room() and self._goes_on() and not shows_a_win(self._inference.cases):
            self._games.play(board, lambda: has_room() and self._goes_on())

    def _witnesses(self) -> None:
        inference, board = self._inference, self._boards[0]
        tried: Counter[tuple[str, str]] = Counter()
        # Later answers only rule rivals out, so those that had no witness need no second look.
        while waiting := [p for p in inference.unsettled() if tried[p] < _WITNESSES_PER_READING]:
            if not self._goes_on():
                return
            ours, rival = inference.referee, inference.rival(*waiting[0])
            step = rival and witness(board, ours.readings, rival.readings, ours.complete)
            tried[waiting[0]] += 1 if step else _WITNESSES_PER_READING
            if step and self._driver.walk_to(board, ours.readings, step.position):
                self._driver.ask([step.pop])
            elif step and self._driver.can_jump and inference.referee is ours:
                self._visit(board, [(step.position, [step.pop])])

    def _boundaries(self) -> None:
        board, referee = self._boards[0], None
        while referee is not self._inference.referee and self._goes_on():
            referee = self._inference.referee
            self._visit(board, [(p, ALL_POPS) for p in boundaries(board, referee.readings)])

    def _crowds(self) -> None:
        if not self._goes_on(_UNTIL_CROWDS):
            return
        drawn = crowds(1 + self._budget // _CASES_PER_CROWD, self._seed)
        for crowd, board in zip(drawn, cycle(self._chief)):
            if self._goes_on(_UNTIL_CROWDS):
                readings = self._inference.referee.readings
                position = crowd.on(Game(board, readings))
                if route_to(board, readings, position) is not None:
                    self._visit(board, [(position, ALL_POPS)])

    def _sweep(self) -> None:
        referee = None
        while referee is not self._inference.referee and self._goes_on():
            referee = self._inference.referee
            readings = referee.readings
            chairs = [
                Chair(board, mover, sweep_for(from_chair(board, mover), readings, self._seed))
                for board in self._chief
                for mover in range(board.players)
            ]
            self.sweep = Counter(planned=sum(len(chair.sweep.sketches) for chair in chairs))
            parts = self._slices(chairs) if self._driver.can_jump else self._tours(chairs)
            while referee is self._inference.referee and self._may_sweep():
                if (tally := next(parts, None)) is None:
                    break
                self.sweep.update(tally)

    def _may_sweep(self) -> bool:
        """Stretching the budget must not cost a slow engine its verdict."""
        unhurried = self._goes_on(1) or self._driver.client.has_time_to_spare()
        return unhurried and self._goes_on(self._until_sweep)

    def _staged(self, chair: Chair, sketches: Sequence[Sketch]) -> list[Goal]:
        staged = [(chair.sweep.stage(sketch), sketch.pops) for sketch in sketches]
        goals: list[Goal] = [(renumbered(p, -chair.mover), pops) for p, pops in staged if p]
        self.sweep["unproved"] += len(staged) - len(goals)
        return goals

    def _slices(self, chairs: Sequence[Chair]) -> Iterator[Tally]:
        """Slice by slice over all chairs, so that a small budget is spread over all of them."""
        for at in range(0, max(len(chair.sweep.sketches) for chair in chairs), _SWEEP_SLICE):
            for chair in chairs:
                goals = self._staged(chair, chair.sweep.sketches[at : at + _SWEEP_SLICE])
                self._visit(chair.board, goals)
                yield {"covered": len(goals)}

    def _tours(self, chairs: Sequence[Chair]) -> Iterator[Tally]:
        """Fewest players first, since each one more costs a case in every round."""
        for players in sorted({chair.board.players for chair in chairs}):
            goals: dict[Board, list[Goal]] = defaultdict(list)
            for chair in chairs:
                if chair.board.players == players:
                    goals[chair.board] += self._staged(chair, chair.sweep.sketches)
            readings = self._inference.referee.readings
            tours = [tour(self._driver, board, readings, own) for board, own in goals.items()]
            # A game on each board in turn, so that a small budget is spread over all of them.
            for games in zip_longest(*tours, fillvalue=()):
                yield from chain.from_iterable(games)

    def _visit(self, board: Board, goals: Sequence[Goal]) -> None:
        """Ask about positions that the candidate can reach."""
        driver, referee = self._driver, self._inference.referee
        if driver.can_jump:
            direct = [goal for goal in goals if goal[0].memory == BLANK]
            goals = [goal for goal in goals if goal[0].memory != BLANK]
            self._jump(board, (Step(position, pop) for position, pops in direct for pop in pops))
        for position, _ in goals:
            if referee is not self._inference.referee or not self._goes_on():
                break
            if driver.walk_to(board, referee.readings, position):
                driver.ask(ALL_POPS)
                self._games.novelty(board).mark(position)

    def _jump(self, board: Board, steps: Iterable[Step]) -> None:
        inference, referee = self._inference, self._inference.referee
        for case in self._driver.jump(board, list(steps)):
            if referee.fits(case):
                inference.cases.append(case)
                continue
            # The engine's own readings may not lead here. If so, the way here shows it first.
            if not inference.misfits:
                self._driver.walk_to(board, referee.readings, case.position)
            if inference.referee is referee:
                inference.observe(case)
            if inference.referee is not referee:
                return

    def _place_blame(self) -> None:
        """Play on past the faults, until more answers no longer change the best fit."""
        for round_number in range(_ROUNDS_TO_PLACE_BLAME):
            has_room = self._for_cases(_CASES_TO_PLACE_BLAME)
            while has_room():
                self._games.play(self._random.choice(self._chief), has_room)
            if not refit(self._inference) and (round_number or not self._inference.departures):
                return
