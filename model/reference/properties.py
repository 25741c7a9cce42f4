"""The six invariants and a ruleset's claims, as docs/verifying.md words them."""

from popcheck.model.reference.formulas import Words, evaluate
from popcheck.model.reference.step import YARD, Game, State, Step


def is_off_board(game: Game, state: State) -> bool:
    return any(not YARD <= progress <= game.lane_end for own in state.pieces for progress in own)


def _false_claims(game: Game, key: str, words: Words) -> set[str]:
    return {name for name, c in game.claims.items() if key in c and not evaluate(c[key], words)}


def broken_at(game: Game, state: State) -> set[str]:
    """Gives the invariants and claims that a position breaks, however it came about."""
    broken = _false_claims(game, "position", game.position_words(state))
    if is_off_board(game, state):
        broken.add("piece-conservation")
    for own in state.pieces:
        cells = [p % game.track for p in own if game.on_track(p)]
        cells += [game.track + p for p in own if game.lane_start <= p < game.goal]
        if len(set(cells)) < len(cells):
            broken.add("no-own-stacking")
    return broken


def broken_by(game: Game, state: State, pop: int, step: Step) -> set[str]:
    """Gives the invariants and claims that a step breaks, or the position that it leaves."""
    after, words = step.after, step.words
    origin, target = words["origin"], words["target"]
    pushed = {piece: to for piece, to in step.move.sent_to.items() if to != piece.progress}
    on_target = words["standing_on"](target)
    meet_win = [player for player in range(game.players) if game.has_won(player, after.pieces)]
    due = (state.turn + step.ends_turn) % game.players if after.winner is None else after.winner
    holds = {
        "piece-conservation": all(p in on_target and to == YARD for p, to in pushed.items()),
        "exact-home-entry": (not game.in_lane(target) or target == origin + pop)
        and not any(game.in_lane(to) for to in pushed.values()),
        "home-path-exclusivity": not (game.in_lane(origin) and target == YARD)
        and not any(p.in_lane or game.in_lane(to) for p, to in pushed.items()),
        "turn-order": after.turn == due and not (step.ends_turn and after.counters),
        "earned-win": after.winner in meet_win if after.winner is not None else not meet_win,
    }
    broken = {name for name, held in holds.items() if not held}
    return broken | _false_claims(game, "step", words) | broken_at(game, after)
