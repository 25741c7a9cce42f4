"""Who has won: the rules' `win`, always judged from the side of the player in question."""

from collections.abc import Sequence
from functools import lru_cache

from popcheck.model.position import YARD
from popcheck.model.rules.geometry import MOVER, BoardView, Piece
from popcheck.model.rules.state import Context, State, Transition
from popcheck.model.terms.values import Bool, Num, any_of, by_branches, not_, number


def _wins(view: BoardView, pieces: Sequence[Piece]) -> dict[str, Bool]:
    """For each rule by its name, whether one player's pieces win by it."""
    own = (p if p.owner == MOVER else view.piece_at(MOVER, p.progress, p.present) for p in pieces)
    return view.choices.fired("win", Context(State(view, tuple(own), (), (), 0)))


def has_won(view: BoardView, pieces: Sequence[Piece]) -> Bool:
    """Whether these pieces, all of one player, make a win."""
    return any_of(*_wins(view, pieces).values())


def nobody_has_won(state: State) -> Bool:
    owners = range(state.view.players)
    return not_(any_of(*(has_won(state.view, state.pieces_of(owner)) for owner in owners)))


@lru_cache(maxsize=256)
def _can_win_with_a_piece_waiting(view: BoardView) -> bool:
    progress: list[Num] = [YARD, *(number(f"other{index}") for index in range(view.pieces - 1))]
    return has_won(view, [view.piece_at(MOVER, at) for at in progress]) is not False


def wins_after(state: State, step: Transition) -> list[dict[str, Bool]]:
    """For each player and rule, whether a step from a state that nobody has won leaves a win.

    Only a player whose pieces have moved can have won, and after most captures that is ruled out
    at once, which keeps the terms small.
    """
    view = state.view
    moved: list[list[Bool]] = [[] for _ in range(view.players)]
    for index, (old, new) in enumerate(zip(state.pieces, step.pieces, strict=False)):
        if new is not old:

            def may_win(at: Num, was: Num = old.progress) -> Bool:
                is_waiting = (at == YARD) is True
                return at is not was and (not is_waiting or _can_win_with_a_piece_waiting(view))

            moved[old.owner].append(index == step.played or by_branches(may_win, new.progress))
    # The piece that was played comes first, since it alone usually shows that the game goes on.
    pieces = step.pieces[step.played or 0 :] + step.pieces[: step.played or 0]
    return [
        _wins(view, [piece for piece in pieces if piece.owner == owner])
        if any_of(*changes) is not False
        else {}
        for owner, changes in enumerate(moved)
    ]
