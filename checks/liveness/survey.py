"""Sorting combinations of readings into those that keep each liveness property, and the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from popcheck.checks.counterexamples import trap as trap_example
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.checks.liveness.family import Family, families_in
from popcheck.checks.liveness.plans import Plans
from popcheck.checks.liveness.traps import CONSEQUENCES, DEAD_LANE, LISTED, Pattern, Trap, Traps
from popcheck.checks.results import Finding, Findings
from popcheck.model import Board, Game, Readings, Replay
from popcheck.model.properties import LIVENESS

_MISSES = 3
_NOT_CLOSED = "Every step leads to a well-formed position."
_NO_HEADWAY = "Some pop always ends the turn or brings its end nearer."
_NO_PLAN = "In one of the three plans, every mover can wait or gain, and somebody can gain."
_NOT_ALONE = "One colour alone can always advance."


class Refutation(NamedTuple):
    """One game, and the combinations under which it is legal and ends in a trap."""

    kind: str
    breaks: str
    replay: Replay
    combinations: Diagram


class Survey:
    """What is known so far of each combination on one board. It stays true if time runs out."""

    def __init__(self, space: ReadingSpace, board: Board, clock: Clock) -> None:
        self.space, self.board, self.clock = space, board, clock
        self.kept = [name for name in LIVENESS if name not in space.base.rules.waived]
        self.proved = dict.fromkeys(LIVENESS, space.none)
        self.refuted = dict.fromkeys(LIVENESS, space.none)
        self.trapped = dict.fromkeys(LIVENESS, space.none)
        """There is a trap, which play may or may not reach."""
        self.plans: dict[str, Diagram] = {}
        self.failed_premises: dict[str, Diagram] = {}
        self.refutations: list[Refutation] = []
        self.exact: dict[Readings, Findings] = {}
        self.patterns: list[Pattern] = []

    def parts(self, among: Diagram) -> Iterator["Part"]:
        for family in families_in(self.space, self.board, among, self.clock):
            yield Part(self, family, among & family.members)

    @property
    def all_proved(self) -> Diagram:
        return self.space.every & self.space.logic.all_of(self.proved[name] for name in self.kept)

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
                self.proved[name] |= only_these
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


class Part:
    """The work on one family. Its circuits are large, so a caller keeps few at a time."""

    def __init__(self, survey: Survey, family: Family, among: Diagram) -> None:
        self._survey, self._space, self.family, self.among = survey, survey.space, family, among
        self._plans, self._search = Plans(family), Traps(family, survey.patterns)
        self.traps: list[Trap] = []
        self._waiting: dict[str, Diagram] = {}
        self._searched = self._headway = self._lone = self._argued = self._space.none

    def _stage(self, doing: str) -> None:
        self._survey.clock.stage = f"{doing} on the {self.family.board}"

    def _require(self, premise: str, among: Diagram, holding: Diagram) -> Diagram:
        failed = self._survey.failed_premises
        failed[premise] = failed.get(premise, self._space.none) | (among & ~holding)
        return holding

    def _note(self, traps: list[Trap]) -> None:
        self.traps += traps
        for trap in traps:
            for name in CONSEQUENCES[trap.breaks]:
                self._survey.trapped[name] |= trap.combinations

    @cached_property
    def seems_dead(self) -> Diagram:
        matters = any(name in self._survey.kept for name in CONSEQUENCES["can-finish"])
        return self.among & self._space.logic.any_of(
            self.family.guess.dead.values() if matters else ()
        )

    def look_for_traps(self, among: Diagram) -> None:
        """Turns that stall, and positions in which every colour is stuck by itself."""
        family, among = self.family, among & self.among & ~self._searched
        if not among.satisfiable():
            return
        self._stage("looking for traps")
        self._headway |= family.holding(self._plans.can_make_headway, among, family.unlike_turns)
        self._note(self._search.stalls(among & ~self._headway))
        self._note(self._search.jams(self._open(among) & ~self.seems_dead, alone=True))
        self._searched |= among

    def argue(self, among: Diagram, effort: float) -> None:
        """Prove what can be proved of these, and note their traps."""
        survey, family, plans, among = self._survey, self.family, self._plans, among & self.among
        if not among.satisfiable():
            return
        self.look_for_traps(among)
        self._stage("checking that positions stay well-formed")
        closed = self._require(_NOT_CLOSED, among, family.closed(among))
        ending = self._require(_NO_HEADWAY, closed, closed & self._headway)
        survey.proved["turn-ends"] |= ending
        family.alone.closed(among)
        self._note(self._search.dead_lanes(among))
        self._stage("checking the plans")
        alone = Plans(family.alone)
        hopeful = self._open(ending)
        lone = alone.can_wait_or_raise(alone.fill, family.alone.closed(hopeful))
        self._lone = self._require(_NOT_ALONE, hopeful, alone.runner_can_raise(alone.fill, lone))
        for plan in plans:
            waiting = self._waiting[plan.name] = plans.can_wait_or_raise(plan, self._open(ending))
            self._prove(plan.name, plans.runner_can_raise(plan, waiting))
            if plan is plans.drain:
                self._prove(plan.name, plans.somebody_can_raise(plan, self._open(waiting), effort))
        self._require(_NO_PLAN, self._open(ending), self._space.none)
        self._argued = among

    def argue_harder(self, effort: float) -> None:
        """The rest, which takes the solver long: it has to count the pieces against the cells."""
        self._stage("checking that somebody can always move")
        plan = self._plans.fill
        waiting = self._open(self._waiting.get(plan.name, self._space.none))
        self._prove(plan.name, self._plans.somebody_can_raise(plan, waiting, effort))
        self._stage("looking for deadlocks")
        self._note(self._search.jams(self._open(self._argued), alone=False))

    def _open(self, among: Diagram) -> Diagram:
        return among & ~self._survey.proved["can-finish"] & ~self._survey.trapped["can-finish"]

    def _prove(self, plan: str, combinations: Diagram) -> None:
        survey = self._survey
        survey.plans[plan] = survey.plans.get(plan, self._space.none) | combinations
        survey.proved["can-finish"] |= combinations
        survey.proved["no-doomed-player"] |= combinations & self._lone

    def refute(self, among: Diagram) -> None:
        """Find games that reach the traps, until each of these combinations loses some property.

        One doomed player is the quickest to show, and a jam of all players the slowest.
        """
        refuted = self._survey.refuted
        for name in ("no-doomed-player", "turn-ends", "can-finish"):
            self._cover_all(name, among & ~self._survey.any_of(refuted))

    def refute_each_property(self, among: Diagram) -> None:
        for name in CONSEQUENCES:
            self._cover_all(name, among & ~self._survey.refuted[name])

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
                covered = self._cover(trap, Game(self._survey.board, readings), wanted)
                left &= ~covered
                if not space.has(covered, readings):
                    missed |= space.including(readings)
                    misses += 1

    def _cover(self, trap: Trap, game: Game, wanted: Diagram) -> Diagram:
        self._survey.clock.tick()
        if not (replay := self._search.reach(trap, game, wanted)):
            return self._space.none
        allowed = self._search.steps.allowing(replay)
        covered = self._search.trapped(trap.kind, trap.breaks, allowed, replay.end)
        self._survey.record(Refutation(trap.kind, trap.breaks, replay, covered))
        return covered
