"""One answer to each question, or several that are still possible; and the formulas that follow."""

import math
from collections.abc import ItemsView, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from popcheck.model.errors import InputError
from popcheck.model.language.compiler import Run
from popcheck.model.rules.catalogue import Rules, Source, catalogue, reading_number
from popcheck.model.terms.values import Bool, Num, all_of, any_of, ite, not_

QUESTIONS: Mapping[str, tuple[str, ...]] = catalogue().of_play
"""The bundled questions of play. A game's own are in its `rules`."""


def _pairs(answers: Mapping[str, str]) -> ItemsView[str, str]:
    if not isinstance(answers, Mapping):
        raise InputError(
            f"readings are a mapping, such as {{'lane-jump': 'barred'}}, not {answers!r:.40}"
        )
    return answers.items()


class Readings(Mapping[str, str]):
    """One reading for every question of some `rules`: an immutable, hashable mapping.

    A question that is not answered takes its first reading.
    """

    def __init__(
        self, answers: Mapping[str, str] | None = None, rules: Rules | None = None
    ) -> None:
        given = _pairs({} if answers is None else answers)
        self.rules: Rules = rules or getattr(answers, "rules", None) or catalogue()
        questions = self.rules.of_play
        self._answers = {question: readings[0] for question, readings in questions.items()}
        is_exact = all(reading in questions.get(question, ()) for question, reading in given)
        self._answers.update(given if is_exact else self.rules.resolve(given, questions))

    def __getitem__(self, question: str) -> str:
        return self._answers[question]

    def __iter__(self) -> Iterator[str]:
        return iter(self._answers)

    def __len__(self) -> int:
        return len(self._answers)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Readings):
            return self.rules is other.rules and self._answers == other._answers
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(tuple(self._answers.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Readings, (self._answers, self.rules)

    def __repr__(self) -> str:
        return f"Readings({self.differences(Readings(rules=self.rules))})"

    def replace(self, changes: Mapping[str, str]) -> "Readings":
        """These readings with some answers changed."""
        exact = self.rules.resolve(_pairs(changes), self.rules.of_play)
        return Readings(self._answers | exact, self.rules)

    def differences(self, base: Mapping[str, str]) -> dict[str, str]:
        """The answers that are not those of `base`."""
        return {question: mine for question, mine in self.items() if mine != base.get(question)}

    @property
    def numbers(self) -> dict[str, int]:
        """The value of each unknown reading, by its name."""
        places = self.rules.of_play
        return {reading_number(q).name: places[q].index(reading) for q, reading in self.items()}

    @cached_property
    def _choices(self) -> "Choices":
        return Choices(self.rules, {question: (r,) for question, r in self._answers.items()})


class GuardedRule(NamedTuple):
    """One key of a formula that may be in force."""

    source: Source
    in_force: Bool
    condition: Run | None
    run: Run
    name: str

    def applies(self, context: object) -> Bool:
        if self.condition is None:
            return self.in_force
        return all_of(self.in_force, self.condition(context, ()))


class Choices(Mapping[str, tuple[str, ...]]):
    """For each question of play, the readings that are still possible; by default, all."""

    def __init__(
        self,
        rules: Rules,
        among: Mapping[str, tuple[str, ...]] | None = None,
        silenced: Source | None = None,
    ) -> None:
        self._silenced = silenced
        self.rules, self._among = rules, {**rules.of_play, **(among or {})}
        self._hash = hash((rules, *self._among.values(), silenced))
        self._answers: dict[object, Bool] = {}
        self._by_key: dict[str, list[GuardedRule]] = {}

    def __getitem__(self, question: str) -> tuple[str, ...]:
        return self._among[question]

    def __iter__(self) -> Iterator[str]:
        return iter(self._among)

    def __len__(self) -> int:
        return len(self._among)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Choices):
            is_alike = self.rules is other.rules and self._silenced == other._silenced
            return is_alike and self._among == other._among
        return super().__eq__(other)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Choices, (self.rules, self._among, self._silenced)

    def replace(self, changes: Mapping[str, tuple[str, ...]]) -> "Choices":
        return Choices(self.rules, {**self._among, **changes}, self._silenced)

    def fixing(self, readings: Mapping[str, str]) -> "Choices":
        """The same, with these questions answered so."""
        return self.replace({question: (reading,) for question, reading in readings.items()})

    def without(self, source: Source) -> "Choices":
        """The same, as if one formula had not been written."""
        return Choices(self.rules, self._among, source)

    def reads(self, question: str, *readings: str) -> Bool:
        """Whether the question is answered by one of these readings."""
        answer = self._answers.get((question, readings))
        if answer is None:
            names, possible = self.rules.of_play[question], self._among[question]
            wanted = [place for place in map(names.index, readings) if names[place] in possible]
            answer = self._answers[question, readings] = len(wanted) == len(possible) or any_of(
                *(reading_number(question) == place for place in wanted)
            )
        return answer

    @property
    def are_kept(self) -> Bool:
        """The condition that the unknown readings are among these."""
        are = self.rules.are
        return all_of(*(any_of(*(are({q: r}) for r in among)) for q, among in self.items()))

    def is_chosen(self, source: Source) -> Bool:
        if source.reading is None:
            return True
        possible = source.reading in self._among.get(source.topic, ()) and source != self._silenced
        return possible and self.reads(source.topic, source.reading)

    @cached_property
    def sources(self) -> list[Source]:
        """The formulas that may be in force."""
        return [source for source in self.rules.sources if self.is_chosen(source) is not False]

    def with_key(self, hook: str) -> list[GuardedRule]:
        """The formulas with this key that may be in force, in the order in which they apply."""
        if (found := self._by_key.get(hook)) is None:
            found = self._by_key[hook] = list(self._find(hook))
        return found

    @cached_property
    def setters(self) -> list[GuardedRule]:
        """The keys that may set a variable."""
        return self.with_key("next") + self.with_key("next_of_opponent")

    @cached_property
    def skipping(self) -> list[GuardedRule]:
        """Those of them whose variable is a number of turns to miss."""
        return [it for it in self.setters if it.source.formula.skips_turns]

    @property
    def turns_to_miss(self) -> str:
        """The name of that variable, if there is one."""
        return self.skipping[0].source.formula.counter if self.skipping else ""

    def _find(self, hook: str) -> Iterator[GuardedRule]:
        rules = self.rules
        for source in rules.by_hook[hook]:
            in_force, formula = self.in_force(source), source.formula
            if in_force is not False:
                when = rules.compiled(formula, hook, condition=True).run
                condition, run = (
                    when if formula.get("when") else None,
                    rules.compiled(formula, hook).run,
                )
                yield GuardedRule(source, in_force, condition, run, formula.name)

    def in_force(self, source: Source) -> Bool:
        """Whether the formula is chosen, and no chosen one replaces it."""
        if not source.reading and source.topic not in self.rules.points:
            return True
        if (is_chosen := self.is_chosen(source)) is False or source.topic not in self._replacing:
            return is_chosen
        return all_of(is_chosen, not_(any_of(*map(self.is_chosen, self._replacing[source.topic]))))

    @cached_property
    def _replacing(self) -> dict[str, list[Source]]:
        found: dict[str, list[Source]] = {}
        for source in self.sources:
            for topic in source.formula.replaces:
                found.setdefault(topic, []).append(source)
        return found

    def each(self, hook: str, context: object) -> list[tuple[GuardedRule, Bool, Any]]:
        """Each formula with this key that may apply here, whether it does, and its value."""
        found: list[tuple[GuardedRule, Bool, Any]] = []
        for guarded in self.with_key(hook):
            applies = guarded.applies(context) if guarded.condition else guarded.in_force
            if applies is not False:
                found.append((guarded, applies, guarded.run(context, ())))
        return found

    def fired(self, hook: str, context: object) -> dict[str, Bool]:
        """For a key that is true or false: by name, the formulas that may say true."""
        found: dict[str, Bool] = {}
        for guarded, applies, truth in self.each(hook, context):
            if truth is not False:
                truth = truth if applies is True else all_of(applies, truth)
                name = guarded.name
                found[name] = any_of(found[name], truth) if name in found else truth
        return found

    def holds(self, hook: str, context: object) -> Bool:
        return any_of(*self.fired(hook, context).values())

    def number(self, hook: str, context: object, otherwise: Num | None = None) -> Num:
        """The last that applies. With no `otherwise`, the first stands in if none does."""
        for _, applies, value in self.each(hook, context):
            otherwise = value if otherwise is None else ite(applies, value, otherwise)
        assert otherwise is not None, f"the catalogue gives no {hook}"
        return otherwise


def only(readings: Readings) -> Choices:
    """The choices that leave nothing open."""
    return readings._choices


def combinations_in(choices: Mapping[str, tuple[str, ...]]) -> int:
    return math.prod(map(len, choices.values()))


def is_vast(choices: Mapping[str, tuple[str, ...]]) -> bool:
    """As in a draft that answers almost nothing. Searches then keep near the readings in force."""
    return combinations_in(choices) > 10**8


def spell(readings: Mapping[str, str], separator: str = ", ") -> str:
    """Readings as they are typed after `--reading`."""
    return separator.join(f"{question}={reading}" for question, reading in readings.items())
