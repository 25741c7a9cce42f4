"""The bare command's report, which is written at once and then kept up with the checks."""

import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from popcheck.checks.all_checks import AllChecks, checks_so_far
from popcheck.checks.ambiguity.assessment import Effort
from popcheck.checks.ambiguity.soundness import picks_to_blame, rules_to_blame
from popcheck.checks.results import Progress
from popcheck.cli import output
from popcheck.cli.options import warn_of_idle_rules
from popcheck.model.rules.formulas import ON
from popcheck.reports.designer.file_names import FILES, JSON, PAGE
from popcheck.spec.decisions_draft import appendable_decisions
from popcheck.spec.files.text import require_writable_file, require_writable_folder, write_text
from popcheck.spec.setup import Setup

if TYPE_CHECKING:
    from rich.console import RenderableType

    from popcheck.spec.rulebook import RulebookMatch

_SECONDS_BETWEEN_DRAFTS, _MOST_SHARE_FOR_DRAFTS = 10, 0.05
_NO_WARNINGS: Mapping[str, list[str]] = {"idle_rules": [], "doubtful_rules": []}


class Results(NamedTuple):
    checked: AllChecks
    warnings: Mapping[str, list[str]] = _NO_WARNINGS
    picks: Mapping[str, str] = {}
    rules: Sequence[str] = ()
    """These two are to blame for what is refuted."""

    @property
    def blamed(self) -> dict[str, str]:
        return {**self.picks, **dict.fromkeys(self.rules, ON)}


def findings_so_far(
    setup: Setup, effort: Effort, seconds: float, progress: Progress
) -> Generator[Results, None, None]:
    with closing(checks_so_far(setup, effort, seconds, progress)) as news:
        yield Results(checked := next(news))
        yield Results(checked, warnings := warn_of_idle_rules(setup))
        for checked in news:
            yield Results(checked, warnings)
    broken = [name for name, it in checked.properties.items() if it.counterexample]
    yield Results(checked, warnings, picks := picks_to_blame(setup, broken))
    if not picks:
        yield Results(checked, warnings, rules=rules_to_blame(setup, broken))


class Report:
    """The modules that lay it out are imported late, once the workers have begun."""

    def __init__(self, setup: Setup, folder: Path, match: "RulebookMatch | None") -> None:
        self._setup, self._folder, self._match = setup, folder, match
        self._decisions = appendable_decisions(setup.decisions, setup.ruleset)
        require_writable_folder(folder)
        for name in FILES:
            require_writable_file(folder / name, (*setup.files, match.path if match else None))
        self._due_at = 0.0
        self._lacking: tuple[str, ...] | None = None

    def keep_up_with(self, results: Results) -> None:
        from popcheck.reports.designer.summary import first_edits

        assessment = results.checked.assessment
        if self._lacking is None:
            for line in first_edits(assessment, self._match):
                output.tell(line)
            self.write(results)
            output.tell(f"Wrote a provisional {self._folder / PAGE}.")
        if time.monotonic() > self._due_at and assessment.unfinished not in ((), self._lacking):
            self.write(results)

    def write(self, results: Results) -> dict[str, Any]:
        """Gives the body of the JSON document."""
        from popcheck.reports.commands.rules import rulebook_json
        from popcheck.reports.common.documents import as_text, document
        from popcheck.reports.designer.documents import all_checks_json
        from popcheck.reports.designer.pages import pages

        (checked, warnings, picks, rules), match, began = results, self._match, time.process_time()
        body = all_checks_json(checked, picks, match) | {"rules_to_blame": list(rules)}
        body |= rulebook_json(match) | dict(warnings)
        texts = pages(checked, results.blamed, match, self._decisions)
        for name, text in (texts | {JSON: as_text(document(self._setup, body))}).items():
            write_text(self._folder / name, text)
        pause = max(_SECONDS_BETWEEN_DRAFTS, (time.process_time() - began) / _MOST_SHARE_FOR_DRAFTS)
        self._due_at, self._lacking = time.monotonic() + pause, checked.assessment.unfinished
        return body

    def summary(self, results: Results) -> list["RenderableType"]:
        from popcheck.reports.commands.rules import match_view
        from popcheck.reports.designer.summary import summary_view

        summary = summary_view(results.checked, results.blamed, self._match)
        return [summary, *([match_view(self._setup, self._match)] if self._match else [])]
