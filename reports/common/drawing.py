"""A position drawn in plain characters."""

from collections import defaultdict
from collections.abc import Collection

from popcheck.model import YARD, Game, Position
from popcheck.model.board import SEATS

_CELL = 4


def track_cell(game: Game, player: int, progress: int) -> int:
    return (game.board.start(player) + progress) % game.board.track


def _label(occupants: list[str], marked: bool) -> str:
    text = "".join(occupants)
    if len(occupants) > 2:
        text = f"{occupants[0]}+"
    return text + "*" * marked if len(text) < 2 else text


def draw(
    game: Game,
    position: Position,
    targets: Collection[int] = (),
    width: int = 80,
    names: str = "0123",
) -> str:
    """The track, clockwise from the top left, and each yard and lane.

    A piece shows its player's name, brackets are a start, and `*` marks the mover's `targets`.
    """
    board, first = game.board, game.lane_start
    occupants = defaultdict(list)
    for player, own in enumerate(position.pieces):
        for progress in own:
            if YARD < progress < first:
                occupants[track_cell(game, player, progress)].append(names[player])
    marked = {track_cell(game, position.turn, target) for target in targets if target < first}
    starts = {board.start(player) for player in range(board.players)}
    cells = []
    for cell in range(board.track):
        label = _label(occupants[cell], cell in marked) or "."
        cells.append((f"[{label}]" if cell in starts else f" {label}").ljust(_CELL))

    rows = _ring(cells) if (board.track // SEATS + 1) * _CELL <= width else _strips(cells, width)
    for player, own in enumerate(position.pieces):
        aims = targets if player == position.turn else ()
        lane = [
            _label([names[player]] * own.count(p), p in aims) or "."
            for p in range(first, game.end + 1)
        ]
        yard = (names[player] * own.count(YARD)).ljust(board.pieces, ".")
        mover = ">" if player == position.turn else " "
        rows.append(f"{mover} player {names[player]}  yard {yard}  lane {' '.join(lane)}")
    return "\n".join(row.rstrip() for row in rows)


def _ring(cells: list[str]) -> list[str]:
    side = len(cells) // SEATS
    gap = " " * _CELL * (side - 1)
    return [
        "".join(cells[: side + 1]),
        *(cells[-row] + gap + cells[side + row] for row in range(1, side)),
        "".join(reversed(cells[2 * side : 3 * side + 1])),
    ]


def _strips(cells: list[str], width: int) -> list[str]:
    across = max(1, width // _CELL - 1)
    return [f"{at:>3} " + "".join(cells[at : at + across]) for at in range(0, len(cells), across)]
