"""The liveness argument against exact exploration, over random mixes on small boards.

Each seed gives a board for two to four players, a random mix of every question's readings, up to
two of twelve house rules, and two questions left open: four mixes, which the argument takes
together and decision diagrams one by one. It fails if any verdict contradicts the exact one.

    python benchmarks/liveness_mixes.py [SEEDS [FIRST]]
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "checks" / "explore"))

from mixes import HOUSE_RULES, compare, ruleset_with


def main(seeds=100, first=0):
    with TemporaryDirectory() as folder:
        ruleset = ruleset_with(Path(folder), HOUSE_RULES)
    pairs, wrong = Counter(), []
    for seed in range(first, first + seeds):
        found = compare(ruleset, seed)
        print(f"seed {seed}: {dict(found)}", file=sys.stderr, flush=True)
        pairs += found
        if found["proved", "fails"] or found["refuted", "holds"]:
            wrong.append(seed)
    print(f"{4 * seeds} mixes, three properties each\n")
    print("| by argument | holds | fails |\n| --- | ---: | ---: |")
    for argued in ("proved", "refuted", "undecided"):
        print(f"| {argued} | {pairs[argued, 'holds']} | {pairs[argued, 'fails']} |")
    if wrong:
        sys.exit(f"wrong verdicts for the seeds {wrong}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
