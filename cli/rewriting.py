"""What `verify rules` does for --write and --rewrite."""

from pathlib import Path
from typing import Any

import click

from popcheck.checks.ambiguity.soundness import can_be_stalled, faults, picks_to_blame
from popcheck.cli import output
from popcheck.model import InputError
from popcheck.model.rules.readings import spell
from popcheck.reports.commands.rules import match_view
from popcheck.reports.common.text import plural
from popcheck.reports.designer.box_rules import written_rulebook
from popcheck.reports.designer.conclusion import what_goes_wrong
from popcheck.reports.designer.margins import notes_on
from popcheck.reports.designer.markup.files import FORMS, marked_up
from popcheck.reports.designer.verdict import STALLING
from popcheck.spec.editing.revisions import plan_rewrite, recognising_our_words
from popcheck.spec.files.text import replacing, require_writable_file
from popcheck.spec.rulebook import RulebookMatch
from popcheck.spec.setup import Setup


def write_rules(
    setup: Setup,
    match: RulebookMatch | None,
    fault: str,
    as_json: bool,
    write: bool,
    rewrite: Path | None,
) -> dict[str, Any]:
    """Print the rulebook or write the marked-up file, and return the keys for --json."""
    written: dict[str, Any] = _mark_up(setup, match, rewrite) if rewrite else {}
    if write:
        written["text"] = written_rulebook(setup, match)
        if not as_json:
            click.echo(written["text"], nl=False)
    if match and not as_json:
        output.console(stderr=True).print(match_view(setup, recognising_our_words(setup, match)))
    if undecided := [q for q in setup.ruleset.open_questions if q not in setup.overrides]:
        output.tell(f"Undecided, so written with their defaults: {', '.join(undecided)}.")
    warnings = [*filter(None, [fault]), *([STALLING] if can_be_stalled(setup.game()) else [])]
    for warning in warnings:
        output.tell(f"Warning: {warning}")
    return written | {"warnings": warnings}


def _mark_up(setup: Setup, match: RulebookMatch | None, path: Path) -> dict[str, Any]:
    if match is None:
        raise InputError("--rewrite marks up your own text, so it needs --rulebook")
    if path.suffix.lower() not in FORMS:
        raise InputError(f"{path}: --rewrite writes {', '.join(FORMS)}; name the file so")
    require_writable_file(path, (*setup.files, match.path))
    changes, _, doubts = plan_rewrite(setup, match)
    content, unplaced = marked_up(match, changes, FORMS[path.suffix.lower()])
    with replacing(path) as file:
        file.buffer.write(content)
    struck = sum(change.is_struck for change in changes.values())
    added = sum(len(change.new) for change in changes.values())
    output.tell(
        f"Wrote {path}: {plural(struck, 'sentence')} struck, and {plural(added, 'rule')} added."
    )
    if struck:
        output.tell("Read what is struck: only what its clause states or opens is said again.")
    for note in notes_on(setup, match):
        sentence = match.sentences.get(note.at[0])
        if sentence and not note.fix and not (sentence in changes and changes[sentence].is_struck):
            output.tell(
                f"Left to you, at {sentence.section}, sentence {sentence.number}: {note.problem}"
            )
    rows = [
        {
            "sentence": sentence.text,
            "struck": change.is_struck,
            "added": change.added,
            "before": [*change.section, *change.before],
        }
        for sentence, change in changes.items()
    ]
    problems = [str(problem) for problem in (*doubts, *unplaced)]
    for problem in problems:
        output.tell(f"Check by hand: {problem}")
    return {"rewrite": {"file": str(path), "changes": rows, "problems": problems}}


def why_not_to_print(setup: Setup) -> str:
    """What the readings in force break on the first seating; empty if nothing was found."""
    if setup.boards[0].players < 2 or not (broken := faults(setup)):
        return ""
    blamed = picks_to_blame(setup, broken)
    cause = f" It comes from {spell(blamed)}." if blamed else ""
    return f"do not print these rules yet: {what_goes_wrong(setup, broken)}.{cause}"
