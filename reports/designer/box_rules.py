"""The rulebook that a ruleset amounts to."""

import textwrap

from popcheck.reports.common.text import printable
from popcheck.spec.catalogue import catalogue
from popcheck.spec.setup import Setup

_LINE_WIDTH = 80


def written_rulebook(setup: Setup) -> str:
    """A numbered sentence for every point and question, under the readings in force."""
    book = catalogue()
    sections: dict[str, list[str]] = {question.section: [] for question in book.questions.values()}
    for name, topic in book.topics.items():
        if name in book.points:
            sentence = setup.say(book.points[name].sentence)
        else:
            sentence = setup.sentence(name, setup.answer(name))
        sections.setdefault(topic.section, []).append(sentence[0].upper() + sentence[1:])
    lines, number = [setup.ruleset.title], 0
    for section, sentences in sections.items():
        lines += ["", setup.say(section).upper(), ""]
        for sentence in sentences:
            number += 1
            lines += textwrap.wrap(
                f"{number:>2}. {sentence}", _LINE_WIDTH, subsequent_indent="    "
            )
    return printable("\n".join(lines)) + "\n"
