"""The child of `pdf.py`: it turns a PDF into JSON, the pages' texts or null if too many."""

import json
import sys
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2
from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_PATH

_LEAST_BULLET, _LARGEST_BULLET, _INDENT = 2, 10, 30
"""In points."""


def _bullets(page: pypdfium2.PdfPage) -> Iterator[tuple[float, float]]:
    """The centre of each small drawing."""
    for drawing in page.get_objects([FPDF_PAGEOBJ_PATH, FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = drawing.get_bounds()
        if all(_LEAST_BULLET <= side <= _LARGEST_BULLET for side in (right - left, top - bottom)):
            yield (left + right) / 2, (bottom + top) / 2


def _text(page: pypdfium2.PdfPage) -> str:
    """A page's text, with "•" for each bullet that is drawn, as browsers do when they print."""
    text = page.get_textpage()
    nearest = {text.get_index(x, y, 2 * _INDENT, _LEAST_BULLET) for x, y in _bullets(page)}
    starts = sorted(at for at in nearest if at and text.get_text_range(at - 1, 1) == "\n")
    parts = pairwise([0, *starts, text.count_chars()])
    items = [text.get_text_range(start, end - start) for start, end in parts]
    return "• ".join(["", *items] if 0 in nearest else items)


if __name__ == "__main__":
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    json.dump(list(map(_text, document)) if len(document) <= int(sys.argv[1]) else None, sys.stdout)
