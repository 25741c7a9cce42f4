"""The text of a decisions file, arranged so that the report's page can append decisions to it."""

import tomllib
from contextlib import suppress
from pathlib import Path

from popcheck.spec.decisions import empty_decisions, load_decisions
from popcheck.spec.files.text import read_text
from popcheck.spec.ruleset import Ruleset

_PROBE = "appended"


def appendable_decisions(path: Path | None, ruleset: Ruleset) -> str:
    """The file's text if [decisions] comes last in it; else a fresh copy, below it as comments."""
    if path is None:
        return empty_decisions(ruleset)
    text = read_text(path).rstrip() + "\n"
    for draft in (text, f"{text}\n[decisions]\n"):
        with suppress(tomllib.TOMLDecodeError):
            if _PROBE in tomllib.loads(f"{draft}{_PROBE} = 1").get("decisions", {}):
                return draft
    comments = "".join(f"# {line}".rstrip() + "\n" for line in text.split("\n")[:-1])
    copy = "".join(f'{q} = "{reading}"\n' for q, reading in load_decisions(path, ruleset).items())
    return f"{comments}\n{empty_decisions(ruleset)}{copy}"
