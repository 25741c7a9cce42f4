"""Guesses from an English draft's words: each sentence's topics, and inconsistent terms."""

import re
from collections.abc import Iterator, Mapping

from popcheck.spec.editing import table
from popcheck.spec.judgements import Note
from popcheck.spec.ruleset import Ruleset
from popcheck.spec.wording import plural_of


class Cues:
    """The patterns in cues.toml that recognise each topic, compiled for one draft's words."""

    def __init__(self, draft: str, ruleset: Ruleset) -> None:
        cues, self._ruleset = table("cues"), ruleset

        def compiled(pattern: str) -> re.Pattern[str]:
            pattern = re.sub(r"<(\w+)>", lambda name: sets[name[1]], pattern)
            pattern = re.sub(r"\{([a-z]+)\}", lambda it: re.escape(ruleset.words[it[1]]), pattern)
            return re.compile(rf"(?i)\b(?:{pattern})")

        sets = {
            name: next((one for one in it if compiled(one).search(draft)), it[-1])
            for name, given in cues["sets"].items()
            for it in [given if isinstance(given, list) else [given]]
        }
        self._patterns = {topic: [*map(compiled, it)] for topic, it in cues["topics"].items()}

    def touched_by(self, sentence: str) -> tuple[list[str], list[str]]:
        """The topics that a sentence seems to settle, and those that it seems to raise."""
        found = [t for t, it in self._patterns.items() if all(p.search(sentence) for p in it)]
        unanswered = set(self._ruleset.open_questions) - set(table("cues")["answered"])
        return [t for t in found if t not in unanswered], [t for t in found if t in unanswered]


def drifting_terms(sentences: Mapping[str, str], ruleset: Ruleset) -> Iterator[Note]:
    """A note for each stray synonym in the text. `sentences` maps a clause's id to its text."""
    noted = " ".join(note.problem for note in ruleset.notes).lower()
    own = {**ruleset.words, **ruleset.word_forms}
    for name, usual in table("cues")["terms"].items():
        uses: dict[str, list[str]] = {}
        spellings = {
            term: (term, plural_of(term)) for term in (*usual, own.get(name, name).lower())
        }
        for term, forms in spellings.items():
            # "Start" alone is also a verb, and "counter-clockwise" is no counter.
            pattern = re.compile(rf"(?i)\b(?:{'|'.join(map(re.escape, forms))})\b(?![-\w])")
            found = [clause for clause, text in sentences.items() if pattern.search(text)]
            if found and (term in usual or term != name):
                uses[term] = found
        main, *strays = sorted(uses, key=lambda term: -len(uses[term])) or [""]
        if any(f'"{form}"' in noted for term in uses for form in spellings[term]):
            continue
        for stray in strays:
            if stray not in main and main not in stray:
                problem = f'It says "{stray}" here and "{main}" elsewhere. Use one term.'
                yield Note(tuple(uses[stray]), problem)


def words_used(text: str) -> dict[str, str]:
    """The draft's commonest word for each thing, where that differs from the neutral word."""

    def uses(term: str) -> int:
        return len(re.findall(rf"(?i)\b(?:{term}|{plural_of(term)})\b(?!-)", text))

    commonest = {name: max(terms, key=uses) for name, terms in table("cues")["terms"].items()}
    return {name: term for name, term in commonest.items() if term != name and uses(term)}
