"""Exact reachability on decision diagrams, forwards and backwards, with the help of a guess.

Growing a set from the opening passes through huge, ragged diagrams. But nearly every sensible
position is reachable, so a search may offer a set in which each position is *justified*: a seed,
or one rising step from another position of the set. A rising step raises a rank, so
justifications cannot go in a circle, and all of the set is truly reached. It is then closed under
all steps. The result is exact whatever is offered; only the time depends on that.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from popcheck.checks.conformance.comparison import DisagreementError
from popcheck.checks.diagrams.layout import Layout
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.relation import StepRelation
from popcheck.model import YARD

Image = Callable[[StepRelation, Diagram], Diagram]
Search = Callable[["Dynamics", Diagram, Diagram, Image], tuple[Diagram, bool] | None]
"""Given seeds and a guess: a set that seems justified, and whether it needs rising captures."""


@dataclass(frozen=True)
class Dynamics:
    """Steps in their three kinds, which are taken only from `live` positions."""

    layout: Layout
    advances: Mapping[int, StepRelation]
    """By mover."""
    standstills: Sequence[StepRelation]
    others: Sequence[StepRelation]
    live: Diagram
    tick: Callable[[], None]
    search: Search
    rising_captures: Callable[[], Sequence[StepRelation]] = tuple
    """Those of `others` that raise the rank all the same."""

    def after(self, steps: StepRelation, positions: Diagram) -> Diagram:
        self.tick()
        return steps.after(positions & self.live)

    def before(self, steps: StepRelation, positions: Diagram) -> Diagram:
        self.tick()
        return steps.before(positions) & self.live

    def reachable(self, start: Diagram, guess: Diagram) -> Diagram:
        """Every position that play from `start` can reach."""
        sure = self.surely_reachable(start, guess)
        found = _closure(sure, self._all_steps, self.after, self.layout.logic.true)
        outside = [start, *(self.after(steps, found) for steps in self._all_steps)]
        if any((it & ~found).satisfiable() for it in outside):
            problem = "a step leaves the set that was taken for the reachable positions"
            raise DisagreementError("the decision diagrams", problem, self.layout.game, None)
        return found

    def surely_reachable(self, start: Diagram, guess: Diagram) -> Diagram:
        """Positions of `guess` that play from `start` reaches while the rank never falls."""
        sure = self._justified(start, guess, self.after)
        return _closure(start, self._sweep, self.after, guess | start) if sure is None else sure

    def leading_to(self, goal: Diagram, guess: Diagram, within: Diagram) -> Diagram:
        """The positions of `within`, which no step leaves, from which `goal` can be reached."""
        goal, guess = goal & within, guess & within
        sure = self._justified(goal, guess, self.before)
        if sure is None:
            sure = _closure(goal, self._sweep[::-1], self.before, guess | goal)
        return within & ~self.avoiding(sure, within)

    def avoiding(self, goal: Diagram, within: Diagram) -> Diagram:
        """The rest of `within`, without a guess: quick if few positions lie outside `goal`."""
        rest = within & ~goal
        while rest.satisfiable():
            before = rest
            for steps in self._all_steps:
                rest &= ~self.before(steps.where(rest), within & ~rest)
            if rest == before:
                break
        return rest

    def supported(
        self, seeds: Diagram, kept: Diagram, image: Image, with_captures: bool
    ) -> Diagram:
        """The part of `kept` that is a seed or a rising step from `kept`, or a standstill on."""
        for steps in (*self.advances.values(), *(self.rising_captures() if with_captures else ())):
            seeds |= image(steps, kept)
        return _closure(seeds & kept, self.standstills, image, kept)

    def _justified(self, seeds: Diagram, guess: Diagram, image: Image) -> Diagram | None:
        """What the search offers, with the seeds, if every position of it is justified."""
        if (offer := self.search(self, seeds, guess, image)) is None:
            return None
        kept, with_captures = offer
        return kept | seeds if self.supported(seeds, kept, image, with_captures) == kept else None

    @cached_property
    def _sweep(self) -> list[StepRelation]:
        """Advances split by origin, in order of progress: one pass takes a piece all the way."""
        sweep: list[StepRelation] = []
        for progress in range(YARD, self.layout.game.end + 1):
            leaves = self.layout.leaving(progress)
            sweep += (steps.where(leaves[player]) for player, steps in self.advances.items())
            if progress == YARD or len(self.advances) > 1:
                sweep += self.standstills
        return sweep

    @property
    def _all_steps(self) -> list[StepRelation]:
        return [*self.standstills, *self.advances.values(), *self.others]


def _closure(
    positions: Diagram, kinds: Sequence[StepRelation], image: Image, within: Diagram
) -> Diagram:
    """`positions`, with all that these steps connect to them inside `within`."""
    done: list[Diagram | None] = [None] * len(kinds)
    unchanged_for = index = 0
    while unchanged_for < len(kinds) and positions != within:
        source, earlier = positions, done[index]
        if earlier is not None:
            source = min(positions & ~earlier, positions, key=Diagram.node_count)
        grown = positions | (image(kinds[index], source) & within)
        unchanged_for = unchanged_for + 1 if grown == positions else 0
        done[index], positions, index = positions, grown, (index + 1) % len(kinds)
    return positions
