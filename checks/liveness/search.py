"""The search for certificates and traps, which sorts combinations of readings by liveness."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import NamedTuple

from popcheck.checks.checker.liveness import Certificate, Proofs, closure
from popcheck.checks.checker.premises import Lanes, Positions, Ranking
from popcheck.checks.counterexamples import trap as trap_example
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.checks.liveness import rankings
from popcheck.checks.liveness.family import Family, families_in
from popcheck.checks.liveness.traps import CONSEQUENCES, DEAD_LANE, LISTED, Pattern, Trap, Traps
from popcheck.checks.results import Finding, Findings
from popcheck.model import Board, Game, Readings, Replay
from popcheck.model.properties import LIVENESS

_MISSES = 3
_NOT_CLOSED = "Every step leads to a well-formed position."
_NO_PROGRESS = "Some pop always ends the turn or brings its end nearer."
_NO_RANKING = (
    "Under one of the ranking functions, every mover can wait or gain, and somebody can gain."
)
_NOT_ALONE = "One colour alone can always advance."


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

    def parts(self, among: Diagram) -> Iterator["FamilySearch"]:
        for family in families_in(self.space, self.board, among, self.clock):
            yield FamilySearch(self, family, among & family.members)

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
        method = LISTED if kind in ("endless-turn", "deadlock") else DEAD_LANE
        return Finding("refuted", str(self.board), method, example)


class FamilySearch:
    """The work on one family. Its circuits are large, so a caller keeps few at a time."""

    def __init__(self, results: LivenessResults, family: Family, among: Diagram) -> None:
        self._results, self._space, self.family, self.among = results, results.space, family, among
        self._search = Traps(family, results.patterns)
        self.traps: list[Trap] = []
        self._searched: dict[Positions, Diagram] = {}
        self._argued: list[tuple[Certificate, Diagram, Diagram]] = []
        """Each that proves `turn-ends`, for which combinations, and which of those finish alone."""

    @cached_property
    def _certificates(self) -> list[Certificate]:
        """With no ranking yet: first for the lanes that one colour can fill, then for any lane."""
        family = self.family
        weights = rankings.weights_of_variables(self._space, family.board, family.choices)
        excluded = family.guess.impossible, Lanes(self._space)
        return [Certificate(Positions(lanes), weights) for lanes in dict.fromkeys(excluded)]

    def _stage(self, doing: str) -> None:
        self._results.clock.stage = f"{doing} on the {self.family.board}"

    def _require(self, premise: str, among: Diagram, holding: Diagram) -> Diagram:
        failed = self._results.failed_premises
        failed[premise] = failed.get(premise, self._space.none) | (among & ~holding)
        return holding

    def _note(self, traps: list[Trap]) -> None:
        self.traps += traps
        for trap in traps:
            for name in CONSEQUENCES[trap.breaks]:
                self._results.trapped[name] |= trap.combinations

    @cached_property
    def seems_dead(self) -> Diagram:
        matters = any(name in self._results.kept for name in CONSEQUENCES["can-finish"])
        return self.among & self._space.logic.any_of(
            self.family.guess.dead.values() if matters else ()
        )

    def look_for_traps(self, among: Diagram, certificate: Certificate | None = None) -> None:
        """Turns that stall, and positions in which every colour is stuck by itself."""
        family, certificate = self.family, certificate or self._certificates[0]
        positions = certificate.positions
        searched = self._searched.get(positions, self._space.none)
        if (among := among & self.among & ~searched).satisfiable():
            self._stage("looking for traps")
            progress = family.checker.obligations(certificate)["turn-ends"][-1]
            self._note(self._search.stalls(progress, among & ~family.holding([progress], among)))
            self._note(
                self._search.jams(positions, self._open(among) & ~self.seems_dead, alone=True)
            )
            self._searched[positions] = searched | among

    def argue(self, among: Diagram, effort: float) -> None:
        """Prove what can be proved of these, and note their traps."""
        family, left, closed = self.family, among & self.among, self._space.none
        for certificate in self._certificates if left.satisfiable() else ():
            self.look_for_traps(left, certificate)
            self._stage("checking that positions stay well-formed")
            inside = family.holding(closure(family.board, certificate.positions), left)
            self._argue(certificate, inside, effort)
            closed |= inside
            for solo in family.checker.solos:
                inside = family.holding(closure(solo, certificate.positions), inside)
            left &= ~inside
        self._require(_NOT_CLOSED, among & self.among, closed)

    def _argue(self, certificate: Certificate, closed: Diagram, effort: float) -> None:
        board, choices, checker = self.family.board, self.family.choices, self.family.checker
        ending = self._require(_NO_PROGRESS, closed, self._try(certificate, closed))
        self._note(self._search.dead_lanes(certificate.positions, closed))
        self._stage("trying ranking functions")
        alone = rankings.advancing(checker.solos[0], choices)
        hopeful = ending & ~self._results.trapped["can-finish"]
        finish = self.family.holding(checker.obligations_alone(certificate, alone), hopeful)
        certificate = certificate._replace(alone=alone)
        self._argued.append((certificate, ending, self._require(_NOT_ALONE, hopeful, finish)))
        draining, everybody = rankings.draining(board, choices), tuple(range(board.players))
        self._try_ranking(self._argued[-1], draining, (rankings.RUNNER,), inf)
        self._try_ranking(self._argued[-1], draining, everybody, effort)
        for ranking in (*rankings.sparing(board, choices), rankings.advancing(board, choices)):
            self._try_ranking(self._argued[-1], ranking, (rankings.RUNNER,), inf)
        self._require(_NO_RANKING, self._open(ending), self._space.none)

    def argue_harder(self, effort: float) -> None:
        """The rest, which takes the solver long: it has to count the pieces against the cells."""
        board = self.family.board
        for argued in self._argued:
            self._stage("checking that somebody can always move")
            ranking = rankings.advancing(board, self.family.choices)
            self._try_ranking(argued, ranking, tuple(range(board.players)), effort)
            self._stage("looking for deadlocks")
            self._note(self._search.jams(argued[0].positions, self._open(argued[1]), alone=False))

    def _try_ranking(
        self,
        argued: tuple[Certificate, Diagram, Diagram],
        ranking: Ranking,
        raisers: tuple[int, ...],
        effort: float,
    ) -> None:
        (certificate, ending, finish_alone), results = argued, self._results
        certificate = certificate._replace(ranking=ranking, raisers=raisers)
        # With any lane allowed, those that can finish may yet be shown to have no doomed player.
        wanted = self._open(ending) | (
            finish_alone & ~results.proved("no-doomed-player") & ~results.trapped["can-finish"]
        )
        proved = self._try(certificate._replace(alone=None), wanted, effort)
        self._try(certificate, proved & finish_alone)
        results.rankings[ranking.name] = results.rankings.get(ranking.name, proved) | proved

    def _try(self, certificate: Certificate, among: Diagram, effort: float = inf) -> Diagram:
        """Finds the combinations that the certificate suits, and has the checker prove them."""
        *easy, last = (
            it for part in self.family.checker.obligations(certificate).values() for it in part
        )
        among = self.family.holding([last], self.family.holding(easy, among), effort)
        if among.satisfiable():
            self._results.argued.add(self.family.checker, certificate, among)
        return among

    def _open(self, among: Diagram) -> Diagram:
        return among & ~self._results.proved("can-finish") & ~self._results.trapped["can-finish"]

    def refute(self, among: Diagram) -> None:
        """Find games that reach the traps, until each of these combinations loses some property.

        One doomed player is the quickest to show, and a jam of all players the slowest.
        """
        refuted = self._results.refuted
        for name in ("no-doomed-player", "turn-ends", "can-finish"):
            self._cover_all(name, among & ~self._results.any_of(refuted))

    def refute_each_property(self, among: Diagram) -> None:
        for name in CONSEQUENCES:
            self._cover_all(name, among & ~self._results.refuted[name])

    def refute_briefly(self, among: Diagram) -> None:
        """Each property gets a game of its own, even if that for a graver one covers it."""
        for name in CONSEQUENCES:
            self._cover_all(name, among)

    def _cover_all(self, name: str, left: Diagram) -> None:
        self._stage("finding games that reach the traps")
        space, traps = self._space, [trap for trap in self.traps if trap.breaks == name]
        for trap in sorted(traps, key=lambda trap: -space.count(trap.combinations & left)):
            missed, misses = space.none, 0
            while misses < _MISSES and (wanted := left & trap.combinations & ~missed).satisfiable():
                readings = space.nearest(wanted)
                covered = self._cover(trap, Game(self._results.board, readings), wanted)
                left &= ~covered
                if not space.has(covered, readings):
                    missed |= space.including(readings)
                    misses += 1

    def _cover(self, trap: Trap, game: Game, wanted: Diagram) -> Diagram:
        self._results.clock.tick()
        if not (replay := self._search.reach(trap, game, wanted)):
            return self._space.none
        allowed = self._search.graph.allowing(replay)
        covered = self._search.trapped(trap.kind, trap.breaks, allowed, replay.end)
        self._results.record(Refutation(trap.kind, trap.breaks, replay, covered))
        return covered
