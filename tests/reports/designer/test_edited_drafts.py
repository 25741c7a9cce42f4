"""A verdict is about the ruleset, and says so once the text has moved on."""

from pathlib import Path

from popcheck.spec.drafting.editor import RulesetEditor
from popcheck.spec.drafting.following import guessed_ruleset

TEXT = "Each player has 2 pawns. The track has 12 spaces. You need a 5 to enter a pawn."
COMMAND = "--ruleset a.toml --rulebook a.txt --players 2 --changes 1 --games 50 --jobs 1"


def test_an_edit_makes_the_verdict_provisional_until_the_clause_has_the_new_words(verify):
    draft, path = Path("a.txt"), Path("a.toml")
    draft.write_text(TEXT)
    editor = RulesetEditor(path, guessed_ruleset(draft, path))
    editor.set_unconfirmed([])
    path.write_text(editor.text)
    verify("decide --ruleset a.toml --defaults")
    draft.write_text(TEXT.replace("a 5", "a 4"))

    def headline():
        return " ".join(verify(f"{COMMAND} --decisions decisions.toml").out.split())

    assert "Provisional, since your text differs from the ruleset" in headline()
    path.write_text(editor.text.replace("a 5 to enter", "a 4 to enter"))
    assert "Provisional" not in (told := headline())
    assert "The wording there is as the ruleset recorded it" in told
