"""Wall time and memory of the quick commands and the bare command, against their limits.

    python benchmarks/commands.py [--runs N]

Quick commands are run 15 times, beside `pip --help` and an idle Python. The bare command is run
beside itself with one worker. Times are medians. Exits with 1 if a median misses its limit.
"""

import argparse
import sys
from statistics import median
from tempfile import TemporaryDirectory

from measuring import VERIFY, measure

QUICK_RUNS, QUICK_SECONDS, BARE_SECONDS, MOST_MEGABYTES = 15, 0.5, 30, 1024
MOVES = "moves --ruleset pressman --position 0:y,y,0,5/y,y,y,f2 --pop 5"


def row(name, command, runs, limit=None):
    results = [measure(command) for _ in range(runs)]
    times, megabytes = [run.seconds for run in results], max(run.megabytes for run in results)
    digits = 2 if max(times) < 5 else 1
    spread = f"{min(times):.{digits}f} to {max(times):.{digits}f}" if runs > 1 else "one run"
    print(
        f"| `{name}` | {median(times):.{digits}f} | {spread} | {limit or ''} | {megabytes:.0f} |",
        flush=True,
    )
    return not limit or (median(times) <= limit and megabytes <= MOST_MEGABYTES)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each bare command")
    runs = parser.parse_args().runs
    print("| Command | Seconds | Range | Limit | MB |\n| --- |" + " ---: |" * 4)
    met = [
        row("python -c pass", [sys.executable, "-c", "pass"], QUICK_RUNS),
        row("pip --help", [sys.executable, "-m", "pip", "--help"], QUICK_RUNS),
        row("verify --help", [*VERIFY, "--help"], QUICK_RUNS, QUICK_SECONDS),
        row("verify moves", [*VERIFY, *MOVES.split()], QUICK_RUNS, QUICK_SECONDS),
    ]
    with TemporaryDirectory() as folder:
        for flags, count, limit in (
            ("--ruleset fundex", runs, BARE_SECONDS),
            ("--ruleset pressman", runs, BARE_SECONDS),
            ("--ruleset fundex --jobs 1", 1, None),
        ):
            command = [*VERIFY, *flags.split(), "--out", folder]
            met.append(row(f"verify {flags}", command, count, limit))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
