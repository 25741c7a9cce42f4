"""The smallest sets of admitted readings under which a game may become impossible to finish."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from popcheck.checks.ambiguity.lane_screen import LaneScreen
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.explore import lemmas
from popcheck.checks.explore.traps import Traps, stalls_for_ever
from popcheck.checks.limits import Clock
from popcheck.checks.results import Findings, LimitError
from popcheck.checks.solver.any_step import AnyStep, nobody_has_won, readings_are
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT, Solver
from popcheck.model import Board, Game, Readings
from popcheck.model.board import SEATS
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import combinations_in
from popcheck.model.terms.values import all_of, count, no
from popcheck.spec.setup import Setup

Changes = Mapping[str, str]
_QUERIES_OF_PATIENCE = 5
"""The whole search may take as long as this many queries."""
_ATTEMPTS_AT_A_ROUTE = 2
_SMALL_SPACE, _CHANGES_IN_A_LARGE_SPACE = 10**6, 2


@dataclass(frozen=True)
class Danger:
    kind: str
    """`dead-lane`, `unwinnable` (from the opening), `endless-turn`, `deadlock` or `invariant`."""
    changes: Changes
    """A smallest set of departures from the readings in force."""
    relies_on: Changes
    """Readings in force that belong to it, since every alternative to them mends it."""
    findings: Findings
    """The refuted properties. Empty if no game was found that shows the suspected trap."""
    mends: tuple[Changes, ...]
    """Changes that mend it, the cheapest first."""

    @property
    def readings(self) -> dict[str, str]:
        return {**self.relies_on, **self.changes}


@dataclass(frozen=True)
class DangerSearch:
    board: Board
    dangers: tuple[Danger, ...]
    combinations: int
    most_changes: int | None
    """How far from the readings in force the search went. None: it took in every combination."""
    covered: int = 0
    clear: int = 0
    """How many of those covered hold none of the sets, and so have neither kind of trap."""
    stopped_by: str = ""


def find_dangers(
    setup: Setup, most_changes: int | None = None, timeout: float = DEFAULT_TIMEOUT
) -> DangerSearch:
    """With no `most_changes`, a small space is searched whole, and a large one near its defaults.

    A draft that answers nothing admits billions of combinations, with more traps than anyone reads.
    """
    total = combinations_in(setup.choices)
    if most_changes is None and total > _SMALL_SPACE:
        most_changes = _CHANGES_IN_A_LARGE_SPACE
    if most_changes is not None and most_changes >= _count_open(setup):
        most_changes = None
    board, dangers = setup.boards[0], list[Danger]()
    try:
        search = _Search(setup, most_changes, timeout)
        for danger in search.dangers():
            dangers.append(danger)
    except LimitError as error:
        return DangerSearch(board, tuple(dangers), total, most_changes, stopped_by=str(error))
    space = search.space
    suspect = space.logic.any_of(map(space.including, search.suspects))
    covered, clear = space.count(search.covered), space.count(search.covered & ~suspect)
    return DangerSearch(board, tuple(dangers), total, most_changes, covered, clear)


def _count_open(setup: Setup) -> int:
    return sum(len(among) > 1 for among in setup.choices.values())


def _includes(readings: Changes, changes: Changes) -> bool:
    return changes.items() <= readings.items()


class _Search:
    def __init__(self, setup: Setup, most_changes: int | None, timeout: float) -> None:
        self._setup, self._board, self._timeout = setup, setup.boards[0], timeout
        self._clock = Clock(timeout * _QUERIES_OF_PATIENCE)
        self._clock.stage = "searching the combinations"
        self.space = ReadingSpace(setup.choices)
        self._most_changes = _count_open(setup) if most_changes is None else most_changes
        self.covered = self.space.near(setup.readings, self._most_changes)
        self._lanes = LaneScreen(self.space, self._board, self._clock)
        # Movers who see the same starts from their chairs are the same case.
        board = self._board
        views = {
            tuple(
                (seat - board.seats[turn]) % SEATS
                for seat in viewpoint.from_turn(board.seats, turn)
            ): turn
            for turn in reversed(range(board.players))
        }
        any_steps = [AnyStep(board, setup.choices, turn=turn) for turn in views.values()]
        self._stalls = [
            (Solver(f.is_live, lemmas.no_headway(f.scene), timeout=timeout), f) for f in any_steps
        ]
        self._stalling = self._smallest_stalls()
        self.suspects: list[Changes] = []

    def dangers(self) -> Iterator[Danger]:
        hopeless = self._smallest(self._lanes.dead_from_the_opening)
        dead = [c for c in self._smallest(self._lanes.dead_somewhere) if c not in hopeless]
        kinds: dict[str, Sequence[Changes]] = {
            "dead-lane": dead,
            "unwinnable": hopeless,
            "endless-turn": self._stalling,
        }
        confirmed, doubtful = list[Changes](), []
        for kind, sets in kinds.items():
            for changes in sets:
                self.suspects.append(changes)
                traps = self._traps(changes)
                if findings := traps.stall() if kind == "endless-turn" else traps.dead_lane():
                    confirmed.append(changes)
                    yield self._describe(kind, changes, findings)
                else:
                    doubtful.append((kind, changes))
        for kind, changes in doubtful:
            # A suspicion adds nothing if part of the set is known to break the game.
            if not any(_includes(changes, known) for known in confirmed):
                yield self._describe(kind, changes, {})

    def _traps(self, changes: Changes) -> Traps:
        self._clock.tick()
        game = Game(self._board, self._setup.readings.replace(changes))
        return Traps(game, self._timeout, _ATTEMPTS_AT_A_ROUTE)

    def _smallest(self, combinations: Diagram) -> list[Changes]:
        return [*self.space.smallest_changes(combinations & self.covered, self._setup.readings)]

    def _smallest_stalls(self) -> list[Changes]:
        """z3 finds a position that stalls and diagrams say under which readings, until done."""
        setup, logic = self._setup, self.space.logic
        stalling = logic.false
        changed = (no(readings_are({q: setup.readings[q]})) for q in setup.choices)
        is_near = self.covered == self.space.every or count(changed) <= self._most_changes
        for solver, any_step in self._stalls:
            with solver.assuming(is_near, *(no(readings_are(c)) for c in self._smallest(stalling))):
                while solution := solver.solve():
                    self._clock.tick()
                    scene = viewpoint.scene_at(
                        self._board, setup.choices, any_step.position(solution)
                    )
                    is_live = all_of(is_well_formed(scene), nobody_has_won(scene))
                    here = logic.truth(all_of(is_live, lemmas.no_headway(scene)))
                    stalling |= here
                    solver.add(*(no(readings_are(changes)) for changes in self._smallest(here)))
        return self._smallest(stalling)

    def _is_safe(self, readings: Readings, findings: Findings) -> bool:
        """Whether neither trap can occur. z3 is asked only if what is known does not tell."""
        if self.space.has(self._lanes.dead_somewhere, readings):
            return False
        if any(_includes(readings, changes) for changes in self._stalling):
            example = findings["turn-ends"].counterexample if "turn-ends" in findings else None
            if example is None or stalls_for_ever(Game(self._board, readings), example.replay.end):
                return False
        elif self.space.has(self.covered, readings):
            return True
        return not any(solver.solve(readings_are(readings)) for solver, _ in self._stalls)

    def _describe(self, kind: str, changes: Changes, findings: Findings) -> Danger:
        base = self._setup.readings
        broken = base.replace(changes)
        mends: list[Changes] = []
        relies_on = {}
        for question, among in self._setup.choices.items():
            others = [reading for reading in among if reading != broken[question]]
            safe = [r for r in others if self._is_safe(broken.replace({question: r}), findings)]
            mends += ({question: reading} for reading in safe)
            if others and safe == others and question not in changes:
                relies_on[question] = base[question]
        # The cheapest mend leaves the game nearest to the readings in force.
        mends.sort(key=lambda mend: len(broken.replace(mend).differences(base)))
        if not mends and changes and self._is_safe(base, findings):
            mends.append({question: base[question] for question in changes})
        return Danger(kind, changes, relies_on, findings, tuple(mends))
