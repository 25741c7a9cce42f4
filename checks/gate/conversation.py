"""Starting an engine and ending it, and the results of a conversation that went wrong."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from popcheck.checks.conformance.comparison import DisagreementError, check_game
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.diagnosis import exhibit_of
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.nearest import boards_accepted
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import CAPABILITIES, EngineError, EngineTimeoutError, Link
from popcheck.checks.gate.results import Breakdown, EngineResult
from popcheck.model import Board, Game
from popcheck.spec.setup import Setup


def converse(
    setup: Setup,
    connect: Callable[[], Link],
    time_limit: float,
    talk: Callable[[Client, Setup], EngineResult],
) -> EngineResult:
    """Greet an engine, talk to it about the game that it plays, and end it whatever happens."""
    link = client = None
    try:
        link = connect()
        client = Client(link, time_limit, setup.rules.counters)
        result = talk(client, _as_played_by(client, setup))
        for board in result.boards[:1]:
            check_game(Game(board, setup.readings.replace(result.combination)))
    except DisagreementError as error:
        result = EngineResult("unknown", f"popcheck's own model cannot be trusted here: {error}")
    except EngineError as error:
        result = not_started(str(error))
    finally:
        stderr = link.close() if link else ""
    breakdown = result.breakdown and replace(result.breakdown, stderr=stderr)
    return described(replace(result, breakdown=breakdown), setup, client)


def described(result: EngineResult, setup: Setup, client: Client | None) -> EngineResult:
    """With the engine's greeting, and an entry for each question."""
    engine = {"name": client.name, "mode": client.mode, "offers": client.offers} if client else {}
    readings = result.readings or dict.fromkeys(setup.rules.of_play, ())
    can = tuple(it for it in CAPABILITIES[client.mode] if it in client.can) if client else ()
    return replace(result, engine=engine, can=can, readings=readings)


def _as_played_by(client: Client, setup: Setup) -> Setup:
    if setup.size.places and "places" not in client.can:
        raise EngineError('--places needs an engine whose greeting says "can": ["places"]')
    return replace(setup, size=replace(setup.size, places="places" in client.can))


def not_started(cause: str) -> EngineResult:
    return EngineResult("unknown", "the check could not start", breakdown=Breakdown(cause))


def refusal(client: Client, board: Board) -> EngineResult:
    advice = (
        "If it plays another size, name that with --track, --lane and --pieces, as in --track 40"
    )
    with suppress(EngineError):
        if games := [
            f"{it.name} ({it.board.size})" for it in boards_accepted(client.accepts, board)
        ]:
            advice = f"It accepts the board of {' and of '.join(games)}. Name the game with "
            advice += "--ruleset, or the size with --track, --lane and --pieces"
    return not_started(f"the engine refused every seating offered on the {board.size}. {advice}")


def broken_off(error: EngineError, driver: Driver, inference: Inference) -> EngineResult:
    awaited, referee = driver.awaited, inference.referee
    exhibit = exhibit_of(referee, awaited) if awaited and referee.is_live(awaited) else None
    breakdown = Breakdown(str(error), exhibit=exhibit)
    if isinstance(error, EngineTimeoutError) and not inference.has_failed:
        return EngineResult("unknown", "the engine ran out of time", breakdown=breakdown)
    return EngineResult("fail", "the engine stopped keeping to the protocol", breakdown=breakdown)
