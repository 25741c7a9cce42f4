"""Bringing an engine to a position and asking it there, whichever mode it has."""

from collections.abc import Callable, Iterator, Sequence

from popcheck.checks.gate.cases.rewind import route_to
from popcheck.checks.gate.judge.referee import Case, visible
from popcheck.checks.gate.protocol.client import Client
from popcheck.model import YARD, Board, Position, Readings, Step
from popcheck.model.board import FACES

_MOST_IDLE_POPS = 12
_MOST_SECOND_THOUGHTS, _PATIENCE = 16, 100


class Driver:
    """Holds one game in progress. Each answer given in play goes to `observe`."""

    def __init__(self, client: Client, board: Board, observe: Callable[[Case], None]) -> None:
        self.client, self.observe = client, observe
        self.can_jump = client.mode == "position"
        self.board, self.position = board, _opening(board, 0)
        self.awaited: Case | None = None
        """The case that the engine has yet to answer, to blame if it never does."""
        self._last: Case | None = None
        self._asked: dict[int, tuple[Case, list[Position]]] = {}
        """For each pop asked where the game stands: the case, and the engine's own list."""
        self._as_given = self.position
        self._patience = _PATIENCE if client.offers == "one" else 0
        """An engine that picks at random may pick the wanted move if asked again; others never."""

    def begin(self, board: Board, opener: int) -> None:
        """A new game. A replay engine picks its own opener."""
        self.board, self._last, self._asked = board, None, {}
        self._as_given = _opening(board, opener) if self.can_jump else self.client.reset(board)
        self.position = visible(self._as_given)

    def ask(self, pops: Sequence[int]) -> list[Case]:
        cases = [Case(self.board, self.position, pop, (), self._last) for pop in pops]
        steps = [Step(self._as_given, pop) for pop in pops]
        for case, listed in self._answered(self.board, cases, steps):
            self._asked[case.pop] = case, listed
            self.observe(case)
        return cases

    def advance(self, case: Case, outcome: Position) -> None:
        """Play one of the outcomes of a case that was just asked."""
        listed, self._asked = self._asked[case.pop][1], {}
        index = [*map(visible, listed)].index(outcome)
        if not self.can_jump:
            self.client.choose(case.pop, index)
        self._last, self.position, self._as_given = case, outcome, listed[index]

    def jump(self, board: Board, steps: Sequence[Step]) -> list[Case]:
        """Ask a position engine about many steps at once. These answers are not observed."""
        cases = [Case(board, position, pop, ()) for position, pop in steps]
        return [case for case, _ in self._answered(board, cases, steps)]

    def walk_to(self, board: Board, readings: Readings, target: Position) -> bool:
        """Play from the opening to a position, as long as the engine offers each step."""
        route = route_to(board, readings, target, thorough=True)
        if route is None:
            return False
        first = visible(route[0].position if route else target)
        self.begin(board, first.turn)
        idle = next(pop for pop in FACES if str(pop) != readings["entry-face"])
        for _ in range(_MOST_IDLE_POPS):
            if self.position == first:
                return self.follow(route, target)
            following = _opening(board, (self.position.turn + 1) % board.players)
            if not self._take(idle, following, self.position):
                break
        return False

    def follow(self, steps: Sequence[Step], target: Position) -> bool:
        """The same from where the game stands, which is the first step's position."""
        outcomes = [*(step.position for step in steps), target][1:]
        pairs = zip(steps, outcomes, strict=True)
        return all(self._take(step.pop, visible(outcome)) for step, outcome in pairs)

    def _take(self, pop: int, *wanted: Position) -> bool:
        case = self._asked[pop][0] if pop in self._asked else self.ask([pop])[0]
        for _ in range(_MOST_SECOND_THOUGHTS):
            if self._patience <= 0 or any(outcome in case.answer for outcome in wanted):
                break
            first, (case,) = case.answer, self.ask([pop])
            self._patience = _PATIENCE if case.answer != first else self._patience - 1
        outcome = next((outcome for outcome in wanted if outcome in case.answer), None)
        if outcome:
            self.advance(case, outcome)
        return outcome is not None

    def _answered(
        self, board: Board, cases: Sequence[Case], steps: Sequence[Step]
    ) -> Iterator[tuple[Case, list[Position]]]:
        self.client.use(board)
        replies = self.client.outcomes(board, steps)
        for case in cases:
            self.awaited = case
            listed = next(replies)
            case.answer = tuple(dict.fromkeys(map(visible, listed)))
            self.awaited = None
            yield case, listed


def _opening(board: Board, turn: int) -> Position:
    return Position(turn, ((YARD,) * board.pieces,) * board.players)
