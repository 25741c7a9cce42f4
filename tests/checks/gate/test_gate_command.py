"""`verify engine`: the example engines, the outputs, the rerun command and the lock file."""

import errno
import os
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gate_support import EXAMPLES, ON_SMALL, PYTHON_ENGINE, QUICK, SAMPLES, TROUBLEMAKER, ZOO
from hypothesis import given
from hypothesis import strategies as st
from support import require

from popcheck.checks.gate.judge.formulas import rules_in_play
from popcheck.checks.gate.lock import Lock, write_lock
from popcheck.checks.solver.smt import Solver
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import QUESTIONS, InputError
from popcheck.model.rules.readings import only
from popcheck.spec import load_ruleset
from popcheck.spec.setup import Setup

OPENSPIEL = (sys.executable, EXAMPLES / "openspiel_adapter.py")
GATE = f"engine --ruleset trouble {QUICK}"
LOCK = 'format = 1\nruleset = "trouble"\n[readings]\nlane-jump = "barred"\n'


def locked_readings(path, setup):
    lock = Lock.read(path)
    return dict(lock.allowed(lock.applied_to(setup)))


@pytest.mark.slow
def test_the_python_example_passes_at_the_default_budget(verify):
    run = verify("engine --ruleset pressman --json --", *PYTHON_ENGINE)
    result, defaults = run.json, load_ruleset("pressman").defaults
    assert (run.status, result["verdict"]) == (0, "pass")
    assert result["cases"] >= 100_000
    assert result["readings"] == {question: [defaults[question]] for question in QUESTIONS}
    assert len(result["seatings"]) == 28
    assert min(result["coverage"].values()) > 500
    sweep = result["sweep"]
    assert sweep["covered"] == sweep["planned"] > 40_000
    assert result["reason"] == "one combination of readings explains every answer"
    assert result["sources"]["hypothesis"] > 0
    assert not list(Path().iterdir())


@pytest.mark.parametrize("flags", [[], pytest.param(["--pick"], marks=pytest.mark.slow)])
@pytest.mark.slow
def test_the_javascript_example_passes(verify, flags):
    require(shutil.which("node"), "node")
    gate = f"engine --ruleset fundex {QUICK} --json -- node"
    run = verify(gate, EXAMPLES / "js_engine.js", *flags)
    assert run.status == 0
    assert run.json["readings"]["lane-move"] == ["allowed"]
    assert run.json["readings"]["bonus"] == ["face", "face-if-moved"]
    assert run.json["combination"]["bonus"] in run.json["readings"]["bonus"]


@pytest.mark.parametrize(("lane_move", "can_be_lost"), [("allowed", False), ("frozen", True)])
def test_only_a_frozen_lane_can_waste_a_1_and_so_tell_the_bonuses_apart(lane_move, can_be_lost):
    game = load_ruleset("fundex").game(readings={"lane-move": lane_move})
    frame = SymbolicStep(game.board, only(game.readings), turn=None)
    lost = Solver(
        frame.is_live, frame.pop == 1, rules_in_play(frame.successors)["lost-pop"]
    ).solve()
    assert (lost is not None) == can_be_lost


@pytest.mark.slow
def test_openspiel_plays_maedn(verify):
    require(find_spec("pyspiel"), "OpenSpiel")
    run = verify("engine --ruleset maedn --budget 8000 --json --", *OPENSPIEL)
    assert (run.status, len(run.json["seatings"])) == (0, 4)


@pytest.mark.slow
def test_openspiel_fails_pressman_for_its_forced_entry(verify):
    require(find_spec("pyspiel"), "OpenSpiel")
    run = verify("engine --ruleset pressman --track 40 --budget 8000 --json --", *OPENSPIEL)
    follows = [failure["follows"] for failure in run.json["failures"]]
    assert run.status == 1
    assert follows == [
        {"question": "entry-priority", "reading": "forced", "house_rule": True},
        {"question": "clear-start", "reading": "while-waiting", "house_rule": True},
    ]


@pytest.mark.parametrize(
    ("mode", "fault"),
    [
        ("Engine", "capture-home"),
        pytest.param("Engine,Replayed", "no-win", marks=pytest.mark.slow),
        ("Engine,Replayed", "third-face=forfeit"),
        pytest.param("Engine,Picker", "no-capture", marks=pytest.mark.slow),
    ],
)
def test_a_failure_is_shown_and_its_command_reruns_it(verify, mode, fault):
    run = verify(f"{GATE} {ON_SMALL} --junit out/gate.xml --", *ZOO, "trouble", mode, fault)
    assert run.status == 1
    for part in ("pops", "yard", "Clause", "Got", "<- wrong"):
        assert part in run.out
    (rerun,) = [line for line in run.out.splitlines() if "Rerun:" in line]
    words = shlex.split(rerun)[2:]
    again = verify("engine --json", *words[1:])
    assert (again.status, again.json["cases"]) == (1, 1)
    assert words[-1] == fault
    assert verify("", *words[:-1]).status == 0
    suite = ElementTree.parse("out/gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert rerun in suite.find("testcase/failure").text


def test_an_unreachable_case_is_not_asked(verify):
    run = verify(f"{GATE} --position 1:y,y,y,0/y,y,y,y --pop 1 --", *PYTHON_ENGINE, "trouble")
    assert run.status == 3


def test_a_silent_change_of_reading_fails_against_the_lock(verify):
    engine = (*ZOO, "trouble", "Engine")
    run = verify(f"{GATE} {ON_SMALL} --lock é.lock --update-lock --junit gate.xml --", *engine)
    assert (run.status, ElementTree.parse("gate.xml").getroot().get("failures")) == (0, "0")
    before = Path("é.lock").read_text()
    changed = verify(f"{GATE} --lock é.lock --json --", *engine, "lane-jump=barred")
    assert changed.status == 1
    assert "the lock file rules out" in changed.json["failures"][0]["message"]
    assert verify(f"{GATE} --lock é.lock --update-lock --", *TROUBLEMAKER, "crash").status == 1
    assert Path("é.lock").read_text() == before


@pytest.mark.slow
def test_an_engine_that_picks_its_move_cannot_start_passing_under_a_lock(verify):
    engine = (*ZOO, "trouble", "Engine,Picker")
    assert verify(f"{GATE} --lock x --update-lock --", *engine).status == 0
    changed = verify(f"{GATE} --lock x --json --", *engine, "obligation=may-pass")
    assert changed.json["failures"][0]["follows"]["reading"] == "may-pass"


def test_a_version_1_lock_opens():
    ruleset = load_ruleset("fundex")
    locked = locked_readings(SAMPLES / "lock-1.toml", Setup(ruleset, ruleset.board))
    assert locked == {**only(ruleset.game().readings), "stack-capture": ("all", "block", "one")}


def test_a_full_disk_leaves_the_old_lock_whole(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    ruleset, path = load_ruleset("trouble"), tmp_path / "lock"
    path.write_text(LOCK)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        write_lock(path, Setup(ruleset, ruleset.board), {"lane-jump": ("allowed",)})
    assert (path.read_text(), list(tmp_path.iterdir())) == (LOCK, [path])


@given(st.integers(0, len(LOCK)), st.integers(0, 12), st.text('[]{}"=,.\n 1ae-', max_size=6))
def test_a_damaged_lock_opens_and_updates_or_gets_a_message(tmp_path_factory, at, lost, typed):
    ruleset, path = load_ruleset("trouble"), tmp_path_factory.getbasetemp() / "damaged.lock"
    setup = Setup(ruleset, ruleset.board)
    path.write_text(LOCK[:at] + typed + LOCK[at + lost :])
    try:
        assert locked_readings(path, setup)["lane-jump"] == ("barred",)
    except InputError as error:
        assert str(path) in str(error)
    else:
        write_lock(path, setup, {"lane-jump": ("allowed",), "tries": ("one",)})
        assert locked_readings(path, setup)["lane-jump"] == ("allowed",)


def test_decisions_are_enforced(verify):
    Path("d.toml").write_text('format = 1\n[decisions]\nlane-jump = "barred"\n')
    run = verify(f"{GATE} {ON_SMALL} --decisions d.toml --json --", *PYTHON_ENGINE, "trouble")
    assert run.status == 1
    assert "against the decision for barred" in run.json["failures"][0]["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lock_as_people_save_it_keeps_its_comments(tmp_path, encoding):
    ruleset, path = load_ruleset("trouble"), tmp_path / "a lock"
    setup = Setup(ruleset, ruleset.board)
    text = "# café\n" + LOCK.replace("lane-jump", "Lane_Jump")
    path.write_bytes(text.replace("\n", " \r\n\r\n").encode(encoding))
    assert locked_readings(path, setup)["lane-jump"] == ("barred",)
    write_lock(path, setup, {"lane-jump": ("allowed", "barred")})
    assert locked_readings(path, setup)["lane-jump"] == ("allowed", "barred")
    assert "# café" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (None, "--lock x", "--update-lock"),
        (LOCK.replace("1", "4"), "--lock x --update-lock", "newer"),
        ("my notes", "--lock x --update-lock", "not valid TOML"),
        (LOCK.replace("trouble", "fundex"), "--lock x", "is for 'fundex'"),
        (LOCK.replace("jump", "jmup"), "--lock x", "line 4: readings.lane-jmup"),
        (LOCK.replace("readings", "reading"), "--lock x", "Did you mean 'readings'"),
        (LOCK, "--lock x --reading lane-jump=allowed", "allow only allowed"),
        (None, "--update-lock", "needs --lock"),
        (None, "--pop 3", "go together"),
        (None, "--skip pop=1", "column 4: to compare, write =="),
        (None, "--skip pip==1", "Did you mean 'pop'"),
        (None, "--skip pop", "needs true or false"),
        ('skip = "pop == 1"\n' + LOCK, "--lock x", "line 1: skip: this key needs format = 2"),
        ('can = "die"\n' + LOCK.replace("1", "2"), "--lock x", "can: this key needs format = 3"),
        ('can = "dei"\n' + LOCK.replace("1", "3"), "--lock x", "line 1: can: unknown capability"),
        ('skip = "pop ="\n' + LOCK.replace("1", "2"), "--lock x", "line 1: skip"),
        (None, "--position 0:y,y,y,y/y,y,y,y --pop 7", "from 1 to 6"),
        (None, "--position 0:y,y,y,y/y,y,y,y --pop 1 --via 7", "--via"),
        (None, "--position 0:y,y,y,y/f1,f2,f3,f4 --pop 1", "already won"),
        ("", "--junit x/gate.xml", "cannot write"),
        (None, "--junit .", "it is a folder"),
        (LOCK, "--lock x --junit ./x", "would replace a file that this command uses"),
    ],
)
def test_bad_input(verify, text, flags, message):
    if text is not None:
        Path("x").write_text(text)
    run = verify(f"{GATE} {flags} --", *PYTHON_ENGINE)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert text is None or Path("x").read_text() == text


def test_a_command_is_required(verify):
    run = verify(GATE)
    assert (run.status, "after --" in run.err) == (2, True)


def test_one_case_names_the_admitted_reading_that_would_pass_it(verify):
    case = "engine --ruleset pressman --position 0:y,y,23,f1/y,y,y,y --pop 5"
    engine = "--", sys.executable, EXAMPLES / "python_engine.py", "trouble"
    run = verify(f"{case} --json", *engine)
    assert run.status == 1
    assert verify(f"{case} {run.json['reason'].split(' add ')[1]}", *engine).status == 0
