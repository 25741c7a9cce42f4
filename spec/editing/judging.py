"""Judging each open question: by the ruleset's own judgement, or else by the defaults."""

from dataclasses import dataclass

from popcheck.spec.answers import SILENT
from popcheck.spec.editing import table
from popcheck.spec.editing.box_rules import absent_reading, is_a_variant, neighbours, part_of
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
    touching = ruleset.clauses_on(question)
    opening = [clause for clause in touching if question in clause.opens]
    kind: Kind = own.kind or "silence"
    if opening and not own.kind:
        # Such words may say what a decision then denies, so they cannot stay as they are.
        suggest_an_answer = is_a_variant(question) or any(not it.states for it in opening)
        # Whoever admits a far-fetched reading and leaves out another has found it in these words.
        is_narrowed = len(answer.admits) < len(setup.rules.questions[question].readings)
        is_far_fetched = not usual.get("strained", {}).keys().isdisjoint(answer.admits)
        suggest_an_answer |= is_narrowed and is_far_fetched and ruleset.format not in (1, 2)
        kind = "two-meanings" if suggest_an_answer else usual.get("kind", "silence")
    raising = [clause.id for clause in (opening[:1] if kind == "silence" else opening)]
    at = own.at or tuple(raising or filter(None, [answer.clause]))
    is_unhinted = answer.why == SILENT and ruleset.clauses and not touching
    absent = absent_reading(question) if is_unhinted else ""

    reasons, natural = {}, []
    for reading in answer.admits:
        is_natural, reasons[reading] = True, "The ruleset admits it."
        if reading in own.natural or reading in own.strained:
            is_natural = reading in own.natural
            reasons[reading] = {**own.natural, **own.strained}[reading]
        elif absent and reading != absent:
            is_natural, reasons[reading] = False, "The text never hints at it."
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


def _nearest_clause(setup: Setup, topic: str) -> tuple[str, ...]:
    """The last clause on the same rule, or else the same section or the same part of a rulebook."""
    part = {other for other in setup.rules.topics if part_of(setup, other) == part_of(setup, topic)}
    for topics in (*neighbours(setup, topic), part):
        for clause in reversed(setup.ruleset.clauses):
            if part.intersection(topics, clause.states + clause.opens):
                return (clause.id,)
    return ()


def judge_all(setup: Setup) -> dict[str, Judged]:
    """Every question that the text leaves open, whether or not it has been decided since."""
    return {name: judge(setup, name) for name in setup.ruleset.as_written().open_questions}
