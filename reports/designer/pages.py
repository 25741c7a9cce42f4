"""The designer's report as one HTML page and as Markdown. The templates only lay it out."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from popcheck.checks.all_checks import FUZZ_EXAMPLES, AllChecks
from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.model.rules.readings import spell
from popcheck.reports.common import clauses
from popcheck.reports.common.drawing import draw
from popcheck.reports.common.text import listing, plural, printable
from popcheck.reports.designer import effects, story
from popcheck.reports.designer.conclusion import (
    conclusion,
    promise,
    refutation_title,
    search_coverage,
    tell_board,
)
from popcheck.reports.designer.narration import PLAYERS, Picture, tell_replay
from popcheck.reports.designer.svg import Gallery
from popcheck.spec.rulebook import RulebookMatch

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$#]|^[-+=]|(?<=^\d)[.)]|:(?=//)|(?<=\bwww)\.")


def _template_text(name: str) -> str:
    return (files("popcheck.reports.designer.templates") / name).read_text("utf-8")


def _render(template: str, context: dict[str, Any], **options: Any) -> str:
    environment = Environment(
        loader=FunctionLoader(_template_text),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    return environment.get_template(template).render(context)


def _checks_run(checked: AllChecks) -> Iterator[str]:
    for exploration in checked.explorations:
        board, states, graph = exploration.game.board, exploration.live_states, exploration.graph
        size = "not completed: " + exploration.stopped_by
        if states is not None:
            size = f"{states:,} live positions" + (
                f", {graph.transitions:,} transitions" if graph else ""
            )
        verdicts: dict[str, list[str]] = {}
        for name, finding in exploration.properties.items():
            verdicts.setdefault(finding.verdict, []).append(name)
        found = "; ".join(
            f"{verdict}: {'all properties' if len(verdicts) == 1 else listing(names)}"
            for verdict, names in verdicts.items()
        )
        yield f"{'State graph' if graph else 'Decision diagrams'} of the {board}: {size}; {found}."
    fuzzing = checked.fuzzing
    broken = [name for name, finding in fuzzing.properties.items() if finding.counterexample]
    yield (
        f"Fuzzing, {FUZZ_EXAMPLES} runs with seed {fuzzing.seed}: under the readings in force, "
        f"{listing(broken) or 'no invariant'} broke."
        + " Two evaluations of the rules disagree."
        * bool(fuzzing.disagreement)
    )


def _context(checked: AllChecks, match: RulebookMatch | None) -> dict[str, Any]:
    assessment, setup, properties = checked.assessment, checked.assessment.setup, checked.properties
    refuted: dict[Any, list[str]] = {}
    for name, finding in properties.items():
        if finding.counterexample:
            refuted.setdefault(finding.counterexample.replay, []).append(name)
    return {
        "setup": setup,
        "ruleset": setup.ruleset,
        "words": {ours: theirs for ours, theirs in setup.ruleset.words.items() if ours != theirs},
        "conclusion": conclusion(assessment, properties),
        "board": tell_board(setup),
        "refutations": [
            (refutation_title(setup, names), tell_replay(setup, replay))
            for replay, names in refuted.items()
        ],
        "dangers": story.tell_dangers(assessment),
        "suspicions": [spell(danger.readings) for danger in assessment.suspicions],
        "coverage": search_coverage(assessment),
        "questions": story.tell_questions(assessment),
        "properties": properties,
        "promises": {name: promise(setup, name) for name in properties},
        "against_readings": story.against_readings(assessment, properties),
        "clauses": clauses.clause_rows(setup, match),
        "settled": [row for row in clauses.topic_rows(setup) if row.status != "open"],
        "rulebook": match and clauses.tell_match(setup, match),
        "uncovered": match.uncovered if match else (),
        "checks_run": list(_checks_run(checked)),
        "simulation_method": effects.tell_method(assessment.simulation),
        "baseline_titles": effects.BASELINE_TITLES,
        "baselines": [effects.baseline_row(sample) for sample in assessment.simulation.baselines],
        "effect_titles": effects.EFFECT_TITLES,
        "listing": listing,
        "plural": plural,
        "spell": spell,
    }


def pages(
    checked: AllChecks, match: RulebookMatch | None, decisions_so_far: str
) -> tuple[str, str]:
    """The HTML, which appends its picks to the text `decisions_so_far`, and the Markdown."""
    context = _context(checked, match)
    return _html(checked.assessment, context, decisions_so_far), _markdown(context)


def _html(assessment: Assessment, context: dict[str, Any], decisions_so_far: str) -> str:
    state = {
        "ruleset": assessment.setup.ruleset.name,
        "decisions": decisions_so_far,
        "inForce": {
            name: assessment.setup.answer(name) for name in assessment.setup.ruleset.answers
        },
        "mostChanges": 0 if assessment.search.stopped_by else assessment.search.most_changes,
        "dangers": [
            {"title": told.title, "needs": told.danger.changes, "mends": told.danger.mends}
            for told in context["dangers"]
        ],
    }
    assets = {name: Markup(_template_text(f"report.{name}")) for name in ("css", "js")}
    context = {**context, **assets, "gallery": Gallery(), "state": state}
    return _render("report.html.jinja", context, autoescape=True, finalize=_as_printable)


def _as_printable(value: object) -> object:
    return printable(value) if type(value) is str else value


def _as_markdown_text(value: object) -> object:
    """Everything that a template inserts stays text, unless it was made `Markup` on purpose."""
    if isinstance(value, Markup):
        return value
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", printable(" ".join(str(value).split())))


def _code_block(text: str) -> Markup:
    """Indented, since no text can close such a block."""
    return Markup("\n".join(f"    {line}".rstrip() for line in printable(text).splitlines()))


def _drawing(picture: Picture) -> Markup:
    return _code_block(draw(picture.game, picture.position, picture.targets, names=PLAYERS))


def _markdown(context: dict[str, Any]) -> str:
    context = {**context, "code_block": _code_block, "drawing": _drawing}
    text = _render("report.md.jinja", context, finalize=_as_markdown_text)
    return re.sub(r"\n{3,}", "\n\n", text)
