"""A board and a set of readings: a game that can be played."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from popcheck.model import notation
from popcheck.model.board import FACES, Board
from popcheck.model.compiled import Kernel, compile_kernel
from popcheck.model.errors import InputError
from popcheck.model.explanation import Explanation, explain, sort_key
from popcheck.model.position import BLANK, YARD, Memory, Position
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Readings
from popcheck.model.rules.scene import BoardView
from popcheck.model.rules.turn import is_finished


@dataclass(frozen=True)
class Game:
    """The executable model. Methods that take a position accept its word and its JSON too."""

    board: Board = field(default_factory=Board)
    readings: Readings = field(default_factory=Readings)

    def __post_init__(self) -> None:
        if not isinstance(self.readings, Readings):
            object.__setattr__(self, "readings", Readings(self.readings))

    def __reduce__(self) -> tuple[type["Game"], tuple[Board, Readings]]:
        # Compiled kernels cannot be pickled, and are cheap to make again.
        return Game, (self.board, self.readings)

    def with_readings(self, changes: Mapping[str, str]) -> "Game":
        """The same game with some questions answered differently."""
        return Game(self.board, self.readings.replace(changes))

    def opening(self, turn: int = 0) -> Position:
        """Every piece in its yard, and this player to move."""
        return self.position(Position(turn, ((YARD,) * self.board.pieces,) * self.board.players))

    def openings(self) -> list[Position]:
        """The opening with each player to move."""
        return [self.opening(turn) for turn in range(self.board.players)]

    def position(self, value: Position | str | Mapping[str, object]) -> Position:
        """A checked, sorted position. Raises `InputError` if it is impossible on this board."""
        position = notation.read_position(value, self.lane_start)
        self._check_shape(position)
        position = position._replace(memory=self._checked_memory(position.memory))
        if not is_well_formed(viewpoint.known_scene(self.board, self.readings, position)):
            also = ", or the + fields do not fit the pieces" * (position.memory != BLANK)
            raise InputError(
                f"in {self.word(position)} two pieces share a cell (each player counts from their "
                f"own start){also}; these readings rule that out"
            )
        winners = [player for player, own in enumerate(position.pieces) if self.is_home(own)]
        if len(winners) > 1:
            raise InputError(f"in {self.word(position)} more than one player has won")
        return Position(winners[0], position.pieces, BLANK, winners[0]) if winners else position

    def word(self, position: Position) -> str:
        """The position as one word, such as `0:y,y,0,5/y,y,y,f2`."""
        return notation.write_word(position, self.lane_start)

    def outcomes(self, position: Position | str | Mapping[str, object], pop: int) -> list[Position]:
        """Every position that may follow this pop, sorted. Never empty."""
        return sorted(self.successors(self._playable(position, pop), pop), key=sort_key)

    def explain(self, position: Position | str | Mapping[str, object], pop: int) -> Explanation:
        """The outcomes with the rules behind them, and why each other piece cannot move."""
        return explain(self.board, self.readings, self._playable(position, pop), pop)

    def successors(self, position: Position, pop: int) -> Mapping[Position, bool]:
        """The fast, unchecked `outcomes`, for a position that this game produced.

        Each outcome maps to whether the mover's turn can end with it.
        """
        try:
            kernel = self._kernels[position.turn]
        except KeyError:
            kernel = compile_kernel(self.board, self.readings, position.turn)
            self._kernels[position.turn] = kernel
        return kernel(position, pop)

    def is_home(self, own: tuple[int, ...]) -> bool:
        """Whether a player with these pieces has won."""
        return all(is_finished(self._view, progress) for progress in own)

    @cached_property
    def lane_start(self) -> int:
        """The progress of the first lane cell."""
        return viewpoint.known(self._view.lane_start)

    @cached_property
    def end(self) -> int:
        """The greatest progress that a piece can have."""
        return viewpoint.known(self._view.end)

    @cached_property
    def _view(self) -> BoardView:
        return viewpoint.known_view(self.board, self.readings, 0)

    @cached_property
    def _kernels(self) -> dict[int, Kernel]:
        return {}

    def _playable(self, value: Position | str | Mapping[str, object], pop: int) -> Position:
        if type(pop) is not int or pop not in FACES:
            raise InputError(f"a pop is a whole number from 1 to 6, not {repr(pop)[:40]}")
        position = self.position(value)
        if position.winner is not None:
            raise InputError(f"player {position.winner} has already won in {self.word(position)}")
        return position

    def _check_shape(self, position: Position) -> None:
        board = self.board
        if len(position.pieces) != board.players:
            raise InputError(
                f"the position has {len(position.pieces)} players and the board {board.players}"
            )
        if not 0 <= position.turn < board.players:
            raise InputError(f"turn must be from 0 to {board.players - 1}, not {position.turn}")
        for player, own in enumerate(position.pieces):
            if len(own) != board.pieces:
                raise InputError(f"player {player} has {len(own)} pieces, not {board.pieces}")
            if own[0] < YARD or own[-1] > self.end:
                raise InputError(
                    f"player {player} has a piece off the board: progress runs from -1 (y) to "
                    f"{self.end} ({notation.write_progress(self.end, self.lane_start)})"
                )

    def _checked_memory(self, memory: Memory) -> Memory:
        """A field that these readings don't use is dropped, like any key that is not known."""
        limits = viewpoint.memory_limits(self._view.choices, self.board.pieces)
        for name, value, limit in zip(Memory._fields, memory, limits, strict=True):
            if limit and not 0 <= value <= limit:
                raise InputError(f'"{name}" must be from 0 to {limit}, not {value}')
        return Memory(*(value if limit else 0 for value, limit in zip(memory, limits, strict=True)))
