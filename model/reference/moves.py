"""Each piece's moves, and the choice among them: the keys from `move_to` to `may_pass`."""

from collections.abc import Iterator
from typing import NamedTuple

from popcheck.model.reference.board import YARD, Board, Piece
from popcheck.model.reference.formulas import Words


class Move(NamedTuple):
    words: Words
    rules: set[str]  # those that take part in it
    changes: dict[Piece, int]  # the new progress of the piece played and of those sent back
    barred_by: set[str]


def all_moves(board: Board, words: Words) -> list[Move]:
    """Gives the barred moves too. Pieces with the same progress have the same moves."""
    movers = {piece.progress: piece for piece in words["mine"]}.values()
    return [_move(board, mover, *way) for mover in movers for way in _ways(board, words, mover)]


def choices(board: Board, words: Words, legal: list[Move]) -> list[Move]:
    """Narrows the moves that nothing bars, and adds a pass or a lost pop if there is one."""
    rules = board.in_force
    for key, wanted in (("first", True), ("last", False)):
        for _, when, body in rules.by_key[key]:
            says = [when(m.words) and body(m.words) for m in legal]
            legal = [m for m, said in zip(legal, says, strict=True) if said == wanted] or legal
    if not legal:
        return [no_move(words, {"lost-pop"})]
    if all(rules.true("optional", move.words) for move in legal) or rules.true("may_pass", words):
        return [*legal, no_move(words, {"pass"})]
    return legal


def no_move(words: Words, names: set[str]) -> Move:
    words = words | {"others": words["mine"], "free_between": lambda a, b: 0}
    words |= dict.fromkeys(["origin", "reach", "target"], YARD)
    words |= dict.fromkeys(["entering", "capturing", "moved"], False)
    words |= dict.fromkeys(["path", "passed", "jumped", "landed_on", "sent_back"], [])  # noqa: RUF024
    words |= {"mine_after": words["mine"], "rivals_after": words["rivals"]}
    return Move(words, names, {}, set())


def _ways(board: Board, words: Words, mover: Piece) -> Iterator[tuple[Words, set[str]]]:
    """Gives each way to use the pop, as far as `target`, with the rules that have a part in it."""
    rules, origin = board.in_force, mover.progress
    others = [piece for piece in words["mine"] if piece != mover]
    rest, held = others + words["rivals"], {piece.progress for piece in others}
    words = words | board.extremes(mover)
    words |= {"origin": origin, "entering": mover.waiting, "others": others}
    words["standing_on"] = lambda progress: board.standing_on(progress, rest)
    words["free_between"] = lambda a, b: len(set(range(a + 1, b)) - held)

    # A way lists the rules that have a part in it, with their numbers. The last one holds.
    for counts in [
        rules.values("move_to", words),
        *([c] for c in rules.values("may_move_to", words)),
    ]:
        rule, reach = counts[-1]
        way = words | {"reach": reach, "path": words["between"](origin, reach)}
        if "path" in rule.keys:
            way["path"] = rules.value_of(rule, "path", way)
        for jumps in [
            rules.values("jump_to", way),
            *([j] for j in rules.values("may_jump_to", way)),
        ]:
            target = jumps[-1][1] if jumps else reach
            yield way | {"target": target}, {rule.name for rule, _ in counts + jumps}


def _move(board: Board, mover: Piece, words: Words, names: set[str]) -> Move:
    rules, target, standing_on = board.in_force, words["target"], words["standing_on"]
    met = {piece for progress in words["path"] for piece in standing_on(progress)}
    words["passed"] = [piece for piece in sorted(met) if piece.on_track]
    words["jumped"] = [piece for piece in sorted(met) if piece.in_lane]
    if barred_by := rules.true("bar", words):
        return Move(words, set(), {}, barred_by)

    shared = rules.pieces("share", words)
    words["landed_on"] = [piece for piece in standing_on(target) if piece not in shared]
    if barred_by := rules.true("bar_landing", words):
        return Move(words, set(), {}, barred_by)

    sent_to, had_a_say = _victims(board, words)
    words.update(sent_back=list(sent_to), capturing=any(p.rival for p in sent_to), moved=True)
    names = names | had_a_say | rules.true("share", words)
    if mover.waiting:
        names |= {"enter"} | rules.true("entry_face", words)
    elif mover.in_lane:
        names.add("lane-advance")
    elif target >= 0:
        names.add("turn-in" if board.in_lane(target) else "advance")
    return Move(words, names, {mover: target} | sent_to, set())


def _victims(board: Board, words: Words) -> tuple[dict[Piece, int], set[str]]:
    """Gives where the pieces that a move sends back go, and the rules that had a say."""
    rules, pieces = board.in_force, words["others"] + words["rivals"]
    named, spared = rules.pieces("send_back", words), rules.pieces("spare", words)
    sent = [piece for piece in pieces if piece in named and piece not in spared]
    names = rules.true("spare", words) if named & {*pieces} else set()
    for rule, most in rules.values("capture_at_most", words):
        if too_many := [piece for piece in sent if piece.rival][max(most, 0) :]:
            sent = [piece for piece in sent if piece not in too_many]
            names.add(rule.name)
    names |= {rule.name for rule, them in rules.values("send_back", words) if {*them} & {*sent}}
    for piece in sent:
        names |= {rule.name for rule, _ in rules.values("send_to", words | {"piece": piece})}
    return {p: rules.number("send_to", words | {"piece": p}, YARD) for p in sent}, names
