"""Commands for a game's designer: `init`, `decide` and `diff`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from popcheck.cli import output, report_options
from popcheck.cli.options import (
    FILE,
    SETUP_FLAGS,
    common_options,
    complete_reading,
    complete_ruleset,
    require_opponents,
    setup_from,
)
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.spec.setup import Setup


def _setup(flags: dict[str, Any], **changes: Any) -> "Setup":
    return setup_from(**{name: flags[name] for name in SETUP_FLAGS} | changes)


@click.command(epilog="\b\nExample:\n  verify init my-game.toml --extends pressman")
@click.argument("file", type=FILE, default="my-game.toml")
@click.option(
    "--extends",
    metavar="NAME|FILE",
    shell_complete=complete_ruleset,
    help="Build on this ruleset; --ruleset means the same here.",
)
@common_options
def init(file: Path, extends: str | None, as_json: bool, **flags: Any) -> int:
    """Write a commented ruleset for your own game, blank or extending another."""
    from popcheck.model import InputError
    from popcheck.reports.commands.starter import starter_ruleset
    from popcheck.spec import load_decisions
    from popcheck.spec.files.text import write_text
    from popcheck.spec.loader import blank_ruleset, bundled_name, locate

    if extends and flags["ruleset"] not in (None, extends):
        raise InputError("--extends and --ruleset name different rulesets")
    if flags["players"] or flags["seats"]:
        raise InputError("a ruleset holds no seating; give --players or --seats when you verify it")
    if os.path.lexists(file):
        raise InputError(f"{file} exists already, and was left as it is")
    parent = extends or flags["ruleset"]
    setup = _setup(flags, ruleset=parent or blank_ruleset(), decisions=None)
    if flags["decisions"]:
        decided = load_decisions(flags["decisions"], setup.ruleset)
        setup = replace(setup, overrides={**decided, **setup.overrides})
    if parent:
        # The new file will look for its parent from its own folder.
        path = Path(os.path.relpath(locate(parent, Path()), file.parent)).as_posix()
        parent = bundled_name(parent) if not os.path.isfile(parent) else f"./{path}"
    size = {name: flags[name] for name in ("track", "lane", "pieces") if flags[name]}
    write_text(file, starter_ruleset(setup, file.stem, parent, size))
    if as_json:
        output.show_json(setup, {"ruleset": file.stem, "file": str(file), "extends": parent})
    output.tell(f"Wrote {file}. Edit it, and give it to `verify --ruleset`.")
    return Exit.HOLDS


@click.command(epilog="\b\nExample:\n  verify decide --ruleset fundex lane-move=allowed --defaults")
@click.argument("picks", nargs=-1, metavar="[QUESTION=READING]...", shell_complete=complete_reading)
@click.option("--defaults", is_flag=True, help="Take the default for every question still open.")
@common_options
def decide(picks: tuple[str, ...], defaults: bool, as_json: bool, **flags: Any) -> int:
    """Choose readings, and add them to the --decisions file (decisions.toml).

    With no picks, it asks about each open question. A --reading counts as a pick.
    """
    from popcheck.reports.common.text import plural
    from popcheck.spec.decisions import save_decisions
    from popcheck.spec.files.text import require_writable_folder

    path: Path = flags["decisions"] or Path("decisions.toml")
    earlier = path if path.exists() and path.stat().st_size else None
    setup = _setup(flags, decisions=earlier, reading=(*flags["reading"], *picks))
    require_opponents(setup)
    require_writable_folder(path.parent)
    ruleset, chosen = setup.ruleset, dict(setup.overrides)
    if defaults:
        chosen |= {question: setup.answer(question) for question in ruleset.open_questions}
    if not chosen and not defaults:
        for question, reading in _ask(setup):
            # Saved at once, so that breaking off loses no answer.
            save_decisions(path, ruleset, {question: reading})
    decisions = save_decisions(path, ruleset, chosen)

    after = replace(setup, ruleset=ruleset.decided(decisions), overrides={})
    warnings, still_open = list(_warnings(after, flags, decisions)), after.ruleset.open_questions
    if as_json:
        body = {"file": str(path), "decisions": decisions, "open": still_open, "warnings": warnings}
        output.show_json(after, body)
    count = plural(len(decisions), "decision")
    output.tell(f"{path} holds {count}. Still open: {', '.join(still_open) or 'none'}.")
    for warning in warnings:
        output.tell(f"Warning: {warning}")
    return Exit.HOLDS


def _ask(setup: "Setup") -> Iterator[tuple[str, str]]:
    from popcheck.model import InputError
    from popcheck.model.errors import resolve_name

    for question in setup.ruleset.open_questions:
        readings = setup.admitted(question)
        output.tell(f"\n{setup.ask(question)}")
        for reading in readings:
            output.tell(f"  {reading}: {setup.sentence(question, reading)}")
        while True:
            output.tell(f"{question} [Enter for {readings[0]}, or skip]:")
            try:
                typed = resolve_name(input().strip() or readings[0], (*readings, "skip"), "answer")
                break
            except EOFError:
                return
            except InputError as error:
                output.tell(str(error))
        if typed != "skip":
            yield question, typed


def _warnings(setup: "Setup", flags: dict[str, Any], decisions: dict[str, str]) -> Iterator[str]:
    """What is wrong with the decisions, taken with the defaults of any questions still open."""
    from popcheck.checks.explore.argument import decide_liveness
    from popcheck.checks.invariants.prove import Prover
    from popcheck.model.properties import INVARIANTS
    from popcheck.model.rules.readings import spell

    as_written = _setup(flags, decisions=None).with_overrides(decisions)
    if as_written.house_rules:
        yield f"the text does not admit {spell(as_written.house_rules)}, so it must be rewritten"
    prover = Prover(replace(setup, seats=setup.boards[0].seats))
    findings = {name: prover.in_force(name) for name in INVARIANTS} | decide_liveness(setup.game())
    defaults = ", with the remaining defaults," * bool(setup.ruleset.open_questions)
    for name, finding in findings.items():
        if finding.counterexample:
            yield f"these decisions{defaults} break {name}: {finding.counterexample.fault}"


@click.command(epilog="\b\nExample:\n  verify diff pressman fundex")
@click.argument("rulesets", nargs=-1, metavar="FIRST SECOND", shell_complete=complete_ruleset)
@common_options
def diff(rulesets: tuple[str, ...], as_json: bool, **flags: Any) -> int:
    """List where two rulesets differ, and say whether they are one game in disguise.

    --ruleset can name the first. --decisions applies to the first, and other flags to both.
    """
    from popcheck.checks.ambiguity.difference import compare
    from popcheck.checks.ambiguity.questions import unresolved_in
    from popcheck.model import InputError
    from popcheck.reports.commands.difference import DifferenceReport

    names = [flags["ruleset"], *rulesets] if flags["ruleset"] else rulesets
    if len(names) != 2:
        raise InputError("name two rulesets, as in: verify diff pressman fundex")
    first = _setup(flags, ruleset=names[0])
    second = _setup(flags, ruleset=names[1], decisions=None)
    require_opponents(first)
    with output.progress() as progress:
        found = compare(first, second, progress)
    report = DifferenceReport(first, second, found)
    if as_json:
        output.show_json(first, report.json())
    else:
        output.show(report.view(output.width()))
    shortfalls = [found.renaming.reason] * (found.renaming.verdict == "unknown")
    return report_options.unless_cut_short(Exit.HOLDS, shortfalls + unresolved_in(found.questions))
