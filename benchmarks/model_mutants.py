"""Mutants of model/ and of the catalogue's expressions, each put to the verifier itself.

A mutant is one slip (see mutation.py). It first plays recorded steps under every reading and some
mixes, to find a game that it changes. The bare `verify` command then runs on that game, for three
players on a small board, and *notices* the mutant if it fails, or a proof is lost.

If it is not noticed, but a recorded step changed, a plain search of two tiny boards that shares
nothing with the checks judges the new game. It is *another legal game* if that finds no new fault,
and *missed* if it does, which fails this script. A slip in properties.py changes what is asked and
not the game, so it is listed as *a changed statement*.

    python benchmarks/model_mutants.py [SAMPLE [SEED [PATH_PREFIX]]]    # a SAMPLE of 0 runs all
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from mutation import mutants_in

ROOT = Path(__file__).resolve().parents[1]
MARKS = {"safe": [1], "again": [1], "warp": [1]}
FLAGS = "--ruleset maedn --track 16 --lane 3 --pieces 2 --players 3 --games 50 --jobs 1 --json"
FLAGS += "".join(f" --mark {name}={cells[0]}" for name, cells in MARKS.items())
# Some readings say nothing until pieces can stack, or until a pop is free to be used.
COMPANY = ({}, {"own-landing": "stack", "lane-shape": "path-to-goal", "clear-start": "free"})
MIXES, STEPS_A_GAME, SECONDS = 40, 250, 120


def game_of(changes, *size):
    from popcheck.model import Board, Game
    from popcheck.spec import load_ruleset

    return Game(Board(*size, marks=MARKS), load_ruleset("maedn").defaults.replace(changes))


def record():
    """For each reading, steps of random play with their outcomes as JSON."""
    from popcheck.model import QUESTIONS

    singles = [{}, *({q: r} for q, among in QUESTIONS.items() for r in among[1:])]
    recorded, random = [], Random(0)
    mixes = [
        {q: random.choice(among) for q, among in QUESTIONS.items() if random.random() < 0.4}
        for _ in range(MIXES)
    ]
    for changes in [{**company, **single} for company in COMPANY for single in singles] + mixes:
        game, steps = game_of(changes, 16, 3, 2, (0, 1, 2)), []
        position = game.opening()
        while len(steps) < STEPS_A_GAME:
            pop = random.choice(game.board.faces)
            outcomes = sorted(game.successors(position, pop), key=repr)
            steps.append((position, pop, repr(outcomes)))
            position = random.choice(outcomes)
            position = position if position.winner is None else game.opening()
        recorded.append((changes, steps))
    return recorded


def first_change(recorded):
    for changes, steps in recorded:
        with suppress(Exception):
            game = game_of(changes, 16, 3, 2, (0, 1, 2))
            if game.opening() == steps[0][0] and all(
                repr(sorted(game.successors(position, pop), key=repr)) == outcomes
                for position, pop, outcomes in steps
            ):
                continue
        return changes
    return None


def plain_faults(changes):
    """What a search of every position finds wrong, judged on the pieces' progress alone."""
    faults = set()
    for game in (game_of(changes, 8, 2, 2, (0, 2)), game_of(changes, 8, 2, 1, (0, 1, 2))):
        board, seen, before_of, won = game.board, set(game.openings()), {}, []
        waiting, lane = list(seen), game.lane_start
        line = lane + board.lane if game.readings["lane-shape"] == "path-to-goal" else lane

        def square(player, at, board=board, lane=lane):
            return (board.seats[player] * 2 + at) % 8 if 0 <= at < lane else None

        while waiting and len(seen) < 10**5:
            position = waiting.pop()
            mover = position.turn
            for pop in range(1, 7):
                for after in game.successors(position, pop):
                    own = after.pieces[mover]
                    arrived = Counter(own) - Counter(position.pieces[mover])
                    left = Counter(position.pieces[mover]) - Counter(own)
                    checks = {
                        "turn-order": after.turn in (mover, (mover + 1) % len(board.seats)),
                        "earned-win": after.winner == (mover if min(own) >= line else None),
                        "no-own-stacking": all(
                            own.count(at) == 1 for at in own if 0 <= at < lane + 2
                        ),
                        "exact-home-entry": all(at < lane or at - pop in left for at in arrived),
                        "piece-conservation": all(
                            len(has) == len(had)
                            and -1 <= min(has) <= max(has) <= lane + board.lane
                            and all(
                                player == mover
                                or square(player, at)
                                in {square(mover, mine) for mine in own} - {None}
                                for at in Counter(had) - Counter(has)
                            )
                            for player, (had, has) in enumerate(
                                zip(position.pieces, after.pieces, strict=True)
                            )
                        ),
                    }
                    faults |= {name for name, holds in checks.items() if not holds}
                    before_of.setdefault(after, set()).add(position)
                    if after not in seen:
                        seen.add(after)
                        (waiting if after.winner is None else won).append(after)
        hopeful = set(won)
        while won:
            won += (new := before_of.get(won.pop(), set()) - hopeful)
            hopeful |= new
        faults |= set() if hopeful == seen else {"can-finish"}
    return sorted(faults)


class Copy:
    """The package in a folder of its own, where one file at a time can be spoiled."""

    def __init__(self, folder):
        self.folder, self.package = folder, folder / "popcheck"
        for part in ("model", "spec", "checks", "reports", "cli"):
            shutil.copytree(
                ROOT / part, self.package / part, ignore=shutil.ignore_patterns("__pycache__")
            )
        self.environment = {**os.environ, "PYTHONPATH": str(folder)}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self.ask("record")
        self.sound = cache(lambda changes: (self.verdicts(changes), self.ask("judge", changes)))

    def run(self, *arguments):
        """Its JSON, or the way in which it failed."""
        try:
            ran = subprocess.run(
                [sys.executable, *arguments],
                cwd=self.folder,
                env=self.environment,
                capture_output=True,
                timeout=SECONDS,
                check=False,
            )
            return json.loads(ran.stdout)
        except subprocess.TimeoutExpired:
            return "no end"
        except json.JSONDecodeError:
            return "an error"

    def ask(self, job, *arguments):
        return self.run(__file__, "--job", job, *arguments)

    def verdicts(self, changes):
        readings = (f"--reading={q}={r}" for q, r in json.loads(changes).items())
        found = self.run("-m", "popcheck.cli", *FLAGS.split(), *readings)
        is_report = isinstance(found, dict) and "properties" in found
        return (
            {name: it["verdict"] for name, it in found["properties"].items()}
            if is_report
            else "an error"
        )

    def spoiled(self, mutant, work):
        file = self.package / mutant.path
        source = file.read_bytes()
        try:
            self.write(file, mutant.applied_to(source))
            return work()
        finally:
            self.write(file, source)

    @staticmethod
    def write(file, source):
        # Python would take a file of the same size and second for the one that it compiled.
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
        file.write_bytes(source)

    def fate(self, mutant):
        changed = self.spoiled(mutant, lambda: self.ask("compare"))
        changes = json.dumps(changed if isinstance(changed, dict) else {})
        verdicts = self.spoiled(mutant, lambda: self.verdicts(changes))
        usual_verdicts, usual_faults = self.sound(changes)
        assert isinstance(usual_verdicts, dict), f"the verifier fails by itself under {changes}"
        if isinstance(verdicts, str):
            return "noticed: an error"
        proved = {name for name, verdict in verdicts.items() if verdict == "proved"}
        usually_proved = {name for name, verdict in usual_verdicts.items() if verdict == "proved"}
        if usually_proved - proved:
            return "noticed: a proof is lost"
        if changed is None:
            return (
                "a changed statement"
                if mutant.path.endswith("properties.py")
                else "no recorded step changed"
            )
        faults = self.spoiled(mutant, lambda: self.ask("judge", changes))
        # The tiny boards have a few faults of their own.
        new = set(faults) - (usually_proved & set(usual_faults))
        return "missed" if isinstance(faults, str) or new & proved else "another legal game"


def job(name, changes="{}"):
    import popcheck.model

    assert Path(popcheck.model.__file__).is_relative_to(Path.cwd().resolve())
    steps = Path("steps.pickle")
    if name == "record":
        return steps.write_bytes(pickle.dumps(record()))
    if name == "compare":
        return first_change(pickle.loads(steps.read_bytes()))
    return plain_faults(json.loads(changes))


def main(sample="100", seed="0", prefix=""):
    mutants = [mutant for mutant in mutants_in(ROOT) if mutant.path.startswith(prefix)]
    chosen = Random(int(seed)).sample(mutants, min(int(sample) or len(mutants), len(mutants)))
    fates = Counter()
    with TemporaryDirectory() as folder:
        copy = Copy(Path(folder).resolve())
        for mutant in chosen:
            fates[fate := copy.fate(mutant)] += 1
            print(f"{fate}: {mutant}", flush=True)
    print(f"\n{len(chosen)} of {len(mutants):,} mutants (seed {seed})\n")
    print("| fate | mutants |\n| --- | ---: |")
    for fate, count in sorted(fates.items()):
        print(f"| {fate} | {count} |")
    sys.exit(1 if fates["missed"] else 0)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        print(json.dumps(job(*sys.argv[2:])))
    else:
        main(*sys.argv[1:])
