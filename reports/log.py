"""The result of checking a log."""

from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.gate.log import LogResult
from popcheck.checks.gate.wording import departure_words
from popcheck.reports import terminal
from popcheck.reports.gate import readings_view, verdict_line
from popcheck.reports.gate_cases import blame_json, exhibit_json, exhibit_view, legend
from popcheck.reports.text import plural
from popcheck.spec.subject import Subject


def log_json(subject: Subject, result: LogResult) -> dict[str, Any]:
    illegal = result.illegal
    return {
        "verdict": result.verdict,
        "games": result.games,
        "steps": result.steps,
        "readings": {question: list(among) for question, among in result.readings.items()},
        "combination": dict(result.combination),
        "warnings": list(result.warnings),
        "illegal": illegal
        and {
            "line": illegal.line,
            "game": illegal.game,
            "step": illegal.step,
            **blame_json(subject, illegal.blame),
            **(exhibit_json(illegal.exhibit) if illegal.exhibit else {}),
            "follows": dict(illegal.follows),
            "conflict": illegal.conflict and illegal.conflict._asdict(),
        },
    }


def log_view(subject: Subject, result: LogResult, width: int) -> RenderableType:
    illegal = result.illegal
    parts = [terminal.title(subject), terminal.BLANK_LINE]
    if illegal is None:
        checked = f"{plural(result.steps, 'step')} in {plural(result.games, 'game')}"
        return Group(
            *parts,
            terminal.heading("Readings"),
            readings_view(subject, result.combination, result.readings),
            terminal.BLANK_LINE,
            *(terminal.line(f"Warning: {warning}", "yellow") for warning in result.warnings),
            verdict_line("pass", f"{checked}, all legal under one combination of readings"),
        )
    where = f"line {illegal.line} (game {illegal.game}, step {illegal.step})"
    parts.append(terminal.heading(f"At {where}, {illegal.blame.problem}."))
    if illegal.exhibit:
        parts.append(exhibit_view(subject, illegal.exhibit, illegal.blame, width, complete=False))
    if conflict := illegal.conflict:
        text = (
            f"That step would be legal under {conflict.question}={conflict.reading}, but the one "
            f"at line {conflict.line} contradicts that reading. Either may be the faulty one."
        )
        parts.append(terminal.indented(terminal.line(text)))
    for follows in illegal.follows.items():
        parts.append(terminal.heading(f"The log fits {departure_words(subject, *follows)}"))
    if illegal.exhibit:
        parts += [terminal.BLANK_LINE, legend(illegal.exhibit.game)]
    verdict = verdict_line("fail", f"the first illegal step is at {where}")
    return Group(*parts, terminal.BLANK_LINE, verdict)
