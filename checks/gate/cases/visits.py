"""Asking about positions that the gate has made up, and that no answer has led to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice

from popcheck.checks.gate.cases.driver import Driver, Leg, legs_of
from popcheck.checks.gate.cases.games import Games
from popcheck.checks.gate.cases.pairwise import Sample
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case
from popcheck.checks.routes.rewind import Rewinder
from popcheck.model import Board, Position, Step
from popcheck.model.position import BLANK

_MOST_GUESSES, _SAMPLES_AT_ONCE = 150, 100


class Visits:
    def __init__(self, driver: Driver, inference: Inference, games: Games) -> None:
        self._driver, self._inference, self._games = driver, inference, games
        self._rewinder_for = cache(Rewinder)

    def visit_if_reached(self, board: Board, position: Position) -> None:
        rewinder = self._rewinder_for(self._inference.referee.game_on(board))
        if rewinder.reaches(position, _MOST_GUESSES):
            self.visit(board, [position], board.faces)

    def visit_one_of(self, board: Board, positions: Iterable[Position], pop: int) -> None:
        """The first to which a game is found."""
        rewinder = self._rewinder_for(self._inference.referee.game_on(board))
        self.visit(board, [*islice(filter(rewinder.reaches, positions), 1)], [pop])

    def visit(self, board: Board, positions: Sequence[Position], pops: Sequence[int]) -> None:
        """Ask about positions that the candidate can reach."""
        driver, referee = self._driver, self._inference.referee
        if driver.can_jump:
            direct = [Step(p, pop) for p in positions if p.memory == BLANK for pop in pops]
            positions = [position for position in positions if position.memory != BLANK]
            self._jump({board: direct})
        for position in positions:
            if referee is self._inference.referee and driver.walk_to(board, position):
                driver.ask(pops)
                self._games.novelty(board).mark(position)

    def visit_samples(self, samples: Sequence[Sample], goes_on: Callable[[], bool]) -> None:
        """Ask a position engine every pop at each. It may count within a turn as it likes."""
        driver = self._driver
        for at in range(0, len(samples), _SAMPLES_AT_ONCE):
            direct: dict[Board, list[Step]] = defaultdict(list)
            for board, lead_in, position in samples[at : at + _SAMPLES_AT_ONCE]:
                if not goes_on():
                    return
                if lead_in:
                    driver.start_at(board, lead_in[0].position)
                    driver.lead([*legs_of(lead_in, position), Leg(board.faces)])
                else:
                    direct[board] += (Step(position, pop) for pop in board.faces)
            if goes_on():
                self._jump(direct)

    def _jump(self, steps: Mapping[Board, Iterable[Step]]) -> None:
        fitting, wrong, fits = list[Case](), list[Case](), self._inference.referee.fits
        posted = [case for board, it in steps.items() for case in self._driver.post(board, it)]
        for case in self._driver.collect(posted):
            (fitting if fits(case) else wrong).append(case)
        self.take_in(fitting, wrong)

    def take_in(self, fitting: Iterable[Case], mismatches: Iterable[Case]) -> None:
        """Record answers that were already compared with the present candidate."""
        inference, referee = self._inference, self._inference.referee
        inference.cases += fitting
        for case in mismatches:
            if self._driver.can_jump and not inference.mismatches:
                # The engine's own readings may not lead here. If so, the way here shows it first.
                if inference.referee is referee:
                    self._driver.walk_to(case.board, referee.states(case)[0])
                if inference.referee is not referee and not self.is_fair_to_ask(case):
                    continue
            inference.observe(case)

    def is_fair_to_ask(self, case: Case) -> bool:
        referee = self._inference.referee
        return referee.is_live(case) and (
            referee.fits(case)
            or self._driver.route_to(case.board, referee.states(case)[0]) is not None
        )
