"""Claims for a solver: each holds exactly if its assertions cannot all be true."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from popcheck.checks import smt
from popcheck.checks.frame import Frame
from popcheck.model import YARD, movement, staging
from popcheck.model.position import BLANK
from popcheck.model.properties import INVARIANTS, Invariant, is_in_range
from popcheck.model.scene import Option, Piece, Scene
from popcheck.model.terms import Bool, Num, all_of, any_of, no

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


def fails_at_opening(frame: Frame, invariant: Invariant) -> Bool:
    waiting = [[YARD] * frame.board.pieces] * frame.board.players
    return no(invariant.of_position(staging.scene_of(frame.scene.table, waiting, BLANK)))


def some_option_breaks(frame: Frame, invariant: Invariant) -> Bool:
    scene, options = frame.scene, frame.ruling.options
    breaks = (all_of(o.enabled, no(invariant.survives(scene, o, frame.pop))) for o in options)
    return any_of(*breaks)


def fails_in_a_step(frame: Frame, invariant: Invariant) -> Bool:
    return all_of(invariant.of_position(frame.scene), some_option_breaks(frame, invariant))


def fails_between_steps(frame: Frame, invariant: Invariant) -> Bool:
    """Between steps the pieces are sorted and the next player takes the chair.

    One rotation of the players, one of the mover's pieces and one swap generate all such changes.
    """
    scene, table = frame.scene, frame.scene.table
    own, *rivals = staging.progress_by_owner(scene, scene.pieces)
    next_chair = replace(table, starts=tuple(staging.from_turn(table.starts, 1)))
    views = (
        staging.scene_of(next_chair, [*rivals, own], BLANK),
        replace(scene, own=(*scene.own[1:], scene.own[0])),
        replace(scene, own=(*reversed(scene.own[:2]), *scene.own[2:])),
    )
    return all_of(invariant.of_position(scene), no(all_of(*map(invariant.of_position, views))))


def induction(name: str, frame: Frame, invariant: Invariant) -> Obligation:
    """The invariant holds at the opening, and no step breaks it."""
    fails = any_of(fails_at_opening(frame, invariant), fails_in_a_step(frame, invariant))
    claim = f"{name} holds at the opening and after every step, for {frame.board.players} players."
    return Obligation(name, claim, [frame.setting, fails])


def _progress_tells_all(scene: Scene, option: Option, _pop: Num) -> Bool:
    """A position keeps only progress, so the squares that were judged must follow from it."""
    if [piece.owner for piece in option.pieces] != [piece.owner for piece in scene.pieces]:
        return False

    def follows(old: Piece, new: Piece) -> Bool:
        # The last case includes the others, but z3 is far faster for having them.
        waiting = movement.piece_at(scene.table, new.owner, YARD)
        cases = (old, waiting, movement.piece_at(scene.table, new.owner, new.progress))
        return any_of(*(all_of(new.progress == c.progress, new.square == c.square) for c in cases))

    pairs = zip(scene.pieces, option.pieces, strict=True)
    return all_of(*(all_of(new.present, follows(old, new)) for old, new in pairs if new is not old))


def bookkeeping(frame: Frame) -> Obligation:
    """What the proof of every invariant leans on."""
    claim = (
        "At the opening and after every step each piece's progress is in range and gives its "
        f"square, for {frame.board.players} players."
    )
    invariant = Invariant(is_in_range, _progress_tells_all)
    return induction(BOOKKEEPING, frame, invariant)._replace(claim=claim)


def follows_from_range(name: str, frame: Frame) -> Obligation:
    """If so, `bookkeeping` carries what the invariant says of positions, with no induction."""
    fails = all_of(is_in_range(frame.scene), no(INVARIANTS[name].of_position(frame.scene)))
    claim = f"{name} holds in every position that is in range, for {frame.board.players} players."
    return Obligation(f"{name}.positions", claim, [frame.setting, fails])


def steps_are_in_order(name: str, frame: Frame) -> Obligation:
    """With `follows_from_range` and `bookkeeping`, the invariant holds throughout every game."""
    breaks = some_option_breaks(frame, Invariant(of_step=INVARIANTS[name].of_step))
    claim = (
        f"{name} holds of every step from a position in range, for {frame.board.players} players."
    )
    return Obligation(f"{name}.steps", claim, [frame.setting, is_in_range(frame.scene), breaks])


def invariance(name: str, frame: Frame) -> list[Obligation]:
    """With `bookkeeping`, the invariant holds throughout every game. z3 is faster on two parts."""
    invariant, in_range = INVARIANTS[name], is_in_range(frame.scene)
    in_a_step = all_of(in_range, fails_in_a_step(frame, invariant))
    players = f"for {frame.board.players} players."
    return [
        Obligation(
            f"{name}.induction",
            f"{name} holds at the opening and survives every step in range, {players}",
            [frame.setting, any_of(fails_at_opening(frame, invariant), in_a_step)],
        ),
        Obligation(
            f"{name}.next-chair",
            f"{name} still holds once the pieces are sorted and the turn passes, {players}",
            [frame.setting, in_range, fails_between_steps(frame, invariant)],
        ),
    ]
