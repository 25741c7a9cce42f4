"""Every word that a rule may use, and the moment of a step from which it has a value."""

from collections.abc import Callable, Mapping
from enum import Enum, Flag, auto
from operator import attrgetter
from typing import Any, NamedTuple

from popcheck.model.position import YARD


class Kind(Enum):
    NUMBER = "a number"
    TRUTH = "true or false"
    PIECE = "a piece"
    PIECES = "a list of pieces"
    NUMBERS = "a list of numbers"
    PATH = "a path"
    RULE = "a rule's name, in quotes"


class Known(Flag):
    """What has been settled so far. A key of a rule sees some of these."""

    SIZE = auto()
    LANE_START = auto()
    LANE_END = auto()
    CELLS = auto()
    PLACE = auto()
    STACKS = auto()
    MINE = auto()
    POSITION = auto()
    POP = auto()
    ENTRY_FACE = auto()
    BONUS_FACE = auto()
    ORIGIN = auto()
    REACH = auto()
    TARGET = auto()
    LANDING = auto()
    VICTIM = auto()
    SENT_BACK = auto()
    MOVES = auto()
    OUTCOME = auto()
    SEQUEL = auto()
    TIE = auto()
    SEAT = auto()


class Word(NamedTuple):
    """`get` takes the situation, and then a function's arguments or an attribute's piece."""

    kind: Kind
    needs: Known
    meaning: str
    get: Callable[..., Any]
    takes: tuple[Kind, ...] = ()


def _at(kind: Kind, needs: Known, path: str, meaning: str) -> Word:
    return Word(kind, needs, meaning, attrgetter(path))


def _call(kind: Kind, needs: Known, path: str, takes: tuple[Kind, ...], meaning: str) -> Word:
    method = attrgetter(path)
    return Word(kind, needs, meaning, lambda now, *given: method(now)(*given), takes)


N, T, PIECES, K = Kind.NUMBER, Kind.TRUTH, Kind.PIECES, Known
NAMES: Mapping[str, Word] = {
    "true": Word(T, K.SIZE, "Always so.", lambda _: True),
    "false": Word(T, K.SIZE, "Never so.", lambda _: False),
    "yard": Word(N, K.SIZE, "The progress of a waiting piece, which is -1.", lambda _: YARD),
    "track": _at(N, K.SIZE, "view.track", "The number of track cells."),
    "lane": _at(N, K.SIZE, "view.lane", "The number of cells in a lane."),
    "pieces": _at(N, K.SIZE, "view.pieces", "How many pieces each player has."),
    "corners": _at(N, K.SIZE, "view.board.corners", "The number of seats."),
    "die": _at(N, K.SIZE, "view.board.die", "The die's highest face."),
    "lane_start": _at(N, K.LANE_START, "view.lane_start", "The progress of the first lane cell."),
    "goal": _at(N, K.LANE_START, "view.goal", "The progress just past the last lane cell."),
    "lane_end": _at(N, K.LANE_END, "view.end", "The greatest progress that a piece can have."),
    "starts": _at(Kind.NUMBERS, K.CELLS, "view.start_cells", "The progress of every start."),
    "place": _at(N, K.PLACE, "place", "The progress in question."),
    "stacks": _at(T, K.STACKS, "view.stacks", "Some rule lets pieces of a colour share a cell."),
    "mine": _at(PIECES, K.MINE, "mine", "The player's own pieces."),
    "rivals": _at(PIECES, K.POSITION, "rivals", "All the opponents' pieces."),
    "players": _at(N, K.POSITION, "view.players", "The number of players."),
    "pop": _at(N, K.POP, "pop", "The number popped."),
    "entry_face": _at(T, K.ENTRY_FACE, "popped.entry_face", "The pop can enter a piece."),
    "bonus_face": _at(T, K.BONUS_FACE, "popped.bonus_face", "The pop is the one that earns more."),
    "origin": _at(N, K.ORIGIN, "move.origin", "The progress of the piece that moves."),
    "entering": _at(T, K.ORIGIN, "move.entering", "That piece comes out of the yard."),
    "others": _at(PIECES, K.ORIGIN, "move.others", "The player's other pieces."),
    "reach": _at(N, K.REACH, "move.reach", "Where its count ends, before any jump."),
    "target": _at(N, K.TARGET, "move.target", "Where it ends up."),
    "path": _at(Kind.PATH, K.TARGET, "move.path", "The cells that it passes."),
    "passed": _at(PIECES, K.TARGET, "move.passed", "The pieces that it passes on the track."),
    "jumped": _at(PIECES, K.TARGET, "move.jumped", "The pieces that it passes in the lane."),
    "landed_on": _at(PIECES, K.LANDING, "move.landed_on", "Those on its target, unless shared."),
    "piece": _at(Kind.PIECE, K.VICTIM, "victim", "The piece that is being sent back."),
    "sent_back": _at(PIECES, K.SENT_BACK, "move.sent_back", "The pieces that the move sends back."),
    "capturing": _at(T, K.SENT_BACK, "move.capturing", "An opponent is among them."),
    "can_move": _at(T, K.MOVES, "popped.can_move", "Some piece can use the pop."),
    "moved": _at(T, K.OUTCOME, "move.moved", "A piece was moved or entered."),
    "mine_after": _at(PIECES, K.OUTCOME, "mine_after", "The player's pieces after the step."),
    "rivals_after": _at(PIECES, K.OUTCOME, "rivals_after", "The opponents' pieces after it."),
    "pops_again": _at(T, K.SEQUEL, "option.again", "The same player pops next."),
    "wins": _at(T, K.SEQUEL, "option.won", "The step wins the game."),
    "seat": _at(N, K.SEAT, "view.seat", "The player's seat, which only --skip can see."),
    "tied": _at(T, K.TIE, "tied", "This player shares the best opening pop."),
}
FUNCTIONS: Mapping[str, Word] = {
    "on_track": _call(T, K.CELLS, "view.on_track", (N,), "This progress is on the track."),
    "in_lane": _call(T, K.CELLS, "view.in_lane", (N,), "It is in the lane, or beyond."),
    "finished": _call(T, K.CELLS, "view.is_finished", (N,), "A piece there has finished."),
    "around": _call(
        N,
        K.SIZE,
        "view.around",
        (N,),
        "It, with one lap added or taken off if it is below 0 or past the track.",
    ),
    "between": _call(
        Kind.PATH,
        K.CELLS,
        "view.between",
        (N, N),
        "The cells strictly between the two, along the piece's route.",
    ),
    "round_the_track": _call(
        Kind.PATH,
        K.CELLS,
        "view.round_the_track",
        (N, N),
        "The same, going forwards and past the lane.",
    ),
    "standing_on": _call(
        PIECES,
        K.POSITION,
        "standing_on",
        (N,),
        "The pieces on the cell with this progress, but for the one that moves.",
    ),
    "free_between": _call(
        N,
        K.ORIGIN,
        "move.free_between",
        (N, N),
        "How many places strictly between the two hold none of the player's other pieces.",
    ),
    "blocked_by": _call(
        T, K.MOVES, "popped.blocked_by", (Kind.RULE,), "This rule bars some piece's move."
    ),
    "applied": _call(T, K.SEQUEL, "applied", (Kind.RULE,), "This rule took part in the step."),
}


def _of_piece(kind: Kind, meaning: str, get: Callable[[Any, Any], Any]) -> Word:
    return Word(kind, K.CELLS, meaning, lambda now, item: get(now.view, item[1][item[0]]))


ATTRIBUTES: Mapping[str, Word] = {
    "mine": _of_piece(T, "It is the player's own.", lambda _, p: p.owner == 0),
    "rival": _of_piece(T, "It is an opponent's.", lambda _, p: p.owner != 0),
    "player": _of_piece(N, "Its owner: 0 is the player, 1 the next in turn.", lambda _, p: p.owner),
    "progress": _of_piece(N, "How far it is from its own start.", lambda _, p: p.progress),
    "cell": _of_piece(
        N,
        "Its track cell, counted from the player's start; -1 off the track.",
        lambda view, p: view.track_cell_of(p),
    ),
    "waiting": _of_piece(T, "It is in its yard.", lambda _, p: p.progress == YARD),
    "on_start": _of_piece(T, "It is on its own start.", lambda v, p: p.cell == v.starts[p.owner]),
    "on_track": _of_piece(T, "It is on the track.", lambda view, p: view.on_track(p.progress)),
    "in_lane": _of_piece(T, "It is in its lane or goal.", lambda view, p: view.in_lane(p.progress)),
    "finished": _of_piece(T, "It has finished.", lambda view, p: view.is_finished(p.progress)),
    "paired": Word(
        T,
        K.CELLS,
        "Another of its colour shares its cell.",
        lambda _, item: item[1].is_paired(item[0]),
    ),
}
