"""Who has won, or taken a place: the rules' `win`, judged from the side of each player."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.rules.state import Context, State, Transition, joined
from popcheck.model.rules.variables import PLACE
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    between,
    count,
    implies,
    ite,
    not_,
    number,
)


def _wins(view: BoardView, pieces: Sequence[Piece]) -> dict[str, Bool]:
    """For each rule by its name, whether one player's pieces win by it."""
    own = [p if p.owner == MOVER else view.piece_at(MOVER, p.progress, p.present) for p in pieces]
    return view.choices.fired("win", Context(State(view, tuple(own), (), (), 0)))


def has_won(view: BoardView, pieces: Sequence[Piece]) -> Bool:
    """Whether these pieces, all of one player, make a win."""
    return any_of(*_wins(view, pieces).values())


def places_taken(view: BoardView, memory: Sequence[Num]) -> list[Num]:
    """For each player, 1 for the first to finish and so on, or 0 while they are playing."""
    return [view.variables.of(PLACE, memory, owner) for owner in range(view.players)]


def is_unfinished(state: State) -> Bool:
    """The game is not over: whoever meets `win` has a place, and places are left to play for."""
    view = state.view
    winners = [has_won(view, state.pieces_of(owner)) for owner in range(view.players)]
    if not view.board.places:
        return not_(any_of(*winners))
    places = places_taken(view, state.memory)
    taken = count(place > 0 for place in places)
    return all_of(
        taken < view.players - 1,
        *(between(0, place, taken) for place in places),
        *(any_of(first == 0, first != second) for first, second in combinations(places, 2)),
        *(implies(wins, place > 0) for wins, place in zip(winners, places, strict=True)),
    )


def is_live(state: State) -> Bool:
    """The game is not over, and the mover is still in it."""
    return all_of(is_unfinished(state), state.view.variables.of(PLACE, state.memory) == 0)


@lru_cache(maxsize=4096)
def _can_win_with_a_piece_at(view: BoardView, place: int) -> bool:
    progress: list[Num] = [place, *(number(f"other{index}") for index in range(view.pieces - 1))]
    return has_won(view, [view.piece_at(MOVER, at) for at in progress]) is not False


def is_a_win(view: BoardView, own: Sequence[int]) -> bool:
    """`has_won` for known progress. Under most rules, the last piece settles it at once."""
    if len(own) == view.pieces and not _can_win_with_a_piece_at(view, min(own)):
        return False
    return bool(has_won(view, [view.piece_at(MOVER, at) for at in own]))


def wins_after(state: State, step: Transition) -> list[dict[str, Bool]]:
    """For each player and rule, whether a step from a live state makes that player finish.

    Only a player whose pieces have moved can have won, and where they have moved to usually rules
    that out at once, which keeps the terms small.
    """
    view = state.view
    wins: list[dict[str, Bool]] = [{} for _ in range(view.players)]
    owners = set[int]()
    for index in state.moved_by(step.pieces):
        old, new = state.pieces[index], step.pieces[index]
        if _may_win(view, old.progress, new.progress):
            owners.add(old.owner)
    # The piece that was played comes first, since it alone usually shows that the game goes on.
    pieces = step.pieces[step.played or 0 :] + step.pieces[: step.played or 0]
    for owner in owners:
        by_rule = _wins(view, [piece for piece in pieces if piece.owner == owner])
        is_playing = view.variables.of(PLACE, state.memory, owner) == 0
        wins[owner] = {rule: all_of(is_playing, it) for rule, it in by_rule.items()}
    return wins


def _may_win(view: BoardView, was: Num, now: Num) -> bool:
    """Whether this change of a piece's progress can be what makes its owner win."""
    if isinstance(now, Term) and now.op == "ite":
        return any(_may_win(view, was, branch) for branch in now.args[1:])
    return now is not was and (isinstance(now, Term) or _can_win_with_a_piece_at(view, now))


def with_wins(state: State, step: Transition) -> Transition:
    """The step, with who has finished by it. If several have, they count from the mover on."""
    if step.pieces is state.pieces:
        return step
    view, wins = state.view, wins_after(state, step)
    if not any(wins) and not view.board.places:
        return step
    finishers = [any_of(*by_rule.values()) for by_rule in wins]
    step = step._replace(finishes=any_of(*finishers), events=joined(step.events, *wins))
    won, memory = step.finishes, list(step.memory)
    if view.board.places:
        slots = view.variables.slots[PLACE]
        taken = count(memory[slot] > 0 for slot in slots)
        for slot, finishes in zip(slots, finishers, strict=True):
            takes_one = all_of(finishes, taken < view.players - 1)
            memory[slot] = ite(takes_one, taken + 1, memory[slot])
            taken += ite(takes_one, 1, 0)
        won = all_of(step.finishes, taken == view.players - 1)
        finishers = [all_of(won, memory[slot] == 1) for slot in slots]
    winner = step.next_player
    for player in reversed(range(view.players)):
        winner = ite(finishers[player], player, winner)
    return step._replace(next_player=winner, won=won, memory=tuple(memory))
