"""Terms as clauses, for a SAT solver. It suits positions that are told place by place."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import reduce
from itertools import count
from math import inf
from operator import itemgetter, neg, or_
from typing import TypeAlias, cast

from popcheck.checks.solver.sat_engines import new_engine
from popcheck.model.terms.algebra import Algebra
from popcheck.model.terms.values import Bool, Num

Literal: TypeAlias = int
_CONFLICTS_OF_AN_EASY_QUESTION, _CONFLICTS_BETWEEN_TICKS = 1000, 50_000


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
        inputs = frozenset(conditions)
        if self.false in inputs:
            return self.false
        if self.true in inputs:
            inputs -= {self.true}
        if len(inputs) < 2:
            return next(iter(inputs), self.true)
        if (gate := self._outputs.get(inputs)) is None:
            gate = self._outputs[inputs] = self._new()
            self.gates[gate] = inputs
        return gate

    def any_of(self, conditions: Iterable[Literal]) -> Literal:
        return -self.all_of(map(neg, conditions))

    def not_(self, condition: Literal) -> Literal:
        return -condition

    def solution(self, true: Container[Literal]) -> dict[str, int]:
        return {
            name: int(it in true) if isinstance(it, int) else next(n for n in it if it[n] in true)
            for name, it in self.unknowns.items()
        }


class CircuitRun:
    """The circuit as it now is, run on rows of values for its unknowns. One that is missing is 0.

    Each row is one bit of an integer, so one pass over the gates serves them all.
    """

    def __init__(self, circuit: Circuit, rows: Sequence[Mapping[str, int]]) -> None:
        self._circuit, given = circuit, defaultdict[tuple[str, int], int](int)
        for row, values in enumerate(rows):
            for item in filter(itemgetter(1), values.items()):
                given[item] |= 1 << row
        self._bits = bits = {circuit.true: -1, circuit.false: 0}
        for name, it in circuit.unknowns.items():
            cases = {1: it} if isinstance(it, int) else it
            others = reduce(or_, (given[name, value] for value in cases), 0)
            for value, literal in cases.items():
                bits[literal] = given[name, value] if value else ~others
                bits[-literal] = ~bits[literal]
        for gate, inputs in circuit.gates.items():
            on = -1
            for literal in inputs:
                on &= bits[literal]
            bits[gate], bits[-gate] = on, ~on

    def value(self, row: int, term: Num) -> int:
        if isinstance(it := self._circuit.value(term), int):
            return self._bits[it] >> row & 1
        (value,) = (n for n, literal in it.items() if self._bits[literal] >> row & 1)
        return int(value)

    def rows_where(self, condition: Bool) -> int:
        """As the bits of an integer."""
        return self._bits[self._circuit.value(condition)]

    def is_allowed(self, row: int) -> bool:
        """Whether the row has all that the circuit requires."""
        return all(self._bits[literal] >> row & 1 for literal in self._circuit.required)


class SatSolver:
    """Answers questions about a growing circuit. It is told only the gates that bear on them."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self._shared = circuit, new_engine(simplifies=False)
        self._told, self._required = set[Literal](), 0

    def _clauses(
        self, facts: Sequence[Literal], assumed: Sequence[Literal], told: set[Literal]
    ) -> list[int]:
        """The facts, and what follows if one of either is true. Each clause ends in a zero."""
        gates, waiting = self._circuit.gates, [*facts, *assumed]
        # The first clause says nothing, but makes the solver know of every variable.
        last = max(map(abs, waiting))
        clauses = [last, -last, 0, *(it for fact in facts for it in (fact, 0))]
        for literal in waiting:
            if literal in told:
                continue
            told.add(literal)
            if inputs := gates.get(literal):
                waiting += inputs
                for needed in inputs:
                    clauses += -literal, needed, 0
            elif inputs := gates.get(-literal):
                waiting += (one_of := [*map(neg, inputs)])
                clauses += -literal, *one_of, 0
        return clauses

    def solve(
        self,
        *conditions: Bool,
        cases: Sequence[Bool] = (),
        tick: Callable[[], None] = lambda: None,
        effort: float = inf,
    ) -> dict[str, int] | None:
        """Values that satisfy these and all that the circuit requires, or None if there are none.

        Raises `TooHardError` after about `effort` conflicts. It tries the `cases` one by one
        before the whole question, which changes only the speed.
        """
        circuit = self._circuit
        assumed = [*map(circuit.value, conditions)]
        tick()
        answer, true = None, cast(Container[Literal], ())
        if not cases:
            self._shared.add(self._clauses(circuit.required[self._required :], assumed, self._told))
            self._required = len(circuit.required)
            answer, true = self._shared.solve(assumed, _CONFLICTS_OF_AN_EASY_QUESTION)
        if answer is None:
            answer, true = self._solve_apart(assumed, [*map(circuit.value, cases)], tick, effort)
        return circuit.solution(true) if answer else None

    def _solve_apart(
        self,
        assumed: Sequence[Literal],
        cases: Sequence[Literal],
        tick: Callable[[], None],
        effort: float,
    ) -> tuple[bool, Container[Literal]]:
        """A hard question is many times quicker without the others' clauses and variables."""
        clauses, numbers = self._clauses([*self._circuit.required, *assumed], cases, set()), {0: 0}
        for variable in sorted({*map(abs, clauses)} - {0}):
            numbers[variable] = number = len(numbers) // 2 + 1
            numbers[-variable] = -number
        engine = new_engine(simplifies=not cases)
        engine.add([*map(numbers.__getitem__, clauses)])
        answer, true = None, cast(Container[Literal], ())
        for case in filter(None, map(numbers.get, cases)):
            tick()
            answer, true = engine.solve([case], _CONFLICTS_OF_AN_EASY_QUESTION)
            if answer:
                break
            if answer is False:
                engine.add([-case, 0])
            answer = None
        while answer is None:
            if effort <= 0:
                raise TooHardError
            tick()
            answer, true = engine.solve((), int(min(effort, _CONFLICTS_BETWEEN_TICKS)))
            effort -= _CONFLICTS_BETWEEN_TICKS
        return answer, {it for it, number in numbers.items() if number in true}
