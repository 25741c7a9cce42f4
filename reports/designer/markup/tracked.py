"""Marks as Word's tracked changes, which the designer can accept or reject one by one."""

from copy import deepcopy
from itertools import count
from typing import Any

from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from popcheck.reports.designer.markup.changes import Mark
from popcheck.spec.rulebook.word_text import RUN, Formatting, text_of, text_of_run

_WRAPPERS = (qn("w:ins"), qn("w:del"), qn("w:moveTo"), qn("w:hyperlink"), qn("m:oMathPara"))
"""What a run may stand in, and an insertion may not."""
_ID, _FIRST_ID, _AUTHOR = qn("w:id"), 900_000, "popcheck"
_TABLE, _ROW = qn("w:tbl"), qn("w:tr")
_CITES = (qn("w:footnoteReference"), qn("w:endnoteReference"))


def _keep(run: Any, start: int, end: int) -> None:
    """Cut a run down to this part of its text. Pictures stay with the text before them."""
    place = 0
    for child in [child for child in run if child.tag != qn("w:rPr")]:
        text = text_of(child)
        part = text[max(start - place, 0) : max(end - place, 0)]
        if part and child.tag == qn("w:t"):
            child.text = part
            child.set(qn("xml:space"), "preserve")
        elif not part and (text or place > end or (start and place <= start)):
            run.remove(child)
        place += len(text)


def _paragraph_of(run: Any) -> Any:
    return next(run.iterancestors(qn("w:p")))


def _is_a_cite(run: Any) -> bool:
    return run is not None and any(it.tag in _CITES for it in run) and not text_of_run(run)


def _without_changes(properties: Any) -> Any:
    copy = deepcopy(properties)
    for change in [it for it in copy.iter() if it.get(qn("w:author")) is not None]:
        change.getparent().remove(change)
    return copy


def accept_our_changes(document: Document) -> None:
    """A co-author's stay tracked."""
    for row in document.element.xpath(f"//w:tr[w:trPr/w:del/@w:author='{_AUTHOR}']"):
        table = next(row.iterancestors(_TABLE))
        row.getparent().remove(row)
        if next(table.iter(_ROW), None) is None:
            table.getparent().remove(table)
    for change in document.element.xpath(f"(//w:ins | //w:del)[@w:author='{_AUTHOR}']"):
        for child in list(change) if change.tag == qn("w:ins") else ():
            change.addprevious(child)
        change.getparent().remove(change)


class Tracker:
    """The text of a document as one string, in which marks can be made."""

    def __init__(self, document: Document) -> None:
        self._runs: list[tuple[int, int, Any]] = []
        taken = (it.get(_ID, "") for it in document.element.iter())
        highest = max((int(it) for it in taken if it.isdecimal()), default=0)
        # Footnotes and headers number their changes from the same stock.
        self._ids, parts, place = count(max(highest + 1, _FIRST_ID)), [], 0
        for _, runs in Formatting(document).shown_paragraphs(document.element.body):
            for run in runs:
                if text := text_of_run(run):
                    self._runs.append((place, place + len(text), run))
                    parts.append(text)
                    place += len(text)
            parts.append("\n")
            place += 1
        self.text = "".join(parts)

    def _cut(self, at: int) -> None:
        for index, (start, end, run) in enumerate(self._runs):
            if start < at < end and run.tag == RUN:
                rest = self._copy(run)
                _keep(run, 0, at - start)
                _keep(rest, at - start, end - start)
                run.addnext(rest)
                self._runs[index : index + 1] = [(start, at, run), (at, end, rest)]
                return

    def _copy(self, element: Any) -> Any:
        """A copy in which a co-author's tracked changes have ids of their own."""
        copy = deepcopy(element)
        for change in copy.iter():
            if change.get(qn("w:author")) is not None:
                change.set(_ID, str(next(self._ids)))
        return copy

    def _change(self, tag: str) -> Any:
        return OxmlElement(tag, {_ID: str(next(self._ids)), qn("w:author"): _AUTHOR})

    def make(self, marks: list[Mark]) -> None:
        # Split the runs before marking any, since a struck run has no text left to split.
        for mark in marks:
            self._cut(mark.start)
            self._cut(mark.end)
        for mark in reversed(marks):
            earlier = [(start, run) for start, end, run in self._runs if end <= mark.end]
            later = [run for start, _, run in self._runs if start >= mark.end]
            if mark.heading:
                self._add_section(later, mark)
            elif mark.table == "below":
                table = next(earlier[-1][1].iterancestors(_TABLE))
                table.addnext(self._paragraph(None, mark.words))
            elif mark.table == "row":
                row = next(earlier[-1][1].iterancestors(_ROW))
                row.get_or_add_trPr().append(self._change("w:del"))
            elif mark.words.endswith(" "):
                self._beside(later[0], is_after=False).addprevious(
                    self._insertion(later[0], mark.words)
                )
            elif mark.words:
                last = earlier[-1][1]
                place = self._beside(last, is_after=True)
                # A footnote's mark stays with the sentence that cites it.
                while mark.start == mark.end and _is_a_cite(place.getnext()):
                    place = place.getnext()
                place.addnext(self._insertion(last, mark.words))
            for start, run in earlier:
                if start >= mark.start:
                    self._strike(run)

    def _insertion(self, like: Any, words: str) -> Any:
        run: Any = OxmlElement("w:r")
        if like is not None and (properties := like.find(qn("w:rPr"))) is not None:
            run.append(_without_changes(properties))
        run.text = words
        insertion = self._change("w:ins")
        insertion.append(run)
        return insertion

    def _beside(self, run: Any, *, is_after: bool) -> Any:
        """The paragraph's child that ends or begins with a run, after splitting what wraps it."""
        while (wrapper := run.getparent()).tag in _WRAPPERS:
            if others := list(run.itersiblings(preceding=not is_after)):
                twin = self._copy(wrapper)
                twin[:] = others if is_after else others[::-1]
                (wrapper.addnext if is_after else wrapper.addprevious)(twin)
            run = wrapper
        return run

    def _add_section(self, later: list[Any], mark: Mark) -> None:
        """Two new paragraphs, styled like the heading that they stand before and like its text."""
        title = _paragraph_of(later[0])
        body = next((run for run in later if _paragraph_of(run) is not title), later[0])
        for like, words in ((later[0], mark.heading), (body, mark.words)):
            title.addprevious(self._paragraph(like, words))

    def _paragraph(self, like: Any, words: str) -> Any:
        """A new one, in the style of a run or else in the document's own."""
        paragraph: Any = OxmlElement("w:p")
        if like is not None and (style := _paragraph_of(like).pPr) is not None:
            paragraph.append(_without_changes(style))
        properties = paragraph.get_or_add_pPr()
        for unwanted in list(properties.iterchildren(qn("w:rPr"), qn("w:sectPr"))):
            properties.remove(unwanted)
        # Its end is an insertion too, so that rejecting it leaves no empty line.
        end = OxmlElement("w:rPr")
        end.append(self._change("w:ins"))
        properties.append(end)
        paragraph.append(self._insertion(like, words))
        return paragraph

    def _strike(self, run: Any) -> None:
        # An equation is struck sign by sign.
        for part in [run] if run.tag == RUN else list(run.iter(qn("m:r"))):
            deletion = self._change("w:del")
            part.addprevious(deletion)
            deletion.append(part)
        for text in run.findall(qn("w:t")):
            text.tag = qn("w:delText")
