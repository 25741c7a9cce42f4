"""The tables in docs/questions.md are current. Run this file as a script to renew them."""

from pathlib import Path

from popcheck.model import Board
from popcheck.model.rules.catalogue import catalogue
from popcheck.spec import load_ruleset
from popcheck.spec.loader import BUNDLED, blank_ruleset
from popcheck.spec.setup import Setup

PAGE = Path(__file__).parents[2] / "docs" / "questions.md"
BEGIN = "<!-- Written by: python tests/spec/test_questions_page.py -->\n"
END = "<!-- End of the written tables. -->\n"
GAMES = [load_ruleset(name) for name in BUNDLED]
NEUTRAL = Setup(blank_ruleset(), Board())


def row(*cells):
    return f"| {' | '.join(cells)} |"


def head(*names):
    return [row(*names, *BUNDLED), row(*["---"] * (len(names) + len(BUNDLED)))]


def standing(answer, reading):
    if reading == answer.default:
        return "**default**" if answer.status == "open" else f"**{answer.status}**"
    return "admitted" if reading in answer.admits else ""


def tables():
    lines, section = [], None
    for name, question in catalogue().questions.items():
        if question.section != section:
            section = question.section
            lines += [
                "",
                f"## {NEUTRAL.say(section)}",
                "",
                *head("Question and readings", "Meaning"),
            ]
        is_open = ("*open*" if name in game.open_questions else "" for game in GAMES)
        lines.append(row(f"**`{name}`**", f"*{NEUTRAL.ask(name)}*", *is_open))
        for reading in question.readings:
            cells = (standing(game.answers[name], reading) for game in GAMES)
            lines.append(row(f"`{reading}`", NEUTRAL.sentence(name, reading), *cells))
    lines += ["", "## Points with one meaning", "", *head("Point", "Meaning")]
    for name, point in catalogue().points.items():
        cells = (game.points[name].status for game in GAMES)
        lines.append(row(f"`{name}`", NEUTRAL.say(point.sentence), *cells))
    return "\n".join([*lines, "", ""])


def renewed(page):
    return page[: page.index(BEGIN)] + BEGIN + tables() + page[page.index(END) :]


def test_the_page_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == renewed(page), "renew it with: python tests/spec/test_questions_page.py"


if __name__ == "__main__":
    PAGE.write_text(renewed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
