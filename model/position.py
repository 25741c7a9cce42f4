"""Positions, and their JSON form."""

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


class Step(NamedTuple):
    """A position and the pop made in it."""

    position: Position
    pop: int

    def to_json(self) -> dict[str, Any]:
        return {"position": self.position.to_json(), "pop": self.pop}
