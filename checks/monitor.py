"""Which invariants the steps from a position break, by compiled code."""

from collections.abc import Callable, Sequence

from popcheck.model import Game, Position
from popcheck.model.compiled import compile_monitor
from popcheck.model.position import awaits_a_bonus
from popcheck.model.rules.readings import only


def monitor_of(game: Game, names: Sequence[str]) -> Callable[[Position], list[str]]:
    """It watches each bonus move that may follow, too."""
    compiled = compile_monitor(game.board, game.readings, names)
    if not only(game.readings).with_key("bonus_steps"):
        return compiled

    def broken_from(start: Position) -> list[str]:
        positions = [start]
        for position in positions:
            pops = game.board.faces if position is start else [1]
            after = {it for pop in pops for it in game.single_steps(position, pop)}
            positions += (
                it for it in after - {*positions} if awaits_a_bonus(it) and game.goes_on(it)
            )
        return [*dict.fromkeys(name for it in positions for name in compiled(it))]

    return broken_from
