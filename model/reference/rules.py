"""Which rules are in force, and what they say together about a key."""

from collections import defaultdict
from typing import Any, NamedTuple

from popcheck.model.reference.formulas import Meaning, Words, meaning_of


class Rule(NamedTuple):
    topic: str  # a question or a point
    reading: str | None  # None for a point, and for what holds under every reading of a question
    is_point: bool
    name: str
    keys: dict[str, str]
    replaces: tuple[str, ...]
    bends: tuple[str, ...] = ()


class Rules:
    def __init__(self, rules: list[Rule], answers: dict[str, str]) -> None:
        chosen = [rule for rule in rules if rule.reading in (None, answers.get(rule.topic))]
        replaced = {topic for rule in chosen for topic in rule.replaces}
        counters = [rule.keys for rule in rules if "counter" in rule.keys]
        self.scopes = {keys["counter"]: keys.get("scope", "turn") for keys in counters}
        self.skipping = {keys["counter"] for keys in counters if keys.get("skips_turns") == "true"}
        self.bending: list[Rule] = []
        self.by_key: dict[str, list[tuple[Rule, Meaning, Meaning]]] = defaultdict(list)
        for rule in chosen:
            if rule.topic not in replaced or not (rule.reading or rule.is_point):
                self.bending += [rule] if rule.bends else []
                when = meaning_of(rule.keys.get("when", "true"))
                for key, text in rule.keys.items():
                    self.by_key[key].append((rule, when, meaning_of(text)))

    def values(self, key: str, words: Words) -> list[tuple[Rule, Any]]:
        """Gives, in order, each rule with this key whose `when` holds, and the key's value."""
        return [(rule, body(words)) for rule, when, body in self.by_key[key] if when(words)]

    def value_of(self, rule: Rule, key: str, words: Words) -> Any:
        """Gives what one rule says, without asking its `when`."""
        return next(body(words) for each, _, body in self.by_key[key] if each is rule)

    def true(self, key: str, words: Words) -> set[str]:
        """Gives the names of the rules that say true, or whose list is not empty."""
        return {rule.name for rule, when, body in self.by_key[key] if when(words) and body(words)}

    def number(self, key: str, words: Words, default: int = 0) -> int:
        """Gives the last rule's number."""
        return [default, *(value for _, value in self.values(key, words))][-1]

    def pieces(self, key: str, words: Words) -> set[Any]:
        """Gives the pieces that are in any rule's list."""
        return {piece for _, pieces in self.values(key, words) for piece in pieces}
