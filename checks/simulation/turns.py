"""One pop of a simulated game as terms: the rules, a policy's choice, and the tallies.

The state is kept from the mover's chair, so it turns round the table when the turn passes.
"""

from collections.abc import Sequence
from itertools import accumulate

from popcheck.checks.solver.any_step import agree
from popcheck.model import Board, Memory, Readings
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.scene import BoardView, Option, Scene
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    count,
    iff,
    no,
    number,
    pick,
    total,
)

POLICIES = ("random", "sensible")
LUCK = 2520
"""Divisible by every possible number of moves, so that a choice among them is exactly even."""
MOST_POPS = 30_000
_IDLE_POPS, _IDLE_POPS_A_QUARTER = 400, 100
"""A game is given up after so long with no move into or along a lane: 1,100 pops on 28 cells."""
PLAYING, WON, UNFINISHED = 0, 1, 2

_WORTH = {"win": 4000, "capture": 1600, "turn-in": 800, "enter": 400, "bump": -3200}
_NEVER = -10_000


def _declines(option: Option) -> bool:
    return "bonus-declined" in option.events


def _at_random(scene: Scene, options: Sequence[Option]) -> list[Bool]:
    """Evenly among the moves, where pieces that stand together offer one."""

    def is_first_there(played: int | None) -> Bool:
        if played is None:
            return True
        return all_of(
            *(piece.progress != scene.own[played].progress for piece in scene.own[:played])
        )

    offers = [pick(all_of(o.enabled, is_first_there(o.played)), LUCK, 0) for o in options]
    draw = number("luck") * count(offer > 0 for offer in offers)
    bounds = [0, *accumulate(offers)]
    return [all_of(bounds[i] <= draw, draw < bounds[i + 1]) for i in range(len(options))]


def _sensibly(options: Sequence[Option]) -> list[Bool]:
    """Win, capture, finish or enter, in that order; else advance the leader. Never pass."""

    def worth(option: Option) -> Num:
        if option.played is None:
            return pick(option.enabled, _NEVER + 1, _NEVER)
        deeds = total(pick(option.events[event], value, 0) for event, value in _WORTH.items())
        return pick(option.enabled, deeds + option.pieces[option.played].progress, _NEVER)

    scores = [worth(option) for option in options]
    return [
        all_of(
            *(other < score for other in scores[:i]), *(other <= score for other in scores[i + 1 :])
        )
        for i, score in enumerate(scores)
    ]


def _alike(first: Option, second: Option) -> Bool:
    same = [iff(first.again, second.again), iff(first.won, second.won)]
    pairs = zip(first.pieces, second.pieces, strict=True)
    return all_of(*same, *(one.cell == other.cell for one, other in pairs))


def step_updates(board: Board, choices: Choices, base: Readings) -> dict[str, Num]:
    """The next value of each field. `came_up` notes a pop that `base` rules on otherwise."""
    players, owners = board.players, range(board.players)
    starts = tuple(number(f"start{owner}") for owner in owners)
    progress = viewpoint.unknown_pieces(players, board.pieces)
    memory = viewpoint.unknown_memory(choices, board.pieces)
    heads, die = number("die") > 6, number("die")
    pop = pick(heads, die - 6, die)

    def scene_under(these: Choices) -> Scene:
        view = BoardView(number("quarter"), board.lane, board.pieces, starts, these)
        return viewpoint.scene_of(view, progress, memory)

    scene = scene_under(choices)
    every = rule_on(scene, pop).options
    options = [option for option in every if not _declines(option)]
    sensible, playing = number("policy") == POLICIES.index("sensible"), number("status") == PLAYING
    chosen = [
        all_of(playing, any_of(all_of(sensible, wise), all_of(no(sensible), lucky)))
        for wise, lucky in zip(_sensibly(options), _at_random(scene, options), strict=True)
    ]

    def whether(conditions: Sequence[Bool]) -> Bool:
        return any_of(*map(all_of, chosen, conditions))

    def value(values: Sequence[Num], otherwise: Num) -> Num:
        result = otherwise
        for taken, candidate in zip(chosen, values, strict=True):
            if candidate is not otherwise:
                result = pick(taken, candidate, result)
        return result

    twins = [
        any_of(*(t.enabled for t in every if _declines(t) and t.played == o.played))
        for o in options
    ]
    declined = all_of(no(sensible), heads, whether(twins))
    won = whether([option.won for option in options])
    again = all_of(whether([option.again for option in options]), no(declined))
    passes = all_of(playing, no(again), no(won))

    after = [
        value([o.pieces[i].progress for o in options], p.progress)
        for i, p in enumerate(scene.pieces)
    ]
    updates: dict[str, Num] = {}
    for owner in owners:
        successor = (owner + 1) % players
        updates[f"start{owner}"] = pick(passes, starts[successor], starts[owner])
        for index in range(board.pieces):
            stays, turned = (after[seat * board.pieces + index] for seat in (owner, successor))
            updates[f"p{owner}_{index}"] = pick(passes, turned, stays)
    for index, name in enumerate(Memory._fields):
        updates[name] = pick(again, value([option.memory[index] for option in options], 0), 0)

    mover, pops = number("mover"), number("pops") + pick(playing, 1, 0)
    nearer = whether(
        [any_of(*(o.events.get(e, False) for e in ("turn-in", "lane-advance"))) for o in options]
    )
    idle = pick(nearer, 0, number("idle") + pick(playing, 1, 0))
    patience = number("quarter") * _IDLE_POPS_A_QUARTER + _IDLE_POPS
    gives_up = all_of(playing, any_of(pops >= MOST_POPS, idle >= patience))
    parts = dict(choices) != only(base) and no(
        agree(every, rule_on(scene_under(only(base)), pop).options, _alike)
    )
    captures = whether([option.events.get("capture", False) for option in options])
    return updates | {
        "status": pick(won, WON, pick(gives_up, UNFINISHED, number("status"))),
        "mover": pick(passes, pick(mover == players - 1, 0, mover + 1), mover),
        "pops": pops,
        "idle": idle,
        "captures": number("captures") + pick(captures, 1, 0),
        "came_up": pick(all_of(playing, parts), 1, number("came_up")),
    }
