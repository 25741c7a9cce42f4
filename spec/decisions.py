"""The decisions file: a designer's chosen reading for each open question."""

import os
from collections.abc import Mapping
from pathlib import Path

from popcheck.model import InputError
from popcheck.model.errors import name_key
from popcheck.spec.files.source import TomlSource
from popcheck.spec.files.text import file_lock, write_text
from popcheck.spec.loader import bundled_name, load_ruleset
from popcheck.spec.ruleset import Ruleset

DECISIONS_FORMAT = 1


def load_decisions(path: str | os.PathLike[str], ruleset: Ruleset | str) -> dict[str, str]:
    """The decisions in a file, which must be for this ruleset."""
    loaded = ruleset if isinstance(ruleset, Ruleset) else load_ruleset(ruleset)
    return _parse(TomlSource.read(Path(path)), loaded)


def check_owner(owner: str | None, ruleset: Ruleset) -> None:
    """Refuse a file that was made for another ruleset."""
    names = (name_key(ruleset.name), name_key(ruleset.title))
    if owner and name_key(owner) not in names and bundled_name(owner) != ruleset.name:
        raise InputError(f"this file is for '{owner}', not for '{ruleset.name}'")


def _parse(source: TomlSource, ruleset: Ruleset) -> dict[str, str]:
    from popcheck.spec.schema import DecisionsFile, parse

    file = parse(source, DecisionsFile, DECISIONS_FORMAT)
    with source.at("ruleset"):
        check_owner(file.ruleset, ruleset)
    decisions: dict[str, str] = {}
    for name, choice in file.decisions.items():
        with source.at("decisions", name):
            question = ruleset.rules.question(name)
            if question in decisions:
                raise InputError(f"{question} is decided twice")
            decisions[question] = ruleset.rules.reading(question, choice)
    return decisions


def empty_decisions(ruleset: Ruleset) -> str:
    import tomlkit

    head = tomlkit.dumps({"format": DECISIONS_FORMAT, "ruleset": ruleset.name})
    return f"# The reading chosen for each open question.\n{head}\n[decisions]\n"


def save_decisions(path: Path, ruleset: Ruleset, picks: Mapping[str, str]) -> dict[str, str]:
    """Add picks to a file and return all that it then holds.

    Comments stay, and a decision that is changed is kept in a comment beside the new one.
    """
    import tomlkit

    with file_lock(path):
        source = TomlSource.read(path) if path.exists() else TomlSource(path, "")
        if not source.text.strip():
            source = TomlSource(path, empty_decisions(ruleset))
        earlier = _parse(source, ruleset)
        document = tomlkit.parse(source.text)
        table = document.setdefault("decisions", tomlkit.table())
        spelt = {ruleset.rules.question(key): key for key in table}
        for question, reading in ruleset.rules.parse_readings(map("=".join, picks.items())).items():
            if question not in earlier:
                table[question] = reading
            elif earlier[question] != reading:
                key = spelt[question]
                comment = table[key].trivia.comment.removeprefix("#").strip()
                note = f"{comment} (was {earlier[question]})".strip()
                value = tomlkit.string(reading)
                if isinstance(table, tomlkit.items.InlineTable):
                    document.add(tomlkit.comment(f"{question} {note}"))
                else:
                    value.comment(note)
                table[key] = value
        updated = TomlSource(path, tomlkit.dumps(document))
        decisions = _parse(updated, ruleset)
        write_text(path, updated.text)
        return decisions
