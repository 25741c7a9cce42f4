"""Positions drawn as SVG. Each empty board is drawn once, and pictures refer to it."""

import cmath
from collections import Counter
from functools import cache
from math import pi

from markupsafe import Markup

from popcheck.model import YARD, Board, Game, Play
from popcheck.reports.common.drawing import track_cell
from popcheck.reports.designer.narration import PLAYERS, Picture

# Points are complex numbers, with the centre of the board at zero.
_RING, _HUB, _CORNER, _YARD_SIDE = 118, 33, 141, 50
_FULL_RADIUS = 11.5
_MOST_NUMBERS = 48
_PIPS = {1: (0,), 2: (1 + 1j,), 3: (0, 1 + 1j), 4: (1 + 1j, 1 - 1j), 5: (0, 1 + 1j, 1 - 1j)}
_PIPS[6] = (1 + 1j, 1 - 1j, 1)
_SHAPES = (
    '<circle r="11"/>',
    '<rect x="-10" y="-10" width="20" height="20" rx="2"/>',
    '<path d="M0-14 13 9H-13Z"/>',
    '<path d="M0-14 14 0 0 14-14 0Z"/>',
)


def _xy(point: complex) -> str:
    return f"{point.real:.0f} {point.imag:.0f}"


def _circle(centre: complex, radius: float, style: str) -> str:
    return (
        f'<circle class="{style}" cx="{centre.real:.0f}" cy="{centre.imag:.0f}" r="{radius:.1f}"/>'
    )


def _text(point: complex, text: object, style: str) -> str:
    return f'<text class="{style}" x="{point.real:.0f}" y="{point.imag:.0f}">{text}</text>'


class _Geometry:
    def __init__(self, game: Game) -> None:
        self.game, self.board = game, game.board
        self.lane_step = (_RING - _HUB) / (game.end - game.lane_start + 1)
        self.radius = min(_FULL_RADIUS, 0.88 * pi * _RING / self.board.track, self.lane_step * 0.55)

    def heading(self, cell: int) -> complex:
        """Clockwise from the top left."""
        return cmath.rect(1, 2 * pi * (cell / self.board.track - 3 / 8))

    def yard(self, player: int) -> complex:
        return self.heading(self.board.start(player)) * _CORNER * 2**0.5

    def waiting(self, player: int, index: int) -> complex:
        across = 2 if self.board.pieces <= 4 else 3
        slot = complex(*divmod(index, across)) - (across - 1) * (0.5 + 0.5j)
        return self.yard(player) + slot * (_YARD_SIDE - 3) / across

    def point(self, player: int, progress: int) -> complex:
        if progress == YARD:
            return self.yard(player)
        last = self.game.lane_start - 1
        heading = self.heading(track_cell(self.game, player, min(progress, last)))
        return heading * (_RING - max(progress - last, 0) * self.lane_step)

    def empty_board(self, mover: int) -> str:
        """The track is numbered from the mover's start, as the captions count."""
        board, game, radius = self.board, self.game, self.radius
        lines, cells = [_circle(0, _RING, "ring")], []
        starts = {board.start(player): player for player in range(board.players)}
        for cell in range(board.track):
            style = f"cell start p{starts[cell]}" if cell in starts else "cell"
            cells.append(_circle(self.heading(cell) * _RING, radius, style))
            count = (cell - board.start(mover)) % board.track
            if not count % (1 + (board.track - 1) // _MOST_NUMBERS):
                cells.append(_text(self.heading(cell) * (_RING + radius + 10), count, "count"))
        for player in range(board.players):
            ends = (self.point(player, at) for at in (game.lane_start - 1, game.end))
            lines.append(f'<path class="way p{player}" d="M{" ".join(map(_xy, ends))}"/>')
            corner = self.yard(player) - _YARD_SIDE * (0.5 + 0.5j)
            cells.append(
                f'<rect class="yard p{player}" x="{corner.real:.0f}" y="{corner.imag:.0f}" '
                f'width="{_YARD_SIDE}" height="{_YARD_SIDE}" rx="8"/>'
            )
            for depth, progress in enumerate(range(game.lane_start, game.end + 1), 1):
                centre = self.point(player, progress)
                cells.append(_circle(centre, radius * 0.88, f"cell lane p{player}"))
                if radius > _FULL_RADIUS / 2:
                    cells.append(_text(centre, depth if depth <= board.lane else "G", "count"))
        return "".join(lines + cells)

    def pieces(self, colours: tuple[tuple[int, ...], ...]) -> str:
        parts, crowd = [], Counter[str]()
        for player, own in enumerate(colours):
            for index, progress in enumerate(own):
                centre, scale = self.point(player, progress), self.radius / _FULL_RADIUS
                if progress == YARD:
                    centre, scale = self.waiting(player, index), 0.9 if len(own) <= 4 else 0.6
                else:
                    crowd[_xy(centre)] += 1
                    centre += (crowd[_xy(centre)] - 1) * (0.8 - 0.6j) * self.radius
                place = f"translate({_xy(centre)})" + f"scale({scale:.1f})" * (scale < 0.95)
                parts.append(f'<use href="#p{player}" transform="{place}"/>')
        return "".join(parts)

    def arrow(self, mover: int, play: Play) -> str:
        if play.origin is None or play.target is None:
            return ""
        tail, tip = self.point(mover, play.origin), self.point(mover, play.target)
        span = tip - tail or 1
        # Clockwise moves bow inwards, clear of the numbers.
        bend = (tail + tip) / 2 + span / abs(span) * 1j * (30 + abs(span) / 6)
        tail += (bend - tail) / abs(bend - tail) * self.radius
        end = tip + (bend - tip) / abs(bend - tip) * (self.radius + 5)
        path = f'd="M{_xy(tail)}Q{_xy(bend)} {_xy(end)}"'
        cross = f'<use href="#out" transform="translate({_xy(tip)})"/>'
        hits = bool({"capture", "bump"} & set(play.rules))
        return f'<path class="halo" {path}/><path class="arrow" {path}/>' + cross * hits


@cache
def _shared_shapes() -> str:
    shapes = [
        f'<g id="p{player}" class="piece p{player}">{shape}{_text(0, PLAYERS[player], "name")}</g>'
        for player, shape in enumerate(_SHAPES)
    ]
    for pop, half in _PIPS.items():
        pips = (_circle(7 * pip * side, 2.6, "pip") for pip in half for side in (1, -1))
        face = '<rect class="die" x="-14" y="-14" width="28" height="28" rx="5"/>'
        shapes.append(f'<g id="die{pop}">{face}{"".join(pips)}</g>')
    cross = 'd="M-13-13 13 13M13-13-13 13"'
    return "".join(shapes) + (
        f'<g id="out"><path class="halo" {cross}/><path class="cross" {cross}/></g>'
        '<marker id="tip" viewBox="0 0 10 10" refX="6" refY="5" markerWidth="4" markerHeight="4" '
        'orient="auto"><path d="M0 0 10 5 0 10Z"/></marker>'
    )


class Gallery:
    """Draws the pictures of one page. `definitions` comes after the last of them."""

    def __init__(self) -> None:
        self._boards: dict[tuple[Board, int, int, int], tuple[int, str]] = {}

    def draw(self, picture: Picture) -> Markup:
        game, mover = picture.game, picture.position.turn
        geometry, key = _Geometry(game), (game.board, game.lane_start, game.end, mover)
        if key not in self._boards:
            self._boards[key] = len(self._boards), geometry.empty_board(mover)
        parts = [
            f'<use href="#board{self._boards[key][0]}"/>',
            f'<use href="#die{picture.pop}"/>' if picture.pop else "",
            geometry.pieces(picture.position.pieces),
            *dict.fromkeys(geometry.arrow(mover, play) for play in picture.plays),
        ]
        frame = Markup('<svg class="board" viewBox="-170 -170 340 340" role="img" aria-label="{}">')
        return frame.format(picture.caption) + Markup("".join(parts) + "</svg>")

    def definitions(self) -> Markup:
        boards = "".join(f'<g id="board{n}">{body}</g>' for n, body in self._boards.values())
        defs = f"<defs>{_shared_shapes()}{boards}</defs>"
        return Markup(f'<svg class="definitions" aria-hidden="true">{defs}</svg>')
