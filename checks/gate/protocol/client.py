"""The gate's side of the protocol: requests out, and replies checked for their shape."""

import json
from collections import deque
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

from popcheck.checks.gate.protocol.lines import PROTOCOL, LineError, parse_object, quote
from popcheck.checks.gate.protocol.link import (
    CAPABILITIES,
    EngineError,
    EngineTimeoutError,
    Link,
    LocalLink,
    Message,
)
from popcheck.checks.gate.protocol.own_keys import without_own_keys
from popcheck.checks.gate.protocol.positions import LISTS, PositionReader, as_json
from popcheck.model import Board, Position

_REPLY_KEYS = frozenset(("protocol", "ok", "position", "outcomes", "saved", "accepted", "pops"))
_RECEIPTS = ('{"ok": true}', '{"ok":true}')
_LINES_KEPT, _LONGEST_KEPT = 20_000, 2000


class Saved(NamedTuple):
    """A game as the engine saved it. It is kept as text, so no engine can change it later."""

    board: Board
    text: str


class Client:
    """A greeted engine. Whether its answers are legal is not decided here.

    Requests gather until a reply is needed, and then go out together.
    """

    def __init__(self, link: Link, time_limit: float, counters: Iterable[str]) -> None:
        self._link = link
        self._time_limit, self.is_a_program = time_limit, not isinstance(link, LocalLink)
        self._board: Board | None = None
        self._unsent: list[Message] = []
        self._unanswered: deque[Message] = deque()
        self._known_lines: dict[tuple[str, int, bool], list[Position]] = {}
        hello = self._ask({"cmd": "hello", "protocol": PROTOCOL})
        version = _field(hello, "protocol", "hello")
        if isinstance(version, bool) or version != PROTOCOL:
            raise EngineError(
                f"the engine speaks protocol {quote(repr(version))}, "
                f"and this popcheck only protocol {PROTOCOL}"
            )
        self.name = quote(hello.get("name") or "the engine")
        self.mode = _one_of(_field(hello, "mode", "hello"), "mode", ("position", "replay"))
        self._positions = PositionReader(counters, keeps_own_keys=self.mode == "position")
        self.offers = _one_of(hello.get("offers", "all"), "offers", ("all", "one"))
        listed = _names_in_can(hello.get("can"))
        self.can = frozenset(listed) & frozenset(CAPABILITIES[self.mode])
        """What it offers beyond the moves. Nothing else may be asked."""
        self.cannot = tuple(name for name in listed if name not in self.can)
        """What it listed that is unknown, or not for its mode."""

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
        position = self._positions.read(_field(reply, "position", "reset"), board)
        if position.winner is not None or position.places:
            raise EngineError(f"a new game is already won: {quote(reply)}")
        if not 0 <= position.turn < board.players:
            raise EngineError(f"a new game opens with a player who has no seat: {quote(reply)}")
        return position

    def choose(self, pop: int, index: int) -> None:
        self._unsent.append({"cmd": "choose", "pop": pop, "index": index})

    def save(self, board: Board) -> Saved:
        """The game in progress, which is on this board."""
        saved = _field(self._ask({"cmd": "save"}), "saved", "save")
        try:
            return Saved(board, json.dumps(saved))
        except (TypeError, ValueError, RecursionError) as error:
            raise EngineError(f"a saved game must be JSON: {error}") from None

    def load(self, saved: Saved, *, unsaid_winner: int | None = None) -> Position:
        """Go on from a saved game. A position with no key "winner" is given `unsaid_winner`."""
        self.use(saved.board)
        reply = self._ask({"cmd": "load", "saved": json.loads(saved.text)})
        position = _field(reply, "position", "load")
        if isinstance(position, dict) and "winner" not in position:
            places = position.get("places") if saved.board.places else None
            first = places[0] if isinstance(places, LISTS) and places else unsaid_winner
            position = {**position, "winner": first}
        return self._positions.read(position, saved.board)

    def try_each(self, trials: Sequence[Sequence[Message]]) -> list[tuple[bool, ...]]:
        """For each list of actions, which ones a copy of the game in progress accepts."""
        self._unsent += [{"cmd": "try", "actions": [*map(dict, it)]} for it in trials]
        answers = []
        for actions in trials:
            reply = _parsed(self._reply("try"))
            accepted = _list_of(len(actions), reply, "accepted", "try")
            if not all(isinstance(flag, bool) for flag in accepted):
                raise EngineError(f'"accepted" must hold only true and false: {quote(reply)}')
            answers.append(tuple(accepted))
        return answers

    def die(self, board: Board, times: int) -> list[float]:
        """Pops of the engine's own die. They are numbers, but need not be faces."""
        self.use(board)
        reply = self._ask({"cmd": "die", "times": times})
        pops = _list_of(times, reply, "pops", "die")
        if any(isinstance(pop, bool) or not isinstance(pop, Real) for pop in pops):
            raise EngineError(f'"pops" must hold only numbers: {quote(reply)}')
        return list(pops)

    def ask(self, steps: Iterable[tuple[Position, int]]) -> None:
        """Queue requests, whose replies `answer` gives in turn. A replay engine gets only pops."""
        if self.mode == "replay":
            self._unsent += [{"cmd": "outcomes", "pop": pop} for _, pop in steps]
        else:
            self._unsent += [
                {"cmd": "outcomes", "position": as_json(position), "pop": pop}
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
        key = reply, len(board.seats), board.places
        if (outcomes := self._known_lines.get(key)) is None:
            outcomes = self._outcomes(_parsed(reply), board)
            if len(self._known_lines) > _LINES_KEPT:
                self._known_lines.clear()
            if len(reply) < _LONGEST_KEPT:
                self._known_lines[key] = outcomes
        return outcomes

    def _outcomes(self, reply: Message, board: Board) -> list[Position]:
        listed = _field(reply, "outcomes", "outcomes")
        if not isinstance(listed, LISTS):
            raise EngineError(f'"outcomes" must be a list: {quote(reply)}')
        outcomes = [self._positions.read(value, board) for value in listed]
        if (
            self.offers == "one"
            and len(outcomes) > 1
            and len({*map(without_own_keys, outcomes)}) > 1
        ):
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


def _names_in_can(listed: object) -> list[str]:
    if listed is None:
        return []
    if not isinstance(listed, LISTS) or not all(isinstance(name, str) for name in listed):
        raise EngineError(f'"can" must be a list of names, such as ["die"], not {quote(listed)}')
    return list(dict.fromkeys(listed))


def _list_of(count: int, reply: Message, key: str, command: str) -> Sequence[Any]:
    listed = _field(reply, key, command)
    if not isinstance(listed, LISTS) or len(listed) != count:
        raise EngineError(
            f'"{key}" must be a list of {count:,} in the reply to this {command}: {quote(reply)}'
        )
    return listed
