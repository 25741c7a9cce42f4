"""A command that is stopped reports all that it had decided, and names what it had not."""

import json
import threading
import time
from itertools import count
from pathlib import Path

import pytest

from popcheck.checks import all_checks, limits
from popcheck.checks.ambiguity import assessment, designs, difference, effects
from popcheck.checks.explore import seatings, symbolic
from popcheck.checks.invariants import fuzz
from popcheck.checks.invariants.prove import Prover
from popcheck.checks.limits import Clock
from popcheck.checks.results import LimitError
from popcheck.cli import interruption

SMALL = "--ruleset trouble --track 8 --lane 2 --pieces 2"
BARE = f"{SMALL} --games 50 --jobs 1 --out out"


def spin(*_, **__):
    """Work that never looks at a clock."""
    for _ in count():
        pass


@pytest.fixture
def ctrl_c(monkeypatch):
    monkeypatch.setattr(interruption, "_stop_requested", threading.Event())
    return lambda *_, **__: interruption._interrupt()


def verdicts(document):
    return {name: it["verdict"] for name, it in document["properties"].items()}


def report():
    return json.loads(Path("out/report.json").read_text())


def test_the_edits_and_a_report_come_before_any_check(verify, monkeypatch, ctrl_c):
    seen = []

    def first_check(*_):
        seen.append((report(), Path("out/report.md").read_text()))
        ctrl_c()

    monkeypatch.setattr(all_checks, "_decide", first_check)
    run = verify("--ruleset fundex --jobs 1 --out out")
    ((document, memo),) = seen
    assert set(verdicts(document).values()) == {"unknown"}
    assert document["edits"][0]["kind"] == "contradiction"
    assert "the proofs" in document["unfinished"]
    assert "Provisional: it is not yet known whether the game works" in memo
    assert "harmless" not in {it["harm"] for it in document["ambiguities"]}
    assert run.status == 130
    assert run.err.index("- Contradiction") < run.err.index("Wrote a provisional")


def test_one_seating_does_not_prove_liveness_for_the_rest(verify, monkeypatch, ctrl_c):
    monkeypatch.setattr(all_checks, "argue_if_quick", ctrl_c)
    assert verify(BARE).status == 130
    assert report()["explorations"][0]["properties"]["can-finish"]["verdict"] == "proved"
    assert verdicts(report())["can-finish"] == "unknown"


def test_ctrl_c_keeps_each_proof_that_has_ended(verify, monkeypatch, ctrl_c):
    prove = Prover.prove
    monkeypatch.setattr(
        Prover, "prove", lambda it, name: ctrl_c() if name == "turn-order" else prove(it, name)
    )
    for run in (verify(f"{BARE} --players 2 --json"), verify(f"prove {SMALL} --players 2 --json")):
        found = verdicts(run.json)
        assert (run.status, found["no-own-stacking"], found["turn-order"]) == (
            130,
            "proved",
            "unknown",
        )
    assert verdicts(report())["can-finish"] == "proved"
    assert "Not finished when this was written: the proofs" in Path("out/report.html").read_text()


def test_explore_keeps_the_seatings_that_it_has_finished(verify, monkeypatch, ctrl_c):
    explore = seatings._with_graph
    monkeypatch.setattr(
        seatings,
        "_with_graph",
        lambda game, *more: ctrl_c() if game.board.players > 2 else explore(game, *more),
    )
    run = verify("explore --ruleset trouble --track 8 --lane 1 --pieces 1 --all-readings --json")
    assert [it["complete"] for it in run.json["seatings"]] == [True, False, False]
    assert run.status == 130


def interrupt_call(monkeypatch, owner, name, number, ctrl_c):
    usual, calls = getattr(owner, name), count(1)
    monkeypatch.setattr(
        owner, name, lambda *it, **more: ctrl_c() if next(calls) == number else usual(*it, **more)
    )


def test_fuzz_keeps_its_steps_and_does_not_pass(verify, monkeypatch, ctrl_c):
    monkeypatch.setattr(fuzz, "_STEPS_KEPT", 0)
    interrupt_call(monkeypatch, fuzz, "compare_game", 41, ctrl_c)
    run = verify(f"fuzz {SMALL} --json")
    assert (run.status, run.json["steps"], run.json["unfinished"]) == (130, 40, ["the fuzzing"])


def test_fuzz_keeps_a_fault_that_it_had_not_yet_shrunk(verify, monkeypatch, ctrl_c):
    monkeypatch.setattr(fuzz, "_FaultError", type("Stop", (Exception,), {"__init__": ctrl_c}))
    run = verify(f"fuzz {SMALL} --players 2 --reading own-landing=stack --json")
    assert (run.json["unfinished"], verdicts(run.json)["no-own-stacking"]) == (
        ["the fuzzing"],
        "refuted",
    )


def test_simulate_keeps_the_seatings_that_it_has_played(verify, monkeypatch, ctrl_c):
    interrupt_call(monkeypatch, effects, "Simulator", 2, ctrl_c)
    run = verify("simulate --ruleset fundex --track 8 --lane 2 --pieces 2 --games 50 --json")
    assert {it["players"] for it in run.json["baselines"] + run.json["effects"]} == {2}
    assert run.json["unfinished"][:2] == ["games of 3 players", "games of 4 players"]
    assert "games in which stack-capture arises" in run.json["unfinished"]
    assert "stack-capture" not in {it["question"] for it in run.json["effects"]}


def test_simulate_keeps_the_designs_that_it_has_played(verify, monkeypatch, ctrl_c):
    interrupt_call(monkeypatch, designs, "_measured", 2, ctrl_c)
    run = verify("simulate --ruleset trouble --players 2 --lane 2 --pieces 2 --track 8,12 --json")
    assert [it["track"] for it in run.json["designs"]] == [8]
    assert (run.status, run.json["unfinished"]) == (130, ["2 players on 12"])


def test_diff_keeps_its_witnesses(verify, monkeypatch, ctrl_c):
    interrupt_call(monkeypatch, difference, "examine", 3, ctrl_c)
    run = verify("diff pressman fundex --track 8 --lane 2 --pieces 2 --players 2 --json")
    assert (run.status, run.json["renaming"]["verdict"]) == (130, "unknown")
    found = [it["differ"] for each in run.json["differences"] for it in each["comparisons"]]
    assert (found[0], found[-1]) == ("always", "unknown")


@pytest.mark.parametrize(
    ("words", "module", "name"),
    [
        (BARE, all_checks, "_decide"),
        (f"ambiguities {SMALL} --jobs 1", assessment, "proofs_so_far"),
        (f"prove {SMALL}", Prover, "prove"),
        (f"explore {SMALL}", seatings, "_with_graph"),
    ],
)
@pytest.mark.mostly_slow
def test_the_deadline_gives_a_report_without_verdicts(verify, monkeypatch, words, module, name):
    monkeypatch.setattr(module, name, spin)
    monkeypatch.setattr("popcheck.cli.deadline._SECONDS_OF_GRACE", 60)
    monkeypatch.setattr("popcheck.cli.deadline._SHARE_TO_REPORT", 0)
    run = verify(f"{words} --deadline 1.5 --json")
    assert run.status == 3
    assert "the --deadline of 1.5 s ran out" in run.err
    assert '"verdict": "proved"' not in run.out


@pytest.mark.parametrize("command", ["", "prove", "explore", "fuzz", "simulate", "ambiguities"])
def test_the_deadline_bounds_the_set_up_too(verify, monkeypatch, command):
    monkeypatch.setattr("popcheck.spec.load_ruleset", spin)
    run = verify(f"{command} --ruleset fundex --deadline 0.05")
    assert (run.status, run.err) == (3, "No verdict: the --deadline of 0.05 s ran out\n")


def test_a_time_limit_ends_work_that_never_ticks(verify, monkeypatch):
    monkeypatch.setattr(symbolic, "check_game", spin)
    largest = "--track 198 --corners 6 --die 12 --pieces 8 --lane 12"
    run = verify(f"explore --ruleset fundex {largest} --time-limit 0.1 --all-readings --json")
    assert run.status == 3
    assert "time limit of 0.1 s" in run.json["stopped_by"]
    assert {v for it in run.json["seatings"] for v in verdicts(it).values()} == {"unknown"}


def test_a_clock_gives_the_result_of_work_that_ends_in_time_and_leaves_no_thread():
    threads = set(threading.enumerate())
    assert Clock(60).enforce(lambda: 7) == 7
    with pytest.raises(LimitError, match=r"0\.01 s"):
        Clock(0.01).enforce(lambda: Clock(60).enforce(spin))
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)
        assert not thread.is_alive()


def test_stopping_a_thread_stops_the_work_that_it_left_running():
    def work():
        with pytest.raises(limits._Overdue):
            spin()

    spinning = threading.Thread(target=work, daemon=True)
    outer = threading.Thread(target=spinning.start)
    limits._inner_threads[outer] = spinning
    outer.start()
    outer.join()
    time.sleep(0.05)
    limits._stop(outer)
    assert not spinning.is_alive()


def test_a_clock_does_not_wait_for_a_call_that_cannot_be_interrupted():
    released = threading.Lock()
    with released, pytest.raises(LimitError):
        Clock(0.01).enforce(released.acquire)
