"""Crowded positions: many pieces within one pop of each other, or in lanes."""

from random import Random

from popcheck.model import YARD, Game, Position

_SPREAD = 8
_FEWEST, _MOST = 3, 14
_CHANCE_OF_THE_LANE = 1 / 3


def dense_position(game: Game, random: Random) -> Position:
    """Drawn at random. It need not be reachable."""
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
    pieces = ((YARD,) * (board.pieces - len(own)) + tuple(sorted(own)) for own in out)
    return Position(random.randrange(board.players), tuple(pieces))


def line_up(game: Game) -> Position:
    """A piece of each rival just ahead of the mover's, which shows where each is taken to sit."""
    board, pieces = game.board, []
    for player in range(board.players):
        cell = board.cell(0, 1 + player)
        pieces.append((*[YARD] * (board.pieces - 1), board.progress_on(player, cell)))
    return Position(0, tuple(pieces))
