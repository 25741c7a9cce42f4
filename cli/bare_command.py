"""The bare command: every check, a summary, and the reports."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from popcheck.cli import deadline, output, report_options
from popcheck.cli.options import (
    FILE,
    SETUP_FLAGS,
    Amount,
    Command,
    common_options,
    require_opponents,
    setup_from,
    unless_withdrawn,
)
from popcheck.reports.designer.file_names import FILES, JSON, MEMO, PAGE

if TYPE_CHECKING:
    from popcheck.spec.setup import Setup

_SECONDS_TO_EXPLORE = 15
_GUESSES = "guesses.toml"
_OPTIONS = (
    click.option("--out", type=FILE, metavar="DIR", help="Write here (default verify-out/NAME)."),
    report_options.strict_option,
    report_options.rulebook_option,
    report_options.games_option,
    report_options.changes_option,
    report_options.jobs_option,
    report_options.cache_option,
    deadline.option,
    click.option(
        "--time-limit",
        type=Amount(),
        default=_SECONDS_TO_EXPLORE,
        metavar="SECONDS",
        help=f"The longest that each exploration may take (default {_SECONDS_TO_EXPLORE}).",
    ),
)


def options(function: Command) -> Command:
    for option in reversed(_OPTIONS):
        function = option(function)
    return common_options(function)


def run(**flags: Any) -> int:
    with deadline.within(flags["deadline"]):
        return _set_up_and_run(flags)


def _set_up_and_run(flags: dict[str, Any]) -> int:
    if flags["rulebook"] and flags["ruleset"] is None:
        flags |= _files_for_a_draft(flags["rulebook"], flags["out"], flags["decisions"])
    setup = setup_from(**{name: flags[name] for name in SETUP_FLAGS})
    require_opponents(setup)
    folder = flags["out"] or Path("verify-out", _folder_name(setup.ruleset.name))
    files = [folder / name for name in FILES]
    return unless_withdrawn(lambda: _run(setup, folder, flags), setup, flags["as_json"], files)


def _files_for_a_draft(draft: Path, out: Path | None, decisions: Path | None) -> dict[str, Any]:
    """What `verify review` saved beside it; or else our guesses, in a ruleset beside the report."""
    from popcheck.spec.drafting.following import Files, guessed_ruleset
    from popcheck.spec.files.text import require_writable_file, write_text

    saved = Files.beside(draft)
    if saved.ruleset.exists():
        output.tell(f"Taking the answers from {saved.ruleset}.")
        usual = saved.decisions if saved.decisions.exists() else None
        return {"ruleset": str(saved.ruleset), "decisions": decisions or usual}
    folder = out or Path("verify-out", _folder_name(draft.stem))
    path = folder / _GUESSES
    text = guessed_ruleset(draft, path)
    require_writable_file(path, (draft, decisions))
    write_text(path, text)
    return {"ruleset": str(path), "out": folder}


def _run(setup: "Setup", folder: Path, flags: dict[str, Any]) -> int:
    if match := report_options.rulebook_from(setup, flags["rulebook"]):
        from popcheck.spec.editing.revisions import recognising_our_words

        setup = setup.spelt_like(match.draft.text)
        match = recognising_our_words(setup, match)

    from popcheck.cli.reporting import Report, findings_so_far

    effort = report_options.effort_from(**flags)
    report = Report(setup, folder, match)
    with output.progress() as progress:
        results = findings_so_far(setup, effort, flags["time_limit"], progress)
        latest = deadline.last_of(results, report.keep_up_with)
    found, body = latest.checked, report.write(latest)
    if flags["as_json"]:
        output.show_json(setup, body)
    else:
        output.show(*report.summary(latest))
    output.tell(f"Wrote {folder / PAGE}, with {MEMO} and {JSON} beside it.")
    status = output.exit_for(finding.verdict for finding in found.properties.values())
    status = report_options.unless_cut_short(status, found.assessment.shortfalls)
    return report_options.under_strictness(status, setup, flags["strict"])


def _folder_name(ruleset: str) -> str:
    """A ruleset's name comes from a file, and must not lead out of the output folder."""
    return re.sub(r"[^\w -]+", "-", ruleset).strip(" -")[:60] or "ruleset"
