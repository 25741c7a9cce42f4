"""A board and a set of readings: a game that can be played."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial

from popcheck.model import notation
from popcheck.model.board import MAX_DIE, Board
from popcheck.model.chains import chains
from popcheck.model.compiled import Kernel, compile_kernel
from popcheck.model.errors import InputError
from popcheck.model.explanation import Explanation, explain, sort_key
from popcheck.model.language.hooks import ROUTING
from popcheck.model.position import BLANK, PLACES, YARD, Memory, Position, awaits_a_bonus
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Rules
from popcheck.model.rules.contexts import Popped
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Readings
from popcheck.model.rules.variables import Variables
from popcheck.model.rules.winning import is_a_win
from popcheck.model.terms.values import Bool
from popcheck.model.validation import checked

_STEPS_KEPT = 4096


@dataclass(frozen=True)
class Game:
    """The executable model. Methods that take a position accept its word and its JSON too."""

    board: Board = field(default_factory=Board)
    readings: Readings = field(default_factory=Readings)

    def __post_init__(self) -> None:
        if not isinstance(self.board, Board):
            raise InputError(
                f"a game takes a Board, not {self.board!r:.40}; load_ruleset(name).game() gives "
                "a ruleset's game"
            )
        if not isinstance(self.readings, Readings):
            object.__setattr__(self, "readings", Readings(self.readings))

    def __reduce__(self) -> tuple[type["Game"], tuple[Board, Readings]]:
        # Compiled kernels cannot be pickled, and are cheap to make again.
        return Game, (self.board, self.readings)

    def with_readings(self, changes: Mapping[str, str]) -> "Game":
        """The same game with some questions answered differently."""
        return Game(self.board, self.readings.replace(changes))

    def opening(self, turn: int = 0) -> Position:
        """The pieces as a game begins, and this player to move."""
        return self._opening(turn)

    def openings(self) -> list[Position]:
        """The opening with each player to move."""
        return [self.opening(turn) for turn in range(self.board.players)]

    def position(self, value: Position | str | Mapping[str, object]) -> Position:
        """A checked, sorted position. Raises `InputError` if it is impossible on this board."""
        return checked(value, self.board, self.readings, self.is_home)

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
        if not self._has_bonus_moves:
            return (self._kernels.get(position.turn) or self._kernel(position.turn))(position, pop)
        return self._recent_steps(position, pop)

    def _whole_step(self, position: Position, pop: int) -> Mapping[Position, bool]:
        if not any(map(awaits_a_bonus, first := self.single_steps(position, pop))):
            return first
        outcomes: dict[Position, bool] = {}

        def links(start: Position) -> Iterable[tuple[Position, bool]]:
            return (first if start is position else self.single_steps(start, pop)).items()

        for outcome, ends in chains(position, links, self.goes_on):
            outcomes[outcome] = ends[-1] or outcomes.get(outcome, False)
        return outcomes

    def single_steps(self, position: Position, pop: int) -> Mapping[Position, bool]:
        """The same, but stopping before a bonus move. From there, the pop is ignored."""
        return (self._kernels.get(position.turn) or self._kernel(position.turn))(position, pop)

    def _kernel(self, turn: int) -> Kernel:
        return self._kernels.setdefault(turn, compile_kernel(self.board, self.readings, turn))

    @cached_property
    def _recent_steps(self) -> Callable[[Position, int], Mapping[Position, bool]]:
        """Steps with bonus moves are dear, and a search for routes meets most of them again."""
        return lru_cache(_STEPS_KEPT)(self._whole_step)

    @cached_property
    def _has_bonus_moves(self) -> bool:
        return bool(self._view.choices.with_key("bonus_steps"))

    def variables(self, turn: int = 0) -> Variables:
        """In the order of the memory of a state with this player to move."""
        return viewpoint.variables_for(self._view, turn)

    def is_home(self, own: tuple[int, ...]) -> bool:
        """Whether a player with these pieces has won."""
        return self._has_won(tuple(own))

    @cached_property
    def lane_start(self) -> int:
        """The progress of the first lane cell."""
        return viewpoint.known(self._view.lane_start)

    @cached_property
    def end(self) -> int:
        """The greatest progress that a piece can have."""
        return viewpoint.known(self._view.end)

    @cached_property
    def finish_line(self) -> int:
        """The progress from which a piece has finished."""
        return viewpoint.known(self._view.finish_line)

    @property
    def rules(self) -> Rules:
        return self.readings.rules

    @cached_property
    def set_up(self) -> tuple[int, ...]:
        """One player's pieces as a game begins."""
        return tuple(map(viewpoint.known, self._view.opening))

    @cached_property
    def entry_faces(self) -> tuple[int, ...]:
        """The pops that enter a piece at the opening."""
        return self._faces_at_first("entry_face")

    @cached_property
    def lacking_faces(self) -> list[int]:
        """The faces that the rules need for entering, and that the die does not have."""
        state, choices = self._first_pops[1].state, self._view.choices
        beyond = range(self.board.die + 1, MAX_DIE + 1)
        if not self.entry_faces:
            return [pop for pop in beyond if Popped(state, pop).entry_face]
        return [face for _, _, face in choices.each("least_die", self._view) if face in beyond]

    @cached_property
    def bonus_faces(self) -> tuple[int, ...]:
        return self._faces_at_first("bonus_face")

    def usual_faces(self, key: str) -> tuple[int, ...]:
        """The pops for which `entry_face` or `bonus_face` always holds; else, at the opening."""
        state = viewpoint.unknown_state(self._view, 0)
        always = (pop for pop in self.board.faces if getattr(Popped(state, pop), key) is True)
        return tuple(always) or self._faces_at_first(key)

    @cached_property
    def memory_limits(self) -> dict[str, int]:
        """The greatest value of each counter; 0 for one that these readings do not keep."""
        return {it.name: it.most for it in self._view.variables[: len(self.rules.counters)]}

    def is_fresh(self, memory: Memory) -> bool:
        """Whether the variables are as at the beginning of a turn."""
        return memory == BLANK or bool(self._view.is_fresh(self.variables().values_in(memory)))

    def cell(self, player: int, progress: int) -> int:
        """A number that two pieces have in common exactly if they stand together."""
        return viewpoint.known(self._view.cell_at(player, progress))

    def room(self, progress: int) -> int:
        """How many pieces of a colour this place can come to hold."""
        return self._room(progress)

    def may_mix(self, progress: int) -> bool:
        """Whether two colours can come to share this cell."""
        return bool(self._may_mix(progress))

    def is_on_the_board(self, position: Position) -> bool:
        """False once a faulty rule has lost a piece, or sent one off its route."""
        pieces, end = self.board.pieces, self.end
        for own in position[1]:
            if len(own) != pieces or own[0] < YARD or own[-1] > end:
                return False
        return True

    def goes_on(self, position: Position) -> bool:
        """Whether play continues from it. The rules say nothing of a piece off the board."""
        return position.winner is None and self.is_on_the_board(position)

    def origins(self, target: int) -> list[tuple[int, int]]:
        """The (origin, pop) pairs that bring a lone piece to this progress, the farthest first."""
        return self._origins.get(target, [])

    def require_playable(self) -> None:
        """Raises `InputError` if the board cannot carry these rules."""
        if not self._view.is_sound:
            raise InputError(
                f"on the {self.board.size} these rules give lane_start = {self.lane_start}, "
                f"lane_end = {self.end} and finish_line = {self._view.finish_line}. The lane must "
                "start from 1 to track + 1, end at goal or one before it, and hold the finish line"
            )
        if self.lacking_faces:
            raise InputError(
                f"a piece enters on a {self.lacking_faces[0]}, but the die shows only 1 to "
                f"{self.board.die}; choose another entry-face, or a larger die"
            )
        if self.board.places and PLACES in self.rules.counters:
            raise InputError("to play for places, give the counter `places` another name")
        if self.is_home(self.set_up):
            wins = self._view.choices.fired("win", self._first_pops[1])
            names = " and ".join(name for name, holds in wins.items() if holds)
            raise InputError(
                f"by the rule {names}, a player has won before the first pop; "
                "its `win` must be false of the pieces as a game begins"
            )

    def _faces_at_first(self, key: str) -> tuple[int, ...]:
        return tuple(pop for pop, popped in self._first_pops.items() if getattr(popped, key))

    @cached_property
    def _first_pops(self) -> dict[int, Popped]:
        state = viewpoint.state_of(self._view, [self.set_up] * self.board.players, BLANK)
        return {pop: Popped(state, pop) for pop in self.board.faces}

    @cached_property
    def _origins(self) -> dict[int, list[tuple[int, int]]]:
        view, found = replace(self._view, starts=(0,)), dict[int, list[tuple[int, int]]]()
        # The usual count needs no trial, which would be most of the time that a search takes.
        is_usual = sum(len(view.choices.with_key(key)) for key in ROUTING) == 1
        for origin in range(YARD, self.end + 1):
            for pop in self.entry_faces if origin == YARD else self.board.faces:
                targets = [0 if origin == YARD else origin + pop]
                if not is_usual:
                    ways = Popped(viewpoint.state_of(view, [[origin]], BLANK), pop).attempts
                    targets = [viewpoint.known(way.target) for way in ways]
                for target in targets:
                    found.setdefault(target, []).append((origin, pop))
        return found

    @cached_property
    def _has_won(self) -> Callable[[tuple[int, ...]], bool]:
        return cache(partial(is_a_win, self._view))

    @cached_property
    def _opening(self) -> Callable[[int], Position]:
        pieces = (self.set_up,) * self.board.players
        return lru_cache(typed=True)(lambda turn: self.position(Position(turn, pieces)))

    @cached_property
    def _room(self) -> Callable[[int], int]:
        return cache(self._view.room)

    @cached_property
    def _may_mix(self) -> Callable[[int], Bool]:
        return cache(self._view.may_mix)

    @cached_property
    def _view(self) -> BoardView:
        return viewpoint.known_view(self.board, self.readings, 0)

    @cached_property
    def _kernels(self) -> dict[int, Kernel]:
        return {}

    def _playable(self, value: Position | str | Mapping[str, object], pop: int) -> Position:
        if type(pop) is not int or pop not in self.board.faces:
            raise InputError(f"a pop is a whole number from 1 to {self.board.die}, not {pop!r:.40}")
        position = self.position(value)
        if position.winner is not None:
            raise InputError(f"player {position.winner} has already won in {self.word(position)}")
        return position


def to_the_first_win(game: Game) -> Game:
    """The same game, not played for places."""
    return Game(replace(game.board, places=False), game.readings)
