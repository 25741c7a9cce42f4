"""Pops a second of the simulator, beside OpenSpiel's C++ playouts of the same game.

    python benchmarks/simulator.py [--games N]

Both play random `maedn` on one core, timed as CPU time. OpenSpiel plays each game in one call, with
its own C++ random bots, and only that call is timed. Our rate is given with and without the time to
compile the rules. Exits with 1 if ours is the slower.
"""

import argparse
import sys
import time

import numpy as np
import pyspiel

from popcheck.checks.simulation.runner import Batch, Simulator
from popcheck.model.rules.readings import only
from popcheck.spec import load_ruleset
from popcheck.spec.setup import Setup

OUR_GAMES_FOR_EACH_OF_THEIRS = 20


def openspiel(players: int, games: int) -> tuple[float, float]:
    """Pops a game, and pops a second."""
    game = pyspiel.load_game("maedn", {"players": players})
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(players)]
    pops, seconds, chance = 0, 0.0, int(pyspiel.PlayerId.CHANCE)
    for seed in range(games):
        state, started = game.new_initial_state(), time.process_time()
        pyspiel.evaluate_bots(state, bots, seed)
        seconds += time.process_time() - started
        pops += sum(step.player == chance for step in state.full_history())
    return pops / games, pops / seconds


def ours(players: int, games: int) -> tuple[float, float, float]:
    """Pops a game, and pops a second with and without compiling."""
    ruleset = load_ruleset("maedn")
    game, started = Setup(ruleset, ruleset.board, players=players).game(), time.process_time()
    simulator = Simulator(game.board, only(game.readings), game.readings)
    compiled = time.process_time()
    [played] = simulator.play([Batch(game, "random", games)], np.random.default_rng(0))
    pops, ended = int(played.pops.sum()), time.process_time()
    return pops / games, pops / (ended - started), pops / (ended - compiled)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5000, help="games for OpenSpiel")
    games, is_ahead = parser.parse_args().games, True
    print(
        "| Players | Pops a game: ours | OpenSpiel | Million pops a second: ours "
        "| ours, compiling too | OpenSpiel |\n|" + " ---: |" * 6
    )
    for players in (2, 3, 4):
        length, overall, rate = ours(players, games * OUR_GAMES_FOR_EACH_OF_THEIRS)
        their_length, their_rate = openspiel(players, games)
        rates = " | ".join(f"{each / 1e6:.1f}" for each in (rate, overall, their_rate))
        print(f"| {players} | {length:.0f} | {their_length:.0f} | {rates} |")
        is_ahead &= overall > their_rate
    return 0 if is_ahead else 1


if __name__ == "__main__":
    sys.exit(main())
