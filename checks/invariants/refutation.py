"""From a failed induction to real games that break the invariant."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice, pairwise
from random import Random

from popcheck.checks.counterexamples import breaking_step, broken_at_the_opening
from popcheck.checks.monitor import monitor_of
from popcheck.checks.results import Counterexample
from popcheck.checks.routes.playouts import wander, without_loops
from popcheck.checks.routes.search import Routes
from popcheck.checks.solver.comparing import leads_to
from popcheck.checks.solver.examples import fewest_changes, simplest
from popcheck.checks.solver.smt import Solver
from popcheck.checks.solver.symbolic_step import SymbolicStep, readings_in
from popcheck.model import Board, Game, Position, Readings, Replay
from popcheck.model.claims import invariants_of
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices, is_vast, only
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.values import Bool, all_of, any_of, not_

_POSITIONS_TO_TRY, _GAMES_TO_COVER, _NEAR_THE_OPENING = 6, 12, 500
_RANDOM_GAMES, _POPS_A_GAME, _TOO_FEW_TO_COMPILE = 20, 1000, 12


def game_that_breaks(
    name: str, boards: Sequence[Board], readings: Readings, timeout: float, resizing: bool = True
) -> Counterexample | None:
    """On one of these boards if possible, or else, if `resizing`, with another track or lane."""
    games = [Game(board, readings) for board in boards]

    def examples() -> Iterator[Counterexample | None]:
        yield from (broken_at_the_opening(game, name) for game in games)
        for any_size in (False, True) if resizing else (False,):
            for game in games:
                suspects = _suspect_games(name, game, any_size, timeout)
                yield from (earliest_break(replay, name) for replay in suspects)
            # The solver's simplest positions need not be reachable, where others are.
            yield from (break_in_random_play(name, game) for game in games if not any_size)

    return next(filter(None, examples()), None)


def break_in_random_play(name: str, game: Game) -> Counterexample | None:
    monitor = monitor_of(game, [name])

    def breaks(position: Position) -> bool:
        return game.goes_on(position) and bool(monitor(position))

    played = (wander(game, Random(seed), _POPS_A_GAME, breaks) for seed in range(_RANDOM_GAMES))
    replays = [without_loops(replay) for replay in played if breaks(replay.end)]
    return breaking_step(min(replays, key=lambda it: len(it.steps)), name) if replays else None


def earliest_break(replay: Replay, name: str) -> Counterexample | None:
    """The replay, as far as the first position with a step that breaks the invariant."""
    positions = [*(step.position for step in replay.steps), replay.end]
    beginnings = (Replay(replay.game, replay.steps[:n], end) for n, end in enumerate(positions))
    return next(filter(None, (breaking_step(beginning, name) for beginning in beginnings)), None)


def _break_near_the_opening(name: str, game: Game) -> Counterexample | None:
    """A breadth-first look at the first few pops, where it is hard to guess what can be reached."""
    monitor = cache(partial(monitor_of, game, [name]))
    replays = [Replay(game, (), game.opening())]
    seen = {game.opening()}
    for index, replay in enumerate(islice(replays, _NEAR_THE_OPENING)):
        is_suspect = index < _TOO_FEW_TO_COMPILE or monitor()(replay.end)
        if is_suspect and (example := breaking_step(replay, name)):
            return example
        for pop in game.board.faces:
            for outcome in game.successors(replay.end, pop):
                if outcome not in seen and game.goes_on(outcome):
                    seen.add(outcome)
                    replays.append(replay.then(pop, outcome))
    return None


def _suspect_games(name: str, game: Game, any_size: bool, timeout: float) -> Iterator[Replay]:
    for turn in range(game.board.players):
        any_step = SymbolicStep(game.board, only(game.readings), turn=turn, any_size=any_size)
        fails = invariants_of(game.rules)[name].is_broken_by(
            any_step.state, any_step.successors.transitions, any_step.pop
        )
        solver = Solver(
            any_step.is_live, any_step.fits_the_limits, fails, timeout=timeout, any_size=any_size
        )
        for solution in simplest(any_step, solver, _POSITIONS_TO_TRY):
            if replay := Routes(any_step.game(solution)).find(
                any_step.position(solution), attempts=4
            ):
                yield replay


def breaks_under(name: str, replay: Replay, choices: Choices) -> Bool:
    """The readings under which this very game can be played, and breaks the invariant."""
    positions = [*(step.position for step in replay.steps), replay.end]
    played, broken = [], []
    for (before, after), (_, pop) in zip(pairwise(positions), replay.steps, strict=True):
        state = viewpoint.state_at(replay.game.board, choices, before)
        ways = [
            (leads_to(state, transition, before.turn, after), transition)
            for transition in successors_of(state, pop).transitions
        ]
        played.append(any_of(*(way for way, _ in ways)))
        broken += [
            all_of(way, not_(invariants_of(choices.rules)[name].survives(state, transition, pop)))
            for way, transition in ways
            if way is not False
        ]
    return all_of(*played, any_of(*broken))


def always_breaks(
    name: str, first: Replay, changes: Mapping[str, str], choices: Choices, timeout: float
) -> bool:
    """Whether games were found, starting with this one, for every combination with `changes`."""
    if is_vast(choices):
        # In a draft that answers nothing, a dozen games cover too little to be worth their time.
        return False
    uncovered = Solver(choices.are_kept, choices.rules.are(changes), timeout=timeout)
    replay = first
    for _ in range(_GAMES_TO_COVER):
        uncovered.add(not_(breaks_under(name, replay, choices)))
        solution = fewest_changes(uncovered, first.game.readings, choices)
        if solution is None:
            return True
        game = Game(first.game.board, readings_in(solution, choices.rules))
        example = _break_near_the_opening(name, game) or game_that_breaks(
            name, [game.board], game.readings, timeout
        )
        if example is None:
            return False
        replay = example.replay
    return False
