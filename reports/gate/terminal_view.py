"""The gate's result for the terminal."""

import io
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.text import Text

from popcheck.checks.gate.results import (
    Breakdown,
    EngineResult,
    Exhibit,
    Failure,
    situations_left_out,
)
from popcheck.checks.gate.wording import case_words, headline, outcome_words
from popcheck.checks.results import Finding
from popcheck.model.rules.readings import spell
from popcheck.reports.common import terminal
from popcheck.reports.common.command_lines import game_flags
from popcheck.reports.common.drawing import draw
from popcheck.reports.common.text import listing, plural
from popcheck.reports.gate.cases import board_view, exhibit_view, legend, rerun_command
from popcheck.spec.setup import Setup

_MOST_SEATINGS_LISTED = 6


def plain_text(view: RenderableType) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=100, color_system=None).print(view, crop=False)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def verdict_line(verdict: str, reason: str) -> Text:
    return Text.assemble(terminal.verdict(verdict), terminal.line(f": {reason}"))


def readings_view(
    setup: Setup, combination: Mapping[str, str], readings: Mapping[str, tuple[str, ...]]
) -> RenderableType:
    """The reading of each question that is open, pinned or departed from."""
    answers = setup.ruleset.answers
    rows = []
    for question, reading in combination.items():
        answer = answers[question]
        if answer.status in ("open", "decided") or reading != answer.default:
            rivals = [rival for rival in readings[question] if rival != reading]
            notes = [f"no answer tells it from {listing(rivals, 'or')}"] if rivals else []
            if reading not in answer.admits:
                notes.append("against the decision" if answer.status == "decided" else "house rule")
            elif reading != answer.default:
                notes.append(f"the default is {answer.default}")
            rows.append((f"{question}={reading}", "; ".join(notes)))
    nothing = terminal.line("This ruleset leaves no question of play open.")
    return terminal.indented(terminal.table(rows) if rows else nothing)


def _seatings(result: EngineResult) -> str:
    boards = result.boards
    if len(boards) <= _MOST_SEATINGS_LISTED:
        played = listing(f"({','.join(map(str, board.seats))})" for board in boards)
    else:
        counts = listing(sorted({board.players for board in boards}))
        played = f"{len(boards)} ways to seat {counts} players"
    declined = f"; the engine declined {plural(len(result.refused), 'other')}"
    return played + declined * bool(result.refused)


def _sweep(sweep: Mapping[str, int]) -> str:
    covered = f"{sweep['covered']:,} of {plural(sweep['planned'], 'situation')}"
    unproved = f"; no game was found that reaches {sweep['unproved']:,}" * bool(sweep["unproved"])
    missed = f"; the engine could not be led to {sweep['missed']:,}" * bool(sweep["missed"])
    waiting = situations_left_out(sweep)
    unasked = f"; {waiting:,} not asked within the --budget" * bool(waiting)
    return covered + unproved + missed + unasked


@dataclass(frozen=True)
class GateView:
    setup: Setup
    result: EngineResult
    command: Sequence[str]
    width: int = 100

    def whole(self) -> RenderableType:
        result = self.result
        parts = [terminal.title(self.setup), *self._what_was_asked()]
        sections = [self.failure(failure) for failure in result.failures]
        if result.failures:
            sections.append(legend(result.failures[0].exhibit.game))
        if result.can_finish:
            sections.append(self.finishing(result.can_finish))
        if result.breakdown:
            sections.append(self.breakdown(result.breakdown))
        sections += [terminal.line(f"Warning: {text}", "yellow") for text in result.warnings]
        for section in (*sections, verdict_line(result.verdict, result.reason)):
            parts += [terminal.BLANK_LINE, section]
        return Group(*parts)

    def failure(self, failure: Failure) -> RenderableType:
        exhibit, complete = failure.exhibit, self.result.engine["offers"] == "all"
        parts = [
            terminal.heading(headline(self.setup, failure)),
            exhibit_view(self.setup, exhibit, failure.blame, self.width, complete=complete),
        ]
        if failure.follows:
            parts.append(terminal.indented(terminal.line(f"Here {failure.blame.problem}.")))
        if conflict := failure.conflict:
            other = conflict.exhibit
            answer = listing(outcome_words(other.game, other.got))
            text = (
                f"That answer would be right under {conflict.question}={conflict.reading}, but "
                f"this one contradicts that reading: {case_words(other)}, answered with {answer}."
            )
            parts.append(terminal.indented(terminal.line(text)))
        return Group(*parts, self._rerun(exhibit))

    def breakdown(self, breakdown: Breakdown) -> RenderableType:
        parts: list[RenderableType] = [terminal.heading(f"Stopped: {breakdown.cause}")]
        if breakdown.exhibit:
            board = terminal.indented(board_view(breakdown.exhibit, self.width))
            parts += [board, self._rerun(breakdown.exhibit)]
        if breakdown.stderr:
            parts.append(terminal.line("The end of its standard error:"))
            parts.append(terminal.indented(terminal.line(breakdown.stderr)))
        return Group(*parts)

    def finishing(self, finding: Finding) -> RenderableType:
        words = {"proved": "proved", "tested": "only tested", "unknown": "not decided"}
        if finding.counterexample is None:
            text = f"That a game can always be finished is {words[finding.verdict]}"
            return terminal.line(f"{text}: {finding.scope}. {finding.note}".strip())
        replay = finding.counterexample.replay
        game = replay.game
        changes = spell(game.readings.differences(self.setup.ruleset.defaults))
        when = f"After {plural(len(replay.steps), 'pop')}"
        explore = ["verify", "explore", *game_flags(self.setup, game)]
        return Group(
            terminal.heading(
                f"The game cannot always be finished under {changes or 'the defaults'}."
            ),
            terminal.indented(
                terminal.line(f"{when}: {finding.counterexample.fault}."),
                terminal.BLANK_LINE,
                terminal.line(draw(game, replay.end, (), self.width - 2)),
            ),
            terminal.command(f"  See it with: {shlex.join(explore)}"),
        )

    def _rerun(self, exhibit: Exhibit) -> RenderableType:
        return terminal.command(f"  Rerun: {rerun_command(self.setup, exhibit, self.command)}")

    def _what_was_asked(self) -> Iterator[RenderableType]:
        result, engine = self.result, self.result.engine
        sources = ", ".join(f"{name} {n:,}" for name, n in result.sources.items() if n)
        rows = [
            ("Engine", f"{engine['name']} ({engine['mode']} mode, offers {engine['offers']})"),
            ("Seatings", _seatings(result)),
            ("Cases", f"{result.cases:,} ({sources})" if sources else f"{result.cases:,}"),
        ]
        if result.verdict == "pass" and result.sweep:
            rows.append(("Sweep", _sweep(result.sweep)))
        if result.failures and result.coverage:
            defaults = self.setup.ruleset.defaults
            changes = {q: r for q, r in result.combination.items() if r != defaults[q]}
            but = f", except {spell(changes)}" * bool(changes)
            rows.append(("Best fit", f"the default readings{but}"))
        yield terminal.table(rows)
        if not result.coverage or result.breakdown:
            return
        counts = (terminal.line(f"{rule} {n:,}") for rule, n in result.coverage.items())
        yield from (terminal.BLANK_LINE, terminal.heading("Cases in which each rule took part"))
        yield terminal.indented(Columns(counts, padding=(0, 2), equal=True))
        if not result.failures:
            yield from (terminal.BLANK_LINE, terminal.heading("Readings"))
            yield readings_view(self.setup, result.combination, result.readings)
