"""The rules compiled to a plain Python function, for one board, mover and set of readings.

The source is generated from numbers alone; no text of a user's ever reaches it.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from popcheck.model import rules, staging
from popcheck.model.board import Board
from popcheck.model.position import BLANK, Memory, Position
from popcheck.model.program import ARITHMETIC, Syntax, as_source, flatten, infix
from popcheck.model.readings import Readings, only
from popcheck.model.terms import Num, number

Kernel: TypeAlias = Callable[[Position, int], dict[Position, bool]]
"""From a position and a pop to each outcome, and whether it may end the mover's turn."""

_PYTHON: Syntax = {
    **ARITHMETIC,
    "eq": infix("=="),
    "and": infix("and"),
    "or": infix("or"),
    "not": lambda operands: f"(not {operands[0]})",
    "pick": lambda operands: f"({operands[1]} if {operands[0]} else {operands[2]})",
}


def compile_kernel(board: Board, readings: Readings, turn: int) -> Kernel:
    choices = only(readings)
    unknown = staging.unknown_pieces(board.players, board.pieces)
    scene = staging.scene_of(
        staging.table_for(board, choices, turn),
        staging.from_turn(unknown, turn),
        staging.unknown_memory(choices, board.pieces),
    )
    options = rules.rule_on(scene, number("pop")).options
    roots: list[Num] = []
    shapes = []
    for option in options:
        after = staging.from_turn(staging.progress_by_owner(scene, option.pieces), -turn)
        roots += [option.enabled, option.again, option.won, *option.memory]
        roots += [progress for own in after for progress in own]
        shapes.append([len(own) for own in after])
    definitions, outputs = as_source(flatten(roots), _PYTHON, str)

    names = [[f"p{player}_{i}" for i in range(board.pieces)] for player in range(board.players)]
    lines = [
        "".join(f"{_tuple(own)}, " for own in names) + "= pieces = position[1]",
        f"{_tuple(list(Memory._fields))} = position[2]",
        *(f"{name} = {text}" for name, text, _ in definitions),
        "outcomes = {}",
    ]
    texts = iter(outputs)
    for shape in shapes:
        lines += _emit_option(texts, shape, names, turn)
    source = "\n    ".join(["def kernel(position, pop):", *lines, "return outcomes"])
    scope: dict[str, Any] = {"Position": Position, "Memory": Memory, "BLANK": BLANK}
    scope["new"] = tuple.__new__
    exec(source, scope)
    kernel: Kernel = scope["kernel"]
    return kernel


def _tuple(items: list[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def _emit_option(
    texts: Iterator[str], shape: list[int], names: list[list[str]], turn: int
) -> list[str]:
    enabled, again, won = next(texts), next(texts), next(texts)
    fields = [next(texts) for _ in Memory._fields]
    memory = "BLANK" if set(fields) == {"0"} else f"Memory{_tuple(fields)}"
    players = []
    for player, size in enumerate(shape):
        own = [next(texts) for _ in range(size)]
        if own == names[player]:
            players.append(f"pieces[{player}]")
        else:
            # Most moves leave a rival alone, and then its sorted tuple is kept.
            unchanged = f"(own := {_tuple(own)}) == pieces[{player}]"
            players.append(f"pieces[{player}] if {unchanged} else tuple(sorted(own))")
    next_turn = f"{turn} if again or won else {(turn + 1) % len(names)}"
    outcome = f"({next_turn}, {_tuple(players)}, {memory}, {turn} if won else None)"
    return [
        f"if {enabled}:",
        f"    again, won = {again}, {won}",
        f"    outcome = new(Position, {outcome})",
        "    outcomes[outcome] = not again or outcomes.get(outcome, False)",
    ]
