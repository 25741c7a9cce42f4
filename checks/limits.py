"""Time and memory limits, and progress on the way."""

import time
from dataclasses import dataclass

from popcheck.checks.results import LimitError, Progress, quietly

_SECONDS_BETWEEN_MESSAGES = 3


@dataclass(frozen=True)
class Limits:
    seconds: float = 300
    megabytes: int = 900


class Clock:
    """A long computation calls `tick` often; that reports its stage and enforces the deadline."""

    def __init__(self, seconds: float, progress: Progress = quietly) -> None:
        self.stage = "working"
        self._seconds, self._progress = seconds, progress
        self._started = self._last_message = time.monotonic()

    def tick(self) -> None:
        now = time.monotonic()
        if now - self._started > self._seconds:
            raise LimitError(f"the time limit of {self._seconds:g} s ran out while {self.stage}")
        if now - self._last_message > _SECONDS_BETWEEN_MESSAGES:
            self._last_message = now
            self._progress(f"{self.stage} ({now - self._started:.0f} s)")
