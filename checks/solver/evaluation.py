"""The very formula that z3 reasons about, evaluated by z3 on real steps."""

from collections.abc import Sequence
from dataclasses import replace

from popcheck.checks.conformance.comparison import (
    DisagreementError,
    check_game,
    compare_broken,
    compare_outcomes,
)
from popcheck.checks.conformance.samples import (
    Sample,
    games_among,
    most_varied,
    samples_of,
    searched_samples,
    singles_in,
    smallest_game,
)
from popcheck.checks.solver.smt import Evaluator, Solver
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Game, Position, Readings
from popcheck.model.claims import invariants_of, statements_of
from popcheck.model.rules import viewpoint
from popcheck.model.rules.winning import is_live
from popcheck.model.terms.values import Num, all_of

_SOURCE = "z3"
_STEPS_TO_EVALUATE, _POSITIONS_TO_SEARCH = 16, 120


class StepEvaluation:
    """Compares a symbolic step, whose seats are unknown, with the reference."""

    def __init__(self, step: SymbolicStep, beside: Solver | None = None) -> None:
        self._step, state, rules = step, step.state, step.choices.rules
        self._transitions = step.successors.transitions
        self._assumed = all_of(step.setting, step.seats_are_real, is_live(state))
        self._holds = {n: it.of_position(state) for n, it in statements_of(rules).items()}
        self._broken = {
            name: it.is_broken_by(state, self._transitions, step.pop)
            for name, it in invariants_of(rules).items()
        }
        terms: list[Num] = [self._assumed, *self._holds.values(), *self._broken.values()]
        for it in self._transitions:
            terms += [it.guard, it.again, it.won, it.next_player, *it.memory]
            terms += (piece.progress for piece in it.pieces)
        self._evaluator = Evaluator(terms, beside)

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


def false_statements(
    steps: Sequence[SymbolicStep], base: Readings, beside: Solver, *, any_size: bool
) -> dict[tuple[Readings, str], Sample]:
    """Compares each step with the reference. Gives the statements that its games show to be false.

    The games are on the real board and, for a proof of `any_size`, on the smallest.
    """
    found: dict[tuple[Readings, str], Sample] = {}
    for step in steps:
        evaluation, game, board = StepEvaluation(step, beside), Game(step.board, base), step.board
        check_game(game)
        games = games_among(board, step.choices, base) if step is steps[0] else [game]
        if step is steps[:2][-1]:
            # The proof is for any seats, so some that are out of order are tried too.
            seats = tuple((-1 - seat) % board.corners for seat in board.seats)
            games.append(Game(replace(board, seats=seats), base))
        groups = [singles_in(samples_of(it)) for it in games]
        if any_size:
            searched = searched_samples(smallest_game(game), _POSITIONS_TO_SEARCH // len(steps))
            groups.append(singles_in(most_varied(searched)))
        for index, sample in (it for samples in groups for it in enumerate(samples)):
            compare_outcomes("compiled Python", sample, sample.game.single_steps(*sample.step))
            false = evaluation.compare(sample) if index < _STEPS_TO_EVALUATE else set()
            if sample.is_reached:
                found |= {(sample.game.readings, it): sample for it in false | sample.broken}
    return found
