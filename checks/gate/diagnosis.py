"""From faults to failures, each with the fewest pieces that show it when asked afresh."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from itertools import combinations, islice

from popcheck.checks.gate.cases.determinism import DeterminismCheck
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.via import write_via
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.consistency import Contradiction
from popcheck.checks.gate.judge.differences import difference
from popcheck.checks.gate.judge.faults import Fault, faults_in, symptoms_in
from popcheck.checks.gate.judge.fewest_faults import drop_parts_of_faults
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee, pieces_in_play, simplicity
from popcheck.checks.gate.protocol.link import EngineError
from popcheck.checks.gate.results import Blame, Conflict, EngineFailure, Exhibit
from popcheck.checks.gate.skips import covering
from popcheck.checks.routes.search import with_pieces_out
from popcheck.model import YARD, Game, Position, Step
from popcheck.model.position import BLANK

MOST_FAULTS = 12
_STARTING_POINTS = 3
_MOST_SUBSETS = 100
_CASES_TO_CHOOSE_FROM = 30
ShowsIt = Callable[[Case], bool]


def exhibit_of(referee: Referee, case: Case, *, with_via: bool = True) -> Exhibit:
    game, state = Game(case.board, referee.readings), referee.states(case)[0]
    expected = tuple(play.outcome for play in game.explain(state, case.pop).plays)
    return Exhibit(
        game, state, case.pop, expected, case.answer, write_via(case) if with_via else ""
    )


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
        game, state, case.pop, tuple(referee.expected(case)), case.answer, write_via(case)
    )


class Diagnosis:
    """With no `driver`, the engine cannot be asked any more, and nothing is shrunk."""

    def __init__(self, inference: Inference, driver: Driver | None) -> None:
        drop_parts_of_faults(inference)
        self._inference, self._driver, self._fit = inference, driver, inference.referee
        self._contradiction: Contradiction | None = None

    def failures(self) -> tuple[EngineFailure, ...]:
        departures = (self._departure(q, r) for q, r in self._inference.departures.items())
        found = (*filter(None, departures), *self._faults())
        return (inconsistency(self._fit, self._contradiction),) if self._contradiction else found

    def _departure(self, question: str, reading: str) -> EngineFailure | None:
        right = self._fit.changed({question: self._inference.defaults[question]})

        board = self._inference.cases[0].board
        usual, given = (it.game_on(board).opening() for it in (right, self._fit))
        if given != usual:
            exhibit = Exhibit(Game(board, right.readings), given, 0, (usual,), (given,))
            blame = Blame("entry", "the pieces are set up otherwise", question)
            return EngineFailure(blame, exhibit, (question, reading), rerun="run")

        def shows_it(case: Case) -> bool:
            return not right.fits(case) and self._fit.fits(case) and right.is_live(case)

        cases = list(islice(filter(shows_it, self._inference.cases), _CASES_TO_CHOOSE_FROM))
        if not cases:
            return None
        case = self._smallest(cases, shows_it)
        found = blame_for(right, case)._replace(topic=question)
        return EngineFailure(found, exhibit_of(right, case), (question, reading))

    def _faults(self) -> list[EngineFailure]:
        """A failure for each fault that no allowed readings can excuse.

        A fault can mislead the best fit, and then right answers are among its mismatches too.
        """
        blamed, excused = list[EngineFailure](), list[EngineFailure]()
        places: dict[Hashable, int] = {}
        for fault in faults_in(self._fit, self._inference.mismatches, self._inference.cases):
            if len(blamed) == MOST_FAULTS or not (failure := self._failure(fault)):
                continue
            case, found = failure
            # A rule that is broken on the track is often broken on the way into the lane too.
            clause = fault.key[1:], found.blame.topic, found.shared.get("seat")
            place = places.get(clause, places.get(fault.kin))
            if clause not in places and not found.conflict and self._inference.can_excuse(case):
                excused.append(found)
            elif place is not None:
                blamed[place] = _joined(blamed[place], found, is_news=clause not in places)
            else:
                places[fault.kin] = len(blamed)
                if found.blame.topic and found.shared.keys() <= {"seat"}:
                    places[clause] = len(blamed)
                blamed.append(found)
        return blamed or excused[:1]

    def _failure(self, fault: Fault) -> tuple[Case, EngineFailure] | None:
        alike = [
            it for it in (*fault.findings, *fault.side_effects) if it.symptom.kind == fault.key[0]
        ]
        fit, symptoms = self._fit, {finding.symptom for finding in fault.findings}
        narrow = fault.traits.keys() & {"seat", "pop"}
        ours = {symptom[:4] if narrow else symptom[:2] for symptom in symptoms}

        def shows_it(case: Case) -> bool:
            found = () if fit.fits(case) else symptoms_in(fit, [case])
            return any((symptom[:4] if narrow else symptom[:2]) in ours for symptom in found)

        live = filter(fit.is_live, sorted(fault.cases, key=simplicity))
        if not (cases := list(islice(live, _STARTING_POINTS))):
            return None
        case = self._smallest(cases, shows_it)
        if simpler := [c for it in alike for c in it.cases if simplicity(c) < simplicity(case)]:
            case = next(filter(fit.is_live, sorted(simpler, key=simplicity)), case)
        # A wrong winner is "excused" only by readings that number the lane differently.
        conflict = None if difference(fit, case).sort == "winner" else self._conflict(case)
        shared: dict[str, int | str] = {**fault.traits}
        if fault.rules and not shared.keys() - {"seat"}:
            shared["rule"] = min(fault.rules, key=lambda rule: (rule == "advance", rule))
        skip = covering(fit, shared, fault.all_cases)
        blame, exhibit = blame_for(fit, case), exhibit_of(fit, case)
        return case, EngineFailure(
            blame, exhibit, None, conflict, len(fault.all_cases), shared, skip
        )

    def _conflict(self, case: Case) -> Conflict | None:
        """An allowed reading that would excuse this answer, with an answer that rules it out."""
        fit, cases = self._fit, self._inference.cases
        for question, rival in fit.neighbours_that_fit(case, self._inference.allowed):
            against = (c for c in cases if not rival.fits(c) and fit.fits(c) and fit.is_live(c))
            if found := list(islice(against, _CASES_TO_CHOOSE_FROM)):
                exhibit = exhibit_of(fit, min(found, key=simplicity))
                return Conflict(question, rival.readings[question], exhibit)
        return None

    def _smallest(self, cases: list[Case], shows_it: ShowsIt) -> Case:
        starts = sorted(cases, key=simplicity)[:_STARTING_POINTS]
        if self._driver and not self._contradiction:
            try:
                self._contradiction = DeterminismCheck(self._driver, self._inference).check(
                    starts[0]
                )
                with self._driver.off_the_record():
                    shrunk = [self._shrunk(self._driver, case, shows_it) for case in starts]
                return min(shrunk, key=simplicity)
            except EngineError:
                self._driver = None
        return starts[0]

    def _shrunk(self, driver: Driver, case: Case, shows_it: ShowsIt) -> Case:
        def first_showing(positions: Iterator[Position]) -> Case | None:
            asked = (self._ask_afresh(driver, case, position) for position in positions)
            return next((again for again in asked if again and shows_it(again)), None)

        state = self._fit.states(case)[0]
        best = None
        while smaller := first_showing(_with_pieces(state, pieces_in_play(state) - 1)):
            best, state = smaller, self._fit.states(smaller)[0]
        # Two pieces may be removable together although neither is alone.
        fewer = (p for n in range(pieces_in_play(state) - 1) for p in _with_pieces(state, n))
        # Asked afresh, the case itself comes with a short way to it.
        found = first_showing(islice(fewer, _MOST_SUBSETS)) or best or first_showing(iter([state]))
        return found or case

    def _ask_afresh(self, driver: Driver, case: Case, position: Position) -> Case | None:
        if driver.can_jump and position.memory == BLANK:
            if driver.route_to(case.board, position) is not None:
                return driver.jump(case.board, [Step(position, case.pop)])[0]
        elif driver.walk_to(case.board, position):
            return driver.ask([case.pop])[0]
        return None


def _joined(failure: EngineFailure, other: EngineFailure, *, is_news: bool) -> EngineFailure:
    """Two failures as one, keeping only the traits and the skip that both have."""
    return replace(
        failure,
        wrong_answers=failure.wrong_answers + other.wrong_answers,
        shared={name: it for name, it in failure.shared.items() if other.shared.get(name) == it},
        skip=failure.skip if failure.skip == other.skip else "",
        also=(*failure.also, other) if is_news else failure.also,
    )


def _with_pieces(position: Position, amount: int) -> Iterator[Position]:
    """The position with all but this many pieces put back in their yards, in every way."""
    out = [(player, p) for player, own in enumerate(position.pieces) for p in own if p != YARD]
    for kept in dict.fromkeys(combinations(out, amount)) if amount >= 0 else ():
        stay = ([at for owner, at in kept if owner == p] for p in range(len(position.pieces)))
        yield position._replace(pieces=with_pieces_out(stay, len(position.pieces[0])))
