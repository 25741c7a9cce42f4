"""Every admitted combination of readings, put into proved, refuted or undecided for liveness."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.explore.argument import settle_exactly
from popcheck.checks.explore.results import AllReadings, ReadingSet, Tally
from popcheck.checks.limits import Limits
from popcheck.checks.liveness.results import LivenessResults, Refutation
from popcheck.checks.liveness.search import searches_for
from popcheck.checks.parallel import run_jobs, usable_cores
from popcheck.checks.results import Findings, LimitError, Progress, quietly
from popcheck.model import Board, Readings, Replay
from popcheck.model.terms.values import Bool
from popcheck.spec.setup import Setup

_EFFORT_AT_FIRST = 400_000


class _Shard(NamedTuple):
    """One worker's results. Conditions stand for sets, which cannot leave their process."""

    proved: Mapping[str, Bool]
    refutations: list[tuple[str, str, Replay, Bool]]
    exact: Mapping[Readings, Findings]
    stopped_by: str


def _decide_one_family(setup: Setup, board: Board, limits: Limits, members: Bool) -> _Shard:
    space = ReadingSpace(setup.choices, setup.readings)
    results, stopped_by = LivenessResults(space, board, limits.clock()), ""

    def decide() -> None:
        for search in searches_for(results, space.where(members)):
            search.argue(space.every, _EFFORT_AT_FIRST)
            search.refute(space.every)
            # Stacks are by far the slowest to count, and the time may run out on them.
            for part in (*search.family.without_stacks(), space.every):
                search.argue_harder(inf, part)
            search.refute_each_property(space.every)
            settle_exactly(results, search.among)

    try:
        results.clock.enforce(decide)
    except LimitError:
        stopped_by = f"the time limit ran out for some combinations while {results.clock.stage}"
    proved = {name: space.condition(results.proved(name)) for name in results.kept}
    games = [
        (it.kind, it.breaks, it.replay, space.condition(it.combinations))
        for it in results.refutations
    ]
    return _Shard(proved, games, results.exact, stopped_by)


def explore_all_readings(
    setup: Setup,
    board: Board,
    limits: Limits,
    progress: Progress = quietly,
    workers: int | None = None,
) -> AllReadings:
    space, board = ReadingSpace(setup.choices, setup.readings), replace(board, places=False)
    results = LivenessResults(space, board, limits.clock(progress))
    searches, families, stopped_by = searches_for(results, space.every), list[Bool](), ""
    try:
        families = results.clock.enforce(lambda: [space.condition(it.among) for it in searches])
    except LimitError:
        stopped_by = "the time limit ran out before this seating"
    workers = workers or usable_cores()
    limits = limits.from_now()
    rounds = -(-len(families) // workers)

    def job(index: int) -> partial[_Shard]:
        # The easy verdicts come first, so the early parts must leave time for the later ones.
        share = replace(limits, seconds=limits.seconds * (index // workers + 1) / rounds)
        return partial(_decide_one_family, setup, board, share, families[index])

    jobs = {
        f"part {n + 1} of {len(families)} for {board.players} players": job(n)
        for n in range(len(families))
    }
    done = run_jobs(jobs, workers, progress) if jobs else {}
    shares: list[_Shard] = [done[name] for name in jobs]
    for share in shares:
        for name, condition in share.proved.items():
            results.proved_otherwise[name] |= space.where(condition)
        for readings, findings in share.exact.items():
            results.record_exactly(readings, findings)
        for kind, breaks, replay, condition in share.refutations:
            results.record(Refutation(kind, breaks, replay, space.where(condition)))

    def tally(proved: Diagram, refuted: Diagram) -> Tally:
        rest = ~proved & ~refuted
        return Tally(space.count(proved & ~refuted), space.count(refuted), space.count(rest))

    def described(wanted: Diagram, within: Diagram) -> tuple[ReadingSet, ...]:
        sets = (
            ReadingSet(
                readings,
                space.count(wanted & space.including(readings)),
                results.refuted_under(setup.readings.replace(readings)) if wanted == within else {},
            )
            for readings in space.smallest_sets(within, wanted)
        )
        return tuple(sorted(sets, key=lambda it: -it.combinations))

    proved, refuted = results.all_proved, results.any_of(results.refuted)
    return AllReadings(
        board,
        space.count(space.every),
        tally(proved, refuted),
        {name: tally(results.proved(name), results.refuted[name]) for name in results.kept},
        described(refuted, refuted),
        described(~proved & ~refuted, ~proved | refuted),
        len(results.refutations),
        next((share.stopped_by for share in shares if share.stopped_by), stopped_by),
    )
