"""What exploring every reachable position of one game yields, whichever back end did it."""

from dataclasses import dataclass

from popcheck.checks.results import Findings
from popcheck.model import Game, Replay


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


def scope_of(game: Game) -> str:
    return f"every reachable position of the {game.board}"
