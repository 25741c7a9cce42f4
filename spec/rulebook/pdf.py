"""The text of a PDF. It is read in a process of its own, since a small file can unpack hugely."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from popcheck.model import InputError
from popcheck.spec.rulebook.blocks import (
    BREAK,
    LEGIBLE,
    ROW,
    Shown,
    Unread,
    printed,
    take_unread,
    unmarked,
)
from popcheck.spec.rulebook.plain import with_rows

MAX_PAGES, MAX_SECONDS, MAX_MEGABYTES = 200, 30, 500
_DAMAGED = "this PDF is damaged, or needs a password"
_FULL_LINE = 0.9
_CAPITALISED = re.compile(r"[A-Z][a-z]*\b|[A-Z][A-Z -]+$")
_GOES_ON = re.compile(r"(?: [a-z]{1,2}|\bthe|,)\s*\Z")
_PAGE_NUMBER = re.compile(
    r"(?i)\W*(?P<word>(?:page|p\.|seite|p[aá]gina)\s*)?(?P<number>[0-9]{1,4})"
    r"(?:\s*(?:/|of|von|sur|de|di|van)\s*\d+)?[^\w.]*"
)
_BROKEN_WORD = re.compile(r"\b(\w+)\ufffe(\w*)")
_NUMBER = re.compile(r"(?i).*\d|one|two|three|four|five|six|seven|eight|nine|twelve|twenty")
_MOST_NUMBERS = 9
_EDGE = 2
"""How many lines at the top and at the foot of a page may be its furniture."""


def read_pdf(data: bytes) -> Shown:
    drawn = _run_child(data)
    if not any(LEGIBLE.search(text) for text, _ in drawn):
        raise InputError(
            "this PDF has no text, as with a scan; run text recognition (OCR) on it, "
            "or give the file that it was made from"
        )
    whole = "\n\f\n".join(printed(text) for text, _ in drawn)
    pages = [page.strip(" \n").split("\n") for page in _mended(whole).split("\n\f\n")]
    unread = [*_take_page_numbers(pages), *_take_running_heads(pages)]
    lines: list[str] = []
    for number, (page, (_, others)) in enumerate(zip(pages, drawn, strict=True), 1):
        place = f"page {number}"
        if others and not any(map(LEGIBLE.search, page)):
            notes = [(what, words) for what, words in others if words]
            others = [("a page with no text, as with a scan", ""), *notes]
        unread += [Unread(what, place, printed(words)) for what, words in others]
        for line in filter(None, page):
            shown, found = take_unread(line, place)
            # Nothing shows where a note at a page's foot ends, so it stays in its place.
            shown = unmarked(shown)
            # PDFium does not see that a page's end broke a word.
            if line is page[0] and lines and re.search(r"\w-\Z", lines[-1]) and line[0].islower():
                shown = _mended(f"{lines.pop()[:-1]}\ufffe{shown}")
            lines.append(shown)
            unread += found
    return Shown("\n".join(_with_breaks(list(with_rows(lines)))), tuple(unread))


def _mended(text: str) -> str:
    """Join each word that a line's end broke. The hyphen stays by a number, or if it is usual."""
    compounds = set(re.findall(r"\b\w+-\w+", text.lower()))

    def mend(word: re.Match[str]) -> str:
        compound = f"{word[1]}-{word[2]}"
        is_meant = _NUMBER.fullmatch(word[1]) or word[2][:1].isdigit()
        return compound if is_meant or compound.lower() in compounds else word[1] + word[2]

    return _BROKEN_WORD.sub(mend, text).replace("\ufffe", "")


def _run_child(data: bytes) -> list[tuple[str, list[tuple[str, str]]]]:
    """Each page's text, and what else it shows, with any words that belong to that."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_child.py")), str(MAX_PAGES)]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as taken:
        given.write(data)
        given.seek(0)
        child = subprocess.Popen(command, stdin=given, stdout=taken, stderr=subprocess.DEVNULL)
        try:
            _watch(child)
        finally:
            child.kill()
            child.wait()
        if child.returncode:
            raise InputError(_DAMAGED)
        taken.seek(0)
        pages: list[tuple[str, list[tuple[str, str]]]] | None = json.load(taken)
    if pages is None:
        raise InputError(f"it has more than the limit of {MAX_PAGES} pages")
    return pages


def _watch(child: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + MAX_SECONDS
    while child.poll() is None:
        with suppress(psutil.Error):
            # On Windows a virtual environment's Python is a launcher, with the real one below it.
            process = psutil.Process(child.pid)
            used = sum(each.memory_info().rss for each in (process, *process.children()))
            if used > MAX_MEGABYTES * 2**20:
                raise InputError(f"reading it takes more than the limit of {MAX_MEGABYTES} MB")
        if time.monotonic() > deadline:
            raise InputError(f"reading it takes longer than the limit of {MAX_SECONDS} seconds")
        time.sleep(0.02)


def _edges(page: list[str]) -> list[int]:
    """The indexes of a page's outermost lines, from the foot, where its number is likeliest."""
    indexes = range(len(page))
    return list(dict.fromkeys([*indexes[: -_EDGE - 1 : -1], *indexes[:_EDGE]]))


def _take_page_numbers(pages: list[list[str]]) -> Iterator[Unread]:
    """Remove the numbers that count the pages. Any other number alone on a line is text."""
    found = [
        [(at, it) for at in _edges(page) if (it := _PAGE_NUMBER.fullmatch(page[at]))]
        for page in pages
    ]
    offsets = Counter(
        offset
        for number, marks in enumerate(found, 1)
        for offset in {int(mark["number"]) - number for _, mark in marks}
    )
    usual = max(offsets, key=lambda it: (offsets[it], -abs(it)), default=0)
    is_sure = offsets[usual] >= max(2, len(pages) / 2)
    for number, (page, marks) in enumerate(zip(pages, found, strict=True), 1):
        for at, mark in marks:
            if mark["word"] or int(mark["number"]) == number + (usual if is_sure else 0):
                if not mark["word"] and not is_sure:
                    yield Unread("a number taken for the page's", f"page {number}", page[at])
                del page[at]
                break


def _take_running_heads(pages: list[list[str]]) -> Iterator[Unread]:
    """Remove the lines that recur at the tops or feet of pages, and name each once."""

    def shapes(line: str, page: int) -> list[str]:
        """The line, and the line with each of its numbers in turn taken for the page's."""
        numbers = list(re.finditer(r"\b[0-9]{1,4}\b", line))[:_MOST_NUMBERS]
        return [
            line,
            *(f"{line[: it.start()]}#{int(it[0]) - page}#{line[it.end() :]}" for it in numbers),
        ]

    uses = Counter(
        shape
        for number, page in enumerate(pages, 1)
        for shape in {it for at in _edges(page) for it in shapes(page[at], number)}
    )
    named = set()
    for number, page in enumerate(pages, 1):
        for edge in (0,) * _EDGE + (-1,) * _EDGE:
            line = page[edge] if page else ""
            shape = max(shapes(line, number), key=uses.__getitem__)
            is_running = uses[shape] > max(1, (len(pages) - 1) // 2)
            if is_running and line and not line.endswith((".", "!", "?")):
                del page[edge]
                if shape not in named:
                    named.add(shape)
                    words = " ".join(line.split())
                    yield Unread("a header or footer", f"from page {number}", words)


def _with_breaks(lines: list[str]) -> Iterator[str]:
    """Put a BREAK after each line that seems to end a paragraph: a short one before a capital."""
    lengths = sorted(len(line) for line in lines if not line.startswith((BREAK, ROW))) or [0]
    full = lengths[len(lengths) * 19 // 20] * _FULL_LINE
    for line, following in pairwise([*lines, ""]):
        yield line
        first = _CAPITALISED.match(following)
        if first and len(line) + first.end() < full and not _GOES_ON.search(line[-9:]):
            yield BREAK
