"""No proof holds merely because a rule never applies: each fires for z3, and in a real game."""

from functools import cache
from random import Random

import pytest

from popcheck.checks.routes.playouts import wander
from popcheck.checks.solver.examples import fewest_changes
from popcheck.checks.solver.smt import Solver
from popcheck.checks.solver.symbolic_step import SymbolicStep, readings_in
from popcheck.model import Board, Game, Readings
from popcheck.model.explanation import explain
from popcheck.model.rules.catalogue import catalogue
from popcheck.model.rules.readings import Choices
from popcheck.model.terms.values import all_of, any_of

BOARD = Board(track=12, lane=3, pieces=2, marks={"safe": [0], "again": [1], "warp": [2]})
EVERY = Choices(catalogue())
# With stacks allowed, no rule needs a position that play cannot reach.
NEAR = Readings({"own-landing": "stack"})


def fires(any_step, rule):
    moves, options = any_step.successors
    return any_of(
        *(all_of(option.guard, option.events.get(rule, False)) for option in options),
        *(move.barriers.get(rule, False) for move in moves),
    )


@cache
def under_any_readings():
    any_step = SymbolicStep(BOARD, EVERY)
    return any_step, Solver(any_step.is_live)


@pytest.mark.parametrize("rule", catalogue().reasons)
def test_a_game_from_the_opening_makes_the_rule_fire(rule):
    unknown, solver = under_any_readings()
    with solver.assuming(fires(unknown, rule)):
        readings = readings_in(fewest_changes(solver, NEAR, EVERY), EVERY.rules)
    game, random = Game(BOARD, readings), Random(0)
    replays = (wander(game, random, 200) for _ in range(300))
    assert any(
        rule in explain(BOARD, readings, *step).rules and replay.is_legal()
        for replay in replays
        for step in replay.steps
    )
