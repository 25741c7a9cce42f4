"""One position seen from each player's chair: what can be done there, and what follows.

A premise is written once, over a `Table`. On `AnyPosition` a SAT solver looks for a position in
which it fails. On that `OnePosition` it then yields every combination of readings that fails there.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from popcheck.model import Board, Position
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import State, Transition
from popcheck.model.rules.turn import has_won, successors_of
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    not_,
)


class Change(NamedTuple):
    """A piece that an option may move. If it is not `present`, the rest means nothing."""

    player: int
    present: Bool
    before: int
    after: Num

    def ends(self, test: Callable[[Num], Bool], worth: Callable[[Num], Num]) -> Bool:
        """Whether the piece is there, and ends on a place whose worth passes the test."""

        def passes(at: Num) -> Bool:
            if not isinstance(at, Term) or at.op != "ite":
                return test(worth(at))
            # Told case by case, nearly every test is on known numbers.
            condition, then, otherwise = at.args[0], passes(at.args[1]), passes(at.args[2])
            if then is otherwise:
                return then
            return any_of(all_of(condition, then), all_of(not_(condition), otherwise))

        return all_of(self.present, passes(self.after))


class Chair:
    """The position with one player to move, and all that any pop allows."""

    def __init__(self, state: State, turn: int) -> None:
        self.state, self.turn = state, turn
        self.players = viewpoint.from_turn(range(len(state.view.starts)), turn)

    @cached_property
    def transitions(self) -> list[tuple[Transition, list[Change]]]:
        transitions = (
            transition
            for pop in self.state.view.board.faces
            for transition in successors_of(self.state, pop).transitions
        )
        return [(transition, self._changes(transition)) for transition in transitions]

    def _changes(self, transition: Transition) -> list[Change]:
        return [
            Change(
                self.players[old.owner], old.present, viewpoint.known(old.progress), new.progress
            )
            for old, new in zip(self.state.pieces, transition.pieces, strict=False)
            if new is not old
        ]

    def is_home_after(self, transition: Transition, changes: Sequence[Change]) -> Bool:
        """Whether the mover's pieces, which had not won, make a win after the option."""
        own, first = transition.pieces[: len(self.state.own)], transition.played or 0
        return bool(changes) and has_won(self.state.view, own[first:] + own[:first])

    @cached_property
    def is_live(self) -> Bool:
        return all_of(is_well_formed(self.state), nobody_has_won(self.state))

    @property
    def is_fresh(self) -> Bool:
        """Nothing is remembered, as at the beginning of a turn."""
        return is_blank(self.state.memory)


def is_blank(memory: Iterable[Num]) -> Bool:
    return all_of(*(value == 0 for value in memory))


def nobody_has_won(state: State, *, but_the_mover: bool = False) -> Bool:
    owners = range(but_the_mover, state.view.players)
    colours = ([piece for piece in state.pieces if piece.owner == owner] for owner in owners)
    return not_(any_of(*(has_won(state.view, own) for own in colours)))


class Outcome(NamedTuple):
    """What a step leaves, still seen from the chair of the player who moved."""

    happens: Bool
    state: State
    again: Bool
    won: Bool
    is_home: Bool
    spills: Bool = False
    """The pieces do not fit the places, so the scene is not the whole truth."""
    same_lane: Callable[[int], Bool] = lambda _owner: False
    """True only if this owner's lane is as it was. It saves a solver from working that out."""


class Table(ABC):
    def __init__(self, board: Board, choices: Choices) -> None:
        self.board, self.choices = board, choices
        self._chairs: dict[int, Chair] = {}

    def chair(self, turn: int) -> Chair:
        if turn not in self._chairs:
            self._chairs[turn] = Chair(self._scene(turn), turn)
        return self._chairs[turn]

    @abstractmethod
    def _scene(self, turn: int) -> State: ...

    @abstractmethod
    def outcomes(self, turn: int) -> Sequence[Outcome]:
        """Between them, every outcome of every pop."""


Premise: TypeAlias = Callable[[Table, int], Bool]
"""A claim about a position with a given player to move."""


class OnePosition(Table):
    def __init__(self, board: Board, choices: Choices, position: Position) -> None:
        super().__init__(board, choices)
        self.position = position

    def _scene(self, turn: int) -> State:
        return viewpoint.state_at(self.board, self.choices, self.position._replace(turn=turn))

    def outcomes(self, turn: int) -> Sequence[Outcome]:
        chair = self.chair(turn)
        return [
            Outcome(
                o.guard,
                viewpoint.state_after(chair.state, o),
                o.again,
                o.won,
                chair.is_home_after(o, changes),
            )
            for o, changes in chair.transitions
        ]
