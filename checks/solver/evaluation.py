"""The very formulas that the solvers reason about, evaluated on real steps."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from popcheck.checks.conformance.comparison import (
    DisagreementError,
    compare_broken,
    compare_outcomes,
)
from popcheck.checks.conformance.samples import Sample, sample_at, samples_of
from popcheck.checks.solver.by_place import AnyPosition, PlayerView
from popcheck.checks.solver.sat import Search
from popcheck.checks.solver.smt import Evaluator
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Game, Position, Step
from popcheck.model.claims import invariants_of, statements_of
from popcheck.model.rules import viewpoint
from popcheck.model.rules.winning import nobody_has_won
from popcheck.model.terms.values import Bool, Num, all_of, flag, iff, number

_FORMULA, _CIRCUIT = "z3's formula", "the SAT solver's circuit"
_POSITIONS = 16


class StepEvaluation:
    """Compares a symbolic step, whose seats are unknown, with the reference."""

    def __init__(self, step: SymbolicStep) -> None:
        self._step, state, rules = step, step.state, step.choices.rules
        self._transitions = step.successors.transitions
        self._assumed = all_of(step.setting, step.seats_are_real, nobody_has_won(state))
        self._holds = {n: it.of_position(state) for n, it in statements_of(rules).items()}
        self._broken = {
            name: it.is_broken_by(state, self._transitions, step.pop)
            for name, it in invariants_of(rules).items()
        }
        terms: list[Num] = [self._assumed, *self._holds.values(), *self._broken.values()]
        for it in self._transitions:
            terms += [it.guard, it.again, it.won, it.next_player, *it.memory]
            terms += (piece.progress for piece in it.pieces)
        self._evaluator = Evaluator(terms)

    def compare(self, sample: Sample) -> set[str]:
        """Raises `DisagreementError`, or gives the statements that are false of the position."""
        value = self._evaluator.at(self._step.values_at(sample.game, *sample.step))
        problem = "the assumptions of every proof leave this step out"
        DisagreementError.unless(value(self._assumed), _FORMULA, problem, sample)
        outcomes, turn = dict[Position, bool](), sample.step.position.turn
        for it in filter(lambda it: value(it.guard), self._transitions):
            after = viewpoint.position_after(self._step.state, it, turn, value)
            outcomes[after] = not value(it.again) or outcomes.get(after, False)
        compare_outcomes(_FORMULA, sample, outcomes)
        compare_broken(_FORMULA, sample, [name for name, it in self._broken.items() if value(it)])
        return {name for name, holds in self._holds.items() if not value(holds)}


def compare_circuit(states: AnyPosition, game: Game, assumed: Callable[[PlayerView], Bool]) -> None:
    """Compares a circuit with the reference. What is `assumed` must hold wherever play goes."""
    for turn in states.unlike_turns:
        fitting = (it for it in samples_of(game) if states.occupancy.fits(it.step.position))
        reached = {
            it.step.position: it.is_reached for it in fitting if it.step.position.turn == turn
        }
        positions = [*reached][: _POSITIONS // len(states.unlike_turns)]
        # The solver itself has to accept real positions, or its clauses rule out too much.
        search = Search(states.circuit, assumed(states.view(turn)), lambda: None)
        found = _outcomes_in_circuit(states, game, positions, turn)
        for position in positions:
            samples = [sample_at(game, Step(position, pop)) for pop in game.board.faces]
            is_there = (
                iff(flag(name), value) if isinstance(value, bool) else number(name) == value
                for name, value in _values_at(states, game, position).items()
            )
            problem = "the assumptions of the liveness argument leave this position out"
            is_allowed = not reached[position] or search.solve(*is_there)
            DisagreementError.unless(is_allowed, _CIRCUIT, problem, samples[0])
            for sample in samples:
                if reached[position] or all(map(states.occupancy.fits, sample.outcomes)):
                    compare_outcomes(_CIRCUIT, sample, found[sample.step])


def _values_at(states: AnyPosition, game: Game, position: Position) -> dict[str, int]:
    symbols = (variable.symbol for variable in states.occupancy.view.variables)
    counts = dict(zip(symbols, game.rules.counts_in(position.memory), strict=True))
    return {**states.occupancy.flags_at(position), **counts, **game.readings.numbers}


def _outcomes_in_circuit(
    states: AnyPosition, game: Game, positions: Sequence[Position], turn: int
) -> dict[Step, dict[Position, bool]]:
    """Runs the circuit once to find the enabled transitions, and again with each one picked."""
    circuit, view, (it,) = states.circuit, states.view(turn), states.outcomes(turn)
    terms = [it.happens, it.next_player, it.won, it.again, it.has_a_winner, it.spills]
    terms += [*it.state.memory, *(piece.present for piece in it.state.pieces)]
    same_lanes = [*map(it.same_lane, range(game.board.players))]
    for term in (*terms, *same_lanes):
        circuit.value(term)
    rows = [_values_at(states, game, position) for position in positions]
    enabled = [
        (position, view.pops[index], row | {f"picks_{turn}_{index}": 1})
        for position, row, value in zip(positions, rows, circuit.simulate(rows), strict=True)
        for index, (step, _) in enumerate(view.transitions)
        if value(step.guard)
    ]
    found: dict[Step, dict[Position, bool]] = defaultdict(dict)
    for (before, pop, _), value in zip(
        enabled, circuit.simulate([row for *_, row in enabled]), strict=True
    ):
        own = (
            [p for p in it.state.pieces_of(o) if value(p.present)] for o in range(len(same_lanes))
        )
        pieces = [tuple(sorted(viewpoint.known(p.progress) for p in colour)) for colour in own]
        lanes = (
            [[at for at in colour if at >= game.lane_start] for colour in colours]
            for colours in (viewpoint.from_turn(before.pieces, turn), pieces)
        )
        is_kept = all(a == b for same, a, b in zip(same_lanes, *lanes, strict=True) if value(same))
        is_sound = is_kept and not value(it.spills) and value(it.has_a_winner) == value(it.won)
        if is_sound and value(it.happens):
            player, memory = view.players[value(it.next_player)], [*map(value, it.state.memory)]
            colours, winner = (
                tuple(viewpoint.from_turn(pieces, -turn)),
                player if value(it.won) else None,
            )
            after, ends = (
                Position(player, colours, game.rules.memory_of(memory), winner),
                found[Step(before, pop)],
            )
            ends[after] = not value(it.again) or ends.get(after, False)
    return found
