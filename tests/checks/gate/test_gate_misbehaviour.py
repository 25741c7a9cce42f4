"""An engine that breaks the protocol gets a message that names the cause, and is ended."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from gate_support import ON_TINY, QUICK, TINY, TROUBLEMAKER
from support import VERIFY
from zoo import Engine, Replayed

from popcheck.checks import check_engine
from popcheck.checks.gate.cases.campaign import Campaign
from popcheck.checks.gate.protocol import pipes, process

GATE = f"engine --ruleset trouble {QUICK}"
POSIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
STALLS = ("hang", "blank-flood", "stderr-flood", "no-newline", "never-reads")


@pytest.mark.parametrize(
    ("trouble", "status", "cause"),
    [
        ("version", 2, "speaks protocol 2"),
        ("mode", 2, '"mode" must be'),
        ("never-reads", 2, "does not read its input"),
        ("refuses", 2, "--track"),
        ("crash", 1, "exited with status 1"),
        pytest.param("killed", 1, "signal 9", marks=POSIX_ONLY),
        ("debug", 1, "is not JSON: DEBUG: thinking"),
        ("flood", 1, "longer than the limit"),
        ("deep", 1, "nested too deeply"),
        ("list", 1, "not a JSON object"),
        ("error", 1, "with an error: not implemented"),
        ("missing-piece", 1, "a piece is missing"),
        ("offers-one", 1, 'offers "one" outcome'),
        ("hang", 3, "did not reply within 1 s"),
        pytest.param("blank-flood", 3, "did not reply", marks=pytest.mark.slow),
        pytest.param("stderr-flood", 3, "did not reply", marks=pytest.mark.slow),
        ("no-newline", 3, "no line end"),
    ],
)
@pytest.mark.mostly_slow
def test_the_cause_is_named(verify, trouble, status, cause):
    run = verify(
        f"{GATE} --json --timeout {1 if trouble in STALLS else 30} --", *TROUBLEMAKER, trouble
    )
    assert (run.status, run.json["verdict"]) == (status, "fail" if status == 1 else "unknown")
    assert cause in run.json["error"]["message"]
    assert cause in run.err
    assert len(run.out) < 20_000
    assert ("xxx" if trouble == "stderr-flood" else "starting up") in run.json["error"]["stderr"]


@pytest.mark.parametrize(
    ("command", "cause"), [("no-such-engine", "not found"), ("echo hi > made", "No shell")]
)
def test_a_command_that_cannot_start(verify, command, cause):
    run = verify(f"{GATE} --junit gate.xml --", command)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
    assert ElementTree.parse("gate.xml").find(".//error") is not None
    assert not Path("made").exists()


def test_the_time_limit_ends_a_run_without_a_verdict(verify):
    run = verify(f"{GATE} --time-limit 0.000001 --", *TROUBLEMAKER, "none")
    assert (run.status, run.out) == (2, "")
    assert "raise --time-limit" in run.err
    slow = verify(f"{GATE} --time-limit 1 --json --", *TROUBLEMAKER, "slow")
    assert (slow.status, slow.json["reason"]) == (3, "the engine ran out of time")


def test_only_the_wait_for_the_engine_counts_towards_the_time_limit(verify, monkeypatch):
    usual = Campaign._pairwise
    monkeypatch.setattr(Campaign, "_pairwise", lambda self: (skip_ahead(), usual(self)))
    clock, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: clock() + sum(skipped))

    def skip_ahead():
        skipped.append(10_000)

    assert verify(f"{GATE} {ON_TINY} --", *TROUBLEMAKER, "none").status == 0
    assert skipped


@pytest.mark.parametrize("kind", [pipes.Pipes, pipes.ThreadedPipes])
def test_more_requests_than_a_pipe_holds_are_all_answered_in_order(kind, monkeypatch):
    monkeypatch.setattr(process, "Pipes", kind)
    echo = "import sys\nfor line in sys.stdin: print(line, end='', flush=True)"
    link = process.ProcessLink([sys.executable, "-S", "-c", echo], 30)
    requests = [{"number": number, "padding": "x" * 10_000} for number in range(500)]
    try:
        link.send(requests)
        assert [json.loads(link.receive()) for _ in requests] == requests
    finally:
        link.close()


def test_megabytes_on_standard_error_do_no_harm(verify):
    assert (
        verify(f"{GATE} --position 0:y,y,y,y/y,y,y,y --pop 6 --", *TROUBLEMAKER, "chatty").status
        == 0
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
def test_replies_read_the_same_however_they_are_encoded(verify, encoding):
    run = verify(
        f"{GATE} --position 0:y,y,y,y/y,y,y,y --pop 6 --json --",
        *TROUBLEMAKER,
        "encoding",
        encoding,
    )
    assert (run.status, run.json["engine"]["name"]) == (0, "Café")


def test_an_engines_text_stays_text(verify):
    run = verify(f"{GATE} --junit gate.xml --", *TROUBLEMAKER, "markup")
    assert "[red]<b>&\\x1b[2J" in run.out
    assert "<boom> [/bold]" in run.out
    assert "\x1b" not in run.out + run.err
    assert "<boom>" in ElementTree.parse("gate.xml").find(".//failure").text


def assert_ended(pids):
    for pid in pids:
        for _ in range(200):
            try:
                if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                    break
            except psutil.NoSuchProcess:
                break
            time.sleep(0.05)
        else:
            pytest.fail(f"process {pid} is still running")


@pytest.mark.parametrize(("trouble", "timeout", "status"), [("children", 1, 3), ("orphan", 30, 1)])
def test_no_child_is_left(verify, trouble, timeout, status):
    assert verify(f"{GATE} --timeout {timeout} --", *TROUBLEMAKER, trouble, "pids").status == status
    assert_ended(json.loads(Path("pids").read_text()))


@POSIX_ONLY
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_no_child_is_left_after_an_interrupt(tmp_path, name):
    pids = tmp_path / "pids"
    command = [sys.executable, "-m", "popcheck.cli", *GATE.split(), "--timeout", "50", "--"]
    with subprocess.Popen(
        [*command, *TROUBLEMAKER, "children", pids],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        # A test run in the background would otherwise pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as gate:
        while not pids.exists() and gate.poll() is None:
            time.sleep(0.05)
        gate.send_signal(getattr(signal, name))
        errors = gate.communicate()[1]
    assert gate.returncode == 130
    assert b"Traceback" not in errors
    assert_ended(json.loads(pids.read_text()))


@POSIX_ONLY
@pytest.mark.slow
def test_an_interrupt_ends_the_worker_and_its_engine_too(tmp_path):
    command = [
        *VERIFY,
        "engine",
        "--ruleset",
        "trouble",
        "--jobs",
        "2",
        "--",
        *TROUBLEMAKER,
        "none",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as gate:
        family = []
        while sum("none" in it.cmdline() for it in family) < 2 and gate.poll() is None:
            time.sleep(0.05)
            family = psutil.Process(gate.pid).children(recursive=True)
        gate.terminate()
        errors = gate.communicate()[1]
    assert (gate.returncode, b"Traceback" in errors, b"leaked" in errors) == (130, False, False)
    assert_ended(it.pid for it in family)


@pytest.mark.parametrize(
    ("method", "reply", "cause"),
    [
        ("outcomes", None, "must be a list"),
        ("outcomes", [7], "is an object"),
        ("outcomes", [{"turn": 0, "pieces": [[-1] * 4]}], "each of 2 players"),
        ("outcomes", [{"turn": 0, "pieces": [1, 2]}], "for each player"),
        ("outcomes", [{"turn": "0", "pieces": [[-1] * 4] * 2}], '"turn" must be a whole'),
        ("outcomes", [{"turn": 0, "pieces": [[[], 0, 1, 2]] * 2}], "a piece must be a whole"),
        ("outcomes", [{"turn": 0, "pieces": [[-1] * 5] * 2}], "a piece too many"),
        ("outcomes", [{"turn": 0, "pieces": [[-1] * 4] * 2, "winner": False}], '"winner"'),
        ("reset", {"turn": 0, "pieces": [[-1, -1, -1, 3]] * 2}, "must open as"),
        ("reset", {"turn": 2, "pieces": [[-1] * 4] * 2}, "has no seat"),
        ("choose", False, "refused to play"),
    ],
)
def test_wrong_shapes(method, reply, cause):
    engine = Replayed(Engine("trouble"))
    setattr(engine, method, lambda *_: reply)
    result = check_engine(engine, "trouble", seats=(0, 2))
    assert result.verdict == "fail"
    assert cause in result.summary


def test_pieces_off_the_board_are_a_wrong_answer():
    engine = Engine("trouble")
    engine.outcomes = lambda *_: [{"turn": 9, "pieces": [[-7, 10**30]] * 2}]
    result = check_engine(engine, "trouble", budget=1, **TINY)
    assert (result.verdict, len(result.failures)) == ("fail", 1)
