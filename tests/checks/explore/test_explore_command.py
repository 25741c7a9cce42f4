"""`verify explore`: choosing a back end, limits, GraphML, and what it prints."""

from itertools import count
from pathlib import Path

import networkx as nx
import pytest
from explore_support import game_of

from popcheck.checks import limits
from popcheck.checks.explore.graph import StateGraph
from popcheck.checks.explore.seatings import backend_for
from popcheck.checks.limits import Clock, Limits
from popcheck.checks.results import LimitError

SMALL = "explore --ruleset fundex --track 8 --lane 2 --pieces 2 --players 2"
TINY = "explore --ruleset fundex --track 8 --lane 1 --pieces 1"


def verdicts(document):
    return {finding["verdict"] for finding in document["properties"].values()}


@pytest.mark.parametrize(
    ("seats", "track", "lane", "backend"),
    [
        ("0,2", 8, 3, "graph"),
        ("0", 28, 4, "graph"),
        ("0,2", 28, 4, "symbolic"),
        ("0,1,2", 12, 3, "symbolic"),
        ("0,1,2", 28, 4, "argument"),
    ],
)
def test_the_back_end_suits_the_size(seats, track, lane, backend):
    assert backend_for(game_of("", seats, track, lane), Limits()) == backend


def test_without_a_seating_every_player_count_is_explored(verify):
    run = verify(f"{TINY} --json")
    assert (run.status, verdicts(run.json)) == (0, {"proved"})
    assert [len(one["board"]["seats"]) for one in run.json["seatings"]] == [2, 3, 4]
    assert run.json["seatings"][2]["live_states"] == 8784
    assert run.json["transitions"] == run.json["seatings"][0]["transitions"]


def test_a_dead_lane_on_the_full_board_exits_1_with_a_replay(verify):
    run = verify("explore --ruleset fundex --players 2 --reading lane-jump=barred")
    assert run.status == 1
    assert "2,198,362,092" in run.out
    assert "nobody can ever win" in " ".join(run.out.split())


def test_the_argument_counts_nothing_unless_asked(verify):
    command = f"{TINY} --players 4 --backend argument"
    plain = verify(f"{command} --json")
    assert (plain.status, plain.json["complete"], plain.json["live_states"]) == (0, False, None)
    assert verify(f"{command} --count --json").json["live_states"] == 8784


@pytest.mark.parametrize("backend", ["graph", "symbolic", "argument"])
def test_a_time_limit_ends_in_unknown(verify, backend):
    run = verify(f"{SMALL} --backend {backend} --time-limit 0.000001 --json")
    assert (run.status, run.json["complete"], verdicts(run.json)) == (3, False, {"unknown"})
    assert all("time limit" in finding["note"] for finding in run.json["properties"].values())


def test_a_memory_limit_ends_in_unknown(verify):
    run = verify("explore --ruleset fundex --players 4 --backend symbolic --memory-limit 150")
    assert run.status == 3
    assert "not computed: the memory limit of 150 MB ran out" in run.out
    assert "Every property is unknown." in run.out


@pytest.mark.slow
def test_a_count_that_fails_keeps_the_proofs_but_exits_3(verify):
    run = verify("explore --ruleset fundex --players 3 --count --memory-limit 150 --json")
    assert (run.status, run.json["live_states"], verdicts(run.json)) == (3, None, {"proved"})
    assert "memory limit" in run.json["stopped_by"]


def test_a_board_too_large_for_a_graph_is_refused_before_any_work(verify):
    Path("old.graphml").write_text("kept")
    run = verify("explore --ruleset fundex --players 2 --graphml old.graphml --json")
    assert (run.status, verdicts(run.json)) == (3, {"unknown"})
    assert "2.2e+09 states" in run.json["stopped_by"]
    assert "--backend symbolic" in run.json["stopped_by"]
    assert Path("old.graphml").read_text() == "kept"


def test_a_graph_that_outgrows_its_estimate_stops():
    game = game_of()
    with pytest.raises(LimitError, match="outgrew the memory limit"):
        StateGraph(game, game.openings(), Limits(megabytes=81), Clock(300))


def test_a_long_stage_shows_progress(monkeypatch):
    monkeypatch.setattr(limits.time, "monotonic", count().__next__)
    messages = []
    clock = Clock(100, messages.append)
    for _ in range(9):
        clock.tick()
    assert messages == ["working (4 s)", "working (8 s)"]


def test_graphml_loads_in_networkx_and_holds_the_whole_graph(verify):
    found = verify(f"{SMALL} --graphml game.graphml --json").json
    graph = nx.read_graphml("game.graphml")
    assert graph.graph["board"] == "8+2 board, 2 pieces, seats 0,2"
    assert sum(winner is None for _, winner in graph.nodes(data="winner")) == 4306
    assert sum(len(pops.split()) for *_, pops in graph.edges(data="pops")) == 32_546
    assert all(node.isalnum() for node in graph)
    node_of = {position: node for node, position in graph.nodes(data="position")}
    assert len(node_of) == len(graph)
    assert graph.edges[node_of["0:y,y/y,y"], node_of["0:y,0/y,y"]]["pops"] == "1"
    sizes = [len(component) for component in nx.strongly_connected_components(graph)]
    assert (len(sizes), max(sizes)) == (found["components"], found["largest_component"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--graphml x --backend symbolic", "needs the graph"),
        ("--graphml .", "it is a folder"),
        ("--time-limit nan", "not a number"),
        ("--memory-limit 1", "--memory-limit"),
    ],
)
def test_bad_input_is_refused(verify, arguments, cause):
    run = verify(f"{SMALL} {arguments}")
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_the_default_game_ends_with_probability_1(verify):
    found = verify(f"{SMALL} --json").json
    assert found["ends_with_probability_1"] is True
    assert "endless_game" not in found


def test_players_who_may_pass_can_play_for_ever_though_a_win_stays_possible(verify):
    run = verify(f"{SMALL} --reading obligation=may-pass --json")
    assert (run.status, run.json["ends_with_probability_1"]) == (0, False)
    assert run.json["endless_game"]["replay"] == []


def test_an_endless_game_comes_with_the_way_into_it(verify):
    run = verify(f"{SMALL} --reading lane-jump=barred")
    assert "play can be kept going for ever" in " ".join(run.out.split())


def test_one_colour_alone_makes_no_claim_about_the_games_end(verify):
    assert verify(f"{TINY} --players 1 --json").json["ends_with_probability_1"] is None


def test_a_verdict_is_about_the_board_that_was_asked_about(verify):
    """A frozen piece can bounce only off a lane that is shorter than the largest pop."""
    command = "explore --ruleset fundex --pieces 1 --reading overshoot=bounce --backend argument"
    sound = verify(f"{command} --players 2 --lane 6 --json")
    assert (sound.status, sound.json["properties"]["exact-home-entry"]["verdict"]) == (0, "proved")
    short = verify(f"{command} --players 2 --lane 4 --json").json["properties"]["exact-home-entry"]
    assert short["counterexample"]["board"]["lane"] == 4
