"""Random rulesets and claims, put to the reference's exhaustive search and to every other method.

Seeds are tried in order until RULESETS of them are accepted and small enough to search. It fails
on a false verdict, a wrong count, a disagreement or a crash, or if under 90% are decided.
One seed in four also gets the extras that tests/fuzzing/trial.py names. Ctrl-C ends it
early, with the figures so far.

    python benchmarks/language_fuzzing.py [--rulesets 3000] [--first 0] [--jobs 2] [--only METHOD]
"""

import argparse
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fuzzing.trial import METHODS, run_trial

from popcheck.checks.garbage import collect_seldom

DECIDED = ("proved", "refuted", "pass", "fail")
# The argument is counted once, as the commands use it.
ASIDE = ("argument alone",)
SEEDS_A_WORKER = 100


def one(seed, methods):
    with TemporaryDirectory() as folder:
        return seed, run_trial(seed, Path(folder), methods)


def trials(options):
    """Workers are renewed now and then, since every ruleset stays in their caches."""
    with Pool(options.jobs, collect_seldom, maxtasksperchild=SEEDS_A_WORKER) as pool:
        job = partial(one, methods=options.only or list(METHODS))
        yield from pool.imap(job, range(options.first, options.first + 10 * options.rulesets))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rulesets", type=int, default=3000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only", action="append", choices=METHODS)
    options = parser.parse_args()
    statuses, verdicts, faults = Counter(), Counter(), 0
    with suppress(KeyboardInterrupt):
        for seed, trial in trials(options):
            statuses[trial.status] += 1
            verdicts += trial.verdicts
            faults += len(trial.faults)
            for fault in trial.faults:
                print(f"seed {seed}: {fault}", flush=True)
            if seed % SEEDS_A_WORKER == 0:
                print(f"seed {seed}: {dict(statuses)}", file=sys.stderr, flush=True)
            if statuses["run"] == options.rulesets:
                break
    print(f"\n{dict(statuses)}, {faults} faults\n")
    print("| Method | Proved or passed | Refuted or failed | Undecided |")
    print("| --- | ---: | ---: | ---: |")
    decided = total = 0
    for method in dict.fromkeys(method for method, _ in verdicts):
        good, bad = (sum(verdicts[method, it] for it in DECIDED[n::2]) for n in (0, 1))
        every = sum(n for (name, _), n in verdicts.items() if name == method)
        print(f"| {method} | {good:,} | {bad:,} | {every - good - bad:,} |")
        if method not in ASIDE:
            decided, total = decided + good + bad, total + every
    print(f"\n{decided / total:.1%} of {total:,} verdicts were decided")
    sys.exit(1 if faults or decided < 0.9 * total else 0)


if __name__ == "__main__":
    main()
