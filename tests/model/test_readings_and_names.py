import pytest

from popcheck.model import QUESTIONS, InputError, Readings
from popcheck.model.errors import nearest_hint, resolve_name
from popcheck.model.rules.readings import combinations_in, only, spell

CORE = """
own-landing illegal stack bump
opponent-on-start capture block
stack-capture all block
track-passing free own-blocks all-block
turn-off before-start on-start
lane-move allowed frozen
lane-jump allowed barred
lane-target any deepest
overshoot illegal bounce lap
obligation must-move may-pass
entry-priority free forced
bonus face face-if-moved entry
bonus-use compulsory optional
repop never own-blocked any-unusable
"""


def test_the_names_that_scripts_depend_on_are_kept():
    for question, *readings in map(str.split, CORE.strip().splitlines()):
        assert QUESTIONS[question][0] == readings[0]
        assert set(readings) <= set(QUESTIONS[question])


def test_readings_are_a_value():
    readings = Readings({"Lane_Jump": " BARRED ", "entry face": 1})
    assert readings.differences(Readings()) == {"entry-face": "1", "lane-jump": "barred"}
    assert {readings} == {Readings({"entry-face": "1"}).replace({"lane jump": "barred"})}
    assert readings.replace({"lane-jump": "allowed"}) != readings
    assert (list(readings), len(readings)) == (list(QUESTIONS), len(QUESTIONS))
    assert repr(readings) == "Readings({'entry-face': '1', 'lane-jump': 'barred'})"
    assert spell(readings.differences(Readings())) == "entry-face=1, lane-jump=barred"
    assert combinations_in({**only(readings), "a": "xy", "b": "xyz"}) == 6


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"lane-jmp": "barred"}, "^unknown question 'lane-jmp'. Did you mean 'lane-jump'\\?$"),
        ({"lane-jump": "bared"}, "Did you mean 'barred'\\? Valid: allowed, barred.$"),
        ({"entry-face": -1}, "unknown entry-face reading '-1'"),
        ({"bonus": "face", "BONUS": "entry"}, "bonus is given as both face and entry"),
    ],
)
def test_a_wrong_name_is_refused_with_the_nearest_one(answers, message):
    with pytest.raises(InputError, match=message):
        Readings(answers)


def test_names_forgive_accents_and_width_but_an_exact_name_wins():
    assert resolve_name("A\u0308rger", ["\u00e4rger"], "name") == "\u00e4rger"
    assert resolve_name("\uff2c\uff41\uff50", ["lap"], "name") == "lap"
    assert resolve_name("a-b", ["ab", "a-b"], "name") == "a-b"
    assert resolve_name(" 1.1", ["11", "1.1"], "clause") == "1.1"


def test_a_hint_stays_short():
    assert nearest_hint("x", []) == ""
    assert nearest_hint("x", ["only"]) == "Did you mean 'only'?"
    assert nearest_hint("a", "abcdefgh").endswith("Valid: a, b, c, d, e, f, g, h.")
    assert nearest_hint("a", "abcdefghi") == "Did you mean 'a'?"
    with pytest.raises(InputError) as refusal:
        resolve_name("x" * 100_000, QUESTIONS, "question")
    assert len(str(refusal.value)) < 200
