"""Commands that show what a ruleset says: `rules` and `moves`; and `upgrade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from popcheck.cli import output, report_options
from popcheck.cli.options import FILE, takes_setup, warn_of_idle_rules
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.spec.setup import Setup


@click.command(
    epilog="\b\nExample:\n  verify moves --ruleset pressman --position 0:y,y,0,5/y,y,y,f2 --pop 5"
)
@click.option("--position", required=True, help="A word such as 0:y,y,0,5/y,y,y,f2, or JSON.")
@click.option("--pop", required=True, type=click.IntRange(1, 12), help="The number popped.")
@takes_setup
def moves(setup: "Setup", position: str, pop: int, as_json: bool) -> int:
    """Show the outcomes of one pop, and the reasons."""
    from popcheck.reports.commands.moves import moves_json, moves_view
    from popcheck.reports.common import terminal

    game = setup.game_for(position)
    start = game.position(position)
    why = game.explain(start, pop)
    if as_json:
        body = {"board": game.board.to_json(), **moves_json(setup, start, pop, why)}
        output.show_json(setup, body)
    else:
        output.show(terminal.title(setup), moves_view(setup, game, start, pop, output.width()))
    return Exit.HOLDS


@click.command(
    epilog="\b\nExample:\n  verify rules --ruleset fundex --decisions decisions.toml --write"
)
@click.option("--formal", is_flag=True, help="Show each clause beside its readings' formulas.")
@click.option("--write", is_flag=True, help="Print a rulebook that could go in the box.")
@click.option(
    "--rewrite",
    type=FILE,
    metavar="FILE",
    help="Write your --rulebook with the edits marked, as .docx, .md or .txt.",
)
@report_options.rulebook_option
@report_options.strict_option
@takes_setup
def rules(
    setup: "Setup", rulebook: Path | None, strict: bool, formal: bool, as_json: bool, **writing: Any
) -> int:
    """Show a ruleset: its clauses, and what they settle and leave open."""
    from popcheck.reports.commands.rules import rules_json, rules_view
    from popcheck.reports.common import terminal
    from popcheck.reports.common.formal import formal_view
    from popcheck.spec.editing.revisions import recognising_our_words

    match = report_options.rulebook_from(setup, rulebook)
    idle = warn_of_idle_rules(setup)
    setup = setup.spelt_like(match.draft.text) if match else setup
    written, fault = {}, ""
    if strict or any(writing.values()):
        from popcheck.cli.rewriting import why_not_to_print, write_rules

        fault = why_not_to_print(setup)
        written = (
            write_rules(setup, match, fault, as_json, **writing) if any(writing.values()) else {}
        )
    match = match and recognising_our_words(setup, match)
    if as_json:
        output.show_json(setup, rules_json(setup, match) | written | idle)
    elif formal and not written:
        output.show(terminal.title(setup), terminal.BLANK_LINE, formal_view(setup))
    elif not written:
        output.show(rules_view(setup, match))
    doubts = [fault] if fault else []
    if written.get("rewrite", {}).get("problems"):
        doubts.append("the rewritten text has to be checked by hand.")
    return report_options.under_strictness(Exit.HOLDS, setup, strict, doubts)


@click.command(epilog="\b\nExample:\n  verify upgrade my-game.toml")
@click.argument("file", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def upgrade(file: Path, as_json: bool) -> int:
    """Rewrite a ruleset in the newest format, with the same meaning and comments."""
    from popcheck.spec import load_ruleset
    from popcheck.spec.formats import RULESET_FORMAT
    from popcheck.spec.setup import Setup
    from popcheck.spec.upgrade import upgrade_ruleset

    pinned = upgrade_ruleset(file)
    if as_json:
        ruleset = load_ruleset(file.absolute())
        body = {"file": str(file), "upgraded": pinned is not None, "spelt_out": pinned or []}
        output.show_json(Setup(ruleset, ruleset.board), body)
    if pinned is None:
        output.tell(f"{file} is in the newest format already.")
    else:
        spelt = f" What its silence meant is now written down for {', '.join(pinned)}."
        done = f"{file} is now in format {RULESET_FORMAT}, and means the same."
        output.tell(done + (spelt if pinned else ""))
    return Exit.HOLDS
