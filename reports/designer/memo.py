"""The memo: the edits, and then the text with its marks, in words that need no id or notation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.edits import Dispute, Edit, Stake
from popcheck.checks.results import Findings
from popcheck.model.rules.formulas import OFF
from popcheck.reports.common.formal import meaning_of
from popcheck.reports.common.text import listing
from popcheck.reports.designer.conclusion import capitalised, danger_phrase
from popcheck.reports.designer.effects import percent, tell_arising, tell_effects
from popcheck.spec import Clause
from popcheck.spec.editing.box_rules import is_own
from popcheck.spec.editing.cues import drifting_terms
from popcheck.spec.judgements import Kind, Note
from popcheck.spec.loader import GAMES
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.setup import Setup

MOST_EDITS = 5
_PACE_WORTH_TELLING = 0.02
RANKING = (
    "A reading is natural if some words of the text can be read so, or if a related game's rules "
    "have it and this text is silent; otherwise it is strained. Only natural readings are ranked. "
    "A question's urgency is the chance that two readers differ, times the share of games in which "
    "they then clash, times the cost. A contradiction counts wherever it comes up, and weighs "
    "four times as much as two meanings, "
    "and a silence half as much. The argument itself costs 1; a game a fifth longer or shorter, "
    "or three points on the first player's chance, adds 1 (at most 2 each); losing a basic rule "
    "adds 2, and a game with no end 8, or a quarter of that if it takes other readings too. An "
    "edit's urgency is the sum over its questions. The judgements of the bundled games, and the "
    "defaults, are model-labelled (written by a language model)."
)
KINDS: Mapping[Kind, str] = {
    "contradiction": "Contradiction",
    "two-meanings": "Two meanings",
    "silence": "Missing sentence",
}


@dataclass(frozen=True)
class Quote:
    text: str
    is_verbatim: bool
    """Otherwise it is the clause, in our words."""


@dataclass(frozen=True)
class EditStory:
    number: int
    edit: Edit
    kind: str
    place: str
    quotes: list[Quote]
    """The sentence to follow, or all that are rewritten; for a contradiction, both sides."""
    problems: list[str]
    at_the_table: str

    @property
    def action(self) -> str:
        return "Print instead" if self.edit.passage.replaces else "Add"

    @property
    def question(self) -> str:
        return self.edit.costliest.judged.question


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


def _quote(clause: Clause, match: RulebookMatch | None) -> Quote:
    sentence = match and match.sentences.get(clause.id)
    return Quote(sentence.text, True) if sentence else Quote(clause.says, False)


def tell_stake(setup: Setup, stake: Stake) -> str:
    """The worst that a reading costs, if anything beyond the argument."""
    if stake.danger:
        reading = "On one reading" if stake.is_alone else "On several readings together"
        return f"{reading}, {danger_phrase(setup, stake.danger)}."
    if stake.edge:
        way = "raises" if stake.edge > 0 else "lowers"
        return f"One reading {way} the first player's chance by {abs(stake.edge) * 100:.0f} points."
    if abs(stake.pace) >= _PACE_WORTH_TELLING:
        way = "longer" if stake.pace > 0 else "shorter"
        return f"One reading makes games {percent(abs(stake.pace))} {way}."
    return ""


def at_the_table(assessment: Assessment, dispute: Dispute) -> str:
    setup, question = assessment.setup, dispute.judged.question
    if dispute.breaks_now:
        return f"Read in the usual way, {danger_phrase(setup, dispute.breaks_now)}."
    if not dispute.stakes:
        return "Players are unlikely to take it in any other way than the usual one."
    stake = dispute.stakes[0]
    if stake.effect and stake.effect.disputed:
        arising = tell_arising(setup, stake.effect)
    elif stake.arises and not stake.effect:
        arising = f"It comes up before play in {percent(stake.arises)} of games."
    else:
        arising = "It is settled by agreement, and no move shows it."
    undecided = (
        "Whether it can break the game is undecided." if assessment.is_undecided(question) else ""
    )
    return " ".join(filter(None, [arising, tell_stake(setup, stake), undecided]))


def _place(setup: Setup, edit: Edit, clauses: Mapping[str, Clause]) -> str:
    passage = edit.passage
    places = [clauses[name].place for name in passage.at if clauses[name].place]
    if passage.kind == "contradiction":
        return ", against ".join(places[:2])
    if passage.replaces:
        struck = [clause for clause in clauses.values() if clause.id in passage.replaces]
        if len(struck) > 1 and all(c.sentence and c.section == struck[0].section for c in struck):
            return f"{struck[0].section or 'top'}, sentences {listing(c.sentence for c in struck)}"
        return listing(clause.place for clause in struck if clause.place)
    if passage.at:
        return f"after {places[0]}" if places else "after this"
    section = setup.say(setup.rules.questions[passage.questions[0]].section)
    return f"under “{section}”"


def tell_edits(
    assessment: Assessment, edits: Sequence[Edit], match: RulebookMatch | None
) -> list[EditStory]:
    setup, stories = assessment.setup, []
    clauses = {clause.id: clause for clause in setup.ruleset.clauses}
    for number, edit in enumerate(edits, 1):
        passage = edit.passage
        # The fault that gives the edit its name comes first, and then the most urgent.
        named = min(
            edit.disputes, key=lambda d: (not d.urgency, get_args(Kind).index(d.judged.kind))
        )
        others = [d for d in edit.disputes if d is not named and d.urgency]
        others.sort(key=lambda dispute: dispute is not edit.costliest)
        shown = passage.at[:2] if passage.kind == "contradiction" else passage.at[:1]
        shown = tuple(dict.fromkeys((*shown, *passage.replaces)))
        stories.append(
            EditStory(
                number,
                edit,
                KINDS[passage.kind],
                _place(setup, edit, clauses),
                [_quote(clauses[name], match) for name in shown],
                [dispute.judged.problem for dispute in (named, *others)],
                at_the_table(assessment, edit.costliest),
            )
        )
    return stories


def first_screen(stories: Sequence[EditStory]) -> list[EditStory]:
    return [story for story in stories if story.edit.urgency][:MOST_EDITS]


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
        remarks = [note_text(note) for note in notes if note.at[0] == clause.id]
        remarks += filter(None, (own.get(topic) for topic in clause.topics))
        quote = _quote(clause, match)
        return Line(section, quote, marks.get(clause.id, ()), remarks, flag, said)

    left = {clause.id: clause for clause in ruleset.clauses}
    if match:
        names: dict[Sentence, list[str]] = {sentence: [] for sentence in match.uncovered}
        for name, sentence in match.sentences.items():
            names.setdefault(sentence, []).append(name)
        for sentence in filter(names.__contains__, match.in_order):
            yield from (line(left.pop(name), sentence.section) for name in names[sentence])
            if not names[sentence]:
                yield Line(sentence.section, Quote(sentence.text, True), flag="No clause covers it")
    yield from (line(clause, clause.section) for clause in left.values())
    for topic, remark in own.items():
        if not any(topic in clause.topics for clause in ruleset.clauses) and topic not in judged:
            quote = Quote(capitalised(meaning_of(setup, topic).sentence), False)
            yield Line(
                "The ruleset's own rules and claims", quote, notes=[remark] if remark else []
            )
    if "" in marks:
        yield Line("Not in the text", None, marks[""])


def note_text(note: Note) -> str:
    return f"{note.problem} Add: “{note.fix}”" if note.fix else note.problem


def _own_topics(setup: Setup) -> list[str]:
    """The questions whose reading in force the ruleset added, and its claims."""
    own = (name for name in setup.rules.questions if is_own(setup, name))
    return [*(name for name in own if setup.answer(name) != OFF), *setup.rules.claims]


def _checked_as(setup: Setup, clause: Clause) -> str:
    """A clause's words are not read, so the designer has to see what was taken in their place."""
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
    return " ".join(["For a player who does without this rule:", *told])


def tell_basis(assessment: Assessment, match: RulebookMatch | None) -> str:
    """What is judged and what is computed, for the foot of the edits."""
    judged = assessment.judged.values()
    whose = "popcheck's defaults" if all(one.is_default for one in judged) else "written judgements"
    players = assessment.simulation.baselines[0].players
    told = (
        f"Which readings are natural, and what is wrong with a sentence, are {whose}. The order, "
        f"the games and the figures are computed; the figures are for {players} sensible players."
    )
    if match is None and assessment.setup.ruleset.clauses:
        told += " Sentences are paraphrased, since no rulebook was given."
    return told
