"""Setting up the scene that the rules look at, from a board and a position."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from popcheck.model.board import SEATS, Board
from popcheck.model.position import Memory, Position
from popcheck.model.rules import movement
from popcheck.model.rules.readings import Choices, Readings, only
from popcheck.model.rules.scene import MOVER, BoardView, Counters, Option, Piece, Scene
from popcheck.model.rules.turn import FORFEIT_ON, TRIES
from popcheck.model.terms.values import Num, number

T = TypeVar("T")

MEMORY_READINGS = {
    "entered": ("bonus-piece", "entered"),
    "owed": ("entry-bonus", "two"),
    "streak": ("third-face", "forfeit"),
    "tries": ("tries", "three"),
}


def memory_limits(choices: Choices, pieces: int) -> Memory:
    """The greatest value of each memory field under these choices."""
    limits = Memory(entered=1, owed=pieces, streak=FORFEIT_ON - 1, tries=TRIES - 1)
    used = (reading in choices[question] for question, reading in MEMORY_READINGS.values())
    return Memory(*(limit if in_use else 0 for limit, in_use in zip(limits, used, strict=True)))


def unknown_memory(choices: Choices, pieces: int) -> Counters:
    limits = memory_limits(choices, pieces)._asdict()
    return Counters(*(number(name) if limit else 0 for name, limit in limits.items()))


def unknown_pieces(players: int, pieces: int) -> list[list[Num]]:
    return [[number(f"p{player}_{index}") for index in range(pieces)] for player in range(players)]


def from_turn(items: Sequence[T], turn: int) -> list[T]:
    """Per-player items, starting with the player to move. A negative turn undoes that."""
    return [*items[turn:], *items[:turn]]


def view_for(board: Board, choices: Choices, turn: int) -> BoardView:
    starts = from_turn([board.start(player) for player in range(board.players)], turn)
    return BoardView(board.track // SEATS, board.lane, board.pieces, tuple(starts), choices)


def scene_of(view: BoardView, progress: Sequence[Sequence[Num]], memory: Sequence[Num]) -> Scene:
    """The scene with each player's pieces at this progress, the mover's first."""
    own, *rivals = (
        tuple(movement.piece_at(view, owner, value) for value in values)
        for owner, values in enumerate(progress)
    )
    return Scene(view, own, sum(rivals, ()), Counters(*memory), len(own))


def scene_at(board: Board, choices: Choices, position: Position) -> Scene:
    view = view_for(board, choices, position.turn)
    return scene_of(view, from_turn(position.pieces, position.turn), position.memory)


@lru_cache(maxsize=64)
def known_view(board: Board, readings: Readings, turn: int) -> BoardView:
    """Kept, because a table remembers what the rules have asked it."""
    return view_for(board, only(readings), turn)


def known_scene(board: Board, readings: Readings, position: Position) -> Scene:
    """The scene in which nothing is unknown."""
    view = known_view(board, readings, position.turn)
    return scene_of(view, from_turn(position.pieces, position.turn), position.memory)


def progress_by_owner(scene: Scene, pieces: Sequence[Piece]) -> list[list[Num]]:
    owners = range(len(scene.view.starts))
    return [[piece.progress for piece in pieces if piece.owner == owner] for owner in owners]


def scene_after(scene: Scene, option: Option) -> Scene:
    """The pieces and memory that an option leaves, still seen from the player who moved."""
    own = tuple(piece for piece in option.pieces if piece.owner == MOVER)
    rivals = tuple(piece for piece in option.pieces if piece.owner != MOVER)
    return Scene(scene.view, own, rivals, option.memory, scene.playable)


def known(value: Num) -> int:
    """A number from a scene in which nothing was unknown."""
    if not isinstance(value, int):
        raise TypeError("the value depends on an unknown")
    return value


def position_after(scene: Scene, option: Option, turn: int) -> Position:
    """The outcome of an option in a known scene, in which `turn` was to move."""
    pieces = [tuple(sorted(map(known, own))) for own in progress_by_owner(scene, option.pieces)]
    return Position(
        turn if option.again or option.won else (turn + 1) % len(pieces),
        tuple(from_turn(pieces, -turn)),
        Memory(*map(known, option.memory)),
        turn if option.won else None,
    )
