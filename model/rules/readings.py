"""The questions that the rules consult, and one answer to each."""

import math
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from popcheck.model.errors import InputError, resolve_name

# The first reading of each question is the one that `Readings()` takes.
QUESTIONS: Mapping[str, tuple[str, ...]] = {
    "entry-face": ("6", "1", "2", "3", "4", "5"),
    "own-landing": ("illegal", "stack", "bump"),
    "own-on-start": ("as-landing", "exempt"),
    "opponent-on-start": ("capture", "block", "share"),
    "stack-capture": ("all", "block", "one"),
    "safe-cells": ("none", "own-start", "starts", "shared-starts"),
    "track-passing": ("free", "own-blocks", "all-block"),
    "turn-off": ("before-start", "on-start"),
    "lane-shape": ("cells", "path-to-goal"),
    "lane-move": ("allowed", "frozen"),
    "lane-jump": ("allowed", "barred"),
    "lane-target": ("any", "deepest", "first", "in-order", "numbered"),
    "overshoot": ("illegal", "bounce", "lap", "stop-short"),
    "obligation": ("must-move", "may-pass"),
    "entry-priority": ("free", "forced"),
    "clear-start": ("free", "while-waiting", "always"),
    "finish-priority": ("free", "forced"),
    "bonus": ("face", "face-if-moved", "entry"),
    "bonus-use": ("compulsory", "optional"),
    "bonus-piece": ("any", "entered"),
    "entry-bonus": ("one", "two"),
    "capture-bonus": ("none", "pop"),
    "third-face": ("counts", "forfeit"),
    "repop": ("never", "own-blocked", "own-blocked-track", "any-blocked", "any-unusable"),
    "tries": ("one", "three"),
}

Choices: TypeAlias = Mapping[str, tuple[str, ...]]
"""For each question, the readings that are still possible."""


def resolve_question(name: str) -> str:
    return resolve_name(name, QUESTIONS, "question")


def resolve_reading(question: str, name: str) -> str:
    return resolve_name(name, QUESTIONS[question], f"{question} reading")


def resolve_readings(answers: Mapping[str, str]) -> dict[str, str]:
    """The same answers under their exact names."""
    resolved: dict[str, str] = {}
    for name, answer in answers.items():
        question = resolve_question(name)
        reading = resolve_reading(question, str(answer))
        if resolved.setdefault(question, reading) != reading:
            raise InputError(f"{question} is given as both {resolved[question]} and {reading}")
    return resolved


class Readings(Mapping[str, str]):
    """One reading for every question: an immutable, hashable mapping."""

    def __init__(self, answers: Mapping[str, str] | None = None) -> None:
        first = {question: readings[0] for question, readings in QUESTIONS.items()}
        self._answers = first | resolve_readings(answers or {})

    def __getitem__(self, question: str) -> str:
        return self._answers[question]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __hash__(self) -> int:
        return hash(tuple(self._answers.values()))

    def __repr__(self) -> str:
        return f"Readings({self.differences(Readings())})"

    def replace(self, changes: Mapping[str, str]) -> "Readings":
        """These readings with some answers changed."""
        return Readings(self._answers | resolve_readings(changes))

    def differences(self, base: Mapping[str, str]) -> dict[str, str]:
        """The answers that are not those of `base`."""
        return {question: mine for question, mine in self.items() if mine != base[question]}


def only(readings: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The choices that leave nothing open."""
    return {question: (reading,) for question, reading in readings.items()}


def combinations_in(choices: Choices) -> int:
    return math.prod(map(len, choices.values()))


def spell(readings: Mapping[str, str], separator: str = ", ") -> str:
    """Readings as they are typed after `--reading`."""
    return separator.join(f"{question}={reading}" for question, reading in readings.items())
