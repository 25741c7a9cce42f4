"""Each rule has a step in which it fires, and no rule fires that should not."""

import pytest
from shorthand import in_short, staged

from popcheck.model import YARD, Play, Refusal
from popcheck.model.rules.catalogue import catalogue

WAITS = {YARD: "needs-entry-face"}
# The readings, the position, the pop, the rules behind each outcome, and those that bar each piece.
STEPS = [
    ("", "0:-/14", 6, {"0:0/-": "enter capture bonus"}, {}),
    ("", "0:-/-", 2, {"1:-/-": "lost-pop"}, WAITS),
    ("", "0:2,5/-", 3, {"1:2,8/-": "advance"}, WAITS | {2: "own-on-track"}),
    ("", "0:f1,f2/-", 1, {"1:f1,f3/-": "lane-advance"}, WAITS | {28: "own-in-lane"}),
    ("", "0:22,f2,f3,f4/-", 6, {"0:f1,f2,f3,f4/-!": "turn-in win"},
     dict.fromkeys((29, 30, 31), "overshoots")),
    ("entry-bonus=two", "0:27,f2,f3,f4/-+owed=1", 1, {"0:f1,f2,f3,f4/-!": "turn-in win"},
     {29: "own-in-lane", 30: "own-in-lane", 31: "overshoots"}),
    ("overshoot=lap", "0:27/-", 5, {"1:4/-": "advance lap"}, WAITS),
    ("overshoot=bounce", "0:27/-", 5, {"1:f3/-": "turn-in bounce"}, WAITS),
    ("overshoot=bounce", "0:27/-", 4, {"1:f4/-": "turn-in"}, WAITS),
    ("overshoot=stop-short", "0:27/-", 5, {"1:f4/-": "turn-in stop-short"}, WAITS),
    ("overshoot=stop-short", "0:27/-", 4, {"1:f4/-": "turn-in"}, WAITS),
    ("own-landing=bump", "0:22,27/-", 5, {"1:27/-": "advance bump"}, WAITS | {27: "overshoots"}),
    ("own-landing=bump overshoot=bounce", "0:3/-", 1, {"1:4/-": "advance"}, WAITS),
    ("warp=across", "0:2/-", 3, {"1:19/-": "advance warp"}, WAITS),
    ("goal-bonus=pop", "0:27/-", 1, {"0:f1/-": "turn-in goal-bonus"}, WAITS),
    ("mark-bonus=pop", "0:2/-", 2, {"0:4/-": "advance mark-bonus"}, WAITS),
    ("own-landing=stack blockade=pairs", "0:13/2,2", 4, {"1:13/2,2": "lost-pop"},
     WAITS | {13: "blockade"}),
    ("capture-duty=forced", "0:2,12/1", 3, {"1:2,15/-": "advance capture"},
     WAITS | {2: "capture-comes-first"}),
    ("capture-bonus=pop", "0:12/1", 3, {"0:15/-": "advance capture capture-bonus"}, WAITS),
    ("entry-bonus=two", "0:0/-+owed=1", 2, {"0:2/-": "advance owed-pop"}, WAITS),
    ("bonus-use=optional", "0:-/-", 6,
     {"0:0/-": "enter bonus", "1:0/-": "enter bonus-declined"}, {}),
    ("obligation=may-pass", "0:3/-", 2, {"1:3/-": "pass", "1:5/-": "advance"}, WAITS),
    ("tries=three", "0:-/-", 2, {"0:-/-+tries=1": "lost-pop retry"}, WAITS),
    ("third-face=forfeit", "0:6/-+streak=2", 6, {"1:6/-": "forfeit"},
     {YARD: "forfeited", 6: "forfeited"}),
    ("repop=any-blocked", "0:2,5/-", 3, {"0:2,5/-": "repop"},
     WAITS | {2: "own-on-track", 5: "pop-is-void"}),
    ("bonus-piece=entered", "0:0,1,f3,f4/-+entered=1", 2, {"1:1,2,f3,f4/-": "advance"},
     {1: "not-the-entered-piece"} | dict.fromkeys((30, 31), "not-the-entered-piece overshoots")),
    ("lane-move=frozen", "0:f1/-", 1, {"1:f1/-": "lost-pop"}, WAITS | {28: "frozen"}),
    ("track-passing=all-block", "0:13/0", 2, {"1:13/0": "lost-pop"}, WAITS | {13: "cannot-pass"}),
    ("lane-jump=barred", "0:f1,f3/-", 3, {"1:f1,f3/-": "lost-pop"},
     WAITS | {28: "cannot-jump", 30: "overshoots"}),
    ("lane-jump=barred", "0:27,f4/-", 4, {"1:27,f4/-": "lost-pop"},
     WAITS | {27: "own-in-lane", 31: "overshoots"}),
    ("lane-target=first", "0:27/-", 2, {"1:27/-": "lost-pop"}, WAITS | {27: "wrong-lane-cell"}),
    ("opponent-on-start=block", "0:-/14", 6, {"0:-/14": "lost-pop bonus"}, {YARD: "start-is-held"}),
    ("own-landing=stack stack-capture=block", "0:12/1,1", 3, {"1:12/1,1": "lost-pop"},
     WAITS | {12: "stack-blocks"}),
    ("safe-cells=starts", "0:11/0", 3, {"1:11/0": "lost-pop"}, WAITS | {11: "safe-cell"}),
    ("entry-priority=forced", "0:3/-", 6, {"0:0,3/-": "enter bonus"}, {3: "entry-comes-first"}),
    ("clear-start=always", "0:0,9/-", 2, {"1:2,9/-": "advance"}, WAITS | {9: "start-comes-first"}),
    ("finish-priority=forced", "0:3,27/-", 2, {"1:3,f2/-": "turn-in"},
     WAITS | {3: "finish-comes-first"}),
    ("capture-bonus=pop", "0:-/-", 2, {"1:-/-": "lost-pop"}, WAITS),
    ("bonus=face-if-moved", "0:3/-", 2, {"1:5/-": "advance"}, WAITS),
    ("own-landing=bump lane-shape=path-to-goal", "0:f4,f5/-", 1, {"1:f5,f5/-": "lane-advance"},
     WAITS | {32: "overshoots"}),
    ("safe-cells=own-start", "0:5/-/21", 2, {"1:7/-/-": "advance capture"}, WAITS),
    ("track-passing=all-block", "1:-/2/25", 4, {"2:-/2/25": "lost-pop"},
     WAITS | {2: "cannot-pass"}),
    ("lane-target=in-order", "0:27,f1/-", 1, {"1:27,f2/-": "lane-advance"},
     WAITS | {27: "own-in-lane"}),
    ("overshoot=bounce lane-jump=barred", "0:f1,f2/-", 5, {"1:f1,f2/-": "lost-pop"},
     WAITS | {28: "own-in-lane", 29: "own-in-lane"}),
]  # fmt: skip


@pytest.mark.parametrize(("settings", "short", "pop", "plays", "refusals"), STEPS)
def test_exactly_these_rules_fire(settings, short, pop, plays, refusals):
    game, position = staged(settings, short)
    why = game.explain(position, pop)
    assert {in_short(game, play.outcome): " ".join(play.rules) for play in why.plays} == plays
    assert {refusal.origin: " ".join(refusal.rules) for refusal in why.refusals} == refusals
    assert why.rules == set(" ".join([*plays.values(), *refusals.values()]).split())


def test_the_steps_cover_every_rule_in_the_catalogue():
    fired = " ".join(rules for *_, plays, bars in STEPS for rules in (plays | bars).values())
    assert set(fired.split()) == set(catalogue().reasons)


def test_a_play_names_its_move_and_waiting_pieces_are_refused_once():
    game, position = staged("obligation=may-pass", "1:-/3")
    why = game.explain(position, 2)
    assert why.plays == (
        Play(game.position("0:y,y,y,y/y,y,y,3"), None, None, ("pass",)),
        Play(game.position("0:y,y,y,y/y,y,y,5"), 3, 5, ("advance",)),
    )
    assert why.refusals == (Refusal(YARD, ("needs-entry-face",)),)
