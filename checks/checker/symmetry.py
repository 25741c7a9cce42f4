"""Symmetry reduction: of cases that differ only in the names of their unknowns, one is enough."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from popcheck.model.terms.program import Program, flatten
from popcheck.model.terms.values import Bool, Term, all_of

_IDEMPOTENT = ("and", "or", "max", "min")


def representatives(given: Bool, cases: Sequence[Bool], renaming: Mapping[str, str]) -> list[Bool]:
    """Some of the cases, such that if `given` and any case can be true, so can one of these.

    `renaming` permutes some unknowns. No symmetry is assumed: a case is left out only if renaming
    turns a kept one into it, term for term, and leaves `given` as it is.
    """
    if sorted(renaming) != sorted(renaming.values()):
        raise ValueError("the renaming must be a permutation")
    if len(cases := [it for it in cases if it is not False]) < 2:
        return [*cases]
    program, shapes = flatten([given, *cases]), _Shapes()
    (before, *own), (after, *renamed) = (shapes.of(program, it) for it in ({}, renaming))
    image = dict(zip(own, renamed, strict=True)) if before == after else {}
    kept, covered = list[Bool](), set[int]()
    for case, shape in zip(cases, own, strict=True):
        if shape not in covered:
            kept.append(case)
        while shape not in covered:
            covered.add(shape)
            shape = image.get(shape, shape)
    return kept


def symmetric_part(given: Bool, renaming: Mapping[str, str]) -> Bool:
    """Those conjuncts of `given` that renaming only turns into each other."""
    parts, conjuncts = [given], list[Bool]()
    for part in parts:
        if isinstance(part, Term) and part.op == "and":
            parts += part.args
        else:
            conjuncts.append(part)
    program, shapes = flatten(conjuncts), _Shapes()
    own, renamed = (shapes.of(program, it) for it in ({}, renaming))
    image = dict(zip(own, renamed, strict=True))
    while lost := [shape for shape in image if image[shape] not in image]:
        for shape in lost:
            del image[shape]
    return all_of(*(it for it, shape in zip(conjuncts, own, strict=True) if shape in image))


class _Shapes:
    """Numbers terms, so that two have one number only if they differ in order and grouping."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, Hashable], int] = {}
        self._shapes: list[tuple[str, Any]] = []

    def of(self, program: Program, renaming: Mapping[str, str]) -> list[int]:
        return program.run(
            lambda line: self._number(line.op, renaming.get(line.name, line.name)),
            self._applied,
            lambda constant: self._number("constant", repr(constant)),
        )

    def _applied(self, op: str, operands: list[int]) -> int:
        if op in _IDEMPOTENT or op == "add":
            inner = [(self._shapes[it], it) for it in operands]
            operands = [n for (kind, args), it in inner for n in (args if kind == op else (it,))]
            return self._number(op, tuple(sorted(operands if op == "add" else set(operands))))
        return self._number(op, tuple(sorted(operands) if op in ("eq", "mul") else operands))

    def _number(self, op: str, arguments: Hashable) -> int:
        if (number := self._numbers.get(shape := (op, arguments))) is None:
            number = self._numbers[shape] = len(self._shapes)
            self._shapes.append(shape)
        return number
