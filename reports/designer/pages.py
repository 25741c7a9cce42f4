"""The designer's report as one HTML page and as two Markdown files. Templates only lay it out."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup

from popcheck.checks.all_checks import AllChecks
from popcheck.checks.ambiguity.edits import rank_edits
from popcheck.model.rules.readings import spell
from popcheck.reports.common import clauses
from popcheck.reports.common.drawing import draw
from popcheck.reports.common.findings import counterexamples_in
from popcheck.reports.common.text import listing, plural, printable
from popcheck.reports.designer import deciding, effects, margins, memo, story
from popcheck.reports.designer.conclusion import promise, search_coverage, tell_board
from popcheck.reports.designer.file_names import DETAILS, MEMO, PAGE
from popcheck.reports.designer.guesses import tell_guesses
from popcheck.reports.designer.markdown import as_markdown
from popcheck.reports.designer.narration import PLAYERS, Picture, tell_numbering
from popcheck.reports.designer.questions import tell_questions
from popcheck.reports.designer.svg import Gallery, tell_marks
from popcheck.reports.designer.templating import environment, html_environment, template_text
from popcheck.reports.designer.verdict import caveats, departures, verdict
from popcheck.spec.rulebook import RulebookMatch

_MEMO_WORDS = 3000


def _checks_run(checked: AllChecks) -> Iterator[str]:
    for exploration in checked.explorations:
        board, states, graph = exploration.game.board, exploration.live_states, exploration.graph
        size = "not completed: " + exploration.stopped_by
        if states is not None:
            size = f"{states:,} live positions"
            size += f", {graph.transitions:,} transitions" if graph else ""
        verdicts: dict[str, list[str]] = {}
        for name, finding in exploration.properties.items():
            verdicts.setdefault(finding.verdict, []).append(name)
        found = "; ".join(
            f"{word}: {'all properties' if len(verdicts) == 1 else listing(names)}"
            for word, names in verdicts.items()
        )
        yield f"{'State graph' if graph else 'Decision diagrams'} of the {board}: {size}; {found}."
    fuzzing = checked.fuzzing
    broken = listing(counterexamples_in(fuzzing.properties)) or "no invariant"
    if fuzzing.properties:
        yield f"Fuzzing with seed {fuzzing.seed}: under the readings in force, {broken} broke."


def _context(
    checked: AllChecks, blamed: Mapping[str, str], match: RulebookMatch | None
) -> dict[str, Any]:
    assessment, setup, properties = checked.assessment, checked.assessment.setup, checked.properties
    edits, dangers = rank_edits(assessment), story.tell_dangers(assessment)
    stories, simulation = memo.tell_edits(assessment, edits, match), assessment.simulation
    return {
        "setup": setup,
        "ruleset": setup.ruleset,
        "verdict": verdict(assessment, edits, properties, match),
        "caveats": [*departures(setup), *caveats(assessment, properties)],
        "refutations": story.tell_refutations(setup, properties),
        "is_refuted": any(it.verdict == "refuted" for it in properties.values()),
        "examples": story.tell_what_can_happen(setup, properties),
        "blamed": story.choices_of(setup, blamed),
        "edits": memo.first_screen(stories),
        "all_edits": stories,
        "more_edits": [it for it in stories if it.edit.urgency][memo.MOST_EDITS :],
        "guesses": list(tell_guesses(setup, match)),
        "basis": memo.tell_basis(assessment, match),
        "lines": list(margins.lines_of(assessment, properties, edits, match)),
        "questions": tell_questions(assessment, edits, dangers),
        "rulebook": match and clauses.tell_match(setup, match),
        "board": tell_board(setup),
        "numbering": tell_numbering(setup),
        "aside": [sentence for sentence in match.outside if sentence.number] if match else [],
        "unread": clauses.tell_unread(match) if match else "",
        "unread_parts": clauses.unread_lines(match.draft.unread) if match else [],
        "marks": tell_marks(setup),
        "commands": deciding.next_commands(setup, match.path if match else None),
        "dangers": dangers,
        "suspicions": [spell(danger.readings) for danger in assessment.suspicions],
        "coverage": search_coverage(assessment),
        "figures": {(effect.question, effect.reading): None for effect in simulation.effects},
        "effect_rows": lambda question, reading: effects.effect_rows(simulation, question, reading),
        "comparisons": {
            found.question: list(story.tell_comparisons(found.comparisons))
            for found in assessment.ambiguities
        },
        "properties": properties,
        "promises": {name: promise(setup, name) for name in properties},
        "against_readings": story.against_readings(assessment, properties),
        "clauses": clauses.clause_rows(setup, match),
        "topics": list(clauses.topic_rows(setup)),
        "words": {ours: theirs for ours, theirs in setup.ruleset.words.items() if ours != theirs},
        "ranking": memo.RANKING,
        "checks_run": list(_checks_run(checked)),
        "simulation_method": effects.tell_method(simulation),
        "baseline_titles": effects.BASELINE_TITLES,
        "baselines": [effects.baseline_row(sample) for sample in simulation.baselines],
        "effect_titles": effects.EFFECT_TITLES,
        "pops": lambda count: setup.say(plural(count, "pop")),
        "listing": listing,
        "spell": spell,
        "details": DETAILS,
    }


def pages(
    checked: AllChecks, blamed: Mapping[str, str], match: RulebookMatch | None, decisions: str
) -> dict[str, str]:
    """Each file's text by its name.

    `blamed` are the user's picks that break the game. The page adds its picks to `decisions`.
    """
    context = _context(checked, blamed, match)
    state = deciding.page_state(
        checked.assessment, context["dangers"], context["all_edits"], decisions
    )
    scripts = template_text("replay.js") + template_text("report.js")
    assets = {"css": Markup(template_text("report.css")), "js": Markup(scripts)}
    html = html_environment()
    html.globals |= {**context, **assets, "gallery": Gallery(), "state": state}
    markdown = environment(finalize=_as_markdown_text)
    markdown.globals |= {**context, "code_block": _code_block, "drawing": _drawing}

    def written(template: str, **more: object) -> str:
        return re.sub(r"\n{3,}", "\n\n", markdown.get_template(template).render(more))

    # To fit the limit, drop the choices, then the unmarked sentences, then the whole text.
    for brevity in range(4):
        short = written("report.md.jinja", brevity=brevity)
        if len(short.split()) <= _MEMO_WORDS:
            break
    page = html.get_template("report.html.jinja").render()
    return {PAGE: page, MEMO: short, DETAILS: written("details.md.jinja")}


def _as_markdown_text(value: object) -> object:
    """Escape whatever a template inserts, unless it is `Markup`."""
    return value if isinstance(value, Markup) else as_markdown(str(value))


def _code_block(text: str) -> Markup:
    """A Markdown code block. It is indented, not fenced, so that no text can close it."""
    return Markup("\n".join(f"    {line}".rstrip() for line in printable(text).splitlines()))


def _drawing(picture: Picture) -> Markup:
    return _code_block(draw(picture.game, picture.position, picture.targets, names=PLAYERS))
