"""What would make a failing engine pass, if its differences are meant. Each is tried first.

Nothing is offered for what looks like a bug: a difference between seats, one that no condition
pins down, or anything in a run that the engine broke off.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from popcheck.checks.gate.drafts import condition_of, rules_for, ruleset_with
from popcheck.checks.gate.judge.differences import differences
from popcheck.checks.gate.judge.features import TRAITS
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.nearest import nearer_game
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.limits import MAX_SKIPS
from popcheck.checks.gate.playthrough import leaves_whole_games
from popcheck.checks.gate.results import EngineFailure, EngineResult, Pattern
from popcheck.checks.gate.skips import Skips
from popcheck.checks.solver.consistency import require_consistent
from popcheck.model import Game, InputError, Readings
from popcheck.spec.setup import Setup

_RIGHT_ANSWERS_TO_KEEP = 6000
_WORTH_A_SKIP = {*TRAITS, "meets-rival"}


def as_fitted(setup: Setup, failures: Sequence[EngineFailure]) -> Setup:
    """With the readings, sizes and marks that these failures name."""
    size = setup.size
    for failure in failures:
        size = size.resized(**failure.board)
    follows = dict(failure.follows for failure in failures if failure.follows)
    return replace(setup.with_overrides(follows), size=size)


def with_remedies(
    setup: Setup, result: EngineResult, inference: Inference, skips: Skips
) -> EngineResult:
    if result.is_inconsistent or not inference.has_failed:
        return result
    fit, wrong, cases = inference.referee, set(inference.mismatches), inference.cases
    some = Random(0).sample(cases, min(len(cases), _RIGHT_ANSWERS_TO_KEEP))
    right = [case for case in some if case not in wrong]
    result = replace(result, nearer_game=nearer_game(setup, inference, result.failures, right))
    if result.breakdown:
        return result
    fitted, failures, rules = as_fitted(setup, result.failures), [], list[Mapping[str, str]]()
    for failure in result.failures:
        pattern = failure.pattern
        if not pattern or failure.looks_like_a_bug:
            failures.append(failure)
            continue
        rule, skip = _rule(fitted, fit, pattern, rules, right), _skip(fit, pattern, skips)
        rules += [rule] if rule else []
        skips = Skips((*skips.conditions, skip)) if skip else skips
        failures.append(replace(failure, rule=rule, skip=skip))
    return replace(result, failures=tuple(failures))


def _rule(
    setup: Setup,
    fit: Referee,
    pattern: Pattern,
    others: Sequence[Mapping[str, str]],
    right: Sequence[Case],
) -> Mapping[str, str]:
    """A rule that, beside the others, explains the fault and spoils none of the right answers."""
    for rule in rules_for(pattern, setup.size):
        with suppress(InputError):
            ruleset = ruleset_with(setup, [*others, rule])
            readings = Readings({**ruleset.defaults, **fit.readings}, ruleset.rules)
            referee = Referee(readings, fit.complete, fit.size)
            if _explains(referee, pattern) and not referee.first_mismatch(right):
                require_consistent(replace(setup, ruleset=ruleset))
                return rule
    return {}


def _explains(referee: Referee, pattern: Pattern) -> bool:
    """Whether it sets right the piece in question, but in a few cases that other faults spoil."""
    spare = len(pattern.cases) // 10
    for case, origin in pattern.cases.items():
        if not referee.fits(case) and any(it.origin == origin for it in differences(referee, case)):
            if not spare:
                return False
            spare -= 1
    return True


def _skip(fit: Referee, pattern: Pattern, skips: Skips) -> str:
    """A condition that all the fault's cases meet, and that leaves every player a whole game."""
    board = fit.board_for(next(iter(pattern.cases)).board)
    condition = condition_of(pattern, board)
    if not condition or _WORTH_A_SKIP.isdisjoint(pattern.condition):
        return ""
    alone, together = Skips((condition,)), Skips((*skips.conditions, condition))
    covers = all(
        alone.met_on(fit.board_for(case.board), fit.readings)(fit.states(case)[0], case.pop)
        for case in pattern.cases
    )
    if not covers or len(together.conditions) > MAX_SKIPS:
        return ""
    return condition if leaves_whole_games(together, Game(board, fit.readings)) else ""
