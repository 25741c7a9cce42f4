"""Sets of combinations of readings, as decision diagrams."""

from collections.abc import Mapping

from popcheck.checks.diagrams.logic import Diagram, Logic
from popcheck.model import QUESTIONS, Readings
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.scene import reading_number


class ReadingSpace:
    """Sets of combinations of readings."""

    def __init__(self, choices: Choices) -> None:
        self.logic, self.choices = Logic(2**22, 2**16), choices
        self._is: dict[str, dict[str, Diagram]] = {}
        for question, among in choices.items():
            places = [QUESTIONS[question].index(reading) for reading in among]
            cases = self.logic.new_number(reading_number(question), places)
            self._is[question] = dict(zip(among, cases.values(), strict=True))
        self.every = self.logic.all_of(self.logic.any_of(c.values()) for c in self._is.values())
        self._variables = self.logic.manager.num_vars()

    def including(self, readings: Mapping[str, str]) -> Diagram:
        return self.every & self.logic.all_of(self._is[q][r] for q, r in readings.items())

    def has(self, combinations: Diagram, readings: Readings) -> bool:
        return (combinations & self.including(readings)).satisfiable()

    def count(self, combinations: Diagram) -> int:
        variables = self.logic.manager.num_vars()
        return (combinations & self.every).sat_count(variables) >> variables - self._variables

    def near(self, base: Readings, most_changes: int) -> Diagram:
        return self.every & ~self.logic.at_least(self._changed(base), most_changes + 1)[-1]

    def _changed(self, base: Readings) -> list[Diagram]:
        return [~cases[base[question]] for question, cases in self._is.items()]

    def smallest_changes(self, combinations: Diagram, base: Readings) -> list[dict[str, str]]:
        """The sets of changes to `base` that land in the set and have no subset that does."""
        found, left, changed = [], combinations & self.every, self._changed(base)
        for too_many in self.logic.at_least(changed, len(changed) + 1)[1:]:
            while (chosen := left & ~too_many).satisfiable():
                changes = {}
                for question, cases in self._is.items():
                    reading = next(r for r, case in cases.items() if (chosen & case).satisfiable())
                    chosen &= cases[reading]
                    if reading != base[question]:
                        changes[question] = reading
                found.append(changes)
                left &= ~self.including(changes)
        return found
