"""A program cut into sections, so that a game can skip the rules of readings that it lacks.

A *setting* gives values to some of the inputs. A set of settings is the bits of an integer, and
the bits beyond the last setting stand for any other values.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from popcheck.model.terms.program import Operand, Program, Ref
from popcheck.model.terms.values import MEANINGS

_EVERY, _SHORTEST_SKIP = -1, 6
_Known: TypeAlias = Mapping[int, int]
"""For some values of a result, the settings that give it that value whatever else is given."""


class Section(NamedTuple):
    needed_by: int
    """Under any other setting, no output depends on what its lines come to."""
    lines: list[int]

    @property
    def is_worth_skipping(self) -> bool:
        return self.needed_by != _EVERY and len(self.lines) >= _SHORTEST_SKIP


def sections_of(program: Program, settings: Sequence[Mapping[str, int]]) -> list[Section]:
    """Every line once, and after those that it uses."""
    sections, placed = list[Section](), list[int]()
    places = defaultdict[int, list[int]](list)
    for line, needed_by in enumerate(_needs(program, settings)):
        operands = program.instructions[line].operands
        earliest = max([placed[it.line] for it in operands if type(it) is Ref], default=0)
        if not places[needed_by] or places[needed_by][-1] < earliest:
            places[needed_by].append(len(sections))
            sections.append(Section(needed_by, []))
        placed.append(places[needed_by][-1])
        sections[placed[-1]].lines.append(line)
    return sections


def _needs(program: Program, settings: Sequence[Mapping[str, int]]) -> list[int]:
    """For each line, the settings under which an output may depend on it."""
    known = list[_Known]()

    def known_of(operand: Operand) -> _Known:
        return known[operand.line] if isinstance(operand, Ref) else {operand: _EVERY}

    for op, operands, name in program.instructions:
        found = defaultdict[int, int](int)
        if operands:
            _propagate(op, [*map(known_of, operands)], found)
        for bit, setting in enumerate(() if operands else settings):
            if name in setting:
                found[setting[name]] |= 1 << bit
        known.append({value: among for value, among in found.items() if among})

    needs = [0] * len(known)
    for output in program.outputs:
        if isinstance(output, Ref):
            needs[output.line] = _EVERY
    for line in reversed(range(len(known))):
        op, operands, _ = program.instructions[line]
        for operand, idle in zip(operands, _idle(op, [*map(known_of, operands)]), strict=True):
            if isinstance(operand, Ref):
                needs[operand.line] |= needs[line] & ~idle
    return needs


def _propagate(op: str, operands: Sequence[_Known], found: defaultdict[int, int]) -> None:
    if not any(operands):
        return
    if op in ("and", "or"):
        decisive = op == "or"
        found[not decisive] = _EVERY
        for it in operands:
            found[decisive] |= it.get(decisive, 0)
            found[not decisive] &= it.get(not decisive, 0)
    elif op == "ite":
        test, then, otherwise = operands
        for is_true, branch in ((True, then), (False, otherwise)):
            for value, among in branch.items():
                found[value] |= among & test.get(is_true, 0)
    else:
        for values in product(*operands):
            among = _EVERY
            for value, it in zip(values, operands, strict=True):
                among &= it[value]
            found[MEANINGS[op](*values)] |= among


def _idle(op: str, operands: Sequence[_Known]) -> list[int]:
    """For each operand, the settings under which another one makes it irrelevant."""
    if op == "ite":
        return [0, operands[0].get(False, 0), operands[0].get(True, 0)]
    if op not in ("and", "or"):
        return [0] * len(operands)
    decided, first_to_decide = 0, []
    for it in operands:
        first_to_decide.append(it.get(op == "or", 0) & ~decided)
        decided |= first_to_decide[-1]
    return [decided & ~own for own in first_to_decide]
