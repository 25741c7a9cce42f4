"""The compiled simulator against exact values, solved from the model's own outcomes."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import gmres
from support import setup_of

from popcheck.checks.ambiguity.effects import simulate
from popcheck.checks.simulation.runner import Batch, Simulator
from popcheck.model import QUESTIONS, YARD, Board, Game, Readings
from popcheck.model.rules.readings import only

GAMES, SIGMAS = 40_000, 4.5
BASE = Readings()
VARIED = "lane-move entry-face bonus bonus-use obligation lane-target own-landing bonus-piece tries"
CHOICES = only(BASE).replace({question: QUESTIONS[question] for question in VARIED.split()})


def captures(position, after):
    rivals = (p for p in range(len(position.pieces)) if p != position.turn)
    return any(after.pieces[p] != position.pieces[p] for p in rivals)


def at_random(game, position, pop):
    """Each move is as likely as any other, and a coin says whether an optional bonus is taken."""
    moves = {}
    for after in game.successors(position, pop):
        moves.setdefault(after.pieces, []).append(after)
    return [(1 / len(moves) / len(twins), after) for twins in moves.values() for after in twins]


def sensibly(game, position, pop):
    def preference(after):
        before, now = (set(p.pieces[position.turn]) for p in (position, after))
        origin, target = max(before - now, default=YARD), max(now - before, default=YARD)
        finishes = origin < game.lane_start <= target
        return after.winner is not None, captures(position, after), finishes, target == 0, target

    return [(1, max(game.successors(position, pop), key=preference))]


def solve(game, policy, watched):
    """Expected pops, captures and the first player's chance.

    Last comes the chance of a pop on which what is `watched` differs under BASE.
    """
    base, index, chain, gains, parts = Game(game.board, BASE), {game.opening(): 0}, [], [], []
    positions = [game.opening()]
    for row, position in enumerate(positions):
        gain, parted = [1, 0, 0], 0
        for pop in game.board.faces:
            seen = [{o[:2] for _, o in watched(g, position, pop)} for g in (game, base)]
            parted += (seen[0] != seen[1]) / game.board.die
            for share, after in policy(game, position, pop):
                chance = share / game.board.die
                gain[1] += chance * captures(position, after)
                gain[2] += chance * (after.winner == 0)
                if after.winner is None:
                    if after not in index:
                        index[after] = len(positions)
                        positions.append(after)
                    chain.append((chance, row, index[after], seen[0] == seen[1]))
        gains.append(gain)
        parts.append(parted)
    chances, rows, columns, alike = map(np.array, zip(*chain, strict=True))

    def total(weights, rewards):
        steps = sparse.csc_matrix((weights, (rows, columns)), shape=(len(index),) * 2)
        matrix = sparse.identity(len(index), format="csc") - steps
        values, failed = gmres(matrix, np.array(rewards, float), atol=1e-9, restart=100)
        assert not failed
        return values[0]

    return (
        *(total(chances, gain) for gain in zip(*gains, strict=True)),
        total(chances * alike, parts),
    )


@cache
def simulator(board):
    return Simulator(board, CHOICES, BASE, disputes=True)


def assert_near(sample, exact):
    assert abs(sample.mean() - exact) <= SIGMAS * sample.std() / len(sample) ** 0.5 + 5 / len(
        sample
    )


@pytest.mark.parametrize(
    ("policy", "changes"),
    [
        ("random", {}),
        ("sensible", {"lane-move": "frozen", "entry-face": "1", "bonus": "entry"}),
        ("sensible", {"lane-move": "frozen"}),
        ("random", {"bonus-use": "optional", "obligation": "may-pass", "lane-target": "deepest"}),
        ("random", {"own-landing": "bump", "bonus-piece": "entered", "lane-target": "deepest"}),
    ],
)
@pytest.mark.xdist_group("simulator")
@pytest.mark.mostly_slow
def test_two_players_match_the_exact_values(policy, changes):
    game = Game(Board(track=8, lane=2, pieces=2), BASE.replace(changes))
    check(game, policy, with_frequency="bonus-piece" not in changes)


def test_three_players_take_turns_in_order():
    game = Game(Board(track=8, lane=1, pieces=1, seats=(0, 3, 1)), BASE.replace({"tries": "three"}))
    check(game, "random", with_frequency=True)


def test_six_corners_and_a_die_of_twelve():
    board = Board(track=12, lane=2, pieces=1, seats=(0, 1), corners=6, die=12)
    check(Game(board, BASE.replace({"bonus": "entry"})), "random", with_frequency=True)


def check(game, policy, with_frequency):
    rule = {"random": at_random, "sensible": sensibly}[policy]
    pops, captured, first_wins, parts = solve(game, rule, rule)
    [found] = simulator(game.board).play([Batch(game, policy, GAMES)], np.random.default_rng(1))
    assert found.finished.all()
    assert_near(found.pops, pops)
    assert_near(found.captures, captured)
    assert_near(found.first_player_won, first_wins)
    if with_frequency:
        assert_near(found.came_up if policy == "random" else found.disputed > 0, parts)


def test_a_game_that_cannot_be_won_is_counted_as_unfinished():
    setup = setup_of("trouble", "lane-move=frozen", "lane-target=first", players=2)
    for baseline in simulate(setup, 50, seed=0).baselines:
        assert baseline.measures["unfinished"].value == 1
        assert baseline.measures["pops"] is None


@pytest.fixture
def two_questions(tmp_path):
    """One question that changes the pace, and one that cannot come up."""
    path = tmp_path / "two.toml"
    path.write_text(
        'format = 1\nextends = "maedn"\n[questions]\n'
        'obligation = ["must-move", "may-pass"]\nstack-capture = ["all", "block"]\n'
    )
    return path


def test_a_real_change_is_told_from_noise(two_questions):
    found = simulate(setup_of(two_questions, players=2), 500, seed=0)
    assert "pops" in found.changed("obligation")
    assert found.replicates("obligation", "may-pass", "pops")
    assert found.changed("stack-capture") == []
    assert {effect.comes_up.value for effect in found.of("stack-capture")} == {0}
    assert (found.track, found.other_track) == (40, 28)


def test_the_seed_decides_the_result(verify, two_questions):
    command = "simulate --players 2 --games 50 --json --ruleset", two_questions, "--seed"
    first, again, other = (verify(*command, seed).json for seed in (1, 1, 2))
    assert first == again
    assert first["baselines"] != other["baselines"]
    assert {row["policy"] for row in first["baselines"]} == {"random", "sensible"}


def test_the_figures_come_with_their_method(verify, two_questions):
    run = verify("simulate --players 2 --games 60 --seed 5 --figures --ruleset", two_questions)
    assert run.status == 0
    assert "obligation=may-pass, against must-move" in run.out
    assert "Seed 5; 60 games" in run.out


def simulated(tmp_path, body, games=300):
    path = tmp_path / "game.toml"
    path.write_text(f'format = 2\nextends = "maedn"\n[board]\ntrack = 28\n{body}')
    return simulate(setup_of(path, players=2), games, seed=0)


@pytest.fixture(scope="module")
def doubtful(tmp_path_factory):
    return simulated(
        tmp_path_factory.mktemp("doubtful"),
        '[questions]\nentry-priority = "free"\nclear-start = "free"\n'
        'two-player-seats = ["opposite", "adjacent"]\nobligation = ["must-move", "may-pass"]\n'
        'own-landing = ["illegal", "stack"]\nstack-capture = ["all", "block"]\n',
    )


@pytest.mark.xdist_group("simulator")
def test_games_are_spent_until_a_three_point_edge_is_seen_or_ruled_out(doubtful):
    wins = "first_player_wins"
    adjacent = doubtful.headline("two-player-seats", "adjacent").change
    assert adjacent.sign(wins) == 1
    assert adjacent.games > 10 * doubtful.games
    assert doubtful.headline("own-landing", "stack").change.measures[wins].max_magnitude < 0.03


@pytest.mark.xdist_group("simulator")
def test_passing_is_measured_with_a_player_who_has_a_reason_to(doubtful):
    at_random, sensible = (e.change.significant("pops") for e in doubtful.of("obligation"))
    assert 0 < sensible < at_random / 4
    assert doubtful.headline("obligation", "may-pass").disputed.value > 0.5


@pytest.mark.xdist_group("simulator")
def test_a_reading_is_measured_beside_the_one_that_it_needs(doubtful):
    effect = doubtful.headline("stack-capture", "block")
    assert effect.change.beside == {"own-landing": "stack"}
    assert 0.1 < effect.disputed.value < 0.5
    assert 10 < effect.first_dispute < doubtful.baseline_of(effect.change).measures["pops"].value


def test_a_rule_of_the_users_is_played_against_the_game_without_it(tmp_path):
    rule = 'says = "One is enough."\nwin = "any(piece.finished for piece in mine)"'
    effect = simulated(tmp_path, f"[rules.short]\n{rule}", games=50).headline("short", "off")
    assert effect.disputed.value == 1
    assert effect.change.significant("pops") > 50
