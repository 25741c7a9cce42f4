import re
from dataclasses import replace

import pytest

from popcheck.model import Board, InputError, OpeningPop
from popcheck.model.rules.catalogue import catalogue
from popcheck.spec import load_ruleset
from popcheck.spec.loader import BUNDLED, blank_ruleset
from popcheck.spec.ruleset import NEUTRAL_WORDS
from popcheck.spec.setup import Setup

FUNDEX = Setup(load_ruleset("fundex"), Board())


def with_words(size=None, **words):
    return Setup(replace(blank_ruleset(), words=NEUTRAL_WORDS | words), size or Board())


def every_text(setup):
    book = catalogue()
    return [
        *map(setup.ask, book.topics),
        *(setup.sentence(name, r) for name, q in book.questions.items() for r in q.readings),
        *(setup.say(point.sentence) for point in book.points.values()),
        *(setup.reason(rule)[0] for rule in book.reasons),
        *map(setup.say, book.properties.values()),
    ]


@pytest.mark.parametrize("name", [*BUNDLED, None])
def test_every_text_is_filled_in_with_its_articles_right(name):
    ruleset = load_ruleset(name) if name else blank_ruleset()
    texts = every_text(Setup(ruleset, ruleset.board))
    assert len(set(texts)) == len(texts)
    faults = (
        r"[{}]|  |\b[Aa] [aeio]|[A-Z]{2}s\b|\bthe [A-Z]{2,}\b(?! (space|circle))"
        r"|\b(in|into|of|for|before|on|off) (lane|yard|track|start|corner|arrow)\b"
    )
    assert [text for text in texts if re.search(faults, text)] == []


@pytest.mark.parametrize(
    ("words", "template", "text"),
    [
        ({}, "A {piece} in the {lane}", "A piece in the lane"),
        ({"lane": "HOME"}, "in the {lane}, on the {lane} {space}", "in HOME, on the HOME space"),
        ({"piece": "elephant"}, "A {piece} or a {piece}'s", "An elephant or an elephant's"),
        ({"piece": "unicorn"}, "a {piece}", "a unicorn"),
        ({"piece": "man", "space": "box"}, "{piece}s on {space}s", "men on boxes"),
        ({"piece": "pony", "space": "bay"}, "{piece}s on {space}s", "ponies on bays"),
        ({"piece": "Snow Goose", "space": "leaf"}, "{piece}s on {space}s", "Snow Geese on leaves"),
        ({"piece": "SHEEP", "space": "shelf"}, "{piece}s on {space}s", "SHEEP on shelves"),
        ({"piece": "shaman"}, "{pieces} {piece}s, three {face}s", "4 shamans, three 6s"),
    ],
)
def test_a_games_words_get_their_articles_and_plurals(words, template, text):
    assert with_words(**words).say(template) == text


def test_one_of_a_thing_is_singular():
    template = "{pieces} {piece}s, {lane_cells} {lane} {space}s, {cells} {space}s"
    assert with_words(Board(8, 1, 1)).say(template) == "1 piece, 1 lane space, 8 spaces"


@pytest.mark.parametrize("word", ["{", "{lane}", "{0.__class__}", r"\1 %s", "[bold]<b>&"])
def test_a_word_stays_text(word):
    assert (
        with_words(piece=word)
        .say("one {piece}, two {piece}s")
        .startswith(f"one {word}, two {word}")
    )


def test_overrides_come_first_and_may_be_house_rules():
    setup = FUNDEX.with_overrides({"lane-jump": "barred", "overshoot": "lap"})
    assert setup.readings == FUNDEX.readings.replace(setup.overrides)
    assert setup.choices["lane-jump"] == ("barred", "allowed")
    assert setup.choices["overshoot"] == ("lap",)
    assert setup.house_rules == {"overshoot": "lap"}
    assert setup.opening == OpeningPop("lowest", "tied-again")


@pytest.mark.parametrize(
    ("changes", "seatings"),
    [
        ({}, [(0, 2), (0, 1, 2), (0, 1, 2, 3)]),
        ({"players": 3}, [(0, 1, 2)]),
        ({"seats": (3, 1)}, [(3, 1)]),
        ({"overrides": {"two-player-seats": "adjacent"}}, [(0, 1), (0, 1, 2), (0, 1, 2, 3)]),
        ({"overrides": {"turn-order": "anticlockwise"}}, [(0, 2), (0, 2, 1), (0, 3, 2, 1)]),
    ],
)
def test_seating(changes, seatings):
    assert [board.seats for board in replace(FUNDEX, **changes).boards] == seatings


def test_a_position_chooses_the_seating_unless_one_is_given():
    three = "0:y,y,y,y/y,y,y,y/y,y,y,y"
    assert FUNDEX.game_for(three).board.seats == (0, 1, 2)
    assert replace(FUNDEX, players=2).game_for(three).board.seats == (0, 2)


def test_a_size_that_is_not_the_texts_is_an_assumption():
    assert list(FUNDEX.assumptions) == ["track-length", "die-faces"]
    smaller = replace(FUNDEX, size=Board(lane=3, pieces=3)).assumptions
    assert smaller["lane-length"] == "Each colour has 3 FINISH circles."
    assert "3 pieces" in smaller["piece-count"]


def test_settings_on_the_command_line():
    parse = catalogue().parse_readings
    assert parse(["Lane_Jump = Barred", "lane-jump=barred"]) == {"lane-jump": "barred"}
    with pytest.raises(InputError, match="not QUESTION=READING"):
        parse(["lane-jump"])
    with pytest.raises(InputError, match="both barred and allowed"):
        parse(["lane-jump=barred", "lane-jump=allowed"])
