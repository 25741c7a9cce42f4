"""Results to standard output, progress and messages to standard error, and the exit status."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from popcheck.spec.setup import Setup

_SECONDS_OF_SILENCE = 10


class Exit(IntEnum):
    HOLDS = 0
    REFUTED = 1
    BAD_INPUT = 2
    NO_VERDICT = 3


def exit_for(verdicts: Iterable[str]) -> Exit:
    found = set(verdicts)
    if found & {"refuted", "fail"}:
        return Exit.REFUTED
    return Exit.NO_VERDICT if not found or "unknown" in found else Exit.HOLDS


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def width() -> int:
    return console().width


def show(*parts: "RenderableType") -> None:
    screen = console()
    with screen.capture() as captured:
        for part in parts:
            screen.print(part, crop=False)
    sys.stdout.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def show_json(setup: "Setup", body: Mapping[str, Any]) -> None:
    from popcheck.reports.common.documents import as_text, document

    sys.stdout.write(as_text(document(setup, body)))


def tell(message: str) -> None:
    from popcheck.reports.common.text import printable

    # Messages are an aside: where they cannot be written, the result and its status still count.
    with suppress(OSError, ValueError):
        print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner in a terminal; elsewhere, such as in a CI log, a line for each message.

    Its threads begin with the first message, so that workers can be forked until then.
    """
    with ExitStack() as stack:
        display = cache(lambda: stack.enter_context(_display()))
        yield lambda message: display()(message)


@contextmanager
def _display() -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        with _with_heartbeat(tell) as told:
            yield told
        return
    from popcheck.reports.common.terminal import line

    with (
        console(stderr=True).status("", spinner="line") as status,
        _with_heartbeat(lambda message: status.update(line(message))) as shown,
    ):
        yield shown


@contextmanager
def _with_heartbeat(show: Callable[[str], None]) -> Iterator[Callable[[str], None]]:
    """Wrap `show` to repeat the last message after a long silence, so that nobody fears a hang."""
    started, ended, news = time.monotonic(), threading.Event(), threading.Event()
    latest = "working"

    def beat() -> None:
        while not ended.wait(_SECONDS_OF_SILENCE):
            if not news.is_set():
                show(f"still at it after {time.monotonic() - started:.0f} s: {latest}")
            news.clear()

    def report(message: str) -> None:
        nonlocal latest
        latest = message
        news.set()
        show(message)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield report
    finally:
        ended.set()
