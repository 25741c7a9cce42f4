"""Every check on one ruleset, and the one verdict on each property that they add up to."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import NamedTuple

from popcheck.checks.ambiguity.assessment import (
    Assessment,
    Effort,
    assessment_from,
    assessment_jobs,
    run_in_order,
)
from popcheck.checks.ambiguity.reuse import admits
from popcheck.checks.ambiguity.soundness import played_out
from popcheck.checks.cache import Cache, Entry
from popcheck.checks.conformance.comparison import is_confirmed
from popcheck.checks.explore.argument import argue_if_quick
from popcheck.checks.explore.claims import with_sometimes
from popcheck.checks.explore.results import Exploration
from popcheck.checks.explore.seatings import explore_seatings
from popcheck.checks.explore.symbolic import small_board
from popcheck.checks.invariants.prove import is_elsewhere
from popcheck.checks.invariants.results import Fuzzing
from popcheck.checks.invariants.sometimes import across_seatings
from popcheck.checks.limits import Clock, Limits, estimate_states
from popcheck.checks.liveness.family import is_quick_to_argue
from popcheck.checks.parallel import Jobs
from popcheck.checks.results import Finding, Findings, Progress, quietly, unfinished, weakest
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT
from popcheck.model import Board, Game
from popcheck.model.claims import liveness_on, sometimes_names
from popcheck.model.properties import ALL_PLACES, LIVENESS
from popcheck.spec.setup import Setup

FUZZ_EXAMPLES = 24
# Two workers and the parent share 1 GB.
_MEGABYTES = 500
_MOST_STATES_WITH_STACKS = 10**10
_FUZZING = "the fuzzing"
_SMALL, _ALONE, _FULL = "a small board's graph", "one colour alone", "the two-player game"


@dataclass(frozen=True)
class AllChecks:
    assessment: Assessment
    explorations: tuple[Exploration, ...]
    """Of the real board for two players if they were asked about, one colour, and a small board."""
    arguments: Mapping[Board, Findings]
    """Liveness for each seating that no exploration decided."""
    fuzzing: Fuzzing

    @cached_property
    def properties(self) -> dict[str, Finding]:
        return {name: self._invariant(name) for name in self.assessment.proofs} | {
            name: self._liveness(name) for name in self._liveness_names
        }

    @property
    def _liveness_names(self) -> tuple[str, ...]:
        is_played_on = any(ALL_PLACES in found for found in self.arguments.values())
        return (
            (*LIVENESS, ALL_PLACES)
            if is_played_on or self.assessment.setup.size.places
            else LIVENESS
        )

    @property
    def full_size(self) -> Exploration | None:
        boards = self.assessment.setup.boards
        return next((found for found in self.explorations if found.game.board in boards), None)

    def _invariant(self, name: str) -> Finding:
        """The proof speaks, unless any other check has a game that says otherwise."""
        explored = [e.properties[name] for e in self.explorations if name in e.properties]
        proof = self.assessment.proofs[name].finding
        if name in sometimes_names(self.assessment.setup.rules):
            return across_seatings(proof, explored, len(self.assessment.setup.boards))
        others = [self.fuzzing.properties.get(name), *explored]
        refuted = [it for it in (proof, *others) if it and it.counterexample]
        if here := [it for it in refuted if not is_elsewhere(self.assessment.setup, it)]:
            return here[0]
        return proof if proof.fails_elsewhere else weakest([proof, *refuted])

    def _liveness(self, name: str) -> Finding:
        setup, by_board = self.assessment.setup, {}
        for board in setup.boards:
            results = [e.properties for e in self.explorations if e.game.board == board]
            found = [it[name] for it in (*results, self.arguments.get(board, {})) if name in it]
            if not found:
                continue
            decided = [finding for finding in found if finding.verdict != "unknown"]
            by_board[board] = min(decided or found, key=lambda f: f.verdict != "refuted")
        worst = weakest(by_board.values())
        if worst.verdict != "proved" or len(by_board) == 1:
            return worst
        seatings = " / ".join(",".join(map(str, board.seats)) for board in by_board)
        size = replace(setup.size, places=name == ALL_PLACES).size
        return Finding(
            "proved",
            f"every reachable position of the {size}, seats {seatings}",
            "; ".join(dict.fromkeys(finding.method for finding in by_board.values())),
        )


def _explore(setup: Setup, board: Board, seconds: float) -> Exploration:
    seated = replace(setup, size=board, seats=board.seats)
    # One colour would fit a graph, but that takes an eighth of the whole run to tell no more.
    backend = "symbolic" if board.players == 1 else None
    limits = Limits(seconds, _MEGABYTES)
    (found,) = explore_seatings(seated, limits, backend=backend).explorations
    return with_sometimes(setup, found, limits) if board in setup.boards else found


class _Decided(NamedTuple):
    exploration: Exploration | None
    argued: Findings


def _decide(setup: Setup, board: Board, counts: bool, seconds: float, seed: int) -> _Decided:
    """The liveness of one seating."""
    found = _explore(setup, board, seconds) if counts else None
    if found and all(found.properties[name].verdict != "unknown" for name in LIVENESS):
        return _Decided(found, {})
    clock = Clock(max(seconds, DEFAULT_TIMEOUT))
    return _Decided(found, argue_if_quick(played_out(setup, board), clock, _MEGABYTES, seed))


def _is_worth_counting(game: Game) -> bool:
    """Stacks make the diagrams of a long track take minutes. `explore` has the time for that."""
    return game.room(1) == 1 or estimate_states(game) <= _MOST_STATES_WITH_STACKS


def _cross_check(cache: Cache, setup: Setup, board: Board, seconds: float) -> Exploration:
    """Another board adds only counterexamples, so a search that found none need not be repeated."""
    return cache.reuse(
        setup,
        ("exploration", board, [*setup.readings.items()]),
        attrgetter("value"),
        partial(_explore, setup, board, seconds),
        lambda found: all(it.verdict in ("proved", "waived") for it in found.properties.values()),
    )


def _fuzz(cache: Cache, setup: Setup, seed: int) -> Fuzzing:
    """The same goes for fuzzing. Its counterexamples under other readings are played again."""

    def again(entry: Entry) -> Fuzzing | None:
        earlier: Fuzzing = entry.value
        others = earlier.under_other_readings.items()
        kept = {name: it for name, it in others if admits(setup, it.replay.game.readings)}
        suits = entry.covers(setup) and entry.has_the_defaults_of(setup)
        is_sound = suits and all(is_confirmed(it.replay, name) for name, it in kept.items())
        return replace(earlier, under_other_readings=kept) if is_sound else None

    def afresh() -> Fuzzing:
        from popcheck.checks.invariants.fuzz import fuzz

        return fuzz(setup, FUZZ_EXAMPLES, seed, beside_proofs=True)

    def found_nothing(found: Fuzzing) -> bool:
        return not any(it.counterexample or it.example for it in found.properties.values())

    return cache.reuse(setup, ("fuzzing", seed), again, afresh, found_nothing)


def checks_so_far(
    setup: Setup, effort: Effort, seconds: float, progress: Progress = quietly
) -> Generator[AllChecks, None, None]:
    """At first with nothing decided, and then with each result as it comes.

    `seconds` limits each exploration; the liveness argument stands in for one that stops.
    """
    pair = next((board for board in setup.boards if board.players == 2), None)
    two = setup.game(pair or setup.board_for(2))
    is_quick, small = is_quick_to_argue(two), small_board(two)
    counted = pair if pair and is_quick and _is_worth_counting(two) else None
    others = {_SMALL: small} if is_quick and small != pair else {}
    others |= {_ALONE: setup.size.with_players(1)} if is_quick else {}
    games = {board: played_out(setup, board) for board in setup.boards}
    deciding = {
        board: _FULL if board == counted else f"the liveness argument for {board.players} players"
        for board in setup.boards
    }
    jobs: Jobs = {
        **{
            name: partial(_decide, setup, board, board == counted, seconds, effort.seed)
            for board, name in deciding.items()
        },
        **assessment_jobs(setup, effort),
        _FUZZING: partial(_fuzz, effort.cache, setup, effort.seed),
        **{n: partial(_cross_check, effort.cache, setup, b, seconds) for n, b in others.items()},
    }

    def not_yet(game: Game) -> _Decided:
        names = liveness_on(game.board)
        return _Decided(None, {it: unfinished(game.rules, it, str(game.board)) for it in names})

    with closing(run_in_order(jobs, effort, progress)) as news:
        for so_far in news:
            results = so_far.results
            decided = {b: results.get(name) or not_yet(games[b]) for b, name in deciding.items()}
            explored = [it.exploration for it in decided.values()]
            yield AllChecks(
                assessment_from(setup, effort, so_far),
                tuple(filter(None, [*explored, results.get(_ALONE), results.get(_SMALL)])),
                {board: it.argued for board, it in decided.items() if it.argued},
                results.get(_FUZZING) or Fuzzing({}, {}, effort.seed, 0, 0, {}, {}, 0),
            )
