"""The board as the player to move sees it: routes, cells, and what each can hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

from popcheck.model.board import Board
from popcheck.model.language.lists import Stretch
from popcheck.model.position import YARD
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.sharing import may_share
from popcheck.model.rules.variables import Variables, variables_of
from popcheck.model.terms.values import Bool, Num, all_of, any_of, between, count, ite

MOVER = 0
_new = tuple.__new__


class Piece(NamedTuple):
    """A piece; or, to a back end that thinks in places, one that holds a piece if `present`."""

    owner: int
    progress: Num
    cell: Num
    present: Bool = True


class _AtPlace(NamedTuple):
    """The context of an expression about one place."""

    view: "BoardView"
    place: Num


def _is_before_the_lane(progress: Num) -> bool:
    """True if the progress is known to be a yard or a start, whatever the size of the board."""
    return isinstance(progress, int) and progress <= 0


@dataclass(frozen=True, eq=False)
class BoardView:
    """Players are counted from the mover, who is 0.

    Cells are numbered so: each yard below zero, the track from 0, and then each player's lane,
    followed by its goal. `stretch`, `lane` and `starts` may be unknown, and overrule `board`'s.
    """

    board: Board
    choices: Choices
    stretch: Num
    lane: Num
    starts: tuple[Num, ...]
    turn: int = 0
    """The mover's own number, for which the players' variables are named."""

    @property
    def view(self) -> "BoardView":
        """Itself, so that it can be the context of an expression about the board."""
        return self

    @property
    def pieces(self) -> int:
        return self.board.pieces

    @property
    def players(self) -> int:
        return len(self.starts)

    @property
    def seat(self) -> Num:
        corners = range(1, self.board.corners)
        return count(self.starts[MOVER] >= self.stretch * corner for corner in corners)

    @cached_property
    def track(self) -> Num:
        return self.stretch * self.board.corners

    @cached_property
    def lane_start(self) -> Num:
        return self.choices.number("lane_start", self)

    @cached_property
    def goal(self) -> Num:
        """The progress just past the lane, which only some games use."""
        return self.lane_start + self.lane

    @cached_property
    def end(self) -> Num:
        """The greatest progress."""
        return self.choices.number("lane_end", self)

    @cached_property
    def finish_line(self) -> Num:
        return self.choices.number("finish_line", self)

    @cached_property
    def opening(self) -> list[Num]:
        """The progress of each of a player's pieces when a game opens."""
        out = self.choices.number("begin_on_start", self)
        return [ite(out > index, 0, YARD) for index in reversed(range(self.pieces))]

    @cached_property
    def variables(self) -> Variables:
        return variables_of(self.choices, self.pieces, self.players, self.turn, self.board.places)

    @cached_property
    def unknown_memory(self) -> tuple[Num, ...]:
        return tuple(variable.unknown for variable in self.variables)

    def is_fresh(self, memory: Sequence[Num]) -> Bool:
        """Whether the variables are as at the beginning of a turn."""
        return self.variables.are_fresh(memory)

    @cached_property
    def with_idle_players(self) -> "BoardView":
        """For a player alone in seat 0, the view with the opponents who only wait."""
        idle = (self.stretch * seat for seat in self.board.idle_seats)
        return replace(self, starts=(*self.starts, *idle))

    @property
    def is_sound(self) -> Bool:
        """Whether the rules give a route that the numbering of cells can follow."""
        return all_of(
            between(1, self.lane_start, self.track + 1),
            between(self.goal - 1, self.end, self.goal),
            between(self.lane_start, self.finish_line, self.end),
        )

    def on_track(self, progress: Num) -> Bool:
        is_out, is_before = progress > YARD, progress < self.lane_start
        return is_before if is_out is True else all_of(is_out, is_before)

    def in_lane(self, progress: Num) -> Bool:
        return not _is_before_the_lane(progress) and progress >= self.lane_start

    def is_finished(self, progress: Num) -> Bool:
        return not _is_before_the_lane(progress) and progress >= self.finish_line

    def around(self, steps: Num) -> Num:
        return ite(steps < 0, steps + self.track, self._wrapped(steps))

    def _wrapped(self, steps: Num) -> Num:
        return ite(steps < self.track, steps, steps - self.track)

    def between(self, first: Num, second: Num) -> list[Stretch]:
        return [Stretch(first, second), Stretch(second, first)]

    def round_the_track(self, first: Num, second: Num) -> list[Stretch]:
        return [Stretch(first, second, laps=True)]

    @cached_property
    def start_cells(self) -> list[tuple[Num, Bool]]:
        return self._from_each_corner((0,))

    def marked(self, name: str) -> list[tuple[Num, Bool]]:
        return self._from_each_corner(dict(self.board.marks).get(name, ()))

    def _from_each_corner(self, distances: tuple[int, ...]) -> list[tuple[Num, Bool]]:
        """The progress of each such cell, with whether it is on the route.

        A route that comes full circle has its start twice.
        """
        corners = range(self.board.corners)
        cells = [self.stretch * corner + distance for corner in corners for distance in distances]
        cells += [self.track] if 0 in distances else []
        return [
            (cell, reached) for cell in cells if (reached := cell < self.lane_start) is not False
        ]

    def yard_cell(self, owner: int) -> int:
        return -1 - owner

    def lane_cell(self, owner: int, depth: Num) -> Num:
        return self.track + (self.lane + 1) * owner + depth

    @cached_property
    def lane_cells(self) -> list[tuple[Num, Num]]:
        """For each player, the first and the last cell past the track that a piece may take."""
        owners, deepest = range(self.players), self.end - self.lane_start
        return [(self.lane_cell(owner, 0), self.lane_cell(owner, deepest)) for owner in owners]

    def cell_at(self, owner: int, progress: Num) -> Num:
        """The route of a colour: its yard, clockwise round the track from its start, its lane."""
        if type(progress) is not int:
            return self._cell_at(owner, progress)
        if (cell := self._known.get((owner, progress))) is None:
            cell = self._known[owner, progress] = self._cell_at(owner, progress)
        return cell

    @cached_property
    def _known(self) -> dict[tuple[int | str, int], Any]:
        """What has been worked out about each known progress."""
        return {}

    def _cell_at(self, owner: int, progress: Num) -> Num:
        track = self._wrapped(self.starts[owner] + progress)
        lane = self.lane_cell(owner, progress - self.lane_start)
        out = ite(progress < self.lane_start, track, lane)
        return ite(progress == YARD, self.yard_cell(owner), out)

    def piece_at(self, owner: int, progress: Num, present: Bool = True) -> Piece:
        return _new(Piece, (owner, progress, self.cell_at(owner, progress), present))

    def ahead(self, piece: Piece) -> Num:
        """How far a piece on the track stands from the mover's start."""
        offset = piece.cell - self.starts[MOVER]
        return ite(offset < 0, offset + self.track, offset)

    def track_cell_of(self, piece: Piece) -> Num:
        return ite(self.on_track(piece.progress), self.ahead(piece), YARD)

    @cached_property
    def stacks(self) -> Bool:
        """Whether a colour's pieces may share a cell anywhere."""
        return may_share(self.choices, "may_stack", None)

    def may_stack(self, progress: Num) -> Bool:
        return self._may_share("may_stack", progress)

    def may_mix(self, progress: Num) -> Bool:
        return self._may_share("may_mix", progress)

    def _may_share(self, key: str, progress: Num) -> Bool:
        if type(progress) is not int:
            return may_share(self.choices, key, _AtPlace(self, progress))
        if (key, progress) not in self._known:
            self._known[key, progress] = may_share(self.choices, key, _AtPlace(self, progress))
        return cast(Bool, self._known[key, progress])

    def room(self, progress: int) -> int:
        """How many of a colour a place is expected to hold, on a board of known size."""
        crowded = any_of(progress == YARD, self.goal == progress, self.may_stack(progress))
        return 1 if crowded is False else self.pieces
