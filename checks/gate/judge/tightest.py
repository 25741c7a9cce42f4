"""The readings that an engine which picks its own move is judged by.

A move that it makes is legal under every laxer reading too, and a lax game may be finished where
the engine's own never is. So it is held to the readings that leave it the fewest choices.
"""

from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Referee

_SAMPLE = 6000


def tighten(inference: Inference) -> bool:
    """Adopt the fitting readings that leave the fewest choices. Returns whether they changed."""
    if inference.referee.complete or inference.mismatches:
        return False
    before, sample = inference.referee, inference.cases[:: 1 + len(inference.cases) // _SAMPLE]

    def choices(referee: Referee) -> int:
        return sum(len(referee.expected(case)) for case in sample)

    fewest = choices(before)
    while True:
        rivals = filter(None, (inference.rival(*pair) for pair in inference.unsettled()))
        tighter = next(((r, n) for r in rivals if (n := choices(r)) < fewest), None)
        if tighter is None:
            return inference.referee is not before
        inference.referee, fewest = tighter
