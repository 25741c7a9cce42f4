"""Commands for a game's designer: `init`, `decide` and `diff`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from popcheck.cli import output, report_options
from popcheck.cli.deadline import last_of, takes_deadline, without_a_report
from popcheck.cli.options import (
    FILE,
    SETUP_FLAGS,
    common_options,
    complete_reading,
    complete_ruleset,
    require_opponents,
    setup_from,
    time_limit_option,
)
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.spec.setup import Setup


def _setup(flags: dict[str, Any], **changes: Any) -> "Setup":
    return setup_from(**{name: flags[name] for name in SETUP_FLAGS} | changes)


def _relative(file: Path, folder: Path) -> str:
    try:
        return f"./{Path(os.path.relpath(file, folder)).as_posix()}"
    except ValueError:
        # On Windows no relative path leads to another drive.
        return file.resolve().as_posix()


@click.command(epilog="\b\nExample:\n  verify init my-game.toml --rulebook draft.docx")
@click.argument("file", type=FILE, default="my-game.toml")
@click.option(
    "--extends",
    metavar="NAME|FILE",
    shell_complete=complete_ruleset,
    help="Build on this ruleset; --ruleset means the same here.",
)
@click.option(
    "--rulebook",
    type=FILE,
    metavar="FILE",
    help="Write a clause for each sentence of this PDF, .docx, HTML, Markdown or text.",
)
@common_options
def init(
    file: Path, extends: str | None, rulebook: Path | None, as_json: bool, **flags: Any
) -> int:
    """Write a commented ruleset for your own game, blank or extending another."""
    from popcheck.model import InputError
    from popcheck.model.board import SIZES
    from popcheck.reports.commands.starter import least_size, starter_ruleset
    from popcheck.reports.common.clauses import unread_json, unread_lines
    from popcheck.reports.common.text import plural
    from popcheck.spec import load_decisions
    from popcheck.spec.files.text import MAX_FILE_BYTES, write_text
    from popcheck.spec.loader import blank_ruleset, bundled_name, locate
    from popcheck.spec.rulebook import read_rulebook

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
        path = _relative(locate(parent, Path()), file.parent)
        parent = bundled_name(parent) if not os.path.isfile(parent) else path
    draft = read_rulebook(rulebook) if rulebook else None
    title, sentences = (draft.title, draft.rules) if draft else ("", [])
    given = [name for name in (*SIZES, "mark") if flags[name]]
    may_fit = least_size(sentences) <= MAX_FILE_BYTES
    text = starter_ruleset(setup, title or file.stem, parent, given, sentences) if may_fit else ""
    if not may_fit or len(text.encode(errors="replace")) > MAX_FILE_BYTES:
        raise InputError(f"{rulebook}: its clauses would pass a ruleset's limit of 1 MiB")
    write_text(file, text)
    if as_json:
        body = {"ruleset": file.stem, "file": str(file), "extends": parent}
        skipped = {
            "unread": unread_json(draft.unread if draft else ()),
            "outside_the_rules": [it.text for it in draft.outside] if draft else [],
        }
        output.show_json(setup, {**body, "clauses": len(sentences), **skipped})
    if draft:
        headings = "; ".join(draft.headings) or "nothing"
        output.tell(f"Taken for headings, and not for rules: {headings}.")
        for line in unread_lines(draft.unread, draft.outside):
            output.tell(line)
        output.tell(
            f"Wrote {file}, with {plural(len(sentences), 'clause')}. Confirm each, and give it to "
            "`verify --ruleset`."
        )
    else:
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
    warnings, still_open = list(_warnings(after)), after.ruleset.open_questions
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


def _warnings(setup: "Setup") -> Iterator[str]:
    """What is wrong with the decisions, taken with the defaults of any questions still open."""
    from popcheck.checks.ambiguity.soundness import faults
    from popcheck.model.rules.readings import spell

    written = setup.ruleset.as_written().answers
    if house := {q: setup.answer(q) for q in written if setup.answer(q) not in written[q].admits}:
        yield f"the text does not admit {spell(house)}, so it must be rewritten"
    defaults = ", with the remaining defaults," if setup.ruleset.open_questions else ""
    for name, example in faults(setup).items():
        yield f"these decisions{defaults} break {name}: {example.fault}"


@click.command(epilog="\b\nExample:\n  verify diff pressman fundex")
@click.argument("rulesets", nargs=-1, metavar="FIRST SECOND", shell_complete=complete_ruleset)
@time_limit_option
@takes_deadline
@common_options
def diff(rulesets: tuple[str, ...], time_limit: float | None, as_json: bool, **flags: Any) -> int:
    """List where two rulesets differ, and say whether they are one game in disguise.

    --ruleset can name the first. --decisions applies to the first, and other flags to both.
    """
    from popcheck.checks.ambiguity.difference import differences_so_far
    from popcheck.checks.ambiguity.questions import unresolved_in
    from popcheck.model import InputError
    from popcheck.reports.commands.difference import difference_json, difference_view

    names = [flags["ruleset"], *rulesets] if flags["ruleset"] else rulesets
    if len(names) != 2:
        raise InputError("name two rulesets, as in: verify diff pressman fundex")
    first = _setup(flags, ruleset=names[0])
    second = _setup(flags, ruleset=names[1], decisions=None)
    require_opponents(first)
    with output.progress() as progress, without_a_report(time_limit):
        found = last_of(differences_so_far(first, second, progress))
    if as_json:
        output.show_json(first, difference_json(found))
    else:
        output.show(difference_view(found, output.width()))
    shortfalls = [found.renaming.reason] if found.renaming.verdict == "unknown" else []
    return report_options.unless_cut_short(Exit.HOLDS, shortfalls + unresolved_in(found.questions))
