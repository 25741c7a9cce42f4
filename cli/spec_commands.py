"""Commands that show what a ruleset says: `rules` and `moves`."""

from typing import TYPE_CHECKING

import click

from popcheck.cli import output
from popcheck.cli.options import takes_subject
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.spec.subject import Subject


@click.command(
    epilog="\b\nExample:\n  verify moves --ruleset pressman --position 0:y,y,0,5/y,y,y,f2 --pop 5"
)
@click.option("--position", required=True, help="A word such as 0:y,y,0,5/y,y,y,f2, or JSON.")
@click.option("--pop", required=True, type=click.IntRange(1, 6), help="The number popped.")
@takes_subject
def moves(subject: "Subject", position: str, pop: int, as_json: bool) -> int:
    """Show the outcomes of one pop, and the reasons."""
    from popcheck.reports import terminal
    from popcheck.reports.moves import moves_json, moves_view

    game = subject.game_for(position)
    start = game.position(position)
    why = game.explain(start, pop)
    if as_json:
        body = {"board": game.board.to_json(), **moves_json(subject, start, pop, why)}
        output.show_json(subject, body)
    else:
        output.show(terminal.title(subject), moves_view(subject, game, start, pop, output.width()))
    return Exit.HOLDS


rules = moves
