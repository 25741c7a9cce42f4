"""The six invariants of docs/verifying.md, and a ruleset's claims."""

from popcheck.model.reference.board import YARD, State
from popcheck.model.reference.formulas import Words, evaluate
from popcheck.model.reference.step import Game, Step


def is_off_board(game: Game, state: State) -> bool:
    return any(not YARD <= progress <= game.lane_end for own in state.pieces for progress in own)


def _false_claims(game: Game, key: str, words: Words) -> set[str]:
    claims = ((name, when, body) for name, k, when, body in game.parsed_claims if k == key)
    return {name for name, when, it in claims if evaluate(when, words) and not evaluate(it, words)}


def broken_at(game: Game, state: State) -> set[str]:
    """Gives the invariants and claims that a position on the board breaks."""
    broken = set()
    for player in range(game.players):
        theirs = State(player, state.pieces, game.lasting(state.counters))
        words = game.position_words(state if player == state.turn else theirs)
        broken |= _false_claims(game, "position", words)
        if any(piece.paired and piece.progress < game.goal for piece in words["mine"]):
            broken.add("no-own-stacking")
    return broken


def broken_by(game: Game, state: State, pop: int, step: Step) -> set[str]:
    """Gives the invariants and claims that a step breaks, or the position that it leaves."""
    after, words = step.after, step.words
    if is_off_board(game, after):
        return {"piece-conservation"}
    origin, target = words["origin"], words["target"]
    pushed = {p: step.changes[p] for p in words["sent_back"] if step.changes[p] != p.progress}
    on_target = words["standing_on"](target)
    winners = [player for player in range(game.players) if game.winning_rules(player, after.pieces)]
    due = (state.turn + step.ends_turn) % game.players if after.winner is None else after.winner
    breaks = {
        "piece-conservation": any(p not in on_target or to != YARD for p, to in pushed.items()),
        "exact-home-entry": (game.in_lane(target) and (origin == YARD or target != origin + pop))
        or any(game.in_lane(to) for to in pushed.values()),
        # A progress can only name a cell of the piece's own lane, so no other lane is checked.
        "home-path-exclusivity": (game.in_lane(origin) and target == YARD)
        or any(piece.in_lane for piece in pushed),
        "turn-order": after.turn != due
        or (step.ends_turn and after.counters != game.lasting(after.counters)),
        "earned-win": winners if after.winner is None else after.winner not in winners,
    }
    broken = {name for name, is_broken in breaks.items() if is_broken}
    return broken | _false_claims(game, "step", words) | broken_at(game, after)
