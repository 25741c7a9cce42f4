"""Positions, and their JSON form."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

YARD = -1


class Memory(NamedTuple):
    """What a few readings remember within one turn. All zero under the others."""

    entered: int = 0
    """1 while the pop belongs to the piece that just entered (`bonus-piece=entered`)."""
    owed: int = 0
    """Pops owed after this one (`entry-bonus=two`)."""
    streak: int = 0
    """Entry faces popped in a row (`third-face=forfeit`)."""
    tries: int = 0
    """Tries used with no piece on the track (`tries=three`)."""


BLANK = Memory()


class _LongMemory(Memory):
    """The four fields, and then a (name, value) pair for each other counter that is not 0."""

    __slots__ = ()

    def __new__(cls, *items: Any) -> "_LongMemory":
        return tuple.__new__(cls, items)

    def _asdict(self) -> dict[str, Any]:
        items, usual = list[Any](self), len(Memory._fields)
        return dict([*zip(Memory._fields, items, strict=False), *items[usual:]])

    def __repr__(self) -> str:
        return f"Memory({', '.join(f'{name}={n}' for name, n in self._asdict().items())})"


def memory_with(counts: Mapping[str, int]) -> Memory:
    """A ruleset's own counters may be among these. `_asdict` gives them back."""
    usual = [counts.get(name, 0) for name in Memory._fields]
    more = sorted(item for item in counts.items() if item[1] and item[0] not in Memory._fields)
    return _LongMemory(*usual, *more) if more else Memory(*usual)


class Position(NamedTuple):
    """Whose turn it is, and each player's pieces as sorted progress from their own start."""

    turn: int
    pieces: tuple[tuple[int, ...], ...]
    memory: Memory = BLANK
    winner: int | None = None

    def to_json(self) -> dict[str, Any]:
        remembered = {name: value for name, value in self.memory._asdict().items() if value}
        return {"turn": self.turn, "pieces": [list(own) for own in self.pieces], **remembered}

    def to_outcome_json(self) -> dict[str, Any]:
        return {**self.to_json(), "winner": self.winner}


def visible(position: Position) -> Position:
    """What a player can see of a position."""
    return position if position.memory == BLANK else position._replace(memory=BLANK)


def all_visible(positions: Iterable[Position]) -> set[Position]:
    return set(map(visible, positions))


class Step(NamedTuple):
    """A position and the pop made in it."""

    position: Position
    pop: int

    def to_json(self) -> dict[str, Any]:
        return {"position": self.position.to_json(), "pop": self.pop}
