"""Decisions, users' own rules, waivers, and whatever was left out or left undecided."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest
from support import setup_of

from popcheck.checks.ambiguity.assessment import Effort, assessments_so_far
from popcheck.checks.ambiguity.dangers import find_dangers
from popcheck.checks.ambiguity.edits import rank_edits
from popcheck.checks.ambiguity.soundness import can_be_stalled
from popcheck.cli import output
from popcheck.model import Game, Position
from popcheck.reports.designer.deciding import next_commands
from popcheck.reports.designer.documents import assessment_json
from popcheck.reports.designer.memo import tell_edits
from popcheck.reports.designer.narration import Picture, tell_position
from popcheck.reports.designer.summary import assessment_view
from popcheck.reports.designer.svg import Gallery, tell_marks
from popcheck.reports.designer.verdict import verdict
from popcheck.spec import Clause, load_ruleset
from popcheck.spec.judgements import Judgement

pytestmark = pytest.mark.xdist_group("fundex")
SMALL = "board = { track = 8, lane = 2, pieces = 2 }\n"


def test_only_the_picks_that_break_the_game_are_blamed(broken):
    assert broken.status == 1
    assert broken.json["picks_to_blame"] == {"lane-move": "frozen", "lane-jump": "barred"}
    assert broken.json["edits"] == []
    assert "any readings" not in broken.details


def test_every_form_says_what_is_left_out_and_that_play_can_last_for_ever(broken):
    for text in (broken.out, broken.text("md"), broken.text("html"), broken.details):
        told = " ".join(text.split())
        assert "Without 1 sentence that is not modelled, the game is broken" in told
        assert "Whistle before you win." in told
        assert "keep passing can make the game last for ever" in told
    assert (broken.json["not_modelled"], broken.json["can_be_stalled"]) == (["H2"], True)


def test_a_clause_stands_beside_what_was_checked_and_a_claim_has_its_verdict(broken):
    memo = broken.text("md")
    assert (
        "swap places.\n  - *Checked as:* Ending a move on an opponent's peg sends it back" in memo
    )
    assert "Nobody has three pegs.\n  - *Note.* This claim is proved." in memo


def test_a_game_that_cannot_be_passed_for_ever_is_not_said_to_be():
    assert not can_be_stalled(load_ruleset("fundex").game(readings={"bonus-use": "optional"}))
    assert can_be_stalled(load_ruleset("fundex").game(readings={"obligation": "may-pass"}))


@pytest.mark.slow
def test_a_users_question_and_rule_are_shown_like_ours_and_a_waiver_fails_nothing(small):
    report = small(
        "--players 2",
        game=f"""format = 2\nextends = "maedn"\n{SMALL}
        waive.no-own-stacking = "Towers are the point."
        rules.lucky = {{ says = "A 3 earns an extra pop.", again = "pop == 3" }}
        questions.own-landing = "stack"
        [questions.twos]
        ask = "Does a 2 move?"
        readings.yes = {{ says = "A 2 moves as usual." }}
        readings.no = {{ says = "A 2 moves nothing.", bar = "pop == 2" }}
        """,
    )
    memo = report.text("md")
    assert (report.status, report.json["properties"]["no-own-stacking"]["verdict"]) == (0, "waived")
    assert "the game works" in memo.lower()
    assert "Towers are the point." in memo
    [edit] = report.json["edits"]
    assert (edit["questions"], edit["print"]) == (["twos"], "A 2 moves as usual.")
    assert "% of 50 simulated games" in edit["at_the_table"]
    assert "A 3 earns an extra pop.\n  - *Note.* If some players ignore this rule" in memo


@pytest.fixture(scope="module")
def unplayable_defaults(tmp_path_factory):
    path = tmp_path_factory.mktemp("defaults") / "game.toml"
    questions = 'lane-move = "frozen"\nlane-jump = ["barred", "allowed"]\ntries = ["one", "three"]'
    path.write_text(f'format = 2\nextends = "maedn"\n{SMALL}[questions]\n{questions}')
    return [*assessments_so_far(setup_of(path, players=2), Effort(games=50, workers=1))][-1]


def test_where_the_defaults_break_the_game_the_first_edit_prints_the_mend(unplayable_defaults):
    first, _ = rank_edits(unplayable_defaults)
    assert first.readings == {"lane-jump": "allowed"}
    assert first.words == "A piece coming into the lane may pass over those already there."


def test_an_edit_with_no_clause_says_where_the_sentence_is_missing(unplayable_defaults, capsys):
    setup = unplayable_defaults.setup
    bare = replace(setup, ruleset=replace(setup.ruleset, clauses=()))
    output.show(assessment_view(replace(unplayable_defaults, setup=bare), None, 80))
    assert "1. Missing sentence: under “Finishing”" in capsys.readouterr().out


def test_a_text_with_no_sentence_confirmed_is_not_said_to_work(unplayable_defaults):
    setup = unplayable_defaults.setup
    fresh = replace(setup, ruleset=replace(setup.ruleset, clauses=(Clause("R1", "Go."),)))
    told = verdict(replace(unplayable_defaults, setup=fresh), [], {}, None)
    assert told.startswith("No sentence is modelled yet, so this is not about your text")


def test_after_a_time_out_the_questions_are_undecided(unplayable_defaults):
    search = find_dangers(unplayable_defaults.setup, timeout=1e-9)
    found = assessment_json(replace(unplayable_defaults, search=search))
    assert {question["harm"] for question in found["ambiguities"]} == {"undecided"}
    assert all("is undecided" in edit["at_the_table"] for edit in found["edits"])


def test_a_drawing_has_six_colours_its_marks_and_a_die_of_twelve():
    setup = setup_of("trouble", players=6, track=36, corners=6, die=12, mark=("safe=2",))
    game: Game = setup.game()
    position = Position(5, ((-1, -1, -1, 2),) * 6)
    gallery = Gallery()
    drawing = gallery.draw(Picture(game, position, "", 12))
    shapes = gallery.definitions()
    for name in ("p0", "p5", "die12"):
        assert f'href="#{name}"' in drawing
        assert f'id="{name}"' in shapes
    assert shapes.count("★") == 6
    assert tell_marks(setup) == "A space with ★ is marked “safe”."
    assert tell_position(setup, game, position).endswith("E has space 26; F has space 32")


def test_the_pages_commands_keep_the_seats_and_are_quoted_for_windows_there(monkeypatch):
    setup = replace(setup_of("fundex"), seats=(0, 1))
    monkeypatch.setattr(sys, "platform", "win32")
    _, check = next_commands(setup, Path("my rules.docx"))[0]
    assert check.endswith('--seats 0,1 --decisions decisions.toml --rulebook "my rules.docx"')


def test_an_edit_quotes_every_sentence_that_it_replaces(unplayable_defaults):
    clauses = tuple(Clause(name, f"{name} says.") for name in ("A", "B"))
    judgements = {"lane-jump": Judgement(kind="two-meanings", at=("A", "B"))}
    setup = unplayable_defaults.setup
    ruleset = replace(setup.ruleset, clauses=clauses, judgements=judgements)
    assessment = replace(unplayable_defaults, setup=replace(setup, ruleset=ruleset))
    first, _ = tell_edits(assessment, rank_edits(assessment), None)
    assert first.action == "Print instead"
    assert [quote.text for quote in first.quotes] == ["A says.", "B says."]
