"""The lock file: the readings that an engine has shown, so that a change of them fails."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from popcheck.checks.gate.judge.inference import allowed_readings
from popcheck.checks.gate.results import EngineResult
from popcheck.model import InputError
from popcheck.model.rules.readings import only, resolve_question, resolve_reading
from popcheck.spec.decisions import check_owner
from popcheck.spec.files.source import Source
from popcheck.spec.files.text import write_text
from popcheck.spec.schema import Name, Strict, parse
from popcheck.spec.setup import Setup

LOCK_FORMAT = 1
_HEAD = "# The readings that this engine follows. Written by `verify engine --update-lock`.\n"


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


class LockFile(Strict):
    format: int
    ruleset: Name
    readings: Annotated[
        dict[str, Annotated[list[Name], BeforeValidator(_as_list), Field(min_length=1)]],
        Field(min_length=1),
    ]


def _parse(source: Source, setup: Setup) -> dict[str, tuple[str, tuple[str, ...]]]:
    """For each question, its key as it is spelt and its readings."""
    file = parse(source, LockFile, LOCK_FORMAT)
    with source.at("ruleset"):
        check_owner(file.ruleset, setup.ruleset)
    locked: dict[str, tuple[str, tuple[str, ...]]] = {}
    for key, names in file.readings.items():
        with source.at("readings", key):
            question = resolve_question(key)
            if question in locked:
                raise InputError(f"{question} is locked twice")
            locked[question] = key, tuple(resolve_reading(question, name) for name in names)
    return locked


def locked_readings(path: Path, setup: Setup) -> dict[str, tuple[str, ...]]:
    """The allowed readings, narrowed to those in the lock file."""
    if not path.exists():
        raise InputError(f"{path}: there is no such lock file; add --update-lock to write it")
    source, allowed = Source.read(path), allowed_readings(setup)
    for question, (key, locked) in _parse(source, setup).items():
        both = tuple(reading for reading in allowed[question] if reading in locked)
        if not both:
            raise source.error(
                ("readings", key),
                f"the lock has {' or '.join(locked)}, but the ruleset and flags allow only "
                f"{' or '.join(allowed[question])}. Give the flags that it was written with, "
                "or add --update-lock",
            )
        allowed[question] = both
    return allowed


def lock_to_update(path: Path, setup: Setup) -> Source | None:
    """The lock that an update would change. A file that is anything else is never replaced."""
    source = Source.read(path) if path.exists() else None
    if source is None or not source.text.strip():
        return None
    _parse(source, setup)
    return source


def readings_to_lock(result: EngineResult) -> Mapping[str, tuple[str, ...]]:
    """A picked move is also right under laxer readings, which would let most changes through."""
    return result.readings if result.engine["offers"] == "all" else only(result.combination)


def write_lock(path: Path, setup: Setup, readings: Mapping[str, tuple[str, ...]]) -> None:
    """Comments in an earlier lock stay."""
    import tomlkit

    head = tomlkit.dumps({"format": LOCK_FORMAT, "ruleset": setup.ruleset.name})
    source = lock_to_update(path, setup)
    earlier = _parse(source, setup) if source else {}
    document = tomlkit.parse(source.text if source else f"{_HEAD}{head}\n[readings]\n")
    for question, among in readings.items():
        key, before = earlier.get(question, (question, ()))
        if before != among:
            document["readings"][key] = among[0] if len(among) == 1 else list(among)
    write_text(path, tomlkit.dumps(document))
