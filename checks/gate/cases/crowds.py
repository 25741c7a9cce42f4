"""Crowded positions drawn by Hypothesis, which likes extremes and repeats more than dice do."""

from functools import lru_cache
from typing import NamedTuple

from popcheck.model import YARD, Game, Position
from popcheck.model.board import MAX_TRACK, SEATS

_SPREAD = 8


class Crowd(NamedTuple):
    """Pieces round one track cell or in their lanes, in terms that suit any board."""

    turn: int
    centre: int
    pieces: list[tuple[int, bool, int]]
    """Each piece's owner, whether it is in the lane, and how far along it stands."""

    def on(self, game: Game) -> Position:
        board = game.board
        out: list[list[int]] = [[] for _ in board.seats]
        taken = set()
        for owner, in_lane, offset in self.pieces:
            player = owner % board.players
            cell = (self.centre + offset) % board.track
            progress = (cell - board.start(player)) % board.track
            if in_lane:
                progress = game.end - offset % (game.end - game.lane_start + 1)
            square = (player, progress) if in_lane else cell
            if square not in taken and len(out[player]) < board.pieces:
                taken.add(square)
                out[player].append(progress)
        pieces = ((YARD,) * (board.pieces - len(own)) + tuple(sorted(own)) for own in out)
        return Position(self.turn % board.players, tuple(pieces))


@lru_cache(maxsize=4)
def crowds(amount: int, seed: int) -> tuple[Crowd, ...]:
    import hypothesis
    from hypothesis import strategies as st

    from popcheck.checks.invariants.fuzz import leaving_no_files

    seats = st.integers(0, SEATS - 1)
    piece = st.tuples(seats, st.sampled_from((False, False, True)), st.integers(0, _SPREAD))
    pieces = st.lists(piece, min_size=3, max_size=14)
    drawn: list[Crowd] = []
    with leaving_no_files():

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=amount,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(st.builds(Crowd, seats, st.integers(0, MAX_TRACK), pieces))
        def collect(crowd: Crowd) -> None:
            drawn.append(crowd)

        collect()
    return tuple(drawn)
