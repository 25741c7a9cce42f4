"""The rulebook that a ruleset amounts to, laid out for the box."""

import textwrap
from string import ascii_lowercase

from popcheck.reports.common.text import printable
from popcheck.spec.editing.box_rules import BoxRule, aim_of, box_rules, phrase
from popcheck.spec.rulebook import RulebookMatch
from popcheck.spec.setup import Setup

_LINE_WIDTH = 80


def _wrapped(text: str, lead: str = "") -> list[str]:
    return textwrap.wrap(text, _LINE_WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))


def _lines(number: int, rule: BoxRule, label: str) -> list[str]:
    lead, text = f"{number:>2}. ", " ".join(rule.sentences)
    if len(rule.exceptions) < 2:
        return _wrapped(f" {label}: ".join(filter(None, [text, *rule.exceptions])), lead)
    rank = ", of which an earlier one overrides a later" if rule.is_ranked else ""
    lines = _wrapped(f"{text} Exceptions{rank}:".lstrip(), lead)
    for letter, exception in zip(ascii_lowercase, rule.exceptions, strict=False):
        lines += _wrapped(exception, f"    ({letter}) ")
    return lines


def written_rulebook(setup: Setup, match: RulebookMatch | None = None) -> str:
    parts: dict[str, list[BoxRule]] = {}
    for rule in box_rules(setup):
        parts.setdefault(rule.part, []).append(rule)
    aim, number = aim_of(setup), 0
    lines = [setup.ruleset.title, "", phrase(setup, "Object").upper(), "", *_wrapped(aim)]
    for part, rules in parts.items():
        lines += ["", phrase(setup, part).upper(), ""]
        for rule in rules:
            number += 1
            lines += _lines(number, rule, phrase(setup, "Exception"))
    if left_out := setup.ruleset.not_modelled:
        lines += ["", "FURTHER RULES (not checked)", ""]
        for clause in left_out:
            number += 1
            sentence = match and match.sentences.get(clause.id)
            lines += _wrapped(sentence.shown if sentence else clause.says, f"{number:>2}. ")
    return printable("\n".join(lines)) + "\n"
