"""What `verify engine` does with its flags."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from popcheck.checks.gate import limits
from popcheck.checks.gate.judge.inference import allowed_readings
from popcheck.checks.gate.lock import Lock, readings_to_lock, write_lock
from popcheck.checks.gate.one_case import judge_one
from popcheck.checks.gate.protocol.process import ProcessLink
from popcheck.checks.gate.results import EngineResult
from popcheck.checks.gate.run import Gate
from popcheck.checks.gate.skips import Skips
from popcheck.checks.parallel import usable_cores
from popcheck.cli import output
from popcheck.cli.options import require_opponents, setup_from
from popcheck.cli.output import Exit
from popcheck.model import InputError
from popcheck.reports.gate.commands import Invocation
from popcheck.reports.gate.documents import gate_json, gate_junit
from popcheck.reports.gate.junit import Check, junit_xml
from popcheck.reports.gate.terminal_view import GateView
from popcheck.spec.files.text import require_writable_file, write_text
from popcheck.spec.setup import Setup


def run_gate(command: tuple[str, ...], junit: Path | None, **flags: Any) -> int:
    try:
        return _gate(command, junit, **flags)
    except InputError as error:
        # Replace an earlier run's report, which CI would take for this one's, but no other file.
        with suppress(InputError, OSError):
            if junit and (not junit.exists() or (junit.is_file() and _is_a_report(junit))):
                write_text(junit, junit_xml("popcheck", [Check("input", "error", str(error))], ""))
        raise


def _is_a_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<testsuite" in file.read(200)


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
    copies = jobs or min(usable_cores(), limits.DEFAULT_JOBS)
    with output.progress() as progress:
        if position is not None and pop is not None:
            result = judge_one(setup, position, pop, via, connect, time_limit)
        else:
            gate = Gate(setup, allowed, budget, seed, time_limit, progress, skips, strict, copies)
            result = gate.judge(connect, starts_afresh=True)
    asked = Invocation(
        command, lock, update_lock, skips.conditions, budget, seed, jobs, timeout, time_limit
    )
    _publish(setup, result, asked, junit, as_json)
    if lock and update_lock and result.verdict == "pass":
        write_lock(lock, setup, readings_to_lock(result), skips.conditions)
        output.tell(f"Wrote {lock}")
    elif update_lock:
        output.tell(f"{lock} was not written, since the engine did not pass.")
    return output.exit_for([result.verdict]) if result.started else Exit.BAD_INPUT


def _setup_for(lock: Lock | None, flags: dict[str, Any]) -> Setup:
    """The setup that the flags describe, with the lock filling in those that are not given."""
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


def _publish(
    setup: Setup, result: EngineResult, asked: Invocation, junit: Path | None, as_json: bool
) -> None:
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
