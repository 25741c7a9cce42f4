"""Small helpers that tests in any folder share."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VERIFY = (sys.executable, "-m", "popcheck.cli")


def require(present, what):
    """Skip without a tool, except in CI, where its absence must not hide a test."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
