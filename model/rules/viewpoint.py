"""From a position to the state that the rules see, counted from the mover, and back again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from popcheck.model.board import Board
from popcheck.model.position import Memory, Position
from popcheck.model.rules.geometry import MOVER, BoardView
from popcheck.model.rules.readings import Choices, Readings, only
from popcheck.model.rules.state import Counters, State, Transition
from popcheck.model.rules.variables import Variables, variables_of
from popcheck.model.terms.values import Bool, Num, item_at, number

T = TypeVar("T")


def unknown_pieces(players: int, pieces: int) -> list[list[Num]]:
    return [[number(f"p{player}_{index}") for index in range(pieces)] for player in range(players)]


def from_turn(items: Sequence[T], turn: int) -> list[T]:
    """Per-player items, starting with the player to move. A negative turn undoes that."""
    return [*items[turn:], *items[:turn]]


@lru_cache(maxsize=256)
def view_for(board: Board, choices: Choices, turn: int) -> BoardView:
    """It is cached, since a view keeps what the rules have asked it."""
    starts = from_turn([board.start(player) for player in range(board.players)], turn)
    return BoardView(board, choices, board.stretch, board.lane, tuple(starts), turn)


def known_view(board: Board, readings: Readings, turn: int) -> BoardView:
    return view_for(board, only(readings), turn)


def variables_for(view: BoardView, turn: int) -> Variables:
    """The view's variables, if its mover has this number."""
    return variables_of(view.choices, view.pieces, view.players, turn, view.board.places)


def state_of(
    view: BoardView,
    progress: Sequence[Sequence[Num]],
    memory: Sequence[Num],
    playable: int | None = None,
) -> State:
    """The state with each player's pieces at this progress, the mover's first."""
    at = view.piece_at
    pieces = tuple([at(owner, value) for owner, values in enumerate(progress) for value in values])
    own = len(progress[MOVER])
    counters = view.variables.values_in(memory) if isinstance(memory, Memory) else memory
    playable = own if playable is None else playable
    return State(view, pieces[:own], pieces[own:], tuple(counters), playable)


def state_for(
    view: BoardView, position: Position, memory: Sequence[Num], resting: int | None = None
) -> State:
    """The state in which one piece of each stack may move, and none that is on `resting`."""
    own, *rivals = from_turn(position.pieces, position.turn)
    tried = [progress for progress in dict.fromkeys(own) if progress != resting]
    others = [at for index, at in enumerate(own) if at == resting or at in own[:index]]
    return state_of(view, [tried + others, *rivals], memory, len(tried))


def state_at(board: Board, choices: Choices, position: Position) -> State:
    """The state of a known position, under readings that may be unknown."""
    return state_for(view_for(board, choices, position.turn), position, position.memory)


def known_state(board: Board, readings: Readings, position: Position) -> State:
    """The state in which nothing is unknown."""
    return state_at(board, only(readings), position)


def unknown_state(view: BoardView, turn: int) -> State:
    """Every position with this player to move, as an unknown for each piece and variable."""
    progress = from_turn(unknown_pieces(view.players, view.pieces), turn)
    return state_of(view, progress, view.unknown_memory)


def state_after(state: State, transition: Transition) -> State:
    """The pieces and variables that a transition leaves, still seen by the player who moved."""
    own = tuple([piece for piece in transition.pieces if piece.owner == MOVER])
    rivals = tuple([piece for piece in transition.pieces if piece.owner != MOVER])
    return State(state.view, own, rivals, transition.memory, state.playable)


def seen_by(state: State, owner: int) -> State:
    """The same pieces as another player would see them, at the beginning of their turn."""
    old = state.view
    view = replace(
        old, starts=tuple(from_turn(old.starts, owner)), turn=(old.turn + owner) % old.players
    )
    memory = old.variables.seen_by(owner, old.variables.handed_on(state.memory))
    own, *rivals = (
        tuple(view.piece_at(seat, p.progress, p.present) for p in state.pieces_of(was))
        for seat, was in enumerate(from_turn(range(view.players), owner))
    )
    return State(view, own, sum(rivals, ()), memory, state.playable)


def known(value: Num) -> int:
    """A number from a state in which nothing was unknown."""
    if not isinstance(value, int):
        raise TypeError("the value depends on an unknown")
    return value


class NextPosition(NamedTuple):
    """A position as terms, with players under their own numbers. Pieces are not sorted."""

    turn: Num
    pieces: list[list[Num]]
    memory: Counters
    """In the order of the mover's variables."""
    won: Bool
    """Whether the game is over. `turn` is then the winner."""


def next_turn(transition: Transition, turn: int, players: int) -> Num:
    """The number of the player who pops next or has won, after a step by player `turn`."""
    return item_at(transition.next_player, from_turn(range(players), turn))


def next_position(state: State, transition: Transition, turn: int) -> NextPosition:
    """Where a transition leads from a state in which player `turn` is to move."""
    owners = range(state.view.players)
    pieces = [[p.progress for p in transition.pieces if p.owner == owner] for owner in owners]
    following = next_turn(transition, turn, len(owners))
    return NextPosition(following, from_turn(pieces, -turn), transition.memory, transition.won)


def position_after(
    state: State, transition: Transition, turn: int, value: Callable[[Num], int] = known
) -> Position:
    """The same as a `Position`, given the `value` of each term."""
    _, pieces, memory, won = next_position(state, transition, turn)
    following = (turn + value(transition.next_player)) % len(pieces)
    return Position(
        following,
        tuple(tuple(sorted(map(value, own))) for own in pieces),
        variables_for(state.view, turn).memory_of([*map(value, memory)]),
        following if value(won) else None,
    )
