"""`explore --all-readings`, against an exact search of each combination."""

from itertools import product

import pytest
from explore_support import by_diagrams, refuted
from support import played, setup_of

from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.explore.all_readings import explore_all_readings
from popcheck.checks.explore.argument import by_argument_alone
from popcheck.checks.limits import Clock, Limits
from popcheck.checks.liveness.family import families_in
from popcheck.model import Game
from popcheck.model.properties import LIVENESS

OPEN = {
    "turn-off": ("before-start", "on-start"),
    "lane-jump": ("allowed", "barred"),
    "opponent-on-start": ("capture", "block"),
    "repop": ("never", "any-unusable"),
}
SIZE = {"track": 12, "lane": 3, "pieces": 2}
FLAGS = "--track 12 --lane 3 --pieces 2"


@pytest.fixture
def draft(tmp_path):
    path = tmp_path / "draft.toml"
    answers = "".join(f"{question} = {list(among)}\n" for question, among in OPEN.items())
    path.write_text(f'format = 2\nextends = "maedn"\n[questions]\nlane-move = "frozen"\n{answers}')
    return path


@pytest.mark.slow
def test_each_combination_is_where_an_exact_search_puts_it(draft):
    setup = setup_of(draft, players=2, **SIZE)
    found = explore_all_readings(setup, setup.boards[0], Limits(), workers=1)
    lost = []
    for picks in product(*OPEN.values()):
        readings = setup.readings.replace(dict(zip(OPEN, picks, strict=True)))
        lost.append(refuted(by_diagrams(Game(setup.boards[0], readings)).properties))
        holds_a_set = any(it.readings.items() <= readings.items() for it in found.refuted_sets)
        assert holds_a_set == bool(lost[-1])
    broken = sum(map(bool, lost))
    assert 0 < broken < found.combinations == 16
    assert found.overall == (16 - broken, broken, 0)
    for name in LIVENESS:
        broken = sum(name in names for names in lost)
        assert found.properties[name] == (16 - broken, broken, 0)


def test_the_command_gives_sets_with_games_that_replay(draft, verify):
    run = verify(f"explore --ruleset {draft} {FLAGS} --players 3 --all-readings --json")
    found = run.json["all_readings"]
    assert run.status == 0
    assert found["proved"] + found["refuted"] + found["undecided"] == found["combinations"] == 16
    assert {"lane-jump": "barred"} in [it["readings"] for it in found["refuted_sets"]]
    for it in found["refuted_sets"]:
        game, _ = played(it["properties"]["no-doomed-player"]["counterexample"], draft)
        assert it["readings"].items() <= game.readings.items()


def test_when_time_runs_out_the_rest_is_undecided(draft, verify):
    run = verify(f"explore --ruleset {draft} {FLAGS} --players 2 --all-readings --time-limit 1e-6")
    assert run.status == 3
    assert "0 proved, 0 refuted, 16 undecided" in run.out
    assert "Cut short: the time limit" in run.out


def test_one_colour_alone_is_refused(verify):
    run = verify("explore --ruleset trouble --players 1 --all-readings")
    assert (run.status, "two or more players" in run.err) == (2, True)


def test_the_few_that_the_argument_leaves_are_explored(tmp_path):
    path = tmp_path / "draft.toml"
    path.write_text(
        'format = 2\nextends = "maedn"\n[questions]\ntrack-passing = "all-block"\n'
        'repop = ["never", "any-unusable"]\n'
    )
    setup = setup_of(path, players=2, track=8, lane=2, pieces=2)
    found = explore_all_readings(setup, setup.boards[0], Limits(), workers=1)
    hard = setup.game().with_readings({"repop": "any-unusable"})
    assert by_argument_alone(hard, Clock(60))["can-finish"].verdict == "unknown"
    broken = bool(refuted(by_diagrams(hard).properties))
    assert found.overall == (2 - broken, broken, 0)


@pytest.mark.parametrize(
    ("landing", "parts"), [("illegal stack bump", ["illegal", "bump"]), ("illegal bump", [])]
)
def test_the_combinations_without_stacks_can_be_argued_apart(landing, parts):
    setup = setup_of("maedn", players=2, **SIZE)
    choices = setup.choices.replace({"own-landing": tuple(landing.split())})
    space = ReadingSpace(choices, setup.readings)
    (family,) = families_in(space, setup.boards[0], space.every, Clock(60))
    assert [*family.without_stacks()] == [space.including({"own-landing": it}) for it in parts]
