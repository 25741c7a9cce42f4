"""The child of `pdf.py`: it turns a PDF into JSON, or null if there are too many pages.

Each page is its text and a list of what else it shows. A table's row is one line, with a tab
between cells. Lengths are in points, and heights count upwards.
"""

import ctypes
import json
import math
import re
import sys
from bisect import bisect
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

_INDENT, _THIN, _LARGEST_ICON = 60, 2, 30
_LARGEST_BULLET = 0.6
"""As a share of its line's height."""
_CORNERS_OF_A_BOX, _LINES_IN_A_CELL, _MOST_SHAPES = 5, 6, 3000
_PICTURE, _HYPHEN = "\ufffc", "\ufffe"
_LIST_MARK = re.compile(r"[^\w\ufffc\u2680-\u2685]|\(?\w{1,3}[.)]|[\d.]+\.\d+")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ANNOTATIONS = {
    raw.FPDF_ANNOT_FREETEXT: "a text box",
    raw.FPDF_ANNOT_WIDGET: "a form's field",
    raw.FPDF_ANNOT_STAMP: "a stamp",
    raw.FPDF_ANNOT_INK: "handwriting",
}


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    text: str = ""
    baseline: float = 0

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, other: "Box") -> bool:
        return self.bottom < other.middle < self.top or other.bottom < self.middle < other.top


class Art(NamedTuple):
    """What a page shows beside its text."""

    strokes: list[Box]
    walls: list[Box]
    figures: list[Box]
    """Pictures and drawings, each with its kind for its text."""
    notes: list[tuple[str, str]]


def _upright(turn: int, left: float, bottom: float, right: float, top: float) -> Box:
    """A box as it is shown on a page that is turned clockwise by this many degrees."""
    for _ in range(turn // 90):
        left, bottom, right, top = bottom, -right, top, -left
    return Box(left, bottom, right, top)


def _bounds(item: pypdfium2.PdfObject, turn: int) -> Box:
    bounds, container = item.get_bounds(), item.container
    while container:
        bounds, container = container.get_matrix().on_rect(*bounds), container.container
    return _upright(turn, *bounds)


def _art(page: pypdfium2.PdfPage) -> Art:
    art, turn = Art([], [], [], []), page.get_rotation()
    for count, item in enumerate(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE])):
        if count == _MOST_SHAPES:
            art.figures.append(Box(0, 0, math.inf, math.inf, "a drawing"))
            break
        box = _bounds(item, turn)
        width = box.right - box.left
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            art.figures.append(box._replace(text="a picture"))
        elif min(width, box.height) <= _THIN and max(width, box.height) > 2 * _THIN:
            (art.strokes if width > box.height else art.walls).append(box)
        elif (
            max(width, box.height) <= _LARGEST_ICON
            or raw.FPDFPath_CountSegments(item) > _CORNERS_OF_A_BOX
        ):
            art.figures.append(box._replace(text="a drawing"))
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind, quad = raw.FPDFAnnot_GetSubtype(note), raw.FS_QUADPOINTSF()
        if kind in _ANNOTATIONS:
            words = (ctypes.c_ushort * 2000)()
            raw.FPDFAnnot_GetStringValue(note, b"Contents", words, ctypes.sizeof(words))
            text = bytes(words).decode("utf-16-le", "replace").rstrip("\0")
            art.notes.append((_ANNOTATIONS[kind], text))
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, quad)
                art.strokes.append(_upright(turn, quad.x1, quad.y3, quad.x2, quad.y1))
        raw.FPDFPage_CloseAnnot(note)
    return art


def _lines(page: pypdfium2.PdfPage) -> list[list[Box]]:
    """The characters that lie on the page, line by line. A space has no box of its own."""
    text, rect, turn = page.get_textpage(), raw.FS_RECTF(), page.get_rotation()
    sheet = _upright(turn, *page.get_bbox())
    lines: list[list[Box]] = []
    x, y = ctypes.c_double(), ctypes.c_double()
    handle, space, is_new_line = text.raw, "", False
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = chr(code) if 0 < code <= sys.maxunicode else "\ufffd"
        if letter.isspace():
            space, is_new_line = " ", is_new_line or letter == "\n"
            continue
        if code < 32:
            letter = _HYPHEN if raw.FPDFText_IsHyphen(handle, index) else "\ufffd"
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        baseline = _upright(turn, x.value, y.value, x.value, y.value).top if turn else y.value
        bounds = _upright(turn, rect.left, rect.bottom, rect.right, rect.top)
        box = Box(*bounds[:4], space + letter, baseline)
        if box.right < sheet.left or box.left > sheet.right or not sheet.is_level_with(box):
            continue
        last = lines[-1][-1] if lines else None
        # PDFium also ends a line at a superscript, and not after a hyphen.
        is_apart = last and not (last.is_level_with(box) and box.left >= last.left)
        # It takes lone figures that stand one above the other for a line that runs downwards.
        is_stacked = is_apart and not turn and raw.FPDFText_GetCharAngle(handle, index) == 0
        is_stacked = is_stacked and last and box.middle < last.bottom and box.left < last.right
        if not last or is_stacked or (is_apart and (is_new_line or last.text == _HYPHEN)):
            lines.append([])
        elif is_new_line and box.left - last.right < last.height / 8:
            box = box._replace(text=letter)
        lines[-1].append(box)
        space, is_new_line = "", False
    return lines


def _unstruck(line: list[Box], strokes: list[Box]) -> list[Box]:
    """A stroke strikes the letters that it runs through, unless it runs on far beyond them."""
    first = line[0]
    for stroke in (it for it in strokes if first.bottom < it.middle < first.top):
        hit = [
            it
            for it in line
            if stroke.left < (it.left + it.right) / 2 < stroke.right
            and 0.3 * it.height < stroke.middle - it.bottom < 0.7 * it.height
        ]
        if hit and max(hit[0].left - stroke.left, stroke.right - hit[-1].right) < first.height:
            # They stay as blanks, or the hole would pass for the gap between two cells.
            line = [it._replace(text=" " * (len(it.text) - 1)) if it in hit else it for it in line]
    return line


def _place(figure: Box, lines: list[list[Box]]) -> bool:
    """Put a small figure into the line that it stands in, as a bullet or a picture, if it does."""
    size = max(figure.height, figure.right - figure.left)
    for line in lines if size <= _LARGEST_ICON else ():
        first = line[0]
        is_near = first.left - _INDENT < figure.left < line[-1].right + _INDENT
        if is_near and first.is_level_with(figure):
            behind = (it for it in line if figure.left < (it.left + it.right) / 2 < figure.right)
            # A frame around letters is no figure, and neither is a pip within a die's face.
            if figure.text == "a drawing" and any(behind):
                return True
            at = sum(it.left < figure.left for it in line)
            if at and _PICTURE in line[at - 1].text and line[at - 1].right > figure.left:
                return True
            is_bullet = not at and size <= _LARGEST_BULLET * first.height
            sign = "• " if is_bullet else f" {_PICTURE} "
            line.insert(at, first._replace(left=figure.left, right=figure.right, text=sign))
            return True
    return False


def _cells(line: list[Box], walls: list[Box]) -> list[Box]:
    """A line cut at each wide gap and at each wall of a table."""
    first, cells, words = line[0], list[Box](), ""
    height = sorted(it.height for it in line)[len(line) // 2]
    base = sorted(it.baseline for it in line)[len(line) // 2]
    crossing = [wall.left for wall in walls if wall.bottom < first.middle < wall.top]
    spaces = [box.left - last.right for last, box in pairwise(line) if box.text[:1] == " "]
    # Justified text has wide gaps too, all alike.
    is_justified = spaces and max(spaces) < min(1.1 * min(spaces), 6 * height)
    is_justified = is_justified and not first.text.strip().isdigit()
    is_upright = first.is_level_with(line[-1])
    for last, box in zip([first, *line], line, strict=False):
        gap = box.left - last.right
        is_walled = gap > 0 and any(last.right <= wall <= box.left for wall in crossing)
        is_wide = gap > height and not is_justified
        if (is_wide or is_walled) and (cells or not _LIST_MARK.fullmatch(words.strip())):
            cells.append(Box(first.left, base, last.right, base + height, words.strip()))
            first, words = box, ""
        is_raised = box.height < 0.9 * height and box.baseline > base + 0.2 * height
        words += box.text.translate(_RAISED) if is_raised and is_upright else box.text
    return [*cells, Box(first.left, base, line[-1].right, base + height, words.strip())]


def _rows(lines: list[list[Box]]) -> list[list[Box]]:
    """Join the lines of each row whose cells wrap. A cell's box is that of its latest line."""
    rows: list[list[Box]] = []
    for cells in lines:
        first = cells[0]
        row = rows[-1] if rows else [first]
        last = row[-1]
        is_below = 0 < last.bottom - first.bottom < 1.8 * first.height
        rise = first.bottom - last.bottom
        goes_on = is_below and not (last.text + first.text).isdecimal()
        if len(row) > 1 and goes_on and abs(first.left - last.left) < _THIN:
            row[-1:] = [first._replace(text=f"{last.text} {first.text}"), *cells[1:]]
        elif first.left > last.right and -first.height < rise < _LINES_IN_A_CELL * first.height:
            # The next cell begins higher up, so the lines since that height were one cell.
            while len(row) == 1 and len(rows) > 1 and _is_above(rows[-2], row[0], first):
                row[0] = row[0]._replace(text=f"{rows.pop(-2)[0].text} {row[0].text}")
            row += cells
        else:
            rows.append(cells)
    return rows


def _is_above(line: list[Box], cell: Box, beside: Box) -> bool:
    is_aligned = len(line) == 1 and abs(line[0].left - cell.left) < _THIN
    return is_aligned and cell.middle < line[0].middle < beside.top


def _columns(table: list[list[Box]]) -> list[list[int]]:
    """The column of each cell. Cells that stand above one another share one."""
    starts, end = [], -math.inf
    for cell in sorted(chain(*table)):
        starts += [cell.left] * (cell.left >= end)
        end = max(end, cell.right)
    return [[bisect(starts, cell.left) - 1 for cell in row] for row in table]


def _with_empty_cells(rows: list[list[Box]]) -> tuple[list[list[str]], list[tuple[str, str]]]:
    """Each row's texts in their columns, and a note of each table whose columns are not clear."""
    texts, doubts = list[list[str]](), []
    for _, run in groupby(rows, lambda it: len(it) > 1):
        table = [*run]
        words = [[" ".join(cell.text.split()) for cell in row] for row in table]
        places = _columns(table)
        width = max(chain(*places)) + 1
        # A table's corner is often empty, but each other column has a head.
        has_heads = any(len({0, *row}) == width for row in places)
        if len(table[0]) > 1 and has_heads and all(len(set(row)) == len(row) for row in places):
            filled = (dict(zip(*it, strict=True)) for it in zip(places, words, strict=True))
            words = [[row.get(at, "") for at in range(max(row) + 1)] for row in filled]
        elif len(set(map(len, table))) > 1:
            doubts.append(("the columns of a table with empty cells", " | ".join(words[0])))
        texts += words
    return texts, doubts


def _page(page: pypdfium2.PdfPage) -> tuple[str, list[tuple[str, str]]]:
    art = _art(page)
    lines = [_unstruck(line, art.strokes) for line in _lines(page)]
    largest_first = sorted(art.figures, key=lambda it: -it.height)
    others = [figure.text for figure in largest_first if not _place(figure, lines)]
    if not lines and any(page.get_objects()):
        others.append("a drawing")
    rows, doubts = _with_empty_cells(_rows([_cells(line, art.walls) for line in lines]))
    text = "\n".join(map("\t".join, rows))
    # PDFium gives a character beyond the first plane in two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    # One drawing is many paths, so they cannot be counted.
    kinds = [it for it in others if it == "a picture"] + ["a drawing"] * ("a drawing" in others)
    return re.sub(rf"{_HYPHEN}\s", _HYPHEN, text), [
        *((it, "") for it in kinds),
        *art.notes,
        *doubts,
    ]


if __name__ == "__main__":
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    json.dump(list(map(_page, document)) if len(document) <= int(sys.argv[1]) else None, sys.stdout)
