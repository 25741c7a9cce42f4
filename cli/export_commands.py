"""`verify export`: the game in the language of another model checker."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from popcheck.cli import output
from popcheck.cli.options import FILE, require_opponents, takes_setup

if TYPE_CHECKING:
    from popcheck.spec.setup import Setup


@click.command(
    epilog="\b\nExample:\n  verify export --ruleset fundex --track 8 --lane 2 --pieces 2 "
    "--format promela --out game.pml"
)
@click.option(
    "--format",
    "language",
    type=click.Choice(["promela", "prism"], case_sensitive=False),
    required=True,
    help="promela for Spin; prism for Storm or PRISM.",
)
@click.option("--out", type=FILE, metavar="FILE", help="Write here, not to standard output.")
@takes_setup
def export(setup: "Setup", language: str, out: Path | None, as_json: bool) -> int:
    """Write the game and its properties for Spin, Storm or PRISM.

    One file holds one seating: two players, unless --players or --seats is given.
    """
    from popcheck.reports.export import prism, promela
    from popcheck.spec.files.text import require_writable_file, write_text

    require_opponents(setup)
    if out:
        require_writable_file(out, setup.files)
    text = (promela.as_promela if language == "promela" else prism.as_prism)(setup)
    if out:
        write_text(out, text)
    if as_json:
        body = {"file": str(out)} if out else {"text": text}
        board = setup.game().board.to_json()
        output.show_json(setup, {"board": board, "language": language, **body})
    elif out:
        output.tell(f"Wrote {out}")
    else:
        sys.stdout.write(text)
    return output.Exit.HOLDS
