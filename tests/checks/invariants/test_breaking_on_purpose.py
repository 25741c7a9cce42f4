"""A refuted invariant about pieces comes with the line that excuses it, and its scope says so."""

from pathlib import Path

import pytest
from own_rulesets import TINY, rules, write

EXACT = "exact-home-entry"
SEVEN = {"when": "pop == 6 and not entering", "move_to": "origin + 7"}
BUT = ", but for the moves of the rule seven"
BARE = "--games 200 --jobs 1 --out out"


def advice(run):
    found = run.json["properties"]
    return {name: it["if_meant"] for name, it in found.items() if "if_meant" in it}


def add(advised):
    for table, line in {(it["under"][0], it["line"]) for it in advised.values()}:
        text, head = Path("own.toml").read_text("utf-8"), f"[{table}]\n"
        text += "" if head in text else f"\n{head}"
        Path("own.toml").write_text(text.replace(head, f"{head}{line}\n"), "utf-8")


@pytest.mark.parametrize("check", ["prove", "explore"])
@pytest.mark.parametrize(
    ("text", "table", "broken"),
    [
        (rules(seven=SEVEN, eager={"again": "moved and in_lane(target)"}), "rules.seven", [EXACT]),
        (rules(**{"a 6 is 7": SEVEN}), 'rules."a 6 is 7"', [EXACT]),
        (
            rules(sweep={"send_back": "[p for p in rivals if p.in_lane]", "when": "pop == 1"}),
            "rules.sweep",
            ["piece-conservation", "home-path-exclusivity"],
        ),
        ('questions.overshoot = "bounce"\n', "waive", [EXACT]),
        ('questions.own-landing = "stack"\n', "waive", ["no-own-stacking"]),
    ],
    ids=["seven", "odd name", "two at once", "bouncing", "stacks"],
)
@pytest.mark.mostly_slow
def test_adding_the_suggested_line_ends_the_complaint(check, text, table, broken, verify):
    command = f"{check} {write(text, 3)} {TINY}"
    advised = advice(verify(f"{command} --json"))
    assert list(advised) == broken
    assert all(it["under"] == [table] for it in advised.values())
    assert verify(command).out.count(advised[broken[0]]["line"]) == 1
    add(advised)
    assert verify(command).status == 0


def test_an_older_ruleset_is_told_of_the_format(verify):
    for number, needs in ((2, 3), (3, None)):
        command = f"explore {write(rules(seven=SEVEN), number)} {TINY}"
        assert advice(verify(f"{command} --json"))[EXACT]["needs_format"] == needs
        assert ("verify upgrade" in " ".join(verify(command).out.split())) == bool(needs)


def test_the_line_keeps_what_the_rule_bends_already(verify):
    ruleset = write(rules(seven={**SEVEN, "bends": "no-own-stacking"}), 3)
    line = advice(verify(f"explore {ruleset} {TINY} --json"))[EXACT]["line"]
    assert line == f'bends = ["{EXACT}", "no-own-stacking"]'


def test_no_line_excuses_a_piece_that_leaves_the_board(verify):
    ruleset = write(rules(astray={"when": "pop == 4", "move_to": "origin - 4"}), 3)
    run = verify(f"explore {ruleset} {TINY} --json")
    assert run.json["properties"]["piece-conservation"]["verdict"] == "refuted"
    assert "piece-conservation" not in advice(run)


@pytest.mark.slow
def test_the_reports_give_the_line(verify):
    run = verify(f"{write(rules(seven=SEVEN), 3)} {TINY} {BARE}")
    assert f'bends = "{EXACT}"' in run.out
    for name in ("report.md", "report-details.md", "report.html"):
        assert "bends = " in Path("out", name).read_text("utf-8")


@pytest.mark.parametrize(
    "check",
    [
        "prove",
        "fuzz --examples 4",
        BARE,
        *(f"explore --backend {it}" for it in ("graph", "symbolic", "argument")),
    ],
)
@pytest.mark.mostly_slow
def test_the_scope_of_a_bent_invariant_names_the_rule(check, verify):
    command = f"{check} {write(rules(seven={**SEVEN, 'bends': EXACT}), 3)} {TINY} --json"
    found = verify(command).json["properties"]
    counts = {name: it["scope"].count(BUT) for name, it in found.items() if BUT in it["scope"]}
    assert counts == {EXACT: 1}
    if check == BARE:
        assert all(BUT in file.read_text("utf-8") for file in Path("out").iterdir())
    else:
        assert BUT not in verify(f"{command} --reading seven=off").out
