"""What `verify --ruleset fundex` finds on the real board."""

import html
from itertools import combinations

import pytest
from support import played

from popcheck.model import PROPERTIES
from popcheck.spec import load_ruleset

pytestmark = pytest.mark.xdist_group("fundex")
HARMS = ["unfinishable", "invariant", "odds", "pace", "harmless"]


def test_all_seven_properties_are_proved_with_a_scope(fundex):
    properties = fundex.json["properties"]
    assert {name: found["verdict"] for name, found in properties.items()} == dict.fromkeys(
        PROPERTIES, "proved"
    )
    assert "every track" in properties["no-own-stacking"]["scope"]
    assert "28+4" in properties["can-finish"]["scope"]
    assert "track-length" in fundex.json["assumptions"]


def test_the_summary_fits_a_screen_and_progress_goes_elsewhere(fundex):
    assert len(fundex.out.splitlines()) <= 40
    assert "exactly 2,198,362,092 live positions" in fundex.out
    assert "finished the proofs" in fundex.err
    assert "finished" not in fundex.out.replace("can't be finished", "")


def test_every_open_question_is_reported_worst_first(fundex):
    about_play, about_the_table = fundex.json["ambiguities"], fundex.json["table_questions"]
    names = [found["id"] for found in about_play + about_the_table]
    assert sorted(names) == sorted(load_ruleset("fundex").open_questions)
    ranks = [(HARMS.index(found["harm"]), -found["frequency"]) for found in about_play]
    assert ranks == sorted(ranks)
    harm = {found["id"]: found["harm"] for found in about_play + about_the_table}
    assert [harm[name] for name in ("lane-jump", "own-landing", "opening-tie", "turn-off")] == [
        "unfinishable",
        "invariant",
        "odds",
        "pace",
    ]


def test_witnesses_replay_and_part_every_pair_of_readings(fundex):
    for question in fundex.json["ambiguities"]:
        parted = set()
        for witness in question["witnesses"]:
            game, position = played(witness, "fundex")
            assert (game.board.track, game.board.lane, game.board.pieces) == (28, 4, 4)
            pop, claimed = witness["replay"][-1]["pop"], witness["outcomes"]
            for reading, outcomes in claimed.items():
                real = game.with_readings({question["id"]: reading}).outcomes(position, pop)
                assert [outcome.to_outcome_json() for outcome in real] == outcomes
            parted |= {
                frozenset((a, b)) for a in claimed for b in claimed if claimed[a] != claimed[b]
            }
        assert parted == set(map(frozenset, combinations(question["readings"], 2))), question["id"]


def test_the_known_dangers_come_out_of_the_search(fundex):
    found = [(danger["kind"], danger["readings"]) for danger in fundex.json["dangers"]]
    frozen, no_jumping = {"lane-move": "frozen"}, {"lane-jump": "barred"}
    assert found[0] == ("dead-lane", frozen | no_jumping)
    assert ("endless-turn", frozen | no_jumping | {"repop": "any-unusable"}) in found
    assert ("unwinnable", frozen | {"lane-target": "first"}) in found
    assert ("unwinnable", frozen | no_jumping | {"lane-target": "in-order"}) in found
    assert ("invariant", {"own-landing": "stack"}) in found
    search = fundex.json["danger_search"]
    assert search["complete"]
    assert search["covered"] == search["combinations"] > search["clear"] > 0


def test_each_danger_replays_and_has_a_mend(fundex):
    for danger in fundex.json["dangers"]:
        assert danger["mends"]
        for name, finding in danger["properties"].items():
            game, end = played(finding["counterexample"], "fundex")
            assert danger["readings"].items() <= game.readings.items()
            if name == "turn-ends":
                turns = {after.turn for pop in range(1, 7) for after in game.outcomes(end, pop)}
                assert turns == {end.turn}


def test_the_page_and_the_markdown_say_the_same(fundex):
    page, markdown = html.unescape(fundex.text("html")), fundex.text("md").replace("\\", "")
    texts = [clause.says for clause in load_ruleset("fundex").clauses]
    for question in fundex.json["ambiguities"] + fundex.json["table_questions"]:
        texts += [question["ask"], question["why"], *question["sentences"].values()]
    assert "\\=" not in fundex.text("md")
    for text in [*texts, fundex.json["simulation"]["method"]]:
        assert text in page
        assert text in markdown
