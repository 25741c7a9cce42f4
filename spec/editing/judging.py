"""Judging each open question: by the ruleset's own judgement, or else by the defaults."""

from dataclasses import dataclass

from popcheck.spec.editing import table
from popcheck.spec.editing.box_rules import neighbours
from popcheck.spec.judgements import Judgement, Kind
from popcheck.spec.setup import Setup

_PROBLEMS: dict[Kind, str] = {
    "contradiction": "It contradicts itself on",
    "two-meanings": "It leaves unclear",
    "silence": "It does not say",
}


@dataclass(frozen=True)
class Judged:
    question: str
    kind: Kind
    at: tuple[str, ...]
    """The clauses to edit, as in `Judgement.at`. Empty if no clause comes near the subject."""
    is_anchored: bool
    """Whether a clause raises the question. If not, `at` only shows where its answer belongs."""
    problem: str
    reasons: dict[str, str]
    """For each admitted reading, why it is natural or strained."""
    natural: tuple[str, ...]
    is_default: bool
    """Whether the ruleset calls no reading natural or strained, so that the defaults apply."""

    @property
    def strained(self) -> tuple[str, ...]:
        return tuple(reading for reading in self.reasons if reading not in self.natural)


def judge(setup: Setup, question: str) -> Judged:
    ruleset = setup.ruleset.as_written()
    answer, usual = ruleset.answers[question], table("judgements").get(question, {})
    own = ruleset.judgements.get(question, Judgement())
    opening = [c.id for c in ruleset.clauses_on(question) if question in c.opens][:1]
    at = own.at or tuple(opening or filter(None, [answer.clause]))
    kind: Kind = own.kind or (usual.get("kind", "silence") if opening else "silence")

    reasons, natural = {}, []
    for reading in answer.admits:
        is_natural, reasons[reading] = True, "The ruleset admits it."
        if reading in own.natural or reading in own.strained:
            is_natural = reading in own.natural
            reasons[reading] = {**own.natural, **own.strained}[reading]
        elif reading in usual.get("natural", {}):
            reasons[reading] = setup.say(usual["natural"][reading])
        elif reading == answer.default:
            reasons[reading] = "It is the ruleset's default."
        elif reading in usual.get("strained", {}):
            is_natural, reasons[reading] = False, setup.say(usual["strained"][reading])
        if is_natural:
            natural.append(reading)

    problem = own.problem or f"It leaves this open: {setup.ask(question)}"
    if "about" in usual and not own.problem:
        problem = f"{_PROBLEMS[kind]} {setup.say(usual['about'])}."
    place = at or _nearest_clause(setup, question)
    is_default = not (own.natural or own.strained)
    return Judged(question, kind, place, bool(at), problem, reasons, tuple(natural), is_default)


def _nearest_clause(setup: Setup, question: str) -> tuple[str, ...]:
    for topics in neighbours(setup, question):
        for clause in reversed(setup.ruleset.clauses):
            if topics.intersection(clause.states + clause.opens):
                return (clause.id,)
    return ()


def judge_all(setup: Setup) -> dict[str, Judged]:
    """Every question that the text leaves open, whether or not it has been decided since."""
    return {name: judge(setup, name) for name in setup.ruleset.as_written().open_questions}
