"""Where two readings of a question part: a game from the opening, or z3's word that none does."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import combinations, islice, product
from random import Random

from popcheck.checks.ambiguity.equivalence import Difference, is_fit
from popcheck.checks.results import LimitError, player_counts
from popcheck.checks.routes.playouts import wander, without_loops
from popcheck.checks.routes.search import Routes, distance
from popcheck.checks.solver.examples import fewest_changes, simplest
from popcheck.checks.solver.smt import Solver, value_of
from popcheck.checks.solver.symbolic_step import SymbolicStep, readings_in
from popcheck.model import YARD, Board, Game, InputError, Position, Readings, Replay, Step
from popcheck.model.position import all_visible
from popcheck.model.rules.readings import Choices, is_vast, only
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import not_
from popcheck.spec.editing.box_rules import can_arise, enablers
from popcheck.spec.setup import Setup

_POSITIONS_TO_TRY, _MOST_BASES = 6, 4
_GAMES, _POPS_A_GAME, _GAMES_KEPT = 10, 200, 8


@dataclass(frozen=True)
class Witness:
    """A game that reaches a position, a pop there, and what each reading makes of it."""

    replay: Replay
    pop: int
    outcomes: Mapping[str, tuple[Position, ...]]
    beside: Mapping[str, str]
    """The changes to other questions without which the readings would not part."""

    @property
    def step(self) -> Step:
        return Step(self.replay.end, self.pop)

    def separates(self, first: str, second: str) -> bool:
        if first not in self.outcomes or second not in self.outcomes:
            return False
        return all_visible(self.outcomes[first]) != all_visible(self.outcomes[second])


@dataclass(frozen=True)
class Comparison:
    """How two readings of one question relate."""

    readings: tuple[str, str]
    differ: str
    """`always` (beside the readings in force), `beside` (only with others), `never`, `unknown`."""
    beside: tuple[Mapping[str, str], ...] = ()
    how_known: str = ""


@cache
def _simple_positions(board: Board) -> list[Position]:
    """Two pieces in play at most, nearest the opening first. Most readings part in one of these."""
    waiting = (YARD,) * board.pieces
    places = range(YARD, board.track + board.lane)

    def colour(*out: int) -> tuple[int, ...]:
        return (waiting + out)[-board.pieces :]

    def may_meet(own: int, rival: int) -> bool:
        gap = (board.cell(0, own) - board.cell(1, rival)) % board.track
        return min(own, rival) <= 0 or min(gap, board.track - gap) <= board.die

    # Two pieces that are far from each other, and from their starts, seldom show anything new.
    pairs = [
        (colour(a, b), waiting) for a, b in combinations(places, 2) if a <= 0 or b - a <= board.die
    ]
    rivals = product(places, range(YARD, board.track))
    pairs += [(colour(own), colour(rival)) for own, rival in rivals if may_meet(own, rival)]
    others = (waiting,) * (board.players - 2)
    return sorted({Position(0, (*pair, *others)) for pair in pairs}, key=lambda p: (distance(p), p))


@lru_cache(maxsize=_GAMES_KEPT)
def _digests(game: Game) -> Callable[[Position], int]:
    """A hash of all that can follow a position. Many searches ask the same of one game."""
    step, faces = game.successors, game.board.faces
    return cache(lambda position: hash((*[(*step(position, pop),) for pop in faces],)))


class WitnessSearch:
    def __init__(self, setup: Setup, question: str, timeout: float) -> None:
        self._setup, self._question, self._timeout = setup, question, timeout
        self.witnesses: list[Witness] = []
        self._settled: dict[tuple[str, str], Comparison] = {}
        """The pairs of which z3 has shown what their `how_known` says."""

    def compare(self, first: str, second: str) -> Comparison:
        """Adds a witness for the pair, unless one that was found before will do."""
        pair, setup = (first, second), self._setup
        if any(not w.beside and w.separates(*pair) for w in self.witnesses):
            return Comparison(pair, "always")
        games = (setup.with_overrides({self._question: reading}).game() for reading in pair)
        if len({game.set_up for game in games}) > 1:
            return Comparison(pair, "always", how_known="the games open with other pieces in play")
        try:
            if inferred := self._by_transitivity(pair):
                return inferred
            # Where the catalogue says that it cannot arise, z3 is quicker than a search in vain.
            if can_arise(setup, self._question) and self._find(pair, setup.readings):
                return Comparison(pair, "always")
            return self._beside_others(pair)
        except LimitError as error:
            return Comparison(pair, "unknown", how_known=str(error))

    def _beside_others(self, pair: tuple[str, str]) -> Comparison:
        setup, asked = self._setup, self._question
        others = setup.choices.fixing({asked: setup.answer(asked)})
        is_large, unreached = is_vast(others), list[Mapping[str, str]]()
        # The catalogue's hint spares z3 a search, but one of several changes may not be minimal.
        hinted = (it for it in enablers(setup, asked) if is_large or len(it) == 1)
        parts = (it for it in hinted if self._parts_beside(pair, it))
        bases = list[Mapping[str, str]](islice(parts, 1))
        narrowed = set[Board]()
        for board in setup.boards:
            # Once the first board has given a set, or z3 would take long to list them all, it is
            # enough to rule out a difference under the defaults.
            is_listed = bases and (is_large or board != setup.boards[0])
            choices = only(setup.readings) if is_listed else others
            if bases and {} in unreached:
                break
            step = SymbolicStep(board, self._with_pair(choices, pair), turn=None)
            unlisted = (not_(setup.rules.are(base)) for base in bases if choices is others)
            difference = Difference(step, asked, pair, *unlisted)
            if difference.is_plainly_impossible(self._timeout, self._z3):
                continue
            solver = difference.solver(self._timeout)
            while solution := fewest_changes(solver, setup.readings, choices):
                readings = readings_in(solution, setup.rules).replace(
                    {self._question: setup.answer(self._question)}
                )
                changes = readings.differences(setup.readings)
                if not self._parts_beside(pair, changes, board):
                    if board not in narrowed and difference.has_a_variable_set(solution):
                        narrowed.add(board)
                        solver.add(difference.variables_can_be_set())
                        continue
                    unreached.append(changes)
                    solver.add(
                        not_(setup.rules.are({q: readings[q] for q in others if q != asked}))
                    )
                    if len(unreached) >= _MOST_BASES:
                        break
                    continue
                if not changes:
                    return Comparison(pair, "always")
                bases.append(changes)
                solver.add(not_(setup.rules.are(changes)))
                if len(bases) == _MOST_BASES:
                    break
        if {} in unreached or (unreached and not bases):
            how = "they part in positions that no game was found to reach"
            how = f"under the readings in force {how}" if bases else how
            return Comparison(pair, "beside" if bases else "unknown", tuple(bases), how)
        players = player_counts(setup.boards)
        under = "the readings in force" if bases else "any admitted readings"
        how = (
            f"z3 finds no difference under {under}, for any pop in any well-formed position of "
            f"the {setup.size.size} with {players} players"
        )
        how += ", but for those with a counter that no step can set" if narrowed else ""
        found = Comparison(pair, "beside" if bases else "never", tuple(bases), how)
        if not unreached and not narrowed:
            self._settled[pair] = found
        return found

    @cached_property
    def _z3(self) -> Solver:
        return Solver()

    def _parts_beside(
        self, pair: tuple[str, str], changes: Mapping[str, str], board: Board | None = None
    ) -> bool:
        known = any(it.beside == changes and it.separates(*pair) for it in self.witnesses)
        return known or self._find(pair, self._setup.readings.replace(changes), board)

    def _by_transitivity(self, pair: tuple[str, str]) -> Comparison | None:
        """Two readings agree wherever both agree with a third that has the positions of either."""
        for third in self._setup.admitted(self._question):
            one, other = (self._settled.get((third, reading)) for reading in pair)
            if not (one and other and one.beside == other.beside):
                continue
            is_shown = (self._parts_beside(pair, changes) for changes in one.beside)
            if any(self._fit_alike(third, it) for it in pair) and all(is_shown):
                return replace(one, readings=pair)
        return None

    def _fit_alike(self, *readings: str) -> bool:
        step = SymbolicStep(self._setup.boards[0], self._setup.choices, turn=None)
        states = (step.state_under({self._question: reading}) for reading in readings)
        return len({flatten([is_fit(state)]) for state in states}) == 1

    def _with_pair(self, choices: Choices, pair: tuple[str, str]) -> Choices:
        return choices.replace({self._question: pair})

    def _find(self, pair: tuple[str, str], base: Readings, board: Board | None = None) -> bool:
        board = board or self._setup.boards[0]
        games = [Game(board, base.replace({self._question: reading})) for reading in pair]
        routes = [Routes(game) for game in games]
        played: dict[Position, Replay] = {}
        for step in self._suspects(pair, games, played):
            position, pop = step
            outcomes = outcomes_by_reading(self._setup, self._question, games[0], step)
            if not set(pair) <= outcomes.keys() or all_visible(outcomes[pair[0]]) == all_visible(
                outcomes[pair[1]]
            ):
                continue
            fitting = (route for route in routes if route.game.position(position) == position)
            found = filter(None, (route.find(position, attempts=3) for route in fitting))
            if replay := next(found, None) or played.get(position):
                beside = base.differences(self._setup.readings)
                self.witnesses.append(Witness(replay, pop, outcomes, beside))
                return True
        return False

    def _suspects(
        self, pair: tuple[str, str], games: list[Game], played: dict[Position, Replay]
    ) -> Iterator[Step]:
        """The cheapest sources first: simple positions, random games, and then z3.

        `played` gets the random games, for when no shorter one is found.
        """
        first, second = games

        def differ(step: Step) -> bool:
            ours, theirs = first.successors(*step), second.successors(*step)
            return ours != theirs and all_visible(ours) != all_visible(theirs)

        one, other = map(_digests, games)
        unlike = (it for it in _simple_positions(first.board) if one(it) != other(it))
        simple = (Step(position, pop) for position in unlike for pop in first.board.faces)
        yield from islice(filter(differ, simple), 10 * _POSITIONS_TO_TRY)
        replays = (
            wander(game, Random(seed), _POPS_A_GAME) for game in games for seed in range(_GAMES)
        )
        met = {step: replay for replay in replays for step in replay.steps if differ(step)}
        for step in sorted(met, key=lambda step: distance(step.position))[:_POSITIONS_TO_TRY]:
            played[step.position] = without_loops(replace(met[step], end=step.position))
            yield step
        any_step = SymbolicStep(first.board, self._with_pair(only(first.readings), pair))
        solver = Difference(any_step, self._question, pair).solver(self._timeout)
        for solution in simplest(any_step, solver, _POSITIONS_TO_TRY):
            yield Step(any_step.position(solution), value_of(any_step.pop, solution))


def outcomes_by_reading(
    setup: Setup, question: str, game: Game, step: Step
) -> dict[str, tuple[Position, ...]]:
    outcomes = {}
    for reading in setup.admitted(question):
        # A position that a reading rules out has no outcomes under it.
        with suppress(InputError):
            outcomes[reading] = tuple(game.with_readings({question: reading}).outcomes(*step))
    return outcomes
