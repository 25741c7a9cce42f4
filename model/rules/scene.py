"""What the rules look at and what they answer. Any number in here may be unknown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from popcheck.model.board import SEATS
from popcheck.model.rules.readings import QUESTIONS, Choices
from popcheck.model.terms.values import Bool, Num, Term, any_of, number, pick

MOVER = 0


def reading_number(question: str) -> Term:
    """The unknown reading of a question, as its place in `QUESTIONS`."""
    # The prefix keeps the question `tries` apart from the memory field of that name.
    return number("reading_" + question.replace("-", "_"))


@dataclass(frozen=True, eq=False)
class BoardView:
    """The board and the readings, seen from the player to move.

    Players are counted from the mover, who is 0. Physical squares are numbered so: each yard
    below zero, the track from 0, and then each player's lane, followed by its goal.
    """

    quarter: Num
    lane: Num
    pieces: int
    starts: tuple[Num, ...]
    choices: Choices
    _answers: dict[object, Bool] = field(default_factory=dict, init=False, repr=False)

    def reads(self, question: str, *readings: str) -> Bool:
        """Whether the question is answered by one of these readings."""
        answer = self._answers.get((question, readings))
        if answer is None:
            names, possible = QUESTIONS[question], self.choices[question]
            wanted = [place for place in map(names.index, readings) if names[place] in possible]
            answer = self._answers[question, readings] = len(wanted) == len(possible) or any_of(
                *(reading_number(question) == place for place in wanted)
            )
        return answer

    @cached_property
    def track(self) -> Num:
        return self.quarter * SEATS

    @cached_property
    def lane_start(self) -> Num:
        """The progress of the first lane cell."""
        return self.track + pick(self.reads("turn-off", "on-start"), 1, 0)

    @cached_property
    def goal(self) -> Num:
        """The progress just past the lane, which only `lane-shape=path-to-goal` uses."""
        return self.lane_start + self.lane

    @cached_property
    def end(self) -> Num:
        """The greatest progress."""
        return self.goal - pick(self.reads("lane-shape", "path-to-goal"), 0, 1)

    @cached_property
    def lane_cells(self) -> list[tuple[Num, Num]]:
        """For each player, the first and the last square past the track that a piece may take."""
        owners, deepest = range(len(self.starts)), self.end - self.lane_start
        return [(self.lane_cell(owner, 0), self.lane_cell(owner, deepest)) for owner in owners]

    def yard_cell(self, owner: int) -> int:
        return -1 - owner

    def lane_cell(self, owner: int, depth: Num) -> Num:
        return self.track + (self.lane + 1) * owner + depth


class Piece(NamedTuple):
    """A piece; or, to a back end that thinks in cells, a place that holds one if `present`."""

    owner: int
    progress: Num
    cell: Num
    present: Bool = True


class Counters(NamedTuple):
    """`Memory`, with fields that may be unknown."""

    entered: Num = 0
    owed: Num = 0
    streak: Num = 0
    tries: Num = 0


@dataclass(frozen=True, eq=False)
class Scene:
    """A position as the rules see it."""

    view: BoardView
    own: tuple[Piece, ...]
    rivals: tuple[Piece, ...]
    memory: Counters
    playable: int
    """How many of `own` to try: any later ones stand with one of these."""

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return self.own + self.rivals


class Move(NamedTuple):
    """Where a pop would take one piece, and the rules that may bar it."""

    played: int
    origin: Num
    target: Num
    barriers: Mapping[str, Bool]
    legal: Bool


class Option(NamedTuple):
    """One way in which a step may end, if `enabled`."""

    enabled: Bool
    played: int | None
    pieces: tuple[Piece, ...]
    again: Bool
    memory: Counters
    won: Bool
    events: Mapping[str, Bool]


class Ruling(NamedTuple):
    """All that the rules say about one pop."""

    moves: tuple[Move, ...]
    options: tuple[Option, ...]
