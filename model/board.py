"""The size of the board and who sits where."""

from dataclasses import dataclass, replace
from typing import Any

from popcheck.model.errors import InputError

FACES = range(1, 7)
SEATS = 4
MIN_TRACK, MAX_TRACK, MAX_LANE, MAX_PIECES = 8, 200, 12, 8
STANDARD_SEATINGS = {1: (0,), 2: (0, 2), 3: (0, 1, 2), 4: (0, 1, 2, 3)}


def check_player_count(players: int) -> None:
    if players not in STANDARD_SEATINGS:
        raise InputError(f"there are 1 to {SEATS} players, not {players!r}")


@dataclass(frozen=True)
class Board:
    """A track of `track` cells, a lane of `lane` cells and `pieces` pieces for each player.

    `seats` lists the seats (0 to 3, clockwise) in turn order. A single seat is one colour alone.
    """

    track: int = 28
    lane: int = 4
    pieces: int = 4
    seats: tuple[int, ...] = (0, 2)

    def __post_init__(self) -> None:
        object.__setattr__(self, "seats", tuple(self.seats))
        for name, low, high in (
            ("track", MIN_TRACK, MAX_TRACK),
            ("lane", 1, MAX_LANE),
            ("pieces", 1, MAX_PIECES),
        ):
            value = getattr(self, name)
            if type(value) is not int or not low <= value <= high:
                raise InputError(
                    f"{name} must be a whole number from {low} to {high}, not {value!r}"
                )
        if self.track % SEATS:
            raise InputError(f"track must be a multiple of {SEATS}, not {self.track}")
        if self.pieces > self.lane:
            raise InputError(f"{self.pieces} pieces do not fit in a lane of {self.lane} cells")
        valid = all(type(seat) is int and 0 <= seat < SEATS for seat in self.seats)
        if not self.seats or not valid or len(set(self.seats)) < len(self.seats):
            raise InputError(f"seats must be different numbers from 0 to 3, not {list(self.seats)}")

    @property
    def players(self) -> int:
        return len(self.seats)

    def start(self, player: int) -> int:
        """The track cell on which this player's pieces enter."""
        return self.seats[player] * self.track // SEATS

    def with_players(self, players: int) -> "Board":
        """The same board with the standard seating for this many players."""
        check_player_count(players)
        return replace(self, seats=STANDARD_SEATINGS[players])

    def to_json(self) -> dict[str, Any]:
        return {
            "track": self.track,
            "lane": self.lane,
            "pieces": self.pieces,
            "seats": list(self.seats),
        }

    @property
    def size(self) -> str:
        """The board without its seating, in words."""
        return f"{self.track}+{self.lane} board, {self.pieces} piece{'s' * (self.pieces > 1)}"

    def __str__(self) -> str:
        if self.players == 1:
            return f"{self.size}, one colour"
        return f"{self.size}, seats {','.join(map(str, self.seats))}"
