"""A position as the number of pieces on each place, for diagrams, SAT and the PRISM export."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from popcheck.model.board import Board
from popcheck.model.position import YARD, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import Counters, State
from popcheck.model.terms.algebra import Algebra, B
from popcheck.model.terms.values import Bool


class Place(NamedTuple):
    player: int
    progress: int

    def flag(self, layer: int) -> str:
        """The name of the unknown for "more than `layer` pieces stand here"."""
        return f"at_{self.player}_{self.progress}_{layer}"


class Occupancy:
    """The places of a board, each with its room. `choices` must agree on the length of a route.

    The room is only a guess, unless `roomy` gives every place room for all. `after` tells where
    a step overfills a place.
    """

    def __init__(self, board: Board, choices: Choices, *, roomy: bool = False) -> None:
        self.board, self.choices = board, choices
        self.view = view = viewpoint.view_for(board, choices, 0)
        self.lane_start = viewpoint.known(view.lane_start)
        self.route = range(YARD, viewpoint.known(view.end) + 1)
        room = {at: board.pieces if roomy else view.room(at) for at in self.route}
        places = (Place(player, at) for player in range(board.players) for at in self.route)
        self.room = {place: room[place.progress] for place in sorted(places, key=self._order)}
        """In board order, so that a move touches only neighbouring places."""
        self._slots = [(at, n) for n in range(board.pieces) for at in self.route if n < room[at]]
        self.places_seen_by = cache(self._places_seen_by)

    def cell(self, place: Place) -> int:
        """The track cell of a place, or the one that its lane branches from; -1 for a yard."""
        on_track = min(place.progress, self.lane_start - 1)
        return YARD if on_track == YARD else self.board.cell(place.player, on_track)

    def _order(self, place: Place) -> tuple[int, int]:
        return self.cell(place), max(0, place.progress - self.lane_start + 1)

    def state(
        self, turn: int, holds_more: Callable[[Place, int], Bool], memory: Counters | None = None
    ) -> State:
        """The state with a `Piece` for the nth piece on each place, present if it `holds_more`.

        Pieces that stand together move alike, so only the first on each place is played.
        """
        view = viewpoint.view_for(self.board, self.choices, turn)
        own, *rivals = (
            tuple(view.piece_at(owner, at, holds_more(Place(p, at), n)) for at, n in self._slots)
            for owner, p in enumerate(viewpoint.from_turn(range(view.players), turn))
        )
        memory = view.unknown_memory if memory is None else memory
        return State(view, own, sum(rivals, ()), memory, len(self.route))

    def _places_seen_by(self, turn: int) -> list[Place]:
        """The place of each piece of `state(turn)`."""
        players = viewpoint.from_turn(range(self.board.players), turn)
        return [Place(player, at) for player in players for at, _ in self._slots]

    def fits(self, position: Position) -> bool:
        """Whether each place has room for its pieces."""
        players = enumerate(position.pieces)
        return all(
            own.count(at) <= self.room.get(Place(p, at), 0) for p, own in players for at in own
        )

    def flags_at(self, position: Position) -> dict[str, bool]:
        return {
            place.flag(layer): position.pieces[place.player].count(place.progress) > layer
            for place, room in self.room.items()
            for layer in range(room)
        }

    def pieces(self, holds_more: Callable[[Place, int], object]) -> tuple[tuple[int, ...], ...]:
        """Each player's sorted pieces. The yard holds those that are nowhere else."""
        out = (
            sorted(at for at, n in self._slots if at != YARD and holds_more(Place(player, at), n))
            for player in range(self.board.players)
        )
        return tuple((*[YARD] * (self.board.pieces - len(own)), *own) for own in out)

    def after(
        self,
        algebra: Algebra[B],
        turn: int,
        present: Sequence[B],
        moves: Mapping[int, Mapping[int, B]],
        *,
        with_yards: bool,
    ) -> tuple[dict[Place, list[B]], B]:
        """The new flags of each place that some moves touch, and whether one is overfilled.

        `present` is for each piece of `state(turn)`, and `moves` has the cases of the new progress
        of some of them.
        """
        places = self.places_seen_by(turn)
        there: dict[Place, list[B]] = defaultdict(list)
        for index, cases in moves.items():
            there.setdefault(places[index], [])
            for progress, case in cases.items():
                arrives = algebra.both(present[index], case)
                there[Place(places[index].player, progress)].append(arrives)
        for index, place in enumerate(places):
            if place in there and index not in moves:
                there[place].append(present[index])
        flags, overfilled = {}, []
        for place, pieces in there.items():
            if with_yards or place.progress != YARD:
                room = self.room.get(place, 0)
                _, *flags[place], too_many = algebra.at_least(pieces, room + 1)
                # A place with room for all cannot overflow, which a solver would be slow to see.
                overfilled += [too_many] if room < self.board.pieces else []
        return flags, algebra.any_of(overfilled)
