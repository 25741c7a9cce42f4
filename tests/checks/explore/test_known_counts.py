"""Both back ends reproduce counts that a separate model computed."""

import pytest
from explore_support import by_diagrams, by_graph, game_of, verdicts
from known_counts import BY_BOARD, BY_READING

from popcheck.checks.explore.graph import StateGraph
from popcheck.checks.limits import Clock, Limits, estimate_states
from popcheck.model import PROPERTIES


@pytest.mark.parametrize("key", BY_BOARD, ids=str)
@pytest.mark.mostly_slow
def test_diagrams_count_each_board_and_prove_all_seven(key):
    ruleset, *board = key
    game = game_of("", *board, ruleset=ruleset)
    found = by_diagrams(game)
    assert found.live_states == BY_BOARD[key][0]
    assert verdicts(found.properties) == dict.fromkeys(PROPERTIES, "proved")
    assert found.live_states <= estimate_states(game)


@pytest.mark.parametrize("key", BY_READING, ids=str)
@pytest.mark.mostly_slow
def test_diagrams_count_each_reading(key):
    game = game_of(key[1], track=12, lane=3, pieces=2, ruleset=key[0])
    assert by_diagrams(game).live_states == BY_READING[key][0]


@pytest.mark.parametrize("key", [k for k, (n, _) in BY_BOARD.items() if n < 10_000], ids=str)
def test_graphs_count_small_boards(key):
    ruleset, *board = key
    found = by_graph(game_of("", *board, ruleset=ruleset))
    assert (found.live_states, found.graph.transitions) == BY_BOARD[key]


@pytest.mark.parametrize(
    "key", [("pressman", "bonus-use=optional"), ("fundex", "lane-target=deepest")], ids=str
)
def test_graphs_count_other_readings(key):
    game = game_of(key[1], track=12, lane=3, pieces=2, ruleset=key[0])
    graph = StateGraph(game, game.openings(), Limits(), Clock(300))
    assert (len(graph.live), graph.transitions) == BY_READING[key]


@pytest.mark.slow
def test_one_colour_on_the_full_board_with_a_lane_that_can_die():
    game = game_of("lane-jump=barred", "0", 28, 4, ruleset="fundex")
    found = by_graph(game)
    assert (found.live_states + 1, found.graph.doomed_states) == (41_449, 13_171)
    assert by_diagrams(game).live_states == found.live_states
