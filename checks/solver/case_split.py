"""Comparisons with a piece that may be in its yard, split into cases. z3 is then far faster."""

from functools import cache

from popcheck.model.terms.program import Instruction, Operand, Program, Ref, ref_to
from popcheck.model.terms.values import COMPARISONS


def split_by_cases(program: Program) -> Program:
    """The same outputs, with `ite(c, yard, a) < b` as `c and yard < b or not c and a < b`."""
    instructions: list[Instruction] = []
    lines: dict[Instruction, Ref] = {}
    yards: dict[Operand, tuple[Operand, ...]] = {}

    def added(op: str, operands: tuple[Operand, ...], name: str = "") -> Ref:
        if not (ref := lines.get(line := tuple.__new__(Instruction, (op, operands, name)))):
            ref = lines[line] = ref_to(len(instructions))
            instructions.append(line)
        return ref

    def both(test: Ref, holds: Operand) -> Operand:
        return test if holds is True else holds and added("and", (test, holds))

    @cache
    def compared(op: str, left: Operand, right: Operand) -> Operand:
        if left is right or Ref not in (type(left), type(right)):
            return bool(COMPARISONS[op](0, 0) if left is right else COMPARISONS[op](left, right))
        if (side := left if left in yards else right) not in yards:
            return added(op, (left, right))
        test, *branches = yards[side]
        assert isinstance(test, Ref)
        then, otherwise = (
            compared(op, *((it, right) if side is left else (left, it))) for it in branches
        )
        first, second = both(test, then), otherwise and both(added("not", (test,)), otherwise)
        return added("or", (first, second)) if first and second else first or second

    results: list[Operand] = []
    for op, operands, name in program.instructions:
        known = tuple([results[it.line] if type(it) is Ref else it for it in operands])
        results.append(compared(op, *known) if op in COMPARISONS else added(op, known, name))
        if op == "ite" and type(known[0]) is Ref and type(known[1]) is int and known[1] < 0:
            yards[results[-1]] = known
    outputs = (results[it.line] if type(it) is Ref else it for it in program.outputs)
    return Program(tuple(instructions), tuple(outputs))
