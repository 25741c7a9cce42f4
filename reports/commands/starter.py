"""The commented ruleset that `verify init` writes."""

import textwrap
from collections.abc import Iterator, Mapping

import tomlkit

from popcheck.reports.common.text import printable
from popcheck.spec.catalogue import catalogue
from popcheck.spec.loader import RULESET_FORMAT
from popcheck.spec.setup import Setup

_WIDTH = 100
_CLAUSE_EXAMPLE = {
    "id": "R1",
    "section": "HOW TO PLAY",
    "sentence": 1,
    "says": "A 6 brings a piece into play.",
    "states": ["entry-face"],
}


def _comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        printable(text), _WIDTH, initial_indent=f"# {indent}", subsequent_indent=f"# {indent * 2}"
    )


def _setting(key: str, value: object, *, active: bool = True) -> str:
    return "# " * (not active) + tomlkit.dumps({key: value}).strip()


def _questions(setup: Setup) -> Iterator[str]:
    for name, question in catalogue().questions.items():
        answer = setup.ruleset.answers[name]
        standing = "Open." if answer.status == "open" else f"Inherited: {answer.default}."
        yield ""
        yield from _comment(f"{setup.ask(name)} {standing}")
        for reading in question.readings:
            yield from _comment(f"{reading}: {setup.sentence(name, reading)}", "  ")
        yield _setting(name, setup.answer(name), active=name in setup.overrides)


def starter_ruleset(setup: Setup, name: str, extends: str | None, size: Mapping[str, int]) -> str:
    """`setup` holds the ruleset to build on, and as overrides the answers already given."""
    silence = "keeps the answer of the ruleset that it extends" if extends else "is open"
    lines = [
        *_comment(
            "A popcheck ruleset. Remove the # from a setting to use it, and then give this file "
            f"to `verify --ruleset`. Every question that it does not answer {silence}."
        ),
        _setting("format", RULESET_FORMAT),
        _setting("title", name),
        _setting("extends", extends or "pressman", active=bool(extends)),
        "",
        *_comment("Your rulebook's own words. Reports use them."),
        "[words]",
        *(_setting(key, word, active=False) for key, word in setup.ruleset.words.items()),
        "",
        *_comment("The track is a multiple of 4, and the pieces must fit in the lane."),
        "[board]",
        *(
            _setting(key, getattr(setup.size, key), active=key in size)
            for key in ("track", "lane", "pieces")
        ),
        "",
        *_comment(
            "Answer what your draft says, and no more. Where it can be read in several ways, list "
            'them, the default first: lane-jump = ["allowed", "barred"]'
        ),
        "[questions]",
        *_questions(setup),
        "",
        *_comment("Optional: a clause for each sentence of your draft, which reports then cite."),
        "# [[clauses]]",
        *(_setting(key, value, active=False) for key, value in _CLAUSE_EXAMPLE.items()),
    ]
    return "\n".join(lines) + "\n"
