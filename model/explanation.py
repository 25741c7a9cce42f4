"""A step with its reasons: which rules led to each outcome, and which barred each other move."""

from collections.abc import Mapping
from dataclasses import dataclass

from popcheck.model.board import Board
from popcheck.model.claims import invariants_of
from popcheck.model.position import Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Readings
from popcheck.model.rules.scene import Ruling, Scene
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import Bool


@dataclass(frozen=True)
class Play:
    """One outcome. `origin` and `target` are None if no piece moves."""

    outcome: Position
    origin: int | None
    target: int | None
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Refusal:
    """A piece that cannot move, and the rules that bar it."""

    origin: int
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    plays: tuple[Play, ...]
    refusals: tuple[Refusal, ...]

    @property
    def rules(self) -> frozenset[str]:
        """Every rule that took part."""
        return frozenset().union(*(p.rules for p in self.plays), *(r.rules for r in self.refusals))


def _fired(conditions: Mapping[str, Bool]) -> tuple[str, ...]:
    return tuple(rule for rule, applies in conditions.items() if applies)


def explain(board: Board, readings: Readings, position: Position, pop: int) -> Explanation:
    """Run the rules directly on integers."""
    scene = viewpoint.known_scene(board, readings, position)
    return explanation_of(scene, rule_on(scene, pop), position.turn)


def explanation_of(scene: Scene, ruling: Ruling, turn: int) -> Explanation:
    plays: dict[Position, Play] = {}
    for option in ruling.options:
        origin = target = None
        if option.played is not None:
            move = ruling.moves[option.played]
            origin, target = viewpoint.known(move.origin), viewpoint.known(move.target)
        outcome = viewpoint.position_after(scene, option, turn)
        plays.setdefault(outcome, Play(outcome, origin, target, _fired(option.events)))
    refusals = dict.fromkeys(
        Refusal(viewpoint.known(move.origin), _fired(move.barriers))
        for move in ruling.moves
        if not move.legal
    )
    return Explanation(tuple(plays[key] for key in sorted(plays, key=sort_key)), tuple(refusals))


def violations(
    board: Board, readings: Readings, position: Position, pop: int
) -> dict[str, Position]:
    """The invariants that this step can break, each with an outcome that breaks it."""
    scene = viewpoint.known_scene(board, readings, position)
    return violations_in(scene, rule_on(scene, pop), position.turn, pop)


def violations_in(scene: Scene, ruling: Ruling, turn: int, pop: int) -> dict[str, Position]:
    return {
        name: viewpoint.position_after(scene, option, turn)
        for option in ruling.options
        for name, invariant in invariants_of(scene.view.choices.rules).items()
        if not invariant.survives(scene, option, pop)
    }


def sort_key(position: Position) -> tuple[object, ...]:
    return position[:3]
