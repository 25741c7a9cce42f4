"""The smallest sets of admitted readings under which a game may become impossible to finish."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from popcheck.checks import lemmas
from popcheck.checks.diagrams.lanes import LaneScreen, ReadingSpace
from popcheck.checks.frame import Frame, nobody_has_won, readings_are
from popcheck.checks.limits import Clock
from popcheck.checks.results import Findings, LimitError, Progress, quietly
from popcheck.checks.smt import DEFAULT_TIMEOUT, Solver
from popcheck.checks.traps import Traps, stalls_for_ever
from popcheck.model import Board, Game, Readings, staging
from popcheck.model.board import SEATS
from popcheck.model.properties import is_well_formed
from popcheck.model.readings import combinations_in
from popcheck.model.terms import all_of, no
from popcheck.spec.subject import Subject

Changes = Mapping[str, str]
_QUERIES_OF_PATIENCE = 5
"""The whole search may take as long as this many queries."""


@dataclass(frozen=True)
class Danger:
    kind: str
    """`dead-lane`, `unwinnable` (from the opening), `endless-turn`, or a broken `invariant`."""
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
    clear: int
    """How many combinations hold none of the sets, and so have neither kind of trap."""
    stopped_by: str = ""


def find_dangers(
    subject: Subject, timeout: float = DEFAULT_TIMEOUT, progress: Progress = quietly
) -> DangerSearch:
    total = combinations_in(subject.choices)
    progress(f"searching {total:,} combinations of readings for traps")
    board, dangers = subject.boards[0], list[Danger]()
    try:
        search = _Search(subject, timeout)
        for danger in search.dangers():
            dangers.append(danger)
    except LimitError as error:
        return DangerSearch(board, tuple(dangers), total, 0, str(error))
    space = search.space
    suspect = space.logic.any_of(map(space.including, search.suspects))
    return DangerSearch(board, tuple(dangers), total, space.count(~suspect))


def _includes(readings: Changes, changes: Changes) -> bool:
    return changes.items() <= readings.items()


class _Search:
    def __init__(self, subject: Subject, timeout: float) -> None:
        self._subject, self._board, self._timeout = subject, subject.boards[0], timeout
        self._clock = Clock(timeout * _QUERIES_OF_PATIENCE)
        self._clock.stage = "searching the combinations"
        self.space = ReadingSpace(subject.choices)
        self._lanes = LaneScreen(self.space, self._board, self._clock)
        # Movers who see the same starts from their chairs are the same case.
        board = self._board
        views = {
            tuple(
                (seat - board.seats[turn]) % SEATS for seat in staging.from_turn(board.seats, turn)
            ): turn
            for turn in reversed(range(board.players))
        }
        frames = [Frame(board, subject.choices, turn=turn) for turn in views.values()]
        self._stalls = [
            (Solver(f.is_live, lemmas.no_headway(f.scene), timeout=timeout), f) for f in frames
        ]
        self._stalling = self._smallest_stalls()
        self.suspects: list[Changes] = []

    def dangers(self) -> Iterator[Danger]:
        base, lanes = self._subject.readings, self._lanes
        hopeless = self.space.smallest_changes(lanes.dead_from_the_opening, base)
        dead = [
            c for c in self.space.smallest_changes(lanes.dead_somewhere, base) if c not in hopeless
        ]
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
        return Traps(Game(self._board, self._subject.readings.replace(changes)), self._timeout)

    def _smallest_stalls(self) -> list[Changes]:
        """z3 finds a position that stalls and diagrams say under which readings, until done."""
        subject, space, board = self._subject, self.space, self._board
        stalling = space.logic.false
        for solver, frame in self._stalls:
            known = space.smallest_changes(stalling, subject.readings)
            with solver.assuming(*(no(readings_are(changes)) for changes in known)):
                while solution := solver.solve():
                    self._clock.tick()
                    scene = staging.scene_at(board, subject.choices, frame.position(solution))
                    here = space.logic.truth(
                        all_of(
                            is_well_formed(scene), nobody_has_won(scene), lemmas.no_headway(scene)
                        )
                    )
                    stalling |= here
                    sets = space.smallest_changes(here, subject.readings)
                    solver.add(*(no(readings_are(changes)) for changes in sets))
        return list(space.smallest_changes(stalling, subject.readings))

    def _is_safe(self, readings: Readings, findings: Findings) -> bool:
        """Whether neither trap can occur. z3 is asked only if the known trap is gone."""
        if self.space.has(self._lanes.dead_somewhere, readings):
            return False
        if not any(_includes(readings, changes) for changes in self._stalling):
            return True
        example = findings["turn-ends"].counterexample if "turn-ends" in findings else None
        if example is None or stalls_for_ever(Game(self._board, readings), example.replay.end):
            return False
        return not any(solver.solve(readings_are(readings)) for solver, _ in self._stalls)

    def _describe(self, kind: str, changes: Changes, findings: Findings) -> Danger:
        base = self._subject.readings
        broken = base.replace(changes)
        mends: list[Changes] = []
        relies_on = {}
        for question, among in self._subject.choices.items():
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
