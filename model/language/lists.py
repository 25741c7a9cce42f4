"""Lists and paths whose members may be unknown, and what a rule can ask of them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

from popcheck.model.language.vocabulary import Kind
from popcheck.model.terms.values import Bool, Num, all_of, any_of, extreme, ite, not_, total

Members: TypeAlias = Iterable[tuple[Any, Bool]]
"""Each item that may be in a list, with whether it is."""


class Stretch(NamedTuple):
    """If `counts`, the cells strictly between two of the mover's progresses. A path has several."""

    low: Num
    high: Num
    counts: Bool = True
    laps: bool = False
    """Whether it keeps to the track where the lane turns off."""


def has_number(numbers: Members, wanted: Num) -> Bool:
    return any_of(*(all_of(counts, wanted == number) for number, counts in numbers))


def has_cell(path: Iterable[Stretch], progress: Num) -> Bool:
    return any_of(*(all_of(s.counts, s.low < progress, progress < s.high) for s in path))


def _any(truths: Members) -> Bool:
    cases = []
    for truth, counts in truths:
        if truth is not False:
            if (case := all_of(counts, truth)) is True:
                return True
            cases.append(case)
    return any_of(*cases)


def _all(truths: Members) -> Bool:
    return not_(_any((not_(truth), counts) for truth, counts in truths))


def _count(truths: Members) -> Num:
    return total(ite(all_of(counts, truth), 1, 0) for truth, counts in truths)


def _sum(numbers: Members) -> Num:
    return total(ite(counts, number, 0) for number, counts in numbers)


def _extreme(op: str, opposite: str, numbers: Members) -> Num:
    """The `max` or `min` of a list. As in a spreadsheet, that of no numbers is 0."""
    members = [(number, counts) for number, counts in numbers if counts is not False]
    if not members:
        return 0
    # A number that is not in the list is replaced by one that cannot beat any other.
    worst = reduce(partial(extreme, opposite), (number for number, _ in members))
    best = reduce(partial(extreme, op), (ite(counts, number, worst) for number, counts in members))
    return ite(any_of(*(counts for _, counts in members)), best, 0)


SUMMARIES: Mapping[str, tuple[Kind, Kind, Callable[[Members], Num]]] = {
    "any": (Kind.TRUTH, Kind.TRUTH, _any),
    "all": (Kind.TRUTH, Kind.TRUTH, _all),
    "count": (Kind.NUMBER, Kind.TRUTH, _count),
    "sum": (Kind.NUMBER, Kind.NUMBER, _sum),
    "max": (Kind.NUMBER, Kind.NUMBER, partial(_extreme, "max", "min")),
    "min": (Kind.NUMBER, Kind.NUMBER, partial(_extreme, "min", "max")),
}
"""Each with the kind of its result, and that of its items."""
