"""The rules, first half: where a pop takes one piece, what bars it, and whom it sends back."""

from collections.abc import Iterable, Sequence

from popcheck.model.board import SEATS
from popcheck.model.position import YARD
from popcheck.model.rules.readings import QUESTIONS
from popcheck.model.rules.scene import MOVER, BoardView, Move, Piece, Scene
from popcheck.model.terms.values import Bool, Num, all_of, any_of, count, no, pick, when


def cell_at(view: BoardView, owner: int, progress: Num) -> Num:
    """The route of a colour: its yard, clockwise round the track from its start, its lane."""
    cell = view.starts[owner] + progress
    track = pick(cell < view.track, cell, cell - view.track)
    lane = view.lane_cell(owner, progress - view.lane_start)
    return pick(
        progress == YARD, view.yard_cell(owner), pick(progress < view.lane_start, track, lane)
    )


def piece_at(view: BoardView, owner: int, progress: Num, present: Bool = True) -> Piece:
    return Piece(owner, progress, cell_at(view, owner, progress), present)


def on_track(view: BoardView, progress: Num) -> Bool:
    return all_of(progress > YARD, progress < view.lane_start)


def in_lane(view: BoardView, progress: Num) -> Bool:
    return progress >= view.lane_start


def is_entry_face(view: BoardView, pop: Num) -> Bool:
    faces = QUESTIONS["entry-face"]
    return any_of(*(all_of(view.reads("entry-face", face), pop == int(face)) for face in faces))


def standing_on(pieces: Iterable[Piece], square: Num) -> list[Bool]:
    # Most pieces are known to be elsewhere, and skipping those calls is a tenth of the rules' time.
    return [
        (there := piece.cell == square) is not False and all_of(piece.present, there)
        for piece in pieces
    ]


def laps(view: BoardView, origin: Num, pop: Num) -> Bool:
    return all_of(view.reads("overshoot", "lap"), origin + pop > view.end, on_track(view, origin))


def bounces(view: BoardView, origin: Num, pop: Num) -> Bool:
    """A bounce turns at the lane's end, and never carries a piece back out of the lane."""
    excess = origin + pop - view.end
    stays_in = in_lane(view, view.end - excess)
    return all_of(view.reads("overshoot", "bounce"), excess > 0, stays_in, origin < view.goal)


def stops_short(view: BoardView, origin: Num, pop: Num) -> Bool:
    too_far = origin + pop > view.end
    return all_of(view.reads("overshoot", "stop-short"), too_far, origin < view.end)


def target_of(view: BoardView, origin: Num, pop: Num) -> Num:
    """A waiting piece goes to its start; any other advances by the pop."""
    reach = origin + pop
    target = pick(laps(view, origin, pop), reach - view.track, reach)
    target = pick(bounces(view, origin, pop), view.end - (reach - view.end), target)
    target = pick(stops_short(view, origin, pop), view.end, target)
    return pick(origin == YARD, 0, target)


def passes_on_track(view: BoardView, pieces: Iterable[Piece], origin: Num, pop: Num) -> Bool:
    """Whether one of these stands on a track cell strictly between the origin and the target."""
    reach, lapping = origin + pop, laps(view, origin, pop)

    def passed(piece: Piece) -> Bool:
        offset = piece.cell - view.starts[MOVER]
        ahead = pick(offset < 0, offset + view.track, offset)
        next_lap = ahead + view.track
        comes_round = any_of(lapping, next_lap < view.lane_start)
        crossed = any_of(
            all_of(origin < ahead, ahead < reach),
            all_of(origin < next_lap, next_lap < reach, comes_round),
        )
        return when(crossed, lambda: all_of(piece.present, on_track(view, piece.progress)))

    return when(on_track(view, origin), lambda: any_of(*map(passed, pieces)))


def jumps_in_lane(view: BoardView, others: Sequence[Piece], origin: Num, pop: Num) -> Bool:
    target, bouncing = target_of(view, origin, pop), bounces(view, origin, pop)

    def jumped(piece: Piece) -> Bool:
        on_the_way = all_of(origin < piece.progress, piece.progress < target)
        on_the_way_back = all_of(bouncing, target < piece.progress, piece.progress < view.goal)
        passed = any_of(on_the_way, on_the_way_back)
        return all_of(piece.present, in_lane(view, piece.progress), passed)

    return when(in_lane(view, target), lambda: any_of(*map(jumped, others)))


def misses_lane_target(view: BoardView, others: Sequence[Piece], target: Num, pop: Num) -> Bool:
    """Whether a piece that comes off the track may not stop on this lane cell."""
    depth = target - view.lane_start

    def filled(first: Num, past: Num) -> Bool:
        held = (all_of(p.present, first <= p.progress, p.progress < past) for p in others)
        return count(held) == past - first

    def deepest() -> Bool:
        full_beyond = all_of(view.reads("lane-shape", "cells"), filled(target + 1, view.goal))
        return any_of(target == view.end, full_beyond)

    return any_of(
        when(view.reads("lane-target", "deepest"), lambda: no(deepest())),
        when(view.reads("lane-target", "in-order"), lambda: no(filled(view.lane_start, target))),
        all_of(view.reads("lane-target", "first"), depth != 0),
        all_of(view.reads("lane-target", "numbered"), depth + 1 != pop),
    )


def travel_barriers(
    scene: Scene, others: Sequence[Piece], origin: Num, pop: Num
) -> dict[str, Bool]:
    """What keeps a piece from getting as far as its target."""
    view, reads = scene.view, scene.view.reads
    own_block = reads("track-passing", "own-blocks", "all-block")
    rivals_block = reads("track-passing", "all-block")
    reserved = all_of(reads("bonus-piece", "entered"), scene.memory.entered > 0)
    return {
        "needs-entry-face": when(origin == YARD, lambda: no(is_entry_face(view, pop))),
        "not-the-entered-piece": all_of(reserved, origin != 0),
        "frozen": all_of(reads("lane-move", "frozen"), in_lane(view, origin)),
        "overshoots": target_of(view, origin, pop) > view.end,
        "cannot-pass": any_of(
            when(own_block, lambda: passes_on_track(view, others, origin, pop)),
            when(rivals_block, lambda: passes_on_track(view, scene.rivals, origin, pop)),
        ),
        "cannot-jump": when(
            reads("lane-jump", "barred"), lambda: jumps_in_lane(view, others, origin, pop)
        ),
    }


def is_a_start(view: BoardView, square: Num) -> Bool:
    return any_of(*(square == view.quarter * seat for seat in range(SEATS)))


def exempt_from_own_landing(view: BoardView, origin: Num) -> Bool:
    return all_of(view.reads("own-on-start", "exempt"), origin == YARD)


def shares_with_rivals(view: BoardView, origin: Num, square: Num) -> Bool:
    return any_of(
        all_of(view.reads("opponent-on-start", "share"), origin == YARD),
        when(
            all_of(view.reads("safe-cells", "shared-starts"), origin != YARD),
            lambda: is_a_start(view, square),
        ),
    )


def landing_barriers(
    scene: Scene, others: Sequence[Piece], origin: Num, target: Num, pop: Num
) -> dict[str, Bool]:
    """What keeps a piece from stopping on its target."""
    view, reads = scene.view, scene.view.reads
    square = cell_at(view, MOVER, target)
    own_there = any_of(*standing_on(others, square))
    rivals_there = standing_on(scene.rivals, square)
    own_barred = all_of(reads("own-landing", "illegal"), no(exempt_from_own_landing(view, origin)))
    turns_in = all_of(on_track(view, origin), in_lane(view, target))
    attacks = all_of(any_of(*rivals_there), no(shares_with_rivals(view, origin, square)))

    def on_its_own_start() -> Bool:
        pairs = zip(rivals_there, scene.rivals, strict=True)
        return any_of(*(all_of(there, square == view.starts[p.owner]) for there, p in pairs))

    safe = any_of(
        when(reads("safe-cells", "own-start"), on_its_own_start),
        when(reads("safe-cells", "starts"), lambda: is_a_start(view, square)),
    )
    return {
        "own-on-track": all_of(own_barred, on_track(view, target), own_there),
        "own-in-lane": all_of(in_lane(view, target), target < view.goal, own_there),
        "wrong-lane-cell": when(turns_in, lambda: misses_lane_target(view, others, target, pop)),
        "start-is-held": all_of(reads("opponent-on-start", "block"), origin == YARD, attacks),
        "stack-blocks": when(
            all_of(reads("stack-capture", "block"), attacks), lambda: count(rivals_there) > 1
        ),
        "safe-cell": all_of(safe, origin != YARD, attacks),
    }


def try_piece(scene: Scene, played: int, pop: Num) -> Move:
    """One piece's move, whatever the other pieces could do with the pop."""
    piece = scene.own[played]
    others = scene.own[:played] + scene.own[played + 1 :]
    target = target_of(scene.view, piece.progress, pop)
    barriers = travel_barriers(scene, others, piece.progress, pop)
    travels = all_of(piece.present, no(any_of(*barriers.values())))
    if travels is False:
        return Move(played, piece.progress, target, barriers, False)
    landing = landing_barriers(scene, others, piece.progress, target, pop)
    legal = all_of(travels, no(any_of(*landing.values())))
    barriers |= {rule: all_of(travels, applies) for rule, applies in landing.items()}
    return Move(played, piece.progress, target, barriers, legal)


def captures(scene: Scene, origin: Num, square: Num) -> list[Bool]:
    """For each rival, whether a piece that lands on this square sends it back."""
    view = scene.view
    attacks, just_one = (
        no(shares_with_rivals(view, origin, square)),
        view.reads("stack-capture", "one"),
    )
    hits: list[Bool] = []
    taken: Bool = False
    for there in standing_on(scene.rivals, square):
        if there is not False:
            hits.append(all_of(there, attacks, no(all_of(just_one, taken))))
            taken = any_of(taken, there)
        else:
            hits.append(False)
    return hits


def bumps(scene: Scene, move: Move, square: Num) -> list[Bool]:
    """For each of the mover's pieces, whether this move sends it back."""
    view = scene.view
    bumping = all_of(
        view.reads("own-landing", "bump"),
        on_track(view, move.target),
        no(exempt_from_own_landing(view, move.origin)),
    )
    if bumping is False:
        return [False] * len(scene.own)
    return [all_of(bumping, there) for there in standing_on(scene.own, square)]


def sent_back(view: BoardView, piece: Piece, hit: Bool) -> Piece:
    waiting = piece_at(view, piece.owner, YARD)
    progress = pick(hit, waiting.progress, piece.progress)
    return Piece(piece.owner, progress, pick(hit, waiting.cell, piece.cell), piece.present)


def play(scene: Scene, move: Move, pop: Num) -> tuple[tuple[Piece, ...], dict[str, Bool]]:
    """Every piece after a legal move, and what happened."""
    view, origin, target = scene.view, move.origin, move.target
    moved = piece_at(view, MOVER, target, scene.own[move.played].present)
    bumped, captured = bumps(scene, move, moved.cell), captures(scene, origin, moved.cell)
    pieces = [
        piece if hit is False else sent_back(view, piece, hit)
        for piece, hit in zip(scene.pieces, bumped + captured, strict=True)
    ]
    pieces[move.played] = moved
    return tuple(pieces), {
        "enter": origin == YARD,
        "advance": all_of(on_track(view, origin), on_track(view, target)),
        "turn-in": all_of(on_track(view, origin), in_lane(view, target)),
        "lane-advance": in_lane(view, origin),
        "lap": laps(view, origin, pop),
        "bounce": bounces(view, origin, pop),
        "stop-short": stops_short(view, origin, pop),
        "capture": any_of(*captured),
        "bump": any_of(*bumped),
    }
