"""The gate's result as JSON and as JUnit test cases, and its vectors as JSON."""

from typing import Any

from popcheck.checks.gate.cases.vectors import Vector
from popcheck.checks.gate.drafts import house_rules_file
from popcheck.checks.gate.remarks import no_longer
from popcheck.checks.gate.results import Breakdown, EngineFailure, EngineResult
from popcheck.checks.gate.sitting import wording as sitting_wording
from popcheck.checks.gate.wording import (
    game_played,
    headline,
    is_house_rule,
    position_sent,
    shared_words,
)
from popcheck.reports.common.documents import finding_json
from popcheck.reports.gate.cases import blame_json, exhibit_json
from popcheck.reports.gate.commands import Invocation
from popcheck.reports.gate.junit import Check, junit_xml
from popcheck.reports.gate.sitting import sitting_json, sitting_view
from popcheck.reports.gate.terminal_view import GateView, plain_text
from popcheck.spec.setup import Setup

VECTOR_FORMAT = 1


def gate_json(setup: Setup, result: EngineResult, asked: Invocation) -> dict[str, Any]:
    breakdown, finding, nearer = result.breakdown, result.can_finish, result.nearer_game
    return {
        "verdict": result.verdict,
        "reason": result.reason,
        "engine": dict(result.engine),
        "can": list(result.can),
        "lost": list(result.lost),
        "cases": result.cases,
        "readings": {question: list(among) for question, among in result.readings.items()},
        "combination": dict(result.combination),
        "plays": game_played(setup, result),
        "seatings": [list(board.seats) for board in result.boards],
        "sources": dict(result.sources),
        "sweep": dict(result.sweep),
        "skipped": result.skipped,
        "skips": dict(result.skips),
        "coverage": dict(result.coverage),
        "can_finish": finding and finding_json(setup, finding),
        "warnings": list(result.warnings),
        "failures": [
            *(_failure_json(setup, failure, asked) for failure in result.failures),
            *(sitting_json(failure, asked.again(setup)) for failure in result.sitting.failures),
        ],
        "sitting": {name: dict(counts) for name, counts in result.sitting.counts.items()},
        "accept": asked.accepting(setup, result.failures, with_skips=False),
        "nearer_game": nearer and {"ruleset": nearer.name, "command": asked.playing(setup, nearer)},
        "draft": house_rules_file(setup, result.failures) or None,
        "error": breakdown and _breakdown_json(setup, breakdown, asked),
    }


def _failure_json(setup: Setup, failure: EngineFailure, asked: Invocation) -> dict[str, Any]:
    data = {
        "message": headline(setup, failure),
        **blame_json(setup, failure.blame),
        **exhibit_json(failure.exhibit),
        "rerun": asked.rerun(setup, failure),
        "wrong_answers": failure.wrong_answers,
        "shared": dict(failure.shared),
        "when": list(failure.when),
        "differs_by_seat": failure.differs_by_seat,
        "rule": dict(failure.rule) or None,
        "skip": failure.skip or None,
        "also": [
            {**blame_json(setup, it.blame), **exhibit_json(it.exhibit)} for it in failure.also
        ],
    }
    if failure.follows:
        question, reading = failure.follows
        house_rule = is_house_rule(setup, question, reading)
        data["follows"] = {"question": question, "reading": reading, "house_rule": house_rule}
    if failure.board:
        data["plays_on"] = dict(failure.board)
    if sent := position_sent(failure.exhibit):
        data["sent"] = sent
    if miscount := failure.miscount:
        step, counter, given, right = miscount
        data["miscount"] = {**step.to_json(), "counter": counter, "got": given, "expected": right}
    if failure.other:
        data["other"] = exhibit_json(failure.other)
    if conflict := failure.conflict:
        excuse = {"question": conflict.question, "reading": conflict.reading}
        data["conflict"] = {**excuse, **exhibit_json(conflict.exhibit)}
    return data


def _breakdown_json(setup: Setup, error: Breakdown, asked: Invocation) -> dict[str, Any]:
    rerun = asked.one_case(setup, error.exhibit) if error.exhibit and error.repeats else None
    return {"message": error.cause, "stderr": error.stderr, "rerun": rerun}


def gate_junit(setup: Setup, result: EngineResult, asked: Invocation) -> str:
    view, checks = GateView(setup, result, asked), list[Check]()
    for failure in result.failures:
        name = "=".join(failure.follows) if failure.follows else failure.blame.kind
        name = "board" if failure.board and not failure.follows else name
        name = f"{name}, {shared}" if (shared := shared_words(failure)) else name
        # Reporters merge the tests that have one name.
        if twins := sum(check.name.startswith(f"rules: {name}") for check in checks):
            name += f" ({twins + 1})"
        text = plain_text(view.failure(failure))
        checks.append(Check(f"rules: {name}", "failure", headline(setup, failure), text))
    for found in result.sitting.failures:
        text = plain_text(sitting_view(found, asked.again(setup), view.width))
        # The die's sentence has figures that differ from run to run.
        name = found.kind if found.kind == "die" else f"{found.kind}: {found.problem}"
        checks.append(Check(name, "failure", sitting_wording.headline(found), text))
    if result.can_finish and result.can_finish.counterexample:
        text = plain_text(view.finishing(result.can_finish))
        checks.append(Check("can-finish", "failure", result.reason, text))
    if breakdown := result.breakdown:
        text = plain_text(view.breakdown(breakdown)) if result.started else breakdown.stderr
        kind = "failure" if result.verdict == "fail" else "error"
        checks.append(Check("protocol", kind, breakdown.cause, text))
    if result.lost:
        checks.append(Check("can", "failure", no_longer(result.lost), ""))
    if not checks:
        kinds = {"pass": "", "fail": "failure", "unknown": "error"}
        checks.append(
            Check("rules", kinds[result.verdict], result.reason, "\n".join(result.warnings))
        )
    output = plain_text(view.whole()) if result.started else ""
    return junit_xml(f"popcheck.{setup.ruleset.name}", checks, output, result.seconds)


def vector_json(setup: Setup, vector: Vector) -> dict[str, Any]:
    game, step, why = vector
    return {
        "format": VECTOR_FORMAT,
        "ruleset": setup.ruleset.name,
        "readings": {
            question: reading
            for question, reading in game.readings.items()
            if question in setup.overrides or setup.ruleset.status_of(question) == "decided"
        },
        "board": game.board.to_json(),
        **step.to_json(),
        "outcomes": [play.outcome.to_outcome_json() for play in why.plays],
        "rules": sorted(why.rules),
    }
