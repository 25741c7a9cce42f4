"""The bare command speaks of the user's own board, and names the rule that breaks it."""

from pathlib import Path

import pytest

from popcheck.spec import load_ruleset

HEAD = 'format = 3\nextends = "trouble"\nboard = { track = 12, lane = 2, pieces = 2 }\n'
BARE = "--ruleset mine.toml --players 2 --games 50 --jobs 1 --out out"
TOLL = """[rules.toll]
says = "Only a player who has captured may finish."
counter = "kills"
scope = "player"
most = 1
next = "1 if capturing else kills"
bar = "in_lane(target) and kills == 0"
"""


def write(*parts):
    Path("mine.toml").write_text(HEAD + "".join(parts))


def claim(formula, key="position"):
    return f'[claims.mine]\nsays = "It is so."\n{key} = "{formula}"\n'


@pytest.mark.slow
def test_a_rule_that_names_a_cell_is_proved_for_its_own_board(verify):
    write('[rules.leap]\nsays = "3 leads to 9."\nwhen = "reach == 3"\njump_to = "9"\n')
    run = verify(f"{BARE} --json")
    found = run.json["properties"]["exact-home-entry"]
    assert (run.status, found["verdict"]) == (0, "proved")
    assert "12+2 board" in found["scope"]
    assert "it fails on the 8+" in found["note"]
    assert "True of this board, but not of every size" in Path("out/report.md").read_text()
    assert verify("prove --ruleset mine.toml --players 2").status == 1
    assert not verify("decide --ruleset mine.toml --players 2 --defaults --json").json["warnings"]


@pytest.mark.slow
def test_a_fault_on_the_own_board_is_not_put_down_to_another_size(verify):
    write(claim("all(piece.progress != 9 for piece in mine)"))
    found = verify(f"{BARE} --json").json["properties"]["mine"]
    assert (found["verdict"], found["counterexample"]["board"]["track"]) == ("refuted", 12)


@pytest.mark.slow
def test_a_refutation_on_another_size_says_so_where_no_proof_is_found(verify):
    # Both counters stay 0, but no induction on the claim alone shows that.
    copying = '[rules.{0}]\nsays = "Copy."\ncounter = "{0}"\nmost = 1\nnext = "aa"\n'
    fits = "all(piece.progress <= 20 for piece in mine)"
    write(copying.format("aa"), copying.format("bb"), claim(f"bb == 0 and {fits}"))
    told = " ".join(verify(BARE).out.split())
    assert "No fault was found on this board" in told
    assert "Counterexample to mine, after" in told
    assert "and not on yours" in Path("out/report.md").read_text()


@pytest.mark.slow
def test_the_rule_that_breaks_the_game_is_named_and_no_other(verify):
    write(
        '[rules.pit]\nsays = "Nobody leaves 4."\nbar = "origin == 4"\n',
        '[rules.haste]\nsays = "A 3 pops again."\nagain = "pop == 3 and moved"\n',
    )
    found = verify(f"{BARE} --json").json
    assert (found["rules_to_blame"], found["picks_to_blame"]) == (["pit"], {})
    assert "It comes from this:\n\n- Nobody leaves 4." in Path("out/report.md").read_text()


def test_a_claim_that_reads_a_lasting_counter_says_what_a_win_does_to_it(verify):
    never_captured = "kills == 0 or not all(piece.finished for piece in {})"
    write(TOLL, claim(never_captured.format("mine")))
    run = verify("prove --ruleset mine.toml --players 2 --json")
    assert run.json["properties"]["mine"]["scope"].endswith("kills at 0 once the game is won")
    assert "write the claim with `step`" in run.json["doubtful_rules"][0]
    write(TOLL, claim(never_captured.format("mine_after"), "step"))
    run = verify("explore --ruleset mine.toml --players 2 --track 8 --backend symbolic --json")
    assert run.json["properties"]["mine"]["verdict"] == "refuted"


def test_a_trap_under_an_own_win_does_not_speak_of_filling_the_lane(verify):
    write(
        '[rules.far]\nsays = "Reach 30."\nreplaces = ["win"]\n'
        'win = "any(piece.progress == 30 for piece in mine)"\n'
    )
    run = verify("explore --ruleset mine.toml --players 2 --backend argument --json")
    found = run.json["properties"]["no-doomed-player"]
    assert found["counterexample"]["fault"].endswith("can never meet `win`")
    assert "never be filled" not in found["method"]


def test_an_own_win_can_hold_while_a_piece_waits(verify):
    write(
        '[rules.one]\nsays = "One is enough."\nreplaces = ["win"]\n'
        'win = "any(piece.finished for piece in mine)"\n'
    )
    assert verify("rules --ruleset mine.toml --players 2").status == 0
    game = load_ruleset(Path("mine.toml")).game()
    assert [game.is_home(own) for own in ((-1, 12), (13, -1), (-1, 11))] == [True, True, False]


def test_a_step_that_ends_the_game_says_so(verify):
    write(claim("not wins", key="step"))
    run = verify("explore --ruleset mine.toml --players 2 --backend graph --json")
    found = run.json["properties"]["mine"]
    assert found["counterexample"]["fault"].endswith(" has won")
