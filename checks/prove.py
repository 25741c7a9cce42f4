"""The four invariants by induction, for every track length and every admitted reading."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from popcheck.checks.exploration import breaking_step
from popcheck.checks.frame import Frame, fewest_changes, readings_are, readings_in
from popcheck.checks.obligations import Obligation, fails_in_a_step, induction
from popcheck.checks.results import Finding, LimitError, Progress, quietly
from popcheck.checks.routes import Routes
from popcheck.checks.smt import DEFAULT_TIMEOUT, Solver
from popcheck.model import Board, Game, Readings, Replay
from popcheck.model.board import MIN_TRACK
from popcheck.model.properties import INVARIANTS, Invariant, is_in_range
from popcheck.model.readings import Choices, combinations_in, only, spell
from popcheck.model.terms import no
from popcheck.spec.subject import Subject

METHOD = "induction with z3"
_POSITIONS_TO_TRY = 6


@dataclass(frozen=True)
class Breach:
    """A smallest set of changes of reading under which the induction fails."""

    changes: Mapping[str, str]
    finding: Finding


@dataclass(frozen=True)
class Proof:
    finding: Finding
    """Under the readings in force."""
    otherwise: Finding
    """Under every admitted combination that holds none of the `breaches`."""
    breaches: tuple[Breach, ...]
    combinations: int

    @property
    def under_every_reading(self) -> bool:
        return self.otherwise.verdict == "proved" and not self.breaches


@dataclass
class Prover:
    subject: Subject
    timeout: float = DEFAULT_TIMEOUT
    progress: Progress = quietly
    discharged: dict[str, Obligation] = field(default_factory=dict)
    """Every obligation that z3 found to hold, by a name that suits a file."""

    def prove_all(self) -> dict[str, Proof]:
        return {name: self.prove(name) for name in INVARIANTS}

    def prove(self, name: str) -> Proof:
        self.progress(f"proving {name}")
        subject = self.subject
        finding = self._in_force(name)
        try:
            breaches = tuple(self._breaches(name)) if finding.verdict == "proved" else ()
            otherwise = finding
        except LimitError as error:
            breaches, otherwise = (), Finding("unknown", self._scope, METHOD, note=str(error))
        if finding.verdict != "proved":
            otherwise = Finding("unknown", self._scope, METHOD, note="not proved for the defaults")
        return Proof(finding, otherwise, breaches, combinations_in(subject.choices))

    @property
    def _scope(self) -> str:
        players = ", ".join(str(board.players) for board in self.subject.boards)
        return (
            f"{players} players of {self.subject.size.pieces} pieces, any seats, "
            f"every track from {MIN_TRACK} cells, every lane that holds the pieces"
        )

    def _obligations(
        self, name: str, board: Board, choices: Choices, kind: str
    ) -> dict[str, Obligation]:
        frame = Frame(board, choices, turn=None, any_size=True)
        in_range = induction("in-range", frame, Invariant(is_in_range))
        main = induction(name, frame, INVARIANTS[name], is_in_range(frame.scene))
        return {f"{o.name}.{board.players}-players.{kind}": o for o in (main, in_range)}

    def _holds(self, key: str, obligation: Obligation) -> bool:
        if key not in self.discharged and obligation.holds(self.timeout):
            self.discharged[key] = obligation
        return key in self.discharged

    def _in_force(self, name: str) -> Finding:
        readings = self.subject.readings
        try:
            for board in self.subject.boards:
                obligations = self._obligations(name, board, only(readings), "defaults")
                if not all(self._holds(*item) for item in obligations.items()):
                    return self._refute(name, self.subject.boards, readings)
        except LimitError as error:
            return Finding("unknown", self._scope, METHOD, note=str(error))
        return Finding("proved", self._scope, METHOD)

    def _breaches(self, name: str) -> Iterator[Breach]:
        """Leave the readings unknown, and rule out failing sets until the induction holds."""
        subject, found = self.subject, list[Mapping[str, str]]()
        for board in subject.boards:
            for key, obligation in self._obligations(
                name, board, subject.choices, "admitted"
            ).items():
                if key in self.discharged:
                    continue
                solver = Solver(*_excepting(obligation, found).assertions, timeout=self.timeout)
                while solution := fewest_changes(solver, subject.readings, subject.choices):
                    readings = readings_in(solution)
                    found.append(readings.differences(subject.readings))
                    solver.add(no(readings_are(found[-1])))
                    yield Breach(found[-1], self._refute(name, [board], readings))
                if obligation.name == name or not found:
                    self.discharged[key] = _excepting(obligation, found)

    def _refute(self, name: str, boards: Sequence[Board], readings: Readings) -> Finding:
        """A failed induction is a refutation only if a real game leads to the failure."""
        for any_size in (False, True):
            for board in boards:
                for replay in self._suspect_games(name, Game(board, readings), any_size):
                    if example := breaking_step(replay, name):
                        return Finding("refuted", str(replay.game.board), METHOD, example)
        note = "the induction fails, but no game was found that reaches the failure"
        return Finding("unknown", self._scope, METHOD, note=note)

    def _suspect_games(self, name: str, game: Game, any_size: bool) -> Iterator[Replay]:
        for turn in range(game.board.players):
            frame = Frame(game.board, only(game.readings), turn=turn, any_size=any_size)
            fails = fails_in_a_step(frame, INVARIANTS[name])
            solver = Solver(frame.is_live, frame.fits_the_limits, fails, timeout=self.timeout)
            for solution in frame.simplest(solver, _POSITIONS_TO_TRY):
                if replay := Routes(frame.game(solution)).find(
                    frame.position(solution), attempts=4
                ):
                    yield replay


def _excepting(obligation: Obligation, sets: Sequence[Mapping[str, str]]) -> Obligation:
    return obligation._replace(
        claim=obligation.claim + "".join(f"\nExcept with {spell(changes)}." for changes in sets),
        assertions=[*obligation.assertions, *(no(readings_are(changes)) for changes in sets)],
    )
