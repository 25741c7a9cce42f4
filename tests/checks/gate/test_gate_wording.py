"""What the gate's messages say, and what they leave out."""

import ast
import sys

import pytest
from gate_support import EXAMPLES, ON_TINY, PYTHON_ENGINE, QUICK, SMALL
from support import ROOT
from zoo import Engine

from popcheck.checks import check_engine


@pytest.mark.parametrize(
    ("flag", "is_assumed"), [("", True), ("--track 40", False), ("--track 28", False)]
)
def test_a_size_that_a_flag_gives_is_no_assumption(verify, flag, is_assumed):
    case = f"--ruleset fundex {flag} --position 0:y,y,y,y/y,y,y,y --pop 2"
    assert ("assumption" in verify(f"engine {case} --", *PYTHON_ENGINE).out) is is_assumed
    status = "assumed" if is_assumed else "given"
    assert f"track-length: {status}" in verify(f"rules --ruleset fundex {flag}").out


def test_a_pass_ends_with_the_game_in_sentences(verify):
    size = "--track 16 --lane 2 --pieces 2 --mark safe=0,2"
    engine = sys.executable, EXAMPLES / "ludo_engine.py", "--capture-roll"
    run = verify(f"engine --ruleset ludo {size} {QUICK} --", *engine)
    game = " ".join(run.out[run.out.index("The engine plays Ludo") :].split())
    assert run.status == 0
    assert "Finishing a token earns no extra roll." in game
    assert "Sending an opponent back earns an extra roll" in game
    assert "check it yourself: What happens on landing on two or more opponents?" in game
    assert game.count("pass:") == 1


def test_the_last_line_of_a_pass_counts_its_warnings(verify):
    flags = f"engine --ruleset trouble {ON_TINY} {QUICK} --skip seat==1"
    text = " ".join(verify(f"{flags} --", *PYTHON_ENGINE, "trouble").out.split())
    assert text.endswith("; see 1 warning above")
    assert ("sittings" in text, "wins and new games" in text) == (False, True)
    assert "warning" not in verify(f"{flags} --json --", *PYTHON_ENGINE, "trouble").json["reason"]


def test_the_python_summary_says_the_game_too():
    engine = Engine("trouble", {"lane-jump": "barred"})
    result = check_engine(engine, "trouble", budget=1, **SMALL)
    assert "A peg may not pass over another in FINISH." in result.summary


def test_no_message_points_to_a_file_that_an_installed_copy_lacks():
    def messages(path):
        tree = ast.parse(path.read_text("utf-8"))
        remarks = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
        return (str(node.value) for node in constants if id(node) not in remarks)

    folders = ("model", "spec", "checks", "reports", "cli")
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    assert [text for path in paths for text in messages(path) if "docs/" in text] == []
