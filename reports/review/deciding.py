"""The edits that the draft needs, with the evidence that has come in, and the words to print."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, get_args

from popcheck.checks.ambiguity.estimates import Simulation
from popcheck.checks.ambiguity.questions import Ambiguity, examine
from popcheck.checks.ambiguity.reuse import simulation_of
from popcheck.checks.simulation.limits import DEFAULT_GAMES
from popcheck.reports.designer import effects
from popcheck.reports.designer.memo import KINDS, Quote, quote_of
from popcheck.reports.designer.story import Example, tell_example
from popcheck.reports.review.background import Background
from popcheck.reports.review.confirming import distinct, options_for
from popcheck.reports.review.playing import links_from
from popcheck.reports.review.work import Snapshot
from popcheck.spec.drafting.accounts import by_consequence
from popcheck.spec.editing import box_rules
from popcheck.spec.editing.judging import Judged
from popcheck.spec.editing.passages import Passage, passages, sentence_for, topics_of
from popcheck.spec.editing.revisions import Rewrite
from popcheck.spec.judgements import Kind
from popcheck.spec.setup import Setup

_SIMULATION = ""


class Option(NamedTuple):
    reading: str
    sentence: str
    is_natural: bool
    effects: str


class Asked(NamedTuple):
    judged: Judged
    ask: str
    options: list[Option]
    pick: str
    examples: list[tuple[Example, list[tuple[str, dict[str, Any]]]]] | None
    """Each with the games that can be played from it. None until they are found."""


class Edit(NamedTuple):
    passage: Passage
    kind: str
    quotes: list[Quote]
    questions: list[Asked]
    sentences: dict[str, str]


class Wording(NamedTuple):
    key: str
    ours: str
    theirs: str


def edits_in(now: Snapshot, finder: Background) -> list[Edit]:
    """By the kind of fault, and then by consequence. Neither waits for any search."""
    setup, order = now.setup, by_consequence(now.setup)
    clauses = {clause.id: clause for clause in setup.ruleset.clauses}

    def rank(passage: Passage) -> tuple[object, ...]:
        disputed = [it.question for it in passage.judged if len(it.natural) > 1]
        return (
            not disputed,
            get_args(Kind).index(passage.kind),
            min(map(order.index, disputed or passage.questions)),
        )

    ranked = []
    for passage in sorted(passages(setup), key=rank):
        arising = [it for it in passage.judged if box_rules.can_arise(setup, it.question)]
        ranked += [(passage, sorted(arising, key=lambda it: order.index(it.question)))] * bool(
            arising
        )
    found = _evidence(now, [it.question for _, judged in ranked for it in judged], finder)
    edits = []
    for passage, judged in ranked:
        topics = topics_of(setup, passage)
        sentences = {it: text for it in topics if (text := sentence_for(setup, it, topics))}
        quotes = [
            quote_of(clauses[it], now.match)
            for it in passage.replaces or passage.at[:1] * judged[0].is_anchored
        ]
        asked = [_asked(now, it, found) for it in judged]
        edits.append(Edit(passage, KINDS[passage.kind], quotes, asked, sentences))
    return edits


def _evidence(now: Snapshot, questions: list[str], finder: Background) -> dict[str, Any]:
    """It is about the text as it is written, so no pick makes it out of date."""
    written = replace(now.as_written, players=2)
    jobs: dict[str, Any] = {question: partial(examine, written, question) for question in questions}
    jobs[_SIMULATION] = partial(simulation_of, written, DEFAULT_GAMES, 0)
    answers = tuple((q, it.admits) for q, it in written.ruleset.answers.items())
    return finder.results((written.game(), answers, tuple(jobs)), jobs)


def _asked(now: Snapshot, judged: Judged, found: Mapping[str, Any]) -> Asked:
    setup, written, question = now.setup, now.as_written, judged.question
    answer, sentences = setup.ruleset.answers[question], options_for(setup, question)
    simulation, ambiguity = found.get(_SIMULATION), found.get(question)

    def option(reading: str) -> Option:
        told = []
        if isinstance(simulation, Simulation):
            told = effects.tell_effects(written, simulation, question, reading)
        sentence = sentences.get(reading) or setup.sentence(question, reading)
        return Option(reading, sentence, reading in judged.natural, " ".join(told[:2]))

    pick = answer.default if answer.status == "decided" else ""
    offered = (*written.admitted(question), *filter(None, [pick]))
    readings = distinct({it: sentences.get(it) or it for it in offered}, pick)
    examples: list[Any] | None = None if ambiguity is None else []
    if isinstance(ambiguity, Ambiguity):
        examples = [
            (tell_example(written, question, it), links_from(written, question, it))
            for it in ambiguity.witnesses
        ]
    return Asked(judged, setup.ask(question), [*map(option, readings)], pick, examples)


def settled_questions(setup: Setup) -> Iterator[tuple[str, dict[str, str], str]]:
    """Each that the text answers, with its readings and any decision against the text."""
    for question, answer in setup.ruleset.as_written().answers.items():
        if answer.status != "open" and question not in dict(setup.rules.additions.questions):
            is_decided = setup.ruleset.answers[question].status == "decided"
            yield (
                question,
                options_for(setup, question),
                setup.answer(question) if is_decided else "",
            )


def wording_for(setup: Setup, topic: str) -> Wording:
    key, _ = box_rules.wording_of(setup, topic)
    return Wording(key, box_rules.qualified(setup, topic), setup.ruleset.wording.get(key, ""))


def other_wordings(setup: Setup, rewrite: Rewrite, edits: list[Edit]) -> list[Wording]:
    """All else that the marked-up draft or the box prints in our words."""
    in_the_box = (
        topic
        for topic in setup.rules.topics
        if box_rules.can_arise(setup, topic) and not box_rules.goes_without_saying(setup, topic)
    )
    topics = {*rewrite.sentences, *in_the_box}.difference(*(it.sentences for it in edits))
    phrases = {
        it.lower(): it for it in ("Object", *box_rules.PARTS, box_rules.FINISHING, "Exception")
    }
    phrases["aim"] = box_rules.object_of_the_game(setup)
    return [
        *(wording_for(setup, topic) for topic in box_rules.in_print_order(sorted(topics))),
        *(Wording(key, ours, setup.ruleset.wording.get(key, "")) for key, ours in phrases.items()),
    ]
