"""What exploring every reachable position of one game yields, whichever back end did it."""

from dataclasses import dataclass
from math import comb

from popcheck.checks.results import Counterexample, Findings
from popcheck.model import Game, Replay
from popcheck.model.board import FACES
from popcheck.model.explanation import violations


@dataclass(frozen=True)
class GraphFacts:
    """What only an explicit graph can tell."""

    transitions: int
    components: int
    largest_component: int
    doomed_states: int
    always_ends: bool | None
    """Whether the game ends with probability 1 whatever the players choose. None for one colour."""
    endless: Replay | None
    """If not, a game that reaches a position from which they can keep it going for ever."""


@dataclass(frozen=True)
class Exploration:
    game: Game
    backend: str
    live_states: int | None
    properties: Findings
    graph: GraphFacts | None = None
    stopped_by: str = ""

    @property
    def complete(self) -> bool:
        return self.live_states is not None


def estimate_states(game: Game) -> int:
    """Roughly how many positions there are, by counting the ways to set pieces on the board."""
    board = game.board
    stacks, has_goal = (
        game.readings["own-landing"] == "stack",
        game.end - game.lane_start >= board.lane,
    )

    def ways(free: int, players: int) -> int:
        if not players:
            return 1
        total = 0
        for on_track in range(min(board.pieces, free) + 1):
            on_board = comb(free + (on_track - 1) * stacks, on_track) if on_track else 1
            off_track = range(board.pieces - on_track + 1)
            in_lane = sum(
                comb(board.lane, n) * (off_track[-n - 1] + 1 if has_goal else 1) for n in off_track
            )
            total += on_board * in_lane * ways(free - on_track, players - 1)
        return total

    return ways(game.lane_start, board.players) * board.players


def scope_of(game: Game) -> str:
    return f"every reachable position of the {game.board}"


def breaking_step(replay: Replay, invariant: str) -> Counterexample | None:
    """The replay with one more step, which breaks the invariant, if there is such a step."""
    game, position = replay.game, replay.end
    for pop in FACES:
        if outcome := violations(game.board, game.readings, position, pop).get(invariant):
            step = f"from {game.word(position)}, a pop of {pop} leads to {game.word(outcome)}"
            return Counterexample(replay.then(pop, outcome), step)
    return None


def trap(replay: Replay, name: str, player: int = 0) -> Counterexample:
    """A counterexample to a liveness property, whose trap is where the replay ends."""
    consequence = {
        "can-finish": "nobody can ever win",
        "no-doomed-player": f"player {player} can never get all pieces in",
        "turn-ends": f"player {replay.end.turn}'s turn can never end",
    }[name]
    return Counterexample(replay, f"from {replay.game.word(replay.end)}, {consequence}")
