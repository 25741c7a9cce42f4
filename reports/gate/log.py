"""The result of checking a log."""

from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.gate.log import LogResult
from popcheck.checks.gate.wording import departure_words
from popcheck.reports.common import terminal
from popcheck.reports.common.text import plural
from popcheck.reports.gate.cases import blame_json, exhibit_json, exhibit_view, legend
from popcheck.reports.gate.terminal_view import readings_view, verdict_line
from popcheck.spec.setup import Setup


def log_json(setup: Setup, result: LogResult) -> dict[str, Any]:
    illegal = result.illegal
    return {
        "verdict": result.verdict,
        "games": result.games,
        "steps": result.steps,
        "joined": result.joined,
        "readings": {question: list(among) for question, among in result.readings.items()},
        "combination": dict(result.combination),
        "warnings": list(result.warnings),
        "illegal": illegal
        and {
            "line": illegal.line,
            "game": illegal.game,
            "step": illegal.step,
            **blame_json(setup, illegal.blame),
            **(exhibit_json(illegal.exhibit) if illegal.exhibit else {}),
            "follows": dict(illegal.follows),
            "conflict": illegal.conflict and illegal.conflict._asdict(),
        },
    }


def log_view(setup: Setup, result: LogResult, width: int) -> RenderableType:
    illegal = result.illegal
    parts = [terminal.title(setup), terminal.BLANK_LINE]
    if illegal is None:
        checked = f"{plural(result.steps, 'step')} in {plural(result.games, 'game')}"
        reason = f"{checked}, all legal under one combination of readings"
        if result.joined:
            reason += f"; the first position of {plural(result.joined, 'game')} is taken on trust"
        if result.verdict == "fail":
            reason = f"--strict allows no warning ({reason})"
        return Group(
            *parts,
            terminal.heading("Readings"),
            readings_view(setup, result.combination, result.readings),
            terminal.BLANK_LINE,
            *(terminal.line(f"Warning: {warning}", "yellow") for warning in result.warnings),
            verdict_line(result.verdict, reason, result.warnings),
        )
    where = f"line {illegal.line} (game {illegal.game}, step {illegal.step})"
    parts.append(terminal.heading(f"At {where}, {illegal.blame.problem}."))
    if illegal.exhibit:
        parts.append(exhibit_view(setup, illegal.exhibit, illegal.blame, width, complete=False))
    if conflict := illegal.conflict:
        text = (
            f"That step would be legal under {conflict.question}={conflict.reading}, but the one "
            f"at line {conflict.line} contradicts that reading. Either may be the faulty one."
        )
        parts.append(terminal.indented(terminal.line(text)))
    for follows in illegal.follows.items():
        parts.append(terminal.heading(f"The log fits {departure_words(setup, *follows)}"))
    if illegal.exhibit:
        parts += [terminal.BLANK_LINE, legend(illegal.exhibit.game)]
    verdict = verdict_line("fail", f"the first illegal step is at {where}")
    return Group(*parts, terminal.BLANK_LINE, verdict)
