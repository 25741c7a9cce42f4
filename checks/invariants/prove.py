"""The invariants and claims by induction, for every track length and every admitted reading."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from popcheck.checks.invariants.glue import Glue, check_glue, withdrawn
from popcheck.checks.invariants.refutation import always_breaks, game_that_breaks
from popcheck.checks.results import Finding, LimitError, Progress, quietly, waiver
from popcheck.checks.solver.obligations import (
    BOOKKEEPING,
    Obligation,
    bookkeeping,
    follows_from_range,
    invariance,
    steps_are_in_order,
    well_formedness,
)
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT, Solver, filled_in
from popcheck.checks.solver.symbolic_step import SymbolicStep, fewest_changes, readings_in
from popcheck.model import Board, Readings
from popcheck.model.claims import invariant_names
from popcheck.model.rules.catalogue import Rules, reading_number
from popcheck.model.rules.readings import combinations_in, only, spell
from popcheck.model.terms.values import all_of, not_
from popcheck.spec.setup import Setup

METHOD = "induction with z3"


@dataclass(frozen=True)
class Breach:
    """A smallest set of readings that makes the induction fail, where it would otherwise hold.

    `changes` is empty if the induction fails under every admitted combination.
    """

    changes: Mapping[str, str]
    finding: Finding
    """For one admitted combination that holds the changes."""
    always: bool = False
    """Whether every such combination has a game that breaks the invariant. False: not known."""

    @property
    def claim(self) -> str:
        """What was checked, and no more."""
        having = f" with {spell(self.changes, ' and ')}" if self.changes else ""
        if self.finding.verdict != "refuted":
            return f"not proved for admitted combinations{having}"
        return (
            f"broken by {'every' if self.always else 'at least one'} admitted combination{having}"
        )


@dataclass(frozen=True)
class Proof:
    finding: Finding
    """Under the readings in force."""
    otherwise: Finding
    """Under every admitted combination that holds none of the `breaches`."""
    breaches: tuple[Breach, ...]
    combinations: int

    @property
    def under_every_reading(self) -> bool:
        return self.otherwise.verdict == "proved" and not self.breaches


class _Failure(NamedTuple):
    """The induction fails on this board under these readings, and `changes` are to blame."""

    changes: Mapping[str, str]
    readings: Readings
    board: Board


@dataclass
class Prover:
    setup: Setup
    timeout: float = DEFAULT_TIMEOUT
    progress: Progress = quietly
    any_size: bool = True
    """False keeps `in_force` to the setup's own track and lane."""
    discharged: dict[str, Obligation] = field(default_factory=dict)
    """Every obligation that z3 found to hold, by a name that suits a file."""
    _without_exception: set[str] = field(default_factory=set, init=False, repr=False)

    def prove_all(self) -> dict[str, Proof]:
        return {name: self.prove(name) for name in invariant_names(self.setup.rules)}

    def prove(self, name: str) -> Proof:
        proof, glue = self._prove(name), self.glue
        finding = glue.applied_to({name: proof.finding})[name]
        return replace(
            proof, finding=finding, otherwise=withdrawn(proof.otherwise, glue.disagreement)
        )

    @cached_property
    def glue(self) -> Glue:
        return check_glue([*map(self.setup.game, self.setup.boards)], any_seats=True)

    def _prove(self, name: str) -> Proof:
        if name in self.setup.rules.waived:
            given_up = waiver(self.setup.rules, name)
            return Proof(given_up, given_up, (), combinations_in(self.setup.choices))
        self.progress(f"proving {name}")
        failures, otherwise = list[_Failure](), Finding("proved", self._scope, METHOD)
        try:
            for failure in self._failures(name):
                failures.append(failure)
        except LimitError as error:
            otherwise = self._unknown(str(error))
        if any(not failure.changes for failure in failures):
            otherwise = self._unknown("the induction holds under no admitted combination")
        smallest = [
            failure
            for failure in failures
            if not any(other.changes.items() < failure.changes.items() for other in failures)
        ]
        breaches = tuple(self._breach(name, failure) for failure in smallest)

        readings = self.setup.readings
        same = [
            b.finding for b, f in zip(breaches, smallest, strict=True) if f.readings == readings
        ]
        is_excepted = any(breach.changes.items() <= readings.items() for breach in breaches)
        if otherwise.verdict == "proved" and not is_excepted:
            finding = otherwise
        else:
            finding = same[0] if same else self._in_force(name)
        return Proof(finding, otherwise, breaches, combinations_in(self.setup.choices))

    def in_force(self, name: str) -> Finding:
        """The verdict for the readings in force alone, which is quicker to reach."""
        return self.glue.applied_to({name: self._in_force(name)})[name]

    def _in_force(self, name: str) -> Finding:
        if name in self.setup.rules.waived:
            return waiver(self.setup.rules, name)
        readings = self.setup.readings
        try:
            for board in self.setup.boards:
                any_step = SymbolicStep(board, only(readings), turn=None, any_size=self.any_size)
                for key, obligation in self._open_obligations(name, any_step, "in-force"):
                    if self._solver(obligation).solve() is not None:
                        return self._refute(name, board, readings)
                    self._discharge(key, obligation, [])
        except LimitError as error:
            return self._unknown(str(error))
        return Finding("proved", self._scope, METHOD)

    @property
    def _scope(self) -> str:
        players = ", ".join(str(board.players) for board in self.setup.boards)
        size = self.setup.size
        if not self.any_size:
            return f"{players} players on the {size.size}, any seats"
        pieces = "1 piece" if size.pieces == 1 else f"{size.pieces} pieces"
        features = "".join(f", {feature}" for feature in size.features)
        return (
            f"{players} players of {pieces}, any seats, every track from "
            f"{size.least_stretch * size.corners} cells, every lane that holds the pieces{features}"
        )

    def _unknown(self, note: str) -> Finding:
        return Finding("unknown", self._scope, METHOD, note=note)

    @cached_property
    def _any_steps(self) -> list[SymbolicStep]:
        setup = self.setup
        return [
            SymbolicStep(board, setup.choices, turn=None, any_size=True) for board in setup.boards
        ]

    def _solver(self, obligation: Obligation) -> Solver:
        return Solver(*obligation.assertions, timeout=self.timeout, any_size=self.any_size)

    def _open_obligations(
        self, name: str, any_step: SymbolicStep, kind: str
    ) -> list[tuple[str, Obligation]]:
        """What is left to show, each with its key in `discharged`."""
        if not any_step.takes_in(self.setup.readings):
            raise LimitError("the assumptions of the proofs leave out the game itself")
        suffix = f".{any_step.board.players}-players.{kind}"
        positions = follows_from_range(name, any_step)
        if self._solver(positions).solve() is None:
            self._discharge(positions.name + suffix, positions, [])
            obligations = [steps_are_in_order(name, any_step)]
        else:
            obligations = invariance(name, any_step)
        if name in self.setup.rules.claims:
            obligations += well_formedness(any_step)
        if BOOKKEEPING + suffix not in self._without_exception:
            obligations.append(bookkeeping(any_step))
        return [(obligation.name + suffix, obligation) for obligation in obligations]

    def _discharge(self, key: str, obligation: Obligation, failures: Sequence[_Failure]) -> None:
        if not failures:
            self._without_exception.add(key)
        self.discharged[_as_file_name(key)] = _excepting(obligation, failures, self.setup.rules)

    def _failures(self, name: str) -> Iterator[_Failure]:
        """Leave the readings unknown, and rule out failing sets until the induction holds."""
        choices, base, found = self.setup.choices, self.setup.readings, list[_Failure]()
        for any_step in self._any_steps:
            for key, obligation in self._open_obligations(name, any_step, "admitted"):
                # Bookkeeping serves every invariant, so it must not take on this one's exceptions.
                is_shared = obligation.name.partition(".")[0] in (BOOKKEEPING, "well-formed")
                excepted = [] if is_shared else list(found)
                solver = self._solver(_excepting(obligation, excepted, base.rules))
                while (solution := fewest_changes(solver, base, choices)) is not None:
                    readings = readings_in(solution, base.rules)
                    if readings == base:
                        # Blame is relative to a combination that is sound, so find one.
                        sound = self._nearest_sound(obligation, solver, excepted)
                        if sound is None:
                            yield _Failure({}, readings, any_step.board)
                            return
                        base = sound
                        continue
                    failure = _Failure(readings.differences(base), readings, any_step.board)
                    excepted.append(failure)
                    solver.add(not_(choices.rules.are(failure.changes)))
                    if all(failure.changes != other.changes for other in found):
                        found.append(failure)
                        yield failure
                if is_shared and excepted:
                    key += f".for-{name}"
                self._discharge(key, obligation, excepted)

    def _nearest_sound(
        self, obligation: Obligation, solver: Solver, excepted: Sequence[_Failure]
    ) -> Readings | None:
        """An admitted combination, near the one in force, under which the obligation holds."""
        choices = self.setup.choices
        questions = {reading_number(question).args[0] for question in choices}
        outside = (not_(choices.rules.are(failure.changes)) for failure in excepted)
        candidates = Solver(choices.are_kept, *outside, timeout=self.timeout)
        while (found := fewest_changes(candidates, self.setup.readings, choices)) is not None:
            step = solver.solve(choices.rules.are(readings_in(found, choices.rules)))
            if step is None:
                return readings_in(found, choices.rules)
            # One failing step rules out every combination under which it fails.
            candidates.add(not_(filled_in(all_of(*obligation.assertions), step, but=questions)))
        return None

    def _breach(self, name: str, failure: _Failure) -> Breach:
        finding, always = self._refute(name, failure.board, failure.readings), False
        if example := finding.counterexample:
            with suppress(LimitError):
                always = always_breaks(
                    name, example.replay, failure.changes, self.setup.choices, self.timeout
                )
        return Breach(failure.changes, finding, always)

    def _refute(self, name: str, first: Board, readings: Readings) -> Finding:
        """A failed induction is a refutation only if a real game leads to the failure."""
        boards = [board for board in self.setup.boards if board.players >= first.players]
        try:
            if example := game_that_breaks(name, boards, readings, self.timeout, self.any_size):
                return Finding("refuted", str(example.replay.game.board), METHOD, example)
        except LimitError as error:
            return self._unknown(f"the induction fails, and in the search for a game {error}")
        return self._unknown("the induction fails, but no game was found that reaches the failure")


def _as_file_name(key: str) -> str:
    """A claim's name is the user's text."""
    return re.sub(r"[^a-z0-9.-]|^\.", lambda odd: f"_{ord(odd[0])}_", key)


def _excepting(obligation: Obligation, failures: Sequence[_Failure], rules: Rules) -> Obligation:
    sets = [failure.changes for failure in failures]
    return obligation._replace(
        claim=obligation.claim + "".join(f"\nExcept with {spell(changes)}." for changes in sets),
        assertions=[*obligation.assertions, *(not_(rules.are(changes)) for changes in sets)],
    )
