"""Drafts, and the rulesets that the release in this folder wrote from them. Never edit them."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from popcheck.spec import load_ruleset
from popcheck.spec.drafting.editor import RulesetEditor
from popcheck.spec.drafting.following import follow, match_of
from popcheck.spec.rulebook import match_rulebook

DRAFTS = Path(__file__).with_name("fda7dc6") / "drafts"
FORMS = ["docx", "md", "txt", "pdf"]
MISREAD = {"docx": ["Fly on secretly to the lamp."], "md": ["Never ever fly back."]}
"""The release read a hidden or struck word in these, so they are not what the draft shows."""


@pytest.fixture(autouse=True)
def among_its_files(verify):
    shutil.copytree(DRAFTS, ".", dirs_exist_ok=True)


def matched(form, ruleset=None):
    ruleset = ruleset or load_ruleset(f"moths-{form}.toml")
    return ruleset, match_rulebook(ruleset, Path(f"moths.{form}"))


def reported(ruleset, match):
    return [it.says for it in ruleset.clauses if it.id in match.changed + match.missing]


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert text.count(old) == 1
    Path(name).write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_an_unchanged_draft_is_not_reported_as_changed(form, is_upgraded, verify):
    if is_upgraded:
        assert verify("upgrade", f"moths-{form}.toml").status == 0
    ruleset, match = matched(form)
    assert reported(ruleset, match) == MISREAD.get(form, [])
    assert reported(ruleset, match_of(ruleset, match.path)) == MISREAD.get(form, [])


@pytest.mark.parametrize("form", ["docx", "md"])
def test_equal_cells_stay_in_their_own_rows(form):
    ruleset, match = matched(form)
    rows = [match.sentences[it.id].text for it in ruleset.clauses if it.says == "Miss a turn"]
    assert rows == ["1 | Miss a turn", "5 | Miss a turn"]


@pytest.mark.parametrize("form", FORMS)
def test_a_clause_that_ran_over_a_mark_has_both_its_sentences(form):
    ruleset, match = matched(form)
    for words in ("The youngest pops first.", "Play goes to the left.", "You need an exact pop."):
        holders = [it for it in ruleset.clauses if words in it.says]
        assert holders
        assert all(words in match.sentences[it.id].text for it in holders)


def test_only_what_the_release_never_saw_is_new():
    assert [it.shown for it in matched("docx")[1].uncovered] == [
        "Two | 4 | Youngest",
        "Three | 3 | Youngest",
        "3. A 6 brings a moth out.",
        "4. A 6 earns another pop.",
        "7. Land on a rival to send it home.",
        "8. Never fly back.",
        "On a lamp, move n+1 spaces.",
        "1 | Miss a turn",
        "2 | Swap two moths",
        "5 | Miss a turn",
    ]


def test_cells_and_items_are_found_though_their_clauses_were_reworded():
    ruleset = load_ruleset("moths-docx.toml")
    clauses = [it if "Flying" not in it.section else replace(it, says="") for it in ruleset.clauses]
    _, match = matched("docx", replace(ruleset, clauses=tuple(clauses)))
    assert match == matched("docx")[1]


@pytest.mark.parametrize(
    ("form", "old", "new", "names"),
    [
        ("md", "| 1 | Miss a turn", "| 1 | Miss two turns", {"R21"}),
        ("md", "| 5 | Miss a turn", "| 5 | Never miss a turn", {"R23"}),
        ("md", "| 2 | Swap two moths |\n", "", {"R22"}),
        ("md", "4. A 6 earns", "4. A 5 earns", {"R16"}),
        ("md", "The youngest pops", "The oldest pops", {"R3"}),
        ("md", "an exact pop", "no exact pop", {"R30"}),
        ("md", "take three", "take two", {"R31"}),
        ("txt", "Three      3", "Three      2", {"R3"}),
        ("txt", "5 - Fly back", "6 - Fly back", {"R7"}),
        ("txt", "take three", "take two", {"R16"}),
    ],
)
def test_an_edit_is_reported_and_no_other_clause(form, old, new, names):
    _, before = matched(form)
    edit(f"moths.{form}", old, new)
    _, after = matched(form)
    assert {*after.changed, *after.missing} == {*before.changed, *names}


def test_a_clause_that_is_added_for_a_new_row_leaves_its_cells_their_place():
    path, (ruleset, before) = Path("moths-md.toml"), matched("md")
    editor = RulesetEditor(path, path.read_text("utf-8"))
    for sentence in before.uncovered:
        editor.add_clause(sentence)
    _, after = matched("md", editor.ruleset())
    assert (after.changed, after.missing, after.uncovered) == (before.changed, (), ())
    assert all(after.sentences[it.id] == before.sentences[it.id] for it in ruleset.clauses)


@pytest.mark.parametrize("form", FORMS)
def test_a_review_keeps_an_answer_with_its_sentence_and_then_has_nothing_to_do(form, verify):
    path, draft = Path(f"moths-{form}.toml"), Path(f"moths.{form}")
    assert verify("upgrade", path).status == 0
    editor = RulesetEditor(path, path.read_text("utf-8"))
    (name,) = (it.id for it in editor.before.clauses if it.says.startswith("Land on a rival"))
    # No guess from these words would give this answer.
    editor.record("entry-face", "stated", "2", [name])
    follow(editor := RulesetEditor(path, editor.text), draft)
    ruleset = editor.ruleset()
    match = match_of(ruleset, draft)
    assert ruleset.answers["entry-face"].default == "2"
    assert [it.id for it in ruleset.clauses_on("entry-face")] == [name]
    assert match.sentences[name].text.endswith("Land on a rival to send it home.")
    assert match.changed == match.missing == match.uncovered == ()
    follow(again := RulesetEditor(path, editor.text), draft)
    assert again.text == editor.text
