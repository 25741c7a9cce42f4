"""What a ruleset can add, and how a mistake in it is reported."""

import pickle

import pytest
from saved_files import written
from support import setup_of

from popcheck.checks.solver import idle_rules
from popcheck.model import InputError, Memory
from popcheck.spec import load_ruleset

HEAD = 'format = 3\nextends = "trouble"\n'
SMALL = "--track 8 --lane 2 --pieces 2 --players 2"


def load(folder, text):
    return load_ruleset(written(folder, HEAD + text))


def rule(formula, name="extra", says="So be it."):
    return f'[rules.{name}]\nsays = "{says}"\n{formula}\n'


def words(game, position, pop):
    return [game.word(outcome) for outcome in game.outcomes(position, pop)]


def test_a_rule_is_a_question_that_is_answered_on(tmp_path):
    ruleset = load(tmp_path, rule('again = "pop == 1"'))
    assert (ruleset.answers["extra"].status, ruleset.defaults["extra"]) == ("stated", "on")
    at = "0:y,y,y,y/y,y,y,y"
    assert words(ruleset.game(), at, 1) == [at]
    assert words(ruleset.game(readings={"extra": "off"}), at, 1) == ["1:y,y,y,y/y,y,y,y"]
    assert ruleset.game().explain(at, 1).plays[0].rules == ("lost-pop", "extra")


def test_a_rule_that_lets_a_piece_enter_is_named_for_it(tmp_path):
    game = load(tmp_path, rule('entry_face = "pop == 2"')).game()
    assert "extra" in game.explain(game.opening(), 2).plays[0].rules
    assert "extra" not in game.explain(game.opening(), 6).plays[0].rules


@pytest.mark.parametrize(
    ("formula", "position", "ours"),
    [
        ('replaces = "win"\nwin = "any(p.finished for p in mine)"', "0:y,y,y,27/y,y,y,y", "win"),
        ('send_back = "passed"', "0:y,y,y,14/y,y,y,1", "capture"),
    ],
)
def test_what_a_users_rule_does_is_not_put_down_to_ours(formula, position, ours, tmp_path):
    (play,) = load(tmp_path, rule(formula)).game().explain(position, 2).plays
    assert "extra" in play.rules
    assert ours not in play.rules


def test_a_game_accepts_the_shared_cell_that_a_limit_on_victims_leaves(tmp_path):
    game = load(tmp_path, rule('send_back = "passed"')).game(readings={"stack-capture": "one"})
    (shared,) = game.outcomes("0:y,y,y,14/y,y,1,2", 2)
    assert game.word(game.position(shared)) == "1:y,y,y,16/y,y,y,2"


def test_a_new_reading_joins_those_admitted_and_a_new_question_is_open(tmp_path):
    ruleset = load(
        tmp_path,
        '[questions.entry-face.readings.even]\nsays = "Even."\nentry_face = "pop % 2 == 0"\n'
        '[questions.toll]\nask = "A toll?"\nreadings.no.says = "No."\n'
        'readings.yes = { says = "Yes.", bar = "14 in path" }\n',
    )
    assert ruleset.answers["entry-face"].admits == ("6", "even")
    assert ruleset.answers["toll"].admits == ("no", "yes")
    game = ruleset.game(readings={"entry-face": "even", "toll": "yes"})
    assert game.entry_faces == (2, 4, 6)
    assert words(game, "0:y,y,y,13/y,y,y,y", 2) == ["0:y,y,0,13/y,y,y,y"]


def test_a_counter_is_in_the_position_and_games_with_own_rules_are_values(tmp_path):
    ruleset = load(tmp_path, rule('counter = "pops"\nmost = 2\nnext = "pops + 1"'))
    game = ruleset.game()
    (after,) = game.outcomes("0:y,y,y,y/y,y,y,y+pops=2", 6)
    assert after.to_json() == {"turn": 0, "pieces": [[-1, -1, -1, 0], [-1] * 4], "pops": 2}
    assert isinstance(after.memory, Memory)
    assert game.position(after.to_json()) == game.position(game.word(after)) == after
    assert pickle.loads(pickle.dumps((game, after))) == (game, after)
    assert game != load(tmp_path, rule('again = "true"')).game()
    with pytest.raises(InputError, match='"pops" must be from 0 to 2'):
        game.position("0:y,y,y,y/y,y,y,y+pops=3")


def test_a_rule_can_replace_a_point_and_move_its_victim(tmp_path):
    swap = load(tmp_path, rule('send_to = "around(piece.progress - pop)"')).game()
    assert words(swap, "0:y,y,y,13/y,y,y,1", 2) == ["1:y,y,y,15/y,y,y,27"]
    peace = load(tmp_path, rule('replaces = "capture"')).game()
    (shared,) = peace.outcomes("0:y,y,y,13/y,y,y,1", 2)
    assert peace.word(peace.position(shared)) == "1:y,y,y,15/y,y,y,1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rule('bar = "pop == 4 and orign < 4"'),
         "line 5, column 21: rules.extra.bar: unknown name 'orign'. Did you mean 'origin'"),
        (rule('bar = """\npop == 4\n  and orign < 4"""'), "line 7, column 7: "),
        (rule('bar = "\\u0070op"'), "line 5, column 1 of the expression"),
        (rule('when = "moved"\nbar = true'), "when: 'moved' has no value when bar"),
        (rule('barr = "true"'), "line 5: rules.extra.barr: unknown key. Did you mean 'bar'"),
        (rule('may_stack = "true"'), "unknown key"),
        (rule(""), "says nothing formal"),
        (rule('path = "between(1, 2)"'), "path goes with move_to"),
        (rule('next = "1"'), "next goes with counter"),
        (rule('counter = "pop"\nmost = 1\nnext = 1'), "the name 'pop' is taken"),
        (rule('counter = "n"\nmost = 999\nnext = 1'), "from 1 to 250"),
        (rule('win = "any(rivals)"'), "depends only on the player's own pieces"),
        (rule('bar = "MOD(pop, 2) == 0"'), "Write a % 2"),
        (rule('bar = "=pop > 2"'), "leave out the ="),
        (rule('replaces = ["turn-off"]'), "turn-off stays; give lane_start"),
        (rule('replaces = ["captur"]'), "Did you mean 'capture'"),
        (rule("bar = true", name="Lane_Jump"), "the name 'lane-jump' is taken"),
        ('[questions.toll.readings.yes]\nsays = "Y."', "A new question needs ask"),
        ('[questions.toll]\nask = "?"\nreadings.yes.says = "Y."', "at least two readings"),
        ('[questions.bonus.readings.face]\nsays = "Y."', "bonus has that reading"),
        ('[questions.turn-order.readings.odd]\nsays = "Y."', "settled around the table"),
        ('[claims.c]\nsays = "Y."', "a claim needs position, step or sometimes"),
        ('[claims.c]\nsays = "Y."\nposition = "pop == 1"', "'pop' has no value when position"),
        ('[waive]\nno-stacking = "Fine."', "Did you mean 'no-own-stacking'"),
        ('[waive]\ncan-finish = ""', "cannot be empty"),
        ('[[clauses]]\nid = "A"\nsays = "Y."\nno_rule = true\nstates = ["win"]', "it is about win"),
    ],
    ids=lambda value: value[-30:],
)  # fmt: skip
def test_a_mistake_is_named_with_its_place(text, message, tmp_path):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, text)
    assert message in str(refusal.value)
    assert "game.toml" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rule('lane_start = "track + 2"'), "lane_start = 10"),
        (rule('win = "all(piece.waiting for piece in mine)"'), "rule extra, a player has won"),
        (rule('when = "pop == 2"\nmove_to = "origin + 1"', "a")
         + rule('when = "origin == 3"\nmove_to = "origin + 2"', "b"),
         "the rules a and b send one piece to different places in 0:y,3/y,y on a pop of 2"),
        (rule('when = "pop == 4 and origin > 3"\nmove_to = "origin - 4"')
         + '[questions]\novershoot = ["illegal", "stop-short"]', "with overshoot=stop-short"),
    ],
    ids=lambda value: value[-30:],
)  # fmt: skip
def test_rules_that_leave_the_game_undefined_are_bad_input(text, message, verify, tmp_path):
    run = verify(f"rules {SMALL} --ruleset", written(tmp_path, HEAD + text))
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_two_rules_that_never_meet_or_agree_are_no_contradiction(verify, tmp_path):
    text = rule('when = "pop == 2 and origin > 0"\nmove_to = "origin + 1"', "a")
    text += rule('when = "pop < 3 and origin > 0"\nmove_to = "1 + origin"', "b")
    assert verify(f"rules {SMALL} --ruleset", written(tmp_path, HEAD + text)).status == 0


def test_a_rule_that_can_never_fire_is_reported(verify, tmp_path):
    text = rule('again = "pop == 7"', "never") + rule('again = "pop == 6"', "needless")
    text += rule('again = "pop == 5"', "real")
    run = verify(f"rules {SMALL} --json --ruleset", written(tmp_path, HEAD + text))
    assert [told.split()[2] for told in run.json["idle_rules"]] == ["never", "needless"]
    assert "The rule never can never fire" in run.err
    assert " players, under any admitted readings" in " ".join(run.err.split())


def test_a_rule_that_fires_is_seen_to_without_the_others_in_the_query(monkeypatch, tmp_path):
    text = "".join(rule(f'bar = "pop == 2 and origin == {at}"', f"r{at}") for at in range(6))
    text += rule('bar = "pop == 2 and origin == 0"', "twin")
    sizes, difference = [], idle_rules._difference

    def counting(step, *more):
        sizes.append(sum(it.is_own for it in step.choices.sources if it.formula.hooks))
        return difference(step, *more)

    monkeypatch.setattr(idle_rules, "_difference", counting)
    told = idle_rules.idle_rules(setup_of(written(tmp_path, HEAD + text), players=2))
    assert [it.split()[2] for it in told] == ["r0", "twin"]
    assert sorted(sizes) == [1] * 7 + [7] * 2


CLAUSES = """
[[clauses]]
id = "H1"
says = "Landing on an opponent swaps the two."
states = ["capture"]
[[clauses]]
id = "H2"
says = "Sing before you finish."
[[clauses]]
id = "H3"
says = "For ages five and up."
no_rule = true
"""


def test_every_output_owns_up_to_a_clause_that_is_not_modelled(verify, tmp_path):
    path = written(tmp_path, HEAD + CLAUSES)
    for command in ("prove", "explore", "rules", "moves --pop 1 --position 0:y,y/y,y"):
        out = " ".join(verify(f"{command} {SMALL} --ruleset", path).out.split())
        assert "without this clause, which is not modelled: H2: Sing before you finish." in out
    listed = verify("rules --json --ruleset", path).json
    assert listed["not_modelled"] == ["H2"]
    assert [c["status"] for c in listed["clauses"][-3:]] == ["stated", "not modelled", "no rule"]
    assert "Sing before you finish." in verify("rules --write --ruleset", path).out
    assert '["H2"]' in verify(f"export --format prism {SMALL} --ruleset", path).out
    compared = verify(f"diff {SMALL} --json trouble", path).json
    assert [(it["id"], it["says"]) for it in compared["not_compared"]] == [
        ("H2", "Sing before you finish.")
    ]


def test_strict_fails_on_a_clause_that_is_not_modelled(verify, tmp_path):
    closed = HEAD.replace("trouble", "maedn")
    run = verify("rules --strict --ruleset", written(tmp_path, closed + CLAUSES))
    assert (run.status, "H2" in run.err) == (1, True)
    marked = CLAUSES.replace('finish."', 'finish."\nno_rule = true')
    assert verify("rules --strict --ruleset", written(tmp_path, closed + marked)).status == 0


def test_a_clause_stands_beside_the_formula_that_really_runs(verify, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    lines = verify("rules --formal --ruleset", written(tmp_path, HEAD + CLAUSES)).out.splitlines()
    (row,) = (line for line in lines if line.startswith("H1"))
    assert "swaps the two" in row
    assert "sends it back to its owner's HOME" in row
    assert "send_back = [piece for piece in landed_on if piece.rival]" in row


def test_sentences_do_not_name_a_face_that_only_sometimes_enters(verify, tmp_path):
    text = rule('entry_face = "pop == 2 and not any(piece.on_track for piece in mine)"')
    shown = verify(
        "moves --position 0:y,y,y,3/y,y,y,1 --pop 2 --ruleset", written(tmp_path, HEAD + text)
    ).out
    assert "it needs a 6 to leave" in shown


def test_each_admitted_reading_stands_beside_its_own_formula(verify, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    question = """
        [questions.twos]
        ask = "Does a 2 move?"
        readings.yes = { says = "A 2 moves as usual." }
        readings.no = { says = "A 2 moves nothing.", bar = "pop == 2" }
    """
    path = written(tmp_path, HEAD + question)
    out = " ".join(verify("rules --formal --ruleset", path).out.split())
    assert "twos=yes: A 2 moves as usual. (no formula" in out
    assert "or twos=no: A 2 moves nothing. bar = pop == 2" in out
    assert "or overshoot=" not in out
    assert verify("rules --json --ruleset", path).json["formulas"]["twos"]["also_admitted"] == {
        "no": {"says": "A 2 moves nothing.", "formula": {"bar": "pop == 2"}}
    }


@pytest.mark.parametrize(
    "entry",
    [
        'rules.r{} = {{ says = "So.", bar = "pop == 1" }}',
        'claims.c{} = {{ says = "So.", position = "true" }}',
        'questions.bonus.readings.r{}.says = "So."',
    ],
)
def test_the_limit_on_formulas_is_met_before_the_rest_are_read(entry, tmp_path):
    # Comparing each name with every other would take minutes at this size.
    text = "\n".join(["format = 2", *map(entry.format, range(5000))])
    with pytest.raises(InputError, match="more than the limit of 200 formulas"):
        load_ruleset(written(tmp_path, text))
