"""A lock holds an engine to what it offered beyond its moves."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from gate_support import ON_TINY, PYTHON_ENGINE, QUICK, TINY, printed_commands
from sitting_zoo import Clicked

from popcheck.checks import check_engine

GATE = f"engine --ruleset trouble {ON_TINY} {QUICK} --lock x"
ENGINE = (*PYTHON_ENGINE, "trouble")
LOCK = 'format = 3\nruleset = "trouble"\ncan = {}\n[readings]\nlane-jump = "allowed"\n'


@pytest.mark.parametrize(("flag", "can"), [("--places", "places"), ("", "die")])
def test_a_lock_records_a_capability_and_fails_without_it(verify, flag, can):
    assert verify(f"{GATE} {flag} --update-lock --", *ENGINE, "--can", can).status == 0
    assert f'can = ["{can}"]' in Path("x").read_text()
    run = verify(f"{GATE} --json --junit gate.xml --", *ENGINE)
    assert (run.status, run.json["lost"]) == (1, [can])
    assert can in ElementTree.parse("gate.xml").find(".//failure").get("message")


def test_the_printed_command_drops_a_capability_and_says_so(verify):
    Path("x").write_text(LOCK.format(["die"]))
    (command,) = printed_commands(verify(f"{GATE} --", *ENGINE))
    run = verify("", *command)
    assert (run.status, "no longer offers: die" in run.err) == (0, True)
    assert Path("x").read_text().startswith('format = 2\nruleset = "trouble"\n')
    assert "\ncan" not in Path("x").read_text()


@pytest.mark.parametrize(
    ("can", "lost"),
    [(["save"], ()), (["save", "try"], ()), (["try"], ("save",))],
    ids=["kept", "gained", "swapped"],
)
def test_only_a_loss_fails_in_python_too(tmp_path, can, lost):
    (lock := tmp_path / "x").write_text(LOCK.format(["save"]))
    result = check_engine(Clicked(can=can), "trouble", lock=lock, budget=1, **TINY)
    assert (result.verdict, result.lost) == ("fail" if lost else "pass", lost)
