"""Traps of any other kind, looked for wherever simulated games failed to finish."""

from collections.abc import Iterator
from dataclasses import replace

from popcheck.checks.ambiguity.dangers import Changes, Danger, DangerSearch
from popcheck.checks.ambiguity.estimates import Sample, Simulation
from popcheck.checks.explore.argument import decide_liveness
from popcheck.model import Game
from popcheck.spec.setup import Setup


def with_deadlocks(setup: Setup, search: DangerSearch, simulation: Simulation) -> DangerSearch:
    """Adds each single reading that is shown to deadlock, and withdraws the mends that use it."""
    deadlocks = list(_deadlocks(setup, search, simulation))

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


def _deadlocks(setup: Setup, search: DangerSearch, simulation: Simulation) -> Iterator[Danger]:
    known = [danger.changes for danger in search.dangers if danger.findings]
    for effect in simulation.effects:
        changes, sample = {effect.question: effect.reading}, effect.change
        if (
            effect.question not in setup.readings
            or sample.track != simulation.track
            or not _some_unfinished(sample)
            or _some_unfinished(simulation.baseline_of(sample))
            or any(seen.items() <= changes.items() for seen in known)
        ):
            continue
        known.append(changes)
        board = setup.seated(sample.players)
        found = decide_liveness(Game(board, setup.readings.replace(changes)))
        if refuted := {name: f for name, f in found.items() if f.counterexample}:
            mend = {effect.question: setup.answer(effect.question)}
            yield Danger("deadlock", changes, {}, refuted, (mend,))
