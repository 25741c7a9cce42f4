"""An engine's answer to one step, and the referee that compares it with one set of readings.

Only what a player can see is compared. What a reading remembers within a turn is worked out
from the earlier steps of that turn, so an engine may keep it however it likes.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, permutations, product

from popcheck.checks.gate.seatings import game_on
from popcheck.model import YARD, Board, Game, InputError, Memory, Position, Readings
from popcheck.model.explanation import explain, explanation_of
from popcheck.model.position import BLANK, visible
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import only
from popcheck.model.rules.scene import Scene
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import Num

# Most rival readings are refuted within a few cases, sooner than their rules would compile.
_CALLS_BEFORE_COMPILING = 30
_NO_GAME = Game()


@dataclass(slots=True, eq=False)
class Case:
    board: Board
    position: Position
    pop: int
    answer: tuple[Position, ...]
    before: "Case | None" = None
    """The step that led here, if the position was reached by play."""
    joins_a_game: bool = False
    """Whether play is joined here, so that nothing is known of the turn so far."""

    @property
    def earlier_in_turn(self) -> "Case | None":
        before = self.before
        return before if before and before.position.turn == self.position.turn else None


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
                cells[board.cell(player, progress)].append((player, progress))

    def taken(outcome: Position, player: int, progress: int) -> int:
        return position.pieces[player].count(progress) - outcome.pieces[player].count(progress)

    return any(
        sum(taken(outcome, *rival) for rival in rivals) == 1
        for rivals in map(set, cells.values())
        if len(rivals) > 1
        for outcome in case.answer
    )


def scene_for(
    view: BoardView, position: Position, memory: Sequence[Num], resting: int | None = None
) -> Scene:
    """Pieces that stand together move alike, so one of them is tried; none of those `resting`."""
    own, *rivals = viewpoint.from_turn(position.pieces, position.turn)
    tried = [progress for progress in dict.fromkeys(own) if progress != resting]
    ordered = [*tried, *(Counter(own) - Counter(tried)).elements()]
    return replace(viewpoint.scene_of(view, [ordered, *rivals], memory), playable=len(tried))


@lru_cache(maxsize=1024)
def _calls_so_far(board: Board, turn: int, readings: Readings) -> Iterator[int]:
    """One count for all the referees that would share the compiled rules."""
    return count()


class Referee:
    """With `complete`, an answer must be the whole set of outcomes; without, one of them."""

    def __init__(self, readings: Readings, complete: bool) -> None:
        self.readings, self.complete = readings, complete
        self._remembers = bool(only(readings).ruled("next"))
        self._games: dict[Board, tuple[Game, set[int]]] = {}
        """For each board: its game, and the movers for whom that is compiled."""
        self._latest: tuple[Board | None, Game, set[int]] = (None, _NO_GAME, set())
        self._memories: dict[Case, list[Memory]] = {}

    def changed(self, changes: dict[str, str]) -> "Referee":
        return Referee(self.readings.replace(changes), self.complete)

    def fits(self, case: Case) -> bool:
        if self._remembers:
            agrees = any(self._agrees(case, self._seen_from(case, s)) for s in self.states(case))
        else:
            agrees = self._agrees(case, self._successors(case.board, case.position, case.pop))
        return agrees or self._refuses_a_move_to_nowhere(case)

    def fits_with_any_victim(self, case: Case) -> bool:
        """The same, where the engine may choose among rivals that differ only in turn order."""
        state, allowed = self.states(case)[0], set[Position]()
        turn, seats = state.turn, case.board.seats
        for rivals in permutations(player for player in range(len(seats)) if player != turn):
            order = [*rivals[:turn], turn, *rivals[turn:]]
            board = replace(case.board, seats=tuple(seats[player] for player in order))
            for way in (1, -1):
                pieces = tuple(state.pieces[player][::way] for player in order)
                for play in explain(
                    board, self.readings, state._replace(pieces=pieces), case.pop
                ).plays:
                    after = tuple(play.outcome.pieces[order.index(p)] for p in range(len(seats)))
                    allowed.add(visible(play.outcome)._replace(pieces=after))

        def moves(outcomes: Iterable[Position]) -> set[object]:
            return {(outcome.turn, outcome.pieces[turn]) for outcome in outcomes}

        is_whole = not self.complete or moves(case.answer) == moves(allowed)
        return is_whole and allowed.issuperset(case.answer)

    def game_on(self, board: Board) -> Game:
        return self._entry(board)[0]

    def first_misfit(self, cases: Iterable[Case]) -> Case | None:
        return next((case for case in cases if not self.fits(case)), None)

    def expected(self, case: Case) -> set[Position]:
        if not self._remembers:
            return set(self._successors(case.board, case.position, case.pop))
        return {outcome for state in self.states(case) for outcome in self._seen_from(case, state)}

    def is_live(self, case: Case) -> bool:
        """Whether a case that was asked under other readings makes sense under these."""
        try:
            return Game(case.board, self.readings).position(self.states(case)[0]).winner is None
        except InputError:
            return False

    def states(self, case: Case) -> list[Position]:
        """The case's position with each memory that its turn can have left."""
        if not self._remembers or not (case.earlier_in_turn or case.joins_a_game):
            return [case.position]
        unknown: list[tuple[Case, Case]] = []
        step = case
        while step not in self._memories and (before := step.earlier_in_turn):
            unknown.append((before, step))
            step = before
        memories = self._memories.get(step, [step.position.memory])
        if step.joins_a_game:
            limits = self.game_on(case.board).memory_limits.values()
            memories = [
                *map(self.readings.rules.memory_of, product(*(range(n + 1) for n in limits)))
            ]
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

    def _refuses_a_move_to_nowhere(self, case: Case) -> bool:
        """No rulebook says whether a piece that bounces back to its own cell has made a move."""
        position, pop, pieces = case.position, case.pop, case.position.pieces
        game, foremost = self.game_on(case.board), pieces[position.turn][-1]
        if foremost < game.lane_start or foremost + pop <= game.end:
            return False
        expected = self.expected(case)
        real = {outcome for outcome in expected if outcome.pieces != pieces}
        if real == expected or not real.issuperset(o for o in case.answer if o.pieces != pieces):
            return False
        view = viewpoint.known_view(case.board, self.readings, position.turn)
        for state in self.states(case):
            scene = scene_for(view, state, state.memory)
            for move in rule_on(scene, pop).moves:
                if move.legal and move.origin == move.target:
                    scene = scene_for(view, state, state.memory, viewpoint.known(move.origin))
                    plays = explanation_of(scene, rule_on(scene, pop), state.turn).plays
                    if self._agrees(case, {visible(play.outcome) for play in plays}):
                        return True
        return False

    def _entry(self, board: Board) -> tuple[Game, set[int]]:
        if board is not self._latest[0]:
            if board not in self._games:
                self._games[board] = game_on(board, self.readings), set()
            self._latest = board, *self._games[board]
        return self._latest[1:]

    def _successors(self, board: Board, position: Position, pop: int) -> Collection[Position]:
        latest, game, compiled = self._latest
        if board is not latest:
            game, compiled = self._entry(board)
        if position.turn not in compiled:
            calls = _calls_so_far(game.board, position.turn, self.readings)
            if next(calls) < _CALLS_BEFORE_COMPILING:
                return {play.outcome for play in explain(board, self.readings, position, pop).plays}
            compiled.add(position.turn)
        return game.successors(position, pop)
