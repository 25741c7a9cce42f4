"""Footnotes, and lines such as "1 - Miss a turn": what belongs apart from the text around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from popcheck.spec.rulebook.blocks import (
    BREAK,
    CITE,
    LEGIBLE,
    NOTE,
    ROW,
    marker,
    markers_in,
    unmarked,
)
from popcheck.spec.rulebook.lists import ENDS_A_SENTENCE, ENDS_IN_AN_ARTICLE

_TYPED = r"\[\d{1,3}\]|\*{1,3}|[†‡]{1,3}"
_TYPED_CITE = re.compile(rf"""(?<=[\w.,;:!?)\]"\u201d])(?:{_TYPED})(?![\w*†‡])""")
_TYPED_NOTE = re.compile(rf" *({_TYPED}):? ?(?=[^\s*])")
_AFTER_A_STOP = re.compile(r"(?<=[.!?])(?:\[\d{1,3}\]){1,9}")
_EMPHASIS = re.compile(r"(?<!\S)\*{1,3}\w")
_KEYED = re.compile(
    r" *(?:(?:\d{1,2}(?:[-\u2013]\d{1,2})?|[\u2680-\u2685]) ?[-\u2013\u2014=:]|\[\d{1,3}\])"
    r" +[^\d\s]"
)
_LONGEST_ITEM = 4


def _with_typed_marks(lines: list[str]) -> Iterator[str]:
    """A typed sign is a footnote's if it follows a word, and later begins one line alone."""
    starts = [_TYPED_NOTE.match(line) for line in lines]
    uses = Counter(start[1] for start in starts if start)
    # Stars also come in pairs, for emphasis.
    uses["*"] *= not any(_EMPHASIS.search(line, 1) or line.count("*") > 1 for line in lines)
    cited = set()

    def cite(sign: re.Match[str]) -> str:
        if uses[sign[0]] != 1:
            return sign[0]
        cited.add(sign[0])
        return marker(CITE, sign[0])

    for line, start in zip(lines, starts, strict=True):
        if start and start[1] in cited:
            yield marker(NOTE, start[1]) + line[start.end() :]
        elif start and uses[start[1]] == 1:
            uses[start[1]] = 0
            yield line
        else:
            yield _AFTER_A_STOP.sub("", _TYPED_CITE.sub(cite, line))


def _note_begun(line: str) -> str:
    before, found, _ = line.partition(NOTE)
    return markers_in(line, NOTE)[0] if found and not unmarked(before).strip() else ""


def take_notes(text: str) -> tuple[str, dict[str, str]]:
    """The text without the notes that it cites, and those notes by their names."""
    lines, owners = list(_with_typed_marks(text.split("\n"))), list[str]()
    owner, latest, last, is_apart, runs = "", "", "", False, Counter[str]()
    for line in lines:
        if name := _note_begun(line):
            runs[name] += name != latest
            owner = name
        elif BREAK in line:
            owner = ""
        elif LEGIBLE.search(line):
            has_ended = ENDS_A_SENTENCE.search(unmarked(last).rstrip()[-9:])
            if has_ended or (is_apart and not line.lstrip()[0].islower()):
                owner = ""
        is_legible = bool(LEGIBLE.search(line))
        owners.append(owner if is_legible else "")
        latest, last = (owner, line) if is_legible else (latest, last)
        is_apart = not is_legible
    pairs = list(zip(lines, owners, strict=True))
    cited = {name for line, owner in pairs if not owner for name in markers_in(line, CITE)}
    notes, kept = defaultdict[str, str](str), []
    for line, owner in pairs:
        # Where each page numbers its notes afresh, we cannot tell which is meant.
        is_taken = owner in cited and runs[owner] == 1
        if is_taken:
            notes[owner] += f"{line}\n"
        kept.append(BREAK if is_taken else line)
    return "\n".join(kept), dict(notes)


def with_keyed_lines_apart(text: str) -> str:
    """Part the lines of a list that is keyed by numbers. They keep their numbers."""
    lines = text.split("\n")
    filled = [at for at, line in enumerate(lines) if line.strip()]
    keyed = [
        place
        for place, at in enumerate(filled)
        if _KEYED.match(lines[at])
        and not (place and ENDS_IN_AN_ARTICLE.search(lines[filled[place - 1]].rstrip()[-9:]))
    ]
    listed = {it for pair in pairwise(keyed) if pair[1] - pair[0] <= _LONGEST_ITEM for it in pair}
    for place, at in enumerate(filled):
        is_next = place - 1 in listed and lines[at].lstrip(f" {ROW}")[:1].isupper()
        if place in listed or (is_next and at > filled[place - 1] + 1):
            lines[at] = f"{BREAK}\n{lines[at]}"
    return "\n".join(lines)
