"""Lists in a text that has only lines: which lines begin an item."""

import re
from collections import Counter

from popcheck.spec.rulebook.files import BREAK

ENDS_A_SENTENCE = re.compile(r"""[.!?:]["'\u201c\u201d\u2019»)*_]*\Z""")
LIST_MARK = re.compile(
    r"""[ ]?(?: (?P<bullet>[-*+•●▪◦○■\u2013\uf0a7\uf0b7])[ ]
            | (?P<outline>\d{1,2}(?:\.\d{1,2})+)\.?[ ](?=[A-Z])
            | \(?(?P<label>\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})[.)](?:[ ]|(?=[A-Z][a-z ])))""",
    re.VERBOSE,
)
_ROMAN = [
    tens + units
    for tens in ("", "x", "xx")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]


def _ranks(label: str) -> set[tuple[str, int]]:
    """Each sequence that a label may belong to, with its place there: "i" is in two."""
    if label.isdigit():
        return {("numbers", int(label))}
    ranks = {("letters", ord(label.lower()) - ord("a") + 1)} if len(label) == 1 else set()
    return ranks | {("roman", n) for n, numeral in enumerate(_ROMAN) if numeral == label.lower()}


def with_list_breaks(body: str) -> str:
    """A break in place of each item's mark. A wrapped line can begin with "6." or "B." too."""
    lines = [line for line in body.split("\n") if line.strip()]
    marks = [LIST_MARK.match(line) for line in lines]
    bullets = Counter(mark["bullet"] or mark.lastgroup for mark in marks if mark)
    present = {rank for mark in marks if mark and mark["label"] for rank in _ranks(mark["label"])}
    expected = {name: 1 for name, place in present if place == 2}
    result, before = [], "."
    for line, mark in zip(lines, marks, strict=True):
        is_item = before == BREAK or bool(ENDS_A_SENTENCE.search(before[-9:]))
        if mark and (label := mark["label"]):
            ranks = _ranks(label)
            is_item &= label.isdigit() or any(place == 1 for _, place in ranks)
            is_item |= any(expected.get(name) == place for name, place in ranks)
            is_item |= label in ("a", "i") and any(name in expected for name, _ in ranks)
            if is_item:
                expected |= {name: place + 1 for name, place in ranks}
        elif mark:
            is_item |= bullets[mark["bullet"] or mark.lastgroup] > 1
        result.append(BREAK + line[mark.end() :] if mark and is_item else line)
        before = line.strip()
    return "\n".join(result)
