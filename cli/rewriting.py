"""The flags of `verify rules` that write rules out."""

from typing import TYPE_CHECKING, Any

import click

from popcheck.cli import output
from popcheck.cli.options import Command

if TYPE_CHECKING:
    from popcheck.spec.rulebook import RulebookMatch
    from popcheck.spec.setup import Setup


def options(function: Command) -> Command:
    return click.option(
        "--write", is_flag=True, help="Print a complete rulebook, in plain language."
    )(function)


def run(
    setup: "Setup", match: "RulebookMatch | None", as_json: bool, write: bool
) -> dict[str, Any]:
    """Write what was asked for, and return it as JSON keys: none if nothing was asked for."""
    if not write:
        return {}
    from popcheck.reports.commands.rules import match_view
    from popcheck.reports.designer.box_rules import written_rulebook

    text = written_rulebook(setup)
    if not as_json:
        click.echo(text, nl=False)
        if match:
            output.console(stderr=True).print(match_view(setup, match))
    if undecided := [q for q in setup.ruleset.open_questions if q not in setup.overrides]:
        output.tell(f"Undecided, so written with their defaults: {', '.join(undecided)}.")
    return {"text": text}
