"""The lock file: what an engine was accepted as, so that CI needs no other flag.

It holds the readings that the engine has shown, and from format 2 its board, the house rules that
were accepted and the cases that are skipped. Format 3 adds what the engine offers beyond its moves.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from popcheck.checks.gate.judge.inference import allowed_readings
from popcheck.checks.gate.protocol.link import CAPABILITIES
from popcheck.checks.gate.results import EngineResult
from popcheck.checks.gate.skips import Skips
from popcheck.model import InputError
from popcheck.model.board import SIZES
from popcheck.model.errors import resolve_name
from popcheck.model.rules.catalogue import bundled_table, catalogue
from popcheck.model.rules.readings import Choices
from popcheck.spec.decisions import check_owner
from popcheck.spec.files.source import TomlSource
from popcheck.spec.files.text import write_text
from popcheck.spec.formats import as_first_bundled
from popcheck.spec.loader import GAMES
from popcheck.spec.schema import Name, Strict, parse
from popcheck.spec.setup import Setup

LOCK_FORMAT = 3
# A lock that needs nothing newer stays one that earlier releases can read.
_USUAL_FORMAT = 2
_FIRST_FORMAT_WITH = {"format": 1, "ruleset": 1, "readings": 1, "can": 3}
_HEAD = "# What this engine was accepted as. Written by `verify engine --update-lock`.\n"


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


class LockedBoard(Strict):
    track: int | None = None
    lane: int | None = None
    pieces: int | None = None
    corners: int | None = None
    die: int | None = None
    marks: dict[str, list[int]] | None = None


class LockFile(Strict):
    format: int
    ruleset: Name
    ruleset_file: str = Field("", alias="ruleset-file")
    decisions_file: str = Field("", alias="decisions-file")
    skip: Annotated[list[str], BeforeValidator(_as_list)] = Field(default_factory=list)
    can: Annotated[list[Name], BeforeValidator(_as_list)] = Field(default_factory=list)
    board: LockedBoard = Field(default_factory=LockedBoard)
    house_rules: dict[str, Name] = Field(default_factory=dict, alias="house-rules")
    readings: Annotated[
        dict[str, Annotated[list[Name], BeforeValidator(_as_list), Field(min_length=1)]],
        Field(min_length=1),
    ]


@dataclass(frozen=True)
class Lock:
    path: Path
    source: TomlSource
    file: LockFile

    @classmethod
    def read(cls, path: Path) -> "Lock":
        if not path.exists():
            raise InputError(f"{path}: there is no such lock file; add --update-lock to write it")
        source = TomlSource.read(path)
        file = parse(source, LockFile, LOCK_FORMAT)
        for key in sorted(file.model_fields_set):
            if (needed := _FIRST_FORMAT_WITH.get(key, _USUAL_FORMAT)) > file.format:
                raise source.error((key.replace("_", "-"),), f"this key needs format = {needed}")
        return cls(path, source, file)

    @classmethod
    def to_update(cls, path: Path) -> "Lock | None":
        """The lock that an update would change. A file that is anything else is never replaced."""
        return cls.read(path) if path.exists() and TomlSource.read(path).text.strip() else None

    @property
    def ruleset(self) -> str:
        """As `--ruleset` takes it."""
        file = self.file.ruleset_file
        return str(self.path.parent / file) if file else self.file.ruleset

    @property
    def decisions(self) -> Path | None:
        return self.path.parent / self.file.decisions_file if self.file.decisions_file else None

    @property
    def size(self) -> dict[str, Any]:
        """Where the board is not the ruleset's."""
        return self.file.board.model_dump(exclude_none=True)

    @property
    def can(self) -> tuple[str, ...]:
        """The capabilities that the engine must go on listing."""
        with self.source.at("can"):
            names = (resolve_name(it, CAPABILITIES["replay"], "capability") for it in self.file.can)
            return tuple(dict.fromkeys(names))

    def applied_to(self, setup: Setup) -> Setup:
        """With the lock's house rules, where nothing else is pinned."""
        with self.source.at("ruleset"):
            check_owner(self.file.ruleset, setup.ruleset)
        with self.source.at("house-rules"):
            accepted = setup.rules.resolve(self.file.house_rules.items(), setup.rules.questions)
            setup = replace(setup, overrides={**accepted, **setup.overrides})
        self._readings(setup)
        return setup

    def skips(self, setup: Setup) -> tuple[str, ...]:
        with self.source.at("skip"):
            return Skips.of(self.file.skip, setup.rules).conditions

    def allowed(self, setup: Setup) -> Choices:
        """The allowed readings, narrowed to those in the lock."""
        allowed, narrowed = allowed_readings(setup), {}
        for question, (key, locked) in self._readings(setup).items():
            narrowed[question] = tuple(
                reading for reading in allowed[question] if reading in locked
            )
            if not narrowed[question]:
                raise self.source.error(
                    ("readings", key),
                    f"the lock has {' or '.join(locked)}, but the ruleset and flags allow only "
                    f"{' or '.join(allowed[question])}. Give the flags that it was written with, "
                    "and add --update-lock once to have it remember them",
                )
        if self.file.format == 1:
            # It was written when the later questions had no reading but their first.
            for question in catalogue().of_play.keys() - bundled_table("format-1") - {*narrowed}:
                if (neutral := setup.rules.of_play[question][0]) in allowed[question]:
                    narrowed[question] = (neutral,)
        if all(file.parent == GAMES for file in setup.ruleset._files):
            # A question that is left out does not gain the readings that came after the lock.
            earlier = as_first_bundled(setup.ruleset).answers
            for question in allowed.keys() - narrowed.keys() - setup.overrides.keys():
                kept = tuple(it for it in allowed[question] if it in earlier[question].admits)
                narrowed[question] = kept or allowed[question]
        return allowed.replace(narrowed)

    def _readings(self, setup: Setup) -> dict[str, tuple[str, tuple[str, ...]]]:
        """For each question, its key as it is spelt and its readings."""
        locked: dict[str, tuple[str, tuple[str, ...]]] = {}
        for key, names in self.file.readings.items():
            with self.source.at("readings", key):
                question = resolve_name(key, setup.rules.of_play, "question")
                if question in locked:
                    raise InputError(f"{question} is locked twice")
                locked[question] = key, tuple(setup.rules.reading(question, n) for n in names)
        return locked


def readings_to_lock(result: EngineResult) -> Mapping[str, tuple[str, ...]]:
    """Every fitting reading; for an engine that picks, only the tightest, as lax ones hide bugs."""
    if result.engine["offers"] == "all":
        return result.readings
    return {question: (reading,) for question, reading in result.combination.items()}


def write_lock(
    path: Path,
    setup: Setup,
    readings: Mapping[str, tuple[str, ...]],
    skips: tuple[str, ...] = (),
    can: Sequence[str] = (),
) -> None:
    """Write a lock, keeping the comments of an earlier one."""
    import tomlkit

    lock = Lock.to_update(path)
    earlier = lock._readings(lock.applied_to(setup)) if lock else {}
    head = tomlkit.dumps({"format": _USUAL_FORMAT, "ruleset": setup.ruleset.name})
    document: Any = tomlkit.parse(lock.source.text if lock else f"{_HEAD}{head}\n[readings]\n")
    for question, among in readings.items():
        key, before = earlier.get(question, (question, ()))
        if before != among:
            document["readings"][key] = among[0] if len(among) == 1 else list(among)
    # A user's file may have a bundled game's name.
    own_file = next((it for it in setup.ruleset._files[-1:] if it.parent != GAMES), None)
    usual, size = setup.ruleset.board, setup.size
    board = {
        name: getattr(size, name) for name in SIZES if getattr(size, name) != getattr(usual, name)
    }
    if marks := {
        name: list(cells) for name, cells in size.marks if (name, cells) not in usual.marks
    }:
        board["marks"] = marks
    _update(
        document,
        {
            "format": LOCK_FORMAT if can else _USUAL_FORMAT,
            "ruleset-file": own_file and _seen_from(path, own_file),
            "decisions-file": setup.decisions and _seen_from(path, setup.decisions),
            "skip": list(skips),
            "can": list(can),
            "board": board,
            "house-rules": setup.house_rules,
        },
    )
    write_text(path, tomlkit.dumps(document))


def _update(table: Any, values: Mapping[str, Any]) -> None:
    """Set these keys and drop the empty ones. Unchanged keys keep their formatting."""
    for key, value in values.items():
        if not value:
            table.pop(key, None)
        elif isinstance(value, dict) and key in table:
            _update(table[key], {**dict.fromkeys(table[key]), **value})
        elif table.get(key) != value:
            table[key] = value


def _seen_from(lock: Path, file: Path) -> str:
    """The file's path relative to the lock, or absolute if it is on another Windows drive."""
    folder, file = lock.resolve().parent, file.resolve()
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()
