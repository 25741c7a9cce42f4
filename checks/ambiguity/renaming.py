"""Whether two games are one and the same once the faces of the die are renamed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from math import factorial
from random import Random
from typing import Literal

import networkx as nx

from popcheck.checks.routes.playouts import wander
from popcheck.checks.routes.search import Routes
from popcheck.checks.solver.comparing import agree, are_alike
from popcheck.checks.solver.examples import simplest
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT, Solver
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Game, Replay
from popcheck.model.position import all_visible
from popcheck.model.rules.readings import only
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.values import not_

_GAMES, _POPS_A_GAME, _POSITIONS_TO_TRY = 12, 400, 4


@dataclass(frozen=True)
class Renaming:
    verdict: Literal["same", "different", "unknown"]
    reason: str
    faces: Mapping[int, int] = field(default_factory=dict)
    """If they are the same: the second game's face for each of the first's."""
    partings: Mapping[tuple[int, int], Replay] = field(default_factory=dict)
    """For a face of each game, a position of the first where the two have other outcomes."""


def find_renaming(pairs: list[tuple[Game, Game]], timeout: float = DEFAULT_TIMEOUT) -> Renaming:
    """`pairs` has the two games for each seating. One renaming must serve them all."""
    if any(first.board != second.board for first, second in pairs):
        return Renaming("different", "the boards or the seatings differ")
    if pairs[0][0].set_up != pairs[0][1].set_up:
        return Renaming("different", "the games open with other pieces in play")
    partings: dict[tuple[int, int], Replay] = {}
    for first, second in pairs:
        for replay in _played(first):
            _note_partings(replay, second, partings)
    alike, doubtful = set[tuple[int, int]](), set[tuple[int, int]]()
    die = pairs[0][0].board.faces
    while faces := _renaming(die, partings.keys() | doubtful):
        for pair in faces.items():
            if pair not in alike and pair not in partings:
                (alike if _always_alike(pairs, pair, partings, timeout) else doubtful).add(pair)
        if alike.issuperset(faces.items()):
            reason = "z3 finds no well-formed position in which their outcomes differ"
            return Renaming("same", reason, faces)
    if _renaming(die, set(partings)):
        return Renaming("unknown", "they differ only in positions that no game was found to reach")
    count = factorial(len(die))
    reason = f"under each of the {count:,} renamings, some reachable position has other outcomes"
    return Renaming("different", reason, partings=dict(sorted(partings.items())))


def _renaming(die: range, barred: set[tuple[int, int]]) -> dict[int, int]:
    """One that uses none of these pairs, or nothing. A die of 12 has too many to list."""
    if barred.isdisjoint(zip(die, die, strict=True)):
        return {face: face for face in die}
    graph = nx.Graph(
        (ours, -theirs) for ours, theirs in product(die, die) if (ours, theirs) not in barred
    )
    graph.add_nodes_from(die)
    matching = nx.bipartite.hopcroft_karp_matching(graph, top_nodes=die)
    return {face: -matching[face] for face in die} if matching.keys() >= set(die) else {}


def _played(game: Game) -> Iterator[Replay]:
    """Every beginning of a few random games, the shortest first."""
    games = [wander(game, Random(seed), _POPS_A_GAME).steps for seed in range(_GAMES)]
    for length, steps in product(range(_POPS_A_GAME), games):
        if length < len(steps):
            yield Replay(game, steps[:length], steps[length].position)


def _note_partings(replay: Replay, second: Game, partings: dict[tuple[int, int], Replay]) -> None:
    for ours, theirs in product(second.board.faces, repeat=2):
        if (ours, theirs) not in partings:
            outcomes = (
                replay.game.successors(replay.end, ours),
                second.successors(replay.end, theirs),
            )
            if all_visible(outcomes[0]) != all_visible(outcomes[1]):
                partings[ours, theirs] = replay


def _always_alike(
    pairs: list[tuple[Game, Game]],
    faces: tuple[int, int],
    partings: dict[tuple[int, int], Replay],
    timeout: float,
) -> bool:
    """If not, and a game shows it, that game joins the partings."""
    for (first, second), turn in (
        (pair, t) for pair in pairs for t in range(pair[0].board.players)
    ):
        any_step = SymbolicStep(first.board, only(first.readings), turn=turn)
        ours, theirs = (
            successors_of(any_step.state_under(game.readings), face).transitions
            for game, face in zip((first, second), faces, strict=True)
        )
        solver = Solver(any_step.is_live, not_(agree(ours, theirs, are_alike)), timeout=timeout)
        if solver.solve() is not None:
            for solution in simplest(any_step, solver, _POSITIONS_TO_TRY):
                if faces not in partings and (
                    replay := Routes(first).find(any_step.position(solution), 3)
                ):
                    _note_partings(replay, second, partings)
            return False
    return True
