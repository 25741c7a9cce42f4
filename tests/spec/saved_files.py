"""The sample files, and the ways in which editors save them."""

import codecs
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
RULESET, DECISIONS = SAMPLES / "ruleset-1.toml", SAMPLES / "decisions-1.toml"
RULEBOOK = SAMPLES / "rulebook.txt"


def crlf(text):
    return text.replace("\n", "\r\n")


SAVED_AS = {
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: crlf(text).encode(),
    "CRLF twice over": lambda text: crlf(crlf(text)).encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + crlf(text).encode("utf-16-le"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "UTF-16 big-endian with no mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: crlf(text).encode("cp1252"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "stray spaces": lambda text: text.replace("\n", " \t\n  ").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "an end-of-file mark": lambda text: text.encode() + b"\x1a",
}


def resaved(sample, way, folder):
    """A copy of the sample, under a path with accents and spaces."""
    path = folder / "règles du jeu" / f"mön {sample.name}"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(SAVED_AS[way](sample.read_text(encoding="utf-8")))
    return path


def written(folder, text, name="game.toml"):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path
