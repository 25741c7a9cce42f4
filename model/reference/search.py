"""A search of every reachable position, and the three liveness properties."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from popcheck.model.reference.board import YARD, Counters, State
from popcheck.model.reference.properties import broken_at, broken_by, is_off_board
from popcheck.model.reference.step import Game

Graph = dict[State, set[State]]


class Result(NamedTuple):
    states: int  # reachable, on the board and not won
    failed: set[str]
    off_board: bool  # if so, the search stopped there, and liveness is not judged


class _TooManyError(Exception):
    pass


def explore(game: Game, most_states: int) -> Result | None:
    """Decides every property and claim, unless that takes more than `most_states` positions."""
    openings = [game.opening(turn) for turn in range(game.players)]
    failed = {name for state in openings for name in broken_at(game, state)}
    turn_can_end = set()

    def successors(state: State) -> set[State]:
        found = _captures(game, state) if game.players == 1 else set()
        for pop in range(1, game.die + 1):
            for step in game.steps(state, pop):
                failed.update(broken_by(game, state, pop, step))
                found.add(step.after)
                if step.ends_turn:
                    turn_can_end.add(state)
        return found

    try:
        graph = _reachable(game, openings, successors, most_states)
        reached = {after for afters in graph.values() for after in afters}
        if any(is_off_board(game, state) for state in reached):
            return Result(len(graph), failed, True)
        won = [state for state in reached if state.winner is not None]
        goals = [("can-finish", won), ("turn-ends", list(turn_can_end))]
        for player in range(game.players):
            goals.append(("no-doomed-player", _hopeful(game, player, won, most_states)))
    except _TooManyError:
        return None
    failed |= {name for name, goal in goals if not graph.keys() <= _leading_to(graph, goal)}
    return Result(len(graph), failed, False)


def _reachable(
    game: Game, roots: Iterable[State], successors: Callable[[State], set[State]], most: int
) -> Graph:
    """Gives the successors of every live position that can be reached."""
    graph: Graph = {}
    waiting = list(roots)
    while waiting:
        state = waiting.pop()
        if state not in graph and state.winner is None and not is_off_board(game, state):
            if len(graph) == most:
                raise _TooManyError
            graph[state] = successors(state)
            waiting += graph[state]
    return graph


def _leading_to(graph: Graph, goals: list[State]) -> set[State]:
    """Gives the goals, and every position from which one can be reached."""
    before = defaultdict(list)
    for state, afters in graph.items():
        for after in afters:
            before[after].append(state)
    found: set[State] = set()
    waiting = list(goals)
    while waiting:
        if (state := waiting.pop()) not in found:
            found.add(state)
            waiting += before[state]
    return found


def _hopeful(game: Game, player: int, won: list[State], most: int) -> list[State]:
    """Gives the wins that are the player's, or after which the player could finish alone."""

    def successors(state: State) -> set[State]:
        steps = [step for pop in range(1, game.die + 1) for step in game.steps(state, pop)]
        afters = {_alone(game, player, s.after.pieces[player], s.after.counters) for s in steps}
        return afters | _captures(game, state)

    roots = {state: _alone(game, player, state.pieces[player]) for state in won}
    graph = _reachable(game, roots.values(), successors, most)
    reached = set(roots.values()).union(*graph.values())
    can_finish = _leading_to(graph, [state for state in reached if state.winner == player])
    return [state for state in won if roots[state] in can_finish]


def _alone(game: Game, player: int, own: Iterable[int], counters: Counters = ()) -> State:
    """Gives the position with the player to move, and every opponent's piece in its yard."""
    waiting = (YARD,) * game.pieces
    pieces = tuple(tuple(sorted(own)) if p == player else waiting for p in range(game.players))
    return State(player, pieces, counters, player if game.winning_rules(player, pieces) else None)


def _captures(game: Game, state: State) -> set[State]:
    """Gives what is left when a player who is alone loses one track piece between turns."""
    own = state.pieces[state.turn]
    exposed = [i for i, p in enumerate(own) if game.on_track(p) and not state.counters]
    return {_alone(game, state.turn, (*own[:i], YARD, *own[i + 1 :])) for i in exposed}
