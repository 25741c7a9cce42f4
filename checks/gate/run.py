"""The gate from end to end: connect, ask, and decide."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from popcheck.checks.garbage import collecting_seldom
from popcheck.checks.gate import remarks
from popcheck.checks.gate.cases.boundaries import can_apply
from popcheck.checks.gate.cases.campaign import Campaign
from popcheck.checks.gate.cases.copies import Copies
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.conversation import broken_off, converse, described, refusal
from popcheck.checks.gate.diagnosis import Diagnosis, inconsistency
from popcheck.checks.gate.judge.finishing import can_finish, finishable
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import shows_a_win
from popcheck.checks.gate.limits import DEFAULT_TIME_LIMIT
from popcheck.checks.gate.one_case import with_reruns_tried
from popcheck.checks.gate.playthrough import seats_without_a_game
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import EngineError, Link
from popcheck.checks.gate.remedies import with_remedies
from popcheck.checks.gate.results import SWEEP_KEYS, EngineResult
from popcheck.checks.gate.seatings import seatings, seen_by
from popcheck.checks.gate.sitting.run import Sitting
from popcheck.checks.gate.skips import Skips
from popcheck.checks.gate.stopping import UNEXPLAINED, cut_short, results_in_hand
from popcheck.checks.results import Progress, quietly
from popcheck.model import Board, Game
from popcheck.model.rules.readings import Choices
from popcheck.spec.setup import Setup

_CASES_WORTH_A_COPY = 30_000


@dataclass(frozen=True)
class Gate:
    setup: Setup
    allowed: Choices
    budget: int | None = None
    seed: int = 0
    time_limit: float = DEFAULT_TIME_LIMIT
    progress: Progress = quietly
    skips: Skips = field(default_factory=Skips)
    strict: bool = False
    jobs: int = 1
    """How many copies of the engine may run at once."""
    stopped_by: Callable[[], str] | None = None
    """If given, an interruption ends the run with what was found so far, and this says why."""
    must_offer: tuple[str, ...] = ()
    """The capabilities that a lock has."""

    def judge(self, connect: Callable[[], Link], *, starts_afresh: bool = False) -> EngineResult:
        """With `starts_afresh`, each connection is a new process, so reruns can be tried."""
        began = time.monotonic()
        with collecting_seldom():
            result, is_cut_short = self._judged(connect, starts_afresh)
            may_repeat = starts_afresh and not is_cut_short
            if may_repeat and result.is_inconsistent and not result.failures[0].rerun:
                self.progress("Seeing whether a second run repeats that")
                second, _ = replace(self, jobs=1, progress=quietly)._judged(connect, True)
                if second.failures == result.failures:
                    result = replace(result, failures=(replace(result.failures[0], rerun="run"),))
        if result.started and (lost := tuple(it for it in self.must_offer if it not in result.can)):
            reasons = [result.reason] * (result.verdict != "pass") + [remarks.no_longer(lost)]
            result = replace(result, verdict="fail", reason="; ".join(reasons), lost=lost)
        if self.strict and result.verdict == "pass" and result.warnings:
            reason = f"no answer was wrong, but --strict allows no warning ({result.reason})"
            result = replace(result, verdict="fail", reason=reason)
        return replace(result, seconds=time.monotonic() - began)

    def _judged(
        self, connect: Callable[[], Link], starts_afresh: bool
    ) -> tuple[EngineResult, bool]:
        """The result, and whether the run was cut short."""
        is_long = self.budget is None or self.budget >= _CASES_WORTH_A_COPY
        copies = Copies(self.jobs - 1 if is_long else 0, connect, self.time_limit)
        sitting = Sitting(self.setup, self.skips, self.budget, self.seed, self.progress)
        so_far, is_cut_short = list[EngineResult](), False

        def talk(client: Client, setup: Setup) -> EngineResult:
            return replace(self, setup=setup)._examine(client, copies, sitting, so_far)

        try:
            with closing(copies):
                result = converse(self.setup, connect, self.time_limit, talk)
            if starts_afresh and result.started:
                result = with_reruns_tried(self.setup, result, connect, self.time_limit)
                so_far.append(result)
            result = sitting.conclude(result, connect if starts_afresh else None, self.time_limit)
        except KeyboardInterrupt:
            if not (self.stopped_by and so_far):
                raise
            result = sitting.conclude(so_far[-1], None, self.time_limit)
            result, is_cut_short = cut_short(result, self.stopped_by()), True
        if result.is_inconsistent:
            readings = dict.fromkeys(self.allowed, ())
            reason = "the engine is inconsistent, so none of its answers can be trusted"
            result = replace(result, verdict="fail", reason=reason, readings=readings)
        if copies.have_run and (result.is_inconsistent or result.breakdown):
            result = replace(result, warnings=(*result.warnings, remarks.TWO_COPIES))
        return result, is_cut_short

    def _examine(
        self, client: Client, copies: Copies, sitting: Sitting, so_far: list[EngineResult]
    ) -> EngineResult:
        """`so_far` gets each result that could stand for the run, should it be interrupted."""
        offered = seatings(self.setup)
        boards = tuple(board for board in offered if client.accepts(board))
        if not boards:
            return replace(refusal(client, offered[0]), refused=tuple(offered))
        inference = Inference(self.allowed, complete=client.offers == "all")
        inference.fit_the_board(boards[0])
        driver = Driver(client, boards[0], lambda: inference.referee.readings)
        campaign = Campaign(driver, inference, boards, self.skips, copies, self.budget, self.seed)
        smallest = _smallest(boards)

        def meanwhile() -> None:
            from popcheck.checks.gate.judge.coverage import program_for

            if copies.have_run and inference.referee.complete and not inference.has_failed:
                can_finish(Game(smallest, inference.referee.readings))
                for board in boards:
                    program_for(seen_by(board, 0), inference.referee.readings)

        def counted(result: EngineResult) -> EngineResult:
            met = Counter[str]()
            for conditions, cases in campaign.skipped.items():
                met.update(dict.fromkeys(conditions, cases))
            if spoilt := tuple(campaign.spoilt_saves[:1]):
                reason = result.reason if result.failures else "loading a saved game changes it"
                result = replace(
                    result, verdict="fail", reason=reason, failures=result.failures + spoilt
                )
            return replace(
                described(result, self.setup, client),
                cases=len(inference.cases),
                combination=dict(result.combination or inference.referee.readings),
                boards=boards,
                refused=tuple(board for board in offered if board not in boards),
                sources=dict(campaign.sources),
                sweep={key: campaign.sweep[key] for key in SWEEP_KEYS},
                is_sweep_cut_short=campaign.is_sweeping,
                skipped=campaign.skipped.total(),
                skips={condition: met[condition] for condition in self.skips.conditions},
            )

        try:
            try:
                campaign.run(self.progress, meanwhile)
                if not campaign.determinism.contradiction:
                    sitting.examine(client, inference, boards)
                result = self._decide(campaign, inference, driver, boards)
            except EngineError as error:
                result = broken_off(error, driver, inference)
                so_far.append(counted(result))
                result = replace(result, failures=Diagnosis(inference, None).failures())
        except KeyboardInterrupt:
            if self.stopped_by and not so_far:
                self.progress("Stopping, with what was found so far")
                for result in results_in_hand(campaign, inference):
                    so_far.append(counted(result))
            raise
        so_far.append(counted(result))
        return self._with_remarks(so_far[-1], inference, copies)

    def _decide(
        self, campaign: Campaign, inference: Inference, driver: Driver, boards: Sequence[Board]
    ) -> EngineResult:
        board = _smallest(boards)
        reason = UNEXPLAINED
        if contradiction := campaign.determinism.contradiction:
            return EngineResult(
                "fail", reason, failures=(inconsistency(inference.referee, contradiction),)
            )
        unplayed = []
        if self.skips and not inference.has_failed:
            before = len(inference.cases)
            unplayed = seats_without_a_game(driver, inference, boards)
            campaign.sources["games"] += len(inference.cases) - before
        if inference.has_failed:
            self.progress("Finding the simplest case of each fault")
            failures = Diagnosis(inference, driver).failures()
            readings = inference.consistent_readings()
            return EngineResult("fail", reason, readings=readings, failures=failures)
        self.progress("Checking that the game can be finished")
        verdict, reason, game, finding = finishable(inference, board)
        readings, sweep = inference.consistent_readings(), campaign.sweep
        if verdict == "pass" and unplayed:
            verdict, reason = "unknown", remarks.no_whole_game(unplayed)
        elif verdict == "pass" and (
            campaign.skipped.total() > len(inference.cases) or sweep["skipped"] > sweep["covered"]
        ):
            verdict, reason = "unknown", "the skips leave out more than they leave to check"
        elif verdict == "pass" and not shows_a_win(inference.cases):
            verdict, reason = "unknown", "no answer was wrong, but the engine never won a game"
        return EngineResult(
            verdict, reason, readings=readings, combination=game.readings, can_finish=finding
        )

    def _with_remarks(
        self, result: EngineResult, inference: Inference, copies: Copies
    ) -> EngineResult:
        # It needs numpy, for which the first games should not wait.
        from popcheck.checks.gate.judge.coverage import coverage_of

        referee, warnings = inference.referee, list[str]()
        counts, breaches = coverage_of(referee, inference.cases)
        is_pass = result.verdict == "pass"
        coverage = {
            rule: counts[rule]
            for rule in self.setup.rules.reasons
            if rule in counts
            and (counts[rule] or (is_pass and can_apply(result.boards[0], referee.readings, rule)))
        }
        if is_pass:
            warnings += remarks.broken_invariants(self.setup, referee, breaches)
            warnings += remarks.hidden_by_choices(referee)
            warnings += remarks.unchecked(self.setup, result.boards, coverage)
            warnings += remarks.second_copy(copies.errors)
            result = replace(result, reason=result.reason + remarks.what_was_left_out(result))
        elif result.failures:
            warnings += remarks.adapter_slips(inference)
            result = with_remedies(self.setup, result, inference, self.skips)
        if not result.breakdown and not result.is_inconsistent:
            warnings += remarks.idle_skips(result.skips)
        return replace(result, coverage=coverage, warnings=tuple(warnings))


def _smallest(boards: Sequence[Board]) -> Board:
    """The board on which it is decided whether a game can be won."""
    return replace(min(boards, key=lambda board: board.players), places=False)
