"""What to strike and add at each sentence, and where that sentence stands in a file's text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.editing.passages import departures, passages, sentences_to_print
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.setup import Setup

_ANCHOR = 16
_OPENING = "\"'\u201c\u2018\u201e«(*_"
_CLOSING = re.compile(r"""(?:\s*[.!?]|["'\u201c\u201d\u2019»)*_])*""")


@dataclass
class Revision:
    is_struck: bool = False
    added: list[str] = field(default_factory=list)


class Mark(NamedTuple):
    """Strike the text from `start` to `end`, which may be none, and add the words after it."""

    start: int
    end: int
    words: str


def changes_to(setup: Setup, match: RulebookMatch) -> dict[Sentence, Revision]:
    """The revision of each sentence. New words that belong at no sentence follow the last rule."""
    rules = [sentence for sentence in match.in_order if sentence not in match.outside]
    changes: dict[Sentence, Revision] = {}
    said: set[str] = set()

    def add(at: Sequence[str], sentences: Sequence[str]) -> None:
        place = match.sentences.get(at[0]) if at else None
        if new := [sentence for sentence in sentences if sentence not in said]:
            changes.setdefault(place or (rules or match.in_order)[-1], Revision()).added += new
            said.update(new)

    for passage in (*passages(setup), *departures(setup)):
        add(passage.at, sentences_to_print(setup, passage))
        for clause in passage.replaces:
            # A sentence that has changed since it was modelled may say more than the clause.
            if clause in match.sentences and clause not in match.changed:
                changes.setdefault(match.sentences[clause], Revision()).is_struck = True
    for note in setup.ruleset.notes:
        add(note.at, [note.fix] if note.fix else [])
    return changes


def _spans(text: str, sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, int, int]]:
    """Each sentence's start and end in a text, matched by letters alone so as to skip markup."""
    keys = {character: name_key(character) for character in set(text)}
    letters = "".join(map(keys.__getitem__, text))
    places = [place for place, character in enumerate(text) for _ in keys[character]]
    cursor = 0
    for sentence in sentences:
        key = name_key(sentence.text)
        first = letters.find(key, cursor)
        last = first + len(key)
        if first < 0:
            # A link's address or a comment stands inside it.
            anchor = min(_ANCHOR, len(key) // 3)
            first = letters.find(key[:anchor], cursor)
            last = letters.find(
                key[-anchor:], first + len(key) - anchor, first + 4 * len(key) + 200
            )
            last = last + anchor if last >= 0 else -1
        if min(first, last) >= 0 and key:
            start, cursor = places[first], last
            while start and text[start - 1] in _OPENING:
                start -= 1
            closing = _CLOSING.match(text, places[last - 1] + 1)
            yield sentence, start, closing.end() if closing else len(text)


def marks_in(text: str, match: RulebookMatch, changes: Mapping[Sentence, Revision]) -> list[Mark]:
    """The marks to make, in the text's order. A revision that cannot be placed goes at the end."""
    marks, left = [], dict(changes)
    for sentence, start, end in _spans(text, match.in_order):
        if change := left.pop(sentence, None):
            marks.append(Mark(start if change.is_struck else end, end, " ".join(change.added)))
    end = len(text.rstrip())
    for sentence, change in left.items():
        where = "In place of" if change.is_struck else "After"
        marks.append(Mark(end, end, f"({where} “{sentence.text}”) {' '.join(change.added)}"))
    return marks
