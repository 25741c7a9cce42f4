"""Run by `pdf.py`: a PDF on standard input, and its pages' texts, or null if too many, as JSON."""

import json
import sys

import pypdfium2

if __name__ == "__main__":
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    texts = (page.get_textpage().get_text_range() for page in document)
    json.dump(list(texts) if len(document) <= int(sys.argv[1]) else None, sys.stdout)
