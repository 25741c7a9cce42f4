"""Traps of any other kind, looked for wherever simulated games failed to finish."""

from collections.abc import Iterator
from dataclasses import replace

from popcheck.checks.dangers import Changes, Danger, DangerSearch
from popcheck.checks.liveness import decide_liveness
from popcheck.checks.simulation.estimates import Sample, Simulation
from popcheck.model import Game
from popcheck.spec.subject import Subject


def with_deadlocks(subject: Subject, search: DangerSearch, simulation: Simulation) -> DangerSearch:
    """Adds each single reading that is shown to deadlock, and withdraws the mends that use it."""
    deadlocks = list(_deadlocks(subject, search, simulation))

    def holds_one(readings: Changes) -> bool:
        return any(deadlock.changes.items() <= readings.items() for deadlock in deadlocks)

    others = (
        replace(d, mends=tuple(m for m in d.mends if not holds_one({**d.changes, **m})))
        for d in search.dangers
        if d.findings or not holds_one(d.changes)
    )
    return replace(search, dangers=(*others, *deadlocks))


def _some_unfinished(sample: Sample) -> bool:
    share = sample.measures["unfinished"]
    return share is not None and share.value > 0


def _deadlocks(subject: Subject, search: DangerSearch, simulation: Simulation) -> Iterator[Danger]:
    known = [danger.changes for danger in search.dangers if danger.findings]
    for effect in simulation.effects:
        changes, sample = {effect.question: effect.reading}, effect.change
        if (
            effect.question not in subject.readings
            or sample.track != simulation.track
            or not _some_unfinished(sample)
            or _some_unfinished(simulation.baseline_of(sample))
            or any(seen.items() <= changes.items() for seen in known)
        ):
            continue
        known.append(changes)
        board = subject.seated(sample.players)
        found = decide_liveness(Game(board, subject.readings.replace(changes)))
        if refuted := {name: f for name, f in found.items() if f.counterexample}:
            mend = {effect.question: subject.answer(effect.question)}
            yield Danger("deadlock", changes, {}, refuted, (mend,))
