"""Searching with z3 for the plainest example: few changed readings, and few pieces in play."""

from collections.abc import Iterator

from popcheck.checks.solver.smt import Solution, Solver, value_of
from popcheck.checks.solver.symbolic_step import SymbolicStep, readings_in
from popcheck.model import YARD, Readings
from popcheck.model.rules.readings import Choices
from popcheck.model.terms.values import Bool, count, not_, total


def fewest_changes(
    solver: Solver, base: Readings, choices: Choices, *, is_likely: bool = False
) -> Solution | None:
    """A solution whose readings differ from `base` in as few questions as can be.

    If one `is_likely`, the nearest readings are tried before it is known that there is any.
    """
    changes = count(
        not_(base.rules.are({q: base[q]})) for q, among in choices.items() if len(among) > 1
    )

    def within(bounds: range) -> Solution | None:
        solutions = (solver.solve(changes <= bound) for bound in bounds)
        return next((it for it in solutions if it is not None), None)

    near = range(2 if is_likely else 0)
    if (best := within(near)) is not None or (best := solver.solve()) is None:
        return best
    fewer = within(range(len(near), len(readings_in(best, base.rules).differences(base))))
    return best if fewer is None else fewer


def simplest(step: SymbolicStep, solver: Solver, most: int) -> Iterator[Solution]:
    """Up to `most` solutions, each another position.

    Few pieces are in play and few variables set, the pieces are near their starts, and a board of
    unknown size is small.
    """
    pieces = [progress for own in step.progress for progress in own]
    lengths = [*pieces, *step.size]
    at_first = [*((p, YARD) for p in pieces), *((it, 0) for it in step.state.memory)]
    in_play, distance = count(it > least for it, least in at_first), total(lengths)
    seen: list[Bool] = []
    for _ in range(most):
        with solver.assuming(*seen):
            best = solver.solve()
            if best is None:
                return
            fewest = sum(value_of(it, best) > least for it, least in at_first)
            for bound in range(fewest):
                if found := solver.solve(in_play <= bound):
                    best, fewest = found, bound
                    break
            low = sum(value_of(p, best) > YARD for p in pieces) - len(pieces)
            # Within one pop's reach of the least is near enough.
            while (high := sum(value_of(length, best) for length in lengths)) - low > 2:
                middle = (low + high) // 2
                if found := solver.solve(in_play <= fewest, distance <= middle):
                    best = found
                else:
                    low = middle + 1
        seen.append(not_(step.is_at(step.position(best))))
        yield best
