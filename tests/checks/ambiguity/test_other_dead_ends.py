"""Traps that are neither a dead lane nor an endless turn, and sets that rely on a default."""

import pytest
from support import setup_of

from popcheck.checks.ambiguity.dangers import find_dangers, with_safe_mends
from popcheck.checks.explore.argument import decide_liveness
from popcheck.model import Game


def test_a_jam_that_turns_pass_through_is_found_and_never_offered_as_a_mend(tmp_path):
    """At 14, 15 and f2, a 1 is void and every other pop is lost, so the turn still passes."""
    path = tmp_path / "draft.toml"
    path.write_text(
        'format = 1\nextends = "trouble"\n[board]\ntrack = 16\nlane = 3\npieces = 3\n[questions]\n'
        'repop = ["never", "any-blocked", "any-unusable"]\n'
        'opponent-on-start = ["capture", "block"]\n'
        'obligation = "must-move"\nlane-jump = "allowed"\nbonus-use = "compulsory"\n'
    )
    dangers = {danger.kind: danger for danger in find_dangers(setup_of(path, players=2)).dangers}
    assert dangers["deadlock"].changes == {"repop": "any-blocked"}
    assert "can-finish" in dangers["deadlock"].findings
    assert {"repop": "never"} in dangers["endless-turn"].mends
    assert {"repop": "any-blocked"} not in dangers["endless-turn"].mends


def test_a_rule_about_rivals_lanes_is_not_judged_by_one_colour(tmp_path):
    path = tmp_path / "draft.toml"
    path.write_text(
        'format = 2\nextends = "maedn"\n[rules.after-you]\nsays = "A rival goes in first."\n'
        'bar = "on_track(origin) and in_lane(target) and players > 1 '
        'and not any(p.in_lane for p in rivals)"\n'
    )
    search = find_dangers(setup_of(path, players=2, track=8, lane=2, pieces=2))
    assert search.proved == 0
    assert [danger.changes for danger in search.dangers if "can-finish" in danger.findings] == [{}]


@pytest.mark.slow
def test_the_sets_for_fundex_are_minimal_and_their_mends_hold():
    setup = setup_of("fundex", players=2)
    dangers = with_safe_mends(setup, find_dangers(setup).dangers)
    endless = setup.readings.replace(
        {
            "own-landing": "bump",
            "track-passing": "all-block",
            "entry-priority": "forced",
            "repop": "any-unusable",
            "obligation": "may-pass",
            "bonus": "face",
        }
    )
    (held,) = (danger for danger in dangers if danger.readings.items() <= endless.items())
    assert set(held.findings) == {"can-finish", "no-doomed-player", "turn-ends"}
    assert {"obligation": "may-pass"} not in held.mends
    for danger in dangers:
        assert [d for d in dangers if d.readings.items() <= danger.readings.items()] == [danger]
        mended = setup.readings.replace({**danger.changes, **danger.mends[-1]})
        found = decide_liveness(Game(setup.boards[0], mended))
        assert {finding.verdict for finding in found.values()} == {"proved"}
