"""How a step sets the counters, and to whom the turn is then handed on."""

from typing import Any

from popcheck.model.reference.board import Board, Counters, State
from popcheck.model.reference.formulas import Words
from popcheck.model.reference.rules import Rule


def packed(values: dict[str, Any]) -> Counters:
    """Sorts the counters, and leaves out those that are all 0."""
    kept = (name for name, it in values.items() if (any(it) if isinstance(it, tuple) else it))
    return tuple((name, values[name]) for name in sorted(kept))


def with_value(board: Board, counters: Counters, name: str, player: int, value: int) -> Counters:
    """Sets a counter. If each player has one of that name, it sets this player's."""
    values = dict(counters)
    if board.in_force.scopes[name] != "player":
        return packed(values | {name: value})
    old = values.get(name, (0,) * board.players)
    return packed(values | {name: (*old[:player], value, *old[player + 1 :])})


def lasting(board: Board, counters: Counters) -> Counters:
    """Gives those of the counters that outlast a turn."""
    return tuple((name, it) for name, it in counters if board.in_force.scopes[name] != "turn")


def next_counters(board: Board, state: State, words: Words) -> Counters:
    """Gives the counters after a step. `words` holds their values before it."""
    rules, counters = board.in_force, state.counters
    changes: list[tuple[Rule, int, int]] = [
        (rule, state.turn, value) for rule, value in rules.values("next", words)
    ]
    for opponent in range(1, board.players):
        player = (state.turn + opponent) % board.players
        ours = {"opponent": opponent} | words  # in this order, a counter hides the word
        theirs = ours | board.counters_of(player, state.counters)
        for rule, when, body in rules.by_key["next_of_opponent"]:
            if when(ours):
                changes.append((rule, player, body(theirs)))
    for rule, player, value in changes:
        name, most = rule.keys["counter"], rule.keys["most"]
        if not state.bonus or rules.scopes[name] != "turn":
            limit = board.pieces if most == "pieces" else int(most)
            counters = with_value(board, counters, name, player, max(0, min(value, limit)))
    return counters


def turns_to_miss(board: Board, counters: Counters, player: int) -> int:
    return sum(board.counters_of(player, counters)[name] for name in board.in_force.skipping)


def handed_on(board: Board, state: State) -> State:
    """Ends the turn, and passes over those who have finished or miss a turn."""
    turn, counters = state.turn, lasting(board, state.counters)
    while True:
        turn = (turn + 1) % board.players
        if turn in state.places:
            continue
        if not (left := turns_to_miss(board, counters, turn)):
            return state._replace(turn=turn, counters=counters)
        (name,) = board.in_force.skipping
        counters = with_value(board, counters, name, turn, left - 1)
