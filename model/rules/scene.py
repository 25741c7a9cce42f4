"""What the rules look at and what they answer. Any number in here may be unknown."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.terms.values import Bool, Num, all_of

Counters: TypeAlias = tuple[Num, ...]
"""A value for each of `Rules.counters`."""
Pieces: TypeAlias = list[tuple[tuple[int, tuple[Piece, ...]], Bool]]
"""A rule's list of pieces: each by its place among all the pieces, with whether it is listed."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A position as the rules see it."""

    view: BoardView
    own: tuple[Piece, ...]
    rivals: tuple[Piece, ...]
    memory: Counters
    playable: int
    """How many of `own` to try: any later ones stand with one of these."""

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        return self.own + self.rivals


class Situation:
    """What an expression about a position can see. `language/vocabulary.py` names its parts."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.view = scene, scene.view

    @property
    def mine(self) -> Pieces:
        return listed(self.scene.pieces, range(len(self.scene.own)))

    @property
    def rivals(self) -> Pieces:
        return listed(self.scene.pieces, range(len(self.scene.own), len(self.scene.pieces)))

    def standing_on(self, progress: Num) -> Pieces:
        return on_cell(self.scene, progress, but=None)


def listed(pieces: tuple[Piece, ...], indices: range) -> Pieces:
    return [((index, pieces), pieces[index].present) for index in indices]


def on_cell(scene: Scene, progress: Num, but: int | None) -> Pieces:
    """Pieces in a yard stand on no cell."""
    cell, pieces = scene.view.cell_at(MOVER, progress, yard=-len(scene.pieces) - 1), scene.pieces
    return [
        ((index, pieces), all_of(piece.present, there))
        for index, piece in enumerate(pieces)
        if index != but and (there := piece.cell == cell) is not False
    ]


class Move(NamedTuple):
    """Where a pop would take one piece, and the rules that may bar it."""

    played: int
    origin: Num
    target: Num
    barriers: Mapping[str, Bool]
    legal: Bool


class Option(NamedTuple):
    """One way in which a step may end, if `enabled`."""

    enabled: Bool
    played: int | None
    pieces: tuple[Piece, ...]
    again: Bool
    memory: Counters
    won: Bool
    events: Mapping[str, Bool]


class Ruling(NamedTuple):
    """All that the rules say about one pop."""

    moves: tuple[Move, ...]
    options: tuple[Option, ...]
