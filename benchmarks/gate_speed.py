"""How long the gate's default runs take, beside another installation of popcheck.

    python benchmarks/gate_speed.py [--release PATH/TO/verify] [--only NAME ...] [--rounds N]

Each run is `verify engine` with no other flag than the ruleset, timed from outside. CPU time and
memory are those of all its processes, the engines included. With --release, that program takes
turns with this one. A machine's speed drifts, so a multiple is the median of each round's own.

Exits with 1 if a run leaves part of the sweep out, needs 500 MB, or takes longer than the release.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import median

from measuring import VERIFY, measure

EXAMPLES = Path(__file__).parents[1] / "examples"
RUNS = {
    "python": ("pressman", sys.executable, EXAMPLES / "python_engine.py"),
    "javascript": ("fundex", "node", EXAMPLES / "js_engine.js"),
    "ludo": ("ludo", sys.executable, EXAMPLES / "ludo_engine.py"),
}
MOST_MEGABYTES = 500


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", help="the `verify` to compare with")
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--rounds", type=int, default=1)
    options, missed = parser.parse_args(), False
    print("| example | popcheck | cases | sweep | wall s | CPU s | MB | multiples: wall, CPU |")
    print("| --- | --- |" + " ---: |" * 6)
    for name in options.only:
        ruleset, *engine = RUNS[name]
        programs = {"this": VERIFY}
        if options.release:
            programs = {"release": ["env", "-u", "PYTHONPATH", options.release], **programs}
        flags = ["engine", "--ruleset", ruleset, "--json", "--", *engine]
        rounds = [
            [measure([*it, *flags]) for it in programs.values()] for _ in range(options.rounds)
        ]
        for program, runs in zip(programs, zip(*rounds, strict=True), strict=True):
            run = sorted(runs)[len(runs) // 2]
            wall, cpu = (
                median(it[at] / first[at] for it, (first, *_) in zip(runs, rounds, strict=True))
                for at in (0, 1)
            )
            result = json.loads(run.output)
            sweep = result["sweep"]
            cells = [
                f"{result['cases']:,}",
                f"{sweep['covered']:,} of {sweep['planned']:,}",
                f"{run.seconds:.1f} | {run.cpu_seconds:.1f} | {run.megabytes:.0f}",
                f"{wall:.2f}, {cpu:.2f}" if options.release else "",
            ]
            print(f"| {name} | {program} | {' | '.join(cells)} |", flush=True)
        missed |= sweep["covered"] + sweep["unproved"] < sweep["planned"]
        missed |= run.megabytes >= MOST_MEGABYTES
        missed |= max(wall, cpu) > 1
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
