"""Tools that we did not write reach our counts and verdicts from the exported game."""

import math
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from broken_rules import FAULTS
from peer_support import LUDO, MIXTURES, flags, spin, storm
from support import ROOT, require

from popcheck.model import QUESTIONS, Board
from popcheck.model.position import awaits_a_bonus
from popcheck.model.properties import INVARIANTS
from popcheck.reports.export import promela
from popcheck.spec import load_ruleset

HOUSE_RULES = sorted((ROOT / "examples" / "house-rules").glob("*.toml"))
MORE = {"ten-for-a-capture": " --track 12"}
GAMES = [
    flags(ruleset="fundex"),
    flags(ruleset="pressman", seats="0,1"),
    flags(seats="0,3,1", pieces=1),
    flags(LUDO, ruleset="ludo"),
    *map(flags, MIXTURES),
    *(flags(ruleset=path.name) + MORE.get(path.stem, "") for path in HOUSE_RULES),
    flags(seats="0,3,1", pieces=1) + " --places",
]
TRAPS = [
    flags("lane-move=frozen lane-jump=barred"),
    flags("lane-move=frozen lane-jump=barred repop=any-unusable"),
]
IDS = [
    "fundex",
    "pressman",
    "three-players",
    "ludo",
    *(f"mixture-{n}" for n in range(len(MIXTURES))),
    *(path.stem for path in HOUSE_RULES),
    "places",
]


@pytest.fixture(autouse=True)
def house_rules(verify):
    for path in HOUSE_RULES:
        Path(path.name).write_bytes(path.read_bytes())


def ours(verify, game, backend="graph"):
    found = verify(f"explore {game} --backend {backend} --json").json
    verdicts = {name: finding["verdict"] for name, finding in found["properties"].items()}
    assert set(verdicts.values()) <= {"proved", "refuted", "waived"}
    return found, {name for name, verdict in verdicts.items() if verdict == "refuted"}


def test_the_mixtures_leave_no_reading_out():
    others = {f"{q}={reading}" for q, readings in QUESTIONS.items() for reading in readings[1:]}
    assert others <= set(" ".join([LUDO, *MIXTURES]).split())


def awaiting_a_bonus():
    game = load_ruleset("ten-for-a-capture.toml").game(Board(12, 2, 2))
    positions = game.openings()
    seen = set(positions)
    for position in positions:
        new = {it for pop in game.board.faces for it in game.single_steps(position, pop)} - seen
        seen |= new
        positions += filter(game.goes_on, new)
    return sum(map(awaits_a_bonus, positions))


def games(quick):
    """All of them, with those after the first few left to CI."""
    return [*GAMES[:quick], *(pytest.param(game, marks=pytest.mark.slow) for game in GAMES[quick:])]


@pytest.mark.parametrize("game", games(quick=1), ids=IDS)
def test_spin_agrees(verify, game):
    found, refuted = ours(verify, game, "symbolic")
    states, failed = spin(verify(f"export {game} --format promela").out)
    assert states == found["live_states"] + 1 + (awaiting_a_bonus() if "ten-for" in game else 0)
    assert failed == refuted & set(INVARIANTS)


def test_spin_counts_the_same_with_long_guards_moved_inside(verify, monkeypatch):
    monkeypatch.setattr(promela, "_LONGEST_GUARD", 100)
    text = verify(f"export {GAMES[0]} --format promela").out
    assert ":: allowed" in text
    assert spin(text, "-DCOUNT_ONLY") == (4306 + 1, set())


@pytest.mark.parametrize("game", games(quick=5) + TRAPS, ids=[*IDS, "dead-lane", "stalled-turn"])
@pytest.mark.mostly_slow
def test_storm_agrees(verify, game):
    found, refuted = ours(verify, game, "symbolic")
    live, holds = storm(verify(f"export {game} --format prism").out)
    assert live == found["live_states"]
    assert holds["fits"]
    ending = "all-places-decided" if "--places" in game else "can-finish"
    for name in (*INVARIANTS, ending, "turn-ends"):
        if found["properties"][name]["verdict"] != "waived":
            assert holds[name.replace("-", "_")] == (name not in refuted), name
    assert not (holds.get("everyone_can_win") and "no-doomed-player" in refuted)
    assert game not in TRAPS or "can-finish" in refuted
    assert game != TRAPS[1] or "turn-ends" in refuted


def test_storms_symbolic_engine_proves_everything_that_needs_no_die(verify):
    live, holds = storm(verify(f"export {GAMES[0]} --format prism").out, symbolic=True)
    assert live == 4306
    assert [name for name in holds if not holds[name]] == ["always_ends"]


@pytest.mark.parametrize(("readings", "ends"), [("", True), ("obligation=may-pass", False)])
def test_storm_agrees_on_ending_with_probability_1(verify, readings, ends):
    text = verify(f"export {flags(readings)} --format prism").out
    _, holds = storm(text.replace("bool fair_die = false", "bool fair_die = true"))
    assert holds["always_ends"] is ends
    assert ours(verify, flags(readings))[0]["ends_with_probability_1"] is ends


def test_no_prism_update_leaves_its_range_even_from_an_unreachable_state(verify):
    require(find_spec("stormpy"), "stormpy")
    import stormpy

    board = "--track 8 --lane 1 --pieces 1 --seats 0,2"
    text = verify(f"export --ruleset one-extra.toml {board} --format prism").out
    # One piece too many, wherever they stand: a capture may then find the yard full.
    pieces = " + ".join(re.findall(r"(?m)^  (p\d_\w+) :", text))
    anywhere = re.sub(r" init \d+;", ";", text)
    anywhere += f"init pop=0 & won=0 & turn=0 & counter_extra_pops=0 & {pieces} = 3 endinit\n"
    Path("game.prism").write_text(anywhere, "utf-8")
    options = stormpy.BuilderOptions()
    options.set_exploration_checks(True)
    program = stormpy.parse_prism_program("game.prism").substitute_formulas()
    model = stormpy.build_model(program, options=options)
    assert len(model.initial_states) == math.comb(20, 3)


def test_both_peers_refute_rules_that_capture_in_a_lane(verify, monkeypatch):
    FAULTS["entry_captures_in_a_lane"].install(monkeypatch)
    _, failed = spin(verify(f"export {flags()} --format promela").out)
    assert failed == {"piece-conservation", "home-path-exclusivity"}
    _, holds = storm(verify(f"export {flags()} --format prism").out)
    assert not holds["piece_conservation"]
    assert not holds["home_path_exclusivity"]
