import io
import os
import re

import pytest

from popcheck.model.rules.catalogue import catalogue
from popcheck.spec import load_decisions, load_ruleset

SMALL = "--track 12 --lane 2 --pieces 2"


def test_a_blank_ruleset_leaves_every_question_open(verify):
    assert verify("init").status == 0
    # The others are about marked cells, and a blank board has none.
    settled = set(catalogue().questions) - set(load_ruleset("my-game.toml").open_questions)
    assert settled == {"warp", "mark-bonus"}


def test_every_commented_setting_of_a_new_ruleset_works(verify, tmp_path):
    verify("init")
    lines = (tmp_path / "my-game.toml").read_text().splitlines()
    is_setting = [bool(re.fullmatch(r"# ([\w.-]+ = .*|\[\S+\])", line)) for line in lines]
    active = (line[2 * setting :] for line, setting in zip(lines, is_setting, strict=True))
    (tmp_path / "full.toml").write_text("\n".join(active))
    assert verify("rules --strict --ruleset full.toml").status == 0


def test_a_new_ruleset_extends_another_and_keeps_the_flags(verify, tmp_path):
    run = verify(
        "init games/mine.toml --extends On-The-Bubble --track 32 --reading lane_jump=Barred"
    )
    assert run.status == 0
    mine = load_ruleset(tmp_path / "games" / "mine.toml")
    assert (mine.board.track, mine.words["lane"]) == (32, "FINISH")
    assert mine.defaults.differences(load_ruleset("fundex").defaults) == {"lane-jump": "barred"}
    assert "lane-jump" not in mine.open_questions


def test_init_never_overwrites(verify, tmp_path):
    (tmp_path / "my-game.toml").write_text("mine")
    assert verify("init").status == 2
    assert (tmp_path / "my-game.toml").read_text() == "mine"


def decided(name="fundex"):
    return load_decisions("decisions.toml", load_ruleset(name))


def test_decisions_add_up_and_keep_comments(verify, tmp_path):
    path = tmp_path / "decisions.toml"
    verify(f"decide --ruleset fundex {SMALL} bonus=face")
    path.write_text(path.read_text() + "# agreed at the playtest\n")
    verify(f"decide --ruleset fundex {SMALL} turn-off=on-start bonus=entry")
    assert decided() == {"bonus": "entry", "turn-off": "on-start"}
    assert "# agreed at the playtest" in path.read_text()
    assert "was face" in path.read_text()


def test_a_dangerous_decision_is_saved_with_a_warning(verify):
    run = verify(f"decide --ruleset fundex {SMALL} lane-jump=barred own-landing=stack --json")
    assert decided() == {"lane-jump": "barred", "own-landing": "stack"}
    assert "break can-finish" in run.err
    assert "break no-own-stacking" in run.err
    assert "bonus" in run.json["open"]


def test_with_no_picks_it_asks_and_saves_as_it_goes(verify, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("sideways\nAdjacent\nskip\n\n"))
    run = verify(f"decide --ruleset pressman {SMALL}")
    assert "sideways" in run.err
    assert decided("pressman") == {"two-player-seats": "adjacent", "obligation": "must-move"}


def test_strict_passes_once_nothing_is_open(verify):
    assert verify("rules --ruleset pressman").status == 0
    assert verify("rules --ruleset pressman --strict").status == 1
    verify(f"decide --ruleset pressman {SMALL} lane-jump=barred --defaults")
    run = verify(f"rules --ruleset pressman {SMALL} --decisions decisions.toml --strict --write")
    assert (run.status, run.err) == (0, "")
    assert "A piece may not pass over another in HOME." in " ".join(run.out.split())


def test_decisions_for_another_game_are_refused(verify):
    verify(f"decide --ruleset pressman {SMALL} repop=never")
    run = verify(f"decide --ruleset fundex {SMALL} bonus=face")
    assert run.status == 2
    assert decided("pressman") == {"repop": "never"}


@pytest.mark.parametrize(
    "command", [pytest.param("--games 50 --jobs 1", marks=pytest.mark.slow), "prove"]
)
def test_a_decision_that_breaks_the_game_fails_verification(verify, tmp_path, command):
    (tmp_path / "picks.toml").write_text(
        'format = 1\n[decisions]\nown-landing = "stack"\nlane-move = "frozen"\nlane-jump = "barred"'
    )
    run = verify(f"{command} --ruleset maedn --decisions picks.toml --players 2 {SMALL} --json")
    refuted = {name for name, f in run.json["properties"].items() if f["verdict"] == "refuted"}
    liveness = set() if command == "prove" else {"can-finish", "no-doomed-player"}
    assert (run.status, refuted) == (1, {"no-own-stacking"} | liveness)
    if liveness:
        report = (tmp_path / "verify-out" / "maedn" / "report.md").read_text("utf-8")
        assert "The game is broken with your choices" in report
        assert "It comes from this" in report


def test_a_house_rule_and_not_the_text_is_blamed_for_what_it_breaks(verify):
    run = verify(f"prove --ruleset maedn --reading own-landing=stack --players 2 {SMALL}")
    told = " ".join(run.out.split())
    assert "with own-landing=stack as a house rule: broken by every admitted combination" in told
    assert "unknown" not in told


def test_a_parent_on_another_drive_is_named_in_full(verify, tmp_path, monkeypatch):
    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    verify("init parent.toml")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        run = verify("init games/child.toml --extends parent.toml --json")
    assert run.json["extends"] == (tmp_path / "parent.toml").resolve().as_posix()
    assert load_ruleset("games/child.toml").title == "child"
