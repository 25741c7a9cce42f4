"""The question for z3 of whether two readings can make different things of one step."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from popcheck.checks.checker.symmetry import representatives, symmetric_part
from popcheck.checks.results import LimitError
from popcheck.checks.solver.comparing import are_alike, matches
from popcheck.checks.solver.smt import Solution, Solver, value_of
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model.position import BLANK
from popcheck.model.properties import is_in_range, is_well_formed
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.state import State
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.program import Instruction, flatten
from popcheck.model.terms.values import Bool, Num, Term, all_of, any_of, implies, not_

_SECONDS_FOR_A_SHORTCUT = 5.0


def is_fit(state: State) -> Bool:
    """Memory that only one of two readings keeps is no obstacle to asking the other."""
    return is_well_formed(replace(state, memory=(0,) * len(state.memory)))


class Difference:
    """A step that meets the `conditions`, and has a transition under only one of the readings."""

    def __init__(
        self, step: SymbolicStep, question: str, readings: tuple[str, str], *conditions: Bool
    ) -> None:
        states = [step.state_under({question: reading}) for reading in readings]
        first, second = (successors_of(state, step.pop).transitions for state in states)
        # A ruleset's own variables, or a bonus move, may show a difference only steps later.
        alike = partial(are_alike, slots=range(len(BLANK), len(states[0].memory)))
        self._step, self._given = step, all_of(step.is_live, *map(is_fit, states), *conditions)
        self._cases = [(it, not_(is_so)) for it, is_so in matches(first, second, alike)]
        """Each transition, and whether the other reading lacks it."""

    def solver(self, timeout: float) -> Solver:
        differs = any_of(*(case for _, case in self._cases))
        return Solver(self._given, differs, timeout=timeout, lazily=self._step.seats_are_real)

    def has_a_variable_set(self, solution: Solution) -> bool:
        return any(value_of(it, solution) for it in self._step.state.memory)

    def variables_can_be_set(self) -> Bool:
        """True wherever play goes: a variable is 0 unless some step, anywhere, raises it from 0."""
        step, state = self._step, self._step.state
        readings = {reading_number(question).name for question in step.choices}

        def can_be_set(name: str, slots: Sequence[int]) -> Bool:
            def is_set(memory: Sequence[Num]) -> Bool:
                return any_of(*(memory[slot] > 0 for slot in slots))

            def of_another_step(line: Instruction) -> Term:
                return Term(
                    line.op, (line.name if line.name in readings else f"{name}!{line.name}",)
                )

            ways = (all_of(it.guard, is_set(it.memory)) for it, _ in self._cases)
            raises = all_of(
                step.setting, is_in_range(state), not_(is_set(state.memory)), any_of(*ways)
            )
            return implies(is_set(state.memory), flatten([raises]).run(of_another_step)[0])

        variables = state.view.variables
        return all_of(*(can_be_set(variables[it[0]].symbol, it) for it in variables.slots.values()))

    def is_plainly_impossible(self, timeout: float, beside: Solver | None = None) -> bool:
        """A quicker way to show that `solver` has no solution. False shows nothing.

        One of the mover's pieces stands for all. Once the moves agree, the rest mostly follows.
        """
        rotation = self._step.rotation_of_the_movers_pieces
        given = symmetric_part(self._given, rotation)
        moves = [case for it, case in self._cases if it.played is not None]
        rest = [case for it, case in self._cases if it.played is None]
        with suppress(LimitError):
            solver = Solver(given, timeout=min(timeout, _SECONDS_FOR_A_SHORTCUT), beside=beside)
            return (
                solver.solve(any_of(*representatives(given, moves, rotation))) is None
                and solver.solve(not_(any_of(*moves)), any_of(*rest)) is None
            )
        return False
