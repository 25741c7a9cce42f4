"""A list's number may be a rule, so an item that gets another has changed."""

import pytest
from saved_files import written

from popcheck.spec.drafting.editor import RulesetEditor
from popcheck.spec.drafting.following import follow, guessed_ruleset, match_of

ENTER, REST, AGAIN = "Enter a moth.", "Rest on a leaf.", "Pop again."
pytestmark = pytest.mark.parametrize("name", ["a.txt", "a.md"])


def draft_of(folder, name, items):
    lines = "".join(f"{number}. {text}\n" for number, text in items.items())
    return written(folder, f"What each pop does:\n\n{lines}", name)


def editor_for(folder, name, items):
    path = folder / "a.toml"
    return RulesetEditor(path, guessed_ruleset(draft_of(folder, name, items), path))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({1: ENTER, 6: AGAIN}, {1: ENTER, 6: AGAIN}, []),
        ({1: ENTER, 6: AGAIN}, {1: ENTER, 5: AGAIN}, [AGAIN]),
        ({1: ENTER, 6: AGAIN}, {1: ENTER, 2: AGAIN}, [AGAIN]),
        ({1: ENTER, 6: AGAIN}, {2: ENTER, 6: AGAIN}, [ENTER]),
        ({1: ENTER, 2: AGAIN}, {1: ENTER, 6: AGAIN}, [AGAIN]),
        ({1: ENTER, 2: AGAIN}, {5: ENTER, 6: AGAIN}, [ENTER, AGAIN]),
        ({1: ENTER, 2: REST, 3: AGAIN}, {1: AGAIN, 2: REST, 3: ENTER}, [ENTER, AGAIN]),
    ],
)
def test_an_item_with_another_number_has_changed(name, before, after, expected, tmp_path):
    ruleset = editor_for(tmp_path, name, before).before
    match = match_of(ruleset, draft_of(tmp_path, name, after))
    assert [it.says[3:] for it in ruleset.clauses if it.id in match.changed] == expected
    assert match.missing == match.uncovered == ()


@pytest.mark.parametrize(
    ("after", "missing", "uncovered"),
    [({1: "Look.", 2: ENTER, 3: REST, 4: AGAIN}, 0, 1), ({1: REST, 2: AGAIN}, 1, 0)],
)
def test_items_that_only_make_way_have_not_changed(name, after, missing, uncovered, tmp_path):
    editor = editor_for(tmp_path, name, {1: ENTER, 2: REST, 3: AGAIN})
    match = match_of(editor.before, draft := draft_of(tmp_path, name, after))
    assert (match.changed, len(match.missing), len(match.uncovered)) == ((), missing, uncovered)
    follow(editor, draft)
    match = match_of(editor.ruleset(), draft)
    assert match.changed == match.missing == match.uncovered == ()
