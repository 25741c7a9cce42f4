"""What a ruleset of format 1 may hold."""

from typing import Any

from popcheck.model import InputError
from popcheck.model.rules.catalogue import bundled_table, catalogue
from popcheck.spec.files.source import TomlSource
from popcheck.spec.ruleset import NEUTRAL_WORDS

_KEYS = {
    "": {"format", "name", "title", "extends", "words", "board", "clauses", "questions", "points"},
    "words": set(NEUTRAL_WORDS),
    "board": {"track", "lane", "pieces"},
    "clauses": {"id", "says", "section", "sentence", "fingerprint", "states", "implies", "opens"},
    "questions": {"status", "default", "admits", "clause", "why"},
}
_NEEDS_FORMAT_2 = "needs format = 2, which `verify upgrade FILE` gives with no change of meaning"


def check_format_1(file: dict[str, Any], source: TomlSource) -> None:
    """Refuse any key, question or reading that format 1 does not have."""
    questions = file.get("questions", {})
    tables: list[tuple[Any, ...]] = [("", file)]
    tables += ((name, file.get(name, {}), name) for name in ("words", "board"))
    tables += (("clauses", it, "clauses", at) for at, it in enumerate(file.get("clauses", [])))
    tables += (("questions", it, "questions", at) for at, it in questions.items())
    for kind, table, *place in tables:
        if newer := [key for key in table if key not in _KEYS[kind]]:
            raise source.error((*place, newer[0]), f"this key {_NEEDS_FORMAT_2}")
    for name, entry in questions.items():
        with source.at("questions", name):
            question = catalogue().question(name)
            if question not in bundled_table("format-1"):
                raise InputError(f"this question {_NEEDS_FORMAT_2}")
            known = bundled_table("format-1")[question]
            for reading in (*entry.get("admits", ()), *filter(None, [entry.get("default")])):
                if catalogue().reading(question, reading) not in known:
                    raise InputError(f"the reading {reading} {_NEEDS_FORMAT_2}")
