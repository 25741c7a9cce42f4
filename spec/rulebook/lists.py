"""Finding the lines that begin a list's items, in text that has no formatting."""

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
    """Each numbering that a label may belong to, with its place: "i" is letter 9 or roman 1."""
    if label.isdigit():
        return {("numbers", int(label))}
    ranks = {("letters", ord(label.lower()) - ord("a") + 1)} if len(label) == 1 else set()
    return ranks | {("roman", n) for n, numeral in enumerate(_ROMAN) if numeral == label.lower()}


def with_list_breaks(body: str) -> str:
    """Replace each item's mark with a BREAK, but not a "6." or "B." that begins a wrapped line."""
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
