"""Rulebooks as PDF and .docx files."""

import zlib

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls


def word_file(path, blocks):
    """From (style, text) pairs. Words between stars are bold, so a sentence has several runs."""
    document = docx.Document()
    for style, text in blocks:
        paragraph = document.add_paragraph(style=style)
        for index, part in enumerate(text.split("*")):
            paragraph.add_run(part).bold = index % 2 == 1 or None
    document.save(path)
    return path


def add_footnote(document, text):
    paragraph = f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"
    notes = f"<w:footnotes {nsdecls('w')}><w:footnote>{paragraph}</w:footnote></w:footnotes>"
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    part = Part(name, CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)


def lines_drawn(lines, bullets=()):
    """The lines whose indexes are in `bullets` get a small square before them."""
    shown = b" ".join(b"(%s) '" % line.encode("cp1252") for line in lines)
    squares = b"".join(b" 28 %d 4 4 re f" % (788 - 14 * index) for index in bullets)
    return zlib.compress(b"BT /F 11 Tf 14 TL 40 800 Td %s ET%s" % (shown, squares))


def pdf_file(path, pages):
    """From each page's compressed drawing."""
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = b" ".join(b"%d 0 R" % (4 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids),
        font,
    ]
    for page in pages:
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(page), page),
        ]
    data, places = b"%PDF-1.4\n", b""
    for number, body in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n%s" % (size, places)
    end = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (size, len(data))
    path.write_bytes(data + table + end)
    return path
