"""The commented ruleset that `verify init` writes."""

import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import tomlkit

from popcheck.model.board import SIZES
from popcheck.reports.common.text import printable
from popcheck.spec.drafting.accounts import Account
from popcheck.spec.drafting.guesses import guess_accounts
from popcheck.spec.editing.cues import words_used
from popcheck.spec.formats import RULESET_FORMAT
from popcheck.spec.rulebook import Sentence
from popcheck.spec.setup import Setup

_WIDTH, _LONGEST_CLAUSE = 100, 1000
_LEAST_KEYS = 120
"""The bytes of a clause's keys, and of the shortest comment that can follow them."""
_CLAUSE_EXAMPLE = {
    "id": "R1",
    "section": "HOW TO PLAY",
    "sentence": 1,
    "says": "A 6 brings a piece into play.",
    "states": ["entry-face"],
}
_RULE_EXAMPLE = {"says": "A 3 earns an extra pop.", "again": "pop == 3"}


def _comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        printable(text), _WIDTH, initial_indent=f"# {indent}", subsequent_indent=f"# {indent * 2}"
    )


def _setting(key: str, value: object, *, active: bool = True) -> str:
    line = tomlkit.dumps({key: value}).strip()
    return line if active else f"# {line}"


def _questions(setup: Setup) -> Iterator[str]:
    for name, question in setup.rules.questions.items():
        answer = setup.ruleset.answers[name]
        standing = "Open." if answer.status == "open" else f"Unless you say: {answer.default}."
        yield ""
        yield from _comment(f"{setup.ask(name)} {standing}")
        for reading in question.readings:
            yield from _comment(f"{reading}: {setup.sentence(name, reading)}", "  ")
        yield _setting(name, setup.answer(name), active=name in setup.overrides)


def _clauses(setup: Setup, sentences: Sequence[Sentence]) -> Iterator[str]:
    yield from _comment(
        "A clause for each sentence of your draft. Each is not modelled until you confirm it: "
        "list under states what it settles (and answer those questions under [questions]), and "
        "under opens what it raises and leaves unclear; or set no_rule. The comments only guess, "
        "from the words used."
    )
    guessed: dict[tuple[Sentence, str], dict[str, Account]] = defaultdict(dict)
    for topic, account in guess_accounts(setup, sentences).items():
        for sentence in account.sentences:
            guessed[sentence, account.standing][topic] = account
    taken = {clause.id for clause in setup.ruleset.clauses}
    names = (name for number in range(1, 10**6) if (name := f"R{number}") not in taken)
    for name, sentence in zip(names, sentences, strict=False):
        yield from ("", "[[clauses]]", _setting("id", name), _setting("section", sentence.section))
        yield _setting("sentence", sentence.number)
        yield _setting("fingerprint", sentence.fingerprint)
        yield _setting("says", printable(sentence.shown[:_LONGEST_CLAUSE]))
        settled, raised = guessed[sentence, "stated"], guessed[sentence, "unclear"]
        for key, topics in (("states", settled), ("opens", raised)):
            for topic, (_, reading, *_) in topics.items():
                answer = f" It seems to say {reading}." if reading else ""
                yield from _comment(f"{topic}: {setup.ask(topic)}{answer}", "  ")
            yield from [_setting(key, [*topics], active=False)] if topics else []
        if not settled and not raised:
            yield from _comment("No topic was recognised. Only if it holds no rule of play:", "  ")
            yield _setting("no_rule", True, active=False)


def least_size(sentences: Sequence[Sentence]) -> int:
    """Fewer bytes than these sentences' clauses take, found without guessing at any of them."""
    return sum(_LEAST_KEYS + len(it.section) + len(it.text[:_LONGEST_CLAUSE]) for it in sentences)


def _board(setup: Setup, given: Collection[str]) -> Iterator[str]:
    yield from _comment("The track is a multiple of the corners, and the pieces fit in the lane.")
    yield "[board]"
    yield from (_setting(key, getattr(setup.size, key), active=key in given) for key in SIZES)
    yield from _comment("Marked cells, by their distances from every corner's start.")
    for name, cells in setup.size.marks or [("safe", (0,))]:
        lead = "marks." if "mark" in given else "# marks."
        yield lead + _setting(name, list(cells))


def starter_ruleset(
    setup: Setup,
    title: str,
    extends: str | None,
    given: Collection[str],
    sentences: Sequence[Sentence] = (),
) -> str:
    """The text of a new ruleset that builds on `setup`, with its overrides as answers.

    `given` names the board's flags that were given.
    """
    silence = "keeps the answer of the ruleset that it extends" if extends else "is open"
    ruleset = setup.ruleset
    used = words_used(" ".join(sentence.text for sentence in sentences))
    words = {**ruleset.words, "pop": "pop", **ruleset.word_forms, **used}
    setup = replace(setup, ruleset=ruleset.with_words(used))
    example = [
        *_comment("Optional: a clause for each sentence of your draft, which reports then cite."),
        *_comment("`verify init --rulebook FILE` writes them for you."),
        "# [[clauses]]",
        *(_setting(key, value, active=False) for key, value in _CLAUSE_EXAMPLE.items()),
    ]
    lines = [
        *_comment(
            "A popcheck ruleset. Remove the # from a setting to use it, and then give this file "
            f"to `verify --ruleset`. Every question that it does not answer {silence}."
        ),
        _setting("format", RULESET_FORMAT),
        _setting("title", title),
        _setting("extends", extends or "pressman", active=bool(extends)),
        "",
        *_comment('Your rulebook\'s own words. Give an odd plural too, as in pieces = "oxen".'),
        "[words]",
        *(_setting(key, word, active=key in used) for key, word in words.items()),
        "",
        *_board(setup, given),
        "",
        *(_clauses(setup, sentences) if sentences else example),
        "",
        *_comment(
            "Answer what your draft says, and no more. Where it can be read in several ways, list "
            'them, the default first: lane-jump = ["allowed", "barred"]'
        ),
        "[questions]",
        *_questions(setup),
        "",
        *_comment("A rule that no question covers is written in the rule language."),
        "# [rules.lucky-three]",
        *(_setting(key, value, active=False) for key, value in _RULE_EXAMPLE.items()),
    ]
    return "\n".join(lines) + "\n"
