"""Commands for an engine's author: `engine`, `serve`, `vectors`, `log` and `schema`."""

import json
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from popcheck.checks.gate import limits
from popcheck.cli import output
from popcheck.cli.options import FILE, Amount, require_opponents, takes_setup
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.checks.gate.results import EngineResult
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
@click.option("--lock", type=FILE, metavar="FILE", help="Allow only the readings in this file.")
@click.option("--update-lock", is_flag=True, help="On a pass, write the readings to --lock.")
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
    help=f"The longest wait for all replies (default {limits.DEFAULT_TIME_LIMIT:g}).",
)
@click.option("--position", help="With --pop, ask just this case, under the readings in force.")
@click.option("--pop", type=click.IntRange(1, 6), metavar="N", help="The pop of that case.")
@click.option("--via", metavar="STEPS", help="The way to that case, as a failure prints it.")
@takes_setup
def engine(
    setup: "Setup",
    command: tuple[str, ...],
    budget: int | None,
    lock: Path | None,
    update_lock: bool,
    junit: Path | None,
    timeout: float,
    time_limit: float,
    position: str | None,
    pop: int | None,
    via: str | None,
    seed: int,
    as_json: bool,
) -> int:
    """Check that an engine keeps to the rules, under one fair reading of them."""
    from popcheck.checks.gate import lock as locks
    from popcheck.checks.gate.judge.inference import allowed_readings
    from popcheck.checks.gate.one_case import judge_one
    from popcheck.checks.gate.protocol.process import ProcessLink
    from popcheck.checks.gate.run import Gate
    from popcheck.spec.files.text import require_writable_file

    require_opponents(setup)
    _check_flags(command, lock, update_lock, position, pop, via)
    allowed = allowed_readings(setup)
    if lock and update_lock:
        locks.lock_to_update(lock, setup)
        require_writable_file(lock, setup.files)
    elif lock:
        allowed = locks.locked_readings(lock, setup)
    if junit:
        require_writable_file(junit, (*setup.files, lock, *map(Path, command)))

    connect = partial(ProcessLink, command, timeout)
    with _signals_as_interrupts(), output.progress() as progress:
        if position is not None and pop is not None:
            result = judge_one(setup, position, pop, via, connect, time_limit)
        else:
            result = Gate(setup, allowed, budget, seed, time_limit, progress).judge(connect)
    _publish(setup, result, command, junit, as_json)
    if lock and update_lock and result.verdict == "pass":
        locks.write_lock(lock, setup, locks.readings_to_lock(result))
        output.tell(f"Wrote {lock}")
    elif update_lock:
        output.tell(f"{lock} was not written, since the engine did not pass.")
    return output.exit_for([result.verdict]) if result.started else Exit.BAD_INPUT


def _check_flags(
    command: tuple[str, ...],
    lock: Path | None,
    update_lock: bool,
    position: str | None,
    pop: int | None,
    via: str | None,
) -> None:
    from popcheck.model import InputError

    if not command:
        raise InputError("name the engine's command after --, as in: -- python3 engine.py")
    if update_lock and not lock:
        raise InputError("--update-lock needs --lock FILE")
    if (position is None) != (pop is None) or (via is not None and position is None):
        raise InputError("--position and --pop go together, and --via needs both")
    if position is not None and lock:
        raise InputError("--lock is for a whole run, not for the one case of --position")


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """A CI job is cancelled with SIGTERM, which would otherwise leave the engine running."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _publish(
    setup: "Setup",
    result: "EngineResult",
    command: tuple[str, ...],
    junit: Path | None,
    as_json: bool,
) -> None:
    from popcheck.reports.gate.documents import gate_json, gate_junit
    from popcheck.reports.gate.terminal_view import GateView
    from popcheck.spec.files.text import write_text

    if result.breakdown and (as_json or not result.started):
        output.tell(f"Error: {result.breakdown.cause}")
        if result.breakdown.stderr:
            output.tell(f"The end of its standard error:\n{result.breakdown.stderr}")
    if as_json:
        output.show_json(setup, gate_json(setup, result, command))
    elif result.started:
        output.show(GateView(setup, result, command, output.width()).whole())
    if junit:
        write_text(junit, gate_junit(setup, result, command))


@click.command(
    epilog="\b\nExample:\n  verify engine --ruleset fundex -- verify serve --ruleset fundex"
)
@takes_setup
def serve(setup: "Setup", as_json: bool) -> int:
    """Run the model as an engine, on standard input and output."""
    from popcheck.checks.gate.serve import serve as replies_for

    requests = sys.stdin.buffer
    for replies in replies_for(setup, partial(getattr(requests, "read1"), _CHUNK)):  # noqa: B009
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
@takes_setup
def log(setup: "Setup", file: Path, as_json: bool) -> int:
    """Check recorded games, and name the first illegal step."""
    from popcheck.checks.gate.log import check_log
    from popcheck.reports.gate.log import log_json, log_view

    require_opponents(setup)
    result = check_log(file, setup)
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
