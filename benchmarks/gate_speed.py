"""How fast the gate checks a plain-Python position engine, beside a bare loop that checks nothing.

    python benchmarks/gate_speed.py

One run of `verify engine` with the default budget against examples/python_engine.py, timed from
outside. The peer is the same engine on as many requests, made beforehand, whose replies nobody
parses. CPU time is that of all processes, user and system.

Exits with 1 if a whole run, start-up included, is slower than 100,000 cases in 30 seconds.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

from measuring import VERIFY, measure

ENGINE = [sys.executable, str(Path(__file__).parents[1] / "examples" / "python_engine.py")]
TARGET_CASES, TARGET_SECONDS = 100_000, 30


def prepared_requests(cases: int) -> bytes:
    command = [*VERIFY, "vectors", "--ruleset", "pressman", "--players", "3"]
    rows = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    requests = [{"cmd": "outcomes", "position": row["position"], "pop": row["pop"]} for row in rows]
    lines = [{"cmd": "board", **rows[0]["board"]}, *(requests[n % len(rows)] for n in range(cases))]
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def main() -> int:
    gate = measure([*VERIFY, "engine", "--ruleset", "pressman", "--json", "--", *ENGINE])
    cases = json.loads(gate.output)["cases"]
    with TemporaryFile() as requests:
        requests.write(prepared_requests(cases))
        requests.seek(0)
        alone = measure(ENGINE, stdin=requests)
    print("| run | cases | wall s | CPU s | cases a second |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, (wall, cpu, *_) in (("`verify engine`", gate), ("the engine alone", alone)):
        print(f"| {name} | {cases:,} | {wall:.1f} | {cpu:.1f} | {cases / wall:,.0f} |")
    return int(cases < TARGET_CASES or cases / gate.seconds < TARGET_CASES / TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
