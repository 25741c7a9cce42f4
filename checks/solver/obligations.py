"""Claims for a solver: each holds exactly if its assertions cannot all be true."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from popcheck.checks.solver import smt
from popcheck.checks.solver.symbolic_step import SymbolicStep, nobody_has_won
from popcheck.model import YARD
from popcheck.model.claims import invariants_of
from popcheck.model.position import BLANK
from popcheck.model.properties import Invariant, is_in_range, is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.state import State, Transition
from popcheck.model.terms.values import Bool, Num, all_of, any_of, not_

BOOKKEEPING = "bookkeeping"


class Obligation(NamedTuple):
    name: str
    claim: str
    assertions: Sequence[Bool]

    def holds(self, timeout: float) -> bool:
        """Raises `LimitError` if the solver cannot tell."""
        return smt.Solver(*self.assertions, timeout=timeout).solve() is None

    def script(self) -> str:
        return smt.script(self.assertions, f"{self.claim}\nThe claim holds if this is unsat.")


def fails_at_opening(any_step: SymbolicStep, invariant: Invariant) -> Bool:
    pieces = [any_step.state.view.opening] * any_step.board.players
    return not_(invariant.of_position(viewpoint.state_of(any_step.state.view, pieces, BLANK)))


def some_option_breaks(any_step: SymbolicStep, invariant: Invariant) -> Bool:
    state, transitions = any_step.state, any_step.successors.transitions
    breaks = (
        all_of(o.guard, not_(invariant.survives(state, o, any_step.pop))) for o in transitions
    )
    return any_of(*breaks)


def fails_in_a_step(any_step: SymbolicStep, invariant: Invariant) -> Bool:
    return all_of(invariant.of_position(any_step.state), some_option_breaks(any_step, invariant))


def fails_between_steps(any_step: SymbolicStep, invariant: Invariant) -> Bool:
    """Between steps the pieces are sorted and the next player takes the chair.

    One rotation of the players, one of the mover's pieces and one swap generate all such changes.
    """
    state, view = any_step.state, any_step.state.view
    own, *rivals = viewpoint.progress_by_owner(state, state.pieces)
    next_chair = replace(view, starts=tuple(viewpoint.from_turn(view.starts, 1)))
    views = (
        viewpoint.state_of(next_chair, [*rivals, own], BLANK),
        replace(state, own=(*state.own[1:], state.own[0])),
        replace(state, own=(*reversed(state.own[:2]), *state.own[2:])),
    )
    return all_of(invariant.of_position(state), not_(all_of(*map(invariant.of_position, views))))


def induction(name: str, any_step: SymbolicStep, invariant: Invariant) -> Obligation:
    """The invariant holds at the opening, and no step breaks it."""
    fails = any_of(fails_at_opening(any_step, invariant), fails_in_a_step(any_step, invariant))
    claim = (
        f"{name} holds at the opening and after every step, for {any_step.board.players} players."
    )
    return Obligation(name, claim, [any_step.setting, fails])


def _progress_tells_all(state: State, transition: Transition, _pop: Num) -> Bool:
    """A position keeps only progress, so the cells that were judged must follow from it."""
    if [piece.owner for piece in transition.pieces] != [piece.owner for piece in state.pieces]:
        return False

    def follows(old: Piece, new: Piece) -> Bool:
        # The last case includes the others, but z3 is far faster for having them.
        waiting = state.view.piece_at(new.owner, YARD)
        cases = (old, waiting, state.view.piece_at(new.owner, new.progress))
        return any_of(*(all_of(new.progress == c.progress, new.cell == c.cell) for c in cases))

    pairs = zip(state.pieces, transition.pieces, strict=True)
    return all_of(*(all_of(new.present, follows(old, new)) for old, new in pairs if new is not old))


def bookkeeping(any_step: SymbolicStep) -> Obligation:
    """What the proof of every invariant leans on."""
    claim = (
        "At the opening and after every step each piece's progress is in range and gives its "
        f"cell, for {any_step.board.players} players."
    )
    invariant = Invariant(is_in_range, _progress_tells_all)
    return induction(BOOKKEEPING, any_step, invariant)._replace(claim=claim)


def _known(name: str, any_step: SymbolicStep) -> Bool:
    """What other obligations show of every position. A claim has `well_formedness` too."""
    is_claim = name in any_step.choices.rules.claims
    return (is_well_formed if is_claim else is_in_range)(any_step.state)


def _before_a_step(name: str, any_step: SymbolicStep) -> Bool:
    is_claim = name in any_step.choices.rules.claims
    return all_of(_known(name, any_step), not is_claim or nobody_has_won(any_step.state))


def well_formedness(any_step: SymbolicStep) -> list[Obligation]:
    """Pieces share cells only as the catalogue says that they can."""
    in_range = is_in_range(any_step.state)
    return _inductive("well-formed", any_step, Invariant(is_well_formed), in_range)


def follows_from_range(name: str, any_step: SymbolicStep) -> Obligation:
    """If so, `bookkeeping` carries what the invariant says of positions, with no induction."""
    fails = all_of(
        _known(name, any_step),
        not_(invariants_of(any_step.choices.rules)[name].of_position(any_step.state)),
    )
    claim = (
        f"{name} holds in every position that is in range, for {any_step.board.players} players."
    )
    return Obligation(f"{name}.positions", claim, [any_step.setting, fails])


def steps_are_in_order(name: str, any_step: SymbolicStep) -> Obligation:
    """With `follows_from_range` and `bookkeeping`, the invariant holds throughout every game."""
    breaks = some_option_breaks(
        any_step, Invariant(of_step=invariants_of(any_step.choices.rules)[name].of_step)
    )
    claim = (
        f"{name} holds of every step from a position in range, "
        f"for {any_step.board.players} players."
    )
    return Obligation(
        f"{name}.steps", claim, [any_step.setting, _before_a_step(name, any_step), breaks]
    )


def invariance(name: str, any_step: SymbolicStep) -> list[Obligation]:
    """With `bookkeeping`, the invariant holds throughout every game. z3 is faster on two parts."""
    rules = any_step.choices.rules
    both = _inductive(name, any_step, invariants_of(rules)[name], _before_a_step(name, any_step))
    # A claim is stated from every chair at once.
    return both[:1] if name in rules.claims else both


def _inductive(
    name: str, any_step: SymbolicStep, invariant: Invariant, in_range: Bool
) -> list[Obligation]:
    in_a_step = all_of(in_range, fails_in_a_step(any_step, invariant))
    players = f"for {any_step.board.players} players."
    return [
        Obligation(
            f"{name}.induction",
            f"{name} holds at the opening and survives every step in range, {players}",
            [any_step.setting, any_of(fails_at_opening(any_step, invariant), in_a_step)],
        ),
        Obligation(
            f"{name}.next-chair",
            f"{name} still holds once the pieces are sorted and the turn passes, {players}",
            [any_step.setting, in_range, fails_between_steps(any_step, invariant)],
        ),
    ]
