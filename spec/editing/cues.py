"""What the words of an English draft suggest: the topics of a sentence, and terms that drift."""

import re
from collections.abc import Iterator, Mapping

from popcheck.spec.editing import table
from popcheck.spec.judgements import Note
from popcheck.spec.ruleset import Ruleset
from popcheck.spec.wording import plural_of


def seems_to_touch(sentence: str, ruleset: Ruleset) -> list[str]:
    cues = table("cues")

    def matches(pattern: str) -> bool:
        pattern = re.sub(r"<(\w+)>", lambda name: cues["sets"][name[1]], pattern)
        pattern = re.sub(r"\{(\w+)\}", lambda name: re.escape(ruleset.words[name[1]]), pattern)
        return bool(re.search(rf"(?i)\b(?:{pattern})", sentence))

    known = {*ruleset.answers, *ruleset.points}
    return [
        t for t, patterns in cues["topics"].items() if t in known and all(map(matches, patterns))
    ]


def drifting_terms(sentences: Mapping[str, str], ruleset: Ruleset) -> Iterator[Note]:
    """A note for each second word for one thing, from the sentences by their clauses' ids."""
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
    """The draft's commonest word for each thing, where it is not ours."""

    def uses(term: str) -> int:
        return len(re.findall(rf"(?i)\b(?:{term}|{plural_of(term)})\b(?!-)", text))

    commonest = {name: max(terms, key=uses) for name, terms in table("cues")["terms"].items()}
    return {name: term for name, term in commonest.items() if term != name and uses(term)}
