"""Deliberately broken rules. Each wraps one function of the model, and is written over terms."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from popcheck.model import YARD, movement, rules
from popcheck.model.explanation import violations
from popcheck.model.scene import MOVER
from popcheck.model.terms import all_of, any_of, no, pick
from popcheck.spec import load_ruleset
from popcheck.spec.subject import Subject

LONG_TRACK, LAST_SEAT = 36, 3


def subject_for(name, *, readings=None, players=None, seats=None, **size):
    ruleset = load_ruleset(name)
    return Subject(ruleset, replace(ruleset.board, **size), readings or {}, players, seats)


def settled(subject, *still_open):
    """The same subject, with all other questions closed on their defaults."""
    answers = {
        question: answer
        if question in still_open
        else replace(answer, status="stated", admits=(answer.default,))
        for question, answer in subject.ruleset.answers.items()
    }
    return replace(subject, ruleset=replace(subject.ruleset, answers=answers))


def small(*still_open, name="trouble", **changes):
    return settled(
        subject_for(name, **{"track": 12, "lane": 3, "pieces": 2} | changes), *still_open
    )


def refuting_game(finding, name):
    """The finding's replay, once it is seen to be legal and to end in a step that breaks `name`."""
    assert finding.verdict == "refuted", finding.note
    replay = finding.counterexample.replay
    game = replay.game
    assert replay.is_legal()
    broken = [violations(game.board, game.readings, *step).get(name) for step in replay.steps]
    assert broken == [None] * (len(broken) - 1) + [replay.end]
    return replay


def everywhere(_table):
    return True


def on_a_long_track(table):
    return table.track >= LONG_TRACK


def for_the_last_seat(table):
    return table.starts[MOVER] == table.quarter * LAST_SEAT


def with_four_players(table):
    return len(table.starts) == 4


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
    return sound(scene, origin, pick(all_of(where(scene.table), square > 0), square - 1, square))


@breaks("piece-conservation", movement, "travel_barriers")
def runs_off_the_board(sound, where, scene, *rest):
    barriers = sound(scene, *rest)
    return barriers | {"overshoots": all_of(barriers["overshoots"], no(where(scene.table)))}


@breaks("piece-conservation", movement, "sent_back")
def captured_piece_restarts(sound, where, table, piece, hit):
    back, start = sound(table, piece, hit), movement.piece_at(table, piece.owner, 0)
    wrong = all_of(where(table), hit)
    return back._replace(
        progress=pick(wrong, 0, back.progress), square=pick(wrong, start.square, back.square)
    )


@breaks("piece-conservation", rules, "moving")
def last_piece_vanishes(sound, _where, scene, move, pop):
    option = sound(scene, move, pop)
    return option._replace(pieces=option.pieces[:-1])


@breaks("exact-home-entry", movement, "target_of")
def spare_count_is_dropped(sound, where, table, origin, pop):
    target = sound(table, origin, pop)
    return pick(all_of(where(table), target > table.end, origin < table.end), table.end, target)


@breaks("exact-home-entry", movement, "target_of")
def turning_in_costs_a_step(sound, where, table, origin, pop):
    target = sound(table, origin, pop)
    turns_in = all_of(movement.on_track(table, origin), target > table.lane_start)
    return pick(all_of(where(table), turns_in), target - 1, target)


@breaks("exact-home-entry", movement, "target_of")
def enters_straight_into_the_lane(sound, where, table, origin, pop):
    return pick(all_of(where(table), origin == YARD), table.lane_start, sound(table, origin, pop))


def _without(barrier, barriers, scene, where):
    return barriers | {barrier: all_of(barriers[barrier], no(where(scene.table)))}


@breaks("no-own-stacking", movement, "landing_barriers")
def lands_on_its_own_colour(sound, where, scene, *rest):
    return _without("own-on-track", sound(scene, *rest), scene, where)


@breaks("no-own-stacking", movement, "landing_barriers")
def shares_a_lane_cell(sound, where, scene, *rest):
    return _without("own-in-lane", sound(scene, *rest), scene, where)


@breaks("no-own-stacking", movement, "exempt_from_own_landing")
def enters_onto_its_own_colour(sound, where, table, origin):
    return any_of(sound(table, origin), all_of(where(table), origin == YARD))


@breaks("home-path-exclusivity", movement, "square_of")
def turns_into_the_next_lane(sound, where, table, owner, progress):
    theirs = sound(table, (owner + 1) % len(table.starts), progress)
    wrong = all_of(where(table), owner == MOVER, movement.in_lane(table, progress))
    return pick(wrong, theirs, sound(table, owner, progress))


@breaks("home-path-exclusivity", movement, "captures")
def entry_captures_in_a_lane(sound, where, scene, origin, square):
    raids = all_of(where(scene.table), origin == YARD)
    return [
        any_of(hit, all_of(raids, movement.in_lane(scene.table, rival.progress)))
        for hit, rival in zip(sound(scene, origin, square), scene.rivals, strict=True)
    ]


@breaks("home-path-exclusivity", movement, "square_of")
def opponents_are_seen_in_the_movers_lane(sound, _where, table, owner, progress):
    """No step of the mover's own shows this: it appears when the next player takes the chair."""
    in_lane = movement.in_lane(table, progress)
    return pick(in_lane, sound(table, MOVER, progress), sound(table, owner, progress))
