"""Dense positions: many pieces within one pop of each other, or in lanes."""

from random import Random

from popcheck.checks.routes.search import with_pieces_out
from popcheck.model import Game, Position

_SPREAD = 8
_FEWEST, _MOST = 3, 14
_CHANCE_OF_THE_LANE = 1 / 3


def dense_position(game: Game, random: Random) -> Position:
    """A random dense position, which need not be reachable."""
    board = game.board
    out: list[list[int]] = [[] for _ in board.seats]
    centre, holders = random.randrange(board.track), dict[int, int]()
    for _ in range(random.randint(_FEWEST, _MOST)):
        player = random.randrange(board.players)
        progress = board.progress_on(player, centre + random.randint(0, _SPREAD))
        if random.random() < _CHANCE_OF_THE_LANE:
            progress = random.randint(game.lane_start, game.end)
        own, cell = out[player], game.cell(player, progress)
        has_room = len(own) < board.pieces and own.count(progress) < game.room(progress)
        if has_room and (holders.setdefault(cell, player) == player or game.may_mix(progress)):
            own.append(progress)
    return Position(random.randrange(board.players), with_pieces_out(out, board.pieces))


def line_up(game: Game) -> Position:
    """A piece of each rival just ahead of the mover's, to show where the engine seats each."""
    board = game.board
    out = ([board.progress_on(p, board.cell(0, 1 + p))] for p in range(board.players))
    return Position(0, with_pieces_out(out, board.pieces))
