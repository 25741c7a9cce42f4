"""The gate as a Python function, and as an assertion for a test."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from popcheck.checks.gate.judge.inference import allowed_readings
from popcheck.checks.gate.limits import DEFAULT_TIMEOUT, MAX_BUDGET
from popcheck.checks.gate.lock import Lock
from popcheck.checks.gate.protocol.link import Link, LocalLink
from popcheck.checks.gate.protocol.process import ProcessLink
from popcheck.checks.gate.results import EngineResult
from popcheck.checks.gate.run import Gate
from popcheck.checks.gate.skips import Skips
from popcheck.checks.gate.wording import summary
from popcheck.model import InputError
from popcheck.spec import Ruleset, load_ruleset
from popcheck.spec.setup import Setup


def check_engine(
    engine: object,
    ruleset: Ruleset | str | os.PathLike[str],
    *,
    readings: Mapping[str, str] | None = None,
    lock: str | os.PathLike[str] | None = None,
    track: int | None = None,
    lane: int | None = None,
    pieces: int | None = None,
    seats: Sequence[int] | None = None,
    corners: int | None = None,
    die: int | None = None,
    marks: Mapping[str, Sequence[int]] | None = None,
    skip: str | Sequence[str] = (),
    strict: bool = False,
    budget: int | None = None,
    seed: int = 0,
) -> EngineResult:
    """Gate an engine, as `verify engine` does. Raises `InputError` if an argument is wrong.

    `engine` is a command as a list of words, or an object with `board(track, lane, pieces, seats)`
    and either `outcomes(position, pop)` or `reset()`, `outcomes(pop)` and `choose(pop, index)`.
    An object that picks its own move has the attribute `offers = "one"`.
    """
    if budget is not None and (type(budget) is not int or not 1 <= budget <= MAX_BUDGET):
        raise InputError(f"budget is a number of cases from 1 to {MAX_BUDGET:,}, not {budget!r}")
    skips = [skip] if isinstance(skip, str) else skip
    if not isinstance(skips, Sequence) or not all(isinstance(text, str) for text in skips):
        raise InputError(f"skip is a condition such as 'pop == 1', or a list of them: {skip!r:.40}")
    loaded = ruleset if isinstance(ruleset, Ruleset) else load_ruleset(ruleset)
    locked = None if lock is None else Lock.read(Path(lock))
    size = dict(track=track, lane=lane, pieces=pieces, seats=seats, corners=corners, die=die)  # noqa: C408
    given: dict[str, Any] = {k: v for k, v in {**size, "marks": marks}.items() if v is not None}
    board = loaded.board.resized(**{**(locked.size if locked else {}), **given})
    if board.players < 2:
        raise InputError(f"the gate needs 2 to {board.corners} seats")
    pins = loaded.rules.parse_readings(f"{q}={r}" for q, r in (readings or {}).items())
    setup = Setup(loaded, board, pins, seats=None if seats is None else board.seats)
    if locked:
        setup = locked.applied_to(setup)
        skips = [*locked.skips(setup), *skips]
    setup.require_playable()
    allowed = locked.allowed(setup) if locked else allowed_readings(setup)
    gate = Gate(setup, allowed, budget, seed, skips=Skips.of(skips, setup.rules), strict=strict)
    gate = replace(gate, must_offer=locked.can if locked else ())
    result = gate.judge(partial(_connect, engine), starts_afresh=isinstance(engine, list | tuple))
    return replace(result, summary=summary(setup, result))


def assert_engine_conforms(
    engine: object, ruleset: Ruleset | str | os.PathLike[str], **options: Any
) -> EngineResult:
    """`check_engine`, which raises `AssertionError` with the failures unless the engine passes."""
    __tracebackhide__ = True
    result = check_engine(engine, ruleset, **options)
    if result.verdict != "pass":
        raise AssertionError(result.summary)
    for warning in result.warnings:
        warnings.warn(warning, stacklevel=2)
    return result


def _connect(engine: object) -> Link:
    if isinstance(engine, list | tuple) and engine:
        return ProcessLink([os.fspath(word) for word in engine], DEFAULT_TIMEOUT)
    return LocalLink(engine)
