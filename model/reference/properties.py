"""The six invariants of docs/verifying.md, and a ruleset's claims."""

from itertools import chain

from popcheck.model.reference.board import YARD, Piece, State
from popcheck.model.reference.counters import lasting, turns_to_miss
from popcheck.model.reference.formulas import Words
from popcheck.model.reference.step import Game, Step


def is_off_board(game: Game, state: State) -> bool:
    return any(not YARD <= progress <= game.lane_end for own in state.pieces for progress in own)


def broken_at(game: Game, state: State) -> set[str]:
    """Gives the invariants and claims that a position on the board breaks."""
    broken = set()
    if game.parsed_claims:
        for player in range(game.players):
            theirs = State(player, state.pieces, lasting(game, state.counters))
            words = game.position_words(state if player == state.turn else theirs)
            broken |= _claims(game, "position", words, False)
    pieces = chain(*game.seen_by(state.turn, state.pieces))
    if not _stacking_is_bent(game) and any(_is_stacked(game, piece) for piece in pieces):
        broken.add("no-own-stacking")
    return broken


def broken_by(game: Game, state: State, pop: int, step: Step) -> set[str]:
    """Gives the invariants and claims that a single step breaks, or the position that it leaves."""
    if is_off_board(game, step.after):
        return {"piece-conservation"}
    breaks = _breaks_about_pieces(game, state.bonus or pop, step)
    for rule in game.in_force.bending:
        if rule.name in step.rules:
            breaks |= dict.fromkeys(rule.bends, False)
    breaks["turn-order"] = not _keeps_turn_order(game, state, step)
    breaks["earned-win"] = not _wins_are_earned(game, state, step.after)
    broken = {name for name, is_broken in breaks.items() if is_broken}
    return broken | _claims(game, "step", step.words, False) | broken_at(game, step.after)


def shown_by(game: Game, step: Step) -> set[str]:
    """Gives the `sometimes` claims that a single step proves."""
    return set() if is_off_board(game, step.after) else _claims(game, "sometimes", step.words, True)


def _claims(game: Game, key: str, words: Words, value: bool) -> set[str]:
    """Gives the claims with this key whose `when` holds, and whose formula has this value."""
    claims = ((name, when, body) for name, k, when, body in game.parsed_claims if k == key)
    return {name for name, when, it in claims if when(words) and it(words) == value}


def _stacking_is_bent(game: Game) -> bool:
    return any("no-own-stacking" in rule.bends for rule in game.in_force.bending)


def _is_stacked(game: Game, piece: Piece) -> bool:
    return piece.paired and piece.progress < game.goal


def _breaks_about_pieces(game: Game, pop: int, step: Step) -> dict[str, bool]:
    words = step.words
    origin, target = words["origin"], words["target"]
    pushed = {p: step.changes[p] for p in words["sent_back"] if step.changes[p] != p.progress}
    put = {p: to for p, to in step.effects.items() if to != p.progress}
    on_target = words["standing_on"](target)
    before, after = words["mine"] + words["rivals"], words["mine_after"] + words["rivals_after"]
    pairs = zip(before, after, strict=True)
    arrived = [new for old, new in pairs if not game.same_cell(old.progress, new.progress)]
    return {
        "piece-conservation": any(p not in on_target or to != YARD for p, to in pushed.items()),
        "exact-home-entry": (game.in_lane(target) and (origin == YARD or target != origin + pop))
        or any(game.in_lane(to) for to in (*pushed.values(), *put.values())),
        # Unless a rule bends this, `broken_at` finds every stack.
        "no-own-stacking": any(_is_stacked(game, piece) for piece in arrived),
        # A progress can only name a cell of the piece's own lane, so no other lane is checked.
        "home-path-exclusivity": (game.in_lane(origin) and target == YARD)
        or any(piece.in_lane for piece in (*pushed, *put)),
    }


def _keeps_turn_order(game: Game, state: State, step: Step) -> bool:
    after = step.after
    if after.winner is not None:
        return after.turn == after.winner and not after.counters
    if not step.ends_turn:
        return after.turn == state.turn and after.turn not in after.places
    # Each round takes one from every player's turns to miss, so the first with the fewest is due.
    in_order = [(state.turn + 1 + n) % game.players for n in range(game.players)]
    playing = [player for player in in_order if player not in after.places]
    due = min(playing, key=lambda player: turns_to_miss(game, step.counters, player))
    return after.turn == due and after.counters == lasting(game, after.counters)


def _wins_are_earned(game: Game, state: State, after: State) -> bool:
    earned = {p for p in range(game.players) if game.winning_rules(p, after.pieces)}
    earned -= {*state.places}
    given = {*after.places, after.winner} - {*state.places, None}
    # When the game is over, there may have been no place left for some who earned one.
    return given == earned if after.winner is None else given <= earned
