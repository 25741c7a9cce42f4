"""What every format is read into: blocks of text, and a note of each part that is not text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

BREAK, TITLE, ROW = "\x02", "\x03", "\x04"
"""Markers in a draft's text. No sentence runs across a BREAK; a heading follows a TITLE, and a
table's row a ROW."""
CITE, NOTE, ECHO = "\x0e", "\x0f", "\x10"
"""Markers that carry a text: a footnote's name where it is cited and where it begins, and what is
shown where it is not written, such as a list's number or the value of a merged cell."""
_TAG, _TAGS = 0xE0000, "\U000e0020-\U000e007e"
"""Unicode's invisible copy of ASCII, which no pattern takes for a word or a number."""
MARKER = re.compile(f"([{CITE}{NOTE}{ECHO}])([{_TAGS}]*)")
FILLER = "\x01"
"""Pads a character to the length at which a file spells it."""
NEXT_CELL = " | "
GAP = "\u25a1"
"""Stands in a sentence for what was not read. It is no letter, so it changes no fingerprint."""
LEGIBLE = re.compile(r"[^\W_]|[\u2680-\u2685]")
"""A letter, a digit or a die's face."""
_CONTROLS = re.compile(rf"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x10\xad\u200b\u2060\ufeff{_TAGS}]")
_GLYPH = "[\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]"
"""A character whose look only its font knows."""
_BULLET = re.compile(r"(?m)^[ \t]*[\uf06c\uf06e\uf076\uf0a7\uf0a8\uf0b7\uf0d8\uf0fc](?=[ \t])")
_NOTE_MARK = re.compile(
    rf"(?m)(?:(?<=[.,;:!?{_TAGS}])|(?<=[^\W\d]{{3}})|(^ ?))([⁰¹²³⁴-⁹]+)(?![/\u2044⁰¹²³⁴-⁹])"
)
"""A raised number after a word or at the start of a line. After a number it may be a power."""
_NOT_TEXT = re.compile(rf"\x05([^\x06]*)\x06([^\x07]*)\x07|{_GLYPH}+|(\ufffc)")
_NO_TAGS = dict.fromkeys(range(_TAG, _TAG + 128))
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_ROW, _NEARBY = 600, 40
MOST_MERGED = 50
_A_WORD = re.compile(r"[^\W\d]{4}")


class Block(NamedTuple):
    text: str
    kind: Literal["heading", "item", "paragraph", "row"]
    level: int = 0
    """Of a heading, with 0 for a title."""


class Cell(NamedTuple):
    blocks: Sequence[Block]
    is_echo: bool = False
    """Whether it is merged with a cell above it or to its left, whose blocks these are."""


class Unread(NamedTuple):
    """Something that a reader sees, and that no clause can hold."""

    what: str
    place: str
    text: str = ""
    """Its own words or its description, if it has any."""


class Shown(NamedTuple):
    text: str
    unread: tuple[Unread, ...]
    headings: tuple[str, ...] = ()
    title: str = ""


def marker(kind: str, text: str) -> str:
    return kind + "".join(chr(_TAG + ord(it)) for it in quote(text, " ", errors="replace"))


def carried(found: re.Match[str]) -> str:
    return unquote("".join(chr(ord(it) - _TAG) for it in found[2]))


def markers_in(text: str, kind: str) -> list[str]:
    return [carried(it) for it in MARKER.finditer(text) if it[1] == kind]


def unmarked(text: str, keeping: str = "") -> str:
    return MARKER.sub(lambda it: it[0] if it[1] == keeping else "", text)


def echoed(text: str) -> str:
    """With what is shown and not written spelt out."""
    return MARKER.sub(lambda it: carried(it) if it[1] == ECHO else it[0], text)


def as_note(name: str, blocks: Iterable[Block]) -> list[Block]:
    """The blocks of a footnote, which a list's number only names."""
    start = marker(NOTE, name)
    texts = ((re.sub(f"^{ECHO}[{_TAGS}]*", "", it.text), it) for it in as_items(blocks))
    return [
        it._replace(text=start + text.replace("\n", f"\n{start}")) if it.kind == "item" else it
        for text, it in texts
    ]


def printed(text: str) -> str:
    """Without the characters that leave no ink, among which are our markers."""
    return _CONTROLS.sub("", text)


def raised(text: str) -> str:
    """A superscript, in a form that cannot run into the number before it."""
    return text.translate(_RAISED)


def not_text(what: str, words: str = "") -> str:
    """Stands in a block's text for a picture or the like, until `take_unread` finds its place."""
    return f"\x05{what}\x06{' '.join(printed(words).split())}\x07"


def _gapped(text: str) -> str:
    return _NOT_TEXT.sub(GAP, text)


def as_items(blocks: Iterable[Block]) -> list[Block]:
    """The blocks, such that no sentence runs on into them."""
    return [it._replace(kind="item") if it.kind == "paragraph" else it for it in blocks]


def table_row(cells: Sequence[Cell]) -> list[Block]:
    """A row as one block with each value in its column, unless the table only lays out the page."""
    blocks = [block for cell in cells if not cell.is_echo for block in cell.blocks]
    texts = [" ".join(" ".join(it.text for it in cell.blocks).split()) for cell in cells]
    own = [text for text, cell in zip(texts, cells, strict=True) if text and not cell.is_echo]
    if _is_layout(blocks) or not own or len(unmarked(_gapped("".join(own)))) > _LONGEST_ROW:
        return as_items(blocks)
    has_room = len(unmarked(_gapped("".join(texts)))) <= _LONGEST_ROW
    values = [text for text in texts if text] if has_room else own
    # Words that have a row to themselves may be a heading or a paragraph.
    if len(own) == len(set(values)) == 1 and (texts[0] or _A_WORD.search(own[0])):
        return as_items(blocks)
    for at, cell in enumerate(cells):
        if cell.is_echo and texts[at]:
            value = unmarked(_gapped(_without_marks(echoed(texts[at]))))
            texts[at] = marker(ECHO, value) if has_room and not _is_layout(cell.blocks) else ""
    return [Block(in_columns(texts), "row")]


def _is_layout(blocks: Iterable[Block]) -> bool:
    return any(block.kind in ("heading", "row") for block in blocks)


def in_columns(texts: Iterable[str]) -> str:
    return NEXT_CELL.join(texts).rstrip(NEXT_CELL)


class Numbering:
    """The numbers that a list's items are shown with. One that is out of step joins the text."""

    def __init__(self) -> None:
        self._next = {0, 1}

    def label(self, number: int) -> str:
        if number not in self._next:
            return f"{number}. "
        self._next.add(number + 1)
        return marker(ECHO, f"{number}. ")


def _without_marks(text: str) -> str:
    """With markers for the marks of footnotes, and a plain bullet for each of Word's own."""
    return _NOTE_MARK.sub(
        lambda it: marker(CITE if it[1] is None else NOTE, it[2]), _BULLET.sub("•", text)
    )


def take_unread(text: str, place: str, earlier: str = "") -> tuple[str, list[Unread]]:
    """The text with a GAP for each part that is not text, and those parts.

    A part that stands alone is placed by the `earlier` text.
    """
    text = _without_marks(text)
    shown, unread, shift = _gapped(text), [], 0
    is_alone = not LEGIBLE.search(shown)
    for found in _NOT_TEXT.finditer(text):
        at = found.start() - shift
        shift += len(found[0]) - len(GAP)
        if is_alone:
            words = _words(earlier, len(earlier) - _NEARBY, len(earlier))
            near = words and f"after “{words}”"
        else:
            near = f"in “{_words(shown, at - _NEARBY, at + _NEARBY)}”"
        what = found[1] or ("a picture" if found[3] else "a symbol")
        unread.append(Unread(what, ", ".join(filter(None, [place, near])), found[2] or ""))
    return shown.replace(GAP, "") if is_alone else shown, unread


def _words(text: str, start: int, end: int) -> str:
    words = unmarked(text[max(start, 0) : end]).translate(_NO_TAGS).split()
    if start > 0 and len(words) > 1:
        words[0] = "…"
    if end < len(text) and len(words) > 2:
        words[-1] = "…"
    return " ".join(words)


def joined(blocks: Iterable[Block]) -> Shown:
    parts: list[str] = []
    headings: list[str] = []
    levels: list[int] = []
    unread: list[Unread] = []
    before = Block("", "heading")
    for raw, kind, level in blocks:
        place = f"under “{headings[-1]}”" if headings else "" if parts else "at the top"
        earlier = "" if before.kind == "heading" else before.text
        text, found = take_unread(raw, place, earlier)
        unread += found
        if kind == "heading":
            text = text.replace(GAP, "")
        if not unmarked(text := text.strip()).strip():
            continue
        parts += _opening(Block(unmarked(text).strip(), kind), before)
        parts.append(f"{ROW}{text}" if kind == "row" else text)
        if kind == "heading":
            headings.append(" ".join(unmarked(text).split()).rstrip(": "))
            levels.append(level)
        before = Block(unmarked(text), kind)
    has_title = len(levels) > 1 and levels[0] < min(levels[1:])
    return Shown("\n".join(parts), tuple(unread), tuple(headings), headings[0] if has_title else "")


def _opening(block: Block, before: Block) -> Iterator[str]:
    if block.kind == "heading":
        yield f"{BREAK}{TITLE}"
    elif {block.kind, before.kind} != {"paragraph"} or block.text[0].isupper():
        # Text that was pasted in has a paragraph for each line, even in mid-sentence.
        yield BREAK
