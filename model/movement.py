"""The rules, first half: where a pop takes one piece, what bars it, and whom it sends back."""

from collections.abc import Iterable, Sequence

from popcheck.model.board import SEATS
from popcheck.model.position import YARD
from popcheck.model.readings import QUESTIONS
from popcheck.model.scene import MOVER, Move, Piece, Scene, Table
from popcheck.model.terms import Bool, Num, all_of, any_of, count, no, pick, when


def square_of(table: Table, owner: int, progress: Num) -> Num:
    """The route of a colour: its yard, clockwise round the track from its start, its lane."""
    cell = table.starts[owner] + progress
    track = pick(cell < table.track, cell, cell - table.track)
    lane = table.lane_square(owner, progress - table.lane_start)
    return pick(
        progress == YARD, table.yard_square(owner), pick(progress < table.lane_start, track, lane)
    )


def piece_at(table: Table, owner: int, progress: Num, present: Bool = True) -> Piece:
    return Piece(owner, progress, square_of(table, owner, progress), present)


def on_track(table: Table, progress: Num) -> Bool:
    return all_of(progress > YARD, progress < table.lane_start)


def in_lane(table: Table, progress: Num) -> Bool:
    return progress >= table.lane_start


def is_entry_face(table: Table, pop: Num) -> Bool:
    faces = QUESTIONS["entry-face"]
    return any_of(*(all_of(table.reads("entry-face", face), pop == int(face)) for face in faces))


def standing_on(pieces: Iterable[Piece], square: Num) -> list[Bool]:
    # Most pieces are known to be elsewhere, and skipping those calls is a tenth of the rules' time.
    return [
        (there := piece.square == square) is not False and all_of(piece.present, there)
        for piece in pieces
    ]


def laps(table: Table, origin: Num, pop: Num) -> Bool:
    return all_of(
        table.reads("overshoot", "lap"), origin + pop > table.end, on_track(table, origin)
    )


def bounces(table: Table, origin: Num, pop: Num) -> Bool:
    """A bounce turns at the lane's end, and never carries a piece back out of the lane."""
    excess = origin + pop - table.end
    stays_in = in_lane(table, table.end - excess)
    return all_of(table.reads("overshoot", "bounce"), excess > 0, stays_in, origin < table.goal)


def stops_short(table: Table, origin: Num, pop: Num) -> Bool:
    too_far = origin + pop > table.end
    return all_of(table.reads("overshoot", "stop-short"), too_far, origin < table.end)


def target_of(table: Table, origin: Num, pop: Num) -> Num:
    """A waiting piece goes to its start; any other advances by the pop."""
    reach = origin + pop
    target = pick(laps(table, origin, pop), reach - table.track, reach)
    target = pick(bounces(table, origin, pop), table.end - (reach - table.end), target)
    target = pick(stops_short(table, origin, pop), table.end, target)
    return pick(origin == YARD, 0, target)


def passes_on_track(table: Table, pieces: Iterable[Piece], origin: Num, pop: Num) -> Bool:
    """Whether one of these stands on a track cell strictly between the origin and the target."""
    reach, lapping = origin + pop, laps(table, origin, pop)

    def passed(piece: Piece) -> Bool:
        offset = piece.square - table.starts[MOVER]
        ahead = pick(offset < 0, offset + table.track, offset)
        next_lap = ahead + table.track
        comes_round = any_of(lapping, next_lap < table.lane_start)
        crossed = any_of(
            all_of(origin < ahead, ahead < reach),
            all_of(origin < next_lap, next_lap < reach, comes_round),
        )
        return when(crossed, lambda: all_of(piece.present, on_track(table, piece.progress)))

    return when(on_track(table, origin), lambda: any_of(*map(passed, pieces)))


def jumps_in_lane(table: Table, others: Sequence[Piece], origin: Num, pop: Num) -> Bool:
    target, bouncing = target_of(table, origin, pop), bounces(table, origin, pop)

    def jumped(piece: Piece) -> Bool:
        on_the_way = all_of(origin < piece.progress, piece.progress < target)
        on_the_way_back = all_of(bouncing, target < piece.progress, piece.progress < table.goal)
        passed = any_of(on_the_way, on_the_way_back)
        return all_of(piece.present, in_lane(table, piece.progress), passed)

    return when(in_lane(table, target), lambda: any_of(*map(jumped, others)))


def misses_lane_target(table: Table, others: Sequence[Piece], target: Num, pop: Num) -> Bool:
    """Whether a piece that comes off the track may not stop on this lane cell."""
    depth = target - table.lane_start

    def filled(first: Num, past: Num) -> Bool:
        held = (all_of(p.present, first <= p.progress, p.progress < past) for p in others)
        return count(held) == past - first

    def deepest() -> Bool:
        full_beyond = all_of(table.reads("lane-shape", "cells"), filled(target + 1, table.goal))
        return any_of(target == table.end, full_beyond)

    return any_of(
        when(table.reads("lane-target", "deepest"), lambda: no(deepest())),
        when(table.reads("lane-target", "in-order"), lambda: no(filled(table.lane_start, target))),
        all_of(table.reads("lane-target", "first"), depth != 0),
        all_of(table.reads("lane-target", "numbered"), depth + 1 != pop),
    )


def travel_barriers(
    scene: Scene, others: Sequence[Piece], origin: Num, pop: Num
) -> dict[str, Bool]:
    """What keeps a piece from getting as far as its target."""
    table, reads = scene.table, scene.table.reads
    own_block = reads("track-passing", "own-blocks", "all-block")
    rivals_block = reads("track-passing", "all-block")
    reserved = all_of(reads("bonus-piece", "entered"), scene.memory.entered > 0)
    return {
        "needs-entry-face": when(origin == YARD, lambda: no(is_entry_face(table, pop))),
        "not-the-entered-piece": all_of(reserved, origin != 0),
        "frozen": all_of(reads("lane-move", "frozen"), in_lane(table, origin)),
        "overshoots": target_of(table, origin, pop) > table.end,
        "cannot-pass": any_of(
            when(own_block, lambda: passes_on_track(table, others, origin, pop)),
            when(rivals_block, lambda: passes_on_track(table, scene.rivals, origin, pop)),
        ),
        "cannot-jump": when(
            reads("lane-jump", "barred"), lambda: jumps_in_lane(table, others, origin, pop)
        ),
    }


def is_a_start(table: Table, square: Num) -> Bool:
    return any_of(*(square == table.quarter * seat for seat in range(SEATS)))


def exempt_from_own_landing(table: Table, origin: Num) -> Bool:
    return all_of(table.reads("own-on-start", "exempt"), origin == YARD)


def shares_with_rivals(table: Table, origin: Num, square: Num) -> Bool:
    return any_of(
        all_of(table.reads("opponent-on-start", "share"), origin == YARD),
        when(
            all_of(table.reads("safe-cells", "shared-starts"), origin != YARD),
            lambda: is_a_start(table, square),
        ),
    )


def landing_barriers(
    scene: Scene, others: Sequence[Piece], origin: Num, target: Num, pop: Num
) -> dict[str, Bool]:
    """What keeps a piece from stopping on its target."""
    table, reads = scene.table, scene.table.reads
    square = square_of(table, MOVER, target)
    own_there = any_of(*standing_on(others, square))
    rivals_there = standing_on(scene.rivals, square)
    own_barred = all_of(reads("own-landing", "illegal"), no(exempt_from_own_landing(table, origin)))
    turns_in = all_of(on_track(table, origin), in_lane(table, target))
    attacks = all_of(any_of(*rivals_there), no(shares_with_rivals(table, origin, square)))

    def on_its_own_start() -> Bool:
        pairs = zip(rivals_there, scene.rivals, strict=True)
        return any_of(*(all_of(there, square == table.starts[p.owner]) for there, p in pairs))

    safe = any_of(
        when(reads("safe-cells", "own-start"), on_its_own_start),
        when(reads("safe-cells", "starts"), lambda: is_a_start(table, square)),
    )
    return {
        "own-on-track": all_of(own_barred, on_track(table, target), own_there),
        "own-in-lane": all_of(in_lane(table, target), target < table.goal, own_there),
        "wrong-lane-cell": when(turns_in, lambda: misses_lane_target(table, others, target, pop)),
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
    target = target_of(scene.table, piece.progress, pop)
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
    table = scene.table
    attacks, just_one = (
        no(shares_with_rivals(table, origin, square)),
        table.reads("stack-capture", "one"),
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
    table = scene.table
    bumping = all_of(
        table.reads("own-landing", "bump"),
        on_track(table, move.target),
        no(exempt_from_own_landing(table, move.origin)),
    )
    if bumping is False:
        return [False] * len(scene.own)
    return [all_of(bumping, there) for there in standing_on(scene.own, square)]


def sent_back(table: Table, piece: Piece, hit: Bool) -> Piece:
    waiting = piece_at(table, piece.owner, YARD)
    progress = pick(hit, waiting.progress, piece.progress)
    return Piece(piece.owner, progress, pick(hit, waiting.square, piece.square), piece.present)


def play(scene: Scene, move: Move, pop: Num) -> tuple[tuple[Piece, ...], dict[str, Bool]]:
    """Every piece after a legal move, and what happened."""
    table, origin, target = scene.table, move.origin, move.target
    moved = piece_at(table, MOVER, target, scene.own[move.played].present)
    bumped, captured = bumps(scene, move, moved.square), captures(scene, origin, moved.square)
    pieces = [
        piece if hit is False else sent_back(table, piece, hit)
        for piece, hit in zip(scene.pieces, bumped + captured, strict=True)
    ]
    pieces[move.played] = moved
    return tuple(pieces), {
        "enter": origin == YARD,
        "advance": all_of(on_track(table, origin), on_track(table, target)),
        "turn-in": all_of(on_track(table, origin), in_lane(table, target)),
        "lane-advance": in_lane(table, origin),
        "lap": laps(table, origin, pop),
        "bounce": bounces(table, origin, pop),
        "stop-short": stops_short(table, origin, pop),
        "capture": any_of(*captured),
        "bump": any_of(*bumped),
    }
