"""The one exception for bad input, and forgiving look-up of names."""

import re
import unicodedata
from collections.abc import Iterable


class InputError(ValueError):
    """Something that a user supplied is wrong. The message names the cause."""


def nearest_hint(name: str, valid: Iterable[str]) -> str:
    """A sentence that suggests the closest valid name, and lists them all if they are few."""
    from difflib import get_close_matches

    names = list(valid)
    close = get_close_matches(name.lower()[:80], names, n=1, cutoff=0)
    hint = f"Did you mean '{close[0]}'?" if close else ""
    return f"{hint} Valid: {', '.join(names)}." if 1 < len(names) <= 8 else hint


def name_key(name: str) -> str:
    """What is left of a name without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name).casefold())


def resolve_name(name: str, valid: Iterable[str], kind: str) -> str:
    """The valid name that `name` spells, however it is cased or hyphenated."""
    names = list(valid)
    if name in names:
        return name
    key = name_key(name)
    for candidate in names:
        # Punctuation does count in a number: -1 is not the face 1, nor 1.1 the clause 11.
        if candidate == name.strip() or (name_key(candidate) == key and not key.isdigit()):
            return candidate
    raise InputError(f"unknown {kind} '{name[:80]}'. {nearest_hint(name, names)}".rstrip())
