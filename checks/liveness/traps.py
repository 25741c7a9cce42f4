"""Positions that would refute liveness if play reached them, and games that do reach them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any, NamedTuple, cast

from popcheck.checks.checker.liveness import Premise, closure
from popcheck.checks.checker.premises import Lane, Lanes, Positions, can, gains, progress_of
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.liveness.approach import Approach
from popcheck.checks.liveness.family import Family, OnePosition
from popcheck.checks.liveness.rankings import RUNNER
from popcheck.checks.liveness.steps import FamilyGraph
from popcheck.checks.routes.one_colour import with_piece_moved
from popcheck.checks.solver.by_place import SymbolicState
from popcheck.checks.solver.sat import TooHardError
from popcheck.model import YARD, Game, Position, Replay
from popcheck.model.position import BLANK, awaits_a_bonus
from popcheck.model.terms.values import Bool, all_of, any_of, implies, not_

CONSEQUENCES = {
    "turn-ends": ("can-finish", "no-doomed-player", "turn-ends"),
    "can-finish": ("can-finish", "no-doomed-player"),
    "no-doomed-player": ("no-doomed-player",),
}
"""All that is lost with each property, the gravest first."""
LISTED, DEAD_LANE = "every position that can follow was listed", "the lane can never be filled"
NO_WIN = "no filling of the lane that can follow is a win"
_LARGEST_TRAP, _EFFORT_FOR_A_DEADLOCK = 3000, 5000


class Trap(NamedTuple):
    """Under these combinations the position breaks the property. It may be out of reach."""

    kind: str
    breaks: str
    position: Position
    combinations: Diagram


class Pattern(NamedTuple):
    """A trap of another family, whose lanes may begin elsewhere."""

    kind: str
    position: Position
    lane_start: int


def is_confined(
    game: Game, start: Position, *, to_one_turn: bool, most: int = _LARGEST_TRAP
) -> bool:
    """Whether all that can follow fits in a list, and holds no win, or no end to the turn."""
    seen, waiting = {start}, [start]
    while waiting:
        position = waiting.pop()
        if not game.goes_on(position) or len(seen) > most:
            return False
        for pop in game.board.faces:
            outcomes = game.successors(position, pop)
            if to_one_turn and any(outcomes.values()):
                return False
            waiting += [outcome for outcome in outcomes if outcome not in seen]
            seen.update(outcomes)
    return True


def _any_of(first: Bool, others: list[Bool]) -> Bool:
    return any_of(first, *others)


def _somebody_can_advance(positions: Positions, states: SymbolicState, turn: int) -> Bool:
    """Where this fails, the game may have come to a stop."""
    views = [states.view(player) for player in range(states.board.players)]
    state, level = views[turn].state, progress_of(views[turn].state, range(len(views)))
    ways = (can(view, lambda _, moves: gains(moves, level)) for view in views)
    is_due = all_of(positions.has_live(views[turn]), state.view.is_fresh(state.memory))
    return implies(is_due, any_of(*ways))


def _lanes_stay_dead(positions: Positions, dead: Lanes, states: SymbolicState, turn: int) -> Bool:
    """No step, whoever makes it, revives a lane that seems dead, or lets its owner win."""
    view = states.view(turn)
    stay = (
        implies(
            all_of(it.happens, dead.has(view.state, owner)),
            all_of(
                any_of(it.same_lane(owner), dead.has(it.state, owner)),
                not_(all_of(it.won, it.next_player == owner)),
            ),
        )
        for it in states.outcomes(turn)
        for owner in range(states.board.players)
    )
    return implies(positions.has_live(view), all_of(*stay))


class Traps:
    """The traps of a family: a turn that stalls, a lane that cannot be filled, and a jam."""

    def __init__(self, family: Family, patterns: list[Pattern]) -> None:
        self._patterns = patterns
        self.family, self._space = family, family.space
        self.dead: dict[Lane, Diagram] = {}
        self.graph = FamilyGraph(family)

    def stalls(self, progress: Premise, among: Diagram) -> list[Trap]:
        """Turns that never end, among the positions in which the premise of progress fails."""
        return list(self._where_it_fails(progress, among, "endless-turn", "turn-ends"))

    def jams(self, positions: Positions, among: Diagram, *, alone: bool) -> list[Trap]:
        """Every colour is stuck as one could be `alone`, or else they hold each other up."""
        board = self.family.checker.solos[0] if alone else self.family.board
        premise = Premise(board, _somebody_can_advance, (positions,), (RUNNER,))
        if alone:
            among &= ~self.family.holding([premise], among)
        found: list[Trap] = []
        # To show that there is no deadlock is far harder than to find one, and is not needed.
        with suppress(TooHardError):
            for trap in self._where_it_fails(premise, among, "deadlock", "can-finish"):
                found.append(trap)
        return found

    def _where_it_fails(
        self, premise: Premise, among: Diagram, kind: str, breaks: str
    ) -> Iterator[Trap]:
        """The fewer pieces on the track, the likelier a position is to be a trap, and reached."""
        if not among.satisfiable():
            return
        family, lane_start, suspects = self.family, self.family.game.lane_start, among
        positions = cast(Positions, premise.arguments[0])
        # What traps one family often traps the next, and then the sets of readings are simpler.
        for pattern in [it for it in self._patterns if it.kind == kind]:
            if not among.satisfiable():
                return
            pieces = tuple(
                tuple(
                    at + (lane_start - pattern.lane_start if at >= pattern.lane_start - 3 else 0)
                    for at in own
                )
                for own in pattern.position.pieces
            )
            suspect = pattern.position._replace(pieces=pieces)
            if (trapped := self._trapped_inside(positions, kind, suspect, among)).satisfiable():
                among &= ~trapped
                yield Trap(kind, breaks, suspect, trapped)
        copies = family.board.players // premise.board.players
        effort = inf if copies > 1 or breaks == "turn-ends" else _EFFORT_FOR_A_DEADLOCK
        false_alarms: list[Bool] = []
        untried = among

        def left() -> Diagram:
            return among & untried

        states = family.checker.encoding(premise.board)
        for turn in family.checker.movers(premise):
            for too_many in states.at_least(turn, range(lane_start)):
                untried = among
                unless = partial(_any_of, too_many, false_alarms)
                for position, failing in family.failures(premise, turn, left, effort, unless):
                    suspect = position
                    if copies > 1:
                        suspect = Position(position.turn, position.pieces * copies)
                    # The fewer combinations are followed, the fewer positions have to be listed.
                    trapped = self._trapped_inside(positions, kind, suspect, left())
                    if trapped.satisfiable():
                        trap = self._simplified(
                            positions, Trap(kind, breaks, suspect, trapped), suspects
                        )
                        self._patterns.append(Pattern(kind, trap.position, lane_start))
                        among &= ~trap.combinations
                        yield trap
                    else:
                        here = states.stands_as(turn, position.pieces[turn])
                        false_alarms.append(all_of(here, self._space.condition(failing)))
                        untried &= ~failing

    def _trapped_inside(
        self, positions: Positions, kind: str, position: Position, among: Diagram
    ) -> Diagram:
        view = OnePosition(self.family.board, self.family.choices, position).view(position.turn)
        # A game cannot end within a step, so no replay could show such a trap.
        among &= self._space.where(not awaits_a_bonus(position) and positions.has_live(view))
        return self.trapped(kind, "can-finish", among, position)

    def _simplified(self, positions: Positions, trap: Trap, among: Diagram) -> Trap:
        """The trap with as little in play as it needs, which may catch more combinations."""

        def as_good(**changes: Any) -> bool:
            nonlocal trap
            if (simpler := trap.position._replace(**changes)) == trap.position:
                return True
            trapped = self._trapped_inside(positions, trap.kind, simpler, trap.combinations)
            if is_as_good := trapped == trap.combinations:
                trap = trap._replace(position=simpler)
            return is_as_good

        def replacing(player: int, own: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
            pieces = trap.position.pieces
            return (*pieces[:player], own, *pieces[player + 1 :])

        as_good(memory=BLANK)
        for player, own in enumerate(trap.position.pieces if trap.kind == "endless-turn" else ()):
            if not as_good(pieces=replacing(player, (YARD,) * len(own))):
                for at in filter(lambda at: at != YARD, reversed(own)):
                    fewer = with_piece_moved(trap.position.pieces[player], at, YARD)
                    as_good(pieces=replacing(player, fewer))
        return trap._replace(
            combinations=self._trapped_inside(positions, trap.kind, trap.position, among)
        )

    def dead_lanes(self, positions: Positions, among: Diagram) -> list[Trap]:
        """Fillings that are shown never to be completed, in company or alone."""
        family, guess = self.family, self.family.guess.dead
        arguments = positions, Lanes(self._space, tuple(guess.items()))
        shown = among & self._space.logic.any_of(guess.values())
        for board in dict.fromkeys([family.board, *family.checker.solos]):
            premises = [*closure(board, positions), Premise(board, _lanes_stay_dead, arguments)]
            shown = family.holding(premises, shown)
        opening, found = family.game.opening(), []
        for lane, where in ((lane, it & shown) for lane, it in guess.items()):
            self.dead[lane] = where | self.dead.get(lane, where)
            dead = opening.pieces[0][: self.family.board.pieces - len(lane)] + lane
            kind = "dead-lane" if lane else "unwinnable"
            everybody = opening._replace(pieces=(dead,) * len(opening.pieces))
            one = opening._replace(pieces=(dead, *opening.pieces[1:]))
            found += [
                Trap(kind, "can-finish", everybody, where),
                Trap(kind, "no-doomed-player", one, where),
            ]
        return [trap for trap in found if trap.combinations.satisfiable()]

    def lane_of(self, own: tuple[int, ...]) -> Lane:
        return tuple(at for at in own if at >= self.family.game.lane_start)

    def trapped(self, kind: str, breaks: str, among: Diagram, position: Position) -> Diagram:
        """Those of `among` under which this position is such a trap, if play reaches it."""
        if kind == "endless-turn":
            return self.graph.stalled(position, among)
        if kind == "deadlock":
            return self.graph.jammed(position, among)
        victims = position.pieces if breaks == "can-finish" else position.pieces[:1]
        dead = (self.dead.get(self.lane_of(own), self._space.none) for own in victims)
        return among & self._space.logic.all_of(dead)

    def reach(self, trap: Trap, game: Game, wanted: Diagram) -> Replay | None:
        """A game that ends in this trap, or in one like it, and suits many of `wanted`."""
        trapped = partial(self.trapped, trap.kind, trap.breaks, wanted)
        approach = Approach(self.graph, game, wanted, self._test_for(trap, game), trapped)
        return approach.to(trap.position)

    def _test_for(self, trap: Trap, game: Game) -> Callable[[Position], bool]:
        if trap.kind == "endless-turn":
            return partial(is_confined, game, to_one_turn=True)
        if trap.kind == "deadlock":
            return partial(is_confined, game, to_one_turn=False, most=8 * game.board.players)
        dead = {lane for lane, where in self.dead.items() if self._space.has(where, game.readings)}
        victims = game.board.players if trap.breaks == "can-finish" else 1
        return lambda position: all(self.lane_of(own) in dead for own in position.pieces[:victims])
