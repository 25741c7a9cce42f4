"""A result in plain sentences. The terminal, JUnit and the pytest helper all say these."""

from collections.abc import Iterable, Mapping
from typing import Any

from popcheck.checks.gate.protocol.lines import quote
from popcheck.checks.gate.protocol.positions import as_json
from popcheck.checks.gate.results import Blame, EngineFailure, EngineResult, Exhibit, NearerGame
from popcheck.checks.gate.sitting.wording import summary_lines
from popcheck.model import Game, Position
from popcheck.model.notation import write_progress
from popcheck.model.position import BLANK
from popcheck.model.rules.readings import spell
from popcheck.spec.ruleset import Clause
from popcheck.spec.setup import Setup


def outcome_words(game: Game, outcomes: Iterable[Position]) -> list[str]:
    ordered = sorted(outcomes, key=lambda outcome: outcome[:2])
    wins = ("" if o.winner is None else f" (player {o.winner} wins)" for o in ordered)
    return [game.word(o) + win for o, win in zip(ordered, wins, strict=True)] or ["nothing"]


def case_words(exhibit: Exhibit) -> str:
    game, position = exhibit.game, exhibit.position
    seats = ",".join(map(str, game.board.seats))
    if not exhibit.pop:
        return f"seats {seats}, a new game"
    return f"seats {seats}, {game.word(position)}, player {position.turn} pops {exhibit.pop}"


def position_sent(exhibit: Exhibit) -> dict[str, Any] | None:
    """The request's position, if the engine's own outcomes made it unlike the one that is shown."""
    if exhibit.sent in (None, exhibit.position.memory):
        return None
    return as_json(exhibit.position._replace(memory=exhibit.sent or BLANK))


def sent_words(exhibit: Exhibit) -> str:
    if (sent := position_sent(exhibit)) is None:
        return ""
    keys = {name: it for name, it in sent.items() if name not in ("turn", "pieces", "winner")}
    return f"with {quote(keys) if keys else 'no counter'}, as in the engine's own outcome"


def is_house_rule(setup: Setup, question: str, reading: str) -> bool:
    return reading not in setup.ruleset.answers[question].admits


def departure_words(setup: Setup, question: str, reading: str) -> str:
    setting, sentence = f"{question}={reading}", setup.sentence(question, reading)
    if setup.ruleset.answers[question].status == "decided":
        return f"{setting}, against the decision for {setup.answer(question)}: {sentence}"
    if is_house_rule(setup, question, reading):
        return f"the house rule {setting}: {sentence}"
    source = "--reading" if question in setup.overrides else "the lock file"
    return f"{setting}, which the text admits but {source} rules out: {sentence}"


def shared_words(failure: EngineFailure) -> str:
    """What all the wrong answers of a fault have in common, as in "only on pop 1"."""
    game, parts = failure.exhibit.game, []
    for name, value in failure.shared.items():
        place = write_progress(value, game.lane_start)
        aim = f"with a count that ends on {place}"
        if value > game.end:
            aim = f"with a count that ends {value - game.end} past the end"
        words = {
            "seat": f"for seat {value}",
            "pop": f"on pop {value}",
            "origin": f"from {place}",
            "target": aim,
            "cell": f"onto track cell {value}",
            "offset": f"onto the cells {value} past a start" if value else "onto a start",
        }
        parts.append(words[name])
    return f"only {', '.join(parts)}" if parts else ""


def board_flags(changes: Mapping[str, Any]) -> list[str]:
    flags = [word for k, it in changes.items() if k != "marks" for word in (f"--{k}", str(it))]
    for name, cells in changes.get("marks", {}).items():
        flags += ["--mark", f"{name}={','.join(map(str, cells))}"]
    return flags


def headline(setup: Setup, failure: EngineFailure) -> str:
    flags = " ".join(board_flags(failure.board))
    if failure.follows:
        where = f" It has {flags}." if flags else ""
        return f"The engine follows {departure_words(setup, *failure.follows)}{where}"
    if flags:
        return f"The engine does not play on the board that it was told, but as with {flags}."
    problem, shared = failure.blame.problem, shared_words(failure)
    sentence = f"{problem[0].upper()}{problem[1:]}"
    if failure.when:
        sentence += f", when {' and '.join(failure.when)}"
    return f"{sentence} ({shared})." if shared else f"{sentence}."


def nearer_game_words(game: NearerGame) -> str:
    return f"The engine is nearer to {game.title}, the bundled ruleset {game.name}."


def clause_for(setup: Setup, blame: Blame) -> Clause | None:
    """The one on the question that is blamed, or else on the rule that decides the case."""
    topics = [blame.topic, setup.reason(blame.rule)[1]] if blame.rule else [blame.topic]
    return next(filter(None, (setup.clause_for(it, blame.rule) for it in topics if it)), None)


def clause_words(setup: Setup, blame: Blame, readings: Mapping[str, str]) -> list[str]:
    """What the ruleset says on a fault: its clause, and the reading in force."""
    if not blame.topic:
        return []
    topic, clause = blame.topic, clause_for(setup, blame)
    parts = [f"{clause.says} [{clause.id}]"] if clause else []
    if topic in readings:
        parts.append(f"Read as {topic}={readings[topic]}: {setup.sentence(topic, readings[topic])}")
    return parts or [f"No clause is recorded on this: {setup.ask(topic)}"]


def example_words(failure: EngineFailure) -> str:
    return f"With {case_words(failure.exhibit)}: {failure.blame.problem}."


def seat_words(failure: EngineFailure) -> list[str]:
    """The two cases that show a difference between seats."""
    pairs = zip(("wrong", "right"), failure.contrast or (), strict=False)
    return [f"{verdict} for seat {it.seat}: {case_words(it)}" for verdict, it in pairs]


def other_answer(failure: EngineFailure) -> str:
    """What else an inconsistent engine said."""
    other = failure.other
    assert other
    answer = "; ".join(outcome_words(other.game, other.got))
    is_same_case = (other.position, other.pop) == (failure.exhibit.position, failure.exhibit.pop)
    return answer if is_same_case else f"{answer} (before that, to {case_words(other)})"


def game_played(setup: Setup, result: EngineResult) -> list[str]:
    """Which game an engine that passed plays: a heading, and a sentence for each point of doubt.

    A forgotten rule is often a fair reading too, and only its author can tell.
    """
    if result.verdict != "pass" or not result.can_finish:
        return []
    ruleset, shown, unshown = setup.ruleset, [], []
    played = setup.with_overrides(result.combination)
    for question, reading in result.combination.items():
        answer = ruleset.answers[question]
        if answer.status in ("open", "decided") or reading != answer.default:
            if len(result.readings[question]) <= 1:
                shown.append(played.sentence(question, reading))
            else:
                unshown.append(
                    f"The gate could not tell, so check it yourself: {played.ask(question)}"
                )
    lead = f"The engine plays {ruleset.title} on the {setup.size.size}"
    if not (shown or unshown or result.skips):
        return [f"{lead}."]
    skipped = (f"Nothing is known of its play when {condition}." for condition in result.skips)
    return [f"{lead}. Check that you meant this:", *shown, *unshown, *skipped]


def summary(setup: Setup, result: EngineResult) -> str:
    """All that a failed test needs to show."""
    lines = [f"{result.verdict}: {result.reason} ({result.cases:,} cases)", *setup.left_out]
    if result.combination:
        changed = {q: r for q, r in result.combination.items() if r != setup.ruleset.defaults[q]}
        lines.append(f"Readings other than the defaults: {spell(changed) or 'none'}")
    for failure in result.failures:
        exhibit = failure.exhibit
        clause = clause_words(setup, failure.blame, exhibit.game.readings)
        rule = ", ".join(f'{key} = "{formula}"' for key, formula in failure.rule.items())
        lines += [
            "",
            headline(setup, failure),
            f"  case: {case_words(exhibit)}",
            *([f"  sent: {sent}"] if (sent := sent_words(exhibit)) else []),
            *([f"  clause: {' '.join(clause)}"] if clause else []),
            f"  expected: {'; '.join(outcome_words(exhibit.game, exhibit.expected))}",
            f"  got: {'; '.join(outcome_words(exhibit.game, exhibit.got))}",
            *(f"  {words}" for words in seat_words(failure)),
            *(f"  also: {example_words(other)}" for other in failure.also),
            *([f"  it also said: {other_answer(failure)}"] if failure.other else []),
            *([f"  if that is meant, add the rule: {rule}"] if rule else []),
            *([f"  if that is meant, skip: {failure.skip}"] if failure.skip else []),
        ]
    lines += summary_lines(result.sitting.failures)
    if result.nearer_game:
        lines += ["", nearer_game_words(result.nearer_game)]
    if result.verdict != "pass" and result.warnings:
        lines += ["", *result.warnings]
    if finding := result.can_finish:
        trap = finding.counterexample
        lines.append(f"can-finish is {finding.verdict}: {trap.fault if trap else finding.scope}")
    lines += game_played(setup, result)
    if breakdown := result.breakdown:
        case = [f"  case: {case_words(breakdown.exhibit)}"] if breakdown.exhibit else []
        lines += ["", breakdown.cause, *case, breakdown.stderr]
    return "\n".join(lines).rstrip()
