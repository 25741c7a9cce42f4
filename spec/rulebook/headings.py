"""Finding known headings in a rulebook, and guessing the headings of a new one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.rulebook.blocks import BREAK, GAP, ROW, TITLE, unmarked
from popcheck.spec.rulebook.files import Draft
from popcheck.spec.rulebook.lists import ENDS_A_SENTENCE, ENDS_IN_AN_ARTICLE, LIST_MARK, number_of

COPYRIGHT = re.compile(r"©|\([cC]\)\s*\d{4}|\bCopyright\s+\d{4}")
_WORD, _LETTER = re.compile(r"[^\W_]+"), re.compile(r"[^\W\d_]")
_HEADING_WORDS, _LONGEST_LEADER = 24, 200
_ALONE = re.compile(r"[#*_ ]*(?:\d+[.)] )?([^\W\d_](?:[^\W\d]|[ &/'\u2019-]){1,50}?)[*_ :]*")
_RUN_IN = re.compile(r"[*_]*([^\W\d_](?:[^\W\d]|[ &/'\u2019-]){1,30}?)[*_]*:[*_]* ")
_FEW_WORDS, _MOST_WORDS = 3, 6


def _headings_in(text: str, headings: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """Each run of words that spells a heading, with its start and end, in one pass."""
    by_key = {name_key(heading): heading for heading in headings}
    beginnings = {key[:length] for key in by_key for length in range(1, len(key) + 1)}
    words = [(name_key(word[0]), *word.span()) for word in _WORD.finditer(text)]
    for first, (_, start, _) in enumerate(words):
        key = ""
        for last in range(first, min(first + _HEADING_WORDS, len(words))):
            key += words[last][0]
            if key not in beginnings:
                break
            if key in by_key:
                heading, end = by_key[key], words[last][2]
                closing = _WORD.split(heading)[-1].removesuffix(":")
                yield heading, start, end + (len(closing) if text.startswith(closing, end) else 0)


def _likeness(text: str, heading: str, start: int, end: int) -> int:
    """From 0 to 4, how much these words look like a heading and not like part of a sentence."""
    before = f"\n{unmarked(text[max(0, start - 80) : start])[-40:]}"
    after = f"{unmarked(text[end : end + 80])[:40]}\n"
    if ROW in before.rpartition("\n")[2]:
        return 0
    if re.search(rf"{TITLE}\n[^\w\n]*\Z", before) and re.match(r"[^\w\n]*\n", after):
        return 4
    as_written = text[start:end].split() == heading.split()
    begins = re.search(r"""[.!?:]["'\u201d\u2019)]?[\s#*_]*\Z|\A[\s#*_]*\Z""", before)
    titled = as_written or not text[start].islower() or begins
    opens_line = re.search(r"\n[ #*_]*(?:\d+[.)] )?\Z", before)
    if re.match(r"[ *_]*:", after):
        return 3 if as_written or begins or (titled and opens_line) else int(bool(opens_line))
    if titled and opens_line and re.match(r"[ #*_]*\n", after):
        return 3
    # Re-wrapping can run a heading into the lines around it.
    if as_written and re.match(r"\s+[A-Z0-9]", after):
        return 2 if begins else 1
    return 0


def find_headings(text: str, headings: Iterable[str]) -> list[tuple[int, int, str]]:
    """Each heading's start, end and name, at its likeliest place that is not yet taken."""
    likely = [
        (likeness, start, end, heading)
        for heading, start, end in _headings_in(text, headings)
        if (likeness := _likeness(text, heading, start, end))
    ]
    # In a list of contents, only a page's number stands between one heading and the next.
    listed: Counter[int] = Counter()
    for (_, first, end, _), (_, start, _, _) in pairwise(likely):
        if end <= start < end + _LONGEST_LEADER and not _LETTER.search(text, end, start):
            listed.update({first: 2, start: 1})
    places = sorted((-like, listed[start], start, -end, name) for like, start, end, name in likely)
    found: dict[str, tuple[int, int, str]] = {}
    taken: set[int] = set()
    for _, _, start, minus_end, heading in places:
        if heading not in found and taken.isdisjoint(range(start, -minus_end)):
            found[heading] = start, -minus_end, heading
            taken.update(range(start, -minus_end))
    return sorted(found.values())


class _Candidate(NamedTuple):
    name: str
    is_alone: bool
    """Whether it has a line to itself. If not, a colon and text follow it."""
    is_titled: bool
    """Whether each long word has a capital."""


def _as_heading(line: str, following: str) -> _Candidate | None:
    """The line or its first words, if they have a heading's shape."""
    alone = _ALONE.fullmatch(line)
    if not (match := alone or _RUN_IN.match(line)):
        return None
    name = match[1].strip()
    is_titled = all(word[0].isupper() for word in name.split() if len(word) > 3)
    # A list's item or a sentence's first words can pass for a heading, unless they are few.
    fits = len(name.split()) <= (_MOST_WORDS if is_titled else _FEW_WORDS)
    is_lower = following.lstrip(f"{GAP} ")[:1].islower() and not LIST_MARK.match(following)
    goes_on = alone and (is_lower or ENDS_IN_AN_ARTICLE.search(line))
    is_a_rule = re.search(r" (?:may|must|cannot)\b", name)
    is_heading = name[:1].isupper() and fits and not goes_on and not is_a_rule
    return _Candidate(name, bool(alone), is_titled) if is_heading else None


def _are_in_one_list(line: str, following: str) -> bool:
    first, second = (number_of(LIST_MARK.match(it)) for it in (line, following))
    return first is not None and second == first + 1


def guess_headings(draft: Draft) -> list[str]:
    """The headings that the file marks or, if it has under two, short lines between sentences."""
    if len(draft.headings) > 1:
        return list(dict.fromkeys(draft.headings))
    lines = [" ".join(line.split()) for line in draft.text.split("\n")]
    after_break = {line for before, line in pairwise(lines) if before == BREAK}
    lines = [line for line in lines if line.strip(f"{BREAK}{TITLE}=- ")]
    notices = [number for number, line in enumerate(lines) if COPYRIGHT.match(line)]
    if notices and notices[-1] > len(lines) / 2:
        del lines[notices[-1] :]
    found: list[str] = []
    is_between, follows_item, follows_heading = True, False, False
    for before, line, following in zip(["", *lines], lines, [*lines[1:], "x"], strict=False):
        is_listed = _are_in_one_list(before, line) or _are_in_one_list(line, following)
        heading = None if is_listed else _as_heading(line, following)
        if heading and not (
            is_between
            or line in after_break
            # In a PDF an item may go on in the next line.
            or (follows_item and (heading.is_titled or draft.form != "pdf"))
            or (heading.name.isupper() and not heading.is_alone)
            or (heading.is_titled and len(heading.name.split()) > _FEW_WORDS)
        ):
            heading = None
        if heading:
            if follows_heading:
                # A heading with nothing under it is a title.
                found.pop()
            found.append(heading.name)
        follows_heading = bool(heading and heading.is_alone)
        follows_item = line[0] in "-*" or line[0].isdigit() or bool(LIST_MARK.match(line))
        stops_short = bool(heading) and len(line) < len(following)
        is_between = (
            follows_heading or stops_short or not found or bool(ENDS_A_SENTENCE.search(line))
        )
    return list(dict.fromkeys(found))
