import pytest

from popcheck.model import InputError
from popcheck.spec import load_ruleset
from popcheck.spec.loader import RULESET_FORMAT
from popcheck.spec.setup import Setup


def load(folder, body, name="mine", extends="fundex"):
    path = folder / f"{name}.toml"
    path.write_text(f'format = {RULESET_FORMAT}\nextends = "{extends}"\n{body}', encoding="utf-8")
    return load_ruleset(path)


def say(ruleset, template):
    return Setup(ruleset, ruleset.board).say(template)


def test_a_question_is_judged_under_the_exact_names(tmp_path):
    ruleset = load(
        tmp_path,
        '[questions.lane-jump]\nkind = "Silence"\nat = ["f16"]\nnatural.Barred = "As in Ludo."',
    )
    judged = ruleset.judgements["lane-jump"]
    assert (judged.kind, judged.at) == ("silence", ("F16",))
    assert (judged.natural, judged.strained) == ({"barred": "As in Ludo."}, {})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('[questions.lane-jump]\nkind = "vague"', "should be 'contradiction'"),
        ('[questions.lane-jump]\nat = ["F99"]', "F99"),
        ('[questions.lane-jump]\nnatural.bared = "x"', "Did you mean 'barred'"),
        ('[questions.lane-jump]\nnatural.barred = "x"\nstrained.barred = "y"', "both natural"),
        ('[questions.lane-jump]\ndefault = "barred"\nkind = "silence"', "for an open question"),
        ('[[notes]]\nat = ["Z1"]\nproblem = "x"', "Z1"),
    ],
)
def test_a_bad_judgement_is_refused_with_its_line(tmp_path, body, message):
    with pytest.raises(InputError, match=rf"line \d+: .*{message}"):
        load(tmp_path, body)


def test_a_note_lapses_with_its_clause(tmp_path):
    parent = load(tmp_path, '[[notes]]\nat = ["F1"]\nproblem = "Odd."', "parent")
    child = load(tmp_path, '[[clauses]]\nid = "F1"\nsays = "New."', extends="parent.toml")
    assert [note.problem for note in parent.notes if note not in child.notes] == ["Odd."]


def test_the_games_own_verb_and_plurals_are_used(tmp_path):
    ruleset = load(tmp_path, '[words]\npop = "roll"\npiece = "ox"\npieces = "oxen"', "parent")
    template = "A pop moves {pieces} {piece}s; who popped keeps popping two pops. A re-pop."
    assert say(ruleset, template) == (
        "A roll moves 4 oxen; who rolled keeps rolling two rolls. A re-pop."
    )
    assert list(ruleset.words) == ["yard", "start", "track", "lane", "space", "piece"]
    child = load(tmp_path, '[words]\npiece = "peg"\npop = "spin"', extends="parent.toml")
    assert say(child, "{piece}s popped, popping") == "pegs spun, spinning"


def test_a_decided_ruleset_remembers_its_text():
    ruleset = load_ruleset("fundex")
    decided = ruleset.decided({"bonus": "face"}).decided({"lane-move": "allowed"})
    assert decided.as_written() == ruleset != decided
