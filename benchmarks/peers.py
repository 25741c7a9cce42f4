"""`verify explore` beside Spin and Storm, on the two-player `fundex` game at growing sizes.

    python benchmarks/peers.py [--timeout SECONDS] [--boards N]

Each cell is wall time and peak resident memory, in a process of its own: one run of a peer, and the
median of five for popcheck, whose runs are short enough for noise to matter. It counts and decides
all the properties, start-up included. The peers get the file that `verify export` writes, and
writing and compiling it are not charged to them. Spin and Storm's sparse engine only count. Storm's
symbolic engine is timed once it has counted, and again once it has decided the properties. A peer
is stopped at the time-out or at 4 GB, and then skips the larger boards. Counts must agree.
Needs Linux or macOS, spin, cc and stormpy.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import VERIFY, in_megabytes, measure

BOARDS = [(8, 3), (12, 3), (16, 3), (16, 4), (28, 4)]
"""Track, and lane cells, which are as many as the pieces."""
OUR_RUNS = 5
SPIN_FLAGS = ["-O2", "-w", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOBOUNDCHECK", "-DNOCOMP"]
OURS, SPIN, SPARSE = "popcheck", "Spin, count", "Storm sparse, count"
SYMBOLIC, DECIDING = "Storm symbolic, count", "Storm symbolic, properties too"


def cell(run):
    return run.stopped or f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"


def export(flags, language):
    command = [*VERIFY, "export", *flags, "--format", language, "--out", f"game.{language}"]
    subprocess.run(command, check=True, capture_output=True)


def require_count(run, pattern, expected):
    found = re.search(pattern, run.output)
    if (found or not run.stopped) and not (found and int(found[1]) == expected):
        sys.exit(f"expected {expected:,} states, but the peer said:\n{run.output}")


def run_spin(flags, states, timeout):
    export(flags, "promela")
    subprocess.run(["spin", "-DCOUNT_ONLY", "-a", "game.promela"], check=True, capture_output=True)
    subprocess.run(["cc", *SPIN_FLAGS, "-o", "pan", "pan.c"], check=True)
    depth, slots = states // 3 + 10_000, min(states.bit_length() + 2, 26)
    run = measure(
        ["./pan", "-n", f"-m{min(depth, 15_000_000)}", f"-w{slots}"], most_seconds=timeout
    )
    require_count(run, r"(\d+) states, stored", states + 1)
    return {SPIN: run}


def run_storm(engine, flags, states, timeout, threads=1):
    export(flags, "prism")
    megabytes = 2048 if states > 10**7 else 512
    settings = {"engine": engine, "threads": threads, "megabytes": megabytes}
    command = [sys.executable, __file__, "--storm", json.dumps(settings | {"started": time.time()})]
    run = measure(command, most_seconds=timeout)
    require_count(run, r"live (\d+)", states)
    if "False" in run.output:
        sys.exit(f"Storm refutes a property:\n{run.output}")
    counted = run
    if found := re.search(r"after (\S+) s in (\S+) MB", run.output):
        counted = run._replace(seconds=float(found[1]), megabytes=float(found[2]), stopped="")
    return {SPARSE: counted} if engine == "sparse" else {SYMBOLIC: counted, DECIDING: run}


def storm_itself(engine, threads, megabytes, started):
    """The child process."""
    import resource

    import stormpy

    program = stormpy.parse_prism_program("game.prism").substitute_formulas()
    environment = stormpy.Environment()
    sylvan = environment.dd().sylvan()
    sylvan.maximal_memory, sylvan.number_of_threads = megabytes, threads
    if engine == "sparse":
        # Given a property, Storm evaluates only the labels in it.
        model = stormpy.build_model(program, stormpy.parse_property('Pmax=? [ X "live" ]'))
    else:
        model = stormpy.build_symbolic_model(program, environment=environment)

    def states_where(formula):
        claim = stormpy.parse_property(formula, program)
        return stormpy.model_checking(model, claim, environment=environment)

    live, usage = states_where('"live"').count(), resource.getrusage(resource.RUSAGE_SELF)
    print(f"live {live} after {time.time() - started} s in {in_megabytes(usage)} MB", flush=True)
    claims = re.findall(r'// property "(\w+)": (.*);', Path("game.prism").read_text("utf-8"))
    for name, formula in claims if engine == "symbolic" else ():
        if name != "always_ends":
            print(name, stormpy.filter_initial_states(states_where(formula), model).forall_true())


def ratios(row):
    """Each peer's time as a multiple of ours. A peer that was stopped counts as done."""
    for peer, run in row.items():
        if peer != OURS:
            over = "over " if run.stopped else ""
            yield f"{peer}: {over}{run.seconds / row[OURS].seconds:,.0f} times as long"


def board_flags(track, lane):
    return f"--ruleset fundex --players 2 --track {track} --lane {lane} --pieces {lane}".split()


def run_ours(flags):
    command = [*VERIFY, "explore", *flags, "--backend", "symbolic", "--json"]
    run = sorted(measure(command) for _ in range(OUR_RUNS))[OUR_RUNS // 2]
    return run, json.loads(run.output)["live_states"]


def best_threads(timeout):
    """Whether more threads help Storm's symbolic engine depends on the machine, so try."""
    flags = board_flags(*BOARDS[1])
    states = run_ours(flags)[1]
    return min(
        {1, os.cpu_count()},
        key=lambda threads: (
            run_storm("symbolic", flags, states, timeout, threads)[DECIDING].seconds
        ),
    )


def main(boards, timeout):
    threads = best_threads(timeout)
    columns = (OURS, SPIN, SPARSE, SYMBOLIC, DECIDING)
    peers = {
        SPIN: run_spin,
        SPARSE: lambda *arguments: run_storm("sparse", *arguments),
        SYMBOLIC: lambda *arguments: run_storm("symbolic", *arguments, threads),
    }
    print(f"| board | live states | {' | '.join(columns)} |\n| --- |{' ---: |' * 6}")
    rows = {}
    for track, lane in boards:
        flags = board_flags(track, lane)
        ours, states = run_ours(flags)
        rows[track, lane] = row = {OURS: ours}
        for name, run in list(peers.items()):
            row |= run(flags, states, timeout)
            if row[name].stopped:
                del peers[name]
        cells = " | ".join(cell(row[column]) if column in row else "not run" for column in columns)
        print(f"| {track}+{lane}, {lane} pieces | {states:,} | {cells} |", flush=True)
    print(f"\nThreads for Storm's symbolic engine: {threads}")
    for (track, lane), row in rows.items():
        print(f"- {track}+{lane}: {'; '.join(ratios(row))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--timeout", type=float, default=90, help="seconds for a peer's run")
    parser.add_argument("--boards", type=int, default=len(BOARDS), help="only the N smallest")
    parser.add_argument("--storm", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.storm:
        storm_itself(**options.storm)
    else:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            main(BOARDS[: options.boards], options.timeout)
