"""Checks an inductive proof with z3. A certificate is a list of lemmas that ends in the property.

Each lemma may assume that the earlier ones hold before a step, and that nobody has won. Every
certificate begins with `bookkeeping`, which is what justifies that.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from popcheck.checks.checker.symmetry import representatives
from popcheck.checks.conformance.comparison import DisagreementError
from popcheck.checks.conformance.samples import Sample
from popcheck.checks.results import Finding, LimitError, player_counts
from popcheck.checks.solver import smt
from popcheck.checks.solver.evaluation import false_statements
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Board, Readings
from popcheck.model.claims import statements_of
from popcheck.model.position import BLANK
from popcheck.model.properties import BOOKKEEPING, Invariant
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices, spell
from popcheck.model.rules.state import State
from popcheck.model.rules.winning import is_live
from popcheck.model.terms.program import generalised
from popcheck.model.terms.values import Bool, all_of, any_of, not_

METHOD = "induction with z3"
_DEPTH, _SECONDS_FOR_AN_OUTLINE = 14, 1.0


class Lemma(NamedTuple):
    name: str
    """One of the model's statements."""
    is_inductive: bool = True
    """Otherwise, what it says of positions follows from the earlier lemmas alone."""
    exceptions: tuple[Mapping[str, str], ...] = ()
    """Sets of readings. Neither it nor any later lemma is claimed of games that have one."""


class Failure(NamedTuple):
    """A claim is false exactly if `given` can be true, with the guard and fault of some case."""

    part: str
    claim: str
    given: Bool
    cases: Sequence[tuple[Bool, Bool]]


@dataclass(frozen=True)
class Obligation:
    name: str
    claim: str
    step: SymbolicStep
    failure: Failure
    exceptions: Sequence[Mapping[str, str]]

    @cached_property
    def _given(self) -> Bool:
        excepted = (not_(self.step.choices.rules.are(it)) for it in self.exceptions)
        return all_of(self.step.setting, self.failure.given, *excepted)

    @cached_property
    def _cases(self) -> list[Bool]:
        return [all_of(*case) for case in self.failure.cases]

    def _any_distinct(self, cases: Sequence[Bool]) -> Bool:
        """Where the mover's pieces can take each other's places, one of them stands for all."""
        rotation = self.step.rotation_of_the_movers_pieces
        return any_of(*representatives(self._given, cases, rotation))

    @property
    def assertions(self) -> list[Bool]:
        """The claim holds exactly if these cannot all be true."""
        return [self._given, any_of(*self._cases), self.step.seats_are_real]

    @property
    def outline(self) -> list[Bool]:
        """Weaker ones: without guards or seats, and with their deepest parts unknown."""
        faults = self._any_distinct([fault for _, fault in self.failure.cases])
        return generalised([all_of(self._given, faults)], _DEPTH)

    def solver(
        self, timeout: float, any_size: bool, beside: smt.Solver | None = None
    ) -> smt.Solver:
        """It has a solution under just those readings under which the assertions have one."""
        fails, seats = self._any_distinct(self._cases), self.step.seats_are_real
        return smt.Solver(
            self._given, fails, timeout=timeout, any_size=any_size, lazily=seats, beside=beside
        )

    def script(self) -> str:
        return smt.script(self.assertions, f"{self.claim}\nThe claim holds if this is unsat.")


class Rejection(NamedTuple):
    board: Board
    lemma: int
    obligation: Obligation


def failures(step: SymbolicStep, lemmas: Sequence[Lemma]) -> Iterator[Failure]:
    """The ways in which the last lemma may be false."""
    state, transitions = step.state, step.successors.transitions
    statements = statements_of(step.choices.rules)
    *earlier, statement = (statements[lemma.name] for lemma in lemmas)
    known, holds = all_of(*(it.of_position(state) for it in earlier)), statement.of_position(state)
    before_a_step = all_of(known, is_live(state))

    def steps_against(invariant: Invariant) -> list[tuple[Bool, Bool]]:
        return [(it.guard, not_(invariant.survives(state, it, step.pop))) for it in transitions]

    def false_of(*states: State) -> list[tuple[Bool, Bool]]:
        return [(True, not_(all_of(*map(statement.of_position, states))))]

    if not lemmas[-1].is_inductive:
        steps = steps_against(Invariant(of_step=statement.of_step))
        yield Failure("positions", "follows from the lemmas before it", known, false_of(state))
        yield Failure("steps", "holds of every step", before_a_step, steps)
        return

    opening = viewpoint.state_of(state.view, [state.view.opening] * step.board.players, BLANK)
    yield Failure("opening", "holds at the opening", True, false_of(opening))
    yield Failure("", "survives every step", all_of(before_a_step, holds), steps_against(statement))
    # One rotation of the players, one of the mover's pieces and one swap generate every order.
    reordered = false_of(
        viewpoint.seen_by(state, 1 % step.board.players),
        replace(state, own=(*state.own[1:], state.own[0])),
        replace(state, own=(*reversed(state.own[:2]), *state.own[2:])),
    )
    claim = "still holds once the pieces are sorted and the turn passes"
    yield Failure("next-player", claim, all_of(known, holds), reordered)


class InductionChecker:
    """For any seats on these boards, and any of `choices`. `base` is the game to compare first."""

    def __init__(
        self, boards: Sequence[Board], choices: Choices, base: Readings, *, any_size: bool
    ) -> None:
        self._steps = [SymbolicStep(it, choices, turn=None, any_size=any_size) for it in boards]
        self._base, self.any_size = base, any_size
        self.discharged: list[tuple[Board, Obligation]] = []
        """The obligations of each lemma that has been accepted."""
        self._accepted = set[tuple[Board, str]]()
        self._needing_detail = set[str]()
        """The obligations whose outline was not enough once, and so is not tried again."""

    def check(self, certificate: Sequence[Lemma], timeout: float) -> Finding | Rejection:
        """The `proved` verdict on the last lemma, or the first obligation that fails."""
        if certificate[0].name != BOOKKEEPING or not certificate[0].is_inductive:
            raise ValueError(f"a certificate begins with the induction of {BOOKKEEPING}")
        for step in self._steps:
            for index in range(len(certificate)):
                if failing := self._failing(step, certificate[: index + 1], timeout):
                    return Rejection(step.board, index, failing)
        self._cross_examine(certificate)
        return Finding("proved", self.scope, METHOD)

    def _failing(
        self, step: SymbolicStep, lemmas: Sequence[Lemma], timeout: float
    ) -> Obligation | None:
        name = lemmas[-1].name.removeprefix("lemma=")
        sets = [it for lemma in lemmas for it in lemma.exceptions]
        but = "".join(f"\nExcept with {spell(readings)}." for readings in sets)
        if (key := (step.board, repr(lemmas))) in self._accepted:
            return None
        parts = [
            Obligation(
                f"{name}.{it.part}" if it.part else name,
                f"{name} {it.claim}, for {step.board.players} players.{but}",
                step,
                it,
                sets,
            )
            for it in failures(step, lemmas)
        ]
        for it in parts:
            # Most lemmas hold even of moves that are barred, and z3 is far quicker to show that.
            if it.name in self._needing_detail or not self._is_plainly_false(it.outline, timeout):
                self._needing_detail.add(it.name)
                if it.solver(timeout, self.any_size, self._z3).solve() is not None:
                    return it
        self._accepted.add(key)
        self.discharged += ((step.board, it) for it in parts)
        return None

    def _is_plainly_false(self, outline: Sequence[Bool], timeout: float) -> bool:
        seconds = min(timeout, _SECONDS_FOR_AN_OUTLINE)
        with suppress(LimitError):
            solver = smt.Solver(*outline, timeout=seconds, any_size=self.any_size, beside=self._z3)
            return solver.solve() is None
        return False

    @cached_property
    def _z3(self) -> smt.Solver:
        return smt.Solver()

    @property
    def scope(self) -> str:
        size, players = self._steps[0].board, player_counts(it.board for it in self._steps)
        if not self.any_size:
            return f"{players} players on the {size.size}, any seats"
        pieces = "1 piece" if size.pieces == 1 else f"{size.pieces} pieces"
        features = "".join(f", {feature}" for feature in size.features)
        return (
            f"{players} players of {pieces}, any seats, every track from "
            f"{size.least_stretch * size.corners} cells, every lane that holds the pieces{features}"
        )

    def _cross_examine(self, certificate: Sequence[Lemma]) -> None:
        """No step that the reference reaches may break a lemma, or fall outside its assumptions."""
        names = {lemma.name for lemma in certificate}
        sets = [readings.items() for lemma in certificate for readings in lemma.exceptions]
        for (readings, false), sample in self._counterexamples.items():
            if false in names and not any(it <= readings.items() for it in sets):
                problem = f"{false} was proved, and is false there"
                DisagreementError.unless(False, "a proof", problem, sample)

    @cached_property
    def _counterexamples(self) -> dict[tuple[Readings, str], Sample]:
        return false_statements(self._steps, self._base, self._z3, any_size=self.any_size)
