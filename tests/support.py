"""Small helpers that tests in any folder share."""

import os
import sys
from pathlib import Path

import pytest

from popcheck.cli.options import setup_from
from popcheck.model import Board, Game
from popcheck.spec import load_ruleset

ROOT = Path(__file__).parents[1]
VERIFY = (sys.executable, "-m", "popcheck.cli")


def require(present, what):
    """Skip without a tool, except in CI, where its absence must not hide a test."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def setup_of(ruleset, *readings, players=None, **size):
    return setup_from(
        ruleset=str(ruleset), decisions=None, reading=readings, players=players, seats=None, **size
    )


def played(record, ruleset):
    """Replay a witness or counterexample from its JSON alone. Gives its game and last position."""
    board = Board(**{**record["board"], "seats": tuple(record["board"]["seats"])})
    game = Game(board, load_ruleset(ruleset).defaults.replace(record["base"]))
    steps = record["replay"]
    positions = [game.position(step["position"]) for step in steps]
    positions += [game.position(record["end"])] if "end" in record else []
    assert positions[0] in game.openings()
    for before, step, after in zip(positions, steps, positions[1:], strict=False):
        assert after in game.outcomes(before, step["pop"])
    return game, positions[-1]
