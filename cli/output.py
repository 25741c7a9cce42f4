"""Results to standard output, progress and messages to standard error, and the exit status."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from popcheck.spec.setup import Setup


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

    print(printable(message), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner in a terminal; elsewhere, such as in a CI log, a line for each message."""
    if not sys.stderr.isatty():
        yield tell
        return
    from popcheck.reports.common.terminal import line

    with console(stderr=True).status("", spinner="line") as status:
        yield lambda message: status.update(line(message))
