"""The tables that the manual takes from the code are current. Run this file to renew them."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path

import pytest

from popcheck.model import Board
from popcheck.model.language.hooks import CLAIMS, HOOKS
from popcheck.model.language.vocabulary import ATTRIBUTES, FUNCTIONS, NAMES, Kind, Known
from popcheck.model.rules.catalogue import catalogue
from popcheck.reports.common.formal import meaning_of
from popcheck.spec import load_ruleset
from popcheck.spec.loader import BUNDLED, blank_ruleset
from popcheck.spec.setup import Setup

DOCS = Path(__file__).parents[2] / "docs"
BEGIN = "<!-- Written by: python tests/manual/test_generated_tables.py -->\n"
END = "<!-- End of the written tables. -->\n"
KEYS = {name: hook for name, hook in HOOKS.items() if hook.for_users}
KINDS = {
    Kind.NUMBER: "number",
    Kind.NUMBERS: "list",
    Kind.PIECES: "pieces",
    Kind.PATH: "path",
    Kind.RULE: "'rule'",
}


def row(*cells):
    return f"| {' | '.join(cells)} |"


def head(*names):
    return [row(*names), row(*["---"] * len(names))]


def order_of_a_step():
    yield from head("Key (true or false, unless marked)", "Meaning")
    for name, hook in KEYS.items():
        kind = "" if hook.kind is Kind.TRUTH else f" ({KINDS[hook.kind]})"
        yield row(f"`{name}`{kind}", hook.meaning)


def first_key_to_see(word):
    return next((name for name, hook in KEYS.items() if word.needs in hook.sees), None)


def words():
    calls = {f"{n}({', '.join(KINDS[k] for k in w.takes)})": w for n, w in FUNCTIONS.items()}
    usable = [
        (first_key_to_see(word), name, word.meaning)
        for name, word in (NAMES | calls).items()
        if first_key_to_see(word) and name not in ("true", "false")
    ]
    usable.sort(key=lambda entry: list(KEYS).index(entry[0]))
    yield from ["", "## The words", ""]
    for key, group in groupby(usable, key=lambda entry: entry[0]):
        yield f"- First usable in `{key}`:"
        yield from (f"  - `{name}`: {meaning}" for _, name, meaning in group)
    yield "- Of a piece in any list:"
    yield from (f"  - `piece.{name}`: {word.meaning}" for name, word in ATTRIBUTES.items())


def standings(games, topic):
    """The names of the games that give each reading each standing."""
    found = defaultdict(list)
    for game in games:
        if topic in game.points:
            found[None, game.points[topic].status].append(game.name)
            continue
        answer = game.answers[topic]
        for reading in answer.admits:
            if_open = "default" if reading == answer.default else "admitted"
            found[reading, if_open if answer.status == "open" else answer.status].append(game.name)
    return found


def answers(games, topic):
    """Each reading's games, in words. The commonest settled answer stands for all not named."""
    found = standings(games, topic)
    settled = [key for key in found if key[1] not in ("default", "admitted")]
    commonest = max(settled, key=lambda key: len(found[key]))
    if len(found[commonest]) > 2:
        found[commonest] = ["all" if len(found) == 1 else "others"]
    groups = defaultdict(list)
    for (reading, status), names in sorted(found.items(), key=lambda it: it[1] == ["others"]):
        groups[reading].append(f"**{status}**: {', '.join(names)}")
    return {reading: f"({'; '.join(parts)})" for reading, parts in groups.items()}


def formulas(meaning):
    return [f"`{key} = {text}`" for key, text in meaning.formula.items()]


def item(name, sentence, games, lines=()):
    first = " ".join(filter(None, [f"- `{name}`:", sentence, games]))
    return "<br>".join([first, *lines])


def question_and_readings(name, question, games, neutral):
    meanings = {
        reading: meaning_of(Setup(neutral.ruleset, Board(), {name: reading}), name)
        for reading in question.readings
    }
    first, model = next(iter(meanings.items()))
    shared = [f for f in formulas(model) if all(f in formulas(m) for m in meanings.values())]
    always = f" Under every reading, {' and '.join(shared)}." if shared else ""
    yield from ["", f"**`{name}`**: {neutral.ask(name)}{always}", ""]
    given = answers(games, name)
    for reading, meaning in meanings.items():
        sentence, lines = meaning.sentence, [f for f in formulas(meaning) if f not in shared]
        renamed = [text.replace(first, reading) for text in (model.sentence, *formulas(model))]
        if reading != first and renamed == [sentence, *formulas(meaning)]:
            sentence, lines = f"The same for {reading}.", []
        yield item(reading, sentence, given.pop(reading, ""), lines)
    for reading, own in given.items():
        yield f"- `{reading}`† {own}"


def questions():
    games, neutral = [load_ruleset(name) for name in BUNDLED], Setup(blank_ruleset(), Board())
    for section, group in groupby(catalogue().questions.items(), key=lambda it: it[1].section):
        yield from ["", f"## {neutral.say(section)}"]
        for name, question in group:
            yield from question_and_readings(name, question, games, neutral)
    yield from ["", "## Points with one meaning", ""]
    for name in catalogue().points:
        meaning = meaning_of(neutral, name)
        yield item(name, meaning.sentence, answers(games, name)[None], formulas(meaning))
    yield from ["", "## Questions of one game", "", "These are open, with the default first.", ""]
    for game in games:
        for name in (name for name in game.open_questions if name not in catalogue().questions):
            answer = game.answers[name]
            assert answer.default == answer.admits[0]
            readings = ", ".join(f"`{reading}`†" for reading in answer.admits)
            yield f"- `{name}` ({game.name}): {Setup(game, game.board).ask(name)} {readings}"


TRUSTED = [
    (
        "The reference semantics, and the parser",
        "model/reference/*.py model/language/syntax.py",
        "Reading it. It was written from the manual, without sight of the code below.",
    ),
    (
        "The checkers",
        "checks/checker/*.py",
        "Tests offer them wrong certificates, and random rulesets are searched exactly.",
    ),
    (
        "The exact searches",
        "checks/explore/graph.py checks/explore/symbolic.py checks/explore/guesses.py",
        "They agree with each other, with the reference's search, and with Spin and Storm.",
    ),
    (
        "The compiler, the step and the invariants, where they are not sampled",
        "model/language/[chlv]*.py model/rules/*.py model/terms/*.py model/compiled.py "
        "model/properties.py model/claims.py model/solo.py model/chains.py",
        "The comparison above. Tests forge steps that each invariant must reject.",
    ),
    (
        "The encodings, where they are not sampled",
        "checks/solver/s*.py checks/solver/by_place.py checks/diagrams/[lr]*.py",
        "The comparison above",
    ),
]


def trusted_code():
    yield from head("Trusted code", "Lines, to the nearest 50", "What guards it")
    for name, patterns, guard in TRUSTED:
        files = [path for pattern in patterns.split() for path in DOCS.parent.glob(pattern)]
        lines = sum(len(path.read_text("utf-8").splitlines()) for path in files)
        yield row(name, f"{round(lines / 50) * 50:,}", guard)


TABLES = {
    "language.md": (order_of_a_step, words),
    "questions.md": (questions,),
    "trust.md": (trusted_code,),
}


def renewed(name):
    page = (DOCS / name).read_text("utf-8")
    tables = "".join(f"{line}\n" for table in TABLES[name] for line in table())
    return f"{page[: page.index(BEGIN)]}{BEGIN}{tables}\n{page[page.index(END) :]}"


@pytest.mark.parametrize("name", TABLES)
def test_the_page_is_current(name):
    page = (DOCS / name).read_text("utf-8")
    assert page == renewed(name), "renew it with: python tests/manual/test_generated_tables.py"


def test_a_claim_sees_the_words_that_the_page_says():
    assert CLAIMS["step"].sees == HOOKS["next"].sees
    assert CLAIMS["position"].sees == HOOKS["entry_face"].sees & ~Known.POP


if __name__ == "__main__":
    for name in TABLES:
        (DOCS / name).write_text(renewed(name), "utf-8")
