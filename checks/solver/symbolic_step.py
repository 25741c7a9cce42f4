"""An unknown position and pop, for z3 to reason about or to fill in."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations, pairwise

from popcheck.checks.solver.smt import Solution, Solver, filled_in, value_of
from popcheck.model import YARD, Board, Game, Position, Readings
from popcheck.model.board import MAX_LANE, MAX_TRACK
from popcheck.model.properties import colours_mix_as_allowed, each_colour_is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Rules, reading_number
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.state import State, Successors
from popcheck.model.rules.turn import has_won, successors_of
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    between,
    count,
    iff,
    not_,
    number,
    total,
)

_OF_THE_CORNERS = ("starts", "marks")


def readings_in(solution: Solution, rules: Rules) -> Readings:
    questions = rules.of_play.items()
    answers = {q: names[value_of(reading_number(q), solution)] for q, names in questions}
    return Readings(answers, rules)


def fewest_changes(solver: Solver, base: Readings, choices: Choices) -> Solution | None:
    """A solution whose readings differ from `base` in as few questions as can be."""
    best = solver.solve()
    if best is not None:
        changes = count(
            not_(base.rules.are({q: base[q]})) for q, among in choices.items() if len(among) > 1
        )
        for bound in range(len(readings_in(best, base.rules).differences(base))):
            if (found := solver.solve(changes <= bound)) is not None:
                return found
    return best


def nobody_has_won(state: State) -> Bool:
    owners = range(len(state.view.starts))
    colours = ([piece for piece in state.pieces if piece.owner == owner] for owner in owners)
    return not_(any_of(*(has_won(state.view, own) for own in colours)))


class SymbolicStep:
    """Any position and pop on `board` with `turn` to move, under any of `choices`.

    With no `turn`, each start may be any cell: since the rules see the table from the mover's
    chair, that covers every seating and every mover. `any_size` leaves track and lane unknown.
    """

    def __init__(
        self, board: Board, choices: Choices, *, turn: int | None = 0, any_size: bool = False
    ) -> None:
        self.board, self.choices, self.turn = board, choices, turn or 0
        self.pop = number("popped")
        self.progress = viewpoint.unknown_pieces(board.players, board.pieces)
        self._stretch: Num = number("stretch") if any_size else board.stretch
        self._lane: Num = number("lane") if any_size else board.lane
        self._size = [self._stretch, self._lane] if any_size else []
        seats = viewpoint.from_turn(board.seats, self.turn)
        self._starts, self._any_seats = [self._stretch * seat for seat in seats], turn is None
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
        memory = viewpoint.unknown_memory(self.choices, self.board.pieces)
        return viewpoint.state_of(view, viewpoint.from_turn(self.progress, self.turn), memory)

    def view_under(self, choices: Choices) -> BoardView:
        return BoardView(self.board, choices, self._stretch, self._lane, tuple(self._starts))

    @cached_property
    def setting(self) -> Bool:
        """The board, the readings and the pop are possible ones."""
        view = self.state.view
        return all_of(
            self._stretch >= self.board.least_stretch,
            self._lane >= self.board.pieces,
            *(between(0, start, view.track - 1) for start in self._starts),
            not self._needs_real_seats or self._seats_are_real,
            not self.choices.rules.additions.questions or view.is_sound,
            self.choices.are_kept,
            between(1, self.pop, self.board.die),
        )

    def takes_in(self, readings: Readings) -> bool:
        """Whether the setting holds of this very game, and puts its formulas in force.

        Anything follows from a setting that is false.
        """
        board, of_play = self.board, readings.rules.of_play
        values = {reading_number(q).args[0]: of_play[q].index(r) for q, r in readings.items()}
        values |= {f"start{player}": board.start(player) for player in range(board.players)}
        values |= {"stretch": board.stretch, "lane": board.lane}
        chosen = (
            iff(self.choices.is_chosen(source), only(readings).is_chosen(source))
            for source in self.choices.sources
        )
        holds = all_of(self.setting, *chosen)
        return all(filled_in(holds, values | {"popped": pop}, ()) for pop in (1, board.die))

    @property
    def _needs_real_seats(self) -> bool:
        """z3 is quicker for not knowing, which claims more than needed. Some rules need less."""
        additions = self.choices.rules.additions
        texts = (text for it in self.choices.sources for _, text in it.formula.expressions)
        of_corners = any(word in text for text in texts for word in _OF_THE_CORNERS)
        return self._any_seats and bool(of_corners or additions.questions or additions.claims)

    @property
    def _seats_are_real(self) -> Bool:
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
            nobody_has_won(self.state),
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
        memory = self.choices.rules.memory_of([value_of(n, solution) for n in self.state.memory])
        return Position(self.turn, tuple(pieces), memory)

    def is_at(self, position: Position) -> Bool:
        unknown = [*(p for own in self.progress for p in own), *self.state.memory]
        counts = self.choices.rules.counts_in(position.memory)
        values = [*(p for own in position.pieces for p in own), *counts]
        return all_of(*(a == b for a, b in zip(unknown, values, strict=True)))

    def simplest(self, solver: Solver, most: int) -> Iterator[Solution]:
        """Up to `most` solutions, each another position.

        Few pieces are in play, they are near their starts, and a board of unknown size is small.
        """
        pieces = [progress for own in self.progress for progress in own]
        lengths = [*pieces, *self._size]
        in_play, distance = count(p > YARD for p in pieces), total(lengths)
        seen: list[Bool] = []
        for _ in range(most):
            with solver.assuming(*seen):
                best = solver.solve()
                if best is None:
                    return
                fewest = sum(value_of(p, best) > YARD for p in pieces)
                for bound in range(fewest):
                    if found := solver.solve(in_play <= bound):
                        best, fewest = found, bound
                        break
                low = fewest - len(pieces)
                # Within one pop's reach of the least is near enough.
                while (high := sum(value_of(length, best) for length in lengths)) - low > 2:
                    middle = (low + high) // 2
                    if found := solver.solve(in_play <= fewest, distance <= middle):
                        best = found
                    else:
                        low = middle + 1
            seen.append(not_(self.is_at(self.position(best))))
            yield best
