"""The text, sentence by sentence, with what stands in the margin of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.edits import Edit
from popcheck.checks.results import Findings
from popcheck.model.rules.formulas import OFF
from popcheck.reports.common.formal import meaning_of
from popcheck.reports.designer.effects import tell_effects
from popcheck.reports.designer.memo import Quote, quote_of
from popcheck.spec import Clause
from popcheck.spec.editing.box_rules import is_own
from popcheck.spec.editing.cues import drifting_terms
from popcheck.spec.judgements import Note
from popcheck.spec.loader import GAMES
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.setup import Setup
from popcheck.spec.wording import capitalised


@dataclass(frozen=True)
class Line:
    """One sentence of the text, or a rule that has none, and what stands in its margin."""

    section: str
    quote: Quote | None
    questions: Sequence[str] = ()
    notes: Sequence[str] = ()
    flag: str = ""
    checked_as: str = ""
    """The model's own sentences for what the clause states."""


def notes_on(setup: Setup, match: RulebookMatch | None) -> list[Note]:
    ruleset = setup.ruleset
    if match is None:
        return list(ruleset.notes)
    texts = {name: sentence.text for name, sentence in match.sentences.items()}
    current = [note for note in ruleset.notes if note.at[0] not in match.changed]
    return [*current, *drifting_terms(texts, ruleset)]


def lines_of(
    assessment: Assessment, properties: Findings, edits: Sequence[Edit], match: RulebookMatch | None
) -> Iterator[Line]:
    setup = assessment.setup
    ruleset, judged, notes = setup.ruleset, assessment.judged, notes_on(setup, match)
    urgent = [dispute.judged.question for edit in edits for dispute in edit.disputes]
    marks: dict[str, list[str]] = {}
    for question in dict.fromkeys([*urgent, *judged]):
        marks.setdefault(next(iter(judged[question].at), ""), []).append(question)
    is_bundled = all(file.parent == GAMES for file in setup.files if file != setup.decisions)
    own = {topic: _on_own_topic(assessment, properties, topic) for topic in _own_topics(setup)}

    def line(clause: Clause, section: str) -> Line:
        flag = "" if ruleset.is_modelled(clause) else "Not modelled"
        if match and not flag and clause.id in match.changed + match.missing:
            flag = "Changed since it was modelled" if clause.id in match.changed else "Not found"
        said = "" if is_bundled else _checked_as(setup, clause)
        remarks = [_note_text(note) for note in notes if note.at[0] == clause.id]
        remarks += filter(None, (own.get(topic) for topic in clause.topics))
        quote = quote_of(clause, match)
        return Line(section, quote, marks.get(clause.id, ()), remarks, flag, said)

    left = {clause.id: clause for clause in ruleset.clauses}
    if match:
        names: dict[Sentence, list[str]] = {sentence: [] for sentence in match.uncovered}
        for name, sentence in match.sentences.items():
            names.setdefault(sentence, []).append(name)
        for sentence in filter(names.__contains__, match.in_order):
            yield from (line(left.pop(name), sentence.section) for name in names[sentence])
            if not names[sentence]:
                yield Line(
                    sentence.section, Quote(sentence.shown, True), flag="No clause covers it"
                )
    yield from (line(clause, clause.section) for clause in left.values())
    for topic, remark in own.items():
        if not any(topic in clause.topics for clause in ruleset.clauses) and topic not in judged:
            quote = Quote(capitalised(meaning_of(setup, topic).sentence), False)
            yield Line(
                "The ruleset's own rules and claims", quote, notes=[remark] if remark else []
            )
    if "" in marks:
        yield Line("Not in the text", None, marks[""])


def _note_text(note: Note) -> str:
    return f"{note.problem} Add: “{note.fix}”" if note.fix else note.problem


def _own_topics(setup: Setup) -> list[str]:
    """The questions whose reading in force the ruleset added, and its claims."""
    own = (name for name in setup.rules.questions if is_own(setup, name))
    return [*(name for name in own if setup.answer(name) != OFF), *setup.rules.claims]


def _checked_as(setup: Setup, clause: Clause) -> str:
    """The model's sentences for what a clause states, since its own words are never checked."""
    stated = (meaning_of(setup, topic) for topic in clause.states)
    return " ".join(capitalised(meaning.sentence) for meaning in stated if not meaning.replaced_by)


def _on_own_topic(assessment: Assessment, properties: Findings, topic: str) -> str:
    """A claim's verdict, or what a rule does to play."""
    setup, simulation = assessment.setup, assessment.simulation
    if topic in setup.rules.claims:
        return f"This claim is {properties[topic].verdict}."
    if topic in setup.ruleset.open_questions or not (effects := simulation.of(topic)):
        return ""
    told = tell_effects(setup, simulation, topic, effects[0].reading)
    return " ".join(["If some players ignore this rule:", *told])
