"""Wrong answers that come of a counter which a position engine gave a wrong value earlier."""

from collections.abc import Iterable, Iterator

from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.results import Miscount
from popcheck.model import Step
from popcheck.model.position import BLANK, memory_with
from popcheck.model.rules.readings import only


def counters_in_force(referee: Referee) -> dict[str, str]:
    """Each counter that these readings set, with the topic of a rule that sets it."""
    sources = (it.source for it in only(referee.readings).setters)
    return {it.formula.counter: it.topic for it in sources if it.formula.counter}


def miscount_before(referee: Referee, case: Case) -> Miscount | None:
    """If the answer is right for the counters that were sent: the step that spoilt one of them."""
    if case.sent in (None, BLANK):
        return None
    sent = case.memory_sent._asdict()
    # A counter that is not sent may be kept under another name.
    names = [
        it for it in counters_in_force(referee) if sent.get(it) and _differs(referee, case, it)
    ]
    if not (names and case.before):
        return None
    state = referee.states(case)[0]
    memory = memory_with(state.memory._asdict() | {name: sent[name] for name in names})
    as_sent = Case(case.board, state._replace(memory=memory), case.pop, case.answer)
    if not (referee.is_live(case) and referee.is_live(as_sent) and referee.fits(as_sent)):
        return None
    name, step, wrong = names[0], case.before, case
    while step.before and _differs(referee, step, name):
        step, wrong = step.before, step
    memories = wrong.memory_sent, referee.states(wrong)[0].memory
    given, right = (it._asdict().get(name, 0) for it in memories)
    return Miscount(Step(referee.states(step)[0], step.pop), name, given, right)


def miscounted(inference: Inference) -> tuple[Referee, dict[Case, Miscount]]:
    """The answers that miscounts explain, and the readings under which that leaves fewest wrong.

    A rule that is kept with a wrong count can look less like that rule than like none.
    """
    best, found, fewest = inference.referee, dict[Case, Miscount](), len(inference.mismatches)
    played = [case for case in inference.mismatches if case.sent not in (None, BLANK)]
    for referee in _counting(inference) if played else ():
        if any(_miscounts_in(referee, played)):
            wrong = [case for case in inference.cases if not referee.fits(case)]
            explained = dict(_miscounts_in(referee, wrong))
            if (left := len(wrong) - len(explained)) < fewest:
                best, found, fewest = referee, explained, left
    return best, found


def _counting(inference: Inference) -> Iterator[Referee]:
    """The best fit, and each allowed change of one reading that brings in another counter."""
    fit = inference.referee
    yield fit
    for question, readings in inference.allowed.items():
        for rival in (fit.changed({question: it}) for it in readings):
            if counters_in_force(rival).keys() - counters_in_force(fit).keys():
                yield rival


def _miscounts_in(referee: Referee, cases: Iterable[Case]) -> Iterator[tuple[Case, Miscount]]:
    for case in cases:
        if not referee.fits(case) and (miscount := miscount_before(referee, case)):
            yield case, miscount


def _differs(referee: Referee, case: Case, name: str) -> bool:
    sent = case.memory_sent._asdict().get(name, 0)
    return all(it.memory._asdict().get(name, 0) != sent for it in referee.states(case))
