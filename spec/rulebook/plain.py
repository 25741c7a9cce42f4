"""Plain text, in which only the spacing shows a table."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from popcheck.spec.rulebook.blocks import (
    BREAK,
    LEGIBLE,
    MOST_MERGED,
    ROW,
    Shown,
    in_columns,
    printed,
    take_unread,
)
from popcheck.spec.rulebook.lists import LIST_MARK

_STRUCK, _ADDED = re.compile(r"(?s)\[-.{1,4000}?-\]"), re.compile(r"(?s)\{\+(.{1,20000}?)\+\}")
"""The marks of a marked-up copy. A draft is read with such changes accepted."""
_LONE_CELL = re.compile(r" *[|│].*[|│] *|(?:\t| {4})\s*\d+\s*")
"""A row with one value, between bars or under a later column."""
_BETWEEN_CELLS = re.compile(r"[|│\t]|(?<=[^\s.!?,;])[ \xa0]{3,}|[ \xa0]{4,}")


def read_plain(source: str) -> Shown:
    accepted = _STRUCK.sub(lambda it: "\0" * it[0].count("\n"), source)
    lines, unread, number = [], [], 1
    for line in _ADDED.sub(r"\1", accepted).split("\n"):
        text, found = take_unread(printed(line), f"line {number}")
        lines.append(text)
        unread += found
        number += 1 + line.count("\0")
    return Shown("\n".join(with_rows(lines)), tuple(unread))


def masked(text: str) -> str:
    """The source at its own length, with NULs for what is struck."""
    return _STRUCK.sub(lambda it: "\0" * len(it[0]), text)


def _cells(line: str) -> dict[int, str]:
    """The parts of a line between wide gaps or bars, by the columns in which they begin."""
    spaced = _BETWEEN_CELLS.sub(lambda it: "\n" * len(it[0]), line)
    return {cell.start(): cell[0].rstrip() for cell in re.finditer(r"\S.*", spaced)}


def _is_a_row(cells: dict[int, str]) -> bool:
    """A list's mark or a heading may also stand before a tab."""
    first = next(iter(cells.values()), "")
    is_a_mark = LIST_MARK.fullmatch(f"{first} ") or re.fullmatch(r"\d+(\.\d+)+\.?|.*:", first)
    return len(cells) > 1 and not is_a_mark


def with_rows(lines: list[str]) -> Iterator[str]:
    """Mark each row of a table, which is two or more lines in a row that have cells."""
    held: list[str] = []
    rows: list[dict[int, str]] = []
    extents: list[list[range]] = []
    for line in [*lines, None]:
        cells = _cells(line or "")
        if line is not None and not LEGIBLE.search(line):
            held.append(line)
        elif line and rows and _goes_on(rows[-1], cells):
            held.append(line)
            rows[-1] |= {at: f"{rows[-1][at]} {text}" for at, text in cells.items()}
        elif line and (_is_a_row(cells) or (rows and _LONE_CELL.fullmatch(line))):
            held.append(line)
            rows.append(cells)
            extents.append(_extents(line, cells))
        else:
            marked = (it for row in _aligned(rows, extents) for it in (BREAK, ROW + row))
            yield from [*marked, BREAK] if len(rows) > 1 else held
            yield from [] if line is None else [line]
            held, rows, extents = [], [], []


def _extents(line: str, cells: dict[int, str]) -> list[range]:
    """Where a row's cells lie, counted in bars or tabs if it has any, and else in characters."""
    if rule := next((it for it in "|│\t" if it in line), None):
        # Counting on from the cell before keeps a long line to one pass.
        counts = accumulate(line.count(rule, *span) for span in pairwise([0, *cells]))
        return [range(count, count + 1) for count in counts]
    return [range(at, at + len(text)) for at, text in cells.items()]


def _aligned(rows: list[dict[int, str]], extents: list[list[range]]) -> list[str]:
    """Each row with its empty cells, if the cells of all the rows line up in columns."""
    starts, end = [], 0
    for extent in sorted(chain(*extents), key=lambda it: it.start):
        starts += [extent.start] * (extent.start >= end)
        end = max(end, extent.stop)
    places = [[bisect(starts, it.start) - 1 for it in row] for row in extents]
    # A table's corner is often empty, but each other column has a head.
    has_heads = any(len({0, *row}) == len(starts) <= MOST_MERGED for row in places)
    if not has_heads or any(len(set(row)) < len(row) for row in places):
        return [in_columns(row.values()) for row in rows]
    filled = (
        dict(zip(at, row.values(), strict=True)) for at, row in zip(places, rows, strict=True)
    )
    return [in_columns(row.get(at, "") for at in range(len(starts))) for row in filled]


def _goes_on(row: dict[int, str], cells: dict[int, str]) -> bool:
    """Whether a line holds only the rest of cells that were too long for the row above."""
    is_aligned = cells.keys() <= row.keys() and min(row) not in cells
    is_aligned = is_aligned and not all((row[at] + it).isdecimal() for at, it in cells.items())
    return is_aligned and (len(cells) < len(row) - 1 or not cells[min(cells)][0].isupper())
