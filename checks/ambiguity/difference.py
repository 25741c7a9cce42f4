"""Where two rulesets differ, each difference with its witnesses."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from popcheck.checks.ambiguity.questions import Ambiguity, examine, unexamined
from popcheck.checks.ambiguity.renaming import Renaming, find_renaming
from popcheck.checks.results import UNFINISHED, Progress, quietly
from popcheck.spec import Answer
from popcheck.spec.merging import on_common_rules
from popcheck.spec.setup import Setup


@dataclass(frozen=True)
class RulesetDiff:
    first: Setup
    second: Setup
    """The two setups, restated over one catalogue."""
    questions: list[Ambiguity]
    """The questions whose readings in force differ, then those whose admitted readings differ."""
    irreconcilable: list[str]
    """The questions on which no reading is admitted by both."""
    renaming: Renaming


def differences_so_far(
    first: Setup, second: Setup, progress: Progress = quietly
) -> Generator[RulesetDiff, None, None]:
    """At first with no evidence, and then with each piece as it comes."""
    first, second = on_common_rules(first, second)
    answers, irreconcilable = {}, []
    for question in first.ruleset.answers:
        ours, theirs = first.admitted(question), second.admitted(question)
        one_sided = [r for r in (*ours, *theirs) if (r in ours) != (r in theirs)]
        readings = tuple(dict.fromkeys((ours[0], theirs[0], *one_sided)))
        answers[question] = Answer("open" if readings[1:] else "stated", ours[0], readings)
        if set(ours).isdisjoint(theirs):
            irreconcilable.append(question)
    # Witnesses are played under the first ruleset, with each difference as an open question.
    combined = replace(first, ruleset=replace(first.ruleset, answers=answers), overrides={})
    differing = sorted(
        combined.ruleset.open_questions, key=lambda q: first.answer(q) == second.answer(q)
    )
    questions = [unexamined(combined, question) for question in differing]
    so_far = RulesetDiff(first, second, questions, irreconcilable, Renaming("unknown", UNFINISHED))
    yield so_far
    progress(f"finding a witness for each difference ({len(differing)})")
    for index, question in enumerate(differing):
        questions = [*questions[:index], examine(combined, question), *questions[index + 1 :]]
        yield (so_far := replace(so_far, questions=questions))
    progress("trying every renaming of the die's faces")
    boards = zip(first.boards, second.boards, strict=True)
    renaming = find_renaming([(first.game(a), second.game(b)) for a, b in boards])
    yield replace(so_far, renaming=renaming)
