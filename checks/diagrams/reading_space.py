"""Sets of combinations of readings, as decision diagrams."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from popcheck.checks.diagrams.logic import Diagram, Logic
from popcheck.model import Readings
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import Choices
from popcheck.model.terms.values import Bool, all_of, any_of

Changes: TypeAlias = Mapping[str, str]
"""Readings for some of the questions."""


class ReadingSpace:
    """Every combination of `choices`. Nearness is counted in changes from `base`."""

    def __init__(self, choices: Choices, base: Readings) -> None:
        self.logic = logic = Logic(2**22, 2**16)
        self.choices, self.base = choices, base
        self._is: dict[str, dict[str, Diagram]] = {}
        self._bits: dict[str, Diagram] = {}
        for question, among in choices.items():
            first = logic.manager.num_vars()
            places = [choices.rules.of_play[question].index(reading) for reading in among]
            cases = logic.new_number(reading_number(question), places)
            if len(among) > 1:
                self._is[question] = dict(zip(among, cases.values(), strict=True))
                bits = range(first, logic.manager.num_vars())
                self._bits[question] = logic.all_of(map(logic.literal, bits))
        self.every = logic.all_of(logic.any_of(cases.values()) for cases in self._is.values())
        self.none = logic.false
        self._variables = logic.manager.num_vars()
        changed = [~cases[base[question]] for question, cases in self._is.items()]
        self._at_least = logic.at_least(changed, len(changed) + 1)
        self._conditions: dict[tuple[Diagram, int], Bool] = {}

    def where(self, condition: Bool) -> Diagram:
        """The combinations under which a condition holds, if only readings are unknown in it."""
        return self.every & self.logic.truth(condition)

    def including(self, readings: Changes) -> Diagram:
        cases = (self._is[q][r] for q, r in readings.items() if q in self._is)
        return self.every & self.logic.all_of(cases)

    def has(self, combinations: Diagram, readings: Readings) -> bool:
        return (combinations & self.including(readings)).satisfiable()

    def count(self, combinations: Diagram) -> int:
        variables = self.logic.manager.num_vars()
        return (combinations & self.every).sat_count(variables) >> variables - self._variables

    def near(self, most_changes: int) -> Diagram:
        return self.every & ~self._at_least[min(most_changes + 1, len(self._at_least) - 1)]

    def nearest(self, combinations: Diagram) -> Readings:
        """One of a set's combinations with the fewest changes."""
        rings = (combinations & self.every & ~more for more in self._at_least[1:])
        chosen, changes = next(ring for ring in rings if ring.satisfiable()), {}
        for question, cases in self._is.items():
            changes[question] = next(
                r for r, case in cases.items() if (chosen & case).satisfiable()
            )
            chosen &= cases[changes[question]]
        return self.base.replace(changes)

    def smallest_sets(self, combinations: Diagram, among: Diagram | None = None) -> list[Changes]:
        """Sets of readings that describe the combinations, or those of them in `among`.

        Every combination that holds a set is one of them, and that is not so of any part of the
        set. Each of them holds a set, and none of the sets can be left out.
        """
        wanted = left = combinations & self.every & (combinations if among is None else among)
        found: list[Changes] = []
        while left.satisfiable():
            found.append(self._widest(self.nearest(left), combinations))
            left &= ~self.including(found[-1])
        for readings in found[::-1]:
            others = (self.including(other) for other in found if other is not readings)
            if not (wanted & ~self.logic.any_of(others)).satisfiable():
                found.remove(readings)
        return found

    def _widest(self, readings: Readings, combinations: Diagram) -> Changes:
        kept = {question: readings[question] for question in self._is}
        for question in sorted(kept, key=lambda q: readings[q] != self.base[q]):
            rest = {q: reading for q, reading in kept.items() if q != question}
            if not (self.including(rest) & ~combinations).satisfiable():
                kept = rest
        return kept

    def condition(self, combinations: Diagram, decided: int = 0) -> Bool:
        """The set as a condition on the unknown readings. The inverse of `where`."""
        if not combinations.satisfiable() or decided == len(self._is):
            return combinations.satisfiable()
        if (combinations, decided) not in self._conditions:
            question = list(self._is)[decided]
            ways: dict[Diagram, list[Bool]] = {}
            for reading, case in self._is[question].items():
                is_chosen = self.choices.rules.are({question: reading})
                rest = (combinations & case).exists(self._bits[question])
                ways.setdefault(rest, []).append(is_chosen)
            self._conditions[combinations, decided] = any_of(
                *(
                    all_of(len(ways) == 1 or any_of(*chosen), self.condition(rest, decided + 1))
                    for rest, chosen in ways.items()
                )
            )
        return self._conditions[combinations, decided]

    def around(self, readings: Readings) -> Diagram:
        """These readings, and all that differ from them in one."""
        changes = ({}, *self.neighbours(readings))
        return self.logic.any_of(self.including({**readings, **change}) for change in changes)

    def neighbours(self, readings: Readings) -> Iterator[Changes]:
        """Each change of one reading."""
        for question, cases in self._is.items():
            yield from ({question: other} for other in cases if other != readings[question])
