"""Routes are found under unusual rules too, where the estimates that steer the search are wrong."""

from random import Random

import pytest

from popcheck.checks.routes.one_colour import OneColour
from popcheck.checks.routes.playouts import wander
from popcheck.checks.routes.search import Routes
from popcheck.model import Board
from popcheck.spec import load_ruleset

RULES = {
    "backwards": 'when = "pop == 4 and on_track(origin)"\nmove_to = "origin - 4"\n'
    'bar = "origin < 4"',
    "pushes": 'send_to = "piece.progress + 1"',
    "counts-captures": 'counter = "n"\nmost = 1\nnext = "1 if capturing else 0"\n'
    'again = "capturing"',
    "counts-far": 'counter = "n"\nmost = 250\nnext = "n + pop"\nend_turn = "n >= 249"',
}


def game_with(rule, folder):
    head = 'format = 2\nextends = "trouble"\n[rules.mine]\nsays = "Mine."\n'
    (folder / "mine.toml").write_text(head + RULES[rule])
    return load_ruleset(folder / "mine.toml").game(Board(seats=(0, 2)))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(4))
def test_the_end_of_a_random_game_is_reached(rule, seed, tmp_path):
    game = game_with(rule, tmp_path)
    end = wander(game, Random(seed), 30).end
    replay = Routes(game).find(end)
    assert (replay.end, replay.is_legal()) == (end, True)


def test_a_counter_that_only_a_capture_sets_is_reached(tmp_path):
    game = game_with("counts-captures", tmp_path)
    end = wander(game, Random(0), 500, lambda position: any(position.memory)).end
    assert any(end.memory)
    assert Routes(game).find(end).is_legal()


def test_a_target_is_reached_although_the_estimate_rules_its_lane_out(monkeypatch):
    monkeypatch.setattr(OneColour, "has_possible_lane", lambda _, own: own[-1] < game.lane_start)
    game = load_ruleset("trouble").game(Board(seats=(0, 2)))
    assert Routes(game).find(game.position("0:y,y,y,f2/y,y,y,y")).is_legal()
