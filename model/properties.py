"""The properties. Each invariant is defined here, once, for every back end.

They speak of physical cells and call no rule but `win`: an invariant that asked the guard which
it checks could not fail.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from popcheck.model.position import BONUS, DUE, YARD
from popcheck.model.rules.catalogue import Source
from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.rules.state import Context, PieceIndex, State, Transition
from popcheck.model.rules.variables import Variable, bonus_amounts
from popcheck.model.rules.viewpoint import state_after
from popcheck.model.rules.winning import is_unfinished, places_taken, wins_after
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    between,
    by_branches,
    count,
    iff,
    implies,
    ite,
    item_at,
    not_,
    when,
)


def _on_track(view: BoardView, cell: Num) -> Bool:
    return between(0, cell, view.track - 1)


def _in_lane_of(view: BoardView, owner: int, cell: Num) -> Bool:
    """The lane's cells and, where there is one, its goal."""
    first, last = view.lane_cells[owner]
    return all_of(first <= cell, cell <= last)


def _in_a_lane(view: BoardView, cell: Num) -> Bool:
    return any_of(*(_in_lane_of(view, owner, cell) for owner in range(view.players)))


def _moves(state: State, step: Transition) -> Iterator[tuple[bool, Piece, Piece]]:
    """Each piece that the player's move may have touched: whether it was played, before, after."""
    moved = step.before_effects or step.pieces
    for index in state.moved_by(moved):
        yield index == step.played, state.pieces[index], moved[index]


def _changes(state: State, step: Transition) -> Iterator[tuple[bool, Piece, Piece]]:
    """The same, and then each piece that an effect may have put elsewhere."""
    yield from _moves(state, step)
    for before, after in zip(step.before_effects or (), step.pieces, strict=False):
        if after is not before:
            yield False, before, after


def _sharing(state: State, *, same_colour: bool) -> Iterator[tuple[tuple[Piece, Piece], Bool]]:
    """Each pair of pieces that may meet, and whether they stand on one cell."""
    crowds: dict[Num, list[Piece]] = {0: [*state.pieces]}
    if Term not in [type(piece.cell) for piece in state.pieces]:
        crowds = {}
        for piece in state.pieces:
            crowds.setdefault(piece.cell, []).append(piece)
        if same_colour:
            # A yard holds any number.
            crowds = {cell: crowd for cell, crowd in crowds.items() if cell >= 0}
    for first, second in (pair for crowd in crowds.values() for pair in combinations(crowd, 2)):
        if (first.owner == second.owner) == same_colour:
            shared = first.cell == second.cell
            if shared is not False:
                yield (first, second), all_of(first.present, second.present, shared)


def every_piece_has_a_place(state: State) -> Bool:
    view = state.view

    def real(piece: Piece) -> Bool:
        placed = any_of(piece.cell == view.yard_cell(piece.owner), _on_track(view, piece.cell))
        placed = placed is True or any_of(placed, _in_a_lane(view, piece.cell))
        return all_of(between(YARD, piece.progress, view.end), placed)

    return all_of(*(implies(piece.present, real(piece)) for piece in state.pieces))


def only_played_or_captured_pieces_move(state: State, transition: Transition, _pop: Num) -> Bool:
    if [piece.owner for piece in transition.pieces] != [piece.owner for piece in state.pieces]:
        return False

    def accounted_for(before: Piece, after: Piece) -> Bool:
        stays = all_of(after.cell == before.cell, after.progress == before.progress)
        if transition.played is None:
            return stays
        moved = transition.before_effects or transition.pieces
        landed_on = moved[transition.played].cell == before.cell
        return any_of(stays, all_of(landed_on, after.cell == state.view.yard_cell(after.owner)))

    return all_of(
        *(
            implies(before.present, all_of(after.present, played or accounted_for(before, after)))
            for played, before, after in _moves(state, transition)
        )
    )


def lanes_are_reached_exactly(state: State, transition: Transition, pop: Num) -> Bool:
    view, amount = state.view, ite(transition.action.bonus > 0, transition.action.bonus, pop)

    def steps_taken(before: Piece, after: Piece) -> Num:
        offset = before.cell - view.starts[MOVER]
        behind = ite(offset < 0, offset + view.track, offset)
        # Only its progress tells a piece that has come round to its start from a new one.
        behind = ite(before.progress == view.track, view.track, behind)
        from_track = view.lane_start - behind + after.cell - view.lane_cell(MOVER, 0)
        return ite(_on_track(view, before.cell), from_track, after.cell - before.cell)

    def exact(played: bool, before: Piece, after: Piece) -> Bool:
        if not played:
            return after.cell == before.cell
        return all_of(before.cell >= 0, steps_taken(before, after) == amount)

    return all_of(
        *(
            implies(all_of(before.present, after.cell >= view.track), exact(played, before, after))
            for played, before, after in _changes(state, transition)
        )
    )


def _holds_one(view: BoardView, piece: Piece) -> Bool:
    """Whether it stands on the track or in a lane, and not in a yard or a goal."""
    return all_of(piece.cell >= 0, piece.cell != view.lane_cell(piece.owner, view.lane))


def no_cell_holds_two_of_a_colour(state: State) -> Bool:
    pairs = _sharing(state, same_colour=True)
    return not_(
        any_of(
            *(
                all_of(shared, *(_holds_one(state.view, it) for it in pair))
                for pair, shared in pairs
            )
        )
    )


def _joins_its_colour(state: State, step: Transition) -> Bool:
    after = PieceIndex(step.pieces)
    joins = (
        all_of(
            old.present, new.cell != old.cell, _holds_one(state.view, new), after.is_paired(index)
        )
        for index, (old, new) in enumerate(zip(state.pieces, after, strict=False))
        if new is not old
    )
    return any_of(*joins)


def lanes_hold_only_their_owners(state: State) -> Bool:
    view = state.view
    trespasses = (
        all_of(piece.present, _in_lane_of(view, owner, piece.cell))
        for piece in state.pieces
        for owner in range(view.players)
        if owner != piece.owner
    )
    return not_(any_of(*trespasses))


def nothing_is_taken_from_a_lane(state: State, transition: Transition, _pop: Num) -> Bool:
    """No piece in a lane goes to its yard, or moves at all without being played."""
    taken = (
        all_of(
            before.present,
            before.cell >= state.view.track,
            after.cell < 0 if played else after.cell != before.cell,
        )
        for played, before, after in _changes(state, transition)
    )
    return not_(any_of(*taken))


def the_turn_stays_or_passes(state: State, step: Transition, _pop: Num) -> Bool:
    """The mover goes on, or the next player who is in the game begins afresh, or it is over."""
    view, places = state.view, places_taken(state.view, step.memory)
    following: Num = MOVER
    for owner in reversed(range(1, view.players)):
        following = ite(places[owner] == 0, owner, following)
    passes = any_of(step.won, step.skips, step.next_player == following)
    stays = all_of(not_(step.won), step.next_player == MOVER)
    ends = all_of(passes, view.is_fresh(step.memory))
    return all_of(
        implies(step.again, stays), any_of(step.again, ends), _next_is_playing(view, step)
    )


def _next_is_playing(view: BoardView, step: Transition) -> Bool:
    places = places_taken(view, step.memory)
    return any_of(step.won, item_at(step.next_player, places) == 0)


def wins_are_earned(state: State, step: Transition, _pop: Num) -> Bool:
    """The game ends just when a player's pieces meet `win`, and the first such player wins."""
    if state.view.board.places:
        return _places_are_earned(state, step)
    earlier, crowned = list[Bool](), []
    for player, by_rule in enumerate(wins_after(state, step)):
        is_first = all_of(wins := any_of(*by_rule.values()), not_(any_of(*earlier)))
        crowned.append(implies(is_first, step.next_player == player))
        earlier.append(wins)
    return all_of(iff(step.won, any_of(*earlier)), *crowned)


def _places_are_earned(state: State, step: Transition) -> Bool:
    """Places are kept, and given in order to those who meet `win`, until one player is left."""
    last = state.view.players - 1
    before, after = (places_taken(state.view, it.memory) for it in (state, step))
    taken, kept = count(place > 0 for place in before), []
    for old, new, by_rule in zip(before, after, wins_after(state, step), strict=True):
        taken += ite(finishes := any_of(*by_rule.values()), 1, 0)
        kept.append(new == ite(all_of(finishes, taken <= last), taken, old))
    is_the_first = item_at(step.next_player, after) == 1
    return all_of(*kept, iff(step.won, taken >= last), implies(step.won, is_the_first))


def is_in_range(state: State) -> Bool:
    end = state.view.end
    return all_of(*(implies(p.present, between(YARD, p.progress, end)) for p in state.pieces))


def _memory_is_in_range(state: State) -> Bool:
    view = state.view

    def fits(variable: Variable, value: Num) -> Bool:
        if not variable.most or (value == 0) is True:
            return value == 0
        if variable.name == BONUS:
            return any_of(*(value == amount for amount in (0, *bonus_amounts(view.choices))))
        if variable.name not in view.choices.rules.counters:
            return between(0, value, variable.most)
        setters = (it for it in view.choices.setters if it.source.formula.counter == variable.name)
        limits = (
            all_of(it.in_force, value <= it.source.formula.most(view.pieces)) for it in setters
        )
        return all_of(value >= 0, any_of(value <= 0, *limits))

    bonus, due = (view.variables.of(name, state.memory) for name in (BONUS, DUE))
    return all_of(*map(fits, view.variables, state.memory), implies(due > 0, bonus > 0))


def each_colour_is_well_formed(state: State) -> Bool:
    """Pieces and memory are in range, and pieces stack only as the readings allow."""
    view = state.view
    # What the catalogue says that its counters keep does not reckon with these two.
    is_plain = not view.choices.with_key("put") and not view.choices.with_key("bonus_steps")
    kept = view.choices.each("keeps", Context(state)) if is_plain else ()
    return all_of(
        is_in_range(state),
        _memory_is_in_range(state),
        *(implies(applies, holds) for _, applies, holds in kept),
        *(
            implies(shared, any_of(not_(_holds_one(view, piece)), view.may_stack(piece.progress)))
            for (piece, _), shared in _sharing(state, same_colour=True)
        ),
    )


def colours_mix_as_allowed(state: State) -> Bool:
    pairs = _sharing(state, same_colour=False)
    return all_of(*(implies(shared, state.view.may_mix(p.progress)) for (p, _), shared in pairs))


def is_well_formed(state: State) -> Bool:
    return all_of(each_colour_is_well_formed(state), colours_mix_as_allowed(state))


def _keeps_the_books(state: State, step: Transition, _pop: Num) -> Bool:
    """What every proof assumes of a step.

    The cells that were judged follow from progress, which is all that a position keeps. A game
    goes on only from a live position. A turn that passes hands on only the variables that last.
    """
    if [piece.owner for piece in step.pieces] != [piece.owner for piece in state.pieces]:
        return False

    def follows(old: Piece, new: Piece) -> Bool:
        # The last case includes the others, but z3 is far faster for having them.
        cases = (old, *(state.view.piece_at(new.owner, at) for at in (YARD, new.progress)))
        return any_of(*(all_of(new.progress == c.progress, new.cell == c.cell) for c in cases))

    moved = [
        (old, new) for old, new in zip(state.pieces, step.pieces, strict=True) if new is not old
    ]
    return all_of(
        *(all_of(new.present, follows(old, new)) for old, new in moved),
        (not moved and not state.view.board.places)
        or any_of(step.won, is_unfinished(state_after(state, step))),
        _next_is_playing(state.view, step),
        any_of(step.next_player == MOVER, state.view.is_fresh(step.memory)),
    )


class Invariant(NamedTuple):
    """Something true of every position, and something true of every step."""

    of_position: Callable[[State], Bool] = lambda _scene: True
    of_step: Callable[[State, Transition, Num], Bool] = lambda _scene, _option, _pop: True

    def survives(self, state: State, transition: Transition, pop: Num) -> Bool:
        """Whether the step is in order, and so is the position that it leaves."""
        after = state_after(state, transition)
        return all_of(self.of_step(state, transition, pop), self.of_position(after))

    def is_broken_by(self, state: State, transitions: Iterable[Transition], pop: Num) -> Bool:
        """Whether some enabled transition breaks it."""
        return any_of(*(all_of(t.guard, not_(self.survives(state, t, pop))) for t in transitions))


def on_the_board(invariant: Invariant) -> Invariant:
    """The same, but silent on a step that takes a piece off the board, where words lose sense."""

    def of_position(state: State) -> Bool:
        return (holds := invariant.of_position(state)) is True or implies(is_in_range(state), holds)

    def of_step(state: State, step: Transition, pop: Num) -> Bool:
        if (holds := invariant.of_step(state, step, pop)) is True:
            return True
        fits = partial(by_branches, lambda at: between(YARD, at, state.view.end))
        moved = (implies(old.present, fits(new.progress)) for _, old, new in _changes(state, step))
        return implies(all_of(*moved), holds)

    return Invariant(of_position, of_step)


INVARIANTS = {
    "piece-conservation": Invariant(every_piece_has_a_place, only_played_or_captured_pieces_move),
    "exact-home-entry": Invariant(of_step=lanes_are_reached_exactly),
    "no-own-stacking": Invariant(of_position=no_cell_holds_two_of_a_colour),
    "home-path-exclusivity": Invariant(lanes_hold_only_their_owners, nothing_is_taken_from_a_lane),
    "turn-order": Invariant(of_step=the_turn_stays_or_passes),
    "earned-win": Invariant(of_step=wins_are_earned),
}


def but_for(benders: Sequence[Source], name: str) -> Invariant:
    """An invariant, silent on the steps in which these rules take part."""
    usual = INVARIANTS[name]
    if not benders:
        return usual

    def judges_steps_only(state: State) -> Bool:
        """A stack outlasts the step that made it, so its position cannot be judged."""
        return name == "no-own-stacking" and any_of(*map(state.view.choices.in_force, benders))

    def of_position(state: State) -> Bool:
        return any_of(judges_steps_only(state), usual.of_position(state))

    def of_step(state: State, step: Transition, pop: Num) -> Bool:
        is_exempt = any_of(*(step.events.get(it.formula.name, False) for it in benders))
        stacks = when(judges_steps_only(state), lambda: _joins_its_colour(state, step))
        return any_of(is_exempt, all_of(usual.of_step(state, step, pop), not_(stacks)))

    return Invariant(of_position, of_step)


BOOKKEEPING, WELL_FORMED = "lemma=bookkeeping", "lemma=well-formed"
LEMMAS = {
    BOOKKEEPING: Invariant(is_in_range, _keeps_the_books),
    WELL_FORMED: Invariant(is_well_formed),
}
"""What proofs of the invariants may lean on, once it is proved itself."""
LIVENESS = ("can-finish", "no-doomed-player", "turn-ends")
ALL_PLACES = "all-places-decided"
"""One more of liveness, for a game that is played for places."""
OF_THE_FIRST_WIN = ("can-finish", "no-doomed-player")
"""These are judged in the game without places."""
PROPERTIES = (*INVARIANTS, *LIVENESS)
