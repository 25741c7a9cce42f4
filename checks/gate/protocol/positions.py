"""Positions as an engine writes them, and as it is sent them."""

from collections.abc import Iterable
from typing import Any

from popcheck.checks.gate.protocol.lines import quote
from popcheck.checks.gate.protocol.link import EngineError, Message
from popcheck.checks.gate.protocol.own_keys import OWN_KEYS, packed, unpacked
from popcheck.model import Board, Memory, Position
from popcheck.model.position import BLANK, PLACES, memory_with

LISTS = (list, tuple)
_USUAL_KEYS = frozenset(("turn", "pieces", "winner", PLACES))


class PositionReader:
    """Checks only the shape. As in the model, `winner` is set once the game is over."""

    def __init__(self, counters: Iterable[str], *, keeps_own_keys: bool = False) -> None:
        self._counters, self._keeps_own_keys = frozenset(counters), keeps_own_keys
        self._known_pieces: dict[tuple[Any, ...], tuple[int, ...]] = {}

    def read(self, value: Any, board: Board) -> Position:
        if not isinstance(value, dict):
            raise EngineError(f'a position is an object with "turn" and "pieces": {quote(value)}')
        listed, winner, turn = value.get("pieces"), value.get("winner"), value.get("turn")
        if not isinstance(listed, LISTS) or len(listed) != len(board.seats):
            raise EngineError(
                f'"pieces" must hold a list for each of {board.players} players: {quote(value)}'
            )
        try:
            pieces = tuple([self._known_pieces[tuple(own)] for own in listed])
        except (KeyError, TypeError):
            pieces = tuple([self._own(own, board, value) for own in listed])
        if winner is not None:
            winner = _whole(winner, '"winner", if not null,', value)
        places = _places(value, winner, board) if board.places else ()
        if len(places) == len(pieces) - 1:
            return Position(places[0], pieces, memory_with({PLACES: places}), places[0])
        if winner is not None and not places:
            return Position(winner, pieces, BLANK, winner)
        memory = BLANK
        if places or not _USUAL_KEYS.issuperset(value):
            counts: Message = {name: _count(name, value.get(name)) for name in self._counters}
            if self._keeps_own_keys and (own_keys := _own_keys(value, counts)):
                counts[OWN_KEYS] = packed(own_keys)
            memory = memory_with({**counts, PLACES: places} if places else counts)
        if type(turn) is not int:
            turn = _whole(turn, '"turn"', value)
        return tuple.__new__(Position, (turn, pieces, memory, None))

    def _own(self, own: Any, board: Board, position: object) -> tuple[int, ...]:
        if not isinstance(own, LISTS):
            raise EngineError(f'"pieces" must hold a list for each player: {quote(position)}')
        pieces = tuple(sorted(_whole(piece, "a piece", position) for piece in own))
        if len(pieces) != board.pieces:
            fault = "a piece is missing" if len(pieces) < board.pieces else "a piece too many"
            raise EngineError(
                f"{fault}: a player has {len(pieces)} pieces, not {board.pieces} "
                f"(one in the yard is -1): {quote(position)}"
            )
        self._known_pieces[tuple(map(int, own))] = pieces
        return pieces


def as_json(position: Position) -> Message:
    if position.memory == BLANK:
        return {"turn": position.turn, "pieces": position.pieces}
    return unpacked(position.to_outcome_json() if position.places else position.to_json())


def _own_keys(position: Message, counts: Message) -> Message:
    """The unknown keys, and the counters that the engine keeps in a shape of its own."""
    return {
        name: value
        for name, value in position.items()
        if (
            not counts[name] and isinstance(value, (*LISTS, dict, float))
            if name in counts
            else name not in _USUAL_KEYS
        )
    }


def _count(name: str, value: object) -> int | tuple[int, ...]:
    """A variable is only handed back, so a key that means something else does no harm."""
    if isinstance(value, LISTS) and name not in Memory._fields:
        return tuple(map(int, value)) if all(isinstance(n, int) for n in value) else 0
    return int(value) if isinstance(value, int) else 0


def _places(position: Message, winner: int | None, board: Board) -> tuple[int, ...]:
    listed = position.get(PLACES)
    if listed is None or (isinstance(listed, LISTS) and not listed):
        # With two players the winner says it all.
        return (winner,) if winner is not None and board.players == 2 else ()
    if not isinstance(listed, LISTS):
        raise EngineError(f'"places" must list the players who have finished: {quote(position)}')
    places = tuple(_whole(player, 'each of "places"', position) for player in listed)
    if len({*places} & {*range(board.players)}) < len(places) or len(places) == board.players:
        raise EngineError(
            f'"places" is {quote(places)}, but must list different players from 0 to '
            f"{board.players - 1}, and never the last one left: {quote(position)}"
        )
    if winner != places[0]:
        raise EngineError(
            f'"winner" is {quote(winner)}, and not the first of "places", {quote(places)}'
        )
    return places


def _whole(value: Any, what: str, position: object) -> int:
    if type(value) is int:
        return value
    integral = hasattr(value, "__index__") and not isinstance(value, bool)
    if integral or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise EngineError(f"{what} must be a whole number: {quote(position)}")
