"""A replay made into a counterexample, with its fault in words."""

from popcheck.checks.conformance.comparison import confirm_replay, confirm_trap
from popcheck.checks.results import Counterexample
from popcheck.model import Game, Replay
from popcheck.model.claims import invariants_of
from popcheck.model.explanation import violations
from popcheck.model.properties import ALL_PLACES
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import only

OFF_THE_BOARD = "a step takes a piece off the board"


def breaking_step(replay: Replay, invariant: str) -> Counterexample | None:
    """The replay with one more step, which breaks the invariant, if there is such a step."""
    game, position = replay.game, replay.end
    for pop in game.board.faces:
        if outcome := violations(game.board, game.readings, position, pop).get(invariant):
            step = f"from {game.word(position)}, a pop of {pop} leads to {game.word(outcome)}"
            step += "" if outcome.winner is None else f", where player {outcome.winner} has won"
            confirm_replay(replay.then(pop, outcome), invariant)
            return Counterexample(replay.then(pop, outcome), step)
    return None


def broken_at_the_opening(game: Game, invariant: str) -> Counterexample | None:
    """No step leads to the opening, so the checks of steps would miss it."""
    holds = invariants_of(game.rules)[invariant].of_position
    for opening in game.openings():
        if not holds(viewpoint.known_state(game.board, game.readings, opening)):
            return Counterexample(Replay(game, (), opening), f"it is false at {game.word(opening)}")
    return None


def has_its_own_win(game: Game) -> bool:
    return any(it.source.is_own for it in only(game.readings).with_key("win"))


def _goal_of(game: Game) -> str:
    return "meet `win`" if has_its_own_win(game) else "get all pieces in"


def trap(replay: Replay, name: str, player: int = 0) -> Counterexample:
    """A counterexample to a liveness property, whose trap is where the replay ends."""
    confirm_trap(replay, name, player)
    consequence = {
        "can-finish": "nobody can ever win",
        ALL_PLACES: "the places can never all be decided",
        "no-doomed-player": f"player {player} can never {_goal_of(replay.game)}",
        "turn-ends": f"player {replay.end.turn}'s turn can never end",
    }[name]
    return Counterexample(replay, f"from {replay.game.word(replay.end)}, {consequence}")
