"""Commands for an engine's author: `engine`, `serve`, `vectors`, `log` and `schema`."""

import io
import json
import sys
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from popcheck.checks.gate import limits
from popcheck.cli import output
from popcheck.cli.options import (
    FILE,
    Amount,
    common_options,
    require_opponents,
    setup_from,
    takes_setup,
)
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.checks.gate.lock import Lock
    from popcheck.checks.gate.results import EngineResult
    from popcheck.reports.gate.commands import Invocation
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
    help="Take the ruleset, board, readings and skips from this file.",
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
@click.option("--position", help="With --pop, ask just this case, under the readings in force.")
@click.option("--pop", type=click.IntRange(min=1), metavar="N", help="The pop of that case.")
@click.option("--via", metavar="STEPS", help="The way to that case, as a failure prints it.")
@common_options
def engine(command: tuple[str, ...], junit: Path | None, **flags: Any) -> int:
    """Check that an engine keeps to the rules, under one fair reading of them."""
    from popcheck.model import InputError
    from popcheck.reports.gate.junit import Check, junit_xml
    from popcheck.spec.files.text import write_text

    try:
        return _gate(command, junit, **flags)
    except InputError as error:
        # The report of an earlier run would stand for this one. Nothing else is ever replaced.
        if junit and (not junit.exists() or _is_a_junit_report(junit)):
            with suppress(InputError):
                write_text(junit, junit_xml("popcheck", [Check("input", "error", str(error))], ""))
        raise


def _is_a_junit_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") if path.is_file() else io.BytesIO() as file:
        return b"<testsuite" in file.read(200)
    return False


def _gate(
    command: tuple[str, ...],
    junit: Path | None,
    *,
    budget: int | None,
    lock: Path | None,
    update_lock: bool,
    skip: tuple[str, ...],
    strict: bool,
    jobs: int | None,
    timeout: float,
    time_limit: float,
    position: str | None,
    pop: int | None,
    via: str | None,
    seed: int,
    as_json: bool,
    **setup_flags: Any,
) -> int:
    from popcheck.checks.gate.judge.inference import allowed_readings
    from popcheck.checks.gate.lock import Lock, readings_to_lock, write_lock
    from popcheck.checks.gate.one_case import judge_one
    from popcheck.checks.gate.protocol.process import ProcessLink
    from popcheck.checks.gate.run import Gate
    from popcheck.checks.gate.skips import Skips
    from popcheck.checks.parallel import usable_cores
    from popcheck.reports.gate.commands import Invocation
    from popcheck.spec.files.text import require_writable_file

    _check_flags(command, lock, update_lock, position, pop, via, skip)
    locked = (Lock.to_update if update_lock else Lock.read)(lock) if lock else None
    setup = _setup_for(locked, setup_flags)
    require_opponents(setup)
    skips = Skips.of([*(locked.skips(setup) if locked else ()), *skip], setup.rules)
    allowed = locked.allowed(setup) if locked and not update_lock else allowed_readings(setup)
    if lock and update_lock:
        require_writable_file(lock, setup.files)
    if junit:
        require_writable_file(junit, (*setup.files, lock, *map(Path, command)))

    connect = partial(ProcessLink, command, timeout)
    jobs = jobs or min(usable_cores(), limits.DEFAULT_JOBS)
    with output.progress() as progress:
        if position is not None and pop is not None:
            result = judge_one(setup, position, pop, via, connect, time_limit)
        else:
            gate = Gate(setup, allowed, budget, seed, time_limit, progress, skips, strict, jobs)
            result = gate.judge(connect, starts_afresh=True)
    asked = Invocation(command, lock, update_lock, skips.conditions, budget, seed, timeout)
    _publish(setup, result, asked, junit, as_json)
    if lock and update_lock and result.verdict == "pass":
        write_lock(lock, setup, readings_to_lock(result), skips.conditions)
        output.tell(f"Wrote {lock}")
    elif update_lock:
        output.tell(f"{lock} was not written, since the engine did not pass.")
    return output.exit_for([result.verdict]) if result.started else Exit.BAD_INPUT


def _setup_for(lock: "Lock | None", flags: dict[str, Any]) -> "Setup":
    """A flag that is given goes before the lock."""
    if lock is None:
        return setup_from(**flags)
    size = lock.size
    typed = {setting.partition("=")[0].strip().lower() for setting in flags["mark"]}
    marks = [
        f"{k}={','.join(map(str, v))}" for k, v in size.pop("marks", {}).items() if k not in typed
    ]
    remembered = {"ruleset": lock.ruleset, "decisions": lock.decisions, **size}
    flags = flags | {name: value for name, value in remembered.items() if flags[name] is None}
    setup = lock.applied_to(setup_from(**{**flags, "mark": (*marks, *flags["mark"])}))
    setup.require_playable()
    return setup


def _check_flags(
    command: tuple[str, ...],
    lock: Path | None,
    update_lock: bool,
    position: str | None,
    pop: int | None,
    via: str | None,
    skip: tuple[str, ...],
) -> None:
    from popcheck.model import InputError

    if not command:
        raise InputError("name the engine's command after --, as in: -- python3 engine.py")
    if update_lock and not lock:
        raise InputError("--update-lock needs --lock FILE")
    if (position is None) != (pop is None) or (via is not None and position is None):
        raise InputError("--position and --pop go together, and --via needs both")
    if position is not None and (lock or skip):
        raise InputError(
            "--lock and --skip are for a whole run, not for the one case of --position"
        )


def _publish(
    setup: "Setup",
    result: "EngineResult",
    asked: "Invocation",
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
        output.show_json(setup, gate_json(setup, result, asked))
    elif result.started:
        output.show(GateView(setup, result, asked, output.width()).whole())
    if junit:
        write_text(junit, gate_junit(setup, result, asked))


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
