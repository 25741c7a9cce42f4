"""What is done to a formula for speed leaves its solutions as they were."""

from itertools import product
from random import Random

import pytest
from broken_rules import Fault, refuting_game, small

from popcheck.checks.checker.symmetry import representatives, symmetric_part
from popcheck.checks.invariants.prove import Prover
from popcheck.checks.solver.case_split import split_by_cases
from popcheck.model.rules import movement
from popcheck.model.terms.program import flatten
from popcheck.model.terms.values import COMPARISONS, all_of, any_of, ite, not_, number

A, B, C = map(number, "abc")
ROTATION = {"a": "b", "b": "c", "c": "a"}
TURNS = [(A, B, C), (B, C, A), (C, A, B)]
ROWS = [dict(zip("abc", it, strict=True)) for it in product((-1, 0, 1, 2), repeat=3)]


def table(program):
    return [program.run(lambda line, row=row: row[line.name]) for row in ROWS]


def can_be_true(given, cases):
    return [True] in table(flatten([all_of(given, any_of(*cases))]))


def a_number(random, unknowns, depth):
    if not depth or random.random() < 0.3:
        return random.choice([*unknowns, *unknowns, -1, 1])
    first, second = (a_number(random, unknowns, depth - 1) for _ in range(2))
    test = a_truth(random, unknowns, depth - 1)
    return random.choice([first + second, first - second, ite(test, -1, second)])


def a_truth(random, unknowns, depth):
    if not depth or random.random() < 0.5:
        compare = random.choice([*COMPARISONS.values()])
        return compare(*(a_number(random, unknowns, depth) for _ in range(2)))
    parts = [a_truth(random, unknowns, depth - 1) for _ in range(2)]
    return random.choice([all_of(*parts), any_of(*parts), not_(parts[0])])


def test_one_case_stands_for_those_that_a_renaming_gives():
    given = all_of(A + B + C == 3, A != B, B != C, A != C)
    assert len(representatives(given, [x < y for x, y, _ in TURNS], ROTATION)) == 1


@pytest.mark.parametrize(
    ("given", "cases", "kept"),
    [
        (A < B, [A == 2, B == 2, C == 2], 3),
        (A - B - C == 0, [A == 2, B == 2, C == 2], 3),
        (True, [A == 2, B == 2, C == 1], 2),
        (True, [A < B, C < B], 2),
        (True, [A + A == 2, B == 2], 2),
    ],
    ids=["an order", "a difference", "a constant", "the sides", "a repeated summand"],
)
def test_a_case_is_kept_if_anything_tells_it_apart(given, cases, kept):
    assert len(representatives(given, cases, ROTATION)) == kept


def test_the_symmetric_part_has_the_conjuncts_whose_every_image_is_there():
    apart = all_of(A != B, all_of(B != C, C != A))
    given = all_of(A <= B, B <= C, apart, any_of(A == 0, B == 0))
    assert table(flatten([symmetric_part(given, ROTATION)])) == table(flatten([apart]))


def test_a_renaming_may_not_merge_unknowns():
    with pytest.raises(ValueError, match="permutation"):
        representatives(True, [A < B, B < B + 1], {"a": "b"})


def test_the_kept_cases_can_be_true_if_any_can():
    seen = set()
    for seed in range(150):
        sides = TURNS[: 1 + seed % 3]
        given = all_of(*(a_truth(Random(seed), it, 1) for it in sides))
        cases = [a_truth(Random(1000 + seed), it, 2) for it in TURNS]
        kept = representatives(given, cases, ROTATION)
        answer = can_be_true(given, cases)
        assert can_be_true(given, kept) == answer, seed
        seen.add((len(kept) == 1, answer))
    assert len(seen) == 4


@pytest.mark.parametrize("played", range(3))
def test_a_bug_for_one_of_the_movers_pieces_is_not_proved_away(played, monkeypatch):
    def barriers(sound, _, move):
        return sound(move) | ({"own-on-track": False} if move.played == played else {})

    Fault("no-own-stacking", movement, "landing_barriers", barriers).install(monkeypatch)
    finding = Prover(small(players=2, pieces=3)).in_force("no-own-stacking")
    # Pieces are sorted, and the foremost has none of its colour to land on.
    assert (
        finding.verdict == "unknown" if played == 2 else refuting_game(finding, "no-own-stacking")
    )


def test_a_comparison_that_is_split_into_cases_has_the_same_value():
    changed = 0
    for seed in range(100):
        program = flatten([a_truth(Random(seed), (A, B, C), 3), a_number(Random(seed), (A, B), 2)])
        split = split_by_cases(program)
        assert table(split) == table(program), seed
        changed += split != program
    assert changed > 30
