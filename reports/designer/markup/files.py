"""The marked-up text as a file. It keeps the original's layout if the two have one format."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from popcheck.reports.common.text import printable
from popcheck.reports.designer.markdown import as_markdown
from popcheck.reports.designer.markup.changes import Mark, marks_in
from popcheck.spec.editing.revisions import Problem, Revision
from popcheck.spec.rulebook import RulebookMatch, Sentence, plain
from popcheck.spec.rulebook.blocks import GAP, NEXT_CELL
from popcheck.spec.rulebook.sentences import BACK_MATTER

FORMS = {".docx": "docx", ".md": "markdown", ".txt": "text"}
_WITHIN_A_BLOCK = re.compile(r"(?s)[^\s|].*?(?=\s*(?:(?<!\\)\||\n[ \t]*\n|\Z))")
"""Markdown that lies in one cell or paragraph, beyond which no tag reaches."""
_REST_OF_A_TABLE = {
    "markdown": re.compile(r".*(?:\n.*\|.*)*"),
    "text": re.compile(r".*(?:\n(?:[^\w\n]*[^\w\s][^\w\n]*|\W*\[-.*-\]\W*?)$)*", re.MULTILINE),
}
"""The rows and borders that hold no sentence."""
_REST_OF_HTML = re.compile(r"(?is)(?:(?!<table\b).)*?</table>.*?$", re.MULTILINE)
_RULE = r"[ \t>|:]*-[ \t|:-]*"
_HEAD = re.compile(rf"\n{_RULE}$", re.MULTILINE)
_EMPTIED_TABLE = re.compile(rf"(?m)^ *\|[ \t|]*\n{_RULE}(?:\n|\Z)(?!.*\|)\n*")


class _Part(NamedTuple):
    """A heading, a paragraph or a table of the text laid out anew."""

    text: str = ""
    is_heading: bool = False
    label: str = ""
    rows: Sequence[list[str]] = ()


def _parts(sentences: Sequence[Sentence]) -> Iterator[_Part]:
    for section, its_own in groupby(sentences, lambda sentence: sentence.section):
        if section not in ("", BACK_MATTER):
            yield _Part(section, is_heading=True)
        paragraphs = ([*it] for _, it in groupby(its_own, lambda sentence: sentence.paragraph))
        for is_table, run in groupby(paragraphs, lambda it: it[0].kind == "row"):
            if is_table:
                yield from _table(list(run))
                continue
            for it in run:
                yield _Part(" ".join(one.text for one in it), not it[0].number, it[0].label)


def _table(paragraphs: list[list[Sentence]]) -> Iterator[_Part]:
    rows = [[cell.strip() for cell in row.text.split("|")] for row, *_ in paragraphs]
    width = max(map(len, rows))
    yield _Part(rows=[row + [""] * (width - len(row)) for row in rows])
    yield from (_Part(note.text) for _, *notes in paragraphs for note in notes)


def _as_text(part: _Part, form: str) -> str:
    escape = as_markdown if form == "markdown" else printable
    if not part.rows:
        return "## " * (part.is_heading and form == "markdown") + part.label + escape(part.text)
    head, *rows = ([*map(escape, row)] for row in part.rows)
    rule = [["---"] * len(head)] * (form == "markdown")
    return "\n".join(f"| {NEXT_CELL.join(row)} |" for row in (head, *rule, *rows))


def _add_to(document: Any, part: _Part) -> None:
    if not part.rows:
        style = "Heading 1" if part.is_heading else None
        document.add_paragraph(printable(part.label + part.text), style)
        return
    table = document.add_table(0, len(part.rows[0]), "Table Grid")
    for row in part.rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = printable(text)


def _word_file(
    match: RulebookMatch, changes: Mapping[Sentence, Revision], is_clean: bool
) -> tuple[bytes, list[Problem]]:
    import docx

    from popcheck.reports.designer.markup.tracked import Tracker, accept_our_changes
    from popcheck.spec.rulebook.word import open_document

    if isinstance(match.draft.source, bytes):
        document = open_document(match.draft.source)
    else:
        document = docx.Document()
        for part in _parts(match.in_order):
            _add_to(document, part)
    tracker, file = Tracker(document), io.BytesIO()
    marks, problems = marks_in(tracker.text, match, changes)
    tracker.make(
        [it._replace(words=printable(it.words), heading=printable(it.heading)) for it in marks]
    )
    if is_clean:
        accept_our_changes(document)
    document.save(file)
    return file.getvalue(), problems


def _in_markdown(text: str, mark: Mark, is_clean: bool) -> str:
    start, end, words, heading, table = mark
    if table == "below":
        return f"\n\n{as_markdown(words)}" if is_clean else f"\n\n<ins>{as_markdown(words)}</ins>"
    if heading:
        level = re.match(r"#+ ", text[start:])
        title = f"{level[0] if level else '## '}{as_markdown(heading)}"
        section = f"{title}\n\n{as_markdown(words)}\n\n"
        return section if is_clean else f"<ins>\n\n{section}</ins>\n\n"
    spaced = words.replace(words.strip(), as_markdown(words.strip()))
    if is_clean:
        return _WITHIN_A_BLOCK.sub("", text[start:end]).lstrip(" ") + spaced
    struck = _WITHIN_A_BLOCK.sub(r"<del>\g<0></del>", text[start:end])
    return f"{struck}<ins>{spaced}</ins>" if words else struck


def _in_plain_text(text: str, mark: Mark, is_clean: bool) -> str:
    start, end, words, heading, table = mark
    if table == "below":
        words = f"\n\n{words}"
    if heading:
        is_loud = text[start:].partition("\n")[0].isupper()
        words = f"{heading.upper() if is_loud else heading}\n\n{words}\n\n"
    if is_clean:
        return printable(words)
    # What is struck already keeps its own marks, since they cannot be nested.
    parts = re.split(r"(?s)(\[-.+?-\])", text[start:end])
    struck = "".join(it if n % 2 or not it else f"[-{it}-]" for n, it in enumerate(parts))
    return f"{struck}{{+{printable(words)}+}}" if words else struck


def _in_lines(text: str, mark: Mark, form: str, is_clean: bool) -> Mark:
    """A mark in a table, moved below it or widened to its row's whole line."""
    line = text.rfind("\n", 0, mark.start) + 1
    in_html = _REST_OF_HTML.match(text, mark.end) if form == "markdown" else None
    if mark.table == "below" and (rest := in_html or _REST_OF_A_TABLE[form].match(text, mark.end)):
        return mark._replace(start=rest.end(), end=rest.end())
    if not is_clean or in_html:
        return mark._replace(table="")
    end = len(text) if (at := text.find("\n", mark.end)) < 0 else at
    # Markdown has no table without a head, which is emptied and stays while another row does.
    if form == "markdown" and _HEAD.match(text, end):
        return mark._replace(table="")
    return mark._replace(start=max(line - 1, 0), end=end)


def _text_file(
    match: RulebookMatch, changes: Mapping[Sentence, Revision], form: str, is_clean: bool
) -> tuple[bytes, list[Problem]]:
    marked, masked = _in_plain_text, plain.masked
    if form == "markdown":
        from popcheck.spec.rulebook import markdown

        marked, masked = _in_markdown, markdown.masked
    text = match.draft.source
    if not isinstance(text, str) or match.draft.form != form:
        text = "\n\n".join(_as_text(part, form) for part in _parts(match.in_order)) + "\n"
    # Markup, and words that an earlier rewrite struck, must not be taken for a sentence.
    marks, problems = marks_in(masked(text), match, changes)
    marks = [_in_lines(text, it, form, is_clean) if it.table else it for it in marks]
    parts, place = [], 0
    for mark in sorted(marks, key=lambda it: it[:2]):
        parts += [text[place : mark.start], marked(text, mark, is_clean) * (mark.table != "row")]
        place = max(place, mark.end)
    result = "".join([*parts, text[place:]])
    if is_clean and form == "markdown":
        result = _EMPTIED_TABLE.sub("", result)
    return result.encode(errors="replace"), problems


def marked_up(
    match: RulebookMatch, changes: Mapping[Sentence, Revision], form: str, is_clean: bool = False
) -> tuple[bytes, list[Problem]]:
    """The file, and the sentences that could not be marked in their places or copied whole.

    A clean file has the changes made, and not marked.
    """
    gaps = []
    if match.draft.form != form:
        # What a web page has above its first heading is its site's, unless it reads like a rule.
        above = (it for it in match.outside if not it.section and it.number and it not in changes)
        left_out = set(above if match.draft.form == "html" else ())
        match = replace(match, in_order=tuple(it for it in match.in_order if it not in left_out))
        staying = (it for it in match.in_order if not changes.get(it, Revision()).is_struck)
        cause = f"has a {GAP} in place of something that was not read. Put that back."
        gaps = [Problem(it, cause) for it in staying if GAP in it.text]
    if form == "docx":
        content, problems = _word_file(match, changes, is_clean)
    else:
        content, problems = _text_file(match, changes, form, is_clean)
    return content, [*problems, *gaps]
