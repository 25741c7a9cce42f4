"""What a ruleset says, for the terminal and as JSON."""

from dataclasses import asdict
from typing import Any

from rich.console import Group, RenderableType

from popcheck.reports.common import clauses, terminal
from popcheck.reports.common.formal import formal_json
from popcheck.reports.common.terminal import BLANK_LINE, heading, indented, line
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.setup import Setup


def _sentence_json(sentence: Sentence) -> dict[str, Any]:
    return {key: getattr(sentence, key) for key in ("section", "number", "text", "fingerprint")}


def rulebook_json(match: RulebookMatch | None) -> dict[str, Any]:
    if match is None:
        return {}
    return {
        "rulebook": {
            "sentences": {name: sentence.text for name, sentence in match.sentences.items()},
            "changed": list(match.changed),
            "missing": list(match.missing),
            "uncovered": [_sentence_json(sentence) for sentence in match.uncovered],
            "added_by_rewriting": [sentence.text for sentence in match.ours],
            "replaced": list(match.replaced),
            "outside_the_rules": [sentence.text for sentence in match.outside],
            "unread": clauses.unread_json(match.draft.unread),
        }
    }


def rules_json(setup: Setup, match: RulebookMatch | None) -> dict[str, Any]:
    ruleset = setup.ruleset
    return {
        "title": ruleset.title,
        "words": dict(ruleset.words),
        "clauses": [asdict(c) | {"status": ruleset.clause_status(c)} for c in ruleset.clauses],
        "questions": {
            name: {"ask": setup.ask(name), **asdict(answer)}
            for name, answer in ruleset.answers.items()
        },
        "points": {
            row.topic: {"status": row.status, "says": row.sentence, "why": row.why}
            for row in clauses.topic_rows(setup)
            if not row.answer
        },
        **formal_json(setup),
        **rulebook_json(match),
    }


def match_view(setup: Setup, match: RulebookMatch) -> RenderableType:
    rows = (
        (f"{s.section or 'top'} {s.number}", f"{s.shown} [fingerprint {s.fingerprint}]")
        for s in match.uncovered
    )
    aside = (sentence for sentence in match.outside if sentence.number)
    return Group(
        *map(line, clauses.tell_match(setup, match)),
        indented(terminal.table(rows)),
        *(line(it, "yellow") for it in clauses.unread_lines(match.draft.unread, aside)),
    )


def rules_view(setup: Setup, match: RulebookMatch | None) -> RenderableType:
    ruleset = setup.ruleset
    parts = [terminal.title(setup)]
    if words := [f"{ours} is {theirs}" for ours, theirs in ruleset.words.items() if ours != theirs]:
        parts.append(line(f"In this game's words: {', '.join(words)}."))
    parts += [BLANK_LINE, heading("Clauses, in our words" if ruleset.clauses else "No clauses")]
    for row in clauses.clause_rows(setup, match).values():
        place = f" ({row.clause.place})" if row.clause.place else ""
        quoted = row.sentence and f'"{row.sentence}"'
        texts = (
            (row.clause.says, ""),
            (row.topics, "dim"),
            (quoted, "italic"),
            (row.remark, "yellow"),
        )
        details = [line(text, style) for text, style in texts if text]
        parts += [line(f"{row.clause.id}{place}: {row.status}", "bold"), indented(*details)]
    parts += [BLANK_LINE, heading("Points and questions")]
    for topic in clauses.topic_rows(setup):
        title = f"{topic.topic}={topic.answer}" if topic.answer else topic.topic
        status = topic.status
        if status == "open":
            status += f", among {', '.join(ruleset.answers[topic.topic].admits)}"
        why = [line(topic.why, "dim")] if topic.why else []
        parts += [line(f"{title}: {status}", "bold"), indented(line(topic.sentence), *why)]
    for name, claim in setup.rules.claims.items():
        parts += [line(f"{name}: claimed", "bold"), indented(line(setup.say(claim.says)))]
    for name, reason in setup.rules.waived.items():
        parts += [line(f"{name}: waived", "bold"), indented(line(reason))]
    parts += [BLANK_LINE, line("--formal shows each clause beside its readings' formulas.", "dim")]
    if match:
        parts += [BLANK_LINE, heading("The rulebook"), match_view(setup, match)]
    return Group(*parts)
