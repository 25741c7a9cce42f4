"""The gate does not stop at the first difference, and says what it found if it is stopped."""

import json
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import house_engine
import pytest
from gate_support import EXAMPLES, ON_SMALL, PYTHON_ENGINE, SMALL, TROUBLE, TROUBLEMAKER, ZOO
from support import VERIFY
from zoo import YARD, Engine, Replayed, Slip

from popcheck.checks import check_engine
from popcheck.checks.gate.cases import campaign, pairwise
from popcheck.checks.gate.cases.shards import ShardResult
from popcheck.checks.gate.cases.sweep import Sweep
from popcheck.checks.gate.skips import Steering
from popcheck.model import Game

FOR_THREE = {**SMALL, "seats": (0, 1, 3)}
BUGS = [Slip("one-too-far", origin=3, pop=2), Slip("cut-short")]


class OddFirstRound(Replayed):
    """In a player's first turn, a 6 earns no extra pop, and any other pop gets a second try."""

    def reset(self):
        self.turns, self.tried = 0, False
        return super().reset()

    def outcomes(self, pop):
        listed, me = super().outcomes(pop), self._position["turn"]
        players = len(self._position["pieces"])
        for shown, kept in zip(listed, self._lists[pop], strict=True):
            if self.turns < players:
                shown["turn"] = kept["turn"] = (me + (pop == 6 or self.tried)) % players
        return listed

    def choose(self, pop, index):
        me = self._position["turn"]
        super().choose(pop, index)
        self.tried = self._position["turn"] == me
        self.turns += not self.tried


def kinds(result):
    return {failure.blame.kind for failure in result.failures}


def test_a_first_round_rule_hides_no_bug():
    result = check_engine(
        OddFirstRound(Engine("trouble", slip=BUGS)), "trouble", **SMALL, budget=8000
    )
    assert kinds(result) == {"turn", "track", "lane"}, result.summary
    assert result.sweep["covered"] > 0.8 * result.sweep["planned"]


def test_a_skipped_first_round_is_played_through_and_not_judged():
    options = {**SMALL, "skip": "all(piece.waiting for piece in mine)", "budget": 8000}
    wrong = check_engine(OddFirstRound(Engine("trouble", slip=BUGS)), "trouble", **options)
    assert kinds(wrong) == {"track", "lane"}, wrong.summary
    right = check_engine(OddFirstRound(Engine("trouble")), "trouble", **options)
    assert (right.verdict, right.failures) == ("unknown", ())


class CountsTheThirdSix(Engine):
    """It does so only for a player who has a piece home and none under way."""

    def outcomes(self, position, pop):
        out = [at for at in position["pieces"][position["turn"]] if at != YARD]
        if position.get("streak") == 2 and out and min(out) == self.last:
            position = {**position, "streak": 1}
        return super().outcomes(position, pop)


@pytest.fixture
def only_the_sweep(monkeypatch):
    usual = campaign.Campaign.stages

    def stages(*arguments):
        return [stage for stage in usual(*arguments) if stage[0] == "sweep"]

    monkeypatch.setattr(campaign.Campaign, "stages", stages)
    monkeypatch.setattr(campaign, "DEFAULT_BUDGET", 8000)


@pytest.mark.parametrize("mode", [lambda engine: engine, Replayed], ids=["position", "replay"])
def test_the_sweep_sets_the_counters_of_a_turn(mode, only_the_sweep):
    readings = {"third-face": "forfeit"}
    engine = mode(CountsTheThirdSix("trouble", readings))
    result = check_engine(engine, "trouble", readings=readings, **SMALL)
    assert [failure.exhibit.position.memory.streak for failure in result.failures] == [2]


def test_the_sweep_is_shared_among_the_turn_orders(only_the_sweep):
    class WrongInOneOrder(Engine):
        def slips(self, kind, origin=None, victim=None):
            return (kind, list(self.seats), self.pop) == ("no-capture", [2, 0], 3)

    engine = WrongInOneOrder("trouble", only_seats=[(0, 2), (2, 0)])
    (failure,) = check_engine(engine, "trouble", track=16, lane=3, pieces=2).failures
    assert (failure.blame.kind, failure.exhibit.game.board.seats) == ("capture", (2, 0))


@pytest.mark.slow
def test_a_fault_of_the_crowded_middle_game_is_caught(monkeypatch):
    monkeypatch.setattr(campaign.Campaign, "_sweep", lambda _: None)

    class WrongInACrowd(Engine):
        def outcomes(self, position, pop):
            right = super().outcomes(position, pop)
            out = [sum(0 <= at < 28 for at in own) for own in position["pieces"]]
            is_met = (position["turn"], pop, out[1], out[0] + out[2]) == (1, 5, 2, 5)
            return [{**it, "turn": 1} for it in right] if is_met else right

    result = check_engine(WrongInACrowd("trouble"), "trouble", seats=(0, 1, 3))
    assert [failure.blame.kind for failure in result.failures] == ["turn"]


def test_pairwise_samples_hold_every_pair_that_their_games_met_and_can_be_played(monkeypatch):
    game = Game(
        TROUBLE.size.resized(seats=(0, 2)), TROUBLE.readings.replace({"third-face": "forfeit"})
    )
    played, usual = [], pairwise.wander
    monkeypatch.setattr(pairwise, "wander", lambda *it: played.append(usual(*it)) or played[-1])
    samples = pairwise.pairwise_samples([(game.board, game)], 5000, Random(0))

    def pairs(positions):
        return {
            (it.turn, it.memory, tuple(p for p in it.pieces[it.turn] if p >= game.lane_start), at)
            for it in positions
            for at in it.pieces[it.turn]
            if YARD < at < game.lane_start
        }

    met = [step.position for replay in played for step in replay.steps]
    assert pairs(it.position for it in samples) == pairs(met)
    assert len(samples) < len(met) / 2
    assert max(len(it.lead_in) for it in samples) == 2
    for _, lead_in, position in samples:
        way = [*(step.position for step in lead_in), position]
        assert game.is_fresh(way[0].memory)
        assert all(
            after in game.successors(*it) for it, after in zip(lead_in, way[1:], strict=True)
        )


def test_the_search_for_routes_gives_up_where_the_skips_leave_none(monkeypatch):
    tried = Counter()

    def is_skipped(position, pop):
        tried[pop] += 1
        return pop == 6

    monkeypatch.setattr(Steering, "test_on", lambda *_: is_skipped)
    board = TROUBLE.size.resized(seats=(0, 2))
    sweep = Sweep(board, TROUBLE.readings, 0, Steering(pops=frozenset([6, 7])))
    assert sum(map(bool, map(sweep.position_for, range(len(sweep.scenarios))))) <= 1
    assert 0 < tried.total() < 40 * len(sweep.scenarios)


@pytest.mark.parametrize("mode", [lambda it: it, house_engine.Played], ids=["position", "replay"])
def test_with_bonus_moves_a_large_sweep_is_sampled_and_says_so(mode, only_the_sweep, monkeypatch):
    monkeypatch.setattr(campaign, "WORK_ON_DEAR_ROUTES", 40 * 15**2)
    monkeypatch.setattr(campaign, "DEFAULT_BUDGET", 1)
    engine = mode(house_engine.Engine("ten-for-a-capture"))
    result = check_engine(engine, EXAMPLES / "house-rules" / "ten-for-a-capture.toml", **SMALL)
    assert 30 < result.sweep["covered"] <= 40
    assert f"the budget left out {result.sweep['planned'] - 40:,}" in result.summary


def capture_to_finish(forgets):
    engine = house_engine.Engine("capture-to-finish", forgets)
    return check_engine(engine, EXAMPLES / "house-rules" / "capture-to-finish.toml", **SMALL)


@pytest.mark.slow
def test_the_sweep_sets_lasting_variables(only_the_sweep):
    result = capture_to_finish(lambda it, origin: (origin, sum(it.values)) == (11, 1))
    assert result.sweep["unproved"] < 0.1 * result.sweep["planned"]
    assert "lane" in kinds(result)


def test_a_variable_that_is_not_set_is_followed_up_until_it_shows(only_the_sweep):
    result = capture_to_finish(lambda it, origin: (origin, it.pop) == (2, 5))
    assert "lane" in kinds(result)


class Saving(house_engine.Played):
    """With `loses`, a load shows the right position, but hands the turn on."""

    def __init__(self, can, loses=False):
        super().__init__(house_engine.Engine("", can=can))
        self.loses, self.steps = loses, 0

    def choose(self, pop, index):
        self.steps += 1
        super().choose(pop, index)

    def save(self):
        return self._position

    def load(self, saved):
        self._position = saved
        if self.loses:
            self._position = {**saved, "turn": (saved["turn"] + 1) % len(saved["pieces"])}
        return saved


@pytest.fixture
def no_sitting(monkeypatch):
    monkeypatch.setattr("popcheck.checks.gate.run.Sitting.examine", lambda *_: None)


@pytest.mark.slow
def test_saves_shorten_the_routes_of_the_sweep(only_the_sweep, no_sitting):
    plain, saving = Saving(["places"]), Saving(["places", "save"])
    results = [check_engine(it, "trouble", **FOR_THREE) for it in (plain, saving)]
    assert [result.verdict for result in results] == ["pass", "pass"]
    assert results[0].sweep == results[1].sweep
    assert saving.steps < 0.9 * plain.steps


def test_an_answer_that_a_load_makes_wrong_is_blamed_on_the_save(only_the_sweep, no_sitting):
    result = check_engine(Saving(["places", "save"], loses=True), "trouble", **FOR_THREE)
    assert (result.verdict, kinds(result)) == ("fail", {"save"})


@pytest.mark.parametrize(("slips", "verdict"), [([], "unknown"), (BUGS[1:], "fail")])
@pytest.mark.parametrize("twice", [False, True])
def test_an_interrupted_run_reports_what_it_found(verify, monkeypatch, slips, verdict, twice):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(campaign.Campaign, "_sweep", interrupt)
    monkeypatch.setattr(campaign.Campaign, "wind_up", interrupt if twice else lambda _: None)
    flags = f"--ruleset trouble {ON_SMALL} --seats 0,2 --budget 1 --lock gate.lock --update-lock"
    engine = [*ZOO, "trouble", "Engine", *(slip.kind for slip in slips)]
    result = verify(f"engine {flags} --json --junit gate.xml --", *engine).json
    assert (result["verdict"], len(result["failures"])) == (verdict, len(slips))
    assert "the run was interrupted" in result["reason"]
    assert result["cases"] > 500
    assert ElementTree.parse("gate.xml").find(".//failure" if slips else ".//error") is not None
    assert not Path("gate.lock").exists()


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        ("cases.copies.run_shard", "the run was interrupted, which"),
        ("run.finishable", "the budget"),
    ],
)
def test_what_the_sweep_left_out_is_put_down_to_its_cause(verify, monkeypatch, stage, cause):
    def interrupt(*arguments):
        if isinstance(arguments[-1], ShardResult):
            arguments[-1].tally["planned"] = 50
        raise KeyboardInterrupt

    monkeypatch.setattr(f"popcheck.checks.gate.{stage}", interrupt)
    flags = f"--ruleset trouble {ON_SMALL} --seats 0,2 --budget 1"
    run = verify(f"engine {flags} --", *PYTHON_ENGINE, "trouble")
    assert f"situations; {cause} left out" in " ".join(run.out.split())


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
def test_a_signal_still_gets_a_report(tmp_path):
    command = [*VERIFY, "engine", "--ruleset", "pressman", "--json", "--jobs", "1", *PYTHON_ENGINE]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stderr.readline()
        process.terminate()
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["verdict"]) == (130, "unknown")
    assert "Traceback" not in err


def test_a_deadline_ends_the_wait_for_an_engine(verify):
    run = verify(
        "engine --ruleset trouble --jobs 1 --deadline 2 --timeout 600 --", *TROUBLEMAKER, "hang"
    )
    assert run.status == 3
    assert "deadline" in run.out + run.err


def test_a_deadline_ends_the_loading_of_the_rules(verify, monkeypatch):
    def load_for_long(**_):
        for _ in range(600):
            time.sleep(0.05)

    monkeypatch.setattr("popcheck.cli.engine_run.setup_from", load_for_long)
    run = verify("engine --ruleset trouble --deadline 0.1 --junit gate.xml --", *PYTHON_ENGINE)
    assert (run.status, "raise --deadline" in run.err) == (3, True)
    assert "--deadline" in ElementTree.parse("gate.xml").find(".//error").get("message")


@pytest.mark.parametrize(
    "words",
    [
        "engine --junit gate.xml --budget 0",
        "engine --no-such-flag --junit=gate.xml",
        "--no-such-flag engine --junit gate.xml",
    ],
)
def test_a_bad_flag_leaves_no_earlier_pass(verify, words):
    case = "engine --ruleset trouble --junit gate.xml --position 0:y,y,y,y/y,y,y,y --pop 2 --"
    assert verify(case, *PYTHON_ENGINE).status == 0
    assert verify("engine --junit gate.xml --help").status == 0
    assert ElementTree.parse("gate.xml").getroot().get("errors") == "0"
    assert verify(f"{words} --", *PYTHON_ENGINE).status == 2
    assert ElementTree.parse("gate.xml").getroot().get("errors") == "1"
