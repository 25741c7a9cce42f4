"""JSON Lines from a stream of bytes, in whichever encoding a program happens to write."""

import codecs
import json
from contextlib import suppress
from typing import Any

from popcheck.spec.files.text import decode

PROTOCOL = 1
MAX_LINE = 2**20
_QUOTED = 120
_DECODER = json.JSONDecoder()


class LineError(ValueError):
    """A line is not a JSON object. The message completes the sentence "The line ..."."""


def quote(value: object) -> str:
    """The beginning of something that another program sent."""
    try:
        text = value if isinstance(value, str) else json.dumps(value, default=repr)
    except (TypeError, ValueError, RecursionError):
        text = type(value).__name__
    return text if len(text) <= _QUOTED else f"{text[:_QUOTED]}..."


def decode_line(data: bytes) -> str:
    """Whatever an engine writes can be shown, so nothing is refused here."""
    try:
        return data.decode()
    except UnicodeError:
        with suppress(UnicodeError):
            return decode(data.removeprefix(codecs.BOM_UTF8))
        return data.decode(errors="replace")


def parse_object(line: str) -> dict[str, Any]:
    if len(line) > MAX_LINE:
        raise LineError(f"is longer than the limit of {MAX_LINE // 2**20} MiB: {quote(line)}")
    try:
        value, end = _DECODER.raw_decode(line)
        if end < len(line):
            raise ValueError
    except RecursionError:
        raise LineError(f"is nested too deeply: {quote(line)}") from None
    except ValueError:
        raise LineError(f"is not JSON: {quote(line)}") from None
    if not isinstance(value, dict):
        raise LineError(f"is not a JSON object: {quote(line)}")
    return value


class Lines:
    """Cuts chunks into lines that are not blank. An endless line is handed over once too long."""

    def __init__(self) -> None:
        self._head: bytes | None = b""
        self._wide: codecs.IncrementalDecoder | None = None
        self._skipping = False
        self.unfinished = b""

    def feed(self, chunk: bytes) -> list[str]:
        """The lines that this chunk completes. An empty chunk is the end of the stream."""
        ended = not chunk
        if self._head is not None:
            chunk = self._head + chunk
            if len(chunk) < 2 and not ended:
                self._head = chunk
                return []
            self._head, self._wide = None, _wide_decoder(chunk[:2])
        if self._wide:
            chunk = self._wide.decode(chunk, ended).encode()
        *whole, self.unfinished = (self.unfinished + chunk + (b"\n" if ended else b"")).split(b"\n")
        if self._skipping:
            self._skipping = not whole
            whole, self.unfinished = whole[1:], self.unfinished if whole else b""
        # A character takes up to four bytes, and the limit is in characters.
        if len(self.unfinished) > 4 * MAX_LINE:
            whole.append(self.unfinished)
            self._skipping, self.unfinished = True, b""
        stripped = (decode_line(line).strip("\ufeff\x1a \t\r\n") for line in whole)
        return [line for line in stripped if line]


def _wide_decoder(start: bytes) -> codecs.IncrementalDecoder | None:
    if start == codecs.BOM_UTF16_LE or start[1:] == b"\0":
        return codecs.getincrementaldecoder("utf-16-le")("replace")
    if start == codecs.BOM_UTF16_BE or start[:1] == b"\0":
        return codecs.getincrementaldecoder("utf-16-be")("replace")
    return None
