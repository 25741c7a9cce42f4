"""Deliberately broken rules. Each wraps one function of the model, and is written over terms."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from popcheck.model import YARD
from popcheck.model.explanation import violations
from popcheck.model.rules import movement
from popcheck.model.rules import turn as rules
from popcheck.model.rules.scene import MOVER
from popcheck.model.terms.values import all_of, any_of, no, pick
from popcheck.spec import load_ruleset
from popcheck.spec.setup import Setup

LONG_TRACK, LAST_SEAT = 36, 3


def setup_for(name, *, readings=None, players=None, seats=None, **size):
    ruleset = load_ruleset(name)
    return Setup(ruleset, replace(ruleset.board, **size), readings or {}, players, seats)


def settled(setup, *still_open):
    """The same setup, with all other questions closed on their defaults."""
    answers = {
        question: answer
        if question in still_open
        else replace(answer, status="stated", admits=(answer.default,))
        for question, answer in setup.ruleset.answers.items()
    }
    return replace(setup, ruleset=replace(setup.ruleset, answers=answers))


def small(*still_open, name="trouble", **changes):
    return settled(setup_for(name, **{"track": 12, "lane": 3, "pieces": 2} | changes), *still_open)


def refuting_game(finding, name):
    """The finding's replay, once it is seen to be legal and to end in a step that breaks `name`."""
    assert finding.verdict == "refuted", finding.note
    replay = finding.counterexample.replay
    game = replay.game
    assert replay.is_legal()
    broken = [violations(game.board, game.readings, *step).get(name) for step in replay.steps]
    assert broken == [None] * (len(broken) - 1) + [replay.end]
    return replay


def everywhere(_view):
    return True


def on_a_long_track(view):
    return view.track >= LONG_TRACK


def for_the_last_seat(view):
    return view.starts[MOVER] == view.quarter * LAST_SEAT


def with_four_players(view):
    return len(view.starts) == 4


class Fault(NamedTuple):
    invariant: str
    module: object
    function: str
    replacement: Callable

    def install(self, monkeypatch, where=everywhere):
        sound = getattr(self.module, self.function)
        monkeypatch.setattr(
            self.module, self.function, lambda *a: self.replacement(sound, where, *a)
        )


FAULTS = {}


def breaks(invariant, module, function):
    def register(replacement):
        FAULTS[replacement.__name__] = Fault(invariant, module, function, replacement)
        return replacement

    return register


@breaks("piece-conservation", movement, "captures")
def captures_next_door(sound, where, scene, origin, square):
    return sound(scene, origin, pick(all_of(where(scene.view), square > 0), square - 1, square))


@breaks("piece-conservation", movement, "travel_barriers")
def runs_off_the_board(sound, where, scene, *rest):
    barriers = sound(scene, *rest)
    return barriers | {"overshoots": all_of(barriers["overshoots"], no(where(scene.view)))}


@breaks("piece-conservation", movement, "sent_back")
def captured_piece_restarts(sound, where, view, piece, hit):
    back, start = sound(view, piece, hit), movement.piece_at(view, piece.owner, 0)
    wrong = all_of(where(view), hit)
    return back._replace(
        progress=pick(wrong, 0, back.progress), cell=pick(wrong, start.cell, back.cell)
    )


@breaks("piece-conservation", rules, "moving")
def last_piece_vanishes(sound, _where, scene, move, pop):
    option = sound(scene, move, pop)
    return option._replace(pieces=option.pieces[:-1])


@breaks("exact-home-entry", movement, "target_of")
def spare_count_is_dropped(sound, where, view, origin, pop):
    target = sound(view, origin, pop)
    return pick(all_of(where(view), target > view.end, origin < view.end), view.end, target)


@breaks("exact-home-entry", movement, "target_of")
def turning_in_costs_a_step(sound, where, view, origin, pop):
    target = sound(view, origin, pop)
    turns_in = all_of(movement.on_track(view, origin), target > view.lane_start)
    return pick(all_of(where(view), turns_in), target - 1, target)


@breaks("exact-home-entry", movement, "target_of")
def enters_straight_into_the_lane(sound, where, view, origin, pop):
    return pick(all_of(where(view), origin == YARD), view.lane_start, sound(view, origin, pop))


def _without(barrier, barriers, scene, where):
    return barriers | {barrier: all_of(barriers[barrier], no(where(scene.view)))}


@breaks("no-own-stacking", movement, "landing_barriers")
def lands_on_its_own_colour(sound, where, scene, *rest):
    return _without("own-on-track", sound(scene, *rest), scene, where)


@breaks("no-own-stacking", movement, "landing_barriers")
def shares_a_lane_cell(sound, where, scene, *rest):
    return _without("own-in-lane", sound(scene, *rest), scene, where)


@breaks("no-own-stacking", movement, "exempt_from_own_landing")
def enters_onto_its_own_colour(sound, where, view, origin):
    return any_of(sound(view, origin), all_of(where(view), origin == YARD))


@breaks("home-path-exclusivity", movement, "cell_at")
def turns_into_the_next_lane(sound, where, view, owner, progress):
    theirs = sound(view, (owner + 1) % len(view.starts), progress)
    wrong = all_of(where(view), owner == MOVER, movement.in_lane(view, progress))
    return pick(wrong, theirs, sound(view, owner, progress))


@breaks("home-path-exclusivity", movement, "captures")
def entry_captures_in_a_lane(sound, where, scene, origin, square):
    raids = all_of(where(scene.view), origin == YARD)
    return [
        any_of(hit, all_of(raids, movement.in_lane(scene.view, rival.progress)))
        for hit, rival in zip(sound(scene, origin, square), scene.rivals, strict=True)
    ]


@breaks("home-path-exclusivity", movement, "cell_at")
def opponents_are_seen_in_the_movers_lane(sound, _where, view, owner, progress):
    """No step of the mover's own shows this: it appears when the next player takes the chair."""
    in_lane = movement.in_lane(view, progress)
    return pick(in_lane, sound(view, MOVER, progress), sound(view, owner, progress))
