"""An unknown position and pop, for z3 to reason about or to fill in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from popcheck.checks.solver.smt import Solution, Solver, value_of
from popcheck.model import QUESTIONS, YARD, Board, Game, Memory, Position, Readings
from popcheck.model.board import FACES, MAX_LANE, MAX_TRACK, MIN_TRACK, SEATS
from popcheck.model.properties import colours_mix_as_allowed, each_colour_is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.scene import BoardView, Option, Piece, Ruling, Scene, reading_number
from popcheck.model.rules.turn import has_won, rule_on
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    between,
    count,
    iff,
    implies,
    no,
    number,
    total,
)


def reading_is(question: str, reading: str) -> Bool:
    return reading_number(question) == QUESTIONS[question].index(reading)


def readings_are(readings: Mapping[str, str]) -> Bool:
    return all_of(*(reading_is(question, reading) for question, reading in readings.items()))


def readings_within(choices: Choices) -> Bool:
    return all_of(*(any_of(*(reading_is(q, r) for r in among)) for q, among in choices.items()))


def readings_in(solution: Solution) -> Readings:
    return Readings(
        {q: names[value_of(reading_number(q), solution)] for q, names in QUESTIONS.items()}
    )


def fewest_changes(solver: Solver, base: Readings, choices: Choices) -> Solution | None:
    """A solution whose readings differ from `base` in as few questions as can be."""
    best = solver.solve()
    if best is not None:
        changes = count(
            no(reading_is(q, base[q])) for q, among in choices.items() if len(among) > 1
        )
        for bound in range(len(readings_in(best).differences(base))):
            if (found := solver.solve(changes <= bound)) is not None:
                return found
    return best


def is_matched(
    option: Option, among: Sequence[Option], alike: Callable[[Option, Option], Bool]
) -> Bool:
    """Whether, if this option is enabled, so is one like it that plays the same piece."""
    twins = (other for other in among if other.played == option.played)
    return implies(option.enabled, any_of(*(all_of(o.enabled, alike(option, o)) for o in twins)))


def agree(
    first: Sequence[Option], second: Sequence[Option], alike: Callable[[Option, Option], Bool]
) -> Bool:
    return all_of(
        *(is_matched(option, second, alike) for option in first),
        *(is_matched(option, first, alike) for option in second),
    )


def stand_alike(first: Iterable[Piece], second: Iterable[Piece]) -> Bool:
    """Whether the pieces have the same progress, as far as both lists go."""
    return all_of(*(a.progress == b.progress for a, b in zip(first, second, strict=False)))


def leads_to(scene: Scene, option: Option, turn: int, outcome: Position) -> Bool:
    """Whether the option is enabled and has this outcome, in a scene with `turn` to move."""
    colours = viewpoint.progress_by_owner(scene, option.pieces)
    expected = viewpoint.from_turn(outcome.pieces, turn)
    keeps_turn = any_of(option.again, option.won, len(expected) == 1)
    return all_of(
        option.enabled,
        iff(option.won, outcome.winner is not None),
        iff(keeps_turn, outcome.turn == turn),
        *(mine == theirs for mine, theirs in zip(option.memory, outcome.memory, strict=True)),
        *(
            count(progress == place for progress in colour) == own.count(place)
            for colour, own in zip(colours, expected, strict=True)
            for place in dict.fromkeys(own)
        ),
    )


def nobody_has_won(scene: Scene) -> Bool:
    owners = range(len(scene.view.starts))
    colours = ([piece for piece in scene.pieces if piece.owner == owner] for owner in owners)
    return no(any_of(*(has_won(scene.view, own) for own in colours)))


class AnyStep:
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
        self._quarter: Num = number("quarter") if any_size else board.track // SEATS
        self._lane: Num = number("lane") if any_size else board.lane
        self._size = [self._quarter, self._lane] if any_size else []
        self._starts = [
            self._quarter * seat for seat in viewpoint.from_turn(board.seats, self.turn)
        ]
        if turn is None:
            self._starts = [number(f"start{player}") for player in range(board.players)]

    @cached_property
    def scene(self) -> Scene:
        return self.scene_under({})

    @cached_property
    def ruling(self) -> Ruling:
        return rule_on(self.scene, self.pop)

    def scene_under(self, readings: Mapping[str, str]) -> Scene:
        """The same unknown position, with some questions answered so."""
        choices = {**self.choices, **{question: (name,) for question, name in readings.items()}}
        view = BoardView(self._quarter, self._lane, self.board.pieces, tuple(self._starts), choices)
        memory = viewpoint.unknown_memory(self.choices, self.board.pieces)
        return viewpoint.scene_of(view, viewpoint.from_turn(self.progress, self.turn), memory)

    @cached_property
    def setting(self) -> Bool:
        """The board, the readings and the pop are possible ones."""
        return all_of(
            self._quarter >= MIN_TRACK // SEATS,
            self._lane >= self.board.pieces,
            *(between(0, start, self._quarter * SEATS - 1) for start in self._starts),
            readings_within(self.choices),
            between(FACES[0], self.pop, FACES[-1]),
        )

    @cached_property
    def is_live(self) -> Bool:
        """The setting holds, and the position is well-formed, sorted, and won by nobody."""
        return all_of(self.each_colour_is_live, colours_mix_as_allowed(self.scene))

    @cached_property
    def each_colour_is_live(self) -> Bool:
        """The same, except that pieces of different colours may share any cell."""
        return all_of(
            self.setting,
            each_colour_is_well_formed(self.scene),
            *(low <= high for own in self.progress for low, high in pairwise(own)),
            nobody_has_won(self.scene),
        )

    @cached_property
    def fits_the_limits(self) -> Bool:
        return all_of(self._quarter <= MAX_TRACK // SEATS, self._lane <= MAX_LANE)

    def game(self, solution: Solution) -> Game:
        """The solution's game, for a step with a `turn`."""
        track, lane = value_of(self._quarter, solution) * SEATS, value_of(self._lane, solution)
        return Game(replace(self.board, track=track, lane=lane), readings_in(solution))

    def position(self, solution: Solution) -> Position:
        pieces = (tuple(sorted(value_of(p, solution) for p in own)) for own in self.progress)
        memory = Memory(*(value_of(field, solution) for field in self.scene.memory))
        return Position(self.turn, tuple(pieces), memory)

    def is_at(self, position: Position) -> Bool:
        unknown = [*(p for own in self.progress for p in own), *self.scene.memory]
        values = [*(p for own in position.pieces for p in own), *position.memory]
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
            seen.append(no(self.is_at(self.position(best))))
            yield best
