"""The rules, second half: which moves a pop allows, who pops next, and who has won."""

from collections.abc import Mapping, Sequence

from popcheck.model.position import YARD
from popcheck.model.rules import movement
from popcheck.model.rules.scene import BoardView, Counters, Move, Option, Piece, Ruling, Scene
from popcheck.model.terms.values import Bool, Num, all_of, any_of, implies, no, pick, when

FORFEIT_ON, TRIES = 3, 3


def is_finished(view: BoardView, progress: Num) -> Bool:
    in_any_cell = all_of(view.reads("lane-shape", "cells"), movement.in_lane(view, progress))
    return any_of(in_any_cell, progress == view.goal)


def has_won(view: BoardView, own: Sequence[Piece]) -> Bool:
    return all_of(*(implies(piece.present, is_finished(view, piece.progress)) for piece in own))


def barred(move: Move, rule: str, applies: Bool) -> Move:
    if applies is False or move.legal is False:
        return move
    barriers = {**move.barriers, rule: all_of(move.legal, applies)}
    return move._replace(barriers=barriers, legal=all_of(move.legal, no(applies)))


def prefer(moves: list[Move], rule: str, in_force: Bool, preferred: Sequence[Bool]) -> list[Move]:
    """While a preferred move is legal, bar the others."""
    pairs = list(zip(moves, preferred, strict=True))
    binds = when(in_force, lambda: any_of(*(all_of(m.legal, first) for m, first in pairs)))
    return [barred(move, rule, all_of(binds, no(first))) for move, first in pairs]


def prioritised(scene: Scene, moves: list[Move]) -> list[Move]:
    view, reads = scene.view, scene.view.reads
    waiting = any_of(*(all_of(piece.present, piece.progress == YARD) for piece in scene.own))
    must_clear = any_of(
        reads("clear-start", "always"), all_of(reads("clear-start", "while-waiting"), waiting)
    )
    enters = [move.origin == YARD for move in moves]
    clears = [move.origin == 0 for move in moves]
    finishes = [
        all_of(movement.on_track(view, move.origin), movement.in_lane(view, move.target))
        for move in moves
    ]
    moves = prefer(moves, "entry-comes-first", reads("entry-priority", "forced"), enters)
    moves = prefer(moves, "start-comes-first", must_clear, clears)
    return prefer(moves, "finish-comes-first", reads("finish-priority", "forced"), finishes)


def repops(view: BoardView, moves: Sequence[Move]) -> Bool:
    """Whether the pop is void and the same player pops again."""
    stuck = no(any_of(*(move.legal for move in moves)))
    on_track = any_of(*(move.barriers.get("own-on-track", False) for move in moves))
    anywhere = any_of(on_track, *(move.barriers.get("own-in-lane", False) for move in moves))
    return any_of(
        all_of(view.reads("repop", "own-blocked"), stuck, anywhere),
        all_of(view.reads("repop", "own-blocked-track"), stuck, on_track),
        all_of(view.reads("repop", "any-blocked"), anywhere),
        all_of(view.reads("repop", "any-unusable"), stuck),
    )


def earns_bonus(view: BoardView, face: Bool, *, moved: bool, entered: Bool) -> Bool:
    return any_of(
        all_of(view.reads("bonus", "face"), face),
        all_of(view.reads("bonus", "face-if-moved"), face, moved),
        all_of(view.reads("bonus", "entry"), entered),
    )


def forfeits(scene: Scene, face: Bool) -> Bool:
    last_straw = scene.memory.streak == FORFEIT_ON - 1
    return all_of(scene.view.reads("third-face", "forfeit"), face, last_straw)


def may_try_again(scene: Scene) -> Bool:
    def track_is_empty() -> Bool:
        view = scene.view
        out = (all_of(p.present, movement.on_track(view, p.progress)) for p in scene.own)
        return no(any_of(*out))

    tries_left = all_of(scene.view.reads("tries", "three"), scene.memory.tries < TRIES - 1)
    return when(tries_left, track_is_empty)


def remembered(scene: Scene, face: Bool, events: Mapping[str, Bool]) -> Counters:
    """The memory for the same player's next pop."""
    view, reads, memory = scene.view, scene.view.reads, scene.memory
    entered = events.get("enter", False)
    # Only bumping allows more entries in a turn than there are pieces; the debt stops there.
    owed = memory.owed + pick(all_of(entered, memory.owed < view.pieces), 1, 0)
    return Counters(
        entered=pick(all_of(reads("bonus-piece", "entered"), entered), 1, 0),
        owed=pick(reads("entry-bonus", "two"), owed - pick(events["owed-pop"], 1, 0), 0),
        streak=pick(all_of(reads("third-face", "forfeit"), face), memory.streak + 1, 0),
        tries=pick(events["retry"], memory.tries + 1, 0),
    )


def conclude(scene: Scene, face: Bool, option: Option) -> list[Option]:
    """A move or a pass with who pops next, and its twin in which an extra pop is declined."""
    view, reads, events = scene.view, scene.view.reads, dict(option.events)
    goes_on, moved = no(option.won), option.played is not None
    bonus = earns_bonus(view, face, moved=moved, entered=events.get("enter", False))
    for_capture = all_of(reads("capture-bonus", "pop"), events.get("capture", False))
    earned = any_of(bonus, for_capture)
    owed = all_of(reads("entry-bonus", "two"), scene.memory.owed > 0, no(earned))
    granted = all_of(goes_on, any_of(earned, owed))
    retry = when(all_of(events.get("lost-pop", False), no(granted)), lambda: may_try_again(scene))
    events |= {
        "bonus": all_of(goes_on, bonus),
        "capture-bonus": for_capture,
        "owed-pop": all_of(goes_on, owed),
        "retry": retry,
    }
    again = any_of(granted, retry)
    memory = Counters(*(pick(again, value, 0) for value in remembered(scene, face, events)))
    declined = option._replace(
        enabled=all_of(option.enabled, reads("bonus-use", "optional"), granted),
        events={**option.events, "bonus-declined": True},
    )
    return [option._replace(again=again, memory=memory, events=events), declined]


def standstill(scene: Scene, enabled: Bool, events: Mapping[str, Bool]) -> Option:
    return Option(enabled, None, scene.pieces, False, Counters(), False, events)


def moving(scene: Scene, move: Move, pop: Num) -> Option:
    view = scene.view
    pieces, events = movement.play(scene, move, pop)
    won = when(is_finished(view, move.target), lambda: has_won(view, pieces[: len(scene.own)]))
    return Option(move.legal, move.played, pieces, False, Counters(), won, {**events, "win": won})


def rule_on(scene: Scene, pop: Num) -> Ruling:
    """All that may follow a pop. Every check and every back end starts from here."""
    view = scene.view
    face = movement.is_entry_face(view, pop)
    forfeit = forfeits(scene, face)
    moves = [movement.try_piece(scene, played, pop) for played in range(scene.playable)]
    repop = all_of(no(forfeit), repops(view, moves))
    moves = prioritised(scene, moves)
    moves = [barred(barred(move, "forfeited", forfeit), "pop-is-void", repop) for move in moves]

    can_move = any_of(*(move.legal for move in moves))
    may_pass = any_of(no(can_move), view.reads("obligation", "may-pass"))
    passing = standstill(
        scene,
        all_of(no(forfeit), no(repop), may_pass),
        {"lost-pop": no(can_move), "pass": can_move},
    )
    choices = [moving(scene, move, pop) for move in moves if move.legal is not False]
    options = [ending for choice in (*choices, passing) for ending in conclude(scene, face, choice)]
    options += [
        standstill(scene, repop, {"repop": True})._replace(again=True, memory=scene.memory),
        standstill(scene, forfeit, {"forfeit": True}),
    ]
    return Ruling(tuple(moves), tuple(option for option in options if option.enabled is not False))
