"""Each invariant accepts lawful steps, and objects to a step that is forged to break it."""

from dataclasses import replace

import pytest
from shorthand import in_short, staged, with_every_piece

from popcheck.model import YARD
from popcheck.model.claims import invariant_for
from popcheck.model.explanation import violations
from popcheck.model.properties import INVARIANTS, is_well_formed
from popcheck.model.rules import turn as rules
from popcheck.model.rules import viewpoint
from popcheck.model.rules.formulas import Formula
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.readings import only
from popcheck.model.rules.state import Action

CONSERVATION, EXACT, STACKING, EXCLUSIVITY, TURN_ORDER, EARNED_WIN = INVARIANTS
# In a state the mover's pieces are 0 to 3 and the rival's 4 to 7. Squares 28 to 31 are the
# mover's lane and 32 its goal; the rival's are 33 to 37.
PLAYED, OWN, RIVAL = 2, 3, 7


def objections(settings, short, pop, played, changes, **fields):
    """A change is a piece's new progress, some new fields, or None to remove it."""
    game, position = staged(settings, short)
    state = with_every_piece(game, position)
    pieces = list(state.pieces)
    for index, change in changes.items():
        if isinstance(change, int):
            pieces[index] = state.view.piece_at(pieces[index].owner, change)
        else:
            pieces[index] = change and pieces[index]._replace(**change)
    step = rules.standstill(rules.Popped(state, 1), True, {})._replace(
        action=Action(played), pieces=tuple(filter(None, pieces)), **fields
    )
    return {name for name, it in INVARIANTS.items() if not it.survives(state, step, pop)}


@pytest.mark.parametrize(
    ("short", "pop", "changes", "broken"),
    [
        ("0:3,9/20", 3, {PLAYED: 6}, set()),
        ("0:3,9/20", 3, {PLAYED: 6, RIVAL: YARD}, set()),
        ("0:3,9/21", 3, {PLAYED: 6, RIVAL: YARD}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, RIVAL: 0}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, RIVAL: {"progress": YARD, "cell": -1}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, OWN: 10}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, OWN: {"progress": 10}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, OWN: {"cell": 10}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, RIVAL: None}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: 6, OWN: {"owner": 1}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: {"present": False}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: {"cell": -2}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: {"progress": -2}}, {CONSERVATION}),
        ("0:3,9/20", 3, {PLAYED: {"progress": 32}}, {CONSERVATION}),
        ("0:27,f2/-", 5, {PLAYED: {"cell": 32}}, {CONSERVATION}),
        ("0:3,9/20", 6, {PLAYED: 9}, {STACKING}),
        ("0:0,9/20", 6, {1: 0}, {CONSERVATION, STACKING}),
        ("0:27,f2/-", 2, {PLAYED: 29}, {STACKING}),
        ("0:27,f2/-", 1, {PLAYED: 28}, set()),
        ("0:27,f2/-", 2, {PLAYED: 28}, {EXACT}),
        ("0:27,f2/-", 2, {PLAYED: 30}, {EXACT}),
        ("0:f1,f2/-", 3, {PLAYED: 31}, set()),
        ("0:f1,f2/-", 5, {PLAYED: 31}, {EXACT}),
        ("0:f2/-", 6, {PLAYED: 28}, {EXACT}),
        ("0:0,9/-", 1, {PLAYED: 29}, {EXACT}),
        ("0:3,f1/-", 1, {PLAYED: 4, OWN: 0}, {CONSERVATION, EXCLUSIVITY}),
        ("0:3,f2/-", 1, {PLAYED: 4, OWN: 30}, {CONSERVATION, EXACT, EXCLUSIVITY}),
        ("0:27,f2/-", 6, {PLAYED: {"progress": 28, "cell": 33}}, {EXCLUSIVITY}),
        ("0:f3,f4/-", 6, {PLAYED: {"cell": 36}}, {EXCLUSIVITY}),
        ("0:27,f1/-", 1, {PLAYED: 28, OWN: YARD}, {EXCLUSIVITY}),
        ("0:26,27/-", 1, {PLAYED: 27, OWN: YARD}, set()),
        ("0:3,9/f1", 1, {PLAYED: 4, RIVAL: YARD}, {CONSERVATION, EXCLUSIVITY}),
        ("0:3,9/f1", 1, {PLAYED: 4, RIVAL: {"cell": 28}}, {CONSERVATION, EXACT, EXCLUSIVITY}),
    ],
)
def test_a_forged_move_breaks_exactly_these_invariants(short, pop, changes, broken):
    assert objections("", short, pop, PLAYED, changes) == broken


WON = {"won": True, "next_player": 0}
GOAL = "lane-shape=path-to-goal"


@pytest.mark.parametrize(
    ("settings", "short", "changes", "fields", "broken"),
    [
        ("", "0:27,f2,f3,f4/-", {0: 28}, WON, set()),
        ("", "0:27,f2,f3,f4/-", {0: 28}, {}, {EARNED_WIN}),
        ("", "0:27,f2,f3,f4/-", {0: 28}, {"won": True}, {EARNED_WIN}),
        ("", "0:27,f2,f3,f4/-", {0: 28}, WON | {"again": True}, {TURN_ORDER}),
        ("", "0:26,f2,f3,f4/-", {0: 27}, WON, {EARNED_WIN}),
        (GOAL, "0:27,f2,f3,f4/-", {0: 28}, WON, {EARNED_WIN}),
        (GOAL, "0:f4,f5,f5,f5/-", {0: 32}, {}, {EARNED_WIN}),
        ("", "0:3,5,7,9/-", {0: 4}, {"memory": (1, 0, 0, 0)}, {TURN_ORDER}),
        ("", "0:3,5,7,9/-", {0: 4}, {"next_player": 0}, {TURN_ORDER}),
        ("", "0:3,5,7,9/-", {0: 4}, {"again": True}, {TURN_ORDER}),
        ("", "0:3,5,7,9/-/-", {0: 4}, {"next_player": 2}, {TURN_ORDER}),
        ("", "0:3,5,7,9/f1", {0: 4, RIVAL: 0}, {}, {CONSERVATION, EXCLUSIVITY}),
    ],
)
def test_a_forged_sequel_breaks_exactly_these_invariants(settings, short, changes, fields, broken):
    assert objections(settings, short, 1, 0, changes, **fields) == broken


@pytest.mark.parametrize(
    "claim",
    [
        {"step": "target < origin"},
        {"when": "pop == 3", "step": "target < origin"},
        {"position": "not any(piece.progress == 6 for piece in mine)"},
        {"position": "not any(piece.progress == 21 for piece in mine)"},
    ],
)
def test_a_false_claim_objects_from_any_players_side(claim):
    game, position = staged("", "0:3/21")
    state = viewpoint.known_state(game.board, game.readings, position)
    (step,) = rules.successors_of(state, 3).transitions
    assert not invariant_for(game.rules, Formula.read(claim)).survives(state, step, 3)


@pytest.mark.parametrize("before", [3, 28, 33])
@pytest.mark.parametrize("after", [-1, 3, 29, 34])
def test_an_empty_place_breaks_no_invariant(before, after):
    game, position = staged("", "0:3/-")
    state = viewpoint.known_state(game.board, game.readings, position)
    empty = Piece(0, 3, before, present=False)
    state = replace(state, own=(empty, *state.own, empty))
    step = rules.standstill(rules.Popped(state, 1), True, {})._replace(
        pieces=(empty._replace(cell=after), *state.pieces[1:])
    )
    assert is_well_formed(state)
    assert all(invariant.survives(state, step, 1) for invariant in INVARIANTS.values())


def test_an_empty_start_is_not_the_piece_that_entered():
    game, position = staged("bonus-piece=entered", "0:3/-")
    state = viewpoint.known_state(game.board, game.readings, position)
    own = (*state.own, state.view.piece_at(0, 0, present=False))
    assert not is_well_formed(replace(state, own=own, memory=(1, 0, 0, 0)))


def test_nothing_may_move_when_no_piece_is_played():
    assert objections("", "0:3/20", 1, None, {RIVAL: 20}) == set()
    assert objections("", "0:3/20", 1, None, {RIVAL: YARD}) == {CONSERVATION}


@pytest.mark.parametrize(
    ("settings", "short", "pop", "broken"),
    [
        ("own-landing=stack", "1:-/2,5", 3, {STACKING: "0:-/5,5"}),
        ("own-on-start=exempt", "0:0/-", 6, {STACKING: "0:0,0/-"}),
        ("own-landing=bump", "0:2,5/-", 3, {}),
        ("overshoot=bounce", "1:-/27", 5, {EXACT: "0:-/f3"}),
        ("overshoot=stop-short", "0:f1/-", 5, {EXACT: "1:f4/-"}),
        ("overshoot=lap", "0:27/-", 5, {}),
        ("turn-off=on-start", "1:-/26,28", 3, {}),
        ("lane-shape=path-to-goal", "1:f5,f5/f4,f5", 1, {}),
    ],
)
def test_the_readings_that_break_an_invariant(settings, short, pop, broken):
    game, position = staged(settings, short)
    found = violations(game.board, game.readings, position, pop)
    assert {name: in_short(game, outcome) for name, outcome in found.items()} == broken


@pytest.mark.parametrize(
    ("own", "memory", "well_formed"),
    [
        ([YARD, 31], (0, 0, 0, 2), True),
        ([YARD, 32], (0, 0, 0, 0), False),
        ([-2, 0], (0, 0, 0, 0), False),
        ([YARD, 0], (0, 0, 0, 3), False),
        ([YARD, 0], (0, 0, 0, -1), False),
        ([YARD, 0], (0, 1, 0, 0), False),
    ],
)
def test_a_well_formed_state_is_in_range(own, memory, well_formed):
    game, _ = staged("tries=three", "0:-/-")
    view = viewpoint.view_for(game.board, only(game.readings), 0)
    assert is_well_formed(viewpoint.state_of(view, [own, [YARD, YARD]], memory)) is well_formed
