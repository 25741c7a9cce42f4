import re
import textwrap
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_files import RULEBOOK, RULESET, SAVED_AS, resaved, written

from popcheck.model import InputError
from popcheck.model.errors import name_key
from popcheck.spec import Clause, load_ruleset
from popcheck.spec.rulebook import Sentence, match_rulebook
from popcheck.spec.rulebook.sentences import MAX_SENTENCES, split_sentences

SNAILS, TEXT = load_ruleset(RULESET), RULEBOOK.read_text(encoding="utf-8")
HEADINGS = "Getting ready|Crawling|The lettuce patch"
CLEAN = ((), (), [])


def findings(folder, text, ruleset=SNAILS):
    match = match_rulebook(ruleset, written(folder, text, "rules.txt"))
    return match.changed, match.missing, [sentence.text for sentence in match.uncovered]


def test_each_clause_finds_its_sentence():
    match = match_rulebook(SNAILS, RULEBOOK)
    assert list(match.sentences) == [f"S{number}" for number in range(1, 10)]
    assert match.sentences["S3"] == Sentence(
        "Getting ready", 2, "Whoever pops lowest crawls first."
    )
    assert match.sentences["S6"].text.endswith("e.g. at the café, and it goes back under its pot!")
    assert match.changed == match.missing == match.uncovered == ()
    assert [sentence.text[:6] for sentence in match.outside] == ["Snail ", "© 1999", "Keep a"]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_rulebook_reads_the_same_however_it_was_saved(way, tmp_path):
    copy = resaved(RULEBOOK, way, tmp_path)
    assert match_rulebook(SNAILS, copy) == match_rulebook(SNAILS, RULEBOOK)


def test_a_rulebook_reads_the_same_at_any_width(tmp_path):
    for width in (1, *range(8, 90, 3), 10_000):
        wrapped = textwrap.fill(" ".join(TEXT.split()), width, break_long_words=False)
        assert findings(tmp_path, wrapped) == CLEAN, width


RETYPED = {
    "straight quotes": lambda text: re.sub("[\u201c\u201d]", '"', text).replace("\u2019", "'"),
    "capitals": str.upper,
    "lower case": str.lower,
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "ligatures": lambda text: text.replace("fi", "\ufb01").replace("fl", "\ufb02"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "a word broken at a line's end": lambda text: text.replace("flowerpot", "flower-\npot"),
    "full stops on their own lines": lambda text: text.replace(". W", "\n.\nW"),
    "colour codes": lambda text: text.replace("sunwise", "\x1b[1;31msunwise\x1b[0m"),
    "page breaks": lambda text: text.replace("\n\n", "\n\f\n"),
    "Markdown headings": lambda text: re.sub(HEADINGS, r"## \g<0>", text),
    "bold headings": lambda text: re.sub(f"Players:|{HEADINGS}", r"**\g<0>**", text),
    "underlined headings": lambda text: re.sub(HEADINGS, r"\g<0>\n-----", text),
    "numbered headings": lambda text: re.sub(HEADINGS, r"2. \g<0>", text),
    "a numbered list": lambda text: re.sub("Put your|Whoever", r"\n1. \g<0>", text),
    "a plain copyright sign": lambda text: text.replace("©", "(c)"),
    "trailing junk": lambda text: f"{text}\nToaster manual. Crawling Baby Toy manual. 555-0100",
    "sections in another order": lambda text: "\n\n".join(
        text.split("\n\n")[place] for place in (0, 1, 3, 4, 2, 5)
    ),
}


@pytest.mark.parametrize("way", RETYPED)
def test_typography_changes_nothing(way, tmp_path):
    assert findings(tmp_path, RETYPED[way](TEXT)) == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("\u201c3\u201d", "\u201c4\u201d", (("S4",), (), [])),
        ("exact pop", "inexact pop", (("S7",), (), [])),
        ("Snails crawl", "No hiding. Snails crawl", ((), (), ["No hiding."])),
        ("A \u201c3\u201d brings a snail out to your gate.", "", ((), ("S4",), [])),
        (" Then you have won.", "", ((), ("S9",), [])),
        ("first.", "first. Crawling Races are slow.", ((), (), ["Crawling Races are slow."])),
        ("first.", "first. Keep\ncrawling\non.", ((), (), ["Keep crawling on."])),
        ("Then you have won.", "Then you have won. " * 2, ((), (), ["Then you have won."])),
    ],
)
def test_an_edit_is_reported_and_disturbs_no_other_clause(old, new, expected, tmp_path):
    assert TEXT.count(old) == 1
    assert findings(tmp_path, TEXT.replace(old, new)) == expected


def test_a_changed_sentence_is_found_after_an_added_one(tmp_path):
    text = TEXT.replace("Crawling\n", "Crawling\nNo hiding. ").replace("rival", "friend")
    assert findings(tmp_path, text) == (("S6",), (), ["No hiding."])


def ruleset_for(*places):
    clauses = (
        Clause(f"C{index}", "", section, number, text and Sentence("", 0, text).fingerprint)
        for index, (section, number, text) in enumerate(places, 1)
    )
    return replace(SNAILS, clauses=tuple(clauses))


def test_a_sentence_that_is_printed_twice_serves_two_clauses(tmp_path):
    ruleset = ruleset_for(("A", 1, "Go."), ("A", 2, "Go."), ("B", 1, "Go."), ("B", 1, "Go."))
    assert findings(tmp_path, "A: Go. Go. B: Go.", ruleset) == CLEAN
    assert findings(tmp_path, "A: Stay. Go. B: Go.", ruleset) == (("C1",), (), [])


def test_a_clause_with_no_fingerprint_is_matched_by_its_place_alone(tmp_path):
    ruleset = ruleset_for(("", 2, ""), ("", 3, ""), ("", None, ""))
    assert findings(tmp_path, "One. Two.", ruleset) == ((), ("C2",), ["One."])


def test_a_heading_is_plain_text_and_may_be_part_of_another():
    text = "Play (2+)\nOne.\nHow to play?\nTwo.\nPLAY\nThree."
    assert split_sentences(text, ["Play", "How to play?", "Play (2+)", "(.*", "Absent"]) == [
        Sentence("Play (2+)", 1, "One."),
        Sentence("How to play?", 1, "Two."),
        Sentence("Play", 1, "Three."),
    ]


def test_an_empty_or_unrelated_text_is_never_a_clean_match(tmp_path):
    with pytest.raises(InputError, match=r"rules\.txt: there is no text in it"):
        findings(tmp_path, " ...\n")
    _, missing, uncovered = findings(tmp_path, "Pitch the tent. © 2001 Tents.")
    assert (len(missing), len(uncovered)) == (9, 2)


def test_the_limit_on_sentences_is_exact(tmp_path):
    assert len(findings(tmp_path, "Go. " * MAX_SENTENCES)[2]) == MAX_SENTENCES
    with pytest.raises(InputError, match="more than the limit of 5,000 sentences"):
        findings(tmp_path, "Go. " * (MAX_SENTENCES + 1))


@pytest.mark.parametrize("filler", [" ", "\n", "#", ". ", "\n* ", "(c) ", "Getting "])
def test_a_long_run_of_one_thing_is_read_in_one_pass(filler, tmp_path):
    # At this length a pattern that retried the run from each character would not end.
    assert findings(tmp_path, filler * (200_000 // len(filler)) + "\n" + TEXT) == CLEAN


@given(st.lists(st.sampled_from(["go", "Stop", "é", "6", ".", "!", ":", '"', " ", "\n", "Rules"])))
def test_splitting_loses_no_letter_and_invents_none(parts):
    text = "".join(parts)
    sentences = split_sentences(text, ["Rules"])
    before, after = ("".join(s.text for s in sentences if s.section == n) for n in ("", "Rules"))
    letters, *rejoined = (
        name_key(whole).replace("6", "")
        for whole in (text, before + after, f"{before}Rules{after}")
    )
    assert letters in rejoined
