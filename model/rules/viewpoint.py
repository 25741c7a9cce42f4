"""A position as the player to move sees it, and back again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from popcheck.model.board import Board
from popcheck.model.position import YARD, Memory, Position
from popcheck.model.rules.catalogue import counter_variable
from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.rules.readings import Choices, Readings, only
from popcheck.model.rules.state import Counters, State, Transition
from popcheck.model.terms.values import Bool, Num, number

T = TypeVar("T")


def memory_limits(choices: Choices, pieces: int) -> dict[str, int]:
    """The greatest value of each counter under these choices. It is 0 for one that is not kept."""
    limits = dict.fromkeys(choices.rules.counters, 0)
    for ruled in choices.ruled("next"):
        name = ruled.source.formula.get("counter") or ""
        limits[name] = max(limits[name], ruled.source.formula.most(pieces))
    return limits


def unknown_memory(choices: Choices, pieces: int) -> Counters:
    limits = memory_limits(choices, pieces)
    return tuple(number(counter_variable(name)) if limit else 0 for name, limit in limits.items())


def unknown_pieces(players: int, pieces: int) -> list[list[Num]]:
    return [[number(f"p{player}_{index}") for index in range(pieces)] for player in range(players)]


def from_turn(items: Sequence[T], turn: int) -> list[T]:
    """Per-player items, starting with the player to move. A negative turn undoes that."""
    return [*items[turn:], *items[:turn]]


def view_for(board: Board, choices: Choices, turn: int) -> BoardView:
    starts = from_turn([board.start(player) for player in range(board.players)], turn)
    return BoardView(board, choices, board.stretch, board.lane, tuple(starts))


def state_of(view: BoardView, progress: Sequence[Sequence[Num]], memory: Sequence[Num]) -> State:
    """The scene with each player's pieces at this progress, the mover's first."""
    own, *rivals = (
        tuple(view.piece_at(owner, value) for value in values)
        for owner, values in enumerate(progress)
    )
    counters = view.choices.rules.counts_in(memory) if isinstance(memory, Memory) else memory
    return State(view, own, sum(rivals, ()), tuple(counters), len(own))


def state_at(board: Board, choices: Choices, position: Position) -> State:
    view = view_for(board, choices, position.turn)
    return state_of(view, from_turn(position.pieces, position.turn), position.memory)


def unknown_state(view: BoardView, turn: int) -> State:
    """Every position with this player to move, as an unknown for each piece and counter."""
    progress = from_turn(unknown_pieces(view.players, view.pieces), turn)
    return state_of(view, progress, unknown_memory(view.choices, view.pieces))


def state_by_place(
    view: BoardView,
    turn: int,
    room: Callable[[int], int],
    holds_more_than: Callable[[int, int, int], Bool],
) -> State:
    """The same, with a `Piece` for the nth piece on each place. The first on each may be played.

    `room` is for a progress, and `holds_more_than` takes a player, a progress and a number.
    """
    places = range(YARD, known(view.end) + 1)
    slots = [(at, layer) for layer in range(view.pieces) for at in places if layer < room(at)]
    own, *rivals = (
        tuple(view.piece_at(owner, at, holds_more_than(player, at, layer)) for at, layer in slots)
        for owner, player in enumerate(from_turn(range(view.players), turn))
    )
    return State(view, own, sum(rivals, ()), unknown_memory(view.choices, view.pieces), len(places))


@lru_cache(maxsize=64)
def known_view(board: Board, readings: Readings, turn: int) -> BoardView:
    """Kept, because a view remembers what the rules have asked it."""
    return view_for(board, only(readings), turn)


def known_state(board: Board, readings: Readings, position: Position) -> State:
    """The scene in which nothing is unknown."""
    view = known_view(board, readings, position.turn)
    return state_of(view, from_turn(position.pieces, position.turn), position.memory)


def progress_by_owner(state: State, pieces: Sequence[Piece]) -> list[list[Num]]:
    owners = range(state.view.players)
    return [[piece.progress for piece in pieces if piece.owner == owner] for owner in owners]


def state_after(state: State, transition: Transition) -> State:
    """The pieces and memory that an option leaves, still seen from the player who moved."""
    own = tuple(piece for piece in transition.pieces if piece.owner == MOVER)
    rivals = tuple(piece for piece in transition.pieces if piece.owner != MOVER)
    return State(state.view, own, rivals, transition.memory, state.playable)


def seen_by(state: State, owner: int) -> State:
    """The same pieces as another player sees them, who remembers nothing."""
    view = replace(state.view, starts=tuple(from_turn(state.view.starts, owner)))
    own, *rivals = (
        tuple(view.piece_at(seat, p.progress, p.present) for p in state.pieces if p.owner == was)
        for seat, was in enumerate(from_turn(range(view.players), owner))
    )
    return State(view, own, sum(rivals, ()), (0,) * len(state.memory), state.playable)


def known(value: Num) -> int:
    """A number from a scene in which nothing was unknown."""
    if not isinstance(value, int):
        raise TypeError("the value depends on an unknown")
    return value


def position_after(state: State, transition: Transition, turn: int) -> Position:
    """The outcome of an option in a known scene, in which `turn` was to move."""
    view = state.view
    pieces = [tuple(sorted(map(known, own))) for own in progress_by_owner(state, transition.pieces)]
    return Position(
        turn if transition.again or transition.won else view.board.next_player(turn),
        tuple(from_turn(pieces, -turn)),
        view.choices.rules.memory_of([*map(known, transition.memory)]),
        turn if transition.won else None,
    )
