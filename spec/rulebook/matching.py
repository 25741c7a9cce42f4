"""The user's own copy of a rulebook: its sentences, matched to a ruleset's clauses."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from popcheck.model import InputError
from popcheck.model.errors import name_key
from popcheck.spec.files.text import read_text
from popcheck.spec.ruleset import Clause, Ruleset

BACK_MATTER = "(back matter)"
MAX_SENTENCES = 5000
_COPYRIGHT = re.compile(r"©|\([cC]\)\s*\d{4}|\bCopyright\s+\d{4}")
_SENTENCE_END = re.compile(
    r"""(?i)(?:(?<=[.!?])|(?<=[.!?]["'\u201d\u2019)*]))(?<!\be\.g\.)(?<!\bi\.e\.) """
)
_WORD, _LETTER = re.compile(r"[^\W_]+"), re.compile(r"[^\W\d_]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_HEADING_WORDS = 24


@dataclass(frozen=True)
class Sentence:
    section: str
    number: int
    text: str

    @property
    def fingerprint(self) -> str:
        """Stands for the words without holding them; case, spacing and punctuation don't count."""
        return hashlib.sha256(name_key(self.text).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class RulebookMatch:
    sentences: Mapping[str, Sentence]
    """For each clause's id, its sentence, changed or not."""
    changed: tuple[str, ...]
    missing: tuple[str, ...]
    uncovered: tuple[Sentence, ...]
    outside: tuple[Sentence, ...]
    """Titles before the first section, and everything from the copyright notice on."""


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
                yield heading, start, end + len(closing) * text.startswith(closing, end)


def _likeness(text: str, heading: str, start: int, end: int) -> int:
    """From 0 to 3, how much these words look like a heading and not like part of a sentence."""
    before, after = f"\n{text[max(0, start - 40) : start]}", f"{text[end : end + 40]}\n"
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


def _find_headings(text: str, headings: Iterable[str]) -> list[tuple[int, int, str]]:
    """Where each heading stands: the first of its likeliest places that no other has taken."""
    places = sorted(
        (-likeness, start, -end, heading)
        for heading, start, end in _headings_in(text, headings)
        if (likeness := _likeness(text, heading, start, end))
    )
    found: dict[str, tuple[int, int, str]] = {}
    taken: set[int] = set()
    for _, start, minus_end, heading in places:
        if heading not in found and taken.isdisjoint(range(start, -minus_end)):
            found[heading] = start, -minus_end, heading
            taken.update(range(start, -minus_end))
    return sorted(found.values())


def split_sentences(text: str, headings: Iterable[str]) -> list[Sentence]:
    """The sentences of a text whose sections have these headings."""
    text = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFC", _COLOUR_CODE.sub("", text)))
    sections, name, start = [], "", 0
    for begins, ends, heading in _find_headings(text, headings):
        sections.append((name, text[start:begins]))
        name, start = heading, ends
    notice = _COPYRIGHT.search(text, start) if sections else None
    end = notice.start() if notice else len(text)
    sections += [(name, text[start:end]), (BACK_MATTER, text[end:])]
    sentences = []
    for name, body in sections:
        joined = re.sub(r" ([.,;:!?])", r"\1", " ".join(body.split())).lstrip(" :#*_")
        # A part with no letter is a list's number or a stray mark.
        parts = filter(_LETTER.search, _SENTENCE_END.split(joined))
        sentences += [Sentence(name, number, part) for number, part in enumerate(parts, 1)]
    return sentences


def match_rulebook(ruleset: Ruleset, path: Path) -> RulebookMatch:
    """Which sentence of the text in this file each clause stands for."""
    headings = dict.fromkeys(clause.section for clause in ruleset.clauses if clause.section)
    sentences = split_sentences(read_text(path), headings)
    if not sentences:
        raise InputError(f"{path}: there is no text in it")
    if len(sentences) > MAX_SENTENCES:
        raise InputError(f"{path}: more than the limit of {MAX_SENTENCES:,} sentences")
    placed = [clause for clause in ruleset.clauses if clause.sentence or clause.fingerprint]
    matched = _by_fingerprint(placed, sentences)
    matched |= _by_position(placed, sentences, matched)
    taken = set(matched.values())
    left = [sentence for sentence in sentences if sentence not in taken]
    has_sections = any(sentence.section in headings for sentence in sentences)
    outside = {BACK_MATTER, ""} if has_sections else set()
    return RulebookMatch(
        matched,
        tuple(
            clause.id
            for clause in placed
            if clause.id in matched
            and clause.fingerprint not in ("", matched[clause.id].fingerprint)
        ),
        tuple(clause.id for clause in placed if clause.id not in matched),
        tuple(sentence for sentence in left if sentence.section not in outside),
        tuple(sentence for sentence in left if sentence.section in outside),
    )


def _by_fingerprint(clauses: list[Clause], sentences: list[Sentence]) -> dict[str, Sentence]:
    """A sentence that is printed twice goes to the clause in its place, or else in its section."""
    free = {sentence: sentence.fingerprint for sentence in sentences}
    # Clauses that describe one and the same sentence share it.
    found: dict[tuple[str, str, int | None], Sentence] = {}
    wanted = [(clause.fingerprint, clause.section, clause.sentence) for clause in clauses]
    for precision in (3, 2, 1):
        copies: dict[tuple[object, ...], list[Sentence]] = defaultdict(list)
        for sentence, fingerprint in reversed(free.items()):
            copies[(fingerprint, sentence.section, sentence.number)[:precision]].append(sentence)
        for place in wanted:
            if place not in found and (left := copies.get(place[:precision])):
                found[place] = left.pop()
                del free[found[place]]
    pairs = zip(clauses, wanted, strict=True)
    return {clause.id: found[place] for clause, place in pairs if place in found}


def _by_position(
    clauses: list[Clause], sentences: list[Sentence], matched: Mapping[str, Sentence]
) -> dict[str, Sentence]:
    """Place the other clauses, allowing for sentences added or removed before them."""
    taken = set(matched.values())
    free = {(s.section, s.number): s for s in sentences if s not in taken}
    shift: Counter[str] = Counter()
    found = {}
    for clause in sorted(clauses, key=lambda clause: clause.sentence or 0):
        if clause.sentence is None:
            continue
        if clause.id not in matched:
            if sentence := free.get((clause.section, clause.sentence + shift[clause.section])):
                found[clause.id] = sentence
        elif matched[clause.id].section == clause.section:
            shift[clause.section] = matched[clause.id].number - clause.sentence
    return found
