"""Which combinations of readings keep each liveness property, and which lose it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from popcheck.checks.checker.liveness import Proofs
from popcheck.checks.counterexamples import has_its_own_win
from popcheck.checks.counterexamples import trap as trap_example
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.checks.liveness.traps import CONSEQUENCES, DEAD_LANE, LISTED, NO_WIN, Pattern
from popcheck.checks.results import Finding, Findings
from popcheck.model import Board, Game, Readings, Replay
from popcheck.model.properties import LIVENESS


class Refutation(NamedTuple):
    """One game, and the combinations under which it is legal and ends in a trap."""

    kind: str
    breaks: str
    replay: Replay
    combinations: Diagram


class LivenessResults:
    """What is known so far of each combination on one board. It stays true if time runs out."""

    def __init__(self, space: ReadingSpace, board: Board, clock: Clock) -> None:
        self.space, self.board, self.clock = space, board, clock
        self.kept = [name for name in LIVENESS if name not in space.base.rules.waived]
        self.argued = Proofs(space, board)
        self.proved_otherwise = dict.fromkeys(LIVENESS, space.none)
        """By an exact search, or by the checker of another process."""
        self.refuted = dict.fromkeys(LIVENESS, space.none)
        self.trapped = dict.fromkeys(LIVENESS, space.none)
        """There is a trap, which play may or may not reach."""
        self.rankings: dict[str, Diagram] = {}
        """Which ranking function proved `can-finish` of which combinations."""
        self.failed_premises: dict[str, Diagram] = {}
        self.refutations: list[Refutation] = []
        self.exact: dict[Readings, Findings] = {}
        self.patterns: list[Pattern] = []

    def proved(self, name: str) -> Diagram:
        return self.argued[name] | self.proved_otherwise[name]

    @property
    def all_proved(self) -> Diagram:
        return self.space.every & self.space.logic.all_of(self.proved(name) for name in self.kept)

    def any_of(self, sets: Mapping[str, Diagram]) -> Diagram:
        return self.space.logic.any_of(sets[name] for name in self.kept)

    def record(self, refutation: Refutation) -> None:
        self.refutations.append(refutation)
        for name in CONSEQUENCES[refutation.breaks]:
            self.refuted[name] |= refutation.combinations

    def record_exactly(self, readings: Readings, findings: Findings) -> None:
        """The verdicts of a search of one combination's every position."""
        self.exact[readings], only_these = findings, self.space.including(readings)
        for name, finding in findings.items():
            if finding.verdict == "proved":
                self.proved_otherwise[name] |= only_these
            elif finding.verdict == "refuted":
                self.refuted[name] |= only_these
                self.trapped[name] |= only_these

    def refuted_under(self, readings: Readings) -> dict[str, Finding]:
        found = {name: self.refutation(name, readings) for name in self.kept}
        return {name: finding for name, finding in found.items() if finding}

    def refutation(self, name: str, readings: Readings) -> Finding | None:
        """The model plays the game again under these very readings."""
        found = [
            it
            for it in self.refutations
            if name in CONSEQUENCES[it.breaks] and self.space.has(it.combinations, readings)
        ]
        if not found:
            exact = self.exact.get(readings, {}).get(name)
            return exact if exact and exact.counterexample else None
        kind, _, replay, _ = min(found, key=lambda it: len(it.replay.steps))
        example = trap_example(replace(replay, game=Game(self.board, readings)), name)
        dead = NO_WIN if has_its_own_win(replay.game) else DEAD_LANE
        method = LISTED if kind in ("endless-turn", "deadlock") else dead
        return Finding("refuted", str(self.board), method, example)
