"""Which sentence of a rulebook each clause of a ruleset stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.rulebook.blocks import ECHO, NEXT_CELL, Unread, unmarked
from popcheck.spec.rulebook.files import Draft, read_draft
from popcheck.spec.rulebook.headings import guess_headings
from popcheck.spec.rulebook.sentences import (
    Sentence,
    fingerprint_of,
    language_of,
    sentences_of,
    set_aside,
    split_sentences,
)
from popcheck.spec.rulebook.splitting import split
from popcheck.spec.ruleset import Clause, Ruleset

_MOST_JOINED, _MOST_PIECES, _TITLE_WORDS = 6, 60, 6
_INDIVISIBLE = re.compile(rf"{re.escape(NEXT_CELL)}|\A(?:\d+|[A-Z])\. ")
"""What marks a table's row, or a sentence with a number or an initial before it."""
_AGES = re.compile(r"(?i)\bage[sd]? \d|\d (?:years|minutes)\b|\bfor \d\W*(?:to )?\d players")
_A_FIGURE = re.compile(r"(?i)\b(?:players|ages?|contents|about|overview|introduction|object|aim)\b")
_POSSIBLE_END = re.compile(r"(?<![,;]) (?=[A-Z](?:[a-z]| ))|(?<=[.!?]) ")


@dataclass(frozen=True)
class RulebookMatch:
    sentences: Mapping[str, Sentence]
    """For each clause's id, its sentence, changed or not."""
    changed: tuple[str, ...]
    missing: tuple[str, ...]
    uncovered: tuple[Sentence, ...]
    outside: tuple[Sentence, ...]
    """Titles, the copyright notice, and what stands by them and does not read like a rule."""
    in_order: tuple[Sentence, ...]
    draft: Draft = field(compare=False)
    path: Path = field(compare=False)
    ours: tuple[Sentence, ...] = ()
    """What an earlier rewrite added, once `recognising_our_words` has looked for it."""
    replaced: tuple[str, ...] = ()
    """The clauses whose sentences those took the place of."""


def match_rulebook(ruleset: Ruleset, path: Path, *, new_headings: bool = False) -> RulebookMatch:
    """With `new_headings`, the draft may have sections that no clause names."""
    draft = read_draft(path)
    headings = dict.fromkeys(clause.section for clause in ruleset.clauses if clause.section)
    known_keys = set(map(name_key, headings))
    guessed = guess_headings(draft) if new_headings else ()
    headings |= dict.fromkeys(it for it in guessed if name_key(it) not in known_keys)
    placed = [clause for clause in ruleset.clauses if clause.sentence or clause.fingerprint]
    known = {it.fingerprint for it in placed}
    sentences = _cut_apart(_rejoined(sentences_of(draft, headings, path), known), known)
    is_old, found_now = ruleset.format in (1, 2), len(_by_fingerprint(placed, sentences))
    if is_old or found_now < len(placed):
        # Older rulesets hold sentences as the file has them, footnotes and their marks included.
        literal = split_sentences(unmarked(draft.marked, keeping=ECHO), headings)
        literal = _cut_apart(_rejoined(literal, known), known)
        if len(_by_fingerprint(placed, literal)) + is_old > found_now:
            sentences = literal
    matched = _by_fingerprint(placed, sentences)
    matched |= _by_part(placed, sentences, matched, language_of(draft.text) or "en")
    matched |= _by_position(placed, sentences, matched)
    taken, aside = set(matched.values()), set_aside(sentences)
    left = [sentence for sentence in sentences if sentence not in taken]
    found = (clause for clause in placed if clause.id in matched)
    return RulebookMatch(
        matched,
        tuple(c.id for c in found if c.fingerprint not in ("", matched[c.id].fingerprint)),
        tuple(clause.id for clause in placed if clause.id not in matched),
        tuple(sentence for sentence in left if sentence not in aside),
        tuple(sentence for sentence in left if sentence in aside),
        tuple(sentences),
        draft,
        path,
    )


def _rejoined(sentences: list[Sentence], known: set[str]) -> list[Sentence]:
    """Join neighbouring sentences where a clause has the fingerprint of them together.

    Lines without full stops are one sentence in a plain text, and several in other forms.
    """
    wanted = known - {sentence.fingerprint for sentence in sentences} - {""}
    result, index = [], 0
    while index < len(sentences):
        first = whole = sentences[index]
        index += 1
        for end, other in enumerate(sentences[index : index + _MOST_JOINED - 1], index + 1):
            text = f"{whole.text} {other.text}"
            whole = replace(whole, text=text, number=whole.number or 1, written="")
            if wanted and other.section == first.section and whole.fingerprint in wanted:
                first, index = whole, end
                break
        result.append(first)
    return result


def _cut_apart(sentences: list[Sentence], known: set[str]) -> list[Sentence]:
    """Split a sentence where a clause has the fingerprint of a part of it."""
    wanted = known - {sentence.fingerprint for sentence in sentences} - {""}
    result, added = [], Counter[str]()
    for sentence in sentences:
        is_whole = not wanted or not sentence.number or sentence.fingerprint in known
        is_whole |= sentence.kind == "row" or bool(_INDIVISIBLE.search(sentence.text))
        texts = [sentence.text] if is_whole else _parts(sentence.text, wanted)
        for index, text in enumerate(texts):
            added[sentence.section] += bool(index)
            number = sentence.number and sentence.number + added[sentence.section]
            label = "" if index else sentence.label
            result.append(replace(sentence, number=number, text=text, label=label))
    return result


def _parts(text: str, wanted: set[str]) -> Iterator[str]:
    pieces = _POSSIBLE_END.split(text)
    done = first = 0
    while first < len(pieces) <= _MOST_PIECES:
        ends = range(first + 1, min(first + _MOST_JOINED, len(pieces)) + 1)
        runs = ((end, " ".join(pieces[first:end])) for end in ends)
        end, run = next((it for it in runs if fingerprint_of(it[1]) in wanted), (first + 1, ""))
        if run:
            yield from filter(None, [" ".join(pieces[done:first]), run])
            done = end
        first = end
    yield from filter(None, [" ".join(pieces[done:])])


def _by_fingerprint(clauses: list[Clause], sentences: list[Sentence]) -> dict[str, Sentence]:
    """Match clauses by fingerprint. Among equal sentences, prefer the same place, then section."""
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


def _by_part(
    clauses: list[Clause], sentences: list[Sentence], matched: Mapping[str, Sentence], language: str
) -> dict[str, Sentence]:
    """Match a clause that was written for a part of an indivisible sentence to the whole."""
    left, taken = [it for it in clauses if it.id not in matched], set(matched.values())
    wholes: dict[str, list[Sentence]] = defaultdict(list)
    for whole in reversed(sentences if left else []):
        if whole not in taken and _INDIVISIBLE.search(whole.text):
            cells = _INDIVISIBLE.split(whole.text)
            parts = [part for cell in cells for part in split(cell, language)][:_MOST_PIECES]
            for first, last in combinations(range(len(parts) + 1), 2):
                if last - first <= _MOST_JOINED:
                    wholes[fingerprint_of(" ".join(parts[first:last]))].append(whole)
    return {it.id: wholes[it.fingerprint].pop() for it in left if wholes[it.fingerprint]}


def _by_position(
    clauses: list[Clause], sentences: list[Sentence], matched: Mapping[str, Sentence]
) -> dict[str, Sentence]:
    """Match the other clauses by their place, allowing for sentences added or removed earlier."""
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


class NewRulebook(NamedTuple):
    """A rulebook that has no ruleset yet. All that it shows is in one of these."""

    title: str
    rules: list[Sentence]
    headings: list[str]
    outside: list[Sentence]
    unread: tuple[Unread, ...]


def read_rulebook(path: Path) -> NewRulebook:
    draft = read_draft(path)
    headings = guess_headings(draft)
    sentences = sentences_of(draft, headings, path)
    aside = set_aside(sentences)
    return NewRulebook(
        _title(draft, sentences, aside),
        [sentence for sentence in sentences if sentence not in aside],
        headings,
        [sentence for sentence in sentences if sentence in aside],
        draft.unread,
    )


def _title(draft: Draft, sentences: list[Sentence], aside: set[Sentence]) -> str:
    """The top heading, a first line that is no rule, or a heading above the box's figures."""
    first = sentences[0]
    titles = [draft.title, first.text] if first in aside else [draft.title, *draft.headings[:1]]
    under_it = " ".join(it.text for it in sentences if it.section == first.section)
    if first.section in titles[1:] or not titles[1:]:
        is_above_figures = _AGES.search(under_it) and not _A_FIGURE.search(first.section)
        titles[1:] = [first.section] if is_above_figures else []
    return next((it for it in titles if 0 < len(it.split()) <= _TITLE_WORDS), "")


def rules_in(path: Path) -> tuple[str, list[Sentence]]:
    """The title, if it shows one, and the sentences of a rulebook that has no ruleset yet."""
    return read_rulebook(path)[:2]
