"""The very formulas that the solvers reason about, evaluated on real steps."""

from collections import defaultdict
from collections.abc import Callable
from popcheck.checks.conformance.samples import played_samples, sample_at
from popcheck.checks.solver.by_place import AnyPosition, PlayerView
from popcheck.checks.solver.sat import Search
from popcheck.model import Game, Step
from popcheck.model.terms.values import Bool, flag, not_, number
from popcheck.checks.conformance.comparison import (
    DisagreementError,
    compare_broken,
    compare_outcomes,
)
from popcheck.checks.conformance.samples import Sample
from popcheck.checks.solver.smt import Evaluator
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Position
from popcheck.model.claims import invariants_of, statements_of
from popcheck.model.rules import viewpoint
from popcheck.model.rules.winning import nobody_has_won
from popcheck.model.terms.values import Num, all_of

_SOURCE = "z3's formula"
_POSITIONS_IN_A_CIRCUIT = 24


class StepEvaluation:
    """Compares a symbolic step, whose seats are unknown, with the reference."""

    def __init__(self, step: SymbolicStep) -> None:
        self._step, state, rules = step, step.state, step.choices.rules
        self._transitions = step.successors.transitions
        self._assumed = all_of(step.setting, nobody_has_won(state))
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
        DisagreementError.unless(value(self._assumed), _SOURCE, problem, sample)
        outcomes, turn = dict[Position, bool](), sample.step.position.turn
        for it in filter(lambda it: value(it.guard), self._transitions):
            after = viewpoint.position_after(self._step.state, it, turn, value)
            outcomes[after] = not value(it.again) or outcomes.get(after, False)
        compare_outcomes(_SOURCE, sample, outcomes)
        compare_broken(_SOURCE, sample, [name for name, it in self._broken.items() if value(it)])
        return {name for name, holds in self._holds.items() if not value(holds)}


def compare_circuit(states: AnyPosition, game: Game, assumed: Callable[[PlayerView], Bool]) -> None:
    """Compares a circuit with the reference. What is `assumed` must hold wherever play goes."""
    source, circuit, rules = "the SAT solver's circuit", states.circuit, game.rules
    for turn in states.unlike_turns:
        view, (outcome,) = states.view(turn), states.outcomes(turn)
        played = (it.step.position for it in played_samples(game) if it.step.position.turn == turn)
        positions = list(dict.fromkeys(played))[: _POSITIONS_IN_A_CIRCUIT // len(states.unlike_turns)]
        rows = [_values_at(states, game, position) for position in positions]
        after, lanes = outcome.state, [*map(outcome.same_lane, range(game.board.players))]
        for term in (assumed(view), *outcome[2:7], outcome.happens, *after.memory, *lanes):
            circuit.value(term)  # type: ignore[arg-type]
        for piece in after.pieces:
            circuit.value(piece.present)
        picks = [
            (row, index)
            for row, value in enumerate(circuit.simulate(rows))
            for index, (step, _) in enumerate(view.transitions)
            if value(step.guard)
        ]
        found: dict[Step, dict[Position, bool]] = defaultdict(dict)
        values = circuit.simulate([rows[row] | {f"picks_{turn}_{index}": 1} for row, index in picks])
        for (row, index), value in zip(picks, values, strict=True):
            own = ([p for p in after.pieces_of(o) if value(p.present)] for o in range(len(lanes)))
            pieces = [tuple(sorted(viewpoint.known(p.progress) for p in it)) for it in own]
            mover = (turn + value(outcome.next_player)) % len(lanes)
            memory, winner = rules.memory_of([*map(value, after.memory)]), mover if value(outcome.won) else None
            position = Position(mover, tuple(viewpoint.from_turn(pieces, -turn)), memory, winner)
            before = viewpoint.from_turn(positions[row].pieces, turn)
            facts = [value(outcome.happens), not value(outcome.spills), value(outcome.has_a_winner) == value(outcome.won)]
            facts += (
                not value(same) or all(max(a, b) < game.lane_start for a, b in zip(old, new, strict=True) if a != b)
                for same, old, new in zip(lanes, before, pieces, strict=True)
            )
            if all(facts):
                ends = found[Step(positions[row], view.pops[index])]
                ends[position] = not value(outcome.again) or ends.get(position, False)
        # The solver itself has to accept real positions, or its clauses rule out too much.
        search = Search(circuit, assumed(view), lambda: None)
        for position, row in zip(positions, rows, strict=True):
            samples = [sample_at(game, Step(position, pop)) for pop in game.board.faces]
            known = (number(name) == n if type(n) is int else flag(name) if n else not_(flag(name)) for name, n in row.items() if name in circuit.unknowns)
            problem = "the assumptions of the liveness argument leave this position out"
            DisagreementError.unless(search.solve(*known) is not None, source, problem, samples[0])
            for sample in samples:
                compare_outcomes(source, sample, found[sample.step])


def _values_at(states: AnyPosition, game: Game, position: Position) -> dict[str, int]:
    symbols = (variable.symbol for variable in states.occupancy.view.variables)
    counts = dict(zip(symbols, game.rules.counts_in(position.memory), strict=True))
    return {**states.occupancy.flags_at(position), **counts, **game.readings.numbers}
