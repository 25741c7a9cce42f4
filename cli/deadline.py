"""`--deadline`, and stopping early with what has been found so far."""

import functools
import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import click

from popcheck.cli import interruption, output
from popcheck.cli.options import Amount, Command

_SECONDS_TO_REPORT, _SHARE_TO_REPORT, _SHARE_TO_WORK = 1.5, 0.25, 0.9
_WARNING = "popcheck.warning"
_SECONDS_OF_GRACE = 2.0
"""How far a report that is being written may overrun. Losing it would be worse."""
_Result = TypeVar("_Result")

option = click.option(
    "--deadline",
    type=Amount(),
    metavar="SECONDS",
    help="Bound the whole command, and report what is decided by then (default: none).",
)


@contextmanager
def within(seconds: float | None) -> Iterator[None]:
    """Interrupts the block just before the deadline. If it has no result yet, it has no verdict."""
    if seconds is None:
        yield
        return
    warning = seconds - min(_SECONDS_TO_REPORT, seconds * _SHARE_TO_REPORT)
    end = seconds + _SECONDS_OF_GRACE
    problem = f"the --deadline of {seconds:g} s ran out"
    with interruption.time_limit(end, warns_at=warning / end, problem=problem) as has_run_out:
        click.get_current_context().meta[_WARNING] = time.monotonic() + warning
        yield
        if has_run_out():
            output.tell(f"Stopped early: {problem}.")


def seconds_to_work() -> float:
    """For a check that shares out its own time, and would lose much to an interruption."""
    warning: float = click.get_current_context().meta.get(_WARNING, math.inf)
    return round(max(warning - time.monotonic(), 0.1) * _SHARE_TO_WORK, 2)


def takes_deadline(function: Command) -> Command:
    @functools.wraps(function)
    def bounded(deadline: float | None, **flags: Any) -> int:
        with within(deadline):
            return function(**flags)

    return option(bounded)


def last_of(
    results: Generator[_Result, None, None], on_each: Callable[[_Result], None] = lambda _: None
) -> _Result:
    """The last of ever fuller results, or the latest one at Ctrl-C or the deadline."""
    from popcheck.checks.conformance.comparison import DisagreementError

    latest: list[_Result] = []
    try:
        with closing(results):
            for result in results:
                latest[:] = [result]
                on_each(result)
    except BaseException as error:
        # A library may have replaced the interruption with an error of its own.
        is_stop = interruption.was_asked_to_stop() and not isinstance(error, DisagreementError)
        if not (is_stop and latest):
            raise
    interruption.wind_up()
    return latest[0]


@contextmanager
def without_a_report(seconds: float | None) -> Iterator[None]:
    """A `--time-limit` on a whole command. Unlike the deadline, it leaves nothing to show."""
    with interruption.time_limit(seconds) as has_run_out:
        yield
        if has_run_out():
            raise KeyboardInterrupt


def finishes(work: Callable[[], None]) -> bool:
    """Does the work, or as much of it as comes before Ctrl-C or the deadline."""

    def stages() -> Generator[bool, None, None]:
        yield False
        work()
        yield True

    return last_of(stages())
