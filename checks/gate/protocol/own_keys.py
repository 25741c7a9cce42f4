"""The keys of an engine's own in its outcomes, which are handed back unread.

They travel as JSON text among a position's variables, so `visible` drops them.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from operator import index
from typing import Any

from popcheck.model import Memory, Position
from popcheck.model.position import BLANK, memory_with

OWN_KEYS = "own keys"
"""No ruleset can give a counter this name."""
# A key that quotes the request would grow with every step.
_LONGEST, _DEEPEST = 10_000, 16


def packed(keys: Mapping[str, Any]) -> str:
    """Those that can be sent, or "" if none can."""
    entries = []
    for name, value in keys.items():
        with suppress(TypeError, ValueError, RecursionError):
            entry = json.dumps({name: value}, allow_nan=False, default=index)[1:-1]
            if len(entry) <= _LONGEST and _depth(value) <= _DEEPEST:
                entries.append(entry)
    return ", ".join(sorted(entries))


def unpacked(message: dict[str, Any]) -> dict[str, Any]:
    """A position's JSON, with the engine's keys in place of their text."""
    if text := message.pop(OWN_KEYS, ""):
        message.update(json.loads(f"{{{text}}}"))
    return message


def has_own_keys(memory: Memory) -> bool:
    return len(memory) > len(BLANK) and OWN_KEYS in memory._asdict()


def without_own_keys(position: Position) -> Position:
    if not has_own_keys(position.memory):
        return position
    return position._replace(memory=memory_with(position.memory._asdict() | {OWN_KEYS: ""}))


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = [*value.values()]
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple) else 0
