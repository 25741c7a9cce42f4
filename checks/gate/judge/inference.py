"""Which combinations of readings explain the answers so far.

One candidate is compared with every answer. When it fails, z3 proposes the next from the few
cases that have refuted a proposal, and the proposal is again compared with every answer. So z3
is trusted to say that no combination is left, and never that one fits.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from popcheck.checks.gate.judge.formulas import explains
from popcheck.checks.gate.judge.referee import Case, Referee, picks_among_victims
from popcheck.checks.gate.seatings import game_on
from popcheck.checks.solver.any_step import reading_is, readings_are, readings_in, readings_within
from popcheck.checks.solver.smt import Solver
from popcheck.model import QUESTIONS, Readings
from popcheck.model.rules.readings import Choices
from popcheck.model.terms.values import Bool, count, no, pick, total
from popcheck.spec.setup import Setup

MOST_DEPARTURES = 8
_LOOK_AHEAD = 300
# Passing at will excuses any move that a picking engine fails to make, so it is tried last.
_COST_OF_PASSING = 4


def allowed_readings(setup: Setup) -> dict[str, tuple[str, ...]]:
    """The admitted readings, or the one that is pinned; the default first."""
    pins = setup.overrides
    return {q: (pins[q],) if q in pins else setup.admitted(q) for q in QUESTIONS}


class Inference:
    def __init__(self, allowed: Choices, complete: bool) -> None:
        self.allowed = allowed
        self.defaults = Readings({question: among[0] for question, among in allowed.items()})
        self.referee = Referee(self.defaults, complete)
        """The candidate. It departs from the allowed readings only if it has to."""
        self.cases: list[Case] = []
        self.misfits: list[Case] = []
        """The answers that the candidate does not explain, once no combination explains all."""
        self.failed_at: int | None = None
        """How many answers it took to rule out every allowed combination."""
        self._lessons = self._departures = self._distance = 0
        self._excluded: set[tuple[str, str]] = set()

    @property
    def departures(self) -> dict[str, str]:
        return {q: r for q, r in self.referee.readings.items() if r not in self.allowed[q]}

    def observe(self, case: Case) -> None:
        fits = self.referee.fits(case)
        if not fits and self._is_the_engines_choice(case):
            return
        self.cases.append(case)
        if fits:
            return
        revised = None if self.misfits else self._revised(case)
        if revised:
            self.referee = revised
        else:
            self.misfits.append(case)
        if self.failed_at is None and (self.misfits or self.departures):
            self.failed_at = len(self.cases)

    def _is_the_engines_choice(self, case: Case) -> bool:
        """The model has to say which piece of a stack is taken, but no rulebook does."""
        readings = self.referee.readings
        return (
            "one" in self.allowed["stack-capture"]
            and readings["own-landing"] == "stack"
            and picks_among_victims(case, game_on(case.board, readings).lane_start)
        )

    def rival(self, question: str, reading: str) -> Referee | None:
        """A combination with this reading that explains every answer, if there is one."""
        if (question, reading) in self._excluded:
            return None
        nearest = self.referee.changed({question: reading})
        if self._survives(nearest):
            return nearest
        found = self._search(self._within_scope, reading_is(question, reading))
        if found is None:
            self._excluded.add((question, reading))
        return found

    def unsettled(self) -> list[tuple[str, str]]:
        """The allowed readings, other than the candidate's, that are not yet ruled out."""
        chosen, departed = self.referee.readings, self.departures
        return [
            (question, reading)
            for question, among in self.allowed.items()
            for reading in among
            if question not in departed
            and reading != chosen[question]
            and (question, reading) not in self._excluded
        ]

    def consistent_readings(self) -> dict[str, tuple[str, ...]]:
        """For each question, the readings of the combinations that explain every answer."""
        if self.misfits:
            return dict.fromkeys(QUESTIONS, ())
        found = set(self.referee.readings.items())
        while waiting := [pair for pair in self.unsettled() if pair not in found]:
            # A rival that survives costs a pass over every answer, so try many readings in one.
            rival: Referee | None = self.referee.changed(dict(waiting))
            if rival and not self._survives(rival):
                rival = self.rival(*waiting[0])
            found.update(rival.readings.items() if rival else ())
        return {q: tuple(r for r in among if (q, r) in found) for q, among in QUESTIONS.items()}

    def combinations(self) -> Iterator[Readings]:
        """Every allowed combination that explains all answers: the candidate, then near ones."""
        yield self.referee.readings
        others = [no(readings_are(self.referee.readings))]
        changes = count(no(reading_is(q, r)) for q, r in self.referee.readings.items())
        for most in (1, len(QUESTIONS)):
            while found := self._search(self._within_scope, changes <= most, *others):
                others.append(no(readings_are(found.readings)))
                yield found.readings

    def can_excuse(self, case: Case) -> bool:
        """Whether this answer, taken alone, is right under some allowed or followed readings."""
        followed = self.referee.readings
        choices = {
            q: tuple(dict.fromkeys((*among, followed[q]))) for q, among in self.allowed.items()
        }
        condition = explains(case, choices, self.referee.complete, "memory")
        return Solver(readings_within(choices), condition).solve() is not None

    @cached_property
    def _solver(self) -> Solver:
        return Solver(readings_within(QUESTIONS))

    @property
    def _within_scope(self) -> Bool:
        return readings_within({**self.allowed, **{q: (r,) for q, r in self.departures.items()}})

    def _learn(self, case: Case) -> None:
        self._lessons += 1
        self._solver.add(explains(case, QUESTIONS, self.referee.complete, f"memory{self._lessons}"))

    def _survives(self, rival: Referee) -> bool:
        cases = iter(self.cases)
        misfit = rival.first_misfit(cases)
        if misfit is None:
            return True
        if misfit.earlier_in_turn:
            # The first step of a turn needs no memory, and makes a far smaller formula.
            nearby = (case for case in islice(cases, _LOOK_AHEAD) if not case.earlier_in_turn)
            misfit = rival.first_misfit(nearby) or misfit
        self._learn(misfit)
        self._solver.add(no(readings_are(rival.readings)))
        return False

    def _search(self, *conditions: Bool) -> Referee | None:
        while (solution := self._solver.solve(*conditions)) is not None:
            proposal = Referee(readings_in(solution), self.referee.complete)
            if self._survives(proposal):
                return proposal
        return None

    def _revised(self, misfit: Case) -> Referee | None:
        """The combination with the fewest departures, and then the nearest to the defaults."""
        self._learn(misfit)
        outside = count(no(readings_within({q: among})) for q, among in self.allowed.items())
        distance = total(
            pick(reading_is(q, r), 0, _cost_of_changing(q, self.defaults))
            for q, r in self.defaults.items()
        )
        # More answers never make a nearer combination fit, so both bounds only grow.
        while self._departures <= MOST_DEPARTURES:
            few = outside <= self._departures
            while self._solver.solve(few) is not None:
                if found := self._search(few, distance <= self._distance):
                    if self._departures:
                        self._excluded.clear()
                    return found
                self._distance += 1
            if self._solver.solve() is None:
                break
            self._departures, self._distance = self._departures + 1, 0
        return None


def _cost_of_changing(question: str, defaults: Mapping[str, str]) -> int:
    return _COST_OF_PASSING if (question, defaults[question]) == ("obligation", "must-move") else 1
