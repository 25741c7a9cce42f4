"""Paths and small helpers that the gate's tests share."""

import shlex
import sys
from pathlib import Path

from hypothesis import strategies as st
from support import ROOT, setup_of

from popcheck.checks import check_engine

EXAMPLES = ROOT / "examples"
SAMPLES = Path(__file__).with_name("samples")
PYTHON_ENGINE = (sys.executable, str(EXAMPLES / "python_engine.py"))
TROUBLEMAKER = (sys.executable, "-S", "-B", str(Path(__file__).with_name("troublemaker.py")))
ZOO = (sys.executable, str(Path(__file__).with_name("zoo_program.py")))
QUICK = "--seats 0,2 --budget 1"
# Runs on one board share its compiled rules, witnesses and proof of finishing.
SMALL = {"track": 12, "lane": 3, "pieces": 2, "seats": (0, 2)}
TINY = {"track": 8, "lane": 2, "pieces": 2, "seats": (0, 2)}
ON_SMALL, ON_TINY = "--track 12 --lane 3 --pieces 2", "--track 8 --lane 2 --pieces 2"
TROUBLE = setup_of("trouble")
OPENING = {"turn": 0, "pieces": [[-1] * 4] * 2}
KEYS = ("cmd", "position", "pop", "turn", "pieces", "winner", "tries")
KEYS += ("board", "format", "seats", "track", "lane")
LEAVES = st.sampled_from([None, True, 1.5, "board", "outcomes", "0:y,y,y,y/y,y,y,y", OPENING])
VALUES = st.recursive(
    LEAVES | st.integers(-2, 40),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


def in_play(position):
    return sum(progress >= 0 for own in position.pieces for progress in own)


def only_failure(engine, game="trouble", **options):
    result = check_engine(engine, game, **options)
    assert result.verdict == "fail"
    assert len(result.failures) == 1, result.summary
    return result, result.failures[0]


def printed_commands(run, marker="verify engine"):
    """The arguments of each command that a run printed for the reader to run."""
    lines = (line for line in run.out.splitlines() if marker in line)
    return [shlex.split(line[line.index("verify engine") :])[1:] for line in lines]
