"""A ruleset's clauses and answers, and how a rulebook matches them, as rows of plain text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from textwrap import shorten
from typing import NamedTuple

from popcheck.reports.common.text import listing, plural
from popcheck.spec import Clause
from popcheck.spec.rulebook import RulebookMatch, Sentence, Unread
from popcheck.spec.setup import Setup

_LONGEST_QUOTATION = 160


class ClauseRow(NamedTuple):
    clause: Clause
    status: str
    topics: str
    sentence: str
    """The clause's sentence in the user's rulebook, if one was given."""
    remark: str


class TopicRow(NamedTuple):
    topic: str
    status: str
    answer: str
    """The default reading, or nothing for a point that has one meaning."""
    sentence: str
    why: str


def clause_rows(setup: Setup, match: RulebookMatch | None) -> dict[str, ClauseRow]:
    rows = {}
    for clause in setup.ruleset.clauses:
        links = {"states": clause.states, "implies": clause.implies, "opens": clause.opens}
        topics = "; ".join(f"{verb} {', '.join(names)}" for verb, names in links.items() if names)
        sentence, remark = "", ""
        if match and clause.id in match.sentences:
            sentence = match.sentences[clause.id].shown
            remark = "This sentence has changed." if clause.id in match.changed else ""
        elif match and clause.id in match.missing:
            remark = "No sentence of the rulebook matches."
        elif match and clause.id in match.replaced:
            remark = "A rewrite has replaced its sentence."
        status = setup.ruleset.clause_status(clause)
        rows[clause.id] = ClauseRow(clause, status, topics, sentence, remark)
    return rows


def topic_rows(setup: Setup) -> Iterator[TopicRow]:
    """Every point and question of the catalogue."""
    ruleset, assumed = setup.ruleset, setup.assumptions
    for name, point in setup.rules.points.items():
        status: str = ruleset.points[name].status
        if name in assumed:
            status = "given" if setup.is_given(name) else "assumed"
        yield TopicRow(name, status, "", setup.say(point.sentence), ruleset.points[name].why)
    for name, answer in ruleset.answers.items():
        sentence = setup.sentence(name, answer.default)
        yield TopicRow(name, answer.status, answer.default, sentence, answer.why)


def _quoted(text: str) -> str:
    return f"“{shorten(text, _LONGEST_QUOTATION, placeholder=' …')}”"


def unread_lines(unread: Iterable[Unread], outside: Iterable[Sentence] = ()) -> list[str]:
    """Each part of a rulebook that was skipped, since it may hold a rule."""
    lines = []
    for (what, place, text), count in Counter(unread).items():
        words, times = f" ({_quoted(text)})" if text else "", f" ({count} times)" * (count > 1)
        lines.append(f"Not read: {what}{words}, {place}{times}.")
    return lines + [f"Set aside: {_quoted(sentence.text)}" for sentence in outside]


def unread_json(unread: Iterable[Unread]) -> list[dict[str, str]]:
    return [part._asdict() for part in unread]


def tell_unread(match: RulebookMatch) -> str:
    """How much of the rulebook was skipped."""
    parts, aside = len(match.draft.unread), sum(bool(it.number) for it in match.outside)
    skipped = f"We could not read {plural(parts, 'part')} of the rulebook"
    told = [f"{skipped}, so a rule that stands there is not checked."] if parts else []
    told += [f"Set aside as a title or small print: {plural(aside, 'sentence')}."] if aside else []
    return " ".join(told)


def tell_match(setup: Setup, match: RulebookMatch) -> list[str]:
    """How the rulebook and the clauses agree. The uncovered sentences are listed apart."""
    told = [f"We found {plural(len(match.sentences), 'clause')} of your ruleset in the rulebook."]
    found = (clause for clause in setup.ruleset.clauses if clause.id in match.sentences)
    if unsure := [clause.id for clause in found if not clause.fingerprint]:
        told.append(f"Matched by place alone, for want of a fingerprint: {listing(unsure)}.")
    elif match.sentences and not match.changed:
        told.append("The wording there is as the ruleset recorded it.")
    if match.changed:
        told.append(
            f"Changed, so the clause may no longer be true to it: {listing(match.changed)}."
        )
    if match.missing:
        told.append(f"Not found in it: {listing(match.missing)}.")
    if match.ours:
        instead = f", in place of {listing(match.replaced)}" if match.replaced else ""
        told.append(f"An earlier rewrite added {plural(len(match.ours), 'sentence')}{instead}.")
    told += filter(None, [tell_unread(match)])
    if match.uncovered:
        told.append(f"No clause covers {plural(len(match.uncovered), 'sentence')}:")
    else:
        told.append(
            f"Every {'other ' * bool(match.ours)}sentence that reads like a rule has a clause."
        )
    return told
