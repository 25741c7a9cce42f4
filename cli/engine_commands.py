"""Commands for an engine's author: `engine`, `serve`, `vectors`, `log` and `schema`."""

import io
import json
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from popcheck.checks.gate import limits
from popcheck.cli import output
from popcheck.cli.options import FILE, Amount, common_options, require_opponents, takes_setup
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.spec.setup import Setup

_CHUNK = 2**16


@click.command(
    epilog="\b\nExample:\n  verify engine --ruleset pressman --junit gate.xml -- python3 engine.py",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, metavar="-- COMMAND...")
@click.option(
    "--budget",
    type=click.IntRange(1, limits.MAX_BUDGET),
    metavar="CASES",
    help=f"How many cases to ask (default: {limits.DEFAULT_BUDGET}, or up to "
    f"{limits.MOST_CASES_TO_FINISH_THE_SWEEP} to finish the sweep). A few thousand always are.",
)
@click.option(
    "--lock",
    type=FILE,
    metavar="FILE",
    help="Take the ruleset, board, readings, skips and capabilities from this file.",
)
@click.option("--update-lock", is_flag=True, help="On a pass, write them to --lock.")
@click.option(
    "--skip",
    multiple=True,
    metavar="CONDITION",
    help='Leave out the cases that meet this, such as "pop == 1". Repeatable.',
)
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option(
    "--jobs",
    type=click.IntRange(1, limits.MAX_JOBS),
    metavar="N",
    help=f"Copies of the engine to run at once (default {limits.DEFAULT_JOBS}, or 1 on one core).",
)
@click.option("--junit", type=FILE, metavar="FILE", help="Also write JUnit XML.")
@click.option(
    "--timeout",
    type=Amount(),
    default=limits.DEFAULT_TIMEOUT,
    metavar="SECONDS",
    help=f"The longest wait for one reply (default {limits.DEFAULT_TIMEOUT:g}).",
)
@click.option(
    "--time-limit",
    type=Amount(),
    default=limits.DEFAULT_TIME_LIMIT,
    metavar="SECONDS",
    help=f"The longest wait for all replies together (default {limits.DEFAULT_TIME_LIMIT:g}).",
)
@click.option(
    "--deadline",
    type=Amount(),
    metavar="SECONDS",
    help="Stop by then, and report what was found so far. That is never a pass.",
)
@click.option("--position", help="With --pop, ask just this case, under the readings in force.")
@click.option("--pop", type=click.IntRange(min=1), metavar="N", help="The pop of that case.")
@click.option("--via", metavar="STEPS", help="The way to that case, as a failure prints it.")
@common_options
def engine(command: tuple[str, ...], junit: Path | None, **flags: Any) -> int:
    """Check that an engine keeps to the rules, under one fair reading of them."""
    from popcheck.cli.engine_run import run_gate

    return run_gate(command, junit, **flags)


@click.command(
    epilog="\b\nExample:\n  verify engine --ruleset fundex -- verify serve --ruleset fundex"
)
@click.option(
    "--mode",
    type=click.Choice(["position", "replay"]),
    default="position",
    help="The protocol's mode (default position). In replay mode it can also save and try.",
)
@takes_setup
def serve(setup: "Setup", mode: str, seed: int, as_json: bool) -> int:
    """Run the model as an engine, on standard input and output."""
    from popcheck.checks.gate.serve import serve as replies_for

    requests = cast(io.BufferedReader, sys.stdin.buffer)
    for replies in replies_for(setup, partial(requests.read1, _CHUNK), mode, seed):
        sys.stdout.write(replies)
        sys.stdout.flush()
    return Exit.HOLDS


@click.command(epilog="\b\nExample:\n  verify vectors --ruleset fundex --out vectors.jsonl")
@click.option(
    "--count",
    type=click.IntRange(1, limits.MAX_VECTORS),
    default=limits.DEFAULT_VECTORS,
    metavar="N",
    help=f"How many cases (default {limits.DEFAULT_VECTORS}).",
)
@click.option("--out", type=FILE, metavar="FILE", help="Write here, not to standard output.")
@takes_setup
def vectors(setup: "Setup", count: int, out: Path | None, seed: int, as_json: bool) -> int:
    """Export cases with their outcomes as JSON Lines, for your own test runner."""
    from popcheck.checks.gate.cases.vectors import vectors as generate
    from popcheck.reports.gate.documents import vector_json
    from popcheck.spec.files.text import replacing, require_writable_file

    require_opponents(setup)
    if out:
        require_writable_file(out, setup.files)
    rows = (vector_json(setup, vector) for vector in generate(setup, count, seed))
    if as_json and not out:
        output.show_json(setup, {"vectors": list(rows)})
        return Exit.HOLDS
    written = 0
    with replacing(out) if out else nullcontext(sys.stdout) as file:
        for row in rows:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")
            written += 1
    if as_json:
        output.show_json(setup, {"file": str(out), "count": written})
    elif out:
        output.tell(f"Wrote {written:,} cases to {out}")
    return Exit.HOLDS


@click.command(epilog="\b\nExample:\n  verify log --ruleset pressman games.jsonl")
@click.argument("file", type=FILE)
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@takes_setup
def log(setup: "Setup", file: Path, strict: bool, as_json: bool) -> int:
    """Check recorded games, and name the first illegal step."""
    from popcheck.checks.gate.log import check_log
    from popcheck.reports.gate.log import log_json, log_view

    require_opponents(setup)
    result = check_log(file, setup, strict=strict)
    if as_json:
        output.show_json(setup, log_json(setup, result))
    else:
        output.show(log_view(setup, result, output.width()))
    return output.exit_for([result.verdict])


@click.command(epilog="\b\nExample:\n  verify schema > protocol.schema.json")
def schema() -> int:
    """Print the engine protocol as JSON Schema."""
    from importlib.resources import files

    sys.stdout.write((files("popcheck.checks.gate.protocol") / "schema.json").read_text("utf-8"))
    return Exit.HOLDS
