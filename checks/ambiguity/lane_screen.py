"""Under which combinations of readings a lane can become impossible to fill, for all at once.

A node is a way of filling one lane, and each edge is labelled with the set of combinations under
which some pop takes it. This is a screen: what it flags is then confirmed by a replay and by z3.
"""

from collections import defaultdict

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.model import YARD, Board
from popcheck.model.board import FACES
from popcheck.model.position import BLANK
from popcheck.model.rules import viewpoint
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import Num, all_of, flag, number, pick

Lane = tuple[int, ...]
"""The depth of each piece in the lane."""
_WON: Lane = (-1,)


class LaneScreen:
    def __init__(self, space: ReadingSpace, board: Board, clock: Clock) -> None:
        self._logic = logic = space.logic
        self._view = viewpoint.view_for(board.with_players(1), space.choices, 0)
        first_trial = logic.manager.num_vars()
        logic.new_number(number("popped"), FACES)
        logic.new_number(number("short_by"), FACES)
        logic.unknowns["parked"] = logic.literal(logic.new_variable())
        self._trials = logic.all_of(
            map(logic.literal, range(first_trial, logic.manager.num_vars()))
        )
        self._is_trial = logic.truth(all_of(number("popped") > 0, number("short_by") > 0))

        reachable: dict[Lane, Diagram] = defaultdict(lambda: logic.false, {(): space.every})
        edges: dict[Lane, dict[Lane, Diagram]] = {}
        waiting: list[Lane] = [()]
        while waiting:
            clock.tick()
            if (lane := waiting.pop(0)) not in edges:
                edges[lane] = self._edges_from(lane)
            for after, label in edges[lane].items():
                if (more := reachable[after] | (reachable[lane] & label)) != reachable[after]:
                    reachable[after] = more
                    waiting += [after] * (after != _WON and after not in waiting)
        hopeful = dict.fromkeys(reachable, logic.false) | {_WON: logic.true}
        settled = False
        while not settled:
            before = dict(hopeful)
            for lane in reversed(edges):
                hopeful[lane] = logic.any_of(
                    label & hopeful[to] for to, label in edges[lane].items()
                )
            settled = hopeful == before
        self.dead_somewhere = logic.any_of(reachable[lane] & ~hopeful[lane] for lane in edges)
        self.dead_from_the_opening = space.every & ~hopeful[()]

    def _edges_from(self, lane: Lane) -> dict[Lane, Diagram]:
        """One piece is within a pop of the lane; the rest wait, or are parked out of the way."""
        view, logic = self._view, self._logic
        own: list[Num] = [view.lane_start + depth for depth in lane]
        if outside := view.pieces - len(lane):
            own.append(view.lane_start - number("short_by"))
            gap = (viewpoint.known(view.track) - len(FACES)) // outside
            own += [pick(flag("parked"), index * gap, YARD) for index in range(outside - 1)]
        scene = viewpoint.scene_of(view, [own], BLANK)
        options = [o for o in rule_on(scene, number("popped")).options if o.played is not None]
        terms = (
            (o.enabled, o.won, o.pieces[o.played or 0].progress - view.lane_start) for o in options
        )
        values = iter(logic.evaluate(term for triple in terms for term in triple))
        edges: dict[Lane, Diagram] = defaultdict(lambda: logic.false)
        for option in options:
            enabled, won, depths = next(values) & self._is_trial, next(values), next(values)
            edges[_WON] |= (enabled & won).exists(self._trials)
            others = [depth for index, depth in enumerate(lane) if index != option.played]
            for depth, where in depths.items():
                if depth >= 0:
                    edges[tuple(sorted([*others, depth]))] |= (enabled & ~won & where).exists(
                        self._trials
                    )
        return edges
