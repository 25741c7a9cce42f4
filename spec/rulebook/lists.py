"""Finding the lines that begin a list's items, in text that has no formatting."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from popcheck.spec.rulebook.blocks import BREAK, ECHO, marker, unmarked

ENDS_A_SENTENCE = re.compile(r"""[.!?:]["'\u201c\u201d\u2019»)*_]*\Z""")
LIST_MARK = re.compile(
    r"""[ ]?(?: (?P<bullet>[-*+•●▪◦○■\u2013])[ ]
            | (?P<outline>\d{1,2}(?:\.\d{1,2})+)\.?[ ](?=[A-Z])
            | \(?(?P<label>\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})[.)](?:[ ]|(?=[A-Z][a-z ])))""",
    re.VERBOSE,
)
ENDS_IN_AN_ARTICLE = re.compile(r"\b(?:an?|the|eine[rn]?|un[ae]?|een)\Z")
_WANTS_A_NUMBER = re.compile(r"\b(?:of|than|is|\d,? (?:or|to))\Z")
_SIGNED = re.compile(r" ?([-+\u2013]) \d")
_ROMAN = [
    tens + units
    for tens in ("", "x", "xx")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]


def _ranks(label: str) -> set[tuple[str, int]]:
    """Each numbering that a label may belong to, with its place: "i" is letter 9 or roman 1."""
    ranks = {("letters", ord(label.lower()) - ord("a") + 1)} if len(label) == 1 else set()
    return ranks | {("roman", n) for n, numeral in enumerate(_ROMAN) if numeral == label.lower()}


def number_of(mark: re.Match[str] | None) -> int | None:
    return int(mark["label"]) if mark and mark["label"] and mark["label"].isdecimal() else None


class _Count:
    """Tells the numbers that count a list's items from those that say something.

    A list's count may go on from one section into the next.
    """

    def __init__(self, numbers: list[int]) -> None:
        self._later, self._last = numbers[::-1], 0
        self._awaited: Counter[int] = Counter()

    def counts(self, before: str, is_in_an_item: bool) -> bool:
        """Whether the next number is an item's, given the line before it."""
        number = self._later.pop()
        following = self._later[-1] if self._later else None
        is_between = before == BREAK or bool(ENDS_A_SENTENCE.search(before[-9:]))
        if ENDS_IN_AN_ARTICLE.search(before[-9:]):
            return False
        if _WANTS_A_NUMBER.search(before[-9:]) and following != number + 1:
            return False
        if number == 1:
            is_alone = following in (None, 1) or self._last == 1 or self._awaited[following]
            counts = following == 2 or bool(is_between and is_alone)
            counts &= not before.endswith(":") or following in (1, 2)
        elif self._awaited[number]:
            counts = following != number and is_in_an_item
            counts |= is_between and not before.endswith(":")
            counts |= following == number + 1
        else:
            # An item may have been taken out.
            counts = is_between and 0 < self._last < number and following == number + 1
        if counts:
            self._awaited[number] = 0
            self._awaited[number + 1], self._last = 1, number
        return counts


def with_list_breaks(bodies: Sequence[str]) -> Iterator[str]:
    """Replace each item's mark with a BREAK, but not a "6." or "B." that belongs to a sentence.

    A mark that is a number is kept as an ECHO.
    """
    marks = [it for body in bodies for it in map(LIST_MARK.match, body.split("\n")) if it]
    count = _Count([it for it in map(number_of, marks) if it is not None])
    has_capitals = any(mark["label"] in ("B", "II") for mark in marks)
    return ("\n".join(_with_breaks(body, count, has_capitals)) for body in bodies)


def _with_breaks(body: str, count: _Count, has_capitals: bool) -> Iterator[str]:
    lines = [line for line in body.split("\n") if line.strip()]
    marks = [LIST_MARK.match(line) for line in lines]
    bullets = Counter(mark["bullet"] or mark.lastgroup for mark in marks if mark)
    labels = (mark["label"] for mark in marks if mark and mark["label"] and number_of(mark) is None)
    expected = {name: 1 for label in labels for name, place in _ranks(label) if place == 2}
    signs = Counter(sign[1] for line in lines if (sign := _SIGNED.match(line)))
    # A "+" that only ever comes before a number is its sign, and then so is a "-".
    has_signs = 0 < signs["+"] == bullets["+"]
    numbered = sum(number_of(mark) is not None for mark in marks)
    before, is_in_an_item = ".", False
    for line, mark in zip(lines, marks, strict=True):
        is_item = is_between = before == BREAK or bool(ENDS_A_SENTENCE.search(before[-9:]))
        if mark and number_of(mark) is not None:
            # A number with nothing after it was a heading's.
            is_item = count.counts(before, is_in_an_item) or mark.end() == len(line)
        elif mark and (label := mark["label"]):
            ranks = _ranks(label)
            is_an_initial = not has_capitals and re.match(r" ?[A-Z]\.", line)
            is_item &= any(place == 1 for _, place in ranks) and not is_an_initial
            is_item |= any(expected.get(name) == place for name, place in ranks)
            is_item |= label in ("a", "i") and any(name in expected for name, _ in ranks)
            if is_item:
                expected |= {name: place + 1 for name, place in ranks}
        elif has_signs and _SIGNED.match(line):
            is_item = False
        elif mark:
            is_item |= bullets[mark["bullet"] or mark.lastgroup] > 1
            is_item &= not (mark["outline"] and ENDS_IN_AN_ARTICLE.search(before[-9:]))
        if mark and is_item:
            number = mark["outline"] or number_of(mark)
            yield BREAK + marker(ECHO, f"{number}. ") * (number is not None) + line[mark.end() :]
        else:
            # In a list whose numbers say something, the first is no part of the lead-in.
            is_keyed = numbered > 1 and number_of(mark) is not None and before.endswith(":")
            yield BREAK * is_keyed + line
        is_in_an_item = bool(mark and is_item) or (is_in_an_item and not is_between)
        before = unmarked(line).strip()
