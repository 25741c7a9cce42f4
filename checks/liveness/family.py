"""Games that differ only in their readings, and under which of them a premise holds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from math import inf, prod

from popcheck.checks.checker.liveness import LivenessChecker, Premise
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.checks.liveness.lanes import LaneGuess
from popcheck.checks.solver.by_place import AnyPosition, Outcome, SymbolicState
from popcheck.checks.solver.sat import TooHardError
from popcheck.model import Board, Game, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.state import State
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import Bool, not_

_MOST_QUICK_TERMS, _MOST_QUICK_MEMORIES = 25_000, 20_000


class OnePosition(SymbolicState):
    """A known position, under readings that are not."""

    def __init__(self, board: Board, choices: Choices, position: Position) -> None:
        super().__init__(board, choices)
        self._position = position

    def _state(self, turn: int) -> State:
        return viewpoint.state_at(self.board, self.choices, self._position._replace(turn=turn))

    def outcomes(self, turn: int) -> Sequence[Outcome]:
        view = self.view(turn)
        return [
            Outcome(
                it.guard,
                viewpoint.state_after(view.state, it),
                it.next_player,
                it.won,
                it.again,
                view.leaves_a_winner(it),
            )
            for it, _ in view.transitions
        ]


def families_in(
    space: ReadingSpace, board: Board, among: Diagram, clock: Clock
) -> Iterator["Family"]:
    """The combinations, split so that those of one family have the same places and opening."""
    view = viewpoint.view_for(board, space.choices, 0)
    shaping = {line.name for line in flatten([view.lane_start, view.end, *view.opening]).inputs}
    questions = [q for q in space.choices if reading_number(q).name in shaping]
    for picks in product(*(space.choices[question] for question in questions)):
        shape = dict(zip(questions, picks, strict=True))
        if (among & space.including(shape)).satisfiable():
            choices = space.choices.fixing(shape)
            yield Family(space, board, choices, space.including(shape), clock)


def is_quick_to_argue(game: Game) -> bool:
    """Judged by the formulas for the highest pop. Beyond this size, a proof takes minutes."""
    board = replace(game.board, places=False)
    # The circuit adds up the turn's counters value by value.
    counts = (
        most + 1 for name, most in game.memory_limits.items() if name not in game.rules.lasting
    )
    if prod(counts) > _MOST_QUICK_MEMORIES:
        return False
    state = AnyPosition(board, only(game.readings)).view(0).state
    steps = successors_of(state, board.die, 0).transitions
    terms = (n for it in steps for n in (it.guard, *it.memory, *(p.progress for p in it.pieces)))
    return len(flatten(list(terms)).instructions) <= _MOST_QUICK_TERMS


class Family:
    """Narrows sets of combinations until the checker has no counterexample left."""

    def __init__(
        self, space: ReadingSpace, board: Board, choices: Choices, members: Diagram, clock: Clock
    ) -> None:
        self.space, self.board, self.choices = space, board, choices
        self.members, self.clock = members, clock
        self.checker = LivenessChecker(space, board, choices, clock)
        self.game = Game(board, space.nearest(members))
        """Any one of them, for the places and the opening, which all share."""
        self._failing: dict[Premise, Diagram] = defaultdict(lambda: space.none)

    @cached_property
    def guess(self) -> LaneGuess:
        view = viewpoint.view_for(self.checker.solos[0], self.choices, 0)
        return LaneGuess(self.space, view, self.clock.tick)

    def without_stacks(self) -> Iterator[Diagram]:
        """For each open reading that keeps a colour's pieces apart, the members that have it."""

        def may_stack(choices: Choices) -> bool:
            return viewpoint.view_for(self.board, choices, 0).room(1) > 1

        for question, among in self.choices.items() if may_stack(self.choices) else ():
            for reading in ({question: it} for it in among):
                if len(among) > 1 and not may_stack(self.choices.fixing(reading)):
                    yield self.members & self.space.including(reading)

    def failures(
        self,
        premise: Premise,
        turn: int,
        among: Callable[[], Diagram],
        effort: float = inf,
        unless: Callable[[], Bool] | None = None,
    ) -> Iterator[tuple[Position, Diagram]]:
        """Counterexamples, which need not be reachable, each with all the members that it suits."""
        for position in self.checker.counterexamples(premise, turn, among, effort, unless):
            holds = premise.at(OnePosition(premise.board, self.choices, position), turn)
            failing = self.members & self.space.where(not_(holds))
            # A step that overfills a place fails only in the circuit. Then all are given up.
            yield position, failing if (failing & among()).satisfiable() else among()

    def holding(self, premises: Iterable[Premise], among: Diagram, effort: float = inf) -> Diagram:
        """Those of `among` under which these premises are shown to hold."""
        left = among & self.members
        try:
            for premise in premises:
                left &= ~self._failing[premise]
                for turn in self.checker.movers(premise) if left.satisfiable() else ():
                    for _, failing in self.failures(premise, turn, lambda: left, effort):  # noqa: B023
                        self._failing[premise] |= failing
                        left &= ~failing
        except TooHardError:
            return self.space.none
        return left
