"""How long a designer waits for the bare command, as multiples of a release's run on `fundex`.

    python benchmarks/waiting.py [--runs N] [--only TEXT] [--pythons NOW RELEASE]

Both are installed as in commands.py, and take turns. Times are medians of wall time, and memory is
the peak over all of a command's processes. A second table gives runs that meet a time limit, and a
third the time for rulesets with more and more rules of their own. Exits with 1 on a miss.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from commands import MOST_MEGABYTES, install
from measuring import VERIFY, Run, measure

FUNDEX = ("--ruleset", "fundex")
LIMITS = {
    "An empty cache": 0.5,
    "The same, without comparing with the reference": None,
    "The first edits on screen": 0.2,
    "The same command again": 0.2,
    "After deciding on a default": 0.2,
    "After deciding on another reading": 0.2,
    "A blank draft": 2,
}
# The release compares nothing with the reference. Workers inherit this only where they are forked.
WITHOUT_COMPARING = """
from popcheck.checks.conformance import comparison
comparison.check_game = skip = lambda *_: ()
from popcheck.checks.checker import induction, liveness
from popcheck.checks.explore import symbolic
induction.InductionChecker._cross_examine = liveness.LivenessChecker._compare = skip
symbolic.compare_relation = symbolic.samples_of = skip
from popcheck.cli.__main__ import start
start()
"""
LARGEST = "--ruleset fundex --track 198 --corners 6 --die 12 --pieces 8 --lane 12"
MOST_OVERRUN = 3
OWN_RULES = (5, 10, 20, 40)


def until_the_first_edit(command):
    started = time.perf_counter()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--no-cache"], text=True, **streams) as process:
        next(line for line in process.stderr if line.startswith("- "))
        seconds = time.perf_counter() - started
        process.terminate()
        process.communicate()
    return Run(seconds, 0, 0, "", "")


def findings(out):
    """What a quicker run must not lose: the verdicts, the dangers and the games simulated."""
    document = json.loads((out / "report.json").read_text("utf-8"))
    verdicts = {name: it["verdict"] for name, it in document["properties"].items()}
    dangers = sorted(sorted(it["readings"].items()) for it in document["dangers"])
    return verdicts, dangers, document["simulation"]["games"]


def one_round(now, release, folder):
    out, cache = folder / "out", folder / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    fundex = [*now, *FUNDEX, "--out", out]
    runs = [measure([*release, *FUNDEX, "--out", out])]
    expected = findings(out)
    runs.append(measure(fundex, cache=cache))
    if findings(out) != expected:
        sys.exit(f"The release found {expected}, and this {findings(out)}")
    runs.append(measure([now[0], "-c", WITHOUT_COMPARING, *FUNDEX, "--out", out]))
    runs += until_the_first_edit(fundex), measure(fundex, cache=cache)
    for pick in ("bonus=entry", "bonus=face"):
        (decisions := folder / f"{pick}.toml").unlink(missing_ok=True)
        measure([*now, "decide", *FUNDEX, "--decisions", decisions, pick])
        runs.append(measure([*fundex, "--decisions", decisions], cache=cache))
    if not (blank := folder / "blank.toml").exists():
        measure([*now, "init", blank])
    return [*runs, measure([*now, "--ruleset", blank, "--out", out], statuses=(0, 3))]


def waits(now, release, folder, runs):
    rounds = [one_round(now, release, folder) for _ in range(runs)]
    before, *rows = (
        (median(run.seconds for run in it), max(run.megabytes for run in it))
        for it in zip(*rounds, strict=True)
    )
    print("| Work | Seconds | MB | Multiple | Aim |\n| --- |" + " ---: |" * 4)
    print(f"| The release | {before[0]:.1f} | {before[1]:.0f} | 1 | |")
    for (name, most), (seconds, megabytes) in zip(LIMITS.items(), rows, strict=True):
        multiple = seconds / before[0]
        cells = name, f"{seconds:.1f}", round(megabytes) or "", f"{multiple:.2f}", most or ""
        print("|", " | ".join(map(str, cells)), "|")
        yield multiple <= (most or multiple) and megabytes <= MOST_MEGABYTES


def limits(now, folder):
    counters = folder / "counters.toml"
    rules = (
        f'[rules.{it}]\nsays = "Count."\ncounter = "{it}"\nmost = 250\nnext = "{it} + pop"\n'
        f'end_turn = "{it} >= 249"\n'
        for it in ("na", "nb", "nc", "nd")
    )
    counters.write_text('format = 2\nextends = "trouble"\n' + "".join(rules))
    print("\n| Command | The largest board | Four counters up to 250 |\n| --- | ---: | ---: |")
    for words in ("explore --time-limit 1", "explore --time-limit 20", "--deadline 10"):
        out = [] if words.startswith("explore") else ["--out", folder / "out"]
        runs = [
            measure([*now, *words.split(), *game, *out], statuses=(0, 3))
            for game in (LARGEST.split(), ["--ruleset", counters])
        ]
        cells = (f"{run.seconds:.1f} s, {run.megabytes:.0f} MB" for run in runs)
        print(f"| `verify {words}` | {' | '.join(cells)} |", flush=True)
        yield all(run.seconds <= float(words.split()[-1]) + MOST_OVERRUN for run in runs)


def growth(now, folder):
    print("\n| Own rules | CPU seconds of `rules` | Of the bare command |\n| ---: | ---: | ---: |")
    for number in OWN_RULES:
        bars = (f"pop == {n // 20 + 1} and origin == {n % 20}" for n in range(number))
        rules = (f'[rules.r{n}]\nsays = "No."\nbar = "{bar}"\n' for n, bar in enumerate(bars))
        (path := folder / "own.toml").write_text(
            'format = 2\nextends = "trouble"\n' + "".join(rules)
        )
        runs = (
            measure([*now, *words, "--ruleset", path, "--players", "2"], statuses=(0, 1, 3))
            for words in (["rules"], ["--jobs", "1", "--out", folder / "out"])
        )
        print(f"| {number} | {' | '.join(f'{run.cpu_seconds:.1f}' for run in runs)} |", flush=True)
    return ()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--release", default="fda7dc6", help="the commit to compare with")
    parser.add_argument("--pythons", nargs=2, help="two Pythons that already have them installed")
    parser.add_argument("--only", choices=["waits", "limits", "growth"], help="only this table")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder, commits = Path(name), ("HEAD", options.release)
        pythons = options.pythons or [install(it, folder / it) for it in commits]
        now, release = ([python, *VERIFY[1:]] for python in pythons)
        tables = {
            "waits": lambda: waits(now, release, folder, options.runs),
            "limits": lambda: limits(now, folder),
            "growth": lambda: growth(now, folder),
        }
        met = [it for name in tables if options.only in (None, name) for it in tables[name]()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
