"""Claims for a solver: each holds exactly if its assertions cannot all be true."""

from collections.abc import Sequence
from typing import NamedTuple

from popcheck.checks import smt
from popcheck.checks.frame import Frame
from popcheck.model import YARD, staging
from popcheck.model.position import BLANK
from popcheck.model.properties import Invariant
from popcheck.model.terms import Bool, all_of, any_of, no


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


def fails_in_a_step(frame: Frame, invariant: Invariant) -> Bool:
    scene, options = frame.scene, frame.ruling.options
    breaks = (all_of(o.enabled, no(invariant.survives(scene, o, frame.pop))) for o in options)
    return all_of(invariant.of_position(scene), any_of(*breaks))


def induction(name: str, frame: Frame, invariant: Invariant, given: Bool = True) -> Obligation:
    """The invariant holds at the opening, and no step from a `given` position breaks it."""
    fails = any_of(
        fails_at_opening(frame, invariant), all_of(given, fails_in_a_step(frame, invariant))
    )
    claim = f"{name} holds at the opening and after every step, for {frame.board.players} players."
    return Obligation(name, claim, [frame.setting, fails])
