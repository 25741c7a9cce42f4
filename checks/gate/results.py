"""What the gate and the log check return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from popcheck.checks.gate.sitting.results import SittingResult
from popcheck.checks.results import Finding
from popcheck.model import Board, Game, Memory, Position, Step

if TYPE_CHECKING:
    from popcheck.checks.gate.judge.referee import Case

GateVerdict: TypeAlias = Literal["pass", "fail", "unknown"]
_NEVER_MEANT = ("winner", "next", "garbled", "empty", "taken-from-lane")


class Miscount(NamedTuple):
    """A step whose outcome the engine gave with another value of a counter than the rules do."""

    step: Step
    counter: str
    given: int | tuple[int, ...]
    right: int | tuple[int, ...]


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
    sent: Memory | None = field(default=None, compare=False)
    """As in `Case`. The position has the counters that the rules give."""

    @property
    def seat(self) -> int:
        """The mover's."""
        return self.game.board.seats[self.position.turn]


class Blame(NamedTuple):
    kind: str
    """The part of the rules: entry, track, lane, capture, turn or winner; or `inconsistent`."""
    problem: str
    topic: str
    """The question or point of the catalogue whose clause decides the case, if one does."""
    rule: str = ""
    """The rule that bars the move which is made, or grants the pop which is not."""


class Conflict(NamedTuple):
    """A reading that would excuse a failure, and an answer that rules the reading out."""

    question: str
    reading: str
    exhibit: Exhibit


class Pattern(NamedTuple):
    """What a fault does, and a condition that says exactly when."""

    sort: str
    condition: Mapping[str, list[int]]
    move: tuple[str, int] | None
    """Whether pieces are misplaced `by` so many cells, or `to` one progress."""
    cases: "dict[Case, int | None]"
    """Its wrong answers, each with the origin of the piece in question."""


class NearerGame(NamedTuple):
    """Another bundled ruleset, with the board and the house rules that it needs for an engine."""

    name: str
    title: str
    flags: tuple[str, ...]


@dataclass(frozen=True)
class EngineFailure:
    blame: Blame
    exhibit: Exhibit
    follows: tuple[str, str] | None = None
    """The question and reading that explain it, which are not admitted or are pinned otherwise."""
    conflict: Conflict | None = None
    wrong_answers: int = 1
    shared: Mapping[str, int] = field(default_factory=dict)
    """The seat, pop or place that they all have, and without which the engine was right."""
    skip: str = ""
    """A condition for `--skip` that covers them all."""
    other: Exhibit | None = None
    """For an inconsistent engine, what else it said."""
    rerun: Literal["case", "run", ""] = "case"
    """What shows it again: asking that one case, the whole run, or nothing that we know of."""
    also: tuple["EngineFailure", ...] = ()
    """Other ways in which what is probably the same fault shows."""
    when: tuple[str, ...] = ()
    """The situation in which they all arise, in words."""
    board: Mapping[str, Any] = field(default_factory=dict)
    """The `track`, `lane` or `marks` that explain it, which are not the board's."""
    differs_by_seat: bool = False
    contrast: tuple[Exhibit, Exhibit] | None = None
    """If it differs by seat: a wrong answer, and another seat's right answer to a like case."""
    pattern: Pattern | None = field(default=None, compare=False, repr=False)
    rule: Mapping[str, str] = field(default_factory=dict)
    """The keys of a drafted rule that explains them all, and spoils no right answer."""
    miscount: Miscount | None = None
    """The earlier step that is to blame, if the answer is right for the counters that were sent."""

    @property
    def is_a_setting(self) -> bool:
        """Whether flags can accept it."""
        return bool(self.follows or self.board)

    @property
    def looks_like_a_bug(self) -> bool:
        """Whether nobody would mean it, or no condition pins it down."""
        return not self.pattern or self.differs_by_seat or self.pattern.sort in _NEVER_MEANT


@dataclass(frozen=True)
class Breakdown:
    """Why the conversation with the engine ended early."""

    cause: str
    stderr: str = ""
    exhibit: Exhibit | None = None
    repeats: bool = True
    """Whether that one case stops a fresh engine too."""


SWEEP_KEYS = ("planned", "covered", "unproved", "missed", "skipped", "late")


def situations_left_out(sweep: Mapping[str, int]) -> int:
    """How much of the sweep lay beyond the budget, or beyond an early stop."""
    return sweep["planned"] - sum(sweep[key] for key in SWEEP_KEYS[1:])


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
    can: tuple[str, ...] = ()
    """The capabilities that the engine listed, and was checked for."""
    lost: tuple[str, ...] = ()
    """Those that the lock has, and the engine has not."""
    boards: tuple[Board, ...] = ()
    refused: tuple[Board, ...] = ()
    sources: Mapping[str, int] = field(default_factory=dict)
    sweep: Mapping[str, int] = field(default_factory=dict)
    is_sweep_cut_short: bool = False
    stopped_by: str = ""
    """What ended the run early, as a clause."""
    skipped: int = 0
    skips: Mapping[str, int] = field(default_factory=dict)
    """For each condition, the cases that met it."""
    seconds: float = 0
    failures: tuple[EngineFailure, ...] = ()
    breakdown: Breakdown | None = None
    can_finish: Finding | None = None
    sitting: SittingResult = field(default_factory=SittingResult)
    nearer_game: NearerGame | None = None

    @property
    def is_inconsistent(self) -> bool:
        return any(failure.other for failure in self.failures)

    @property
    def started(self) -> bool:
        """Whether the engine got as far as accepting a board."""
        return bool(self.boards)
