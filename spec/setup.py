"""What a command is asked about: a ruleset, a board, and the readings that override defaults."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

from popcheck.model import Board, Game, InputError, OpeningPop, Readings
from popcheck.model.board import USUAL_DIE
from popcheck.model.notation import read_position
from popcheck.model.opening import seated
from popcheck.model.rules.catalogue import Rules
from popcheck.model.rules.formulas import Formula
from popcheck.model.rules.readings import Choices
from popcheck.spec.ruleset import SIZE_POINTS, Clause, Ruleset
from popcheck.spec.wording import fill, in_american, is_american

_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}
_SHARES = {2: "half", 3: "a third", 4: "a quarter", 5: "a fifth", 6: "a sixth"}


def _one_of(items: Iterable[object]) -> str:
    *first, last = [*map(str, items)] or ["none"]
    return f"{', '.join(first)} or {last}" if first else last


@lru_cache(maxsize=512)
def _faces(game: Game) -> dict[str, str]:
    return {
        "face": _one_of(game.usual_faces("entry_face")),
        "bonus_face": _one_of(game.usual_faces("bonus_face") or game.entry_faces),
    }


@dataclass(frozen=True)
class Setup:
    ruleset: Ruleset
    size: Board
    """The board. Its seats are not used."""
    overrides: Mapping[str, str] = field(default_factory=dict)
    players: int | None = None
    seats: tuple[int, ...] | None = None
    arguments: tuple[str, ...] = ()
    """The flags that name this ruleset, for commands that are printed to be run again."""
    decisions: Path | None = None
    sizes_given: frozenset[str] = frozenset()
    """The sizes that the user named, even if they are the ruleset's."""

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that this setup was read from, which no output may overwrite."""
        return (*self.ruleset._files, *filter(None, [self.decisions]))

    @property
    def rules(self) -> Rules:
        return self.ruleset.rules

    @property
    def player_counts(self) -> range:
        return range(2, self.size.corners + 1)

    def require_playable(self) -> None:
        """Raise `InputError` if the readings in force cannot be played on this board.

        Each other reading that the ruleset both adds and admits is checked too.
        """
        game, marked = self.game(), {name for name, cells in self.size.marks if cells}
        game.require_playable()
        for source in self.rules.sources:
            topic, reading = source.topic, source.reading
            if reading and reading == self.answer(topic):
                if lacking := sorted(self.rules.marks_in(source.formula) - marked):
                    raise InputError(
                        f"{topic}={reading} is about the cells marked {lacking[0]}, and the board "
                        f"has none; add some, as in --mark {lacking[0]}=1"
                    )
            elif reading and source.is_own and reading in self.admitted(topic):
                game.with_readings({topic: reading}).require_playable()

    def answer(self, question: str) -> str:
        return self.overrides.get(question, self.ruleset.answers[question].default)

    def admitted(self, question: str) -> tuple[str, ...]:
        """The reading in force first, then the others that an open question admits."""
        answer = self.ruleset.answers[question]
        others = answer.admits if answer.status == "open" else ()
        if self.size.die < USUAL_DIE and question in self.rules.of_play:
            game = Game(self.size, self.readings)
            others = tuple(r for r in others if not game.with_readings({question: r}).lacking_faces)
        return tuple(dict.fromkeys((self.answer(question), *others)))

    def with_overrides(self, changes: Mapping[str, str]) -> "Setup":
        return replace(self, overrides={**self.overrides, **changes})

    @cached_property
    def readings(self) -> Readings:
        return Readings({q: self.answer(q) for q in self.rules.of_play}, self.rules)

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.rules, {q: self.admitted(q) for q in self.rules.of_play})

    @cached_property
    def own_formulas(self) -> list[Formula]:
        """The formulas in force that the ruleset adds to the catalogue."""
        own = (source for source in self.rules.sources if source.is_own)
        return [source.formula for source in own if source.reading == self.answer(source.topic)]

    @property
    def house_rules(self) -> dict[str, str]:
        """The overrides that the text does not admit."""
        answers = self.ruleset.answers
        return {q: r for q, r in self.overrides.items() if r not in answers[q].admits}

    @property
    def opening(self) -> OpeningPop:
        return OpeningPop(self.answer("opening-order"), self.answer("opening-tie"), self.size.die)

    @property
    def seating_is_given(self) -> bool:
        return self.seats is not None or self.players is not None

    def board_for(self, players: int) -> Board:
        return seated(self.size, players, {q: self.answer(q) for q in self.ruleset.answers})

    @property
    def boards(self) -> list[Board]:
        """The seating asked for, or else one for each number of players."""
        if self.seats is not None:
            return [replace(self.size, seats=self.seats)]
        counts = (self.players,) if self.players else self.player_counts
        return [self.board_for(players) for players in counts]

    def seated(self, players: int) -> Board:
        """The one of `boards` that has this many players."""
        return next(board for board in self.boards if board.players == players)

    def game(self, board: Board | None = None) -> Game:
        return Game(board or self.boards[0], self.readings)

    def game_for(self, position: object) -> Game:
        """The game on the seating asked for, or else the one that suits this position."""
        size = self.size
        players = len(read_position(position, size.track, self.rules.counters, size.places).pieces)
        if self.seating_is_given or players not in self.player_counts:
            return self.game()
        return self.game(self.board_for(players))

    @property
    def assumptions(self) -> dict[str, str]:
        """A sentence for each point that the text does not settle, or whose size was changed."""
        points, stated = self.ruleset.points, self.ruleset.board
        resized = {p for n, p in SIZE_POINTS.items() if getattr(self.size, n) != getattr(stated, n)}
        return {
            name: self.say(point.sentence)
            for name, point in self.rules.points.items()
            if points[name].status == "assumed" or name in resized
        }

    def is_given(self, point: str) -> bool:
        """Whether this point is a size that the user chose, which is then no assumption."""
        size, usual = self.size, self.ruleset.board
        names = (name for name, it in SIZE_POINTS.items() if it == point)
        return any(n in self.sizes_given or getattr(size, n) != getattr(usual, n) for n in names)

    @property
    def track_is_assumed(self) -> bool:
        return "track-length" in self.assumptions and not self.is_given("track-length")

    @property
    def left_out(self) -> list[str]:
        """The lines that go with every verdict if answers are guessed or clauses not modelled."""
        clauses, guessed, lines = self.ruleset.not_modelled, self.ruleset.unconfirmed, []
        if guessed:
            lines.append(
                "Provisional: every result rests on guesses at what the text says, on "
                f"{', '.join(guessed)}. `verify review` asks you to confirm them."
            )
        if clauses:
            these = "this clause, which is" if len(clauses) == 1 else "these clauses, which are"
            lines.append(f"Every result is about the game without {these} not modelled:")
        return [*lines, *(f"{clause.id}: {clause.says}" for clause in clauses)]

    @cached_property
    def _numbers(self) -> dict[str, int | str]:
        size = self.size
        return {
            "cells": size.track,
            "lane_cells": size.lane,
            "pieces": size.pieces,
            "die": size.die,
            "player_counts": _one_of(_NUMBERS[players] for players in self.player_counts),
            "corner_share": _SHARES[size.corners],
        }

    def say(self, template: str) -> str:
        """A catalogue text in this game's own words."""
        template = in_american(template) if self.ruleset.is_american else template
        # The faces take the rules to work out, and a report words thousands of variants.
        faces = _faces(Game(self.size, self.readings)) if "face}" in template else {}
        words = {**self.ruleset.words, **self.ruleset.word_forms}
        return fill(template, words, self._numbers | faces)

    def ask(self, topic: str) -> str:
        return self.say(self.rules.topics[topic].ask)

    def sentence(self, question: str, reading: str) -> str:
        own = self.ruleset.wording.get(f"{question}={reading}")
        return own or self.say(self.rules.questions[question].readings[reading])

    def spelt_like(self, text: str) -> "Setup":
        """The same, with our sentences in the spelling of this text."""
        return replace(self, ruleset=replace(self.ruleset, is_american=is_american(text)))

    def reason(self, rule: str) -> tuple[str, str, Clause | None]:
        """A rule in words, its topic, and the clause behind it."""
        topic, says, *_ = self.rules.reasons[rule]
        return self.say(says), topic, self.clause_for(topic, rule)

    def clause_for(self, topic: str, rule: str = "") -> Clause | None:
        """The one clause to cite on a topic, or on one rule of it."""
        backing = self.rules.reasons[rule].backed_by if rule else ""
        stating = (clause for clause in self.ruleset.clauses if backing in clause.states)
        return next(stating, None) or next(iter(self.ruleset.clauses_on(topic)), None)
