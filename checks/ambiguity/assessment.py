"""Everything that is computed about a ruleset's open questions, and their ranking by harm."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from statistics import fmean

from popcheck.checks.ambiguity.dangers import (
    Changes,
    Danger,
    DangerSearch,
    unfinished_search,
    with_safe_mends,
)
from popcheck.checks.ambiguity.estimates import Design, Simulation
from popcheck.checks.ambiguity.questions import Ambiguity, unexamined, unresolved_in
from popcheck.checks.ambiguity.reuse import ambiguities_so_far, proofs_so_far, simulation_of
from popcheck.checks.ambiguity.single_changes import dangers_so_far
from popcheck.checks.cache import NO_CACHE, Cache
from popcheck.checks.invariants.prove import Breach, Proof, unfinished_proofs
from popcheck.checks.parallel import Jobs, SoFar, results_so_far, usable_cores
from popcheck.checks.results import UNFINISHED, Progress, quietly
from popcheck.checks.simulation.limits import DEFAULT_GAMES
from popcheck.spec.editing.judging import Judged, judge_all
from popcheck.spec.setup import Setup

_DANGERS, _PROOFS = "the search for dangerous combinations", "the proofs"
_WITNESSES, _SIMULATION = "the witnesses", "the simulation"
_NEAR = 2
"""A question takes the blame for a fault that needs it and at most one other changed reading."""


@dataclass(frozen=True)
class Effort:
    games: int = DEFAULT_GAMES
    seed: int = 0
    most_changes: int | None = None
    workers: int | None = None
    cache: Cache = NO_CACHE


class Harm(IntEnum):
    """What an open question's readings can do to the game, the worst first."""

    UNFINISHABLE = 0
    INVARIANT = 1
    UNDECIDED = 2
    """The search for dangers could not say, or the simulation has not ended."""
    ODDS = 3
    PACE = 4
    HARMLESS = 5
    """No change was seen; the simulation says how large a one could have been missed."""


@dataclass(frozen=True)
class Concern:
    """An open question, and the worst that its readings do."""

    ambiguity: Ambiguity
    harm: Harm
    frequency: float | None
    """The largest share of games in which one of its readings comes up, averaged over settings."""


@dataclass(frozen=True)
class Assessment:
    setup: Setup
    ambiguities: list[Ambiguity]
    search: DangerSearch
    proofs: Mapping[str, Proof]
    simulation: Simulation
    unfinished: tuple[str, ...] = ()
    """The checks that are still to end. What they would decide is undecided here."""

    @cached_property
    def dangers(self) -> list[Danger]:
        """The confirmed traps, smallest first, and then the sets that lose an invariant."""
        traps = [danger for danger in self.search.dangers if danger.findings]
        breaches = []
        for name, proof in self.proofs.items():
            for breach in proof.breaches:
                mends = self._mends(proof, breach)
                # If it is broken already and no open question mends it, these are not to blame.
                is_to_blame = mends or not proof.finding.counterexample
                if breach.finding.counterexample and breach.changes and is_to_blame:
                    findings = {name: breach.finding}
                    breaches.append(Danger("invariant", breach.changes, {}, findings, mends))
        traps.sort(key=lambda danger: (len(danger.changes), not self.are_natural(danger.changes)))
        return with_safe_mends(self.setup, traps + breaches)

    @property
    def suspicions(self) -> list[Danger]:
        """The sets of readings that have a trap, but no known game that reaches it."""
        return [danger for danger in self.search.dangers if not danger.findings]

    @cached_property
    def concerns(self) -> list[Concern]:
        """The open questions, by harm and then by how often they come up."""
        concerns = map(self._concern, self.ambiguities)
        return sorted(concerns, key=lambda concern: (concern.harm, -(concern.frequency or 0)))

    @property
    def shortfalls(self) -> list[str]:
        """A phrase for each part of the assessment that ended without an answer."""
        if self.unfinished:
            return [f"{name} did not finish" for name in self.unfinished]
        stopped_by = self.search.stopped_by
        return [*filter(None, [stopped_by]), *unresolved_in(self.ambiguities)]

    @cached_property
    def judged(self) -> dict[str, Judged]:
        return judge_all(self.setup)

    def are_natural(self, readings: Changes) -> bool:
        return all(q in self.judged and r in self.judged[q].natural for q, r in readings.items())

    def is_undecided(self, question: str) -> bool:
        """Whether it is unknown if a reading of this question can leave a game with no end."""
        return question in self.search.unsettled

    def _concern(self, ambiguity: Ambiguity) -> Concern:
        question = ambiguity.question
        dangers = (danger for danger in self.dangers if question in danger.readings)
        near = {danger.kind for danger in dangers if len({question, *danger.changes}) <= _NEAR}
        changed = self.simulation.changed(question)
        harms = {
            Harm.UNFINISHABLE: near - {"invariant"},
            Harm.INVARIANT: "invariant" in near,
            Harm.UNDECIDED: self.is_undecided(question) or not self.simulation.baselines,
            Harm.ODDS: "first_player_wins" in changed or ambiguity.changes_who_starts,
            Harm.PACE: changed,
        }
        harm = next((harm for harm, applies in harms.items() if applies), Harm.HARMLESS)
        by_reading = [
            [e.comes_up.value for e in effects if e.comes_up and not e.change.beside]
            for effects in (self.simulation.of(question, r) for r in ambiguity.readings)
        ]
        ties = [float(chance) for chance in (ambiguity.tie_chances or {}).values()]
        shares = [fmean(by_setting) for by_setting in (*by_reading, ties) if by_setting]
        return Concern(ambiguity, harm, max(shares, default=None))

    def _mends(self, proof: Proof, breach: Breach) -> tuple[Changes, ...]:
        """The changes of one reading after which the invariant is proved again."""
        broken = self.setup.readings.replace(breach.changes)
        mends = ({q: reading} for q in breach.changes for reading in self.setup.admitted(q))
        return tuple(
            mend
            for mend in mends
            if proof.otherwise.verdict == "proved"
            and not any(b.changes.items() <= broken.replace(mend).items() for b in proof.breaches)
        )


def compare_designs(
    setup: Setup, tracks: Sequence[int], question: str, games: int, seed: int
) -> list[Design]:
    # Only the worker that simulates should pay for loading numpy and LLVM.
    from popcheck.checks.ambiguity.designs import designs_so_far

    *_, (designs, _) = designs_so_far(setup, tracks, question, games, seed)
    return designs


def assessment_jobs(setup: Setup, effort: Effort) -> Jobs:
    """The most useful first."""
    cache = effort.cache
    return {
        _PROOFS: partial(proofs_so_far, setup, cache),
        _SIMULATION: partial(simulation_of, setup, effort.games, effort.seed, cache),
        _WITNESSES: partial(ambiguities_so_far, setup, cache),
        _DANGERS: partial(dangers_so_far, setup, effort.most_changes, cache),
    }


def run_in_order(jobs: Jobs, effort: Effort, progress: Progress) -> Generator[SoFar, None, None]:
    """The two longest begin at once, if there is a worker for each."""
    is_shared = (effort.workers or usable_cores()) > 1
    first = {name: jobs[name] for name in (_DANGERS, _PROOFS)} if is_shared else {}
    return results_so_far({**first, **jobs}, effort.workers, progress)


def assessment_from(setup: Setup, effort: Effort, so_far: SoFar) -> Assessment:
    results, track = so_far.results, setup.size.track
    examined = results.get(_WITNESSES, {})
    return Assessment(
        setup,
        [examined.get(q) or unexamined(setup, q) for q in setup.ruleset.open_questions],
        results.get(_DANGERS) or unfinished_search(setup, UNFINISHED),
        results.get(_PROOFS) or unfinished_proofs(setup),
        results.get(_SIMULATION) or Simulation(effort.seed, 0, 0, track, track, 0, (), ()),
        so_far.unfinished,
    )


def assessments_so_far(
    setup: Setup, effort: Effort, progress: Progress = quietly
) -> Generator[Assessment, None, None]:
    """At first with nothing computed, and then with each result as it comes."""
    with closing(run_in_order(assessment_jobs(setup, effort), effort, progress)) as news:
        yield from (assessment_from(setup, effort, so_far) for so_far in news)
