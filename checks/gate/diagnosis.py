"""From many wrong answers to a few failures, each with the fewest pieces that show it."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, islice

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.rewind import route_to
from popcheck.checks.gate.cases.via import write_via
from popcheck.checks.gate.judge.blame import blame_for, by_kind
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee, pieces_in_play, simplicity
from popcheck.checks.gate.protocol.link import EngineError
from popcheck.checks.gate.results import Conflict, Exhibit, Failure
from popcheck.model import YARD, Game, Position, Step
from popcheck.model.position import BLANK

_MOST_BLAMED = 200
_STARTING_POINTS = 3
_SUSPECTS_PER_KIND = 4
_MOST_SUBSETS = 200
_CONFLICTS_TO_CHOOSE_FROM = 30


def exhibit_of(referee: Referee, case: Case, *, with_via: bool = True) -> Exhibit:
    game, state = Game(case.board, referee.readings), referee.states(case)[0]
    expected = tuple(play.outcome for play in game.explain(state, case.pop).plays)
    return Exhibit(
        game, state, case.pop, expected, case.answer, write_via(case) if with_via else ""
    )


class Diagnosis:
    """With no `driver`, the engine cannot be asked any more, and nothing is shrunk."""

    def __init__(self, inference: Inference, driver: Driver | None) -> None:
        self._inference, self._driver, self._fit = inference, driver, inference.referee

    def failures(self) -> tuple[Failure, ...]:
        departures = (self._departure(q, r) for q, r in self._inference.departures.items())
        return (*filter(None, departures), *self._faults())

    def _departure(self, question: str, reading: str) -> Failure | None:
        right = self._fit.changed({question: self._inference.defaults[question]})

        def shows_it(case: Case) -> bool:
            return not right.fits(case) and self._fit.fits(case) and right.is_live(case)

        cases = list(filter(shows_it, self._inference.cases))
        if not cases:
            return None
        case = self._smallest(cases, shows_it)
        found = blame_for(right, case)._replace(topic=question)
        return Failure(found, exhibit_of(right, case), (question, reading))

    def _faults(self) -> Iterator[Failure]:
        """Answers that no fair reading excuses; failing those, one that contradicts another.

        A fault can mislead the best fit, and then right answers are among its misfits too.
        """
        fit, can_excuse = self._fit, cache(self._inference.can_excuse)
        found = by_kind(fit, self._inference.misfits, _MOST_BLAMED)
        kinds = dict(sorted(found.items(), key=lambda item: -len(item[1])))

        def is_inexcusable(case: Case) -> bool:
            return not fit.fits(case) and not can_excuse(case)

        certain: dict[str, Case] = {}
        for cases in kinds.values():
            if sure := list(islice(filter(is_inexcusable, _suspects(cases)), _STARTING_POINTS)):
                case = self._smallest(sure, is_inexcusable)
                kind = blame_for(fit, case).kind
                certain[kind] = min(certain.get(kind, case), case, key=simplicity)
        for case in certain.values():
            yield Failure(blame_for(fit, case), exhibit_of(fit, case))
        if kinds and not certain:
            case = self._clearest(*next(iter(kinds.items())))
            blame = blame_for(fit, case)
            # A wrong winner is "excused" only by readings that number the lane differently.
            conflict = None if blame.kind == "winner" else self._conflict(case)
            yield Failure(blame, exhibit_of(fit, case), None, conflict)

    def _clearest(self, kind: str, cases: list[Case]) -> Case:
        """A fault can mislead the inference, so prefer a case that does not lean on it."""
        fit, defaults = self._fit, self._inference.defaults
        doubts = [fit.changed({q: defaults[q]}) for q in fit.readings.differences(defaults)]

        def shows_it(case: Case) -> bool:
            return not fit.fits(case) and blame_for(fit, case).kind == kind

        def is_beyond_doubt(case: Case) -> bool:
            return all(doubt.expected(case) == fit.expected(case) for doubt in doubts)

        if sure := list(filter(is_beyond_doubt, cases)):
            return self._smallest(sure, lambda case: shows_it(case) and is_beyond_doubt(case))
        return self._smallest(cases, shows_it)

    def _conflict(self, case: Case) -> Conflict | None:
        """If another allowed reading would excuse this answer, one that contradicts it."""
        for question, among in self._inference.allowed.items():
            for reading in among:
                rival = self._fit.changed({question: reading})
                if rival.fits(case):
                    cases = self._inference.cases
                    against = (c for c in cases if not rival.fits(c) and self._fit.fits(c))
                    if found := list(islice(against, _CONFLICTS_TO_CHOOSE_FROM)):
                        exhibit = exhibit_of(self._fit, min(found, key=simplicity))
                        return Conflict(question, reading, exhibit)
        return None

    def _smallest(self, cases: list[Case], shows_it: Callable[[Case], bool]) -> Case:
        starts = sorted(cases, key=simplicity)[:_STARTING_POINTS]
        shrunk = [self._shrunk(case, shows_it) for case in starts]
        # The earliest answer is the likeliest to repeat if the engine keeps hidden state.
        return min(filter(None, shrunk), key=simplicity, default=cases[0])

    def _shrunk(self, case: Case, shows_it: Callable[[Case], bool]) -> Case | None:
        """None if the engine does not repeat its mistake when asked afresh."""

        def first_showing(positions: Iterator[Position]) -> Case | None:
            asked = (self._ask_afresh(case, position) for position in positions)
            return next((again for again in asked if again and shows_it(again)), None)

        state = self._fit.states(case)[0]
        best = None
        while smaller := first_showing(_with_pieces(state, pieces_in_play(state) - 1)):
            best, state = smaller, self._fit.states(smaller)[0]
        # Two pieces may be removable together although neither is alone.
        fewer = (p for n in range(pieces_in_play(state) - 1) for p in _with_pieces(state, n))
        return first_showing(islice(fewer, _MOST_SUBSETS)) or best or first_showing(iter([state]))

    def _ask_afresh(self, case: Case, position: Position) -> Case | None:
        driver, readings = self._driver, self._fit.readings
        if driver is None:
            return None
        try:
            if driver.can_jump and position.memory == BLANK:
                if route_to(case.board, readings, position, thorough=True) is not None:
                    return driver.jump(case.board, [Step(position, case.pop)])[0]
            elif driver.walk_to(case.board, readings, position):
                return driver.ask([case.pop])[0]
        except EngineError:
            self._driver = None
        return None


def _suspects(cases: list[Case]) -> list[Case]:
    """The simplest cases, the first, and a few from all over."""
    simplest = sorted(cases, key=simplicity)[:_STARTING_POINTS]
    return list(dict.fromkeys(simplest + cases[:: 1 + len(cases) // _SUSPECTS_PER_KIND]))


def _with_pieces(position: Position, amount: int) -> Iterator[Position]:
    """The position with all but this many pieces put back in their yards, in every way."""
    out = [(player, p) for player, own in enumerate(position.pieces) for p in own if p != YARD]
    for kept in combinations(out, amount) if amount >= 0 else ():
        pieces = []
        for player, own in enumerate(position.pieces):
            stay = tuple(progress for owner, progress in kept if owner == player)
            pieces.append((YARD,) * (len(own) - len(stay)) + stay)
        yield position._replace(pieces=tuple(pieces))
