"""A result in plain sentences. The terminal, JUnit and the pytest helper all say these."""

from collections.abc import Iterable, Mapping

from popcheck.checks.gate.results import Blame, EngineResult, Exhibit, Failure
from popcheck.model import Game, Position
from popcheck.model.readings import spell
from popcheck.spec.subject import Subject


def outcome_words(game: Game, outcomes: Iterable[Position]) -> list[str]:
    ordered = sorted(outcomes, key=lambda outcome: outcome[:2])
    wins = ("" if o.winner is None else f" (player {o.winner} wins)" for o in ordered)
    return [game.word(o) + win for o, win in zip(ordered, wins, strict=True)] or ["nothing"]


def case_words(exhibit: Exhibit) -> str:
    game, position = exhibit.game, exhibit.position
    seats = ",".join(map(str, game.board.seats))
    return f"seats {seats}, {game.word(position)}, player {position.turn} pops {exhibit.pop}"


def is_house_rule(subject: Subject, question: str, reading: str) -> bool:
    return reading not in subject.ruleset.answers[question].admits


def departure_words(subject: Subject, question: str, reading: str) -> str:
    setting, sentence = f"{question}={reading}", subject.sentence(question, reading)
    if subject.ruleset.answers[question].status == "decided":
        return f"{setting}, against the decision for {subject.answer(question)}: {sentence}"
    if is_house_rule(subject, question, reading):
        return f"the house rule {setting}: {sentence}"
    source = "--reading" if question in subject.overrides else "the lock file"
    return f"{setting}, which the text admits but {source} rules out: {sentence}"


def headline(subject: Subject, failure: Failure) -> str:
    if failure.follows:
        return f"The engine follows {departure_words(subject, *failure.follows)}"
    return f"{failure.blame.problem[0].upper()}{failure.blame.problem[1:]}."


def clause_words(subject: Subject, blame: Blame, readings: Mapping[str, str]) -> list[str]:
    """What the ruleset says on a fault: its clause, and the reading in force."""
    topic, clause = blame.topic, subject.clause_for(blame.topic, blame.rule)
    parts = [f"{clause.says} [{clause.id}]"] if clause else []
    if topic in readings:
        parts.append(
            f"Read as {topic}={readings[topic]}: {subject.sentence(topic, readings[topic])}"
        )
    return parts or [f"No clause is recorded on this: {subject.ask(topic)}"]


def summary(subject: Subject, result: EngineResult) -> str:
    """All that a failed test needs to show."""
    lines = [f"{result.verdict}: {result.reason} ({result.cases:,} cases)"]
    if result.combination:
        changed = {q: r for q, r in result.combination.items() if r != subject.ruleset.defaults[q]}
        lines.append(f"Readings other than the defaults: {spell(changed) or 'none'}")
    for failure in result.failures:
        exhibit = failure.exhibit
        clause = clause_words(subject, failure.blame, exhibit.game.readings)
        lines += [
            "",
            headline(subject, failure),
            f"  case: {case_words(exhibit)}",
            f"  clause: {' '.join(clause)}",
            f"  expected: {'; '.join(outcome_words(exhibit.game, exhibit.expected))}",
            f"  got: {'; '.join(outcome_words(exhibit.game, exhibit.got))}",
        ]
    if result.failures and result.warnings:
        lines += ["", *result.warnings]
    if finding := result.can_finish:
        trap = finding.counterexample
        lines.append(f"can-finish is {finding.verdict}: {trap.fault if trap else finding.scope}")
    if breakdown := result.breakdown:
        case = [f"  case: {case_words(breakdown.exhibit)}"] if breakdown.exhibit else []
        lines += ["", breakdown.cause, *case, breakdown.stderr]
    return "\n".join(lines).rstrip()
