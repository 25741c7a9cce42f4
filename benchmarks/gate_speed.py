"""How fast the gate checks a plain-Python position engine, beside a bare loop that checks nothing.

    python benchmarks/gate_speed.py

One run of `verify engine` with the default budget against examples/python_engine.py, timed from
outside. The peer is the same engine on as many requests, made beforehand, whose replies nobody
parses. CPU time is that of all processes, user and system.

Exits with 1 if a whole run, start-up included, is slower than 100,000 cases in 30 seconds.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ENGINE = [sys.executable, str(Path(__file__).parents[1] / "examples" / "python_engine.py")]
VERIFY = [sys.executable, "-m", "popcheck.cli"]
TARGET_CASES, TARGET_SECONDS = 100_000, 30


def timed(command: list[str], requests: bytes = b"") -> tuple[bytes, float, float]:
    """A command's output, wall time and CPU time."""
    before, started = os.times(), time.perf_counter()
    output = subprocess.run(command, input=requests, capture_output=True, check=True).stdout
    wall, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system
    return output, wall, cpu - before.children_user - before.children_system


def prepared_requests(cases: int) -> bytes:
    command = [*VERIFY, "vectors", "--ruleset", "pressman", "--players", "3"]
    rows = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    requests = [{"cmd": "outcomes", "position": row["position"], "pop": row["pop"]} for row in rows]
    lines = [{"cmd": "board", **rows[0]["board"]}, *(requests[n % len(rows)] for n in range(cases))]
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def main() -> int:
    output, *gate = timed([*VERIFY, "engine", "--ruleset", "pressman", "--json", "--", *ENGINE])
    cases = json.loads(output)["cases"]
    _, *alone = timed(ENGINE, prepared_requests(cases))
    print("| run | cases | wall s | CPU s | cases a second |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, (wall, cpu) in (("`verify engine`", gate), ("the engine alone", alone)):
        print(f"| {name} | {cases:,} | {wall:.1f} | {cpu:.1f} | {cases / wall:,.0f} |")
    return int(cases < TARGET_CASES or cases / gate[0] < TARGET_CASES / TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
