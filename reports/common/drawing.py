"""A position drawn in plain characters."""

from collections import defaultdict
from collections.abc import Collection
from string import ascii_lowercase

from popcheck.model import YARD, Board, Game, Position

_CELL, _SIDES = 4, 4


def _label(occupants: list[str], marked: bool) -> str:
    text = "".join(occupants)
    if len(occupants) > 2:
        text = f"{occupants[0]}+"
    return f"{text}*" if marked and len(text) < 2 else text


def _signs(board: Board) -> dict[str, str]:
    """A letter for each kind of mark: its initial, if that is still free."""
    signs: dict[str, str] = {}
    for name in (name for name, cells in board.marks if cells):
        signs[name] = next(sign for sign in name[0] + ascii_lowercase if sign not in signs.values())
    return signs


def draw(
    game: Game,
    position: Position,
    targets: Collection[int] = (),
    width: int = 80,
    names: str = "012345",
) -> str:
    """The track, clockwise from the top left, and each yard and lane.

    A piece shows its player's name, brackets are a start, and `*` marks the mover's `targets`.
    """
    board, first = game.board, game.lane_start
    occupants = defaultdict(list)
    for player, own in enumerate(position.pieces):
        for progress in own:
            if YARD < progress < first:
                occupants[board.cell(player, progress)].append(names[player])
    marked = {board.cell(position.turn, target) for target in targets if YARD < target < first}
    signs = _signs(board)
    sign_on = {cell: sign for name, sign in signs.items() for cell in board.marked(name)}
    starts = {board.start(player) for player in range(board.players)}
    cells = []
    for cell in range(board.track):
        label = _label(occupants[cell], cell in marked) or sign_on.get(cell, ".")
        cells.append((f"[{label}]" if cell in starts else f" {label}").ljust(_CELL))

    fits = (-(-board.track // _SIDES) + 1) * _CELL <= width
    rows = _ring(cells) if fits else _strips(cells, width)
    for player, own in enumerate(position.pieces):
        aims = targets if player == position.turn else ()
        lane = [
            _label([names[player]] * own.count(p), p in aims) or "."
            for p in range(first, game.end + 1)
        ]
        yard = (names[player] * own.count(YARD)).ljust(board.pieces, ".")
        mover = ">" if player == position.turn else " "
        rows.append(f"{mover} player {names[player]}  yard {yard}  lane {' '.join(lane)}")
    if signs:
        rows.append("  " + ", ".join(f"{sign} is marked {name}" for name, sign in signs.items()))
    return "\n".join(row.rstrip() for row in rows)


def _ring(cells: list[str]) -> list[str]:
    cells = cells + [" " * _CELL] * (-len(cells) % _SIDES)
    side = len(cells) // _SIDES
    gap = " " * _CELL * (side - 1)
    return [
        "".join(cells[: side + 1]),
        *(cells[-row] + gap + cells[side + row] for row in range(1, side)),
        "".join(reversed(cells[2 * side : 3 * side + 1])),
    ]


def _strips(cells: list[str], width: int) -> list[str]:
    across = max(1, width // _CELL - 1)
    return [f"{at:>3} " + "".join(cells[at : at + across]) for at in range(0, len(cells), across)]
