"""Which sentence of a rulebook each clause of a ruleset stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.rulebook.blocks import NEXT_CELL, Unread
from popcheck.spec.rulebook.files import Draft, read_draft
from popcheck.spec.rulebook.headings import guess_headings
from popcheck.spec.rulebook.sentences import (
    ITEM_NUMBER,
    Sentence,
    fingerprint_of,
    sentences_of,
    set_aside,
)
from popcheck.spec.rulebook.stretches import find_stretches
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
    """The sentences that no clause has, or of which the clauses have only a part."""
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
    headings = [*dict.fromkeys(clause.section for clause in ruleset.clauses if clause.section)]
    known_keys = set(map(name_key, headings))
    guessed = guess_headings(draft) if new_headings else ()
    added = [it for it in guessed if name_key(it) not in known_keys]
    match = _match(ruleset, draft, [*headings, *added], path)
    if added and (match.changed or match.missing):
        # What now looks like a heading may be a clause's words.
        other = _match(ruleset, draft, headings, path)
        return min(match, other, key=lambda it: len(it.changed) + len(it.missing))
    return match


def _match(ruleset: Ruleset, draft: Draft, headings: list[str], path: Path) -> RulebookMatch:
    placed = [clause for clause in ruleset.clauses if clause.sentence or clause.fingerprint]
    sentences = _cut_apart(sentences_of(draft, headings, path), {it.fingerprint for it in placed})
    matched = _by_fingerprint(placed, sentences)
    held, partly_new = find_stretches(
        placed, sentences, matched, draft.equations, is_old=ruleset.format in (1, 2)
    )
    held = {name: [it] for name, it in matched.items()} | held
    whole = _joined(sentences, held.values())
    sentences = [*dict.fromkeys(whole.values())]
    same = {name: whole[own[0]] for name, own in held.items() if own}
    matched = same | _by_position(placed, sentences, same)
    taken, aside = set(matched.values()) - {whole[it] for it in partly_new}, set_aside(sentences)
    left = [sentence for sentence in sentences if sentence not in taken]
    moved = (it for it in placed if it.fingerprint and it.id in matched and it.id not in same)
    # Whoever has copied the new words into `says` has seen the change.
    changed = {it.id for it in moved if not _is_quoted(matched[it.id], it)}
    changed |= _renumbered(placed, matched, left)
    return RulebookMatch(
        matched,
        tuple(clause.id for clause in placed if clause.id in changed),
        tuple(clause.id for clause in placed if clause.id not in matched),
        tuple(sentence for sentence in left if sentence not in aside),
        tuple(sentence for sentence in left if sentence in aside),
        tuple(sentences),
        draft,
        path,
    )


def _is_quoted(sentence: Sentence, clause: Clause) -> bool:
    return name_key(clause.says) in (name_key(sentence.shown), name_key(sentence.text))


def _joined(
    sentences: list[Sentence], groups: Iterable[list[Sentence]]
) -> dict[Sentence, Sentence]:
    """What each sentence becomes, in order, when those that share a clause are joined."""
    order = {it: (it.kind == "note", at) for at, it in enumerate(sentences)}
    members = {sentence: [sentence] for sentence in sentences}
    for group in (it for it in groups if len(it) > 1):
        union = sorted({it for one in group for it in members[one]}, key=order.__getitem__)
        members |= dict.fromkeys(union, union)
    whole = {}
    for sentence, (first, *rest) in members.items():
        if sentence == first:
            text = " ".join([first.text, *(it.shown for it in rest)])
            joined = replace(first, text=text, number=first.number or 1, written="")
            whole[first] = joined if rest else first
    return whole | {sentence: whole[first] for sentence, (first, *_) in members.items()}


def has_another_number(clause: Clause, sentence: Sentence) -> bool:
    """Whether both are items of a list, and their numbers differ."""
    was, now = ITEM_NUMBER.match(clause.says), ITEM_NUMBER.match(sentence.shown)
    # A clause may be for a later part of the sentence.
    is_its_start = was and name_key(clause.says[was.end() :]) in name_key(sentence.text)
    return bool(was and now and is_its_start and was[1] != now[1])


def _renumbered(
    clauses: list[Clause], matched: Mapping[str, Sentence], left: list[Sentence]
) -> set[str]:
    """The items with new numbers, which may be rules, unless an added or lost item moved them."""
    came = sum(bool(ITEM_NUMBER.match(it.shown)) for it in left)
    went = sum(bool(ITEM_NUMBER.match(it.says)) for it in clauses if it.id not in matched)
    moved = (it for it in clauses if it.id in matched and has_another_number(it, matched[it.id]))
    # A number in a sentence's own text does not just count.
    return {it.id for it in moved if not (came or went) or not matched[it.id].label}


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
