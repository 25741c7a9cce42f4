"""A search of every reachable position, and the three liveness properties."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from popcheck.model.reference.board import YARD, Counters, State
from popcheck.model.reference.properties import broken_at, broken_by, is_off_board
from popcheck.model.reference.step import Game

Graph = dict[State, set[State]]


class Result(NamedTuple):
    states: int  # those that are reachable, on the board and not won
    failed: set[str]
    off_board: bool  # play has no meaning from such a position, so liveness is then not judged


def explore(game: Game, most_states: int) -> Result | None:
    """Decides every property and claim, or gives None if a search passes `most_states`."""
    openings = [game.opening(turn) for turn in range(game.players)]
    failed, turn_can_end = set(), set()

    def successors(state: State) -> set[State]:
        failed.update(broken_at(game, state))
        found = _captures(game, state) if game.players == 1 else set()
        for pop in range(1, game.die + 1):
            for step in game.steps(state, pop):
                failed.update(broken_by(game, state, pop, step))
                found.add(step.after)
                if step.ends_turn:
                    turn_can_end.add(state)
        return found

    if (graph := _reachable(game, openings, successors, most_states)) is None:
        return None
    if any(is_off_board(game, state) for state in set().union(*graph.values())):
        return Result(len(graph), failed, True)
    won = {state for state in set().union(*graph.values()) if state.winner is not None}
    goals = [("can-finish", won), ("turn-ends", turn_can_end)]
    for player in range(game.players):
        if (hopeful := _hopeful(game, player, won, most_states)) is None:
            return None
        goals.append(("no-doomed-player", hopeful))
    failed |= {name for name, goal in goals if not graph.keys() <= _leading_to(graph, goal)}
    return Result(len(graph), failed, False)


def _reachable(
    game: Game, roots: Iterable[State], successors: Callable[[State], set[State]], most: int
) -> Graph | None:
    """Gives the successors of every live position that can be reached, if those are few enough."""
    graph: Graph = {}
    waiting = list(roots)
    while waiting and len(graph) <= most:
        state = waiting.pop()
        if state not in graph and state.winner is None and not is_off_board(game, state):
            graph[state] = successors(state)
            waiting += graph[state]
    return graph if len(graph) <= most else None


def _leading_to(graph: Graph, goals: set[State]) -> set[State]:
    """Gives the goals, and every position from which one can be reached."""
    before = defaultdict(set)
    for state, afters in graph.items():
        for after in afters:
            before[after].add(state)
    found, newest = set(goals), goals
    while newest := {earlier for state in newest for earlier in before[state]} - found:
        found |= newest
    return found


def _hopeful(game: Game, player: int, won: set[State], most: int) -> set[State] | None:
    """Gives the wins that are the player's, or after which the player could finish alone."""

    def successors(state: State) -> set[State]:
        steps = [step for pop in range(1, game.die + 1) for step in game.steps(state, pop)]
        afters = {_alone(game, player, s.after.pieces[player], s.after.counters) for s in steps}
        return afters | _captures(game, state)

    roots = {state: _alone(game, player, state.pieces[player]) for state in won}
    if (graph := _reachable(game, roots.values(), successors, most)) is None:
        return None
    reached = set(roots.values()).union(*graph.values())
    can_finish = _leading_to(graph, {state for state in reached if state.winner == player})
    return {state for state in won if roots[state] in can_finish}


def _alone(game: Game, player: int, own: Iterable[int], counters: Counters = ()) -> State:
    """Gives the position with the player to move, and every opponent's piece in its yard."""
    waiting = (YARD,) * game.pieces
    pieces = tuple(tuple(sorted(own)) if p == player else waiting for p in range(game.players))
    return State(player, pieces, counters, player if game.winning_rules(player, pieces) else None)


def _captures(game: Game, state: State) -> set[State]:
    """Gives what is left when a player who is alone loses one track piece."""
    own = state.pieces[state.turn]
    exposed = [i for i, p in enumerate(own) if game.on_track(p) and not state.counters]
    return {_alone(game, state.turn, (*own[:i], YARD, *own[i + 1 :])) for i in exposed}
