"""Word's .docx files: opened within limits, and read as they stand with changes accepted."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from popcheck.model import InputError
from popcheck.spec.rulebook.files import Block

MAX_UNPACKED_BYTES, MAX_XML_BYTES, MAX_PARTS = 100 * 2**20, 16 * 2**20, 2000
_SPACES = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
"""Deleted text, and the second copy that Word keeps of a text box."""
_STRUCK_OR_HIDDEN = (qn("w:strike"), qn("w:dstrike"), qn("w:vanish"))
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, OpcError, EOFError, RuntimeError),
    *(KeyError, ValueError, SyntaxError, AttributeError),
)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError("this is a damaged .docx, or another kind of archive") from None


def open_document(data: bytes) -> Document:
    with _refusing_damage():
        document = docx.Document(_unpacked(data))
        if document.element.body is None:
            raise ValueError("no body")
    return document


def _unpacked(data: bytes) -> io.BytesIO:
    """An uncompressed copy of an archive. Reads are bounded, as its stated sizes may be false."""
    copy, left, xml_left = io.BytesIO(), MAX_UNPACKED_BYTES, MAX_XML_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as stored:
        if len(packed.namelist()) > MAX_PARTS:
            raise InputError(f"it has more than the limit of {MAX_PARTS:,} parts")
        for name in dict.fromkeys(packed.namelist()):
            if packed.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("a compression that Word does not use")
            with packed.open(name) as part:
                content = part.read(left + 1)
            left -= len(content)
            if name.lower().endswith((".xml", ".rels")) or b"<?xml" in content[:8]:
                xml_left -= len(content)
            if min(left, xml_left) < 0:
                raise InputError(
                    f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB, "
                    f"or of {MAX_XML_BYTES // 2**20} MiB without its pictures"
                )
            stored.writestr(name, content)
    return copy


def _is_shown(run: Any) -> bool:
    marks = run.find(qn("w:rPr"))
    struck = () if marks is None else marks.iterchildren(*_STRUCK_OR_HIDDEN)
    if any(mark.get(qn("w:val")) not in ("0", "false", "off") for mark in struck):
        return False
    return next(run.iterancestors(*_NOT_SHOWN), None) is None


def shown_paragraphs(body: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each paragraph, in tables and text boxes too, with its own runs."""
    runs: dict[Any, list[Any]] = {}
    for run in filter(_is_shown, body.iter(qn("w:r"))):
        runs.setdefault(next(run.iterancestors(qn("w:p")), None), []).append(run)
    return ((paragraph, own) for paragraph, own in runs.items() if paragraph is not None)


def text_of(child: Any) -> str:
    """The text that one child element of a run displays."""
    return (child.text or "") if child.tag == qn("w:t") else _SPACES.get(child.tag, "")


def _notes(document: Document) -> list[Any]:
    """Footnotes and endnotes, which can hold rules too."""
    kinds = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
    links = (link for link in document.part.rels.values() if link.reltype in kinds)
    with _refusing_damage():
        return [parse_xml(link.target_part.blob) for link in links]


def blocks_of(document: Document) -> Iterator[Block]:
    # A style's id is in the user's language, and its name is always in English.
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    bodies = (document.element.body, *_notes(document))
    for paragraph, runs in chain.from_iterable(map(shown_paragraphs, bodies)):
        text = "".join(text_of(child) for run in runs for child in run)
        style = styles.get(paragraph.style, "")
        if style.startswith("toc"):
            continue
        if style.startswith(("heading", "title", "subtitle")):
            yield Block(text, "heading")
        elif style.startswith("list") or paragraph.xpath("w:pPr/w:numPr | parent::w:tc"):
            yield Block(text, "item")
        else:
            yield Block(text, "paragraph")
