"""The readings that the answers show, when none explain them all. The rest take the blame.

Each question is put to the vote of the answers on which two of its readings differ.
"""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from popcheck.checks.gate.judge.differences import distance
from popcheck.checks.gate.judge.faults import symptoms_in
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee, simplicity

_ENOUGH_VOTES, _MOST_CHANGES = 150, 20
_MISMATCHES_SORTED, _OF_EACH_SORT = 1500, 3
# For the default, another allowed reading and a house rule: the odds and the votes that it needs.
_BURDEN_OF_PROOF = ((1, 1), (2, 1), (4, 3))


def refit(inference: Inference) -> bool:
    """Change one reading at a time while the answers favour it. Returns whether any changed."""
    before = inference.referee.readings
    # A question near the opening is asked again in every game, and gets one vote.
    voters = list({(c.board, c.position, c.pop): c for c in inference.cases}.values())
    Random(0).shuffle(voters)
    tried, settled = {before}, None
    while settled is not inference.referee and len(tried) <= _MOST_CHANGES:
        settled = inference.referee
        for question, reading in list(_hopefuls(inference)):
            rival = inference.referee.changed({question: reading})
            if rival.readings not in tried and _wins(inference, question, rival, voters):
                tried.add(rival.readings)
                inference.adopt(rival)
    return inference.referee.readings != before


def _hopefuls(inference: Inference) -> Iterator[tuple[str, str]]:
    """Changes to vote on: those that bring a wrong answer nearer, and then each default."""
    referee, mismatches = inference.referee, inference.mismatches
    sorts: dict[object, list[Case]] = defaultdict(list)
    for symptom, cases in symptoms_in(
        referee, mismatches[:: 1 + len(mismatches) // _MISMATCHES_SORTED]
    ).items():
        sorts[symptom.sort, symptom.kind, symptom.meets_its_own].append(min(cases, key=simplicity))
    sample = [c for cases in sorts.values() for c in cases[:: 1 + len(cases) // _OF_EACH_SORT]]
    hopefuls = []
    for question, readings in inference.possible.items():
        for reading in readings:
            if reading != referee.readings[question]:
                rival = referee.changed({question: reading})
                if nearer := sum(_vote(referee, rival, case) > 0 for case in sample):
                    hopefuls.append(
                        (_rank(inference, question, reading), -nearer, question, reading)
                    )
    yield from (hopeful[2:] for hopeful in sorted(hopefuls, key=lambda hopeful: hopeful[:2]))
    for question, default in inference.defaults.differences(referee.readings).items():
        if default in inference.possible[question]:
            yield question, default


def _vote(holder: Referee, rival: Referee, case: Case) -> int:
    """1 if a wrong answer is nearer to the rival's than to the holder's, -1 if farther, else 0."""
    if rival.expected(case) == holder.expected(case):
        return 0
    new, old = distance(rival, case), distance(holder, case)
    return (new < old) - (new > old)


def _rank(inference: Inference, question: str, reading: str) -> int:
    among = inference.allowed[question]
    return min(among.index(reading), 1) if reading in among else 2


def _wins(inference: Inference, question: str, rival: Referee, voters: list[Case]) -> bool:
    holder, wrong = inference.referee, set(inference.mismatches)
    theirs, ours = (_rank(inference, question, it.readings[question]) for it in (rival, holder))
    ayes = noes = 0

    def is_carried(ayes: int, noes: int) -> bool:
        odds, support = _BURDEN_OF_PROOF[max(theirs, ours) if theirs != ours else 0]
        return ayes >= odds * noes + support if theirs >= ours else noes < odds * ayes + support

    for case in voters:
        vote = _vote(holder, rival, case) if case in wrong else rival.fits(case) - 1
        if not vote:
            continue
        ayes, noes = ayes + (vote > 0), noes + (vote < 0)
        if ayes + noes >= _ENOUGH_VOTES or not is_carried(len(wrong), noes):
            break
    return is_carried(ayes, noes)
