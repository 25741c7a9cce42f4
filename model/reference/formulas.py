"""The value of a formula. Formulas arrive type-checked, so nothing is validated here."""

import ast
import operator
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

from popcheck.model.language.syntax import parse

# What each word stands for: a number, a truth, a piece, a list or a function.
Words = dict[str, Any]
Meaning = Callable[[Words], Any]

# As in Python, // rounds down and % takes the sign of the divisor. + also joins two lists.
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}

# In a list of pieces or numbers, every item counts as true.
BUILT_IN: Words = {
    "true": True,
    "false": False,
    "TRUE": True,
    "FALSE": False,
    "any": lambda items: any(item is not False for item in items),
    "all": lambda items: all(item is not False for item in items),
    "count": lambda items: sum(item is not False for item in items),
    "sum": sum,
    "min": lambda first, *more: min((first, *more) if more else first, default=0),
    "max": lambda first, *more: max((first, *more) if more else first, default=0),
    "both": operator.add,
    "next_in": lambda items, n: int(min((item for item in items if item > n), default=n)),
}


@lru_cache(maxsize=1024)
def meaning_of(text: str) -> Meaning:
    return meaning(parse(text))


def meaning(formula: ast.expr) -> Meaning:
    """Gives the formula's value as a function of the words, so that its tree is read only once."""
    match formula:
        case ast.Name(name):
            return operator.itemgetter(name)
        case ast.Constant(value):
            return lambda words: value
        case ast.Attribute(owner, name):
            of = meaning(owner)  # the marks, or a piece
            return lambda words: it[name] if isinstance(it := of(words), dict) else it.word(name)
        case ast.Call(function, arguments):
            called, given = meaning(function), [*map(meaning, arguments)]
            return lambda words: called(words)(*[each(words) for each in given])
        case ast.BoolOp(sign, parts):
            return reduce(_both if isinstance(sign, ast.And) else _either, map(meaning, parts))
        case ast.UnaryOp(sign, operand):
            apply, it = OPERATORS[type(sign)], meaning(operand)
            return lambda words: apply(it(words))
        case ast.BinOp(left, sign, right):
            return _binary(left, sign, right)
        case ast.Compare(first, signs, rest):
            return reduce(_both, map(_binary, [first, *rest], signs, rest))
        case ast.IfExp(condition, then, otherwise):
            test, yes, no = meaning(condition), meaning(then), meaning(otherwise)
            return lambda words: yes(words) if test(words) else no(words)
        case ast.List(items) | ast.Tuple(items):
            listed = [*map(meaning, items)]
            return lambda words: [item(words) for item in listed]
        case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
            return _loop(meaning(item), loop)
    raise NotImplementedError(ast.unparse(formula))


def _both(first: Meaning, second: Meaning) -> Meaning:
    return lambda words: first(words) and second(words)


def _either(first: Meaning, second: Meaning) -> Meaning:
    return lambda words: first(words) or second(words)


def _binary(left: ast.expr, sign: ast.AST, right: ast.expr) -> Meaning:
    apply, first, second = OPERATORS[type(sign)], meaning(left), meaning(right)
    return lambda words: apply(first(words), second(words))


def _loop(item: Meaning, loop: ast.comprehension) -> Meaning:
    assert isinstance(loop.target, ast.Name)
    name, source = loop.target.id, meaning(loop.iter)
    is_kept = reduce(_both, map(meaning, loop.ifs)) if loop.ifs else None

    def values(words: Words) -> list[Any]:
        found = []
        for each in source(words):
            inner = words | {name: each}
            if is_kept is None or is_kept(inner):
                found.append(item(inner))
        return found

    return values
