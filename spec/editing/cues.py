"""What an English draft's words suggest: the cues that fit a sentence, and its terms for things."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from popcheck.spec.editing import table
from popcheck.spec.judgements import Note
from popcheck.spec.rulebook import Sentence
from popcheck.spec.ruleset import Ruleset
from popcheck.spec.wording import plural_of

_SET = re.compile(r"<([a-z]+)>")
_LONGEST_SENTENCE, _WORDS_OF_A_SENTENCE = 600, 6
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_FEW = rf"\b({'|'.join(_NUMBERS)}|[2-8])\b"
SIZES_IN_WORDS = {
    "piece-count": _FEW + r" (?=(?:(?!players)\w+ ){0,3}{piece})",
    "track-length": r"\b(\d\d) (?:\w+ )?(?:{space}|position)s",
    "lane-length": r"(?:{lane} (?:has|have|of|with|is|are) |(?=\w+ {lane} ))"
    + _FEW
    + r" (?:{lane} )?{space}s",
    "players": r"(?:\b(?:to|or) |[-\u2013] ?|(?=\w+ players))" + _FEW,
}


class Cues:
    """The patterns in cues.toml, compiled for one draft's words."""

    def __init__(self, draft: str, words: Mapping[str, str]) -> None:
        self._words, self._sets = words, dict[str, str]()
        self._compiled = cache(self._compile)
        for name, given in table("cues")["sets"].items():
            choices = given if isinstance(given, list) else [given]
            used = (it for it in choices if self._compiled(it).search(draft))
            self._sets[name] = next(used, choices[-1])

    def fit(self, cues: Sequence[Sequence[str]], sentence: str) -> bool:
        """Whether any of these cues fits."""

        def holds(pattern: str) -> bool:
            return bool(self._compiled(pattern.removeprefix("!")).search(sentence)) != (
                pattern[0] == "!"
            )

        return any(all(map(holds, cue)) for cue in cues)

    def _compile(self, pattern: str) -> re.Pattern[str]:
        while _SET.search(pattern):
            pattern = _SET.sub(lambda name: f"(?:{self._sets[name[1]]})", pattern)
        pattern = re.sub(r"\{([a-z]+)\}", lambda it: re.escape(self._words[it[1]]), pattern)
        return re.compile(rf"(?i)\b(?:{pattern})")


def text_for_cues(sentence: Sentence) -> str:
    """A heading can be a part of its sentence, as in "Players: 2 to 4"."""
    is_short = len(sentence.text.split()) < _WORDS_OF_A_SENTENCE
    return (f"{sentence.section} {sentence.text}" if is_short else sentence.text)[
        :_LONGEST_SENTENCE
    ]


def sentences_near(
    words: Mapping[str, str], sentences: Sequence[Sentence]
) -> dict[str, list[Sentence]]:
    """For each topic, those that seem to be on its subject, whatever they say. Nearest first."""
    cues = Cues(" ".join(it.text for it in sentences), words)
    texts = {sentence: text_for_cues(sentence) for sentence in sentences}
    return {
        topic: [*{it: None for cue in wanted for it in texts if cues.fit([cue], texts[it])}]
        for topic, wanted in table("cues")["subjects"].items()
    }


def fitting(
    words: Mapping[str, str], wanted: Sequence[Sequence[str]], sentences: Sequence[Sentence]
) -> set[Sentence]:
    cues = Cues(" ".join(it.text for it in sentences), words)
    return {it for it in sentences if cues.fit(wanted, text_for_cues(it))}


def parts_left_out(words: Mapping[str, str], key: str, sentences: Sequence[Sentence]) -> list[int]:
    """Which of our sentences under a wording's key have no counterpart among these."""
    if not (gists := table("cues")["gists"].get(key)):
        return []
    cues = Cues(" ".join(it.text for it in sentences), words)
    texts = [it.text[:_LONGEST_SENTENCE] for it in sentences]
    return [at for at, gist in enumerate(gists) if not any(cues.fit(gist, it) for it in texts)]


def sizes_in(words: Mapping[str, str], point: str, sentence: Sentence) -> list[int]:
    """The numbers that a sentence seems to give for one of `SIZES_IN_WORDS`."""
    terms = table("cues")["terms"]
    nouns = {it: "|".join([*terms[it], re.escape(words[it])]) for it in ("piece", "space")}
    nouns["lane"] = f"{re.escape(words['lane'])}s?"
    pattern = re.sub(r"\{([a-z]+)\}", lambda it: f"(?:{nouns[it[1]]})", SIZES_IN_WORDS[point])
    found = re.findall(pattern, sentence.text[:_LONGEST_SENTENCE], re.IGNORECASE)
    return [_NUMBERS.get(it.lower()) or int(it) for it in found]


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
    words = {name: term for name, term in commonest.items() if uses(term)}
    for name, patterns in table("cues")["names"].items():
        found = (it[1] for pattern in patterns for it in re.finditer(pattern, text))
        spellings = Counter(
            it if it.isupper() else it.lower() for it in found if it not in words.values()
        )
        if spellings and name not in words:
            words[name] = spellings.most_common(1)[0][0]
    return {name: term for name, term in words.items() if term != name}
