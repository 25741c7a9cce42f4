"""What a certificate of liveness must satisfy. docs/exploration.md says why that is enough.

Each premise is a condition that has to hold of every position, with a given player to move.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.solver.by_place import (
    Outcome,
    PieceMove,
    PieceMoves,
    PlayerView,
    SymbolicState,
)
from popcheck.model import YARD, Board
from popcheck.model.position import BLANK
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import MOVER
from popcheck.model.rules.state import State, Transition
from popcheck.model.rules.winning import has_won
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    between,
    by_branches,
    count,
    implies,
    not_,
    total,
    when,
)

Lane: TypeAlias = tuple[int, ...]
"""The progress of each of a player's pieces that is past the track, in order."""
Level: TypeAlias = tuple[tuple[int, ...] | None, ...]
"""A sum over the pieces. `level[player][progress - YARD]` is a piece's worth; None ignores one."""


class Lanes(NamedTuple):
    """Some ways to fill a lane, each with the combinations of readings that it applies to."""

    space: ReadingSpace
    fillings: tuple[tuple[Lane, Diagram], ...] = ()

    def has(self, state: State, owner: int) -> Bool:
        """Whether this player's lane is filled in one of the ways."""
        view = state.view
        places = range(viewpoint.known(view.lane_start), viewpoint.known(view.end) + 1)
        own = [p for p in state.pieces_of(owner) if (p.progress >= places[0]) is not False]
        count_at = {at: count(all_of(p.present, p.progress == at) for p in own) for at in places}
        count_is = {at: [it == n for n in range(view.pieces + 1)] for at, it in count_at.items()}
        ways = []
        for lane, readings in self.fillings:
            matches = all_of(*(count_is[at][lane.count(at)] for at in places))
            ways.append(when(matches, partial(self.space.condition, readings)))
        return any_of(*ways)


class Positions(NamedTuple):
    """The well-formed positions in which nobody, but a winner, has one of the `excluded` lanes."""

    excluded: Lanes

    def allows_lane(self, state: State, owner: int) -> Bool:
        is_excluded = self.excluded.has(state, owner)
        return is_excluded is False or implies(
            is_excluded, has_won(state.view, state.pieces_of(owner))
        )

    def has(self, state: State) -> Bool:
        lanes = (self.allows_lane(state, owner) for owner in range(state.view.players))
        return all_of(is_well_formed(state), *lanes)

    def has_live(self, view: PlayerView) -> Bool:
        """Whether the view's state is one of them, and nobody has won."""
        if self not in view.facts:
            view.facts[self] = all_of(view.is_live, self.has(view.state))
        return view.facts[self]


class Ranking(NamedTuple):
    """A ranking function, and the moves by which a player may wait without lowering it."""

    name: str
    levels: tuple[Level, ...]
    """Sums that are compared in order, like the digits of a number."""
    stands_still: bool
    """Waiting moves no piece. Otherwise it is any progress that does not lower the rank."""
    avoids: tuple[range, ...] = ()
    """For each player, places that the strategy keeps empty in mid-turn, while a counter is set."""


def holds_at_opening(positions: Positions, states: SymbolicState, turn: int) -> Bool:
    view = states.view(turn).state.view
    opening = viewpoint.state_of(view, [view.opening] * view.players, BLANK)
    return positions.has_live(PlayerView(opening, turn))


def steps_stay_inside(positions: Positions, states: SymbolicState, turn: int) -> Bool:
    """Every step ends inside the set, as the mover sees it."""
    view = states.view(turn)

    def stays(it: Outcome) -> Bool:
        owners = range(states.board.players)
        lanes = (any_of(it.same_lane(o), positions.allows_lane(it.state, o)) for o in owners)
        ends_turn = all_of(not_(it.again), it.state.view.is_fresh(it.state.memory))
        return all_of(
            not_(it.spills),
            is_well_formed(it.state),
            *lanes,
            any_of(it.won, not_(it.has_a_winner)),
            any_of(ends_turn, all_of(it.again, it.next_player == 0)),
        )

    steps = (implies(it.happens, stays(it)) for it in states.outcomes(turn))
    return implies(positions.has_live(view), all_of(*steps))


def turns_begin_inside(positions: Positions, states: SymbolicState, turn: int) -> Bool:
    """Between turns, a position that is inside for this player is inside for the next."""
    view, following = states.view(turn), states.view(states.board.next_player(turn))
    between_turns = all_of(positions.has(view.state), view.state.view.is_fresh(view.state.memory))
    inside_for_next = all_of(
        positions.has(following.state), implies(view.is_live, following.is_live)
    )
    return implies(between_turns, inside_for_next)


def is_inside_alone(positions: Positions, solo: Board, states: SymbolicState, turn: int) -> Bool:
    """A player's pieces are inside the set by themselves too, even when the game is over."""
    state, view = states.view(turn).state, viewpoint.view_for(solo, states.choices, 0)
    own = tuple(view.piece_at(0, piece.progress, piece.present) for piece in state.own)
    alone = State(view, own, (), (0,) * len(view.variables), state.playable)
    return implies(positions.has(state), positions.has(alone))


def _compares(move: PieceMove, level: Level, sign: Callable[[int, int], bool]) -> Bool:
    """Whether the piece is there, and its worth after the move has this relation to that before."""
    if (worth := level[move.player]) is None:
        return False
    before = worth[move.before - YARD]

    def is_among(at: Num) -> Bool:
        if isinstance(at, int):
            return 0 <= at - YARD < len(worth) and sign(worth[at - YARD], before)
        return any_of(*(at == place for place, it in enumerate(worth, YARD) if sign(it, before)))

    return all_of(move.present, by_branches(is_among, move.after))


def _any_compares(moves: PieceMoves, level: Level, sign: Callable[[int, int], bool]) -> Bool:
    if (found := moves.facts.get(key := (level, sign))) is None:
        found = moves.facts[key] = any_of(*[_compares(move, level, sign) for move in moves])
    return found


def _none_falls(moves: PieceMoves, levels: Sequence[Level]) -> Bool:
    return not_(any_of(*[_any_compares(moves, it, operator.lt) for it in levels]))


def gains(moves: PieceMoves, level: Level) -> Bool:
    return _any_compares(moves, level, operator.gt)


def _rises(moves: PieceMoves, levels: Sequence[Level]) -> Bool:
    """Some piece gains on one level, and none falls on that level or an earlier one."""
    ways = (
        when(gains(moves, level), partial(_none_falls, moves, levels[: index + 1]))
        for index, level in enumerate(levels)
    )
    return any_of(*ways)


def progress_of(state: State, players: Sequence[int]) -> Level:
    """The level that adds up these players' progress."""
    route = tuple(range(YARD, viewpoint.known(state.view.end) + 1))
    return tuple(route if player in players else None for player in range(state.view.players))


def _progresses(
    view: PlayerView, step: Transition, moves: PieceMoves, weights: Sequence[int]
) -> Bool:
    """The step ends the turn, or does what cannot be done for ever.

    That is to advance the mover or, with nothing moved, to raise a weighted sum of the turn's
    variables.
    """
    passes, variables = not_(step.again), view.state.view.variables
    if passes is True:
        return True
    if moves:  # The transition may move a piece.
        return any_of(passes, _rises(moves, [progress_of(view.state, [view.turn])]))
    of_the_turn = [0 if it.lasts else w for it, w in zip(variables, weights, strict=False)]
    before, after = (
        total(map(operator.mul, of_the_turn, it)) for it in (view.state.memory, step.memory)
    )
    return any_of(passes, before < after)


def can(view: PlayerView, test: Callable[[Transition, PieceMoves], Bool]) -> Bool:
    """Whether some pop has a transition that wins, or passes the test."""
    return any_of(*(all_of(it.guard, any_of(it.won, test(it, ms))) for it, ms in view.transitions))


def can_progress(
    positions: Positions, weights: Sequence[int], states: SymbolicState, turn: int
) -> Bool:
    """Some step wins or makes progress, so the turn can end."""
    view = states.view(turn)
    return implies(positions.has_live(view), can(view, partial(_progresses, view, weights=weights)))


def _keeps_clear(ranking: Ranking, view: PlayerView, step: Transition | None = None) -> Bool:
    """Whether, now or after the step, no counter is set or no piece is where `avoids` says."""
    state = view.state
    own, memory = (
        (step.pieces[: len(state.own)], step.memory) if step else (state.own, state.memory)
    )
    if not ranking.avoids or (is_fresh := state.view.is_fresh(memory)) is True:
        return True
    low, high = ranking.avoids[view.turn].start, ranking.avoids[view.turn].stop
    there = (all_of(p.present, p.progress >= low, p.progress < high) for p in own)
    return any_of(is_fresh, not_(any_of(*there)))


def _raises(ranking: Ranking, view: PlayerView, step: Transition, moves: PieceMoves) -> Bool:
    return when(_rises(moves, ranking.levels), partial(_keeps_clear, ranking, view, step))


def _keeps_the_chance(
    view: PlayerView, step: Transition, weights: Sequence[int], awaited: int | None
) -> Bool:
    """Whether a step that waits leaves a player who could raise the rank sure of a turn.

    With nobody `awaited`, it must skip no player, and change a lasting variable only in the
    direction of its weight, so that some round leaves them all alone. An `awaited` player can
    raise the rank whatever those are, and may be passed over if that uses up a miss.
    """
    board_view = view.state.view
    variables, before, after = board_view.variables, view.state.memory, step.memory
    if awaited is None:
        # A player's variable has one direction, whoever is to move.
        changes = zip(variables, before, after, strict=True)
        kept = (
            a <= b if variables.of(it.name, weights) == 1 else b <= a
            for it, a, b in changes
            if it.lasts
        )
        return all_of(any_of(step.again, step.next_player == 1 % len(view.players)), *kept)
    if (owner := view.players.index(awaited)) == MOVER:
        return True
    had, has = (variables.of(board_view.choices.turns_to_miss, it, owner) for it in (before, after))
    is_nearer = any_of(step.again, between(1, step.next_player, owner))
    return any_of(has < had, all_of(has == had, is_nearer))


def can_raise_or_wait(
    positions: Positions,
    weights: Sequence[int],
    ranking: Ranking,
    awaited: int | None,
    states: SymbolicState,
    turn: int,
) -> Bool:
    """Some step wins, raises the rank, or makes progress without lowering it.

    This is only asked of positions that keep clear. From any other, `can_progress` ends the turn,
    and the next one begins with no counter set.
    """
    view = states.view(turn)

    def will_do(step: Transition, moves: PieceMoves) -> Bool:
        keeps_rank = not moves if ranking.stands_still else _none_falls(moves, ranking.levels)
        waits = when(keeps_rank, partial(_progresses, view, step, moves, weights))
        waits = when(waits, partial(_keeps_the_chance, view, step, weights, awaited))
        either = any_of(_rises(moves, ranking.levels), waits)
        return when(either, partial(_keeps_clear, ranking, view, step))

    return implies(
        all_of(positions.has_live(view), _keeps_clear(ranking, view)), can(view, will_do)
    )


def somebody_can_raise(
    positions: Positions, ranking: Ranking, players: Sequence[int], states: SymbolicState, turn: int
) -> Bool:
    """One of these players could raise the rank, if their turn began with these pieces."""
    view = states.view(turn)
    ways = (can(it, partial(_raises, ranking, it)) for it in map(states.view, players))
    is_fresh = view.state.view.is_fresh(view.state.memory)
    return implies(all_of(positions.has_live(view), is_fresh), any_of(*ways))
