"""A game's rules as one value: the bundled questions, and whatever its ruleset adds."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from popcheck.model.errors import InputError, resolve_name
from popcheck.model.language.compiler import Expression, Scope, compile_expression
from popcheck.model.language.hooks import CLAIMS, HOOKS
from popcheck.model.language.vocabulary import Kind
from popcheck.model.position import Memory
from popcheck.model.rules.formulas import (
    PLAYER,
    TURN,
    Additions,
    Formula,
    Point,
    Question,
    Reading,
    Reason,
)
from popcheck.model.terms.values import Bool, Term, all_of, number

BUNDLED_MARKS = ("safe", "again", "warp")


class Source(NamedTuple):
    """A formula, and the reading that puts it in force. Without one it always is."""

    topic: str
    reading: str | None
    formula: Formula
    is_own: bool = False
    """Whether a ruleset added it. That decides how it is shown, and never how it is checked."""


@cache
def bundled_table(name: str) -> dict[str, Any]:
    """A file of the catalogue. It is data beside the rulesets, so no code of `spec` is loaded."""
    return tomllib.loads((_folder() / f"{name}.toml").read_text(encoding="utf-8"))


def _folder() -> Path:
    package = find_spec("popcheck.spec")
    assert package and package.origin
    return Path(package.origin).with_name("questions")


def _bundled_topics() -> Iterator[tuple[str, Question | Point]]:
    for path in sorted(_folder().glob("[0-9]*.toml")):
        part = bundled_table(path.stem)
        section = part["section"]
        for name, entry in part.get("points", {}).items():
            yield name, Point(section, entry["ask"], entry["sentence"], Formula.read(entry))
        for name, entry in part.get("questions", {}).items():
            readings = entry["readings"].items()
            options = tuple((key, Reading(r["says"], Formula.read(r))) for key, r in readings)
            about_play = not entry.get("at_the_table")
            yield name, Question(section, entry["ask"], options, Formula.read(entry), about_play)


def reading_number(question: str) -> Term:
    """The unknown reading of a question, as its place among that question's readings."""
    return number(f"reading_{as_identifier(question)}")


@lru_cache(maxsize=1024)
def as_identifier(name: str) -> str:
    """A different plain word for each name, so that no text of a user's becomes code."""
    return re.sub(r"[^a-z0-9]", lambda c: "_" if c[0] == "-" else f"X{ord(c[0])}X", name)


class Rules:
    """The catalogue with a ruleset's additions. `catalogue` makes one for each set of those."""

    def __init__(self, additions: Additions) -> None:
        self.additions = additions
        topics = dict(_bundled_topics())
        self.points = {name: it for name, it in topics.items() if isinstance(it, Point)}
        self.questions = {name: it for name, it in topics.items() if isinstance(it, Question)}
        self.questions |= additions.questions
        self.claims, self.waived = dict(additions.claims), dict(additions.waived)

    def __reduce__(self) -> tuple[Any, ...]:
        return _with, (self.additions,)

    @property
    def topics(self) -> dict[str, Question | Point]:
        return {**self.points, **self.questions}

    @cached_property
    def of_play(self) -> dict[str, tuple[str, ...]]:
        """The questions that a step consults, each with its readings, the oldest first."""
        names = dict.fromkeys([*bundled_table("format-1"), *self.questions])
        questions = ((name, self.questions[name]) for name in names)
        return {name: tuple(it.readings) for name, it in questions if it.is_about_play}

    @cached_property
    def reasons(self) -> dict[str, Reason]:
        """The words for each name in an explanation, in the order in which formulas apply."""
        reasons = {name: Reason(**entry) for name, entry in bundled_table("reasons").items()}
        for topic, question in self.additions.questions:
            for _, reading in question.options:
                if reading.is_own and reading.formula.name:
                    reasons[reading.formula.name] = Reason(topic, reading.says.rstrip("."))
        return reasons

    @cached_property
    def properties(self) -> dict[str, str]:
        """The sentence for each built-in property, and then for each claim."""
        claims = {name: claim.says for name, claim in self.claims.items()}
        return {**bundled_table("properties"), **claims}

    @cached_property
    def sources(self) -> list[Source]:
        found = [Source(name, None, point.formula) for name, point in self.points.items()]
        for name, question in self.questions.items():
            found.append(Source(name, None, question.always))
            found += (Source(name, key, r.formula, r.is_own) for key, r in question.options)
        order = {name: place for place, name in enumerate(self.reasons)}
        return sorted(found, key=lambda it: order.get(it.formula.name, -1))

    @cached_property
    def by_hook(self) -> dict[str, list[Source]]:
        found: dict[str, list[Source]] = {hook: [] for hook in HOOKS}
        for source in self.sources:
            for hook in source.formula.hooks:
                found[hook].append(source)
        return found

    @cached_property
    def scopes(self) -> dict[str, str]:
        """The scope of each counter, by its name."""
        formulas = (source.formula for source in self.sources if source.formula.counter)
        return dict.fromkeys(Memory._fields, TURN) | {it.counter: it.scope for it in formulas}

    @cached_property
    def counters(self) -> tuple[str, ...]:
        return tuple(self.scopes)

    @cached_property
    def lasting(self) -> tuple[str, ...]:
        return tuple(name for name, scope in self.scopes.items() if scope != TURN)

    def bending(self, invariant: str) -> list[Source]:
        """The rules whose steps are exempt from it."""
        return [it for it in self.sources if invariant in it.formula.bends]

    @cached_property
    def scope(self) -> Scope:
        marks = tuple(dict.fromkeys([*BUNDLED_MARKS, *self.additions.marks]))
        of_players = tuple(name for name, scope in self.scopes.items() if scope == PLAYER)
        return Scope(self.counters, marks, tuple(self.reasons), of_players)

    def compiled(self, formula: Formula, key: str, *, condition: bool = False) -> Expression:
        """One of a formula's expressions or, with `condition`, its `when` as that key sees it."""
        hook = HOOKS.get(key) or CLAIMS[key]
        text = formula.get("when" if condition else key) or ("true" if condition else "")
        return compile_expression(
            text, Kind.TRUTH if condition else hook.kind, hook.sees, self.scope
        )

    def words_in(self, formula: Formula) -> frozenset[str]:
        """Every word of the vocabulary that a formula uses, and each mark as `marks.NAME`."""
        keys = [key for key, _ in formula.expressions if key in HOOKS or key in CLAIMS]
        parts = (self.compiled(formula, k, condition=c) for k in keys for c in (False, True))
        return frozenset().union(*(part.uses for part in parts))

    def marks_in(self, formula: Formula) -> set[str]:
        if not any("marks" in text for _, text in formula.expressions):
            return set()
        return {word[6:] for word in self.words_in(formula) if word.startswith("marks.")}

    def are(self, readings: Mapping[str, str]) -> Bool:
        """The condition that the unknown readings are these."""
        places = ((q, self.of_play[q].index(reading)) for q, reading in readings.items())
        return all_of(*(reading_number(question) == place for question, place in places))

    def question(self, name: str) -> str:
        return resolve_name(name, self.questions, "question")

    def reading(self, question: str, name: str) -> str:
        return resolve_name(name, self.questions[question].readings, f"{question} reading")

    def parse_readings(self, settings: Iterable[str]) -> dict[str, str]:
        """`QUESTION=READING` settings under their exact names."""
        pairs = []
        for setting in settings:
            name, equals, answer = setting.partition("=")
            if not equals:
                raise InputError(
                    f"'{setting[:80]}' is not QUESTION=READING, as in lane-jump=barred"
                )
            pairs.append((name, answer))
        return self.resolve(pairs, self.questions)

    def resolve(self, answers: Iterable[tuple[str, Any]], among: Iterable[str]) -> dict[str, str]:
        """Answers to some of these questions, under their exact names."""
        resolved: dict[str, str] = {}
        for name, answer in answers:
            question = resolve_name(str(name), among, "question")
            reading = self.reading(question, str(answer))
            if resolved.setdefault(question, reading) != reading:
                raise InputError(f"{question} is given as both {resolved[question]} and {reading}")
        return resolved


@cache
def _with(additions: Additions) -> Rules:
    return Rules(additions)


def catalogue(additions: Additions | None = None) -> Rules:
    """The bundled rules, with any additions."""
    return _with(additions or Additions())
