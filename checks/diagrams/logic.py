"""Terms evaluated as decision diagrams."""

import mmap
import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import isqrt
from typing import Any, TypeAlias

import oxidd
from oxidd.bcdd import BCDDFunction, BCDDManager

from popcheck.checks.limits import estimate_states
from popcheck.model import Game, InputError
from popcheck.model.terms.algebra import Algebra
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import Bool, Num, Term

Diagram: TypeAlias = BCDDFunction
Cases: TypeAlias = Mapping[int, Diagram]
"""An integer: for each value, the set in which it has that value."""

_MEGABYTES_OUTSIDE, _BYTES_PER_NODE, _BYTES_PER_CACHE_ENTRY = 100, 40, 24
_SMALLEST_CACHE = 2**18
_STACK_MEGABYTES, _THREADS = 32, 4


def _require_sound_library() -> None:
    """Before 0.13, a manager placed at a freed one's address overwrites its own nodes.

    That is rare, and need not crash. A later install can downgrade the library in spite of us.
    """
    if tuple(map(int, oxidd.__version__.split(".")[:2])) < (0, 13):
        raise InputError(f"oxidd {oxidd.__version__} can give wrong answers; install 0.13 or later")


def _require_room(size: int) -> None:
    """The library aborts the process if it is refused memory, so ask for as much first."""
    try:
        mmap.mmap(-1, size + _THREADS * _STACK_MEGABYTES * 2**20).close()
    except OSError:
        raise MemoryError(
            f"the system refuses {size // 2**20:,} MB for decision diagrams"
        ) from None


class Logic(Algebra[Diagram]):
    """A diagram manager, with a meaning for each named unknown."""

    def __init__(self, nodes: int, cache: int, threads: int = 1) -> None:
        super().__init__()
        _require_sound_library()
        # Each of the library's threads would otherwise reserve 1 GiB for its stack.
        os.environ.setdefault("OXIDD_STACK_SIZE", str(_STACK_MEGABYTES * 2**20))
        _require_room(nodes * _BYTES_PER_NODE + cache * _BYTES_PER_CACHE_ENTRY)
        self.manager = BCDDManager(nodes, cache, threads)
        self.true, self.false = self.manager.true(), self.manager.false()

    @classmethod
    def sized_for(cls, game: Game, megabytes: int) -> "Logic":
        """A manager that stays within the memory. A small cache is much quicker to set up."""
        room = max(megabytes - _MEGABYTES_OUTSIDE, 1) * 2**20
        wanted = max(2 ** (isqrt(estimate_states(game)) * 16).bit_length(), _SMALLEST_CACHE)
        cache = min(wanted, 2 ** (room // (4 * _BYTES_PER_CACHE_ENTRY)).bit_length() // 2)
        return cls(min((room - cache * _BYTES_PER_CACHE_ENTRY) // _BYTES_PER_NODE, 2**30), cache)

    def new_variable(self) -> int:
        """A variable below all earlier ones."""
        return self.manager.add_vars(1)[0]

    def literal(self, variable: int, value: bool = True) -> Diagram:
        return self.manager.var(variable) if value else self.manager.not_var(variable)

    def binary(self, variables: Sequence[int], values: Iterable[int]) -> Cases:
        """An integer that takes these values, numbered in binary by these variables."""
        return {
            value: self.all_of(
                self.literal(v, bool(code >> i & 1)) for i, v in enumerate(variables)
            )
            for code, value in enumerate(values)
        }

    def new_number(self, unknown: Term, values: Sequence[int]) -> Cases:
        """Give an unknown these values, on new variables."""
        variables = [self.new_variable() for _ in range((len(values) - 1).bit_length())]
        self.unknowns[unknown.name] = cases = self.binary(variables, values)
        return cases

    def all_of(self, conditions: Iterable[Diagram]) -> Diagram:
        return self._fold(operator.and_, conditions, self.true)

    def any_of(self, conditions: Iterable[Diagram]) -> Diagram:
        return self._fold(operator.or_, conditions, self.false)

    def not_(self, condition: Diagram) -> Diagram:
        return ~condition

    def both(self, first: Diagram, second: Diagram) -> Diagram:
        return first & second

    @staticmethod
    def _fold(join: Callable[[Any, Any], Any], parts: Iterable[Diagram], unit: Diagram) -> Diagram:
        """Join neighbours in rounds: far cheaper than growing one large diagram part by part."""
        layer = list(parts) or [unit]
        while len(layer) > 1:
            layer = [*map(join, layer[::2], layer[1::2]), *layer[len(layer) & ~1 :]]
        return layer[0]

    def truth(self, condition: Bool) -> Diagram:
        diagram: Diagram = self.evaluate([condition])[0]
        return diagram

    def evaluate(self, terms: Iterable[Num]) -> list[Any]:
        """Each truth value as a `Diagram`, and each number as `Cases`. No part of them is kept."""
        return flatten(terms).run(lambda line: self.unknowns[line.name], self.apply, self.constant)
