from fractions import Fraction

import pytest

from popcheck.model import InputError, OpeningPop


@pytest.mark.parametrize(
    ("order", "tie", "pops", "left"),
    [
        ("highest", "tied-again", (2, 6, 1), (2,)),
        ("lowest", "tied-again", (2, 6, 1), (3,)),
        ("highest", "all-again", (1, 1, 4), (3,)),
        ("highest", "tied-again", (1, 5, 5), (2, 3)),
        ("highest", "all-again", (1, 5, 5), (0, 2, 3)),
        ("highest", "earliest", (1, 5, 5), (2,)),
        ("lowest", "tied-again", (2, 5, 2), (0, 3)),
    ],
)
def test_who_is_left_after_a_round(order, tie, pops, left):
    assert OpeningPop(order, tie).after_round((0, 2, 3), pops) == left


@pytest.mark.parametrize("tie", ["tied-again", "all-again"])
@pytest.mark.parametrize("players", [1, 2, 3, 4])
def test_popping_again_is_fair(tie, players):
    assert OpeningPop("lowest", tie).chances(players) == (Fraction(1, players),) * players


@pytest.mark.parametrize("order", ["highest", "lowest"])
def test_giving_a_tie_to_the_earliest_favours_them(order):
    # With the pop k, a player must beat those before (k - 1 ways each) and match those after (k).
    opening = OpeningPop(order, "earliest")
    assert opening.chances(2) == (Fraction(21, 36), Fraction(15, 36))
    assert opening.chances(3) == tuple(Fraction(ways, 216) for ways in (91, 70, 55))
    assert opening.chances(4) == tuple(Fraction(ways, 1296) for ways in (441, 350, 280, 225))


def test_names_are_forgiving():
    assert OpeningPop("Highest", "tied_again") == OpeningPop()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: OpeningPop("higest"), "Did you mean 'highest'"),
        (lambda: OpeningPop(tie="first"), "unknown opening-tie"),
        (lambda: OpeningPop().chances(0), "1 to 6 players"),
        (lambda: OpeningPop().chances(12), "1 to 6 players"),
        (lambda: OpeningPop().after_round((), ()), "one pop"),
        (lambda: OpeningPop().after_round((0, 1), (3,)), "one pop"),
        (lambda: OpeningPop().after_round((0, 1), (3, 7)), "from 1 to 6"),
    ],
)
def test_bad_input_is_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
