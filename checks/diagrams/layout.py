"""A position as diagram variables: who moves, the memory, and how many stand on each place."""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from popcheck.checks.diagrams.logic import Cases, Diagram, Logic
from popcheck.model import YARD, Game, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import counter_variable
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.state import State
from popcheck.model.rules.turn import has_won
from popcheck.model.terms.values import Bool, count, flag


class Place(NamedTuple):
    player: int
    progress: int


class Bit(NamedTuple):
    """A variable before a step, and its twin after it."""

    now: int
    then: int


class Counter(NamedTuple):
    """A small integer before and after a step."""

    now: Cases
    then: Cases
    bits: tuple[Bit, ...]


class Layout:
    """One bit for "at least n pieces here", for each place and each n up to its capacity.

    A yard has no bits: it holds the pieces that are nowhere else. Places are in board order, each
    lane beside the cell that it branches from, so that a move touches only neighbouring bits.
    `choices` may leave readings open, if `logic` already knows them and they keep the geometry.
    """

    def __init__(
        self, logic: Logic, game: Game, choices: Choices | None = None, *, roomy: bool = False
    ) -> None:
        self.logic, self.game, self.board = logic, game, game.board
        self.choices = choices or only(game.readings)
        self.bits: list[Bit] = []
        limits = viewpoint.memory_limits(self.choices, self.board.pieces)
        self.turn = self._new_counter(self.board.players - 1)
        self.memory = {name: self._new_counter(limit) for name, limit in limits.items()}
        logic.unknowns |= {
            counter_variable(name): counter.now for name, counter in self.memory.items()
        }
        self.control_bits = list(self.bits)
        view = viewpoint.view_for(self.board, self.choices, 0)
        # Only a guess at the room needed: a step that overfills a place is detected.
        self._room = cache(lambda at: self.board.pieces if roomy else view.room(at))
        self.places: dict[Place, list[Bit]] = {}
        for place in self._places_in_order():
            self.places[place] = [self._new_bit() for _ in range(self._room(place.progress))]
            for layer, bit in enumerate(self.places[place]):
                logic.unknowns[_flag_name(place, layer)] = logic.literal(bit.now)

    def _new_bit(self) -> Bit:
        self.bits.append(Bit(self.logic.new_variable(), self.logic.new_variable()))
        return self.bits[-1]

    def _new_counter(self, limit: int) -> Counter:
        bits, values = tuple(self._new_bit() for _ in range(limit.bit_length())), range(limit + 1)
        now = self.logic.binary([bit.now for bit in bits], values)
        return Counter(now, self.logic.binary([bit.then for bit in bits], values), bits)

    def _cell(self, place: Place) -> int:
        """The track cell of a place, or the one that its lane branches from."""
        on_track = min(place.progress, self.game.lane_start - 1)
        return self.board.cell(place.player, on_track)

    def _places_in_order(self) -> list[Place]:
        players, progress = range(self.board.players), range(self.game.end + 1)
        places = [Place(player, step) for player in players for step in progress]
        return sorted(
            places, key=lambda p: (self._cell(p), max(0, p.progress - self.game.lane_start + 1))
        )

    def places_of(self, player: int) -> dict[Place, list[Bit]]:
        return {place: bits for place, bits in self.places.items() if place.player == player}

    def variables_of(self, bits: Iterable[Bit]) -> Diagram:
        """These bits as a set to quantify over."""
        return self.logic.all_of(self.logic.literal(bit.now) for bit in bits)

    def all_but(self, player: int) -> list[Bit]:
        """Every bit that is not about this player's pieces."""
        own = {bit for bits in self.places_of(player).values() for bit in bits}
        return [bit for bit in self.bits if bit not in own]

    def unchanged(self, bits: Iterable[Bit]) -> Diagram:
        return self.logic.all_of(map(self._stays.__getitem__, sorted(bits)))

    @cached_property
    def _stays(self) -> dict[Bit, Diagram]:
        literal = self.logic.literal
        return {bit: literal(bit.now).equiv(literal(bit.then)) for bit in self.bits}

    def leaving(self, progress: int) -> list[Diagram]:
        """For each player, the steps in which a piece leaves this progress, or else enters."""
        literal, entering = self.logic.literal, progress == YARD
        return [
            self.logic.any_of(
                literal(bit.now, not entering) & literal(bit.then, entering)
                for bit in self.places[Place(player, max(progress, 0))]
            )
            for player in range(self.board.players)
        ]

    def state(self, turn: int) -> State:
        """Every position in which this player is to move, with a `Piece` for each bit."""
        view = viewpoint.view_for(self.board, self.choices, turn)
        out = [
            count(
                flag(_flag_name(place, layer))
                for place, bits in reversed(self.places_of(player).items())
                for layer in reversed(range(len(bits)))
            )
            for player in range(self.board.players)
        ]

        def holds_more_than(player: int, progress: int, layer: int) -> Bool:
            if progress == YARD:
                return out[player] < self.board.pieces - layer
            return flag(_flag_name(Place(player, progress), layer))

        return viewpoint.state_by_place(view, turn, self._room, holds_more_than)

    @cached_property
    def is_home(self) -> list[Diagram]:
        """For each player, the positions with all that player's pieces in."""
        states = map(self.state, range(self.board.players))
        return self.logic.truths(has_won(state.view, state.own) for state in states)

    @cached_property
    def is_live(self) -> Diagram:
        return ~self.logic.any_of(self.is_home)

    @cached_property
    def is_blank(self) -> Diagram:
        return self.logic.all_of(counter.now[0] for counter in self.memory.values())

    @cached_property
    def is_encoding(self) -> Diagram:
        """The assignments that stand for a position, whether or not it is a sensible one."""
        return self.encodes(range(self.board.players))

    def encodes(self, players: Iterable[int]) -> Diagram:
        """The same, but the bits of all other players are left free."""
        logic, most = self.logic, self.board.pieces
        parts = [
            logic.any_of(counter.now.values()) for counter in (self.turn, *self.memory.values())
        ]
        for player in players:
            stacks = [
                [logic.literal(bit.now) for bit in bits] for bits in self.places_of(player).values()
            ]
            parts += [upper.imp(lower) for stack in stacks for lower, upper in pairwise(stack)]
            held = [layer for stack in stacks for layer in stack]
            parts.append(~logic.at_least(reversed(held), most + 1)[-1])
        return logic.all_of(parts)

    @cached_property
    def colours_apart(self) -> Diagram:
        """The assignments in which no track cell holds two colours."""
        logic = self.logic
        cells: dict[int, dict[int, Diagram]] = {}
        for place, bits in self.places.items():
            if place.progress < self.game.lane_start:
                held = cells.setdefault(self._cell(place), {})
                held[place.player] = held.get(place.player, logic.false) | logic.literal(
                    bits[0].now
                )
        return logic.all_of(~logic.at_least(held.values(), 2)[2] for held in cells.values())

    def assignment(self, position: Position) -> dict[int, bool]:
        values = {
            bit.now: position.pieces[place.player].count(place.progress) > layer
            for place, bits in self.places.items()
            for layer, bit in enumerate(bits)
        }
        counters = zip(
            (self.turn, *self.memory.values()),
            (position.turn, *self.game.rules.counts_in(position.memory)),
            strict=True,
        )
        for counter, value in counters:
            values |= {bit.now: bool(value >> index & 1) for index, bit in enumerate(counter.bits)}
        return values

    def only(self, position: Position) -> Diagram:
        return self.logic.all_of(
            self.logic.literal(*pair) for pair in self.assignment(position).items()
        )

    def contains(self, positions: Diagram, position: Position) -> bool:
        return positions.eval(self.assignment(position).items())

    def position(self, set_variables: frozenset[int]) -> Position:
        """The position whose assignment has just these variables true."""
        pieces: list[list[int]] = [[] for _ in range(self.board.players)]
        for place, bits in self.places.items():
            pieces[place.player] += [place.progress for bit in bits if bit.now in set_variables]
        turn, *memory = (
            sum(1 << index for index, bit in enumerate(counter.bits) if bit.now in set_variables)
            for counter in (self.turn, *self.memory.values())
        )
        padded = (tuple(sorted(own + [YARD] * (self.board.pieces - len(own)))) for own in pieces)
        position = Position(turn, tuple(padded), self.game.rules.memory_of(memory))
        return (
            position._replace(winner=turn) if self.game.is_home(position.pieces[turn]) else position
        )

    def count(self, positions: Diagram) -> int:
        variables = self.logic.manager.num_vars()
        return positions.sat_count(variables) >> variables - len(self.bits)


def _flag_name(place: Place, layer: int) -> str:
    return f"at_{place.player}_{place.progress}_{layer}"
