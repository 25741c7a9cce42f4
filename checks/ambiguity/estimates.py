"""The results of a simulation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

MEASURES = ("pops", "captures", "first_player_wins", "unfinished")
MIN_GAMES, DEFAULT_GAMES, MAX_GAMES = 50, 800, 200_000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """For a difference: its direction, or 0 if it is within the noise."""
        return (self.low > 0) - (self.high < 0)


@dataclass(frozen=True)
class Sample:
    players: int
    track: int
    policy: str
    games: int
    measures: Mapping[str, Estimate | None]
    """None where too few games finished."""

    def sign(self, measure: str) -> int:
        estimate = self.measures[measure]
        return estimate.sign if estimate else 0


@dataclass(frozen=True)
class Effect:
    question: str
    reading: str
    comes_up: Estimate | None
    """The share of games with a pop on which this reading parts from the one in force."""
    change: Sample
    """This reading's measures, less those under the readings in force."""


@dataclass(frozen=True)
class Simulation:
    seed: int
    games: int
    pops: int
    track: int
    other_track: int
    comparisons: int
    baselines: tuple[Sample, ...]
    effects: tuple[Effect, ...]

    def of(
        self, question: str, reading: str | None = None, track: int | None = None
    ) -> list[Effect]:
        """The effects of a question's readings on one track: by default, the one asked about."""
        return [
            effect
            for effect in self.effects
            if effect.question == question
            and reading in (None, effect.reading)
            and effect.change.track == (track or self.track)
        ]

    def changed(self, question: str, reading: str | None = None) -> list[str]:
        """The measures that differ beyond the noise in some setting."""
        effects = self.of(question, reading)
        return [name for name in MEASURES if any(effect.change.sign(name) for effect in effects)]

    def survives(self, question: str, reading: str, measure: str) -> bool:
        """Whether a change shows again on the other track, and nowhere the other way round."""
        pairs = zip(
            self.of(question, reading), self.of(question, reading, self.other_track), strict=True
        )
        agreement = {
            here.change.sign(measure) * there.change.sign(measure) for here, there in pairs
        }
        return 1 in agreement and -1 not in agreement

    def baseline_of(self, change: Sample) -> Sample:
        """The games under the readings in force that a change was measured against."""
        setting = (change.players, change.track, change.policy)
        return next(b for b in self.baselines if (b.players, b.track, b.policy) == setting)
