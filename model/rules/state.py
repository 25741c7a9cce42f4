"""The states and transitions of a game, seen by the mover. Any number in here may be unknown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from operator import is_not
from typing import NamedTuple, TypeAlias, cast

from popcheck.model.position import YARD
from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    between,
    not_,
    possible_values,
)

Counters: TypeAlias = tuple[Num, ...]
"""A value for each of the view's `variables`."""
Pieces: TypeAlias = list[tuple[tuple[int, "PieceIndex"], Bool]]
"""A rule's list of pieces: each by its place among all the pieces, with whether it is listed."""


class PieceIndex(tuple[Piece, ...]):
    """All the pieces, with an index by cell, since a state that is told by place has hundreds."""

    @cached_property
    def _by_cell(self) -> dict[Num | None, list[int]]:
        found: dict[Num | None, list[int]] = {}
        for index, piece in enumerate(self):
            found.setdefault(piece.cell if isinstance(piece.cell, int) else None, []).append(index)
        return found

    def on(self, cell: Num, but: int | None, among: Sequence[Num] | None = None) -> Pieces:
        """`among` has every value that the cell may have, if that is known."""
        among = [cell] if among is None else among
        likely = range(len(self)) if Term in map(type, among) else self.on_any(among)
        return [
            ((index, self), all_of(self[index].present, there))
            for index in likely
            if index != but and (there := self[index].cell == cell) is not False
        ]

    def on_any(self, cells: Iterable[Num]) -> list[int]:
        """The indices of all that may stand on one of these cells, which are known."""
        by_cell = self._by_cell
        return sorted({at for cell in (None, *cells) if cell in by_cell for at in by_cell[cell]})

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

    @cached_property
    def own_listed(self) -> Pieces:
        return listed(self.pieces, range(len(self.own)))

    @cached_property
    def own_in_the_lane(self) -> list[tuple[int, Bool]]:
        """The index of each own piece that may be there, and whether it is."""
        each = ((index, self.view.in_lane(it.progress)) for index, it in enumerate(self.own))
        return [it for it in each if it[1] is not False]

    @cached_property
    def on_the_track(self) -> dict[int, tuple[Bool, Num]]:
        """By index, each piece that may be there: whether it is, and how far from the start."""
        view, found = self.view, {}
        for index, piece in enumerate(self.pieces):
            if (is_out := view.on_track(piece.progress)) is not False:
                found[index] = all_of(piece.present, is_out), view.ahead(piece)
        return found

    def moved_by(self, pieces: Sequence[Piece]) -> Iterator[int]:
        """The indices at which these are not the state's own very objects."""
        return compress(count(), map(is_not, self.pieces, pieces))

    def pieces_of(self, owner: int) -> list[Piece]:
        return [piece for piece in self.pieces if piece.owner == owner]


class Context:
    """What an expression about a position can see. `language/vocabulary.py` names its parts."""

    played: int | None = None

    def __init__(self, state: State) -> None:
        self.state, self.memory = state, state.memory
        self.view: BoardView = state.view

    @property
    def mine(self) -> Pieces:
        return self.state.own_listed

    @property
    def rivals(self) -> Pieces:
        return listed(self.state.pieces, range(len(self.state.own), len(self.state.pieces)))

    def standing_on(self, progress: Num) -> Pieces:
        return on_cell(self.state, progress, but=None)

    def of_owner(self, variable: str, index: int, pieces: PieceIndex) -> Num:
        return self.view.variables.of(variable, self.state.memory, pieces[index].owner)

    def rearmost(self, members: Pieces) -> Pieces:
        return _first_of_each(members, 1, self.played)

    def foremost(self, members: Pieces) -> Pieces:
        return _first_of_each(members, -1, self.played)


def _first_of_each(members: Pieces, sign: int, played: int | None) -> Pieces:
    """Each player's first piece by `sign` times progress. The played one loses a tie."""
    listing = sorted(members, key=lambda it: (it[0][0] == played, it[0][0]))
    ranked = [
        (it[1][it[0]].owner, sign * it[1][it[0]].progress, it, is_in) for it, is_in in listing
    ]
    found = Pieces()
    if all(isinstance(rank, int) for _, rank, *_ in ranked):
        # One pass will do, which matters in a state with hundreds of pieces.
        taken: dict[int, Bool] = {}
        for owner, _, item, is_in in sorted(ranked, key=lambda it: cast(int, it[1])):
            found.append((item, all_of(is_in, not_(taken.get(owner, False)))))
            taken[owner] = any_of(taken.get(owner, False), is_in)
        return [it for it in found if it[1] is not False]
    for place, (owner, rank, item, is_in) in enumerate(ranked):
        ahead = (
            all_of(there, other <= rank if at < place else other < rank)
            for at, (whose, other, _, there) in enumerate(ranked)
            if whose == owner and at != place
        )
        if (is_first := all_of(is_in, not_(any_of(*ahead)))) is not False:
            found.append((item, is_first))
    return found


def listed(pieces: PieceIndex, indices: range) -> Pieces:
    return [((index, pieces), pieces[index].present) for index in indices]


def on_cell(state: State, progress: Num, but: int | None) -> Pieces:
    """The pieces on the cell with this progress. A yard, or a progress off the route, has none."""
    if (exists := between(0, progress, state.view.end)) is False:
        return []
    view, values = state.view, possible_values(progress) if isinstance(progress, Term) else None
    cells = values and [view.cell_at(MOVER, it) for it in values]
    there = state.pieces.on(view.cell_at(MOVER, progress), but, cells or None)
    return there if exists is True else [(it, all_of(exists, is_on)) for it, is_on in there]


def joined(first: Mapping[str, Bool], *others: Mapping[str, Bool]) -> dict[str, Bool]:
    """For each rule's name, whether any of its conditions in these mappings holds."""
    found = dict(first)
    for conditions in others:
        for name, holds in conditions.items():
            found[name] = any_of(found[name], holds) if name in found else holds
    return found


class Move(NamedTuple):
    """Where a pop would take one piece, and the rules that may bar it."""

    played: int
    way: int
    origin: Num
    reach: Num
    target: Num
    barriers: Mapping[str, Bool]
    legal: Bool


class Action(NamedTuple):
    """What the player does with a pop."""

    played: int | None
    """The index of the piece that moves, if one does."""
    way: int = 0
    """Which of the piece's ways to use the pop. The usual one is 0."""
    declines: bool = False
    """Whether an extra pop is refused."""
    bonus: Num = 0
    """The amount, if this is a bonus move."""


class Transition(NamedTuple):
    """One way in which a step may go, if its `guard` holds, with the whole of the next state."""

    guard: Bool
    action: Action
    pieces: tuple[Piece, ...]
    """In the order of the state's. One that the step cannot move is the very same object."""
    memory: Counters
    """Like the pieces, it is still counted from the mover."""
    next_player: Num
    """Who pops next or, if the game is `won`, the winner; counted from the mover."""
    won: Bool
    """Whether the game is over."""
    again: Bool
    """Whether the turn goes on. With one player, `next_player` does not tell."""
    events: Mapping[str, Bool]
    """The named rules that take part."""
    before_effects: tuple[Piece, ...] | None = None
    """The pieces after the player's own move, if an effect may then have moved some."""
    finishes: Bool = False
    """Whether a player finishes. That ends the game, unless places are left to play for."""
    skips: Bool = False
    """Whether a player misses a turn."""

    @property
    def played(self) -> int | None:
        return self.action.played


class Successors(NamedTuple):
    """All that the rules say about one pop."""

    moves: tuple[Move, ...]
    transitions: tuple[Transition, ...]

    def move_of(self, transition: Transition) -> Move | None:
        return next((it for it in self.moves if it[:2] == transition.action[:2]), None)
