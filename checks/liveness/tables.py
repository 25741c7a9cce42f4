"""One position seen from each player's chair: a known one, or any at all, told place by place.

A premise is written once, over a `Table`. On `AnyPosition` a SAT solver looks for a position in
which it fails. On that `OnePosition` it then yields every combination of readings that fails there.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias, cast

from popcheck.checks.solver.sat import Circuit
from popcheck.model import YARD, Board, Position
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.scene import Counters, Option, Scene
from popcheck.model.rules.turn import has_won, rule_on
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    flag,
    implies,
    no,
    pick,
)


class Change(NamedTuple):
    """A piece that an option may move. If it is not `present`, the rest means nothing."""

    player: int
    present: Bool
    before: int
    after: Num

    def ends(self, test: Callable[[Num], Bool], worth: Callable[[Num], Num]) -> Bool:
        """Whether the piece is there, and ends on a place whose worth passes the test."""

        def passes(at: Num) -> Bool:
            if not isinstance(at, Term) or at.op != "pick":
                return test(worth(at))
            # Told case by case, nearly every test is on known numbers.
            condition, then, otherwise = at.args[0], passes(at.args[1]), passes(at.args[2])
            if then is otherwise:
                return then
            return any_of(all_of(condition, then), all_of(no(condition), otherwise))

        return all_of(self.present, passes(self.after))


class Chair:
    """The position with one player to move, and all that any pop allows."""

    def __init__(self, scene: Scene, turn: int) -> None:
        self.scene, self.turn = scene, turn
        self.players = viewpoint.from_turn(range(len(scene.view.starts)), turn)

    @cached_property
    def options(self) -> list[tuple[Option, list[Change]]]:
        options = (
            option
            for pop in self.scene.view.board.faces
            for option in rule_on(self.scene, pop).options
        )
        return [(option, self._changes(option)) for option in options]

    def _changes(self, option: Option) -> list[Change]:
        return [
            Change(
                self.players[old.owner], old.present, viewpoint.known(old.progress), new.progress
            )
            for old, new in zip(self.scene.pieces, option.pieces, strict=False)
            if new is not old
        ]

    def is_home_after(self, option: Option, changes: Sequence[Change]) -> Bool:
        """Whether the mover's pieces, which had not won, make a win after the option."""
        own, first = option.pieces[: len(self.scene.own)], option.played or 0
        return bool(changes) and has_won(self.scene.view, own[first:] + own[:first])

    @cached_property
    def is_live(self) -> Bool:
        return all_of(is_well_formed(self.scene), nobody_has_won(self.scene))

    @property
    def is_fresh(self) -> Bool:
        """Nothing is remembered, as at the beginning of a turn."""
        return is_blank(self.scene.memory)


def is_blank(memory: Iterable[Num]) -> Bool:
    return all_of(*(value == 0 for value in memory))


def nobody_has_won(scene: Scene, *, but_the_mover: bool = False) -> Bool:
    owners = range(but_the_mover, scene.view.players)
    colours = ([piece for piece in scene.pieces if piece.owner == owner] for owner in owners)
    return no(any_of(*(has_won(scene.view, own) for own in colours)))


class Outcome(NamedTuple):
    """What a step leaves, still seen from the chair of the player who moved."""

    happens: Bool
    scene: Scene
    again: Bool
    won: Bool
    is_home: Bool
    spills: Bool = False
    """The pieces do not fit the places, so the scene is not the whole truth."""
    same_lane: Callable[[int], Bool] = lambda _owner: False
    """True only if this owner's lane is as it was. It saves a solver from working that out."""


class Table(ABC):
    def __init__(self, board: Board, choices: Choices) -> None:
        self.board, self.choices = board, choices
        self._chairs: dict[int, Chair] = {}

    def chair(self, turn: int) -> Chair:
        if turn not in self._chairs:
            self._chairs[turn] = Chair(self._scene(turn), turn)
        return self._chairs[turn]

    @abstractmethod
    def _scene(self, turn: int) -> Scene: ...

    @abstractmethod
    def outcomes(self, turn: int) -> Sequence[Outcome]:
        """Between them, every outcome of every pop."""


Premise: TypeAlias = Callable[[Table, int], Bool]
"""A claim about a position with a given player to move."""


class OnePosition(Table):
    def __init__(self, board: Board, choices: Choices, position: Position) -> None:
        super().__init__(board, choices)
        self.position = position

    def _scene(self, turn: int) -> Scene:
        return viewpoint.scene_at(self.board, self.choices, self.position._replace(turn=turn))

    def outcomes(self, turn: int) -> Sequence[Outcome]:
        chair = self.chair(turn)
        return [
            Outcome(
                o.enabled,
                viewpoint.scene_after(chair.scene, o),
                o.again,
                o.won,
                chair.is_home_after(o, changes),
            )
            for o, changes in chair.options
        ]


Stacks: TypeAlias = Mapping[tuple[int, int], Sequence[Bool]]
"""For each player and progress, whether at least one piece is there, at least two, and so on."""


class AnyPosition(Table):
    """`choices` must agree on how long a route is."""

    def __init__(self, board: Board, choices: Choices) -> None:
        super().__init__(board, choices)
        view = viewpoint.view_for(board, choices, 0)
        # Only a guess at the room needed: a step that overfills a place is noticed.
        self._room = room = {at: view.room(at) for at in range(YARD, viewpoint.known(view.end) + 1)}
        self.circuit = circuit = Circuit()
        for question, among in choices.items():
            circuit.new_number(
                reading_number(question), map(choices.rules.of_play[question].index, among)
            )
        self._memory = viewpoint.unknown_memory(choices, board.pieces)
        limits = viewpoint.memory_limits(choices, board.pieces)
        for counter, limit in zip(self._memory, limits.values(), strict=True):
            if isinstance(counter, Term):
                circuit.new_number(counter, range(limit + 1))
        self._stacks = {
            (player, at): [flag(f"at_{player}_{at}_{layer}") for layer in range(most)]
            for player in range(board.players)
            for at, most in room.items()
        }
        for stack in self._stacks.values():
            circuit.require(*(implies(upper, lower) for lower, upper in pairwise(stack)))
        # Counted in the order of the cells, all colours' tallies meet a crowd at the same point.
        pieces = sorted(self.chair(0).scene.pieces, key=lambda piece: viewpoint.known(piece.cell))
        for player in range(board.players):
            circuit.require_exactly((p.present for p in pieces if p.owner == player), board.pieces)
        self._outcomes: dict[int, Outcome] = {}

    @cached_property
    def chairs_are_alike(self) -> bool:
        """Whether the rules come to the very same formula from every chair, but for names."""
        players, first = self.board.players, None
        board = self.board
        if (
            len({board.progress_on(p, board.start(board.next_player(p))) for p in range(players)})
            > 1
        ):
            return False
        for chair in map(self.chair, range(players)):
            terms: list[Num] = [chair.is_live]
            for option, changes in chair.options:
                terms += [option.enabled, option.again, option.won, *option.memory, len(changes)]
                terms += [value for c in changes for value in (c.present, c.before, c.after)]
            program = flatten(terms)
            pieces = enumerate(chair.scene.pieces)
            names = {cast(Term, piece.present).args[0]: str(index) for index, piece in pieces}
            lines = [(op, args, names.get(name, name)) for op, args, name in program.instructions]
            first = first or (lines, program.outputs)
            if first != (lines, program.outputs):
                return False
        return True

    def position(self, solution: Mapping[str, int], turn: int) -> Position:
        pieces: list[list[int]] = [[] for _ in range(self.board.players)]
        for (player, at), stack in self._stacks.items():
            pieces[player] += (at for layer in stack if solution[layer.args[0]])
        memory = (solution[c.args[0]] if isinstance(c, Term) else c for c in self._memory)
        return Position(
            turn,
            tuple(tuple(sorted(own)) for own in pieces),
            self.choices.rules.memory_of([*memory]),
        )

    def stands_as(self, player: int, own: Iterable[int]) -> Bool:
        """Whether the player has at least these pieces."""
        places = list(own)
        return all_of(*(self._stacks[player, at][places.count(at) - 1] for at in places))

    def crowds(self, player: int, places: range) -> list[Bool]:
        """For each n from 1, whether n or more of the player's pieces are on these places."""
        there = (layer for at in places for layer in self._stacks[player, at])
        return _at_least(there, self.board.pieces + 1)

    def _scene(self, turn: int) -> Scene:
        return self._scene_of(turn, self._stacks, self._memory)

    def _scene_of(self, turn: int, stacks: Stacks, memory: Counters) -> Scene:
        view = viewpoint.view_for(self.board, self.choices, turn)
        scene = viewpoint.scene_by_place(
            view, turn, self._room.__getitem__, lambda player, at, layer: stacks[player, at][layer]
        )
        return replace(scene, memory=memory)

    def outcomes(self, turn: int) -> Sequence[Outcome]:
        """A single one, that of whichever option the solver picks."""
        if turn not in self._outcomes:
            self._outcomes[turn] = self._any_outcome(self.chair(turn))
        return [self._outcomes[turn]]

    def _any_outcome(self, chair: Chair) -> Outcome:
        scene = chair.scene
        picked = [(flag(f"picks_{chair.turn}_{n}"), o) for n, (o, _) in enumerate(chair.options)]
        self.circuit.require_exactly((is_picked for is_picked, _ in picked), 1)
        goes: list[dict[int, list[Bool]]] = [defaultdict(list) for _ in scene.pieces]
        for is_picked, option in picked:
            for ways, old, new in zip(goes, scene.pieces, option.pieces, strict=False):
                for at in self.circuit.values_of(new.progress) if new is not old else ():
                    if at != old.progress:
                        ways[at].append(all_of(is_picked, new.progress == at))
        arrivals: dict[tuple[int, int], list[Bool]] = defaultdict(list)
        stirs: dict[int, list[Bool]] = defaultdict(list)
        lane_start = viewpoint.known(scene.view.lane_start)
        for ways, piece in zip(goes, scene.pieces, strict=True):
            moves = {at: any_of(*among) for at, among in ways.items()}
            origin = viewpoint.known(piece.progress)
            stirs[piece.owner] += (go for at, go in moves.items() if max(at, origin) >= lane_start)
            moves[origin] = no(any_of(*moves.values()))
            for at, moved in moves.items():
                arrivals[chair.players[piece.owner], at].append(all_of(piece.present, moved))
        tallies = {
            place: _at_least(there, len(self._stacks.get(place, ())) + 1)
            for place, there in arrivals.items()
        }
        stacks = {place: tallies[place][:-1] for place in self._stacks}

        def of_picked(values: Iterable[Bool]) -> Bool:
            return any_of(*(all_of(p, v) for (p, _), v in zip(picked, values, strict=True)))

        memory = tuple(
            self._picked_number([p for p, _ in picked], values)
            for values in zip(*(option.memory for _, option in picked), strict=True)
        )
        return Outcome(
            of_picked(option.enabled for _, option in picked),
            self._scene_of(chair.turn, stacks, memory),
            of_picked(option.again for _, option in picked),
            of_picked(option.won for _, option in picked),
            of_picked(chair.is_home_after(*option) for option in chair.options),
            # A place with room for all cannot overflow, which a solver would be slow to see.
            any_of(*(tally[-1] for tally in tallies.values() if len(tally) <= self.board.pieces)),
            lambda owner: no(any_of(*stirs[owner])),
        )

    def _picked_number(self, picked: Sequence[Bool], numbers: Sequence[Num]) -> Num:
        ways: dict[int, list[Bool]] = defaultdict(list)
        for is_picked, number in zip(picked, numbers, strict=True):
            for value in filter(None, self.circuit.values_of(number)):
                ways[value].append(all_of(is_picked, number == value))
        result: Num = 0
        for value, among in ways.items():
            result = pick(any_of(*among), value, result)
        return result


def _at_least(conditions: Iterable[Bool], most: int) -> list[Bool]:
    """For each n from 1 to `most`, whether n or more of the conditions hold."""
    tally: list[Bool] = [True, *[False] * most]
    for condition in conditions:
        tally[1:] = [any_of(had, all_of(fewer, condition)) for fewer, had in pairwise(tally)]
    return tally[1:]
