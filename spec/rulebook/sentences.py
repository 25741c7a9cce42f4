"""A rulebook's text as numbered sentences, section by section."""

import hashlib
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Literal

from popcheck.model import InputError
from popcheck.model.errors import name_key
from popcheck.spec.rulebook.blocks import (
    BREAK,
    CITE,
    ECHO,
    LEGIBLE,
    MARKER,
    ROW,
    TITLE,
    carried,
    echoed,
    markers_in,
    unmarked,
)
from popcheck.spec.rulebook.files import Draft
from popcheck.spec.rulebook.headings import COPYRIGHT, find_headings
from popcheck.spec.rulebook.lists import with_list_breaks
from popcheck.spec.rulebook.notes import take_notes, with_keyed_lines_apart
from popcheck.spec.rulebook.splitting import split

BACK_MATTER = "(back matter)"
MAX_SENTENCES = 5000
ITEM_NUMBER = re.compile(r"\(?(\d{1,3}(?:\.\d{1,2})*)[.)] ")
_MARKUP = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)|__")
_HEADING_MARK = re.compile(r"[\W_]{0,40}(\d{1,3}[.)] )?[\W_]{0,40}")
_AFTER_A_NUMBER = re.compile(r"(?<=\d) ?\n ?\n(?= ?[A-Z])")
_BROKEN_WORD = re.compile(r"(?<=\w-)\n ?(?!(?:and|or|und|oder|en|of)\b)")
_WORD = re.compile(r"[^\W\d_]+")
_COMMON_WORDS = {
    "en": "the and of to is you your",
    "de": "der und ein eine ist nicht wer dem das",
    "fr": "le les et une est du sur",
    "es": "el los y una del con",
    "it": "il di che è della gli",
    "nl": "het een van je niet op",
}
"""Words to detect the language by, since the splitter must know which abbreviations to expect."""
_RULE_WORDS = re.compile(
    r"(?i)\b(player|play|piece|pawn|peg|token|pop|roll|throw|die|dice|turn|move|land|enter|space|win|"
    r"opponent|must|may|cannot|never|(?<=a )[1-9])(?:s|ed|ing|ner|ped|ping)?\b"
)


@dataclass(frozen=True)
class Sentence:
    section: str
    number: int
    """From 1 within its section. A title has 0."""
    text: str
    kind: Literal["prose", "row", "note"] = field(default="prose", compare=False)
    """A footnote follows the sentence that cites it."""
    paragraph: int = field(default=0, compare=False)
    """The same for sentences that run on from one another."""
    label: str = field(default="", compare=False)
    """The number of the list's item that it begins, if it only counts. No fingerprint has it."""
    written: str = field(default="", compare=False)
    """Of a row, the text that its file holds, which has a merged cell only once."""

    @property
    def shown(self) -> str:
        return self.label + self.text

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.text)


def fingerprint_of(text: str) -> str:
    """A hash of a text that ignores case, spacing and punctuation."""
    return next(growing_fingerprints([name_key(text)]))


def growing_fingerprints(keys: Iterable[str]) -> Iterator[str]:
    """The fingerprint of the first text, of the first two, and so on, given their `name_key`s."""
    digest = hashlib.sha256()
    for key in keys:
        digest.update(key.encode())
        yield digest.hexdigest()[:12]


def sentences_of(draft: Draft, headings: Iterable[str], path: Path) -> list[Sentence]:
    text, notes = take_notes(draft.marked)
    sentences = split_sentences(with_keyed_lines_apart(text), headings, notes)
    if not sentences:
        only = "".join(f", only {part.what}" for part in draft.unread[:1])
        raise InputError(f"{path}: there is no text in it{only}")
    if len(sentences) > MAX_SENTENCES:
        raise InputError(f"{path}: more than the limit of {MAX_SENTENCES:,} sentences")
    return sentences


def language_of(text: str) -> str:
    """A tag such as "en"; empty if the text has no word that is common in a known language."""
    words = Counter(_WORD.findall(text.lower()))
    counts = {tag: sum(words[word] for word in it.split()) for tag, it in _COMMON_WORDS.items()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


def split_sentences(
    text: str, headings: Iterable[str], notes: Mapping[str, str] | None = None
) -> list[Sentence]:
    """The sentences of a text whose sections have these headings."""
    text = _AFTER_A_NUMBER.sub(f"\n{BREAK}\n", _tidied(text))
    language, sentences, left = language_of(text) or "en", [], dict(notes or {})
    names, bodies = zip(*_sections(text, headings), strict=True)
    paragraphs = count()

    def cited(names: Iterable[str]) -> Iterator[Sentence]:
        for name in filter(left.__contains__, names):
            line = _in_one_line(unmarked(_tidied(left.pop(name))))
            yield from (Sentence("", 1, part, "note") for part in split(line, language))

    for name, body in zip(names, with_list_breaks(bodies), strict=True):
        numbers = count(1)
        for block, paragraph in zip(body.split(BREAK), paragraphs, strict=False):
            for sentence, cites in _sentences_in(block, language):
                for it in filter(None, [sentence, *cited(cites)]):
                    number = it.number and next(numbers)
                    sentences.append(replace(it, section=name, number=number, paragraph=paragraph))
    # A mark in front of a heading is in no section.
    rest = (replace(it, section=BACK_MATTER, number=next(numbers)) for it in cited([*left]))
    return [*sentences, *rest]


def _tidied(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFC", _MARKUP.sub("", text)))


def _sentences_in(block: str, language: str) -> Iterator[tuple[Sentence | None, list[str]]]:
    """A block's sentences, not yet placed, each with the names of the notes that it cites."""
    line, cites = _in_one_line(unmarked(block)), markers_in(block, CITE)
    if block.startswith(TITLE):
        yield Sentence("", 0, line) if LEGIBLE.search(line) else None, cites
    elif block.lstrip().startswith(ROW):
        empty = re.match(r"[\s|]*", block.lstrip()[1:] + "x")
        text = "| " * (empty[0].count("|") if empty else 0) + _in_one_line(unmarked(echoed(block)))
        yield Sentence("", 1, text, "row", written=line) if LEGIBLE.search(text) else None, cites
    else:
        first = MARKER.match(block.lstrip())
        label = carried(first) if first and first[1] == ECHO else ""
        # A mark is placed by the letters before it, which tidying and splitting leave alone.
        marks, letters, done = deque[tuple[int, str]](), 0, 0
        for mark in (it for it in MARKER.finditer(block) if it[1] == CITE):
            letters, done = letters + len(name_key(block[done : mark.start()])), mark.end()
            marks.append((letters, carried(mark)))
        letters = 0
        for part in split(line, language):
            letters, cites = letters + len(name_key(part)), []
            while marks and marks[0][0] <= letters:
                cites.append(marks.popleft()[1])
            yield Sentence("", 1, part, label=label), cites
            label = ""
        yield None, [name for _, name in marks]


def _in_one_line(block: str) -> str:
    lines = block.replace(TITLE, "").replace(ROW, "").split("\n")
    joined = _BROKEN_WORD.sub("", "\n".join(line for line in lines if line.strip(" #*_=-")))
    return re.sub(r" ([.,;:!?])(?!\d)", r"\1", " ".join(joined.split())).lstrip(" :#*_|")


def _sections(text: str, headings: Iterable[str]) -> Iterator[tuple[str, str]]:
    name, start, notices = "", 0, []
    for begins, ends, heading in find_headings(text, headings):
        *lines, last = text[start:begins].split("\n")
        # A notice at the foot of a page can fall inside a sentence.
        notices += [line for line in lines if COPYRIGHT.match(line.lstrip())]
        kept = [line for line in lines if not COPYRIGHT.match(line.lstrip())]
        mark = _HEADING_MARK.fullmatch(last)
        yield name, "\n".join([*kept, mark[1] or "" if mark else last])
        name, start = heading, ends
    notice = COPYRIGHT.search(text, start) if name else None
    end = notice.start() if notice else len(text)
    yield name, text[start:end]
    yield BACK_MATTER, BREAK.join([*notices, text[end:]])


def set_aside(sentences: list[Sentence]) -> set[Sentence]:
    """The sentences that are not rules: titles, and the front and back matter.

    A sentence of the front or back matter counts as a rule if it has two words that are usual in
    rules, or if half of its long words also appear in the sections.
    """

    def long_words(text: str) -> set[str]:
        return {word for word in _WORD.findall(text.lower()) if len(word) > 3}

    inside = [s for s in sentences if s.section not in ("", BACK_MATTER) and s.number]
    known = long_words(" ".join(sentence.text for sentence in inside))

    def reads_like_a_rule(text: str) -> bool:
        own, usual = long_words(text), {word.lower() for word in _RULE_WORDS.findall(text)}
        is_familiar = len(own & known) >= max(2, len(own) / 2)
        return not COPYRIGHT.search(text) and (len(usual) > 1 or is_familiar)

    margins = ("", BACK_MATTER) if inside else ()
    return {
        sentence
        for sentence in sentences
        if not sentence.number
        or (sentence.section in margins and not reads_like_a_rule(sentence.text))
    }
