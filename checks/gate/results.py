"""What the gate and the log check return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from popcheck.checks.results import Finding
from popcheck.model import Board, Game, Position

GateVerdict: TypeAlias = Literal["pass", "fail", "unknown"]


@dataclass(frozen=True)
class Exhibit:
    """One step, with what the readings of `game` allow and what the engine said."""

    game: Game
    position: Position
    pop: int
    expected: tuple[Position, ...]
    got: tuple[Position, ...]
    via: str = ""
    """The way here from the opening, as `--via` takes it, if the position alone is not enough."""


class Blame(NamedTuple):
    kind: str
    """The part of the rules: entry, track, lane, capture, turn or winner."""
    problem: str
    topic: str
    """The question or point of the catalogue whose clause applies."""
    rule: str = ""
    """The rule that bars the move, if the fault is to make it."""


class Conflict(NamedTuple):
    """A reading that would excuse a failure, and an answer that rules the reading out."""

    question: str
    reading: str
    exhibit: Exhibit


@dataclass(frozen=True)
class Failure:
    blame: Blame
    exhibit: Exhibit
    follows: tuple[str, str] | None = None
    """The question and reading that explain it, which are not admitted or are pinned otherwise."""
    conflict: Conflict | None = None


@dataclass(frozen=True)
class Breakdown:
    """Why the conversation with the engine ended early."""

    cause: str
    stderr: str = ""
    exhibit: Exhibit | None = None


def situations_left_out(sweep: Mapping[str, int]) -> int:
    """How much of the sweep the budget did not reach."""
    return sweep["planned"] - sweep["covered"] - sweep["unproved"] - sweep["missed"]


@dataclass(frozen=True)
class EngineResult:
    """The gate's verdict. The fields down to `summary` are public; the rest serve the reports."""

    verdict: GateVerdict
    reason: str
    cases: int = 0
    readings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each question, the readings of the combinations that explain every answer."""
    coverage: Mapping[str, int] = field(default_factory=dict)
    """For each rule, the number of cases in which it took part."""
    combination: Mapping[str, str] = field(default_factory=dict)
    """The readings that the answers were judged by."""
    warnings: tuple[str, ...] = ()
    summary: str = ""
    """The verdict and each failure in plain text, from `check_engine`."""
    engine: Mapping[str, str] = field(default_factory=dict)
    boards: tuple[Board, ...] = ()
    refused: tuple[Board, ...] = ()
    sources: Mapping[str, int] = field(default_factory=dict)
    sweep: Mapping[str, int] = field(default_factory=dict)
    failures: tuple[Failure, ...] = ()
    breakdown: Breakdown | None = None
    can_finish: Finding | None = None

    @property
    def started(self) -> bool:
        """Whether the engine got as far as accepting a board."""
        return bool(self.boards)
