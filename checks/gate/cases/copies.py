"""Sharing the sweep with copies of the engine, each run by a worker process.

Workers take shards from the front of the list, and this process from the back. A shard that a
worker cannot finish, for whatever reason, is run here.
"""

import gc
import os
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache, partial
from itertools import compress, count
from operator import attrgetter
from typing import Any

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.shards import Shard, ShardResult
from popcheck.checks.gate.cases.worker import forget_the_plans, run_shard
from popcheck.checks.gate.judge.referee import Case
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import EngineError, Link
from popcheck.checks.parallel import Pool
from popcheck.model import Position
from popcheck.model.rules.readings import only

_NICENESS = 4
_SECONDS_BETWEEN_LOOKS = 0.1
_COLUMNS = ("board", "position", "pop", "answer", "is_echo")
_Packed = tuple[Any, ...]
_copy: Generator[_Packed, Shard, None] | None = None


class Copies:
    def __init__(self, amount: int, connect: Callable[[], Link], time_limit: float) -> None:
        self._amount, self._job = amount, partial(_run_on_the_copy, connect, time_limit)
        self._pool = Pool(amount, _prepare) if amount else None
        self._shards: Sequence[Shard] = ()
        self._futures: dict[int, Future[_Packed | None]] = {}
        self.have_run = False
        self.errors: list[str] = []
        """Why copies stopped that had started well."""

    def begin(self, shards: Sequence[Shard], *, unless_busy: bool = False) -> None:
        """Give the workers these shards in place of any others."""
        if self._amount and shards != self._shards and not (unless_busy and self._shards):
            if self._shards:
                self.close()
            pool = self._pool = self._pool or Pool(self._amount, _prepare)
            self._shards, self.have_run = shards, True
            self._futures = {
                at: pool.submit(partial(self._job, it)) for at, it in enumerate(shards)
            }

    def finish(self, shards: Sequence[Shard], driver: Driver, results: list[ShardResult]) -> None:
        """Fills `results` in the order of the shards."""
        self.begin(shards)
        results += (ShardResult() for _ in shards)
        try:
            for index in reversed(range(len(shards))):
                if index not in self._futures or self._futures[index].cancel():
                    run_shard(shards[index], driver, results[index])
                    if self._amount:
                        forget_the_plans()
            for index, future in list(self._futures.items()):
                # A wait without an end could not be interrupted at a deadline.
                while not future.cancelled() and not wait([future], _SECONDS_BETWEEN_LOOKS).done:
                    pass
                if not future.cancelled() and not self._collect(index, results):
                    run_shard(shards[index], driver, results[index])
        finally:
            for index, future in list(self._futures.items()):
                if future.done() and not future.cancelled():
                    self._collect(index, results)
        self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool, self._futures = None, {}

    def _collect(self, index: int, results: list[ShardResult]) -> bool:
        """Whether the worker that had this shard finished it."""
        try:
            packed = self._futures.pop(index).result()
        except Exception as error:
            self.errors += [str(error)] if isinstance(error, EngineError) else []
            return False
        if packed:
            results[index] = _unpacked(packed)
        return bool(packed)


def _prepare() -> None:
    # Cases have no cycles, and a worker is short-lived.
    gc.disable()
    if sys.platform != "win32":
        # The parent can take over any shard, but nobody can take over its own work.
        os.nice(_NICENESS)


def _run_on_the_copy(
    connect: Callable[[], Link], time_limit: float, shard: Shard
) -> _Packed | None:
    """In a worker, whose first shard starts its copy. None if that failed, or has since stopped."""
    global _copy
    if _copy is None:
        _copy = _serve(connect, time_limit, shard)
        return next(_copy, None)
    with suppress(StopIteration):
        return _copy.send(shard)
    return None


def _serve(
    connect: Callable[[], Link], time_limit: float, shard: Shard
) -> Generator[_Packed, Shard, None]:
    """Start a copy, and yield the result of each shard that is sent in."""
    link = driver = None

    def end(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if link:
            link.close()
        # Freeing every case one by one would keep the parent waiting.
        os._exit(0)

    signal.signal(signal.SIGTERM, end)
    try:
        link = connect()
        client = Client(link, time_limit, shard.readings.rules.counters)
        if client.accepts(shard.rotations[0].board):
            driver = Driver(client, shard.board, lambda: shard.readings)
        while driver:
            run_shard(shard, driver, result := ShardResult())
            forget_the_plans()
            shard = yield _packed(result)
            del result
            if only(shard.readings).setters:
                # Only the count of variables leaves cycles.
                gc.collect()
    except EngineError:
        # An engine that cannot be started twice is no fault.
        if driver:
            raise
    finally:
        if link:
            link.close()
        link = None


def _converted(
    convert: Callable[[Any], Any], positions: list[Any], answers: list[Any]
) -> tuple[list[Any], list[Any]]:
    """With each distinct position converted once, so that equal ones are one object."""
    each = cache(convert)
    whole = cache(lambda answer: tuple(map(each, answer)))
    return [*map(each, positions)], [*map(whole, answers)]


def _packed(result: ShardResult) -> _Packed:
    """The cases as columns of plain, shared tuples, which are pickled many times faster."""
    cases, links = [*result.cases, *result.mismatches], {}
    index: dict[Case, int] = {}

    def place(case: Case) -> int:
        if not index:
            index.update(zip(cases, count()))
        if index.setdefault(case, len(cases)) == len(cases):
            cases.append(case)
        return index[case]

    disputed = [*map(place, result.disputed)]
    # A skipped step is no case, but is part of the way to one. So the list grows meanwhile.
    for at, case in enumerate(cases):
        if case.before or case.is_skipped:
            before = case.before and place(case.before)
            links[at] = before, case.joins_a_game, case.is_skipped, case.sent
    boards, positions, pops, answers, echoes = ([*map(attrgetter(it), cases)] for it in _COLUMNS)
    columns = boards, pops, *_converted(tuple, positions, answers)
    sizes, rest = (len(result.cases), len(result.mismatches)), (result.tally, result.skipped)
    return columns, echoes, links, sizes, disputed, *rest, result.spoilt_saves


def _unpacked(packed: _Packed) -> ShardResult:
    columns, echoes, links, (fitting, wrong), disputed, tally, skipped, spoilt_saves = packed
    boards, pops, *plain = columns
    positions, answers = _converted(partial(tuple.__new__, Position), *plain)
    cases = [*map(Case, boards, positions, pops, answers)]
    for case in compress(cases, echoes):
        case.is_echo = True
    for at, (before, joins, is_skipped, sent) in links.items():
        case = cases[at]
        case.before = None if before is None else cases[before]
        case.joins_a_game, case.is_skipped, case.sent = joins, is_skipped, sent
    return ShardResult(
        cases[:fitting],
        cases[fitting : fitting + wrong],
        tally,
        skipped,
        [cases[at] for at in disputed],
        spoilt_saves,
    )
