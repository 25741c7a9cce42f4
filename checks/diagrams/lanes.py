"""Under which combinations of readings a lane can become impossible to fill, for all at once.

A node is a way of filling one lane, and each edge is labelled with the set of combinations under
which some pop takes it. This is a screen: what it flags is then confirmed by a replay and by z3.
"""

from collections import defaultdict
from collections.abc import Mapping

from popcheck.checks.diagrams.logic import Diagram, Logic
from popcheck.checks.limits import Clock
from popcheck.model import QUESTIONS, YARD, Board, Readings, rules, staging
from popcheck.model.board import FACES
from popcheck.model.position import BLANK
from popcheck.model.readings import Choices
from popcheck.model.scene import reading_number
from popcheck.model.terms import Num, all_of, flag, number, pick

Lane = tuple[int, ...]
"""The depth of each piece in the lane."""
_WON: Lane = (-1,)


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


class LaneScreen:
    def __init__(self, space: ReadingSpace, board: Board, clock: Clock) -> None:
        self._logic = logic = space.logic
        self._table = staging.table_for(board.with_players(1), space.choices, 0)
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
        table, logic = self._table, self._logic
        own: list[Num] = [table.lane_start + depth for depth in lane]
        if outside := table.pieces - len(lane):
            own.append(table.lane_start - number("short_by"))
            gap = (staging.known(table.track) - len(FACES)) // outside
            own += [pick(flag("parked"), index * gap, YARD) for index in range(outside - 1)]
        scene = staging.scene_of(table, [own], BLANK)
        options = [
            o for o in rules.rule_on(scene, number("popped")).options if o.played is not None
        ]
        terms = (
            (o.enabled, o.won, o.pieces[o.played or 0].progress - table.lane_start) for o in options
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
