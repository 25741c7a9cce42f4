"""Terms as clauses, for a SAT solver. It suits positions that are told place by place."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import count
from math import inf
from operator import and_
from typing import TypeAlias

from popcheck.model.terms.algebra import Algebra
from popcheck.model.terms.values import Bool, Num

Literal: TypeAlias = int
_CONFLICTS_BETWEEN_TICKS = 5000


class TooHardError(Exception):
    """The solver was given a bounded effort, and that was not enough."""


class Circuit(Algebra[Literal]):
    """A growing circuit of and-gates. A flag needs no declaring."""

    true, false = 1, -1

    def __init__(self) -> None:
        super().__init__()
        self.gates: dict[Literal, frozenset[Literal]] = {}
        self.required = [self.true]
        self._new = count(self.true + 1).__next__
        self.unknowns = defaultdict(self._new)
        self._outputs: dict[frozenset[Literal], Literal] = {}

    def declare(self, name: str, values: Iterable[int]) -> None:
        """Give an unknown exactly one of these values."""
        cases = self.unknowns[name] = {value: self._new() for value in values}
        self.require_exactly(cases.values(), 1)

    def require_exactly(self, literals: Iterable[Literal], number: int) -> None:
        *_, enough, too_many = self.at_least(literals, number + 1)
        self.required += [enough, -too_many]

    def all_of(self, conditions: Iterable[Literal]) -> Literal:
        inputs = frozenset(conditions) - {self.true}
        if self.false in inputs:
            return self.false
        if len(inputs) < 2:
            return next(iter(inputs), self.true)
        if (gate := self._outputs.get(inputs)) is None:
            gate = self._outputs[inputs] = self._new()
            self.gates[gate] = inputs
        return gate

    def any_of(self, conditions: Iterable[Literal]) -> Literal:
        return -self.all_of([-literal for literal in conditions])

    def not_(self, condition: Literal) -> Literal:
        return -condition

    def solution(self, true: Container[Literal]) -> dict[str, int]:
        return {
            name: int(it in true) if isinstance(it, int) else next(n for n in it if it[n] in true)
            for name, it in self.unknowns.items()
        }

    def simulate(self, rows: Sequence[Mapping[str, int]]) -> list[Callable[[Num], int]]:
        """For each row of values for the unknowns, the value of any term that is in the circuit.

        Each row is one bit of an integer, so one pass over the gates serves them all.
        """
        bits: dict[Literal, int] = {self.true: -1, self.false: 0}
        for name, it in self.unknowns.items():
            for value, literal in ({1: it} if isinstance(it, int) else it).items():
                bits[literal] = sum((row.get(name, 0) == value) << n for n, row in enumerate(rows))
                bits[-literal] = ~bits[literal]
        for gate, inputs in self.gates.items():
            bits[gate] = reduce(and_, map(bits.__getitem__, inputs))
            bits[-gate] = ~bits[gate]

        def value_in(row: int, term: Num) -> int:
            if isinstance(it := self.value(term), int):
                return bits[it] >> row & 1
            (value,) = (n for n, literal in it.items() if bits[literal] >> row & 1)
            return int(value)

        return [partial(value_in, row) for row in range(len(rows))]


class SatSolver:
    """A solver for one question about a circuit. It is told only the gates that bear on that."""

    def __init__(self, circuit: Circuit, question: Bool, tick: Callable[[], None]) -> None:
        from pysat.solvers import Solver

        self._circuit, self._tick = circuit, tick
        self._solver, self._told = Solver(name="cadical195"), set[Literal]()
        for literal in [circuit.value(question), *circuit.required]:
            self._solver.add_clause([self._tell(literal)])

    def _tell(self, root: Literal) -> Literal:
        """Add the clauses which say what follows if this literal is true."""
        gates, told, add = self._circuit.gates, self._told, self._solver.solver.add_clause
        waiting = [root]
        while waiting:
            literal = waiting.pop()
            if literal in told or (inputs := gates.get(abs(literal))) is None:
                continue
            told.add(literal)
            if literal > 0:
                waiting += inputs
                for needed in inputs:
                    add([-literal, needed])
            else:
                waiting += (one_of := [-it for it in inputs])
                add([-literal, *one_of])
        return root

    def solve(self, *conditions: Bool, effort: float = inf) -> dict[str, int] | None:
        """Values that answer the question and satisfy these too, or None if there are none.

        Raises `TooHardError` after `effort` conflicts, which is the same on every machine.
        """
        from pysolvers import error as solver_error

        assumed, answer = [self._tell(self._circuit.value(it)) for it in conditions], None
        while answer is None:
            if effort <= 0:
                raise TooHardError
            effort -= _CONFLICTS_BETWEEN_TICKS
            self._tick()
            self._solver.conf_budget(_CONFLICTS_BETWEEN_TICKS)
            try:
                answer = self._solver.solve_limited(assumed)
            except solver_error:
                # It takes over the signal while it runs, and raises nothing else.
                raise KeyboardInterrupt from None
        return self._circuit.solution(set(self._solver.get_model())) if answer else None
