"""Small pieces of wording that every kind of report shares."""

import re
from collections.abc import Iterable

from popcheck.model import YARD, Game
from popcheck.model.notation import write_progress

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot steer a terminal or parser."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def listing(items: Iterable[object], last: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def plural(amount: int, noun: str) -> str:
    return f"1 {noun}" if amount == 1 else f"{amount:,} {noun}s"


def quoted(sentence: str) -> str:
    """A sentence in quotes and without its full stop, for use inside another."""
    return f"“{sentence.rstrip('.')}”"


def place(game: Game, progress: int) -> str:
    return "yard" if progress == YARD else write_progress(progress, game.lane_start)
