"""The bare command's one screen, and the ambiguity report for the terminal."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import Group, RenderableType

from popcheck.checks.all_checks import AllChecks
from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.model.rules.readings import spell
from popcheck.reports.common import clauses, terminal
from popcheck.reports.common.drawing import draw
from popcheck.reports.common.findings import verdicts_view
from popcheck.reports.common.terminal import BLANK_LINE, heading, indented, line
from popcheck.reports.common.text import listing, plural
from popcheck.reports.designer import story
from popcheck.reports.designer.conclusion import (
    HARMS,
    danger_title,
    search_coverage,
    search_shortfall,
)
from popcheck.reports.designer.effects import percent, tell_method
from popcheck.reports.designer.narration import PLAYERS
from popcheck.spec.rulebook import RulebookMatch

_DANGERS_ON_ONE_SCREEN = 3


def summary_view(checked: AllChecks) -> RenderableType:
    assessment, full = checked.assessment, checked.full_size
    parts = [terminal.title(assessment.setup), BLANK_LINE, verdicts_view(checked.properties)]
    if full and full.live_states is not None:
        parts.append(line(f"Two players reach exactly {full.live_states:,} live positions."))
    elif full:
        parts.append(line(f"The two-player positions were not counted: {full.stopped_by}."))
    faults = (f.counterexample for f in checked.properties.values() if f.counterexample)
    parts += (
        line(f"Counterexample after {plural(len(example.replay.steps), 'pop')}: {example.fault}.")
        for example in faults
    )
    parts += [BLANK_LINE, *_dangers(assessment), *_questions(assessment)]
    if broken := [name for name, found in checked.properties.items() if found.counterexample]:
        parts += [BLANK_LINE, line(f"The readings in force break {listing(broken)}.", "bold red")]
    return Group(*parts)


def _dangers(assessment: Assessment) -> Iterator[RenderableType]:
    traps = [danger for danger in assessment.dangers if danger.kind != "invariant"]
    shown = traps[:_DANGERS_ON_ONE_SCREEN] + assessment.dangers[len(traps) :]
    count = plural(len(assessment.dangers), "dangerous combination")
    among = ", among them" * (len(shown) < len(assessment.dangers))
    yield heading(f"{count}{among}:" if shown else "No dangerous change of readings was found.")
    for danger in shown:
        readings = spell(danger.readings, " + ") or "any readings"
        yield indented(line(f"{readings}: {danger_title(assessment.setup, danger)}"))
    yield from (line(sentence, "yellow") for sentence in search_shortfall(assessment))
    yield BLANK_LINE


def _questions(assessment: Assessment) -> Iterator[RenderableType]:
    if not assessment.concerns:
        yield heading("No question is open.")
        return
    count = plural(len(assessment.concerns), "open question")
    yield heading(f"{count}, worst first, with the share of games that they touch")
    for harm, concerns in groupby(assessment.concerns, lambda concern: concern.harm):
        names = (
            c.ambiguity.question + (f" ({percent(c.frequency)})" if c.frequency is not None else "")
            for c in concerns
        )
        yield indented(line(f"{HARMS[harm]}: {', '.join(names)}"))


def example_view(example: story.Example, width: int) -> RenderableType:
    picture = example.panels[0].picture
    rows = (
        (", ".join(panel.readings), "\n".join(text for text, _ in panel.results))
        for panel in example.panels
    )
    board = line(draw(picture.game, picture.position, picture.targets, width - 4, PLAYERS))
    replay = "".join(f"{PLAYERS[step.position.turn]}{step.pop} " for step in example.steps[:-1])
    return Group(
        indented(line(example.setting), indented(board), terminal.table(rows)),
        *([indented(line(f"The pops from the opening: {replay}", "dim"))] if replay else []),
        terminal.command(f"  {example.command}"),
    )


def assessment_view(
    assessment: Assessment, match: RulebookMatch | None, width: int
) -> RenderableType:
    clause_rows = clauses.clause_rows(assessment.setup, match)
    parts = [terminal.title(assessment.setup), BLANK_LINE]
    for told in story.tell_dangers(assessment):
        end, length = told.replay.game.word(told.replay.end), plural(len(told.replay.steps), "pop")
        mend = spell(told.danger.mends[0]) if told.mend else "no single change"
        parts += [
            heading(f"Combination {told.number}: {told.title}"),
            indented(
                line(spell(told.danger.readings, " + ") or "any readings"),
                line(f"{length} reach {end}. {told.consequence}"),
                line(f"The cheapest mend: {mend}"),
            ),
        ]
    parts += (
        line(f"Suspected, not confirmed: {spell(d.readings, ' + ')}") for d in assessment.suspicions
    )
    parts.append(line(search_coverage(assessment), "dim"))
    for question in story.tell_questions(assessment):
        often = f"; in {question.frequency} of games" * bool(question.frequency)
        rows = (clause_rows[clause.id] for clause in question.clauses)
        cited = (
            f"{r.clause.id}: {r.clause.says}" + f' "{r.sentence}"' * bool(r.sentence) for r in rows
        )
        options = (
            (
                f"{o.choice.reading} ({o.choice.label})" if o.choice.label else o.choice.reading,
                " ".join([o.choice.sentence, *o.effects]),
            )
            for o in question.options
        )
        parts += [
            BLANK_LINE,
            heading(f"{question.number}. {question.question}: {question.ask}"),
            indented(
                line(f"{question.harm_words}{often}.", "yellow"),
                *map(line, (*cited, question.why, *question.notes)),
                terminal.table(options),
            ),
        ]
        for example in question.examples:
            parts += [BLANK_LINE, example_view(example, width)]
    return Group(
        *parts,
        BLANK_LINE,
        line("The questions are written down; the games and figures are computed.", "dim"),
        line(tell_method(assessment.simulation), "dim"),
    )
