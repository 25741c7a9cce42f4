"""Steps from known positions, each with the combinations of readings that allow it."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.liveness.family import Family
from popcheck.model import Position, Replay
from popcheck.model.position import awaits_a_bonus
from popcheck.model.rules import viewpoint
from popcheck.model.rules.state import Transition
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.values import Num, Term

_LARGEST_TRAP = 100


class Edge(NamedTuple):
    outcome: Position
    ends_turn: bool
    combinations: Diagram


def _value_in(values: Mapping[int, int], term: Num) -> int:
    return values[id(term)] if isinstance(term, Term) else term


def _unknowns_of(step: Transition) -> list[Term]:
    """The parts of its outcome that depend on the readings."""
    parts = step.again, step.won, step.next_player, *step.memory, *(p.progress for p in step.pieces)
    return [it for it in parts if isinstance(it, Term)]


class FamilyGraph:
    """The graph of all of a family's games at once, built as far as it is asked about."""

    def __init__(self, family: Family) -> None:
        self.family, self._space = family, family.space
        self._known: dict[tuple[Position, int], list[Edge]] = {}
        # The pops of a position are asked about together, and share what its state keeps.
        self._state_at = lru_cache(1)(partial(viewpoint.state_at, family.board, family.choices))

    def after(self, position: Position, pop: int) -> list[Edge]:
        if (position, pop) not in self._known:
            self._known[position, pop] = self._edges(position, pop)
        return self._known[position, pop]

    def _edges(self, position: Position, pop: int) -> list[Edge]:
        state = self._state_at(position)
        transitions = successors_of(state, pop).transitions
        rows = [_unknowns_of(it) for it in transitions]
        roots = (
            it for step, row in zip(transitions, rows, strict=True) for it in (step.guard, *row)
        )
        values, edges = iter(self._space.logic.evaluate(roots)), []
        for transition, row in zip(transitions, rows, strict=True):
            allowed = next(values) & self.family.members
            ways = [(tuple[int, ...](), allowed)] if allowed.satisfiable() else []
            for it in islice(values, len(row)):
                cases = it if isinstance(it, Mapping) else {1: it, 0: ~it}
                ways = [
                    ((*so_far, value), both)
                    for so_far, where in ways
                    for value, case in cases.items()
                    if (both := where & case).satisfiable()
                ]
            for known, where in ways:
                value = partial(_value_in, dict(zip(map(id, row), known, strict=True)))
                outcome = viewpoint.position_after(state, transition, position.turn, value)
                edges.append(Edge(outcome, not value(transition.again), where))
        return edges

    def allowing(self, replay: Replay) -> Diagram:
        """The members under which this very game is legal."""
        allowed = self.family.members
        outcomes = [*(step.position for step in replay.steps), replay.end][1:]
        for step, outcome in zip(replay.steps, outcomes, strict=True):
            allowed &= self.allowing_step(*step, outcome)
        return allowed

    def allowing_step(self, position: Position, pop: int, outcome: Position) -> Diagram:
        """The members under which a pop and its bonus moves can have this outcome."""
        none = self._space.none
        reached, waiting = {position: self.family.members}, [position]
        allowed = none
        for here in waiting:
            for after, _, combinations in self.after(here, pop):
                if after == outcome:
                    allowed |= reached[here] & combinations
                elif awaits_a_bonus(after) and self.family.game.goes_on(after):
                    before = reached.get(after, none)
                    reached[after] = before | (reached[here] & combinations)
                    waiting += [after] if reached[after] != before else []
        return allowed

    def stalled(self, start: Position, among: Diagram) -> Diagram:
        """Those of `among` under which no run of pops from here ends the turn."""
        return self._confined(start, among, lambda edge: edge.ends_turn)

    def jammed(self, start: Position, among: Diagram) -> Diagram:
        """Those under which all that can follow has been listed, and holds no win."""
        progress = sum(map(sum, start.pieces))
        return self._confined(
            start,
            among,
            lambda e: e.outcome.winner is not None or sum(map(sum, e.outcome.pieces)) > progress,
        )

    def _confined(
        self, start: Position, among: Diagram, escapes: Callable[[Edge], bool]
    ) -> Diagram:
        confined, none = among & self.family.members, self._space.none
        reached, waiting = {start: confined}, [start]
        while waiting:
            position = waiting.pop(0)
            if len(reached) > _LARGEST_TRAP:
                confined &= ~reached[position]
            for pop in self.family.board.faces:
                if not (here := reached[position] & confined).satisfiable():
                    break
                for edge in self.after(position, pop):
                    taken, before = here & edge.combinations, reached.get(edge.outcome, none)
                    if escapes(edge):
                        confined &= ~taken
                    elif (taken & ~before).satisfiable():
                        reached[edge.outcome] = before | taken
                        waiting.append(edge.outcome)
        return confined
