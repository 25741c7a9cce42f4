"""The rules in force, worded for the box. Rules for what cannot happen are left out."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from popcheck.model.rules.formulas import OFF, Formula
from popcheck.spec.editing import table
from popcheck.spec.setup import Setup
from popcheck.spec.wording import capitalised

_ANY = "*"


@dataclass(frozen=True)
class BoxRule:
    part: str
    sentences: tuple[str, ...]
    exceptions: tuple[str, ...] = ()
    is_ranked: bool = False


def _entry(topic: str) -> Mapping[str, Any]:
    entry: Mapping[str, Any] = table("box_rules")["topics"].get(topic, {})
    return entry


def _reading(setup: Setup, topic: str) -> str:
    return setup.answer(topic) if topic in setup.ruleset.answers else _ANY


def _conditions(text: str) -> dict[str, list[str]]:
    pairs = (condition.split("=") for condition in text.split())
    return {question: readings.split("|") for question, readings in pairs}


def _holds(setup: Setup, text: str) -> bool:
    return all(setup.answer(q) in among for q, among in _conditions(text).items())


def _best(setup: Setup, words: Mapping[str, str], reading: str) -> str | None:
    for key, sentence in reversed(list(words.items())):
        readings, _, conditions = key.partition(" ")
        if reading in readings.split("|") and _holds(setup, conditions):
            return setup.say(sentence)
    return None


def printed(setup: Setup, topic: str) -> str:
    """The sentence to print for a topic, worded to fit the other readings in force."""
    reading = _reading(setup, topic)
    sentence = _best(setup, _entry(topic).get("words", {}), reading)
    if sentence is None and topic in setup.rules.claims:
        sentence = setup.say(setup.rules.claims[topic].says)
    elif sentence is None and reading == _ANY:
        sentence = setup.say(setup.rules.points[topic].sentence)
    return capitalised(sentence or setup.sentence(topic, reading))


def goes_without_saying(setup: Setup, topic: str) -> bool:
    reading, unsaid = _reading(setup, topic), _entry(topic).get("unsaid", ())
    if is_own(setup, topic):
        return reading == OFF
    return reading in unsaid or _ANY in unsaid


def is_said_elsewhere(topic: str) -> bool:
    return _ANY in _entry(topic).get("unsaid", ())


def is_own(setup: Setup, topic: str) -> bool:
    """Whether the reading in force is one that the ruleset adds."""
    question = setup.rules.questions.get(topic)
    return question is not None and question.reading(setup.answer(topic)).is_own


def _own_formulas(setup: Setup) -> list[Formula]:
    return [formula for formula in setup.own_formulas if formula.hooks or formula.replaces]


def can_arise(setup: Setup, topic: str) -> bool:
    """Whether a topic can come up in play. If the ruleset adds rules, any unreplaced one may."""
    if own := _own_formulas(setup):
        return not any(topic in formula.replaces for formula in own) or is_own(setup, topic)
    return any(_holds(setup, text) for text in _entry(topic).get("only_if", [""]))


def enablers(setup: Setup, topic: str) -> Iterator[dict[str, str]]:
    """Sets of admitted readings, each of which would make this topic come up in play."""
    for text in _entry(topic).get("only_if", ()):
        unmet = {
            question: [reading for reading in setup.admitted(question) if reading in among]
            for question, among in _conditions(text).items()
            if setup.answer(question) not in among
        }
        if unmet and all(unmet.values()):
            yield {question: readings[0] for question, readings in unmet.items()}


def _topics_of(rule: Mapping[str, Any]) -> list[str]:
    return [*rule["topics"], *rule.get("exceptions", ())]


def in_print_order(topics: Iterable[str]) -> list[str]:
    order = [topic for rule in table("box_rules")["rules"] for topic in _topics_of(rule)]
    return sorted(topics, key=lambda topic: order.index(topic) if topic in order else len(order))


def neighbours(setup: Setup, topic: str) -> tuple[frozenset[str], frozenset[str]]:
    """The topics that are printed in one rule with this one, and those of its section."""
    rules = map(_topics_of, table("box_rules")["rules"])
    topics = setup.rules.topics
    section = (name for name, other in topics.items() if other.section == topics[topic].section)
    return frozenset(next((rule for rule in rules if topic in rule), [topic])), frozenset(section)


def object_of_the_game(setup: Setup) -> str:
    usual = _best(setup, table("box_rules")["object"], _ANY) or ""
    changes = (f for f in _own_formulas(setup) if "win" in (*f.hooks, *f.replaces))
    return setup.say(table("box_rules")["other_object"]) if any(changes) else usual


def _marks(setup: Setup) -> list[str]:
    """A sentence for each mark that a rule in force uses, saying which cells have it."""
    in_force = (s for s in setup.rules.sources if s.reading in (None, _reading(setup, s.topic)))
    used = {name for source in in_force for name in setup.rules.marks_in(source.formula)}
    return [
        setup.say("Counting each {start} as 0, these {space}s are marked ")
        + f"“{name}”: {', '.join(map(str, cells))}."
        for name, cells in setup.size.marks
        if name in used
    ]


def box_rules(setup: Setup) -> list[BoxRule]:
    arising = (topic for topic in setup.rules.topics if can_arise(setup, topic))
    left = [topic for topic in arising if not goes_without_saying(setup, topic)]
    rules = []
    for rule in table("box_rules")["rules"]:
        sentences, exceptions = list[str](), list[str]()
        for topic in _topics_of(rule):
            if topic in left:
                left.remove(topic)
                adds = _reading(setup, topic) in _entry(topic).get("no_exception", ())
                is_exception = topic in rule.get("exceptions", ()) and not adds
                (exceptions if is_exception else sentences).append(printed(setup, topic))
        if sentences or exceptions:
            ranked = rule.get("ranked", False)
            rules.append(BoxRule(rule["part"], tuple(sentences), tuple(exceptions), ranked))
    if marks := _marks(setup):
        rules.append(BoxRule("Set-up", tuple(marks)))
    for topic in left:
        formula = setup.rules.questions[topic].reading(setup.answer(topic)).formula
        part = "Winning" if "win" in formula.hooks else "Play"
        # Nothing tells which of the other rules it is an exception to.
        lead = () if formula.replaces else ("Whatever the other rules say:",)
        # A rule on winning goes before the one that says what follows a win.
        place = len(rules) if part == "Play" else [rule.part for rule in rules].index(part)
        rules.insert(place, BoxRule(part, (*lead, printed(setup, topic))))
    return rules
