"""The places in a text that need rewriting, and the words to print at each."""

from dataclasses import dataclass, replace
from typing import get_args

from popcheck.spec.editing import box_rules
from popcheck.spec.editing.judging import Judged, judge, judge_all
from popcheck.spec.judgements import Kind
from popcheck.spec.setup import Setup


@dataclass(frozen=True)
class Passage:
    """The open questions that one rewrite settles."""

    judged: tuple[Judged, ...]
    replaces: tuple[str, ...] = ()
    """The clauses to strike. If there are none, the new words go after the first clause of `at`."""

    @property
    def kind(self) -> Kind:
        return min((one.kind for one in self.judged), key=get_args(Kind).index)

    @property
    def at(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(clause for one in self.judged for clause in one.at))

    @property
    def questions(self) -> list[str]:
        return [one.question for one in self.judged]


def passages(setup: Setup) -> list[Passage]:
    groups: dict[object, list[Judged]] = {}
    for judged in judge_all(setup).values():
        in_one_rule, _ = box_rules.neighbours(setup, judged.question)
        groups.setdefault(judged.at[0] if judged.is_anchored else in_one_rule, []).append(judged)
    found, taken = [], set[str]()
    for group in groups.values():
        passage = Passage(tuple(group))
        if passage.kind != "silence" and group[0].is_anchored:
            first, *others = passage.at
            # The other sentences involved are struck too, unless another passage rewrites them.
            others = [clause for clause in others if clause not in {*groups, *taken}]
            passage = replace(passage, replaces=(first, *others))
            taken.update(others)
        found.append(passage)
    return found


def departures(setup: Setup) -> list[Passage]:
    """A passage for each answer that the text gives, and that a decision or a flag overturns."""
    ruleset, found = setup.ruleset.as_written(), []
    for question, answer in ruleset.answers.items():
        if answer.status != "open" and setup.answer(question) != answer.default:
            stating = tuple(clause.id for clause in ruleset.clauses if question in clause.states)
            judged = replace(judge(setup, question), kind="contradiction")
            found.append(Passage((replace(judged, at=stating or judged.at),), stating))
    return found


def sentences_to_print(setup: Setup, passage: Passage) -> list[str]:
    """The sentences that settle a passage's questions, and restate what its struck clauses said."""
    ruleset = setup.ruleset
    disputed = {j.question for j in passage.judged if len(j.natural) > 1 or j.kind != "silence"}
    # What the text took the trouble to state is said again, even if it goes without saying.
    stated = {t for c in ruleset.clauses if c.id in passage.replaces for t in c.states}
    kept = [
        topic
        for clause in ruleset.clauses
        if clause.id in passage.replaces
        for topic in clause.states + clause.implies
        if ruleset.clauses_on(topic)[0].id in passage.replaces
    ]
    topics = [*box_rules.in_print_order(kept), *box_rules.in_print_order(passage.questions)]
    topics.sort(key=lambda topic: box_rules.goes_without_saying(setup, topic))
    return [
        box_rules.printed(setup, topic)
        for topic in dict.fromkeys(topics)
        if box_rules.can_arise(setup, topic)
        and not box_rules.is_said_elsewhere(topic)
        and (topic in disputed | stated or not box_rules.goes_without_saying(setup, topic))
    ]
