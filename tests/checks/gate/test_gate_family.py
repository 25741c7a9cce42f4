"""Ludo, other boards, openings with a piece out, and a ruleset's own rules."""

import json
import sys
from bisect import bisect
from pathlib import Path
from random import Random

import pytest
from gate_support import EXAMPLES, ON_TINY, QUICK, SMALL, TINY
from ludo_zoo import Ludo
from support import VERIFY, setup_of
from zoo import Engine, Replayed, Slip

from popcheck.checks import check_engine
from popcheck.checks.gate.cases.sweep import Sweep
from popcheck.checks.gate.seatings import seen_by
from popcheck.checks.gate.serve import ModelEngine
from popcheck.checks.routes.playouts import wander
from popcheck.model.explanation import explain
from popcheck.model.position import renumbered
from popcheck.spec import load_ruleset

slow = pytest.mark.slow
HOUSE_RULES = sorted((EXAMPLES / "house-rules").glob("*.toml"))
SWITCHES = {
    "blockade": ("blockade", {"wall": "pairs", "none": "none", "safe": "pairs-safe"}),
    "safe": ("safe-cells", {"none": "none", "starts": "shared-starts", "stars": "shared-marks"}),
    "pile": ("stack-capture", {"all": "all", "one": "one", "barred": "block"}),
    "share_start": ("opponent-on-start", {False: "capture", True: "share"}),
    "out_on_one": ("entry-face", {False: "6", True: "1-or-6"}),
    "capture_roll": ("capture-bonus", {False: "none", True: "pop"}),
    "home_roll": ("goal-bonus", {False: "none", True: "pop"}),
    "three_sixes": ("third-face", {False: "counts", True: "forfeit"}),
}
APP = {"blockade": "none", "safe": "stars", "share_start": True, "home_roll": True}


@slow
def test_the_ludo_example_passes_with_the_whole_sweep(verify):
    run = verify(
        "engine --ruleset ludo --strict --json --", sys.executable, EXAMPLES / "ludo_engine.py"
    )
    assert (run.status, run.json["readings"]["blockade"]) == (0, ["pairs"])
    assert run.json["sweep"]["covered"] > 0.99 * run.json["sweep"]["planned"]
    assert run.json["coverage"]["blockade"] > 1000


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=slow) for seed in range(1, 5))])
def test_which_ludo_an_engine_plays_is_recovered(seed):
    random = Random(seed)
    switches = {name: random.choice(list(values)) for name, (_, values) in SWITCHES.items()}
    small = {"track": 16, "lane": 2, "pieces": 2, "marks": {"safe": [0, 2]}}
    boards = [{**small, "seats": (0, 2)}, {"seats": (0, 2)}, {**small, "seats": (0, 1, 3)}]
    result = check_engine(
        Ludo(**switches), "ludo", budget=8000 if seed else 1, **boards[min(seed, 2)]
    )
    assert result.verdict == "pass", result.summary
    for name, (question, readings) in SWITCHES.items():
        assert readings[switches[name]] in result.readings[question]
        # It takes a third piece to see whether a pair stops its own colour.
        unseen = {"pairs-block-all"} if seed > 1 else set()
        assert len({*result.readings[question]} - unseen) == 1 or name == "pile"


@slow
@pytest.mark.parametrize(
    ("switches", "slip", "kind", "topic"),
    [
        ({}, Slip("passes-a-blockade", seat=3), "track", "blockade"),
        ({}, Slip("passes-a-blockade", 3, 20, 4, victim_seat=1), "track", "blockade"),
        ({}, Slip("enters-onto-a-blockade", seat=1), "entry", "blockade"),
        ({}, Slip("own-pair-blocks", seat=3), "track", "track-passing"),
        ({}, Slip("counts-the-skipped-square"), "lane", "turn-off"),
        ({}, Slip("counts-the-skipped-square", 1, 48, 5), "lane", "turn-off"),
        ({}, Slip("captures-on-the-skipped-square", seat=3), "capture", "capture"),
        ({}, Slip("any-roll-gets-home", 1, 54, 5), "lane", "overshoot"),
        ({}, Slip("home-holds-one", seat=3), "lane", ""),
        ({}, Slip("column-holds-one", 1, 52, 2), "lane", "lane-stacking"),
        (APP, Slip("star-is-not-safe", 3, 17, 4), "capture", "safe-cells"),
        (APP, Slip("no-roll-for-home", 1, 53, 3), "turn", "goal-bonus"),
        (APP, Slip("roll-for-the-column"), "turn", ""),
    ],
    ids=str,
)
def test_a_ludo_fault_is_caught_and_named(switches, slip, kind, topic):
    result = check_engine(Ludo(slip, **switches), "ludo", seats=(1, 3), budget=24_000)
    assert [(f.blame.kind, f.blame.topic) for f in result.failures] == [(kind, topic)], (
        result.summary
    )
    assert result.failures[0].shared.get("seat") == slip.seat


@slow
def test_a_safe_square_that_the_board_lacks_is_named_as_a_mark():
    result = check_engine(
        Ludo(Slip("safe-one-square-on"), **APP), "ludo", seats=(1, 3), budget=24_000
    )
    assert [failure.board for failure in result.failures] == [{"marks": {"safe": [0, 8, 9]}}]


@slow
@pytest.mark.parametrize("wrap", [lambda it: it, Replayed])
def test_ludos_cases_would_show_each_of_its_slips_for_every_seat(wrap):
    kinds = ("passes-a-blockade", "enters-onto-a-blockade", "star-is-not-safe", "home-holds-one")
    kinds += ("counts-the-skipped-square", "captures-on-the-skipped-square", "no-roll-for-home")
    switches = {"safe": "stars", "home_roll": True}
    faulty, shown = {kind: Ludo(Slip(kind), **switches) for kind in kinds}, set()

    class Watched(Ludo):
        def board(self, *size, **features):
            for engine in faulty.values():
                engine.board(*size, **features)
            return len(size[3]) == 2 and super().board(*size, **features)

        def outcomes(self, position, roll):
            right, seat = super().outcomes(position, roll), self.seats[position["turn"]]
            waiting = [kind for kind in kinds if (kind, seat) not in shown]
            shown.update((k, seat) for k in waiting if faulty[k].outcomes(position, roll) != right)
            return right

    result = check_engine(wrap(Watched(**switches)), "ludo", pieces=2, budget=40_000)
    assert result.verdict == "pass", result.summary
    assert shown == {(kind, seat) for kind in kinds for seat in range(4)}


@slow
@pytest.mark.parametrize(("zones", "seed"), [({"yard", "home"}, 0), ({"column", "yard"}, 3)])
def test_a_small_budget_asks_a_counter_wherever_the_tokens_stand(zones, seed):
    class CountsTheThirdSix(Ludo):
        def outcomes(self, position, roll):
            edges, own = (0, self.column, self.home), position["pieces"][position["turn"]]
            held = {("yard", "track", "column", "home")[bisect(edges, at)] for at in own}
            if position.get("streak") == 2 and held == zones:
                position = {**position, "streak": 1}
            return super().outcomes(position, roll)

    engine = CountsTheThirdSix(three_sixes=True)
    result = check_engine(engine, "ludo", seats=(0, 2), budget=3000, seed=seed)
    assert [it.exhibit.position.memory.streak for it in result.failures] == [2]


@slow
def test_two_colours_on_a_safe_cell_are_no_blockade():
    engine = Ludo(Slip("two-colours-block", seat=1), safe="stars")
    (failure,) = check_engine(engine, "ludo", seats=(0, 1, 2)).failures
    assert "is legal, but is not offered" in failure.blame.problem


def test_an_engine_with_the_first_four_arguments_still_plays_a_marked_board():
    class Released(Engine):
        def board(self, track, lane, pieces, seats):
            return super().board(track, lane, pieces, seats)

    size = {**TINY, "marks": {"safe": [1]}, "die": 6}
    assert check_engine(Released("trouble"), "trouble", budget=1, **size).verdict == "pass"


@pytest.mark.parametrize(
    "size",
    [
        {"corners": 3, "track": 12, "die": 8},
        pytest.param({"corners": 6, "track": 18, "seats": (0, 1, 2, 3, 4, 5)}, marks=slow),
        pytest.param({"corners": 2, "track": 10, "die": 12}, marks=slow),
    ],
    ids=str,
)
def test_other_corners_and_dice(size):
    told = []

    class Told(Engine):
        def board(self, *usual, **features):
            told.append(features)
            return super().board(*usual, **features)

    result = check_engine(Told("trouble"), "trouble", lane=2, pieces=2, budget=4000, **size)
    assert result.verdict == "pass", result.summary
    assert told[0] == {key: size[key] for key in ("corners", "die") if key in size}
    faulty = Engine("trouble", slip=Slip("no-capture", seat=size["corners"] - 1))
    result = check_engine(faulty, "trouble", lane=2, pieces=2, budget=4000, **size)
    assert result.failures[0].shared == {"seat": size["corners"] - 1}


def test_vectors_and_logs_carry_the_board(verify):
    flags = "--ruleset trouble --corners 3 --track 12 --die 8 --mark safe=1"
    row = json.loads(verify(f"vectors {flags} --players 2 --count 1").out)
    assert row["board"].items() >= {"corners": 3, "die": 8, "marks": {"safe": [1]}}.items()
    game = setup_of("trouble", corners=3, track=12, die=8).game()
    replay = wander(game, Random(1), 60)
    lines = [
        {"board": {**row["board"], "seats": game.board.seats}},
        *(s.to_json() for s in replay.steps),
    ]
    Path("log").write_text("\n".join(map(json.dumps, lines)))
    assert max(step.pop for step in replay.steps) == 8
    assert verify("log --ruleset trouble log").status == 0
    assert "contradicts --die 7" in verify("log --ruleset trouble --die 7 log").err


def test_a_replay_engine_that_opens_with_a_piece_out():
    size = {**SMALL, "budget": 7000}
    engine = Replayed(Engine("trouble"), out=1)
    result = check_engine(engine, "trouble", readings={"opening": "one-out"}, **size)
    assert result.verdict == "pass", result.summary
    assert result.sweep["covered"] > 0.9 * result.sweep["planned"]
    (failure,) = check_engine(engine, "trouble", **{**size, "budget": 1}).failures
    assert failure.follows == ("opening", "one-out")


@slow
@pytest.mark.parametrize("seats", [(0, 2), (0, 1, 2, 3)], ids=str)
def test_the_sweep_is_reached_where_every_turn_moves_a_piece(seats):
    setup = setup_of("maedn-schmidt")
    sweep = Sweep(setup.size.resized(seats=seats), setup.readings, seed=0)
    assert sum(sweep.position_for(index) is not None for index in range(400)) > 380


@slow
def test_the_served_model_plays_another_board(verify):
    flags = "--ruleset ludo --corners 3 --track 18 --lane 2 --pieces 2 --mark safe=0,2"
    served = *VERIFY, "serve", "--ruleset", "ludo", "--reading", "safe-cells=shared-marks"
    run = verify(f"engine {flags} --budget 6000 --json --", *served)
    assert (run.status, run.json["readings"]["safe-cells"]) == (0, ["shared-marks"])


@pytest.mark.parametrize(
    "path",
    [pytest.param(p, id=p.stem, marks=[] if p.stem == "one-extra" else slow) for p in HOUSE_RULES],
)
def test_a_rulesets_own_rule_is_gated_like_any_other(path):
    options = {**SMALL, "pieces": 3, "budget": 1}
    setup = setup_of(path)
    rule, *_ = dict(setup.rules.additions.questions)
    following = check_engine(Replayed(ModelEngine(setup)), path, **options)
    # These two rules can leave every piece stuck, for which the gate fails even a true engine.
    can_jam = path.stem in ("capture-to-finish", "one-enters-others")
    assert (following.failures, following.readings[rule]) == ((), ("on",)), following.summary
    verdicts = following.verdict, following.can_finish.verdict
    assert verdicts == (("fail", "refuted") if can_jam else ("pass", "proved"))
    (failure,) = check_engine(Engine("trouble"), path, **options).failures
    assert failure.follows == (rule, "off")


@pytest.mark.parametrize("ruleset", ["ludo", "maedn-schmidt", *HOUSE_RULES], ids=str)
def test_no_rule_tells_one_seat_from_another(ruleset):
    """The gate plans from one chair, and plays at every place that looks the same."""
    rules = load_ruleset(ruleset)
    game = rules.game(rules.board.resized(seats=(3, 1, 2)))
    for position, pop in wander(game, Random(0), 400).steps[::10]:
        turn = position.turn
        turned = explain(seen_by(game.board, turn), game.readings, renumbered(position, turn), pop)
        assert {renumbered(p.outcome, -turn) for p in turned.plays} == {
            *game.successors(position, pop)
        }


def test_an_unmodelled_clause_is_a_warning(verify):
    clause = '[[clauses]]\nid = "H1"\nsays = "Sing."\n'
    Path("r.toml").write_text(f'format = 2\nname = "r"\nextends = "trouble"\n{clause}')
    flags = f"engine --ruleset r.toml {ON_TINY} {QUICK} --strict --json --"
    run = verify(flags, sys.executable, EXAMPLES / "python_engine.py", "trouble")
    assert (run.status, run.json["not_modelled"]) == (1, ["H1"])
    assert "without H1" in run.json["warnings"][0]
