import pytest
from support import setup_of

from popcheck.checks.ambiguity.assessment import Effort, assessments_so_far


@pytest.mark.parametrize("house_rules", [(), ("overshoot=bounce",)])
def test_only_the_readings_that_lose_an_invariant_are_blamed(tmp_path, house_rules):
    path = tmp_path / "draft.toml"
    path.write_text(
        'format = 1\nextends = "maedn"\n[questions]\nown-landing = ["illegal", "stack"]\n'
        'lane-move = ["allowed", "frozen"]\nlane-target = ["any", "first"]\n'
    )
    setup = setup_of(path, *house_rules, players=2, track=8, lane=2, pieces=2)
    *_, found = assessments_so_far(setup, Effort(games=50, workers=1))
    assert [d.changes for d in found.dangers if d.kind == "invariant"] == [{"own-landing": "stack"}]
    verdict = found.proofs["exact-home-entry"].finding.verdict
    assert verdict == ("refuted" if house_rules else "proved")
