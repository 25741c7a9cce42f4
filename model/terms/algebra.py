"""Terms evaluated in a Boolean algebra: decision diagrams, a circuit, or terms themselves.

A number is split into cases, with a condition for each value that it can have.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from popcheck.model.terms.program import INPUTS, TRUTHS
from popcheck.model.terms.values import (
    COMPARISONS,
    OPERATIONS,
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    not_,
    number,
)

B = TypeVar("B")


class Algebra(ABC, Generic[B]):
    true: B
    false: B

    def __init__(self) -> None:
        self.unknowns: dict[str, B | Mapping[int, B]] = {}
        self._values: dict[int, Any] = {}
        self._valued: list[Term] = []
        """These are kept, since a freed term's id may be used again."""

    @abstractmethod
    def all_of(self, conditions: Iterable[B]) -> B: ...

    @abstractmethod
    def any_of(self, conditions: Iterable[B]) -> B: ...

    @abstractmethod
    def not_(self, condition: B) -> B: ...

    def both(self, first: B, second: B) -> B:
        return self.all_of((first, second))

    def is_false(self, condition: B) -> bool:
        return condition == self.false

    def at_least(self, conditions: Iterable[B], most: int) -> list[B]:
        """For each n from 0 to `most`, whether n or more of the conditions hold."""
        tally = [self.true]
        for condition in conditions:
            more = [self.both(fewer, condition) for fewer in tally[:most]]
            tally[1:] = [
                *map(self.any_of, zip(tally[1:], more, strict=False)),
                *more[len(tally) - 1 :],
            ]
        return tally + [self.false] * (most + 1 - len(tally))

    def constant(self, value: int) -> Any:
        if type(value) is bool:
            return self.true if value else self.false
        return {value: self.true}

    def apply(self, op: str, operands: Sequence[Any]) -> Any:
        """One operation, on truth values and on numbers given as cases."""
        if op == "and":
            return self.all_of(operands)
        if op == "or":
            return self.any_of(operands)
        if op == "not":
            return self.not_(operands[0])
        both = self.both
        if op == "eq":
            first, second = operands
            holds = [both(x, second[n]) for n, x in first.items() if n in second]
            return self.true if len(holds) == len(first) * len(second) else self.any_of(holds)
        if op == "ite":
            sides = zip((operands[0], self.not_(operands[0])), operands[1:], strict=True)
            return self.merged((n, both(side, x)) for side, it in sides for n, x in it.items())
        pairs = [(a, b, x, y) for a, x in operands[0].items() for b, y in operands[1].items()]
        if op in OPERATIONS:
            return self.merged((OPERATIONS[op](a, b), both(x, y)) for a, b, x, y in pairs)
        ways = [(x, y) for a, b, x, y in pairs if COMPARISONS[op](a, b)]
        return self.true if len(ways) == len(pairs) else self.any_of(both(*it) for it in ways)

    def merged(self, cases: Iterable[tuple[int, B]]) -> dict[int, B]:
        """The cases of a number, with those of equal value joined and impossible ones left out."""
        ways: dict[int, list[B]] = defaultdict(list)
        for value, condition in cases:
            if not self.is_false(condition):
                ways[value].append(condition)
        return {n: self.any_of(it) if len(it) > 1 else it[0] for n, it in ways.items()}

    def value(self, root: Num) -> Any:
        """A truth value as an element of the algebra, or a number as its cases. It is kept."""
        if type(root) is not Term:
            return self.constant(root)  # type: ignore[arg-type]
        values, leaves, keep = self._values, self._leaves, self._valued.append
        if (known := values.get(id(root))) is not None:
            return known
        # A loop, not recursion: sums over a long track nest deeper than Python's stack.
        unfinished: list[tuple[Term, Iterator[Any], list[Any]]] = []
        args: Iterator[Any] = iter((root,))
        operands: list[Any] = []
        while True:
            for arg in args:
                if (known := values.get(id(arg))) is not None:
                    operands.append(known)
                elif type(arg) is not Term:
                    operands.append(self.constant(arg))
                elif arg.op in leaves:
                    operands.append(values.setdefault(id(arg), self._leaf(arg)))
                    keep(arg)
                else:
                    unfinished.append((arg, args, operands))
                    args, operands = iter(arg.args), []
                    break
            else:
                if not unfinished:
                    return operands[0]
                term, args, outer = unfinished.pop()
                known = values[id(term)] = self.apply(term.op, operands)
                keep(term)
                operands = outer
                operands.append(known)

    _leaves = frozenset(INPUTS)

    def _leaf(self, term: Term) -> Any:
        return self.unknowns[term.args[0]]


class Terms(Algebra[Bool]):
    """Splits numbers into cases, and leaves conditions as the terms that they are."""

    true, false = True, False
    _leaves = TRUTHS | {"number"}

    def all_of(self, conditions: Iterable[Bool]) -> Bool:
        return all_of(*conditions)

    def any_of(self, conditions: Iterable[Bool]) -> Bool:
        return any_of(*conditions)

    def both(self, first: Bool, second: Bool) -> Bool:
        return all_of(first, second)

    def not_(self, condition: Bool) -> Bool:
        return not_(condition)

    def is_false(self, condition: Bool) -> bool:
        return condition is False

    def declare(self, name: str, values: Iterable[int]) -> None:
        self.unknowns[name] = {value: number(name) == value for value in values}

    def _leaf(self, term: Term) -> Any:
        return term if term.op in TRUTHS else super()._leaf(term)
