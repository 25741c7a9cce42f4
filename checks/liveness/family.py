"""Games that differ only in their readings, and under which of them a premise holds."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import product
from math import inf
from typing import NamedTuple

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.checks.liveness.any_position import AnyPosition
from popcheck.checks.liveness.lanes import LaneGuess, Lanes, has_lane_in
from popcheck.checks.liveness.tables import (
    OnePosition,
    Outcome,
    Premise,
    Table,
    is_blank,
    nobody_has_won,
)
from popcheck.checks.solver.sat import Search, TooHardError
from popcheck.model import Board, Game, Position
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.geometry import MOVER
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import State
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import Bool, all_of, any_of, implies, not_


class Failure(NamedTuple):
    """A position, which need not be reachable, and the combinations that break a premise there."""

    position: Position
    combinations: Diagram


def families_in(
    space: ReadingSpace, board: Board, among: Diagram, clock: Clock
) -> Iterator["Family"]:
    """The combinations, split so that those of one family have the same places and opening."""
    view = viewpoint.view_for(board, space.choices, 0)
    shaping = {line.name for line in flatten([view.lane_start, view.end, *view.opening]).inputs}
    questions = [q for q in space.choices if reading_number(q).args[0] in shaping]
    for picks in product(*(space.choices[question] for question in questions)):
        shape = dict(zip(questions, picks, strict=True))
        if (among & space.including(shape)).satisfiable():
            choices = space.choices.fixing(shape)
            yield Family(space, board, choices, space.including(shape), clock)


class Family:
    """Premises are checked on every *sensible* position, which takes in the reachable ones.

    A position is sensible if it is well-formed, nobody has won, and each lane seems possible.
    """

    def __init__(
        self, space: ReadingSpace, board: Board, choices: Choices, members: Diagram, clock: Clock
    ) -> None:
        self.space, self.board, self.choices = space, board, choices
        self.members, self.clock = members, clock
        self.game = Game(board, space.nearest(members))
        """Any one of them, for the places and the opening, which all share."""
        self._guessed_wrongly = space.none
        self._checked = self._closed = space.none
        self._sensible: dict[int, Bool] = {}

    @cached_property
    def alone(self) -> "Family":
        """The same games for one colour that has the board to itself."""
        if self.board.players == 1:
            return self
        return Family(
            self.space, self.board.with_players(1), self.choices, self.members, self.clock
        )

    @cached_property
    def guess(self) -> LaneGuess:
        if self.alone is not self:
            return self.alone.guess
        return LaneGuess(
            self.space, viewpoint.view_for(self.board, self.choices, 0), self.clock.tick
        )

    @cached_property
    def any_position(self) -> AnyPosition:
        return AnyPosition(self.board, self.choices)

    @property
    def unlike_turns(self) -> range:
        """The movers to try, for a premise that favours no player."""
        players = self.board.players
        return range(1 if players == 1 or self.any_position.chairs_are_alike else players)

    def release(self) -> None:
        """Free the circuits. They are built again if they are needed."""
        for family in (self, self.alone):
            vars(family).pop("any_position", None)
            family._sensible.clear()

    def table(self, position: Position) -> OnePosition:
        return OnePosition(self.board, self.choices, position)

    def has_lane_in(self, lanes: Lanes, state: State, owner: int) -> Bool:
        return has_lane_in(lanes, self.space, state, owner)

    def _has_possible_lane(self, state: State, owner: int) -> Bool:
        any_will_do = self.space.condition(self._guessed_wrongly)
        return any_of(any_will_do, not_(self.has_lane_in(self.guess.impossible, state, owner)))

    def is_sensible(self, table: Table, turn: int) -> Bool:
        known = self._sensible if isinstance(table, AnyPosition) else {}
        if turn not in known:
            chair = table.chair(turn)
            lanes = (self._has_possible_lane(chair.state, owner) for owner in chair.players)
            known[turn] = all_of(chair.is_live, *lanes)
        return known[turn]

    def breaking(self, premise: Premise, position: Position) -> Diagram:
        """The members under which this position is sensible, and the premise fails in it."""
        table, turn = self.table(position), position.turn
        fails = all_of(self.is_sensible(table, turn), not_(premise(table, turn)))
        return self.members & self.space.where(fails)

    def failures(
        self,
        premise: Premise,
        turn: int,
        among: Callable[[], Diagram],
        unless: Callable[[], Bool] = lambda: False,
        effort: float = inf,
    ) -> Iterator[Failure]:
        """One failure after another, for as long as any of `among` has one."""
        table, space = self.any_position, self.space
        if not (among() & self.members).satisfiable():
            return
        fails = all_of(self.is_sensible(table, turn), not_(premise(table, turn)))
        search = Search(table.circuit, fails, self.clock.tick)
        while (left := among() & self.members).satisfiable():
            wanted = space.condition(left), not_(unless())
            if (solution := search.solve(*wanted, effort=effort)) is None:
                return
            position = table.position(solution, turn)
            failing = self.breaking(premise, position)
            # If the position has more pieces on a place than there is room for, or the two ways of
            # telling a position disagree, then nothing that is left can be vouched for.
            yield Failure(position, failing if (failing & left).satisfiable() else left)

    def holding(
        self, premise: Premise, among: Diagram, turns: range | None = None, effort: float = inf
    ) -> Diagram:
        """Those of `among` under which the premise is shown to hold, for each of these movers."""
        left = among & self.members

        def what_is_left() -> Diagram:
            return left

        try:
            for turn in range(self.board.players) if turns is None else turns:
                for failure in self.failures(premise, turn, what_is_left, effort=effort):
                    left &= ~failure.combinations
        except TooHardError:
            return self.space.none
        return left

    def closed(self, among: Diagram) -> Diagram:
        """Those of `among` under which every reachable position is sensible, or won."""
        new = among & self.members & ~self._checked
        if new.satisfiable():
            closed = self._closed_among(new)
            if (new & ~closed).satisfiable():
                self._allow_any_lane(new & ~closed)
                closed |= self._closed_among(new & ~closed)
            self._checked |= new
            self._closed |= closed
        return among & self._closed

    def _allow_any_lane(self, wrong: Diagram) -> None:
        """A loser is left with any lane that can arise in company, and must finish alone."""
        for family in (self, self.alone):
            family._guessed_wrongly |= wrong
            family._checked &= ~wrong
            family._closed &= ~wrong
            family._sensible.clear()

    def _closed_among(self, among: Diagram) -> Diagram:
        for opening in self.game.openings():
            among &= self.space.where(self.is_sensible(self.table(opening), opening.turn))
        among = self.holding(self._is_sensible_to_the_next, among, self.unlike_turns)
        return self.holding(self._stays_sensible, among, self.unlike_turns)

    def _stays_sensible(self, table: Table, turn: int) -> Bool:
        """Also, nothing is remembered past a turn."""
        chair = table.chair(turn)
        owners = [piece.owner for piece in chair.state.pieces]
        if any([piece.owner for piece in o.pieces] != owners for o, _ in chair.transitions):
            return False

        def is_in_order(outcome: Outcome) -> Bool:
            after = outcome.state
            own, *others = (
                any_of(outcome.same_lane(owner), self._has_possible_lane(after, owner))
                for owner in range(self.board.players)
            )
            goes_on = all_of(
                own,
                not_(outcome.is_home),
                nobody_has_won(after, but_the_mover=True),
                any_of(outcome.again, is_blank(after.memory)),
            )
            return all_of(
                not_(outcome.spills), is_well_formed(after), *others, any_of(outcome.won, goes_on)
            )

        return all_of(*(implies(it.happens, is_in_order(it)) for it in table.outcomes(turn)))

    def _is_sensible_to_the_next(self, table: Table, turn: int) -> Bool:
        next_player = self.board.next_player(turn)
        return implies(table.chair(turn).is_fresh, self.is_sensible(table, next_player))

    def dead_lanes_stay_dead(self, table: Table, turn: int) -> Bool:
        """No step, whoever makes it, takes a lane out of the fillings that seem dead, or wins."""
        state, dead = table.chair(turn).state, self.guess.dead
        return all_of(
            *(
                implies(
                    all_of(outcome.happens, self.has_lane_in(dead, state, owner)),
                    all_of(
                        any_of(
                            outcome.same_lane(owner), self.has_lane_in(dead, outcome.state, owner)
                        ),
                        owner != MOVER or not_(outcome.won),
                    ),
                )
                for outcome in table.outcomes(turn)
                for owner in range(self.board.players)
            )
        )
