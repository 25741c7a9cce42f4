"""The states and transitions of a game, seen by the mover. Any number in here may be unknown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from popcheck.model.position import YARD
from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.terms.values import Bool, Num, all_of, any_of, between, not_

Counters: TypeAlias = tuple[Num, ...]
"""A value for each of `Rules.counters`."""
Pieces: TypeAlias = list[tuple[tuple[int, "PieceIndex"], Bool]]
"""A rule's list of pieces: each by its place among all the pieces, with whether it is listed."""


class PieceIndex(tuple[Piece, ...]):
    """All the pieces, with an index by cell, since a state that is told by place has hundreds."""

    @cached_property
    def _by_cell(self) -> dict[int | None, list[int]]:
        found: dict[int | None, list[int]] = {None: []}
        for index, piece in enumerate(self):
            found.setdefault(piece.cell if isinstance(piece.cell, int) else None, []).append(index)
        return found

    def on(self, cell: Num, but: int | None) -> Pieces:
        likely = self.on_any([cell]) if isinstance(cell, int) else range(len(self))
        return [
            ((index, self), all_of(self[index].present, there))
            for index in likely
            if index != but and (there := self[index].cell == cell) is not False
        ]

    def on_any(self, cells: Iterable[int]) -> list[int]:
        """The indices of all that may stand on one of these cells."""
        return sorted({at for cell in (None, *cells) for at in self._by_cell.get(cell, ())})

    def is_paired(self, index: int) -> Bool:
        piece = self[index]
        beside = self.on(piece.cell, but=index)
        twins = (there for (at, _), there in beside if self[at].owner == piece.owner)
        return all_of(not_(piece.progress == YARD), any_of(*twins))


@dataclass(frozen=True, eq=False)
class State:
    """A position as the rules see it."""

    view: BoardView
    own: tuple[Piece, ...]
    rivals: tuple[Piece, ...]
    memory: Counters
    playable: int
    """How many of `own` to try: any later ones stand with one of these."""

    @cached_property
    def pieces(self) -> PieceIndex:
        return PieceIndex(self.own + self.rivals)

    def pieces_of(self, owner: int) -> list[Piece]:
        return [piece for piece in self.pieces if piece.owner == owner]


class Context:
    """What an expression about a position can see. `language/vocabulary.py` names its parts."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.view: BoardView = state.view

    @property
    def mine(self) -> Pieces:
        return listed(self.state.pieces, range(len(self.state.own)))

    @property
    def rivals(self) -> Pieces:
        return listed(self.state.pieces, range(len(self.state.own), len(self.state.pieces)))

    def standing_on(self, progress: Num) -> Pieces:
        return on_cell(self.state, progress, but=None)


def listed(pieces: PieceIndex, indices: range) -> Pieces:
    return [((index, pieces), pieces[index].present) for index in indices]


def on_cell(state: State, progress: Num, but: int | None) -> Pieces:
    """The pieces on the cell with this progress. A yard, or a progress off the route, has none."""
    if (exists := between(0, progress, state.view.end)) is False:
        return []
    there = state.pieces.on(state.view.cell_at(MOVER, progress), but)
    return there if exists is True else [(it, all_of(exists, is_on)) for it, is_on in there]


def joined(*named: Mapping[str, Bool]) -> dict[str, Bool]:
    """For each rule's name, whether any of its conditions in these mappings holds."""
    found: dict[str, Bool] = {}
    for conditions in named:
        for name, holds in conditions.items():
            found[name] = any_of(found.get(name, False), holds)
    return found


class Move(NamedTuple):
    """Where a pop would take one piece, and the rules that may bar it."""

    played: int
    origin: Num
    target: Num
    barriers: Mapping[str, Bool]
    legal: Bool


class Action(NamedTuple):
    """What the player does with a pop."""

    played: int | None
    """The index of the piece that moves, if one does."""
    declines: bool = False
    """Whether an extra pop is refused."""


class Transition(NamedTuple):
    """One way in which a step may go, if its `guard` holds, with the whole of the next state."""

    guard: Bool
    action: Action
    pieces: tuple[Piece, ...]
    """In the order of the state's. One that the step cannot move is the very same object."""
    memory: Counters
    next_player: Num
    """Who pops next or, if the game is `won`, the winner; counted from the mover."""
    won: Bool
    again: Bool
    """Whether the turn goes on. With one player, `next_player` does not tell."""
    events: Mapping[str, Bool]
    """The named rules that take part."""

    @property
    def played(self) -> int | None:
        return self.action.played


class Successors(NamedTuple):
    """All that the rules say about one pop."""

    moves: tuple[Move, ...]
    transitions: tuple[Transition, ...]
