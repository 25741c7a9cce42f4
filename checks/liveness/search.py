"""The search for certificates and traps, which sorts combinations of readings by liveness."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from math import inf
from typing import NamedTuple

from popcheck.checks.checker.liveness import Certificate, closure
from popcheck.checks.checker.premises import Lanes, Positions, Ranking
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.liveness import rankings
from popcheck.checks.liveness.family import Family, families_in
from popcheck.checks.liveness.results import LivenessResults, Refutation
from popcheck.checks.liveness.traps import CONSEQUENCES, Trap, Traps
from popcheck.model import Game

_MISSES = 3
_NOT_CLOSED = "Every step leads to a well-formed position."
_NO_PROGRESS = "Some pop always ends the turn or brings its end nearer."
_NO_RANKING = (
    "Under one of the ranking functions, every mover can wait or gain, and somebody can gain."
)
_NOT_ALONE = "One colour alone can always advance."


class _Unranked(NamedTuple):
    """A certificate that lacks only its ranking function."""

    certificate: Certificate
    ending: Diagram
    """The combinations for which it proves `turn-ends`."""
    finish_alone: Diagram


def searches_for(results: LivenessResults, among: Diagram) -> Iterator["FamilySearch"]:
    for family in families_in(results.space, results.board, among, results.clock):
        yield FamilySearch(results, family, among & family.members)


class FamilySearch:
    """The work on one family. Its circuits are large, so a caller keeps few at a time."""

    def __init__(self, results: LivenessResults, family: Family, among: Diagram) -> None:
        self._results, self._space, self.family, self.among = results, results.space, family, among
        self._search = Traps(family, results.patterns)
        self.traps: list[Trap] = []
        self._searched: dict[Positions, Diagram] = {}
        self._argued: list[_Unranked] = []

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
            # One query for all of them answers the narrower ones that follow.
            alone = (
                it for solo in family.checker.solos for it in closure(solo, certificate.positions)
            )
            left &= ~family.holding(alone, inside)
            self._argue(certificate, inside, effort)
            closed |= inside
        self._require(_NOT_CLOSED, among & self.among, closed)

    def _argue(self, certificate: Certificate, closed: Diagram, effort: float) -> None:
        board, choices, checker = self.family.board, self.family.choices, self.family.checker
        ending = self._require(_NO_PROGRESS, closed, self._try(certificate, closed))
        self._note(self._search.dead_lanes(certificate.positions, closed))
        self._stage("trying ranking functions")
        alone = rankings.advancing(checker.solos[0], choices)
        hopeful = ending & ~self._results.trapped["can-finish"]
        finish = self.family.holding(checker.obligations_alone(certificate, alone), hopeful)
        self._require(_NOT_ALONE, hopeful, finish)
        self._argued.append(argued := _Unranked(certificate._replace(alone=alone), ending, finish))
        draining, runner = rankings.draining(board, choices), (rankings.RUNNER,)
        self._try_ranking(argued, draining, runner, inf)
        self._try_ranking(argued, draining, tuple(range(board.players)), effort)
        for ranking in (*rankings.sparing(board, choices), rankings.advancing(board, choices)):
            self._try_ranking(argued, ranking, runner, inf)
        self._require(_NO_RANKING, self._open(ending), self._space.none)

    def argue_harder(self, effort: float, among: Diagram | None = None) -> None:
        """The rest, which takes the solver long: it has to count the pieces against the cells."""
        board, among = self.family.board, self.among if among is None else among
        for certificate, ending, finish_alone in self._argued:
            argued = _Unranked(certificate, ending & among, finish_alone & among)
            self._stage("checking that somebody can always move")
            ranking = rankings.advancing(board, self.family.choices)
            self._try_ranking(argued, ranking, tuple(range(board.players)), effort)
            self._stage("looking for deadlocks")
            positions = argued.certificate.positions
            self._note(self._search.jams(positions, self._open(argued.ending), alone=False))

    def _try_ranking(
        self, argued: _Unranked, ranking: Ranking, raisers: tuple[int, ...], effort: float
    ) -> None:
        (certificate, ending, finish_alone), results = argued, self._results
        certificate = certificate._replace(ranking=ranking, raisers=raisers)
        # With any lane allowed, those that can finish may yet be shown to have no doomed player.
        doubtful = finish_alone & ~results.proved("no-doomed-player")
        wanted = self._open(ending) | (doubtful & ~results.trapped["can-finish"])
        proved = self._try(certificate._replace(alone=None), wanted, effort)
        self._try(certificate, proved & finish_alone)
        results.rankings[ranking.name] = results.rankings.get(ranking.name, proved) | proved

    def _try(self, certificate: Certificate, among: Diagram, effort: float = inf) -> Diagram:
        """Finds the combinations that the certificate suits, and has the checker prove them."""
        *easy, last = chain(*self.family.checker.obligations(certificate).values())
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
