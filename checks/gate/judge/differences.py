"""How a wrong answer differs from the right one, judged by the outcomes alone."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.model import YARD, Position

Sort: TypeAlias = Literal[
    "illegal",  # a piece makes a move that it does not have
    "misplaced",  # it has one, and ends elsewhere
    "missing",  # a legal move is not offered
    "spared",  # a piece that should go back stays
    "taken",  # a piece that should stay does not
    "taken-from-lane",
    "again",  # the mover keeps the turn
    "passes",  # the mover loses it
    "next",  # it goes to the wrong player
    "winner",
    "idle",  # moving nothing is offered beside the moves
    "ending",  # every move is offered, but not every way to end the step
    "empty",
    "garbled",  # a rival's piece is off the board
]


class AnswerDiff(NamedTuple):
    sort: Sort
    origin: int | None = None
    """Where the mover's piece in question stood, and where it goes."""
    target: int | None = None
    right: Position | None = None
    given: Position | None = None
    victim: tuple[int, int] | None = None
    """The player and progress of another piece that is in the wrong place afterwards."""
    strays: tuple[int, int] | None = None
    """Where that piece goes and where it belongs, unless it merely stays or goes to its yard."""
    meant: int | None = None
    """Where a misplaced piece should have gone."""


def difference(referee: Referee, case: Case) -> AnswerDiff:
    """The first difference of an answer that is known to be wrong."""
    return next(differences(referee, case))


def differences(referee: Referee, case: Case) -> Iterator[AnswerDiff]:
    """One for each outcome that is wrong, and then for each other piece whose move is left out."""
    position, mover = case.position, case.position.turn
    expected = sorted(referee.expected(case), key=lambda outcome: outcome[:2])
    missing = [right for right in expected if right not in case.answer]
    game = referee.game_on(case.board)
    for given in case.answer:
        if not game.is_on_the_board(
            given._replace(pieces=given.pieces[:mover] + given.pieces[mover + 1 :])
        ):
            yield AnswerDiff("garbled", given=given)
            return
    unoffered = [
        right
        for right in missing
        if right.pieces != position.pieces and all(o.pieces != right.pieces for o in case.answer)
    ]
    told = set[int | None]()
    for given in (outcome for outcome in case.answer if outcome not in expected):
        found = _wrong_outcome(case, given, missing, expected, game.lane_start)
        if found.sort != "idle" or not unoffered:
            told.add(found.origin)
            yield found
    for right in unoffered if referee.complete or not told else ():
        origin, target = move_in(case, right)
        if origin not in told:
            told.add(origin)
            yield AnswerDiff("missing", origin, target, right)
    if not told:
        right = (*missing, *expected)[0]
        yield AnswerDiff("ending" if case.answer else "empty", *move_in(case, right), right)


def _wrong_outcome(
    case: Case, given: Position, missing: list[Position], expected: list[Position], lane_start: int
) -> AnswerDiff:
    position, (origin, target) = case.position, move_in(case, given)
    for right in (*missing, *expected):
        if right.pieces == given.pieces:
            return AnswerDiff(_sequel(position.turn, right, given), origin, target, right, given)
    for right in (*missing, *expected):
        if origin is not None and move_in(case, right) == (origin, target):
            return _victims(case, AnswerDiff("taken", origin, target, right, given), lane_start)
    for right in missing:
        if _loses_pieces_besides(case, right, given):
            found = AnswerDiff("taken", *move_in(case, right), right, given)
            return _victims(case, found, lane_start)
    if origin is not None:
        for right in (right for right in missing if move_in(case, right)[0] == origin):
            meant = move_in(case, right)[1]
            return AnswerDiff("misplaced", origin, target, right, given, meant=meant)
        return AnswerDiff("illegal", origin, target, None, given)
    if given.pieces != position.pieces:
        return _victims(case, AnswerDiff("taken", None, None, position, given), lane_start)
    return AnswerDiff("idle", move_in(case, expected[0])[0], given=given)


def distance(referee: Referee, case: Case) -> tuple[int, ...]:
    """For how many pieces an answer is wrong: in the move, then in captures, then in the sequel.

    So readings get credit for one part of an answer that is wrong in another, and none for barring
    a move that the engine makes to the wrong place.
    """
    expected, mover = referee.expected(case), case.position.turn
    origins = {outcome: move_in(case, outcome)[0] for outcome in {*expected, *case.answer}}

    def wrong_pieces(part: Callable[[Position], object]) -> int:
        given, right = ({(origins[o], part(o)) for o in side} for side in (case.answer, expected))
        return len({origin for origin, _ in (given ^ right if referee.complete else given - right)})

    return tuple(map(wrong_pieces, (lambda o: o.pieces[mover], lambda o: o.pieces, lambda o: o)))


def move_in(case: Case, outcome: Position) -> tuple[int | None, int | None]:
    """The origin and target of the mover's piece that has moved, if one has."""
    mover = case.position.turn
    own, after = case.position.pieces[mover], list(outcome.pieces[mover])
    left = []
    for progress in own:
        if progress in after:
            after.remove(progress)
        else:
            left.append(progress)
    if not left:
        return None, None
    origin = left[0]
    if after[-1] == YARD and origin + case.pop in own:
        # It has sent one of its own colour back, and taken that one's place.
        return origin, origin + case.pop
    return origin, after[-1]


def _loses_pieces_besides(case: Case, right: Position, given: Position) -> bool:
    """Whether the right move is made, and others of the mover's own go back with it."""
    mover, target = case.position.turn, move_in(case, right)[1]
    # Where nothing has moved, only the same sequel suggests that one piece has replaced another.
    if given.pieces == case.position.pieces and given.turn != right.turn:
        return False
    kept, meant = (Counter(p for p in it.pieces[mover] if p != YARD) for it in (given, right))
    return target in kept and kept < meant


def _sequel(mover: int, right: Position, given: Position) -> Sort:
    if right.winner != given.winner or right.places != given.places:
        return "winner"
    if mover in (right.turn, given.turn) and mover not in right.places:
        return "again" if given.turn == mover else "passes"
    return "next"


def _victims(case: Case, found: AnswerDiff, lane_start: int) -> AnswerDiff:
    assert found.right and found.given
    pairs = list(enumerate(zip(found.right.pieces, found.given.pieces, strict=True)))
    gone = [
        (player, p) for player, (right, given) in pairs for p in Counter(right) - Counter(given)
    ]
    player, progress = max(gone, key=lambda piece: piece[1])
    before, right, given = (
        Counter(it.pieces[player]) for it in (case.position, found.right, found.given)
    )
    is_mover, wrong = player == case.position.turn, given - right
    if is_mover and found.origin is not None and found.target is not None:
        before = before - Counter([found.origin]) + Counter([found.target])
    leaving = before - right
    if progress != YARD and (is_mover or progress not in right - before):
        sort: Sort = "taken-from-lane" if progress >= lane_start else "taken"
        strays = None if YARD in wrong else (max(wrong), progress)
        return found._replace(sort=sort, victim=(player, progress), strays=strays)
    if (stayed := wrong & leaving) or not leaving:
        return found._replace(sort="spared", victim=(player, max(stayed or wrong)))
    victim = player, max(leaving - given or leaving)
    return found._replace(sort="spared", victim=victim, strays=(max(wrong), progress))
