"""Bringing an engine to a position and asking it there, whichever mode it has."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from popcheck.checks.gate.cases.routing import Router, is_searched_forwards, short_way
from popcheck.checks.gate.cases.variables import dispute_in, way_to_tell_apart
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.protocol.client import Client, Saved
from popcheck.checks.gate.protocol.link import EngineError
from popcheck.checks.gate.seatings import game_on
from popcheck.checks.gate.skips import Steering
from popcheck.checks.routes.best_first import outcomes_of
from popcheck.checks.routes.rewind import route_to
from popcheck.model import Board, Game, InputError, Position, Readings, Step
from popcheck.model.position import BLANK, visible

_MOST_REPEATS, _PATIENCE = 16, 100
# An engine may pick its opener or its moves at random.
_ATTEMPTS_TO_RETRACE = 40
_MOST_FAILED_SEARCHES, _COST_OF_PLAYING_FORWARDS = 100, 15
_STEPS_TO_REJOIN, _TRIES_OF_A_WRONG_STEP = 20, 3
_MOST_DISPUTES = 12
_TURN = itemgetter(0)


class Leg(NamedTuple):
    """One position of a planned game: the pops to ask, and then the way on, if there is one."""

    asks: Sequence[int]
    pop: int = 0
    outcome: Position | None = None
    is_forced: bool = False
    """Whether the rules leave no other outcome, so that it must come first in the engine's list."""


class Stop(NamedTuple):
    """A wanted position, the steps to it from the stop before, and each of its scenarios' pops."""

    steps: Sequence[Step]
    position: Position
    pops: list[Sequence[int]]


class Bookmark(NamedTuple):
    """A saved game, with the step before it and the position after that."""

    saved: Saved
    last: Case
    position: Position


def legs_of(steps: Sequence[Step], end: Position) -> list[Leg]:
    ways = zip(steps, outcomes_of(steps, end), strict=True)
    return [Leg((pop,), pop, visible(outcome)) for (_, pop), outcome in ways]


class Driver:
    """Holds one game in progress. Each answer given in play goes to `observe`."""

    def __init__(self, client: Client, board: Board, readings: Callable[[], Readings]) -> None:
        self.client, self._readings = client, readings
        self.observe: Callable[[Case], None] = lambda _case: None
        self.leaves_out: Callable[[Case], bool] | None = None
        """Whether a case is skipped, which is then not sent, unless it has to be crossed."""
        self.steering = Steering()
        self.crosses_skips = False
        """Whether a skipped step may be played, unjudged, to get past it."""
        self.disputed: dict[object, Case] = {}
        """A few answers that show other variables than the rules give."""
        self.can_jump = client.mode == "position"
        self.board, self.position = board, game_on(board, readings()).opening()
        self.awaited: Case | None = None
        """The case that the engine has yet to answer, to blame if it never does."""
        self._last: Case | None = None
        self._asked: dict[int, tuple[Case, list[Position]]] = {}
        """For each pop asked where the game stands: the case, and the engine's own list."""
        self._as_given = self.position
        self._patience = _PATIENCE if client.offers == "one" else 0
        """How many more times to ask again for a wanted move, which a random picker may pick."""
        self._referee = Referee(readings(), complete=client.offers == "all")
        self._lasts = bool(readings().rules.lasting)
        self._failed_searches = 0

    @contextmanager
    def off_the_record(
        self,
        observe: Callable[[Case], None] = lambda _case: None,
        leaves_out: Callable[[Case], bool] | None = None,
    ) -> Iterator[None]:
        """Within this block, these take the place of the usual ones."""
        usual = self.observe, self.leaves_out
        self.observe, self.leaves_out = observe, leaves_out
        try:
            yield
        finally:
            self.observe, self.leaves_out = usual

    def begin(self, board: Board, opener: int) -> None:
        """A new game. A replay engine picks its own opener."""
        self.client.use(board)
        if self.can_jump:
            self._stand_at(board, game_on(board, self._readings()).opening(opener))
        else:
            self._stand_at(board, visible(self.client.reset(board)))
            game = game_on(board, self._readings())
            if any(own != game.set_up for own in self.position.pieces):
                given, right = game.word(self.position), game.word(game.opening(self.position.turn))
                raise EngineError(f"a new game must open as {right}, and not as {given}")

    def start_at(self, board: Board, position: Position) -> None:
        """Set a position engine to the beginning of a turn."""
        self.client.use(board)
        self._stand_at(board, position)

    def bookmark(self) -> Bookmark:
        assert self._last
        return Bookmark(self.client.save(self.board), self._last, self.position)

    def resume(self, bookmark: Bookmark) -> Position:
        """Load a saved game. Returns the position that the engine then shows."""
        shown = visible(self.client.load(bookmark.saved))
        self._stand_at(bookmark.last.board, bookmark.position, bookmark.last)
        return shown

    def ask(self, pops: Iterable[int]) -> list[Case]:
        cases = self._wanted(map(self._case, pops))
        self.client.ask((self._as_given, case.pop) for case in cases)
        self._hear(cases)
        return cases

    def cross(self, pops: Iterable[int]) -> list[Case]:
        """Ask the skipped pops that `ask` left out, only so that the game can go on."""
        cases = [self._case(pop) for pop in pops if self.crosses_skips and pop not in self._asked]
        self.client.ask((self._as_given, case.pop) for case in cases)
        for case in cases:
            case.is_skipped = True
            self._asked[case.pop] = case, self._listed(case)
        return cases

    def advance(self, case: Case, outcome: Position) -> None:
        """Play one of the outcomes of a case that was just asked."""
        listed = self._asked[case.pop][1]
        index = [*map(visible, listed)].index(outcome)
        if not self.can_jump:
            self.client.choose(case.pop, index)
        self._last, self.position, self._as_given, self._asked = case, outcome, listed[index], {}

    def jump(self, board: Board, steps: Iterable[tuple[Position, int]]) -> list[Case]:
        """Ask a position engine about many steps at once. These answers are not observed."""
        return list(self.collect(self.post(board, steps)))

    def post(self, board: Board, steps: Iterable[tuple[Position, int]]) -> list[Case]:
        """The first half of `jump`: the engine works on these until they are collected."""
        cases = self._wanted([Case(board, position, pop, ()) for position, pop in steps])
        self.client.use(board)
        self.client.ask([(case.position, case.pop) for case in cases])
        self.client.send()
        return cases

    def collect(self, cases: list[Case]) -> Iterator[Case]:
        for case in cases:
            self._listed(case)
            yield case

    def route_to(
        self,
        board: Board,
        target: Position,
        steering: Steering | None = None,
        opener: int | None = None,
    ) -> list[Step] | None:
        """A game that reaches a position. Without one, it is not fair to ask about it."""
        readings, steering = self._readings(), steering or Steering()
        route = Router(board, readings, steering, opener).route(target)
        if route is None and self._failed_searches < _MOST_FAILED_SEARCHES:
            game, avoids = game_on(board, readings), steering.test_on(board, readings)
            route = route_to(game, target, avoids, opener, thorough=True)
            cost = _COST_OF_PLAYING_FORWARDS if is_searched_forwards(game) else 1
            self._failed_searches += cost if route is None else 0
        return route

    def walk_to(self, board: Board, target: Position) -> bool:
        """Play from the opening to a position, if the engine can be led there."""
        steering = Steering() if self.crosses_skips else self.steering
        if self.can_jump:
            route = self.route_to(board, target, steering)
            if route is not None:
                self.begin(board, (route[0].position if route else target).turn)
        else:
            self.begin(board, 0)
            route = self.route_to(board, target, steering, self.position.turn)
        if route is None or self.position != visible(route[0].position if route else target):
            return False
        return self.lead(legs_of(route, target)) == len(route)

    def follow_up(self, disputed: Case) -> None:
        """Play on from an answer with other variables, to a step in which they would matter."""
        if not (again := self.ask_again(disputed)):
            return
        board, referee = again.board, self._judge()
        if dispute := dispute_in(referee, again, self._asked[again.pop][1]):
            avoids = self.steering.test_on(board, referee.readings)
            if steps := way_to_tell_apart(referee.game_on(board), *dispute, avoids):
                self.advance(again, visible(dispute[0]))
                self.lead([*legs_of(steps[:-1], steps[-1].position), Leg([steps[-1].pop])])

    def ask_again(self, case: Case) -> Case | None:
        """Ask a case again after the same earlier steps. None if the engine won't replay them."""
        way = [case]
        from_the_turn = self.can_jump and not self._lasts
        while before := way[-1].earlier_in_turn if from_the_turn else way[-1].before:
            way.append(before)
        way.reverse()
        legs = [Leg((a.pop,), a.pop, b.position) for a, b in pairwise(way)]
        for _ in range(_ATTEMPTS_TO_RETRACE):
            if self.can_jump:
                self.client.use(case.board)
                self._stand_at(case.board, way[0].position, way[0].before)
                self._as_given = self.position._replace(memory=way[0].memory_sent)
            else:
                self.begin(case.board, 0)
            if self.position == way[0].position:
                if self.lead(legs, exactly=True) == len(legs):
                    return next(iter(self.ask([case.pop])), None)
                if self.client.offers == "all":
                    break
        return None

    def lead(self, legs: Sequence[Leg], *, exactly: bool = False) -> int:
        """Play on from where the game stands. Returns how many legs the engine went along with.

        Unless `exactly`, a replay engine that leaves the way is led back to it if it can be.
        """
        rejoins = not (exactly or self.can_jump) and self.client.offers == "all"
        done = 0
        while done < len(legs):
            stop = done
            while legs[stop].is_forced and stop + 1 < len(legs):
                stop += 1
            if stop > done:
                done += self._run_ahead(legs[done:stop], legs[stop])
                if done < stop:
                    return done
            elif unasked := [pop for pop in legs[stop].asks if pop not in self._asked]:
                self.ask(unasked)
            if not self._take(legs[stop]) and not (rejoins and self._rejoin(legs[stop])):
                return done
            done += 1
        return done

    def _run_ahead(self, forced: Sequence[Leg], last: Leg) -> int:
        """Send a replay engine's forced moves in one batch. Returns how many it followed."""
        client = self.client
        for leg in (*forced, last):
            client.ask((self.position, pop) for pop in leg.asks)
            if leg is not last:
                client.choose(leg.pop, 0)
        for done, leg in enumerate((*forced, last)):
            self._hear([*map(self._case, leg.asks)])
            if leg is not last:
                case = self._asked[leg.pop][0]
                if case.answer[:1] != (leg.outcome,):
                    client.disregard()
                    return done
                self._last, self.position, self._asked = case, case.answer[0], {}
        return len(forced)

    def _take(self, leg: Leg) -> bool:
        if leg.outcome is None or not (leg.pop in self._asked or self.cross([leg.pop])):
            return leg.outcome is None
        case = self._asked[leg.pop][0]
        for _ in range(0 if case.is_skipped else _MOST_REPEATS):
            if self._patience <= 0 or leg.outcome in case.answer:
                break
            first, (case,) = case.answer, self.ask([leg.pop])
            self._patience = _PATIENCE if case.answer != first else self._patience - 1
        if leg.outcome in case.answer:
            self.advance(case, leg.outcome)
        return leg.outcome in case.answer

    def _rejoin(self, leg: Leg) -> bool:
        """Go on from the engine's own outcome of a leg, to the one that was planned."""
        referee, target, pop = self._judge(), leg.outcome, leg.pop
        game, wanted, refused = referee.game_on(self.board), target, Counter[Step]()
        skipped = None if self.crosses_skips else self.steering.test_on(self.board, game.readings)

        def avoids(position: Position, pop: int) -> bool:
            is_refused = refused[Step(visible(position), pop)] >= _TRIES_OF_A_WRONG_STEP
            return is_refused or bool(skipped and skipped(position, pop))

        for _ in range(_STEPS_TO_REJOIN):
            if not target or not (pop in self._asked or self.ask([pop]) or self.cross([pop])):
                break
            case = self._asked[pop][0]
            refused[Step(case.position, pop)] += wanted not in case.answer
            outcomes = [it for it in case.answer if it == wanted] or case.answer
            if not (live := [it for it in outcomes if can_go_on(game, it)]):
                break
            self.advance(case, min(live, key=lambda it: it.pieces != target.pieces))
            if self.position == target:
                return True
            state = referee.states(self._case(pop))[0]
            if not (way := short_way(game, state, target, avoids, exactly=False)):
                break
            pop, wanted = way[0].pop, visible(outcomes_of(way, target)[0])
        return False

    def _judge(self) -> Referee:
        if self._referee.readings is not self._readings():
            self._referee = Referee(self._readings(), self._referee.complete)
        return self._referee

    def _case(self, pop: int) -> Case:
        last, position = self._last, self.position
        follows_a_skip = bool(last and last.is_skipped and last.position.turn == position.turn)
        sent = self._as_given.memory if self.can_jump else None
        return Case(self.board, position, pop, (), last, follows_a_skip, sent=sent)

    def _stand_at(self, board: Board, position: Position, last: Case | None = None) -> None:
        self.board, self._last, self._asked = board, last, {}
        self._as_given = self.position = position

    def _wanted(self, cases: Iterable[Case]) -> list[Case]:
        skipped = self.leaves_out
        return [case for case in cases if not skipped(case)] if skipped else list(cases)

    def _hear(self, cases: Sequence[Case]) -> None:
        for case in cases:
            self._asked[case.pop] = case, self._listed(case)
            self.observe(case)

    def _listed(self, case: Case) -> list[Position]:
        try:
            listed = self.client.answer(case.board)
        except EngineError:
            self.awaited = case
            raise
        is_plain = len(listed) == 1 and listed[0].memory is BLANK
        case.answer = tuple(listed if is_plain else dict.fromkeys(map(visible, listed)))
        if self.can_jump and (self._lasts or case.position.turn in map(_TURN, listed)):
            self._watch_variables(case, listed)
        return listed

    def _watch_variables(self, case: Case, listed: list[Position]) -> None:
        referee = self._judge()
        watches = referee.remembers and len(self.disputed) < _MOST_DISPUTES
        if watches and (dispute := dispute_in(referee, case, listed)):
            self.disputed.setdefault(tuple(it.memory for it in dispute), case)


def can_go_on(game: Game, outcome: Position) -> bool:
    """Whether the rules say what follows an outcome, even though it may be a wrong one."""
    try:
        return game.position(outcome).winner is None and outcome.winner is None
    except InputError:
        return False
