"""Dropping a reading that won its vote only because it excuses part of a fault.

An engine that never captures has one fault; it does not have safe starts and a smaller fault.
"""

from collections.abc import Iterator, Sequence

from popcheck.checks.gate.judge.faults import Fault, faults_in
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee

_MOSTLY = 0.75


def drop_parts_of_faults(inference: Inference) -> None:
    while inference.mismatches and (simpler := next(_simpler_accounts(inference), None)):
        inference.adopt(simpler)


def _simpler_accounts(inference: Inference) -> Iterator[Referee]:
    referee, cases, departures = inference.referee, inference.cases, inference.departures
    changes = inference.defaults.differences(referee.readings)
    ways_back = [{q: default} for q, default in changes.items() if default in inference.possible[q]]
    if len(ways_back) > 1:
        ways_back.append({q: default for way in ways_back for q, default in way.items()})
    faults = faults_in(referee, inference.mismatches, cases) if ways_back else []
    is_broad = any(not (fault.traits or fault.rules) for fault in faults)
    for way in ways_back:
        without, departs = referee.changed(way), len(way) == 1 and way.keys() <= departures.keys()
        at_issue = [c for c in inference.mismatches if without.expected(c) != referee.expected(c)]
        if not (at_issue or (departs and is_broad)):
            continue
        exceptions = [case for case in at_issue if without.fits(case)]
        others = faults_in(without, [case for case in cases if not without.fits(case)], cases)
        now, then = _length(faults), _length(others)
        # A house rule that is broken for every seat and cell is not the engine's rule.
        broken = [fault.traits.keys() for fault in faults_in(referee, exceptions, cases)]
        if (
            then < now
            or (departs and then[0] == now[0] and any(it <= {"pop"} for it in broken))
            or (departs and is_broad and (not all(broken) or _is_a_part(inference, faults, others)))
        ):
            yield without


def _length(faults: Sequence[Fault]) -> tuple[int, int]:
    """The size of their report: its headlines, and then all the differences that it names."""
    return len({fault.kin for fault in faults}), len(faults)


def _is_a_part(inference: Inference, faults: Sequence[Fault], without: Sequence[Fault]) -> bool:
    """Whether the answers that a reading explains would, without it, mostly join wider faults."""
    broad = {fault.key for fault in faults if not (fault.traits or fault.rules)}
    wrong, balance = set[Case](inference.mismatches), 0
    for fault in without:
        explained = sum(case not in wrong for case in fault.all_cases)
        is_wider = fault.key in broad and explained < _MOSTLY * len(fault.all_cases)
        balance += explained if is_wider else -explained
    return balance >= 0
