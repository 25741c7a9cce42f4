"""Putting one case to an engine again: for a user, and to try each rerun before it is printed."""

import time
from collections.abc import Callable
from dataclasses import replace

from popcheck.checks.gate.cases.determinism import PICKS_TO_REPEAT_ONE, DeterminismCheck
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.via import Way, read_via, retrace
from popcheck.checks.gate.conversation import broken_off, converse, refusal
from popcheck.checks.gate.diagnosis import exhibit_of, inconsistency
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.inference import Inference, allowed_readings
from popcheck.checks.gate.judge.referee import Case
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import EngineError, Link
from popcheck.checks.gate.results import Blame, EngineFailure, EngineResult, Exhibit
from popcheck.model import Game, Step
from popcheck.model.rules.readings import only, spell
from popcheck.spec.setup import Setup

Connect = Callable[[], Link]


def judge_one(
    setup: Setup, position: str, pop: int, via: str | None, connect: Connect, time_limit: float
) -> EngineResult:
    game = setup.game_for(position)
    step, way = Step(game.position(position), pop), None if via is None else read_via(via, game)
    game.outcomes(*step)
    began = time.monotonic()
    result, case = _put(setup, game, step, way, connect, time_limit)
    result = replace(result, seconds=time.monotonic() - began)
    if case is None or result.verdict != "fail" or result.is_inconsistent:
        return result
    fair = Inference(allowed_readings(setup), complete=result.engine["offers"] == "all")
    fair.observe(case)
    if fair.has_failed:
        return result
    changes = spell(fair.referee.readings.differences(game.readings), " --reading ")
    reason = (
        "the answer to this case is wrong under the readings in force. Taken alone, it fits "
        f"another that the text admits: if the engine means that, add --reading {changes}"
    )
    return replace(result, reason=reason)


def with_reruns_tried(
    setup: Setup, result: EngineResult, connect: Connect, time_limit: float
) -> EngineResult:
    """Put each failing case to a new process. A right answer there shows leftover state."""

    def rerun(exhibit: Exhibit) -> tuple[EngineResult, Case | None]:
        way = read_via(exhibit.via, exhibit.game) if exhibit.via else None
        step = Step(exhibit.position, exhibit.pop)
        return _put(setup, exhibit.game, step, way, connect, time_limit)

    if (breakdown := result.breakdown) and breakdown.exhibit:
        repeats = rerun(breakdown.exhibit)[0].breakdown is not None
        result = replace(result, breakdown=replace(breakdown, repeats=repeats))
    failures = []
    for failure in result.failures:
        again, case = rerun(failure.exhibit) if failure.rerun == "case" else (result, None)
        if case and again.verdict == "pass" and not _is_sent_alike(failure.exhibit, case):
            failures.append(replace(failure, rerun="run"))
            continue
        # An engine may answer otherwise because it is now told the board that it seemed to have.
        is_same_board = not any(it.board for it in result.failures)
        if case and again.verdict == "pass" and is_same_board and not result.is_inconsistent:
            problem = "the engine gives another answer when it is started afresh"
            other = replace(failure.exhibit, got=case.answer)
            found = EngineFailure(
                Blame("inconsistent", problem, ""), failure.exhibit, other=other, rerun=""
            )
            return replace(result, failures=(found,))
        # Of an engine that cannot be started twice, nothing is known.
        shows = not again.started or (case is not None and again.verdict == "fail")
        failures.append(failure if shows or failure.rerun != "case" else replace(failure, rerun=""))
    return replace(result, failures=tuple(failures))


def _is_sent_alike(exhibit: Exhibit, case: Case) -> bool:
    """Another way to a position may leave the engine with other counters."""
    shown = exhibit.position.memory
    return (exhibit.sent or shown) == (case.sent or shown)


def _put(
    setup: Setup, asked: Game, step: Step, way: Way | None, connect: Connect, time_limit: float
) -> tuple[EngineResult, Case | None]:
    answered: list[Case] = []

    def examine(client: Client, played: Setup) -> EngineResult:
        game = Game(replace(asked.board, places=played.size.places), asked.readings)
        if not client.accepts(game.board):
            return refusal(client, game.board)
        inference = Inference(only(game.readings), complete=client.offers == "all")
        driver = Driver(client, game.board, lambda: game.readings)
        try:
            answered.extend(_ask(driver, inference, game, step, way))
            result = _verdict(driver, inference, answered)
        except EngineError as error:
            result = broken_off(error, driver, inference)
        return replace(result, boards=(game.board,), combination=dict(game.readings))

    return converse(setup, connect, time_limit, examine), next(iter(answered), None)


def _ask(
    driver: Driver, inference: Inference, game: Game, step: Step, way: Way | None
) -> list[Case]:
    """The answer, or none if the position is not reached. Of several picks, a wrong one wins."""
    board, position, referee = game.board, step.position, inference.referee
    in_play = bool(way and retrace(driver, board, way, position))
    if not in_play and not (driver.can_jump and game.is_fresh(position.memory)):
        in_play = driver.walk_to(board, position)
    if not in_play and not (driver.can_jump and driver.route_to(board, position) is not None):
        return []
    for _ in range(1 if referee.complete else PICKS_TO_REPEAT_ONE):
        cases = driver.ask([step.pop]) if in_play else driver.jump(board, [step])
        if not referee.fits(cases[0]):
            break
    return cases


def _verdict(driver: Driver, inference: Inference, answered: list[Case]) -> EngineResult:
    referee = inference.referee
    if not answered:
        return EngineResult("unknown", "no game was found that brings the engine to this position")
    (case,) = answered
    if referee.fits(case):
        reason = "the answer to this one case is right; no other was checked"
        return EngineResult("pass", reason, 1, dict(only(referee.readings)))
    if contradiction := DeterminismCheck(driver, inference).check(case):
        failure = inconsistency(referee, contradiction)
        return EngineResult("fail", "the engine is inconsistent", 1, failures=(failure,))
    failure = EngineFailure(blame_for(referee, case), exhibit_of(referee, case))
    return EngineResult("fail", "the answer to this case is wrong", 1, failures=(failure,))
