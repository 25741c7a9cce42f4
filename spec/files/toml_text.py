"""Parsing TOML within limits, and adding what `tomllib` lacks: hints on errors, and keys' lines."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from popcheck.model.errors import InputError

Key: TypeAlias = Sequence[str | int]
"""The path to a value: names of keys, and list indices from 0."""

MAX_NESTING, MAX_WORD = 32, 200
# Closing quotes are optional, so that a text that lacks them is still read in one pass.
_TOKEN = re.compile(
    r'''  """(?:[^"\\]+|\\.?|"(?!""))*"{0,5}
        | "(?:[^"\\\n]+|\\.?)*"?
        | \'\'\'(?:[^']+|'(?!''))*'{0,5}
        | '[^'\n]*'?
        | \#[^\n]*
        | (?P<word>[\w-]+)
        | (?P<mark>[][{}.,=\n])''',
    re.VERBOSE | re.DOTALL,
)
_DEPTH = {"[": 1, "{": 1, "]": -1, "}": -1}


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    if excess := past_limits(text):
        raise InputError(f"{path}, line {excess[0]}: {excess[1]}")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}{_toml_hint(text, str(error))}") from None


def _toml_hint(text: str, message: str) -> str:
    place = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(place[1]) - 1 if place else -1]
    if message.startswith(("Cannot overwrite", "Cannot declare")):
        return ". That key is given twice"
    if line.startswith("```"):
        return ". Remove the ``` lines around the text"
    if "\\" in line and message.startswith(("Unescaped", "Invalid hex")):
        return ". Write a path with / in place of \\"
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return '. That line has curly quotes; values need straight ones (")'
    if "\u00a0" in line:
        return ". That line has a no-break space; type an ordinary one"
    if message.startswith("Invalid value") and re.search(r"=\s*[A-Za-z]", line):
        return '. Words need quotes, as in name = "value"'
    return ""


def check_format(found: object, newest: int, path: Path) -> None:
    """Refuse a file whose `format` number this version cannot read."""
    if found is None:
        raise InputError(f"{path}: the key 'format' is missing; add format = {newest} at the top")
    if type(found) is not int or found < 1:
        raise InputError(f"{path}: format must be a whole number, such as {newest}, without quotes")
    if found > newest:
        raise InputError(
            f"{path}: format {found} is newer than this popcheck reads ({newest}); upgrade popcheck"
        )


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def past_limits(text: str) -> tuple[int, str] | None:
    """The first line past a limit, and why. Unchecked, a long dotted key takes minutes to parse."""
    depth = dots = 0
    for token in _TOKEN.finditer(text):
        if mark := token["mark"]:
            depth += _DEPTH.get(mark, 0)
            dots = dots + 1 if mark == "." else 0
            if max(depth, dots + 1) > MAX_NESTING:
                return _line_at(text, token.start()), f"nested more than {MAX_NESTING} deep"
        elif len(token["word"] or "") > MAX_WORD:
            problem = f"a key or number of more than {MAX_WORD} characters"
            return _line_at(text, token.start()), problem
    return None


def line_of(text: str, key: Key) -> int | None:
    """The line that sets a key in valid TOML or, if none does, the longest prefix of the key."""
    best, offset = 0, None
    table: list[str | int] = []
    lengths: Counter[Key] = Counter()
    for start, statement in _statements(text):
        data = tomllib.loads(statement)
        if statement.lstrip().startswith("["):
            table, data = _table_opened(data, lengths), {}
        if (shared := _shared_length(key, table, data)) > best:
            best, offset = shared, start
        if best == len(key):
            break
    return None if offset is None else _line_at(text, offset)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each header or assignment, with where it starts."""
    depth = start = 0
    for token in _TOKEN.finditer(text + "\n"):
        depth += _DEPTH.get(token["mark"], 0)
        if token["mark"] == "\n" and not depth:
            yield start, text[start : token.start()]
            start = token.end()


def _table_opened(header: object, lengths: Counter[Key]) -> list[str | int]:
    """The key of a header's table. `lengths` counts the `[[tables]]` of each name so far."""
    table: list[str | int] = []
    while isinstance(header, dict) and header:
        ((name, header),) = header.items()
        table.append(name)
        if isinstance(header, list):
            lengths[tuple(table)] += 1
        if length := lengths[tuple(table)]:
            table.append(length - 1)
    return table


def _shared_length(key: Key, table: Key, data: object) -> int:
    """How many parts of the key lead through this table and into the data under it."""
    for length, part in enumerate(key):
        if length < len(table):
            if part != table[length]:
                return length
        elif isinstance(data, dict) and part in data:
            data = data[part]
        else:
            return length
    return len(key)
