"""The very circuit that the SAT solver reasons about, evaluated on real steps."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from popcheck.checks.conformance.comparison import (
    DisagreementError,
    compare_outcomes,
)
from popcheck.checks.conformance.samples import samples_of, single_at, singles_in
from popcheck.checks.solver.by_place import AnyPosition, Outcome, PlayerView
from popcheck.checks.solver.sat import CircuitRun
from popcheck.model import Game, Position, Step
from popcheck.model.position import awaits_a_bonus
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.turn import NO_POP
from popcheck.model.terms.values import Bool, Num, flag, not_, number

_SOURCE, _POSITIONS, _POSITIONS_TO_SOLVE = "the SAT solver's circuit", 16, 2


def compare_circuit(states: AnyPosition, game: Game, assumed: Callable[[PlayerView], Bool]) -> None:
    """Compares a circuit with the reference. What is `assumed` must hold wherever play goes."""
    singles = singles_in(samples_of(game))
    for turn in states.unlike_turns:
        fitting = (it for it in singles if states.occupancy.fits(it.step.position))
        reached = {
            it.step.position: it.is_reached for it in fitting if it.step.position.turn == turn
        }
        positions = [*reached][: _POSITIONS // len(states.unlike_turns)]
        is_assumed = assumed(states.view(turn))
        rows = {position: _values_at(states, game, position) for position in positions}
        found, allowed = _run(states, game, rows, turn, is_assumed)
        # The solver itself has to accept real positions too, or its clauses rule out too much.
        for position in [*filter(reached.get, positions)][:_POSITIONS_TO_SOLVE]:
            is_there = (
                (flag(name) if value else not_(flag(name)))
                if isinstance(value, bool)
                else number(name) == value
                for name, value in rows[position].items()
            )
            allowed -= set() if states.solver.solve(is_assumed, *is_there) else {position}
        for position in positions:
            pops = [NO_POP] if awaits_a_bonus(position) else game.board.faces
            samples = [single_at(game, Step(position, pop)) for pop in pops]
            problem = "the assumptions of the liveness argument leave this position out"
            is_allowed = not reached[position] or position in allowed
            DisagreementError.unless(is_allowed, _SOURCE, problem, samples[0])
            for sample in samples:
                if reached[position] or all(map(states.occupancy.fits, sample.outcomes)):
                    compare_outcomes(_SOURCE, sample, found[sample.step])


def _values_at(states: AnyPosition, game: Game, position: Position) -> dict[str, int]:
    variables = states.occupancy.view.variables
    counts = dict(zip(variables.symbols, variables.values_in(position.memory), strict=True))
    return {**states.occupancy.flags_at(position), **counts, **game.readings.numbers}


def _run(
    states: AnyPosition,
    game: Game,
    rows: Mapping[Position, dict[str, int]],
    turn: int,
    is_assumed: Bool,
) -> tuple[dict[Step, dict[Position, bool]], set[Position]]:
    """The outcomes of each step, and the positions that the circuit allows.

    It is run once to find the enabled transitions, and again with each one picked.
    """
    circuit, view, (it,) = states.circuit, states.view(turn), states.outcomes(turn)
    terms = [is_assumed, it.happens, it.next_player, it.won, it.again, it.has_a_winner, it.spills]
    terms += [*it.state.memory, *(piece.present for piece in it.state.pieces)]
    same_lanes = [*map(it.same_lane, range(game.board.players))]
    for term in (*terms, *same_lanes):
        circuit.value(term)
    any_pick = {picks[0].name: 1 for picks in states.picks.values()}
    run = CircuitRun(circuit, [row | any_pick for row in rows.values()])
    allowed = {
        at for row, at in enumerate(rows) if run.is_allowed(row) and run.value(row, is_assumed)
    }
    guards = [run.rows_where(step.guard) for step, _ in view.transitions]
    enabled = [
        (position, pop, values | {pick.name: 1})
        for row, (position, values) in enumerate(rows.items())
        for pop, guard, pick in zip(view.pops, guards, states.picks[turn], strict=True)
        if guard >> row & 1
    ]
    found: dict[Step, dict[Position, bool]] = defaultdict(dict)
    run = CircuitRun(circuit, [values for *_, values in enabled])
    presence = [(piece, run.rows_where(piece.present)) for piece in it.state.pieces]
    for row, (before, pop, _) in enumerate(enabled):
        value, present = partial(run.value, row), [p for p, there in presence if there >> row & 1]
        after = _position_after(view, it, present, value)
        kept = (view.players[owner] for owner, same in enumerate(same_lanes) if value(same))
        is_kept = all(_lane(game, before, player) == _lane(game, after, player) for player in kept)
        is_sound = is_kept and not value(it.spills) and value(it.has_a_winner) == value(it.won)
        if is_sound and value(it.happens):
            ends = found[Step(before, pop)]
            ends[after] = not value(it.again) or ends.get(after, False)
    return found, allowed


def _position_after(
    view: PlayerView, it: Outcome, present: Sequence[Piece], value: Callable[[Num], int]
) -> Position:
    own = ([p for p in present if p.owner == owner] for owner in range(len(view.players)))
    pieces = [tuple(sorted(value(piece.progress) for piece in colour)) for colour in own]
    memory = it.state.view.variables.memory_of([*map(value, it.state.memory)])
    turn, colours = view.players[value(it.next_player)], viewpoint.from_turn(pieces, -view.turn)
    return Position(turn, tuple(colours), memory, turn if value(it.won) else None)


def _lane(game: Game, position: Position, player: int) -> list[int]:
    return [progress for progress in position.pieces[player] if progress >= game.lane_start]
