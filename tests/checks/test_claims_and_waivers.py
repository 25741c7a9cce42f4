"""A ruleset's claims are proved or refuted like the invariants, by every check."""

from pathlib import Path

import pytest
from support import played

SMALL = "--ruleset game.toml --track 8 --lane 2 --pieces 2 --players 2 --json"
CHECKS = ["prove", "explore --backend graph", "explore --backend symbolic", "fuzz --examples 20"]
CLAIMS = {
    "alone": (
        'position = "all(count(standing_on(p.cell)) == 1 for p in mine if p.on_track)"',
        True,
    ),
    "one-victim": ('step = "count(sent_back) <= 1"', True),
    "six-again": ('when = "pop == 6"\nstep = "pops_again or wins"', True),
    "one-out": ('position = "count(piece.on_track for piece in mine) <= 1"', False),
    "peace": ('step = "not capturing"', False),
    "begun": ('position = "not all(piece.waiting for piece in mine)"', False),
}


def write(text):
    Path("game.toml").write_text(f'format = 2\nextends = "trouble"\n{text}', "utf-8")


@pytest.mark.parametrize("check", CHECKS)
def test_true_claims_hold_and_false_ones_are_refuted_with_a_replay(check, verify):
    write("".join(f'[claims.{n}]\nsays = "So."\n{text}\n' for n, (text, _) in CLAIMS.items()))
    run = verify(f"{check} {SMALL}")
    found, best = run.json["properties"], "tested" if "fuzz" in check else "proved"
    assert run.status == 1
    assert {name: found[name]["verdict"] for name in CLAIMS} == {
        name: best if holds else "refuted" for name, (_, holds) in CLAIMS.items()
    }
    game, end = played(found["one-out"]["counterexample"], "game.toml")
    assert max(sum(0 <= at < game.lane_start for at in own) for own in end.pieces) == 2
    assert found["begun"]["counterexample"]["replay"] == []


@pytest.mark.parametrize("check", CHECKS[:3])
def test_a_claim_about_a_counter(check, verify):
    counting = '[rules.c]\nsays = "So."\ncounter = "pops"\nmost = 3\nnext = "pops + 1"\n'
    claims = '[claims.few]\nsays = "So."\nposition = "pops < 2"\n'
    write(counting + claims)
    assert verify(f"{check} {SMALL}").json["properties"]["few"]["verdict"] == "refuted"
    write(f'{counting}end_turn = "pops == 1"\n{claims}')
    assert verify(f"{check} {SMALL}").json["properties"]["few"]["verdict"] == "proved"


@pytest.mark.parametrize("check", CHECKS)
def test_a_waived_property_is_shown_and_fails_nothing(check, verify):
    write('[waive]\nno-own-stacking = "Stacks are the point."\n[questions]\nown-landing = "stack"')
    run = verify(f"{check} {SMALL}")
    waived = run.json["properties"]["no-own-stacking"]
    assert (run.status, waived["verdict"], waived["note"]) == (0, "waived", "Stacks are the point.")


@pytest.mark.parametrize("backend", ["graph", "symbolic", "argument"])
def test_liveness_can_be_waived_too(backend, verify):
    dead = (
        '[questions]\nlane-move = "frozen"\nlane-jump = "barred"\n[waive]\ncan-finish = "Cruel."\n'
    )
    write(dead)
    assert verify(f"explore --backend {backend} {SMALL}").status == 1
    write(f'{dead}no-doomed-player = "Cruel."')
    assert verify(f"explore --backend {backend} {SMALL}").status == 0


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(
    "formula", ['when = "pop == 4"\nmove_to = "origin - 4"', 'send_to = "piece.progress + 20"']
)
@pytest.mark.mostly_slow
def test_a_rule_that_sends_a_piece_off_its_route_is_refuted(check, formula, verify):
    write(f'[rules.astray]\nsays = "So."\n{formula}')
    run = verify(f"{check} {SMALL}")
    found = run.json["properties"]
    assert (run.status, found["piece-conservation"]["verdict"]) == (1, "refuted")
    end = found["piece-conservation"]["counterexample"]["end"]
    assert any(not -1 <= at <= 9 for own in end["pieces"] for at in own)
    assert "proved" not in {finding["verdict"] for finding in found.values()}
    assert verify(f"{check} {SMALL.removesuffix(' --json')}").status == 1


def test_a_claim_that_no_induction_carries_is_never_proved_falsely(verify):
    """Only long games break it: both pieces of a player have to get far."""
    write('[claims.slow]\nsays = "So."\nposition = "sum(p.progress for p in mine) < 15"')
    assert verify(f"prove {SMALL}").json["properties"]["slow"]["verdict"] == "refuted"
