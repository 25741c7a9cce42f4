"""The gate from end to end: connect, ask, and decide."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from popcheck.checks.explore.argument import decide_can_finish
from popcheck.checks.garbage import collecting_seldom
from popcheck.checks.gate.cases.boundaries import can_apply
from popcheck.checks.gate.cases.campaign import Campaign
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.diagnosis import Diagnosis, exhibit_of
from popcheck.checks.gate.judge.coverage import coverage_of
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, shows_a_win
from popcheck.checks.gate.limits import DEFAULT_TIME_LIMIT
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import EngineError, EngineTimeoutError, Link
from popcheck.checks.gate.remarks import adapter_slips, gaps_in_the_sweep, hidden_by_choices
from popcheck.checks.gate.results import Breakdown, EngineResult, GateVerdict
from popcheck.checks.gate.seatings import seatings
from popcheck.checks.results import Finding, Progress, quietly
from popcheck.model import QUESTIONS, Board, Game
from popcheck.model.rules.readings import Choices
from popcheck.spec.catalogue import catalogue
from popcheck.spec.setup import Setup

_MOST_COMBINATIONS, _SECONDS_FOR_COMBINATIONS = 24, 60
_can_finish = lru_cache(maxsize=64)(decide_can_finish)


def converse(
    connect: Callable[[], Link], time_limit: float, talk: Callable[[Client], EngineResult]
) -> EngineResult:
    """Greet an engine, talk to it, and end it whatever happens."""
    link, engine = None, {}
    try:
        link = connect()
        client = Client(link, time_limit)
        engine = {"name": client.name, "mode": client.mode, "offers": client.offers}
        result = talk(client)
    except EngineError as error:
        result = not_started(str(error))
    finally:
        stderr = link.close() if link else ""
    breakdown = result.breakdown and replace(result.breakdown, stderr=stderr)
    readings = result.readings or dict.fromkeys(QUESTIONS, ())
    return replace(result, engine=engine, breakdown=breakdown, readings=readings)


def not_started(cause: str) -> EngineResult:
    return EngineResult("unknown", "the check could not start", breakdown=Breakdown(cause))


def refusal(size: Board) -> EngineResult:
    return not_started(
        f"the engine refused every seating offered on the {size.size}. If it plays another size, "
        "name that with --track, --lane and --pieces, as in --track 40"
    )


def broken_off(error: EngineError, driver: Driver, inference: Inference) -> EngineResult:
    awaited, referee = driver.awaited, inference.referee
    exhibit = exhibit_of(referee, awaited) if awaited and referee.is_live(awaited) else None
    breakdown = Breakdown(str(error), exhibit=exhibit)
    if isinstance(error, EngineTimeoutError) and inference.failed_at is None:
        return EngineResult("unknown", "the engine ran out of time", breakdown=breakdown)
    return EngineResult("fail", "the engine stopped keeping to the protocol", breakdown=breakdown)


@dataclass(frozen=True)
class Gate:
    setup: Setup
    allowed: Choices
    budget: int | None = None
    seed: int = 0
    time_limit: float = DEFAULT_TIME_LIMIT
    progress: Progress = quietly

    def judge(self, connect: Callable[[], Link]) -> EngineResult:
        with collecting_seldom():
            return converse(connect, self.time_limit, self._examine)

    def _examine(self, client: Client) -> EngineResult:
        offered = seatings(self.setup)
        boards = tuple(board for board in offered if client.accepts(board))
        if not boards:
            return replace(refusal(self.setup.size), refused=tuple(offered))
        inference = Inference(self.allowed, complete=client.offers == "all")
        driver = Driver(client, boards[0], inference.observe)
        campaign = Campaign(driver, inference, boards, self.budget, self.seed)
        try:
            campaign.run(self.progress)
        except EngineError as error:
            result = broken_off(error, driver, inference)
            result = replace(result, failures=Diagnosis(inference, None).failures())
        else:
            driver.observe = lambda _case: None
            result = self._decide(inference, driver, min(boards, key=lambda b: b.players))
        counts, breaches = coverage_of(inference.referee, inference.cases)
        coverage = {
            rule: counts[rule]
            for rule in catalogue().rules
            if rule in counts
            and (counts[rule] or can_apply(boards[0], inference.referee.readings, rule))
        }
        combination = result.combination or inference.referee.readings
        warnings = self._warnings(inference, breaches, coverage) if result.verdict == "pass" else ()
        if result.failures:
            warnings = tuple(adapter_slips(inference, replays=not driver.can_jump))
        sweep = {key: campaign.sweep[key] for key in ("planned", "covered", "unproved", "missed")}
        return replace(
            result,
            reason=result.reason + gaps_in_the_sweep(sweep) * (result.verdict == "pass"),
            cases=len(inference.cases),
            coverage=coverage,
            combination=dict(combination),
            boards=boards,
            refused=tuple(board for board in offered if board not in boards),
            sources=dict(campaign.sources),
            sweep=sweep,
            warnings=warnings,
        )

    def _decide(self, inference: Inference, driver: Driver, board: Board) -> EngineResult:
        readings = inference.consistent_readings()
        if inference.failed_at is not None:
            failures = Diagnosis(inference, driver).failures()
            reason = "no allowed combination of readings explains the engine's answers"
            return EngineResult("fail", reason, readings=readings, failures=failures)
        self.progress("Checking that the game can be finished")
        verdict, reason, game, finding = _finishable(inference, board)
        if verdict == "pass" and not shows_a_win(inference.cases):
            verdict, reason = "unknown", "no answer was wrong, but the engine never won a game"
        return EngineResult(
            verdict, reason, readings=readings, combination=game.readings, can_finish=finding
        )

    def _warnings(
        self, inference: Inference, breaches: dict[str, Case], coverage: dict[str, int]
    ) -> tuple[str, ...]:
        referee, warnings = inference.referee, []
        for name, case in breaches.items():
            promise = self.setup.say(catalogue().properties[name])
            word = Game(case.board, referee.readings).word(referee.states(case)[0])
            warnings.append(
                f"The engine's readings do not keep {name} ({promise}) See {word} with pop "
                f"{case.pop}, seats {','.join(map(str, case.board.seats))}."
            )
        warnings += hidden_by_choices(referee)
        if unused := [rule for rule, cases in coverage.items() if not cases]:
            warnings.append(f"These rules took part in no case: {', '.join(unused)}.")
        return tuple(warnings)


def _finishable(inference: Inference, board: Board) -> tuple[GateVerdict, str, Game, Finding]:
    tried: list[tuple[Game, Finding]] = []
    combinations, deadline = inference.combinations(), time.monotonic() + _SECONDS_FOR_COMBINATIONS
    for readings in islice(combinations, _MOST_COMBINATIONS):
        game = Game(board, readings)
        finding = _can_finish(game)
        if finding.verdict in ("proved", "tested"):
            return "pass", "one combination of readings explains every answer", game, finding
        tried.append((game, finding))
        if time.monotonic() > deadline:
            break
    if all(finding.verdict == "refuted" for _, finding in tried) and not any(combinations):
        reason = "the readings that explain the engine's answers leave games that nobody can win"
        return "fail", reason, *tried[0]
    reason = "no answer was wrong, but the game was not shown to be finishable under its readings"
    return "unknown", reason, *tried[0]
