"""The share of mechanically made faulty engines that the gate catches, beside random play.

    python benchmarks/gate_mutants.py [--broad N] [--narrow N] [--seed N] [--part K/N] [--replay]

A broad mutant is examples/python_engine.py with one operator, constant or condition changed. A
narrow one has such a change only for one seat, one origin and one pop, at which a separate random
game showed it to give a wrong answer. That favours faults which random play meets. The counts of
all parts add up to those of a whole run.

The gate runs with its default budget; with --replay it may only play from the opening. The peer
compares the mutant with the unchanged engine on as many steps of random games, over every set of
seats. Each mutant that the gate does not fail is listed: it may follow another admitted reading, or
change no answer at all.
"""

import argparse
import ast
import copy
import gc
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, cycle, islice
from pathlib import Path
from random import Random
from typing import Any

from popcheck.checks import check_engine
from popcheck.checks.gate.limits import DEFAULT_BUDGET
from popcheck.model.rules.readings import spell
from popcheck.spec import load_ruleset

SOURCE = Path(__file__).parents[1] / "examples" / "python_engine.py"
GAME, SIZE = "pressman", (28, 4, 4)
SEATINGS = [seats for players in (2, 3, 4) for seats in combinations(range(4), players)]
SWAPS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Mult: [ast.Add],
    ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.Add],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Eq],
}
PLAYERS = ("player", "next_player", "owner")
Case = tuple[tuple[int, ...], dict[str, Any], int]


def variants(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: Any) -> ast.AST:
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    if isinstance(node, ast.BinOp | ast.BoolOp):
        yield from (changed(op=op()) for op in SWAPS.get(type(node.op), []))
    if isinstance(node, ast.BinOp):
        yield from (ast.BinOp(node, op(), ast.Constant(1)) for op in (ast.Add, ast.Sub))
    if isinstance(node, ast.BoolOp):
        yield from node.values
    if isinstance(node, ast.Compare):
        yield from (changed(ops=[op()]) for op in SWAPS.get(type(node.ops[0]), []))
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    if isinstance(node, ast.If | ast.IfExp):
        yield from (changed(test=ast.Constant(value)) for value in (True, False))
    if isinstance(node, ast.Name) and node.id in PLAYERS and isinstance(node.ctx, ast.Load):
        yield ast.Constant(0)


def engine_class(tree: ast.Module) -> Any:
    scope: dict[str, Any] = {"__name__": "mutant"}
    exec(compile(ast.unparse(ast.fix_missing_locations(tree)), "mutant", "exec"), scope)
    return scope["Engine"]


def mutants(tree: ast.Module) -> Iterator[tuple[str, Any]]:
    (engine,) = (n for n in tree.body if isinstance(n, ast.ClassDef) and n.name == "Engine")
    bodies = (line for f in engine.body if isinstance(f, ast.FunctionDef) for line in f.body)
    for node in (node for line in bodies for node in ast.walk(line)):
        for variant in variants(node):
            before, after = (ast.unparse(n).splitlines()[0] for n in (node, variant))
            # Copying with this memo puts the variant in the node's place.
            mutated = copy.deepcopy(tree, {id(node): variant})
            yield f"line {getattr(node, 'lineno', 0)}: {before} -> {after}", engine_class(mutated)


class Narrowed:
    """The right engine, except for one seat's move from one origin with one pop."""

    def __init__(self, right: Any, wrong: Any, trigger: tuple[int, int, int]) -> None:
        self.engines, self.trigger = (right(GAME), wrong(GAME)), trigger

    def board(self, track: int, lane: int, pieces: int, seats: list[int]) -> None:
        self.seats = seats
        for engine in self.engines:
            engine.board(track, lane, pieces, seats)

    def is_triggered(self, seats: Any, position: dict[str, Any], pop: int) -> bool:
        (seat, origin, its_pop), turn = self.trigger, position["turn"]
        return (seats[turn], pop) == (seat, its_pop) and origin in position["pieces"][turn]

    def outcomes(self, position: dict[str, Any], pop: int) -> Any:
        right = self.engines[0].outcomes(position, pop)
        if not self.is_triggered(self.seats, position, pop):
            return right
        origin, turn = self.trigger[1], position["turn"]
        own = position["pieces"][turn]
        wrong = self.engines[1].outcomes(position, pop)

        def moves_it(outcome: Any) -> bool:
            return bool(outcome["pieces"][turn].count(origin) < own.count(origin))

        moves = [o for o in right if o["pieces"][turn] != own and not moves_it(o)]
        moves += filter(moves_it, wrong)
        return moves or [o for o in wrong if o["pieces"][turn] == own] or right


class Replayed:
    def __init__(self, engine: Any) -> None:
        self.engine = engine

    def board(self, track: int, lane: int, pieces: int, seats: list[int]) -> Any:
        self.opening = {"turn": 0, "pieces": [[-1] * pieces for _ in seats]}
        return self.engine.board(track, lane, pieces, seats)

    def reset(self) -> Any:
        self.position = self.opening
        return self.position

    def outcomes(self, pop: int) -> Any:
        return self.engine.outcomes(self.position, pop)

    def choose(self, pop: int, index: int) -> None:
        self.position = self.outcomes(pop)[index]


def random_play(right: Any, random: Random) -> Iterator[Case]:
    for seats in cycle(SEATINGS):
        engine = right(GAME)
        engine.board(*SIZE, seats)
        position = {"turn": 0, "pieces": [[-1] * SIZE[2] for _ in seats], "winner": None}
        while position["winner"] is None:
            pop = random.randint(1, 6)
            yield seats, position, pop
            position = random.choice(engine.outcomes(position, pop))


def answer(engine: Any, case: Case) -> object:
    seats, position, pop = case
    try:
        engine.board(*SIZE, list(seats))
        listed = engine.outcomes(position, pop)
    except Exception:
        return None
    return {str((o["pieces"], o["winner"], o["winner"] is None and o["turn"])) for o in listed}


def narrowed(right: Any, wrong: Any, cases: list[Case], random: Random) -> Narrowed | None:
    """The mutant confined to a trigger at which it is known to give a wrong answer."""
    for case in random.sample(cases, len(cases)):
        expected, given = answer(right(GAME), case), answer(wrong(GAME), case)
        if given is None:
            return None
        seats, position, pop = case
        for origin in position["pieces"][position["turn"]] if given != expected else ():
            engine = Narrowed(right, wrong, (seats[position["turn"]], origin, pop))
            if answer(engine, case) != expected:
                return engine
    return None


def random_play_catches(engine: Any, peer: list[tuple[Case, object]]) -> bool:
    if isinstance(engine, Narrowed):
        peer = [(case, expected) for case, expected in peer if engine.is_triggered(*case)]
    return any(answer(engine, case) != expected for case, expected in peer)


def judge(
    engines: Iterable[tuple[str, Any]], peer: list[tuple[Case, object]], seed: int, replay: bool
) -> tuple[Counter[str], list[str]]:
    """The counts, and a table row for each mutant that the gate did not fail."""
    tally: Counter[str] = Counter()
    rows, defaults = [], load_ruleset(GAME).defaults
    for name, engine in engines:
        # A default run begins with the cases of the smallest one, and goes on after a fault.
        for budget in (None,) if isinstance(engine, Narrowed) else (1, None):
            gated = Replayed(engine) if replay else engine
            result = check_engine(gated, GAME, budget=budget, seed=seed)
            if result.verdict == "fail":
                break
        differs = random_play_catches(engine, peer)
        changes = {q: r for q, r in result.combination.items() if r != defaults[q]}
        tally["made"] += 1
        print(
            f"{name}: {result.verdict}, {len(result.failures)} reported",
            file=sys.stderr,
        )
        if result.verdict == "pass" and changes:
            tally["fair"] += 1
        else:
            tally.update(gate=result.verdict == "fail", peer=differs)
        if result.verdict != "fail":
            readings = spell(changes) or "the defaults"
            rows.append(f"| `{name}` | {result.verdict}, under {readings} | {differs} |")
    return tally, rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--narrow", type=int, default=30, help="how many narrow mutants")
    parser.add_argument("--broad", type=int, help="how many broad mutants (default: all)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--part", default="1/1", metavar="K/N", help="every Nth, from the Kth")
    parser.add_argument("--replay", action="store_true", help="gate them as replay engines")
    flags = parser.parse_args()
    part, parts = map(int, flags.part.split("/"))
    tree, random = ast.parse(SOURCE.read_text()), Random(flags.seed)
    right, broad = engine_class(tree), list(mutants(tree))
    peer = [(c, answer(right(GAME), c)) for c in islice(random_play(right, random), DEFAULT_BUDGET)]
    triggers = list(islice(random_play(right, random), 20_000))
    pool = (
        (name, narrowed(right, m, triggers, random)) for name, m in random.sample(broad, len(broad))
    )
    narrow = islice(((f"{name}, at {e.trigger}", e) for name, e in pool if e), flags.narrow)
    # The peer's answers stay for the whole run, and need not be walked by each collection.
    gc.freeze()

    print("| mutants | made | admitted readings | gate fails | random play finds a difference |")
    print("| --- | ---: | ---: | ---: | ---: |")
    survivors = []
    whole = ((name, mutant(GAME)) for name, mutant in broad[: flags.broad])
    for kind, engines in (("broad", whole), ("narrow", narrow)):
        tally, rows = judge(islice(engines, part - 1, None, parts), peer, flags.seed, flags.replay)
        rest = tally["made"] - tally["fair"]
        shares = (
            f"{tally[by]} of {rest} ({tally[by] / max(rest, 1):.0%})" for by in ("gate", "peer")
        )
        print(f"| {kind} | {tally['made']} | {tally['fair']} | {' | '.join(shares)} |", flush=True)
        survivors += rows
    print("\n| not failed | the gate's verdict | random play finds a difference |")
    print("| --- | --- | --- |", *survivors, sep="\n")


if __name__ == "__main__":
    main()
