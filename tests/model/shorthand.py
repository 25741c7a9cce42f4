"""Positions without their waiting pieces, so that a table of cases is easy to read.

`0:5,f1/-` is `0:y,y,5,f1/y,y,y,y`, and `!` after an outcome marks a win. On the 28+4 board a
second player's progress 0 is the first one's 14; with three players, they start 7 apart.
The cells 3, 4 and 5 past each start are marked safe, again and warp.
"""

from functools import cache

from popcheck.model import Board, Game, Readings
from popcheck.model.rules import viewpoint


@cache
def game_with(settings="", players=2):
    readings = Readings(dict(setting.split("=") for setting in settings.split()))
    return Game(
        Board(marks={"safe": [3], "again": [4], "warp": [5]}).with_players(players), readings
    )


def in_full(short):
    word, plus, memory = short.partition("+")
    turn, players = word.split(":")
    out = [[] if own == "-" else own.split(",") for own in players.split("/")]
    pieces = "/".join(",".join(["y"] * (4 - len(own)) + own) for own in out)
    return f"{turn}:{pieces}{plus}{memory}"


def in_short(game, position):
    assert position.winner in (None, position.turn)
    word = game.word(position).replace("y,y,y,y", "-").replace("y,", "")
    return word + "!" * (position.winner is not None)


def staged(settings, short):
    game = game_with(settings, short.count("/") + 1)
    return game, game.position(in_full(short))


def outcomes(settings, short, pop):
    """The outcomes in shorthand, once the compiled and the interpreted rules agree on them."""
    game, position = staged(settings, short)
    compiled = game.outcomes(position, pop)
    assert compiled == [play.outcome for play in game.explain(position, pop).plays]
    return {in_short(game, outcome) for outcome in compiled}


def with_every_piece(game, position):
    """The state in which the pieces keep their order, and each of a stack is tried."""
    view = viewpoint.known_view(game.board, game.readings, position.turn)
    pieces = viewpoint.from_turn(position.pieces, position.turn)
    return viewpoint.state_of(view, pieces, position.memory)
