"""What a ruleset file adds to the catalogue: rules, readings, questions, claims and waivers."""

import keyword
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from popcheck.model import PROPERTIES, Board, InputError, Memory
from popcheck.model.errors import name_key, resolve_name
from popcheck.model.language.hooks import CLAIMS, HOOKS
from popcheck.model.language.lists import SUMMARIES
from popcheck.model.language.syntax import ExpressionError
from popcheck.model.language.vocabulary import FUNCTIONS, NAMES
from popcheck.model.rules.catalogue import Rules, catalogue
from popcheck.model.rules.formulas import OFF, ON, Additions, Claim, Formula, Question, Reading
from popcheck.spec.files.source import TomlSource
from popcheck.spec.files.toml_text import Key

MAX_FORMULAS, MAX_COUNTERS, MAX_COUNT = 200, 4, 250
OWN_SECTION = "House rules"
_PLACEHOLDER = re.compile(r"(\{(?:yard|start|track|lane|space|piece|face|pieces)\})")
_RESERVED = {*NAMES, *FUNCTIONS, *SUMMARIES, *Memory._fields, "marks", "turn", "winner"}
# Every game needs these keys, so a rule may override them but not remove them.
_NEEDED = {"lane_start", "lane_end", "finish_line", "begin_on_start"}


def _template(text: str) -> str:
    """Turn a user's text into a template, escaping all braces but those round the game's words."""
    parts = _PLACEHOLDER.split(text)
    parts[::2] = (part.replace("{", "{{").replace("}", "}}") for part in parts[::2])
    return "".join(parts)


def rules_with(base: Rules, file: Mapping[str, Any], board: Board, source: TomlSource) -> Rules:
    """The inherited rules plus those that this file adds, with every new expression checked."""
    reader = _RuleReader(base, source)
    for name, entry in file.get("rules", {}).items():
        reader.rule(name, entry)
    for name, entry in file.get("questions", {}).items():
        if entry.keys() & {"ask", "readings", "section"}:
            reader.question(name, entry)
    for name, entry in file.get("claims", {}).items():
        reader.claim(name, entry)
    for name, reason in file.get("waive", {}).items():
        with source.at("waive", name):
            reader.waived[resolve_name(name, [*PROPERTIES, *reader.claims], "property")] = reason
    return reader.checked(board)


class _RuleReader:
    def __init__(self, base: Rules, source: TomlSource) -> None:
        self._source, self._error = source, source.error
        self._questions = dict(base.additions.questions)
        self.claims, self.waived = dict(base.claims), dict(base.waived)
        self._formulas: dict[Key, Formula] = {}

    def _new_name(self, key: Key, inherited: Mapping[str, object]) -> str:
        """Check a new entry's name. It must be free, unless it replaces one in `inherited`."""
        name, bundled = str(key[-1]), catalogue()
        if not name_key(name) or len(name) > 60 or "=" in name or not name.isprintable():
            raise self._error(key, "a name has up to 60 characters, a letter or digit, and no =")
        ours = [*bundled.topics, *bundled.reasons, *bundled.properties]
        for taken in [*ours, *self._questions, *self.claims]:
            if name_key(taken) == name_key(name) and (taken in ours or taken not in inherited):
                raise self._error(key, f"the name '{taken}' is taken; choose another")
        return next((taken for taken in inherited if name_key(taken) == name_key(name)), name)

    def _formula(self, key: Key, entry: Mapping[str, Any]) -> Formula:
        if len(self._formulas) == MAX_FORMULAS:
            raise InputError(f"{self._source.path}: more than the limit of {MAX_FORMULAS} formulas")
        self._formulas[key] = Formula.read(entry)
        return self._formulas[key]

    def _reading(self, key: Key, entry: Mapping[str, Any], name: str) -> Reading:
        topics = [*catalogue().topics, *self._questions]
        with self._source.at(*key, "replaces"):
            replaces = [resolve_name(it, topics, "question") for it in entry.get("replaces", ())]
        formula = self._formula(key, {**entry, "name": name, "replaces": replaces})
        return Reading(_template(entry["says"]), formula, is_own=True)

    def rule(self, given: str, entry: Mapping[str, Any]) -> None:
        key = ("rules", given)
        name = self._new_name(key, self._questions)
        reading = self._reading(key, entry, name)
        if not reading.formula.hooks and not reading.formula.replaces:
            raise self._error(key, "the rule says nothing formal; add a key such as bar or again")
        without = Reading(f"This does not apply: {reading.says}", Formula(), is_own=True)
        section = _template(entry.get("section", OWN_SECTION))
        ask = f"Does this rule hold? {reading.says}"
        self._questions[name] = Question(section, ask, ((OFF, without), (ON, reading)))

    def question(self, given: str, entry: Mapping[str, Any]) -> None:
        key, known = ("questions", given), {**catalogue().questions, **self._questions}
        if "ask" in entry and name_key(given) not in map(name_key, known):
            name = self._new_name(key, {})
            question = Question(OWN_SECTION, "", ())
        else:
            try:
                name = resolve_name(given, known, "question")
            except InputError as error:
                raise self._error(key, f'{error} A new question needs ask = "...".') from None
            question = known[name]
        options = dict(question.options)
        for reading, table in entry.get("readings", {}).items():
            at = (*key, "readings", reading)
            twin = next((r for r in options if name_key(r) == name_key(reading)), reading)
            if not question.is_about_play:
                raise self._error(at, f"{name} is settled around the table, and takes no rules")
            if not name_key(reading) or (twin in options and not options[twin].is_own):
                raise self._error(at, f"{name} has that reading, or it has no name; choose another")
            options[twin] = self._reading(at, table, f"{name}={twin}")
        if len(options) < 2:
            raise self._error(key, "a question needs at least two readings")
        words = {part: _template(entry[part]) for part in ("ask", "section") if part in entry}
        self._questions[name] = replace(question, options=tuple(options.items()), **words)  # type: ignore[arg-type]

    def claim(self, given: str, entry: Mapping[str, Any]) -> None:
        key = ("claims", given)
        if not entry.keys() & CLAIMS.keys():
            raise self._error(key, "a claim needs position or step")
        formula = self._formula(key, entry)
        self.claims[self._new_name(key, self.claims)] = Claim(_template(entry["says"]), formula)

    def checked(self, board: Board) -> Rules:
        questions, claims = tuple(self._questions.items()), tuple(self.claims.items())
        marks = tuple(name for name, _ in board.marks) if questions or claims else ()
        rules = catalogue(Additions(questions, claims, tuple(self.waived.items()), marks))
        for key, formula in self._formulas.items():
            self._check_keys(key, formula, rules)
        for key, formula in self._formulas.items():
            self._check_expressions(key, formula, rules)
        return rules

    def _check_keys(self, key: Key, formula: Formula, rules: Rules) -> None:
        error, given = self._error, dict(formula.expressions)
        if "path" in given and "move_to" not in given:
            raise error((*key, "path"), "path goes with move_to")
        if given.keys() == {"when"}:
            raise error((*key, "when"), "when needs a key to apply to, such as bar or again")
        for source in rules.sources:
            is_needed = source.topic == "movement" or not _NEEDED.isdisjoint(source.formula.hooks)
            if source.topic in formula.replaces and is_needed and not source.is_own:
                hooks = " or ".join(source.formula.hooks)
                raise error(
                    (*key, "replaces"), f"{source.topic} stays; give {hooks}, which overrides it"
                )
        parts = [part for part in ("counter", "most", "next") if part in given]
        if not parts:
            return
        if len(parts) < 3:
            raise error((*key, parts[0]), "counter, most and next go together")
        name = given["counter"]
        if not re.fullmatch("[a-z][a-z0-9_]{0,29}", name) or keyword.iskeyword(name):
            raise error((*key, "counter"), "a counter's name is a lower-case word, such as pops")
        if name in _RESERVED:
            raise error((*key, "counter"), f"the name '{name}' is taken; choose another")
        if given["most"] not in ("pieces", *map(str, range(1, MAX_COUNT + 1))):
            raise error((*key, "most"), f'should be a number from 1 to {MAX_COUNT}, or "pieces"')
        if len(rules.counters) - len(Memory._fields) > MAX_COUNTERS:
            raise error((*key, "counter"), f"more than the limit of {MAX_COUNTERS} counters")

    def _check_expressions(self, key: Key, formula: Formula, rules: Rules) -> None:
        for hook in (part for part, _ in formula.expressions if part in HOOKS or part in CLAIMS):
            for part in (hook, "when"):
                try:
                    rules.compiled(formula, hook, condition=part == "when")
                except ExpressionError as error:
                    problem = str(error).replace("this key", hook)
                    text = formula.get(part) or ""
                    raise self._source.error_in((*key, part), text, error.offset, problem) from None
