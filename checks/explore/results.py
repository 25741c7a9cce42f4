"""What exploring every reachable position of one game yields, whichever back end did it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from popcheck.checks.results import Findings
from popcheck.model import Board, Game, Replay


class GraphFacts(NamedTuple):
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


class Tally(NamedTuple):
    proved: int
    refuted: int
    undecided: int


class ReadingSet(NamedTuple):
    readings: Mapping[str, str]
    combinations: int
    """How many of the combinations that it describes hold it. Sets may overlap."""
    findings: Findings
    """What is refuted when all other questions keep the reading in force."""


class AllReadings(NamedTuple):
    board: Board
    combinations: int
    overall: Tally
    """Proved if all three properties are, and refuted if any is."""
    properties: Mapping[str, Tally]
    refuted_sets: tuple[ReadingSet, ...]
    """A combination is refuted exactly if it holds one of these."""
    undecided_sets: tuple[ReadingSet, ...]
    """A combination is undecided exactly if it holds one of these and is not refuted."""
    games: int
    """How many replays it took to refute all that are refuted."""
    stopped_by: str = ""
