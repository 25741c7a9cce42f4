"""cvc5 confirms the obligations that `verify prove --smt2` writes, and rejects false ones."""

from importlib.util import find_spec

import pytest
from broken_rules import FAULTS, small
from support import require

from popcheck.checks.checker.induction import InductionChecker, Lemma, Obligation, failures
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model.properties import BOOKKEEPING, INVARIANTS


def cvc5_says(script):
    require(find_spec("cvc5"), "cvc5")
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer += command.invoke(solver, parser.getSymbolManager())
    return answer.strip()


@pytest.mark.slow
def test_cvc5_confirms_every_file(verify, tmp_path):
    assert verify("prove --ruleset fundex --players 2 --pieces 3 --smt2 out").status == 0
    scripts = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert {name.split(".")[0] for name in scripts} == {*INVARIANTS, "bookkeeping"}
    assert {name: cvc5_says(text) for name, text in scripts.items()} == dict.fromkeys(
        scripts, "unsat"
    )
    excepting = {name.split(".")[0] for name, text in scripts.items() if "; Except with" in text}
    assert excepting == {"no-own-stacking"}


def test_files_of_an_earlier_proof_are_kept_and_named(verify, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "earlier.smt2").write_text("(check-sat)")
    run = verify("prove --ruleset maedn --players 2 --pieces 1 --smt2 out")
    assert run.err.endswith("no part of this proof: earlier.smt2\n")
    assert (tmp_path / "out" / "earlier.smt2").read_text() == "(check-sat)"


def every_obligation(name):
    setup = small(players=2)
    step = SymbolicStep(setup.boards[0], setup.choices, turn=None, any_size=True)
    first = Lemma(BOOKKEEPING)
    found = [*failures(step, [first, Lemma(name)]), *failures(step, [first, Lemma(name, False)])]
    found += (it._replace(part="bookkeeping") for it in failures(step, [first]) if not it.part)
    return {it.part or "induction": Obligation(it.part, it.claim, step, it, ()) for it in found}


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        ("positions", "turns_into_the_next_lane"),
        ("steps", "captures_next_door"),
        ("steps", "turning_in_costs_a_step"),
        ("induction", "lands_on_its_own_colour"),
        ("bookkeeping", "runs_off_the_board"),
    ],
)
def test_each_kind_of_obligation_is_sat_once_a_rule_is_broken(kind, fault, monkeypatch):
    name = FAULTS[fault].invariant
    assert cvc5_says(every_obligation(name)[kind].script()) == "unsat"
    FAULTS[fault].install(monkeypatch)
    assert cvc5_says(every_obligation(name)[kind].script()) == "sat"


def test_the_next_player_obligation_is_sat_when_only_the_movers_view_is_right(monkeypatch):
    FAULTS["opponents_are_seen_in_the_movers_lane"].install(monkeypatch)
    found = every_obligation("home-path-exclusivity")
    assert [cvc5_says(found[kind].script()) for kind in ("induction", "next-player")] == [
        "unsat",
        "sat",
    ]


def test_a_claim_that_survives_every_step_is_not_proved_if_it_fails_at_the_opening(tmp_path):
    formula = "any(p.in_lane for p in mine) or any(p.in_lane for p in rivals)"
    (path := tmp_path / "draft.toml").write_text(
        f'format = 2\nextends = "trouble"\n[claims.in]\nsays = "One is in."\nposition = "{formula}"'
    )
    setup = small(name=path, players=2)
    step = SymbolicStep(setup.boards[0], setup.choices, turn=None, any_size=True)
    lemmas = [Lemma(BOOKKEEPING), Lemma("in")]
    parts = (Obligation(it.part, it.claim, step, it, ()) for it in failures(step, lemmas))
    assert [it.name for it in parts if cvc5_says(it.script()) == "sat"] == ["opening"]
    checker = InductionChecker(setup.boards, setup.choices, setup.readings, any_size=True)
    assert checker.check(lemmas, 60).obligation.name == "in.opening"
