"""Marks as Word's tracked changes, which the designer can accept or reject one by one."""

from copy import deepcopy
from itertools import count
from typing import Any

from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from popcheck.reports.designer.markup.changes import Mark
from popcheck.spec.rulebook.word import shown_paragraphs, text_of

_FIRST_ID = 900_000
"""The first id for a tracked change, above those of a document's own changes and bookmarks."""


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


class Tracker:
    """The text of a document as one string, in which marks can be made."""

    def __init__(self, document: Document) -> None:
        self._runs: list[tuple[int, int, Any]] = []
        self._ids, parts, place = count(_FIRST_ID), [], 0
        for _, runs in shown_paragraphs(document.element.body):
            for run in runs:
                if text := "".join(map(text_of, run)):
                    self._runs.append((place, place + len(text), run))
                    parts.append(text)
                    place += len(text)
            parts.append("\n")
            place += 1
        self.text = "".join(parts)

    def _cut(self, at: int) -> None:
        for index, (start, end, run) in enumerate(self._runs):
            if start < at < end:
                rest = deepcopy(run)
                _keep(run, 0, at - start)
                _keep(rest, at - start, end - start)
                run.addnext(rest)
                self._runs[index : index + 1] = [(start, at, run), (at, end, rest)]
                return

    def _change(self, tag: str) -> Any:
        return OxmlElement(tag, {qn("w:id"): str(next(self._ids)), qn("w:author"): "popcheck"})

    def make(self, marks: list[Mark]) -> None:
        # Split the runs before marking any, since a struck run has no text left to split.
        for mark in marks:
            self._cut(mark.start)
            self._cut(mark.end)
        for mark in reversed(marks):
            before = [(start, run) for start, end, run in self._runs if end <= mark.end]
            if mark.words:
                self._add(before[-1][1], mark.words if mark.start < mark.end else f" {mark.words}")
            for start, run in before:
                if start >= mark.start:
                    self._strike(run)

    def _add(self, after: Any, words: str) -> None:
        run: Any = OxmlElement("w:r")
        if after.rPr is not None:
            run.append(deepcopy(after.rPr))
        run.text = words
        insertion = self._change("w:ins")
        insertion.append(run)
        # Step out of any link or earlier change, since an insertion cannot be nested in one.
        while after.getparent().tag in (qn("w:ins"), qn("w:moveTo"), qn("w:hyperlink")):
            after = after.getparent()
        after.addnext(insertion)

    def _strike(self, run: Any) -> None:
        deletion = self._change("w:del")
        run.addprevious(deletion)
        deletion.append(run)
        for text in run.findall(qn("w:t")):
            text.tag = qn("w:delText")
