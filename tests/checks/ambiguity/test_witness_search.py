import pytest
from support import played, setup_of

from popcheck.checks.ambiguity import witnesses
from popcheck.checks.ambiguity.equivalence import Difference
from popcheck.checks.ambiguity.questions import examine
from popcheck.checks.results import LimitError
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model.rules.readings import only
from popcheck.reports.designer.documents import witness_json
from popcheck.reports.designer.story import tell_comparisons

SMALL = {"players": 2, "track": 12, "lane": 3, "pieces": 3}


@pytest.fixture
def stacks_cannot_form(tmp_path):
    path = tmp_path / "draft.toml"
    path.write_text('format = 1\nextends = "maedn"\n[questions]\nstack-capture = ["all", "block"]')
    return setup_of(path, **SMALL)


def test_readings_that_part_only_beside_another_name_it():
    setup = setup_of("fundex", **SMALL)
    found = examine(setup, "stack-capture", 60)
    assert {c.differ for c in found.comparisons} == {"beside"}
    assert all(c.beside == ({"own-landing": "stack"},) for c in found.comparisons)
    for witness in found.witnesses:
        game, _ = played(witness_json(setup, witness), "fundex")
        assert game.readings["own-landing"] == "stack"


def test_readings_that_never_part_say_how_that_is_known(stacks_cannot_form):
    found = examine(stacks_cannot_form, "stack-capture", 60)
    assert found.witnesses == ()
    [sentence] = tell_comparisons(found.comparisons)
    assert "never differ: z3 finds no difference under any admitted readings" in sentence


@pytest.mark.parametrize(
    ("question", "pair", "beside", "differs"),
    [
        ("stack-capture", ("all", "block"), {}, False),
        ("stack-capture", ("all", "one"), {}, False),
        ("stack-capture", ("all", "one"), {"own-landing": "stack"}, True),
        # Only a step in which no piece moves tells these apart.
        ("obligation", ("must-move", "may-pass"), {}, True),
        ("repop", ("never", "any-unusable"), {}, True),
        # These need two of the mover's pieces, in either order.
        ("lane-jump", ("allowed", "barred"), {}, True),
        ("finish-priority", ("free", "forced"), {}, True),
    ],
)
def test_the_shortcut_rules_out_only_what_the_solver_does(question, pair, beside, differs):
    setup = setup_of("fundex", **SMALL)
    choices = only(setup.readings.replace(beside)).replace({question: pair})
    difference = Difference(SymbolicStep(setup.boards[0], choices, turn=None), question, pair)
    assert (difference.solver(60).solve() is not None) == differs
    assert difference.is_plainly_impossible(60) != differs


def test_a_solver_that_gives_up_leaves_the_question_unresolved(stacks_cannot_form, monkeypatch):
    def give_up(*_):
        raise LimitError("no answer")

    monkeypatch.setattr(witnesses.Solver, "solve", give_up)
    assert examine(stacks_cannot_form, "stack-capture", 60).is_unresolved


def test_the_earliest_player_gains_from_winning_ties():
    found = examine(setup_of("pressman", players=2), "opening-tie", 60)
    assert list(map(str, found.chances["earliest"][2])) == ["7/12", "5/12"]
    assert list(map(str, found.chances["tied-again"][2])) == ["1/2", "1/2"]
    assert str(found.tie_chances[2]) == "1/6"


def test_a_difference_that_no_game_reaches_is_unknown_and_exits_3(verify, tmp_path, monkeypatch):
    path = tmp_path / "draft.toml"
    path.write_text('format = 1\nextends = "maedn"\n[questions]\nlane-jump = "barred"')
    monkeypatch.setattr(witnesses.Routes, "find", lambda *_, **__: None)
    monkeypatch.setattr(witnesses, "_GAMES", 0)
    run = verify("diff maedn draft.toml --players 2 --track 8 --lane 2 --pieces 2")
    assert run.status == 3
    assert "for lane-jump there is neither a witness nor a proof" in run.err


def test_two_readings_that_part_are_not_taken_to_agree_through_a_third(monkeypatch):
    """That both agree with the third says nothing of positions that the third rules out."""
    setup = setup_of("fundex", **SMALL)
    third, *pair = setup.admitted("own-landing")[:3]
    search = witnesses.WitnessSearch(setup, "own-landing", 60)
    search._settled = {(third, it): witnesses.Comparison((third, it), "never") for it in pair}
    monkeypatch.setattr(search, "_fit_alike", lambda *_: False)
    assert search.compare(*pair).differ == "always"


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ("", ("never", ())),
        ('capture-bonus = ["none", "pop"]', ("beside", ({"capture-bonus": "pop"},))),
    ],
)
def test_a_counter_that_no_step_sets_makes_no_difference(others, expected, tmp_path):
    """If entering earns no extra pop, it does not matter which piece may use that pop."""
    (path := tmp_path / "draft.toml").write_text(
        'format = 3\nextends = "trouble"\n[questions]\nentry-face = 5\nbonus-face = 6\n'
        f'bonus-piece = ["any", "entered"]\n{others}'
    )
    (found,) = examine(setup_of(path, **SMALL), "bonus-piece", 60).comparisons
    assert (found.differ, found.beside) == expected
    assert "a counter that no step can set" in found.how_known


@pytest.mark.parametrize(
    ("keys", "differs"),
    [
        ('bar = "count(piece.progress == origin + 1 for piece in others) > 1"', False),
        ('bar = "origin > 0 and all(piece.progress == origin + 1 for piece in others)"', False),
        ('bar = "origin == 9 and all(0 < piece.progress < 3 for piece in others)"', True),
        ('bar = "pop == 4 and count(piece.rival for piece in passed) == 3"', True),
        ('retry = "all(piece.on_track for piece in mine)"', True),
    ],
)
def test_the_shortcut_keeps_a_rare_difference_in_a_users_question(keys, differs, tmp_path):
    """Pieces of a colour cannot stack in this game, so the first two rules never apply."""
    (path := tmp_path / "own.toml").write_text(
        'format = 3\nextends = "trouble"\n[questions.odd]\nask = "Is it odd?"\n'
        f'readings.no.says = "No."\n[questions.odd.readings.yes]\nsays = "Yes."\n{keys}'
    )
    setup = setup_of(path, **SMALL)
    step = SymbolicStep(setup.boards[0], setup.choices, turn=None)
    difference = Difference(step, "odd", ("no", "yes"))
    assert (difference.solver(60).solve() is not None) == differs
    assert not (differs and difference.is_plainly_impossible(60))
