"""The memo: the edits to make, in words that need no id or notation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.edits import Dispute, Edit, Stake
from popcheck.reports.common.text import listing
from popcheck.reports.designer.conclusion import danger_phrase
from popcheck.reports.designer.effects import percent, tell_arising
from popcheck.spec import Clause
from popcheck.spec.editing.box_rules import can_arise
from popcheck.spec.judgements import Kind
from popcheck.spec.rulebook import RulebookMatch
from popcheck.spec.setup import Setup

AFTER_THE_QUOTE = "after this"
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
    """Whether it comes from the rulebook. If not, it is the clause's paraphrase."""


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
    def words(self) -> str:
        return self.edit.words or "nothing, unless you pick another reading."

    @property
    def action(self) -> str:
        return "Print instead" if self.edit.passage.replaces else "Add"

    @property
    def question(self) -> str:
        return self.edit.costliest.judged.question


def quote_of(clause: Clause, match: RulebookMatch | None) -> Quote:
    sentence = match and match.sentences.get(clause.id)
    return Quote(sentence.shown, True) if sentence else Quote(clause.says, False)


def tell_stake(setup: Setup, stake: Stake) -> str:
    """A sentence on a reading's worst effect, or nothing if it only causes an argument."""
    if stake.danger:
        reading = "On one reading" if stake.is_alone else "On several readings together"
        return f"{reading}, {danger_phrase(setup, stake.danger)}."
    if points := stake.win_change * 100:
        way = "raises" if points > 0 else "lowers"
        return f"One reading {way} the first player's chance by {abs(points):.0f} points."
    if abs(stake.length_change) >= _PACE_WORTH_TELLING:
        way = "longer" if stake.length_change > 0 else "shorter"
        return f"One reading makes games {percent(abs(stake.length_change))} {way}."
    return ""


def at_the_table(assessment: Assessment, dispute: Dispute) -> str:
    setup, question = assessment.setup, dispute.judged.question
    if dispute.breaks_now:
        return f"With our default readings, {danger_phrase(setup, dispute.breaks_now)}."
    if not dispute.stakes:
        return "Players are unlikely to take it in more than one way."
    stake = dispute.stakes[0]
    if stake.effect and stake.effect.disputed:
        arising = tell_arising(setup, stake.effect, assessment.simulation.games)
    elif question in setup.readings and not assessment.simulation.baselines:
        arising = "How often it comes up is not measured yet."
    elif stake.arises and not stake.effect:
        arising = f"It comes up before play in {percent(stake.arises)} of games."
    else:
        arising = "It is settled by agreement, and no move shows it."
    told = [arising, tell_stake(setup, stake)]
    if assessment.is_undecided(question):
        told.append("Whether it can break the game is undecided.")
    if not can_arise(setup, question):
        told.append("Under the readings in force it cannot arise, so no words are given for it.")
    return " ".join(filter(None, told))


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
        return f"after {places[0]}" if places else AFTER_THE_QUOTE
    section = setup.say(setup.rules.questions[passage.questions[0]].section)
    return f"under “{section}”"


def tell_edits(
    assessment: Assessment, edits: Sequence[Edit], match: RulebookMatch | None
) -> list[EditStory]:
    return [_tell_edit(assessment, number, edit, match) for number, edit in enumerate(edits, 1)]


def _tell_edit(
    assessment: Assessment, number: int, edit: Edit, match: RulebookMatch | None
) -> EditStory:
    setup, passage = assessment.setup, edit.passage
    clauses = {clause.id: clause for clause in setup.ruleset.clauses}
    # The fault that gives the edit its name comes first, and then the most urgent.
    named = min(edit.disputes, key=lambda d: (not d.urgency, get_args(Kind).index(d.judged.kind)))
    others = [d for d in edit.disputes if d is not named and d.urgency]
    others.sort(key=lambda dispute: dispute is not edit.costliest)
    shown = passage.at[:2] if passage.kind == "contradiction" else passage.at[:1]
    return EditStory(
        number,
        edit,
        KINDS[passage.kind],
        _place(setup, edit, clauses),
        [quote_of(clauses[name], match) for name in dict.fromkeys((*shown, *passage.replaces))],
        [dispute.judged.problem for dispute in (named, *others)],
        at_the_table(assessment, edit.costliest),
    )


def first_screen(stories: Sequence[EditStory]) -> list[EditStory]:
    return [story for story in stories if story.edit.urgency][:MOST_EDITS]


def tell_basis(assessment: Assessment, match: RulebookMatch | None) -> str:
    """What is judged and what is computed, for the foot of the edits."""
    judged = assessment.judged.values()
    whose = "popcheck's defaults" if all(one.is_default for one in judged) else "written judgements"
    told = f"Which readings are natural, and what is wrong with a sentence, are {whose}. "
    if baselines := assessment.simulation.baselines:
        told += (
            "The order, the games and the figures are computed; the figures are for "
            f"{baselines[0].players} sensible players."
        )
    else:
        told += "The order may change once games have been simulated."
    if match is None and assessment.setup.ruleset.clauses:
        told += " Sentences are paraphrased, since no rulebook was given."
    return told
