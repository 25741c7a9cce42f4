"""Positions, and their JSON form."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

YARD = -1
PLACES = "places"
BONUS, DUE = "bonus-steps", "pop-due"
"""Variables that are set only inside a step: the next bonus move, and whether a pop follows."""


class Memory(NamedTuple):
    """What a few readings remember within one turn. All zero under the others."""

    entered: int = 0
    """1 while the pop belongs to the piece that just entered (`bonus-piece=entered`)."""
    owed: int = 0
    """Pops owed after this one (`entry-bonus=two`)."""
    streak: int = 0
    """Bonus faces popped in a row in this turn (`third-face=forfeit`)."""
    tries: int = 0
    """Tries used with no piece on the track (`tries=three`)."""


BLANK = Memory()


class _LongMemory(Memory):
    """The four fields, and then a (name, value) pair for each other variable that is not 0.

    A variable of the players has a tuple, and so have the `places`.
    """

    __slots__ = ()

    def __new__(cls, *items: Any) -> "_LongMemory":
        return tuple.__new__(cls, items)

    def _asdict(self) -> dict[str, Any]:
        items, usual = list[Any](self), len(Memory._fields)
        return dict([*zip(Memory._fields, items, strict=False), *items[usual:]])

    def __repr__(self) -> str:
        return f"Memory({', '.join(f'{name}={n}' for name, n in self._asdict().items())})"


def memory_with(counts: Mapping[str, Any]) -> Memory:
    """A ruleset's own counters may be among these. `_asdict` gives them back."""
    usual = [counts.get(name, 0) for name in Memory._fields]
    more = sorted(
        (name, value)
        for name, value in counts.items()
        if name not in Memory._fields
        and (any(value) if type(value) is tuple and name != PLACES else value)
    )
    return _LongMemory(*usual, *more) if more else Memory(*usual)


class Position(NamedTuple):
    """Whose turn it is, and each player's pieces as sorted progress from their own start."""

    turn: int
    pieces: tuple[tuple[int, ...], ...]
    memory: Memory = BLANK
    winner: int | None = None
    """Set once the game is over, which with places is later than the first win."""

    @property
    def places(self) -> tuple[int, ...]:
        """The players who have finished, in order, in a game that is played for places."""
        places = self.memory._asdict().get(PLACES) if len(self.memory) > len(BLANK) else ()
        return places if isinstance(places, tuple) else ()

    def to_json(self) -> dict[str, Any]:
        counts = self.memory._asdict().items()
        remembered = {name: list(n) if type(n) is tuple else n for name, n in counts if n}
        return {"turn": self.turn, "pieces": [list(own) for own in self.pieces], **remembered}

    def to_outcome_json(self) -> dict[str, Any]:
        return {**self.to_json(), "winner": next(iter(self.places), self.winner)}


def visible(position: Position) -> Position:
    """What a player can see of a position: no variables, but for the places."""
    if position.memory == BLANK:
        return position
    turn, pieces, memory, winner = position
    return tuple.__new__(Position, (turn, pieces, _places_in(memory), winner))


@lru_cache(maxsize=4096)
def _places_in(memory: Memory) -> Memory:
    return memory_with({PLACES: Position(0, (), memory).places})


def awaits_a_bonus(position: Position) -> bool:
    """Whether it lies inside a step, before a bonus move."""
    return _holds_a_bonus(position[2])


@lru_cache(maxsize=4096)
def _holds_a_bonus(memory: Memory) -> bool:
    return any(it[0] == BONUS for it in list[Any](memory[len(BLANK) :]))


def renumbered(position: Position, first: int) -> Position:
    """The position with `first` as player 0. A negative `first` undoes that."""
    if not first:
        return position
    turn, pieces, memory, winner = position
    turn, players = (turn - first) % len(pieces), len(pieces)
    if len(memory) > len(BLANK):
        memory = _renumbered_memory(memory, first, players)
    fields = turn, pieces[first:] + pieces[:first], memory, None if winner is None else turn
    return tuple.__new__(Position, fields)


@lru_cache(maxsize=4096)
def _renumbered_memory(memory: Memory, first: int, players: int) -> Memory:
    lists = {name: it for name, it in memory._asdict().items() if type(it) is tuple}
    turned = {
        name: tuple((p - first) % players for p in it)
        if name == PLACES
        else it[first:] + it[:first]
        for name, it in lists.items()
    }
    return memory_with(memory._asdict() | turned)


def all_visible(positions: Iterable[Position]) -> set[Position]:
    return set(map(visible, positions))


class Step(NamedTuple):
    """A position and the pop made in it."""

    position: Position
    pop: int

    def to_json(self) -> dict[str, Any]:
        return {"position": self.position.to_json(), "pop": self.pop}
