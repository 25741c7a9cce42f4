"""Each SAT solver that popcheck may run on gives the same answers."""

from importlib.util import find_spec
from itertools import combinations, product
from random import Random

import pytest
from support import setup_of

from popcheck.checks.explore.argument import by_argument_alone
from popcheck.checks.limits import Clock
from popcheck.checks.solver import sat
from popcheck.checks.solver.sat_engines import CaDiCaL, CryptoMiniSat
from popcheck.model.terms.values import number

ENGINES = [CaDiCaL, *([CryptoMiniSat] if find_spec("pycryptosat") else [])]
each_engine = pytest.mark.parametrize("engine", ENGINES)


def flat(clauses):
    return [literal for clause in clauses for literal in (*clause, 0)]


@each_engine
def test_it_agrees_with_a_truth_table_as_clauses_are_added(engine):
    random, answers = Random(0), set()
    rows = [{n for n, bit in enumerate(bits, 1) if bit} for bits in product((0, 1), repeat=6)]

    def fits(true, clauses):
        return all(any((abs(it) in true) == (it > 0) for it in clause) for clause in clauses)

    for _ in range(20):
        solver, clauses = engine(), [[6, -6]]
        solver.add(flat(clauses))
        for _ in range(25):
            clause, assumed = (
                [random.choice((n, -n)) for n in random.sample(range(1, 7), k)] for k in (3, 1)
            )
            clauses.append(clause)
            solver.add(flat([clause]))
            answer, true = solver.solve(assumed, 10**5)
            assert answer == any(fits(row, [*clauses, assumed]) for row in rows)
            assert not answer or fits(true, [*clauses, assumed])
            answers.add(answer)
    assert answers == {True, False}


@each_engine
def test_a_question_that_is_too_hard_gets_no_answer(engine):
    holes = 14
    pigeons = [range(n * holes + 1, (n + 1) * holes + 1) for n in range(holes + 1)]
    apart = [(-a, -b) for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)]
    solver = engine()
    solver.add(flat([*pigeons, *apart]))
    assert solver.solve([], 100)[0] is None


@each_engine
@pytest.mark.parametrize(("jump", "verdict"), [("allowed", "proved"), ("barred", "refuted")])
def test_the_liveness_argument_runs_on_it(engine, jump, verdict, monkeypatch):
    monkeypatch.setattr(sat, "new_engine", engine)
    monkeypatch.setattr(sat, "_CONFLICTS_OF_AN_EASY_QUESTION", 1)
    game = setup_of("fundex", f"lane-jump={jump}", track=8, lane=2, pieces=2).game()
    assert by_argument_alone(game, Clock(60))["can-finish"].verdict == verdict


@each_engine
def test_a_question_that_is_solved_apart_gets_the_same_answer(engine, monkeypatch):
    monkeypatch.setattr(sat, "new_engine", engine)
    circuit = sat.Circuit()
    for name in "abc":
        circuit.declare(name, range(4))
    a, b, c = map(number, "abc")
    circuit.value(a + b == 2)
    solver = sat.SatSolver(circuit)
    monkeypatch.setattr(solver._shared, "solve", lambda *_: (None, ()))
    assert solver.solve(a + b + c == 8, a < b) == {"a": 2, "b": 3, "c": 3}
    assert solver.solve(a + b + c == 9, a < b) is None


@each_engine
@pytest.mark.parametrize("tried", [(), (0,), (0, 1), (3,), (0, 1, 2, 3)])
def test_cases_to_try_first_neither_add_a_solution_nor_lose_one(engine, tried, monkeypatch):
    monkeypatch.setattr(sat, "new_engine", engine)
    circuit = sat.Circuit()
    for name in "ab":
        circuit.declare(name, range(4))
    a, b = map(number, "ab")
    solver, cases = sat.SatSolver(circuit), [a == it for it in tried]
    assert solver.solve(a + b == 6, cases=cases) == {"a": 3, "b": 3}
    assert solver.solve(a + b == 5, a == b, cases=cases) is None
    assert solver.solve(a + b == 0) == {"a": 0, "b": 0}
