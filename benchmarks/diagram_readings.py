"""The full-size two-player game under each core reading: count, verdicts, time and memory.

Each row is one run of `verify explore --players 2 --json` with the default limits, in a process of
its own. Time is that process's user plus system time, start-up included, and memory is its peak
resident size. A refutation is replayed by the model before the command prints it. The script
fails if any row has no count or an unknown verdict. Needs Linux or macOS.

    python benchmarks/diagram_readings.py [RULESET ...]
"""

import json
import sys

from measuring import VERIFY, measure

from popcheck.spec import load_ruleset

CORE_READINGS = {
    "own-landing": ("illegal", "stack", "bump"),
    "opponent-on-start": ("capture", "block"),
    "stack-capture": ("all", "block"),
    "track-passing": ("free", "own-blocks", "all-block"),
    "turn-off": ("before-start", "on-start"),
    "lane-move": ("allowed", "frozen"),
    "lane-jump": ("allowed", "barred"),
    "lane-target": ("any", "deepest"),
    "overshoot": ("illegal", "bounce", "lap"),
    "obligation": ("must-move", "may-pass"),
    "entry-priority": ("free", "forced"),
    "bonus": ("face", "face-if-moved", "entry"),
    "bonus-use": ("compulsory", "optional"),
    "repop": ("never", "own-blocked", "any-unusable"),
}


def variants(ruleset):
    """The defaults, and then each other reading alone."""
    defaults = load_ruleset(ruleset).defaults
    yield []
    for question, readings in CORE_READINGS.items():
        yield from ([f"{question}={r}"] for r in readings if r != defaults[question])
    # Without stacks, how they are captured makes no difference.
    yield ["own-landing=stack", "stack-capture=block"]


def explore(ruleset, readings):
    flags = [f"--reading={reading}" for reading in readings]
    command = [*VERIFY, "explore", "--ruleset", ruleset, *flags, "--players=2", "--json"]
    run = measure(command, statuses=(0, 1, 3))
    return json.loads(run.output), run.cpu_seconds, run.megabytes


def shortfalls(properties):
    for name, finding in properties.items():
        if finding["verdict"] == "refuted":
            yield f"{name} refuted in {len(finding['counterexample']['replay'])} pops"
        elif finding["verdict"] != "proved":
            yield f"{name} {finding['verdict']}"


def main(rulesets):
    print("| ruleset | reading | live states | properties | CPU s | MB |")
    print("| --- | --- | ---: | --- | ---: | ---: |")
    undecided = 0
    for ruleset in rulesets:
        for readings in variants(ruleset):
            document, seconds, megabytes = explore(ruleset, readings)
            properties = document["properties"]
            verdicts = {finding["verdict"] for finding in properties.values()}
            undecided += not document["complete"] or "unknown" in verdicts
            cells = (
                ruleset,
                ", ".join(f"`{reading}`" for reading in readings) or "defaults",
                f"{document['live_states']:,}" if document["complete"] else "not computed",
                "; ".join(shortfalls(properties)) or "all proved",
                f"{seconds:.1f}",
                f"{megabytes:.0f}",
            )
            print(f"| {' | '.join(cells)} |", flush=True)
    return 1 if undecided else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["fundex", "pressman"]))
