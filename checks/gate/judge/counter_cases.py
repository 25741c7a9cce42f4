"""Cases like a wrong one but for the seat, the pop or the place, and what they show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from popcheck.checks.gate.judge.evidence import Evidence, Rows, indices_in
from popcheck.checks.gate.judge.faults import Fault
from popcheck.checks.gate.judge.features import PLACE_TRAITS, TRAITS, Feature
from popcheck.checks.gate.judge.referee import Case, simplicity
from popcheck.checks.gate.seatings import seen_by
from popcheck.checks.routes.one_colour import with_piece_moved
from popcheck.model import YARD, Board, Game, Position
from popcheck.model.position import renumbered

Variation = tuple[Board, Position, int]
# Without a counter-case made for it, a trait needs this many wrong answers, and so many right ones
# that the fault would have shown this often among them.
_LEAST_WRONG, _LEAST_EXPECTED = 8, 20


def variations(
    game: Game, boards: Sequence[Board], position: Position, pop: int, origin: int | None
) -> Iterator[Variation]:
    """Some may be impossible. With no `origin`, the foremost piece is the one in question."""
    board, mover = game.board, position.turn
    at = position.pieces[mover][-1] if origin is None else origin
    for other in board.faces:
        yield board, position, other
        if at != YARD:
            yield board, _shifted(game, position, at, pop - other, 0), other
            yield board, _shifted(game, position, at, 0, other - pop), other
    for step in (1, -1, -2, board.stretch, -board.stretch) if at != YARD else ():
        yield board, _shifted(game, position, at, step, 0), pop
        yield board, _shifted(game, position, at, step, step), pop
    for seating, player in other_seats(boards, board, mover):
        yield seating, reseated(game, position, seating, player), pop
        if YARD < at < game.lane_start:
            # The same cell of the track, which is another progress for this seat.
            step = seating.progress_on(player, board.cell(mover, at)) - at
            on_that_cell = _shifted(game, position, at, step, step)
            yield seating, reseated(game, on_that_cell, seating, player), pop


def other_seats(boards: Sequence[Board], board: Board, mover: int) -> Iterator[tuple[Board, int]]:
    """For each other seat, the seating and player from which the table looks most alike."""
    view = seen_by(board, mover)

    def unlikeness(place: tuple[Board, int]) -> tuple[bool, int]:
        return seen_by(*place) != view, abs(place[0].players - board.players)

    for seat in sorted({seat for it in boards for seat in it.seats} - {board.seats[mover]}):
        yield min(((it, it.seats.index(seat)) for it in boards if seat in it.seats), key=unlikeness)


def reseated(game: Game, position: Position, board: Board, player: int) -> Position:
    """The position with this player of another seating as the mover, and rivals as far from it."""
    old, new = seen_by(game.board, position.turn), seen_by(board, player)
    turned = renumbered(position, position.turn)
    pieces = [turned.pieces[0]]
    for rival in range(1, board.players):
        theirs = turned.pieces[rival] if rival < old.players else game.set_up
        if rival < old.players:
            theirs = _along(game, theirs, old.start(rival) - new.start(rival))
        pieces.append(theirs)
    memory = turned.memory if old.players == new.players else Position(0, ()).memory
    return renumbered(Position(0, tuple(pieces), memory), -player)


def _shifted(game: Game, position: Position, at: int, step: int, rivals: int) -> Position:
    """With the mover's piece, and all the rivals on the track, so many cells farther on."""
    pieces = [_along(game, own, rivals) for own in position.pieces]
    own = position.pieces[position.turn]
    pieces[position.turn] = with_piece_moved(own, at, at + step) if at + step > YARD else own
    return position._replace(pieces=tuple(pieces))


def _along(game: Game, own: tuple[int, ...], step: int) -> tuple[int, ...]:
    track, lane = game.board.track, game.lane_start
    return tuple(sorted((at + step) % track if step and YARD < at < lane else at for at in own))


def shared_by(evidence: Evidence, fault: Fault) -> dict[str, int]:
    """The features that all its wrong answers have."""
    return dict(sorted(it for it, rows in evidence.having.items() if not fault.rows & ~rows))


def traits_of(evidence: Evidence, fault: Fault, made: Rows) -> dict[str, int]:
    """What the fault shows "only" for: every wrong answer has it, and a counter-case lacks it.

    A counter-case is a right answer in which the fault could have shown, in the same situation.
    The rows that were `made` to be such count singly, and others only in bulk.
    """
    shared = shared_by(evidence, fault)
    having = {name: evidence.having[Feature(name, value)] for name, value in shared.items()}
    alike = fault.counter_cases
    for name in fault.condition.keys() & having.keys() - {*TRAITS}:
        alike &= having[name]
    places = [name for name in PLACE_TRAITS if name in having]

    def is_needed(name: str, *kept: Rows) -> bool:
        rows = alike
        for it in kept:
            rows &= it
        rate = fault.size / (fault.size + (rows & having[name]).bit_count())
        others = rows & ~having[name]
        in_bulk = fault.size >= _LEAST_WRONG and rate * others.bit_count() >= _LEAST_EXPECTED
        return bool(others & made) or in_bulk

    same_place = 0 if places else -1
    for name in places:
        same_place |= having[name]
    seat, pop = having.get("seat", -1), having.get("pop", -1)
    names = [
        name
        for name, kept in (("seat", (pop, same_place)), ("pop", (seat, same_place)))
        if name in having and is_needed(name, *kept)
    ]
    names += [name for name in places if is_needed(name, seat)][:1]
    return {name: shared[name] for name in names}


def differs_by_seat(evidence: Evidence, fault: Fault, traits: dict[str, int], made: Rows) -> bool:
    """Whether some seat gets right what another gets wrong. So it is with a fixed cell."""
    if not {"seat", "cell"}.isdisjoint(
        {*traits, *(k for k, it in fault.condition.items() if it[1:])}
    ):
        return True
    as_seen = partial(_as_seen, evidence)
    right = set(map(as_seen, indices_in(made & fault.counter_cases)))
    return (
        not right.isdisjoint(map(as_seen, indices_in(fault.rows)))
        and "first-round" not in fault.condition
    )


def contrast_of_seats(evidence: Evidence, fault: Fault, shown: Case) -> tuple[Case, Case] | None:
    """A wrong answer, if possible the one shown, and the likest right answer of another seat."""
    alike = fault.counter_cases
    for name in fault.situation.keys() - {"cell"}:
        alike &= evidence.having_any(name, fault.condition[name])

    def simplest_first(rows: Rows) -> list[int]:
        cases = {row: evidence.rows[row][0] for row in indices_in(rows)}
        return sorted(cases, key=lambda row: (cases[row] is not shown, simplicity(cases[row])))

    wrong, right = simplest_first(fault.rows), simplest_first(alike)
    # The same table seen from another seat; failing that, the same pop and origin.
    for part in (slice(None), slice(2, None)):
        by_seat: dict[tuple[object, ...], dict[int, Case]] = defaultdict(dict)
        for row in right:
            case = evidence.rows[row][0]
            by_seat[_as_seen(evidence, row)[part]].setdefault(_seat_of(case), case)
        for row in wrong:
            case = evidence.rows[row][0]
            for seat, other in by_seat[_as_seen(evidence, row)[part]].items():
                if seat != _seat_of(case):
                    return case, other
    return None


def _seat_of(case: Case) -> int:
    return case.board.seats[case.position.turn]


def _as_seen(evidence: Evidence, row: int) -> tuple[object, ...]:
    case, origin = evidence.rows[row]
    turn = case.position.turn
    return seen_by(case.board, turn), renumbered(case.position, turn), case.pop, origin
