"""Which rules the cases exercised, and which invariants the readings break in them.

Explaining each case would take longer than asking it, so the rules run once over arrays.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import chain
from typing import Any

import numpy as np

from popcheck.checks.gate.judge.formulas import rules_in_play
from popcheck.checks.gate.judge.referee import Case, Referee, simplicity
from popcheck.checks.gate.seatings import seen_by
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Board, Readings
from popcheck.model.claims import invariants_of
from popcheck.model.rules.readings import only
from popcheck.model.terms.program import Program, flatten

_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.floor_divide,
    "eq": np.equal,
    "lt": np.less,
    "le": np.less_equal,
    "not": np.logical_not,
    "and": lambda *values: reduce(np.logical_and, values),
    "or": lambda *values: reduce(np.logical_or, values),
    "max": np.maximum,
    "min": np.minimum,
}
_CASES_AT_ONCE = 32_768


def coverage_of(referee: Referee, cases: Sequence[Case]) -> tuple[dict[str, int], dict[str, Case]]:
    """The number of cases for each rule, and a simple case for each broken invariant."""
    by_mover: dict[tuple[int, int], list[Case]] = defaultdict(list)
    for case in cases:
        # Hashing a board would be most of this loop.
        by_mover[id(case.board), case.position[0]].append(case)
    by_chair: dict[Board, list[Case]] = defaultdict(list)
    for group in by_mover.values():
        by_chair[seen_by(group[0].board, group[0].position.turn)] += group
    coverage: Counter[str] = Counter()
    breaking: dict[str, list[Case]] = defaultdict(list)
    for chair, group in by_chair.items():
        names, program = program_for(chair, referee.readings)
        rules = len(names) - len(invariants_of(referee.readings.rules))
        for at in range(0, len(group), _CASES_AT_ONCE):
            batch = group[at : at + _CASES_AT_ONCE]
            results = _evaluate(program, _columns(chair, referee, batch))
            for place, (name, holds) in enumerate(zip(names, results, strict=True)):
                rows = np.flatnonzero(np.broadcast_to(holds, len(batch)))
                if place < rules:
                    coverage[name] += len(rows)
                elif len(rows):
                    breaking[name].append(min((batch[row] for row in rows), key=simplicity))
    return dict(coverage), {name: min(found, key=simplicity) for name, found in breaking.items()}


@lru_cache(maxsize=64)
def program_for(chair: Board, readings: Readings) -> tuple[list[str], Program]:
    any_step = SymbolicStep(chair, only(readings))
    terms, state = list(rules_in_play(any_step.successors).items()), any_step.state
    for name, invariant in invariants_of(readings.rules).items():
        terms.append(
            (name, invariant.is_broken_by(state, any_step.successors.transitions, any_step.pop))
        )
    return [name for name, _ in terms], flatten(term for _, term in terms)


def _columns(chair: Board, referee: Referee, cases: Sequence[Case]) -> dict[str, Any]:
    """The cases as arrays, under the names that `SymbolicStep` gives its unknowns."""
    positions = [case.position for case in cases]
    colours = chain.from_iterable([position[1] for position in positions])
    pieces = np.fromiter(chain.from_iterable(colours), np.int16).reshape(
        len(cases), chair.players, -1
    )
    order = (
        np.array([it[0] for it in positions])[:, None] + np.arange(chair.players)
    ) % chair.players
    table = pieces[np.arange(len(cases))[:, None], order].reshape(len(cases), -1)
    names = [f"p{player}_{i}" for player in range(chair.players) for i in range(chair.pieces)]
    columns = dict(zip(names, table.T.copy(), strict=True))
    if any(it.most for it in referee.game_on(chair).variables()):
        game = referee.game_on(chair)
        starts = (referee.states(case)[0] for case in cases)
        counts = np.array([game.variables(it.turn).values_in(it.memory) for it in starts], np.int16)
        columns |= zip(game.variables().symbols, counts.T.copy(), strict=True)
    return {**columns, "popped": np.array([case.pop for case in cases], np.int16)}


def _evaluate(program: Program, inputs: Mapping[str, Any]) -> list[Any]:
    kind = np.dtype(f"int{program.bits_needed()}")

    def ite(test: Any, then: Any, otherwise: Any) -> Any:
        # `np.where` branches for each element, and takes many times as long.
        return otherwise + test.astype(kind) * (then - otherwise)

    operations = {**_OPERATIONS, "ite": ite}
    return program.run(
        lambda line: inputs[line.name].astype(kind), lambda op, values: operations[op](*values)
    )
