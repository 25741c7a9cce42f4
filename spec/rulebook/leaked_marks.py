"""The marks of footnotes, and other markup, that older rulesets hold as if they were words."""

import html
import re
from collections.abc import Sequence

from popcheck.model.errors import name_key
from popcheck.spec.rulebook.sentences import fingerprint_of
from popcheck.spec.ruleset import Clause

_FLATTENED = r"(?:(?<=[^\W\d]{3})|(?<=\D[.,;:!?)\"\u201d]))\d{1,2}(?!\w)"
"""A raised number that was read as a plain one, and so clings to the word before it."""
_MARK = (
    rf"{_FLATTENED}|\[\^[^\[\]\s]+\]|(?<!\d)[⁰¹²³⁴-⁹]+|[*†‡]+|\A\[[xX]\]|</?[A-Za-z!][^<>]*>"
    r"|(?<![\w,] )\[\d{1,3}\]"
)
_MOST_PARTS = 30


def parts_between_marks(clauses: Sequence[Clause]) -> dict[str, list[str]]:
    """By its fingerprint, the parts of each clause that quotes a sentence with such marks in it."""
    quotes = {
        it.fingerprint: it.says for it in clauses if fingerprint_of(it.says) == it.fingerprint
    }
    # A number that stands free is a note's own only if it is cited somewhere.
    cited = "|".join({it for says in quotes.values() for it in re.findall(_FLATTENED, says)})
    mark = re.compile(rf"{_MARK}|(?<!\S)(?:{cited})(?= ?[A-Z])" if cited else _MARK)
    parts = {
        fingerprint: [it for it in map(html.unescape, mark.split(says)) if name_key(it)]
        for fingerprint, says in quotes.items()
    }
    return {fingerprint: it for fingerprint, it in parts.items() if len(it) <= _MOST_PARTS}
