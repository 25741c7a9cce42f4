"""Any position at all, told place by place, for a SAT solver to fill in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias, cast

from popcheck.checks.liveness.tables import Chair, Outcome, Table
from popcheck.checks.solver.sat import Circuit
from popcheck.model import YARD, Board, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import Counters, State
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    flag,
    implies,
    ite,
    not_,
)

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
        pieces = sorted(self.chair(0).state.pieces, key=lambda piece: viewpoint.known(piece.cell))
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
            for transition, changes in chair.transitions:
                terms += [
                    transition.guard,
                    transition.again,
                    transition.won,
                    *transition.memory,
                    len(changes),
                ]
                terms += [value for c in changes for value in (c.present, c.before, c.after)]
            program = flatten(terms)
            pieces = enumerate(chair.state.pieces)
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

    def _scene(self, turn: int) -> State:
        return self._scene_of(turn, self._stacks, self._memory)

    def _scene_of(self, turn: int, stacks: Stacks, memory: Counters) -> State:
        view = viewpoint.view_for(self.board, self.choices, turn)
        state = viewpoint.state_by_place(
            view, turn, self._room.__getitem__, lambda player, at, layer: stacks[player, at][layer]
        )
        return replace(state, memory=memory)

    def outcomes(self, turn: int) -> Sequence[Outcome]:
        """A single one, that of whichever option the solver picks."""
        if turn not in self._outcomes:
            self._outcomes[turn] = self._any_outcome(self.chair(turn))
        return [self._outcomes[turn]]

    def _any_outcome(self, chair: Chair) -> Outcome:
        state = chair.state
        picked = [
            (flag(f"picks_{chair.turn}_{n}"), o) for n, (o, _) in enumerate(chair.transitions)
        ]
        self.circuit.require_exactly((is_picked for is_picked, _ in picked), 1)
        goes: list[dict[int, list[Bool]]] = [defaultdict(list) for _ in state.pieces]
        for is_picked, transition in picked:
            for ways, old, new in zip(goes, state.pieces, transition.pieces, strict=False):
                for at in self.circuit.values_of(new.progress) if new is not old else ():
                    if at != old.progress:
                        ways[at].append(all_of(is_picked, new.progress == at))
        arrivals: dict[tuple[int, int], list[Bool]] = defaultdict(list)
        stirs: dict[int, list[Bool]] = defaultdict(list)
        lane_start = viewpoint.known(state.view.lane_start)
        for ways, piece in zip(goes, state.pieces, strict=True):
            moves = {at: any_of(*among) for at, among in ways.items()}
            origin = viewpoint.known(piece.progress)
            stirs[piece.owner] += (go for at, go in moves.items() if max(at, origin) >= lane_start)
            moves[origin] = not_(any_of(*moves.values()))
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
            for values in zip(*(transition.memory for _, transition in picked), strict=True)
        )
        return Outcome(
            of_picked(transition.guard for _, transition in picked),
            self._scene_of(chair.turn, stacks, memory),
            of_picked(transition.again for _, transition in picked),
            of_picked(transition.won for _, transition in picked),
            of_picked(chair.is_home_after(*transition) for transition in chair.transitions),
            # A place with room for all cannot overflow, which a solver would be slow to see.
            any_of(*(tally[-1] for tally in tallies.values() if len(tally) <= self.board.pieces)),
            lambda owner: not_(any_of(*stirs[owner])),
        )

    def _picked_number(self, picked: Sequence[Bool], numbers: Sequence[Num]) -> Num:
        ways: dict[int, list[Bool]] = defaultdict(list)
        for is_picked, number in zip(picked, numbers, strict=True):
            for value in filter(None, self.circuit.values_of(number)):
                ways[value].append(all_of(is_picked, number == value))
        result: Num = 0
        for value, among in ways.items():
            result = ite(any_of(*among), value, result)
        return result


def _at_least(conditions: Iterable[Bool], most: int) -> list[Bool]:
    """For each n from 1 to `most`, whether n or more of the conditions hold."""
    tally: list[Bool] = [True, *[False] * most]
    for condition in conditions:
        tally[1:] = [any_of(had, all_of(fewer, condition)) for fewer, had in pairwise(tally)]
    return tally[1:]
