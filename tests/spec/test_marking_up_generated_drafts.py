"""Marking up sentences that hold pictures and equations, and the rows of tables."""

from itertools import groupby

import docx
import pytest
from documents import cite, merged_table, paragraph, run, table, word_xml
from generated_drafts import WRITERS
from saved_files import written
from support import setup_of

from popcheck.reports.designer.markup.files import FORMS, marked_up
from popcheck.spec.editing.revisions import Revision
from popcheck.spec.rulebook import match_rulebook, read_rulebook


@pytest.mark.parametrize(
    ("given", "taken"),
    [(".docx", ".docx"), (".md", ".md"), (".txt", ".txt"), *((".html", it) for it in FORMS)],
)
def test_each_struck_sentence_goes_whole_and_the_others_stay(given, taken, tmp_path):
    for seed in range(3):
        check(given, taken, seed, tmp_path)


def match_of(draft):
    return match_rulebook(setup_of("trouble").ruleset, draft, new_headings=True)


def check(given, taken, seed, folder):
    draft = WRITERS[given](seed).write(folder / f"draft{given}")
    match = match_of(draft)
    rules = [it for it in match.in_order if it.number and not it.text.startswith("Noted")]
    new = {it: f"Replaced here {n} times." for n, it in enumerate(rules) if n % 3 == seed % 3}
    changes = {it: Revision(is_struck=True, added=[text]) for it, text in new.items()}
    content, unplaced = marked_up(match, changes, FORMS[taken])
    (out := folder / f"out{taken}").write_bytes(content)
    after = [it.text for it in read_rulebook(out).rules if not it.text.startswith("Noted")]
    copied = [it for it in rules if given != taken and it not in new and "□" in it.text]
    assert [problem.sentence for problem in unplaced] == copied
    expected = []
    for is_table, some in groupby(rules, lambda it: it.kind == "row"):
        # What replaces a row goes below its table.
        expected += sorted(some, key=lambda it: is_table and it in new)
    # A table's last row has no other to show that it is one.
    words = " ".join(new.get(it, it.text) for it in expected)
    assert " ".join(after).replace("|", "").split() == words.replace("|", "").split()


def rewritten(draft, changes, suffix, is_clean=False):
    """The changes are by the sentences' texts."""
    match, out = match_of(draft), draft.with_name(f"out{suffix}")
    changes = {it: changes[it.text] for it in match.in_order if it.text in changes}
    content, problems = marked_up(match, changes, FORMS[suffix], is_clean)
    out.write_bytes(content)
    return out, [*map(str, problems)]


@pytest.mark.parametrize(
    ("suffix", "struck", "left"),
    [
        (".md", ["a | 1", "b | 2"], ""),
        (".md", ["b | 2"], "| a | 1 |\n|---|---|\n\n"),
        (".md", ["a | 1"], "| |  |\n|---|---|\n| b | 2 |\n\n"),
        (".txt", ["b | 2"], "| a | 1 |\n|---|---|\n\n"),
    ],
)
def test_a_struck_row_goes_and_its_new_words_follow_the_table(suffix, struck, left, tmp_path):
    draft = written(tmp_path, "Go.\n\n| a | 1 |\n|---|---|\n| b | 2 |\n\nWin.\n", f"a{suffix}")
    changes = {it: Revision(True, ["New."] * (it == struck[0])) for it in struck}
    out, _ = rewritten(draft, changes, suffix, is_clean=True)
    assert out.read_text() == f"Go.\n\n{left}New.\n\nWin.\n"


@pytest.mark.parametrize(("struck", "left"), [(["a | 1"], [1]), (["a | 1", "b | 2"], [])])
def test_a_struck_row_of_a_word_file_goes(struck, left, tmp_path):
    draft = word_xml(tmp_path / "a.docx", table([["a", "1"], ["b", "2"]]) + paragraph("Win."))
    changes = {it: Revision(True, ["New."] * (it == struck[0])) for it in struck}
    document = docx.Document(rewritten(draft, changes, ".docx", is_clean=True)[0])
    assert [it.text for it in document.paragraphs] == ["New.", "Win."]
    assert [len(it.rows) for it in document.tables] == left


@pytest.mark.parametrize(("row", "count"), [("Four | 2 | 5 | 1", 0), ("Two | 3 | 3 | 1", 1)])
def test_a_row_with_a_merged_cell_is_struck_and_a_loss_is_named(row, count, tmp_path):
    out, problems = rewritten(merged_table(tmp_path / "a.docx"), {row: Revision(True)}, ".docx")
    assert len(read_rulebook(out).rules) == 1
    assert ["may be lost" in it for it in problems] == [True] * count


@pytest.mark.parametrize("suffix", FORMS)
def test_a_footnote_stays_with_its_sentence(suffix, tmp_path):
    if suffix == ".docx":
        body = paragraph(run("Go.") + cite(0) + run(" Win."))
        draft = word_xml(tmp_path / "a.docx", body, ["Or not."])
    else:
        mark, colon = ("[^1]", ":") if suffix == ".md" else ("[1]", "")
        draft = written(tmp_path, f"Go.{mark} Win.\n\n{mark}{colon} Or not.", f"a{suffix}")
    out, _ = rewritten(draft, {"Go.": Revision(added=["New."])}, suffix)
    assert [it.text for it in read_rulebook(out).rules] == ["Go.", "Or not.", "New.", "Win."]


@pytest.mark.parametrize("suffix", FORMS)
def test_a_web_page_keeps_its_numbers_and_tables_and_not_its_banner(suffix, tmp_path):
    page = "We use cookies.<h1>Faces</h1><ol><li>Stop.<li>Swap.</ol><h1>Seats</h1>Sit down."
    page += "<table><tr><td><td>1<td>2<tr><td>Red<td colspan=2>4</table>"
    out, _ = rewritten(written(tmp_path, page, "a.html"), {}, suffix)
    draft = read_rulebook(out)
    assert [it.shown for it in (*draft.outside, *draft.rules)] == [
        *("1. Stop.", "2. Swap.", "Sit down."),
        *("| 1 | 2", "Red | 4 | 4"),
    ]
    assert [it.kind for it in draft.rules[-2:]] == ["row", "row"]


@pytest.mark.parametrize("suffix", FORMS)
def test_a_rule_that_is_added_beside_a_row_stays_out_of_the_table(suffix, tmp_path):
    draft = WRITERS[suffix](0).write(tmp_path / f"draft{suffix}")
    match = match_of(draft)
    rows = [it for it in match.in_order if " | " in it.text]
    content, _ = marked_up(match, {rows[0]: Revision(added=["Sail on."])}, FORMS[suffix])
    draft.write_bytes(content)
    after = [it.text for it in read_rulebook(draft).rules]
    assert "Sail on." in after
    assert [it for it in after if " | " in it] == [it.text for it in rows]
