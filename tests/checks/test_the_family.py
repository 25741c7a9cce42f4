"""Other boards, Ludo and the house rules reproduce counts that a separate model computed."""

import shutil
import tomllib
from pathlib import Path

import pytest
from support import ROOT, played

PAIR = "--track 12 --lane 2 --pieces 2 --seats 0,2"
THREE = "--track 12 --lane 1 --pieces 1 --seats 0,1,2"
LUDO, TROUBLE = f"ludo {PAIR} --mark safe=0,2", f"trouble {PAIR}"
# The ruleset with its flags and readings; then live states and transitions.
COUNTS = [
    (TROUBLE, "entry-face=1-or-6", 17162, 147470),
    (TROUBLE, "entry-face=1-or-6 bonus-face=6", 17478, 150136),
    (TROUBLE, "entry-face=5 bonus-face=6", 17474, 148062),
    (TROUBLE, "turn-off=two-before-start", 13060, 108496),
    (TROUBLE, "lane-shape=path-to-goal lane-stacking=allowed", 24712, 211650),
    (TROUBLE, "own-landing=stack blockade=pairs", 21850, 184056),
    (TROUBLE, "own-landing=stack blockade=pairs-safe", 26398, 228720),
    (TROUBLE, "capture-duty=forced", 17160, 135454),
    (TROUBLE, "entry-priority=forced clear-start=while-waiting capture-duty=forced", 17206, 134906),
    (TROUBLE, "goal-bonus=pop", 17086, 144564),
    (TROUBLE, "opening=one-out", 17238, 145912),
    (f"{TROUBLE} --mark safe=0", "safe-cells=shared-marks", 18678, 159210),
    (f"{TROUBLE} --mark again=1", "mark-bonus=pop", 15822, 134032),
    (f"{TROUBLE} --mark warp=2", "warp=across", 17206, 145496),
    (f"{TROUBLE} --die 8", "", 17240, 185920),
    (f"{TROUBLE} --die 4", "entry-face=4", 17282, 103110),
    (f"{TROUBLE} --track 18 --seats 0,1 --corners 6", "", 73675, 684839),
    (f"{TROUBLE} --track 9 --seats 0,1 --corners 3", "", 6427, 50502),
    (f"{LUDO} --seats 0,1", "", 23621, 198712),
    (LUDO, "blockade=none", 23632, 200832),
    (LUDO, "safe-cells=shared-marks", 26164, 223186),
    (LUDO, "goal-bonus=pop", 23442, 197320),
    (LUDO, "safe-cells=shared-marks opponent-on-start=share blockade=pairs-safe", 27676, 239210),
    (f"leader-rests.toml {PAIR}", "", 15814, 94884),
    (f"four-goes-back.toml {PAIR}", "", 17478, 145584),
    (f"mine.toml {PAIR}", "", 17258, 146044),
    (f"capture-to-finish.toml {PAIR}", "", 50544, 421704),
    (f"capture-to-finish.toml {THREE}", "", 33527, 201162),
    (f"miss-a-turn.toml {PAIR} --mark nap=1", "", 25132, 212524),
    (f"miss-a-turn.toml {THREE} --mark nap=1", "", 7892, 47352),
    (f"opening-tries.toml {PAIR}", "", 17468, 147308),
    (f"opening-tries.toml {THREE}", "", 5532, 33192),
    (f"capture-backwards.toml {PAIR}", "", 17358, 161438),
    (f"capture-backwards.toml {THREE}", "", 4865, 31381),
    (f"one-enters-others.toml {PAIR}", "", 13208, 102116),
    (f"one-enters-others.toml {THREE}", "", 4104, 24624),
    (f"ten-for-a-capture.toml {PAIR}", "", 17216, 146048),
    (f"ten-for-a-capture.toml {THREE}", "", 4437, 26622),
    (f"trouble {THREE} --places", "", 5305, 31830),
    ("trouble --track 8 --lane 1 --pieces 1 --seats 0,1,2,3 --places", "", 15288, 91728),
    (f"two-to-win.toml {PAIR} --track 8 --lane 3 --pieces 3", "", 43110, 422322),
]
HOUSE_RULES = sorted(path.stem for path in (ROOT / "examples" / "house-rules").glob("*.toml"))
TINY = "--track 8 --lane 3 --pieces 3 --players 2 --json"


@pytest.fixture(autouse=True)
def house_rules(verify):
    shutil.copytree(ROOT / "examples" / "house-rules", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("backend", ["symbolic", pytest.param("graph", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("game", "readings", "states", "transitions"), COUNTS, ids=str)
@pytest.mark.mostly_slow
def test_counts(backend, game, readings, states, transitions, verify):
    chosen = "".join(f" --reading {reading}" for reading in readings.split())
    found = verify(f"explore --json --backend {backend} --ruleset {game}{chosen}").json
    assert found["live_states"] == states
    assert backend == "symbolic" or found["transitions"] == transitions


@pytest.mark.parametrize(
    ("rule", "position", "pop", "outcomes"),
    [
        ("leader-rests", "0:y,y,3,9/y,y,y,y", 2, ["1:y,y,5,9/y,y,y,y"]),
        ("leader-rests", "0:y,y,7,9/y,y,y,y", 2, ["1:y,y,7,11/y,y,y,y"]),
        ("four-goes-back", "0:y,y,3,20/y,y,y,2", 4, ["1:y,y,3,16/y,y,y,y"]),
        ("mine", "0:y,y,y,12/y,y,y,0", 2, ["1:y,y,y,y/y,y,y,0"]),
        ("two-to-win", "0:y,y,27,f4/y,y,y,y", 1, ["0:y,y,f1,f4/y,y,y,y"]),
        ("one-extra", "0:y,y,y,y/y,y,y,y", 6, ["0:y,y,y,0/y,y,y,y+extra_pops=1"]),
        ("one-extra", "0:y,y,y,0/y,y,y,y+extra_pops=1", 6, ["1:y,y,y,6/y,y,y,y"]),
    ],
)
def test_a_house_rule_plays_as_its_sentence_says(rule, position, pop, outcomes):
    from popcheck.spec import load_ruleset

    game = load_ruleset(f"{rule}.toml").game()
    assert [game.word(outcome) for outcome in game.outcomes(position, pop)] == outcomes


@pytest.mark.parametrize("rule", HOUSE_RULES)
@pytest.mark.mostly_slow
def test_a_house_rule_is_unknown_to_the_source_and_has_proofs_and_a_witness(rule, verify):
    sources = (path for top in ("model", "spec", "checks") for path in (ROOT / top).rglob("*.*"))
    texts = (path.read_text("utf-8") for path in sources if path.suffix in (".py", ".toml"))
    assert rule == "mine" or not any(rule in text for text in texts)
    proofs = verify(f"prove {TINY} --ruleset {rule}.toml")
    assert (proofs.status, proofs.json["idle_rules"]) == (0, [])
    differences = verify(f"diff {TINY} {rule}.toml trouble").json["differences"]
    witness = differences[0]["witnesses"][0]
    played(witness, f"{rule}.toml")
    assert witness["outcomes"]["on"] != witness["outcomes"]["off"]


@pytest.mark.parametrize("rule", HOUSE_RULES)
def test_a_house_rule_has_a_simulated_effect(rule, verify):
    found = verify(f"simulate {TINY} --games 50 --ruleset {rule}.toml").json
    own = tomllib.loads(Path(f"{rule}.toml").read_text("utf-8"))["rules"]
    effects = [effect for effect in found["effects"] if effect["question"] in own]
    assert max(effect["comes_up"]["value"] for effect in effects) > 0


def test_the_back_ends_agree_on_a_rule_with_a_counter(verify):
    flags = "--track 8 --lane 2 --pieces 2 --players 2 --json --ruleset one-extra.toml"
    graph, diagrams = (verify(f"explore {flags} --backend {b}") for b in ("graph", "symbolic"))
    assert (graph.status, diagrams.status) == (0, 0)
    assert graph.json["live_states"] == diagrams.json["live_states"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--corners 7", "corners must be a whole number from 2 to 6"),
        ("--corners 3", "track must be a multiple of 3, not 28"),
        ("--corners 2 --players 3", "there are 1 to 2 players, not 3"),
        ("--corners 2 --seats 0,2", "seats must be different numbers from 0 to 1"),
        ("--die 13", "die must be a whole number from 2 to 12"),
        ("--die 4", "a piece enters on a 6, but the die shows only 1 to 4"),
        ("--die 5 --reading entry-face=1-or-6", "a piece enters on a 6"),
        ("--mark safe=0,7", "that leaves 0 to 6"),
        ("--mark safe", "--mark takes NAME=LIST"),
        ("--mark safe=1 --mark Safe=2", "given twice"),
        ("--reading warp=across", "--mark warp="),
    ],
)
def test_an_impossible_board_is_bad_input(flags, message, verify):
    run = verify(f"rules --ruleset trouble {flags}")
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_proof_names_the_tracks_that_its_marks_allow(verify):
    found = verify("prove --ruleset ludo --players 2 --pieces 2 --json")
    verdicts = [finding["verdict"] for finding in found.json["properties"].values()]
    assert (found.status, verdicts.count("waived"), "unknown" in verdicts) == (0, 1, False)
    scope = found.json["properties"]["exact-home-entry"]["scope"]
    assert "every track from 36 cells" in scope
    assert "safe at 0 and 8" in scope


def test_the_drawing_shows_marks_and_six_colours(verify):
    board = "--track 18 --corners 6 --lane 1 --pieces 1 --die 8 --mark safe=2"
    out = verify(f"moves --ruleset trouble {board} --pop 8 --position 0:0/1/1/1/1/1").out
    ring = out[out.index("[0]") : out.index("> player 0")]
    assert sorted(filter(str.isalnum, ring)) == [*"012345", *"sssss"]
    assert "s is marked safe" in out
