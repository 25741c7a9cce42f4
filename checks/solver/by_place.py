"""A symbolic state in which every piece's place is known, and only its presence is not.

A premise is written once, over a `SymbolicState`. Over `AnyPosition`, a SAT solver looks for a
position in which it fails. Over one known position, it gives the readings under which it fails.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import NamedTuple, cast

from popcheck.checks.solver.sat import Circuit, SatSolver
from popcheck.model import Board, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.occupancy import Occupancy, Place
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import State, Transition
from popcheck.model.rules.turn import every_transition
from popcheck.model.rules.winning import is_live, wins_after
from popcheck.model.terms.algebra import Terms
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import Bool, Num, Term, all_of, any_of, flag, implies, ite, not_


class PieceMove(NamedTuple):
    """A piece that a transition may move. If it is not `present`, the rest means nothing."""

    player: int
    present: Bool
    before: int
    after: Num


class PieceMoves(list[PieceMove]):
    """Those of one transition."""

    @cached_property
    def facts(self) -> dict[Hashable, Bool]:
        """As for a `PlayerView`."""
        return {}


class PlayerView:
    """The state with one player to move, and the transitions of every pop."""

    def __init__(self, state: State, turn: int) -> None:
        self.state, self.turn = state, turn
        self.players = viewpoint.from_turn(range(state.view.players), turn)
        self.pops: list[int] = []
        """The pop of each of the `transitions`."""
        self.facts: dict[Hashable, Bool] = {}
        """Conditions on the state that are costly to build, kept by whoever builds them."""

    @cached_property
    def transitions(self) -> list[tuple[Transition, PieceMoves]]:
        steps = list(every_transition(self.state))
        self.pops += (pop for pop, _ in steps)
        return [(it, self._moves(it)) for _, it in steps]

    def _moves(self, step: Transition) -> PieceMoves:
        pairs = (
            (self.state.pieces[it], step.pieces[it]) for it in self.state.moved_by(step.pieces)
        )
        return PieceMoves(
            PieceMove(
                self.players[old.owner], old.present, viewpoint.known(old.progress), new.progress
            )
            for old, new in pairs
        )

    def leaves_a_winner(self, step: Transition) -> Bool:
        """Whether some player's pieces meet `win` after the step, given that none did before."""
        return any_of(*(it for by_rule in wins_after(self.state, step) for it in by_rule.values()))

    @cached_property
    def is_live(self) -> Bool:
        return is_live(self.state)


class Outcome(NamedTuple):
    """What a transition leaves, still seen by the player who moved."""

    happens: Bool
    state: State
    next_player: Num
    won: Bool
    again: Bool
    has_a_winner: Bool
    """Judged by the pieces, where `won` is the transition's word."""
    spills: Bool = False
    """The pieces do not fit the places, so `state` is not the whole truth."""
    same_lane: Callable[[int], Bool] = lambda _owner: False
    """True only if this owner's lane is as it was. It saves a solver from working that out."""


class SymbolicState(ABC):
    def __init__(self, board: Board, choices: Choices) -> None:
        self.board, self.choices = board, choices
        self.view = cache(lambda turn: PlayerView(self._state(turn), turn))

    @abstractmethod
    def _state(self, turn: int) -> State: ...

    @abstractmethod
    def outcomes(self, turn: int) -> Sequence[Outcome]:
        """Between them, every outcome of every pop."""


class AnyPosition(SymbolicState):
    """Every position, as a circuit. `choices` must agree on how long a route is."""

    def __init__(self, board: Board, choices: Choices) -> None:
        super().__init__(board, choices)
        self.occupancy = occupancy = Occupancy(board, choices)
        self.circuit = circuit = Circuit()
        self._terms = Terms()
        for variable in occupancy.view.variables:
            circuit.declare(variable.symbol, range(variable.most + 1))
            self._terms.declare(variable.symbol, range(variable.most + 1))
        for question, among in choices.items():
            places = map(choices.rules.of_play[question].index, among)
            circuit.declare(reading_number(question).name, places)
        self._stacks = {
            place: [flag(place.flag(layer)) for layer in range(room)]
            for place, room in occupancy.room.items()
        }
        for stack in self._stacks.values():
            circuit.required += (
                circuit.value(implies(upper, lower)) for lower, upper in pairwise(stack)
            )
        # Counted in the order of the cells, all colours' tallies meet a crowd at the same point.
        pieces = sorted(self.view(0).state.pieces, key=lambda piece: viewpoint.known(piece.cell))
        for player in range(board.players):
            own = [circuit.value(piece.present) for piece in pieces if piece.owner == player]
            circuit.require_exactly(own, board.pieces)
        self._outcomes = cache(self._picked_outcome)
        self.picks: dict[int, list[Term]] = {}
        """For each mover whose outcome has been built, whether it is that of each transition."""

    @cached_property
    def solver(self) -> SatSolver:
        return SatSolver(self.circuit)

    @cached_property
    def unlike_turns(self) -> range:
        """The movers to check: only the first, if all have the very same formulas but for names."""
        board, shapes = self.board, []
        players = range(board.players)
        if len({board.progress_on(p, board.start(board.next_player(p))) for p in players}) > 1:
            return players
        for view in map(self.view, players):
            terms: list[Num] = [view.is_live]
            for it, moves in view.transitions:
                terms += [it.guard, it.again, it.won, it.next_player, *it.memory, len(moves)]
                terms += [value for move in moves for value in move[1:]]
            program, pieces = flatten(terms), enumerate(view.state.pieces)
            names = {cast(Term, piece.present).name: str(index) for index, piece in pieces}
            names |= {it: f"slot {n}" for n, it in enumerate(view.state.view.variables.symbols)}
            lines = [(op, args, names.get(name, name)) for op, args, name in program.instructions]
            shapes.append((lines, program.outputs))
        return range(1) if shapes.count(shapes[0]) == len(shapes) else players

    def position(self, solution: Mapping[str, int], turn: int) -> Position:
        variables = self.occupancy.view.variables
        pieces = self.occupancy.pieces(lambda place, layer: solution[place.flag(layer)])
        return Position(
            turn, pieces, variables.memory_of([solution[it] for it in variables.symbols])
        )

    def stands_as(self, player: int, own: Iterable[int]) -> Bool:
        """Whether the player has at least these pieces."""
        places = list(own)
        return all_of(*(self._stacks[Place(player, at)][places.count(at) - 1] for at in places))

    def at_least(self, player: int, places: range) -> list[Bool]:
        """For each n from 1, whether n or more of the player's pieces are on these places."""
        there = (layer for at in places for layer in self._stacks[Place(player, at)])
        return self._terms.at_least(there, self.board.pieces + 1)[1:]

    def _state(self, turn: int) -> State:
        return self.occupancy.state(turn, lambda place, layer: self._stacks[place][layer])

    def outcomes(self, turn: int) -> Sequence[Outcome]:
        """A single one, that of whichever transition the solver picks."""
        return [self._outcomes(turn)]

    def _picked_outcome(self, turn: int) -> Outcome:
        view, terms, circuit = self.view(turn), self._terms, self.circuit
        pieces, steps = view.state.pieces, [step for step, _ in view.transitions]
        picks = self.picks[turn] = [flag(f"picks_{turn}_{index}") for index in range(len(steps))]
        circuit.require_exactly([*map(circuit.value, picks)], 1)

        def picked(value: Callable[[Transition], Bool]) -> Bool:
            return any_of(*map(all_of, picks, map(value, steps)))

        def picked_number(value: Callable[[Transition], Num]) -> Num:
            cases = (terms.value(value(step)).items() for step in steps)
            ways = (
                (n, all_of(p, x)) for p, it in zip(picks, cases, strict=True) for n, x in it if n
            )
            result: Num = 0
            for number, condition in terms.merged(ways).items():
                result = ite(condition, number, result)
            return result

        goes: dict[int, list[tuple[int, Bool]]] = {index: [] for index in range(len(pieces))}
        for pick, step in zip(picks, steps, strict=True):
            for index in view.state.moved_by(step.pieces):
                cases, was = terms.value(step.pieces[index].progress), pieces[index].progress
                goes[index] += ((at, all_of(pick, x)) for at, x in cases.items() if at != was)
        moves, stirs = {}, defaultdict[int, list[Bool]](list)
        for index, ways in goes.items():
            away, origin = terms.merged(ways), viewpoint.known(pieces[index].progress)
            in_lane = (x for at, x in away.items() if max(at, origin) >= self.occupancy.lane_start)
            stirs[pieces[index].owner] += in_lane
            moves[index] = {**away, origin: not_(any_of(*away.values()))}
        present = [piece.present for piece in pieces]
        flags, spills = self.occupancy.after(terms, turn, present, moves, with_yards=True)
        stacks: dict[Place, Sequence[Bool]] = {**self._stacks, **flags}
        slots = range(len(view.state.memory))
        memory = tuple(picked_number(partial(_variable, index)) for index in slots)
        return Outcome(
            picked(lambda step: step.guard),
            self.occupancy.state(turn, lambda place, layer: stacks[place][layer], memory),
            picked_number(lambda step: step.next_player),
            picked(lambda step: step.won),
            picked(lambda step: step.again),
            picked(view.leaves_a_winner),
            any_of(spills, any(len(step.pieces) != len(pieces) for step in steps)),
            lambda owner: not_(any_of(*stirs[owner])),
        )


def _variable(index: int, step: Transition) -> Num:
    return step.memory[index]
