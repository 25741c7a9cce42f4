"""The search for inductive proofs, and for the readings to blame where there is none."""

import re
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from popcheck.checks.checker.induction import METHOD, InductionChecker, Lemma, Obligation, Rejection
from popcheck.checks.invariants.refutation import always_breaks, game_that_breaks
from popcheck.checks.invariants.sometimes import decide_sometimes
from popcheck.checks.results import (
    Finding,
    Findings,
    LimitError,
    Progress,
    are_one_size,
    bent,
    quietly,
    unfinished,
    waiver,
)
from popcheck.checks.solver.examples import fewest_changes
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT, Solver, filled_in
from popcheck.checks.solver.symbolic_step import readings_in
from popcheck.model import Board, Readings
from popcheck.model.claims import invariant_names, invariants_of, sometimes_names
from popcheck.model.properties import BOOKKEEPING, WELL_FORMED
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import combinations_in, only, spell
from popcheck.model.terms.values import all_of, not_
from popcheck.spec.setup import Setup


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


def unfinished_proofs(setup: Setup) -> dict[str, Proof]:
    def proof(name: str, is_sometimes: bool) -> Proof:
        finding = replace(unfinished(setup.rules, name, setup.size.size), is_sometimes=is_sometimes)
        return Proof(finding, finding, (), combinations_in(setup.choices))

    invariants = {name: proof(name, False) for name in invariant_names(setup.rules)}
    return invariants | {name: proof(name, True) for name in sometimes_names(setup.rules)}


def is_elsewhere(setup: Setup, finding: Finding) -> bool:
    """Whether it is refuted on a board of another size than the setup's."""
    example = finding.counterexample
    return bool(example and not are_one_size(setup.size, example.replay.game.board))


class _Excepted(NamedTuple):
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
    _exceptions: dict[str, list[_Excepted]] = field(default_factory=dict, init=False, repr=False)
    """By lemma, so that those of a lemma which many proofs share are found once."""

    @cached_property
    def _admitted(self) -> InductionChecker:
        setup = self.setup
        return InductionChecker(setup.boards, setup.choices, setup.readings, any_size=True)

    @cached_property
    def _in_force(self) -> InductionChecker:
        setup = self.setup
        return InductionChecker(
            setup.boards, only(setup.readings), setup.readings, any_size=self.any_size
        )

    @property
    def discharged(self) -> dict[str, Obligation]:
        """Every obligation that z3 found to hold, by a name that suits a file."""
        found: dict[str, Obligation] = {}
        for kind, checker in (("admitted", self._admitted), ("in-force", self._in_force)):
            for board, obligation in checker.discharged:
                name = _as_file_name(f"{obligation.name}.{board.players}-players.{kind}")
                found[f"{name}.{len(found)}" if name in found else name] = obligation
        return found

    @property
    def scope(self) -> str:
        return self._in_force.scope

    def proofs_so_far(
        self, prove: Callable[[str], Proof] | None = None
    ) -> Generator[dict[str, Proof], None, None]:
        """A proof for every name each time, at first all unknown."""
        yield (proofs := unfinished_proofs(self.setup))
        for name in invariant_names(self.setup.rules):
            yield (proofs := proofs | {name: (prove or self.prove)(name)})
        yield proofs | self.prove_sometimes()

    def prove_sometimes(self) -> dict[str, Proof]:
        proofs, combinations = {}, combinations_in(self.setup.choices)
        not_asked = self._unknown("it is asked only of the readings in force")
        for name, finding in decide_sometimes(self.setup, self._on_this_size).items():
            is_all = combinations == 1 or finding.verdict == "waived"
            proofs[name] = Proof(finding, finding if is_all else not_asked, (), combinations)
        return proofs

    def _on_this_size(self, setup: Setup) -> Findings:
        self.progress("deciding what can happen")
        prover = Prover(setup, self.timeout, any_size=False)
        return {name: prover.in_force(name) for name in invariants_of(setup.rules)}

    def prove(self, name: str) -> Proof:
        if name in self.setup.rules.waived:
            given_up = waiver(self.setup.rules, name)
            return Proof(given_up, given_up, (), combinations_in(self.setup.choices))
        self.progress(f"proving {name}")
        try:
            otherwise = self._with_exceptions(name)
        except LimitError as error:
            otherwise = self._unknown(str(error))
        by_changes: dict[frozenset[tuple[str, str]], _Excepted] = {}
        for lemma in self._lemmas(name):
            for it in self._exceptions.get(lemma.name, ()):
                by_changes.setdefault(frozenset(it.changes.items()), it)
        failures = by_changes.values()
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
            finding = same[0] if same else self.in_force(name)
        choices = self.setup.choices
        scoped = partial(bent, choices, name)
        breaches = tuple(replace(it, finding=scoped(it.finding)) for it in breaches)
        finding = bent(only(readings), name, finding)
        return Proof(finding, scoped(otherwise), breaches, combinations_in(choices))

    def in_force(self, name: str) -> Finding:
        """The verdict for the readings in force alone, which is quicker to reach."""
        if name in self.setup.rules.waived:
            return waiver(self.setup.rules, name)
        try:
            result = self._check(self._in_force, self._lemmas(name))
        except LimitError as error:
            return self._unknown(str(error))
        if isinstance(result, Finding):
            return result
        return self._refute(name, result.board, self.setup.readings)

    def for_this_size(self, name: str, finding: Finding) -> Finding:
        """A fault on another track or lane gives way to a proof for the setup's own."""
        example = finding.counterexample
        if not (example and is_elsewhere(self.setup, finding)):
            return finding
        own = bent(only(self.setup.readings), name, self._of_this_size.in_force(name))
        note = f"it fails on the {example.replay.game.board.size}, where {example.fault}"
        return replace(own, note=note, fails_elsewhere=True) if own.verdict == "proved" else finding

    @cached_property
    def _of_this_size(self) -> "Prover":
        return Prover(self.setup, self.timeout, any_size=False)

    def _unknown(self, note: str) -> Finding:
        return Finding("unknown", self.scope, METHOD, note=note)

    def _lemmas(self, name: str) -> list[Lemma]:
        """The certificate to try first. Unlike the invariants, a claim may need well-formedness."""
        helpers = [BOOKKEEPING, *([WELL_FORMED] if name in self.setup.rules.claims else [])]
        return [*map(Lemma, helpers), Lemma(name, is_inductive=False)]

    def _check(self, checker: InductionChecker, lemmas: list[Lemma]) -> Finding | Rejection:
        """Induction is the slower way, so the last lemma is made inductive only if it must be."""
        result = checker.check(lemmas, self.timeout)
        if isinstance(result, Rejection) and result.obligation.name.endswith(".positions"):
            lemmas[-1] = lemmas[-1]._replace(is_inductive=True)
            return checker.check(lemmas, self.timeout)
        return result

    def _with_exceptions(self, name: str) -> Finding:
        """Leave the readings unknown, and except failing sets of them until the checker accepts."""
        lemmas = self._lemmas(name)
        while True:
            for index, lemma in enumerate(lemmas):
                sets = tuple(it.changes for it in self._exceptions.get(lemma.name, ()))
                lemmas[index] = lemma._replace(exceptions=sets)
            if any({} in lemma.exceptions for lemma in lemmas):
                return self._unknown("the induction holds under no admitted combination")
            if isinstance(result := self._check(self._admitted, lemmas), Finding):
                return result
            found = self._exceptions.setdefault(lemmas[result.lemma].name, [])
            found.extend(self._failures(result.board, result.obligation))

    def _failures(self, board: Board, obligation: Obligation) -> Iterator[_Excepted]:
        """Sets of readings without which the obligation holds, the smallest first."""
        choices, base = self.setup.choices, self.setup.readings
        solver = obligation.solver(self.timeout, any_size=True)
        is_first = True
        while (solution := fewest_changes(solver, base, choices, is_likely=is_first)) is not None:
            is_first = False
            readings = readings_in(solution, base.rules)
            if readings != base:
                solver.add(not_(choices.rules.are(changes := readings.differences(base))))
                yield _Excepted(changes, readings, board)
            # Blame is relative to a combination that is sound, so find one.
            elif (sound := self._nearest_sound(obligation, solver)) is not None:
                base = sound
            else:
                yield _Excepted({}, readings, board)
                return

    def _nearest_sound(self, obligation: Obligation, solver: Solver) -> Readings | None:
        """An admitted combination, near the one in force, under which the obligation holds."""
        choices = self.setup.choices
        questions = {reading_number(question).name for question in choices}
        outside = (not_(choices.rules.are(changes)) for changes in obligation.exceptions)
        candidates = Solver(choices.are_kept, *outside, timeout=self.timeout)
        while (found := fewest_changes(candidates, self.setup.readings, choices)) is not None:
            step = solver.solve(choices.rules.are(readings_in(found, choices.rules)))
            if step is None:
                return readings_in(found, choices.rules)
            # One failing step rules out every combination under which it fails.
            candidates.add(not_(filled_in(all_of(*obligation.assertions), step, but=questions)))
        return None

    def breach_again(self, name: str, earlier: Breach) -> Breach:
        """The same changes, with a game under the readings that are now in force."""
        readings = self.setup.readings.replace(earlier.changes)
        failure = _Excepted(earlier.changes, readings, self.setup.boards[0])
        if earlier.always:
            found = replace(earlier, finding=self._refute(name, failure.board, readings))
        else:
            found = self._breach(name, failure)
        return replace(found, finding=bent(self.setup.choices, name, found.finding))

    def _breach(self, name: str, failure: _Excepted) -> Breach:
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
