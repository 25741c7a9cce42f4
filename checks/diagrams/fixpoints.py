"""Reachability, forwards and backwards, computed from above where that works.

Growing a set from the opening passes through huge, ragged diagrams. But nearly every sensible
position is reachable, so start from a guess at the answer and cut it down until each position
left is justified by an advance from another one. An advance raises a rank, so these
justifications cannot go in a circle: what is left is truly reachable. Then close it under all
steps. The result is exact whatever the guess; only the time depends on it. docs/exploration.md
has the proof.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from popcheck.checks.diagrams.layout import Layout
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.relation import Steps
from popcheck.model import YARD

Image = Callable[[Steps, Diagram], Diagram]
_MORE_PATIENCE = 5


@dataclass(frozen=True)
class Dynamics:
    """Steps in their three kinds, which are taken only from `live` positions."""

    layout: Layout
    advances: Mapping[int, Steps]
    """By mover."""
    standstills: Sequence[Steps]
    setbacks: Sequence[Steps]
    live: Diagram
    tick: Callable[[], None]
    patience: int
    """Rounds of cutting down, after which another way is tried."""
    raids: Callable[[], Sequence[Steps]] = tuple
    """The setbacks that raise the rank all the same."""

    def after(self, steps: Steps, positions: Diagram) -> Diagram:
        self.tick()
        return steps.after(positions & self.live)

    def before(self, steps: Steps, positions: Diagram) -> Diagram:
        self.tick()
        return steps.before(positions) & self.live

    def reachable(self, start: Diagram, guess: Diagram) -> Diagram:
        """Every position that play from `start` can reach."""
        sure = self.surely_reachable(start, guess)
        return _closure(sure, self._all_steps, self.after, self.layout.logic.true)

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

    def _justified(self, seeds: Diagram, guess: Diagram, image: Image) -> Diagram | None:
        advances = list(self.advances.values())
        sure = self._cut_down(seeds, guess, image, advances, self.patience)
        if sure is None and self.raids():
            # Where turns cannot be wasted, only captures let one player fall far behind.
            rising = [*advances, *self.raids()]
            sure = self._cut_down(seeds, guess, image, rising, self.patience * _MORE_PATIENCE)
        return sure

    def _cut_down(
        self, seeds: Diagram, guess: Diagram, image: Image, rising: Sequence[Steps], rounds: int
    ) -> Diagram | None:
        """The part of `guess` that rising steps and standstills within it connect to the seeds."""
        kept = guess | seeds
        for _ in range(rounds):
            supported = seeds
            for steps in rising:
                supported |= image(steps, kept)
            supported = _closure(supported & kept, self.standstills, image, kept)
            if supported == kept:
                return kept
            kept = supported
        return None

    @cached_property
    def _sweep(self) -> list[Steps]:
        """Advances split by origin, in order of progress: one pass takes a piece all the way."""
        sweep: list[Steps] = []
        for progress in range(YARD, self.layout.game.end + 1):
            leaves = self.layout.leaving(progress)
            sweep += (steps.where(leaves[player]) for player, steps in self.advances.items())
            if progress == YARD or len(self.advances) > 1:
                sweep += self.standstills
        return sweep

    @property
    def _all_steps(self) -> list[Steps]:
        return [*self.standstills, *self.advances.values(), *self.setbacks]


def _closure(positions: Diagram, kinds: Sequence[Steps], image: Image, within: Diagram) -> Diagram:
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
