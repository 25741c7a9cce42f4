"""The questions, points and rules of this family of games, in words."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from popcheck.model.errors import InputError, resolve_name

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Question:
    section: str
    ask: str
    readings: Mapping[str, str]
    """Each reading as a rulebook's sentence."""


@dataclass(frozen=True)
class Point:
    section: str
    ask: str
    sentence: str


class Rule(NamedTuple):
    topic: str
    says: str
    backed_by: str = ""
    """Another topic, whose clause is the one to cite if a text states it."""


@dataclass(frozen=True)
class Catalogue:
    questions: Mapping[str, Question]
    points: Mapping[str, Point]
    rules: Mapping[str, Rule]
    properties: Mapping[str, str]

    @property
    def topics(self) -> dict[str, Question | Point]:
        return {**self.points, **self.questions}

    def question(self, name: str) -> str:
        return resolve_name(name, self.questions, "question")

    def reading(self, question: str, name: str) -> str:
        return resolve_name(name, self.questions[question].readings, f"{question} reading")

    def parse_readings(self, settings: Iterable[str]) -> dict[str, str]:
        """`QUESTION=READING` settings under their exact names."""
        readings: dict[str, str] = {}
        for setting in settings:
            name, equals, answer = setting.partition("=")
            if not equals:
                raise InputError(
                    f"'{setting[:80]}' is not QUESTION=READING, as in lane-jump=barred"
                )
            question = self.question(name)
            reading = self.reading(question, answer)
            if readings.setdefault(question, reading) != reading:
                raise InputError(f"{question} is given as both {readings[question]} and {reading}")
        return readings


@cache
def catalogue() -> Catalogue:
    data = tomllib.loads((FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
    return Catalogue(
        {name: Question(**entry) for name, entry in data["questions"].items()},
        {name: Point(**entry) for name, entry in data["points"].items()},
        {name: Rule(**entry) for name, entry in data["rules"].items()},
        data["properties"],
    )
