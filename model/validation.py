"""A position that somebody gives, checked against a board and its rules."""

from collections.abc import Callable
from typing import Any

from popcheck.model import notation
from popcheck.model.board import Board
from popcheck.model.errors import InputError
from popcheck.model.position import BLANK, PLACES, YARD, Memory, Position, memory_with
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Readings
from popcheck.model.rules.traits import Trait, traits_of


def checked(
    value: object, board: Board, readings: Readings, is_home: Callable[[tuple[int, ...]], bool]
) -> Position:
    view = viewpoint.known_view(board, readings, 0)
    lane_start = viewpoint.known(view.lane_start)
    position = notation.read_position(value, lane_start, readings.rules.counters, board.places)
    _check_shape(position, view)
    position = position._replace(memory=_checked_memory(position.memory, view))
    state = viewpoint.known_state(board, readings, position)
    if not is_well_formed(state):
        also = "" if position.memory == BLANK else ", or the + fields do not fit the pieces"
        raise InputError(
            f"in {notation.write_word(position, lane_start)} two pieces share a cell (each player "
            f"counts from their own start){also}; these readings rule that out"
        )
    players = viewpoint.from_turn(range(board.players), position.turn)
    winners = [player for player in players if is_home(position.pieces[player])]
    if board.places:
        return _with_places(position, winners, lane_start)
    # Only a move that displaces pieces can bring several players home at once.
    if len(winners) > 1 and Trait.DISPLACES not in traits_of(view.choices):
        word = notation.write_word(position, lane_start)
        raise InputError(f"in {word} more than one player has won; --places plays on after a win")
    return Position(winners[0], position.pieces, BLANK, winners[0]) if winners else position


def _with_places(position: Position, winners: list[int], lane_start: int) -> Position:
    places, word = position.places, notation.write_word(position, lane_start)
    if len(places) == len(position.pieces) - 1:
        return Position(places[0], position.pieces, memory_with({PLACES: places}), places[0])
    if unlisted := [player for player in winners if player not in places]:
        wanted = ",".join(map(str, (*places, *unlisted)))
        raise InputError(
            f"in {word} player {unlisted[0]} has finished; say so, as in +places={wanted}"
        )
    if position.turn in places:
        raise InputError(f"in {word} player {position.turn} has finished, and takes no more turns")
    return position


def _check_shape(position: Position, view: BoardView) -> None:
    board, end = view.board, viewpoint.known(view.end)
    if len(position.pieces) != board.players:
        raise InputError(
            f"the position has {len(position.pieces)} players and the board {board.players}"
        )
    if not 0 <= position.turn < board.players:
        raise InputError(f"turn must be from 0 to {board.players - 1}, not {position.turn}")
    for player, own in enumerate(position.pieces):
        if len(own) != board.pieces:
            raise InputError(f"player {player} has {len(own)} pieces, not {board.pieces}")
        if own[0] < YARD or own[-1] > end:
            last = notation.write_progress(end, viewpoint.known(view.lane_start))
            raise InputError(
                f"player {player} has a piece off the board: progress runs from -1 (y) to "
                f"{end} ({last})"
            )


def _checked_memory(memory: Memory, view: BoardView) -> Memory:
    """The memory without the variables that these readings do not use. Each must be in range."""
    given, players, kept = memory._asdict(), view.players, dict[str, Any]()
    for name, most, _, player in view.variables[: len(view.choices.rules.counters)]:
        if most and (value := given.get(name)):
            values = value if isinstance(value, tuple) else (value,)
            if len(values) != (1 if player is None else players) or (
                player is None and values is value
            ):
                shape = (
                    "one number" if player is None else f"a number for each of {players} players"
                )
                raise InputError(f'"{name}" must be {shape}')
            if wrong := [n for n in values if not 0 <= n <= most]:
                raise InputError(f'"{name}" must be from 0 to {most}, not {wrong[0]}')
            kept[name] = value if player is None else values
    if view.board.places and (places := given.get(PLACES)):
        is_list = isinstance(places, tuple) and len(set(places) & {*range(players)}) == len(places)
        if not is_list or len(places) >= players:
            raise InputError(f'"{PLACES}" must list different players, and not all {players}')
        kept[PLACES] = places
    return memory_with(kept)
