"""Commands that show what a ruleset says: `rules` and `moves`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from popcheck.cli import output, study_options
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


@click.command(
    epilog="\b\nExample:\n  verify rules --ruleset fundex --decisions decisions.toml --write"
)
@click.option("--write", is_flag=True, help="Print a complete rulebook, in plain language.")
@study_options.rulebook_option
@study_options.strict_option
@takes_subject
def rules(
    subject: "Subject", write: bool, rulebook: Path | None, strict: bool, as_json: bool
) -> int:
    """Show a ruleset: its clauses, and what they settle and leave open."""
    from popcheck.reports.rules import match_view, rules_json, rules_view, written_rulebook

    match = study_options.rulebook_from(subject, rulebook)
    if as_json:
        written = {"text": written_rulebook(subject)} if write else {}
        output.show_json(subject, rules_json(subject, match) | written)
    elif write:
        click.echo(written_rulebook(subject), nl=False)
        if match:
            output.console(stderr=True).print(match_view(subject, match))
    else:
        output.show(rules_view(subject, match))
    undecided = [q for q in subject.ruleset.open_questions if q not in subject.overrides]
    if write and undecided:
        output.tell(f"Undecided, so written with their defaults: {', '.join(undecided)}.")
    return study_options.under_strictness(Exit.HOLDS, subject, strict)
