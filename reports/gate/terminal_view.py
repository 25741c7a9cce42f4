"""The gate's result for the terminal."""

import io
from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass

from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.text import Text

from popcheck.checks.gate.remarks import gaps_in_the_sweep
from popcheck.checks.gate.results import Breakdown, EngineFailure, EngineResult
from popcheck.checks.gate.sitting.wording import what_was_asked
from popcheck.checks.gate.wording import (
    board_flags,
    case_words,
    example_words,
    game_played,
    headline,
    other_answer,
    outcome_words,
    seat_words,
    sent_words,
)
from popcheck.checks.results import Finding
from popcheck.model.rules.readings import spell
from popcheck.reports.common import terminal
from popcheck.reports.common.command_lines import game_flags
from popcheck.reports.common.drawing import draw
from popcheck.reports.common.text import listing, plural
from popcheck.reports.gate.cases import board_view, exhibit_view, legend
from popcheck.reports.gate.commands import Invocation, shell_line
from popcheck.reports.gate.sitting import sitting_view
from popcheck.reports.gate.way_to_a_pass import way_to_a_pass
from popcheck.spec.setup import Setup

_MOST_SEATINGS_LISTED = 6
_SOURCES = {"hypothesis": "random", "sittings": "wins and new games"}


def plain_text(view: RenderableType) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=100, color_system=None).print(view, crop=False)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def verdict_line(verdict: str, reason: str, warnings: Sized = ()) -> Text:
    if verdict == "pass" and warnings:
        reason += f"; see {plural(len(warnings), 'warning')} above"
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
    if result.refused:
        return f"{played}; the engine declined {plural(len(result.refused), 'other')}"
    return played


def _rerun(command: str | None) -> RenderableType:
    if command is None:
        return terminal.line("  No command was found that shows this again.")
    return terminal.command(f"  Rerun: {command}")


@dataclass(frozen=True)
class GateView:
    setup: Setup
    result: EngineResult
    asked: Invocation
    width: int = 100

    def whole(self) -> RenderableType:
        result = self.result
        parts = [terminal.title(self.setup), *self._what_was_asked()]
        house_rules = [failure for failure in result.failures if failure.is_a_setting]
        drawn = [f for f in result.failures if not f.is_a_setting or len(house_rules) == 1]
        sections = [self._briefly(failure) for failure in house_rules if failure not in drawn]
        sections += map(self.failure, drawn)
        again = self.asked.again(self.setup)
        sections += (sitting_view(it, again, self.width) for it in result.sitting.failures)
        games = [it.exhibit.game for it in result.failures]
        games += (it.game for it in result.sitting.failures if it.position)
        sections += map(legend, games[:1])
        if result.can_finish:
            sections.append(self.finishing(result.can_finish))
        if result.breakdown:
            sections.append(self.breakdown(result.breakdown))
        sections += [terminal.line(f"Warning: {text}", "yellow") for text in result.warnings]
        sections += way_to_a_pass(self.setup, result, self.asked)
        if sentences := game_played(self.setup, result):
            points = terminal.table(("-", sentence) for sentence in sentences[1:])
            sections.append(Group(terminal.heading(sentences[0]), points))
        for section in (*sections, verdict_line(result.verdict, result.reason, result.warnings)):
            parts += [terminal.BLANK_LINE, section]
        return Group(*parts)

    def failure(self, failure: EngineFailure) -> RenderableType:
        exhibit, complete = failure.exhibit, self.result.engine["offers"] == "all"
        more = [("Also said", other_answer(failure))] if failure.other else []
        more.append(("Sent", sent_words(exhibit)))
        more.append(("Also", "\n".join(map(example_words, failure.also))))
        more.append(("Seats", "\n".join(seat_words(failure))))
        if failure.wrong_answers > 1:
            more.append(("Seen in", f"{failure.wrong_answers:,} cases"))
        parts = [
            terminal.heading(headline(self.setup, failure)),
            exhibit_view(
                self.setup, exhibit, failure.blame, self.width, complete=complete, more=more
            ),
        ]
        if failure.is_a_setting:
            parts.append(terminal.indented(terminal.line(f"Here {failure.blame.problem}.")))
        if conflict := failure.conflict:
            other = conflict.exhibit
            answer = listing(outcome_words(other.game, other.got))
            text = (
                f"That answer would be right under {conflict.question}={conflict.reading}, but "
                f"this one contradicts that reading: {case_words(other)}, answered with {answer}."
            )
            parts.append(terminal.indented(terminal.line(text)))
        return Group(*parts, _rerun(self.asked.rerun(self.setup, failure)))

    def _briefly(self, failure: EngineFailure) -> RenderableType:
        return Group(
            terminal.heading(headline(self.setup, failure)),
            terminal.indented(terminal.line(example_words(failure))),
        )

    def breakdown(self, breakdown: Breakdown) -> RenderableType:
        parts: list[RenderableType] = [terminal.heading(f"Stopped: {breakdown.cause}")]
        if breakdown.exhibit:
            board = terminal.indented(board_view(breakdown.exhibit, self.width))
            command = self.asked.one_case(self.setup, breakdown.exhibit)
            parts += [board, _rerun(command if breakdown.repeats else None)]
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
            terminal.command(f"  See it with: {shell_line(explore)}"),
        )

    def _what_was_asked(self) -> Iterator[RenderableType]:
        result, engine = self.result, self.result.engine
        sources = ", ".join(
            f"{_SOURCES.get(name, name)} {n:,}" for name, n in result.sources.items() if n
        )
        rows = [
            ("Engine", f"{engine['name']} ({engine['mode']} mode, offers {engine['offers']})"),
            ("Seatings", _seatings(result)),
            ("Cases", f"{result.cases:,} ({sources})" if sources else f"{result.cases:,}"),
        ]
        if result.sweep.get("planned") and not result.breakdown and not result.is_inconsistent:
            sweep = result.sweep
            covered = f"{sweep['covered']:,} of {plural(sweep['planned'], 'situation')}"
            rows.append(("Sweep", "; ".join([covered, *gaps_in_the_sweep(result)])))
        rows += what_was_asked(result.sitting.counts)
        if result.skips:
            skips = (f"{plural(cases, 'case')}: {skip}" for skip, cases in result.skips.items())
            rows.append(("Skipped", "\n".join(skips)))
        if result.failures and result.coverage and not result.is_inconsistent:
            defaults = self.setup.ruleset.defaults
            changes = spell({q: r for q, r in result.combination.items() if r != defaults[q]})
            exceptions = f", except {changes}" if changes else ""
            if flags := [word for it in result.failures for word in board_flags(it.board)]:
                exceptions += f"; {' '.join(flags)}"
            rows.append(("Best fit", f"the default readings{exceptions}"))
        yield terminal.table(rows)
        if not result.coverage or result.breakdown or result.failures or result.sitting.failures:
            return
        counts = (terminal.line(f"{rule} {n:,}") for rule, n in result.coverage.items())
        yield from (terminal.BLANK_LINE, terminal.heading("Cases in which each rule took part"))
        yield terminal.indented(Columns(counts, padding=(0, 2), equal=True))
        yield from (terminal.BLANK_LINE, terminal.heading("Readings"))
        yield readings_view(self.setup, result.combination, result.readings)
