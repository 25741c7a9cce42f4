"""A TOML file's text, the slack allowed in its values, and errors that point into it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from popcheck.model.errors import InputError
from popcheck.spec.files.text import read_text
from popcheck.spec.files.toml_text import Key, line_of


def tidy(value: object) -> object:
    """Collapse white space, so that re-wrapped text reads the same. A face may be a bare number."""
    return " ".join(str(value).split()) if type(value) in (str, int) else value


def full_answer(value: object) -> object:
    """The table that a question's short answer stands for."""
    if isinstance(value, list):
        return {"admits": value}
    if isinstance(value, bool):
        # As a name, it is refused with a list of the question's readings.
        value = str(value).lower()
    return value if isinstance(value, dict) else {"default": value}


class Source(NamedTuple):
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "Source":
        return cls(path, read_text(path))

    def error(self, key: Key, problem: str) -> InputError:
        dotted = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p[:80]}" for p in key)
        line = line_of(self.text, key)
        place = f"{self.path}, line {line}" if line else self.path
        return InputError(f"{place}: {dotted.lstrip('.')}: {problem}")

    @contextmanager
    def at(self, *key: str | int) -> Iterator[None]:
        """Blame this key for any bad input met inside the block."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None
