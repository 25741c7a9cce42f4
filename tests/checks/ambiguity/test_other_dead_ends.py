from support import setup_of

from popcheck.checks.ambiguity.assessment import Effort, Harm, assess


def test_a_jam_that_turns_pass_through_is_found_and_never_offered_as_a_mend(tmp_path):
    """At 14, 15 and f2, a 1 is void and every other pop is lost, so the turn still passes."""
    path = tmp_path / "draft.toml"
    path.write_text(
        'format = 1\nextends = "trouble"\n[board]\ntrack = 16\nlane = 3\npieces = 3\n[questions]\n'
        'repop = ["never", "any-blocked", "any-unusable"]\n'
        'opponent-on-start = ["capture", "block"]\n'
        'obligation = "must-move"\nlane-jump = "allowed"\nbonus-use = "compulsory"\n'
    )
    found = assess(setup_of(path, players=2), Effort(games=200, workers=1))
    dangers = {danger.kind: danger for danger in found.dangers}
    assert dangers["deadlock"].changes == {"repop": "any-blocked"}
    assert "can-finish" in dangers["deadlock"].findings
    assert {"repop": "never"} in dangers["endless-turn"].mends
    assert {"repop": "any-blocked"} not in dangers["endless-turn"].mends
    assert found.concerns[0].harm == Harm.UNFINISHABLE
