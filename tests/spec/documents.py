"""Rulebooks as PDF and .docx files."""

import io
import zlib
from functools import cache
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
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


def run(text, marks=""):
    return f'<w:r><w:rPr>{marks}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(content, properties=""):
    """Content that is not yet XML becomes one run."""
    return (
        f"<w:p><w:pPr>{properties}</w:pPr>{content if content[:1] == '<' else run(content)}</w:p>"
    )


def styled(text, style="Heading1"):
    return paragraph(text, f'<w:pStyle w:val="{style}"/>')


def table(rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def merged_table(path):
    document = docx.Document(word_xml(path, ""))
    grid = document.add_table(2, 4)
    grid.cell(0, 1).merge(grid.cell(0, 2))
    grid.cell(0, 3).merge(grid.cell(1, 3))
    for row, texts in zip(grid.rows, (["Two", "3", "3", "1"], ["Four", "2", "5"]), strict=True):
        for cell, text in zip(row.cells, texts, strict=False):
            cell.text = text
    document.save(path)
    return path


def cite(number):
    return f'<w:r><w:footnoteReference w:id="{number}"/></w:r>'


def deleted(content):
    return f'<w:del w:id="1" w:author="editor">{content}</w:del>'


def equation(*signs):
    """Two signs make a fraction."""
    first, *rest = (f"<m:r><m:t>{sign}</m:t></m:r>" for sign in signs)
    body = f"<m:f><m:num>{first}</m:num><m:den>{rest[0]}</m:den></m:f>" if rest else first
    return f"<m:oMath>{body}</m:oMath>"


def picture(description=""):
    inline = f'<wp:inline><wp:docPr id="1" name="p" descr="{description}"/></wp:inline>'
    return f"<w:r><w:drawing>{inline}</w:drawing></w:r>"


SYMBOL = '<w:r><w:sym w:font="Wingdings" w:char="F086"/></w:r>'
NUMBERED = '<w:numPr><w:numId w:val="5"/></w:numPr>'
_NAMES = nsdecls("w", "m", "wp")


@cache
def _blank():
    """A document without the unused styles that make the library's own slow to open."""
    document, file = docx.Document(), io.BytesIO()
    for style in document.styles:
        if style.name not in ("Normal", "Heading 1", "List Bullet"):
            style.delete()
    document.styles.add_style("Draft", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    for name, link in [*document.part.rels.items()]:
        if link.reltype.endswith(("stylesWithEffects", "theme", "customXml")):
            document.part.drop_rel(name)
    document.save(file)
    return file.getvalue()


def word_xml(path, body, notes=(), header=""):
    """From the XML of the body. The footnotes are numbered from 0."""
    document = docx.Document(io.BytesIO(_blank()))
    document.element.body[:0] = list(parse_xml(f"<w:body {_NAMES}>{body}</w:body>"))
    if header:
        document.sections[0].header.paragraphs[0].text = header
    each = (f'<w:footnote w:id="{n}">{paragraph(it)}</w:footnote>' for n, it in enumerate(notes))
    xml = f"<w:footnotes {_NAMES}>{''.join(each)}</w:footnotes>"
    name, package = PackURI("/word/footnotes.xml"), document.part.package
    part = Part(name, CONTENT_TYPE.WML_FOOTNOTES, xml.encode(), package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(path)
    return path


def text_at(x, y, text, size=10):
    """In Courier, whose every letter is 0.6 of its size wide."""
    return b"BT /C %d Tf %.1f %.1f Td (%s) Tj ET " % (size, x, y, text.encode("cp1252"))


def image_at(x, y, side):
    return b"q %d 0 0 %d %.1f %.1f cm BI /W 1 /H 1 /CS /G /BPC 8 ID a EI Q " % (side, side, x, y)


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
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R/C %s>>>>"
            b"/Contents %d 0 R>>" % (font.replace(b"Helvetica", b"Courier"), len(objects) + 2),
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
