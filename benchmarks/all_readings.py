"""Liveness on the full board: each single reading, and then every admitted combination.

`singles` decides the defaults of each bundled game, and each admitted reading of `fundex` and
`pressman` alone, for two, three and four players. It fails if any is not proved or refuted.

`combinations` is one run of `verify explore --players 4 --all-readings` for each of the two games.
Memory is the peak over its processes. It fails below 90% decided, or past five minutes or 2 GB.

    python benchmarks/all_readings.py [singles | combinations] [RULESET ...]
"""

import json
import sys
import time
from collections import Counter

from measuring import VERIFY, measure

from popcheck.checks.explore.argument import decide_liveness
from popcheck.checks.garbage import collect_seldom
from popcheck.checks.results import weakest
from popcheck.spec import load_ruleset
from popcheck.spec.setup import Setup

RULEBOOKS, OTHERS = ("fundex", "pressman"), ("trouble", "maedn", "maedn-schmidt", "ludo")
SECONDS, MEGABYTES, SHARE = 300, 2048, 0.9


def singles(names):
    print(
        "| ruleset | games | proved | refuted | neither | longest, CPU s |\n| --- |" + " ---: |" * 5
    )
    is_met = True
    for name in names or (*RULEBOOKS, *OTHERS):
        ruleset = load_ruleset(name)
        setup, tally, longest = Setup(ruleset, ruleset.board), Counter(), 0
        others = [{q: r} for q, among in setup.choices.items() for r in among[1:]]
        for changes in [{}, *others] if name in RULEBOOKS else [{}]:
            for board in setup.boards:
                started = time.process_time()
                found = decide_liveness(setup.game(board).with_readings(changes), SECONDS)
                longest = max(longest, time.process_time() - started)
                is_decided = {it.verdict for it in found.values()} <= {"proved", "refuted"}
                tally[weakest(found.values()).verdict if is_decided else "neither"] += 1
                if not is_decided:
                    print(
                        f"undecided: {name} {changes} on the {board}", file=sys.stderr, flush=True
                    )
        counts = " | ".join(str(tally[verdict]) for verdict in ("proved", "refuted", "neither"))
        print(f"| {name} | {tally.total()} | {counts} | {longest:.1f} |", flush=True)
        is_met &= not tally["neither"]
    return is_met


def combinations(names):
    print("| ruleset | combinations | proved | refuted | undecided | decided | s | CPU s | MB |")
    print("| --- |" + " ---: |" * 8)
    is_met = True
    for name in names or RULEBOOKS:
        command = ["explore", "--ruleset", name, "--players", "4", "--all-readings", "--json"]
        run = measure([*VERIFY, *command, "--time-limit", str(SECONDS - 15)], statuses=(0, 3))
        found = json.loads(run.output)["all_readings"]
        share = 1 - found["undecided"] / found["combinations"]
        counts = (f"{found[key]:,}" for key in ("combinations", "proved", "refuted", "undecided"))
        spent = f"{run.seconds:.0f} | {run.cpu_seconds:.0f} | {run.megabytes:.0f}"
        print(f"| {name} | {' | '.join(counts)} | {share:.1%} | {spent} |", flush=True)
        is_met &= share >= SHARE and run.seconds <= SECONDS and run.megabytes <= MEGABYTES
    return is_met


if __name__ == "__main__":
    collect_seldom()
    parts = [part for part in (singles, combinations) if part.__name__ in sys.argv[1:]]
    rulesets = [name for name in sys.argv[1:] if name not in ("singles", "combinations")]
    results = [part(rulesets) for part in parts or (singles, combinations)]
    sys.exit(0 if all(results) else "a target was missed")
