"""An unknown position and pop, for z3 to reason about or to fill in."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations, pairwise

from popcheck.checks.solver.smt import Solution, value_of
from popcheck.model import Board, Game, Position, Readings
from popcheck.model.board import MAX_LANE, MAX_TRACK
from popcheck.model.properties import colours_mix_as_allowed, each_colour_is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Rules, reading_number
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import State, Successors
from popcheck.model.rules.turn import successors_of
from popcheck.model.rules.winning import is_live
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import Bool, Num, all_of, any_of, between, number


def readings_in(solution: Solution, rules: Rules) -> Readings:
    questions = rules.of_play.items()
    answers = {q: names[value_of(reading_number(q), solution)] for q, names in questions}
    return Readings(answers, rules)


class SymbolicStep:
    """Any position and pop on `board` with `turn` to move, under any of `choices`.

    With no `turn`, the seats are unknown: since the rules count from the mover, that covers
    every seating and every mover. `any_size` leaves track and lane unknown.
    """

    def __init__(
        self, board: Board, choices: Choices, *, turn: int | None = 0, any_size: bool = False
    ) -> None:
        self.board, self.choices, self.turn = board, choices, turn or 0
        self.pop = number("popped")
        self.progress = viewpoint.unknown_pieces(board.players, board.pieces)
        self._stretch: Num = number("stretch") if any_size else board.stretch
        self._lane: Num = number("lane") if any_size else board.lane
        self.size = [self._stretch, self._lane] if any_size else []
        seats = viewpoint.from_turn(board.seats, self.turn)
        self._starts = [self._stretch * seat for seat in seats]
        if turn is None:
            self._starts = [number(f"start{player}") for player in range(board.players)]

    @cached_property
    def state(self) -> State:
        return self.state_under({})

    @cached_property
    def successors(self) -> Successors:
        return successors_of(self.state, self.pop)

    def state_under(self, readings: Mapping[str, str]) -> State:
        """The same unknown position, with some questions answered so."""
        view = self.view_under(self.choices.fixing(readings) if readings else self.choices)
        memory = self.view_under(self.choices).unknown_memory
        return viewpoint.state_of(view, viewpoint.from_turn(self.progress, self.turn), memory)

    def view_under(self, choices: Choices) -> BoardView:
        return BoardView(
            self.board, choices, self._stretch, self._lane, tuple(self._starts), self.turn
        )

    @cached_property
    def setting(self) -> Bool:
        """The board, the readings and the pop are possible ones."""
        view = self.state.view
        return all_of(
            self._stretch >= self.board.least_stretch,
            self._lane >= self.board.pieces,
            *(between(0, start, view.track - 1) for start in self._starts),
            view.is_sound,
            self.choices.are_kept,
            between(1, self.pop, self.board.die),
        )

    def values_at(self, game: Game, position: Position, pop: int) -> dict[str, int]:
        """The value of each unknown in a real step, for unknown seats.

        The proofs take a player's pieces in any order, so odd pops have them the other way round.
        """
        board, order = game.board, -1 if pop % 2 else 1
        values = {
            "popped": pop,
            "stretch": board.stretch,
            "lane": board.lane,
            **game.readings.numbers,
        }
        counts = game.variables(position.turn).values_in(position.memory)
        values |= zip(self.state.view.variables.symbols, counts, strict=True)
        for owner, player in enumerate(viewpoint.from_turn(range(board.players), position.turn)):
            values[f"start{owner}"] = board.start(player)
            values |= {f"p{owner}_{i}": at for i, at in enumerate(position.pieces[player][::order])}
        return values

    @property
    def rotation_of_the_movers_pieces(self) -> dict[str, str]:
        """By the names of their unknowns."""
        own = [it.name for it in flatten(self.progress[self.turn]).inputs]
        return dict(zip(own, (*own[1:], own[0]), strict=True))

    @property
    def seats_are_real(self) -> Bool:
        """The starts are different corners. Most proofs hold without that, and are then faster."""
        corners = [self._stretch * seat for seat in range(self.board.corners)]
        return all_of(
            *(any_of(*(start == corner for corner in corners)) for start in self._starts),
            *(first != second for first, second in combinations(self._starts, 2)),
        )

    @cached_property
    def is_live(self) -> Bool:
        """The setting holds, and the position is well-formed, sorted, and won by nobody."""
        return all_of(self.each_colour_is_live, colours_mix_as_allowed(self.state))

    @cached_property
    def each_colour_is_live(self) -> Bool:
        """The same, except that pieces of different colours may share any cell."""
        return all_of(
            self.setting,
            each_colour_is_well_formed(self.state),
            *(low <= high for own in self.progress for low, high in pairwise(own)),
            is_live(self.state),
        )

    @cached_property
    def fits_the_limits(self) -> Bool:
        return all_of(self._stretch <= MAX_TRACK // self.board.corners, self._lane <= MAX_LANE)

    def game(self, solution: Solution) -> Game:
        """The solution's game, for a step with a `turn`."""
        track = value_of(self._stretch, solution) * self.board.corners
        board = replace(self.board, track=track, lane=value_of(self._lane, solution))
        return Game(board, readings_in(solution, self.choices.rules))

    def position(self, solution: Solution) -> Position:
        pieces = (tuple(sorted(value_of(p, solution) for p in own)) for own in self.progress)
        memory = self.state.view.variables.memory_of(
            [value_of(n, solution) for n in self.state.memory]
        )
        return Position(self.turn, tuple(pieces), memory)

    def is_at(self, position: Position) -> Bool:
        unknown = [*(p for own in self.progress for p in own), *self.state.memory]
        counts = self.state.view.variables.values_in(position.memory)
        values = [*(p for own in position.pieces for p in own), *counts]
        return all_of(*(a == b for a, b in zip(unknown, values, strict=True)))
