"""An engine's answer to one step, and the referee that compares it with one set of readings.

Only what a player can see is compared. What a reading remembers is worked out from the earlier
steps, so an engine may keep it however it likes.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

from popcheck.checks.gate.memories import Memories
from popcheck.checks.gate.seatings import game_on, seen_by
from popcheck.checks.routes.one_colour import with_piece_moved
from popcheck.model import YARD, Board, Game, InputError, Memory, Position, Readings
from popcheck.model.explanation import explain, explanation_of
from popcheck.model.position import renumbered, visible
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.turn import successors_of
from popcheck.model.rules.viewpoint import state_for

# Most rival readings are refuted within a few cases, sooner than their rules would compile.
_CALLS_BEFORE_COMPILING = 30
_STEPS_KEPT = 1024


@dataclass(slots=True, eq=False)
class Case:
    board: Board
    position: Position
    pop: int
    answer: tuple[Position, ...]
    before: "Case | None" = None
    """The step that led here, if the position was reached by play."""
    joins_a_game: bool = False
    """Whether nothing is known of the turn so far: a log begins here, or a step was skipped."""
    is_skipped: bool = False
    """Whether it was asked only to get past it, and is not judged."""
    is_echo: bool = False
    """Whether an earlier case has the same position, pop and answer, on a rotation of the board."""
    sent: Memory | None = None
    """If a position engine was played here: the counters and own keys that it got back."""

    @property
    def memory_sent(self) -> Memory:
        """Two cases are one question only if this is the same too."""
        return self.sent or self.position.memory

    @property
    def history(self) -> list["Case"]:
        """The steps that led here, the first one first."""
        steps, step = [], self
        while before := step.before:
            steps.append(step := before)
        return steps[::-1]

    @property
    def earlier_in_turn(self) -> "Case | None":
        before = None if self.joins_a_game else self.before
        return before if before and before.position.turn == self.position.turn else None


def pieces_in_play(position: Position) -> int:
    return sum(len(own) - own.count(YARD) for own in position.pieces)


def shows_a_win(cases: Iterable[Case]) -> bool:
    return any(outcome.winner is not None for case in cases for outcome in case.answer)


def simplicity(case: Case) -> tuple[int, int]:
    return pieces_in_play(case.position), case.board.players


def other_victims(case: Case, outcome: Position) -> Iterator[tuple[Position, int]]:
    """Each outcome in which another rival piece on the same cell is taken instead.

    Each comes with the greater progress of the two pieces. Where only some of a stack go back, the
    model has to say which, but no rulebook does.
    """
    board, before = case.board, case.position
    rivals = [player for player in range(board.players) if player != before.turn]
    for loser in rivals:
        own = outcome.pieces[loser]
        for taken in Counter(before.pieces[loser]) - Counter(own) if YARD in own else ():
            back = list(outcome.pieces)
            back[loser] = with_piece_moved(own, YARD, taken)
            for other, spared in ((p, at) for p in rivals for at in set(outcome.pieces[p])):
                is_another = YARD not in (taken, spared) and (other, spared) != (loser, taken)
                if is_another and board.cell(other, spared) == board.cell(loser, taken):
                    pieces = [*back]
                    pieces[other] = with_piece_moved(back[other], spared, YARD)
                    yield outcome._replace(pieces=tuple(pieces)), max(taken, spared)


@lru_cache(maxsize=1024)
def _calls_for(_players: int, _readings: Readings) -> Iterator[int]:
    """All seatings of so many players share one count, as they share their compiled rules."""
    return count()


class _View:
    """A game with the mover as player 0. The sweep asks each step of it on several rotations."""

    def __init__(self, board: Board, readings: Readings) -> None:
        self._game, self._is_compiled = game_on(board, readings), False
        self._calls = _calls_for(board.players, readings)
        self._steps: dict[tuple[Position, int], dict[int, tuple[Position, ...]]] = {}

    def successors(self, position: Position, pop: int, mover: int) -> tuple[Position, ...]:
        """With the players numbered so that the one who moved is `mover`."""
        steps, game = self._steps, self._game
        if (known := steps.get((position, pop))) is None:
            if self._is_compiled:
                outcomes = tuple(game.successors(position, pop))
            else:
                plays = explain(game.board, game.readings, position, pop).plays
                outcomes = tuple([play.outcome for play in plays])
                self._is_compiled = next(self._calls) >= _CALLS_BEFORE_COMPILING
            if len(steps) >= _STEPS_KEPT:
                steps.clear()
            known = steps[position, pop] = {0: outcomes}
        if (found := known.get(mover)) is None:
            found = known[mover] = tuple([renumbered(it, -mover) for it in known[0]])
        return found


_view_of = lru_cache(maxsize=1024)(_View)


@lru_cache(maxsize=1024)
def _changed(readings: Readings, *changes: tuple[str, str]) -> Readings:
    """Fitting tries the same rivals many times, and each keeps what its formulas come to."""
    return readings.replace(dict(changes))


@lru_cache(maxsize=1024)
def _seated(size: Board, seats: tuple[int, ...]) -> Board:
    return replace(size, seats=seats)


class Referee:
    """With `complete`, an answer must be the whole set of outcomes; without, one of them.

    With a `size`, it takes the engine to play on that board, whichever it was told.
    """

    def __init__(self, readings: Readings, complete: bool, size: Board | None = None) -> None:
        self.readings, self.complete, self.size = readings, complete, size
        self.remembers = bool(only(readings).setters)
        self._takes_some = bool(only(readings).with_key("capture_at_most"))
        self._games: dict[Board, Game] = {}
        self._latest: tuple[Board | None, list[_View]] = (None, [])
        self._memories = Memories(readings, self._successors, self._as_good_as)

    def changed(self, changes: dict[str, str]) -> "Referee":
        return Referee(_changed(self.readings, *changes.items()), self.complete, self.size)

    def on(self, size: Board | None) -> "Referee":
        return Referee(self.readings, self.complete, size)

    @property
    def key(self) -> tuple[Readings, Board | None]:
        return self.readings, self.size

    def board_for(self, board: Board) -> Board:
        """The board that it judges by, when the engine was told this one."""
        return _seated(self.size, board.seats) if self.size else board

    def neighbours_that_fit(self, case: Case, among: Choices) -> Iterator[tuple[str, "Referee"]]:
        """Each change of one reading that explains this answer, with its question."""
        rivals = ((q, self.changed({q: r})) for q, readings in among.items() for r in readings)
        return ((question, rival) for question, rival in rivals if rival.fits(case))

    def fits(self, case: Case) -> bool:
        if self.remembers:
            agrees = any(self._agrees(case, self._seen_from(case, s)) for s in self.states(case))
        else:
            expected = self._successors(case.board, case.position, case.pop)
            agrees = case.answer == expected or self._agrees(case, expected)
        return agrees or self._refuses_a_move_to_nowhere(case) or self._takes_another_victim(case)

    def exact_step(self, case: Case) -> Hashable | None:
        """If the answer is just what the rules give: a key that the step has on every rotation."""
        if self.remembers or not self.complete:
            return None
        turn = case.position.turn
        view, seen = self._views(case.board)[turn], renumbered(case.position, turn)
        expected = view.successors(seen, case.pop, turn)
        is_exact = case.answer == expected or self._agrees(case, expected)
        return (view, seen, case.pop) if is_exact else None

    def game_on(self, board: Board) -> Game:
        if (game := self._games.get(board)) is None:
            game = self._games[board] = game_on(self.board_for(board), self.readings)
        return game

    def first_mismatch(self, cases: Iterable[Case]) -> Case | None:
        return next((case for case in cases if not self.fits(case)), None)

    def expected(self, case: Case) -> set[Position]:
        if not self.remembers:
            return set(self._successors(case.board, case.position, case.pop))
        return {outcome for state in self.states(case) for outcome in self._seen_from(case, state)}

    def can_judge(self, case: Case) -> bool:
        """A quicker and laxer `is_live`. On another track, pieces may not even stand together."""
        game, position = self.game_on(case.board), case.position
        if not game.is_on_the_board(position):
            return False
        if game.board.track != case.board.track:
            out = [(p, at) for p, own in enumerate(position.pieces) for at in own if at != YARD]
            holders = {game.cell(player, at): player for player, at in out}
            if any(holders[game.cell(p, at)] != p and not game.may_mix(at) for p, at in out):
                return False
        return sum(map(game.is_home, position.pieces)) <= len(position.places)

    def is_live(self, case: Case) -> bool:
        """Whether a case that was asked under other readings makes sense under these."""
        try:
            game = Game(self.board_for(case.board), self.readings)
            return game.position(self.states(case)[0]).winner is None
        except InputError:
            return False

    def states(self, case: Case) -> list[Position]:
        """The case's position with each memory that the steps before it can have left."""
        if not self.remembers or not (case.before or case.joins_a_game):
            return [case.position]
        turn, pieces, _, winner = case.position
        return [Position(turn, pieces, memory, winner) for memory in self._memories.at(case)]

    def _seen_from(self, case: Case, state: Position) -> set[Position]:
        return set(map(visible, self._successors(case.board, state, case.pop)))

    def _agrees(self, case: Case, expected: Collection[Position]) -> bool:
        if self.complete:
            return len(case.answer) == len(expected) and all(
                map(expected.__contains__, case.answer)
            )
        return any(map(expected.__contains__, case.answer))

    def _as_good_as(self, case: Case, outcome: Position) -> set[Position]:
        others = other_victims(case, outcome) if self._takes_some else ()
        return {outcome, *(it for it, at in others if at < self.game_on(case.board).lane_start)}

    def _takes_another_victim(self, case: Case) -> bool:
        for state in self.states(case) if self._takes_some else ():
            expected = self._seen_from(case, state)
            meant = [self._as_good_as(case, outcome) & expected for outcome in case.answer]
            if all(meant) and self._agrees(replace(case, answer=(*set().union(*meant),)), expected):
                return True
        return False

    def _refuses_a_move_to_nowhere(self, case: Case) -> bool:
        """Whether the answer only omits a bounce to the same cell, which no rulebook settles."""
        position, pop, pieces = case.position, case.pop, case.position.pieces
        game, foremost = self.game_on(case.board), pieces[position.turn][-1]
        if foremost < game.lane_start or foremost + pop <= game.end:
            return False
        expected = self.expected(case)
        real = {outcome for outcome in expected if outcome.pieces != pieces}
        if real == expected or not real.issuperset(o for o in case.answer if o.pieces != pieces):
            return False
        view = viewpoint.known_view(self.board_for(case.board), self.readings, position.turn)
        for start in self.states(case):
            for move in successors_of(state_for(view, start, start.memory), pop).moves:
                if move.legal and move.origin == move.target:
                    state = state_for(view, start, start.memory, viewpoint.known(move.origin))
                    plays = explanation_of(state, successors_of(state, pop), start.turn, pop).plays
                    if self._agrees(case, {visible(play.outcome) for play in plays}):
                        return True
        return False

    def _successors(self, board: Board, position: Position, pop: int) -> Collection[Position]:
        turn = position.turn
        return self._views(board)[turn].successors(renumbered(position, turn), pop, turn)

    def _views(self, board: Board) -> list[_View]:
        if board is not self._latest[0]:
            seated = self.board_for(board)
            self._latest = (
                board,
                [_view_of(seen_by(seated, it), self.readings) for it in range(board.players)],
            )
        return self._latest[1]
