"""Terms as clauses, for a SAT solver. It suits positions that are told place by place."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import count, pairwise
from math import inf
from typing import Any, TypeAlias

from popcheck.model.terms.values import COMPARISONS, OPERATIONS, Bool, Num, Term

Literal: TypeAlias = int
Cases: TypeAlias = Mapping[int, Literal]
"""An integer: for each value, the literal that is true if it has that value."""

_TRUE, _FALSE = 1, -1
_CONFLICTS_BETWEEN_TICKS = 5000


class TooHardError(Exception):
    """The solver was given a bounded effort, and that was not enough."""


class Circuit:
    """A growing circuit of and-gates. A flag needs no declaring."""

    def __init__(self) -> None:
        self.gates: dict[Literal, frozenset[Literal]] = {}
        self.required = [_TRUE]
        self._new = count(_TRUE + 1).__next__
        self._flags: dict[str, Literal] = defaultdict(self._new)
        self._numbers: dict[str, Cases] = {}
        self._outputs: dict[frozenset[Literal], Literal] = {}
        self._values: dict[int, Any] = {}
        # Kept alive, since a freed term's id may be used again.
        self._terms: list[Term] = []

    def new_number(self, unknown: Term, values: Iterable[int]) -> None:
        """Give an unknown exactly one of these values."""
        cases = self._numbers[unknown.args[0]] = {value: self._new() for value in values}
        self.required += self._exactly(list(cases.values()), 1)

    def require_exactly(self, conditions: Iterable[Bool], number: int) -> None:
        self.required += self._exactly([*map(self.literal, conditions)], number)

    def require(self, *conditions: Bool) -> None:
        self.required += map(self.literal, conditions)

    def literal(self, condition: Bool) -> Literal:
        literal: Literal = self._evaluate(condition)
        return literal

    def values_of(self, number: Num) -> list[int]:
        """Every value that a number can have, and perhaps more."""
        return list(self._evaluate(number))

    def solution(self, true: Container[Literal]) -> dict[str, int]:
        values = {name: int(literal in true) for name, literal in self._flags.items()}
        for name, cases in self._numbers.items():
            values[name] = next(value for value, literal in cases.items() if literal in true)
        return values

    def _all(self, literals: Iterable[Literal]) -> Literal:
        inputs = frozenset(literals) - {_TRUE}
        if _FALSE in inputs:
            return _FALSE
        if len(inputs) < 2:
            return next(iter(inputs), _TRUE)
        if (gate := self._outputs.get(inputs)) is None:
            gate = self._outputs[inputs] = self._new()
            self.gates[gate] = inputs
        return gate

    def _any(self, literals: Iterable[Literal]) -> Literal:
        return -self._all([-literal for literal in literals])

    def _exactly(self, literals: Sequence[Literal], number: int) -> list[Literal]:
        at_least = [_TRUE] + [_FALSE] * (number + 1)
        for literal in literals:
            pairs = pairwise(at_least)
            at_least[1:] = [self._any([had, self._all([fewer, literal])]) for fewer, had in pairs]
        return [at_least[number], -at_least[number + 1]]

    def _evaluate(self, root: Num) -> Any:
        """A truth value as a `Literal`, and a number as `Cases`."""
        values = self._values
        # A loop, not recursion: sums over a long track nest deeper than Python's stack.
        waiting = [root] if isinstance(root, Term) else []
        while waiting:
            term = waiting[-1]
            if id(term) in values:
                waiting.pop()
            elif new := [a for a in term.args if type(a) is Term and id(a) not in values]:
                waiting += new
            else:
                values[id(term)] = self._apply(term.op, term.args)
                self._terms.append(waiting.pop())
        return self._known(root)

    def _known(self, value: Num) -> Any:
        if type(value) is Term:
            return self._values[id(value)]
        if type(value) is bool:
            return _TRUE if value else _FALSE
        return {value: _TRUE}

    def _apply(self, op: str, args: tuple[Any, ...]) -> Literal | Cases:
        if op == "flag":
            return self._flags[args[0]]
        if op == "number":
            return self._numbers[args[0]]
        operands = [*map(self._known, args)]
        if op == "and":
            return self._all(operands)
        if op == "or":
            return self._any(operands)
        if op == "not":
            negated: Literal = -operands[0]
            return negated
        if op == "ite":
            condition, then, otherwise = operands
            sides = ((condition, then), (-condition, otherwise))
            return self._merge((v, [side, x]) for side, cases in sides for v, x in cases.items())
        pairs = [(a, b, [x, y]) for a, x in operands[0].items() for b, y in operands[1].items()]
        if op not in COMPARISONS:
            return self._merge((OPERATIONS[op](a, b), both) for a, b, both in pairs)
        holds = [both for a, b, both in pairs if COMPARISONS[op](a, b)]
        return _TRUE if len(holds) == len(pairs) else self._any(map(self._all, holds))

    def _merge(self, cases: Iterable[tuple[int, list[Literal]]]) -> Cases:
        ways: dict[int, list[Literal]] = defaultdict(list)
        for value, needs in cases:
            if (way := self._all(needs)) != _FALSE:
                ways[value].append(way)
        return {value: self._any(among) for value, among in ways.items()}


class Search:
    """A solver for one question about a circuit. It is told only the gates that bear on that."""

    def __init__(self, circuit: Circuit, question: Bool, tick: Callable[[], None]) -> None:
        from pysat.solvers import Solver

        self._circuit, self._tick = circuit, tick
        self._solver, self._told = (
            Solver(name="cadical195"),
            set[Literal](),
        )
        for literal in [circuit.literal(question), *circuit.required]:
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

        assumed, answer = [self._tell(self._circuit.literal(it)) for it in conditions], None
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
