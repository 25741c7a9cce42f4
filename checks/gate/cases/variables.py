"""Following up a position engine that shows other variables than the rules give.

That is no fault in itself, since only moves are judged. But it tells the gate where to play on.
"""

from itertools import islice

from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.protocol.own_keys import without_own_keys
from popcheck.checks.routes.best_first import Search, StepTest, steps_from, steps_to
from popcheck.model import Game, InputError, Position, Step
from popcheck.model.position import all_visible, visible

_MOST_POSITIONS = 1500


def dispute_in(
    referee: Referee, case: Case, shown: list[Position]
) -> tuple[Position, Position] | None:
    """An outcome as the rules have it and with the variables that the engine shows, if unlike."""
    game, (state, *others) = referee.game_on(case.board), referee.states(case)
    right = game.successors(state, case.pop)
    unlike = (it for it in shown if it not in right and it.winner is None)
    for given in () if others else (it for it in map(without_own_keys, unlike) if it not in right):
        if alike := [it for it in right if visible(it) == visible(given)]:
            return alike[0], given
    return None


def way_to_tell_apart(
    game: Game, right: Position, shown: Position, avoids: StepTest | None
) -> list[Step]:
    """Steps from `right`, the last of which would have other outcomes had they begun at `shown`."""
    try:
        twins = {right: game.position(shown)}
    except InputError:
        return []
    search = Search([right])
    for position in islice(search, _MOST_POSITIONS):
        for outcome, step in steps_from(game, position, avoids):
            theirs = game.successors(twins[position], step.pop)
            if all_visible(theirs) != all_visible(game.successors(*step)):
                return [*steps_to(position, search.came_from), step]
            if outcome not in theirs and outcome not in twins:
                twins[outcome] = next(it for it in theirs if visible(it) == visible(outcome))
                search.add(-sum(map(sum, outcome.pieces)), [(outcome, step)])
    return []
