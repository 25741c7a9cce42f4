"""The text of a PDF. It is read in a process of its own, since a small file can unpack hugely."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from popcheck.model import InputError

MAX_PAGES, MAX_SECONDS, MAX_MEGABYTES = 200, 30, 500
_DAMAGED = "this PDF is damaged, or needs a password"
_FULL_LINE = 0.9
_CAPITALISED = re.compile(r"[A-Z][a-z]*\b|[A-Z][A-Z -]+$")
_GOES_ON = re.compile(r"(?: [a-z]{1,2}|\bthe|,)\s*\Z")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page\s*)?\d+(?:\s*(?:/|of)\s*\d+)?[^\w.]*")


def read_pages(data: bytes) -> list[str]:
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
        pages: list[str] | None = json.load(taken)
    if pages is None:
        raise InputError(f"it has more than the limit of {MAX_PAGES} pages")
    # PDFium joins a word that was broken at a line's end, and leaves this sign in it.
    return [page.replace("\r\n", "\n").replace("\ufffe", "") for page in pages]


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


def without_headers_and_footers(pages: list[str]) -> str:
    """Join the pages, without page numbers and lines that recur at their tops or bottoms."""

    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    lines = [page.strip().split("\n") for page in pages]
    edges = Counter(edge for page in lines for edge in {*map(shape, page[:2] + page[-2:])})

    def is_header_or_footer(line: str) -> bool:
        is_running = edges[shape(line)] > max(1, (len(pages) - 1) // 2)
        ends_a_sentence = line.rstrip().endswith((".", "!", "?"))
        return bool(_PAGE_NUMBER.fullmatch(line)) or (is_running and not ends_a_sentence)

    for page in lines:
        for edge in (0, 0, -1, -1):
            if page and is_header_or_footer(page[edge]):
                del page[edge]
    return "\n".join(line for page in lines for line in page)


def with_breaks(text: str, sign: str) -> str:
    """Put `sign` after each line that seems to end a paragraph: a short one before a capital."""
    lines = text.split("\n")
    full = sorted(map(len, lines))[len(lines) * 19 // 20] * _FULL_LINE
    result = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        first = _CAPITALISED.match(following)
        stops_short = first and len(line) + first.end() < full and not _GOES_ON.search(line[-9:])
        result += [line, sign] if stops_short else [line]
    return "\n".join(result)
