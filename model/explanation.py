"""A step with its reasons: which rules led to each outcome, and which barred each other move."""

from collections.abc import Mapping
from dataclasses import dataclass

from popcheck.model.board import Board
from popcheck.model.claims import invariants_of
from popcheck.model.position import Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Readings
from popcheck.model.rules.state import State, Successors
from popcheck.model.rules.turn import successors_of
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
    state = viewpoint.known_state(board, readings, position)
    return explanation_of(state, successors_of(state, pop), position.turn)


def explanation_of(state: State, successors: Successors, turn: int) -> Explanation:
    plays: dict[Position, Play] = {}
    for transition in successors.transitions:
        origin = target = None
        if transition.played is not None:
            move = successors.moves[transition.played]
            origin, target = viewpoint.known(move.origin), viewpoint.known(move.target)
        outcome = viewpoint.position_after(state, transition, turn)
        plays.setdefault(outcome, Play(outcome, origin, target, _fired(transition.events)))
    refusals = dict.fromkeys(
        Refusal(viewpoint.known(move.origin), _fired(move.barriers))
        for move in successors.moves
        if not move.legal
    )
    return Explanation(tuple(plays[key] for key in sorted(plays, key=sort_key)), tuple(refusals))


def violations(
    board: Board, readings: Readings, position: Position, pop: int
) -> dict[str, Position]:
    """The invariants that this step can break, each with an outcome that breaks it."""
    state = viewpoint.known_state(board, readings, position)
    return violations_in(state, successors_of(state, pop), position.turn, pop)


def violations_in(state: State, successors: Successors, turn: int, pop: int) -> dict[str, Position]:
    return {
        name: viewpoint.position_after(state, transition, turn)
        for transition in successors.transitions
        for name, invariant in invariants_of(state.view.choices.rules).items()
        if not invariant.survives(state, transition, pop)
    }


def sort_key(position: Position) -> tuple[object, ...]:
    return position[:3]
