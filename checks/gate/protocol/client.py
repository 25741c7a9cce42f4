"""The gate's side of the protocol: requests out, and replies checked for their shape."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from popcheck.checks.gate.protocol.lines import PROTOCOL, LineError, parse_object, quote
from popcheck.checks.gate.protocol.link import EngineError, EngineTimeoutError, Link, Message
from popcheck.model import Board, Position
from popcheck.model.position import BLANK, memory_with

_REPLY_KEYS = frozenset(("protocol", "ok", "position", "outcomes"))
_LISTS = (list, tuple)
_RECEIPTS = ('{"ok": true}', '{"ok":true}')
_LINES_KEPT, _LONGEST_KEPT = 20_000, 2000


class Client:
    """A greeted engine. Whether its answers are legal is not decided here.

    Requests gather until a reply is needed, and then go out together.
    """

    def __init__(self, link: Link, time_limit: float, counters: Iterable[str]) -> None:
        self._link, self._counters = link, frozenset(counters)
        self._time_limit = time_limit
        self._board: Board | None = None
        self._unsent: list[Message] = []
        self._unanswered: deque[Message] = deque()
        self._known_pieces: dict[tuple[Any, ...], tuple[int, ...]] = {}
        self._known_lines: dict[tuple[str, int], list[Position]] = {}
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
        return self._link.waited < self._time_limit / 2

    def accepts(self, board: Board) -> bool:
        accepted = _flag(self._ask({"cmd": "board", **board.to_json()}), "board")
        self._board = board if accepted else None
        return accepted

    def use(self, board: Board) -> None:
        """Turn to a board that the engine has accepted."""
        if board is not self._board and board != self._board:
            self._unsent.append({"cmd": "board", **board.to_json()})
            self._board = board

    def reset(self, board: Board) -> Position:
        self.use(board)
        reply = self._ask({"cmd": "reset"})
        position = self._position(_field(reply, "position", "reset"), board)
        if position.winner is not None:
            raise EngineError(f"a new game is already won: {quote(reply)}")
        if not 0 <= position.turn < board.players:
            raise EngineError(f"a new game opens with a player who has no seat: {quote(reply)}")
        return position

    def choose(self, pop: int, index: int) -> None:
        self._unsent.append({"cmd": "choose", "pop": pop, "index": index})

    def ask(self, steps: Iterable[tuple[Position, int]]) -> None:
        """Queue requests, whose replies `answer` gives in turn. A replay engine gets only pops."""
        if self.mode == "replay":
            self._unsent += [{"cmd": "outcomes", "pop": pop} for _, pop in steps]
        else:
            self._unsent += [
                {"cmd": "outcomes", "position": _as_json(position), "pop": pop}
                for position, pop in steps
            ]

    def send(self) -> None:
        """Set the engine to work, so that it does not wait for us."""
        if self._unsent:
            self._link.send(self._unsent)
            self._unanswered += self._unsent
            self._unsent = []

    def answer(self, board: Board) -> list[Position]:
        reply = self._reply("outcomes")
        if not isinstance(reply, str):
            return self._outcomes(reply, board)
        # The same situation gets the same line on many rotations of the board.
        key = reply, len(board.seats)
        if (outcomes := self._known_lines.get(key)) is None:
            outcomes = self._outcomes(_parsed(reply), board)
            if len(self._known_lines) > _LINES_KEPT:
                self._known_lines.clear()
            if len(reply) < _LONGEST_KEPT:
                self._known_lines[key] = outcomes
        return outcomes

    def _outcomes(self, reply: Message, board: Board) -> list[Position]:
        listed = _field(reply, "outcomes", "outcomes")
        if not isinstance(listed, _LISTS):
            raise EngineError(f'"outcomes" must be a list: {quote(reply)}')
        outcomes = [self._position(value, board) for value in listed]
        if self.offers == "one" and len(set(outcomes)) > 1:
            raise EngineError(f'the engine offers "one" outcome, but listed {len(outcomes)}')
        return outcomes

    def disregard(self) -> None:
        """Drop the replies to requests that were sent ahead on a wrong guess."""
        while self._unanswered:
            self._unanswered.popleft()
            self._link.receive()

    def _reply(self, command: str) -> Message | str:
        """The next reply to such a request. Those before it only have to be receipts."""
        link = self._link
        if self._unsent:
            self.send()
        while True:
            request, reply = self._unanswered.popleft(), link.receive()
            if link.waited > self._time_limit and command != "hello":
                raise EngineTimeoutError(
                    f"the engine took more than {self._time_limit:g} s over its answers; "
                    "raise --time-limit or lower --budget"
                )
            if request["cmd"] == command and (command != "board" or not self._unanswered):
                return reply
            if reply not in _RECEIPTS and not _flag(_parsed(reply), request["cmd"]):
                what = (
                    "a board that it had accepted"
                    if "seats" in request
                    else "to play its own outcome"
                )
                raise EngineError(f"the engine refused {what}: {quote(request)}")

    def _ask(self, request: Message) -> Message:
        self._unsent.append(request)
        return _parsed(self._reply(request["cmd"]))

    def _position(self, value: Any, board: Board) -> Position:
        if not isinstance(value, dict):
            raise EngineError(f'a position is an object with "turn" and "pieces": {quote(value)}')
        listed, winner, turn = value.get("pieces"), value.get("winner"), value.get("turn")
        if not isinstance(listed, _LISTS) or len(listed) != len(board.seats):
            raise EngineError(
                f'"pieces" must hold a list for each of {board.players} players: {quote(value)}'
            )
        try:
            pieces = tuple([self._known_pieces[tuple(own)] for own in listed])
        except (KeyError, TypeError):
            pieces = tuple([self._own(own, board, value) for own in listed])
        if winner is not None:
            winner = _whole(winner, '"winner", if not null,', value)
            return Position(winner, pieces, BLANK, winner)
        memory = BLANK
        if not self._counters.isdisjoint(value):
            # These are only handed back, so a key that means something else does no harm.
            counts = {name: value.get(name) for name in self._counters}
            memory = memory_with({k: int(n) for k, n in counts.items() if isinstance(n, int)})
        if type(turn) is not int:
            turn = _whole(turn, '"turn"', value)
        return tuple.__new__(Position, (turn, pieces, memory, None))

    def _own(self, own: Any, board: Board, position: object) -> tuple[int, ...]:
        if not isinstance(own, _LISTS):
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


def _as_json(position: Position) -> Message:
    if position.memory != BLANK:
        return position.to_json()
    return {"turn": position.turn, "pieces": position.pieces}


def _parsed(reply: Message | str) -> Message:
    try:
        return parse_object(reply) if isinstance(reply, str) else reply
    except LineError as error:
        raise EngineError(
            f"a line on the engine's standard output {error}\n"
            "Each reply is one JSON object on one line; debug output goes to standard error"
        ) from None


def _field(reply: Message, key: str, command: str) -> Any:
    if key in reply:
        return reply[key]
    if "error" in reply:
        raise EngineError(f"the engine answered {command} with an error: {quote(reply['error'])}")
    problem = f'the reply to {command} has no "{key}": {quote(reply)}'
    if not _REPLY_KEYS.isdisjoint(reply):
        problem += "\nIt looks like the reply to another request: each must get exactly one"
    raise EngineError(problem)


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
