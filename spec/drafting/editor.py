"""Changes to a ruleset's text, which keep its comments and all else that a person wrote in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from popcheck.model import InputError
from popcheck.model.errors import name_key
from popcheck.spec.answers import OTHERWISE
from popcheck.spec.drafting.accounts import Standing
from popcheck.spec.editing import box_rules
from popcheck.spec.files.source import TomlSource
from popcheck.spec.files.text import MAX_FILE_BYTES
from popcheck.spec.formats import RULESET_FORMAT
from popcheck.spec.loader import ruleset_in, wording_key
from popcheck.spec.rulebook import Sentence
from popcheck.spec.ruleset import SIZE_POINTS, Ruleset

NEW_RULESET = (
    "# What your draft says, as `verify review` recorded it. Your comments and edits are kept.\n"
    f"format = {RULESET_FORMAT}\n"
)
REMAINDER = "-rest"
_LINKS = ("states", "implies", "opens")
_LONGEST_CLAUSE, _LONGEST_NAME = 1000, 200


class RulesetEditor:
    def __init__(self, path: Path, text: str) -> None:
        self.before = ruleset_in(TomlSource(path, text))
        """The ruleset as it was given."""
        self._path, self._document = path, tomlkit.parse(text)
        self._own_before = {str(it["id"]) for it in self._document.get("clauses", ())}

    @property
    def text(self) -> str:
        text = tomlkit.dumps(self._document)
        if len(text.encode(errors="replace")) > MAX_FILE_BYTES:
            raise InputError(f"{self._path}: it would pass a ruleset's limit of 1 MiB")
        return text

    def ruleset(self) -> Ruleset:
        return ruleset_in(TomlSource(self._path, self.text))

    def record(
        self, topic: str, standing: Standing, reading: str, clauses: Sequence[str], why: str = ""
    ) -> None:
        """Replace what the ruleset has on a topic."""
        link = {"stated": "states", "unclear": "opens"}.get(standing)
        for name in dict.fromkeys((*self._clauses_on(topic), *clauses)):
            clause = self._clause(name)
            for key in _LINKS:
                topics = [it for it in clause.get(key, ()) if name_key(it) != name_key(topic)]
                _put(clause, key, [*topics, topic] if key == link and name in clauses else topics)
            if link and name in clauses:
                clause.pop("no_rule", None)
        for name in clauses if standing == "otherwise" else ():
            self.add_remainder(name)
        if topic in self.before.rules.points:
            status = "stated" if standing == "stated" else "assumed"
            why = OTHERWISE if standing == "otherwise" else why
            _put(self._table("points"), topic, _inline({"status": status, "why": why}))
        elif topic not in dict(self.before.rules.additions.questions):
            _put(self._table("questions"), topic, self._answer(topic, standing, reading, why))
        elif standing != "stated":
            _put(self._table("rules"), topic, None)

    def _answer(self, question: str, standing: Standing, reading: str, why: str) -> Any:
        entry = {"status": "open", "kind": "two-meanings"}
        entry["default"] = box_rules.hinted_reading(question)
        if standing == "stated":
            entry = {"default": reading}
        elif standing == "absent":
            entry = {"status": "assumed", "default": box_rules.absent_reading(question)}
        elif standing == "otherwise":
            nearest = self.before.answers[question].default
            entry, why = {"status": "assumed", "default": nearest}, OTHERWISE
        elif standing == "silent":
            entry = {"status": "open", "default": reading}
        return reading if entry.keys() == {"default"} and not why else _inline(entry | {"why": why})

    def set_unconfirmed(self, topics: Iterable[str]) -> None:
        _put(self._document, "unconfirmed", list(dict.fromkeys(topics)))

    def set_name(self, name: str) -> None:
        """The name by which a decisions file knows it, whatever its own file is called."""
        _put(self._document, "name", name.strip()[:_LONGEST_NAME])

    def set_title(self, title: str) -> None:
        _put(self._document, "title", title.strip()[:_LONGEST_NAME])

    def set_word(self, name: str, word: str) -> None:
        _put(self._table("words"), name, word.strip())

    def set_size(self, name: str, size: int) -> None:
        self._table("board")[name], point = size, SIZE_POINTS[name]
        if not self.before.clauses_on(point) and self.before.why(point) != OTHERWISE:
            # The text does not give it, and it is no longer our assumption either.
            status = "inferred" if box_rules.is_on_the_board(point) else "assumed"
            _put(self._table("points"), point, _inline({"status": status}))

    def set_mark(self, name: str, cells: Sequence[int]) -> None:
        self._table("board").setdefault("marks", tomlkit.inline_table())[name] = list(cells)

    def set_wording(self, key: str, sentence: str) -> None:
        _put(self._table("wording"), wording_key(self.before.rules, key), sentence.strip())

    def set_no_rule(self, name: str, no_rule: bool) -> None:
        _put(self._clause(name), "no_rule", no_rule)

    def set_rule(self, clause_id: str, name: str, formulas: Mapping[str, str]) -> None:
        """Give a clause a rule of its own; with no formulas, take it away."""
        clause = self._clause(clause_id)
        others = [it for it in clause.get("states", ()) if it != name]
        _put(clause, "states", [*others, name] if formulas else others)
        clause.pop("no_rule", None)
        rules = self._document.setdefault("rules", tomlkit.table(is_super_table=True))
        _put(rules, name, {"says": clause["says"], **formulas} if formulas else None)

    def add_clause(self, sentence: Sentence) -> str:
        taken = {*(it.id for it in self.before.clauses), *(it["id"] for it in self._clauses)}
        name = next(name for n in count(len(taken) + 1) if (name := f"R{n}") not in taken)
        self._clauses.append({"id": name, **_place_of(sentence)})
        return name

    def add_remainder(self, name: str) -> None:
        """A second clause for a sentence, which stands for what its answers leave out."""
        place = {
            key: it for key, it in self._clause(name).items() if key not in (*_LINKS, "no_rule")
        }
        if all(str(it["id"]) != name + REMAINDER for it in self._clauses):
            self._clauses.append({**place, "id": name + REMAINDER})
        self.set_no_rule(name, not any(map(self._clause(name).get, _LINKS)))
        self.set_no_rule(name + REMAINDER, False)

    def move_clause(self, name: str, sentence: Sentence) -> None:
        self._clause(name).update(_place_of(sentence))

    def remove_clause(self, name: str) -> None:
        """With whatever points to it."""
        self._clauses[:] = [it for it in self._clauses if str(it["id"]) != name]
        answers = (it for it in self._table("questions").values() if isinstance(it, dict))
        for entry in (*answers, *self._document.get("notes", ())):
            _put(entry, "at", [it for it in entry.get("at", ()) if it != name])
            if entry.get("clause") == name:
                del entry["clause"]
        if notes := self._document.get("notes"):
            notes[:] = [it for it in notes if "at" in it]

    @property
    def _clauses(self) -> Any:
        return self._document.setdefault("clauses", tomlkit.aot())

    def _table(self, name: str) -> Any:
        return self._document.setdefault(name, tomlkit.table())

    def _clauses_on(self, topic: str) -> list[str]:
        inherited = (clause.id for clause in self.before.clauses if topic in clause.topics)
        own = {str(it["id"]): [t for k in _LINKS for t in it.get(k, ())] for it in self._clauses}
        is_gone = self._own_before.difference(own)
        return [
            *(name for name in inherited if name not in own and name not in is_gone),
            *(name for name, topics in own.items() if name_key(topic) in map(name_key, topics)),
        ]

    def _clause(self, name: str) -> Any:
        """Its table in this file. An inherited clause gets one, which replaces it."""
        for clause in self._clauses:
            if str(clause["id"]) == name:
                return clause
        inherited = next((it for it in self.before.clauses if it.id == name), None)
        if inherited is None:
            raise InputError("that sentence is no longer in the draft")
        self._clauses.append({key: value for key, value in asdict(inherited).items() if value})
        return self._clauses[-1]


def _place_of(sentence: Sentence) -> dict[str, Any]:
    place = {"section": sentence.section[:_LONGEST_NAME], "sentence": sentence.number or 1}
    return place | {"fingerprint": sentence.fingerprint, "says": sentence.shown[:_LONGEST_CLAUSE]}


def _inline(entries: Mapping[str, str]) -> Any:
    table = tomlkit.inline_table()
    table.update({key: value for key, value in entries.items() if value})
    return table


def _put(table: Any, key: str, value: object) -> None:
    """Set a key, however the file spells it; an empty value removes it."""
    spelt = next((it for it in table if name_key(it) == name_key(key)), key)
    if value:
        table[spelt] = value
    elif spelt in table:
        del table[spelt]
