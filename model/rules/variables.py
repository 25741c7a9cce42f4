"""A game's variables: what its rules remember from one pop to the next."""

from typing import NamedTuple

from popcheck.model.position import Memory
from popcheck.model.rules.readings import Choices
from popcheck.model.terms.values import Num, number


class Variable(NamedTuple):
    """A whole number from 0 to `most`, which is 0 when the game opens."""

    name: str
    most: int
    """0 if no rule that may be in force sets it."""
    lasts: bool
    """Whether it keeps its value when the turn passes. Otherwise it goes back to 0."""

    @property
    def symbol(self) -> str:
        """Its name in generated code."""
        return self.name if self.name in Memory._fields else f"counter_{self.name}"

    @property
    def unknown(self) -> Num:
        return number(self.symbol) if self.most else 0


def variables_of(choices: Choices, pieces: int) -> tuple[Variable, ...]:
    """One for each of `Rules.counters`, in that order."""
    found = {name: Variable(name, 0, False) for name in choices.rules.counters}
    for guarded in choices.with_key("next"):
        formula = guarded.source.formula
        name, most, lasts = found[formula.counter]
        found[name] = Variable(name, max(most, formula.most(pieces)), lasts or formula.lasts)
    return tuple(found.values())
