"""The text of a Word document, as it is shown with its tracked changes accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from popcheck.spec.rulebook.blocks import (
    CITE,
    GAP,
    MOST_MERGED,
    Block,
    Cell,
    Numbering,
    as_note,
    marker,
    not_text,
    printed,
    raised,
    table_row,
    unmarked,
)
from popcheck.spec.rulebook.word import refusing_damage

RUN, EQUATION = qn("w:r"), qn("m:oMath")
_PARAGRAPH, _ROW, _CELL, _BOX = map(qn, ("w:p", "w:tr", "w:tc", "w:txbxContent"))
_VALUE, _ID = qn("w:val"), qn("w:id")
_SPACES = {qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_SPACES |= {qn("w:tab"): " ", qn("w:ptab"): " "}
_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_REMOVED = (qn("w:del"), qn("w:moveFrom"))
_NOT_SHOWN = (*_REMOVED, f"{_COMPATIBILITY}Fallback")
"""Deleted text, and the second copy that Word keeps of a text box."""
_FIGURES = (*map(qn, ("w:drawing", "w:pict", "w:object")), f"{_COMPATIBILITY}AlternateContent")
_NOTES = {
    qn("w:footnoteReference"): RELATIONSHIP_TYPE.FOOTNOTES,
    qn("w:endnoteReference"): RELATIONSHIP_TYPE.ENDNOTES,
}
_MARGINS = {RELATIONSHIP_TYPE.HEADER: "a header", RELATIONSHIP_TYPE.FOOTER: "a footer"}
_PICTURE_FONT = re.compile(r"(?i)wingdings|webdings|dingbats|\bdice\b")
_OFF = ("0", "false", "off")


def _find(element: Any, path: str) -> Any:
    return None if element is None else element.find("/".join(map(qn, path.split("/"))))


def _value(element: Any, path: str) -> str:
    found = _find(element, path)
    return "" if found is None else str(found.get(_VALUE, ""))


def _nearest(element: Any, *tags: str) -> Any:
    return next(element.iterancestors(*tags), None)


def _signs(equation: Any) -> list[str]:
    return [it.text or "" for it in equation.iter(qn("m:t")) if _nearest(it, *_REMOVED) is None]


def _is_in_one_line(equation: Any) -> bool:
    """Whether it has no fraction, power or the like, so that its signs can be read in a row."""
    return all(it.tag == qn("m:r") for it in equation.iterchildren(qn("m:*"))) and all(
        equation in (it.getparent(), it.getparent().getparent()) for it in equation.iter(qn("m:r"))
    )


def text_of(child: Any) -> str:
    """What one child of a run puts into the line. A figure that floats puts nothing there."""
    if child.tag == qn("w:t"):
        return str(child.text or "")
    is_inline = child.tag in _FIGURES and _find(child, "wp:inline") is not None
    return GAP if is_inline or child.tag == qn("w:sym") else _SPACES.get(child.tag, "")


def text_of_run(run: Any) -> str:
    if run.tag == EQUATION:
        signs = "".join(_signs(run))
        return signs if _is_in_one_line(run) or not signs else GAP
    return "".join(map(text_of, run))


def equations_in(document: Document) -> frozenset[str]:
    return frozenset(map(text_of_run, document.element.body.iter(EQUATION))) - {"", GAP}


class Formatting:
    """A run's properties, whether they are its own or its styles'."""

    def __init__(self, document: Document) -> None:
        with refusing_damage():
            styles = document.styles.element.iterchildren(qn("w:style"))
        self._styles = {style.get(qn("w:styleId")): style for style in styles}
        self._lineages: dict[str, list[Any]] = {"": []}

    def lineage(self, style_id: str) -> list[Any]:
        """A style, and those that it is based on."""
        if style_id not in self._lineages:
            found, style = list[Any](), self._styles.get(style_id)
            while style is not None and style not in found:
                found.append(style)
                style = self._styles.get(_value(style, "w:basedOn"))
            self._lineages[style_id] = found
        return self._lineages[style_id]

    def of(self, run: Any) -> dict[str, Any]:
        styles = (
            _value(run, "w:rPr/w:rStyle"),
            _value(_nearest(run, _PARAGRAPH), "w:pPr/w:pStyle"),
        )
        holders = [run, *(style for name in styles for style in self.lineage(name))]
        found = (holder.find(qn("w:rPr")) for holder in reversed(holders))
        return {it.tag: it for properties in found if properties is not None for it in properties}

    def is_shown(self, run: Any) -> bool:
        own = self.of(run)
        marks = (own.get(qn(name)) for name in ("w:strike", "w:dstrike", "w:vanish"))
        if any(mark is not None and mark.get(_VALUE) not in _OFF for mark in marks):
            return False
        if any(_find(row, "w:trPr/w:del") is not None for row in run.iterancestors(_ROW)):
            return False
        return _nearest(run, *_NOT_SHOWN, EQUATION) is None

    def shown_paragraphs(self, body: Any) -> Iterator[tuple[Any, list[Any]]]:
        """Each paragraph, in tables and text boxes too, with its own runs and equations."""
        runs: dict[Any, list[Any]] = {}
        for run in filter(self.is_shown, body.iter(RUN, EQUATION)):
            runs.setdefault(_nearest(run, _PARAGRAPH), []).append(run)
        return ((paragraph, own) for paragraph, own in runs.items() if paragraph is not None)


def _figure(child: Any) -> str:
    """A text box is read as paragraphs, and needs naming only if it comes with a picture."""
    names = {it.tag.rpartition("}")[2] for it in child.iter("{*}*")}
    is_line = any(it.get(key) for it in child.iter("{*}rect") for key in it.attrib if "}hr" in key)
    if is_line or ("txbxContent" in names and names.isdisjoint(("blip", "imagedata"))):
        return ""
    labels = (it.get(key) for it in child.iter("{*}*") for key in ("descr", "alt", "string"))
    what = "an embedded file" if child.tag == qn("w:object") else "a picture"
    return not_text(what, next(filter(None, labels), ""))


def _count(element: Any, path: str, otherwise: int) -> int:
    value = _value(element, path)
    return min(int(value[:9]), MOST_MERGED) if value.isdecimal() else otherwise


def _note_name(kind: str, number: str) -> str:
    return f"{kind.rpartition('/')[2][0]}{number}"


def _runs_on(paragraph: Any) -> bool:
    """Whether the next paragraph continues it: it is a drop cap, or its end is deleted."""
    frame, end = _find(paragraph, "w:pPr/w:framePr"), _find(paragraph, "w:pPr/w:rPr")
    if frame is not None and frame.get(qn("w:dropCap"), "none") != "none":
        return True
    return end is not None and any(it.tag in _REMOVED for it in end)


class _Reader:
    def __init__(self, document: Document) -> None:
        self._formatting, self._numbering = Formatting(document), Numbering()
        self._links = [it for it in document.part.rels.values() if not it.is_external]
        self._starts = dict(self._list_starts())
        self._counts: Counter[tuple[str, str]] = Counter()
        self.cited: set[tuple[str, str]] = set()

    def parts(self, kind: str) -> list[Any]:
        with refusing_damage():
            return [parse_xml(it.target_part.blob) for it in self._links if it.reltype == kind]

    def _list_starts(self) -> Iterator[tuple[tuple[str, str], int]]:
        """The first number of each level of each list that is numbered in digits."""
        for part in self.parts(RELATIONSHIP_TYPE.NUMBERING):
            designs = {
                it.get(qn("w:abstractNumId")): it for it in part.findall(qn("w:abstractNum"))
            }
            for use in part.findall(qn("w:num")):
                own = {it.get(qn("w:ilvl")): _value(it, "w:startOverride") for it in use}
                for level in designs.get(_value(use, "w:abstractNumId"), ()):
                    depth = level.get(qn("w:ilvl"))
                    start = own.get(depth) or _value(level, "w:start")
                    if _value(level, "w:numFmt") == "decimal" and start.isdecimal():
                        yield (use.get(qn("w:numId")), depth), int(start[:9])

    def _label(self, paragraph: Any) -> str:
        holders = [paragraph, *self._formatting.lineage(_value(paragraph, "w:pPr/w:pStyle"))]
        found = (_find(holder, "w:pPr/w:numPr") for holder in holders)
        item = next((it for it in found if it is not None), None)
        level = _value(item, "w:numId"), _value(item, "w:ilvl") or "0"
        for deeper in [it for it in self._counts if it[0] == level[0] and it[1] > level[1]]:
            del self._counts[deeper]
        if level not in self._starts:
            return ""
        self._counts[level] += 1
        return self._numbering.label(self._starts[level] + self._counts[level] - 1)

    def _text(self, run: Any) -> str:
        if run.tag == EQUATION:
            text = text_of_run(run)
            return not_text("an equation", " ".join(_signs(run))) if text == GAP else printed(text)
        own, parts = self._formatting.of(run), []
        font, position = own.get(qn("w:rFonts")), own.get(qn("w:vertAlign"))
        is_picture = font is not None and _PICTURE_FONT.search(font.get(qn("w:ascii"), ""))
        for child in run:
            text = printed(text_of(child))
            if child.tag in _NOTES:
                self.cited.add((_NOTES[child.tag], child.get(_ID)))
                parts.append(marker(CITE, _note_name(_NOTES[child.tag], child.get(_ID))))
                # What follows in the run is the note's own mark.
                if child.get(qn("w:customMarkFollows"), "0") not in _OFF:
                    break
            elif child.tag in _FIGURES:
                text = _figure(child)
            elif child.tag == qn("w:sym") or (is_picture and text.strip()):
                text = not_text("a symbol")
            elif position is not None and position.get(_VALUE) == "superscript":
                text = raised(text)
            parts.append(text)
        return "".join(parts)

    def _kind(self, paragraph: Any) -> Literal["heading", "item", "paragraph"] | None:
        """None for a line of a list of contents that Word made."""
        # A style's id is in the user's language, and its name is always in English.
        lineage = self._formatting.lineage(_value(paragraph, "w:pPr/w:pStyle"))
        style = _value(lineage[0], "w:name").lower() if lineage else ""
        if style.startswith("toc"):
            return None
        if style.startswith(("heading", "title", "subtitle")):
            return "heading"
        is_item = style.startswith("list") or _find(paragraph, "w:pPr/w:numPr") is not None
        return "item" if is_item or _nearest(paragraph, _BOX) is not None else "paragraph"

    def _level(self, paragraph: Any) -> int:
        lineage = self._formatting.lineage(_value(paragraph, "w:pPr/w:pStyle"))
        style = _value(lineage[0], "w:name").lower() if lineage else ""
        return int(style[-1]) if re.fullmatch("heading [1-9]", style) else int(style != "title")

    def _cells(self, row: Any, above: list[Cell], texts: dict[Any, str]) -> list[Cell]:
        cells = [Cell([])] * _count(row, "w:trPr/w:gridBefore", 0)
        for cell in (it for it in row.iter(_CELL) if _nearest(it, _ROW) is row):
            blocks, merge = list(self._within(cell, texts)), _find(cell, "w:tcPr/w:vMerge")
            goes_on = merge is not None and merge.get(_VALUE) != "restart" and not blocks
            if goes_on and len(cells) < len(above):
                cells.append(Cell(above[len(cells)].blocks, True))
            else:
                cells.append(Cell(blocks))
            cells += [Cell(cells[-1].blocks, True)] * (_count(cell, "w:tcPr/w:gridSpan", 1) - 1)
        return cells

    def blocks(self, body: Any) -> list[Block]:
        texts = {
            paragraph: "".join(map(self._text, runs))
            for paragraph, runs in self._formatting.shown_paragraphs(body)
        }
        return list(self._within(body, texts))

    def _within(self, parent: Any, texts: dict[Any, str]) -> Iterator[Block]:
        carried, is_in_contents, cells = "", False, list[Cell]()
        for child in parent:
            if child.tag == _PARAGRAPH:
                carried += texts.get(child, "")
                following = child.getnext()
                if not (_runs_on(child) and following is not None and following.tag == _PARAGRAPH):
                    kind = self._kind(child)
                    if carried and kind:
                        label = self._label(child) if kind == "item" else ""
                        yield Block(label + carried, kind, self._level(child))
                    elif carried and not is_in_contents:
                        yield Block(not_text("a list of contents"), "item")
                    carried, is_in_contents = "", not kind
                for box in child.iter(_BOX):
                    if _nearest(box, _PARAGRAPH) is child:
                        yield from self._within(box, texts)
            elif child.tag == _ROW:
                cells = self._cells(child, cells, texts)
                yield from table_row(cells)
            elif child.tag == qn("w:altChunk"):
                yield Block(not_text("an embedded file"), "item")
            else:
                yield from self._within(child, texts)


def blocks_of(document: Document) -> Iterator[Block]:
    reader, margins = _Reader(document), dict[str, None]()
    for kind, what in _MARGINS.items():
        for part in reader.parts(kind):
            words = unmarked(" ".join(block.text for block in reader.blocks(part)))
            # A page's number alone is not worth naming.
            if not re.fullmatch(r"(?i)(?:[\W\d]|page|of)*", words):
                margins[not_text(what, re.sub(r"\x05[^\x07]*\x07", GAP, words))] = None
    yield Block("".join(margins), "item")
    yield from reader.blocks(document.element.body)
    for kind in _NOTES.values():
        for note in (note for part in reader.parts(kind) for note in part):
            if (kind, note.get(_ID)) in reader.cited:
                yield from as_note(_note_name(kind, note.get(_ID)), reader.blocks(note))
