"""Whether two of an engine's answers contradict each other."""

from collections.abc import Sequence
from typing import NamedTuple

from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.model import Position


class Contradiction(NamedTuple):
    """An answer that the rules don't give, and what else the engine has said."""

    case: Case
    other: Case
    played: Position | None = None
    """If `choose` is to blame: the outcome of `other` that the game went on from."""


def contradicts(referee: Referee, case: Case, other: Case) -> bool:
    """Whether the answers differ; for an engine that picks, whether only the second is legal."""
    if referee.complete:
        return set(case.answer) != set(other.answer)
    return referee.fits(other) and not referee.fits(case)


def answered_otherwise(referee: Referee, case: Case, cases: Sequence[Case]) -> Case | None:
    """Another answer to the same question. Only first pops count, as a turn may have memory."""
    if not referee.complete or case.earlier_in_turn:
        return None
    same = (c for c in cases if c.position == case.position and c.pop == case.pop)
    same = (c for c in same if c.memory_sent == case.memory_sent)
    first_pops = (c for c in same if c.board == case.board and not c.earlier_in_turn)
    return next((other for other in first_pops if contradicts(referee, case, other)), None)


def misplayed(referee: Referee, case: Case, since: Sequence[Case]) -> Contradiction | None:
    """Whether all that a replay engine said after `choose` is right for another position."""
    before = case.before
    if before is None or len(since) < 2 or referee.first_mismatch(since) is None:
        return None
    for played in (*before.answer, before.position):
        if played != case.position and played.winner is None:
            earlier = before.before if played == before.position else before
            moved = (Case(c.board, played, c.pop, c.answer, earlier) for c in since)
            if referee.first_mismatch(moved) is None:
                return Contradiction(case, before, played)
    return None
