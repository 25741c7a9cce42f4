"""A quick look at whether the readings in force make a game that works, and whose fault if not."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial
from random import Random

from popcheck.checks.explore.argument import argue_if_quick
from popcheck.checks.invariants.prove import Prover
from popcheck.checks.limits import Clock
from popcheck.checks.results import Counterexample, Finding, Findings
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT
from popcheck.model import Board, Game, InputError, Position
from popcheck.model.claims import invariant_names, invariants_of, liveness_on
from popcheck.model.properties import LIVENESS
from popcheck.model.rules.formulas import OFF, ON
from popcheck.model.rules.readings import only
from popcheck.spec.setup import Setup

_POPS_TO_TRY, _MEGABYTES = 300, 400


def faults(setup: Setup, among: Collection[str] | None = None) -> dict[str, Counterexample]:
    """The properties that are refuted on the first seating, but for those that are waived."""
    names = [*invariants_of(setup.rules), *LIVENESS] if among is None else among
    names = [name for name in names if name not in setup.rules.waived]
    first = replace(setup, seats=setup.boards[0].seats)
    findings = _invariants(first, [name for name in names if name in invariants_of(setup.rules)])
    if not set(names).isdisjoint(liveness_on(setup.size)):
        findings |= _liveness(setup.game())
    return {n: it.counterexample for n, it in findings.items() if n in names and it.counterexample}


def played_out(setup: Setup, board: Board) -> Game:
    """With two players, nothing is left to play for after the first win."""
    plays_on = board.players > 2 and setup.answer("after-win") == "play-on"
    return setup.game(replace(board, places=board.places or plays_on))


def proof_jobs(setup: Setup) -> dict[Board | None, Callable[[], Findings]]:
    """For the readings in force alone: the invariants, and the liveness of each seating."""
    first, *others = (
        (board, partial(_liveness, played_out(setup, board))) for board in setup.boards
    )
    return dict([first, (None, partial(_invariants, setup, invariant_names(setup.rules))), *others])


def _invariants(setup: Setup, names: Iterable[str]) -> dict[str, Finding]:
    prover = Prover(setup)
    return {name: prover.for_this_size(name, prover.in_force(name)) for name in names}


def _liveness(game: Game) -> Findings:
    return argue_if_quick(game, Clock(DEFAULT_TIMEOUT), _MEGABYTES, 0)


def picks_to_blame(setup: Setup, broken: Collection[str]) -> dict[str, str]:
    """The departures from the text's defaults that are to blame for these properties."""
    if not broken:
        return {}
    answers = setup.ruleset.as_written().answers
    usual = {q: answers[q].default for q in setup.readings if setup.answer(q) != answers[q].default}
    # A fault that needs more players than the first seating has cannot be traced from there.
    if usual and (seen := faults(setup, broken)):
        usual = _to_take_back(setup, seen, usual)
    return {question: setup.answer(question) for question in usual}


def rules_to_blame(setup: Setup, broken: Collection[str]) -> list[str]:
    """The same for a ruleset's own rules, and the built-in properties."""
    own = {it.topic: OFF for it in only(setup.readings).sources if it.is_own and it.reading == ON}
    seen = faults(setup, [it for it in broken if it not in setup.rules.claims]) if own else {}
    return list(_to_take_back(setup, seen, own)) if seen else []


def _to_take_back(setup: Setup, seen: Collection[str], changes: dict[str, str]) -> dict[str, str]:
    """Those changes of which each restores a property; or else all, if together they do."""

    def restores(some: dict[str, str]) -> bool:
        changed = setup.with_overrides(some)
        try:
            changed.require_playable()
        except InputError:
            return False
        return len(faults(changed, seen)) < len(seen)

    alone = {q: reading for q, reading in changes.items() if restores({q: reading})}
    return alone or (changes if len(changes) > 1 and restores(changes) else {})


def can_be_stalled(game: Game) -> bool:
    """Whether a position was found from which the players, by passing, need never move again."""
    if not only(game.readings).with_key("may_pass"):
        return False
    random, position = Random(0), game.opening()
    for _ in range(_POPS_TO_TRY):
        if not game.goes_on(position):
            break
        if _can_stand_still(game, position):
            return True
        position = random.choice(game.outcomes(position, random.choice(game.board.faces)))
    return False


def _can_stand_still(game: Game, start: Position) -> bool:
    """Whatever is popped, some outcome leaves every piece where it is, and some other does not."""
    seen, pending, has_choice = {start}, [start], False
    while pending:
        position = pending.pop()
        for pop in game.board.faces:
            outcomes = game.successors(position, pop)
            still = next((after for after in outcomes if after.pieces == start.pieces), None)
            if still is None:
                return False
            has_choice |= any(after.pieces != start.pieces for after in outcomes)
            if still not in seen:
                seen.add(still)
                pending.append(still)
    return has_choice
