"""The bare command: every check, a summary, and the reports."""

import re
from pathlib import Path
from typing import Any

import click

from popcheck.cli import output, study_options
from popcheck.cli.options import (
    FILE,
    SUBJECT_FLAGS,
    Amount,
    Command,
    common_options,
    require_opponents,
    subject_from,
)

_SECONDS_TO_EXPLORE = 15
_REPORTS = ("report.html", "report.md", "report.json")
_OPTIONS = (
    click.option("--out", type=FILE, metavar="DIR", help="Write here (default verify-out/NAME)."),
    study_options.strict_option,
    study_options.rulebook_option,
    study_options.games_option,
    study_options.changes_option,
    study_options.jobs_option,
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
    subject = subject_from(**{name: flags[name] for name in SUBJECT_FLAGS})
    require_opponents(subject)
    match = study_options.rulebook_from(subject, flags["rulebook"])

    from popcheck.checks.audit import audit
    from popcheck.checks.study import Effort
    from popcheck.reports.documents import as_text, document
    from popcheck.reports.pages import pages
    from popcheck.reports.rules import match_view, rulebook_json
    from popcheck.reports.study_documents import audit_json
    from popcheck.reports.summary import summary_view
    from popcheck.spec import files
    from popcheck.spec.decisions_draft import appendable_decisions

    decisions_so_far = appendable_decisions(flags["decisions"], subject.ruleset)
    folder = flags["out"] or Path("verify-out", _folder_name(subject.ruleset.name))
    files.require_writable_folder(folder)
    for name in _REPORTS:
        files.require_writable_file(folder / name, (*subject.files, flags["rulebook"]))
    effort = Effort(flags["games"], flags["seed"], flags["changes"], flags["jobs"])
    with output.progress() as progress:
        found = audit(subject, effort, flags["time_limit"], progress)

    body = audit_json(found) | rulebook_json(match)
    texts = *pages(found, match, decisions_so_far), as_text(document(subject, body))
    for name, text in zip(_REPORTS, texts, strict=True):
        files.write_text(folder / name, text)
    if flags["as_json"]:
        output.show_json(subject, body)
    else:
        output.show(summary_view(found), *([match_view(subject, match)] if match else []))
    output.tell(f"Wrote {folder / 'report.html'}, with report.md and report.json beside it.")
    status = output.exit_for(finding.verdict for finding in found.properties.values())
    status = study_options.unless_cut_short(status, found.study.shortfalls)
    return study_options.under_strictness(status, subject, flags["strict"])


def _folder_name(ruleset: str) -> str:
    """A ruleset's name comes from a file, and must not lead out of the output folder."""
    return re.sub(r"[^\w -]+", "-", ruleset).strip(" -")[:60] or "ruleset"
