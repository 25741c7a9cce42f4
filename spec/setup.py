"""What a command is asked about: a ruleset, a board, and the readings that override defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from popcheck.model import QUESTIONS, Board, Game, OpeningPop, Readings
from popcheck.model.board import STANDARD_SEATINGS
from popcheck.model.notation import read_position
from popcheck.spec.catalogue import catalogue
from popcheck.spec.ruleset import Clause, Ruleset
from popcheck.spec.wording import fill

PLAYER_COUNTS = (2, 3, 4)


@dataclass(frozen=True)
class Setup:
    ruleset: Ruleset
    size: Board
    """The track, lane and pieces. Its seats are not used."""
    overrides: Mapping[str, str] = field(default_factory=dict)
    players: int | None = None
    seats: tuple[int, ...] | None = None
    arguments: tuple[str, ...] = ()
    """The flags that name this ruleset, for commands that are printed to be run again."""
    decisions: Path | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        """All that was read to make this, which no output may replace."""
        return (*self.ruleset._files, *filter(None, [self.decisions]))

    def answer(self, question: str) -> str:
        return self.overrides.get(question, self.ruleset.answers[question].default)

    def admitted(self, question: str) -> tuple[str, ...]:
        """The reading in force first, then the others that an open question admits."""
        answer = self.ruleset.answers[question]
        others = answer.admits if answer.status == "open" else ()
        return tuple(dict.fromkeys((self.answer(question), *others)))

    def with_overrides(self, changes: Mapping[str, str]) -> "Setup":
        return replace(self, overrides={**self.overrides, **changes})

    @cached_property
    def readings(self) -> Readings:
        return Readings({question: self.answer(question) for question in QUESTIONS})

    @cached_property
    def choices(self) -> dict[str, tuple[str, ...]]:
        return {question: self.admitted(question) for question in QUESTIONS}

    @property
    def house_rules(self) -> dict[str, str]:
        """The overrides that the text does not admit."""
        answers = self.ruleset.answers
        return {q: r for q, r in self.overrides.items() if r not in answers[q].admits}

    @property
    def opening(self) -> OpeningPop:
        return OpeningPop(self.answer("opening-order"), self.answer("opening-tie"))

    @property
    def seating_is_given(self) -> bool:
        return self.seats is not None or self.players is not None

    def board_for(self, players: int) -> Board:
        seats: tuple[int, ...] = STANDARD_SEATINGS[players]
        if players == 2 and self.answer("two-player-seats") == "adjacent":
            seats = (0, 1)
        if self.answer("turn-order") == "anticlockwise":
            seats = (seats[0], *reversed(seats[1:]))
        return replace(self.size, seats=seats)

    @property
    def boards(self) -> list[Board]:
        """The seating asked for, or else one for each number of players."""
        if self.seats is not None:
            return [replace(self.size, seats=self.seats)]
        return [self.board_for(n) for n in ((self.players,) if self.players else PLAYER_COUNTS)]

    def seated(self, players: int) -> Board:
        """The one of `boards` that has this many players."""
        return next(board for board in self.boards if board.players == players)

    def game(self, board: Board | None = None) -> Game:
        return Game(board or self.boards[0], self.readings)

    def game_for(self, position: object) -> Game:
        """The game on the seating asked for, or else the one that suits this position."""
        players = len(read_position(position, self.size.track).pieces)
        if self.seating_is_given or players not in PLAYER_COUNTS:
            return self.game()
        return self.game(self.board_for(players))

    @property
    def assumptions(self) -> dict[str, str]:
        """What comes from no text, in words."""
        points = self.ruleset.points
        stated_size = {
            "track-length": self.size.track == self.ruleset.board.track,
            "lane-length": self.size.lane == self.ruleset.board.lane,
            "piece-count": self.size.pieces == self.ruleset.board.pieces,
        }
        return {
            name: self.say(point.sentence)
            for name, point in catalogue().points.items()
            if points[name].status == "assumed" or not stated_size.get(name, True)
        }

    def say(self, template: str) -> str:
        """A catalogue text in this game's own words."""
        numbers: dict[str, int | str] = {
            "face": self.answer("entry-face"),
            "cells": self.size.track,
            "lane_cells": self.size.lane,
            "pieces": self.size.pieces,
        }
        return fill(template, {**self.ruleset.words, **self.ruleset.word_forms}, numbers)

    def ask(self, topic: str) -> str:
        return self.say(catalogue().topics[topic].ask)

    def sentence(self, question: str, reading: str) -> str:
        return self.say(catalogue().questions[question].readings[reading])

    def reason(self, rule: str) -> tuple[str, str, Clause | None]:
        """A rule in words, its topic, and the clause behind it."""
        topic, says, _ = catalogue().rules[rule]
        return self.say(says), topic, self.clause_for(topic, rule)

    def clause_for(self, topic: str, rule: str = "") -> Clause | None:
        """The one clause to cite on a topic, or on one rule of it."""
        backing = catalogue().rules[rule].backed_by if rule else ""
        stating = (clause for clause in self.ruleset.clauses if backing in clause.states)
        return next(stating, None) or next(iter(self.ruleset.clauses_on(topic)), None)
