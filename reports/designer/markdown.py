"""Escaping users' text, so that Markdown shows it literally."""

import re

from popcheck.reports.common.text import printable

_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$#]|^[-+=]|(?<=^ )[-+=]|:(?=//)|(?<=\bwww)\.")


def as_markdown(text: str) -> str:
    escaped = _SIGNS.sub(r"\\\g<0>", printable(re.sub(r"\s+", " ", text)))
    return re.sub(r"^( ?\d+)([.)])(?= |$)", r"\1\\\2", escaped)
