"""Paths and small helpers that the gate's tests share."""

import os
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PYTHON_ENGINE = (sys.executable, str(EXAMPLES / "python_engine.py"))
TROUBLEMAKER = (sys.executable, "-S", str(Path(__file__).with_name("troublemaker.py")))
ZOO = (sys.executable, str(Path(__file__).with_name("zoo_program.py")))
QUICK = "--seats 0,2 --budget 1"


def require(present, what):
    """Skip without a tool, except in CI, where its absence must not hide a test."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def in_play(position):
    return sum(progress >= 0 for own in position.pieces for progress in own)
