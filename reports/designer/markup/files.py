"""The marked-up text as a file. It keeps the original's layout if the two have one format."""

import io
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from popcheck.reports.common.text import printable
from popcheck.reports.designer.markdown import as_markdown
from popcheck.reports.designer.markup.changes import Mark, Revision, marks_in
from popcheck.spec.rulebook import RulebookMatch, Sentence
from popcheck.spec.rulebook.sentences import BACK_MATTER

FORMS = {".docx": "docx", ".md": "markdown", ".txt": "text"}


def _blocks(match: RulebookMatch) -> Iterator[tuple[str, bool]]:
    """The text laid out anew, as paragraphs and headings."""
    for section, sentences in groupby(match.in_order, lambda sentence: sentence.section):
        if section not in ("", BACK_MATTER):
            yield printable(section), True
        for is_title, run in groupby(sentences, lambda sentence: not sentence.number):
            yield printable(" ".join(sentence.text for sentence in run)), is_title


def _word_file(match: RulebookMatch, changes: Mapping[Sentence, Revision]) -> bytes:
    import docx

    from popcheck.reports.designer.markup.tracked import Tracker
    from popcheck.spec.rulebook.word import open_document

    if isinstance(match.draft.source, bytes):
        document = open_document(match.draft.source)
    else:
        document = docx.Document()
        for text, is_heading in _blocks(match):
            document.add_paragraph(text, "Heading 1" if is_heading else None)
    tracker, file = Tracker(document), io.BytesIO()
    marks = marks_in(tracker.text, match, changes)
    tracker.make([mark._replace(words=printable(mark.words)) for mark in marks])
    document.save(file)
    return file.getvalue()


def _marked(text: str, marks: list[Mark], signs: str, escape: Callable[[str], str]) -> str:
    strike, unstrike, add, unadd = signs.split()
    parts, place = [], 0
    for start, end, words in marks:
        parts += [text[place:start], f"{strike}{text[start:end]}{unstrike}" if start < end else ""]
        parts += [f" {add}{escape(words)}{unadd}"] if words else []
        place = end
    return "".join([*parts, text[place:]])


def marked_up(match: RulebookMatch, changes: Mapping[Sentence, Revision], form: str) -> bytes:
    if form == "docx":
        return _word_file(match, changes)
    signs, escape, heading = "[- -] {+ +}", printable, ""
    if form == "markdown":
        signs, escape, heading = "<del> </del> <ins> </ins>", as_markdown, "## "
    text = match.draft.source
    if not isinstance(text, str) or match.draft.form != form:
        blocks = (
            f"{heading if is_heading else ''}{escape(it)}" for it, is_heading in _blocks(match)
        )
        text = "\n\n".join(blocks) + "\n"
    return _marked(text, marks_in(text, match, changes), signs, escape).encode(errors="replace")
