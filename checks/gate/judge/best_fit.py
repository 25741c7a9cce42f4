"""The readings that explain most answers, when none explain all. The rest take the blame."""

from collections.abc import Sequence
from itertools import islice

from popcheck.checks.gate.judge.blame import by_kind
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.model import QUESTIONS

_SAMPLE, _KINDS_SAMPLE = 6, 60
# A house rule is named only if it explains several times more than it contradicts.
_HOUSE_RULE_ODDS, _HOUSE_RULE_SUPPORT = 4, 3


def refit(inference: Inference) -> bool:
    """Change one reading at a time while that helps. Returns whether the candidate changed."""
    before = inference.referee.readings
    if departures := inference.departures:
        inference.referee = inference.referee.changed(
            {q: inference.defaults[q] for q in departures}
        )
        inference.misfits = [case for case in inference.cases if not inference.referee.fits(case)]
    while better := _improvement(inference):
        inference.referee, inference.misfits = better
    for question in inference.departures:
        _drop_if_part_of_a_fault(inference, question)
    return inference.referee.readings != before


def _drop_if_part_of_a_fault(inference: Inference, question: str) -> None:
    """An engine that never captures has a fault, and not safe starts and a fault besides."""
    if not inference.misfits:
        return
    referee = inference.referee
    without = referee.changed({question: inference.defaults[question]})
    misfits = [case for case in inference.cases if not without.fits(case)]
    mended = by_kind(without, [case for case in misfits if referee.fits(case)], _KINDS_SAMPLE)
    chief = max(mended, key=lambda kind: len(mended[kind]), default=None)
    if chief is None or chief in by_kind(referee, inference.misfits, _KINDS_SAMPLE):
        inference.referee, inference.misfits = without, misfits


def _improvement(inference: Inference) -> tuple[Referee, list[Case]] | None:
    referee, misfits = inference.referee, inference.misfits
    # A fault near the opening is met again in every game, and would crowd out the rest.
    distinct = list({(case.board, case.position, case.pop): case for case in misfits}.values())
    sample = distinct[:: 1 + len(distinct) // _SAMPLE]
    hopefuls = []
    for question, readings in QUESTIONS.items():
        for reading in readings:
            if reading != referee.readings[question]:
                rival = referee.changed({question: reading})
                if mended := sum(map(rival.fits, sample)):
                    hopefuls.append((reading not in inference.allowed[question], -mended, rival))
    for departs, _, rival in sorted(hopefuls, key=lambda hopeful: hopeful[:2]):
        left = [case for case in misfits if not rival.fits(case)]
        mended = len(misfits) - len(left)
        tolerated = (mended - _HOUSE_RULE_SUPPORT) // _HOUSE_RULE_ODDS if departs else mended - 1
        if tolerated >= 0:
            spoilt = _newly_wrong(rival, inference.cases, misfits, tolerated + 1)
            if len(spoilt) <= tolerated:
                return rival, left + spoilt
    return None


def _newly_wrong(
    rival: Referee, cases: Sequence[Case], misfits: Sequence[Case], most: int
) -> list[Case]:
    known = set(misfits)
    return list(islice((c for c in cases if c not in known and not rival.fits(c)), most))
