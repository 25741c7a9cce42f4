"""Time and memory limits, and progress on the way."""

import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from ctypes import c_ulong, py_object, pythonapi
from dataclasses import dataclass, replace
from functools import cache
from math import comb
from traceback import walk_stack
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakSet

from popcheck.checks.results import LimitError, Progress, quietly
from popcheck.model import Game

BYTES_PER_STATE = 1800
_MEGABYTES_BEFORE_A_GRAPH = 80
_SECONDS_BETWEEN_MESSAGES, _SECONDS_TO_TICK, _SECONDS_TO_STOP = 3, 0.1, 0.5
_Result = TypeVar("_Result")


class _Overdue(BaseException):
    """Thrown into a computation that does not tick. No handler of errors may take it for one."""


@cache
def _stopped_threads() -> WeakSet[threading.Thread]:
    """Their finalisers fail without a word, since objects there may be half made."""
    stopped, usual = WeakSet[threading.Thread](), sys.unraisablehook
    sys.unraisablehook = lambda lost: None if threading.current_thread() in stopped else usual(lost)
    return stopped


_inner_threads = WeakKeyDictionary[threading.Thread, threading.Thread]()
"""For a thread that enforces a limit, the one that does the work."""


def _is_safe_to_stop(ident: int) -> bool:
    """A compiled library that is stopped as it loads cannot be loaded again.

    A thread that is being started has its starter's id, and would get the exception in its place.
    """
    frame = sys._current_frames().get(ident)
    return frame is not None and not any(
        "<frozen importlib" in it.f_code.co_filename or it.f_code is threading.Thread.start.__code__
        for it, _ in walk_stack(frame)
    )


def _stop(thread: threading.Thread) -> None:
    """Throws `_Overdue` into a thread until it ends, since a finaliser can swallow one.

    That can cut short its own stopping of an inner thread, so this goes on to that one.
    """
    _stopped_threads().add(thread)
    while thread.is_alive() and thread.ident:
        if _is_safe_to_stop(thread.ident):
            pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread.ident), py_object(_Overdue))
        thread.join(_SECONDS_TO_TICK)
    if inner := _inner_threads.get(thread):
        _stop(inner)


class Clock:
    """A long computation calls `tick` often; that reports its stage and enforces the limit."""

    def __init__(
        self, seconds: float, progress: Progress = quietly, started: float | None = None
    ) -> None:
        self.stage = "working"
        self._seconds, self._progress = seconds, progress
        self._last_message = time.monotonic()
        self._started = self._last_message if started is None else started

    def _require_time(self, now: float) -> None:
        if now - self._started > self._seconds:
            raise LimitError(f"the time limit of {self._seconds:g} s ran out while {self.stage}")

    def tick(self) -> None:
        self._require_time(now := time.monotonic())
        if now - self._last_message > _SECONDS_BETWEEN_MESSAGES:
            self._last_message = now
            self._progress(f"{self.stage} ({now - self._started:.0f} s)")

    def enforce(self, work: Callable[[], _Result]) -> _Result:
        """Does the work, but ends with a `LimitError` at the limit, even if the work never ticks.

        The work has a thread of its own, so that a long call of a library need not be waited for.
        """
        self.tick()
        outcome: Future[_Result] = Future()

        def run() -> None:
            with suppress(_Overdue):
                try:
                    outcome.set_result(work())
                except BaseException as error:
                    if not outcome.done():
                        outcome.set_exception(error)

        thread = threading.Thread(target=run, daemon=True)
        _inner_threads[threading.current_thread()] = thread
        try:
            thread.start()
            # With no timeout, the wait could not be interrupted on Windows or by a deadline.
            while not wait([outcome], _SECONDS_TO_TICK).done:
                # Work that ticks gets the chance to stop by itself.
                self._require_time(time.monotonic() - _SECONDS_TO_TICK)
        finally:
            if not outcome.done():
                threading.Thread(target=_stop, args=[thread], daemon=True).start()
                thread.join(_SECONDS_TO_STOP)
        return outcome.result()

    def out_of_memory(self, megabytes: int) -> str:
        return f"the memory limit of {megabytes} MB ran out while {self.stage}"

    def seconds_left(self) -> float:
        """The timeout for a solver, which cannot tick."""
        self.tick()
        return self._started + self._seconds - time.monotonic()


@dataclass(frozen=True)
class Limits:
    seconds: float = 300
    megabytes: int = 900
    started: float | None = None
    """When the time began to run, if several checks share it."""

    def from_now(self) -> "Limits":
        """Starts the time, unless it is running."""
        return self if self.started is not None else replace(self, started=time.monotonic())

    def clock(self, progress: Progress = quietly) -> Clock:
        return Clock(self.seconds, progress, self.started)


def most_states(limits: Limits) -> int:
    """How large a graph fits in the memory."""
    return max(limits.megabytes - _MEGABYTES_BEFORE_A_GRAPH, 1) * 2**20 // BYTES_PER_STATE


def estimate_states(game: Game) -> int:
    """Roughly how many positions there are, by counting the ways to set pieces on the board."""
    board = game.board
    stacks, has_goal = game.room(1) > 1, game.end - game.lane_start >= board.lane

    @cache
    def ways(free: int, players: int) -> int:
        if not players:
            return 1
        total = 0
        for on_track in range(min(board.pieces, free) + 1):
            on_board = comb(free + (on_track - 1) * stacks, on_track) if on_track else 1
            off_track = range(board.pieces - on_track + 1)
            in_lane = sum(
                comb(board.lane, n) * (off_track[-n - 1] + 1 if has_goal else 1) for n in off_track
            )
            total += on_board * in_lane * ways(free - on_track, players - 1)
        return total

    return ways(game.lane_start, board.players) * board.players
