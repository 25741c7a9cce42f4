"""The entries of a catalogue: questions, readings, points and claims, each beside its formula."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from popcheck.model.language.hooks import CLAIMS, HOOKS

RULE_KEYS = ("when", "counter", "most", "scope", "skips_turns", *HOOKS)
SCOPES = TURN, PLAYER, GAME = "turn", "player", "game"
BENDABLE = ("piece-conservation", "exact-home-entry", "no-own-stacking", "home-path-exclusivity")
ON, OFF = "on", "off"
"""The readings of a rule that a ruleset adds by itself, which is a question like any other."""


def _as_text(value: object) -> str:
    """TOML's own numbers and truth values are expressions too."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Formula:
    """The formal rule behind one sentence: an expression for each of some keys."""

    expressions: tuple[tuple[str, str], ...] = ()
    name: str = ""
    """What explanations call it. One without a name is never mentioned in them."""
    replaces: tuple[str, ...] = ()
    """The questions and points whose formulas it puts out of force."""
    bends: tuple[str, ...] = ()
    """The invariants from which a step is exempt if this rule takes part in it."""

    @classmethod
    def read(cls, entry: Mapping[str, Any]) -> "Formula":
        keys = (*RULE_KEYS, *CLAIMS)
        given = tuple((key, _as_text(value)) for key, value in entry.items() if key in keys)
        replaces, bends = (tuple(entry.get(key, ())) for key in ("replaces", "bends"))
        return cls(given, entry.get("name", ""), replaces, bends)

    def get(self, key: str) -> str | None:
        return self._by_key.get(key)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return dict(self.expressions)

    @property
    def counter(self) -> str:
        return self.get("counter") or ""

    @property
    def scope(self) -> str:
        return self.get("scope") or TURN

    @property
    def lasts(self) -> bool:
        """Whether its counter outlasts the turn."""
        return self.scope != TURN

    @property
    def skips_turns(self) -> bool:
        return self.get("skips_turns") == "true"

    def most(self, pieces: int) -> int:
        """The limit of its counter."""
        limit = self.get("most") or "0"
        return pieces if limit == "pieces" else int(limit)

    @property
    def hooks(self) -> list[str]:
        return [key for key, _ in self.expressions if key in HOOKS]


class Reading(NamedTuple):
    says: str
    """A sentence that a rulebook could print."""
    formula: Formula
    is_own: bool = False
    """Whether a ruleset added it. That decides how it is shown, and never how it is checked."""


@dataclass(frozen=True)
class Question:
    section: str
    ask: str
    options: tuple[tuple[str, Reading], ...]
    always: Formula = Formula()
    """What holds under every reading."""
    is_about_play: bool = True
    """The others are settled around the table, and no step consults them."""

    @property
    def readings(self) -> dict[str, str]:
        """Each reading's sentence. The first is the one that changes least."""
        return {name: reading.says for name, reading in self.options}

    def reading(self, name: str) -> Reading:
        return dict(self.options)[name]


class Point(NamedTuple):
    section: str
    ask: str
    sentence: str
    formula: Formula = Formula()


class Reason(NamedTuple):
    """The words for a name that explanations report."""

    topic: str
    says: str
    backed_by: str = ""
    """Another topic, whose clause is the one to cite if a text states it."""
    bars_as: str = ""
    """The name under which it bars moves, if that is another."""


class Claim(NamedTuple):
    """What a ruleset states: an invariant, or that something `sometimes` happens."""

    says: str
    formula: Formula


class Additions(NamedTuple):
    """All that a ruleset adds to the bundled catalogue."""

    questions: tuple[tuple[str, Question], ...] = ()
    """New questions, and bundled ones with new readings."""
    claims: tuple[tuple[str, Claim], ...] = ()
    waived: tuple[tuple[str, str], ...] = ()
    """Properties that are given up, each with the reason."""
    marks: tuple[str, ...] = ()
