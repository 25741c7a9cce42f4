"""Whether two games are one and the same once the faces of the die are renamed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import permutations, product
from random import Random
from typing import Literal

from popcheck.checks.ambiguity.witnesses import visible
from popcheck.checks.routes.playouts import wander
from popcheck.checks.routes.search import Routes
from popcheck.checks.solver.any_step import AnyStep, agree, stand_alike
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT, Solver
from popcheck.model import Game, Replay
from popcheck.model.board import FACES
from popcheck.model.rules.readings import only
from popcheck.model.rules.scene import Option
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import Bool, all_of, iff, no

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
    partings: dict[tuple[int, int], Replay] = {}
    for first, second in pairs:
        for replay in _played(first):
            _note_partings(replay, second, partings)
    alike: set[tuple[int, int]] = set()
    for faces in _renamings(partings):
        for pair in faces.items():
            if pair not in alike | partings.keys() and _always_alike(
                pairs, pair, partings, timeout
            ):
                alike.add(pair)
        if alike.issuperset(faces.items()):
            reason = "z3 finds no well-formed position in which their outcomes differ"
            return Renaming("same", reason, faces)
    if any(_renamings(partings)):
        return Renaming("unknown", "they differ only in positions that no game was found to reach")
    count = len(list(_renamings({})))
    reason = f"under each of the {count} renamings, some reachable position has other outcomes"
    return Renaming("different", reason, partings=dict(sorted(partings.items())))


def _renamings(partings: Mapping[tuple[int, int], Replay]) -> Iterator[dict[int, int]]:
    renamings = (dict(zip(FACES, order, strict=True)) for order in permutations(FACES))
    return (faces for faces in renamings if not faces.items() & partings.keys())


def _played(game: Game) -> Iterator[Replay]:
    """Every beginning of a few random games, the shortest first."""
    games = [wander(game, Random(seed), _POPS_A_GAME).steps for seed in range(_GAMES)]
    for length, steps in product(range(_POPS_A_GAME), games):
        if length < len(steps):
            yield Replay(game, steps[:length], steps[length].position)


def _note_partings(replay: Replay, second: Game, partings: dict[tuple[int, int], Replay]) -> None:
    for ours, theirs in product(FACES, FACES):
        if (ours, theirs) not in partings:
            outcomes = (
                replay.game.successors(replay.end, ours),
                second.successors(replay.end, theirs),
            )
            if visible(outcomes[0]) != visible(outcomes[1]):
                partings[ours, theirs] = replay


def _alike(one: Option, other: Option) -> Bool:
    memory = (a == b for a, b in zip(one.memory, other.memory, strict=True))
    sequel = iff(one.again, other.again), iff(one.won, other.won)
    return all_of(stand_alike(one.pieces, other.pieces), *sequel, *memory)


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
        any_step = AnyStep(first.board, only(first.readings), turn=turn)
        ours, theirs = (
            rule_on(any_step.scene_under(game.readings), face).options
            for game, face in zip((first, second), faces, strict=True)
        )
        solver = Solver(any_step.is_live, no(agree(ours, theirs, _alike)), timeout=timeout)
        if solver.solve() is not None:
            for solution in any_step.simplest(solver, _POSITIONS_TO_TRY):
                if faces not in partings and (
                    replay := Routes(first).find(any_step.position(solution), 3)
                ):
                    _note_partings(replay, second, partings)
            return False
    return True
