"""Time and memory limits, and progress on the way."""

import time
from dataclasses import dataclass, replace

from popcheck.checks.results import LimitError, Progress, quietly

BYTES_PER_STATE = 1800
_MEGABYTES_BEFORE_A_GRAPH = 80
_SECONDS_BETWEEN_MESSAGES = 3


class Clock:
    """A long computation calls `tick` often; that reports its stage and enforces the deadline."""

    def __init__(
        self, seconds: float, progress: Progress = quietly, started: float | None = None
    ) -> None:
        self.stage = "working"
        self._seconds, self._progress = seconds, progress
        self._last_message = time.monotonic()
        self._started = self._last_message if started is None else started

    def tick(self) -> None:
        now = time.monotonic()
        if now - self._started > self._seconds:
            raise LimitError(f"the time limit of {self._seconds:g} s ran out while {self.stage}")
        if now - self._last_message > _SECONDS_BETWEEN_MESSAGES:
            self._last_message = now
            self._progress(f"{self.stage} ({now - self._started:.0f} s)")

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
        return replace(self, started=time.monotonic())

    def clock(self, progress: Progress = quietly) -> Clock:
        return Clock(self.seconds, progress, self.started)


def most_states(limits: Limits) -> int:
    """How large a graph fits in the memory."""
    return max(limits.megabytes - _MEGABYTES_BEFORE_A_GRAPH, 1) * 2**20 // BYTES_PER_STATE
