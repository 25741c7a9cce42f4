"""The gate's side of the protocol: requests out, and replies checked for their shape."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from popcheck.checks.gate.protocol.lines import PROTOCOL, quote
from popcheck.checks.gate.protocol.link import EngineError, EngineTimeoutError, Link, Message
from popcheck.model import Board, Memory, Position, Step
from popcheck.model.position import BLANK

_MEMORY_KEYS = frozenset(Memory._fields)
_LISTS = (list, tuple)


class Client:
    """A greeted engine. Whether its answers are legal is not decided here."""

    def __init__(self, link: Link, time_limit: float) -> None:
        self._link = link
        self._time_limit, self._deadline = time_limit, time.monotonic() + time_limit
        self._board: Board | None = None
        self._choice: list[Message] = []
        self._known_pieces: dict[tuple[Any, ...], tuple[int, ...]] = {}
        hello = self._ask({"cmd": "hello", "protocol": PROTOCOL})
        version = _field(hello, "protocol", "hello")
        if isinstance(version, bool) or version != PROTOCOL:
            raise EngineError(
                f"the engine speaks protocol {quote(repr(version))}, "
                f"and this popcheck only protocol {PROTOCOL}"
            )
        self.name = quote(hello.get("name") or "the engine")
        self.mode = _one_of(_field(hello, "mode", "hello"), "mode", ("position", "replay"))
        self.offers = _one_of(hello.get("offers", "all"), "offers", ("all", "one"))

    def has_time_to_spare(self) -> bool:
        return self._deadline - time.monotonic() > self._time_limit / 2

    def accepts(self, board: Board) -> bool:
        self._choice = []
        accepted = _flag(self._ask({"cmd": "board", **board.to_json()}), "board")
        self._board = board if accepted else None
        return accepted

    def use(self, board: Board) -> None:
        if board != self._board and not self.accepts(board):
            raise EngineError(f"the engine refused a board that it had accepted: {board}")

    def reset(self, board: Board) -> Position:
        self.use(board)
        self._choice = []
        reply = self._ask({"cmd": "reset"})
        position = self._position(_field(reply, "position", "reset"), board)
        if any(own[-1] != -1 for own in position.pieces) or position.winner is not None:
            raise EngineError(f"a new game must have every piece in its yard: {quote(reply)}")
        if not 0 <= position.turn < board.players:
            raise EngineError(f"a new game opens with a player who has no seat: {quote(reply)}")
        return position

    def choose(self, pop: int, index: int) -> None:
        """Play an outcome. The request goes out with the next questions, to save a round trip."""
        self._choice = [{"cmd": "choose", "pop": pop, "index": index}]

    def outcomes(self, board: Board, steps: Sequence[Step]) -> Iterator[list[Position]]:
        """The engine's list for each step. A replay engine must be standing at their position."""
        self.use(board)
        if self.mode == "replay":
            requests: list[Message] = [{"cmd": "outcomes", "pop": pop} for _, pop in steps]
        else:
            requests = [
                {"cmd": "outcomes", "position": _as_json(position), "pop": pop}
                for position, pop in steps
            ]
        choice, self._choice = self._choice, []
        replies = self._exchange(choice + requests)
        if choice and not _flag(next(replies), "choose"):
            raise EngineError(f"the engine refused to play its own outcome: {quote(choice[0])}")
        for reply in replies:
            listed = _field(reply, "outcomes", "outcomes")
            if not isinstance(listed, _LISTS):
                raise EngineError(f'"outcomes" must be a list: {quote(reply)}')
            outcomes = [self._position(value, board) for value in listed]
            if self.offers == "one" and len(set(outcomes)) > 1:
                raise EngineError(f'the engine offers "one" outcome, but listed {len(outcomes)}')
            yield outcomes

    def _exchange(self, requests: Sequence[Message]) -> Iterator[Message]:
        for reply in self._link.exchange(requests):
            if time.monotonic() > self._deadline:
                raise EngineTimeoutError(
                    f"the cases were not all answered within {self._time_limit:g} s; "
                    "raise --time-limit or lower --budget"
                )
            yield reply

    def _ask(self, request: Message) -> Message:
        return next(self._exchange([request]))

    def _position(self, value: Any, board: Board) -> Position:
        if not isinstance(value, dict):
            raise EngineError(f'a position is an object with "turn" and "pieces": {quote(value)}')
        listed, winner, turn = value.get("pieces"), value.get("winner"), value.get("turn")
        if not isinstance(listed, _LISTS) or len(listed) != len(board.seats):
            raise EngineError(
                f'"pieces" must hold a list for each of {board.players} players: {quote(value)}'
            )
        pieces = tuple([self._own(own, board, value) for own in listed])
        if winner is not None:
            winner = _whole(winner, '"winner", if not null,', value)
            return Position(winner, pieces, BLANK, winner)
        memory = BLANK
        if not _MEMORY_KEYS.isdisjoint(value):
            # These are only handed back, so a key that means something else does no harm.
            fields = (value.get(name) for name in Memory._fields)
            memory = Memory(*(int(field) if isinstance(field, int) else 0 for field in fields))
        return Position(_whole(turn, '"turn"', value), pieces, memory)

    def _own(self, own: Any, board: Board, position: object) -> tuple[int, ...]:
        if not isinstance(own, _LISTS):
            raise EngineError(f'"pieces" must hold a list for each player: {quote(position)}')
        try:
            return self._known_pieces[tuple(own)]
        except (KeyError, TypeError):
            pieces = tuple(sorted(_whole(piece, "a piece", position) for piece in own))
        if len(pieces) != board.pieces:
            fault = "a piece is missing" if len(pieces) < board.pieces else "a piece too many"
            raise EngineError(
                f"{fault}: a player has {len(pieces)} pieces, not {board.pieces} "
                f"(one in the yard is -1): {quote(position)}"
            )
        self._known_pieces[tuple(own)] = pieces
        return pieces


def _as_json(position: Position) -> Message:
    if position.memory != BLANK:
        return position.to_json()
    return {"turn": position.turn, "pieces": list(map(list, position.pieces))}


def _field(reply: Message, key: str, command: str) -> Any:
    if key in reply:
        return reply[key]
    if "error" in reply:
        raise EngineError(f"the engine answered {command} with an error: {quote(reply['error'])}")
    raise EngineError(f'the reply to {command} has no "{key}": {quote(reply)}')


def _flag(reply: Message, command: str) -> bool:
    value = _field(reply, "ok", command)
    if not isinstance(value, bool):
        raise EngineError(f'"ok" must be true or false in the reply to {command}: {quote(reply)}')
    return value


def _one_of(value: object, key: str, valid: tuple[str, str]) -> str:
    if value not in valid:
        raise EngineError(f'"{key}" must be "{valid[0]}" or "{valid[1]}", not {quote(value)}')
    return str(value)


def _whole(value: Any, what: str, position: object) -> int:
    if type(value) is int:
        return value
    integral = hasattr(value, "__index__") and not isinstance(value, bool)
    if integral or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise EngineError(f"{what} must be a whole number: {quote(position)}")
