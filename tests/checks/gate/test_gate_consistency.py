"""An engine with state that it should not have is called inconsistent, and reruns show it."""

import subprocess
import sys
from pathlib import Path

import pytest
from gate_support import ON_TINY, PYTHON_ENGINE, QUICK, TINY, TROUBLEMAKER, ZOO, printed_commands
from zoo import (
    Engine,
    KeepsItsCount,
    Leaky,
    NeverMovesOn,
    OnceWrong,
    PlaysItsFirstEntry,
    SkipsTheLastWinner,
)

from popcheck.checks import check_engine
from popcheck.checks.gate.cases import campaign, copies

slow = pytest.mark.slow
GATE = f"engine --ruleset trouble {ON_TINY} {QUICK}"
THIRD_SIX = {"third-face": "forfeit"}


@pytest.mark.parametrize(
    ("engine", "readings", "words"),
    [
        (SkipsTheLastWinner(Engine("trouble")), {}, "two different answers"),
        (KeepsItsCount(Engine("trouble", THIRD_SIX)), THIRD_SIX, "two different answers"),
        (Leaky("trouble"), {}, "two different answers"),
        pytest.param(OnceWrong("trouble"), {}, "two different answers", marks=slow),
        (PlaysItsFirstEntry(Engine("trouble")), {}, "`choose` does not play"),
        (NeverMovesOn(Engine("trouble")), {}, "`choose` does not play"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_state_is_not_taken_for_a_rule(engine, readings, words):
    result = check_engine(engine, "trouble", budget=1, readings=readings, **TINY)
    (failure,) = result.failures
    assert (result.verdict, failure.blame.kind, failure.blame.topic) == ("fail", "inconsistent", "")
    assert words in failure.blame.problem
    assert failure.other.got != failure.exhibit.got or "choose" in words
    assert "it also said" in result.summary
    assert not any(result.readings.values())


@pytest.mark.parametrize(
    "engine",
    [
        (*ZOO, "trouble", "Leaky"),
        pytest.param((*ZOO, "trouble", "OnceWrong"), marks=slow),
        pytest.param((*ZOO, "trouble", "Engine,SkipsTheLastWinner"), marks=slow),
        pytest.param((*ZOO, "trouble", "Engine,PlaysItsFirstEntry"), marks=slow),
        pytest.param((*TROUBLEMAKER, "twice"), marks=slow),
    ],
    ids=lambda engine: engine[-1],
)
def test_the_rerun_of_an_inconsistency_shows_it(verify, engine):
    run = verify(f"{GATE} --", *engine)
    assert (run.status, "Also said" in run.out) == (1, True)
    (rerun,) = printed_commands(run, "Rerun:")
    again = verify("engine --json", *rerun[1:])
    assert [failure["kind"] for failure in again.json["failures"]] == ["inconsistent"]
    assert again.json["failures"][0]["other"]["got"] != again.json["failures"][0]["got"]


@slow
def test_no_rerun_is_promised_for_an_engine_that_errs_by_chance(verify):
    (failure,) = verify(f"{GATE} --json --", *TROUBLEMAKER, "random").json["failures"]
    assert (failure["kind"], failure["rerun"]) == ("inconsistent", None)


def test_a_crash_that_one_case_does_not_cause_has_no_rerun(verify):
    assert verify(f"{GATE} --json --", *TROUBLEMAKER, "worn-out").json["error"]["rerun"] is None


@slow
@pytest.mark.parametrize("engine", ["Engine", "Engine,Replayed"])
def test_any_number_of_jobs_gives_the_same_result(verify, engine, monkeypatch):
    monkeypatch.setattr(campaign, "DEFAULT_BUDGET", 1)
    unpacked, helped = copies._unpacked, []
    monkeypatch.setattr(copies, "_unpacked", lambda packed: helped.append(1) or unpacked(packed))
    flags = "engine --ruleset trouble --track 12 --lane 2 --pieces 2 --json --jobs"
    faulty = (*ZOO, "trouble", engine, "no-capture:seat=1:origin=5:pop=4")
    alone = verify(f"{flags} 1 --", *faulty).json
    assert (alone["verdict"], helped) == ("fail", [])
    assert verify(f"{flags} 3 --", *faulty).json == alone
    assert helped


@slow
@pytest.mark.parametrize(("jobs", "starts"), [(1, 1), (2, 2)])
def test_an_engine_that_cannot_run_twice_passes(verify, jobs, starts, monkeypatch):
    monkeypatch.setattr(campaign, "DEFAULT_BUDGET", 1)
    flags = f"engine --ruleset trouble --seats 0,1 --jobs {jobs} --strict --"
    assert verify(flags, *TROUBLEMAKER, "one-copy", "starts").status == 0
    assert len(Path("starts").read_text()) == starts


@slow
def test_the_cases_do_not_depend_on_what_else_is_imported(tmp_path):
    (tmp_path / "numbers_of_mine.py").write_text(f"NUMBERS = {[*range(3, 200, 7)]}\n")
    script = """
import sys
from popcheck.checks import check_engine
result = check_engine(sys.argv[1:], "pressman", seats=(0, 2), budget=26_000, track=12)
print(result.sources["hypothesis"] > 0, result.coverage)
"""
    plain, other = (
        subprocess.check_output(
            [sys.executable, "-c", first + script, *PYTHON_ENGINE], cwd=tmp_path
        )
        for first in ("", "import numbers_of_mine")
    )
    assert plain == other
    assert plain.startswith(b"True")
