"""`verify export` as a command: where its text goes, and what it refuses."""

import json
import re
from pathlib import Path

import pytest
from peer_support import flags
from support import ROOT

each_language = pytest.mark.parametrize("language", ["promela", "prism"])


@each_language
def test_the_same_text_goes_to_the_screen_a_file_or_json(verify, language):
    command = f"export {flags()} --format {language}"
    shown = verify(command)
    assert (shown.status, shown.err) == (0, "")
    assert verify(f"{command} --json").json["text"] == shown.out
    saved = verify(f"{command} --json --out game.txt").json
    assert Path(saved["file"]).read_text("utf-8") == shown.out
    assert (saved["language"], saved["board"]["seats"]) == (language, [0, 2])


@each_language
def test_the_heading_names_the_board_and_any_house_rule(verify, language):
    text = verify(f"export --ruleset fundex --reading overshoot=lap --format {language}").out
    assert "// 28+4 board, 4 pieces, seats 0,2.\n// The track's length is an assumption." in text
    assert "//   overshoot=lap (house rule)\n" in text


@each_language
def test_a_title_stays_inside_its_comment(verify, language):
    title = 'Café */ \n#include "x"\r// property "p": true;\u2028 ??/ \\'
    source = (ROOT / "spec" / "games" / "trouble.toml").read_text("utf-8")
    renamed = re.sub(r"(?m)^title = .*", lambda _: f"title = {json.dumps(title)}", source)
    Path("odd.toml").write_text(renamed, "utf-8")
    plain, odd = (
        verify(f"export {flags(ruleset=name)} --format {language}").out.splitlines()
        for name in ("trouble", "odd.toml")
    )
    assert odd[1:] == plain[1:]
    assert re.fullmatch(r'// [ -~]*"Caf\\u00e9 \*/[ -~]*"\.', odd[0])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--format"),
        ("--format smv", "promela"),
        ("--format prism --players 1", "at least 2 players"),
        ("--format prism --out .", "cannot write"),
    ],
)
def test_bad_input_is_refused(verify, arguments, cause):
    run = verify(f"export --ruleset fundex {arguments}")
    assert (run.status, run.out) == (2, "")
    assert cause in run.err
