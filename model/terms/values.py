"""Values that may be unknown: the operations that the rules are written in.

On plain integers and booleans every operation here just computes. On a `Term` it records an
expression, which a back end turns into SMT-LIB, a decision diagram or generated code.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias


class Term:
    """An operation on arguments, at least one of which is unknown."""

    __slots__ = ("args", "op")

    def __init__(self, op: str, args: tuple[Any, ...]) -> None:
        self.op = op
        self.args = args

    @property
    def name(self) -> str:
        """The name of an unknown."""
        name: str = self.args[0]
        return name

    def __bool__(self) -> NoReturn:
        raise TypeError("a rule branched on an unknown value; use ite, all_of or any_of")

    def __add__(self, other: Num) -> Num:
        return self if _is(other, 0) else Term("add", (self, other))

    __radd__ = __add__

    def __sub__(self, other: Num) -> Num:
        return self if _is(other, 0) else Term("sub", (self, other))

    def __rsub__(self, other: Num) -> Num:
        return Term("sub", (other, self))

    def __mul__(self, other: Num) -> Num:
        if _is(other, 0):
            return 0
        return self if _is(other, 1) else Term("mul", (other, self))

    __rmul__ = __mul__

    def __floordiv__(self, divisor: int) -> Num:
        """Rounding down. The divisor is a known number above 0."""
        return self if divisor == 1 else Term("div", (self, divisor))

    def __mod__(self, divisor: int) -> Num:
        return self - self // divisor * divisor

    def __eq__(self, other: Num) -> Bool:  # type: ignore[override]
        return True if self is other else Term("eq", (self, other))

    def __ne__(self, other: Num) -> Bool:  # type: ignore[override]
        return not_(self == other)

    def __lt__(self, other: Num) -> Bool:
        return self is not other and Term("lt", (self, other))

    def __le__(self, other: Num) -> Bool:
        return Term("le", (self, other))

    def __gt__(self, other: Num) -> Bool:
        return Term("lt", (other, self))

    def __ge__(self, other: Num) -> Bool:
        return self is other or Term("le", (other, self))


Num: TypeAlias = int | Term
Bool: TypeAlias = bool | Term

OPERATIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.floordiv,
    "max": lambda first, second: extreme("max", first, second),
    "min": lambda first, second: extreme("min", first, second),
}
COMPARISONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "lt": operator.lt,
    "le": operator.le,
}


def _is(value: Num, constant: int) -> bool:
    return type(value) is int and value == constant


def number(name: str) -> Term:
    """An unknown integer. Two of one name are the same unknown."""
    return Term("number", (name,))


def flag(name: str) -> Term:
    """An unknown truth value."""
    return Term("flag", (name,))


def not_(condition: Bool) -> Bool:
    if not isinstance(condition, Term):
        return not condition
    negated: Bool = condition.args[0] if condition.op == "not" else Term("not", (condition,))
    return negated


def all_of(*conditions: Bool) -> Bool:
    unknown = []
    for condition in conditions:
        if condition is False:
            return False
        if condition is not True:
            unknown.append(condition)
    if len(unknown) > 1:
        return Term("and", tuple(unknown))
    return unknown[0] if unknown else True


def any_of(*conditions: Bool) -> Bool:
    unknown = []
    for condition in conditions:
        if condition is True:
            return True
        if condition is not False:
            unknown.append(condition)
    if len(unknown) > 1:
        return Term("or", tuple(unknown))
    return unknown[0] if unknown else False


def implies(premise: Bool, conclusion: Bool) -> Bool:
    return (
        conclusion if premise is True or conclusion is True else any_of(not_(premise), conclusion)
    )


def iff(left: Bool, right: Bool) -> Bool:
    return all_of(implies(left, right), implies(right, left))


def when(premise: Bool, condition: Callable[[], Bool]) -> Bool:
    """`all_of`, without building the condition if the premise is known to be false."""
    return False if premise is False else all_of(premise, condition())


def ite(condition: Bool, then: Num, otherwise: Num) -> Num:
    if condition is True:
        return then
    if condition is False or then is otherwise:
        return otherwise
    if not isinstance(then, Term) and _is(otherwise, then):
        return otherwise
    return Term("ite", (condition, then, otherwise))


def extreme(op: str, first: Num, second: Num) -> Num:
    """The `max` or the `min` of two numbers."""
    if isinstance(first, Term) or isinstance(second, Term):
        return Term(op, (first, second))
    return max(first, second) if op == "max" else min(first, second)


def item_at(index: Num, items: Sequence[Num]) -> Num:
    """`items[index]`, for an index that is in range."""
    if not isinstance(index, Term):
        return items[index]
    if index.op == "ite":
        return ite(index.args[0], *(item_at(branch, items) for branch in index.args[1:]))
    result = items[0]
    for place, item in enumerate(items[1:], 1):
        result = ite(index == place, item, result)
    return result


def next_in(numbers: Iterable[tuple[Num, Bool]], start: Num) -> Num:
    """The least of the numbers that count and are above `start`, or else `start`."""
    best = start
    for number, counts in numbers:
        is_nearer = any_of(best == start, number < best)
        best = ite(all_of(counts, number > start, is_nearer), number, best)
    return best


def by_branches(test: Callable[[Num], Bool], value: Num) -> Bool:
    """`test(value)`, applied to each branch of an `ite`, where it can often be decided at once."""
    if not isinstance(value, Term) or value.op != "ite":
        return test(value)
    condition, first, second = value.args
    then, otherwise = by_branches(test, first), by_branches(test, second)
    if then is otherwise:
        return then
    if otherwise is False:
        return all_of(condition, then)
    return any_of(all_of(condition, then), all_of(not_(condition), otherwise))


def possible_values(value: Num, depth: int = 6) -> set[int] | None:
    """A set that holds every value of a short choice among numbers, or None for any other term."""
    if not isinstance(value, Term):
        return {value}
    if not depth or (value.op != "ite" and value.op not in OPERATIONS):
        return None
    first = possible_values(value.args[-2], depth - 1)
    if not first or not (second := possible_values(value.args[-1], depth - 1)):
        return None
    if value.op == "ite":
        return first | second
    return {OPERATIONS[value.op](a, b) for a in first for b in second}


def between(low: Num, value: Num, high: Num) -> Bool:
    """Whether `low <= value <= high`."""
    return all_of(low <= value, value <= high)


def total(values: Iterable[Num]) -> Num:
    result: Num = 0
    for value in values:
        result = result + value
    return result


def count(conditions: Iterable[Bool]) -> Num:
    return total(ite(condition, 1, 0) for condition in conditions)


def count_distinct(numbers: Iterable[tuple[Num, Bool]]) -> Num:
    """How many different values are among the numbers that count.

    The term treats all unknown numbers alike, so that a proof can use their symmetry.
    """
    known, unknown = dict[int, Bool](), list[tuple[Term, Bool]]()
    for value, counts in numbers:
        if not isinstance(value, Term):
            known[value] = any_of(known.get(value, False), counts)
        elif counts is not False:
            unknown.append((value, counts))
    # Each group of the unknown numbers, with whether they all count and have new values.
    groups: list[tuple[tuple[Term, ...], Bool]] = [((), True)]
    for value, counts in unknown:
        is_new = all_of(counts, *(implies(it, value != at) for at, it in known.items()))
        groups += [
            ((*members, value), all_of(holds, is_new, *(value != it for it in members)))
            for members, holds in groups
        ]
    sizes = range(1, len(unknown) + 1)
    at_least = (any_of(*(it for members, it in groups if len(members) == n)) for n in sizes)
    return count([*known.values(), *at_least])


MEANINGS: Mapping[str, Callable[..., Any]] = {
    **OPERATIONS,
    **COMPARISONS,
    "and": all_of,
    "or": any_of,
    "not": not_,
    "ite": ite,
}
"""Every operation of a term, as a function on values that may be unknown."""
