"""An engine's answer to one step, and the referee that compares it with one set of readings.

Only what a player can see is compared. What a reading remembers within a turn is worked out
from the earlier steps of that turn, so an engine may keep it however it likes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from popcheck.checks.gate.seatings import from_chair, game_on
from popcheck.model import YARD, Board, Game, InputError, Memory, Position, Readings
from popcheck.model.explanation import explain
from popcheck.model.position import BLANK
from popcheck.model.rules.viewpoint import MEMORY_READINGS

# Most rival readings are refuted within a few cases, sooner than their rules would compile.
_CALLS_BEFORE_COMPILING = 12


@dataclass(slots=True, eq=False)
class Case:
    board: Board
    position: Position
    pop: int
    answer: tuple[Position, ...]
    before: "Case | None" = None
    """The step that led here, if the position was reached by play."""

    @property
    def earlier_in_turn(self) -> "Case | None":
        before = self.before
        return before if before and before.position.turn == self.position.turn else None


def visible(position: Position) -> Position:
    return position if position.memory is BLANK else position._replace(memory=BLANK)


def pieces_in_play(position: Position) -> int:
    return sum(len(own) - own.count(YARD) for own in position.pieces)


def shows_a_win(cases: Iterable[Case]) -> bool:
    return any(outcome.winner is not None for case in cases for outcome in case.answer)


def simplicity(case: Case) -> tuple[int, int]:
    return pieces_in_play(case.position), case.board.players


def picks_among_victims(case: Case, lane_start: int) -> bool:
    """Whether an outcome sends back just one of several rivals on a cell that are not alike."""
    board, position = case.board, case.position
    cells: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for player, own in enumerate(position.pieces):
        for progress in own:
            if player != position.turn and YARD < progress < lane_start:
                cells[(board.start(player) + progress) % board.track].append((player, progress))

    def taken(outcome: Position, player: int, progress: int) -> int:
        return position.pieces[player].count(progress) - outcome.pieces[player].count(progress)

    return any(
        sum(taken(outcome, *rival) for rival in rivals) == 1
        for rivals in map(set, cells.values())
        if len(rivals) > 1
        for outcome in case.answer
    )


@lru_cache(maxsize=1024)
def _calls_so_far(board: Board, turn: int, readings: Readings) -> Iterator[int]:
    """One count for all the referees that would share the compiled rules."""
    return count()


class Referee:
    """With `complete`, an answer must be the whole set of outcomes; without, one of them."""

    def __init__(self, readings: Readings, complete: bool) -> None:
        self.readings, self.complete = readings, complete
        self._remembers = any(readings[q] == reading for q, reading in MEMORY_READINGS.values())
        self._games: dict[tuple[Board, int], Game] = {}
        self._memories: dict[Case, list[Memory]] = {}

    def changed(self, changes: dict[str, str]) -> "Referee":
        return Referee(self.readings.replace(changes), self.complete)

    def fits(self, case: Case) -> bool:
        if not self._remembers:
            return self._agrees(case, self._successors(case.board, case.position, case.pop))
        return any(self._agrees(case, self._seen_from(case, state)) for state in self.states(case))

    def first_misfit(self, cases: Iterable[Case]) -> Case | None:
        return next((case for case in cases if not self.fits(case)), None)

    def expected(self, case: Case) -> set[Position]:
        return {outcome for state in self.states(case) for outcome in self._seen_from(case, state)}

    def is_live(self, case: Case) -> bool:
        """Whether a case that was asked under other readings makes sense under these."""
        try:
            return Game(case.board, self.readings).position(self.states(case)[0]).winner is None
        except InputError:
            return False

    def states(self, case: Case) -> list[Position]:
        """The case's position with each memory that its turn can have left."""
        if not self._remembers or not case.earlier_in_turn:
            return [case.position]
        unknown: list[tuple[Case, Case]] = []
        step = case
        while step not in self._memories and (before := step.earlier_in_turn):
            unknown.append((before, step))
            step = before
        memories = self._memories.get(step, [step.position.memory])
        for before, step in reversed(unknown):
            starts = (before.position._replace(memory=memory) for memory in memories)
            left = {
                outcome.memory
                for start in starts
                for outcome in self._successors(case.board, start, before.pop)
                if visible(outcome) == step.position
            }
            memories = self._memories[step] = sorted(left) or [BLANK]
        return [case.position._replace(memory=memory) for memory in memories]

    def _seen_from(self, case: Case, state: Position) -> set[Position]:
        return set(map(visible, self._successors(case.board, state, case.pop)))

    def _agrees(self, case: Case, expected: Collection[Position]) -> bool:
        if self.complete:
            return len(case.answer) == len(expected) and all(
                map(expected.__contains__, case.answer)
            )
        return any(map(expected.__contains__, case.answer))

    def _successors(self, board: Board, position: Position, pop: int) -> Collection[Position]:
        mover = board, position.turn
        game = self._games.get(mover)
        if game is None:
            calls = _calls_so_far(from_chair(board, 0), position.turn, self.readings)
            if next(calls) < _CALLS_BEFORE_COMPILING:
                return {play.outcome for play in explain(board, self.readings, position, pop).plays}
            game = self._games[mover] = game_on(board, self.readings)
        return game.successors(position, pop)
