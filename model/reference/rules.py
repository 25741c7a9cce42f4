"""Which rules are in force, and what they say together about a key."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from popcheck.model.language.syntax import parse
from popcheck.model.reference.formulas import Words, evaluate

KEYS = """lane_start lane_end finish_line begin_on_start entry_face bonus_face forfeit move_to path
    jump_to bar share bar_landing send_back spare capture_at_most send_to void first last may_pass
    win again again_otherwise retry end_turn may_decline next most"""


class Rule(NamedTuple):
    topic: str  # a question or a point
    reading: str | None  # None if it holds under every reading
    is_point: bool
    name: str
    keys: dict[str, str]
    replaces: tuple[str, ...]


class Formula(NamedTuple):
    rule: Rule
    when: ast.expr
    body: ast.expr


class Rules:
    def __init__(self, rules: list[Rule], answers: dict[str, str]) -> None:
        chosen = [rule for rule in rules if rule.reading in (None, answers.get(rule.topic))]
        replaced = {topic for rule in chosen for topic in rule.replaces}
        self.counters = [rule.keys["counter"] for rule in rules if "counter" in rule.keys]
        self.formulas = {
            key: [
                Formula(rule, parse(rule.keys.get("when", "true")), parse(rule.keys[key]))
                for rule in chosen
                if key in rule.keys and rule.topic not in replaced
            ]
            for key in KEYS.split()
        }

    def values(self, key: str, words: Words) -> Iterator[tuple[Rule, Any]]:
        """Gives, in order, each rule with this key whose `when` holds, and the key's value."""
        for rule, when, body in self.formulas[key]:
            if evaluate(when, words):
                yield rule, evaluate(body, words)

    def true(self, key: str, words: Words) -> set[str]:
        """Gives the names of the rules that say true. One is enough."""
        return {rule.name for rule, value in self.values(key, words) if value}

    def number(self, key: str, words: Words, default: int = 0) -> int:
        """Gives the last rule's number."""
        return [default, *(value for _, value in self.values(key, words))][-1]

    def items(self, key: str, words: Words) -> list[Any]:
        """Gives all the rules' lists, joined."""
        return [item for _, value in self.values(key, words) for item in value]
