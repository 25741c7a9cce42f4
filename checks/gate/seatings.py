"""The seatings to try, and the symmetry that lets them share work.

The rules see the table from the mover's chair, so turning the whole board changes no outcome.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations

from popcheck.model import Board, Game, Position, Readings
from popcheck.model.board import SEATS
from popcheck.model.rules.viewpoint import from_turn
from popcheck.spec.setup import PLAYER_COUNTS, Setup


def seatings(setup: Setup) -> list[Board]:
    """The seating asked for; or the usual ones, then every other in an admitted turn order."""
    if setup.seating_is_given:
        return setup.boards
    pinned = "turn-order" in setup.overrides
    directions = [setup.answer("turn-order")] if pinned else setup.admitted("turn-order")
    groups = [group for n in PLAYER_COUNTS for group in combinations(range(SEATS), n)]
    orders = [
        from_turn(group if direction == "clockwise" else (group[0], *group[:0:-1]), first)
        for first in range(SEATS)
        for direction in directions
        for group in groups
        if first < len(group)
    ]
    others = (replace(setup.size, seats=tuple(order)) for order in orders)
    return list(dict.fromkeys([*setup.boards, *others]))


def one_order_each(boards: Iterable[Board]) -> list[Board]:
    """The first turn order of each set of seats."""
    first: dict[frozenset[int], Board] = {}
    for board in boards:
        first.setdefault(frozenset(board.seats), board)
    return list(first.values())


@cache
def from_chair(board: Board, player: int) -> Board:
    """The board as this player sees it: they are player 0, on seat 0."""
    seats = from_turn(board.seats, player)
    return replace(board, seats=tuple((seat - seats[0]) % SEATS for seat in seats))


def renumbered(position: Position, first: int) -> Position:
    """A live position with `first` as player 0. A negative `first` undoes that."""
    pieces = position.pieces
    turn = (position.turn - first) % len(pieces)
    return Position(turn, pieces[first:] + pieces[:first], position.memory)


def game_on(board: Board, readings: Readings) -> Game:
    """A game that plays as this board does, and shares its compiled rules with its rotations."""
    return _shared_game(from_chair(board, 0), readings)


_shared_game = lru_cache(maxsize=256)(Game)
