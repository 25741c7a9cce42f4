"""From wrong answers to failures: fit the game, test each fault, and shrink its case."""

from collections.abc import Callable, Hashable, Iterator, Sized
from dataclasses import replace
from itertools import islice
from typing import Any

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.via import write_via
from popcheck.checks.gate.experiments import Experiments
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.consistency import Contradiction
from popcheck.checks.gate.judge.counter_cases import (
    contrast_of_seats,
    differs_by_seat,
    shared_by,
    traits_of,
)
from popcheck.checks.gate.judge.differences import AnswerDiff, difference, differences
from popcheck.checks.gate.judge.evidence import (
    Evidence,
    indices_in,
    sample,
    symptom_of,
    symptoms_in,
)
from popcheck.checks.gate.judge.faults import Fault, faults_in, wrong_move
from popcheck.checks.gate.judge.features import TRAITS, Feature, words_for
from popcheck.checks.gate.judge.fitting import marks_in_force, refit
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.miscounts import counters_in_force, miscounted
from popcheck.checks.gate.judge.referee import Case, Referee, simplicity
from popcheck.checks.gate.protocol.lines import quote
from popcheck.checks.gate.results import Blame, Conflict, EngineFailure, Exhibit, Miscount, Pattern
from popcheck.model import Game
from popcheck.model.notation import write_progress

MOST_FAULTS = 12
_SAMPLE, _ROUNDS_OF_EXPERIMENTS = 8000, 3
_CASES_TO_CHOOSE_FROM = 30
_EXACT = 0.9


def exhibit_of(referee: Referee, case: Case, *, with_via: bool = True) -> Exhibit:
    game, state = Game(referee.board_for(case.board), referee.readings), referee.states(case)[0]
    expected = tuple(play.outcome for play in game.explain(state, case.pop).plays)
    via = write_via(case) if with_via else ""
    return Exhibit(game, state, case.pop, expected, case.answer, via, case.sent)


def inconsistency(referee: Referee, found: Contradiction) -> EngineFailure:
    case, other, played = found
    problem = "the engine gives two different answers to one question"
    if played:
        word = referee.game_on(case.board).word
        problem = f"`choose` does not play the outcome that it names, {word(case.position)}: the "
        problem += f"answers after it are those for {word(played)}"
    elif referee.fits(case):
        case, other = other, case
    first, second = (_bare_exhibit(referee, it) for it in (case, other))
    return EngineFailure(
        Blame("inconsistent", problem, ""), first, other=second, rerun="case" if played else ""
    )


def _bare_exhibit(referee: Referee, case: Case) -> Exhibit:
    """An exhibit that skips validation, since an inconsistent engine's readings are in doubt."""
    game, state = Game(case.board, referee.readings), referee.states(case)[0]
    return Exhibit(
        game,
        state,
        case.pop,
        tuple(referee.expected(case)),
        case.answer,
        write_via(case),
        case.sent,
    )


def _failures_to_count(referee: Referee, found: dict[Case, Miscount]) -> Iterator[EngineFailure]:
    """One for each counter, with a case that is soon reached from the opening."""
    for counter, topic in counters_in_force(referee).items():
        if cases := [case for case, it in found.items() if it.counter == counter]:
            case = min(cases[:_CASES_TO_CHOOSE_FROM], key=lambda it: len(it.history))
            (position, pop), _, given, right = found[case]
            problem = (
                f"after {referee.game_on(case.board).word(position)} with pop {pop}, the engine "
                f"gives {counter}={quote(given)}, in place of {quote(right)}; so later "
            )
            blame = blame_for(referee, case)
            yield EngineFailure(
                Blame(blame.kind, problem + blame.problem, topic),
                exhibit_of(referee, case),
                wrong_answers=len(cases),
                miscount=found[case],
            )


class Diagnosis:
    """With no `driver`, the engine cannot be asked any more, and nothing is shrunk or varied."""

    def __init__(self, inference: Inference, driver: Driver | None) -> None:
        self._inference, self._experiments = inference, Experiments(inference, driver)

    @property
    def _fit(self) -> Referee:
        return self._inference.referee

    def failures(self) -> tuple[EngineFailure, ...]:
        inference = self._inference
        refit(inference, boards=True)
        referee, miscounts = miscounted(inference)
        if not miscounts:
            return self._faults()
        # They depend on the way to a position, so no condition on it would describe them.
        inference.cases[:] = (case for case in inference.cases if case not in miscounts)
        inference.telling = [case for case in inference.telling if case not in miscounts]
        inference.adopt(referee)
        try:
            others = self._faults()
        finally:
            inference.cases += miscounts
            inference.adopt(inference.referee)
        if self._experiments.contradiction:
            return others
        return (*others, *_failures_to_count(referee, miscounts))

    def _faults(self) -> tuple[EngineFailure, ...]:
        inference, experiments = self._inference, self._experiments
        self._test_the_marks()
        if inference.mismatches:
            # A run stops telling readings apart at its first fault.
            experiments.tell_readings_apart(inference.cases[:: 1 + len(inference.cases) // _SAMPLE])
        if not set(experiments.cases).isdisjoint(inference.mismatches):
            refit(inference, boards=True, keep=experiments.cases)
        # What the experiments show may split a fault, join two, or refute a reading or a mark.
        for round_number in range(_ROUNDS_OF_EXPERIMENTS + 1):
            survey = _Survey(inference, experiments)
            if round_number == _ROUNDS_OF_EXPERIMENTS or not survey.experiment():
                break
            if not round_number:
                refit(inference, boards=True, keep=experiments.cases)
        found = (*self._settings(), *survey.failures())
        if experiments.contradiction:
            return (inconsistency(self._fit, experiments.contradiction),)
        return found

    def _test_the_marks(self) -> None:
        """Vary the answers that new marks rest on, which a slip on one cell would give too."""
        fit, inference = self._fit, self._inference
        board = inference.cases[0].board if inference.cases else None
        if (
            not (fit.size and board)
            or fit.size.track != board.track
            or fit.size.marks == board.marks
        ):
            return
        told, witnesses = fit.on(None), dict[int, Case]()

        def shows_it(case: Case) -> bool:
            return not told.fits(case) and fit.fits(case)

        for case in sorted(filter(shows_it, inference.telling), key=simplicity):
            if (origin := difference(told, case).origin) is not None:
                witnesses.setdefault((origin + case.pop) % fit.size.stretch, case)
        for case in witnesses.values():
            self._experiments.vary(case, difference(told, case).origin, shows_it)

    def _settings(self) -> Iterator[EngineFailure]:
        """A failure for each size, mark and reading of the best fit that is not allowed."""
        fit, inference = self._fit, self._inference
        if not inference.cases:
            return
        told = inference.cases[0].board
        size = fit.board_for(told)
        marks = {
            name: list(cells)
            for name, cells in size.marks
            if name in marks_in_force(fit.readings) and (name, cells) not in told.marks
        }
        if (size.track, size.lane) != (told.track, told.lane):
            sizes = {name: getattr(size, name) for name in ("track", "lane")}
            changes: dict[str, Any] = {k: v for k, v in sizes.items() if v != getattr(told, k)}
            kept = {
                name: list(cells) for name, cells in size.marks if (name, cells) not in told.marks
            }
            marks = {}
            yield from self._setting(fit.on(None), "", changes | ({"marks": kept} if kept else {}))
        for question, reading in inference.departures.items():
            right = fit.changed({question: inference.defaults[question]})
            own = {m: marks.pop(m) for m in sorted(marks.keys() - marks_in_force(right.readings))}
            found = self._setting(right, question, {"marks": own} if own else {})
            yield from (replace(failure, follows=(question, reading)) for failure in found)
        for name, cells in marks.items():
            right = fit.on(size.resized(marks={name: dict(told.marks).get(name, ())}))
            yield from self._setting(right, "", {"marks": {name: cells}})

    def _setting(
        self, right: Referee, topic: str, board: dict[str, Any]
    ) -> Iterator[EngineFailure]:
        """The failure of an answer that fits, but not by this referee, if there is one."""
        fit, told = self._fit, self._inference.cases[0].board
        usual, given = (it.game_on(told).opening() for it in (right, fit))
        if given != usual:
            exhibit = Exhibit(Game(told, right.readings), given, 0, (usual,), (given,))
            blame = Blame("entry", "the pieces are set up otherwise", topic)
            yield EngineFailure(blame, exhibit, rerun="run")
            return

        def shows_it(case: Case) -> bool:
            return not right.fits(case) and fit.fits(case) and right.is_live(case)

        def is_nearer(case: Case) -> bool:
            return right.expected(case) != fit.expected(case) and right.is_live(case)

        # Where another fault spoils every answer, the setting still explains a part of some.
        for test, cases in (
            (shows_it, self._inference.cases),
            (is_nearer, self._inference.mismatches),
        ):
            if found := list(islice(filter(test, cases), _CASES_TO_CHOOSE_FROM)):
                wrong = [case for case in found if not right.fits(case)]
                if wrong:
                    case = self._experiments.smallest(wrong, shows_it)
                    blame = blame_for(right, case)
                    blame = blame._replace(topic=topic or blame.topic)
                    yield EngineFailure(blame, exhibit_of(right, case), board=board)
                    return


class _Survey:
    """The faults of the best fit, in the answers so far."""

    def __init__(self, inference: Inference, experiments: Experiments) -> None:
        self._inference, self._experiments, self._fit = inference, experiments, inference.referee
        self._symptoms = symptoms_in(self._fit, inference.mismatches)
        cases = sample(inference, self._symptoms, _SAMPLE, experiments.cases)
        self._evidence = Evidence(self._fit, cases)
        self._findings = self._evidence.findings(self._fit)
        self._faults = faults_in(self._evidence, self._findings)[:MOST_FAULTS]

    def experiment(self) -> bool:
        """Shrink and vary a case of each untested fault. Returns whether there was one."""
        experiments, before = self._experiments, len(self._experiments.cases)
        for fault in self._faults:
            cases, shows_it = self._cases_of(fault), self._shows(fault)
            if cases and cases[0] not in experiments.varied:
                case = experiments.smallest(cases, shows_it)
                experiments.vary(case, self._difference(fault, case).origin, shows_it)
        return len(experiments.cases) > before

    def failures(self) -> list[EngineFailure]:
        failures, places = list[EngineFailure](), dict[Hashable, int]()
        for fault in self._faults:
            if failure := self._failure(fault):
                keys = list(self._kinship(fault, failure))
                if (place := next((places[k] for k in keys if k in places), None)) is not None:
                    failures[place] = _joined(failures[place], failure)
                else:
                    places |= dict.fromkeys(keys, len(failures))
                    failures.append(failure)
        return failures

    def _kinship(self, fault: Fault, failure: EngineFailure) -> Iterator[Hashable]:
        """Keys that two faults share only if one slip is the likely cause of both."""
        blame, shared = failure.blame, failure.shared
        seat, move = shared.get("seat"), wrong_move(fault, self._findings)
        if blame.topic and shared.keys() <= {"seat"}:
            # A rule that is broken on the track is often broken on the way into the lane too.
            yield fault.sort, blame.rule, blame.topic, seat, move
        for name in shared.keys() & {"origin", "target"} if fault.sort == "misplaced" else ():
            # A cell that is numbered wrongly upsets the moves to it, and those from it.
            yield seat, shared[name]

    def _cases_of(self, fault: Fault) -> list[Case]:
        """Those that were shrunk and varied, and then its simplest cases."""
        cases = dict.fromkeys(self._evidence.rows[row][0] for row in indices_in(fault.rows))
        varied = self._experiments.varied
        ordered = sorted(
            cases,
            key=lambda case: (
                case not in varied,
                simplicity(case),
                sum(map(sum, case.position.pieces)),
            ),
        )
        return list(islice(filter(self._fit.is_live, ordered), _CASES_TO_CHOOSE_FROM))

    def _shows(self, fault: Fault) -> Callable[[Case], bool]:
        def shows_it(case: Case) -> bool:
            if self._fit.fits(case):
                return False
            alone = Evidence(self._fit, [case])
            rows = [r for r, it in alone.findings(self._fit).wrong.items() if it.sort == fault.sort]
            kept = [alone.having_any(k, it) for k, it in fault.condition.items() if k in TRAITS]
            return any(all(it >> row & 1 for it in kept) for row in rows)

        return shows_it

    def _difference(self, fault: Fault, case: Case) -> AnswerDiff:
        rows = indices_in(fault.rows & self._evidence.rows_of([case]))
        if rows:
            return self._findings.wrong[rows[0]]
        return next(it for it in differences(self._fit, case) if it.sort == fault.sort)

    def _example(self, fault: Fault) -> tuple[Case, EngineFailure] | None:
        for case in self._cases_of(fault)[:1]:
            blame = blame_for(self._fit, case, self._difference(fault, case))
            return case, EngineFailure(blame, exhibit_of(self._fit, case))
        return None

    def _failure(self, fault: Fault) -> EngineFailure | None:
        if not (example := self._example(fault)):
            return None
        (case, failure), evidence, varied = example, self._evidence, self._experiments.varied
        own = [evidence.rows[row][0] for row in indices_in(fault.rows)]
        made = evidence.rows_of(it for wrong in own for it in varied.get(wrong, ()))
        traits, shared = traits_of(evidence, fault, made), shared_by(evidence, fault)
        situation = {k: shared[k] for k in fault.condition if k in shared and k not in TRAITS}
        lists = {name: values for name, values in fault.condition.items() if len(values) > 1}
        condition = {name: [it] for name, it in (traits | situation).items()} | lists
        said = "enters" if failure.blame.kind == "entry" else ""
        parts = (fault, *fault.side_effects)
        cases = dict(evidence.rows[row] for it in parts for row in indices_in(it.rows))
        pattern = Pattern(fault.sort, condition, wrong_move(fault, self._findings), cases)
        effects = {it.sort: it for it in reversed(fault.side_effects) if fault.sort != "misplaced"}
        is_by_seat = differs_by_seat(evidence, fault, traits, made)
        return replace(
            failure,
            # A wrong winner is "excused" only by readings that number the lane differently.
            conflict=None if fault.sort == "winner" else self._conflict(case),
            wrong_answers=self._extent(fault, cases),
            shared=traits,
            also=tuple(it[1] for it in map(self._example, effects.values()) if it),
            when=tuple(words_for(Feature(*it)) for it in situation.items() if it[0] != said),
            differs_by_seat=is_by_seat,
            contrast=self._contrast(fault, case) if is_by_seat else None,
            pattern=pattern if self._precision(fault, condition) >= _EXACT else None,
        )

    def _contrast(self, fault: Fault, shown: Case) -> tuple[Exhibit, Exhibit] | None:
        pair = contrast_of_seats(self._evidence, fault, shown)
        if not (pair and all(map(self._fit.is_live, pair))):
            return None
        wrong, right = (exhibit_of(self._fit, it, with_via=False) for it in pair)
        return wrong, right

    def _extent(self, fault: Fault, cases: Sized) -> int:
        """Its wrong answers, with those outside the sample that have the same symptom as one."""
        rows = (row for it in (fault, *fault.side_effects) for row in indices_in(it.rows))
        symptoms = {symptom_of(self._evidence.rows[r][0], self._findings.wrong[r]) for r in rows}
        return max(
            len(cases), len({case for it in symptoms for case in self._symptoms.get(it, ())})
        )

    def _precision(self, fault: Fault, condition: dict[str, list[int]]) -> float:
        scope = -1
        for name, values in condition.items():
            scope &= self._evidence.having_any(name, values)
        return replace(fault, scope=scope).precision

    def _conflict(self, case: Case) -> Conflict | None:
        """An allowed reading that would excuse this answer, with an answer that rules it out."""
        fit, cases = self._fit, self._inference.cases
        for question, rival in fit.neighbours_that_fit(case, self._inference.allowed):
            against = (c for c in cases if not rival.fits(c) and fit.fits(c) and fit.is_live(c))
            if found := list(islice(against, _CASES_TO_CHOOSE_FROM)):
                exhibit = exhibit_of(fit, min(found, key=simplicity))
                return Conflict(question, rival.readings[question], exhibit)
        return None


def _joined(failure: EngineFailure, other: EngineFailure) -> EngineFailure:
    """Two failures as one, keeping only what is true of both."""
    when = tuple(it for it in failure.when if it in other.when)
    places = ({it.shared.get(name) for name in ("origin", "target")} for it in (failure, other))
    for place in set.intersection(*places) - {None}:
        word = write_progress(place or 0, failure.exhibit.game.lane_start)
        when += (f"a move starts or ends on {word}",)
    is_news = (failure.shared, failure.blame.topic) != (other.shared, other.blame.topic)
    return replace(
        failure,
        wrong_answers=failure.wrong_answers + other.wrong_answers,
        shared={name: it for name, it in failure.shared.items() if other.shared.get(name) == it},
        when=when,
        differs_by_seat=failure.differs_by_seat or other.differs_by_seat,
        contrast=failure.contrast or other.contrast,
        pattern=None,
        also=(*failure.also, other) if is_news else failure.also,
    )
