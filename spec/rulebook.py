"""The user's own copy of a rulebook: its sentences, matched to a ruleset's clauses."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from popcheck.model import InputError
from popcheck.model.errors import name_key
from popcheck.spec import files
from popcheck.spec.ruleset import Clause, Ruleset

BACK_MATTER = "(back matter)"
_COPYRIGHT = re.compile(r"©|\([cC]\)\s*\d{4}|\bCopyright\s+\d{4}")
_SENTENCE_END = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["'\u201d\u2019)]))\s+""")


@dataclass(frozen=True)
class Sentence:
    section: str
    number: int
    text: str

    @property
    def fingerprint(self) -> str:
        """Stands for the words without holding them; case, spacing and punctuation don't count."""
        words = name_key(unicodedata.normalize("NFKC", self.text))
        return hashlib.sha256(words.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class RulebookMatch:
    sentences: Mapping[str, Sentence]
    """For each clause's id, its sentence, changed or not."""
    changed: tuple[str, ...]
    missing: tuple[str, ...]
    uncovered: tuple[Sentence, ...]
    outside: tuple[Sentence, ...]
    """Titles before the first section, and everything from the copyright notice on."""


def _find_heading(text: str, heading: str, start: int) -> re.Match[str] | None:
    words = r"\s+".join(map(re.escape, heading.split()))
    alone_on_a_line = rf"(?im)^[ \t#*]*{words}[ \t*]*(?::|$)"
    # Re-wrapping can run a heading into the lines around it.
    in_running_text = rf"(?<!\w){words}(?:\s*:|(?=\s+[A-Z0-9]))"
    found = (
        re.compile(pattern).search(text, start) for pattern in (alone_on_a_line, in_running_text)
    )
    return min(filter(None, found), key=re.Match.start, default=None)


def split_sentences(text: str, headings: Iterable[str]) -> list[Sentence]:
    """The sentences of a text whose sections have these headings, in this order."""
    text = re.sub(r"[^\S\n]+", " ", text)
    sections, name, start = [], "", 0
    for heading in headings:
        if found := _find_heading(text, heading, start):
            sections.append((name, text[start : found.start()]))
            name, start = heading, found.end()
    notice = _COPYRIGHT.search(text, start) if sections else None
    end = notice.start() if notice else len(text)
    sections += [(name, text[start:end]), (BACK_MATTER, text[end:])]
    sentences = []
    for name, body in sections:
        joined = re.sub(r" ([.,;:!?])", r"\1", " ".join(body.split()))
        parts = filter(name_key, _SENTENCE_END.split(joined))
        sentences += [Sentence(name, number, part) for number, part in enumerate(parts, 1)]
    return sentences


def match_rulebook(ruleset: Ruleset, path: Path) -> RulebookMatch:
    headings = list(dict.fromkeys(clause.section for clause in ruleset.clauses if clause.section))
    sentences = split_sentences(files.read_text(path), headings)
    if not sentences:
        raise InputError(f"{path}: there is no text in it")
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
    copies = defaultdict(list)
    for sentence in sentences:
        copies[sentence.fingerprint].append(sentence)
    return {
        clause.id: min(copies[clause.fingerprint], key=lambda s: s.section != clause.section)
        for clause in clauses
        if clause.fingerprint in copies
    }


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
