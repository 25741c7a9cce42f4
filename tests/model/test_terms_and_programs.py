"""An expression means the same on integers as it does recorded, flattened and printed."""

import operator
from itertools import product

import pytest

from popcheck.model.compiled import _PYTHON
from popcheck.model.rules import viewpoint
from popcheck.model.terms import values
from popcheck.model.terms.program import as_source, flatten
from popcheck.model.terms.values import flag, number

NUMBERS, TRUTHS = (-1, 0, 1, 2), (False, True)
OPERATORS = ("add", "sub", "mul", "eq", "ne", "lt", "le", "gt", "ge")
# An operation, what it should mean, and the values of each argument.
OPERATIONS = {
    **{name: (getattr(operator, name),) * 2 + (NUMBERS, NUMBERS) for name in OPERATORS},
    "no": (values.not_, operator.not_, TRUTHS),
    "no no": (lambda a: values.not_(values.not_(a)), bool, TRUTHS),
    "all_of": (values.all_of, lambda *each: all(each), TRUTHS, TRUTHS, TRUTHS),
    "any_of": (values.any_of, lambda *each: any(each), TRUTHS, TRUTHS, TRUTHS),
    "implies": (values.implies, operator.le, TRUTHS, TRUTHS),
    "iff": (values.iff, operator.eq, TRUTHS, TRUTHS),
    "when": (lambda a, b: values.when(a, lambda: b), operator.and_, TRUTHS, TRUTHS),
    "ite": (values.ite, lambda a, b, c: b if a else c, TRUTHS, NUMBERS, NUMBERS),
    "between": (values.between, lambda a, b, c: a <= b <= c, NUMBERS, NUMBERS, NUMBERS),
    "count": (lambda *each: values.count(each), operator.add, TRUTHS, TRUTHS),
    "count_distinct": (
        lambda a, b, c, d: values.count_distinct([(a, True), (b, d), (c, True)]),
        lambda a, b, c, d: len({a, c, b if d else a}),
        *(NUMBERS, NUMBERS, NUMBERS, TRUTHS),
    ),
    "same": (lambda a: a == a, lambda a: True, NUMBERS),
}


def run(term, inputs):
    definitions, (output,) = as_source(flatten([term]), _PYTHON, str)
    scope = dict(inputs)
    for name, text, _ in definitions:
        scope[name] = eval(text, scope)
    return eval(output, scope)


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_means_the_same_whichever_arguments_are_unknown(name):
    operation, meaning, *domains = OPERATIONS[name]
    for given, hidden in product(product(*domains), product(TRUTHS, repeat=len(domains))):
        inputs = dict(zip("abcd", given, strict=False))
        arguments = [
            (flag if type(value) is bool else number)(letter) if unknown else value
            for (letter, value), unknown in zip(inputs.items(), hidden, strict=True)
        ]
        assert run(operation(*arguments), inputs) == meaning(*given), (given, hidden)


def test_a_rule_cannot_branch_on_an_unknown():
    with pytest.raises(TypeError, match="branched"):
        bool(number("a") < 3)
    with pytest.raises(TypeError, match="unknown"):
        viewpoint.known(number("a"))


def test_equal_operations_are_computed_once():
    program = flatten([values.any_of(number("a") + 1 < 5, flag("b")), number("a") + 1 < 5])
    assert [line.op for line in program.instructions] == ["number", "add", "lt", "flag", "or"]
    assert [(line.name, line.is_truth) for line in program.inputs] == [("a", False), ("b", True)]
    assert as_source(program, _PYTHON, str) == (
        [("t0", "((a + 1) < 5)", True)],
        ["(b or t0)", "t0"],
    )


def test_a_sum_deeper_than_pythons_stack_still_runs():
    assert run(values.total([number("a")] * 3000), {"a": 2}) == 6000
