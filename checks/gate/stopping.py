"""The verdict of a run that is stopped early: what was found so far, and never a pass."""

from collections.abc import Iterator
from dataclasses import replace

from popcheck.checks.gate.cases.campaign import Campaign
from popcheck.checks.gate.diagnosis import Diagnosis, exhibit_of, inconsistency
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import simplicity
from popcheck.checks.gate.results import EngineFailure, EngineResult, GateVerdict

UNEXPLAINED = "no allowed combination of readings explains the engine's answers"


def results_in_hand(campaign: Campaign, inference: Inference) -> Iterator[EngineResult]:
    """Each is better and slower than the last, as a second stop may come. Nothing is asked."""
    if contradiction := campaign.determinism.contradiction:
        yield _with((inconsistency(inference.referee, contradiction),), inference)
        return
    yield _with(_one_wrong_answer(inference), inference)
    campaign.wind_up()
    yield _with(_one_wrong_answer(inference), inference)
    if inference.has_failed:
        campaign.refit()
        yield _with(Diagnosis(inference, None).failures(), inference)


def cut_short(result: EngineResult, cause: str) -> EngineResult:
    result = replace(result, stopped_by=cause)
    if result.verdict == "fail":
        return replace(result, reason=f"{result.reason}; {cause}, so there may be more faults")
    return replace(result, verdict="unknown", reason=f"{cause}, before any fault was found")


def _with(failures: tuple[EngineFailure, ...], inference: Inference) -> EngineResult:
    verdict: GateVerdict = "fail" if failures or inference.has_failed else "unknown"
    return EngineResult(verdict, UNEXPLAINED, failures=failures)


def _one_wrong_answer(inference: Inference) -> tuple[EngineFailure, ...]:
    referee, wrong = inference.referee, inference.mismatches
    if not wrong and inference.departures:
        referee = referee.changed({q: inference.defaults[q] for q in inference.departures})
        wrong = [case for case in inference.surprises if not referee.fits(case)]
    case = next(filter(referee.is_live, sorted(wrong, key=simplicity)), None)
    return (EngineFailure(blame_for(referee, case), exhibit_of(referee, case)),) if case else ()
