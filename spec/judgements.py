"""An editor's judgements of a text: what kind of fault each open question is, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from popcheck.model.errors import InputError, resolve_name
from popcheck.spec.files.source import TomlSource

Kind: TypeAlias = Literal["contradiction", "two-meanings", "silence"]
_KEYS = ("kind", "at", "problem", "natural", "strained")


@dataclass(frozen=True)
class Judgement:
    """What a ruleset says about the wording of one open question. Any part may be left out."""

    kind: Kind | None = None
    at: tuple[str, ...] = ()
    """The clauses to rewrite or, for a silence, the one after which a sentence is missing."""
    problem: str = ""
    natural: Mapping[str, str] = field(default_factory=dict)
    """Readings that players would arrive at, each with its reason."""
    strained: Mapping[str, str] = field(default_factory=dict)
    """Readings that are merely not forbidden, each with its reason."""


@dataclass(frozen=True)
class Note:
    """A fault in the text that matches no question, such as two words for one thing."""

    at: tuple[str, ...]
    problem: str
    fix: str = ""


def read_judgement(entry: Mapping[str, Any], admits: Sequence[str], ids: list[str]) -> Judgement:
    """Read the judgement in a question's table. `ids` are those of the ruleset's clauses."""
    if len(admits) < 2 and (key := next((key for key in _KEYS if key in entry), None)):
        raise InputError(f"'{key}' is for an open question, and this one has a single reading")
    natural, strained = (
        {resolve_name(name, admits, "admitted reading"): why for name, why in reasons.items()}
        for reasons in (entry.get("natural", {}), entry.get("strained", {}))
    )
    if both := [reading for reading in natural if reading in strained]:
        raise InputError(f"{both[0]} is judged both natural and strained")
    at = _clause_ids(entry, ids)
    return Judgement(entry.get("kind"), at, entry.get("problem", ""), natural, strained)


def read_notes(entries: list[Any], source: TomlSource, ids: list[str]) -> list[Note]:
    notes = []
    for index, entry in enumerate(entries):
        with source.at("notes", index, "at"):
            notes.append(Note(_clause_ids(entry, ids), entry["problem"], entry.get("fix", "")))
    return notes


def _clause_ids(entry: Mapping[str, Any], ids: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolve_name(name, ids, "clause") for name in entry.get("at", ())))
