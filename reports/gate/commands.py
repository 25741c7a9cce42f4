"""The commands that a verdict on an engine prints: to see a failure again, and to accept one."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from popcheck.checks.gate.limits import DEFAULT_TIME_LIMIT, DEFAULT_TIMEOUT
from popcheck.checks.gate.remedies import as_fitted
from popcheck.checks.gate.results import EngineFailure, Exhibit, NearerGame
from popcheck.reports.common.command_lines import game_flags
from popcheck.spec.setup import Setup

_USUAL_LOCK = "popcheck.lock"


def shell_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


@dataclass(frozen=True)
class Invocation:
    """How the gate was run, beyond its `Setup`."""

    command: Sequence[str]
    lock: Path | None = None
    updates_lock: bool = False
    skips: tuple[str, ...] = ()
    budget: int | None = None
    seed: int = 0
    jobs: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    time_limit: float = DEFAULT_TIME_LIMIT

    def rerun(self, setup: Setup, failure: EngineFailure) -> str | None:
        if failure.rerun == "case":
            return self.one_case(setup, failure.exhibit)
        return self.again(setup) if failure.rerun else None

    def again(self, setup: Setup) -> str:
        flags = [*self._whole_run(setup), "--jobs", "1"]
        if self.lock and not self.updates_lock:
            flags += ["--lock", str(self.lock)]
        return self._line(flags)

    def one_case(self, setup: Setup, exhibit: Exhibit) -> str:
        game = exhibit.game
        case = ["--position", game.word(exhibit.position), "--pop", str(exhibit.pop)]
        via = ["--via", exhibit.via] if exhibit.via else []
        return self._line([*game_flags(setup, game), *case, *via])

    def accepting(
        self, setup: Setup, failures: Sequence[EngineFailure], *, with_skips: bool
    ) -> str | None:
        """The run that accepts the readings and board which these name, and writes the lock."""
        skips = [failure.skip for failure in failures if failure.skip and with_skips]
        if not (skips or any(failure.is_a_setting for failure in failures)):
            return None
        return replace(self, skips=(*self.skips, *skips)).updating(as_fitted(setup, failures))

    def updating(self, setup: Setup) -> str:
        """The run that writes the lock anew."""
        lock = ["--lock", str(self.lock or _USUAL_LOCK), "--update-lock"]
        return self._line([*self._whole_run(setup), *self._jobs, *lock])

    def with_ruleset(self, setup: Setup, failures: Sequence[EngineFailure], file: str) -> str:
        """The same, with a ruleset that extends the present one, and with no lock yet."""
        fitted = as_fitted(setup, failures)
        fitted = replace(fitted, arguments=("--ruleset", file, *setup.arguments[2:]))
        return self._line([*self._whole_run(fitted), *self._jobs])

    def playing(self, setup: Setup, game: NearerGame) -> str:
        seats = ["--seats", ",".join(map(str, setup.seats))] if setup.seats else []
        players = ["--players", str(setup.players)] if setup.players else []
        return self._line([*game.flags, *(seats or players), *self._effort, *self._jobs])

    @property
    def _jobs(self) -> list[str]:
        return ["--jobs", str(self.jobs)] if self.jobs else []

    def _whole_run(self, setup: Setup) -> list[str]:
        flags = game_flags(setup, setup.game(), setup.overrides)
        if setup.seats is None:
            at = flags.index("--seats")
            flags[at : at + 2] = ["--players", str(setup.players)] if setup.players else []
        for skip in dict.fromkeys(self.skips):
            flags += ["--skip", skip]
        return flags + self._effort

    @property
    def _effort(self) -> list[str]:
        flags = []
        if self.time_limit != DEFAULT_TIME_LIMIT:
            flags += ["--time-limit", f"{self.time_limit:g}"]
        numbers = {"--budget": self.budget, "--seed": self.seed}
        return flags + [str(word) for pair in numbers.items() if pair[1] for word in pair]

    def _line(self, flags: Sequence[str]) -> str:
        patience = [] if self.timeout == DEFAULT_TIMEOUT else ["--timeout", f"{self.timeout:g}"]
        return shell_line(["verify", "engine", *flags, *patience, "--", *self.command])
