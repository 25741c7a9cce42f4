"""The ranking functions to try: ways in which the players together can bring a game to a win."""

from popcheck.checks.checker.premises import Ranking, progress_of
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.model import YARD, Board
from popcheck.model.position import BLANK
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import State
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.values import any_of

RUNNER = 0


def _everywhere(board: Board, choices: Choices) -> State:
    """A state with a piece of each player's on every track cell of its route."""
    view = viewpoint.view_for(board, choices, RUNNER)
    return viewpoint.state_of(
        view, [range(viewpoint.known(view.lane_start))] * board.players, BLANK
    )


def advancing(board: Board, choices: Choices) -> Ranking:
    level = progress_of(_everywhere(board, choices), range(board.players))
    return Ranking("advancing without a capture", (level,), stands_still=True)


def draining(board: Board, choices: Choices) -> Ranking:
    """The others' pieces leave the track, by the lane or by capture; then the runner advances."""
    state = _everywhere(board, choices)
    runner, lane_start = progress_of(state, [RUNNER]), len(state.own)
    # The yard ranks between the last track cell and the lane.
    worth = tuple(2 * lane_start - 1 if at == YARD else 2 * at for at in runner[RUNNER] or ())
    others = (None, *[worth] * (board.players - 1))
    return Ranking("draining the track", (others, runner), stands_still=True)


def sparing(board: Board, choices: Choices) -> list[Ranking]:
    """The runner advances, and the others move without setting it back."""
    state = _everywhere(board, choices)
    runner, lane_start = progress_of(state, [RUNNER]), len(state.own)
    # An opponent may have no choice but to land on its start, or on its last track cell.
    theirs = {piece.cell for piece in state.rivals if piece.progress in (0, lane_start - 1)}
    exposed = [piece.progress for piece in state.own if piece.cell in theirs and piece.progress]
    worth = tuple(YARD if at in exposed else at for at in runner[RUNNER] or ())
    plain = Ranking("sparing one colour", ((worth, *runner[1:]),), stands_still=False)
    # An extra pop may be tied to the piece that entered, which its own colour could hem in. So in
    # the second version, an opponent earns one only while it has no piece beyond its start.
    return [plain, plain._replace(avoids=(range(0), *[range(1, lane_start)] * (board.players - 1)))]


def weights_of_variables(space: ReadingSpace, board: Board, choices: Choices) -> tuple[int, ...]:
    """1 for each variable that grows while a player has nothing in play, and -1 for the others."""
    view = viewpoint.view_for(board, choices, RUNNER)
    waiting = viewpoint.state_of(view, [[YARD] * board.pieces] * board.players, BLANK)
    steps = (it for pop in board.faces for it in successors_of(waiting, pop).transitions)
    idle = [step.memory for step in steps if step.played is None]
    grows = (any_of(*(it[index] > 0 for it in idle)) for index in range(len(view.variables)))
    return tuple(1 if space.where(it).satisfiable() else -1 for it in grows)
