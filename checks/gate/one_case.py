"""Putting one case to an engine again, under the readings in force."""

from collections.abc import Callable
from dataclasses import replace

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.rewind import route_to
from popcheck.checks.gate.cases.via import Way, read_via, retrace
from popcheck.checks.gate.diagnosis import exhibit_of
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.inference import Inference, allowed_readings
from popcheck.checks.gate.judge.referee import Case
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import EngineError, Link
from popcheck.checks.gate.results import EngineResult, Failure
from popcheck.checks.gate.run import broken_off, converse, refusal
from popcheck.model import Game, InputError, Step
from popcheck.model.rules.readings import only, spell
from popcheck.spec.setup import Setup


def judge_one(
    setup: Setup,
    position: str,
    pop: int,
    via: str | None,
    connect: Callable[[], Link],
    time_limit: float,
) -> EngineResult:
    game = setup.game_for(position)
    step, way = Step(game.position(position), pop), None if via is None else read_via(via)
    if step.position.winner is not None:
        raise InputError(f"player {step.position.winner} has already won in this position")

    def examine(client: Client) -> EngineResult:
        if not client.accepts(game.board):
            return refusal(game.board)
        inference = Inference(only(game.readings), complete=client.offers == "all")
        driver = Driver(client, game.board, lambda _case: None)
        try:
            result = _verdict(setup, inference, _ask(driver, game, step, way))
        except EngineError as error:
            result = broken_off(error, driver, inference)
        return replace(result, boards=(game.board,), combination=dict(game.readings))

    return converse(connect, time_limit, examine)


def _ask(driver: Driver, game: Game, step: Step, way: Way | None) -> Case | None:
    board, readings, position = game.board, game.readings, step.position
    if way and retrace(driver, board, way, position):
        return driver.ask([step.pop])[0]
    if driver.can_jump:
        proved = route_to(board, readings, position, thorough=True) is not None
        return driver.jump(board, [step])[0] if proved else None
    return driver.ask([step.pop])[0] if driver.walk_to(board, readings, position) else None


def _verdict(setup: Setup, inference: Inference, case: Case | None) -> EngineResult:
    referee = inference.referee
    if case is None:
        return EngineResult("unknown", "no game was found that brings the engine to this position")
    if referee.fits(case):
        reason = "the answer to this one case is right; no other was checked"
        return EngineResult("pass", reason, 1, only(referee.readings))
    reason = "the answer to this case is wrong"
    fair = Inference(allowed_readings(setup), complete=referee.complete)
    fair.observe(case)
    if fair.failed_at is None:
        changes = spell(fair.referee.readings.differences(referee.readings), " --reading ")
        reason = (
            "one case is judged by the readings in force, and they give another answer. The text "
            f"also admits this one: if it is meant, add --reading {changes}"
        )
    failure = Failure(blame_for(referee, case), exhibit_of(referee, case))
    return EngineResult("fail", reason, 1, failures=(failure,))
