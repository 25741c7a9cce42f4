"""Where the revised sentences stand in a file's text, and the marks to make there."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise, takewhile
from typing import Literal, NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.editing.revisions import Problem, Revision
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.rulebook.blocks import FILLER

_MOST_SIGNS, _REACH = 16, 500
_OPENING = "\"'\u201c\u2018\u201e«([*_"
_CLOSING = re.compile(rf"""(?:\s*[.!?]|[{FILLER}"'\u201c\u201d\u2019»)*_])*""")
_CITES = re.compile(r"(?:\[\d{1,3}\]|[†‡⁰¹²³⁴-⁹])*")


class Mark(NamedTuple):
    """Strike the text from `start` to `end`, which may be none, and add the words after it.

    With a `heading`, the words are a new section, before the heading whose line begins at `start`.
    """

    start: int
    end: int
    words: str
    heading: str = ""
    table: Literal["", "row", "below"] = ""
    """Whether it strikes a whole row, or its words are a paragraph below the table it is in."""


def _signs_at(text: str, sentence: str) -> int:
    """How much of a text is the signs that end a sentence, such as a picture and a full stop."""
    signs = [*takewhile(lambda it: not it.isalnum(), reversed(sentence.replace(" ", "")))][::-1]
    found = re.match(
        "".join(rf"[ \0{FILLER}]*{re.escape(it)}+" for it in signs[:_MOST_SIGNS]), text
    )
    return found.end() if found else 0


def _loosely(
    letters: str, cursor: int, sentence: str, begins_a_word: Callable[[int], bool]
) -> tuple[int, int]:
    """The shortest stretch near the cursor with a sentence's words, and unseen ones between."""
    words = [key for word in re.findall(r"\w+", sentence) if (key := name_key(word))]
    found = []
    for first in range(cursor, min(cursor + _REACH, len(letters))) if words else ():
        if letters.startswith(words[0], first) and begins_a_word(first):
            last = first
            for word in words:
                if (at := letters.find(word, last, last + _REACH)) < 0:
                    break
                last = at + len(word)
            else:
                found.append((first, last))
    return min(found, key=lambda it: it[1] - it[0], default=(-1, -1))


def _spans(text: str, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, int, int]]:
    """Each sentence's start and end in a text, matched by letters alone so as to skip markup."""
    keys = {character: name_key(character) for character in set(text)}
    letters = "".join(map(keys.__getitem__, text))
    places = [place for place, character in enumerate(text) for _ in keys[character]]
    cursor = 0

    def begins_a_word(at: int) -> bool:
        return not text[places[at] - 1 : places[at]].isalnum()

    # A footnote is written somewhere else, so it is looked for in what the others leave.
    taken: list[tuple[int, int]] = []
    for sentence in sorted(sentences, key=lambda it: it.kind == "note"):
        if sentence.kind == "note":
            letters, cursor, taken = _without(letters, taken), 0, []
        keys_of_it = {name_key(sentence.text), name_key(sentence.written)} - {""}
        found = ((letters.find(key, cursor), -len(key)) for key in keys_of_it)
        first, minus_length = min((it for it in found if it[0] >= 0), default=(-1, 0))
        last = first - minus_length
        if first < 0:
            first, last = _loosely(
                letters, cursor, sentence.written or sentence.text, begins_a_word
            )
        if first >= 0:
            taken.append((first, last))
            start, cursor = places[first], last
            start -= _signs_at(text[max(start - _REACH, 0) : start][::-1], sentence.text[::-1])
            while start and text[start - 1] in _OPENING:
                start -= 1
            end = places[last - 1] + 1
            closing = _CLOSING.match(text, end + _signs_at(text[end : end + _REACH], sentence.text))
            yield sentence, start, closing.end() if closing else len(text)


def _without(letters: str, stretches: Sequence[tuple[int, int]]) -> str:
    """With spaces for these stretches, which are in order."""
    parts, place = [], 0
    for first, last in stretches:
        parts += [letters[place:first], " " * (last - first)]
        place = last
    return "".join([*parts, letters[place:]])


def _heading_before(text: str, start: int, section: str) -> int | None:
    """Where the last line that begins with this heading does."""
    for line in reversed(list(re.finditer(r"(?m)^.+", text[:start]))) if name_key(section) else ():
        if name_key(line[0]).lstrip("0123456789") == name_key(section).lstrip("0123456789"):
            return line.start()
    return None


def _last_rows(sentences: Iterable[Sentence]) -> dict[Sentence, Sentence]:
    """For each row, the last of its table."""
    runs = groupby(sentences, lambda it: (it.section, it.kind))
    tables = ([*rows] for (_, kind), rows in runs if kind == "row")
    return {row: table[-1] for table in tables for row in table}


def marks_in(
    text: str, match: RulebookMatch, changes: Mapping[Sentence, Revision]
) -> tuple[list[Mark], list[Problem]]:
    """The marks to make, in the text's order. A revision that cannot be placed goes at the end."""
    marks, left, below = [], dict(changes), defaultdict[int, list[str]](list)
    spans = {sentence: (start, end) for sentence, start, end in _spans(text, match.in_order)}
    last_rows = _last_rows(it for it in spans if it.kind != "note")
    for sentence, (start, end) in spans.items():
        if not (change := left.pop(sentence, None)):
            continue
        before = [*change.section, *change.before]
        if change.section and (line := _heading_before(text, start, sentence.section)) is not None:
            marks.append(Mark(line, line, " ".join(change.section), change.heading))
            before = change.before
        if sentence in last_rows:
            below[spans[last_rows[sentence]][1]] += [*before, *change.added]
            marks += [Mark(start, end, "", table="row")] * change.is_struck
            continue
        if before:
            marks.append(Mark(start, start, f"{' '.join(before)} "))
        added = " ".join(change.added)
        if change.is_struck:
            leaves_a_gap = not added and not before and text[start - 1 : start] == " "
            marks.append(Mark(start - leaves_a_gap, end, added))
        elif added:
            end = cites.end() if (cites := _CITES.match(text, end)) else end
            marks.append(Mark(end, end, f" {added}"))
    marks += (Mark(at, at, " ".join(it), table="below") for at, it in below.items() if it)
    end = len(text.rstrip())
    for sentence, change in left.items():
        where = "In place of" if change.is_struck else "Beside"
        words = " ".join(change.new)
        marks.append(Mark(end, end, f" ({where} “{sentence.text}”) {words}"))
    unplaced = "could not be marked where it stands, so its edit is at the end of the file."
    problems = [*(Problem(it, unplaced) for it in left), *_lost_with_rows(match, changes)]
    return sorted(marks, key=lambda mark: mark[:2]), problems


def _lost_with_rows(
    match: RulebookMatch, changes: Mapping[Sentence, Revision]
) -> Iterator[Problem]:
    """A struck row takes its merged cells and its footnotes' marks with it."""
    struck = {it for it, change in changes.items() if change.is_struck}
    for above, it in pairwise(match.in_order if match.draft.form != "html" else ()):
        is_merged = it.kind == "row" and name_key(it.written) != name_key(it.text)
        is_tied = above.kind == "row" and (is_merged or it.kind == "note")
        if is_tied and above in struck and it not in struck:
            yield Problem(it, "depends on a row that is struck, and may be lost with it.")
