"""A guess at how a lane can come to be filled, and at which fillings are never completed.

A node is a filling, and each edge is labelled with the combinations of readings under which some
pop takes it. Only one colour is looked at, so nothing rests on the guess until it has been checked.
"""

from collections import defaultdict
from collections.abc import Callable

from popcheck.checks.checker.premises import Lane, Lanes
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.model import YARD
from popcheck.model.position import BLANK
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.values import Num, flag, ite, number

_WON: Lane = (YARD,)


def _fillings(view: BoardView) -> list[Lane]:
    fillings: list[Lane] = [()]
    for at in range(viewpoint.known(view.lane_start), viewpoint.known(view.end) + 1):
        more = ((*lane, *[at] * n) for lane in fillings for n in range(view.room(at) + 1))
        fillings = [lane for lane in more if len(lane) <= view.pieces]
    return fillings


class LaneGuess:
    def __init__(self, space: ReadingSpace, alone: BoardView, tick: Callable[[], None]) -> None:
        self._logic = logic = space.logic
        self._view = alone
        first_trial = logic.manager.num_vars()
        pops = logic.new_number(number("popped"), alone.board.faces)
        distances = logic.new_number(number("short_by"), alone.board.faces)
        logic.unknowns["parked"] = logic.literal(logic.new_variable())
        trials = range(first_trial, logic.manager.num_vars())
        self._trials = logic.all_of(map(logic.literal, trials))
        self._is_trial = logic.any_of(pops.values()) & logic.any_of(distances.values())

        possible: dict[Lane, Diagram] = defaultdict(lambda: logic.false, {(): space.every})
        edges: dict[Lane, dict[Lane, Diagram]] = {}
        waiting: list[Lane] = [()]
        while waiting:
            tick()
            if (lane := waiting.pop(0)) not in edges:
                edges[lane] = self._edges_from(lane)
            for after, label in edges[lane].items():
                if (more := possible[after] | (possible[lane] & label)) != possible[after]:
                    possible[after] = more
                    if after != _WON and after not in waiting:
                        waiting.append(after)
        hopeful, before = dict.fromkeys(possible, logic.false) | {_WON: logic.true}, None
        while hopeful != before:
            before = dict(hopeful)
            for lane in reversed(edges):
                onwards = (label & hopeful[after] for after, label in edges[lane].items())
                hopeful[lane] = logic.any_of(onwards)
        unseen = {lane: space.every & ~possible.get(lane, logic.false) for lane in _fillings(alone)}
        self.impossible = Lanes(space, tuple(it for it in unseen.items() if it[1].satisfiable()))
        dead = {lane: possible[lane] & ~hopeful[lane] for lane in edges}
        self.dead = {lane: where for lane, where in dead.items() if where.satisfiable()}

    def _edges_from(self, lane: Lane) -> dict[Lane, Diagram]:
        """One piece is within a pop of the lane; the rest wait, or are parked out of the way."""
        view, logic = self._view, self._logic
        own: list[Num] = list(lane)
        if outside := view.pieces - len(lane):
            own.append(view.lane_start - number("short_by"))
            gap = max(viewpoint.known(view.track) - view.board.die, 0) // outside
            own += [ite(flag("parked"), index * gap, YARD) for index in range(outside - 1)]
        state = viewpoint.state_of(view, [own], BLANK)
        successors = successors_of(state, number("popped"))
        transitions = [
            o for o in successors.transitions if o.played is not None and len(o.pieces) == len(own)
        ]
        terms = ((o.guard, o.won, o.pieces[o.played or 0].progress) for o in transitions)
        values = iter(logic.evaluate(term for triple in terms for term in triple))
        places = range(viewpoint.known(view.lane_start), viewpoint.known(view.end) + 1)
        edges: dict[Lane, Diagram] = defaultdict(lambda: logic.false)
        for transition in transitions:
            guard, won, targets = next(values) & self._is_trial, next(values), next(values)
            edges[_WON] |= (guard & won).exists(self._trials)
            others = [at for index, at in enumerate(lane) if index != transition.played]
            for target, where in targets.items():
                if target in places:
                    taken = (guard & ~won & where).exists(self._trials)
                    edges[tuple(sorted([*others, target]))] |= taken
        return edges
