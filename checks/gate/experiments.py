"""Asking the engine more about a wrong answer: with fewer pieces, and with one thing changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice

from popcheck.checks.gate.cases.boundaries import witness
from popcheck.checks.gate.cases.determinism import DeterminismCheck
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.judge.consistency import Contradiction
from popcheck.checks.gate.judge.counter_cases import other_seats, reseated, variations
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, pieces_in_play, simplicity
from popcheck.checks.gate.protocol.link import EngineError
from popcheck.checks.routes.search import with_pieces_out
from popcheck.model import YARD, Board, Game, InputError, Position, Step
from popcheck.model.position import BLANK

_STARTING_POINTS, _MOST_SUBSETS = 3, 100
ShowsIt = Callable[[Case], bool]


class Experiments:
    """The answers join those of the inference. If the engine breaks off, no more is asked."""

    def __init__(self, inference: Inference, driver: Driver | None) -> None:
        self._inference, self._driver = inference, driver
        self._answers: dict[tuple[Board, Position, int], Case | None] = {}
        self.cases: list[Case] = []
        self.varied: dict[Case, list[Case]] = {}
        """For each case that was varied, the answers to its variations."""
        self.contradiction: Contradiction | None = None

    def smallest(self, cases: Sequence[Case], shows_it: ShowsIt) -> Case:
        """A case with the fewest pieces that still shows it, when asked afresh."""
        starts = sorted(cases, key=simplicity)[:_STARTING_POINTS]
        if (driver := self._driver) and not self.contradiction:
            try:
                self.contradiction = DeterminismCheck(driver, self._inference).check(starts[0])
                with driver.off_the_record():
                    shrunk = [self._shrunk(driver, case, shows_it) for case in starts]
                return min(shrunk, key=simplicity)
            except EngineError:
                self._driver = None
        return starts[0]

    def vary(self, case: Case, origin: int | None, shows_it: ShowsIt) -> None:
        """Ask the counter-cases of a wrong answer. `origin` is that of the piece in question."""
        answers = self.varied[case] = []
        if (driver := self._driver) and not self.contradiction:
            try:
                with driver.off_the_record():
                    answers += filter(None, self._variations(driver, case, origin, shows_it))
            except EngineError:
                self._driver = None
            self._record([case, *answers])

    def tell_readings_apart(self, known: Sequence[Case]) -> None:
        """Ask about each allowed reading that none of these answers tells from the best fit's."""
        fit, driver = self._inference.referee, self._driver
        if not (driver and known) or self.contradiction:
            return
        board = min((case.board for case in known), key=lambda board: board.players)
        right = [case for case in known if fit.fits(case)]
        try:
            for question, readings in self._inference.allowed.items():
                for rival in (fit.changed({question: it}) for it in readings):
                    if rival.readings != fit.readings and not rival.first_mismatch(right):
                        step = witness(board, fit.readings, rival.readings, fit.complete)
                        with driver.off_the_record():
                            self._record(filter(None, [step and self._ask(driver, board, *step)]))
        except EngineError:
            self._driver = None

    def _record(self, cases: Iterable[Case]) -> None:
        inference, known = self._inference, set(self._inference.cases)
        for case in dict.fromkeys(cases):
            if case not in known:
                inference.cases.append(case)
                inference.mismatches += [] if inference.referee.fits(case) else [case]
            if case not in self.cases:
                self.cases.append(case)

    def _variations(
        self, driver: Driver, case: Case, origin: int | None, shows_it: ShowsIt
    ) -> Iterator[Case | None]:
        fit = self._inference.referee
        boards = list({id(it.board): it.board for it in self._inference.cases}.values())
        game, state = Game(fit.board_for(case.board), fit.readings), fit.states(case)[0]
        told = {fit.board_for(board): board for board in boards}
        afresh = self._ask(driver, case.board, state, case.pop)
        stands_alone = afresh is not None and shows_it(afresh)
        if stands_alone:
            for board, position, pop in variations(game, [*told], state, case.pop, origin):
                yield self._ask(driver, told[board], position, pop)
        if not stands_alone or state.memory != BLANK:
            # The way here matters, so it is kept, and only the last pop or the seat is changed.
            for pop in case.board.faces:
                if pop != case.pop and not self._is_skipped(driver, case.board, state, pop):
                    other = Case(case.board, case.position, pop, (), case.before, sent=case.sent)
                    yield driver.ask_again(other)
            for board, player in other_seats([*told], game.board, state.turn):
                yield self._same_turn(driver, case, game, board, told[board], player)

    def _same_turn(
        self, driver: Driver, case: Case, game: Game, board: Board, told: Board, player: int
    ) -> Case | None:
        """The case's whole turn, played by this player."""
        steps = [case]
        while before := steps[-1].earlier_in_turn:
            steps.append(before)
        start = reseated(game, self._inference.referee.states(steps[-1])[0], board, player)
        if len(steps) == 1 or not self._is_possible(told, start) or not driver.walk_to(told, start):
            return None
        while not self._is_skipped(driver, told, driver.position, steps[-1].pop):
            (answer,) = driver.ask([steps.pop().pop])
            if not steps:
                return answer
            wanted = reseated(game, steps[-1].position, board, player)
            if wanted not in answer.answer:
                break
            driver.advance(answer, wanted)
        return None

    def _shrunk(self, driver: Driver, case: Case, shows_it: ShowsIt) -> Case:
        def first_showing(positions: Iterator[Position]) -> Case | None:
            asked = (self._ask(driver, case.board, it, case.pop) for it in positions)
            return next((again for again in asked if again and shows_it(again)), None)

        fit = self._inference.referee
        state, best = fit.states(case)[0], None
        while smaller := first_showing(_with_pieces(state, pieces_in_play(state) - 1)):
            best, state = smaller, fit.states(smaller)[0]
        # Two pieces may be removable together although neither is alone.
        fewer = (p for n in range(pieces_in_play(state) - 1) for p in _with_pieces(state, n))
        # Asked afresh, the case itself comes with a short way to it.
        found = first_showing(islice(fewer, _MOST_SUBSETS)) or best or first_showing(iter([state]))
        return found or case

    def _ask(self, driver: Driver, board: Board, position: Position, pop: int) -> Case | None:
        """The answer, if a game is found that reaches this case, and it is not skipped."""
        if (key := (board, position, pop)) not in self._answers:
            found = None
            if self._is_possible(board, position) and not self._is_skipped(driver, *key):
                if driver.can_jump and position.memory == BLANK:
                    if driver.route_to(board, position) is not None:
                        found = driver.jump(board, [Step(position, pop)])[0]
                elif driver.walk_to(board, position):
                    found = driver.ask([pop])[0]
            self._answers[key] = found
        return self._answers[key]

    def _is_possible(self, board: Board, position: Position) -> bool:
        """On the board that the engine was told, and on the one that it seems to have."""
        fit = self._inference.referee
        try:
            games = {Game(it, fit.readings) for it in (board, fit.board_for(board))}
            return all(game.position(position).winner is None for game in games)
        except InputError:
            return False

    def _is_skipped(self, driver: Driver, board: Board, position: Position, pop: int) -> bool:
        skips = driver.steering.skips
        return bool(skips and skips.met_on(board, self._inference.referee.readings)(position, pop))


def _with_pieces(position: Position, amount: int) -> Iterator[Position]:
    """The position with all but this many pieces put back in their yards, in every way."""
    out = [(player, p) for player, own in enumerate(position.pieces) for p in own if p != YARD]
    for kept in dict.fromkeys(combinations(out, amount)) if amount >= 0 else ():
        stay = ([at for owner, at in kept if owner == p] for p in range(len(position.pieces)))
        yield position._replace(pieces=with_pieces_out(stay, len(position.pieces[0])))
