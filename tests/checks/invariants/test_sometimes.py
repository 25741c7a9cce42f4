"""A claim that something can happen is proved only by a game, and refuted only by a proof."""

import json
from pathlib import Path

import pytest
from own_rulesets import TINY, rules, waiving, write
from support import played, setup_of

from popcheck.checks.invariants import sometimes
from popcheck.checks.invariants.refutation import break_in_random_play
from popcheck.checks.results import Finding
from popcheck.model import Game

CHECKS = ["prove", *(f"explore --backend {it}" for it in ("graph", "symbolic", "argument"))]
CAPTURE, DOUBLE = {"sometimes": "capturing"}, {"sometimes": "count(sent_back) == 2"}
LONG_STREAK = rules(streak={"counter": "streak", "most": 9, "next": "streak + 1"}) + rules(
    "claims", rare={"sometimes": "streak == 7 and not moved"}
)


def claiming(text="", **claims):
    return write(text + rules("claims", **claims), 3)


@pytest.mark.parametrize("check", CHECKS)
def test_a_game_proves_it_and_only_a_proof_refutes_it(check, verify):
    apart = {"when": "pop == 1", "sometimes": "entering and moved"}
    together = {**apart, "when": "pop == 6"}
    ruleset = claiming(taking=CAPTURE, double=DOUBLE, apart=apart, together=together)
    run = verify(f"{check} {ruleset} {TINY} --json")
    found = run.json["properties"]
    verdicts = [found[name]["verdict"] for name in ("taking", "double", "apart", "together")]
    assert (run.status, verdicts) == (1, ["proved", "refuted", "refuted", "proved"])
    assert found["double"].keys().isdisjoint({"example", "counterexample"})
    assert "8+2 board" in found["double"]["scope"]

    example = found["taking"]["example"]
    game, end = played(example, "own.toml")
    before = game.position(example["replay"][-1]["position"])
    victim = 1 - before.turn
    assert end.pieces[victim].count(-1) == before.pieces[victim].count(-1) + 1


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.mostly_slow
def test_what_random_play_misses_is_not_refuted(check, verify):
    ruleset = write(LONG_STREAK, 3)
    setup = setup_of("own.toml", players=2, track=8, lane=2, pieces=2)
    assert sometimes.decide_sometimes(setup, lambda _: {}) == {}
    rare = verify(f"{check} {ruleset} {TINY} --json").json["properties"]["rare"]
    is_exact = check.endswith(("graph", "symbolic"))
    assert rare["verdict"] in (["proved"] if is_exact else ["proved", "unknown"])


@pytest.mark.slow
def test_what_never_happens_but_has_no_induction_is_unknown_until_explored(verify):
    """Every move is by an even number, but the induction does not know that."""
    even = rules(even={"bar": "pop % 2 == 1"}) + "[waive]\n"
    even += "".join(f'{name} = "So."\n' for name in ("can-finish", "no-doomed-player"))
    ruleset = claiming(even, odd={"sometimes": "moved and on_track(origin) and origin % 2 == 1"})
    run = verify(f"prove {ruleset} {TINY} --json")
    odd = run.json["properties"]["odd"]
    assert (run.status, odd["verdict"]) == (3, "unknown")
    assert "no game was found that shows it" in odd["note"]
    for command in ("explore", "--games 200 --jobs 1"):
        run = verify(f"{command} {ruleset} {TINY} --json")
        assert (run.status, run.json["properties"]["odd"]["verdict"]) == (1, "refuted")


def test_a_game_on_another_board_proves_nothing(verify):
    ruleset = claiming(long={"sometimes": "track == 12"})
    assert (
        verify(f"prove {ruleset} {TINY} --json").json["properties"]["long"]["verdict"] == "refuted"
    )

    def on_a_longer_track(denying):
        game = Game(denying.boards[0].with_track(12), denying.readings)
        return {"long": Finding("refuted", "", "", break_in_random_play("long", game))}

    setup = setup_of("own.toml", players=2, track=8, lane=2, pieces=2)
    assert sometimes.decide_sometimes(setup, on_a_longer_track)["long"].verdict == "unknown"


def test_one_seating_proves_it_and_only_all_refute_it(verify):
    ruleset = claiming(crowd={"sometimes": "players == 3"})
    small = f"{ruleset} --track 8 --lane 1 --pieces 1 --json"
    crowd = verify(f"prove {small}").json["properties"]["crowd"]
    assert (crowd["verdict"], len(crowd["example"]["board"]["seats"])) == ("proved", 3)
    seatings = verify(f"explore {small}").json["seatings"]
    assert [it["properties"]["crowd"]["verdict"] for it in seatings] == [
        "refuted",
        "proved",
        "refuted",
    ]

    unknown, for_two = (Finding(it, "", "", is_sometimes=True) for it in ("unknown", "refuted"))
    assert sometimes.across_seatings(unknown, [for_two], 3).verdict == "unknown"


def test_the_fuzzer_leaves_out_what_it_did_not_see(verify):
    run = verify(f"fuzz --examples 4 {claiming(taking=CAPTURE, double=DOUBLE)} {TINY} --json")
    assert (run.status, run.json["properties"]["taking"]["verdict"]) == (0, "proved")
    assert "double" not in run.json["properties"]


@pytest.mark.parametrize("check", ["prove", "explore", "fuzz --examples 4"])
def test_it_can_be_waived(check, verify):
    run = verify(f"{check} {claiming(waiving('double'), double=DOUBLE, taking=CAPTURE)} {TINY}")
    assert run.status == 0
    assert "waived  double" in run.out
    assert "Example of taking" in run.out


def test_a_formula_too_long_to_negate_is_unknown(verify):
    ruleset = claiming(deep={"sometimes": "not " * 19 + "true"})
    assert (
        verify(f"prove {ruleset} {TINY} --json").json["properties"]["deep"]["verdict"] == "unknown"
    )


@pytest.mark.slow
def test_the_reports_tell_both_verdicts(verify):
    ruleset = claiming(
        taking={**CAPTURE, "says": "Captures occur."}, double={**DOUBLE, "says": "Two go back."}
    )
    run = verify(f"{ruleset} --players 2 --track 12 --lane 2 --pieces 2 --games 200 --out out")
    assert run.status == 1
    assert "refuted  double" in run.out
    texts = {file.name: file.read_text("utf-8") for file in Path("out").iterdir()}
    for name in ("report.md", "report-details.md", "report.html"):
        assert "It never happens" in texts[name]
        assert ("The last step shows it." in texts[name]) == (name != "report.md")
    judged = [
        "taking" in it["properties"] for it in json.loads(texts["report.json"])["explorations"]
    ]
    assert judged == [True, False, False]


@pytest.mark.parametrize("language", ["promela", "prism"])
def test_an_export_says_that_it_leaves_it_out(language, verify):
    run = verify(f"export --format {language} {claiming(taking=CAPTURE)} {TINY}")
    assert 'Not checked, as it is no invariant: the claim "taking".' in run.out
    assert "claim_taking" not in run.out


def test_the_formal_rules_show_it(verify):
    assert "sometimes = capturing" in verify(f"rules --formal {claiming(taking=CAPTURE)}").out
