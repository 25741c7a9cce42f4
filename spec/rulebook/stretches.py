"""Finding a clause's words where they are not exactly one sentence of the rulebook.

Another release, or another form of the same text, may have cut it elsewhere. So the text is cut
into pieces wherever a sentence might end, and a clause may have any stretch of those pieces.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

from popcheck.model.errors import name_key
from popcheck.spec.rulebook.leaked_marks import parts_between_marks
from popcheck.spec.rulebook.sentences import (
    ITEM_NUMBER,
    Sentence,
    fingerprint_of,
    growing_fingerprints,
)
from popcheck.spec.ruleset import Clause

_CUT = re.compile(r"\||(?<![,;]) (?=[A-Z](?:[a-z]| ))|(?<=[.!?])[^\w\s]{0,3} ")
_LEAST_REACH, _MOST_TRIED = 12, 300_000
"""How many pieces a stretch may always have, and how many stretches are tried to allow more."""


class Stretches(NamedTuple):
    sentences: dict[str, list[Sentence]]
    """For each clause's id, the sentences that hold its words."""
    partly_new: set[Sentence]
    """Those of them that also hold words or numbers that no clause has."""


class _Piece(NamedTuple):
    sentence: Sentence
    key: str
    key_without_equations: str
    is_number: bool = False
    """Whether it is the number of a list's item."""


class _Stretch(NamedTuple):
    fingerprint: str
    places: range
    is_complete: bool = True
    """False if the fingerprint leaves out an equation."""


def find_stretches(
    clauses: Sequence[Clause],
    sentences: Sequence[Sentence],
    matched: Mapping[str, Sentence],
    equations: Collection[str],
    *,
    is_old: bool,
) -> Stretches:
    """Look for the clauses that are not `matched`, and for their twins, which may be mistaken."""
    lost = {it.fingerprint for it in clauses if it.id not in matched} - {""}
    if not lost:
        return Stretches({}, set())
    parts = parts_between_marks(clauses)
    wanted = lost | {
        fingerprint_of("".join(parts[it][first:last]))
        for it in lost & parts.keys()
        for first, last in combinations(range(len(parts[it]) + 1), 2)
    }
    taken = {matched[it.id] for it in clauses if it.id in matched and it.fingerprint not in lost}
    # A footnote interrupts the text only since we moved it to its mark.
    pieces = [*_pieces(sorted(sentences, key=lambda it: it.kind == "note"), equations)]
    stretches = [*_longest_stretches(pieces, wanted)]
    free = [it for it in stretches if taken.isdisjoint(pieces[at].sentence for at in it.places)]
    twins = Counter(it.fingerprint for it in set(matched.values()) - taken)
    counts = Counter(it.fingerprint for it in free)
    # An old ruleset may have gained a clause for a whole row, beside those for its cells.
    if is_old or counts - twins:
        shared = (it for it in stretches if _is_a_part(it, pieces))
        free = sorted({*free, *shared}, key=lambda it: it.places.start)
    found = (Counter(it.fingerprint for it in free) - twins).keys()
    spelt = {it: _spelling(it, parts.get(it, ()), found) for it in lost}
    return _covered(_in_order(clauses, spelt, free, pieces, matched), pieces, taken)


def _pieces(sentences: Sequence[Sentence], equations: Collection[str]) -> Iterator[_Piece]:
    signs = "|".join(map(re.escape, sorted(equations, key=len, reverse=True)))
    equation = re.compile(rf"(?<!\w)(?:{signs})(?!\w)" if signs else r"\Z")
    for sentence in sentences:
        text = sentence.shown
        if number := ITEM_NUMBER.match(text):
            yield _Piece(sentence, name_key(number[0]), name_key(number[0]), is_number=True)
            text = text[number.end() :]
        for part in _CUT.split(text):
            if key := name_key(part):
                yield _Piece(sentence, key, name_key(equation.sub("", part)))


def _longest_stretches(pieces: Sequence[_Piece], wanted: set[str]) -> Iterator[_Stretch]:
    """From the top, each longest stretch that has a wanted fingerprint. None overlap."""
    readings = {True: [it.key for it in pieces]}
    if (bare := [it.key_without_equations for it in pieces]) != readings[True]:
        readings[False] = bare
    start, reach = 0, max(_LEAST_REACH, _MOST_TRIED // (len(pieces) + 1))
    while start < len(pieces):
        found = [
            _Stretch(fingerprint, range(start, end), is_complete)
            for is_complete, keys in readings.items()
            for end, fingerprint in enumerate(
                growing_fingerprints(keys[start : start + reach]), start + 1
            )
            if fingerprint in wanted and keys[start] and keys[end - 1]
        ]
        if found:
            yield (longest := max(found, key=lambda it: len(it.places)))
            start = longest.places.stop
        else:
            start += 1


def _is_a_part(stretch: _Stretch, pieces: Sequence[_Piece]) -> bool:
    return stretch.fingerprint != pieces[stretch.places.start].sentence.fingerprint


def _spelling(fingerprint: str, parts: Sequence[str], found: Collection[str]) -> list[str]:
    """The found fingerprints that together make up a clause, or none."""
    if fingerprint in found:
        return [fingerprint]
    spelling, first = [], 0
    while first < len(parts):
        runs = {fingerprint_of("".join(parts[first : n + 1])): n for n in range(first, len(parts))}
        if not (run := next((it for it in reversed(runs) if it in found), None)):
            return []
        spelling.append(run)
        first = runs[run] + 1
    return spelling


def _in_order(
    clauses: Sequence[Clause],
    spelt: Mapping[str, list[str]],
    stretches: Sequence[_Stretch],
    pieces: Sequence[_Piece],
    matched: Mapping[str, Sentence],
) -> dict[Clause, list[_Stretch]]:
    """Give each clause its stretches. Equal ones, as in a table, are told by their neighbours."""

    def place(clause: Clause) -> tuple[str, str, int | None]:
        return clause.fingerprint, clause.section, clause.sentence

    # Clauses that describe one and the same words share them.
    distinct = {place(it): it for it in clauses if spelt.get(it.fingerprint) or it.id in matched}
    old = [
        (clause, it)
        for clause in distinct.values()
        for it in spelt.get(clause.fingerprint) or [clause.fingerprint]
    ]
    anchors = {matched[it.id] for it, _ in old if not spelt.get(it.fingerprint)}
    starts = {piece.sentence: at for at, piece in enumerate(pieces) if piece.sentence in anchors}
    others = (_Stretch(it.fingerprint, range(at, at)) for it, at in starts.items())
    new = sorted([*stretches, *others], key=lambda it: it.places.start)
    matcher = SequenceMatcher(None, [it for _, it in old], [it.fingerprint for it in new])
    pairs = {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}
    spare: dict[str, deque[int]] = defaultdict(deque)
    for at in sorted(set(range(len(new))).difference(pairs.values())):
        spare[new[at].fingerprint].append(at)
    given: dict[tuple[str, str, int | None], list[_Stretch]] = defaultdict(list)
    for at, (clause, fingerprint) in enumerate(old):
        if at not in pairs and spare[fingerprint]:
            pairs[at] = spare[fingerprint].popleft()
        if at in pairs and new[pairs[at]].places:
            given[place(clause)].append(new[pairs[at]])
    sought = (it for it in clauses if spelt.get(it.fingerprint))
    return {
        it: given[place(it)] if len(given[place(it)]) == len(spelt[it.fingerprint]) else []
        for it in sought
    }


def _covered(
    given: Mapping[Clause, list[_Stretch]], pieces: Sequence[_Piece], taken: set[Sentence]
) -> Stretches:
    held = {
        clause.id: [*dict.fromkeys(pieces[at].sentence for it in own for at in it.places)]
        for clause, own in given.items()
    }
    seen = {
        at
        for own in given.values()
        for it in own
        for at in it.places
        if it.is_complete or pieces[at].key == pieces[at].key_without_equations
    }
    # A clause may show an item's number without having it in its fingerprint.
    numbered = {held[it.id][0] for it in given if held[it.id] and ITEM_NUMBER.match(it.says)}
    unseen = {
        piece.sentence
        for at, piece in enumerate(pieces)
        if at not in seen
        and not (piece.is_number and (piece.sentence.label or piece.sentence in numbered))
    }
    return Stretches(held, unseen.intersection(it for own in held.values() for it in own) - taken)
