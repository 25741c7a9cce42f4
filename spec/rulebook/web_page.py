"""HTML, read as a browser shows it before any script has run. Nothing is fetched."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal, NamedTuple

from cssselect2 import ElementWrapper
from tinyhtml5.parser import HTMLParser

from popcheck.model import InputError
from popcheck.spec.rulebook.blocks import (
    CITE,
    LEGIBLE,
    MOST_MERGED,
    NOTE,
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
from popcheck.spec.rulebook.css import Styles

MAX_DEPTH = 200
TOO_DEEP = f"its parts are nested more than {MAX_DEPTH} deep"
_DISPLAY = {
    tag: display
    for display, tags in {
        "none": "head title style script noscript template datalist rp noembed noframes",
        "block": "html body address article aside blockquote caption center dd details dialog div "
        "dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend "
        "li main menu nav ol p pre section summary table td textarea th ul",
        "table-row": "tr",
        "inline-block": "button option rt",
    }.items()
    for tag in tags.split()
}
_NOT_TEXT = {
    tag: what
    for what, tags in {
        "a picture": "img svg canvas",
        "a recording": "audio video",
        "an embedded file": "embed frame iframe object",
        "a form's field": "input meter progress",
        "a menu": "nav",
    }.items()
    for tag in tags.split()
}
_IN_A_LINE = {"math", "semantics", "mrow", "mstyle", "mi", "mn", "mo", "mtext", "mspace"}
_NOTE_MARK = re.compile(r"\W{0,3}(?:\d{1,3}|[a-z]|[ivx]+|\W)\W{0,3}")
_NOTE_LINK = re.compile(r"(?i)#.*(?:fn|ftn|edn|note|ftnt)")
_LETTERED = re.compile("alpha|latin|roman|disc|circle|square")
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_WORDS_OF_A_RULE = 5
_Part = str | Block
"""Text that runs on in its line, or a finished block."""


class _Inherited(NamedTuple):
    keeps_lines: bool
    is_visible: bool = True
    has_size: bool = True
    kind: Literal["heading", "item", "paragraph"] = "paragraph"


def _parse(html: str) -> Any:
    parser = HTMLParser(namespace_html_elements=False)

    class Source(io.StringIO):
        def read(self, size: int | None = -1) -> str:
            # Parsing takes time as the square of the depth, so it is stopped on the way.
            if len(parser.tree.open_elements) > MAX_DEPTH:
                raise InputError(TOO_DEEP)
            return super().read(size)

    return parser.parse(Source(html))


def blocks_of(html: str, *, keeps_lines: bool = False) -> list[Block]:
    """With `keeps_lines`, the source's line ends are kept, since typed lists depend on them."""
    root = _parse(html)
    try:
        top = ElementWrapper.from_html_root(root)
        parts = _Page(top).parts(top, _Inherited(keeps_lines))
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    return _blocks(parts, "paragraph")


def _blocks(parts: list[_Part], kind: Literal["heading", "item", "paragraph"]) -> list[Block]:
    blocks: list[Block] = []
    for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
        if not is_text:
            blocks += [part for part in run if isinstance(part, Block)]
        elif text := "".join(map(str, run)).strip():
            blocks.append(Block(text, kind))
    return blocks


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _own_words(element: Any) -> Iterator[str]:
    if _name(element) not in ("", "style", "script", "annotation", "annotation-xml"):
        yield element.text or ""
        for child in element:
            yield from _own_words(child)
            yield child.tail or ""


def _is_note_mark(link: Any) -> bool:
    element = link.etree_element
    target, text = element.get("href", ""), "".join(_own_words(element)).strip()
    if "#" not in target or not _NOTE_MARK.fullmatch(text):
        return False
    is_raised = link.parent.local_name == "sup" or element.find(".//sup") is not None
    return is_raised or bool(_NOTE_LINK.search(target[-80:]))


def _notes(top: Any) -> set[str]:
    """The ids of the footnotes. A mark that points backwards leads from a note to its sentence."""
    cited, asides, notes = set(), set(), set()
    for node in top.iter_subtree():
        name = _anchor(node.etree_element)
        if name in cited:
            notes.add(name)
        elif node.local_name == "aside":
            asides.add(name)
        if node.local_name == "a" and _is_note_mark(node):
            cited.add(_target(node.etree_element))
    return (notes | (asides & cited)) - {""}


def _anchor(element: Any) -> str:
    return str(element.get("id") or element.get("name", ""))


def _target(link: Any) -> str:
    return str(link.get("href").partition("#")[2])


def _span(cell: Any, name: str) -> int:
    """A rowspan of 0 reaches to the last row."""
    number = _whole_number(cell.get(name), 1)
    return MOST_MERGED if (number, name) == (0, "rowspan") else min(max(number, 1), MOST_MERGED)


def _in_place_of(element: Any) -> str | None:
    """What stands for an element whose content is not running text."""
    tag = _name(element)
    if tag == "math":
        if all(_name(it) in (*_IN_A_LINE, "annotation") for it in element.iter()):
            return printed("".join(it.strip() for it in _own_words(element)))
        return not_text("an equation", " ".join(_own_words(element)))
    if tag == "input" and element.get("type", "").lower() in ("hidden", "checkbox", "radio"):
        return ""
    if what := _NOT_TEXT.get("nav" if element.get("role") == "navigation" else tag):
        labels = map(element.get, ("alt", "aria-label", "title", "value"))
        return not_text(what, " ".join([*filter(None, labels), *_own_words(element)]))
    return None


def _added_by_style(style: dict[str, str], side: str) -> list[_Part]:
    content = style.get(f"{side}:content", "")
    words = "".join(map("".join, _QUOTED.findall(content)))
    if "url(" in content:
        return [not_text("a picture")]
    is_legible = LEGIBLE.search(words) or "attr(" in content or re.search("[\ue000-\uf8ff]", words)
    return [not_text("text added by a style", words)] if is_legible else []


def _whole_number(text: str | None, otherwise: int) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else otherwise


class _Page:
    def __init__(self, top: Any) -> None:
        root, self._notes = top.etree_element, _notes(top)
        self._merged: dict[Any, dict[int, tuple[int, Cell]]] = {}
        """For a group of rows, the cells that reach further down, by column, and how far."""
        self._styles, self._numbering = Styles(root), Numbering()
        self._has_scripts = root.find(".//script") is not None
        self._numbers: dict[Any, int] = {}
        for ordered in root.iter("ol"):
            number = _whole_number(ordered.get("start"), 1)
            for item in ordered.iterfind("li"):
                self._numbers[item] = _whole_number(item.get("value"), number)
                number = self._numbers[item] + 1

    def parts(self, node: Any, outer: _Inherited) -> list[_Part]:
        parts, name = self._parts(node, outer), _anchor(node.etree_element)
        if name not in self._notes:
            return parts
        if blocks := [it for it in parts if isinstance(it, Block)]:
            return [*as_note(name, _blocks(parts, outer.kind) or blocks)]
        return [marker(NOTE, name), *parts]

    def _parts(self, node: Any, outer: _Inherited) -> list[_Part]:
        element, tag, style = node.etree_element, node.local_name, self._styles.of(node)
        is_closed = "hidden" in element.attrib or (tag == "dialog" and "open" not in element.attrib)
        usual = _DISPLAY.get(tag, "inline")
        display = style.get("display", "none" if is_closed else usual)
        is_struck = tag in ("s", "del", "strike") or "line-through" in style.get(
            "text-decoration", ""
        )
        if usual == "none" or is_struck:
            return []
        if tag == "a" and _is_note_mark(node):
            return [marker(CITE, _target(element))] * (_target(element) in self._notes)
        if display == "none" or _ZERO.fullmatch(style.get("opacity", "")):
            return self._hidden(element)
        if tag == "br":
            return ["\n"]
        own = self._inherit(tag, style, outer)
        if (stand_in := _in_place_of(element)) is not None:
            parts: list[_Part] = [stand_in] if own.is_visible else []
        elif display == "table-row":
            return [*table_row(self._cells(node, own))]
        elif tag == "dl":
            parts = self._definitions(node, style, own)
        else:
            parts = self._content(node, style, own)
        if tag == "sup" or style.get("vertical-align") == "super":
            parts = [raised(it) if isinstance(it, str) and "\x05" not in it else it for it in parts]
        if display in ("inline", "contents"):
            return parts
        if display.startswith("inline"):
            return [" ", *parts, " "]
        blocks = _blocks(parts, own.kind)
        if blocks and element in self._numbers:
            label = self._numbering.label(self._numbers[element])
            if unmarked(label) or self._shows_numbers(node.parent):
                blocks[0] = blocks[0]._replace(text=label + blocks[0].text)
        if own.kind == "heading" and re.fullmatch("h[1-6]", tag):
            blocks = [it._replace(level=int(tag[1])) for it in blocks]
        # An empty block still parts the text on its two sides.
        return [*blocks] or [Block("", own.kind)]

    def _shows_numbers(self, ordered: Any) -> bool:
        style = self._styles.of(ordered)
        look = style.get("list-style-type") or style.get("list-style", "")
        # A page that draws its own numbers turns the browser's off.
        return ordered.etree_element.get("type", "1") == "1" and not _LETTERED.search(look)

    def _cells(self, row: Any, own: _Inherited) -> list[Cell]:
        above = self._merged.get(row.parent.etree_element, {})
        grid = {column: (rows - 1, cell) for column, (rows, cell) in above.items() if rows > 1}
        column = 0
        for node in row.iter_children():
            if not (parts := self.parts(node, own)) and node.local_name not in ("td", "th"):
                continue
            blocks, element = _blocks(parts, own.kind), node.etree_element
            for at in range(_span(element, "colspan")):
                while column in grid:
                    column += 1
                grid[column] = _span(element, "rowspan"), Cell(blocks, at > 0)
        self._merged[row.parent.etree_element] = {
            column: (rows, Cell(cell.blocks, True)) for column, (rows, cell) in grid.items()
        }
        return [grid[at][1] if at in grid else Cell([]) for at in range(max(grid, default=0) + 1)]

    def _definitions(self, node: Any, style: dict[str, str], own: _Inherited) -> list[_Part]:
        """A term that is only a number makes a row with what follows it."""
        blocks: list[Block] = []
        for block in _blocks(self._content(node, style, own), own.kind):
            is_after_a_number = blocks and re.fullmatch(r"[\W\d]+", blocks[-1].text)
            blocks += (
                table_row([Cell([blocks.pop()]), Cell([block])]) if is_after_a_number else [block]
            )
        return [*blocks]

    def _hidden(self, element: Any) -> list[_Part]:
        """Tabs and folds are hidden until a script shows them, and may hold rules."""
        is_long = len(" ".join(_own_words(element)).split()) >= _WORDS_OF_A_RULE
        return [not_text("hidden text that a script may show")] * (self._has_scripts and is_long)

    def _inherit(self, tag: str, style: dict[str, str], outer: _Inherited) -> _Inherited:
        kind = outer.kind
        if re.fullmatch("h[1-6]", tag):
            kind = "heading"
        elif tag in ("li", "dt", "dd", "pre", "blockquote", "aside") and kind != "heading":
            kind = "item"
        visibility, size = style.get("visibility"), style.get("font-size")
        return _Inherited(
            outer.keeps_lines or tag == "pre" or style.get("white-space", "").startswith("pre"),
            visibility not in ("hidden", "collapse") if visibility else outer.is_visible,
            not _ZERO.fullmatch(size) if size else outer.has_size,
            kind,
        )

    def _content(self, node: Any, style: dict[str, str], own: _Inherited) -> list[_Part]:
        def shown(text: str | None) -> str:
            text = printed(text or "") if own.is_visible and own.has_size else ""
            return text if own.keeps_lines else re.sub(r"[ \t\r\n]+", " ", text)

        parts = _added_by_style(style, "before")
        if "url(" in style.get("background", "") + style.get("background-image", ""):
            parts.append(not_text("a background picture"))
        parts.append(shown(node.etree_element.text))
        apart = " " if style.get("display", "").endswith(("flex", "grid")) else ""
        children = node.iter_children()
        for child in node.etree_element:
            if _name(child):
                parts += [apart, *self.parts(next(children), own), apart]
            parts.append(shown(child.tail))
        return parts + _added_by_style(style, "after")
