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
from popcheck.checks.gate.seatings import from_chair
from popcheck.checks.solver.any_step import AnyStep
from popcheck.model import Board, Memory, Readings
from popcheck.model.properties import INVARIANTS
from popcheck.model.rules.readings import only
from popcheck.model.terms.program import INPUTS, Program, Ref, flatten
from popcheck.model.terms.values import all_of, any_of, no

_OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "eq": np.equal,
    "lt": np.less,
    "le": np.less_equal,
    "not": np.logical_not,
    "and": lambda *values: reduce(np.logical_and, values),
    "or": lambda *values: reduce(np.logical_or, values),
    "pick": lambda *values: np.where(*values).astype(np.int16),
}
_CASES_AT_ONCE = 8192


def coverage_of(referee: Referee, cases: Sequence[Case]) -> tuple[dict[str, int], dict[str, Case]]:
    """The number of cases for each rule, and a simple case for each broken invariant."""
    by_mover: dict[tuple[Board, int], list[Case]] = defaultdict(list)
    for case in cases:
        by_mover[case.board, case.position.turn].append(case)
    by_chair: dict[Board, list[Case]] = defaultdict(list)
    for key, group in by_mover.items():
        by_chair[from_chair(*key)] += group
    coverage: Counter[str] = Counter()
    breaking: dict[str, list[Case]] = defaultdict(list)
    for chair, group in by_chair.items():
        names, program = _questions(chair, referee.readings)
        for at in range(0, len(group), _CASES_AT_ONCE):
            batch = group[at : at + _CASES_AT_ONCE]
            results = _evaluate(program, _columns(chair, referee, batch))
            for name, holds in zip(names, results, strict=True):
                rows = np.flatnonzero(np.broadcast_to(holds, len(batch)))
                if name not in INVARIANTS:
                    coverage[name] += len(rows)
                elif len(rows):
                    breaking[name].append(min((batch[row] for row in rows), key=simplicity))
    return dict(coverage), {name: min(found, key=simplicity) for name, found in breaking.items()}


@lru_cache(maxsize=32)
def _questions(chair: Board, readings: Readings) -> tuple[list[str], Program]:
    any_step = AnyStep(chair, only(readings))
    terms = rules_in_play(any_step.ruling)
    for name, invariant in INVARIANTS.items():
        terms[name] = any_of(
            *(
                all_of(option.enabled, no(invariant.survives(any_step.scene, option, any_step.pop)))
                for option in any_step.ruling.options
            )
        )
    return list(terms), flatten(terms.values())


def _columns(chair: Board, referee: Referee, cases: Sequence[Case]) -> dict[str, Any]:
    """The cases as arrays, under the names that a `AnyStep` gives its unknowns."""
    states = (referee.states(case)[0] for case in cases)
    rows = (chain(*s.pieces[s.turn :], *s.pieces[: s.turn], s.memory) for s in states)
    table = np.fromiter(chain.from_iterable(rows), np.int16).reshape(len(cases), -1)
    names = [f"p{player}_{i}" for player in range(chair.players) for i in range(chair.pieces)]
    columns = dict(zip([*names, *Memory._fields], table.T.copy(), strict=True))
    return {**columns, "popped": np.array([case.pop for case in cases], np.int16)}


def _evaluate(program: Program, inputs: Mapping[str, Any]) -> list[Any]:
    values: list[Any] = []
    for op, operands, name in program.instructions:
        known = [values[o.line] if isinstance(o, Ref) else o for o in operands]
        values.append(inputs[name] if op in INPUTS else _OPERATIONS[op](*known))
    return [values[o.line] if isinstance(o, Ref) else o for o in program.outputs]
