"""A rulebook's file as one text, whether it is a PDF, a .docx, HTML, Markdown or plain."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from popcheck.model import InputError
from popcheck.spec.files.text import MAX_FILE_BYTES, decode
from popcheck.spec.rulebook.blocks import Unread, joined, unmarked
from popcheck.spec.rulebook.plain import read_plain

MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES = 50 * 2**20, 5 * 2**20
_OLD_FORMATS = (b"{\\rtf", b"\xd0\xcf\x11\xe0")
_HTML = re.compile(rb"(?i)\W{0,9}\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b")
_WEB_ARCHIVE = re.compile(rb"(?i)\Abplist00|^content-type: multipart/related", re.MULTILINE)


@dataclass(frozen=True)
class Draft:
    form: Literal["pdf", "docx", "html", "markdown", "text"]
    source: str | bytes
    """What a marked-up copy is made from: the file itself, or a PDF's text."""
    marked: str
    """Its text, with the markers of footnotes and of what is shown and not written."""
    unread: tuple[Unread, ...]
    headings: tuple[str, ...]
    """The headings that the file's own formatting marks."""
    title: str
    """The first of them, if it outranks the others."""
    equations: frozenset[str] = frozenset()
    """The equations that are read as text, which older rulesets lack."""

    @cached_property
    def text(self) -> str:
        return unmarked(self.marked)


def read_draft(path: Path) -> Draft:
    try:
        with path.open("rb") as file:
            draft = _draft(file.read(MAX_DOCUMENT_BYTES + 1), path.suffix.lower())
        if len(draft.text) > 2 * MAX_FILE_BYTES:
            raise InputError("its text is longer than the limit of 2 million characters")
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return draft


def _draft(data: bytes, suffix: str) -> Draft:
    is_pdf, is_zip = b"%PDF-" in data[:1024], data.startswith(b"PK\x03\x04")
    is_html = suffix in (".html", ".htm", ".xhtml") or bool(_HTML.match(data[:1024]))
    text_limit = MAX_PAGE_BYTES if is_html else MAX_FILE_BYTES
    limit = MAX_DOCUMENT_BYTES if is_pdf or is_zip else text_limit
    if not data:
        raise InputError("there is no text in it")
    if data.startswith(_OLD_FORMATS) or (is_zip and b"opendocument" in data[:100]):
        raise InputError(
            "this is an RTF, .doc, .odt or password-protected file; save it as an ordinary .docx"
        )
    if _WEB_ARCHIVE.search(data[:1024]):
        raise InputError("this is a web archive; save the page as HTML only")
    if len(data) > limit:
        raise InputError(f"larger than the limit of {limit // 2**20} MiB")
    if is_zip:
        from popcheck.spec.rulebook import word, word_text

        document = word.open_document(data)
        shown = joined(word_text.blocks_of(document))
        return Draft("docx", data, *shown, word_text.equations_in(document))
    if is_pdf:
        from popcheck.spec.rulebook.pdf import read_pdf

        shown = read_pdf(data)
        return Draft("pdf", shown.text, *shown)
    try:
        text = decode(data, is_html=is_html)
    except UnicodeError:
        raise InputError(
            "not a PDF, a .docx, or plain text in UTF-8, UTF-16 or Windows-1252"
        ) from None
    if is_html:
        from popcheck.spec.rulebook import web_page

        return Draft("html", text, *joined(web_page.blocks_of(text)))
    if suffix in (".md", ".markdown"):
        from popcheck.spec.rulebook import markdown

        return Draft("markdown", text, *joined(markdown.blocks_of(text)))
    return Draft("text", text, *read_plain(text))
