"""Steps that no game may make. A statement that accepts one says too little to be worth proving."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from popcheck.model import YARD, Board, Readings
from popcheck.model.claims import invariant_for
from popcheck.model.position import BLANK
from popcheck.model.properties import INVARIANTS, Invariant
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Rules
from popcheck.model.rules.formulas import Formula
from popcheck.model.rules.readings import only
from popcheck.model.rules.turn import standstill

# The track is cells 0 to 27, and the rival starts on 14. The mover's lane is 28 to 31 and its goal
# 32; the rival's are 33 to 37. Pieces 0 to 2 are the mover's.
_BOARD, _CHOICES = Board(track=28, lane=4, pieces=3, seats=(0, 2)), only(Readings())
_PLAYED, _OWN, _RIVAL = 1, 2, 5
_USUAL, _WITH_A_GOAL = (28, 31), (28, 32)


class Forgery(NamedTuple):
    own: tuple[int, int, int]
    rival: int
    pop: int
    changes: Mapping[int, int | Mapping[str, int] | None]
    """For some pieces, a new progress, some new fields, or None for one that vanishes."""
    claims: Mapping[str, Any] = {}
    """Fields of the option."""
    route: tuple[int, int] = _USUAL
    """The first progress in the lane, and the last."""

    def gets_past(self, invariant: Invariant) -> bool:
        view = viewpoint.view_for(_BOARD, _CHOICES, 0)
        vars(view).update(zip(("lane_start", "end"), self.route, strict=True))
        state = viewpoint.state_of(view, [self.own, (YARD, YARD, self.rival)], BLANK)
        pieces: list[Any] = list(state.pieces)
        for index, change in self.changes.items():
            if isinstance(change, int):
                pieces[index] = view.piece_at(pieces[index].owner, change)
            else:
                pieces[index] = change and pieces[index]._replace(**change)
        fields = {"played": _PLAYED, "pieces": tuple(filter(None, pieces)), **self.claims}
        step = standstill(state, True, {})._replace(**fields)
        return bool(invariant.survives(state, step, self.pop))


_OUT, _AT_THE_DOOR, _NEARLY_IN = (YARD, 3, 9), (YARD, 27, 29), (31, 27, 29)
FORGERIES: Mapping[str, list[Forgery]] = {
    "piece-conservation": [
        Forgery(_OUT, 21, 3, {_PLAYED: 6, _RIVAL: YARD}),
        Forgery(_OUT, 20, 3, {_PLAYED: 6, _RIVAL: 0}),
        Forgery(_OUT, 20, 3, {_PLAYED: 6, _RIVAL: {"progress": YARD, "cell": -1}}),
        Forgery(_OUT, 20, 3, {_PLAYED: 6, _RIVAL: None}),
        Forgery(_OUT, 20, 3, {_PLAYED: 6, _OWN: {"progress": 10}}),
        Forgery(_OUT, 20, 3, {_PLAYED: 6, _OWN: {"cell": 10}}),
        Forgery(_OUT, 20, 3, {_PLAYED: 6, _OWN: {"owner": 1}}),
        Forgery(_OUT, 20, 3, {_PLAYED: {"present": False}}),
        Forgery(_OUT, 20, 3, {_PLAYED: {"cell": -2}}),
        Forgery(_OUT, 20, 3, {_PLAYED: {"cell": 32}}),
        Forgery(_OUT, 20, 3, {_PLAYED: {"progress": -2}}),
        Forgery(_OUT, 20, 3, {_PLAYED: {"progress": 32}}),
        Forgery(_OUT, 20, 3, {_RIVAL: YARD}, {"played": None}),
    ],
    "exact-home-entry": [
        Forgery(_AT_THE_DOOR, YARD, 2, {_PLAYED: 28}),
        Forgery(_AT_THE_DOOR, YARD, 2, {_PLAYED: 30}),
        Forgery((YARD, 28, 29), YARD, 5, {_PLAYED: 31}),
        Forgery((YARD, YARD, 29), YARD, 6, {_PLAYED: 28}),
        Forgery((YARD, 0, 9), YARD, 1, {_PLAYED: 29}),
        Forgery((YARD, 3, 29), YARD, 1, {_PLAYED: 4, _OWN: 30}),
    ],
    "no-own-stacking": [
        Forgery(_OUT, 20, 6, {_PLAYED: 9}),
        Forgery((YARD, YARD, 0), 20, 6, {_PLAYED: 0}),
        Forgery(_AT_THE_DOOR, YARD, 2, {_PLAYED: 29}),
    ],
    "home-path-exclusivity": [
        Forgery(_AT_THE_DOOR, YARD, 6, {_PLAYED: {"progress": 28, "cell": 33}}),
        Forgery(_AT_THE_DOOR, YARD, 6, {_PLAYED: {"cell": 36}}),
        Forgery(_OUT, 28, 1, {_PLAYED: 4, _RIVAL: {"cell": 28}}),
        Forgery(_OUT, 28, 1, {_PLAYED: 4, _RIVAL: YARD}),
        Forgery((YARD, 27, 28), YARD, 1, {_PLAYED: 28, _OWN: YARD}),
    ],
    "turn-order": [
        Forgery(_NEARLY_IN, YARD, 1, {_PLAYED: 28}, {"won": True, "again": True}),
        Forgery(_OUT, YARD, 1, {_PLAYED: 4}, {"memory": (1, 0, 0, 0)}),
    ],
    "earned-win": [
        Forgery(_NEARLY_IN, YARD, 1, {_PLAYED: 28}),
        Forgery(_NEARLY_IN, YARD, 1, {_PLAYED: 28}, {"won": True}, _WITH_A_GOAL),
        Forgery((32, 31, 32), YARD, 1, {_PLAYED: 32}, {}, _WITH_A_GOAL),
        Forgery(_AT_THE_DOOR, YARD, 1, {_PLAYED: 28}, {"won": True}),
        Forgery((31, 26, 29), YARD, 1, {_PLAYED: 27}, {"won": True}),
        Forgery(_OUT, YARD, 1, {}, {"played": None, "won": True}),
    ],
}
_FALSE_CLAIMS = [
    {"step": "target < origin"},
    {"when": "pop == 3", "step": "target < origin"},
    {"position": "not any(piece.progress == 6 for piece in mine)"},
    {"position": "not any(piece.progress == 20 for piece in mine)"},
]
_A_PLAIN_MOVE = Forgery(_OUT, 20, 3, {_PLAYED: 6})


def weak_statement(rules: Rules) -> str:
    """Which invariant accepts a step that was forged to break it, if any does."""
    for name, invariant in INVARIANTS.items():
        if any(forgery.gets_past(invariant) for forgery in FORGERIES[name]):
            return f"the statement of {name} accepts a step that was forged to break it"
    for claim in _FALSE_CLAIMS if rules.claims else ():
        if _A_PLAIN_MOVE.gets_past(invariant_for(rules, Formula.read(claim))):
            return "a claim that is known to be false is accepted"
    return ""
