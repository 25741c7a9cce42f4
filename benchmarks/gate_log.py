"""How the time and memory of `verify log` grow with the log, beside merely parsing it.

    python benchmarks/gate_log.py [--games N ...]

The logs are random four-player games of the pressman model. Ten games are taken as the usual size;
one game shows the fixed cost of starting. Each run is a process of its own, whose CPU time and
peak memory the system reports; on Linux that is never below the memory of this script. The peer is
a process that keeps `json.loads` of every line.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import VERIFY, measure

from popcheck.model import Board
from popcheck.spec import load_ruleset

GAMES = (1, 10, 100, 300)
CHECK = [*VERIFY, "log", "--ruleset", "pressman"]
PARSE = [sys.executable, "-c", "import json, sys; list(map(json.loads, open(sys.argv[1])))"]


def entries(games: int) -> Iterator[dict[str, object]]:
    game, random = load_ruleset("pressman").game(Board(seats=(0, 1, 2, 3))), Random(0)
    for _ in range(games):
        position = game.opening()
        while position.winner is None:
            pop = random.randint(1, 6)
            yield {"position": position.to_json(), "pop": pop}
            position = random.choice(list(game.successors(position, pop)))
        yield {"position": position.to_outcome_json()}


def cost(command: list[str]) -> str:
    """CPU seconds and peak megabytes, as two cells."""
    run = measure(command)
    return f"{run.cpu_seconds:.2f} | {run.megabytes:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, nargs="+", default=GAMES, help="the size of each log")
    sizes = parser.parse_args().games
    print("| games | lines | file MB | `verify log` CPU s | MB | parsing alone CPU s | MB |")
    print("| ---: " * 7 + "|")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "games.jsonl"
        for games in sizes:
            with path.open("w") as file:
                lines = sum(bool(file.write(f"{json.dumps(entry)}\n")) for entry in entries(games))
            costs = " | ".join(cost([*command, str(path)]) for command in (CHECK, PARSE))
            size = path.stat().st_size / 2**20
            print(f"| {games} | {lines:,} | {size:.1f} | {costs} |", flush=True)


if __name__ == "__main__":
    main()
