"""The bare command's one screen, and the ambiguity report for the terminal."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType

from popcheck.checks.all_checks import AllChecks
from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.edits import rank_edits
from popcheck.checks.results import are_one_size
from popcheck.model.rules.formulas import ON
from popcheck.model.rules.readings import spell
from popcheck.reports.common import terminal
from popcheck.reports.common.drawing import draw
from popcheck.reports.common.findings import counterexamples_in, exemptions_view, verdicts_view
from popcheck.reports.common.terminal import BLANK_LINE, heading, indented, line
from popcheck.reports.common.text import listing, plural, quoted
from popcheck.reports.designer import memo, story
from popcheck.reports.designer.conclusion import HARMS, search_coverage
from popcheck.reports.designer.effects import tell_method
from popcheck.reports.designer.narration import PLAYERS
from popcheck.reports.designer.questions import QuestionStory, tell_questions
from popcheck.reports.designer.verdict import caveats, verdict
from popcheck.spec.rulebook import RulebookMatch
from popcheck.spec.setup import Setup


def _edit_view(told: memo.EditStory, in_full: bool) -> RenderableType:
    quotes = [f'"{it.text}"' if it.is_verbatim else f"[{it.text}]" for it in told.quotes]
    parts = [line(f"{quotes[0]} " if quotes else "", "italic") + line(told.problems[0])]
    if in_full:
        parts = [*(line(quote, "italic") for quote in quotes), line(" ".join(told.problems))]
        parts += [line(told.at_the_table, "yellow"), line(f"{told.action}: {told.words}")]
    title = ": ".join(filter(None, [told.kind, told.place]))
    return Group(heading(f"{told.number}. {title}"), indented(*parts))


def first_edits(assessment: Assessment, match: RulebookMatch | None) -> Iterator[str]:
    """Lines to read while the checks run."""
    shown = memo.first_screen(memo.tell_edits(assessment, rank_edits(assessment), match))
    if shown:
        yield "First edits, in a provisional order:"
    for told in shown:
        is_unplaced = told.place == memo.AFTER_THE_QUOTE
        place = f"after {quoted(told.quotes[0].text)}" if is_unplaced else told.place
        yield f"- {': '.join(filter(None, [told.kind, place]))}. {told.problems[0]}"


def _blame(setup: Setup, question: str, reading: str) -> str:
    what = f"The rule {question}" if reading == ON else f"Your choice {question}={reading}"
    return f"{what} breaks it: {setup.sentence(question, reading)}"


def summary_view(
    checked: AllChecks, blamed: Mapping[str, str], match: RulebookMatch | None
) -> RenderableType:
    assessment, full, properties = checked.assessment, checked.full_size, checked.properties
    setup, edits = assessment.setup, rank_edits(assessment)
    is_refuted = any(it.verdict == "refuted" for it in properties.values())
    parts = [
        terminal.title(setup),
        line(verdict(assessment, edits, properties, match), "bold red" if is_refuted else ""),
        *(line(_blame(setup, *it)) for it in blamed.items()),
        *(line(caveat, "yellow") for caveat in caveats(assessment, properties)),
        BLANK_LINE,
    ]
    if shown := memo.first_screen(memo.tell_edits(assessment, edits, match)):
        parts += [*(_edit_view(told, in_full=False) for told in shown), BLANK_LINE]
    parts.append(verdicts_view(properties))
    if full and full.live_states is not None:
        parts.append(line(f"Two players reach exactly {full.live_states:,} live positions."))
    elif full:
        parts.append(line(f"The two-player positions were not counted: {full.stopped_by}."))
    for name, example in counterexamples_in(properties).items():
        board, pops = example.replay.game.board, plural(len(example.replay.steps), "pop")
        where = "" if are_one_size(setup.size, board) else f" on the {board.size}"
        parts.append(line(f"Counterexample to {name}, after {pops}{where}: {example.fault}."))
    return Group(*parts, *_counts(assessment), exemptions_view(setup, properties))


def _counts(assessment: Assessment) -> Iterator[RenderableType]:
    if not assessment.concerns:
        yield line("No question is open.")
        return
    questions = plural(len(assessment.concerns), "open question")
    dangers = plural(len(assessment.dangers), "dangerous combination")
    found = f" and {dangers}" if assessment.dangers else ""
    yield line(f"The report has {questions}{found}.")
    names = (concern.ambiguity.question for concern in assessment.concerns)
    if undecided := list(filter(assessment.is_undecided, names)):
        yield line(
            f"Whether these can break the game is undecided: {listing(undecided)}.", "yellow"
        )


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


def _question_view(
    assessment: Assessment, told: QuestionStory, width: int
) -> Iterator[RenderableType]:
    concern = next(c for c in assessment.concerns if c.ambiguity.question == told.question)
    options = (
        (
            "\n".join(filter(None, [o.reading, o.label, "" if o.is_natural else "strained"])),
            " ".join([o.sentence, f"({o.reason})", *o.effects]),
        )
        for o in told.options
    )
    yield BLANK_LINE
    yield heading(f"{told.question} (edit {told.edit}): {told.ask}")
    yield indented(
        line(f"{told.kind}. {told.judged.problem}"),
        line(f"At worst, with any admitted reading: {HARMS[concern.harm]}.", "yellow"),
        *map(line, story.tell_comparisons(concern.ambiguity.comparisons)),
        terminal.table(options),
    )
    for example in told.every_example:
        yield from (BLANK_LINE, example_view(example, width))


def _danger_view(told: story.DangerStory) -> RenderableType:
    replay = told.game.replay
    end, length = replay.game.word(replay.end), plural(len(replay.steps), "pop")
    mend = spell(told.danger.mends[0]) if told.mend else "no single change"
    return Group(
        heading(f"Combination {told.number}: {told.game.title}"),
        indented(
            line(spell(told.danger.readings, " + ") or "the readings in force"),
            line(f"{length} reach {end}. {told.game.consequence}"),
            line(f"The cheapest mend: {mend}"),
        ),
    )


def assessment_view(
    assessment: Assessment, match: RulebookMatch | None, width: int
) -> RenderableType:
    edits, dangers = rank_edits(assessment), story.tell_dangers(assessment)
    parts = [terminal.title(assessment.setup), line(verdict(assessment, edits, None, match))]
    parts += (line(caveat, "yellow") for caveat in caveats(assessment, None))
    for told in memo.tell_edits(assessment, edits, match):
        if told.edit.words:
            parts += [BLANK_LINE, _edit_view(told, in_full=True)]
    for question in tell_questions(assessment, edits, dangers).values():
        if question.edit:
            parts += _question_view(assessment, question, width)
    parts += [BLANK_LINE, *map(_danger_view, dangers)]
    parts += (
        line(f"Suspected, not confirmed: {spell(d.readings, ' + ')}") for d in assessment.suspicions
    )
    return Group(
        *parts,
        line(search_coverage(assessment), "dim"),
        BLANK_LINE,
        line(memo.tell_basis(assessment, match), "dim"),
        line(tell_method(assessment.simulation), "dim"),
    )
