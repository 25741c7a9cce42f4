"""Plans by which the players together bring any game to a win. docs/exploration.md has the proof.

Each plan ranks the positions. If every mover can raise the rank or wait, and somebody can always
raise it, then a win is reached, since the rank is bounded. Player 0 is the runner.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.liveness.family import Family
from popcheck.checks.liveness.tables import Chair, Change, Table, is_blank
from popcheck.model import YARD, Position
from popcheck.model.position import BLANK
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.state import Transition
from popcheck.model.terms.values import Bool, Num, all_of, any_of, implies, ite, not_, total, when

RUNNER = 0
StepTest: TypeAlias = Callable[[Chair, Transition, Sequence[Change]], Bool]
Worth: TypeAlias = Callable[[Num], Num]
"""What a piece adds to a rank, from its progress."""


class Plan(NamedTuple):
    name: str
    raises: StepTest
    waits: StepTest
    """The rank does not fall, and the end of the turn comes nearer."""
    stands_still: bool
    """Waiting moves no piece, so it is enough that any player can raise the rank."""


def _none_falls(changes: Sequence[Change], worth: Worth = lambda at: at) -> Bool:
    return not_(any_of(*(c.ends(partial(operator.gt, worth(c.before)), worth) for c in changes)))


def _some_gain(changes: Sequence[Change], worth: Worth = lambda at: at) -> Bool:
    return any_of(*(c.ends(partial(operator.lt, worth(c.before)), worth) for c in changes))


def _rises(changes: Sequence[Change], worth: Worth = lambda at: at) -> Bool:
    return when(_some_gain(changes, worth), lambda: _none_falls(changes, worth))


def _of(player: int, changes: Sequence[Change]) -> list[Change]:
    return [change for change in changes if change.player == player]


def can(test: StepTest, chair: Chair) -> Bool:
    """Whether some pop has an option that wins, or passes the test."""
    return any_of(
        *(
            all_of(o.guard, any_of(o.won, test(chair, o, changes)))
            for o, changes in chair.transitions
        )
    )


class Plans:
    def __init__(self, family: Family) -> None:
        self.family, self._game = family, family.game
        self.drain = Plan("draining the track", self._drains, self._idles, True)
        self.escort = Plan("sparing one colour", self._runs, self._spares, False)
        self.wary_escort = self.escort._replace(waits=self._spares_warily)
        self.fill = Plan("advancing without a capture", self._advances, self._idles, True)
        self.any_move = Plan("moving at all", self._moves, self._idles, True)
        """No plan, as it has no rank. Where even this fails, the game has come to a stop."""

    def __iter__(self) -> Iterator[Plan]:
        return iter((self.drain, self.escort, self.wary_escort, self.fill))

    def can_wait_or_raise(self, plan: Plan, among: Diagram) -> Diagram:
        def premise(table: Table, turn: int) -> Bool:
            chair = table.chair(turn)
            return any_of(can(plan.raises, chair), can(plan.waits, chair))

        # An opponent is the likelier to fail, which leaves less to check for the runner.
        return self.family.holding(premise, among, range(self.family.board.players)[::-1])

    def runner_can_raise(self, plan: Plan, among: Diagram) -> Diagram:
        premise = partial(self.can_raise, plan, [RUNNER])
        return self.family.holding(premise, among, range(1))

    def somebody_can_raise(self, plan: Plan, among: Diagram, effort: float) -> Diagram:
        if not plan.stands_still:
            return self.family.space.none
        premise = partial(self.can_raise, plan, range(self.family.board.players))
        return self.family.holding(premise, among, range(1), effort)

    @staticmethod
    def can_raise(plan: Plan, players: Sequence[int], table: Table, turn: int) -> Bool:
        """One of these players could raise the rank, at the beginning of their turn."""
        ways = (can(plan.raises, table.chair(player)) for player in players)
        return implies(table.chair(turn).is_fresh, any_of(*ways))

    def can_make_headway(self, table: Table, turn: int) -> Bool:
        return can(self._makes_headway, table.chair(turn))

    def _makes_headway(
        self, chair: Chair, transition: Transition, changes: Sequence[Change]
    ) -> Bool:
        """The step ends the turn, or raises a bounded rank, so it cannot be repeated for ever."""
        if not changes:
            return self._idles(chair, transition, changes)
        return any_of(not_(transition.again), _rises(_of(chair.turn, changes)))

    def _idles(self, chair: Chair, transition: Transition, changes: Sequence[Change]) -> Bool:
        if changes:
            return False
        before, after = map(self._pops_in_hand, (chair.state.memory, transition.memory))
        return any_of(not_(transition.again), after < before)

    def _pops_in_hand(self, memory: Sequence[Num]) -> Num:
        pairs = zip(memory, self._counts_up, strict=True)
        return total(0 - value if up else value for value, up in pairs)

    @cached_property
    def _counts_up(self) -> list[bool]:
        """Whether each counter grows while a player waits. A wrong guess only loses proofs."""
        board, space = self.family.board, self.family.space
        waiting = Position(0, ((YARD,) * board.pieces,) * board.players)
        idle = [o for o, changes in self.family.table(waiting).chair(0).transitions if not changes]
        return [
            space.where(any_of(*(value > 0 for value in values))).satisfiable()
            for values in zip(*(transition.memory for transition in idle), strict=True)
        ]

    def _drains(self, _chair: Chair, _option: Transition, changes: Sequence[Change]) -> Bool:
        """The others' pieces leave the track, by the lane or by capture; then the runner gains."""

        def worth(at: Num) -> Num:
            # The yard ranks between the last track cell and the lane.
            return ite(at == YARD, 2 * self._game.lane_start - 1, at * 2)

        others = [change for change in changes if change.player != RUNNER]
        runner_gains = all_of(_none_falls(others, worth), _rises(_of(RUNNER, changes)))
        return any_of(_rises(others, worth), runner_gains)

    @staticmethod
    def _advances(_chair: Chair, _option: Transition, changes: Sequence[Change]) -> Bool:
        return _rises(changes)

    @staticmethod
    def _moves(_chair: Chair, _option: Transition, changes: Sequence[Change]) -> Bool:
        return _some_gain(changes)

    @cached_property
    def _exposed(self) -> list[int]:
        """Where an opponent may have no choice but to land: its start and its last track cell."""
        board, lane_start = self.family.board, self._game.lane_start
        view = viewpoint.view_for(board, self.family.choices, RUNNER)
        cells = viewpoint.state_of(view, [range(lane_start)] * board.players, BLANK)
        theirs = {p.cell for p in cells.rivals if p.progress in (0, lane_start - 1)}
        return [viewpoint.known(p.progress) for p in cells.own if p.cell in theirs and p.progress]

    def _sheltered(self, at: Num) -> Num:
        return ite(any_of(*(at == exposed for exposed in self._exposed)), YARD, at)

    def _runs(self, chair: Chair, _option: Transition, changes: Sequence[Change]) -> Bool:
        return chair.turn == RUNNER and _rises(_of(RUNNER, changes), self._sheltered)

    def _spares(self, chair: Chair, transition: Transition, changes: Sequence[Change]) -> Bool:
        spares = _none_falls(_of(RUNNER, changes), self._sheltered)
        return all_of(spares, self._makes_headway(chair, transition, changes))

    def _spares_warily(
        self, chair: Chair, transition: Transition, changes: Sequence[Change]
    ) -> Bool:
        """An extra pop may be tied to a piece that others of its colour hem in.

        So an opponent takes one with strings attached only with no piece beyond its start. That is
        so at the beginning of a turn, and these steps keep it so: other positions never arise.
        """
        waits = self._spares(chair, transition, changes)
        if chair.turn == RUNNER:
            return waits
        own = chair.state.own
        stays_free = self._is_free(transition.pieces[: len(own)], transition.memory)
        return implies(self._is_free(own, chair.state.memory), all_of(waits, stays_free))

    def _is_free(self, own: Sequence[Piece], memory: Sequence[Num]) -> Bool:
        if (blank := is_blank(memory)) is True:
            return True
        out = (all_of(p.present, p.progress > 0, p.progress < self._game.lane_start) for p in own)
        return any_of(blank, not_(any_of(*out)))
