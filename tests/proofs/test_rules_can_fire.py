"""No proof holds merely because a rule never applies: each fires for z3, and in a real game."""

from functools import cache
from random import Random

import pytest

from popcheck.checks.frame import Frame, fewest_changes, readings_in
from popcheck.checks.playouts import wander
from popcheck.checks.smt import Solver
from popcheck.model import QUESTIONS, Board, Game, Readings
from popcheck.model.explanation import explain
from popcheck.model.terms import all_of, any_of
from popcheck.spec.catalogue import catalogue

BOARD = Board(track=12, lane=3, pieces=2)
# With stacks allowed, no rule needs a position that play cannot reach.
NEAR = Readings({"own-landing": "stack"})


def fires(frame, rule):
    moves, options = frame.ruling
    return any_of(
        *(all_of(option.enabled, option.events.get(rule, False)) for option in options),
        *(move.barriers.get(rule, False) for move in moves),
    )


@cache
def under_any_readings():
    frame = Frame(BOARD, QUESTIONS)
    return frame, Solver(frame.is_live)


@pytest.mark.parametrize("rule", catalogue().rules)
def test_a_game_from_the_opening_makes_the_rule_fire(rule):
    unknown, solver = under_any_readings()
    with solver.assuming(fires(unknown, rule)):
        readings = readings_in(fewest_changes(solver, NEAR, QUESTIONS))
    game, random = Game(BOARD, readings), Random(0)
    replays = (wander(game, random, 200) for _ in range(300))
    assert any(
        rule in explain(BOARD, readings, *step).rules and replay.is_legal()
        for replay in replays
        for step in replay.steps
    )
