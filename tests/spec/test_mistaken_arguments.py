"""A likely slip in a program gets an `InputError` that names it, or the right answer."""

import pytest
from saved_files import written

from popcheck.model import Board, Game, InputError, Readings
from popcheck.spec import load_decisions, load_ruleset

FUNDEX = load_ruleset("fundex")


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: Board(seats=2), "seats must be a list"),
        (lambda: Readings("a=b"), "readings are a mapping"),
        (lambda: Game("fundex"), "takes a Board"),
        (lambda: FUNDEX.game({"lane-jump": "barred"}), "takes a Board"),
        (lambda: FUNDEX.game(readings="lane-jump=barred"), "readings are a mapping"),
        (lambda: FUNDEX.decided("decisions.toml"), "as load_decisions gives"),
        (lambda: FUNDEX.clauses_on("own-lending"), "Did you mean 'own-landing'"),
    ],
)
def test_a_slip_is_named(slip, message):
    with pytest.raises(InputError, match=message):
        slip()


def test_decisions_load_for_a_ruleset_given_by_its_name(tmp_path):
    path = written(tmp_path, 'format = 1\n[decisions]\nbonus = "face"')
    assert load_decisions(path, "fundex") == {"bonus": "face"}


def test_clauses_are_found_however_the_topic_is_spelt():
    assert [clause.id for clause in FUNDEX.clauses_on("Own_Landing")] == ["F13"]
