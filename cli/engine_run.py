"""What `verify engine` does with its flags."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from popcheck.checks.gate import limits
from popcheck.checks.gate.judge.inference import allowed_readings
from popcheck.checks.gate.one_case import judge_one
from popcheck.checks.gate.protocol.process import ProcessLink
from popcheck.checks.gate.results import EngineResult
from popcheck.checks.gate.run import Gate
from popcheck.checks.gate.skips import Skips
from popcheck.checks.parallel import usable_cores
from popcheck.checks.results import LimitError
from popcheck.cli import interruption, output
from popcheck.cli.engine_report import report_an_error
from popcheck.cli.options import require_opponents, setup_from
from popcheck.cli.output import Exit
from popcheck.model import InputError
from popcheck.reports.gate.commands import Invocation
from popcheck.reports.gate.documents import gate_json, gate_junit
from popcheck.reports.gate.terminal_view import GateView
from popcheck.spec.files.text import require_writable_file, write_text
from popcheck.spec.setup import Setup

if TYPE_CHECKING:
    from popcheck.checks.gate.lock import Lock

# The rest of the time is for making sense of the answers.
_SHARE_BEFORE_WINDING_UP = 0.8


def run_gate(command: tuple[str, ...], junit: Path | None, **flags: Any) -> int:
    try:
        return _gate(command, junit, **flags)
    except (InputError, LimitError) as error:
        if junit:
            report_an_error(junit, str(error), creates=True)
        raise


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
    deadline: float | None,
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

    connect = partial(ProcessLink, command, timeout)
    copies = jobs or min(usable_cores(), limits.DEFAULT_JOBS)
    limit = interruption.time_limit(deadline, "--deadline", _SHARE_BEFORE_WINDING_UP)
    with output.progress() as progress, limit as is_up:
        locked = _read_lock(lock, update_lock) if lock else None
        setup = _setup_for(locked, setup_flags)
        require_opponents(setup)
        skips = Skips.of([*(locked.skips(setup) if locked else ()), *skip], setup.rules)
        allowed = locked.allowed(setup) if locked and not update_lock else allowed_readings(setup)
        could = locked.can if locked else ()
        if lock and update_lock:
            require_writable_file(lock, setup.files)
        if junit:
            require_writable_file(junit, (*setup.files, lock, *map(Path, command)))

        if position is not None and pop is not None:
            result = judge_one(setup, position, pop, via, connect, time_limit)
        else:
            gate = Gate(setup, allowed, budget, seed, time_limit, progress, skips, strict, copies)

            def stopped_by() -> str:
                return "the run met its --deadline" if is_up() else "the run was interrupted"

            gate = replace(gate, stopped_by=stopped_by, must_offer=() if update_lock else could)
            result = gate.judge(connect, starts_afresh=True)
    asked = Invocation(
        command, lock, update_lock, skips.conditions, budget, seed, jobs, timeout, time_limit
    )
    _publish(setup, result, asked, junit, as_json)
    if lock and update_lock and result.verdict == "pass":
        from popcheck.checks.gate.lock import readings_to_lock, write_lock

        write_lock(lock, setup, readings_to_lock(result), skips.conditions, result.can)
        output.tell(f"Wrote {lock}")
        if dropped := [it for it in could if it not in result.can]:
            output.tell(f"It drops what the engine no longer offers: {', '.join(dropped)}.")
    elif update_lock:
        output.tell(f"{lock} was not written, since the engine did not pass.")
    return output.exit_for([result.verdict]) if result.started else Exit.BAD_INPUT


def _read_lock(path: Path, to_update: bool) -> "Lock | None":
    # It needs pydantic, which a run without a lock can do without.
    from popcheck.checks.gate.lock import Lock

    return Lock.to_update(path) if to_update else Lock.read(path)


def _setup_for(lock: "Lock | None", flags: dict[str, Any]) -> Setup:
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
