"""Helper processes, each with a copy of the engine, that work shifts of the sweep.

Helpers take the shifts from the front, and this process from the back. A shift that a helper
cannot finish, for whatever reason, is worked here.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.shifts import Shift, Worked
from popcheck.checks.gate.cases.worker import work
from popcheck.checks.gate.judge.referee import Case
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import EngineError, Link
from popcheck.model import Position
from popcheck.model.position import BLANK

_GRACE, _COURTESY = 5.0, 4


class Crew:
    def __init__(self, helpers: int, connect: Callable[[], Link], time_limit: float) -> None:
        self._start: Callable[[], list[_Helper]] = lambda: [
            _Helper(connect, time_limit) for _ in range(helpers)
        ]
        self._helpers = self._start()
        self._shifts: Sequence[Shift] = ()
        self.has_helped = False
        """Whether a second copy of the engine has been running."""
        self.troubles: list[str] = []
        """How copies broke off that had started well."""

    def begin(self, shifts: Sequence[Shift], *, unless_busy: bool = False) -> None:
        """Set the helpers going, unless they are at these very shifts."""
        if shifts != self._shifts and not (unless_busy and self._shifts):
            if self._shifts:
                self.dismiss()
                self._helpers = self._start()
            self._shifts, self.has_helped = shifts, bool(self._helpers)
            for place, helper in enumerate(self._helpers):
                helper.assign(list(enumerate(shifts))[place :: len(self._helpers)])

    def finish(self, shifts: Sequence[Shift], driver: Driver, results: list[Worked]) -> None:
        """Fills `results` in the order of the shifts."""
        self.begin(shifts)
        results += (Worked() for _ in shifts)
        holders: dict[int, _Helper] = {}
        for index in reversed(range(len(shifts))):
            if helper := next((helper for helper in self._helpers if index in helper.begun), None):
                holders[index] = helper
            else:
                for helper in self._helpers:
                    helper.taken.add(index)
                work(shifts[index], driver, results[index])
        for index, helper in sorted(holders.items()):
            report = helper.reports.get()
            if isinstance(report, bytes):
                results[index] = _unpacked(pickle.loads(report))
            else:
                self.troubles += [report] if report else []
                work(shifts[index], driver, results[index])
        self.dismiss()

    def dismiss(self) -> None:
        for helper in self._helpers:
            helper.end()
        self._helpers = []


class _Helper:
    def __init__(self, connect: Callable[[], Link], time_limit: float) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_help, args=(far_end, connect, time_limit))
        self._process.start()
        far_end.close()
        self.begun: set[int] = set()
        self.taken: set[int] = set()
        """The shifts that this process has begun itself."""
        self.reports: SimpleQueue[bytes | str] = SimpleQueue()
        """For each shift begun, its result or the engine's trouble, which is empty at the start."""
        self._thread: threading.Thread | None = None

    def assign(self, shifts: Sequence[tuple[int, Shift]]) -> None:
        self._thread = threading.Thread(target=self._hand_out, args=(shifts,), daemon=True)
        self._thread.start()

    def end(self) -> None:
        """It ends its engine first."""
        self._process.terminate()
        self._process.join(_GRACE)
        self._process.kill()
        if self._thread:
            self._thread.join()
        self._pipe.close()

    def _hand_out(self, shifts: Sequence[tuple[int, Shift]]) -> None:
        report: bytes | str = b""
        for index, shift in shifts:
            if index in self.taken or isinstance(report, str):
                return
            self.begun.add(index)
            try:
                self._pipe.send(shift)
                report = self._pipe.recv()
            except (EOFError, OSError):
                report = ""
            self.reports.put(report)


def _help(pipe: Connection, connect: Callable[[], Link], time_limit: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Cases have no cycles, and this process is short-lived.
    gc.disable()
    if sys.platform != "win32":
        # The parent can take over any shift, but nobody can take over its own work.
        os.nice(_COURTESY)
    link, driver = None, None
    with suppress(KeyboardInterrupt, EOFError, OSError):
        try:
            shift: Shift = pipe.recv()
            link = connect()
            client = Client(link, time_limit, shift.readings.rules.counters)
            if not client.accepts(shift.places[0].board):
                raise EngineError
            driver = Driver(client, shift.board, lambda: shift.readings)
            while True:
                work(shift, driver, worked := Worked())
                pipe.send(pickle.dumps(_packed(worked)))
                shift = pipe.recv()
        except EngineError as error:
            pipe.send(str(error) if driver else "")
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if link:
                link.close()
    # Freeing every case one by one would keep the parent waiting.
    os._exit(0)


def _packed(worked: Worked) -> tuple[Any, ...]:
    """Columns of plain values, which are pickled many times faster than our own classes."""
    cases = [*worked.cases, *worked.misfits]
    positions, answers = (
        defaultdict[Position, int](count().__next__),
        defaultdict[Any, int](count().__next__),
    )
    places = (
        {case: place for place, case in enumerate(cases)} if any(c.before for c in cases) else {}
    )
    columns = (
        [case.board for case in cases],
        [positions[case.position] for case in cases],
        [case.pop for case in cases],
        [answers[case.answer] for case in cases],
        [case.before and places[case.before] for case in cases],
    )
    listed = [[positions[outcome] for outcome in answer] for answer in answers]
    plain = [(turn, pieces, winner) for turn, pieces, _, winner in positions]
    return plain, listed, columns, len(worked.cases), worked.tally, worked.skipped


def _unpacked(packed: tuple[Any, ...]) -> Worked:
    plain, listed, (boards, at, pops, given, befores), fitting, tally, skipped = packed
    positions = [tuple.__new__(Position, (turn, pieces, BLANK, won)) for turn, pieces, won in plain]
    answers = [tuple(map(positions.__getitem__, answer)) for answer in listed]
    cases = list(
        map(Case, boards, map(positions.__getitem__, at), pops, map(answers.__getitem__, given))
    )
    for case, before in zip(cases, befores, strict=True):
        if before is not None:
            case.before = cases[before]
    return Worked(cases[:fitting], cases[fitting:], tally, skipped)
