"""How fast the gate checks a plain-Python position engine, beside a bare loop that checks nothing.

    python benchmarks/gate_speed.py

Exits with 1 if a whole run, start-up included, is slower than 100,000 cases in 30 seconds.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

ENGINE = [sys.executable, str(Path(__file__).parents[1] / "examples" / "python_engine.py")]
VERIFY = [sys.executable, "-m", "popcheck.cli"]
TARGET_CASES, TARGET_SECONDS = 100_000, 30


def gate() -> tuple[int, float]:
    command = [*VERIFY, "engine", "--ruleset", "pressman", "--json", "--", *ENGINE]
    started = time.perf_counter()
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return result["cases"], time.perf_counter() - started


def bare_loop(cases: int) -> float:
    """The engine alone: requests that were made beforehand go in, and the replies are not read."""
    command = [*VERIFY, "vectors", "--ruleset", "pressman", "--players", "3"]
    rows = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    requests = [{"cmd": "outcomes", "position": row["position"], "pop": row["pop"]} for row in rows]
    lines = [{"cmd": "board", **rows[0]["board"]}, *(requests[n % len(rows)] for n in range(cases))]
    data = "".join(f"{json.dumps(line)}\n" for line in lines).encode()
    started = time.perf_counter()
    subprocess.run(ENGINE, input=data, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> int:
    cases, seconds = gate()
    for name, taken in (("verify engine", seconds), ("the engine alone", bare_loop(cases))):
        print(f"{name:17} {cases:,} cases in {taken:5.1f} s, {cases / taken:7,.0f} a second")
    return int(cases < TARGET_CASES or cases / seconds < TARGET_CASES / TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
