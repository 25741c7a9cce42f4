"""How simulated players choose among the options of a pop, as terms."""

from collections.abc import Sequence
from itertools import accumulate

from popcheck.model import YARD
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.scene import Option, Scene
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    count,
    no,
    pick,
    total,
)

POLICIES = ("random", "sensible")
LUCK = 2520
"""Divisible by every possible number of moves, so that a choice among them is exactly even."""

_WORTH = {"win": 4000, "turn-in": 800, "enter": 400, "bump": -3200}
_CAPTURE, _NEVER = 1600, -10_000


def declines(option: Option) -> bool:
    return "bonus-declined" in option.events


def at_random(scene: Scene, options: Sequence[Option], luck: Num) -> list[Bool]:
    """Evenly among the moves, where pieces that stand together offer one."""

    def is_first_there(played: int | None) -> Bool:
        if played is None:
            return True
        return all_of(
            *(piece.progress != scene.own[played].progress for piece in scene.own[:played])
        )

    offers = [pick(all_of(o.enabled, is_first_there(o.played)), LUCK, 0) for o in options]
    draw = luck * count(offer > 0 for offer in offers)
    bounds = [0, *accumulate(offers)]
    return [all_of(bounds[i] <= draw, draw < bounds[i + 1]) for i in range(len(options))]


def _has_own_rules(scene: Scene) -> bool:
    """Then the names of events do not tell all that a move does, and the pieces have to."""
    return any(source.is_own for source in scene.view.choices.sources if source.formula.hooks)


def captures(scene: Scene, option: Option) -> Bool:
    if not _has_own_rules(scene):
        return option.events.get("capture", False)
    pairs = zip(scene.rivals, option.pieces[len(scene.own) :], strict=True)
    return any_of(*(all_of(was.progress != YARD, now.progress == YARD) for was, now in pairs))


def _is_in_reach(scene: Scene, cell: Num) -> Bool:
    """Whether an opponent on the track stands within one pop behind this cell of the track."""
    track, die = scene.view.track, scene.view.board.die

    def reaches(rival: Piece) -> Bool:
        gap = cell - rival.cell
        near = any_of(all_of(gap > 0, gap <= die), gap + track <= die)
        return all_of(rival.cell >= 0, rival.cell < track, near)

    return all_of(cell >= 0, cell < track, any_of(*map(reaches, scene.rivals)))


def sensibly(scene: Scene, options: Sequence[Option]) -> list[Bool]:
    """Win, capture, finish or enter, in that order; else advance the leader.

    Where passing is allowed, pass if that move would send back an own piece, or would only take
    a piece from safety to within an opponent's reach.
    """

    def deeds(option: Option) -> Num:
        events = dict(option.events)
        if _has_own_rules(scene):
            pairs = zip(scene.own, option.pieces, strict=False)
            lost = (all_of(was.progress != YARD, now.progress == YARD) for was, now in pairs)
            events |= {"bump": any_of(*lost), "win": option.won}
        worths = (pick(events.get(event, False), worth, 0) for event, worth in _WORTH.items())
        return total(worths) + pick(captures(scene, option), _CAPTURE, 0)

    def worth(option: Option) -> Num:
        if option.played is None:
            return pick(option.enabled, _NEVER + 1, _NEVER)
        return pick(option.enabled, deeds(option) + option.pieces[option.played].progress, _NEVER)

    scores = [worth(option) for option in options]
    best = [
        all_of(
            *(other < score for other in scores[:i]), *(other <= score for other in scores[i + 1 :])
        )
        for i, score in enumerate(scores)
    ]
    passes = [all_of(option.enabled, option.events.get("pass", False)) for option in options]
    if any_of(*passes) is False:
        return best
    gain: Num = 0
    origin: Num = -1
    target: Num = -1
    for taken, option in zip(best, options, strict=True):
        if option.played is not None:
            gain = pick(taken, deeds(option), gain)
            origin = pick(taken, scene.pieces[option.played].cell, origin)
            target = pick(taken, option.pieces[option.played].cell, target)
    exposes = all_of(gain == 0, _is_in_reach(scene, target), no(_is_in_reach(scene, origin)))
    holds_back = all_of(any_of(*passes), any_of(gain < 0, exposes))
    return [
        any_of(all_of(holds_back, passing), all_of(no(holds_back), taken))
        for taken, passing in zip(best, passes, strict=True)
    ]
